/* Each goal is first met among lean lane counts, which is quick and nearly always best. It is then
 * proven by the floor that the multipliers alone set, or else by a search of every lane count. */
#include "fold/planner.h"

#include "fold/search.h"

/* In links costed, each of which takes about 0.1 us. */
enum { QUICK_WORK = 20000, PROOF_WORK = 1000000, WORK_FOR_EACH_PAIR = 50 };
/* Lean counts grow with the root of a row's length, and a link's scores with their square. Past
 * this many, which takes rows of half a million, the plan is made from sparse counts. */
enum { WIDEST_LEAN_LINK = 1 << 21 };

/* In LUTs: a typical part has about that many for each of these, DSPs aside. */
static const Score tie_weights = {{[RESOURCE_LUT] = 1,
                                   [RESOURCE_FF] = 0.25,
                                   [RESOURCE_DSP] = 0x1p26,
                                   [RESOURCE_BRAM] = LUTS_PER_HALF_BLOCK,
                                   [RESOURCE_URAM] = 4 * LUTS_PER_HALF_BLOCK,
                                   [SCORE_MISPLACED] = 0x1p20}};
/* Breaking a tie by fewer LUTs than this is not worth a search. */
enum { LEAST_TIE_GAIN = 16 };

/* One question to the search. */
typedef struct {
    int64_t interval_cycles;
    Problem problem;
} Question;

typedef struct {
    Forest forest;
    const Wish *wish;
    Job *job;
    int64_t fastest_cycles, slowest_cycles; /* the intervals that the pins leave open */
    int64_t proof_work;                     /* what is left */
    Plan plan, trial;
    bool is_optimal, is_sparse;
    double lower_bound;
    Question last_lean; /* the last that was asked among lean counts */
    double last_bound;  /* and what it found */
} Planner;

/* Tighter caps only leave choices out, so the bound of the last question still holds. */
static bool is_answered(const Planner *planner, const Question *question, const Plan *plan) {
    const Question *last = &planner->last_lean;
    return question->interval_cycles == last->interval_cycles &&
           score_within(&question->problem.caps, &last->problem.caps) &&
           score_equal(&question->problem.weights, &last->problem.weights) &&
           search_is_needless(&question->problem, plan, planner->last_bound);
}

static bool build_space(Planner *planner, Breadth breadth, int64_t interval_cycles,
                        const Score *caps, Space *space) {
    const Forest *forest = &planner->forest;
    if (breadth != BREADTH_LEAN)
        return space_build(forest, breadth, interval_cycles, caps, space);
    if (!planner->is_sparse) {
        if (!space_build(forest, BREADTH_LEAN, interval_cycles, caps, space))
            return false;
        planner->is_sparse =
            (double)space->widest_link > WIDEST_LEAN_LINK * fmax(planner->wish->effort, 1);
    }
    return !planner->is_sparse || space_build(forest, BREADTH_SPARSE, interval_cycles, caps, space);
}

static bool ask(Planner *planner, Breadth breadth, Question question, Plan *plan) {
    if (breadth == BREADTH_LEAN && is_answered(planner, &question, plan))
        return false;
    ArenaMark mark = arena_mark(&planner->job->arena);
    Space space;
    Findings findings = {0};
    question.problem.work_limit = breadth == BREADTH_LEAN
                                      ? (int64_t)(QUICK_WORK * planner->wish->effort)
                                      : planner->proof_work;
    bool is_proven =
        build_space(planner, breadth, question.interval_cycles, &question.problem.caps, &space) &&
        search_improve(&space, &question.problem, plan, &findings);
    arena_rewind(&planner->job->arena, mark);
    if (breadth == BREADTH_LEAN) {
        planner->last_lean = question;
        planner->last_bound = findings.bound;
    } else {
        planner->proof_work -= findings.work;
    }
    return is_proven && breadth == BREADTH_ALL;
}

/* Asks at the greatest breadth that the work left allows. Returns whether the answer is proven. */
static bool ask_thoroughly(Planner *planner, Question question, Plan *plan) {
    int64_t limit = planner->is_sparse ? 0 : planner->proof_work / WORK_FOR_EACH_PAIR;
    for (Breadth breadth = BREADTH_ALL; limit > 0 && breadth != BREADTH_LEAN; breadth--)
        if (space_count(&planner->forest, breadth, question.interval_cycles, &question.problem.caps,
                        limit) <= limit)
            return ask(planner, breadth, question, plan);
    return false;
}

static Question any_plan(int64_t interval_cycles, Score caps) {
    return (Question){interval_cycles, {tie_weights, caps, INFINITY}};
}

static Question neatest_plan(int64_t interval_cycles, Score caps) {
    return (Question){interval_cycles, {tie_weights, caps, LEAST_TIE_GAIN}};
}

/* The figure is whole, so a better plan gains at least one. */
static Question least_of(int axis, int64_t interval_cycles, Score caps) {
    return (Question){interval_cycles, {score_axis(axis), caps, 1}};
}

/* Takes the trial as the plan, if there is one. */
static bool adopt_trial(Planner *planner) {
    if (!planner->trial.exists)
        return false;
    Plan replaced = planner->plan;
    planner->plan = planner->trial;
    planner->trial = (Plan){.folds = replaced.folds};
    return true;
}

/* Few choices have the fewest DSPs, so those are tried first. */
static bool find_quickly(Planner *planner, int64_t interval_cycles, Score caps) {
    Score frugal = caps;
    frugal.of[RESOURCE_DSP] =
        floor_of_design(&planner->forest.floors, interval_cycles).of[RESOURCE_DSP];
    if (frugal.of[RESOURCE_DSP] < caps.of[RESOURCE_DSP])
        ask(planner, BREADTH_LEAN, any_plan(interval_cycles, frugal), &planner->trial);
    if (!planner->trial.exists)
        ask(planner, BREADTH_LEAN, any_plan(interval_cycles, caps), &planner->trial);
    return adopt_trial(planner);
}

static bool find_somehow(Planner *planner, int64_t interval_cycles, Score caps) {
    if (find_quickly(planner, interval_cycles, caps))
        return true;
    ask_thoroughly(planner, any_plan(interval_cycles, caps), &planner->trial);
    return adopt_trial(planner);
}

/* Improves on the ties, with the goal's figure held by `caps` or the interval. */
static void break_ties(Planner *planner, int64_t interval_cycles, Score caps) {
    Plan *plan = &planner->plan;
    double fewest = floor_of_design(&planner->forest.floors, interval_cycles).of[RESOURCE_DSP];
    caps.of[RESOURCE_DSP] = plan->score.of[RESOURCE_DSP];
    ask(planner, BREADTH_LEAN, neatest_plan(interval_cycles, caps), plan);
    if (plan->score.of[RESOURCE_DSP] > fewest) {
        caps.of[RESOURCE_DSP] = plan->score.of[RESOURCE_DSP] - 1;
        ask_thoroughly(planner, neatest_plan(interval_cycles, caps), &planner->trial);
        adopt_trial(planner);
    }
}

static int64_t least_interval(const Planner *planner, int64_t high, const Score *caps) {
    return floor_interval(&planner->forest.floors, planner->fastest_cycles, high, caps);
}

static bool minimize_interval(Planner *planner, int64_t limit_cycles, Score caps) {
    const Plan *plan = &planner->plan;
    int64_t floor = least_interval(planner, limit_cycles, &caps);
    if (floor > limit_cycles ||
        (!find_quickly(planner, floor, caps) && !find_somehow(planner, limit_cycles, caps)))
        return false;
    for (int64_t low = floor + 1; low < plan->interval_cycles && !job_failed(planner->job);) {
        int64_t middle = min_i64(low + (plan->interval_cycles - low) / 2, 4 * low);
        if (!find_quickly(planner, middle, caps))
            low = middle + 1;
    }
    bool is_proven = false;
    while (plan->interval_cycles > floor) {
        is_proven =
            ask_thoroughly(planner, any_plan(plan->interval_cycles - 1, caps), &planner->trial);
        if (!adopt_trial(planner))
            break;
    }
    planner->is_optimal = is_proven || plan->interval_cycles == floor;
    planner->lower_bound = (double)(planner->is_optimal ? plan->interval_cycles : floor);
    return true;
}

/* Starts from a plan that is within the caps. */
static void minimize_figure(Planner *planner, int axis, int64_t limit_cycles, Score caps) {
    Plan *plan = &planner->plan;
    double floor = floor_of_design(&planner->forest.floors, limit_cycles).of[axis];
    if (plan->score.of[axis] > floor)
        ask(planner, BREADTH_LEAN, least_of(axis, limit_cycles, caps), plan);
    /* The figure is capped too, which leaves fewer choices to search. */
    caps.of[axis] = plan->score.of[axis];
    planner->is_optimal = plan->score.of[axis] == floor ||
                          ask_thoroughly(planner, least_of(axis, limit_cycles, caps), plan);
    planner->lower_bound = planner->is_optimal ? plan->score.of[axis] : floor;
    caps.of[axis] = plan->score.of[axis];
    break_ties(planner, limit_cycles, caps);
}

/* No stage outlasts the whole frame, so the latency also bounds the interval. */
static int64_t useful_interval(const Planner *planner, int64_t limit_cycles) {
    int64_t latency = (int64_t)planner->plan.score.of[SCORE_LATENCY];
    return min_i64(limit_cycles, max_i64(latency + 1, planner->plan.interval_cycles));
}

/* The guides do not see how a slow stage stretches a frame of many rows, so each of a ladder of
 * intervals is tried. */
static bool minimize_latency(Planner *planner, int64_t limit_cycles, Score caps) {
    if (!minimize_interval(planner, limit_cycles, caps) ||
        !forest_find_spine(&planner->forest, planner->plan.folds))
        return false;
    planner->last_lean = (Question){0}; /* the spine makes another forest, with other bounds */
    int64_t least_cycles = (int64_t)planner->lower_bound;
    for (int64_t cycles = planner->plan.interval_cycles;
         cycles < useful_interval(planner, limit_cycles) && !job_failed(planner->job);
         cycles += cycles / 2 + 1)
        ask(planner, BREADTH_LEAN, least_of(SCORE_LATENCY, cycles, caps), &planner->plan);
    minimize_figure(planner, SCORE_LATENCY, useful_interval(planner, limit_cycles), caps);
    planner->lower_bound = fmin(fmax(planner->lower_bound, (double)least_cycles - 1),
                                planner->plan.score.of[SCORE_LATENCY]);
    return true;
}

/* The same multipliers, in another shape, may need fewer cycles. */
static void hasten(Planner *planner, Score caps) {
    const Plan *plan = &planner->plan;
    Score multipliers = floor_of_design(&planner->forest.floors, plan->interval_cycles);
    if (multipliers.of[RESOURCE_DSP] == 0)
        return;
    int64_t cycles = least_interval(planner, plan->interval_cycles, &multipliers);
    caps.of[RESOURCE_DSP] = plan->score.of[RESOURCE_DSP];
    if (cycles < plan->interval_cycles && find_quickly(planner, cycles, caps))
        break_ties(planner, cycles, caps);
}

static bool meet_goal(Planner *planner, int64_t limit_cycles, Score caps) {
    static const int axes[] = {
        [GOAL_DSP] = RESOURCE_DSP, [GOAL_LUT] = RESOURCE_LUT, [GOAL_BRAM] = RESOURCE_BRAM};
    Goal goal = planner->wish->goal;
    planner->proof_work = (int64_t)(PROOF_WORK * planner->wish->effort);
    if (goal == GOAL_LATENCY)
        return minimize_latency(planner, limit_cycles, caps);
    if (!(goal == GOAL_INTERVAL ? minimize_interval : find_somehow)(planner, limit_cycles, caps))
        return false;
    if (goal == GOAL_INTERVAL)
        break_ties(planner, planner->plan.interval_cycles, caps);
    else
        minimize_figure(planner, axes[goal], limit_cycles, caps);
    if (goal == GOAL_DSP)
        hasten(planner, caps);
    return true;
}

static bool settle_for_nearest(Planner *planner, int64_t limit_cycles, Score caps,
                               Folding *folding) {
    Space space;
    if (limit_cycles < planner->slowest_cycles &&
        minimize_interval(planner, planner->slowest_cycles, caps))
        folding->fitting_interval_cycles = planner->plan.interval_cycles;
    planner->plan.exists = planner->is_optimal = false;
    planner->lower_bound = 0;
    return build_space(planner, BREADTH_LEAN, limit_cycles, &SCORE_NO_CAPS, &space) &&
           search_nearest(&space, &caps, &tie_weights, &planner->plan);
}

static Score caps_of(const Target *target) {
    Score caps = SCORE_NO_CAPS;
    for (int r = 0; r < RESOURCE_COUNT; r++)
        if (target->budget.of[r] != UNLIMITED)
            caps.of[r] = (double)target->budget.of[r];
    return caps;
}

bool plan_folding(const Design *design, const Wish *wish, Folding *folding) {
    Job *job = design->job;
    Planner planner = {.wish = wish, .job = job};
    planner.plan.folds = JOB_NEW(job, Fold, design->units.count);
    planner.trial.folds = JOB_NEW(job, Fold, design->units.count);
    if (!forest_build(design, &planner.forest))
        return false;
    for (int i = 0; i < planner.forest.variable_count; i++) {
        const Unit *unit = planner.forest.variables[i].leader;
        planner.fastest_cycles =
            max_i64(planner.fastest_cycles, unit_frame_cycles(unit, lanes_fastest(unit)));
        planner.slowest_cycles =
            max_i64(planner.slowest_cycles, unit_frame_cycles(unit, lanes_slowest(unit)));
    }
    int64_t limit_cycles =
        max_i64(min_i64(wish->max_interval_cycles, planner.slowest_cycles), planner.fastest_cycles);
    Score caps = caps_of(design->target), routable = caps;
    routable.of[RESOURCE_LUT] = floor(caps.of[RESOURCE_LUT] * wish->max_lut_utilization + 1e-6);

    *folding = (Folding){0};
    if (!meet_goal(&planner, limit_cycles, routable) &&
        (routable.of[RESOURCE_LUT] == caps.of[RESOURCE_LUT] ||
         !meet_goal(&planner, limit_cycles, caps)))
        settle_for_nearest(&planner, limit_cycles, caps, folding);
    if (job_failed(job) || !appraise(planner.forest.appraisal, planner.plan.folds))
        return false;
    folding->folds = planner.plan.folds;
    folding->appraisal = planner.forest.appraisal;
    folding->is_optimal = planner.is_optimal;
    folding->lower_bound = (int64_t)planner.lower_bound;
    return true;
}
