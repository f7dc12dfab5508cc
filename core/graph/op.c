#include "graph/op.h"

#include <float.h>
#include <math.h>
#include <string.h>

Type op_usual_type(const Node *node) {
    switch (node->op->type_source) {
    case TYPE_FROM_OPERAND:
        return node->inputs[0]->type;
    case TYPE_FROM_RULE:
        return node->op->usual_type(node);
    case TYPE_FROM_OP:
        return node->type;
    default:
        return (Type){0};
    }
}

Range range_hull(Range a, Range b) {
    return (Range){fmin(a.low, b.low), fmax(a.high, b.high)};
}

Range range_clamped(Range x, Range bounds) {
    return (Range){fmin(fmax(x.low, bounds.low), bounds.high),
                   fmin(fmax(x.high, bounds.low), bounds.high)};
}

Range range_of_type(Type type) {
    if (type.is_float)
        return (Range){-FLT_MAX, FLT_MAX};
    return (Range){type_real(type, type_min_raw(type)), type_real(type, type_max_raw(type))};
}

void reference_copy(const RealFrame *frame) {
    memcpy(frame->result, frame->inputs[0], (size_t)node_words(frame->node) * sizeof(double));
}
