#include "hardware/critical.h"

#include "hardware/cost.h"
#include "hardware/link_timing.h"
#include "hardware/table.h"

static void offer(CriticalPath *critical, Path path, const Unit *unit, PathKind kind) {
    const Clock *clock = unit_clock(unit);
    if (path_period_ps(clock, path) > path_period_ps(clock, critical->path)) {
        critical->unit = unit;
        critical->kind = kind;
    }
    critical->path = path_longer(critical->path, path);
}

/* Fills in when each operand arrives. `departures` has that for each unit's result. */
static void trace_operands(const Unit *unit, const Fold *fold, const Schedule *schedule,
                           const Path *departures, Path *arrivals, CriticalPath *critical) {
    const Clock *clock = unit_clock(unit);
    for (int i = 0; i < unit->operand_count; i++) {
        const Operand *operand = &unit->operands[i];
        arrivals[i] = path_register(clock);
        if (operand->value.source) {
            const Link *link = &schedule->links[operand->link];
            const Unit *source = operand->value.source;
            Path departure =
                source->index < unit->index ? departures[source->index] : source->departure;
            arrivals[i] = link_arrival(link, operand, departure);
            offer(critical, link_path(link, operand, departure), unit, PATH_BUFFER);
        } else if (operand->memory >= 0) {
            Storage storage = operand_storage(operand, fold);
            Path output = memory_output_path(
                clock, unit_memory_shape(unit, operand->memory, fold->lanes), storage);
            if (table_has_output_register(operand, fold->lanes, storage))
                offer(critical, output, unit, PATH_MEMORY);
            else
                arrivals[i] = output;
        }
    }
}

/* Returns when its result leaves. */
static Path trace_unit(const Unit *unit, const Fold *fold, const Path *arrivals,
                       CriticalPath *critical) {
    const Clock *clock = unit_clock(unit);
    const UnitKind *kind = unit_kind(unit, fold->lanes);
    for (int m = 0; m < unit->memory_count; m++) {
        MemoryShape shape = unit_memory_shape(unit, m, fold->lanes);
        if (shape.depth > 1)
            offer(critical, memory_read_path(clock, shape, (Storage)fold->storage[m]), unit,
                  PATH_MEMORY);
    }
    offer(critical, path_counter(clock, unit_frame_cycles(unit, fold->lanes)), unit,
          PATH_HANDSHAKE);
    if (kind->path)
        offer(critical, kind->path(unit, fold, arrivals), unit, PATH_LOGIC);
    if (!kind->cut)
        return unit_latency(unit, fold->lanes) ? path_register(clock) : arrivals[0];
    Stages stages = unit_stages(unit, fold->lanes);
    Path arrival = NO_PATH;
    for (int i = 0; i < unit->operand_count; i++)
        if (operand_is_on_entry(&unit->operands[i]))
            arrival = path_longer(arrival, arrivals[i]);
    Path entry = path_then(arrival, stages.entry);
    offer(critical, path_longer(entry, stages.longest), unit, PATH_LOGIC);
    return stages.count ? stages.open : entry;
}

static bool passes_ready(const Link *link, const Operand *operand) {
    return !link->depth && !(operand->cuts.ready && link_may_slice(link, operand));
}

/* How many register bits a unit's readiness depends on. `widths` has that for later units. */
static int64_t ready_width(const Unit *unit, Lanes lanes, const Schedule *schedule,
                           const int64_t *widths) {
    int64_t width = 1 + unit_latency(unit, lanes) + unit->stream_count;
    for (int i = 0; i < unit->readers.count; i++) {
        const Operand *operand = unit->readers.items[i];
        const Link *link = &schedule->links[operand->link];
        width += passes_ready(link, operand) ? widths[operand->reader->index]
                 : link->depth               ? 2 * (ceil_log2(link->depth) + 1)
                                             : 1;
    }
    return min_i64(width, INT32_MAX);
}

/* The registers that one stage of a unit enables, or those of the buffers that it reads. */
static int64_t enable_loads(const Unit *unit, Lanes lanes, const Schedule *schedule) {
    Tally tally = {unit_family(unit)};
    tally_unit(&tally, unit, lanes);
    int64_t loads = (int64_t)tally.ff / max_int(unit_latency(unit, lanes), 1) + tally.dsp;
    for (int i = 0; i < unit->operand_count; i++) {
        const Operand *operand = &unit->operands[i];
        const Link *link = operand->value.source ? &schedule->links[operand->link] : NULL;
        if (link && (link->depth || link->converter != CONVERTER_NONE))
            loads += link_out_lanes(link) * operand->value.stream.type.bits;
    }
    return loads;
}

static Path ready_path(const Clock *clock, int64_t width, int64_t loads) {
    return path_then(path_then(path_register(clock), path_gate(clock, width)),
                     path_then(path_net(clock, loads), path_cell(clock, DELAY_ENABLE_SETUP)));
}

bool find_critical_path(const Design *design, const Fold *folds, const Schedule *schedule,
                        CriticalPath *critical) {
    const Clock *clock = &design->clock;
    int count = design->units.count;
    Path *departures = JOB_NEW(design->job, Path, count);
    int64_t *widths = JOB_NEW(design->job, int64_t, count);
    if (!departures || !widths)
        return false;
    *critical = (CriticalPath){0};
    for (int i = 0; i < count; i++) {
        const Unit *unit = design_unit(design, i);
        Path arrivals[UNIT_MAX_OPERANDS] = {path_register(clock)};
        trace_operands(unit, &folds[i], schedule, departures, arrivals, critical);
        departures[i] = trace_unit(unit, &folds[i], arrivals, critical);
    }
    for (int i = count - 1; i >= 0; i--) {
        const Unit *unit = design_unit(design, i);
        widths[i] = ready_width(unit, folds[i].lanes, schedule, widths);
        offer(critical, ready_path(clock, widths[i], enable_loads(unit, folds[i].lanes, schedule)),
              unit, PATH_HANDSHAKE);
    }
    return true;
}

static void set_ready_cuts(const Unit *unit, const Schedule *schedule, bool cuts) {
    for (int i = 0; i < unit->readers.count; i++) {
        Operand *operand = unit->readers.items[i];
        const Link *link = &schedule->links[operand->link];
        operand->cuts.ready = cuts && !link->depth && link_may_slice(link, operand);
    }
}

bool cut_ready_paths(Design *design, const Fold *folds, const Schedule *schedule) {
    const Clock *clock = &design->clock;
    int64_t *widths = JOB_NEW(design->job, int64_t, design->units.count);
    for (int i = design->units.count - 1; widths && i >= 0; i--) {
        const Unit *unit = design_unit(design, i);
        int64_t loads = enable_loads(unit, folds[i].lanes, schedule);
        widths[i] = ready_width(unit, folds[i].lanes, schedule, widths);
        Path whole = ready_path(clock, widths[i], loads);
        if (path_meets(clock, whole))
            continue;
        set_ready_cuts(unit, schedule, true);
        int64_t width = ready_width(unit, folds[i].lanes, schedule, widths);
        bool helps = !path_is_within(whole, ready_path(clock, width, loads));
        set_ready_cuts(unit, schedule, helps);
        design->has_ready_cuts |= helps;
        widths[i] = helps ? width : widths[i];
    }
    return widths != NULL;
}
