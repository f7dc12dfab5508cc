/* The windows, filter banks and transforms that audio models build their constants from. */
#include <inttypes.h>
#include <math.h>

#include "import/onnx/values.h"

static const double turn = 6.283185307179586;

/* An input that is one number. */
static double number_at(Import *import, size_t index, double fallback) {
    const Tensor *tensor = onnx_input(import, index);
    if (tensor && !tensor_is_uniform(tensor, &fallback))
        onnx_refuse(import, "its input %zu must be one number", index);
    return fallback;
}

static int64_t count_at(Import *import, size_t index, int64_t fallback) {
    double count = number_at(import, index, (double)fallback);
    if (count >= 1 && count <= (double)SHAPE_MAX_ELEMENTS)
        return (int64_t)count;
    onnx_refuse(import, "%g is no length", count);
    return 1;
}

const Tensor *onnx_cosine_window(Import *import) {
    static const double hann[] = {0.5, 0.5, 0}, hamming[] = {25 / 46.0, 21 / 46.0, 0},
                        blackman[] = {0.42, 0.5, 0.08};
    const double *a = onnx_is(import, "HannWindow")      ? hann
                      : onnx_is(import, "HammingWindow") ? hamming
                                                         : blackman;
    Shape shape = {1, {count_at(import, 0, 1)}};
    int64_t period = max_i64(shape.axes[0] - !onnx_integer(import, "periodic", 1), 1);
    double *values = tensor_room(import, &shape);
    for (int64_t i = 0; values && i < shape.axes[0]; i++) {
        double angle = turn * (double)i / (double)period;
        values[i] = a[0] - a[1] * cos(angle) + a[2] * cos(2 * angle);
    }
    return tensor_of_values(import, shape, (Reals){values}, false);
}

static double mel_of(double hertz) {
    return 2595 * log10(1 + hertz / 700);
}

/* Triangles whose corners are evenly spaced in mels, each moved down to a whole bin. */
const Tensor *onnx_mel_weights(Import *import) {
    int64_t bands = count_at(import, 0, 1), length = count_at(import, 1, 1);
    double rate = number_at(import, 2, 1), low = mel_of(number_at(import, 3, 0));
    double step = (mel_of(number_at(import, 4, 0)) - low) / (double)(bands + 2);
    Shape shape = {2, {length / 2 + 1, bands}};
    double *values = tensor_room(import, &shape);
    for (int64_t band = 0; band < bands && job_alive_after(import->job, length); band++) {
        double corners[3];
        for (int k = 0; k < 3; k++) {
            double hertz = 700 * (pow(10, (low + (double)(band + k) * step) / 2595) - 1);
            corners[k] = floor((double)(length + 1) * hertz / rate);
        }
        for (int64_t bin = 0; bin < shape.axes[0]; bin++) {
            double from = (double)bin - corners[1], edge = corners[from < 0 ? 0 : 2] - corners[1];
            values[bin * bands + band] = from == 0 ? 1 : edge == 0 ? 0 : fmax(1 - from / edge, 0);
        }
    }
    return tensor_of_values(import, shape, (Reals){values}, false);
}

/* A signal is `count` numbers, `stride` apart, and then zeros up to `length`. */
typedef struct {
    const Tensor *x, *window; /* the last axis of x has the real part, and perhaps the imaginary */
    int64_t count, stride, length;
    bool is_inverse;
} Transform;

static void transform_bin(const Transform *transform, int64_t first, int64_t bin, double *result) {
    int64_t parts = shape_row_length(&transform->x->shape), length = transform->length;
    for (int64_t n = 0; n < min_i64(transform->count, length); n++) {
        int64_t at = (first + n * transform->stride) * parts;
        double real = real_at(transform->x->values, at),
               imaginary = parts > 1 ? real_at(transform->x->values, at + 1) : 0;
        double angle = turn * (double)(n * bin % length) / (double)length;
        double gain = transform->window ? real_at(transform->window->values, n) : 1;
        angle = transform->is_inverse ? angle : -angle;
        gain /= transform->is_inverse ? (double)length : 1;
        result[0] += gain * (real * cos(angle) - imaginary * sin(angle));
        result[1] += gain * (real * sin(angle) + imaginary * cos(angle));
    }
}

static bool check_signal(Import *import, const Shape *shape) {
    return (shape->rank > 1 && shape_row_length(shape) <= 2 && shape_elements(shape) > 0) ||
           onnx_refuse(import, "%s is no signal of real or complex numbers",
                       shape_name(shape).text);
}

/* The real signal whose spectrum has these lower bins, and their conjugates above. */
static const Tensor *real_signal(Import *import, Transform transform, int axis) {
    Shape shape = shape_with_row_length(&transform.x->shape, 1);
    int64_t bins = transform.count, stride = transform.stride;
    int64_t length = shape.axes[axis] = transform.length;
    double *values = tensor_room(import, &shape), *gains = JOB_NEW(import->job, double, bins);
    for (int64_t bin = 0; gains && bin < bins; bin++)
        gains[bin] = 2 * bin > length ? 0 : bin == 0 || 2 * bin == length ? 1 : 2;
    transform.window = tensor_of_values(import, (Shape){1, {bins}}, (Reals){gains}, false);
    for (int64_t i = 0; job_alive_after(import->job, bins) && i < shape_elements(&shape); i++) {
        double parts[2] = {0};
        transform_bin(&transform, i / stride / length * bins * stride + i % stride,
                      i / stride % length, parts);
        values[i] = parts[0];
    }
    return tensor_of_values(import, shape, (Reals){values}, false);
}

const Tensor *onnx_dft(Import *import) {
    const Tensor *x = import->inputs[0];
    Integers written = onnx_integers(import, "axis", 2);
    int64_t usual = import->opset < 20 ? 1 : -2;
    int axis, last = x->shape.rank - 1;
    if (!check_signal(import, &x->shape) ||
        !onnx_axis(import, written.count ? written.items[0] : onnx_integer(import, "axis", usual),
                   x->shape.rank, &axis))
        return NULL;
    if (axis == last)
        return onnx_refuse(import, "its `axis` is that of the real and imaginary parts");
    int64_t count = x->shape.axes[axis], stride = axes_product(&x->shape, axis + 1, last);
    bool is_inverse = onnx_integer(import, "inverse", 0);
    bool is_one_sided = onnx_integer(import, "onesided", 0);
    int64_t length = count_at(import, 1, is_inverse && is_one_sided ? 2 * (count - 1) : count);
    Transform transform = {x, NULL, count, stride, length, is_inverse};
    if (is_inverse && is_one_sided)
        return real_signal(import, transform, axis);
    Shape shape = x->shape;
    int64_t bins = is_one_sided ? length / 2 + 1 : length;
    shape.axes[axis] = bins;
    shape.axes[last] = 2;
    double *values = tensor_room(import, &shape);
    for (int64_t i = 0; job_alive_after(import->job, count) && 2 * i < shape_elements(&shape); i++)
        transform_bin(&transform, i / stride / bins * count * stride + i % stride,
                      i / stride % bins, &values[2 * i]);
    return tensor_of_values(import, shape, (Reals){values}, false);
}

const Tensor *onnx_stft(Import *import) {
    const Tensor *x = import->inputs[0], *window = onnx_input(import, 2);
    if (!check_signal(import, &x->shape))
        return NULL;
    int64_t count = x->shape.axes[1], hop = count_at(import, 1, 1);
    int64_t length = window ? shape_elements(&window->shape) : count_at(import, 3, count);
    if (x->shape.rank != 3 || length < 1 || length > count)
        return onnx_refuse(import, "%s has no frames of %" PRId64, shape_name(&x->shape).text,
                           length);
    int64_t frames = (count - length) / hop + 1;
    int64_t bins = onnx_integer(import, "onesided", 1) ? length / 2 + 1 : length;
    Shape shape = {4, {x->shape.axes[0], frames, bins, 2}};
    double *values = tensor_room(import, &shape);
    for (int64_t i = 0; job_alive_after(import->job, length) && 2 * i < shape_elements(&shape); i++)
        transform_bin(&(Transform){x, window, length, 1, length},
                      i / bins / frames * count + i / bins % frames * hop, i % bins,
                      &values[2 * i]);
    return tensor_of_values(import, shape, (Reals){values}, false);
}
