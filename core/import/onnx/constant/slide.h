/* A window that slides over any number of axes. */
#ifndef QORD_IMPORT_ONNX_CONSTANT_SLIDE_H
#define QORD_IMPORT_ONNX_CONSTANT_SLIDE_H

#include "import/onnx/constant/constant.h"
#include "import/onnx/windows.h"

typedef struct {
    Shape image, kernel, places;
    int64_t dilations[SHAPE_MAX_RANK];
    Placement axes[SHAPE_MAX_RANK];
} Slide;

enum { IN_PADDING = -1, PAST_PADDING = -2 };

/* From an attribute, or from that input unless it is 0. */
Shape onnx_sides(Import *import, const char *name, size_t input);
/* Given the image and the kernel, finds the places by the node's attributes. */
bool slide_place(Import *import, Slide *slide);
/* Given the places and the kernel, finds the image, as a transposed convolution does. `wanted` has
 * rank 0 where the node names no size. */
bool slide_spread(Import *import, Slide *slide, const Shape *wanted);
/* Where a tap of the window at a place lies along each axis, be that outside the image. */
void slide_locate(const Slide *slide, int64_t place, int64_t tap, int64_t *at);
/* The same as a pixel's number, IN_PADDING or PAST_PADDING. */
int64_t slide_pixel(const Slide *slide, int64_t place, int64_t tap);

#endif
