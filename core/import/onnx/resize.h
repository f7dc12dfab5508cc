/* What a Resize or an Upsample asks for. */
#ifndef QORD_IMPORT_ONNX_RESIZE_H
#define QORD_IMPORT_ONNX_RESIZE_H

#include "import/onnx/constant/constant.h"

/* As onnxruntime has them, in single precision, since that decides a tie between two neighbours. */
typedef struct {
    Shape shape;
    float scales[SHAPE_MAX_RANK];
    const char *coordinates, *rounding;
    Sampling sampling;
    bool crops;
    float starts[SHAPE_MAX_RANK], ends[SHAPE_MAX_RANK]; /* of the crop, from 0 to 1 */
} Resize;

bool onnx_read_resize(Import *import, Resize *resize);
/* Where a result lies among the `length` elements of an axis, and the nearest of them. */
float resize_place(const Resize *resize, int axis, int64_t length, int64_t index);
int64_t resize_nearest(const Resize *resize, int axis, int64_t length, int64_t index);

#endif
