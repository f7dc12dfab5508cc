/* Ops that take or repeat elements by their indices along each axis, of a stream or a constant. */
#include <inttypes.h>
#include <string.h>

#include "import/onnx/reorder.h"
#include "import/onnx/values.h"

/* Counts a negative place from the end, as Python's slices do. */
static int64_t place_from(int64_t place, int64_t length, int64_t least, int64_t most) {
    return min_i64(max_i64(place < 0 ? place + length : place, least), most);
}

/* The picks were made for the whole batch, and must leave it as it is. */
static const Tensor *selected_for_batch(Import *import, const Tensor *x, Picks *picks) {
    if (onnx_is_batched(import, x)) {
        int64_t length = onnx_whole_shape(import, x).axes[0];
        if (picks->count != length || picks->indices || picks->start != 0 || picks->step != 1)
            return onnx_refuse_mixing(import);
        picks->count = x->shape.axes[0];
    }
    return tensor_selected(import, x, picks);
}

const Tensor *onnx_slice(Import *import) {
    const Tensor *x = import->inputs[0];
    Integers starts = onnx_integers(import, "starts", 1), ends = onnx_integers(import, "ends", 2);
    Integers axes = onnx_integers(import, "axes", 3), steps = onnx_integers(import, "steps", 4);
    if (ends.count != starts.count || (axes.given && axes.count != starts.count) ||
        (steps.given && steps.count != starts.count))
        return onnx_refuse(import, "its starts, ends, axes and steps differ in length");
    Shape shape = onnx_whole_shape(import, x);
    Picks picks[SHAPE_MAX_RANK];
    picks_of_all(&shape, picks);
    for (int i = 0, axis, seen = 0; i < starts.count; i++, seen |= 1 << axis) {
        int64_t step = steps.given ? steps.items[i] : 1;
        if (!onnx_axis(import, axes.given ? axes.items[i] : i, shape.rank, &axis))
            return NULL;
        if (step == 0 || seen >> axis & 1)
            return onnx_refuse(import, "it has a step of 0, or an axis twice");
        int64_t length = shape.axes[axis], last = length - (step < 0);
        int64_t start = place_from(starts.items[i], length, 0, last);
        int64_t end = place_from(ends.items[i], length, -(step < 0), last);
        picks[axis] = (Picks){step > 0 ? ceil_div(max_i64(end - start, 0), step)
                                       : ceil_div(max_i64(start - end, 0), -step),
                              NULL, start, step};
    }
    return selected_for_batch(import, x, picks);
}

/* The length of one part. Without sizes they are equal, but for a shorter last one. */
static double part_length(Import *import, size_t part, int64_t whole) {
    const Onnx__AttributeProto *written = onnx_attribute(import, "split");
    const Tensor *given = onnx_input(import, 1);
    int64_t each = ceil_div(whole, (int64_t)import->node->n_output);
    return written ? (double)written->ints[part]
           : given ? real_at(given->values, (int64_t)part)
                   : (double)min_i64(max_i64(whole - (int64_t)part * each, 0), each);
}

const Tensor *onnx_split(Import *import) {
    const Tensor *x = import->inputs[0], *given = onnx_constant_input(import, 1, "split");
    const Onnx__AttributeProto *written = onnx_attribute(import, "split");
    size_t count = import->node->n_output;
    Shape shape = onnx_whole_shape(import, x);
    Picks picks[SHAPE_MAX_RANK];
    int axis;
    if (job_failed(import->job) ||
        !onnx_axis(import, onnx_integer(import, "axis", 0), shape.rank, &axis))
        return NULL;
    if ((written ? written->n_ints
         : given ? (size_t)shape_elements(&given->shape)
                 : count) != count)
        return onnx_refuse(import, "its `split` must have %zu numbers, one for each output", count);
    picks_of_all(&shape, picks);
    int64_t whole = shape.axes[axis], total = 0;
    for (size_t part = 0; part < count && total <= whole && job_alive_after(import->job, 1);
         part++) {
        double length = part_length(import, part, whole);
        int64_t own = length >= 0 && length <= (double)whole ? (int64_t)length : whole + 1;
        if (part == import->output_index)
            picks[axis] = (Picks){own, NULL, total, 1};
        total += own;
    }
    if (total != whole)
        return onnx_refuse(import, "its `split` must add up to %" PRId64 ", the length of axis %d",
                           whole, axis);
    return selected_for_batch(import, x, picks);
}

/* Counts a negative index from the end. */
const Tensor *tensor_taken(Import *import, const Tensor *x, int axis, const Tensor *indices) {
    int64_t count = shape_elements(&indices->shape);
    int64_t *own = JOB_RAW(import->job, int64_t, count + 1);
    for (int64_t i = 0; i < count && job_alive_after(import->job, 1); i++)
        own[i] = onnx_index_within(import, real_at(indices->values, i), x->shape.axes[axis]);
    return job_failed(import->job) ? NULL : tensor_picked(import, x, axis, (Picks){count, own});
}

const Tensor *onnx_gather(Import *import) {
    const Tensor *x = import->inputs[0], *given = onnx_constant_input(import, 1, "indices");
    int axis;
    if (!given || !onnx_axis(import, onnx_integer(import, "axis", 0), x->shape.rank, &axis) ||
        !onnx_keep_samples_apart(import, x, axis > 0))
        return NULL;
    int added = given->shape.rank;
    Shape shape = {x->shape.rank - 1 + added};
    for (int i = 0; i < shape.rank && i < SHAPE_MAX_RANK; i++)
        shape.axes[i] = i < axis           ? x->shape.axes[i]
                        : i < axis + added ? given->shape.axes[i - axis]
                                           : x->shape.axes[i - added + 1];
    return tensor_reshaped(import, tensor_taken(import, x, axis, given), shape);
}

static const Tensor *flattened(Import *import, const Tensor *tensor) {
    return tensor_reshaped(import, tensor, (Shape){1, {shape_elements(&tensor->shape)}});
}

/* Where the elements with those numbers are, which differs in a tensor that has `places`. */
static const int64_t *places_in(Import *import, const Tensor *x, const Tensor *numbers) {
    int64_t length = x->places ? shape_elements(&x->shape) : 0;
    int64_t *inverse = JOB_RAW(import->job, int64_t, length + 1);
    int64_t *places = JOB_RAW(import->job, int64_t, shape_elements(&numbers->shape));
    if (job_failed(import->job))
        return NULL;
    for (int64_t i = 0; i < length; i++)
        inverse[(int64_t)x->places[i]] = i;
    for (int64_t i = 0, count = shape_elements(&numbers->shape); i < count; i++) {
        int64_t number = (int64_t)real_at(numbers->values, i);
        places[i] = x->places ? inverse[number] : number;
    }
    return places;
}

/* A gather or a scatter by elements or by tuples. On streams, it is first run on the elements' own
 * numbers, which tells where each of the result's comes from. */
const Tensor *onnx_move_anywhere(Import *import) {
    enum { UPDATES = 2 };
    Translate *move = strstr(import->node->op_type, "ND") ? onnx_by_tuples : onnx_by_elements;
    const Tensor *x = import->inputs[0];
    const Tensor *updates =
        strstr(import->node->op_type, "Scatter") ? import->inputs[UPDATES] : NULL;
    if (!onnx_constant_input(import, 1, "indices") || !onnx_keep_samples_apart(import, x, false) ||
        (updates && !onnx_keep_samples_apart(import, updates, false)))
        return NULL;
    if (x->values.data && (!updates || updates->values.data))
        return move(import);
    if (strcmp(onnx_string(import, "reduction", "none"), "none") != 0)
        return onnx_refuse(import, "on a stream it can have no `reduction`");
    import->inputs[0] = tensor_numbered(import, x, 0);
    if (updates)
        import->inputs[UPDATES] = tensor_numbered(import, updates, shape_elements(&x->shape));
    const Tensor *taken = job_failed(import->job) ? NULL : move(import);
    import->inputs[0] = x;
    if (updates) {
        import->inputs[UPDATES] = updates;
        const Tensor *parts[] = {flattened(import, x), flattened(import, updates)};
        x = tensor_joined(import, parts, COUNT_OF(parts), 0, 0);
    }
    if (!taken || !x)
        return NULL;
    if (shape_elements(&taken->shape) == 0)
        return taken;
    return tensor_gathered(import, x, places_in(import, x, taken), taken->shape);
}

const Tensor *onnx_expand(Import *import) {
    const Tensor *x = import->inputs[0];
    Integers wanted = onnx_integers(import, "shape", 1);
    Shape own = onnx_whole_shape(import, x), shape = {max_int(own.rank, wanted.count)};
    if (job_failed(import->job) ||
        (shape.rank > SHAPE_MAX_RANK && !onnx_check_shape(import, &shape)))
        return NULL;
    for (int back = 1; back <= shape.rank; back++) {
        int64_t has = back <= own.rank ? own.axes[own.rank - back] : 1;
        int64_t wants = back <= wanted.count ? wanted.items[wanted.count - back] : 1;
        if (has != wants && has != 1 && wants != 1)
            return onnx_refuse(import,
                               "an axis of %s cannot be expanded from %" PRId64 " to %" PRId64,
                               shape_name(&own).text, has, wants);
        shape.axes[shape.rank - back] = wants == 1 ? has : wants;
    }
    shape.axes[0] /= onnx_is_batched(import, x) ? import->batch : 1;
    return tensor_expanded(import, x, &shape);
}

const Tensor *onnx_tile(Import *import) {
    const Tensor *x = import->inputs[0];
    Integers repeats = onnx_integers(import, "repeats", 1);
    Shape shape = x->shape;
    Picks picks[SHAPE_MAX_RANK];
    if (repeats.count != shape.rank)
        return onnx_refuse(import, "its `repeats` must have %d numbers", shape.rank);
    for (int axis = 0; axis < shape.rank; axis++)
        shape.axes[axis] *= min_i64(max_i64(repeats.items[axis], -1), SHAPE_MAX_ELEMENTS + 1);
    if (!onnx_check_shape(import, &shape))
        return NULL;
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t *indices = JOB_RAW(import->job, int64_t, shape.axes[axis] + 1);
        for (int64_t i = 0; indices && i < shape.axes[axis] && job_alive_after(import->job, 1); i++)
            indices[i] = i % x->shape.axes[axis];
        picks[axis] = (Picks){shape.axes[axis], indices};
    }
    return tensor_selected(import, x, picks);
}
