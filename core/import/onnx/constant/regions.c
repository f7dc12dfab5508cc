/* Ops on boxes: RoiAlign, MaxRoiPool and NonMaxSuppression. */
#include <math.h>
#include <stdlib.h>

#include "import/onnx/constant/slide.h"

enum { CORNER_NUMBERS = 4, MOST_SAMPLES = 1 << 15 };

/* Each pair is down and across. */
typedef struct {
    double start[2], end[2];
} Box;

/* From x1, y1, x2 and y2, which begin at that element. */
static Box box_at(const Tensor *boxes, int64_t first, double scale) {
    Box box;
    for (int axis = 0; axis < 2; axis++) {
        box.start[axis] = value_at(boxes, first + 1 - axis) * scale;
        box.end[axis] = value_at(boxes, first + 3 - axis) * scale;
    }
    return box;
}

/* Zeros for [regions, C, ...bins], where each region is `numbers` of the second input. */
static double *room_for_bins(Import *import, int64_t numbers, const Shape *bins, Shape *shape) {
    const Tensor *x = import->inputs[0];
    int64_t regions = shape_elements(&import->inputs[1]->shape) / numbers;
    if (x->shape.rank != 4 || bins->rank != 2)
        return onnx_refuse(import, "its images and its bins must have two sides");
    *shape = images_of(regions, x->shape.axes[1], bins);
    return onnx_check_images(import, x) &&
                   onnx_check_input(import, 1, &(Shape){2, {regions, numbers}})
               ? tensor_room(import, shape)
               : NULL;
}

/* The largest is that of the weighted pixels, and not of the points, as in onnxruntime. */
static double aligned_bin(Import *import, int64_t image, const Box *bin, bool is_max) {
    const Tensor *x = import->inputs[0];
    const int64_t *sides = x->shape.axes + 2;
    double ratio = (double)onnx_integer(import, "sampling_ratio", 0), sum = 0, largest = -INFINITY;
    Shape points = {2};
    for (int axis = 0; axis < 2; axis++)
        points.axes[axis] = (int64_t)fmin(
            fmax(ratio > 0 ? ratio : ceil(bin->end[axis] - bin->start[axis]), 0), MOST_SAMPLES);
    int64_t count = shape_elements(&points), at[2] = {0};
    for (int64_t i = 0; i < count && job_alive_after(import->job, 32); i++) {
        Neighbours around[2] = {0};
        bool is_inside = true;
        unravel(&points, i, at);
        for (int axis = 0; axis < 2; axis++) {
            double share = ((double)at[axis] + 0.5) / (double)points.axes[axis];
            double place = bin->start[axis] + share * (bin->end[axis] - bin->start[axis]);
            is_inside &= place >= -1 && place <= (double)sides[axis];
            around[axis] = neighbours_of(fmin(fmax(place, 0), (double)(sides[axis] - 1)),
                                         sides[axis], SAMPLE_LINEAR, OUTSIDE_BORDER);
        }
        for (int corner = 0; corner < 4; corner++) {
            int down = corner / 2, across = corner % 2;
            int64_t pixel =
                (image * sides[0] + around[0].indices[down]) * sides[1] + around[1].indices[across];
            double term = is_inside * around[0].weights[down] * around[1].weights[across] *
                          value_at(x, pixel);
            sum += term;
            largest = fmax(largest, term);
        }
    }
    return !count ? 0 : is_max ? largest : sum / (double)count;
}

const Tensor *fold_roi_align(Import *import) {
    const Tensor *x = import->inputs[0];
    bool is_max = onnx_choice(import, "mode", "avg", (const char *const[]){"avg", "max", NULL});
    bool shifts = onnx_choice(import, "coordinate_transformation_mode",
                              import->opset < 16 ? "output_half_pixel" : "half_pixel",
                              (const char *const[]){"output_half_pixel", "half_pixel", NULL});
    Shape shape = {0}, bins = {2,
                               {onnx_integer(import, "output_height", 1),
                                onnx_integer(import, "output_width", 1)}};
    double scale = onnx_real(import, "spatial_scale", 0, 1);
    double *values = room_for_bins(import, CORNER_NUMBERS, &bins, &shape);
    onnx_check_input(import, 2, &(Shape){1, {shape.axes[0]}});
    for (int64_t i = 0; job_alive_after(import->job, 32) && i < shape_elements(&shape); i++) {
        int64_t at[4] = {0};
        unravel(&shape, i, at);
        Box bin = box_at(import->inputs[1], at[0] * CORNER_NUMBERS, scale);
        for (int axis = 0; axis < 2; axis++) {
            double whole = bin.end[axis] - bin.start[axis];
            double side = (shifts ? whole : fmax(whole, 1)) / (double)bins.axes[axis];
            bin.start[axis] += (double)at[2 + axis] * side - 0.5 * shifts;
            bin.end[axis] = bin.start[axis] + side;
        }
        int64_t sample =
            onnx_index_within(import, value_at(import->inputs[2], at[0]), x->shape.axes[0]);
        values[i] =
            sample < 0 ? 0 : aligned_bin(import, sample * shape.axes[1] + at[1], &bin, is_max);
    }
    return tensor_of_values(import, shape, (Reals){values}, false);
}

const Tensor *fold_max_roi_pool(Import *import) {
    const Tensor *x = import->inputs[0], *regions = import->inputs[1];
    Shape shape = {0}, bins = onnx_sides(import, "pooled_shape", 0);
    double scale = onnx_real(import, "spatial_scale", 0, 1);
    double *values = room_for_bins(import, 1 + CORNER_NUMBERS, &bins, &shape);
    const int64_t *sides = x->shape.axes + 2;
    for (int64_t i = 0; job_alive(import->job) && i < shape_elements(&shape); i++) {
        int64_t at[4] = {0}, from[2], to[2];
        unravel(&shape, i, at);
        int64_t first = at[0] * (1 + CORNER_NUMBERS);
        int64_t sample = onnx_index_within(import, value_at(regions, first), x->shape.axes[0]);
        Box box = box_at(regions, first + 1, scale);
        for (int axis = 0; axis < 2; axis++) {
            double start = round(box.start[axis]), most = (double)sides[axis];
            double side = fmax(round(box.end[axis]) - start + 1, 1),
                   count = (double)bins.axes[axis];
            double before = (double)at[2 + axis] * side;
            from[axis] = (int64_t)fmin(fmax(start + floor(before / count), 0), most);
            to[axis] = (int64_t)fmin(fmax(start + ceil((before + side) / count), 0), most);
        }
        int64_t top = (sample * shape.axes[1] + at[1]) * sides[0];
        double largest = NAN;
        for (int64_t down = from[0]; sample >= 0 && down < to[0]; down++)
            for (int64_t across = from[1]; across < to[1]; across++)
                largest = fmax(largest, value_at(x, (top + down) * sides[1] + across));
        values[i] = isnan(largest) ? 0 : largest;
    }
    return tensor_of_values(import, shape, (Reals){values}, false);
}

typedef struct {
    Box box;
    double score;
    int64_t index;
} Candidate;

static int by_score(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score)
                                : (a->index > b->index) - (a->index < b->index);
}

/* From any two opposite corners, or from a centre and the sides. */
static Box upright(Box box, bool is_centred) {
    for (int axis = 0; axis < 2; axis++) {
        double a = box.start[axis], b = box.end[axis];
        box.start[axis] = is_centred ? a - b / 2 : fmin(a, b);
        box.end[axis] = is_centred ? a + b / 2 : fmax(a, b);
    }
    return box;
}

/* Intersection over union, in single precision like the threshold that it may equal. */
static float overlap(const Box *a, const Box *b) {
    double shared = 1, of_a = 1, of_b = 1;
    for (int axis = 0; axis < 2; axis++) {
        shared *= fmax(fmin(a->end[axis], b->end[axis]) - fmax(a->start[axis], b->start[axis]), 0);
        of_a *= a->end[axis] - a->start[axis];
        of_b *= b->end[axis] - b->start[axis];
    }
    return shared > 0 ? (float)(shared / (of_a + of_b - shared)) : 0;
}

/* Moves the best that overlap no better one to the front, and returns how many those are. */
static int64_t suppress(Import *import, Candidate *candidates, int64_t count) {
    double most = onnx_real(import, "max_output_boxes_per_class", 2, 0);
    double threshold = onnx_real(import, "iou_threshold", 3, 0);
    int64_t kept = 0;
    qsort(candidates, (size_t)count, sizeof *candidates, by_score);
    for (int64_t i = 0; i < count && (double)kept < most && job_alive_after(import->job, kept);
         i++) {
        int64_t clear = 0;
        while (clear < kept && overlap(&candidates[clear].box, &candidates[i].box) <= threshold)
            clear++;
        if (clear == kept)
            candidates[kept++] = candidates[i];
    }
    return kept;
}

const Tensor *fold_non_max_suppression(Import *import) {
    const Tensor *boxes = import->inputs[0], *scores = import->inputs[1];
    const int64_t *axes = scores->shape.axes, count = axes[2];
    double least = onnx_real(import, "score_threshold", 4, -INFINITY);
    bool is_centred = onnx_integer(import, "center_point_box", 0);
    onnx_check_input(import, 1, &(Shape){3, {axes[0], axes[1], count}});
    onnx_check_input(import, 0, &(Shape){3, {axes[0], count, CORNER_NUMBERS}});
    Shape shape = {2, {shape_elements(&scores->shape), 3}};
    double *values = tensor_room(import, &shape), *next = values;
    Candidate *candidates = JOB_NEW(import->job, Candidate, count + 1);
    for (int64_t row = 0; job_alive(import->job) && row * count < shape.axes[0]; row++) {
        int64_t sample = row / axes[1], found = 0;
        for (int64_t i = 0; i < count; i++) {
            Box box = box_at(boxes, (sample * count + i) * CORNER_NUMBERS, 1);
            candidates[found] =
                (Candidate){upright(box, is_centred), value_at(scores, row * count + i), i};
            found += candidates[found].score > least;
        }
        for (int64_t i = 0, kept = suppress(import, candidates, found); i < kept; i++) {
            *next++ = (double)sample;
            *next++ = (double)(row % axes[1]);
            *next++ = (double)candidates[i].index;
        }
    }
    shape.axes[0] = values ? (next - values) / 3 : 0;
    return tensor_of_values(import, shape, (Reals){values}, true);
}
