/* Where windows lie along one axis. */
#include <inttypes.h>
#include <string.h>

#include "import/onnx/windows.h"

typedef enum { PAD_AS_WRITTEN, PAD_NONE, PAD_MORE_AFTER, PAD_MORE_BEFORE } AutoPad;

static AutoPad auto_pad_of(Import *import) {
    static const char *const names[] = {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"};
    const char *written = onnx_string(import, "auto_pad", names[0]);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(written, names[i]) == 0)
            return (AutoPad)i;
    onnx_refuse(import, "there is no `auto_pad` \"%s\"", written);
    return PAD_AS_WRITTEN;
}

void onnx_read_counts(Import *import, const char *name, int count, int64_t least, int64_t *items) {
    Integers list = onnx_integers(import, name, 0);
    if (list.given && list.count != count)
        onnx_refuse(import, "its `%s` must have %d numbers", name, count);
    for (int i = 0; i < list.count && !job_failed(import->job); i++)
        if (list.items[i] < least || list.items[i] > INT32_MAX)
            onnx_refuse(import, "its `%s` cannot hold %" PRId64, name, list.items[i]);
        else
            items[i] = list.items[i];
}

bool onnx_place_windows(Import *import, Placement *axis) {
    AutoPad pad = auto_pad_of(import);
    int64_t size = axis->size, stride = axis->stride;
    if (pad != PAD_AS_WRITTEN) {
        int64_t covered = (ceil_div(size, stride) - 1) * stride + axis->span;
        int64_t total = pad == PAD_NONE ? 0 : max_i64(covered - size, 0);
        axis->before = (total + (pad == PAD_MORE_BEFORE)) / 2;
        axis->after = total - axis->before;
    }
    int64_t room = size + axis->before + axis->after - axis->span;
    int64_t steps = room < 0 ? -1 : room / stride;
    /* A window that would start past the image is left out. */
    if (onnx_integer(import, "ceil_mode", 0) && room > steps * stride &&
        (steps + 1) * stride < size + axis->before)
        axis->overhang = ++steps * stride - room;
    if (steps < 0 || axis->span > INT32_MAX)
        onnx_refuse(import, "a window of %" PRId64 " does not fit in %s", axis->span,
                    shape_name(&import->inputs[0]->shape).text);
    axis->count = steps + 1;
    return !job_failed(import->job);
}

bool onnx_spread_windows(Import *import, Placement *axis, int64_t added, const int64_t *wanted) {
    AutoPad pad = auto_pad_of(import);
    bool is_same = pad >= PAD_MORE_AFTER;
    int64_t whole = (axis->count - 1) * axis->stride + axis->span + added;
    axis->size = wanted    ? *wanted
                 : is_same ? min_i64(axis->count * axis->stride, whole)
                           : whole - axis->before - axis->after;
    if (wanted || is_same)
        axis->before = (max_i64(whole - axis->size, 0) + (pad != PAD_MORE_AFTER)) / 2;
    if (axis->size < 1 || axis->size > INT32_MAX || axis->span > INT32_MAX)
        onnx_refuse(import, "its result would have a side of %" PRId64, axis->size);
    return !job_failed(import->job);
}
