#include "hardware/link_timing.h"

#include "hardware/reorder_banks.h"
#include "hardware/window.h"

static Path converter_path(const Link *link, const Operand *operand) {
    return path_select(unit_clock(operand->reader),
                       link_converter_ways(link, operand->value.stream.length));
}

/* Up to the slice. `stored` is when a word leaves the FIFO's memory, if there is one. */
static Path output_path(const Link *link, const Operand *operand, Path departure, Path stored) {
    const Clock *clock = unit_clock(operand->reader);
    if (!link->depth)
        return link->converter == CONVERTER_NONE ? departure : path_register(clock);
    if (link->is_queue)
        return memory_read_path(clock, link_bank_shape(link, operand), STORAGE_DISTRIBUTED);
    if (operand->window)
        return path_then(stored, window_output_path(clock, link, operand->window));
    if (operand->reorder)
        return path_then(stored, reorder_output_path(clock, link, operand));
    if (link->read_lanes)
        return path_then(stored, path_select(clock, link_ways(link)));
    return link->converter == CONVERTER_NARROW ? path_then(stored, converter_path(link, operand))
                                               : stored;
}

static Path planned_output(const Link *link, const Operand *operand, Path departure) {
    const Clock *clock = unit_clock(operand->reader);
    return output_path(
        link, operand, departure,
        link->depth ? memory_output_path(clock, link_bank_shape(link, operand), link->storage)
                    : NO_PATH);
}

/* With its FIFO in the usual place, or in `slow` unless that is STORAGE_AUTO. */
static Path latest_output(const Link *link, const Operand *operand, Storage slow) {
    const Design *design = operand->reader->design;
    Path stored = NO_PATH;
    if (link->depth) {
        MemoryShape bank = link_bank_shape(link, operand);
        stored = memory_usual_output(&design->clock, design->target, bank);
        if (slow != STORAGE_AUTO)
            stored = path_longer(stored, memory_output_path(&design->clock, bank, slow));
    }
    return output_path(link, operand, operand->value.source->departure, stored);
}

Path link_arrival(const Link *link, const Operand *operand, Path departure) {
    return link->slice != SLICE_NONE ? path_register(unit_clock(operand->reader))
                                     : planned_output(link, operand, departure);
}

/* Into its converter or its FIFO. */
static Path input_path(const Link *link, const Operand *operand, Path departure) {
    const Clock *clock = unit_clock(operand->reader);
    if (link->converter == CONVERTER_WIDEN)
        return path_longer(path_then(departure, path_luts(clock, 1)),
                           path_then(path_register(clock), converter_path(link, operand)));
    if (link->converter == CONVERTER_GATHER || !link->depth)
        return departure;
    Path setup = link->storage == STORAGE_DISTRIBUTED ? NO_PATH : path_cell(clock, DELAY_RAM_SETUP);
    if (link->skewed_banks)
        departure = path_then(departure, path_select(clock, link_ways(link)));
    return path_then(path_then(departure, path_net(clock, link->skewed_banks ? banks_share(link)
                                                                             : link->tap_lanes)),
                     setup);
}

static Path pointers_path(const Link *link, const Operand *operand) {
    const Clock *clock = unit_clock(operand->reader);
    MemoryShape bank = link_bank_shape(link, operand);
    if (link_has_taps(operand))
        return operand->window ? window_path(link, operand, bank) : reorder_path(link, operand);
    int bits = ceil_log2(link->depth) + 1;
    Path moving = path_longer(path_adder(clock, bits), path_gate(clock, 2 * bits));
    Path reading = memory_read_path(clock, bank, link->storage);
    if (link->read_lanes && link->row_words > 1)
        reading = path_then(reading, path_adder(clock, bits));
    return path_longer(path_then(path_then(path_register(clock), moving), path_luts(clock, 1)),
                       reading);
}

Path link_path(const Link *link, const Operand *operand, Path departure) {
    Path sliced = path_then(planned_output(link, operand, departure),
                            path_luts(unit_clock(operand->reader), link->slice == SLICE_FULL));
    Path path = path_longer(input_path(link, operand, departure), sliced);
    return link->depth ? path_longer(path, pointers_path(link, operand)) : path;
}

Path link_latest_arrival(const Operand *operand, Lanes reader_lanes) {
    bool has_words = link_has_taps(operand) || link_reads_columns(operand);
    int64_t from_lanes = has_words ? 1 : min_i64(reader_lanes.in, operand->value.stream.length);
    Link link = link_unsliced(operand, from_lanes, reader_lanes);
    return latest_output(&link, operand, STORAGE_AUTO);
}

Path link_worst_arrival(const Operand *operand) {
    bool follows = operand->reader->leader == operand->value.source->leader;
    Link link = link_unsliced(operand, follows ? 1 : operand->value.stream.length, (Lanes){1, 1});
    return latest_output(&link, operand, STORAGE_AUTO);
}

/* From the reader's input to its first register. */
static Path entry_path(const Unit *reader, Lanes lanes) {
    return unit_kind(reader, lanes)->cut ? unit_stages(reader, lanes).entry : NO_PATH;
}

RegisterSlice link_choose_slice(const Link *link, const Operand *operand, Lanes reader_lanes) {
    const Unit *reader = operand->reader;
    const Clock *clock = unit_clock(reader);
    if (!link_may_slice(link, operand))
        return SLICE_NONE;
    if (operand->cuts.ready && !link->depth)
        return SLICE_FULL;
    Path arrival = latest_output(link, operand, operand->cuts.storage);
    if (path_is_within(arrival, path_register(clock)) || reader->kind->role == ROLE_OUTPUT)
        return SLICE_NONE;
    Path entry = entry_path(reader, reader_lanes);
    Path through = path_then(arrival, entry);
    bool is_in_time = unit_latency(reader, reader_lanes)
                          ? path_is_within(entry, NO_PATH) || path_meets(clock, through)
                          : path_is_within(through, reader->departure);
    return is_in_time ? SLICE_NONE : SLICE_FORWARD;
}

/* The clock's period, or a longer one that the link needs with its words there. */
static int period_of(Link link, const Operand *operand, Storage storage, Path entry) {
    const Clock *clock = unit_clock(operand->reader);
    Path departure = operand->value.source->departure;
    link.storage = storage;
    Path path = path_longer(link_path(&link, operand, departure),
                            path_then(link_arrival(&link, operand, departure), entry));
    return max_int(clock->period_ps, path_period_ps(clock, path));
}

bool link_is_better(const Link *link, const Link *other, const Operand *operand,
                    Lanes reader_lanes) {
    if (link_buffer_price(link, operand) >= link_buffer_price(other, operand))
        return false;
    Path entry = entry_path(operand->reader, reader_lanes);
    Storage storage = link_cheaper_storage(link, operand);
    return period_of(*link, operand, storage, entry) <= period_of(*other, operand, storage, entry);
}
