#include "hardware/corner_turn.h"

#include "hardware/parameters.h"

/* Of rtl/qord_sweep.sv, beyond one for each bank. */
enum { DISTANCE_SEEDS = 3 };
/* The turns of a generate loop that Verilator unrolls, and what an `int` of the RTL holds twice. */
enum { MOST_SEEDS = 1024, MOST_SLOTS = 1 << 30 };

/* One side's way through a matrix: lines of `length` cells, whose parts each start a new beat. */
typedef struct {
    int64_t lines, length, part, lanes;
} Sweep;

static Sweep writes_of(const Link *link, const Operand *operand) {
    const Reorder *reorder = operand->reorder;
    return (Sweep){reorder->block / reorder->run / reorder->columns, reorder->columns,
                   reorder_row_grains(operand), link_ways(link)};
}

static Sweep reads_of(const Link *link, const Operand *operand) {
    Sweep writes = writes_of(link, operand);
    return (Sweep){writes.length, writes.lines, operand->reorder->taps, link->tap_lanes};
}

static int64_t beats_of(Sweep sweep) {
    return sweep.lines * (sweep.length / sweep.part) * ceil_div(sweep.part, sweep.lanes);
}

static int64_t banks_of(const Link *link) {
    return (int64_t)1 << ceil_log2(max_i64(link->tap_lanes, link_ways(link)));
}

bool corner_turn_suits(const Link *link, const Operand *operand) {
    const Reorder *reorder = operand->reorder;
    if (!reorder->columns || reorder->run != link->read_lanes ||
        (link->tap_lanes > 1 && !link->skewed_banks))
        return false;
    Sweep writes = writes_of(link, operand), reads = reads_of(link, operand);
    return writes.length % writes.part == 0 && reads.length % reads.part == 0 &&
           writes.lines * writes.length < MOST_SLOTS &&
           banks_of(link) + DISTANCE_SEEDS <= MOST_SEEDS;
}

/* The least count above that one that is 1 modulo the banks. */
static int64_t padded(const Link *link, int64_t count) {
    return ceil_div(count, link->skewed_banks) * link->skewed_banks + 1;
}

/* The padded rows with which the reader's index is still ahead as it ends that column, of a writer
 * that leads by a share of the matrix. Both rise evenly, so the first and the last column decide.
 */
static int64_t rows_to_lead(const Link *link, Sweep writes, int64_t columns, int64_t column,
                            double lead) {
    int64_t margin = columns - writes.length;
    double share = lead + (double)(column + 1) / (double)writes.length;
    /* The writer needs room for a whole word, however little of it the end of a part fills. */
    int64_t index = (int64_t)(share * (double)(writes.lines * columns)) + margin + 2 * writes.lanes;
    return padded(link, max_i64((index - writes.lines) / (margin + column), writes.lines));
}

static Padding padding_of(const Link *link, Sweep writes, int64_t columns, double lead) {
    return (Padding){max_i64(rows_to_lead(link, writes, columns, 0, lead),
                             rows_to_lead(link, writes, columns, writes.length - 1, lead)),
                     columns};
}

/* A lead at the matrix's end takes empty rows. One at its start takes more empty columns, or longer
 * ones. */
static Padding least_padding(const Link *link, Sweep writes, double lead) {
    Padding narrow = padding_of(link, writes, padded(link, writes.length), lead);
    int64_t rows = rows_to_lead(link, writes, narrow.columns, writes.length - 1, lead);
    int64_t margin = (narrow.columns - writes.length) * narrow.rows / rows;
    Padding wide = padding_of(link, writes, padded(link, writes.length + margin), lead);
    return wide.rows * wide.columns < narrow.rows * narrow.columns ? wide : narrow;
}

/* The cycles that each seed takes. */
static int phases_of(const Link *link) {
    return 2 * ceil_log2(link->padded.columns + 1) + 1;
}

bool corner_turn_pad(Link *link, const Operand *operand) {
    Sweep writes = writes_of(link, operand);
    int64_t words = beats_of(writes);
    /* One word more, since the schedule counts a word as free once any part of it is. */
    int64_t lead = max_i64(link->held_words - words, 0) + 1;
    if (lead >= words)
        return false;
    link->addressing = ADDRESSING_CORNER_TURN;
    link->skewed_banks = banks_of(link);
    link->padded = least_padding(link, writes, (double)lead / (double)words);
    int64_t slots = link->padded.rows * link->padded.columns - 1;
    link->depth = ceil_div(slots * link->row_words, writes.part);
    return slots < MOST_SLOTS && (link->skewed_banks + DISTANCE_SEEDS) * phases_of(link) <
                                     min_i64(words, beats_of(reads_of(link, operand)));
}

static void tally_sweep(Tally *tally, const Link *link, Sweep sweep) {
    int64_t banks = link->skewed_banks, seeds = banks + DISTANCE_SEEDS;
    int bits = ceil_log2(corner_turn_bank_depth(link)), slot_bits = bits + ceil_log2(banks);
    tally->ff += (double)(seeds * (slot_bits + bits) + slot_bits + ceil_log2(banks) + 1);
    /* The factor for a pointer is fitted to Yosys. */
    tally->logic[LOGIC_LINES] += (double)banks * (3.4 * bits + 3) + 2 * slot_bits;
    tally_counter(tally, ceil_div(sweep.part, sweep.lanes));
    tally_counter(tally, sweep.length / sweep.part);
    tally_counter(tally, sweep.lines);
    tally_counter(tally, phases_of(link));
    tally_counter(tally, seeds);
}

void tally_corner_turn(Tally *tally, const Link *link, const Operand *operand) {
    int room_bits = ceil_log2(link->padded.rows * link->padded.columns) + 2;
    tally_sweep(tally, link, writes_of(link, operand));
    tally_sweep(tally, link, reads_of(link, operand));
    tally->ff += room_bits;
    tally->logic[LOGIC_LINES] += 2 * room_bits;
}

Path corner_turn_path(const Clock *clock, const Link *link) {
    int bits = ceil_log2(link->padded.rows * link->padded.columns) + 1;
    Path choosing = path_then(path_fanout(clock, link->skewed_banks), path_luts(clock, 2));
    return path_then(path_then(path_register(clock), choosing), path_adders(clock, 2, bits));
}

void corner_turn_parameters(Parameters *parameters, const Link *link, const Operand *operand) {
    Sweep writes = writes_of(link, operand);
    parameter_number(parameters, "ROWS", writes.lines);
    parameter_number(parameters, "COLUMNS", writes.length);
    parameter_number(parameters, "ROW_PART", writes.part);
    parameter_number(parameters, "PADDED_ROWS", link->padded.rows);
    parameter_number(parameters, "PADDED_COLUMNS", link->padded.columns);
}
