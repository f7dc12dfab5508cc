#include "hardware/cost.h"

#include "hardware/table.h"
#include "units/port.h"

void tally_unit(Tally *tally, const Unit *unit, Lanes lanes) {
    if (unit->kind->tally)
        unit->kind->tally(tally, unit, lanes);
    if (unit->stream_count > 1)
        tally->logic[LOGIC_CONTROL] += unit->stream_count;
    if (unit->readers.count > 1) {
        tally->ff += unit->readers.count;
        tally->logic[LOGIC_CONTROL] += 2 * unit->readers.count + 1;
    }
    /* The first unit stands for rtl/qord_start.sv too. */
    if (unit->index == 0) {
        tally->ff += 2;
        tally->logic[LOGIC_CONTROL] += 2;
    }
}

/* Moves a piece's tally into its owner and the totals. */
static void charge(DesignCost *cost, Resources *owner, Tally *piece) {
    Resources resources = tally_resources(piece);
    resources_add(owner, &resources);
    resources_add(&cost->total, &resources);
    tally_add(&cost->tally, piece, 1);
    *piece = (Tally){piece->family};
}

static void cost_unit(DesignCost *cost, const Unit *unit, const Fold *fold, int64_t pace_cycles) {
    Tally piece = {unit_family(unit)};
    Resources *own = &cost->nodes[unit->node->index];
    tally_unit(&piece, unit, fold->lanes);
    charge(cost, own, &piece);
    if (pace_cycles && unit->stream_count == 0) {
        tally_pacer(&piece, unit, fold->lanes, pace_cycles);
        charge(cost, own, &piece);
    }
    for (int m = 0; m < unit->memory_count; m++) {
        const Operand *table = unit->memories[m];
        tally_unit_memory(&piece, unit, m, fold->lanes, (Storage)fold->storage[m]);
        charge(cost, table ? &cost->nodes[table->value.constant->index] : own, &piece);
    }
}

bool cost_design(const Design *design, const Fold *folds, const Schedule *schedule,
                 DesignCost *cost) {
    Tally piece = {design->target->family};
    *cost = (DesignCost){JOB_NEW(design->job, Resources, design->graph->node_count),
                         JOB_NEW(design->job, LinkCost, design->links.count), .tally = piece};
    if (!cost->nodes || !cost->links)
        return false;
    for (int i = 0; i < design->units.count; i++)
        cost_unit(cost, design_unit(design, i), &folds[i], schedule->pace_cycles);
    for (int i = 0; i < design->links.count; i++) {
        tally_converter(&piece, &schedule->links[i], design_link(design, i));
        charge(cost, &cost->links[i].converter, &piece);
        tally_fifo(&piece, &schedule->links[i], design_link(design, i));
        charge(cost, &cost->links[i].fifo, &piece);
    }
    return true;
}
