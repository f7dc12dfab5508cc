/* Each element of the result is one of x. The nest's loops are given as runs, one after another. */
#include "ops/reorder.h"

#include <inttypes.h>
#include <stdlib.h>

#include "hardware/units/convert.h"
#include "hardware/units/regroup.h"
#include "hardware/units/reorder.h"
#include "ops/rules.h"

enum { COUNTS, STRIDES, STARTS, RUNS };

static const AttributeSpec attributes[] = {
    {"counts", ATTRIBUTE_INTEGERS, true, .least = 1, .most = INT32_MAX},
    {"strides", ATTRIBUTE_INTEGERS, true, .least = -INT32_MAX, .most = INT32_MAX},
    {"starts", ATTRIBUTE_INTEGERS, .least = 0, .most = INT32_MAX},
    {"runs", ATTRIBUTE_INTEGERS, .least = 1, .most = ATTRIBUTE_MAX_ITEMS},
    {0}};

static int length_of(const Node *node, int list) {
    return node->attributes[list].list.count;
}

static int64_t item_of(const Node *node, int list, int64_t index, int64_t fallback) {
    return length_of(node, list) ? node->attributes[list].list.items[index] : fallback;
}

static IndexRun run_of(const Node *node, int64_t index) {
    return (IndexRun){item_of(node, COUNTS, index, 1), item_of(node, STARTS, index, 0),
                      item_of(node, STRIDES, index, 0)};
}

static int loop_count(const Node *node) {
    return length_of(node, RUNS) ? length_of(node, RUNS) : length_of(node, COUNTS);
}

IndexNest reorder_nest(Job *job, const Node *node) {
    IndexNest nest = {0};
    IndexRun *runs = JOB_RAW(job, IndexRun, length_of(node, COUNTS));
    for (int i = 0; runs && i < length_of(node, COUNTS); i++)
        runs[i] = run_of(node, i);
    for (int k = 0; runs && k < loop_count(node); runs += item_of(node, RUNS, k++, 1))
        nest_push_runs(job, &nest, runs, item_of(node, RUNS, k, 1));
    return nest;
}

static bool verify_lists(Job *job, const Node *node) {
    int count = length_of(node, COUNTS);
    int64_t runs = 0;
    for (int list = STRIDES; list <= STARTS; list++)
        if (length_of(node, list) != count && (list == STRIDES || length_of(node, list)))
            return node_refuse(job, node, attributes[list].name,
                               "`%s` must have %d numbers, as `counts` has", attributes[list].name,
                               count);
    for (int k = 0; k < loop_count(node); k++)
        runs += item_of(node, RUNS, k, 1);
    return runs == count || node_refuse(job, node, "runs",
                                        "`runs` must add up to %d, the length of `counts`", count);
}

/* Gives the turns of each loop, where a shape has room for them. */
static bool verify_loops(Job *job, const Node *node, Shape *turns, int64_t *total) {
    const Node *x = node->inputs[0];
    *turns = (Shape){loop_count(node)};
    *total = 1;
    for (int k = 0, at = 0; k < loop_count(node); k++) {
        int64_t count = 0;
        for (int64_t left = item_of(node, RUNS, k, 1); left > 0; left--) {
            IndexRun run = run_of(node, at++);
            count += run.count;
            if ((run.count - 1) * llabs(run.stride) >= node_words(x))
                return node_refuse(job, node, "strides",
                                   "run %d is longer than \"%s\", which is %s", at - 1, x->id,
                                   shape_name(&x->shape).text);
        }
        if (!multiply_within(*total, count, SHAPE_MAX_ELEMENTS, total))
            return node_refuse_size(job, node, "counts",
                                    "a tensor has at most %" PRId64 " elements",
                                    SHAPE_MAX_ELEMENTS);
        if (k < SHAPE_MAX_RANK)
            turns->axes[k] = count;
    }
    return true;
}

static bool verify(Job *job, Node *node) {
    const Node *x = node->inputs[0];
    Shape turns;
    int64_t total;
    if (!verify_lists(job, node) || !verify_loops(job, node, &turns, &total))
        return false;
    if (!node->shape_given && turns.rank > SHAPE_MAX_RANK)
        return node_refuse(job, node, NULL, "with over %d loops, it needs a `shape`",
                           SHAPE_MAX_RANK);
    if (!node->shape_given)
        node->shape = turns;
    if (shape_elements(&node->shape) != total)
        return node_refuse(job, node, "shape",
                           "%s has %" PRId64 " elements, but the loops give %" PRId64,
                           shape_name(&node->shape).text, shape_elements(&node->shape), total);
    IndexNest nest = reorder_nest(job, node);
    if (nest.start < 0 || nest_largest(&nest) >= node_words(x))
        return node_refuse_input(
            job, node, 0, "there is no element %" PRId64 " in \"%s\", which is %s",
            nest.start < 0 ? nest.start : nest_largest(&nest), x->id, shape_name(&x->shape).text);
    return !job_failed(job);
}

static void gather(Job *job, const Node *node, const void *from, size_t size, void *to) {
    ArenaMark mark = arena_mark(&job->arena);
    IndexNest nest = reorder_nest(job, node);
    if (!job_failed(job))
        nest_gather(job, &nest, from, size, to);
    arena_rewind(&job->arena, mark);
}

static void evaluate(const Frame *frame) {
    const Node *node = frame->node;
    Type from = node->inputs[0]->type;
    gather(frame->job, node, frame->inputs[0], sizeof *frame->result, frame->result);
    for (int64_t i = 0; !type_equal(from, node->type) && i < node_words(node) &&
                        job_alive_after(frame->job, from.bits);
         i++)
        frame->result[i] =
            exact_convert(frame->exact, frame->result[i], from, node->type, node_fit(node));
}

static void reference(const RealFrame *frame) {
    gather(frame->job, frame->node, frame->inputs[0], sizeof *frame->result, frame->result);
}

static Value lower(Design *design, const Node *node) {
    IndexNest nest = reorder_nest(design->job, node);
    Value x = convert_value(design, outcome_pinned(outcome_of(node), false),
                            design_operand(design, node, 0));
    return passed_on(design, node,
                     reordered(design, node, x, &nest, design_stream(design, node).length));
}

void reorder_set_nest(GraphBuilder *builder, Draft *draft, const IndexNest *nest) {
    static const IndexRun once = {1};
    const IndexNest single = {nest->start, 1, {{&once, 1, 1}}};
    nest = nest->count ? nest : &single;
    int count = (int)nest_run_count(nest), at = 0;
    int64_t *counts = JOB_RAW(builder->job, int64_t, 3 * count), runs[NEST_MAX_LOOPS];
    if (!counts)
        return;
    int64_t *strides = counts + count, *starts = strides + count;
    bool has_starts = false;
    for (int k = 0; k < nest->count; k++) {
        runs[k] = nest->loops[k].run_count;
        for (const IndexRun *run = nest->loops[k].runs; run < nest->loops[k].runs + runs[k];
             run++) {
            counts[at] = run->count;
            strides[at] = run->stride;
            starts[at] = run->start + (k ? 0 : nest->start);
            has_starts |= starts[at++] != 0;
        }
    }
    builder_set_list(builder, draft, attributes[COUNTS].name, counts, count);
    builder_set_list(builder, draft, attributes[STRIDES].name, strides, count);
    if (has_starts)
        builder_set_list(builder, draft, attributes[STARTS].name, starts, count);
    if (count > nest->count)
        builder_set_list(builder, draft, attributes[RUNS].name, runs, nest->count);
}

const Op op_reorder = {"reorder",
                       1,
                       1,
                       "one input",
                       attributes,
                       TYPE_FROM_OPERAND,
                       .chooses_shape = true,
                       .verify = verify,
                       .range = range_of_operand,
                       .evaluate = evaluate,
                       .reference = reference,
                       .lower = lower};
