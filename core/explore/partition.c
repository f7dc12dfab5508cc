#include "explore/partition.h"

#include "explore/band.h"
#include "hls/nest.h"

/* Of one array. */
enum { MOST_BANKS = 1024 };

static int owner_of(const Partitions *partitions, int array) {
    while (partitions->owner[array] != array)
        array = partitions->owner[array] = partitions->owner[partitions->owner[array]];
    return array;
}

static void join_operands(const Partitions *partitions, const Function *caller,
                          const Statement *call) {
    const Function *callee = call->call.callee;
    for (int i = 0; i < call->call.operand_count; i++) {
        const Array *argument = function_argument(callee, i);
        if (!argument->shape.rank)
            continue;
        int a = owner_of(partitions, partitions->first_array[callee->index] + argument->index);
        int b = owner_of(partitions, partitions->first_array[caller->index] +
                                         call->call.operands[i]->array->index);
        partitions->owner[max_int(a, b)] = min_int(a, b);
    }
}

static void join_calls(const Partitions *partitions, const Function *caller, const Body *body) {
    for (const Statement *at = body->statements; at < body->statements + body->count; at++) {
        if (at->kind == STATEMENT_CALL) {
            join_operands(partitions, caller, at);
        } else if (at->kind == STATEMENT_LOOP) {
            join_calls(partitions, caller, &at->loop->body);
        } else if (at->kind == STATEMENT_BRANCH) {
            join_calls(partitions, caller, &at->branch.then);
            join_calls(partitions, caller, &at->branch.otherwise);
        }
    }
}

bool partitions_add_knobs(Knobs *knobs, const Kernel *kernel, Partitions *partitions) {
    Job *job = knobs->job;
    List arrays = {0};
    *partitions = (Partitions){JOB_NEW(job, int, kernel->function_count)};
    for (int f = 0; f < kernel->function_count && !job_failed(job); f++) {
        partitions->first_array[f] = arrays.count;
        for (int i = 0; i < kernel->functions[f].array_count; i++)
            list_append(job, &arrays, &kernel->functions[f].arrays[i]);
    }
    partitions->array_count = arrays.count;
    partitions->owner = JOB_NEW(job, int, arrays.count);
    partitions->first_knob = JOB_NEW(job, int, arrays.count);
    if (job_failed(job))
        return false;
    for (int i = 0; i < arrays.count; i++)
        partitions->owner[i] = i;
    for (int f = 0; f < kernel->function_count; f++)
        join_calls(partitions, &kernel->functions[f], &kernel->functions[f].body);
    for (int i = 0; i < arrays.count; i++) {
        partitions->owner[i] = owner_of(partitions, i);
        if (((const Array *)arrays.items[i])->ram == RAM_DRAM)
            partitions->first_knob[partitions->owner[i]] = -1;
    }
    partitions->knob_start = knobs->items.count;
    for (int i = 0; i < arrays.count; i++) {
        const Shape *shape = &((const Array *)arrays.items[i])->shape;
        if (partitions->owner[i] != i || partitions->first_knob[i] < 0)
            continue;
        partitions->first_knob[i] = knobs->items.count;
        for (int axis = 0; axis < shape->rank; axis++) {
            knobs_add(knobs, KNOB_BANKS, 0);
            if (shape->axes[axis] > 1)
                knobs_extend_by_factors(knobs, shape->axes[axis], MOST_BANKS);
        }
    }
    partitions->knob_end = knobs->items.count;
    return !job_failed(job);
}

/* The banks that keep the copies of one index apart. */
static int64_t banks_for_index(const Expression *index, const Loop *loop, unsigned unrolled,
                               int64_t size) {
    Affine form;
    int64_t banks = 1, span = 0, stride;
    if (!affine_of(index, &form))
        return 1;
    for (; loop; loop = loop->parent) {
        bool is_full = unrolled >> loop->depth & 1;
        int64_t copies = is_full ? loop_most_trips(loop) : loop->unroll;
        int64_t coefficient = max_i64(form.of[loop->depth], -form.of[loop->depth]);
        if (!coefficient || copies <= 1)
            continue;
        if (!multiply_within(coefficient, max_i64(loop->step, -loop->step), size, &stride) ||
            !multiply_within(stride, copies, size, &stride))
            return size;
        banks = max_i64(banks, stride);
        span += stride - stride / copies;
    }
    /* Where several loops move the index, as along a convolution's window, their spans add up. */
    return min_i64(span < banks ? banks : (int64_t)1 << ceil_log2(span + 1), size);
}

static Surroundings inside_of(const Function *function, const Loop *loop) {
    return loop ? loop_inside(loop, inside_of(function, loop->parent))
                : (Surroundings){.in_pipeline = function->pipeline > 0};
}

static void note_needs(Job *job, const Partitions *partitions, const Function *function,
                       Shape *needs) {
    References references = {0};
    const Loop *loop = NULL;
    unsigned unrolled = 0;
    references_gather(job, &function->body, NULL, &references);
    for (int i = 0; i < references.items.count; i++) {
        const Reference *reference = references.items.items[i];
        const Array *array = reference->element->array;
        Shape *need =
            &needs[partitions->owner[partitions->first_array[function->index] + array->index]];
        if (reference->loop != loop)
            unrolled = inside_of(function, loop = reference->loop).unrolled;
        for (int axis = 0; axis < reference->element->operand_count; axis++) {
            int64_t size = array->shape.axes[axis], before = max_i64(need->axes[axis], 1);
            int64_t banks =
                banks_for_index(reference->element->operands[axis], loop, unrolled, size);
            need->axes[axis] = min_i64(before / gcd_i64(before, banks) * banks, size);
        }
    }
}

static int64_t split_array(Array *array, Shape banks, const int64_t *asked) {
    int rank = banks.rank = array->shape.rank;
    for (int axis = 0; axis < rank; axis++)
        banks.axes[axis] = asked[axis] ? asked[axis] : max_i64(banks.axes[axis], 1);
    while (shape_elements(&banks) > MOST_BANKS) {
        int64_t *most = banks.axes;
        for (int axis = 1; axis < rank; axis++)
            most = banks.axes[axis] > *most ? &banks.axes[axis] : most;
        *most = ceil_div(*most, 2);
    }
    for (int axis = 0; axis < rank; axis++) {
        int64_t factor = banks.axes[axis];
        SplitKind kind = factor == array->shape.axes[axis] ? SPLIT_COMPLETE : SPLIT_CYCLIC;
        array->splits[axis] = factor > 1 ? (Split){kind, factor} : (Split){0};
    }
    return shape_elements(&banks);
}

int64_t partitions_apply(Job *job, const Partitions *partitions, const int64_t *values,
                         Kernel *kernel) {
    Shape *needs = JOB_NEW(job, Shape, partitions->array_count);
    int64_t most = 1;
    for (int f = 0; needs && f < kernel->function_count; f++)
        note_needs(job, partitions, &kernel->functions[f], needs);
    for (int f = 0; needs && f < kernel->function_count; f++)
        for (int i = 0; i < kernel->functions[f].array_count; i++) {
            int owner = partitions->owner[partitions->first_array[f] + i];
            if (partitions->first_knob[owner] >= 0)
                most = max_i64(most, split_array(&kernel->functions[f].arrays[i], needs[owner],
                                                 values + partitions->first_knob[owner]));
        }
    return most;
}
