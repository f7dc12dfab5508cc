/* The graph as hardware: units joined by streams, before any choice of lanes.
 *
 * A stream carries each frame as rows, and each row as beats of some lanes, the last one padded.
 * A unit works in steps, one for each row of its result. In each cycle of a step it takes one beat
 * of every operand, and a step's last result leaves a fixed latency after its last beat. */
#ifndef QORD_HARDWARE_DESIGN_H
#define QORD_HARDWARE_DESIGN_H

#include "graph/graph.h"
#include "hardware/memory.h"

typedef struct Design Design;
typedef struct Unit Unit;
typedef struct Parameters Parameters;

/* Elements a cycle. The two are equal unless the unit is a matrix. */
typedef struct {
    int64_t in, out;
} Lanes;

enum { UNIT_MAX_OPERANDS = 4, UNIT_MAX_MEMORIES = UNIT_MAX_OPERANDS + 1 };

/* All that the planner chooses for a unit. */
typedef struct {
    Lanes lanes;
    uint8_t storage[UNIT_MAX_MEMORIES]; /* a Storage for each of its memories */
} Fold;

typedef struct {
    int64_t rows, length;
    Type type;
} Stream;

/* A tensor while ops are lowered: a unit's result, or a constant. */
typedef struct {
    Stream stream;
    Unit *source;
    const Node *constant; /* NULL for a number of the op's own */
    const int64_t *words; /* NULL when the constant is shape-only */
} Value;

typedef enum {
    ACCESS_ROWS,   /* a row a step; a matrix goes over it once for each beat of its result */
    ACCESS_REPEAT, /* all rows in turn, again and again through the frame */
    ACCESS_SCALAR, /* one element, in every lane of every beat */
    ACCESS_MATRIX  /* all rows in each step, a tile of lanes.in by lanes.out at a time */
} Access;

typedef struct {
    const char *port; /* of the unit's module */
    Value value;
    Access access;
    bool keeps_type;   /* a constant is otherwise narrowed to the bits that its values need */
    const char *taken; /* the port that says when a beat is used, if that is not on entry; such an
                        * operand is a constant, and has the result's lanes */
    bool is_late;      /* a table is read by the beat that uses it, and is a cycle behind */

    /* Set by design_add. */
    Unit *reader;
    int link;   /* of a stream: its index in Design.links */
    int memory; /* of a constant: its index in Unit.memories, or -1 for a plain number */
} Operand;

typedef enum { ROLE_COMPUTE, ROLE_INPUT, ROLE_CONSTANT, ROLE_OUTPUT } Role;

typedef struct {
    const char *module; /* in rtl/ */
    Role role;
    /* The cycles from taking a beat to giving what it completes. */
    int (*latency)(const Unit *unit, Lanes lanes);
    /* All but its tables and its state memory. */
    void (*tally)(Tally *tally, const Unit *unit, Lanes lanes);
    /* Its longest path, given when each operand arrives. */
    Path (*path)(const Unit *unit, const Fold *fold, const Path *arrivals);
    void (*parameters)(Parameters *parameters, const Unit *unit, const Fold *fold);
} UnitKind;

struct Unit {
    /* Set by the op. */
    const UnitKind *kind;
    const Node *node;
    Stream result;
    int64_t in_length;     /* of a matrix: what lanes.in spans. Otherwise 0. */
    int64_t lanes_divide;  /* when not 0, the lanes must divide it */
    bool follows;          /* it may take its first operand's lanes, rather than choose its own */
    bool takes_pins;       /* the node's `fold` is about this unit */
    int state_bits;        /* kept for each element of the result */
    Resources lane_floor;  /* the least that each of lanes.in * lanes.out takes */
    bool has_cheap_corner; /* fully unrolled, it may take less than that */
    const void *detail;    /* the kind's own */

    /* Set by design_add. */
    const Design *design;
    int index;
    Operand operands[UNIT_MAX_OPERANDS];
    int operand_count, stream_count;
    const Operand *memories[UNIT_MAX_MEMORIES]; /* its tables, and NULL for its state */
    int memory_count;
    Lanes pinned; /* 0 where free */
    Unit *leader; /* whose lanes.out it has; itself when it chooses */
    List readers; /* of Operand */
};

typedef struct {
    int64_t uram_from_bits; /* tables this large go to UltraRAM where they can; or UNLIMITED */
    bool buffers_use_blocks;
} MemoryPolicy;

struct Design {
    Job *job;
    const Graph *graph;
    const Target *target;
    MemoryPolicy policy;
    List units;    /* producers before their readers */
    List links;    /* of Operand: those that are streams */
    Value *values; /* by node index */
    bool is_flat;  /* no op cares where rows end, so each frame is one row */
    bool is_chain; /* one line of units from the input to the output, row for row */
    bool has_constant_source;
};

Design *design_lower(Job *job, const Graph *graph, const Target *target, MemoryPolicy policy);

static inline Unit *design_unit(const Design *design, int index) {
    return design->units.items[index];
}

static inline const Operand *design_link(const Design *design, int index) {
    return design->links.items[index];
}

static inline Family unit_family(const Unit *unit) {
    return unit->design->target->family;
}

static inline int64_t unit_in_steps(const Unit *unit, Lanes lanes) {
    return unit->in_length ? ceil_div(unit->in_length, lanes.in) : 1;
}

/* The beats in a row of its result. */
static inline int64_t unit_out_steps(const Unit *unit, Lanes lanes) {
    return ceil_div(unit->result.length, lanes.out);
}

static inline int64_t unit_step_cycles(const Unit *unit, Lanes lanes) {
    return unit_in_steps(unit, lanes) * unit_out_steps(unit, lanes);
}

static inline int64_t unit_frame_cycles(const Unit *unit, Lanes lanes) {
    return unit->result.rows * unit_step_cycles(unit, lanes);
}

static inline int64_t unit_frame_beats(const Unit *unit, Lanes lanes) {
    return unit->result.rows * unit_out_steps(unit, lanes);
}

/* For ops. After a failure each of these does nothing, so an op checks once, at its end. */

/* How a node's frames travel. */
Stream design_stream(const Design *design, const Node *node);
/* What a node's input is. */
Value design_operand(Design *design, const Node *node, int input);
Value value_of_number(const int64_t *word, Type type);
/* A constant as a stream; a stream as it is. */
Value design_streamed(Design *design, Value value);
/* An operand that meets a result element by element, repeating if it is smaller. */
Operand operand_for(const char *port, Value value, Stream result);
/* Copies the unit and its operands into the design, as the node's result so far. */
Unit *design_add(Design *design, const Unit *unit, const Operand *operands, int operand_count);

static inline Value unit_value(Unit *unit) {
    return unit ? (Value){unit->result, unit} : (Value){0};
}

#endif
