#include "import/onnx/layout.h"

#include "base/arith.h"

int64_t axes_product(const Shape *shape, int first, int end) {
    int64_t product = 1;
    for (int i = first; i < end; i++)
        product *= shape->axes[i];
    return product;
}

void layout_push(Layout *layout, int64_t size, int64_t stride) {
    Digit *last = &layout->digits[max_int(layout->count - 1, 0)];
    if (size == 1)
        return;
    if (layout->count && last->stride == size * stride)
        *last = (Digit){last->size * size, stride};
    else
        layout->digits[layout->count++] = (Digit){size, stride};
}

Layout layout_plain(const Shape *shape) {
    Layout layout = {0};
    layout_push(&layout, shape_elements(shape), 1);
    return layout;
}

Layout layout_with_last(const Shape *shape, int axis) {
    Layout layout = {0};
    int64_t inner = axes_product(shape, axis + 1, shape->rank);
    layout_push(&layout, axes_product(shape, 0, axis), shape->axes[axis] * inner);
    layout_push(&layout, inner, 1);
    layout_push(&layout, shape->axes[axis], inner);
    return layout;
}

int64_t layout_elements(const Layout *layout) {
    int64_t count = 1;
    for (int i = 0; i < layout->count; i++)
        count *= layout->digits[i].size;
    return count;
}

int64_t layout_spacing(const Layout *layout, int digit) {
    int64_t spacing = 1;
    for (int i = digit + 1; i < layout->count; i++)
        spacing *= layout->digits[i].size;
    return spacing;
}

bool layout_equal(const Layout *a, const Layout *b) {
    for (int i = 0; i < a->count && i < b->count; i++)
        if (a->digits[i].size != b->digits[i].size || a->digits[i].stride != b->digits[i].stride)
            return false;
    return a->count == b->count;
}

bool layout_split(const Layout *layout, const Shape *shape, Layout *split) {
    *split = (Layout){0};
    for (const Digit *digit = layout->digits; digit < layout->digits + layout->count; digit++) {
        for (int axis = 0; axis < shape->rank; axis++) {
            int64_t step = axes_product(shape, axis + 1, shape->rank);
            int64_t end = step * shape->axes[axis];
            int64_t low = max_i64(step, digit->stride);
            int64_t high = min_i64(end, digit->stride * digit->size);
            if (low >= high)
                continue;
            if (high % low != 0 || low % step != 0 || low % digit->stride != 0 || end % high != 0)
                return false;
            split->digits[split->count++] = (Digit){high / low, low / step, axis};
        }
    }
    return true;
}

Layout layout_restride(const Layout *split, const int64_t *strides) {
    Layout layout = {0};
    for (const Digit *digit = split->digits; digit < split->digits + split->count; digit++)
        layout_push(&layout, digit->size, digit->stride * strides[digit->axis]);
    return layout;
}

Layout layout_of_split(const Layout *split, const Shape *shape) {
    int64_t strides[SHAPE_MAX_RANK] = {0};
    for (int i = 0; i < shape->rank; i++)
        strides[i] = axes_product(shape, i + 1, shape->rank);
    return layout_restride(split, strides);
}

void broadcast_strides(const Shape *part, const Shape *whole, int64_t *strides) {
    for (int i = 0; i < whole->rank; i++) {
        int own = i - (whole->rank - part->rank);
        strides[i] = own < 0 || part->axes[own] == 1 ? 0 : axes_product(part, own + 1, part->rank);
    }
}

Reals reals_like(Job *job, Reals from, int64_t count) {
    bool are_singles = from.are_singles && count > LAYOUT_MOST_DOUBLES;
    return (Reals){job_alloc(job, count + 1, are_singles ? sizeof(float) : sizeof(double)),
                   are_singles};
}

Reals layout_gather(Job *job, const Layout *layout, Reals values) {
    int64_t count = layout_elements(layout), turns[LAYOUT_MAX_DIGITS] = {0}, at = 0;
    Reals gathered = reals_like(job, values, count);
    for (int64_t i = 0; gathered.data && i < count; i++) {
        real_set(gathered, i, real_at(values, at));
        for (int d = layout->count - 1; d >= 0; d--) {
            const Digit *digit = &layout->digits[d];
            at += digit->stride;
            if (++turns[d] < digit->size)
                break;
            at -= digit->stride * digit->size;
            turns[d] = 0;
        }
    }
    return gathered;
}
