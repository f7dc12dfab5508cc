/* ConvTranspose, without its zeros. With a stride of s, every s-th pixel of the result meets the
 * same taps of the kernel. So each such phase is a plain convolution of the input, and their
 * results take turns. */
#include <inttypes.h>

#include "import/onnx/reorder.h"
#include "import/onnx/windows.h"

/* Phases share one window where that makes at most one part in this many more pixels. */
enum { LEAST_SHARE_WASTED = 8, MOST_PHASES = 1024 };

/* Down or across. */
typedef struct {
    int64_t length, size; /* of the input and of the result */
    int64_t kernel, dilation, span, stride;
    int64_t before; /* the pixels that are cropped from the start of the whole result */
    int64_t extra;  /* of those, the ones that are made all the same */
    int64_t count;  /* the pixels of each phase */
} Axis;

typedef struct {
    const Tensor *x, *w, *bias;
    int64_t groups, filters; /* in a group */
    Axis axes[2];
    int64_t together[2]; /* the phases that one convolution makes */
} Transposed;

/* Pixel j of a phase is the sum of x[j + shift - t] times tap `first_tap` + t * stride. */
typedef struct {
    int64_t first_tap, taps, shift;
} Phase;

static Phase phase_of(const Axis *axis, int64_t index) {
    int64_t at = index + axis->before - axis->extra;
    int64_t first = at % axis->stride;
    Phase phase = {first, ceil_div(max_i64(axis->span - first, 0), axis->stride),
                   at / axis->stride};
    /* One that no pixel reaches is its bias alone, and gets a single tap beyond the kernel. */
    bool is_reached = phase.taps > 0 && phase.shift - phase.taps + 1 < axis->length;
    return is_reached ? phase : (Phase){axis->span, 1, 0};
}

static void read_axes(Import *import, Transposed *layer) {
    int64_t dilation[2] = {1, 1}, stride[2] = {1, 1}, pads[SIDES] = {0}, added[2] = {0};
    int64_t wanted[2] = {1, 1};
    Integers shape = onnx_integers(import, "output_shape", 0);
    onnx_read_pairs(import, "dilations", 1, 1, dilation);
    onnx_read_pairs(import, "strides", 1, 1, stride);
    onnx_read_pairs(import, "pads", 2, 0, pads);
    onnx_read_pairs(import, "output_padding", 1, 0, added);
    /* Some exporters give the batch and the channels too. */
    int rank = layer->x->shape.rank;
    if (shape.count != rank)
        onnx_read_pairs(import, "output_shape", 1, 1, wanted);
    for (int i = 2; shape.count == rank && i < rank; i++)
        wanted[i + 2 - rank] = shape.items[i];
    for (int i = 0; i < 2 && !job_failed(import->job); i++) {
        Axis *axis = &layer->axes[i];
        *axis =
            (Axis){image_extent(&layer->x->shape, i), .kernel = image_extent(&layer->w->shape, i),
                   dilation[i], .stride = stride[i]};
        axis->span = (axis->kernel - 1) * axis->dilation + 1;
        Placement own = {0, axis->length, axis->span, axis->stride, pads[i], pads[i + 2]};
        onnx_spread_windows(import, &own, added[i], shape.given ? &wanted[i] : NULL);
        axis->size = own.size;
        axis->before = own.before;
    }
}

/* Phases with as many taps can share line buffers, once they start at the same pixel. */
static void choose_phases(Transposed *layer) {
    bool are_together = true;
    for (Axis *axis = layer->axes; axis < layer->axes + 2; axis++) {
        axis->count = ceil_div(axis->size, axis->stride);
        int64_t more =
            ceil_div(axis->size + axis->before % axis->stride, axis->stride) - axis->count;
        are_together &=
            axis->span % axis->stride == 0 && 2 * LEAST_SHARE_WASTED * more <= axis->count;
    }
    for (int i = 0; i < 2; i++) {
        Axis *axis = &layer->axes[i];
        layer->together[i] = are_together ? axis->stride : 1;
        axis->extra = are_together ? axis->before % axis->stride : 0;
        axis->count = ceil_div(axis->size + axis->extra, axis->stride);
    }
}

/* The kernel's own index for a tap of a phase's window, or -1 where it has none. */
static int64_t tap_of(const Axis *axis, Phase phase, int64_t later_phases, int64_t tap) {
    int64_t at = phase.first_tap + later_phases + (phase.taps - 1 - tap) * axis->stride;
    return at < axis->span && at % axis->dilation == 0 ? at / axis->dilation : -1;
}

/* From [C, K / groups, KH, KW] to filters by group, phase down, phase across and channel. */
static const Tensor *filters_for(Import *import, const Transposed *layer, const Phase *phases) {
    const Axis *axes = layer->axes;
    int64_t channels = layer->w->shape.axes[0] / layer->groups, across = layer->together[1];
    int64_t in_group = layer->together[0] * across * layer->filters;
    Shape shape = {4, {layer->groups * in_group, channels, phases[0].taps, phases[1].taps}};
    if (!onnx_check_shape(import, &shape))
        return NULL;
    int64_t taps = phases[0].taps * phases[1].taps, count = shape_elements(&shape);
    Reals values = reals_like(import->job, layer->w->values, count);
    for (int64_t i = 0; i < count && job_alive_after(import->job, 8); i++) {
        int64_t filter = i / taps / channels, phase = filter % in_group / layer->filters;
        int64_t channel = filter / in_group * channels + i / taps % channels;
        int64_t y = tap_of(&axes[0], phases[0], phase / across, i % taps / phases[1].taps);
        int64_t x = tap_of(&axes[1], phases[1], phase % across, i % phases[1].taps);
        int64_t kernel = channel * layer->filters + filter % layer->filters;
        if (y >= 0 && x >= 0)
            real_set(values, i,
                     real_at(layer->w->values, (kernel * axes[0].kernel + y) * axes[1].kernel + x));
    }
    return tensor_of_values(import, shape, values, false);
}

static const Tensor *convolved(Import *import, const Transposed *layer, const Phase *phases) {
    Slider slider = {.dilation = {1, 1}, .stride = {1, 1}};
    Picks picks[SHAPE_MAX_RANK];
    int rank = layer->x->shape.rank;
    picks_of_all(&layer->x->shape, picks);
    for (int i = 0; i < 2; i++) {
        const Axis *axis = &layer->axes[i];
        /* The window reads the pixels from `first` up to `end`, and outside the input, padding. */
        int64_t first = phases[i].shift - (phases[i].taps - 1), end = phases[i].shift + axis->count;
        int64_t start = max_i64(first, 0), stop = min_i64(end, axis->length);
        slider.kernel[i] = slider.span[i] = phases[i].taps;
        slider.padding[i] = start - first;
        slider.padding[i + 2] = end - stop;
        slider.count[i] = axis->count;
        if (rank == 4 || i == 1)
            picks[rank - 2 + i] = (Picks){stop - start, NULL, start, 1};
    }
    slider.x = tensor_selected(import, layer->x, picks);
    Shape biases = {3, {layer->groups, 1, layer->filters}};
    const Tensor *bias = tensor_reshaped(import, layer->bias, biases);
    biases.axes[1] = layer->together[0] * layer->together[1];
    return tensor_convolved(import, &slider, filters_for(import, layer, phases),
                            tensor_expanded(import, bias, &biases), layer->groups);
}

/* The phases, side by side in the channels, become the pixels. */
static const Tensor *interleaved(Import *import, const Transposed *layer, const Tensor *phases) {
    const Axis *y = &layer->axes[0], *x = &layer->axes[1];
    int64_t groups = layer->groups, filters = layer->filters;
    bool are_together = layer->together[0] * layer->together[1] > 1;
    Shape parts = are_together
                      ? (Shape){7, {1, groups, y->stride, x->stride, filters, y->count, x->count}}
                      : (Shape){7, {1, y->stride, x->stride, groups, filters, y->count, x->count}};
    const int64_t *order = are_together ? (const int64_t[]){0, 1, 4, 5, 2, 6, 3}
                                        : (const int64_t[]){0, 3, 4, 5, 1, 6, 2};
    Shape shape = {layer->x->shape.rank, {1, groups * filters, y->count * y->stride}};
    shape.axes[shape.rank - 1] = x->count * x->stride;
    Picks picks[SHAPE_MAX_RANK];
    picks_of_all(&shape, picks);
    picks[2] = (Picks){y->size, NULL, y->extra, 1};
    picks[shape.rank - 1] = (Picks){x->size, NULL, x->extra, 1};
    const Tensor *pixels = tensor_transposed(import, tensor_reshaped(import, phases, parts), order);
    return tensor_selected(import, tensor_reshaped(import, pixels, shape), picks);
}

const Tensor *onnx_conv_transpose(Import *import) {
    Transposed layer = {import->inputs[0], onnx_constant_input(import, 1, "W"),
                        onnx_input(import, 2), onnx_integer(import, "group", 1)};
    if (!layer.w || !onnx_check_image(import, &layer.x->shape))
        return NULL;
    const Shape *w = &layer.w->shape, *x = &layer.x->shape;
    if (w->rank != x->rank || !shape_elements(w) || !shape_elements(x) || layer.groups < 1 ||
        w->axes[0] % layer.groups != 0 || w->axes[0] != x->axes[1])
        return onnx_refuse(import, "the weights %s do not suit the input %s in %" PRId64 " groups",
                           shape_name(w).text, shape_name(x).text, layer.groups);
    layer.filters = w->axes[1];
    if (!onnx_check_bias(import, layer.filters * layer.groups))
        return NULL;
    read_axes(import, &layer);
    const Axis *axes = layer.axes;
    int64_t phase_count = axes[0].stride * axes[1].stride;
    if (job_failed(import->job))
        return NULL;
    if (phase_count > MOST_PHASES)
        return onnx_refuse(import, "its two `strides` multiply to more than %d", MOST_PHASES);
    choose_phases(&layer);
    size_t count = (size_t)(phase_count / (layer.together[0] * layer.together[1]));
    const Tensor **parts = JOB_NEW(import->job, const Tensor *, count);
    for (int64_t i = 0; i < (int64_t)count && job_alive(import->job); i++)
        parts[i] = convolved(import, &layer,
                             (const Phase[]){phase_of(&axes[0], i / axes[1].stride),
                                             phase_of(&axes[1], i % axes[1].stride)});
    if (!job_failed(import->job) &&
        (axes[0].span > axes[0].kernel || axes[1].span > axes[1].kernel))
        onnx_note(import, "The dilated kernel of \"%s\" is spread with zeros, and is costed so.",
                  import->name);
    return interleaved(import, &layer, tensor_joined(import, parts, count, 1, 1));
}
