/* The graph as hardware: units joined by streams, before any choice of lanes.
 *
 * A stream carries each frame as rows, and each row as beats of some lanes, the last one padded.
 * A unit works in steps, one for each row of its result. In each cycle of a step it takes one beat
 * of every operand that it wants, and a step's last result leaves a fixed latency after its last
 * beat. */
#ifndef QORD_HARDWARE_DESIGN_H
#define QORD_HARDWARE_DESIGN_H

#include "graph/graph.h"
#include "hardware/memory.h"
#include "hardware/stages.h"
#include "hardware/tally.h"

typedef struct Design Design;
typedef struct Unit Unit;
typedef struct Parameters Parameters;
typedef struct Window Window;
typedef struct Reorder Reorder;

/* Elements a cycle. The two are equal unless the unit is a matrix or a reduction. */
typedef struct {
    int64_t in, out;
    bool is_traded; /* its multipliers are LUTs where they would usually be DSPs, or the reverse */
} Lanes;

static inline bool lanes_equal(Lanes a, Lanes b) {
    return a.in == b.in && a.out == b.out && a.is_traded == b.is_traded;
}

/* The least that a unit takes for each of lanes.in * ceil(lanes.out / group). */
typedef struct {
    Resources each;
    int group; /* the products that may share a DSP; 0 stands for 1 */
} LaneFloor;

/* A unit has operands of its own, and perhaps the flag that clears its state. */
enum { UNIT_OWN_OPERANDS = 4, UNIT_MAX_OPERANDS, UNIT_MAX_MEMORIES = UNIT_OWN_OPERANDS + 1 };

/* All that the planner chooses for a unit. */
typedef struct {
    Lanes lanes;
    uint8_t storage[UNIT_MAX_MEMORIES]; /* a Storage for each of its memories */
    uint8_t buffers[UNIT_MAX_OPERANDS]; /* and for each operand's FIFO or line buffers */
} Fold;

typedef struct {
    int64_t rows, length;
    Type type;
    /* Bits of an element that are always zero, or copies of its sign. Synthesis builds no logic for
     * either. Blocks of RAM hold both, and LUTs only the second. */
    int zero_bits, copied_bits;
} Stream;

static inline int stream_live_bits(const Stream *stream) {
    return stream->type.bits - stream->zero_bits - stream->copied_bits;
}

/* A tensor while ops are lowered: a unit's result, or a constant. */
typedef struct Value {
    Stream stream;
    Unit *source;
    const Node *constant; /* the op's own node for a table of its own; NULL for a plain number */
    const int64_t *words; /* NULL when the constant is shape-only */
} Value;

#define NO_VALUE ((Value){.source = NULL})

typedef enum {
    ACCESS_ROWS,      /* a row a step; a matrix goes over it once for each beat of its result */
    ACCESS_REPEAT,    /* all rows in turn, again and again through the frame */
    ACCESS_SCALAR,    /* one element, in every lane of every beat */
    ACCESS_COLUMN,    /* rows of one element, each in every lane of every beat of a step */
    ACCESS_MATRIX,    /* a matrix's rows in each step, a tile of lanes.in by lanes.out at a time */
    ACCESS_TRANSPOSE, /* the same of a stream that is the matrix's transpose */
    ACCESS_SIDE_BY_SIDE, /* and of one whose rows have a row of each of several matrices */
    ACCESS_WINDOW,       /* the rows are pixels, and a step reads those of a window */
    ACCESS_REORDER,      /* a step reads any of the rows, or parts of them */
    ACCESS_MERGE,        /* several rows a step, by a unit that follows the lanes of their source */
    ACCESS_SPLIT,        /* a row over several steps */
    ACCESS_HEAD,         /* a row, in the first beats of a step */
    ACCESS_TAIL,         /* a row, in the last */
    ACCESS_FIRST_ROWS,   /* a row a step, in the first steps of each round */
    ACCESS_LAST_ROWS,    /* and in the last */
    ACCESS_FRAME /* nothing travels: a step only waits until the whole frame has been made */
} Access;

/* What a link's register slice owes to a plan as a whole. */
typedef struct {
    Storage storage; /* of its FIFO, if that is slow; else STORAGE_AUTO */
    Storage barred;  /* the planner may not make it this slow, or slower; or STORAGE_AUTO */
    bool ready;      /* set by cut_ready_paths: its link has a register slice, if it has no FIFO */
} OperandCuts;

typedef struct {
    const char *port; /* of the unit's module */
    Value value;
    Access access;
    bool keeps_type;   /* a constant is otherwise narrowed to the bits that its values need */
    const char *taken; /* the port that says when a beat is used, if that is not on entry; such an
                        * operand is a constant, and has the result's lanes */
    bool is_late;      /* a table is read by the beat that uses it, and is a cycle behind */
    const Window *window;
    const Reorder *reorder;
    int64_t rounds;       /* when over 1, a frame is read as that many smaller ones */
    int64_t words_a_lane; /* of a table, when over 1: each lane reads that many in a row */
    int64_t lag_cycles;   /* with ACCESS_FRAME: how much longer it waits */
    int64_t lag_rows;     /* of a delay: a step reads the row this many before its own, be it in an
                           * earlier frame. Only such an operand's source may come after its reader. */

    /* Set by design_add. */
    Unit *reader;
    int link;   /* of a stream: its index in Design.links */
    int memory; /* of a constant: its index in Unit.memories, or -1 for a plain number */

    OperandCuts cuts;
} Operand;

typedef enum { ROLE_COMPUTE, ROLE_INPUT, ROLE_CONSTANT, ROLE_OUTPUT } Role;

typedef struct UnitKind {
    const char *module; /* in rtl/; NULL for the parts of a kernel */
    Role role;
    /* The cycles from taking a beat to giving what it completes. NULL where that is the
     * count of its `cut`, or without one `stages`. */
    int (*latency)(const Unit *unit, Lanes lanes);
    /* All but its tables and its state memory. This and `path` are NULL for mere wires. */
    void (*tally)(Tally *tally, const Unit *unit, Lanes lanes);
    /* Its longest path that its `cut` does not know, given when each operand arrives. */
    Path (*path)(const Unit *unit, const Fold *fold, const Path *arrivals);
    void (*parameters)(Parameters *parameters, const Unit *unit, const Fold *fold);
    /* What it keeps from frame to frame. NULL when that is nothing. */
    MemoryShape (*state)(const Unit *unit, Lanes lanes);
    int stages;
    /* Where the lanes decide how it is built: the kind that has its module, latency, tally, path
     * and parameters. */
    const struct UnitKind *(*variant)(const Unit *unit, Lanes lanes);
    /* Offers its pieces of logic, for unit_stages. NULL where its registers are fixed. */
    void (*cut)(Stages *stages, const Unit *unit, Lanes lanes);
    /* Its module has the port `clear`: a bit for each lane, all through a frame. */
    bool takes_clear;
    bool is_pointwise; /* each result is one function of one element of its only operand */
    /* The cycles that its state takes from a read to the next, at any lanes. May be NULL. */
    int (*least_interval)(const Unit *unit);
} UnitKind;

struct Unit {
    /* Set by the op. */
    const UnitKind *kind;
    const Node *node;
    Stream result;
    Fit fit;
    int64_t in_length;       /* of a matrix or a reduction: what lanes.in spans. Otherwise 0. */
    int64_t lanes_divide;    /* when not 0, the lanes must divide it */
    int64_t in_lanes_divide; /* the same for lanes.in, where there is an in_length */
    int64_t lanes_grain;     /* when not 0, the lanes must divide it or be a multiple of it */
    int64_t most_lanes;      /* when not 0, a bound on lanes.out */
    bool follows;            /* it may take its first operand's lanes, rather than choose its own */
    bool reduces_rows;       /* each row of its operand gives one element */
    bool takes_pins;         /* the node's `fold` is about this unit */
    bool can_trade;          /* the planner chooses Lanes.is_traded */
    LaneFloor lane_floors[2]; /* by that */
    bool has_cheap_corner;    /* fully unrolled, it may take less than that */
    const void *detail;       /* the kind's own */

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

    /* Set by design_set_clock: when its result leaves at the latest, whatever its lanes. */
    Path departure;
    int least_interval_cycles; /* likewise, from its kind */
    /* The last answers of unit_stages and tally_unit, which are often asked for again. */
    Lanes cut_lanes, tallied_lanes;
    Stages cut;
    Tally tally;
};

struct Design {
    Job *job;
    const Graph *graph;
    const Target *target;
    int64_t uram_from_bits; /* constants this large would rather be in UltraRAM */
    int port_bits;          /* the width of every port, or 0 where each has its unit's lanes */
    List units;             /* producers before their readers */
    List links;             /* of Operand: those that are streams */
    Value *values;          /* by node index */
    bool is_flat;           /* no op cares where rows end, so each frame is one row */
    bool is_chain;          /* one line of units from the input to the output, row for row */
    bool has_constant_source;
    Value clear; /* the stream of Graph.clear; it has no source where there is none */
    List delays; /* of Operand: the links that have lag_rows */
    Clock clock;
    bool has_ready_cuts; /* some operand has `cuts.ready` */
};

/* Its units are not cut until design_set_clock. */
Design *design_lower(Job *job, const Graph *graph, const Target *target, int64_t uram_from_bits,
                     int port_bits);
/* Every unit's cut follows it. */
void design_set_clock(Design *design, const Clock *clock);
/* The same, with cuts for every operand: UNIT_MAX_OPERANDS of them for each unit. */
void design_set_cuts(Design *design, const Clock *clock, const OperandCuts *cuts);
/* A copy of them, in that form. NULL when the job has failed. */
OperandCuts *design_get_cuts(const Design *design);

static inline Unit *design_unit(const Design *design, int index) {
    return design->units.items[index];
}

static inline const Operand *design_link(const Design *design, int index) {
    return design->links.items[index];
}

static inline Family unit_family(const Unit *unit) {
    return unit->design->target->family;
}

static inline int operand_index(const Operand *operand) {
    return (int)(operand - operand->reader->operands);
}

static inline const UnitKind *unit_kind(const Unit *unit, Lanes lanes) {
    return unit->kind->variant ? unit->kind->variant(unit, lanes) : unit->kind;
}

static inline const Clock *unit_clock(const Unit *unit) {
    return &unit->design->clock;
}

/* Its kind's `cut`, from when its operands may arrive. The result gets a register unless the
 * readers count on what is left of the last stage. Call it only once the design is lowered. */
Stages unit_stages(const Unit *unit, Lanes lanes);
/* The same, before its `cut` has offered any piece. */
Stages unit_stages_begin(const Unit *unit, Lanes lanes);
/* Its handshake and registers. `bits` has those that pass each place of its cut, in all lanes. */
void tally_stages(Tally *tally, const Unit *unit, Lanes lanes, const int64_t *bits);
/* The flip-flops that hold a beat of all its operands. */
int64_t unit_operand_register_bits(const Unit *unit, Lanes lanes);
/* When an operand reaches its reader at the latest, as far as the reader's own lanes tell. */
Path operand_latest_arrival(const Operand *operand, Lanes lanes);

/* Whether the first piece of its reader's cut takes it. */
static inline bool operand_is_on_entry(const Operand *operand) {
    return !operand->taken && (operand->value.source || !operand->is_late);
}

static inline int unit_latency(const Unit *unit, Lanes lanes) {
    const UnitKind *kind = unit_kind(unit, lanes);
    return kind->latency ? kind->latency(unit, lanes)
           : kind->cut   ? unit_stages(unit, lanes).count
                         : kind->stages;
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

/* From one frame to the next. */
static inline int64_t unit_frame_cycles(const Unit *unit, Lanes lanes) {
    return max_i64(unit->result.rows * unit_step_cycles(unit, lanes), unit->least_interval_cycles);
}

static inline int64_t unit_frame_beats(const Unit *unit, Lanes lanes) {
    return unit->result.rows * unit_out_steps(unit, lanes);
}

/* The elements in a row's last beat. */
static inline int64_t last_lanes(int64_t length, int64_t lanes) {
    return mod_i64(length - 1, lanes) + 1;
}

static inline Type operand_type(const Unit *unit, int index) {
    return unit->operands[index].value.stream.type;
}

static inline int operand_live_bits(const Unit *unit, int index) {
    return stream_live_bits(&unit->operands[index].value.stream);
}

/* Whether every lane of a beat has the same element. */
static inline bool operand_is_shared(const Operand *operand) {
    return operand->access == ACCESS_SCALAR || operand->access == ACCESS_COLUMN;
}

#endif
