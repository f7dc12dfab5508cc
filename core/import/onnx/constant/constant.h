/* Ops that are worked out directly on constants, in forms that no stream can take. */
#ifndef QORD_IMPORT_ONNX_CONSTANT_CONSTANT_H
#define QORD_IMPORT_ONNX_CONSTANT_CONSTANT_H

#include "import/onnx/values.h"

static inline double value_at(const Tensor *tensor, int64_t index) {
    return real_at(tensor->values, index);
}

/* The index along each axis of an element. */
static inline void unravel(const Shape *shape, int64_t index, int64_t *at) {
    for (int axis = shape->rank - 1; axis >= 0; index /= shape->axes[axis--])
        at[axis] = index % shape->axes[axis];
}

/* slide.c. Images are [N, C, ...], with any number of further axes. */
bool onnx_check_images(Import *import, const Tensor *x);
/* Those further axes, and the way back. */
Shape image_sides(const Shape *images);
Shape images_of(int64_t count, int64_t channels, const Shape *sides);

/* sampling.c: the elements along one axis that make up a point between them. One that lies outside
 * has a weight of 0. */
typedef struct {
    int count;
    int64_t indices[4];
    double weights[4];
} Neighbours;

typedef enum { SAMPLE_NEAREST, SAMPLE_LINEAR, SAMPLE_CUBIC } Sampling;
typedef enum { OUTSIDE_ZEROS, OUTSIDE_BORDER, OUTSIDE_ABOUT_EDGES, OUTSIDE_ABOUT_CENTRES } Outside;

Neighbours neighbours_of(double place, int64_t length, Sampling sampling, Outside outside);
/* Of the image with that number among all channels, with Neighbours for each of its sides. */
double image_sample(const Tensor *images, int64_t image, const Neighbours *around);
/* Keys's cubic convolution, at a distance of up to 2. */
double cubic_weight(double distance, double coefficient);

Translate fold_conv, fold_conv_transpose, fold_deform_conv, fold_col2im;
Translate fold_pool, fold_max_unpool, fold_grid_sample, fold_affine_grid;
Translate fold_roi_align, fold_max_roi_pool, fold_non_max_suppression;
Translate fold_loss, fold_tf_idf, fold_resize;
Translate fold_string_concat, fold_string_split, fold_string_normalizer, fold_regex_full_match;

#endif
