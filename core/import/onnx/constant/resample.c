/* Resize in every mode, one axis at a time. */
#include <math.h>

#include "import/onnx/resize.h"

typedef struct {
    const Resize *resize;
    int axis;
    double width; /* over 1 where it smooths what it shrinks */
    double coefficient;
    bool excludes_outside;
} Filter;

/* Adds each element near the place, for all that lies inside the axis, and evens out the weights.
 */
static void filter_at(Job *job, const Filter *filter, const Tensor *x, int64_t outer, double place,
                      double *sums) {
    int64_t length = x->shape.axes[filter->axis];
    int64_t inner = axes_product(&x->shape, filter->axis + 1, x->shape.rank);
    bool is_cubic = filter->resize->sampling == SAMPLE_CUBIC;
    double reach = (is_cubic ? 2 : 1) * filter->width, total = 0;
    for (int64_t at = (int64_t)ceil(place - reach);
         (double)at < place + reach && job_alive_after(job, inner); at++) {
        int64_t index = min_i64(max_i64(at, 0), length - 1);
        double distance = fabs((double)at - place) / filter->width;
        double weight = filter->excludes_outside && index != at ? 0
                        : is_cubic ? cubic_weight(distance, filter->coefficient)
                                   : 1 - distance;
        for (int64_t i = 0; weight != 0 && i < inner; i++)
            sums[i] += weight * value_at(x, (outer * length + index) * inner + i);
        total += weight;
    }
    for (int64_t i = 0; i < inner; i++)
        sums[i] /= total;
}

static const Tensor *resampled(Import *import, const Tensor *x, const Resize *resize, int axis) {
    bool smooths = onnx_integer(import, "antialias", 0) && resize->scales[axis] < 1;
    Filter filter = {resize, axis, smooths ? 1 / resize->scales[axis] : 1,
                     onnx_real(import, "cubic_coeff_a", 0, -0.75),
                     onnx_integer(import, "exclude_outside", 0)};
    double beyond = onnx_real(import, "extrapolation_value", 0, 0);
    Shape shape = x->shape;
    int64_t length = shape.axes[axis], size = shape.axes[axis] = resize->shape.axes[axis];
    double *values = tensor_room(import, &shape);
    if (!values)
        return NULL;
    int64_t inner = axes_product(&shape, axis + 1, shape.rank);
    for (int64_t i = 0; job_alive_after(import->job, inner) && i * inner < shape_elements(&shape);
         i++) {
        double place = resize_place(resize, axis, length, i % size), *own = values + i * inner;
        bool is_beyond = resize->crops && !(place >= 0 && place <= (double)(length - 1));
        if (!is_beyond && resize->sampling != SAMPLE_NEAREST) {
            filter_at(import->job, &filter, x, i / size, place, own);
            continue;
        }
        int64_t from = i / size * length + resize_nearest(resize, axis, length, i % size);
        for (int64_t k = 0; k < inner; k++)
            own[k] = is_beyond ? beyond : value_at(x, from * inner + k);
    }
    return tensor_of_values(import, shape, (Reals){values}, x->is_integer);
}

const Tensor *fold_resize(Import *import) {
    Resize resize;
    const Tensor *x = onnx_read_resize(import, &resize) ? import->inputs[0] : NULL;
    for (int axis = 0; x && axis < x->shape.rank; axis++)
        if (resize.scales[axis] != 1 || resize.starts[axis] != 0 || resize.ends[axis] != 1)
            x = resampled(import, x, &resize, axis);
    return x;
}
