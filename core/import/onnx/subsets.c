/* Compress and Unique, whose results have a length that depends on constants' values. */
#include <math.h>
#include <stdlib.h>

#include "import/onnx/reorder.h"
#include "import/onnx/string_table.h"
#include "import/onnx/values.h"

/* Without the attribute `axis`, the tensor is flattened. */
static const Tensor *with_axis(Import *import, int *axis) {
    const Tensor *x = import->inputs[0];
    if (!onnx_attribute(import, "axis"))
        x = tensor_reshaped(import, x, (Shape){1, {shape_elements(&x->shape)}});
    return x && onnx_axis(import, onnx_integer(import, "axis", 0), x->shape.rank, axis) ? x : NULL;
}

const Tensor *onnx_compress(Import *import) {
    int axis;
    const Tensor *keeps = onnx_constant_input(import, 1, "condition");
    const Tensor *x = keeps ? with_axis(import, &axis) : NULL;
    int64_t length = x ? min_i64(shape_elements(&keeps->shape), x->shape.axes[axis]) : 0, count = 0;
    int64_t *indices = x ? JOB_NEW(import->job, int64_t, length + 1) : NULL;
    for (int64_t i = 0; indices && i < length; i++)
        if (real_at(keeps->values, i) != 0)
            indices[count++] = i;
    return indices ? tensor_picked(import, x, axis, (Picks){count, indices}) : NULL;
}

/* What lies at one index of the axis. */
typedef struct {
    const Import *import;
    const Tensor *x;
    int axis;
    int64_t index;
} Slab;

static int compare_values(const Slab *a, const Slab *b) {
    const Shape *shape = &a->x->shape;
    int64_t length = shape->axes[a->axis], stride = axes_product(shape, a->axis + 1, shape->rank);
    for (int64_t i = 0; i < shape_elements(shape) / length; i++) {
        int64_t first = i / stride * length * stride + i % stride;
        double left = real_at(a->x->values, first + a->index * stride),
               right = real_at(a->x->values, first + b->index * stride);
        if (tensor_has_strings(a->x) && left != right)
            return strcmp(string_of(a->import, left), string_of(a->import, right));
        if (isnan(left) != isnan(right))
            return isnan(left) ? 1 : -1;
        if (islessgreater(left, right))
            return left < right ? -1 : 1;
    }
    return 0;
}

static int by_values(const void *left, const void *right) {
    const Slab *a = left, *b = right;
    int order = compare_values(a, b);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

const Tensor *onnx_unique(Import *import) {
    enum { VALUES, FIRSTS, INVERSE, COUNTS };
    Job *job = import->job;
    int axis = 0;
    const Tensor *x = with_axis(import, &axis);
    int64_t length = x ? x->shape.axes[axis] : 0, count = 0;
    Slab *slabs = JOB_NEW(job, Slab, length + 1);
    /* By index: the first that is equal to it. By place in the result: its index. */
    int64_t *equals = JOB_NEW(job, int64_t, length + 1), *kept = JOB_NEW(job, int64_t, length + 1);
    double *results = JOB_NEW(job, double, 3 * length + 1);
    if (job_failed(job))
        return NULL;
    double *firsts = results, *inverse = results + length, *counts = results + 2 * length;
    for (int64_t i = 0; i < length; i++)
        slabs[i] = (Slab){import, x, axis, i};
    qsort(slabs, (size_t)length, sizeof *slabs, by_values);
    for (int64_t i = 0; i < length; i++) {
        bool repeats = i > 0 && compare_values(&slabs[i - 1], &slabs[i]) == 0;
        equals[slabs[i].index] = repeats ? equals[slabs[i - 1].index] : slabs[i].index;
    }
    bool is_sorted = onnx_integer(import, "sorted", 1);
    for (int64_t turn = 0; turn < length; turn++) {
        int64_t i = is_sorted ? slabs[turn].index : turn;
        if (equals[i] == i) {
            inverse[i] = (double)count;
            firsts[count] = (double)i;
            kept[count++] = i;
        }
        inverse[i] = inverse[equals[i]];
        counts[(int64_t)inverse[i]]++;
    }
    size_t output = import->output_index;
    if (output == VALUES)
        return tensor_picked(import, x, axis, (Picks){count, kept});
    const double *values = output == FIRSTS ? firsts : output == INVERSE ? inverse : counts;
    return tensor_of_values(import, (Shape){1, {output == INVERSE ? length : count}},
                            (Reals){values}, true);
}
