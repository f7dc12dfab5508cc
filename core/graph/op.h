/* What the passes ask of an op: its shape rule, range, arithmetic and hardware. */
#ifndef QORD_GRAPH_OP_H
#define QORD_GRAPH_OP_H

#include "base/exact.h"
#include "graph/graph.h"

struct Design;
struct Value;

typedef enum { NODE_COMPUTES, NODE_INPUT, NODE_CONSTANT, NODE_OUTPUT } NodeRole;

/* Where the result's type comes from when the node has none. */
typedef enum {
    TYPE_FROM_RANGE,   /* inferred */
    TYPE_FROM_OPERAND, /* the first operand's, since the op cannot grow its values */
    TYPE_FROM_RULE,    /* what `usual_type` gives; inferred where that is not known */
    TYPE_FROM_OP       /* set by `verify`; the node may not name another */
} TypeSource;

/* One node's part in one frame. */
typedef struct {
    const Node *node;
    const int64_t *const *inputs;
    int64_t *result;
    int64_t *state; /* kept from frame to frame, or scratch; zero before the first */
    bool is_first;
    Exact *exact; /* scratch */
    Job *job;
    bool restarts; /* the first frame, or the first of a sample: what earlier ones left is void */
} Frame;

/* The same in real numbers, as the model was trained. */
typedef struct {
    const Node *node;
    const double *const *inputs;
    double *result;
    Job *job;       /* for scratch memory, and the deadline */
    bool has_words; /* weights that are left in place are read from `raw`, and not `values` */
} RealFrame;

/* A node's share of the coarse model. */
typedef struct {
    int64_t dsp, lut, ff, memory_bits;
    double path_ns;
} CoarseCost;

struct Op {
    const char *name;
    int least_inputs, most_inputs;
    const char *signature; /* the inputs, for a message */
    const AttributeSpec *attributes;
    TypeSource type_source;
    NodeRole role;
    bool multiplies;       /* takes `multiplier` */
    bool takes_bitstreams; /* its operands may be bitstreams */
    bool chooses_shape;    /* its `shape` does not follow from its operands */
    bool is_elementwise;   /* does not care where rows end */
    bool works_in_place;   /* word i of its result needs only word i of an operand as large */
    bool has_table;        /* `evaluate` is further from `reference` than one rounding */
    bool has_poles;        /* its `range` may grow as an operand's steps get finer */
    bool squashes;         /* is steep only near 0, or near a tie */
    bool works_by_row;     /* where it keeps its operand's rows, each needs only its own */
    bool delays;           /* see graph/feedback.h */

    /* Checks the operands and attributes, and sets the node's shape. */
    bool (*verify)(Job *job, Node *node);
    /* With TYPE_FROM_RULE. The operands' types may not be known yet. */
    Type (*usual_type)(const Node *node);
    /* Bounds the exact result from the operands' ranges. NULL where it is the whole type. */
    Range (*range)(const Node *node);
    /* Sets the type of the node's state, where `verify` left it open. */
    void (*choose_state)(Node *node);
    /* The operations for one element of the result. NULL for about one. */
    int64_t (*products)(const Node *node);
    /* Whether `reference` reads its second operand only through real_apply_weights. May be NULL. */
    bool (*applies_weights)(const Node *node);
    /* How many words Frame.state holds. May be NULL. */
    int64_t (*state_words)(const Node *node);
    /* NULL for inputs and constants. */
    void (*evaluate)(const Frame *frame);
    /* What `evaluate` approximates. NULL where the op is defined by its bits alone. */
    void (*reference)(const RealFrame *frame);
    /* Adds the node's units, and gives its result. NULL for constants. */
    struct Value (*lower)(struct Design *design, const Node *node);
    /* NULL where the coarse model charges its flat rate. */
    CoarseCost (*coarse)(const Node *node);
    /* The weights, [n_outputs, n_inputs], where the node is a matrix layer. May be NULL. */
    const Node *(*weights)(const Node *node);
    /* A hash of what the node holds besides its attributes. May be NULL. */
    const char *(*body_hash)(const Node *node);
    /* What the user should know about this node, or NULL. May be NULL. */
    const char *(*advice)(Job *job, const Node *node);
};

/* The type that a node has when it names none. Not known where it follows from a range. */
Type op_usual_type(const Node *node);

/* The raw value of element `index` of an operand, which repeats if it is smaller than the result.
 */
static inline Int128 frame_operand(const Frame *frame, int input, int64_t index) {
    const Node *operand = frame->node->inputs[input];
    return type_raw(operand->type, frame->inputs[input][index % node_words(operand)]);
}

/* The same, brought to `type` as the node brings its result. Uses the frame's scratch number. */
static inline int64_t frame_operand_as(const Frame *frame, int input, int64_t index, Type type) {
    return exact_convert(frame->exact, (int64_t)frame_operand(frame, input, index),
                         frame->node->inputs[input]->type, type, node_fit(frame->node));
}

/* Sets the frame's scratch number to that element. */
static inline void frame_load(const Frame *frame, int input, int64_t index) {
    exact_set(frame->exact, frame_operand(frame, input, index),
              frame->node->inputs[input]->type.fraction);
}

/* How many elements of the result in a row meet one element of an operand that broadcasts: a whole
 * row, where the operand is a column. */
static inline int64_t broadcast_run(const Node *node, int input) {
    return shape_row_length(&node->inputs[input]->shape) == 1 ? shape_row_length(&node->shape) : 1;
}

/* The raw value of an operand that broadcasts, for that element of the result. */
static inline Int128 frame_broadcast(const Frame *frame, int input, int64_t index) {
    return frame_operand(frame, input, div_i64(index, broadcast_run(frame->node, input)));
}

/* Brings the frame's scratch number to the node's type, as that element of the result. */
static inline void frame_store(const Frame *frame, int64_t index) {
    frame->result[index] = exact_fit(frame->exact, frame->node->type, node_fit(frame->node));
}

/* Walks an operand that broadcasts, in real numbers. */
typedef struct {
    const double *values;
    int64_t count, run, next, repeats;
} RealCursor;

static inline RealCursor real_cursor(const RealFrame *frame, int input) {
    return (RealCursor){frame->inputs[input], node_words(frame->node->inputs[input]),
                        broadcast_run(frame->node, input)};
}

static inline double real_next(RealCursor *cursor) {
    double value = cursor->values[cursor->next];
    if (++cursor->repeats == cursor->run) {
        cursor->repeats = 0;
        cursor->next = cursor->next + 1 < cursor->count ? cursor->next + 1 : 0;
    }
    return value;
}

/* The attributes of inputs and constants, which other passes read. */
enum { INPUT_RANGE, INPUT_ROLE };
enum { CONSTANT_STORAGE };

Range range_hull(Range a, Range b);
Range range_clamped(Range x, Range bounds);
Range range_of_type(Type type);
void reference_copy(const RealFrame *frame);

#endif
