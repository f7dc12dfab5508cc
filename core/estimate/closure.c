#include "estimate/closure.h"

#include <math.h>

enum { MOST_RESIZES = 3 };
/* A lane of a unit whose multipliers are not counted as DSPs. */
enum { GUESSED_LANE_LUTS = 40 };

typedef struct {
    Design *design;
    const Fold *folds;
    Appraisal *appraisal;
    uint64_t cuts; /* a hash of those that were appraised */
    bool is_stale; /* the design's cuts do not follow from its clock and operands */
} Closure;

/* Sizes are rounded up to steps of this ratio, so that a small change of plan moves no register. */
static int64_t size_class(const Resources *used) {
    return (int64_t)exp2(ceil(2 * log2(fmax((double)delays_size_luts(used), 1))) / 2);
}

/* No stage is spent on a clock that the hard blocks do not allow. */
static Clock clock_for(const Target *target, const Resources *used, int64_t size_luts) {
    Clock clock = clock_of(target, size_luts);
    clock.period_ps =
        max_int(clock.period_ps, clock.delays.ps[delays_least_period(&clock.delays, used)]);
    return clock;
}

/* As many lanes as the goal asks for, up to the budget. */
static Resources guess_resources(const Design *design, const Wish *wish) {
    double luts = 0, dsps = 0;
    for (int i = 0; i < design->units.count; i++) {
        const Unit *unit = design_unit(design, i);
        double lanes = (double)max_i64(unit->in_length, 1) * (double)unit->result.length;
        if (wish->goal >= GOAL_DSP)
            lanes = fmin(lanes,
                         lanes * (double)unit->result.rows / (double)wish->max_interval_cycles + 1);
        luts += unit->kind->role == ROLE_COMPUTE ? lanes * GUESSED_LANE_LUTS : 0;
        dsps += lanes * (double)unit->lane_floors[0].each.of[RESOURCE_DSP];
    }
    const int64_t *budget = design->target->budget.of;
    double share = fmin(fmin((double)budget[RESOURCE_LUT] * wish->max_lut_utilization / (luts + 1),
                             (double)budget[RESOURCE_DSP] / (dsps + 1)),
                        1);
    return (Resources){{[RESOURCE_LUT] = (int64_t)fmin(luts * share, INT32_MAX),
                        [RESOURCE_DSP] = (int64_t)fmin(dsps * share, INT32_MAX)}};
}

Clock guess_clock(const Design *design, const Wish *wish) {
    Resources guessed = guess_resources(design, wish);
    return clock_for(design->target, &guessed, size_class(&guessed));
}

static uint64_t hash_cuts(const Closure *closure) {
    const Design *design = closure->design;
    const uint64_t fnv_prime = 0x100000001b3;
    uint64_t hash = 0;
    for (int i = 0; i < design->units.count; i++) {
        const Unit *unit = design_unit(design, i);
        Tally tally = {unit_family(unit)};
        tally_unit(&tally, unit, closure->folds[i].lanes);
        hash = (hash ^ (uint64_t)unit_latency(unit, closure->folds[i].lanes)) * fnv_prime;
        hash = (hash ^ (uint64_t)tally.ff) * fnv_prime;
        hash = (hash ^ (uint64_t)tally_resources(&tally).of[RESOURCE_LUT]) * fnv_prime;
    }
    for (int i = 0; i < design->links.count; i++) {
        const Operand *operand = design_link(design, i);
        Link link = link_between(operand, closure->folds[operand->value.source->index].lanes.out,
                                 closure->folds[operand->reader->index].lanes);
        hash = (hash ^ link.slice) * fnv_prime;
    }
    return hash;
}

static void note_storage(Closure *closure, Operand *operand) {
    const Fold *fold = &closure->folds[operand->reader->index];
    Link link =
        link_unsliced(operand, closure->folds[operand->value.source->index].lanes.out, fold->lanes);
    Storage storage = (Storage)fold->buffers[operand_index(operand)];
    if (!link.depth ||
        !memory_is_slow(closure->design->target, link_bank_shape(&link, operand), storage))
        storage = STORAGE_AUTO;
    closure->is_stale |= storage != operand->cuts.storage;
    operand->cuts.storage = storage;
}

/* Cuts the plan for a clock, and brings its schedule and cost up to date. */
static bool recut(Closure *closure, const Clock *clock) {
    Design *design = closure->design;
    bool is_stale =
        closure->is_stale || design->has_ready_cuts || !clock_equal(clock, &design->clock);
    closure->is_stale = false;
    if (is_stale)
        design_set_clock(design, clock);
    if (!cut_ready_paths(design, closure->folds, &closure->appraisal->schedule))
        return false;
    uint64_t cuts = is_stale || design->has_ready_cuts ? hash_cuts(closure) : closure->cuts;
    if (cuts == closure->cuts)
        return true;
    closure->cuts = cuts;
    closure->appraisal->is_whole = false;
    return appraise(closure->appraisal, closure->folds);
}

static bool trace(const Closure *closure, CriticalPath *critical) {
    return find_critical_path(closure->design, closure->folds, &closure->appraisal->schedule,
                              critical);
}

static bool settle(Closure *closure, CriticalPath *critical) {
    const Target *target = closure->design->target;
    const Resources *used = &closure->appraisal->cost.total;
    int64_t size = 0;
    for (int i = 0; i < closure->design->links.count; i++)
        note_storage(closure, closure->design->links.items[i]);
    for (int resizes = 0; resizes < MOST_RESIZES && size < size_class(used); resizes++) {
        size = size_class(used);
        Clock clock = clock_for(target, used, size);
        if (!recut(closure, &clock))
            return false;
    }
    if (!trace(closure, critical))
        return false;
    if (path_meets(&closure->design->clock, critical->path))
        return true;
    /* No register cuts that path, so no stage needs to be shorter than it. */
    Clock clock = clock_for(target, used, delays_size_luts(used));
    clock.period_ps = max_int(clock.period_ps, path_period_ps(&clock, critical->path));
    return recut(closure, &clock) && trace(closure, critical);
}

bool close_timing(Design *design, const Fold *folds, Appraisal *appraisal, CriticalPath *critical) {
    Closure closure = {design, folds, appraisal};
    closure.cuts = hash_cuts(&closure);
    return settle(&closure, critical);
}
