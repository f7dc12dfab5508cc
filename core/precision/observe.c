/* The float graph on probes or samples, and the typed graph's error against it. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ops/table.h"
#include "precision/quantize.h"
#include "precision/reference.h"

/* Past this, a worst case that far out has no type either. */
#define MOST_MAGNITUDE 0x1p200
#define MOST_REAL_LOGITS 4.0
/* Of the head-room that other probes get. */
#define MATCHED_SHARE 0.25

typedef enum {
    UNJUDGED,
    AS_RESULT,
    /* The operand of a softmax or the like. Probes drive such an op far into a flat part, where it
     * hides errors that real inputs would show. */
    AS_LOGITS
} Judged;

static int group_of(const Samples *samples, int64_t frame) {
    return samples->groups ? samples->groups[frame] : 0;
}

static void find_judged(const Quantizer *quantizer, Judged *judged) {
    const Graph *graph = quantizer->graph;
    bool are_probes = quantizer->samples->groups != NULL;
    for (int i = 0; i < graph->node_count; i++) {
        const Node *node = graph->nodes[i];
        if (node->op->role == NODE_OUTPUT && (!are_probes || !is_probed(node)))
            judged[i] = AS_RESULT;
        for (int k = 0; are_probes && node->used && k < node->input_count; k++) {
            const Node *operand = node->inputs[k];
            Judged as = is_probed(node) ? AS_RESULT : node->op->squashes ? AS_LOGITS : UNJUDGED;
            if (as && operand->op->role != NODE_CONSTANT && judged[operand->index] != AS_RESULT)
                judged[operand->index] = as;
        }
    }
    for (int i = 0; i < graph->node_count && are_probes; i++)
        judged[i] = reference_has_numbers(graph->nodes[i]) ? judged[i] : UNJUDGED;
}

/* A detector may answer "no" to every probe, with probabilities of next to 0. Their error counts
 * against a "yes" of one half in each row. */
static double least_signal_of(const Node *node) {
    while (node->op->role == NODE_OUTPUT || node->op == &op_reshape)
        node = node->inputs[0];
    bool has_probabilities = node->op == &op_sigmoid || node->op == &op_softmax;
    return has_probabilities ? 0.5 / sqrt((double)shape_row_length(&node->shape)) : 0;
}

/* What one tensor did on the frames so far. */
typedef struct {
    Range seen;
    bool varies; /* from one frame to another */
    double sums[PROBE_GROUPS];
    int64_t counts[PROBE_GROUPS]; /* of the elements that are not 0 */
} Record;

static bool take_in(const Quantizer *quantizer, const Node *node, Reals values, int64_t frame,
                    Record *record) {
    Range own = {INFINITY, -INFINITY};
    double sum = 0;
    int64_t nonzero = 0;
    for (int64_t i = 0, count = node_words(node); i < count; i++) {
        double value = real_at(values, i);
        own = (Range){min_real(own.low, value), max_real(own.high, value)};
        sum += fabs(value);
        nonzero += value != 0;
    }
    if (!(sum < MOST_MAGNITUDE))
        return node_refuse(quantizer->job, node, NULL, "%s takes it to %g, which no type holds",
                           quantizer->samples->groups
                               ? "an input in range"
                               : job_format(quantizer->job, "sample %" PRId64, frame),
                           isnan(sum) ? sum : fmax(-own.low, own.high));
    int group = node->op->role == NODE_CONSTANT ? 0 : group_of(quantizer->samples, frame);
    if (group == PROBE_MATCHED)
        own = (Range){MATCHED_SHARE * own.low, MATCHED_SHARE * own.high};
    record->varies |= frame > 0 && group != PROBE_MATCHED &&
                      (own.low != record->seen.low || own.high != record->seen.high);
    record->seen = frame > 0 ? range_hull(record->seen, own) : own;
    record->sums[group] += sum;
    record->counts[group] += nonzero;
    return true;
}

static bool run_float(const Quantizer *quantizer, Reference *reference, Record *records) {
    const Graph *graph = quantizer->graph;
    for (int64_t frame = 0; frame < quantizer->samples->frame_count; frame++) {
        if (!reference_step(reference, quantizer->samples, frame))
            return false;
        for (int i = 0; i < graph->node_count; i++) {
            const Node *node = graph->nodes[i];
            Reals values = reference_values(reference, node);
            if (values.data && (frame == 0 || node->op->role != NODE_CONSTANT) &&
                !take_in(quantizer, node, values, frame, &records[i]))
                return false;
            if (values.data && quantizer->expected[i])
                memcpy(quantizer->expected[i] + frame * node_words(node), values.data,
                       (size_t)node_words(node) * sizeof(double));
        }
    }
    return true;
}

/* Probes tell nothing of a tensor that they never moved, as behind a relu that they left at 0. */
static void conclude(const Quantizer *quantizer, const Node *node, const Record *record) {
    Tensor *tensor = &quantizer->tensors[node->index];
    bool tells = !quantizer->samples->groups || (record->varies && !is_probed(node));
    tensor->seen = tells ? record->seen : (Range){INFINITY, -INFINITY};
    tensor->typical = INFINITY;
    for (int group = 0; group < PROBE_JUDGED_GROUPS; group++)
        if (record->counts[group])
            tensor->typical =
                fmin(tensor->typical, record->sums[group] / (double)record->counts[group]);
}

bool quantizer_observe(Quantizer *quantizer, bool keeps_written_bounds) {
    Job *job = quantizer->job;
    const Graph *graph = quantizer->graph;
    const Samples *samples = quantizer->samples;
    Judged *judged = JOB_NEW(job, Judged, graph->node_count);
    quantizer->expected = JOB_NEW(job, double *, graph->node_count);
    if (!judged || !quantizer->expected)
        return false;
    find_judged(quantizer, judged);
    for (int i = 0; i < graph->node_count; i++) {
        quantizer->tensors[i].holds_logits = judged[i] == AS_LOGITS;
        quantizer->tensors[i].least_signal =
            judged[i] && samples->groups ? least_signal_of(graph->nodes[i]) : 0;
        if (judged[i])
            quantizer->expected[i] = job_alloc(
                job, samples->frame_count, (size_t)node_words(graph->nodes[i]) * sizeof(double));
    }
    ArenaMark mark = arena_mark(&job->arena);
    Record *records = JOB_NEW(job, Record, graph->node_count);
    Reference reference;
    bool is_done =
        records &&
        reference_begin_lean(&reference, job, graph, samples,
                             keeps_written_bounds ? REFERENCE_BOUNDED : REFERENCE_FLOAT) &&
        run_float(quantizer, &reference, records);
    for (int i = 0; is_done && i < graph->node_count; i++)
        if (reference_values(&reference, graph->nodes[i]).data)
            conclude(quantizer, graph->nodes[i], &records[i]);
    arena_rewind(&job->arena, mark);
    return is_done;
}

/* Sums of squares over some frames of one tensor. */
typedef struct {
    double error, signal;
    int64_t count;
    int group;
} Squares;

/* A softmax or a sigmoid passes on up to about half of a logit's error. Large logits seldom lie in
 * its steep part: the share that does falls as their RMS grows. But training keeps real ones small,
 * so where even quiet probes give large ones, the stated range says little of real inputs. */
static double relative_error_of(const Tensor *tensor, const Squares *squares) {
    if (squares->error == 0)
        return 0;
    double error = sqrt(squares->error / (double)squares->count);
    double signal = fmax(sqrt(squares->signal / (double)squares->count), tensor->least_signal);
    if (!tensor->holds_logits)
        return signal > 0 ? error / signal : 1;
    return error /
           (2 *
            sqrt(fmax(squares->group == PROBE_LOUD ? signal : fmin(signal, MOST_REAL_LOGITS), 1)));
}

static int by_group_and_signal(const void *first, const void *second) {
    const Squares *a = first, *b = second;
    if (a->group != b->group)
        return a->group - b->group;
    if (a->signal != b->signal)
        return a->signal < b->signal ? -1 : 1;
    return (a->error > b->error) - (a->error < b->error);
}

static Squares sum_of(const Squares *frames, int64_t count) {
    Squares sum = {.group = frames->group};
    for (int64_t i = 0; i < count; i++) {
        sum.error += frames[i].error;
        sum.signal += frames[i].signal;
        sum.count += frames[i].count;
    }
    return sum;
}

/* Rounding errs as much where results are small as where they are large, and real inputs may all be
 * of the first kind. So the error on probes counts against the quarter with the smallest results:
 * the share of each pattern among the loud ones. */
static double worst_error_of(const Quantizer *quantizer, const Tensor *tensor, Squares *frames,
                             int64_t count) {
    double worst = 0;
    qsort(frames, (size_t)count, sizeof *frames, by_group_and_signal);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        int64_t silent = first;
        for (; end < count && frames[end].group == frames[first].group; end++)
            silent += frames[end].signal == 0;
        Squares all = sum_of(frames + first, end - first);
        if (quantizer->samples->groups && !tensor->holds_logits && silent < end) {
            Squares least = sum_of(frames + silent, (end - silent + 3) / 4);
            all.signal = fmin(all.signal, least.signal / (double)least.count * (double)all.count);
        }
        worst = fmax(worst, relative_error_of(tensor, &all));
    }
    return worst;
}

static void compare(const Quantizer *quantizer, const Reference *reference, int64_t frame,
                    Squares **squares, int64_t place) {
    for (int i = 0; i < quantizer->graph->node_count; i++) {
        if (!quantizer->expected[i])
            continue;
        int64_t count = node_words(quantizer->graph->nodes[i]);
        const double *expected = quantizer->expected[i] + frame * count;
        Squares own = {0, 0, count, group_of(quantizer->samples, frame)};
        for (int64_t k = 0; k < count; k++) {
            double error = reference->tensors[i][k] - expected[k];
            own.error += error * error;
            own.signal += expected[k] * expected[k];
        }
        squares[i][place] = own;
    }
}

bool quantizer_judge(const Quantizer *quantizer) {
    Job *job = quantizer->job;
    Graph *graph = quantizer->graph;
    const Samples *samples = quantizer->samples;
    ArenaMark mark = arena_mark(&job->arena);
    Squares **squares = JOB_NEW(job, Squares *, graph->node_count);
    for (int i = 0; squares && i < graph->node_count; i++)
        squares[i] = quantizer->expected[i] ? JOB_NEW(job, Squares, samples->frame_count) : NULL;
    Reference reference;
    int64_t compared = 0;
    bool is_done =
        !job_failed(job) && reference_begin_lean(&reference, job, graph, samples, REFERENCE_TABLED);
    for (int64_t frame = 0; is_done && frame < samples->frame_count; frame++)
        if (group_of(samples, frame) < PROBE_JUDGED_GROUPS &&
            (is_done = reference_step(&reference, samples, frame)))
            compare(quantizer, &reference, frame, squares, compared++);
    double worst = 0;
    for (int i = 0; is_done && i < graph->node_count; i++)
        if (squares[i])
            worst = fmax(worst,
                         worst_error_of(quantizer, &quantizer->tensors[i], squares[i], compared));
    graph->numerics.relative_error = worst;
    graph->numerics.saturations = is_done ? reference.saturations : 0;
    arena_rewind(&job->arena, mark);
    return is_done;
}
