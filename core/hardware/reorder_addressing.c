#include "hardware/reorder_addressing.h"

#include "hardware/corner_turn.h"
#include "hardware/link_timing.h"
#include "hardware/parameters.h"
#include "hardware/reorder_banks.h"

enum { LEAST_PAGES = 2 };

/* A word can take the place of one that was read only if that was read whole, from one copy. */
bool addressing_may_reuse_words(const Link *link, const Reorder *reorder) {
    return reorder->run && link->tap_lanes == 1 && link_ways(link) == 1;
}

int64_t addressing_least_ring(const Link *link, const Reorder *reorder) {
    return max_i64(reorder->least_rows * link->row_words, FIFO_LEAST_DEPTH);
}

int64_t addressing_least_held(const Link *link, const Reorder *reorder) {
    return addressing_may_reuse_words(link, reorder)
               ? max_i64(reorder->least_held_rows * link->row_words, FIFO_LEAST_DEPTH)
               : addressing_least_ring(link, reorder);
}

/* Addresses wrap by themselves at a power of two. */
static int64_t ring_depth(const Link *link, const Operand *operand) {
    int64_t words =
        link->skewed_banks ? banks_depth(link, operand, link->ring_words) : link->ring_words;
    int64_t power = (int64_t)1 << ceil_log2(words);
    return power - words < LEAST_SAVED_WORDS * max_i64(banks_share(link), 1) ? power : words;
}

static int64_t run_words(const Link *link, const Reorder *reorder) {
    return reorder->run / link->read_lanes;
}

static int64_t page_words(const Link *link, const Reorder *reorder) {
    return (int64_t)1 << __builtin_ctzll((uint64_t)run_words(link, reorder));
}

/* A page keeps its entry in the table until its last word has been read. */
int64_t addressing_span(const Link *link, const Reorder *reorder) {
    return link->addressing == ADDRESSING_PAGED
               ? (int64_t)1 << ceil_log2(link->ring_words + page_words(link, reorder) - 1)
               : link->depth;
}

/* False before the schedule, which may yet bring the depth to a power of two: the planner takes the
 * cost until then as a lower bound. */
bool addressing_wraps(const Link *link) {
    return link->ring_words && link->addressing == ADDRESSING_RING &&
           __builtin_popcountll((uint64_t)link->depth) > 1;
}

/* Of rtl/qord_pages.sv: a slot's number for each page of so many words. */
static MemoryShape table_shape(const Link *link, const Reorder *reorder, int64_t words) {
    int64_t page = page_words(link, reorder);
    return (MemoryShape){words / page, ceil_log2(link->depth / page)};
}

static void tally_pages(Tally *tally, const Link *link, const Reorder *reorder) {
    MemoryShape freed = table_shape(link, reorder, link->depth);
    Tally tables = {tally->family};
    tally_ram(&tables, freed, STORAGE_DISTRIBUTED);
    tally_ram(&tables, table_shape(link, reorder, addressing_span(link, reorder)),
              STORAGE_DISTRIBUTED);
    /* They have no read registers; the count of the words has one bit more than an address. */
    tables.ff = ceil_log2(link->depth) + 2;
    tally_add(tally, &tables, 1);
    tally_counter(tally, freed.depth);
    tally_counter(tally, freed.depth);
    tally_select(tally, 2, freed.bits);
    tally->logic[LOGIC_LINES] += ceil_log2(link->depth) + 4;
    for (int k = 0; k < reorder->loop_count; k++) {
        int64_t turns = reorder->loops[k].tabled_turns;
        tally_counter(tally, max_i64(turns, 1));
        tally->logic[LOGIC_TABLE] += (double)ceil_div(turns, LUT_DEPTH);
    }
}

/* rtl/qord_stride.sv, or rtl/qord_mirror.sv */
static void tally_slots(Tally *tally, const Link *link, const Reorder *reorder) {
    int64_t run = run_words(link, reorder);
    int bits = ceil_log2(link->depth) - __builtin_ctzll((uint64_t)run);
    tally->ff += (reorder->columns ? 3 : 1) * bits + 1;
    tally->logic[LOGIC_LINES] += (reorder->columns ? 2.5 : 1.5) * bits + 3 +
                                 (__builtin_popcountll((uint64_t)run) > 1 ? ceil_log2(run) : 0);
    tally_counter(tally, run);
    tally_counter(tally, reorder->columns ? reorder->columns + 1 : reorder->block / reorder->run);
}

void tally_addressing(Tally *tally, const Link *link, const Operand *operand) {
    const Reorder *reorder = operand->reorder;
    int bits = ceil_log2(link->depth);
    if (link->addressing == ADDRESSING_PAGED) {
        tally_pages(tally, link, reorder);
    } else if (link->addressing == ADDRESSING_IN_PLACE) {
        tally_slots(tally, link, reorder);
        tally_slots(tally, link, reorder);
        /* A count of the words takes the place of the write address, `base`, `position` and
         * `limit`. */
        tally->ff -= 3 * bits;
    } else if (link->addressing == ADDRESSING_CORNER_TURN) {
        tally_corner_turn(tally, link, operand);
        /* It does without the write address, `base`, `position`, `limit` and `walked`, and the
         * loops across. */
        tally->ff -= 6 * bits;
    } else if (addressing_wraps(link)) {
        int moved_bits = bits + 1 - __builtin_ctzll((uint64_t)link->depth);
        tally->ff += 2;
        tally->logic[LOGIC_LINES] += (double)((4 + link->tap_lanes) * moved_bits) / 2;
    }
}

Path addressing_path(const Link *link, const Operand *operand, Storage storage) {
    const Clock *clock = unit_clock(operand->reader);
    const Reorder *reorder = operand->reorder;
    int64_t ring = addressing_span(link, reorder);
    Path adding = path_adder(clock, ceil_log2(ring) + reorder_way_bits(link));
    Path memory = memory_read_path(clock, link_bank_shape(link, operand), storage);
    Path reading = memory;
    if (link->addressing == ADDRESSING_CORNER_TURN)
        return path_longer(memory, corner_turn_path(clock, link));
    if (!link->is_wired && reorder->taps * reorder->grain > link->read_lanes)
        reading = path_then(path_then(reading, path_luts(clock, 1)), adding);
    if (addressing_wraps(link))
        reading = path_then(reading, adding);
    if (link->skewed_banks)
        return path_then(reading, path_select(clock, link->skewed_banks));
    if (link->addressing != ADDRESSING_PAGED)
        return reading;
    Path writing = path_then(path_then(memory, path_luts(clock, 1)),
                             memory_lookup_path(clock, table_shape(link, reorder, link->depth)));
    return path_longer(
        path_then(reading, memory_lookup_path(clock, table_shape(link, reorder, ring))), writing);
}

/* The least depth in place that holds so many words, or 0 if there is none. */
static int64_t in_place_depth(const Link *link, const Reorder *reorder) {
    int64_t block = reorder->block / link->read_lanes, words = link->held_words;
    int64_t most = !block || reorder->columns ? block : block + run_words(link, reorder);
    return words <= block ? block : words <= most ? most : 0;
}

static bool has_small_tables(const Link *paged, const Reorder *reorder) {
    MemoryShape table = table_shape(paged, reorder, addressing_span(paged, reorder));
    return table.depth * table.bits <= MOST_VARIABLE_BITS;
}

void addressing_prepare(Link *link, const Operand *operand) {
    link->depth = addressing_least_held(link, operand->reorder);
    Link banked = *link;
    banked.skewed_banks = banks_needed(link, operand);
    if (banked.skewed_banks &&
        link_buffer_price(&banked, operand) < link_buffer_price(link, operand))
        *link = banked;
}

static void reuse_words(Link *link, const Operand *operand, Lanes reader_lanes) {
    const Reorder *reorder = operand->reorder;
    Link other = *link;
    other.addressing = ADDRESSING_IN_PLACE;
    other.depth = in_place_depth(link, reorder);
    if (other.depth &&
        ceil_div(other.depth, LEAST_SAVED_WORDS) < ceil_div(link->depth, LEAST_SAVED_WORDS))
        *link = other;
    int64_t page = page_words(link, reorder);
    other.addressing = ADDRESSING_PAGED;
    other.depth = max_i64(ceil_div(link->held_words, page), LEAST_PAGES) * page;
    if (other.depth < link->depth && has_small_tables(&other, reorder) &&
        link_is_better(&other, link, operand, reader_lanes))
        *link = other;
}

void addressing_choose(Link *link, const Operand *operand, Lanes reader_lanes) {
    link->addressing = ADDRESSING_RING;
    link->skewed_banks = link->tap_lanes > 1 ? link->skewed_banks : 0;
    link->depth = ring_depth(link, operand);
    if (addressing_may_reuse_words(link, operand->reorder))
        reuse_words(link, operand, reader_lanes);
    Link turn = *link;
    if (corner_turn_suits(link, operand) && corner_turn_pad(&turn, operand) &&
        turn.depth < link->depth && link_is_better(&turn, link, operand, reader_lanes))
        *link = turn;
}

static void final_parameters(Parameters *parameters, Job *job, const Reorder *reorder) {
    int64_t firsts[NEST_MAX_LOOPS + 1] = {0};
    int count = reorder->loop_count;
    for (int k = 0; k < count; k++)
        firsts[k + 1] = firsts[k] + reorder->loops[k].tabled_turns;
    int64_t *finals = firsts[count] ? JOB_RAW(job, int64_t, firsts[count]) : NULL;
    if (!finals)
        return;
    for (int k = 0; k < count; k++)
        for (int64_t i = firsts[k]; i < firsts[k + 1]; i++)
            finals[i] = reorder->loops[k].finals[i - firsts[k]];
    parameter_words(parameters, "FIRST_TURNS", REORDER_ENTRY_BITS, firsts, count + 1);
    parameter_number(parameters, "TURNS", firsts[count]);
    parameter_words(parameters, "FINALS", 1, finals, firsts[count]);
}

void addressing_parameters(Parameters *parameters, const Link *link, const Operand *operand) {
    const Reorder *reorder = operand->reorder;
    if (link->addressing == ADDRESSING_IN_PLACE) {
        parameter_number(parameters, "SLOTS", reorder->block / reorder->run);
        parameter_number(parameters, "COLUMNS", reorder->columns);
        parameter_number(parameters, "RUN_WORDS", run_words(link, reorder));
    } else if (link->addressing == ADDRESSING_CORNER_TURN) {
        corner_turn_parameters(parameters, link, operand);
    } else if (link->addressing == ADDRESSING_PAGED) {
        parameter_number(parameters, "RING", addressing_span(link, reorder));
        parameter_number(parameters, "PAGE", page_words(link, reorder));
        final_parameters(parameters, operand->reader->design->job, reorder);
    }
}
