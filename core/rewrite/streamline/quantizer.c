#include "rewrite/streamline/quantizer.h"

#include <float.h>

#include "ops/quantizers.h"
#include "ops/table.h"
#include "rewrite/drafts.h"
#include "rewrite/streamline/staircase.h"

/* A threshold takes about 12 bits of table for each channel, and a gain with its offset about 45
 * and a DSP. Up to 64 channels, a bit of the table is one LUT, and the DSP is then the most of it.
 */
enum { FEW_LEVELS = 7, FEW_LEVELS_OF_FEW_CHANNELS = 15, FEW_CHANNELS = 64 };

static Draft *add_cheapest(const Staircase *s) {
    int64_t count = level_count(s);
    bool has_few = count <= (s->x.period <= FEW_CHANNELS ? FEW_LEVELS_OF_FEW_CHANNELS : FEW_LEVELS);
    Draft *lines =
        has_few && (count == 1 || !staircase_only_shifts(s)) ? NULL : staircase_as_lines(s);
    return lines ? lines : staircase_as_thresholds(s);
}

/* A model that means a shift has it only as a ratio of two rounded scales. Every tie would then go
 * the way of that rounding, and not as the quantizer says. */
static void settle_shifts(Staircase *s) {
    for (int64_t c = 0; c < s->x.period && s->x.is_whole && !s->table; c++) {
        Channel *own = &s->x.channels[c];
        double shift = copysign(exp2(rint(log2(fabs(own->gain)))), own->gain);
        double reach = fmax(-own->span.low, own->span.high);
        if (!is_nearly_whole(own->gain / shift) || fabs(own->gain - shift) * reach > 0.25)
            continue;
        own->gain = shift;
        if (is_nearly_whole(own->offset / shift))
            own->offset = shift * rint(own->offset / shift);
    }
}

/* Whether the carrier already holds the quantizer's numbers, but for a whole offset. */
static bool changes_nothing(const Staircase *s) {
    for (int64_t c = 0; c < s->x.period; c++) {
        const Channel *own = &s->x.channels[c];
        Range most = clamped_levels(s, c);
        if (own->gain != 1 || own->offset != rint(own->offset) ||
            own->span.low + own->offset < most.low || own->span.high + own->offset > most.high)
            return false;
    }
    return !s->table && s->x.is_whole;
}

/* Has the input's port carry the quantizer's numbers, where one scale describes them. */
static bool quantize_port(Staircase *s, Scaled *result) {
    GraphBuilder *builder = s->builder;
    Draft *port = s->x.port;
    if (!port || s->table || !scaled_fold(builder->job, &s->x, 1))
        return false;
    Channel channel = s->x.channels[0];
    double scale = 1 / channel.gain;
    if (!(fabs(scale) >= FLT_MIN && fabs(scale) <= FLT_MAX))
        return false;
    Type type = type_spanning(s->levels, 0);
    builder_set_type(builder, port, "type", type);
    builder_set_number(builder, port, "scale",
                       fabs((float)scale / scale - 1) < TIE_SLACK ? (float)scale : scale);
    builder_set_number(builder, port, "zero_point", channel.offset);
    builder_set_choice(builder, port, "round", round_mode_names[s->mode]);
    port->node.attributes[INPUT_RANGE] = (Attribute){true, .range = s->levels, true};
    /* Hardware can be sent any word. */
    *result = scaled_real(builder->job, s->x.carrier);
    result->is_whole = true;
    result->held = range_of_type(type);
    if (result->channels)
        result->channels[0].span = result->held;
    return true;
}

/* Counts levels from the zero point where that takes no more bits, as after a relu, so that a layer
 * sees unsigned numbers and pads with zeros. Gives what it took away. */
static double shift_levels(Staircase *s, double zero_point) {
    Range shifted = {s->levels.low - zero_point, s->levels.high - zero_point};
    Type type = type_spanning(shifted, 0);
    if (s->table || s->mode > MODE_HALF_UP || zero_point != rint(zero_point) || !type_known(type) ||
        type.bits > type_spanning(s->levels, 0).bits)
        return 0;
    if (s->mode != MODE_HALF_UP && fmod(zero_point, 2) != 0)
        s->mode = s->mode == MODE_HALF_EVEN ? MODE_HALF_ODD : MODE_HALF_EVEN;
    s->levels = shifted;
    s->bounds = (Range){s->bounds.low - zero_point, s->bounds.high - zero_point};
    for (Channel *channel = s->x.channels; channel < s->x.channels + s->x.period; channel++) {
        channel->offset -= zero_point;
        channel->clamp = (Range){channel->clamp.low - zero_point, channel->clamp.high - zero_point};
    }
    return zero_point;
}

static void find_levels(Staircase *s) {
    s->levels = (Range){INFINITY, -INFINITY};
    for (int64_t c = 0; c < s->x.period && job_alive_after(s->builder->job, 100); c++)
        s->levels = range_hull(s->levels, reached_levels(s, c));
    if (s->levels.low == s->levels.high && s->levels.high < s->bounds.high)
        s->levels.high++;
    else if (s->levels.low == s->levels.high)
        s->levels.low--;
}

Scaled fold_quantizer(GraphBuilder *builder, const Draft *quantizer, const Scaled *x,
                      double zero_point) {
    Job *job = builder->job;
    const Node *node = &quantizer->node;
    const Node *table = node->op == &op_threshold ? node->inputs[THRESHOLD_TABLE] : NULL;
    Staircase s = {
        builder,
        quantizer,
        scaled_copy(job, x, table ? node_words(table) / shape_row_length(&table->shape) : 1),
        table ? MODE_FLOOR : (RoundMode)node->attributes[QUANTIZER_ROUND].integer,
        table,
        quantizer_bounds(node)};
    settle_shifts(&s);
    find_levels(&s);
    Scaled result = scaled_copy(job, &s.x, 1);
    if (job_failed(job) || quantize_port(&s, &result))
        return result;
    bool is_idle = changes_nothing(&s);
    double shift = is_idle ? 0 : shift_levels(&s, zero_point);
    for (int64_t c = 0; c < result.period; c++) {
        Channel *own = &result.channels[c];
        *own = is_idle ? (Channel){1, 0, own->offset, RANGE_ALL, own->span}
                       : (Channel){1, 0, shift, RANGE_ALL, s.levels};
    }
    scaled_shorten(&result);
    if (!is_idle)
        result = (Scaled){add_cheapest(&s), NULL, true, s.levels, NULL, 1, result.channels};
    return result;
}
