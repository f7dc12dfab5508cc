/* A quantizer need not give levels that its readers clip away. Brevitas and PyTorch export one of
 * under 8 bits in that way: as one of 8, and a clip. */
#include "ops/quantizers.h"
#include "ops/table.h"
#include "rewrite/drafts.h"
#include "rewrite/streamline/pass.h"

#define RANGE_NONE ((Range){INFINITY, -INFINITY})

Range clamp_of(const Draft *draft) {
    if (draft->node.op == &op_relu)
        return (Range){0, INFINITY};
    const Attribute *low = draft_attribute(draft, "min"), *high = draft_attribute(draft, "max");
    return (Range){low->given ? low->real : -INFINITY, high->given ? high->real : INFINITY};
}

/* The range that the first operand can be clamped to, where the result can be clamped to `seen`. */
static Range seen_through(const Draft *draft, Range seen) {
    const Node *node = &draft->node;
    const Op *op = node->op;
    if (op == &op_clip || op == &op_relu)
        return range_clamped(seen, clamp_of(draft));
    if (op == &op_reshape || op == &op_reorder || op == &op_max_pool)
        return seen;
    if ((op != &op_add && op != &op_sub && op != &op_mul) || !has_values(node->inputs[1]))
        return RANGE_ALL;
    Range all = RANGE_NONE;
    for (int64_t i = 0, count = node_words(node->inputs[1]); i < count; i++) {
        double value = real_at(node->inputs[1]->values, i), term = op == &op_add ? value : -value;
        if (!isnormal(value) && value != 0)
            return RANGE_ALL;
        all = range_hull(all, op != &op_mul ? (Range){seen.low - term, seen.high - term}
                              : value > 0   ? (Range){seen.low / value, seen.high / value}
                              : value < 0   ? (Range){seen.high / value, seen.low / value}
                                            : RANGE_ALL);
    }
    return all;
}

static void narrow(GraphBuilder *builder, Draft *quantizer, Range seen) {
    Range levels = range_clamped((Range){floor(seen.low), ceil(seen.high)},
                                 quantizer_bounds(&quantizer->node));
    if (levels.low == levels.high)
        return;
    builder_set_number(builder, quantizer, "min", levels.low);
    builder_set_number(builder, quantizer, "max", levels.high);
}

bool narrow_quantizers(GraphBuilder *builder) {
    const List *drafts = &builder->drafts;
    Range *seen = JOB_RAW(builder->job, Range, drafts->count);
    for (int i = 0; seen && i < drafts->count; i++)
        seen[i] = RANGE_NONE;
    /* An operand that comes later closes a loop, so it is met before this reader. */
    for (int i = 0; seen && i < drafts->count; i++) {
        const Draft *draft = drafts->items[i];
        for (int k = 0; k < draft->node.input_count && !draft->is_removed; k++)
            if (draft->node.inputs[k]->index >= i)
                seen[draft->node.inputs[k]->index] = RANGE_ALL;
    }
    for (int i = drafts->count - 1; i >= 0 && job_alive(builder->job); i--) {
        Draft *draft = drafts->items[i];
        const Node *node = &draft->node;
        bool is_plain = seen[i].low <= seen[i].high && !node->settings[SETTING_TYPE].given;
        if (is_plain && node->op == &op_rescale)
            narrow(builder, draft, seen[i]);
        for (int k = 0; k < node->input_count && !draft->is_removed; k++) {
            Range *own = &seen[node->inputs[k]->index];
            *own = range_hull(*own, is_plain && k == 0 ? seen_through(draft, seen[i]) : RANGE_ALL);
        }
    }
    return !job_failed(builder->job);
}
