/* Ops that place or find elements by their indices. No stream can take them, and exporters use them
 * on constants, to build masks, grids and shapes. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/formula.h"
#include "import/onnx/values.h"

double *tensor_room(Import *import, const Shape *shape) {
    return onnx_check_shape(import, shape) ? JOB_NEW(import->job, double, shape_elements(shape) + 1)
                                           : NULL;
}

double *tensor_copied_values(Import *import, const Tensor *tensor) {
    double *values = tensor_room(import, &tensor->shape);
    for (int64_t i = 0, count = shape_elements(&tensor->shape); values && i < count; i++)
        values[i] = real_at(tensor->values, i);
    return values;
}

const Tensor *tensor_numbered(Import *import, const Tensor *tensor, int64_t first) {
    double *own = JOB_RAW(import->job, double, shape_elements(&tensor->shape) + 1);
    for (int64_t i = 0, count = shape_elements(&tensor->shape); own && i < count; i++)
        own[i] = (double)(first + i);
    return tensor_of_values(import, tensor->shape, (Reals){own}, true);
}

static int64_t stride_of(const Shape *shape, int axis) {
    return axes_product(shape, axis + 1, shape->rank);
}

int64_t onnx_index_within(Import *import, double index, int64_t length) {
    if (index >= -(double)length && index < (double)length)
        return (int64_t)index + (index <= -1 ? length : 0);
    onnx_refuse(import, "there is no index %g among %" PRId64, index, length);
    return -1;
}

const Tensor *onnx_non_zero(Import *import) {
    const Tensor *x = import->inputs[0];
    int64_t count = shape_elements(&x->shape);
    Shape shape = {2, {x->shape.rank}};
    for (int64_t i = 0; i < count; i++)
        shape.axes[1] += real_at(x->values, i) != 0;
    double *values = tensor_room(import, &shape);
    for (int64_t i = 0, found = 0; i < count && job_alive_after(import->job, x->shape.rank); i++) {
        for (int axis = 0; real_at(x->values, i) != 0 && axis < x->shape.rank; axis++)
            values[axis * shape.axes[1] + found] =
                (double)(i / stride_of(&x->shape, axis) % x->shape.axes[axis]);
        found += real_at(x->values, i) != 0;
    }
    return tensor_of_values(import, shape, (Reals){values}, true);
}

const Tensor *onnx_cumulate(Import *import) {
    bool multiplies = onnx_is(import, "CumProd");
    const Tensor *x = import->inputs[0];
    int axis;
    if (!onnx_axis(import, onnx_integers(import, "axis", 1).items[0], x->shape.rank, &axis))
        return NULL;
    bool reverses = onnx_integer(import, "reverse", 0),
         excludes = onnx_integer(import, "exclusive", 0);
    int64_t count = shape_elements(&x->shape), stride = stride_of(&x->shape, axis);
    double *values = tensor_room(import, &x->shape);
    for (int64_t turn = 0; values && turn < count; turn++) {
        int64_t i = reverses ? count - 1 - turn : turn, before = reverses ? i + stride : i - stride;
        bool is_first = turn / stride % x->shape.axes[axis] == 0;
        double own = is_first && excludes ? multiplies : real_at(x->values, excludes ? before : i);
        values[i] = is_first ? own : multiplies ? values[before] * own : values[before] + own;
    }
    return tensor_of_values(import, x->shape, (Reals){values}, x->is_integer);
}

const Tensor *onnx_one_hot(Import *import) {
    const Tensor *indices = import->inputs[0], *levels = import->inputs[2];
    int64_t depth = onnx_integers(import, "depth", 1).items[0];
    Shape shape = {indices->shape.rank + 1};
    int axis;
    if (!onnx_axis(import, onnx_integer(import, "axis", -1), shape.rank, &axis))
        return NULL;
    if (shape_elements(&levels->shape) != 2)
        return onnx_refuse(import, "its `values` must be two numbers");
    for (int i = 0; i < shape.rank && i < SHAPE_MAX_RANK; i++)
        shape.axes[i] = i == axis ? depth : indices->shape.axes[i - (i > axis)];
    double *values = tensor_room(import, &shape);
    if (!values)
        return NULL;
    for (int64_t i = 0, count = shape_elements(&shape), stride = stride_of(&shape, axis); i < count;
         i++) {
        double index = trunc(real_at(indices->values, i / stride / depth * stride + i % stride));
        values[i] = real_at(levels->values, (index < 0 ? index + (double)depth : index) ==
                                                (double)(i / stride % depth));
    }
    return tensor_of_values(import, shape, (Reals){values}, levels->is_integer);
}

/* Before opset 13, the axes from `axis` on count as one. */
const Tensor *onnx_hardmax(Import *import) {
    const Tensor *x = import->inputs[0];
    bool is_flat = import->opset < 13;
    int axis;
    if (!onnx_axis(import, onnx_integer(import, "axis", is_flat ? 1 : -1), x->shape.rank, &axis))
        return NULL;
    int64_t stride = is_flat ? 1 : stride_of(&x->shape, axis);
    int64_t length = is_flat ? stride_of(&x->shape, axis - 1) : x->shape.axes[axis];
    double *values = tensor_room(import, &x->shape);
    for (int64_t run = 0; values && run * length < shape_elements(&x->shape); run++) {
        int64_t first = run / stride * length * stride + run % stride, best = first;
        for (int64_t i = first; i < first + length * stride; i += stride)
            best = real_at(x->values, i) > real_at(x->values, best) ? i : best;
        values[best] = 1;
    }
    return tensor_of_values(import, x->shape, (Reals){values}, false);
}

const Tensor *onnx_reverse_sequence(Import *import) {
    const Tensor *x = import->inputs[0], *lengths = import->inputs[1];
    int time, batch;
    if (!onnx_axis(import, onnx_integer(import, "time_axis", 0), x->shape.rank, &time) ||
        !onnx_axis(import, onnx_integer(import, "batch_axis", 1), x->shape.rank, &batch))
        return NULL;
    if (shape_elements(&lengths->shape) != x->shape.axes[batch])
        return onnx_refuse(import, "it needs one length for each of %" PRId64 " samples",
                           x->shape.axes[batch]);
    int64_t stride = stride_of(&x->shape, time), steps = x->shape.axes[time];
    double *values = tensor_room(import, &x->shape);
    for (int64_t i = 0; job_alive_after(import->job, 1) && i < shape_elements(&x->shape); i++) {
        int64_t sample = i / stride_of(&x->shape, batch) % x->shape.axes[batch];
        int64_t length = onnx_index_within(import, real_at(lengths->values, sample), steps + 1);
        int64_t step = i / stride % steps;
        values[i] = real_at(x->values, step < length ? i + (length - 1 - 2 * step) * stride : i);
    }
    return tensor_of_values(import, x->shape, (Reals){values}, x->is_integer);
}

typedef struct {
    double key;
    int64_t index;
} Ranked;

static int by_key(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    return a->key != b->key ? (a->key < b->key ? -1 : 1)
                            : (a->index > b->index) - (a->index < b->index);
}

const Tensor *onnx_top_k(Import *import) {
    const Tensor *x = import->inputs[0];
    int64_t k = onnx_input(import, 1) ? onnx_integers(import, "k", 1).items[0]
                                      : onnx_integer(import, "k", 0);
    int axis;
    if (!onnx_axis(import, onnx_integer(import, "axis", -1), x->shape.rank, &axis))
        return NULL;
    int64_t length = x->shape.axes[axis], stride = stride_of(&x->shape, axis);
    if (k > length)
        return onnx_refuse(import, "it takes %" PRId64 " of %" PRId64 " numbers", k, length);
    Shape shape = x->shape;
    shape.axes[axis] = k;
    double *values = tensor_room(import, &shape),
           sign = onnx_integer(import, "largest", 1) ? -1 : 1;
    Ranked *row = JOB_NEW(import->job, Ranked, length + 1);
    for (int64_t run = 0; job_alive_after(import->job, length) && run * k < shape_elements(&shape);
         run++) {
        for (int64_t i = 0; i < length; i++) {
            double key =
                sign * real_at(x->values, (run / stride * length + i) * stride + run % stride);
            row[i] = (Ranked){isnan(key) ? INFINITY : key, i};
        }
        qsort(row, (size_t)length, sizeof *row, by_key);
        for (int64_t i = 0; i < k; i++)
            values[(run / stride * k + i) * stride + run % stride] =
                import->output_index ? (double)row[i].index : sign * row[i].key;
    }
    return tensor_of_values(import, shape, (Reals){values}, import->output_index || x->is_integer);
}

/* A gather or a scatter, between the data and a tensor that has an element for each of its picks.
 */
typedef struct {
    const Tensor *data, *updates; /* a gather has no updates */
    double *values;
    double (*reduction)(double old, double update); /* NULL where an update replaces */
} Transfer;

static bool begin_transfer(Import *import, const Shape *picks, Transfer *transfer) {
    bool scatters = strstr(import->node->op_type, "Scatter");
    *transfer = (Transfer){import->inputs[0], scatters ? import->inputs[2] : NULL};
    const char *how = onnx_string(import, "reduction", "none");
    transfer->reduction = formula_operation(strcmp(how, "add") == 0   ? "+"
                                            : strcmp(how, "mul") == 0 ? "*"
                                                                      : how)
                              .binary;
    if (!onnx_check_shape(import, picks))
        return false;
    if (scatters && shape_elements(&transfer->updates->shape) != shape_elements(picks)) {
        onnx_refuse(import, "its updates are %s, and not %s",
                    shape_name(&transfer->updates->shape).text, shape_name(picks).text);
        return false;
    }
    transfer->values =
        scatters ? tensor_copied_values(import, transfer->data) : tensor_room(import, picks);
    return transfer->values != NULL;
}

static void move(const Transfer *transfer, int64_t pick, int64_t place) {
    if (!transfer->updates) {
        transfer->values[pick] = real_at(transfer->data->values, place);
        return;
    }
    double *to = &transfer->values[place], update = real_at(transfer->updates->values, pick);
    *to = transfer->reduction ? transfer->reduction(*to, update) : update;
}

static const Tensor *end_transfer(Import *import, const Shape *picks, const Transfer *transfer) {
    return tensor_of_values(import, transfer->updates ? transfer->data->shape : *picks,
                            (Reals){transfer->values}, transfer->data->is_integer);
}

/* GatherElements and ScatterElements: each index stands in for one axis of its own place. */
const Tensor *onnx_by_elements(Import *import) {
    const Shape *data = &import->inputs[0]->shape, *picks = &import->inputs[1]->shape;
    Transfer transfer;
    int axis;
    if (picks->rank != data->rank)
        return onnx_refuse(import, "its indices, %s, must have as many axes as %s",
                           shape_name(picks).text, shape_name(data).text);
    if (!onnx_axis(import, onnx_integer(import, "axis", 0), data->rank, &axis) ||
        !begin_transfer(import, picks, &transfer))
        return NULL;
    for (int64_t pick = 0; pick < shape_elements(picks) && job_alive_after(import->job, data->rank);
         pick++) {
        int64_t place = 0;
        for (int i = 0; i < data->rank; i++) {
            double index = i == axis ? real_at(import->inputs[1]->values, pick)
                                     : (double)(pick / stride_of(picks, i) % picks->axes[i]);
            place += onnx_index_within(import, index, data->axes[i]) * stride_of(data, i);
        }
        if (!job_failed(import->job))
            move(&transfer, pick, place);
    }
    return end_transfer(import, picks, &transfer);
}

/* GatherND and ScatterND: each row of the indices names a block of the data. */
const Tensor *onnx_by_tuples(Import *import) {
    const Shape *data = &import->inputs[0]->shape, *tuples = &import->inputs[1]->shape;
    int64_t shared = onnx_integer(import, "batch_dims", 0), length = shape_row_length(tuples);
    if (shared < 0 || shared >= tuples->rank || length < 1 || shared + length > data->rank ||
        axes_product(data, 0, (int)shared) != axes_product(tuples, 0, (int)shared))
        return onnx_refuse(import, "its indices, %s, do not suit %s", shape_name(tuples).text,
                           shape_name(data).text);
    int first = (int)shared, end = (int)(shared + length);
    Shape picks = {tuples->rank - 1 + data->rank - end};
    for (int i = 0; i < picks.rank && i < SHAPE_MAX_RANK; i++)
        picks.axes[i] =
            i < tuples->rank - 1 ? tuples->axes[i] : data->axes[end + i - tuples->rank + 1];
    Transfer transfer;
    if (!begin_transfer(import, &picks, &transfer))
        return NULL;
    int64_t block = stride_of(data, end - 1), each = axes_product(tuples, first, tuples->rank - 1);
    for (int64_t row = 0;
         row * block < shape_elements(&picks) && job_alive_after(import->job, block); row++) {
        int64_t place = row / each * stride_of(data, first - 1);
        for (int i = first; i < end; i++)
            place += stride_of(data, i) *
                     onnx_index_within(import,
                                       real_at(import->inputs[1]->values, row * length + i - first),
                                       data->axes[i]);
        for (int64_t i = 0; i < block && !job_failed(import->job); i++)
            move(&transfer, row * block + i, place + i);
    }
    return end_transfer(import, &picks, &transfer);
}

const Tensor *onnx_tensor_scatter(Import *import) {
    const Tensor *cache = import->inputs[0], *update = import->inputs[1];
    const Tensor *starts = onnx_input(import, 2);
    bool wraps =
        onnx_choice(import, "mode", "linear", (const char *const[]){"linear", "circular", NULL});
    Shape shape = cache->shape;
    int axis;
    if (!onnx_axis(import, onnx_integer(import, "axis", -2), shape.rank, &axis))
        return NULL;
    int64_t length = shape.axes[axis], stride = stride_of(&shape, axis);
    int64_t steps = shape.axes[axis] = update->shape.axes[axis];
    onnx_check_input(import, 1, &shape);
    onnx_check_input(import, 2, &(Shape){1, {shape.axes[0]}});
    double *values = tensor_copied_values(import, cache);
    for (int64_t i = 0; job_alive_after(import->job, 8) && i < shape_elements(&shape); i++) {
        double step = (double)(i / stride % steps) +
                      (starts ? real_at(starts->values, i / stride_of(&shape, 0)) : 0);
        int64_t at = onnx_index_within(import, wraps ? fmod(step, (double)length) : step, length);
        if (at >= 0)
            values[(i / stride / steps * length + at) * stride + i % stride] =
                real_at(update->values, i);
    }
    return tensor_of_values(import, cache->shape, (Reals){values}, cache->is_integer);
}
