#include "hardware/reorder_banks.h"

/* The turns of a generate loop that Verilator unrolls. */
enum { MOST_BANKS = 1024 };

int64_t banks_needed(const Link *link, const Operand *operand) {
    int64_t stride = operand->reorder->tap_stride;
    int64_t banks = (int64_t)1 << ceil_log2(max_i64(link->tap_lanes, link_ways(link)));
    bool is_suited = link->tap_lanes > 1 && stride && stride % reorder_row_grains(operand) == 0;
    return is_suited && banks <= MOST_BANKS ? banks : 0;
}

/* Taps on both sides of the ring's end must still lie in different banks. */
int64_t banks_depth(const Link *link, const Operand *operand, int64_t words) {
    int64_t stride = operand->reorder->tap_stride / reorder_row_grains(operand) * link->row_words;
    int64_t period = link->skewed_banks << __builtin_ctzll((uint64_t)stride);
    return ceil_div(max_i64(words, FIFO_LEAST_DEPTH * banks_share(link)), period) * period;
}

/* rtl/qord_rotate.sv, of whose parts only `used` are read. A LUT does two of its levels. */
static void tally_rotate(Tally *tally, int64_t count, int64_t used, int64_t bits) {
    for (int64_t ways = count; ways > 1; ways /= 4, used = min_i64(4 * used, count))
        tally_select(tally, min_i64(ways, 4), used * bits);
}

void tally_banks(Tally *tally, const Link *link, const Operand *operand) {
    int64_t banks = link->skewed_banks, ways = banks / banks_share(link);
    int64_t cell_bits = link->read_lanes * operand->value.stream.type.bits;
    tally_rotate(tally, ways, ways, cell_bits);
    tally_rotate(tally, banks, link->tap_lanes, cell_bits);
    tally->ff += ceil_log2(banks);
    if (link->addressing == ADDRESSING_CORNER_TURN)
        return;
    tally_rotate(tally, banks, banks, ceil_log2(link_bank_shape(link, operand).depth));
    /* Each tap's address reaches every bank through the rotation. The factor is fitted to Yosys. */
    tally->logic[LOGIC_LINES] += 2.5 * (double)(link->tap_lanes * ceil_log2(link->depth));
}
