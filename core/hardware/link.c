#include "hardware/link.h"

#include "hardware/corner_turn.h"
#include "hardware/link_timing.h"
#include "hardware/reorder_addressing.h"
#include "hardware/reorder_banks.h"
#include "hardware/window.h"

/* Whether a row's last beat completes both a full wide beat and the short one after it. */
static bool completes_two(int64_t length, int64_t from, int64_t to) {
    int64_t rest = mod_i64(length, to);
    return rest > 0 && (ceil_div(length, from) - 1) * from < length - rest;
}

static void choose_converter(Link *link, int64_t length) {
    int64_t from = link->from_lanes, to = link->to_lanes;
    if (to < from) {
        link->converter = CONVERTER_NARROW;
    } else if (to > from) {
        link->converter =
            mod_i64(to, from) == 0 || to == length ? CONVERTER_GATHER : CONVERTER_WIDEN;
        link->converter_cycles =
            1 + (link->converter == CONVERTER_WIDEN && completes_two(length, from, to));
    }
}

/* Where streams meet, the early one has to wait. An input that feeds nothing else, and can then
 * give a beat a cycle, can wait outside. A constant's stream starts with the first input, which
 * must then be taken at once. */
static bool must_queue(const Link *link, const Operand *operand) {
    const Unit *source = operand->value.source;
    bool waits_outside = source->kind->role == ROLE_INPUT && source->readers.count == 1 &&
                         !source->in_length && link->converter == CONVERTER_NONE &&
                         !source->design->has_constant_source;
    return operand->reader->stream_count > 1 && !waits_outside;
}

MemoryShape link_bank_shape(const Link *link, const Operand *operand) {
    int bits = operand->value.stream.type.bits;
    if (link->addressing == ADDRESSING_CORNER_TURN)
        return (MemoryShape){corner_turn_bank_depth(link), link->read_lanes * bits};
    return link->skewed_banks
               ? (MemoryShape){max_i64(link->depth / banks_share(link), FIFO_LEAST_DEPTH),
                               link->read_lanes * bits}
               : (MemoryShape){link->depth, link->fifo_lanes * bits};
}

void link_reserve(Link *link, int64_t words) {
    if (words > link->depth)
        link->depth = (int64_t)1 << ceil_log2(words);
}

static void choose_replay(Link *link, const Operand *operand, Lanes lanes) {
    const Unit *reader = operand->reader;
    int64_t rows = operand->value.stream.rows, words = link->row_words;
    link->passes = 1;
    link->run_words = words;
    link->commit_words = link->converter == CONVERTER_NARROW ? words : 1;
    switch (operand->access) {
    case ACCESS_ROWS:
        link->passes = reader->in_length ? unit_out_steps(reader, lanes) : 1;
        break;
    case ACCESS_REPEAT:
        link->passes = reader->result.rows / rows;
        link->run_words = link->commit_words = rows * words;
        break;
    case ACCESS_SCALAR:
        link->passes = reader->result.rows * unit_step_cycles(reader, lanes);
        break;
    case ACCESS_COLUMN:
        link->passes = unit_step_cycles(reader, lanes);
        break;
    case ACCESS_MATRIX:
        link->banks = lanes.out;
        link->passes = reader->result.rows / (rows / reader->result.length);
        rows /= link_rounds(operand);
        link->run_words = ceil_div(rows, lanes.out) * words;
        link->commit_words = rows * words;
        break;
    case ACCESS_SPLIT:
        link->commit_words = words;
        break;
    default:
        break;
    }
}

/* Whether a step cannot begin on an operand that is only partly there. */
static bool waits_for_all(const Link *link, const Operand *operand) {
    return link->converter == CONVERTER_NARROW || link_replays_rounds(operand) ||
           operand->access == ACCESS_SPLIT;
}

/* The cycle of a step that takes the operand's first beat. */
static int64_t first_cycle(const Operand *operand, Lanes lanes) {
    int64_t before = operand->reader->result.length - operand->value.stream.length;
    return operand->access == ACCESS_TAIL ? before / lanes.in : 0;
}

static int64_t least_ring_rows(const Operand *operand) {
    return operand->window ? window_least_pixels(operand->window)
                           : operand->reorder->least_held_rows;
}

static Link link_to_taps(const Operand *operand, int64_t from_lanes, Lanes reader_lanes) {
    Link link = {from_lanes, .banks = 1};
    (operand->window ? window_choose_lanes : reorder_choose_lanes)(&link, operand, reader_lanes);
    choose_converter(&link, operand->value.stream.length);
    if (operand->window)
        link_reserve(&link, max_i64(least_ring_rows(operand) * link.row_words, FIFO_LEAST_DEPTH));
    else
        addressing_prepare(&link, operand);
    link.lead_cycles =
        link.converter_cycles + FIFO_CYCLES + unit_step_cycles(operand->reader, reader_lanes) - 1;
    return link;
}

/* The reader's lanes run along the rows one way, and the other way each has a bank of rows. */
static Link link_to_columns(const Operand *operand, int64_t from_lanes, Lanes reader_lanes) {
    const Stream *stream = &operand->value.stream, *result = &operand->reader->result;
    int64_t rows = stream->rows / link_rounds(operand);
    bool transposes = operand->access == ACCESS_TRANSPOSE;
    int64_t matrices = stream->length / (transposes ? result->length : operand->reader->in_length);
    Link link = {from_lanes, .banks = transposes ? reader_lanes.in : reader_lanes.out};
    link_choose_words(&link, transposes ? reader_lanes.out : reader_lanes.in, stream->length);
    choose_converter(&link, stream->length);
    link.passes = result->rows / link_rounds(operand) / matrices;
    link.run_words = ceil_div(rows, link.banks) * link.row_words;
    link.commit_words = rows * link.row_words;
    link_reserve(&link, max_i64(link.run_words, FIFO_LEAST_DEPTH));
    link.lead_cycles =
        link.converter_cycles + FIFO_CYCLES + unit_step_cycles(operand->reader, reader_lanes) - 1;
    return link;
}

bool link_trails(const Operand *operand) {
    const Unit *reader = operand->reader, *source = operand->value.source;
    if (reader->operand_count != 2 || !source || !source->reduces_rows)
        return false;
    const Operand *other = &reader->operands[1 - operand_index(operand)];
    return other->access == ACCESS_ROWS && !reader->in_length && !other->lag_rows &&
           !operand->lag_rows && (operand_is_shared(operand) || operand->access == ACCESS_ROWS) &&
           other->value.source == source->operands[0].value.source &&
           other->value.stream.rows == source->result.rows;
}

/* Where a row meets its own reduction in one beat, only the row has to wait, and not for long. */
static bool choose_queue(Link *link, const Operand *operand, Lanes reader_lanes) {
    const Unit *reader = operand->reader;
    if (reader->operand_count != 2 || reader_lanes.in != reader->result.length)
        return false;
    link->is_queue = link_trails(&reader->operands[1 - operand_index(operand)]);
    if (!link->is_queue)
        return link_trails(operand);
    link_reserve(link, FIFO_LEAST_DEPTH);
    link->lead_cycles = link->converter_cycles + QUEUE_CYCLES;
    return true;
}

Link link_unsliced(const Operand *operand, int64_t from_lanes, Lanes reader_lanes) {
    if (link_has_taps(operand))
        return link_to_taps(operand, from_lanes, reader_lanes);
    if (link_reads_columns(operand))
        return link_to_columns(operand, from_lanes, reader_lanes);
    if (operand->access == ACCESS_FRAME)
        return (Link){from_lanes, from_lanes, .banks = 1,
                      .lead_cycles = operand->lag_cycles +
                                     unit_step_cycles(operand->reader, reader_lanes) - 1};
    int64_t length = operand->value.stream.length;
    Link link = {from_lanes, min_i64(reader_lanes.in, length), .banks = 1};
    choose_converter(&link, length);
    link.fifo_lanes = max_i64(link.from_lanes, link.to_lanes);
    link.row_words = ceil_div(length, link.fifo_lanes);
    choose_replay(&link, operand, reader_lanes);
    if (choose_queue(&link, operand, reader_lanes))
        return link;

    bool waits = waits_for_all(&link, operand);
    /* One run is written while the one before is read. */
    if (waits || link.passes > 1)
        link_reserve(&link, 2 * link.run_words);
    else if (must_queue(&link, operand))
        link_reserve(&link, FIFO_LEAST_DEPTH);
    /* A delay's whole past has to fit, since no further frame may come to take it. */
    if (operand->lag_rows)
        link_reserve(&link, max_i64(operand->lag_rows * link.row_words, FIFO_LEAST_DEPTH));
    link.lead_cycles = link.converter_cycles + (link.depth ? FIFO_CYCLES : 0);
    if (operand->access != ACCESS_MERGE)
        link.lead_cycles += unit_step_cycles(operand->reader, reader_lanes) -
                            first_cycle(operand, reader_lanes) - (waits ? 1 : link.row_words);
    return link;
}

Link link_between(const Operand *operand, int64_t from_lanes, Lanes reader_lanes) {
    Link link = link_unsliced(operand, from_lanes, reader_lanes);
    link.slice = link_choose_slice(&link, operand, reader_lanes);
    link.lead_cycles += link.slice != SLICE_NONE;
    return link;
}

int64_t link_least_lead(const Operand *operand, Lanes reader_lanes) {
    if (operand->access == ACCESS_MERGE)
        return 0;
    bool is_whole =
        link_has_taps(operand) || link_reads_columns(operand) || operand->access == ACCESS_FRAME;
    return unit_step_cycles(operand->reader, reader_lanes) - first_cycle(operand, reader_lanes) -
           (is_whole ? 1 : ceil_div(operand->value.stream.length, reader_lanes.in));
}

static void await_rounds(const Operand *operand, Polyline *awaited) {
    int64_t rounds = link_rounds(operand), rows = operand->value.stream.rows / rounds;
    int64_t steps = operand->reader->result.rows / rounds, before = link_steps_before(operand);
    bool takes_each = operand->access == ACCESS_FIRST_ROWS || operand->access == ACCESS_LAST_ROWS;
    for (int64_t round = 0; round < rounds && job_alive_after(awaited->job, 1); round++) {
        polyline_push(awaited, before, round * rows - 1, 0);
        polyline_push(awaited, takes_each ? rows : 0, round * rows, 1);
        polyline_push(awaited, (round + 1) * steps - awaited->length, (round + 1) * rows - 1, 0);
    }
}

LinkRows link_rows(const Operand *operand) {
    Job *job = operand->reader->design->job;
    int64_t rows = operand->value.stream.rows, steps = operand->reader->result.rows;
    LinkRows own = {{job}, {job}};
    Polyline awaited = {job};
    if (operand->window)
        window_rows(operand, &awaited, &own.oldest);
    else if (operand->reorder)
        reorder_rows(operand, &awaited, &own.oldest);
    else if (operand->access == ACCESS_MERGE)
        polyline_push(&awaited, steps, rows / steps - 1, rows / steps);
    else if (operand->access == ACCESS_SPLIT)
        for (int64_t row = 0; row < rows && job_alive_after(job, 1); row++)
            polyline_push(&awaited, steps / rows, row, 0);
    else if (!link_is_row_for_row(operand))
        await_rounds(operand, &awaited);
    polyline_space_out(&awaited, -1, 0, &own.awaited);
    return own;
}

int64_t link_converter_ways(const Link *link, int64_t length) {
    if (link->converter != CONVERTER_NARROW && link->converter != CONVERTER_WIDEN)
        return 1;
    int64_t period = div_i64(link->from_lanes, gcd_i64(link->from_lanes, link->to_lanes));
    return min_i64(link->converter == CONVERTER_NARROW ? ceil_div(length, link->to_lanes)
                                                       : div_i64(length, link->to_lanes),
                   period);
}

static void tally_gather(Tally *tally, int64_t from, int64_t to, int64_t length, int64_t bits) {
    int64_t slots = ceil_div(to, from), beats = ceil_div(length, from);
    tally->ff += (double)(to * bits + slots + 1);
    tally->logic[LOGIC_CONTROL] += (double)slots + 3;
    tally_counter(tally, mod_i64(beats, slots) ? beats : 1);
}

static void tally_widen(Tally *tally, const Link *link, int64_t length, int64_t bits) {
    int64_t from = link->from_lanes, to = link->to_lanes, common = gcd_i64(from, to);
    int64_t ways = link_converter_ways(link, length), rest = mod_i64(length, to);
    int count_bits = ceil_log2(div_i64(to, common));
    bool sets_aside = link->converter_cycles > 1;
    tally->ff += (double)((to + from - common + (sets_aside ? rest : 0)) * bits) + count_bits + 2 +
                 sets_aside;
    tally->logic[LOGIC_CONTROL] += count_bits + 5;
    tally_counter(tally, ceil_div(length, from));
    tally_counter(tally, ways);
    tally_select(tally, ways, (to - rest) * bits);
    tally_select(tally, ways + 1, rest * bits);
}

static void tally_narrow(Tally *tally, const Link *link, int64_t length, int64_t bits) {
    int64_t from = link->from_lanes, to = link->to_lanes;
    int64_t ways = link_converter_ways(link, length), beats = ceil_div(length, to);
    /* Only what a later beat reads of the wide beat before is kept. */
    int64_t carried = largest_residue(from, to, div_i64(length - 1, from));
    tally->ff += (double)(carried * bits);
    tally->logic[LOGIC_CONTROL] += 2;
    tally_counter(tally, beats);
    tally_counter(tally, ways == beats ? 1 : ways);
    tally_select(tally, ways, to * bits);
}

void tally_converter(Tally *tally, const Link *link, const Operand *operand) {
    const Stream *stream = &operand->value.stream;
    int64_t bits = stream_live_bits(stream);
    if (link->converter == CONVERTER_GATHER)
        tally_gather(tally, link->from_lanes, link->to_lanes, stream->length, bits);
    else if (link->converter == CONVERTER_WIDEN)
        tally_widen(tally, link, stream->length, bits);
    else if (link->converter == CONVERTER_NARROW)
        tally_narrow(tally, link, stream->length, (bits + stream->copied_bits) * link->banks);
}

void tally_slice(Tally *tally, const Link *link, const Operand *operand) {
    int64_t bits = link_out_lanes(link) * stream_live_bits(&operand->value.stream);
    tally_pipeline(tally, 1);
    tally->ff += (double)bits;
    if (link->slice != SLICE_FULL)
        return;
    tally_pipeline(tally, 1);
    tally->ff += (double)bits;
    tally_select(tally, 2, bits);
}

/* rtl/qord_pointer.sv, over the plain counter that it replaces. */
static void tally_pointer(Tally *tally, int bits, int64_t words, int64_t passes) {
    tally->ff += bits;
    tally->logic[LOGIC_CONTROL] += bits + 1;
    tally_counter(tally, words);
    tally_counter(tally, passes);
}

/* The read side of a FIFO that reads columns, over the plain counter that it replaces. */
static void tally_columns(Tally *tally, const Link *link, const Operand *operand, int bits) {
    tally->ff += bits + ceil_log2(link_ways(link));
    tally->logic[LOGIC_CONTROL] += 2 * bits + 2;
    tally_counter(tally, link->run_words / link->row_words);
    tally_counter(tally, ceil_div(operand->value.stream.length, link->read_lanes));
    tally_counter(tally, link_column_cells(link, operand));
    tally_counter(tally, link->passes);
    tally_select(tally, link_ways(link), link_read_lanes(link) * operand->value.stream.type.bits);
}

void tally_fifo_memory(Tally *tally, const Link *link, const Operand *operand, Storage storage) {
    Tally bank = {tally->family};
    MemoryShape shape = link_bank_shape(link, operand);
    const Stream *stream = &operand->value.stream;
    if (storage == STORAGE_DISTRIBUTED)
        shape.bits -= div_i64(shape.bits, stream->type.bits) * stream->zero_bits;
    tally_ram(&bank, shape, storage);
    if (link->is_queue)
        bank.ff = 0;
    tally_add(tally, &bank,
              link->skewed_banks                          ? link->skewed_banks
              : link_has_taps(operand) && !link->is_wired ? link->tap_lanes
                                                          : link->banks);
}

double link_least_bits(const Operand *operand, Lanes reader_lanes) {
    const Stream *stream = &operand->value.stream;
    int64_t rows = link_has_taps(operand)        ? least_ring_rows(operand)
                   : link_reads_columns(operand) ? stream->rows / link_rounds(operand)
                                                 : 0;
    Link link = {1, .tap_lanes = 1};
    if (operand->window)
        window_choose_lanes(&link, operand, reader_lanes);
    return (double)link.tap_lanes * (double)rows * (double)stream->length *
           (stream->type.bits - stream->zero_bits);
}

void tally_fifo_logic(Tally *tally, const Link *link, const Operand *operand) {
    int bits = ceil_log2(link->depth) + 1;
    if (link_has_taps(operand)) {
        (operand->window ? tally_window : tally_reorder)(tally, link, operand);
        return;
    }
    tally->ff += 2 * bits + !link->is_queue;
    tally->logic[LOGIC_CONTROL] += 2 * (double)ceil_div(bits, 3) + 4;
    /* rtl/qord_advance.sv, for each of the two positions. */
    if (__builtin_popcountll((uint64_t)link->depth) > 1)
        tally->logic[LOGIC_CONTROL] += 2 * (double)(ceil_div(bits, 3) + 2);
    if (link->commit_words > 1) {
        tally->ff += bits;
        tally_counter(tally, link->commit_words);
    }
    if (link->read_lanes)
        tally_columns(tally, link, operand, bits);
    else if (link->passes > 1)
        tally_pointer(tally, bits, link->run_words, link->passes);
    if (link->banks > 1) {
        tally_pointer(tally, bits, link->row_words,
                      operand->value.stream.rows / link_rounds(operand));
        tally->ff += (double)link->banks;
        tally->logic[LOGIC_CONTROL] += (double)link->banks;
    }
}

static int64_t price_in(const Link *link, const Operand *operand, Storage storage) {
    Tally tally = {unit_family(operand->reader)};
    tally_fifo_memory(&tally, link, operand, storage);
    tally_fifo_logic(&tally, link, operand);
    return tally_resources(&tally).of[RESOURCE_LUT] + tally.bram * LUTS_PER_HALF_BLOCK;
}

Storage link_cheaper_storage(const Link *link, const Operand *operand) {
    return target_has(operand->reader->design->target, RESOURCE_BRAM) &&
                   price_in(link, operand, STORAGE_BLOCK) <
                       price_in(link, operand, STORAGE_DISTRIBUTED)
               ? STORAGE_BLOCK
               : STORAGE_DISTRIBUTED;
}

int64_t link_buffer_price(const Link *link, const Operand *operand) {
    return price_in(link, operand, link_cheaper_storage(link, operand));
}
