/* Points between an image's pixels: GridSample, and AffineGrid, which makes its grid. */
#include <math.h>
#include <string.h>

#include "import/onnx/constant/slide.h"

double cubic_weight(double distance, double coefficient) {
    return distance <= 1
               ? ((coefficient + 2) * distance - coefficient - 3) * distance * distance + 1
               : coefficient * (((distance - 5) * distance + 8) * distance - 4);
}

static int64_t reflected(int64_t index, int64_t length, bool repeats_edge) {
    int64_t period = max_i64(2 * (length - !repeats_edge), 1);
    index = (index % period + period) % period;
    return index < length ? index : period - repeats_edge - index;
}

Neighbours neighbours_of(double place, int64_t length, Sampling sampling, Outside outside) {
    const double far = 0x1p40, coefficient = -0.75;
    Neighbours around = {1 << sampling};
    place = fmin(fmax(place, -far), far);
    int64_t first = (int64_t)(sampling == SAMPLE_NEAREST ? rint(place) : floor(place)) -
                    (sampling == SAMPLE_CUBIC);
    for (int i = 0; i < around.count; i++) {
        int64_t index = first + i;
        double distance = fabs(place - (double)index);
        around.indices[i] = outside <= OUTSIDE_BORDER
                                ? min_i64(max_i64(index, 0), length - 1)
                                : reflected(index, length, outside == OUTSIDE_ABOUT_EDGES);
        around.weights[i] = outside == OUTSIDE_ZEROS && around.indices[i] != index ? 0
                            : sampling == SAMPLE_NEAREST                           ? 1
                            : sampling == SAMPLE_LINEAR                            ? 1 - distance
                                                        : cubic_weight(distance, coefficient);
    }
    return around;
}

static double sample_from(const Tensor *images, int axis, int64_t index, const Neighbours *around) {
    if (axis == images->shape.rank)
        return value_at(images, index);
    double sum = 0;
    for (int i = 0; i < around->count; i++)
        if (around->weights[i] != 0)
            sum += around->weights[i] *
                   sample_from(images, axis + 1,
                               index * images->shape.axes[axis] + around->indices[i], around + 1);
    return sum;
}

double image_sample(const Tensor *images, int64_t image, const Neighbours *around) {
    return sample_from(images, 2, image, around);
}

/* The pixels from -1 to 1 of a grid, which lie at the outer pixels' centres or edges. */
static double grid_span(Import *import, int64_t length) {
    return (double)(length - (onnx_integer(import, "align_corners", 0) != 0));
}

const Tensor *fold_grid_sample(Import *import) {
    static const char *const modes[] = {"nearest", "linear", "cubic", "bilinear", "bicubic", NULL};
    static const char *const paddings[] = {"zeros", "border", "reflection", NULL};
    const Tensor *x = import->inputs[0], *grid = import->inputs[1];
    int mode = onnx_choice(import, "mode", "linear", modes), rank = x->shape.rank - 2;
    int padding = onnx_choice(import, "padding_mode", "zeros", paddings);
    Sampling sampling = (Sampling)(mode > SAMPLE_CUBIC ? mode - SAMPLE_CUBIC : mode);
    Outside outside = padding == OUTSIDE_ABOUT_EDGES && onnx_integer(import, "align_corners", 0)
                          ? OUTSIDE_ABOUT_CENTRES
                          : (Outside)padding;
    if (job_failed(import->job) || !onnx_check_images(import, x))
        return NULL;
    Shape wanted = grid->shape, shape = x->shape;
    wanted.rank = rank + 2;
    wanted.axes[0] = x->shape.axes[0];
    wanted.axes[rank + 1] = rank;
    for (int axis = 0; axis < rank; axis++)
        shape.axes[2 + axis] = grid->shape.axes[1 + axis];
    double *values = onnx_check_input(import, 1, &wanted) ? tensor_room(import, &shape) : NULL;
    if (!values)
        return NULL;
    int64_t points = axes_product(&shape, 2, shape.rank);
    for (int64_t i = 0; job_alive_after(import->job, 64) && i < shape_elements(&shape); i++) {
        int64_t point = i / points / shape.axes[1] * points + i % points;
        Neighbours around[SHAPE_MAX_RANK] = {0};
        /* A point names the innermost axis first. */
        for (int axis = 0; axis < rank; axis++) {
            int64_t length = x->shape.axes[2 + axis];
            double from_centre = value_at(grid, (point + 1) * rank - 1 - axis);
            double place = (from_centre * grid_span(import, length) + (double)(length - 1)) / 2;
            around[axis] = neighbours_of(place, length, sampling, outside);
        }
        values[i] = image_sample(x, i / points, around);
    }
    return tensor_of_values(import, shape, (Reals){values}, false);
}

const Tensor *fold_affine_grid(Import *import) {
    const Tensor *theta = import->inputs[0];
    Shape images = onnx_sides(import, "size", 1), sides = image_sides(&images), shape = images;
    int rank = sides.rank;
    if (rank < 1)
        return onnx_refuse(import, "its `size` must have 3 numbers or more");
    memcpy(shape.axes + 1, sides.axes, (size_t)rank * sizeof *shape.axes);
    shape.axes[rank + 1] = rank;
    onnx_check_input(import, 0, &(Shape){3, {images.axes[0], rank, rank + 1}});
    double *values = tensor_room(import, &shape);
    for (int64_t i = 0; job_alive_after(import->job, 16) && i < shape_elements(&shape); i++) {
        int64_t at[SHAPE_MAX_RANK] = {0};
        unravel(&shape, i, at);
        int64_t last = (at[0] * rank + at[rank + 1]) * (rank + 1) + rank;
        values[i] = value_at(theta, last);
        for (int axis = 0; axis < rank; axis++)
            values[i] += value_at(theta, last - 1 - axis) *
                         (double)(2 * at[1 + axis] - (sides.axes[axis] - 1)) /
                         fmax(grid_span(import, sides.axes[axis]), 1);
    }
    return tensor_of_values(import, shape, (Reals){values}, false);
}
