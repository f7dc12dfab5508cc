/* Conv, ConvTranspose, DeformConv and Col2Im. */
#include <inttypes.h>

#include "import/onnx/constant/slide.h"

typedef struct {
    const Tensor *x, *w;
    Slide slide;
    int64_t groups, group_channels, group_filters;
    int64_t channel_stride, filter_stride; /* among a group's weights */
    Shape shape;
    double *values;
} Convolution;

/* The weights are [K, C / groups, ...], or transposed [C, K / groups, ...]. */
static bool open_convolution(Import *import, Convolution *conv, bool is_transposed, size_t bias) {
    const Tensor *x = import->inputs[0], *w = import->inputs[1];
    int64_t groups = onnx_integer(import, "group", 1);
    if (!onnx_check_images(import, x) || !onnx_check_images(import, w))
        return false;
    const int64_t *axes = w->shape.axes;
    if (groups < 1 || axes[0] % groups != 0 ||
        (is_transposed ? axes[0] : axes[1] * groups) != x->shape.axes[1]) {
        onnx_refuse(import, "the weights %s do not suit the input %s in %" PRId64 " groups",
                    shape_name(&w->shape).text, shape_name(&x->shape).text, groups);
        return false;
    }
    Shape sides = image_sides(&x->shape), wanted = onnx_sides(import, "output_shape", 0);
    int64_t taps = axes_product(&w->shape, 2, w->shape.rank);
    int64_t filters = is_transposed ? axes[1] * groups : axes[0];
    *conv = (Convolution){x,
                          w,
                          {sides, image_sides(&w->shape), sides},
                          groups,
                          x->shape.axes[1] / groups,
                          filters / groups,
                          is_transposed ? axes[1] * taps : taps,
                          is_transposed ? taps : axes[1] * taps};
    Slide *slide = &conv->slide;
    if (!(is_transposed ? slide_spread(import, slide, &wanted) : slide_place(import, slide)) ||
        !onnx_check_input(import, bias, &(Shape){1, {filters}}))
        return false;
    sides = is_transposed ? slide->image : slide->places;
    conv->shape = images_of(x->shape.axes[0], filters, &sides);
    conv->values = tensor_room(import, &conv->shape);
    const Tensor *biases = conv->values ? onnx_input(import, bias) : NULL;
    for (int64_t i = 0, pixels = shape_elements(&sides); biases && i < shape_elements(&conv->shape);
         i++)
        conv->values[i] = value_at(biases, i / pixels % filters);
    return conv->values != NULL;
}

/* Adds an element of the image with that number, among all channels, to a pixel of each result. */
static void add_terms(const Convolution *conv, int64_t image, int64_t tap, double element,
                      int64_t pixel) {
    int64_t pixels = axes_product(&conv->shape, 2, conv->shape.rank);
    int64_t group = image / conv->group_channels;
    int64_t first = group % conv->groups * (shape_elements(&conv->w->shape) / conv->groups) +
                    image % conv->group_channels * conv->channel_stride + tap;
    for (int64_t k = 0; k < conv->group_filters; k++)
        conv->values[(group * conv->group_filters + k) * pixels + pixel] +=
            element * value_at(conv->w, first + k * conv->filter_stride);
}

static const Tensor *convolved(Import *import, bool is_transposed) {
    Convolution conv;
    if (!open_convolution(import, &conv, is_transposed, 2))
        return NULL;
    int64_t taps = shape_elements(&conv.slide.kernel), places = shape_elements(&conv.slide.places);
    int64_t images = axes_product(&conv.x->shape, 0, 2);
    int64_t pixels = shape_elements(&conv.x->shape) / images;
    for (int64_t i = 0; i < places * taps && job_alive_after(import->job, 8); i++) {
        int64_t place = i / taps, pixel = slide_pixel(&conv.slide, place, i % taps);
        int64_t from = is_transposed ? place : pixel, to = is_transposed ? pixel : place;
        for (int64_t image = 0;
             pixel >= 0 && image < images && job_alive_after(import->job, conv.group_filters);
             image++)
            add_terms(&conv, image, i % taps, value_at(conv.x, image * pixels + from), to);
    }
    return tensor_of_values(import, conv.shape, (Reals){conv.values}, false);
}

const Tensor *fold_conv(Import *import) {
    return convolved(import, false);
}

const Tensor *fold_conv_transpose(Import *import) {
    return convolved(import, true);
}

const Tensor *fold_deform_conv(Import *import) {
    enum { OFFSETS = 2, BIAS, MASK };
    Convolution conv;
    if (!open_convolution(import, &conv, false, BIAS))
        return NULL;
    const Slide *slide = &conv.slide;
    int64_t count = conv.x->shape.axes[0], channels = conv.x->shape.axes[1];
    int64_t taps = shape_elements(&slide->kernel), places = shape_elements(&slide->places);
    int64_t groups = onnx_integer(import, "offset_group", 1);
    int rank = slide->image.rank;
    if (groups < 1 || channels % groups != 0)
        return onnx_refuse(import, "its `offset_group` must divide %" PRId64, channels);
    Shape masks = images_of(count, groups * taps, &slide->places);
    if (!onnx_check_shape(import, &masks) || !onnx_check_input(import, MASK, &masks))
        return NULL;
    Shape offsets = images_of(count, groups * taps * rank, &slide->places);
    if (!onnx_check_input(import, OFFSETS, &offsets))
        return NULL;
    const Tensor *mask = onnx_input(import, MASK);
    for (int64_t i = 0; i < shape_elements(&masks) && job_alive(import->job); i++) {
        int64_t place = i % places, tap = i / places % taps, at[SHAPE_MAX_RANK] = {0};
        int64_t each = channels / groups, first = i / places / taps * each;
        Neighbours around[SHAPE_MAX_RANK] = {0};
        slide_locate(slide, place, tap, at);
        for (int axis = 0; axis < rank; axis++) {
            double offset =
                value_at(import->inputs[OFFSETS], (i / places * rank + axis) * places + place);
            around[axis] = neighbours_of((double)at[axis] + offset, slide->image.axes[axis],
                                         SAMPLE_LINEAR, OUTSIDE_ZEROS);
        }
        for (int64_t image = first; image < first + each; image++)
            add_terms(&conv, image, tap,
                      image_sample(conv.x, image, around) * (mask ? value_at(mask, i) : 1), place);
    }
    return tensor_of_values(import, conv.shape, (Reals){conv.values}, false);
}

const Tensor *fold_col2im(Import *import) {
    const Tensor *x = import->inputs[0];
    Slide slide = {onnx_sides(import, "image_shape", 1), onnx_sides(import, "block_shape", 2)};
    if (!onnx_check_images(import, x) || !slide_place(import, &slide))
        return NULL;
    int64_t taps = shape_elements(&slide.kernel), places = shape_elements(&slide.places);
    int64_t count = x->shape.axes[0], channels = ceil_div(x->shape.axes[1], taps);
    Shape shape = images_of(count, channels, &slide.image);
    onnx_check_input(import, 0, &(Shape){3, {count, channels * taps, places}});
    double *values = tensor_room(import, &shape);
    for (int64_t i = 0; job_alive_after(import->job, 8) && i < shape_elements(&x->shape); i++) {
        int64_t pixel = slide_pixel(&slide, i % places, i / places % taps);
        if (pixel >= 0)
            values[i / places / taps * shape_elements(&slide.image) + pixel] += value_at(x, i);
    }
    return tensor_of_values(import, shape, (Reals){values}, x->is_integer);
}
