#include "import/onnx/constant/slide.h"

bool onnx_check_images(Import *import, const Tensor *x) {
    return (x->shape.rank > 2 && shape_elements(&x->shape) > 0) ||
           onnx_refuse(import, "%s is no batch of images with channels",
                       shape_name(&x->shape).text);
}

Shape image_sides(const Shape *images) {
    Shape sides = {0};
    for (int axis = 2; axis < images->rank; axis++)
        sides.axes[sides.rank++] = images->axes[axis];
    return sides;
}

Shape images_of(int64_t count, int64_t channels, const Shape *sides) {
    Shape images = {2 + sides->rank, {count, channels}};
    for (int axis = 2; axis < images.rank && axis < SHAPE_MAX_RANK; axis++)
        images.axes[axis] = sides->axes[axis - 2];
    return images;
}

Shape onnx_sides(Import *import, const char *name, size_t input) {
    Integers list = onnx_integers(import, name, input);
    Shape sides = {list.count};
    for (int axis = 0; axis < sides.rank && axis < SHAPE_MAX_RANK; axis++)
        sides.axes[axis] = list.items[axis];
    return onnx_check_shape(import, &sides) ? sides : (Shape){0};
}

static bool read_axes(Import *import, Slide *slide, int rank) {
    int64_t strides[SHAPE_MAX_RANK], pads[2 * SHAPE_MAX_RANK] = {0};
    if (slide->kernel.rank != rank || shape_elements(&slide->kernel) == 0)
        return onnx_refuse(import, "its kernel, %s, must have %d sides of 1 or more",
                           shape_name(&slide->kernel).text, rank);
    for (int i = 0; i < rank; i++)
        strides[i] = slide->dilations[i] = 1;
    onnx_read_counts(import, "dilations", rank, 1, slide->dilations);
    onnx_read_counts(import, "strides", rank, 1, strides);
    onnx_read_counts(import, "pads", 2 * rank, 0, pads);
    for (int i = 0; i < rank; i++)
        slide->axes[i] = (Placement){slide->image.axes[i],
                                     slide->places.axes[i],
                                     (slide->kernel.axes[i] - 1) * slide->dilations[i] + 1,
                                     strides[i],
                                     pads[i],
                                     pads[rank + i]};
    slide->image.rank = slide->places.rank = rank;
    return !job_failed(import->job);
}

bool slide_place(Import *import, Slide *slide) {
    if (!read_axes(import, slide, slide->image.rank))
        return false;
    for (int i = 0; i < slide->image.rank && onnx_place_windows(import, &slide->axes[i]); i++)
        slide->places.axes[i] = slide->axes[i].count;
    return onnx_check_shape(import, &slide->places);
}

bool slide_spread(Import *import, Slide *slide, const Shape *wanted) {
    int rank = slide->places.rank;
    int64_t added[SHAPE_MAX_RANK] = {0};
    onnx_read_counts(import, "output_padding", rank, 0, added);
    if (wanted->rank && wanted->rank != rank && wanted->rank != rank + 2)
        onnx_refuse(import, "its `output_shape` must have %d numbers", rank);
    if (!read_axes(import, slide, rank))
        return false;
    for (int i = 0; i < rank; i++) {
        const int64_t *size = wanted->rank ? &wanted->axes[wanted->rank - rank + i] : NULL;
        onnx_spread_windows(import, &slide->axes[i], added[i], size);
        slide->image.axes[i] = slide->axes[i].size;
    }
    return onnx_check_shape(import, &slide->image);
}

void slide_locate(const Slide *slide, int64_t place, int64_t tap, int64_t *at) {
    int64_t taps[SHAPE_MAX_RANK] = {0};
    unravel(&slide->places, place, at);
    unravel(&slide->kernel, tap, taps);
    for (int i = 0; i < slide->kernel.rank; i++)
        at[i] =
            at[i] * slide->axes[i].stride + taps[i] * slide->dilations[i] - slide->axes[i].before;
}

int64_t slide_pixel(const Slide *slide, int64_t place, int64_t tap) {
    int64_t at[SHAPE_MAX_RANK] = {0}, pixel = 0;
    slide_locate(slide, place, tap, at);
    for (int i = 0; i < slide->kernel.rank; i++) {
        const Placement *axis = &slide->axes[i];
        if (at[i] >= axis->size + axis->after)
            return PAST_PADDING;
        bool is_inside = pixel >= 0 && at[i] >= 0 && at[i] < axis->size;
        pixel = is_inside ? pixel * axis->size + at[i] : IN_PADDING;
    }
    return pixel;
}
