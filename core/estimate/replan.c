/* The planner works with fixed cuts, yet a plan's size and its slow FIFOs decide its cuts. So each
 * plan is cut for what it has become, and where that bears on the goal it is made again: first for
 * its own clock, and then by branch and bound, in which each FIFO that it made slow either gets its
 * register slice beforehand or is barred from that place. A slice moves no other register, so a
 * plan without it bounds both branches. */
#include "estimate/replan.h"

#include <math.h>
#include <string.h>

#include "estimate/closure.h"

enum { MOST_CLOCKS = 4, MANY_UNITS = 96 };
/* So many plans may always be made, and more while all have taken less than this job_work.
 * Each plan for the least latency takes much more. */
enum { GRANTED_PLANS = 4, SPARE_WORK = 20000000, SPARE_WORK_FOR_LATENCY = 12 * SPARE_WORK };

/* What plans are compared by, in this order. Less is better. */
enum { OVER_BUDGET, LATE_CYCLES, CROWDING_LUTS, FIGURE, MULTIPLIERS, MERIT_COUNT };
typedef struct {
    double of[MERIT_COUNT];
} Merit;

typedef struct {
    Clock clock;
    OperandCuts *operands; /* as design_set_cuts takes them */
    int clocks_tried;
    bool has_bars;
} Cuts;

typedef struct {
    Folding folding;
    Merit planned;
    /* With its own cuts. */
    Cuts cuts;
    Appraisal appraisal;
    CriticalPath critical;
    Merit merit;
} Outcome;

typedef struct {
    Design *design;
    const Wish *wish;
    int operand_count;
    int plans_left;             /* of those that are granted */
    double last_work;           /* the job_work at which no more are begun */
    const OperandCuts *present; /* those that the design has now */
    Outcome best;
    bool is_chasing; /* some plan was left that wanted another clock */
} Search;

static bool fits(Merit merit) {
    return merit.of[OVER_BUDGET] == 0;
}

static bool beats(Merit a, Merit b, int count) {
    for (int i = 0; i < count; i++)
        if (a.of[i] != b.of[i])
            return a.of[i] < b.of[i];
    return false;
}

static Merit better(Merit a, Merit b) {
    return beats(b, a, MERIT_COUNT) ? b : a;
}

static Merit worse(Merit a, Merit b) {
    return beats(a, b, MERIT_COUNT) ? b : a;
}

static int64_t goal_figure(const Appraisal *appraisal, Goal goal) {
    const int64_t *used = appraisal->cost.total.of;
    const int64_t figures[] = {[GOAL_INTERVAL] = appraisal->schedule.interval_cycles,
                               [GOAL_LATENCY] = appraisal->schedule.latency_cycles,
                               [GOAL_DSP] = used[RESOURCE_DSP],
                               [GOAL_LUT] = used[RESOURCE_LUT],
                               [GOAL_BRAM] = used[RESOURCE_BRAM]};
    return figures[goal];
}

static Merit merit_of(const Search *search, const Appraisal *appraisal, int64_t multipliers) {
    const int64_t *used = appraisal->cost.total.of;
    for (int r = 0; r < RESOURCE_COUNT; r++)
        if (used[r] > search->design->target->budget.of[r])
            return (Merit){{[OVER_BUDGET] = 1}};
    int64_t late_cycles = appraisal->schedule.interval_cycles - search->wish->max_interval_cycles;
    double routable = routable_luts(search->design->target, search->wish);
    return (Merit){{[LATE_CYCLES] = fmax((double)late_cycles, 0),
                    [CROWDING_LUTS] = fmax((double)used[RESOURCE_LUT] - routable, 0),
                    [FIGURE] = (double)goal_figure(appraisal, search->wish->goal),
                    [MULTIPLIERS] = (double)multipliers}};
}

/* What no plan betters under the cuts that this one was planned with. */
static Merit bound_of(const Outcome *outcome) {
    const Folding *folding = &outcome->folding;
    if (folding->is_optimal || (!fits(outcome->planned) && !folding->may_fit))
        return outcome->planned;
    return (Merit){{[LATE_CYCLES] = outcome->planned.of[LATE_CYCLES],
                    [FIGURE] = (double)folding->lower_bound}};
}

/* How many times longer a cycle is than was asked for. */
static double stretch_of(const Search *search, const Outcome *outcome) {
    double period_ps = path_period_ps(&outcome->cuts.clock, outcome->critical.path);
    return fmax(period_ps * search->design->target->clock_mhz / 1e6, 1);
}

/* A plan that misses its clock gains nothing by its fewer cycles, if they are longer. */
static Merit merit_in_time(const Search *search, const Outcome *outcome) {
    Merit merit = outcome->merit;
    if (search->wish->goal == GOAL_INTERVAL || search->wish->goal == GOAL_LATENCY)
        merit.of[FIGURE] *= stretch_of(search, outcome);
    return merit;
}

/* Whether it would beat the best plan, if it could do without the registers that it lacked. */
static bool may_win(const Search *search, const Outcome *outcome) {
    return beats(outcome->planned, merit_in_time(search, &search->best), MERIT_COUNT);
}

static bool has_work(const Search *search) {
    return search->plans_left > 0 || (double)job_work(search->design->job) < search->last_work;
}

static void apply(Search *search, const Cuts *cuts) {
    if (cuts->operands != search->present)
        design_set_cuts(search->design, &cuts->clock, cuts->operands);
    search->present = cuts->operands;
}

/* Makes one plan, and keeps it if it is the best so far. */
static bool plan_with(Search *search, const Cuts *cuts, Outcome *outcome) {
    Design *design = search->design;
    Folding *folding = &outcome->folding;
    apply(search, cuts);
    if (!plan_folding(design, search->wish, folding))
        return false;
    outcome->planned = merit_of(search, folding->appraisal, folding->multipliers);
    search->plans_left--;
    outcome->appraisal = *folding->appraisal;
    if (!close_timing(design, folding->folds, &outcome->appraisal, &outcome->critical))
        return false;
    outcome->merit = merit_of(search, &outcome->appraisal, folding->multipliers);
    outcome->cuts = (Cuts){design->clock, design_get_cuts(design)};
    search->present = outcome->cuts.operands;
    const Outcome *best = &search->best;
    bool is_nearest = !fits(best->merit) && !cuts->has_bars;
    if (is_nearest ||
        beats(merit_in_time(search, outcome), merit_in_time(search, best), MERIT_COUNT))
        search->best = *outcome;
    return !job_failed(design->job);
}

/* Registers leave the interval, the DSPs and the block RAMs alone, unless the graph loops or a
 * budget is close. */
static bool goal_depends_on_cuts(const Search *search, const Outcome *outcome) {
    const int64_t *used = outcome->appraisal.cost.total.of,
                  *planned = outcome->folding.appraisal->cost.total.of;
    return search->wish->goal == GOAL_LATENCY || search->wish->goal == GOAL_LUT ||
           search->design->graph->has_delays ||
           2 * (double)used[RESOURCE_LUT] > routable_luts(search->design->target, search->wish) ||
           2 * (double)used[RESOURCE_FF] > (double)search->design->target->budget.of[RESOURCE_FF] ||
           used[RESOURCE_BRAM] != planned[RESOURCE_BRAM] ||
           used[RESOURCE_URAM] != planned[RESOURCE_URAM];
}

/* Planning a large design again takes long, so that is done only to mend a fit. */
static bool is_worth_replanning(const Search *search, const Outcome *outcome) {
    bool is_pushed_out = beats(outcome->planned, outcome->merit, CROWDING_LUTS);
    return goal_depends_on_cuts(search, outcome) && (search->design->units.count < MANY_UNITS ||
                                                     outcome->folding.is_optimal || is_pushed_out);
}

static bool copy_cuts(const Search *search, const Cuts *from, Cuts *to) {
    *to = *from;
    to->operands = JOB_RAW(search->design->job, OperandCuts, search->operand_count);
    if (to->operands)
        memcpy(to->operands, from->operands, (size_t)search->operand_count * sizeof *to->operands);
    return to->operands != NULL;
}

static Merit explore(Search *search, const Cuts *cuts, Merit bound);

/* Gives the first `count` operands the registers for the memories that `own` has made slow. */
static bool foresee(const Search *search, const Cuts *cuts, const Cuts *own, int count,
                    Cuts *next) {
    if (!copy_cuts(search, cuts, next))
        return false;
    for (int i = 0; i < count; i++)
        if (own->operands[i].storage > cuts->operands[i].storage)
            next->operands[i].storage = own->operands[i].storage;
    return true;
}

/* Either all of those memories stay slow, or there is a first that does not. */
static Merit branch_on_memories(Search *search, const Cuts *cuts, const Outcome *outcome,
                                Merit bound) {
    const Cuts *own = &outcome->cuts;
    Cuts next;
    if (!foresee(search, cuts, own, search->operand_count, &next))
        return bound;
    Merit least = explore(search, &next, bound);
    for (int i = search->operand_count - 1; i >= 0; i--) {
        if (own->operands[i].storage <= cuts->operands[i].storage)
            continue;
        if (!has_work(search) || !may_win(search, outcome) || !foresee(search, cuts, own, i, &next))
            return bound;
        next.operands[i].barred = own->operands[i].storage;
        next.has_bars = true;
        least = better(least, explore(search, &next, bound));
    }
    return least;
}

/* Other plans may do without these slices, so this finds a plan and bounds none. */
static void try_ready_cuts(Search *search, const Cuts *cuts, const Cuts *own, Merit bound) {
    Cuts next;
    bool has_more = false;
    if (!copy_cuts(search, cuts, &next))
        return;
    for (int i = 0; i < search->operand_count; i++) {
        has_more |= own->operands[i].ready && !cuts->operands[i].ready;
        next.operands[i].ready |= own->operands[i].ready;
    }
    if (has_more)
        explore(search, &next, bound);
}

static bool has_slower_memory(const Search *search, const Cuts *own, const Cuts *cuts) {
    for (int i = 0; i < search->operand_count; i++)
        if (own->operands[i].storage > cuts->operands[i].storage)
            return true;
    return false;
}

/* Returns what no plan that the cuts allow can better, which is no less than `bound`. */
static Merit explore(Search *search, const Cuts *cuts, Merit bound) {
    Outcome outcome;
    if (!has_work(search) || !plan_with(search, cuts, &outcome))
        return bound;
    Merit own_bound = worse(bound, bound_of(&outcome));
    if (!is_worth_replanning(search, &outcome))
        return own_bound;
    if (!clock_equal(&cuts->clock, &outcome.cuts.clock)) {
        Cuts next;
        if (cuts->clocks_tried + 1 < MOST_CLOCKS && has_work(search) &&
            copy_cuts(search, cuts, &next)) {
            next.clock = outcome.cuts.clock;
            next.clocks_tried++;
            return explore(search, &next, bound);
        }
        search->is_chasing = true;
    }
    if (!may_win(search, &outcome))
        return own_bound;
    if (has_slower_memory(search, &outcome.cuts, cuts))
        return branch_on_memories(search, cuts, &outcome, own_bound);
    try_ready_cuts(search, cuts, &outcome.cuts, own_bound);
    return own_bound;
}

/* A search that is cut short, or that spares stages by missing the clock, may never get to the
 * plans without any slow memory. */
static void try_usual_memories(Search *search, const Cuts *first, Merit bound) {
    Cuts next;
    bool is_in_doubt = beats(bound, merit_in_time(search, &search->best), MULTIPLIERS);
    if (!is_in_doubt || !has_slower_memory(search, &search->best.cuts, first) ||
        !is_worth_replanning(search, &search->best) || !copy_cuts(search, first, &next))
        return;
    for (int i = 0; i < search->operand_count; i++)
        next.operands[i].barred = STORAGE_BLOCK;
    next.has_bars = true;
    search->plans_left = GRANTED_PLANS / 2;
    explore(search, &next, bound);
}

bool plan_for_clock(Job *job, Estimate *estimate, const Wish *wish) {
    const Request *request = estimate->request;
    Design *design = design_lower(job, &request->graph, &request->target,
                                  request->options[OPTION_URAM_BITS].integer,
                                  (int)request->options[OPTION_PORT_BITS].integer);
    if (!design)
        return false;
    estimate->design = design;
    Clock clock = guess_clock(design, wish);
    design_set_clock(design, &clock);
    const Cuts first = {clock, design_get_cuts(design)};
    if (!first.operands)
        return false;
    double spare_work = wish->goal == GOAL_LATENCY ? SPARE_WORK_FOR_LATENCY : SPARE_WORK;
    Search search = {design,
                     wish,
                     design->units.count * UNIT_MAX_OPERANDS,
                     GRANTED_PLANS,
                     (double)job_work(job) + spare_work * wish->effort,
                     first.operands,
                     .best = {.cuts = first, .merit.of[OVER_BUDGET] = 1}};
    Merit bound = explore(&search, &first, (Merit){0});
    if (job_failed(job))
        return false;
    bool is_sound = !search.is_chasing;
    try_usual_memories(&search, &first, bound);
    const Outcome *best = &search.best;
    apply(&search, &best->cuts);

    Folding *folding = &estimate->folding;
    *folding = best->folding;
    estimate->schedule = best->appraisal.schedule;
    estimate->cost = best->appraisal.cost;
    estimate->critical = best->critical;
    int64_t figure = goal_figure(&best->appraisal, wish->goal);
    folding->may_fit = !fits(best->merit) && (fits(bound) || !is_sound);
    folding->is_optimal = fits(best->merit) && is_sound && !beats(bound, best->merit, MULTIPLIERS);
    folding->lower_bound = min_i64((int64_t)bound.of[FIGURE], figure);
    return !job_failed(job);
}
