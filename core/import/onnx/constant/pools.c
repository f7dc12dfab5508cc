/* The pools, and MaxUnpool. */
#include <math.h>
#include <string.h>

#include "import/onnx/constant/slide.h"

typedef struct {
    double largest, sum; /* the sum is of powers, for a norm */
    int64_t largest_at, count, padded_count;
} Pooled;

/* A `power` of 0 stands for the elements themselves. */
static Pooled pool_window(Job *job, const Tensor *x, const Slide *slide, int64_t index,
                          double power) {
    int64_t places = shape_elements(&slide->places), taps = shape_elements(&slide->kernel);
    int64_t first = index / places * shape_elements(&slide->image);
    Pooled pooled = {-INFINITY};
    for (int64_t tap = 0; tap < taps && job_alive_after(job, 8); tap++) {
        int64_t pixel = slide_pixel(slide, index % places, tap);
        pooled.padded_count += pixel != PAST_PADDING;
        if (pixel < 0)
            continue;
        double value = value_at(x, first + pixel);
        if (!pooled.count++ || value > pooled.largest) {
            pooled.largest = value;
            pooled.largest_at = first + pixel;
        }
        pooled.sum += power != 0 ? pow(fabs(value), power) : value;
    }
    return pooled;
}

/* The same element's index where each image has its first axis innermost. */
static int64_t column_major(const Shape *sides, int64_t index) {
    int64_t at[SHAPE_MAX_RANK] = {0}, turned = index / shape_elements(sides);
    unravel(sides, index, at);
    for (int axis = sides->rank - 1; axis >= 0; axis--)
        turned = turned * sides->axes[axis] + at[axis];
    return turned;
}

const Tensor *fold_pool(Import *import) {
    const Tensor *x = import->inputs[0];
    const char *op = import->node->op_type;
    Shape sides = image_sides(&x->shape);
    Slide slide = {sides, strstr(op, "Global") ? sides : onnx_sides(import, "kernel_shape", 0)};
    if (!onnx_check_images(import, x) || !slide_place(import, &slide))
        return NULL;
    bool is_max = strstr(op, "Max"), is_norm = strstr(op, "Lp");
    bool wants_indices = is_max && import->output_index == 1;
    bool is_turned = onnx_integer(import, "storage_order", 0);
    bool counts_padding = onnx_integer(import, "count_include_pad", 0);
    double power = !is_norm            ? 0
                   : import->opset < 2 ? onnx_real(import, "p", 0, 2)
                                       : (double)onnx_integer(import, "p", 2);
    if (is_norm && !(power > 0))
        return onnx_refuse(import, "its `p` must be above 0");
    Shape shape = images_of(x->shape.axes[0], x->shape.axes[1], &slide.places);
    double *values = tensor_room(import, &shape);
    for (int64_t i = 0; !job_failed(import->job) && i < shape_elements(&shape); i++) {
        Pooled pooled = pool_window(import->job, x, &slide, i, power);
        int64_t index = is_turned ? column_major(&sides, pooled.largest_at) : pooled.largest_at;
        int64_t count = counts_padding ? pooled.padded_count : pooled.count;
        values[i] = wants_indices ? (double)index
                    : is_max      ? pooled.largest
                    : is_norm     ? pow(pooled.sum, 1 / power)
                                  : pooled.sum / (double)max_i64(count, 1);
    }
    return tensor_of_values(import, shape, (Reals){values}, wants_indices || x->is_integer);
}

/* As in onnxruntime, the indices count within the `output_shape` where there is one. */
const Tensor *fold_max_unpool(Import *import) {
    const Tensor *x = import->inputs[0];
    Shape wanted = onnx_sides(import, "output_shape", 2);
    Slide slide = {.kernel = onnx_sides(import, "kernel_shape", 0), image_sides(&x->shape)};
    if (!onnx_check_images(import, x) || !onnx_check_input(import, 1, &x->shape) ||
        !slide_spread(import, &slide, &wanted))
        return NULL;
    Shape shape = images_of(x->shape.axes[0], x->shape.axes[1], &slide.image);
    double *values = tensor_room(import, &shape);
    for (int64_t i = 0; values && i < shape_elements(&x->shape); i++) {
        int64_t index =
            onnx_index_within(import, value_at(import->inputs[1], i), shape_elements(&shape));
        if (index < 0)
            return NULL;
        values[index] = value_at(x, i);
    }
    return tensor_of_values(import, shape, (Reals){values}, x->is_integer);
}
