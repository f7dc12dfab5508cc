/* Where a unit's registers go. Units share a stage where the clock allows it, yet a unit's cut
 * depends on its own lanes alone, as the planner needs. So each unit has a time by which its result
 * leaves whatever its lanes, and its readers count on no more than that. */
#include "hardware/link_timing.h"
#include "hardware/table.h"

static Path latest_arrival(const Unit *unit, Lanes lanes) {
    const Clock *clock = unit_clock(unit);
    Path arrival = path_register(clock);
    for (int i = 0; i < unit->operand_count; i++)
        if (operand_is_on_entry(&unit->operands[i]))
            arrival = path_longer(arrival, operand_latest_arrival(&unit->operands[i], lanes));
    return arrival;
}

Path operand_latest_arrival(const Operand *operand, Lanes lanes) {
    const Unit *unit = operand->reader;
    const Clock *clock = unit_clock(unit);
    if (operand->value.source)
        return link_latest_arrival(operand, lanes);
    if (operand->memory < 0 || table_is_wired(operand, lanes))
        return path_register(clock);
    return memory_usual_output(clock, unit->design->target,
                               unit_memory_shape(unit, operand->memory, lanes));
}

Stages unit_stages_begin(const Unit *unit, Lanes lanes) {
    Stages stages = stages_begin(unit_clock(unit), latest_arrival(unit, lanes));
    bool is_bare = stages.is_bare, broadcasts = false;
    for (int i = 0; i < unit->operand_count; i++)
        broadcasts |= unit->operands[i].value.source && operand_is_shared(&unit->operands[i]);
    stages_extend(&stages, path_fanout(stages.clock, broadcasts ? lanes.in : 1));
    stages.is_bare = is_bare;
    return stages;
}

static Stages open_stages(const Unit *unit, Lanes lanes) {
    Stages stages = unit_stages_begin(unit, lanes);
    unit_kind(unit, lanes)->cut(&stages, unit, lanes);
    return stages;
}

Stages unit_stages(const Unit *unit, Lanes lanes) {
    if (lanes_equal(lanes, unit->cut_lanes))
        return unit->cut;
    Stages stages = open_stages(unit, lanes);
    if (!path_is_within(stages.open, unit->departure))
        stages_close(&stages);
    Unit *kept = design_unit(unit->design, unit->index);
    kept->cut_lanes = lanes;
    return kept->cut = stages;
}

void tally_stages(Tally *tally, const Unit *unit, Lanes lanes, const int64_t *bits) {
    Stages stages = unit_stages(unit, lanes);
    tally_pipeline(tally, stages.count);
    for (uint64_t left = stages.mask; left; left &= left - 1)
        tally->ff += (double)bits[__builtin_ctzll(left)];
}

int64_t unit_operand_register_bits(const Unit *unit, Lanes lanes) {
    int64_t bits = 0;
    for (int i = 0; i < unit->operand_count; i++)
        bits += operand_register_bits(&unit->operands[i], lanes);
    return bits;
}

/* Whether it drives an output port, which should see a register. */
static bool feeds_port(const Unit *unit) {
    for (int i = 0; i < unit->readers.count; i++) {
        const Unit *reader = ((const Operand *)unit->readers.items[i])->reader;
        if (reader->kind->role == ROLE_OUTPUT)
            return true;
    }
    return false;
}

static Path worst_arrival(const Unit *unit) {
    Path arrival = NO_PATH;
    for (int i = 0; i < unit->operand_count; i++)
        if (unit->operands[i].value.source)
            arrival = path_longer(arrival, link_worst_arrival(&unit->operands[i]));
    return arrival;
}

/* Whether the path could go on to any reader's first register, which may be a RAM's or a DSP's. */
static bool can_hand_over(const Unit *unit, Path path) {
    enum { LOADS_IN_A_READER = 4 };
    const Clock *clock = unit_clock(unit);
    Path net = path_net(clock, LOADS_IN_A_READER * (int64_t)unit->readers.count);
    return path_meets(clock, path_then(path_then(path, net), path_cell(clock, DELAY_RAM_SETUP)));
}

/* The widest lanes decide, since a design that is folded gains least from a stage less. Other lanes
 * are allowed for too where the clock leaves room to spare. */
static Path departure_of(const Unit *unit) {
    const Clock *clock = unit_clock(unit);
    int64_t length = unit->result.length;
    Lanes widest = {unit->in_length ? unit->in_length : length, length};
    if (!unit_kind(unit, widest)->cut) {
        if (unit_latency(unit, widest))
            return path_register(clock);
        Path latest = latest_arrival(unit, widest),
             worst = path_longer(latest, worst_arrival(unit));
        return can_hand_over(unit, worst) ? worst : latest;
    }
    Stages stages = open_stages(unit, widest);
    if (feeds_port(unit) || !can_hand_over(unit, stages.open))
        return path_register(clock);
    Path latest = path_longer(path_register(clock), stages.open);
    Path worst = path_longer(latest, path_then(worst_arrival(unit), stages.entry));
    return !stages.count && 2 * path_period_ps(clock, worst) <= clock->period_ps ? worst : latest;
}

void design_set_clock(Design *design, const Clock *clock) {
    design->clock = *clock;
    design->has_ready_cuts = false;
    for (int i = 0; i < design->links.count; i++)
        ((Operand *)design->links.items[i])->cuts.ready = false;
    for (int i = 0; i < design->units.count; i++)
        design_unit(design, i)->departure = path_register(clock);
    for (int i = 0; i < design->units.count && job_alive_after(design->job, 1); i++) {
        Unit *unit = design_unit(design, i);
        unit->departure = departure_of(unit);
        unit->cut_lanes = unit->tallied_lanes = (Lanes){0};
        if (unit->kind->least_interval)
            unit->least_interval_cycles = unit->kind->least_interval(unit);
    }
}

static OperandCuts *cuts_at(const Design *design, int index) {
    return &design_unit(design, index / UNIT_MAX_OPERANDS)
                ->operands[index % UNIT_MAX_OPERANDS]
                .cuts;
}

void design_set_cuts(Design *design, const Clock *clock, const OperandCuts *cuts) {
    int count = design->units.count * UNIT_MAX_OPERANDS;
    for (int i = 0; i < count; i++)
        *cuts_at(design, i) = cuts[i];
    design_set_clock(design, clock);
    /* Setting the clock has cleared these. */
    for (int i = 0; i < count; i++) {
        cuts_at(design, i)->ready = cuts[i].ready;
        design->has_ready_cuts |= cuts[i].ready;
    }
}

OperandCuts *design_get_cuts(const Design *design) {
    int count = design->units.count * UNIT_MAX_OPERANDS;
    OperandCuts *cuts = JOB_RAW(design->job, OperandCuts, count);
    for (int i = 0; cuts && i < count; i++)
        cuts[i] = *cuts_at(design, i);
    return cuts;
}
