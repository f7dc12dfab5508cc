#include "hardware/corner_turn.h"

#include <math.h>

#include "hardware/parameters.h"

/* Of rtl/qord_sweep.sv, beyond one for each bank. */
enum { DISTANCE_SEEDS = 3 };
/* The turns of a generate loop that Verilator unrolls, and what an `int` of the RTL holds twice. */
enum { MOST_SEEDS = 1024, MOST_SLOTS = 1 << 30 };

static int64_t rows_of(const Reorder *reorder) {
    return reorder->block / reorder->run / reorder->columns;
}

static int64_t row_words(const Link *link, const Reorder *reorder) {
    return ceil_div(reorder->columns, link_ways(link));
}

static int64_t column_beats(const Link *link, const Reorder *reorder) {
    return ceil_div(rows_of(reorder), link->tap_lanes);
}

static int64_t banks_of(const Link *link) {
    return (int64_t)1 << ceil_log2(max_i64(link->tap_lanes, link_ways(link)));
}

/* Whether a line comes in such parts that only its last beat may be short. */
static bool has_full_beats(int64_t line, int64_t part, int64_t lanes) {
    return part == line || (line % part == 0 && part % lanes == 0);
}

bool corner_turn_suits(const Link *link, const Operand *operand) {
    const Reorder *reorder = operand->reorder;
    return reorder->columns && reorder->run == link->read_lanes &&
           (link->skewed_banks || link->tap_lanes == 1) &&
           banks_of(link) + DISTANCE_SEEDS <= MOST_SEEDS &&
           has_full_beats(reorder->columns, reorder_row_grains(operand), link_ways(link)) &&
           has_full_beats(rows_of(reorder), reorder->taps, link->tap_lanes);
}

/* The least count from that one up that is 1 modulo the banks. */
static int64_t padded(const Link *link, int64_t count) {
    return ceil_div(count - 1, banks_of(link)) * banks_of(link) + 1;
}

/* The padded rows with which the reader's index is still ahead as it ends that column, of a writer
 * that leads by so many words. Both indices rise evenly from one column to the next. */
static int64_t rows_to_lead(const Link *link, const Reorder *reorder, int64_t columns,
                            int64_t column, int64_t lead) {
    int64_t words = row_words(link, reorder), margin = columns - words * link_ways(link);
    int64_t lanes = column_beats(link, reorder) * link->tap_lanes;
    double each = (double)(rows_of(reorder) * columns) / (double)reorder->columns;
    double index = (double)margin + (double)lead * (double)columns / (double)words +
                   (double)column * each + fmax(each - (double)lanes, 0);
    return padded(link, max_i64((int64_t)(index / (double)(margin + column)), lanes) + 1);
}

static Padding padding_of(const Link *link, const Reorder *reorder, int64_t columns, int64_t lead) {
    return (Padding){max_i64(rows_to_lead(link, reorder, columns, 0, lead),
                             rows_to_lead(link, reorder, columns, reorder->columns - 1, lead)),
                     columns};
}

/* The lead at a matrix's end takes empty rows. That at its start takes empty columns, or the one
 * that there is anyway grows with the rows. */
static Padding least_padding(const Link *link, const Reorder *reorder, int64_t lead) {
    int64_t filled = row_words(link, reorder) * link_ways(link);
    Padding narrow = padding_of(link, reorder, padded(link, filled + 1), lead);
    int64_t rows = rows_to_lead(link, reorder, narrow.columns, reorder->columns - 1, lead);
    int64_t margin = ceil_div((narrow.columns - filled) * narrow.rows, rows);
    Padding wide = padding_of(link, reorder, padded(link, filled + margin), lead);
    return wide.rows * wide.columns < narrow.rows * narrow.columns ? wide : narrow;
}

static int phases_of(const Link *link) {
    return 2 * ceil_log2(link->padded.columns + 1) + 1;
}

bool corner_turn_pad(Link *link, const Operand *operand) {
    const Reorder *reorder = operand->reorder;
    int64_t words = rows_of(reorder) * row_words(link, reorder);
    /* One word more, since the schedule counts a part of a word as free once any of it is. */
    int64_t lead = max_i64(link->held_words - words, 0) + 1;
    if (lead >= words || reorder->block / reorder->run > MOST_SLOTS)
        return false;
    link->addressing = ADDRESSING_CORNER_TURN;
    link->skewed_banks = banks_of(link);
    link->padded = least_padding(link, reorder, lead);
    int64_t slots = link->padded.rows * link->padded.columns - 1;
    link->depth = ceil_div(slots, link_ways(link));
    int64_t least_cycles = min_i64(words, reorder->columns * column_beats(link, reorder));
    return slots < MOST_SLOTS &&
           (link->skewed_banks + DISTANCE_SEEDS) * phases_of(link) < least_cycles;
}

static void tally_sweep(Tally *tally, const Link *link, int64_t beats, int64_t lines) {
    int64_t banks = link->skewed_banks, seeds = banks + DISTANCE_SEEDS;
    int bits = ceil_log2(corner_turn_bank_depth(link)), slot_bits = bits + ceil_log2(banks);
    tally->ff += (double)(seeds * (slot_bits + bits) + slot_bits + ceil_log2(banks) + 1);
    tally->logic[LOGIC_LINES] += (double)(banks * (3 * bits + 3) + 4 * slot_bits + bits);
    tally_counter(tally, beats);
    tally_counter(tally, lines);
    tally_counter(tally, phases_of(link));
    tally_counter(tally, seeds);
}

void tally_corner_turn(Tally *tally, const Link *link, const Reorder *reorder) {
    int room_bits = ceil_log2(link->padded.rows * link->padded.columns) + 2;
    tally_sweep(tally, link, row_words(link, reorder), rows_of(reorder));
    tally_sweep(tally, link, column_beats(link, reorder), reorder->columns);
    tally->ff += room_bits;
    tally->logic[LOGIC_LINES] += 2 * room_bits;
}

Path corner_turn_path(const Clock *clock, const Link *link) {
    int bits = ceil_log2(link->padded.rows * link->padded.columns) + 1;
    Path choosing = path_then(path_fanout(clock, link->skewed_banks), path_luts(clock, 2));
    return path_then(path_then(path_register(clock), choosing), path_adders(clock, 2, bits));
}

void corner_turn_parameters(Parameters *parameters, const Link *link, const Reorder *reorder) {
    parameter_number(parameters, "ROWS", rows_of(reorder));
    parameter_number(parameters, "COLUMNS", reorder->columns);
    parameter_number(parameters, "PADDED_ROWS", link->padded.rows);
    parameter_number(parameters, "PADDED_COLUMNS", link->padded.columns);
}
