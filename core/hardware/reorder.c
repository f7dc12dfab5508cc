#include "hardware/reorder.h"

#include "hardware/parameters.h"
#include "hardware/reorder_addressing.h"
#include "hardware/reorder_banks.h"

static int64_t row_length(const Operand *operand) {
    return operand->value.stream.length;
}

/* Whether every step reads the same places of one row. */
static bool stays_in_row(const Reorder *reorder) {
    for (int k = 0; k < reorder->loop_count; k++)
        if (reorder->loops[k].is_across)
            return false;
    return reorder->span_rows == 1;
}

void reorder_choose_lanes(Link *link, const Operand *operand, Lanes reader_lanes) {
    int64_t length = row_length(operand);
    link_choose_words(link, min_i64(reader_lanes.in, operand->reorder->grain), length);
    link->tap_lanes = div_i64(reader_lanes.in, link->read_lanes);
    link->is_wired = link->tap_lanes > 1 && link->tap_lanes * link->fifo_lanes >= length &&
                     stays_in_row(operand->reorder);
    if (link->is_wired) {
        link->to_lanes = link->fifo_lanes = length;
        link->row_words = 1;
    }
}

void reorder_rows(const Operand *operand, Polyline *awaited, Polyline *oldest) {
    const Reorder *reorder = operand->reorder;
    int64_t last = operand->reader->result.rows - 1;
    int64_t reach = reorder->first_row + reorder->span_rows - 1;
    for (int64_t step = 0; step <= last && job_alive_after(awaited->job, 1); step++) {
        /* The last step waits for the whole frame, so that no frame ends before its input has. */
        polyline_push(
            awaited, 1,
            step < last ? reorder->step_rows[step] + reach : operand->value.stream.rows - 1, 0);
        polyline_push(oldest, 1, reorder->oldest_rows[step], 0);
    }
}

static int address_bits(const Link *link, const Reorder *reorder) {
    return ceil_log2(addressing_span(link, reorder));
}

static int position_bits(const Link *link, const Reorder *reorder) {
    return address_bits(link, reorder) + reorder_way_bits(link);
}

static int count_bits(const Link *link, const Reorder *reorder) {
    return ceil_log2(reorder->kept_rows * link->row_words + addressing_span(link, reorder) + 1);
}

static int64_t cells_in_grain(const Link *link, const Reorder *reorder) {
    return div_i64(reorder->grain, link->read_lanes);
}

static int64_t tap_steps(const Link *link, const Reorder *reorder) {
    return ceil_div(reorder->taps, link->tap_lanes);
}

/* What one of a loop's offsets is in the hardware: so many cells, or words. */
static int64_t loop_scale(const Link *link, const Reorder *reorder, const ReorderLoop *loop) {
    return loop->is_across ? cells_in_grain(link, reorder) : link->row_words;
}

static int loop_bits(const Link *link, const Reorder *reorder, const ReorderLoop *loop) {
    return ceil_log2(loop->extent * loop_scale(link, reorder, loop) + 1);
}

/* A table of constants, as logic. */
static void tally_entries(Tally *tally, int64_t entries, int64_t bits) {
    if (entries > 2)
        tally->logic[LOGIC_TABLE] +=
            (double)min_i64(bits, entries < 8 ? 2 * entries - 4 : bits) *
            (entries <= LUT_DEPTH ? 1 : 1.75 * (double)entries / LUT_DEPTH);
}

/* The loops, and their sums. */
static void tally_loops(Tally *tally, const Link *link, const Reorder *reorder) {
    bool is_held = false, has_sum[2] = {false, false};
    for (int k = 0; k < reorder->loop_count; k++) {
        const ReorderLoop *loop = &reorder->loops[k];
        int bits = loop_bits(link, reorder, loop), turn_bits = ceil_log2(loop->longest_stretch);
        tally->ff += bits;
        tally_counter(tally, loop->longest_stretch);
        tally_counter(tally, loop->longest_dwell);
        tally_counter(tally, loop->stretch_count);
        tally_entries(tally, loop->stretch_count, 2 * bits + turn_bits);
        double *luts = &tally->logic[LOGIC_LINES];
        *luts += 1 + (loop->stretch_count > 1 ? 2.5 * bits : 0);
        *luts += has_sum[loop->is_across] ? bits : 0;
        *luts += is_held && !loop->is_across ? bits : 0;
        has_sum[loop->is_across] |= bits > 0;
        is_held |= loop->stretch_count > 1 || loop->stretches->holds;
    }
}

static void tally_taps(Tally *tally, const Link *link, const Operand *operand) {
    const Reorder *reorder = operand->reorder;
    int64_t steps = tap_steps(link, reorder), inner = cells_in_grain(link, reorder);
    int64_t bits = link->tap_lanes * link->read_lanes * operand->value.stream.type.bits;
    int place_bits = position_bits(link, reorder);
    tally_counter(tally, steps);
    tally_counter(tally, inner);
    if (link->is_wired) {
        tally->ff += ceil_log2(steps);
        tally_select(tally, steps, bits);
        return;
    }
    if (steps > 1 && reorder->tap_stride)
        tally->ff += place_bits;
    tally->logic[LOGIC_LINES] += place_bits * (steps > 1) + ceil_log2(inner);
    if (reorder->tap_entries > 1) {
        Tally lane = {tally->family};
        tally_entries(&lane, steps, place_bits);
        lane.logic[LOGIC_LINES] += place_bits * (steps > 1);
        tally_add(tally, &lane, link->tap_lanes);
    }
    if (link->skewed_banks) {
        tally_banks(tally, link, operand);
        return;
    }
    tally->ff += (double)link->tap_lanes * reorder_way_bits(link);
    tally_select(tally, link_ways(link), bits);
}

void tally_reorder(Tally *tally, const Link *link, const Operand *operand) {
    const Reorder *reorder = operand->reorder;
    int64_t rows = operand->value.stream.rows, kept = reorder->kept_rows * link->row_words;
    int ring_bits = address_bits(link, reorder), bits = count_bits(link, reorder);
    int frame_bits = ceil_log2(div_i64(link->depth, kept) + 3);
    int base_bits = max_int(ring_bits - __builtin_ctzll((uint64_t)kept), 0);
    bool drops = reorder->kept_rows < rows;
    tally->ff +=
        3 * bits + ring_bits + base_bits + position_bits(link, reorder) + frame_bits + 3 + drops;
    tally->logic[LOGIC_LINES] += 2 * bits + base_bits + frame_bits + 4 + 4 * drops;
    tally_counter(tally, rows * link->row_words);
    tally_loops(tally, link, reorder);
    tally_taps(tally, link, operand);
    tally_addressing(tally, link, operand);
}

Path reorder_output_path(const Clock *clock, const Link *link, const Operand *operand) {
    return path_select(clock, link->is_wired ? tap_steps(link, operand->reorder)
                                             : max_i64(link_ways(link), link->skewed_banks));
}

Path reorder_path(const Link *link, const Operand *operand) {
    const Clock *clock = unit_clock(operand->reader);
    const Reorder *reorder = operand->reorder;
    int bits = count_bits(link, reorder), sums = 1;
    int64_t most_stretches = 1;
    for (int k = 0; k < reorder->loop_count; k++) {
        sums += reorder->loops[k].extent > 0;
        most_stretches = max_i64(most_stretches, reorder->loops[k].stretch_count);
    }
    Path looking_up = path_select(clock, ceil_div(most_stretches, LUT_DEPTH));
    Path summing = path_then(path_then(looking_up, path_luts(clock, 1)),
                             path_adders(clock, min_int(sums, 3) + addressing_wraps(link), bits));
    Path moving =
        path_then(path_then(path_adder(clock, bits), path_luts(clock, 1)), path_adder(clock, bits));
    return path_longer(path_then(path_register(clock), path_longer(summing, moving)),
                       addressing_path(link, operand, link->storage));
}

/* An offset in grains, as a position. */
static int64_t position_of(const Link *link, const Operand *operand, int64_t grains) {
    int64_t in_row = reorder_row_grains(operand);
    return grains / in_row * link->row_words * ((int64_t)1 << reorder_way_bits(link)) +
           grains % in_row * cells_in_grain(link, operand->reorder);
}

static void tap_parameters(Parameters *parameters, const Link *link, const Operand *operand) {
    const Reorder *reorder = operand->reorder;
    int64_t *offsets = JOB_RAW(parameters->text->job, int64_t, reorder->tap_entries);
    if (!offsets)
        return;
    for (int64_t i = 0; i < reorder->tap_entries; i++)
        offsets[i] = position_of(link, operand, reorder->tap_offsets[i]);
    parameter_number(parameters, "INNER", cells_in_grain(link, reorder));
    parameter_number(parameters, "TAPS", reorder->taps);
    parameter_number(parameters, "TAP_STRIDE", position_of(link, operand, reorder->tap_stride));
    parameter_number(parameters, "TAP_ENTRIES", reorder->tap_entries);
    parameter_words(parameters, "TAP_OFFSETS", REORDER_ENTRY_BITS, offsets, reorder->tap_entries);
}

static void stretch_parameters(Parameters *parameters, const Link *link, const Reorder *reorder,
                               int64_t count) {
    static const char *const names[] = {"LAST_TURNS", "LAST_DWELLS", "NEXT_STARTS", "STRIDES",
                                        "KEEPS",      "FOLLOWS",     "HOLDS"};
    enum { TABLES = COUNT_OF(names), FIRST_OF_FLAGS = 5 };
    int64_t *tables = JOB_RAW(parameters->text->job, int64_t, TABLES * count), at = 0;
    for (int k = 0; tables && k < reorder->loop_count; k++) {
        const ReorderLoop *loop = &reorder->loops[k];
        int64_t scale = loop_scale(link, reorder, loop);
        for (int64_t i = 0; i < loop->stretch_count; i++, at++) {
            const Stretch *own = &loop->stretches[i];
            int64_t next_start = loop->stretches[(i + 1) % loop->stretch_count].run.start;
            int64_t entries[TABLES] = {
                own->run.count - 1, own->dwell - 1, next_start * scale, own->run.stride * scale,
                own->keep * scale,  own->follows,   own->holds};
            for (int table = 0; table < TABLES; table++)
                tables[table * count + at] = (uint32_t)entries[table];
        }
    }
    parameter_number(parameters, "STRETCHES", count);
    for (int table = 0; tables && table < TABLES; table++)
        parameter_words(parameters, names[table], table < FIRST_OF_FLAGS ? REORDER_ENTRY_BITS : 1,
                        tables + table * count, count);
}

static void loop_parameters(Parameters *parameters, const Link *link, const Reorder *reorder) {
    int64_t across[NEST_MAX_LOOPS], bits[NEST_MAX_LOOPS], turn_bits[NEST_MAX_LOOPS];
    int64_t dwell_bits[NEST_MAX_LOOPS], firsts[NEST_MAX_LOOPS + 1] = {0};
    int count = reorder->loop_count;
    for (int k = 0; k < count; k++) {
        const ReorderLoop *loop = &reorder->loops[k];
        across[k] = loop->is_across;
        bits[k] = max_int(loop_bits(link, reorder, loop), 1);
        turn_bits[k] = max_int(ceil_log2(loop->longest_stretch), 1);
        dwell_bits[k] = ceil_log2(loop->longest_dwell);
        firsts[k + 1] = firsts[k] + loop->stretch_count;
    }
    parameter_number(parameters, "LOOPS", count);
    parameter_words(parameters, "ACROSS", 1, across, count);
    parameter_words(parameters, "LOOP_BITS", REORDER_ENTRY_BITS, bits, count);
    parameter_words(parameters, "TURN_BITS", REORDER_ENTRY_BITS, turn_bits, count);
    parameter_words(parameters, "DWELL_BITS", REORDER_ENTRY_BITS, dwell_bits, count);
    parameter_words(parameters, "FIRSTS", REORDER_ENTRY_BITS, firsts, count + 1);
    stretch_parameters(parameters, link, reorder, firsts[count]);
}

void reorder_parameters(Parameters *parameters, const Link *link, const Operand *operand) {
    const Reorder *reorder = operand->reorder;
    parameter_number(parameters, "BITS", operand->value.stream.type.bits);
    parameter_number(parameters, "LANES", link->fifo_lanes);
    parameter_number(parameters, "READ_LANES", link->read_lanes);
    parameter_number(parameters, "TAP_LANES", link->tap_lanes);
    parameter_flag(parameters, "WIRED", link->is_wired);
    parameter_number(parameters, "BANKS", link->skewed_banks);
    parameter_number(parameters, "DEPTH", link->depth);
    parameter_number(parameters, "STORAGE", link->storage);
    parameter_number(parameters, "FRAME_WORDS", operand->value.stream.rows * link->row_words);
    parameter_number(parameters, "FIRST_WORD", reorder->first_row * link->row_words);
    parameter_number(parameters, "KEPT_WORDS", reorder->kept_rows * link->row_words);
    parameter_number(parameters, "SPAN_WORDS", reorder->span_rows * link->row_words);
    addressing_parameters(parameters, link, operand);
    tap_parameters(parameters, link, operand);
    loop_parameters(parameters, link, reorder);
}
