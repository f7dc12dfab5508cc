/* Sequences of constants, and optionals. */
#include <math.h>

#include "import/onnx/body.h"
#include "import/onnx/reorder.h"
#include "import/onnx/string_table.h"
#include "import/onnx/values.h"

enum { MOST_ITEMS = 1 << 16 };

/* The caller fills in its items. It has values, though none, so that it counts as a constant. */
static Tensor *new_sequence(Import *import, int64_t count) {
    if (count > MOST_ITEMS)
        return onnx_refuse(import, "a sequence may have at most %d tensors", MOST_ITEMS);
    Tensor *sequence = tensor_of_number(import, 0);
    if (!sequence)
        return NULL;
    sequence->shape = (Shape){1, {0}};
    sequence->item_count = count;
    sequence->items = JOB_NEW(import->job, const Tensor *, count + 1);
    return sequence->items ? sequence : NULL;
}

static const Tensor *sequence_input(Import *import) {
    for (size_t i = 0; i < import->node->n_input; i++)
        if (import->inputs[i] && (import->inputs[i]->items != NULL) != (i == 0))
            return onnx_refuse(import, "its first input, and no other, must be a sequence");
    return import->inputs[0];
}

/* From 0 to `last`, which is also the default. -1 once it has refused. */
static int64_t position(Import *import, size_t index, int64_t last) {
    double written = (double)last, count = (double)import->inputs[0]->item_count;
    bool is_number =
        !onnx_input(import, index) || tensor_is_uniform(import->inputs[index], &written);
    double place = written < 0 ? written + count : written;
    if (is_number && place >= 0 && place <= (double)last)
        return (int64_t)place;
    onnx_refuse(import, "there is no position %g among %g tensors", written, count);
    return -1;
}

const Tensor *onnx_sequence_construct(Import *import) {
    Tensor *result = new_sequence(import, (int64_t)import->node->n_input);
    for (int64_t i = 0; result && i < result->item_count; i++)
        if (!(result->items[i] = import->inputs[i]))
            return onnx_refuse(import, "an input is left out");
    return result;
}

const Tensor *onnx_sequence_length(Import *import) {
    const Tensor *x = sequence_input(import);
    return x ? tensor_of_integer(import, (double)x->item_count) : NULL;
}

const Tensor *onnx_sequence_at(Import *import) {
    const Tensor *x = sequence_input(import);
    int64_t at = x ? position(import, 1, x->item_count - 1) : -1;
    return at < 0 ? NULL : x->items[at];
}

const Tensor *onnx_sequence_edit(Import *import) {
    const Tensor *x = sequence_input(import);
    bool inserts = onnx_is(import, "SequenceInsert");
    int64_t at = x ? position(import, 1 + inserts, x->item_count - !inserts) : -1;
    Tensor *result = at < 0 ? NULL : new_sequence(import, x->item_count + (inserts ? 1 : -1));
    for (int64_t i = 0; result && i < result->item_count; i++)
        result->items[i] = i < at     ? x->items[i]
                           : !inserts ? x->items[i + 1]
                           : i == at  ? import->inputs[1]
                                      : x->items[i - 1];
    return result;
}

const Tensor *tensor_stacked(Import *import, const Tensor *const *parts, int64_t count,
                             int64_t written_axis, bool adds_axis) {
    int axis;
    if (count == 0)
        return onnx_refuse(import, "it has no tensors to join");
    const Tensor **shaped = JOB_NEW(import->job, const Tensor *, count);
    if (!shaped || !onnx_axis(import, written_axis, parts[0]->shape.rank + adds_axis, &axis))
        return NULL;
    for (int64_t i = 0; i < count; i++) {
        const Shape *own = &parts[i]->shape;
        Shape shape = {own->rank + adds_axis};
        if (own->rank != parts[0]->shape.rank || parts[i]->items)
            return onnx_refuse(import, "it can only join tensors of one rank");
        for (int k = 0, next = 0; k < shape.rank && k < SHAPE_MAX_RANK; k++)
            shape.axes[k] = adds_axis && k == axis ? 1 : own->axes[next++];
        if (!onnx_check_shape(import, &shape) ||
            !(shaped[i] = tensor_reshaped(import, parts[i], shape)))
            return NULL;
    }
    const Tensor *joined = tensor_joined(import, shaped, (size_t)count, axis, 0);
    return tensor_has_strings(parts[0]) ? tensor_of_data_type(import, joined, DATA_TYPE(STRING))
                                        : joined;
}

const Tensor *onnx_concat_from_sequence(Import *import) {
    const Tensor *x = sequence_input(import);
    return x ? tensor_stacked(import, x->items, x->item_count, onnx_integer(import, "axis", 0),
                              onnx_integer(import, "new_axis", 0))
             : NULL;
}

static const Tensor *part_of(Import *import, const Tensor *x, int axis, int64_t start,
                             int64_t length, bool keeps_axis) {
    int64_t inner = axes_product(&x->shape, axis + 1, x->shape.rank), run = length * inner;
    Shape shape = {0};
    for (int i = 0; i < x->shape.rank; i++)
        if (i != axis || keeps_axis)
            shape.axes[shape.rank++] = i == axis ? length : x->shape.axes[i];
    int64_t count = shape_elements(&shape);
    Reals values = reals_like(import->job, x->values, count);
    for (int64_t i = 0; i < count && job_alive_after(import->job, 1); i++)
        real_set(values, i,
                 real_at(x->values, (i / run * x->shape.axes[axis] + start) * inner + i % run));
    Tensor *part = tensor_of_values(import, shape, values, x->is_integer);
    if (part)
        part->data_type = x->data_type;
    return part;
}

const Tensor *onnx_split_to_sequence(Import *import) {
    const Tensor *x = import->inputs[0], *split = onnx_input(import, 1);
    int axis;
    if (!onnx_axis(import, onnx_integer(import, "axis", 0), x->shape.rank, &axis))
        return NULL;
    bool is_list = split && split->shape.rank > 0;
    double whole = (double)x->shape.axes[axis], start = 0;
    double each = split && !is_list ? real_at(split->values, 0) : 1;
    if (!(each >= 1))
        return onnx_refuse(import, "its `split` must be 1 or more");
    Tensor *result =
        new_sequence(import, is_list ? shape_elements(&split->shape) : (int64_t)ceil(whole / each));
    for (int64_t i = 0; result && i < result->item_count; i++) {
        double length = trunc(is_list ? real_at(split->values, i) : fmin(each, whole - start));
        if (!(length >= 0 && start + length <= whole)) {
            start = -1;
            break;
        }
        result->items[i] = part_of(import, x, axis, (int64_t)start, (int64_t)length,
                                   split || onnx_integer(import, "keepdims", 1));
        start += length;
    }
    return !result || start == whole
               ? result
               : onnx_refuse(import, "its `split` must add up to %g, the length of axis %d", whole,
                             axis);
}

static bool map_items(Import *import, const Body *body) {
    size_t input_count = body->graph->n_input, output_count = import->node->n_output;
    int64_t count = import->inputs[0]->item_count;
    bool suits = import->inputs[0]->items && body->graph->n_output == output_count;
    for (size_t i = 0; i < input_count; i++)
        suits &= import->inputs[i] &&
                 (!import->inputs[i]->items || import->inputs[i]->item_count == count);
    if (!suits)
        return onnx_refuse(import,
                           "it needs sequences of one length, and a `body` that suits them");
    const Tensor **given = JOB_NEW(import->job, const Tensor *, input_count + 1);
    const Tensor **results = JOB_NEW(import->job, const Tensor *, output_count);
    import->outputs = JOB_NEW(import->job, const Tensor *, output_count);
    for (size_t i = 0; import->outputs && i < output_count; i++)
        import->outputs[i] = new_sequence(import, count);
    for (int64_t at = 0; at < count && job_alive(import->job); at++) {
        for (size_t i = 0; i < input_count; i++)
            given[i] = import->inputs[i]->items ? import->inputs[i]->items[at] : import->inputs[i];
        body_run(import, body, given, results);
        for (size_t i = 0; i < output_count; i++)
            import->outputs[i]->items[at] = results[i];
    }
    return !job_failed(import->job);
}

const Tensor *onnx_sequence_map(Import *import) {
    Body body;
    return import->outputs || (body_of_node(import, 0, &body) && map_items(import, &body))
               ? import->outputs[import->output_index]
               : NULL;
}

/* One that has a value is just that value. */
const Tensor *onnx_optional(Import *import) {
    Tensor *absent = onnx_input(import, 0) ? NULL : new_sequence(import, 0);
    if (absent)
        absent->is_absent = true;
    return absent ? absent : onnx_input(import, 0);
}

const Tensor *onnx_optional_element(Import *import) {
    const Tensor *x = onnx_input(import, 0);
    bool is_there = x && !x->is_absent;
    return onnx_is(import, "OptionalHasElement") ? tensor_of_integer(import, is_there)
           : is_there                            ? x
                                                 : onnx_refuse(import, "its input has no value");
}
