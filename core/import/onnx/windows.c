/* Conv and the pools. */
#include "import/onnx/windows.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "import/onnx/reorder.h"

bool onnx_check_image(Import *import, const Shape *shape) {
    if (shape->rank != 3 && shape->rank != 4)
        onnx_refuse(import, "its input is %s, and only 1-D and 2-D windows are supported",
                    shape_name(shape).text);
    else if (shape->axes[0] != 1)
        onnx_refuse(import,
                    "its input, %s, is %" PRId64
                    " images that the model does not keep apart; export "
                    "it with a batch of 1",
                    shape_name(shape).text, shape->axes[0]);
    return !job_failed(import->job);
}

void onnx_read_pairs(Import *import, const char *name, int pairs, int64_t least, int64_t *items) {
    if (import->inputs[0]->shape.rank == 4) {
        onnx_read_counts(import, name, 2 * pairs, least, items);
        return;
    }
    int64_t across[] = {items[1], items[2 * pairs - 1]};
    onnx_read_counts(import, name, pairs, least, across);
    for (int i = 0; i < pairs; i++)
        items[2 * i + 1] = across[i];
}

static bool place_windows(Import *import, Slider *slider, int axis) {
    slider->span[axis] = (slider->kernel[axis] - 1) * slider->dilation[axis] + 1;
    Placement own = {image_extent(&slider->x->shape, axis), .span = slider->span[axis],
                     slider->stride[axis], slider->padding[axis], slider->padding[axis + 2]};
    bool fits = onnx_place_windows(import, &own);
    slider->padding[axis] = own.before;
    slider->padding[axis + 2] = own.after;
    slider->overhang[axis] = own.overhang;
    slider->count[axis] = own.count;
    return fits;
}

/* `kernel` is the weights' shape, or NULL. */
static bool read_slider(Import *import, const Shape *kernel, Slider *slider) {
    *slider = (Slider){import->inputs[0], {1, 1}, {1, 1}, .stride = {1, 1}};
    if (!onnx_check_image(import, &slider->x->shape))
        return false;
    if (!kernel && !onnx_attribute(import, "kernel_shape"))
        onnx_refuse(import, "it has no `kernel_shape`");
    onnx_read_pairs(import, "kernel_shape", 1, 1, slider->kernel);
    for (int axis = 0; kernel && axis < 2; axis++)
        slider->kernel[axis] = image_extent(kernel, axis);
    onnx_read_pairs(import, "dilations", 1, 1, slider->dilation);
    onnx_read_pairs(import, "strides", 1, 1, slider->stride);
    onnx_read_pairs(import, "pads", 2, 0, slider->padding);
    return !job_failed(import->job) && place_windows(import, slider, 0) &&
           place_windows(import, slider, 1);
}

/* Takes the Pad before into the window's own padding, where `is_equal`, and else builds it. A
 * pool's padding must stay under its window. */
static void take_padding(Import *import, Slider *slider, bool is_equal, bool is_pool) {
    const Padding *pad = slider->x->padding;
    int rank = slider->x->shape.rank;
    int64_t sides[SIDES];
    if (!pad)
        return;
    for (int side = 0; side < SIDES; side++) {
        const int64_t *added = side < 2 ? pad->before : pad->after;
        int axis = side % 2;
        sides[side] = slider->padding[side] + (rank == 3 && !axis ? 0 : added[rank - 2 + axis]);
        is_equal = is_equal && !added[axis] &&
                   (!is_pool || sides[side] + slider->overhang[axis] < slider->kernel[axis]);
    }
    if (is_equal)
        memcpy(slider->padding, sides, sizeof sides);
    slider->x = is_equal ? pad->source : tensor_padded(import, slider->x);
}

/* The order of x's pixels, by their places in one channel. A window of one pixel takes any. */
static Layout pixel_walk(const Slider *slider, const Tensor *x) {
    int64_t pixels = axes_product(&x->shape, 2, x->shape.rank);
    Shape parts = {2, {x->shape.axes[1], pixels}};
    Layout split, walk = {0};
    bool is_pointwise = slider->span[0] * slider->span[1] == 1 &&
                        slider->stride[0] * slider->stride[1] == 1 &&
                        slider->count[0] * slider->count[1] == pixels;
    if (!is_pointwise || !layout_split(&x->layout, &parts, &split))
        return layout_plain(&(Shape){1, {pixels}});
    for (const Digit *digit = split.digits; digit < split.digits + split.count; digit++)
        if (digit->axis == 1)
            layout_push(&walk, digit->size, digit->stride);
    return walk;
}

/* A pixel's channels arrive in the order of `channel_walk`. */
static Tensor *slide_over(Import *import, const Slider *slider, const Op *op, int64_t channels,
                          const Layout *channel_walk) {
    const Tensor *x = tensor_streamed(import, slider->x);
    if (!x)
        return NULL;
    Shape image = {3, {image_extent(&x->shape, 0), image_extent(&x->shape, 1), x->shape.axes[1]}};
    int64_t pixels = image.axes[0] * image.axes[1];
    Layout walk = pixel_walk(slider, x), order = walk;
    if (pixels != slider->count[0] * slider->count[1])
        order = layout_plain(&(Shape){2, {slider->count[0], slider->count[1]}});
    for (int i = 0; i < channel_walk->count; i++)
        layout_push(&walk, channel_walk->digits[i].size, channel_walk->digits[i].stride * pixels);
    Layer *layer = layer_add(import, op, (Shape){3, {slider->count[0], slider->count[1], channels}},
                             layer_walked(import, x, &walk, image));
    if (!layer)
        return NULL;
    int64_t sides[SIDES];
    for (int side = 0; side < SIDES; side++)
        sides[side] = slider->padding[side] + (side < 2 ? 0 : slider->overhang[side - 2]);
    if (op != &op_conv2d)
        builder_set_list(&import->builder, layer, "window", slider->kernel, 2);
    builder_set_list(&import->builder, layer, "stride", slider->stride, 2);
    if (sides[0] || sides[1] || sides[2] || sides[3])
        builder_set_list(&import->builder, layer, "padding", sides, SIDES);
    Shape shape = {x->shape.rank, {1, channels, slider->count[0]}};
    shape.axes[shape.rank - 1] = slider->count[1];
    layout_push(&order, channels, slider->count[0] * slider->count[1]);
    return tensor_of_layer(import, layer, shape, order);
}

static Layout plain_channels(const Tensor *x) {
    return layout_plain(&(Shape){1, {x ? x->shape.axes[1] : 1}});
}

static Tensor *slide(Import *import, const Slider *slider, const Op *op, int64_t channels) {
    Layout walk = plain_channels(slider->x);
    return slide_over(import, slider, op, channels, &walk);
}

/* The order in which a pixel's channels arrive. Weights can take that up. */
static Layout channels_as_they_arrive(const Tensor *x) {
    Layout split, walk = {0};
    if (!x->layer || !layout_split(&x->layout, &x->shape, &split))
        return plain_channels(x);
    for (const Digit *digit = split.digits; digit < split.digits + split.count; digit++)
        if (digit->axis == 1)
            layout_push(&walk, digit->size, digit->stride);
    return walk;
}

/* From [K, C, KH, KW] to [K, KH, KW, C], with zeros between the taps of a dilated kernel. */
static Layer *filters_of(Import *import, const Slider *slider, const Tensor *w,
                         const Layout *channel_walk) {
    int64_t channels = w->shape.axes[1], taps = slider->kernel[0] * slider->kernel[1];
    Shape shape = {4, {w->shape.axes[0], slider->span[0], slider->span[1], channels}};
    if (!onnx_check_shape(import, &shape))
        return NULL;
    IndexNest nest = {0};
    for (int i = 0; i < channel_walk->count; i++)
        nest_push(import->job, &nest, channel_walk->digits[i].size, channel_walk->digits[i].stride);
    const int64_t *arriving = nest_indices(import->job, &nest);
    Reals values = reals_like(import->job, w->values, shape_elements(&shape));
    for (int64_t i = 0, count = shape.axes[0] * taps;
         i < count && job_alive_after(import->job, channels); i++) {
        int64_t filter = i / taps, down = i % taps / slider->kernel[1] * slider->dilation[0];
        int64_t across = i % slider->kernel[1] * slider->dilation[1];
        int64_t pixel = (filter * slider->span[0] + down) * slider->span[1] + across;
        for (int64_t c = 0; c < channels; c++)
            real_set(values, pixel * channels + c,
                     real_at(w->values, (filter * channels + arriving[c]) * taps + i % taps));
    }
    return layer_constant(import, w->name, "weights", shape, values);
}

const Tensor *tensor_convolved(Import *import, const Slider *slider, const Tensor *w,
                               const Tensor *bias, int64_t groups) {
    if (!slider->x || !w)
        return NULL;
    int64_t filters = w->shape.axes[0];
    Layout walk = groups > 1 ? plain_channels(slider->x) : channels_as_they_arrive(slider->x);
    Layer *weights = filters_of(import, slider, w, &walk);
    Tensor *result = slide_over(import, slider, &op_conv2d, filters, &walk);
    if (!result || !layer_connect(import, result->layer, weights))
        return NULL;
    if (groups > 1)
        builder_set_number(&import->builder, result->layer, "groups", (double)groups);
    if (shape_elements(&weights->node.shape) > shape_elements(&w->shape))
        onnx_note(import,
                  "The dilated kernel of \"%s\" is spread with zeros to %" PRId64 " by %" PRId64
                  ", and is costed at that size.",
                  result->layer->node.id, slider->span[0], slider->span[1]);
    Shape each = {result->shape.rank - 1, {filters, 1, 1}};
    return bias ? tensor_combined(import, '+', result, tensor_reshaped(import, bias, each))
                : result;
}

bool onnx_check_bias(Import *import, int64_t filters) {
    const Tensor *bias = onnx_input(import, 2);
    return !bias || shape_elements(&bias->shape) == filters ||
           onnx_refuse(import, "its bias is %s, but it has %" PRId64 " filters",
                       shape_name(&bias->shape).text, filters);
}

const Tensor *onnx_conv(Import *import) {
    const Tensor *x = import->inputs[0], *w = onnx_constant_input(import, 1, "W");
    int64_t groups = onnx_integer(import, "group", 1);
    Slider slider;
    if (!w || !onnx_check_image(import, &x->shape))
        return NULL;
    int64_t filters = w->shape.axes[0];
    if (w->shape.rank != x->shape.rank || !shape_elements(&w->shape) || groups < 1 ||
        filters % groups != 0 || w->shape.axes[1] * groups != x->shape.axes[1])
        return onnx_refuse(import, "the weights %s do not suit the input %s in %" PRId64 " groups",
                           shape_name(&w->shape).text, shape_name(&x->shape).text, groups);
    if (!onnx_check_bias(import, filters) || !read_slider(import, &w->shape, &slider))
        return NULL;
    take_padding(import, &slider, x->padding && x->padding->value == 0, false);
    return tensor_convolved(import, &slider, w, onnx_input(import, 2), groups);
}

/* Makes the window's padding a part of its input. */
static void build_padding(Import *import, Slider *slider) {
    const Tensor *x = slider->x;
    if (!x)
        return;
    Padding pad = {x, .name = job_format(import->job, "%.180s.pad", import->name)};
    for (int axis = x->shape.rank == 3; axis < 2; axis++) {
        pad.before[x->shape.rank - 2 + axis] = slider->padding[axis];
        pad.after[x->shape.rank - 2 + axis] = slider->padding[axis + 2];
    }
    memset(slider->padding, 0, sizeof slider->padding);
    slider->x = pad.name ? tensor_padded(import, &(Tensor){x->shape, .padding = &pad}) : NULL;
}

static bool has_padding(const Slider *slider) {
    return slider->padding[0] || slider->padding[1] || slider->padding[2] || slider->padding[3];
}

const Tensor *onnx_pool(Import *import) {
    Slider slider;
    if (!read_slider(import, NULL, &slider))
        return NULL;
    if (slider.span[0] != slider.kernel[0] || slider.span[1] != slider.kernel[1])
        return onnx_refuse(import, "a pool cannot be dilated");
    const Padding *pad = slider.x->padding;
    int64_t channels = slider.x->shape.axes[1];
    if (onnx_is(import, "MaxPool")) {
        /* max_pool ignores its padding, which is the same where that could never be the largest. */
        bool never_wins =
            pad && (pad->value <= -FLT_MAX || (pad->value <= 0 && pad->source->is_nonnegative));
        take_padding(import, &slider, never_wins, true);
        Tensor *result = slide(import, &slider, &op_max_pool, channels);
        if (result)
            result->is_nonnegative = slider.x->is_nonnegative;
        return result;
    }
    bool overhangs = slider.overhang[0] || slider.overhang[1];
    bool counts_padding = onnx_integer(import, "count_include_pad", 0) || !has_padding(&slider);
    take_padding(import, &slider, pad && pad->value == 0 && counts_padding && !overhangs, true);
    /* The overhang never counts, so padding that does has to be real. */
    if (counts_padding && overhangs)
        build_padding(import, &slider);
    Tensor *result = slide(import, &slider, &op_avg_pool, channels);
    if (result && (overhangs || !counts_padding))
        builder_set_choice(&import->builder, result->layer, "average_over", "image");
    return result;
}

static const Tensor *pooled_whole(Import *import, const Tensor *x, const Op *op) {
    if (!x || !onnx_check_image(import, &x->shape))
        return NULL;
    Slider slider = {x,
                     {image_extent(&x->shape, 0), image_extent(&x->shape, 1)},
                     .stride = {1, 1},
                     .count = {1, 1}};
    return slide(import, &slider, op, x->shape.axes[1]);
}

const Tensor *onnx_global_pool(Import *import) {
    return pooled_whole(import, import->inputs[0],
                        onnx_is(import, "GlobalMaxPool") ? &op_max_pool : &op_avg_pool);
}
