/* The order in which a stream carries a tensor's elements, against the model's row-major order.
 *
 * A layout is a loop nest: each digit is a loop, outermost first, and its stride counts elements
 * in the model's order. So a Reshape changes nothing, a Transpose changes only strides, and neither
 * needs hardware. The same nest reorders, slices and broadcasts constants. */
#ifndef QORD_IMPORT_ONNX_LAYOUT_H
#define QORD_IMPORT_ONNX_LAYOUT_H

#include "base/job.h"
#include "base/reals.h"
#include "base/shape.h"

/* No digit has size 1, and a tensor has under 2^31 elements. A few are spare. */
enum { LAYOUT_MAX_DIGITS = 40 };
/* A larger constant is kept in single precision. */
enum { LAYOUT_MOST_DOUBLES = 16 };

typedef struct {
    int64_t size, stride;
    int axis; /* set by layout_split */
} Digit;

typedef struct {
    int count;
    Digit digits[LAYOUT_MAX_DIGITS];
} Layout;

/* The product of the axes from `first` up to `end`. */
int64_t axes_product(const Shape *shape, int first, int end);
/* Adds an innermost loop, merged with the last where it can be, so that equal orders look equal. */
void layout_push(Layout *layout, int64_t size, int64_t stride);
Layout layout_plain(const Shape *shape);
/* Row-major, but for one axis that is innermost. */
Layout layout_with_last(const Shape *shape, int axis);
int64_t layout_elements(const Layout *layout);
/* How many elements of the stream lie between two turns of a digit. */
int64_t layout_spacing(const Layout *layout, int digit);
bool layout_equal(const Layout *a, const Layout *b);
/* Cuts the digits so that each lies in one axis, and counts its stride in steps along that axis.
 * False where a cut would not be whole. */
bool layout_split(const Layout *layout, const Shape *shape, Layout *split);
/* The same loops over another tensor, in which a step along axis i is strides[i] elements. */
Layout layout_restride(const Layout *split, const int64_t *strides);
/* The other way from layout_split. */
Layout layout_of_split(const Layout *split, const Shape *shape);
/* The strides that read `part` for each element of `whole`, which it broadcasts to. */
void broadcast_strides(const Shape *part, const Shape *whole, int64_t *strides);
/* The values that the loops visit; only many stay singles. With none, the job has failed. */
Reals layout_gather(Job *job, const Layout *layout, Reals values);
/* Room for that many, likewise in singles where they are many and `from` is. */
Reals reals_like(Job *job, Reals from, int64_t count);

#endif
