/* What stands between a unit's result and an operand that reads it. In order, and each only where
 * needed: a converter to more lanes, a FIFO that can repeat rows, and a converter to fewer. For a
 * window, line buffers take the place of the last two; for a reordering, a reorder buffer does. A
 * register slice comes last, where the clock needs one.
 *
 * Only a FIFO ever makes its producer wait, which is what lets the schedule be exact. */
#ifndef QORD_HARDWARE_LINK_H
#define QORD_HARDWARE_LINK_H

#include "hardware/design.h"
#include "hardware/polyline.h"

typedef enum { CONVERTER_NONE, CONVERTER_GATHER, CONVERTER_WIDEN, CONVERTER_NARROW } Converter;
/* rtl/qord_slice.sv, which registers the data and their valid, or the ready as well. */
typedef enum { SLICE_NONE, SLICE_FORWARD, SLICE_FULL } RegisterSlice;

/* Of a reorder buffer. A ring frees its oldest row first. In the others each word that is read
 * makes room at once: a transpose or a flip works out its addresses, a corner turn does so for
 * each of several banks, and pages look theirs up. */
typedef enum {
    ADDRESSING_RING,
    ADDRESSING_IN_PLACE,
    ADDRESSING_CORNER_TURN,
    ADDRESSING_PAGED
} Addressing;
/* The cells of a corner turn's matrix, with the empty ones. */
typedef struct {
    int64_t rows, columns;
} Padding;

/* From a word's write to its use. */
enum { FIFO_CYCLES = 2, QUEUE_CYCLES = 1 };
enum { FIFO_LEAST_DEPTH = 2 };
/* No memory comes in smaller steps of depth, so fewer words than these are not worth any logic. */
enum { LEAST_SAVED_WORDS = LUT_DEPTH / 2 };

typedef struct {
    int64_t from_lanes, to_lanes;
    Converter converter;
    int converter_cycles;
    RegisterSlice slice;
    int64_t lead_cycles; /* from the last beat that a step needs to the step's own last beat */

    /* The FIFO, as the parameters of rtl/qord_fifo.sv. A depth of 0 means that there is none. */
    int64_t depth, fifo_lanes, row_words, commit_words, run_words, passes, banks;
    Storage storage; /* from the reader's Fold; nothing else of a link depends on it */
    bool is_queue;   /* the FIFO is rtl/qord_queue.sv, which is always in LUTs */

    /* Of line buffers and reorder buffers, whose depth and lanes are the FIFO's: a beat's taps, and
     * the elements of each. The last is also what a FIFO that reads columns takes of each bank. */
    int64_t tap_lanes, read_lanes;
    bool is_wired; /* a reorder buffer's word is a whole row, whose taps are picked by wires */
    int64_t skewed_banks; /* in place of a copy of the ring for each tap; or 0 */
    /* What the schedule needs: the words from the oldest that is kept to the newest, and in a
     * reorder buffer the unread ones among them. Each is 0 until it has been worked out. */
    int64_t ring_words, held_words;
    Addressing addressing;
    Padding padded;
} Link;

/* The FIFO gets the depth that a plain chain needs. */
Link link_between(const Operand *operand, int64_t from_lanes, Lanes reader_lanes);
/* The same, without its register slice. */
Link link_unsliced(const Operand *operand, int64_t from_lanes, Lanes reader_lanes);
/* Whether the operand is the reduction of its reader's other operand, and so comes after it. */
bool link_trails(const Operand *operand);
/* A lower bound on lead_cycles, whatever the producer's lanes. */
int64_t link_least_lead(const Operand *operand, Lanes reader_lanes);
/* Deepens the FIFO to hold that many words. */
void link_reserve(Link *link, int64_t words);
/* How many cycles before its reader takes a word the FIFO has room for another, beyond a plain one.
 */
static inline int link_frees_early_cycles(const Link *link) {
    return (link->slice != SLICE_NONE) - (link->is_queue ? FIFO_CYCLES - QUEUE_CYCLES : 0);
}

/* Whether it is more than wires. */
static inline bool link_has_hardware(const Link *link) {
    return link->depth || link->converter != CONVERTER_NONE || link->slice != SLICE_NONE;
}

/* Whether each step of the reader waits for the row of its own number, and then lets it go. */
static inline bool link_is_row_for_row(const Operand *operand) {
    Access access = operand->access;
    return access == ACCESS_ROWS || access == ACCESS_COLUMN || access == ACCESS_HEAD ||
           access == ACCESS_TAIL;
}

/* Whether its buffer is a ring that is read by taps: line buffers, or a reorder buffer. */
static inline bool link_has_taps(const Operand *operand) {
    return operand->window || operand->reorder;
}

/* The elements that leave the FIFO or the ring in a beat. */
static inline int64_t link_read_lanes(const Link *link) {
    return (link->read_lanes ? link->read_lanes : link->fifo_lanes) *
           max_i64(link->tap_lanes, link->banks);
}

/* The elements of a beat that reaches the reader. */
static inline int64_t link_out_lanes(const Link *link) {
    return link->converter == CONVERTER_NARROW ? link->to_lanes * link->banks
           : link->depth                       ? link_read_lanes(link)
                                               : link->to_lanes;
}

/* Sets the FIFO's lanes and its row_words, for a reader that takes `read_lanes` of a word at a
 * time. Words at least as wide as the producer's beats never make it wait. */
static inline void link_choose_words(Link *link, int64_t read_lanes, int64_t length) {
    link->read_lanes = read_lanes;
    link->to_lanes = link->fifo_lanes =
        min_i64(read_lanes << ceil_log2(ceil_div(link->from_lanes, read_lanes)), length);
    link->row_words = ceil_div(length, link->fifo_lanes);
}

/* Among how many parts of a word that reader chooses. */
static inline int64_t link_ways(const Link *link) {
    return ceil_div(link->fifo_lanes, link->read_lanes);
}

/* A frame is read in rounds, each with an equal share of the operand's rows and the reader's steps.
 */
static inline int64_t link_rounds(const Operand *operand) {
    return max_i64(operand->rounds, 1);
}

/* Whether its FIFO is read a few columns at a time, from top to bottom. */
static inline bool link_reads_columns(const Operand *operand) {
    return operand->access == ACCESS_TRANSPOSE || operand->access == ACCESS_SIDE_BY_SIDE;
}

/* How many of `read_lanes` make those few. */
static inline int64_t link_column_cells(const Link *link, const Operand *operand) {
    return operand->access == ACCESS_TRANSPOSE ? 1 : operand->reader->in_length / link->read_lanes;
}

/* Whether a round needs all its rows at once, and lets them go only at its end. */
static inline bool link_replays_rounds(const Operand *operand) {
    Access access = operand->access;
    return access == ACCESS_REPEAT || access == ACCESS_SCALAR || access == ACCESS_MATRIX ||
           link_reads_columns(operand);
}

/* The steps of a round that pass before it takes the operand's first row. */
static inline int64_t link_steps_before(const Operand *operand) {
    int64_t others = operand->reader->result.rows - operand->value.stream.rows;
    return operand->access == ACCESS_LAST_ROWS ? others / link_rounds(operand) : 0;
}

/* Rows of the operand, for each step of its reader. No lanes change them. */
typedef struct {
    Polyline awaited; /* the last that it or a step before waits for, or -1; empty if row for row */
    Polyline
        oldest; /* in a ring: the first that is still kept, counted among those that enter it */
} LinkRows;

LinkRows link_rows(const Operand *operand);

/* One bank of its FIFO. */
MemoryShape link_bank_shape(const Link *link, const Operand *operand);
/* How many different windows its converter chooses among. */
int64_t link_converter_ways(const Link *link, int64_t length);

void tally_converter(Tally *tally, const Link *link, const Operand *operand);
void tally_slice(Tally *tally, const Link *link, const Operand *operand);
/* The two parts of a FIFO, or of line buffers. The link must have one. */
void tally_fifo_logic(Tally *tally, const Link *link, const Operand *operand);
void tally_fifo_memory(Tally *tally, const Link *link, const Operand *operand, Storage storage);
/* Of LUTs and block RAM, and what both parts then cost, in LUTs. */
Storage link_cheaper_storage(const Link *link, const Operand *operand);
int64_t link_buffer_price(const Link *link, const Operand *operand);
/* A lower bound on the bits of that memory, whatever the producer's lanes. */
double link_least_bits(const Operand *operand, Lanes reader_lanes);

#endif
