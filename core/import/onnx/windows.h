/* What the ops that slide a window share. A signal [1, C, L] is an image of height 1. */
#ifndef QORD_IMPORT_ONNX_WINDOWS_H
#define QORD_IMPORT_ONNX_WINDOWS_H

#include "import/onnx/onnx.h"

enum { SIDES = 4 };

/* Each pair is down and across. */
typedef struct {
    const Tensor *x;
    int64_t kernel[2], dilation[2], span[2], stride[2];
    int64_t padding[SIDES]; /* top, left, bottom, right */
    int64_t overhang[2];    /* what ceil_mode adds at the bottom and the right */
    int64_t count[2];
} Slider;

/* Along one axis. */
typedef struct {
    int64_t size, count; /* of pixels, and of windows */
    int64_t span, stride, before, after;
    int64_t overhang; /* what ceil_mode adds at the end */
} Placement;

/* Settles the padding by `auto_pad`, and finds the count. */
bool onnx_place_windows(Import *import, Placement *axis);
/* The other way, as in ConvTranspose: finds the size, and what is cropped before it. `wanted` may
 * be NULL. */
bool onnx_spread_windows(Import *import, Placement *axis, int64_t added, const int64_t *wanted);

static inline int64_t image_extent(const Shape *shape, int axis) {
    return shape->rank == 3 && axis == 0 ? 1 : shape->axes[shape->rank - 2 + axis];
}

bool onnx_check_image(Import *import, const Shape *shape);
/* The third input, if it is given, must have a number for each filter. */
bool onnx_check_bias(Import *import, int64_t filters);
/* Reads a list of `count` numbers, if it is given. */
void onnx_read_counts(Import *import, const char *name, int count, int64_t least, int64_t *items);
/* Reads `pairs` pairs, each of which is one number for a signal. */
void onnx_read_pairs(Import *import, const char *name, int pairs, int64_t least, int64_t *items);
/* w is a constant, [K, C / groups, KH, KW]. `bias` may be NULL. */
const Tensor *tensor_convolved(Import *import, const Slider *slider, const Tensor *w,
                               const Tensor *bias, int64_t groups);

#endif
