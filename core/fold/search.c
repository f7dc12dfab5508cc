/* Most searches end at once: the best plan without caps is within them. Otherwise each broken cap
 * gets a price (a Lagrange multiplier), and the priced costs both suggest plans and bound them.
 * What gap is left is closed depth first. */
#include "fold/search.h"

#include <string.h>

#include "fold/guide.h"

enum { PRICE_ROUNDS = 24, MOST_BRANCHED_VARIABLES = 256, MOST_TESTS = SCORE_COUNT + 3 };
/* Covers the rounding in a sum of doubles, so that no bound cuts off a plan that meets it. */
#define ROUNDING 1e-12

/* No plan is wanted whose cost by `guide` passes `limit`, plus the incumbent's if `competes`. */
typedef struct {
    Guide guide;
    double limit;
    bool competes;
} Test;

typedef struct {
    const Space *space;
    const Problem *problem;
    Job *job;
    Plan *best;
    Plan trial;
    int *picks;
    Test tests[MOST_TESTS];
    int test_count;
    int64_t work;
} Search;

static bool begin(Search *search, const Space *space, const Problem *problem, Plan *best) {
    const Design *design = space->forest->design;
    *search = (Search){space,
                       problem,
                       design->job,
                       best,
                       .trial = {true, JOB_NEW(design->job, Fold, design->units.count)},
                       .picks = JOB_NEW(design->job, int, space->forest->variable_count)};
    return !job_failed(design->job);
}

/* Schedules and costs the picked choices in full. */
static bool measure(Search *search) {
    const Space *space = search->space;
    const Design *design = space->forest->design;
    Plan *trial = &search->trial;
    double misplaced = 0;
    for (int i = 0; i < design->units.count; i++) {
        int variable = space->forest->variable_of[i];
        const Choice *choice = &space->domains[variable].choices[search->picks[variable]];
        int64_t width = choice->fold.lanes.out;
        bool leads = space->forest->variables[variable].leader->index == i;
        trial->folds[i] = leads ? choice->fold : (Fold){{width, width}};
        misplaced += leads ? choice->score.of[SCORE_MISPLACED] : 0;
    }
    Appraisal *appraisal = space->forest->appraisal;
    if (!appraise(appraisal, trial->folds))
        return false;
    trial->score = score_of_resources(appraisal->cost.total);
    trial->score.of[SCORE_LATENCY] = (double)appraisal->schedule.latency_cycles;
    trial->score.of[SCORE_MISPLACED] = misplaced;
    trial->interval_cycles = appraisal->schedule.interval_cycles;
    search->work += 4 * (int64_t)design->units.count + appraisal->schedule.events;
    return true;
}

static void keep_trial(Search *search) {
    Fold *folds = search->best->folds;
    memcpy(folds, search->trial.folds,
           (size_t)search->space->forest->design->units.count * sizeof *folds);
    *search->best = search->trial;
    search->best->folds = folds;
}

static bool try_picks(Search *search) {
    const Problem *problem = search->problem;
    if (!measure(search))
        return false;
    const Score *score = &search->trial.score;
    if (score_within(score, &problem->caps) &&
        (!search->best->exists || score_weigh(&problem->weights, score) <
                                      score_weigh(&problem->weights, &search->best->score)))
        keep_trial(search);
    return true;
}

static bool passes(double bound, double limit) {
    return bound - limit > ROUNDING * fabs(bound);
}

/* The most that a plan may cost, if it is to be worth more than the incumbent. */
static double worthwhile_cost(const Problem *problem, const Plan *best) {
    return score_weigh(&problem->weights, &best->score) - problem->least_gain;
}

bool search_is_needless(const Problem *problem, const Plan *best, double bound) {
    return best->exists && passes(bound, worthwhile_cost(problem, best));
}

static bool rules_out(const Search *search, const Test *test, double bound) {
    if (!test->competes)
        return passes(bound, test->limit);
    return search->best->exists &&
           passes(bound, test->limit + worthwhile_cost(search->problem, search->best));
}

static bool is_settled(const Search *search) {
    for (int t = 0; t < search->test_count; t++)
        if (rules_out(search, &search->tests[t], search->tests[t].guide.bound))
            return true;
    return false;
}

/* Any plan within the caps has prices . (score - caps) <= 0. */
static bool solve_test(Search *search, Test *test, const Score *prices, bool competes) {
    Score weights = competes ? search->problem->weights : (Score){0};
    score_add(&weights, *prices);
    test->competes = competes;
    test->limit = 0;
    for (int i = 0; i < SCORE_COUNT; i++)
        test->limit += prices->of[i] > 0 ? prices->of[i] * search->problem->caps.of[i] : 0;
    return guide_solve(&test->guide, search->space, weights, &search->work);
}

static bool try_test(Search *search, const Test *test) {
    return guide_pick(&test->guide, search->space, search->picks, &search->work) &&
           try_picks(search);
}

static Test *add_test(Search *search, Score prices, bool competes) {
    Test *test = &search->tests[search->test_count++];
    bool solved = guide_new(search->space, &test->guide) &&
                  solve_test(search, test, &prices, competes) &&
                  (is_settled(search) || try_test(search, test));
    return solved ? test : NULL;
}

static bool has_work(const Search *search) {
    return search->work < search->problem->work_limit && !job_failed(search->job);
}

typedef struct {
    Score prices;
    double steps[SCORE_COUNT];
    bool was_over[SCORE_COUNT];
} Market;

/* A price rises while its cap is broken and falls while it is not, by steps that shrink at each
 * turn. A cap that is broken for the first time gets a test of its own. Returns whether any price
 * is still moving. */
static bool reprice(Search *search, Market *market, Score score, double scale) {
    const Score *caps = &search->problem->caps;
    bool moves = false;
    for (int i = 0; i < SCORE_COUNT && !is_settled(search); i++) {
        bool is_over = score.of[i] > caps->of[i];
        double *price = &market->prices.of[i], *step = &market->steps[i];
        if (*price > 0) {
            *step = is_over == market->was_over[i] ? *step : sqrt(*step);
            *price = is_over ? *price * *step : *price / *step;
        } else if (is_over && add_test(search, score_axis(i), false)) {
            *price = scale / fmax(caps->of[i], 1);
            *step = 8;
        }
        market->was_over[i] = is_over;
        moves |= *step > 1.03;
    }
    return moves && !is_settled(search) && has_work(search);
}

/* Leaves the test with the tightest prices last. */
static void price_caps(Search *search) {
    Market market = {0};
    double scale = fmax(search->tests[0].guide.bound, 1) / 8, tightest = -INFINITY;
    Score kept = {0};
    Test test;
    if (!guide_new(search->space, &test.guide))
        return;
    for (int round = 0;
         round < PRICE_ROUNDS && reprice(search, &market, search->trial.score, scale); round++) {
        if (!solve_test(search, &test, &market.prices, true) || !try_test(search, &test))
            return;
        if (test.guide.bound - test.limit > tightest) {
            tightest = test.guide.bound - test.limit;
            kept = market.prices;
        }
        if (rules_out(search, &test, test.guide.bound))
            break;
    }
    if (tightest == -INFINITY || is_settled(search))
        return;
    if (!search->best->exists)
        add_test(search, kept, false);
    add_test(search, kept, true);
}

/* Fills `bounds` for a choice, and says whether any plan with it is still wanted. */
static bool admits(const Search *search, int variable, int choice, const Score *exits,
                   const double *before, double drain_cycles, double *bounds) {
    const Choice *chosen = &search->space->domains[variable].choices[choice];
    double drain = max_real(drain_cycles, chosen->drain_cycles);
    for (int t = 0; t < search->test_count; t++) {
        const Guide *guide = &search->tests[t].guide;
        bounds[t] = before[t] + guide_rise(guide, search->space, variable, search->picks, choice,
                                           &exits[chosen->width]);
        if (rules_out(search, &search->tests[t],
                      bounds[t] + guide->weights.of[SCORE_LATENCY] * drain))
            return false;
    }
    return true;
}

/* Returns whether it saw every plan that the picks of the later variables allow. */
static bool branch(Search *search, int variable, const double *before, double drain_cycles) {
    if (variable < 0)
        return try_picks(search);
    const Domain *domain = &search->space->domains[variable];
    ArenaMark mark = arena_mark(&search->job->arena);
    const Score *exits = exit_scores(search->space, variable, search->picks, &search->work);
    Ranked *order = JOB_RAW(search->job, Ranked, domain->choice_count);
    double bounds[MOST_TESTS] = {0};
    int count = 0;
    bool is_whole = exits && order;
    search->work += 1 + domain->choice_count / 4;
    for (int c = 0; is_whole && c < domain->choice_count; c++)
        if (admits(search, variable, c, exits, before, drain_cycles, bounds))
            order[count++] = (Ranked){bounds[search->test_count - 1], c};
    if (count > 1)
        sort_ranked(order, count);
    for (int i = 0; is_whole && i < count; i++) {
        int c = search->picks[variable] = order[i].index;
        if (admits(search, variable, c, exits, before, drain_cycles, bounds))
            is_whole =
                has_work(search) && branch(search, variable - 1, bounds,
                                           max_real(drain_cycles, domain->choices[c].drain_cycles));
    }
    arena_rewind(&search->job->arena, mark);
    return is_whole;
}

static bool close_gap(Search *search) {
    int count = search->space->forest->variable_count;
    double bounds[MOST_TESTS] = {0};
    for (int t = 0; t < search->test_count; t++)
        bounds[t] = search->tests[t].guide.bound;
    return count <= MOST_BRANCHED_VARIABLES && branch(search, count - 1, bounds, 0);
}

bool search_improve(const Space *space, const Problem *problem, Plan *best, Findings *findings) {
    Search search;
    *findings = (Findings){0};
    if (space->is_empty)
        return true;
    if (!begin(&search, space, problem, best) || !add_test(&search, (Score){0}, true))
        return false;
    if (!is_settled(&search))
        price_caps(&search);
    bool is_proven = !job_failed(search.job) && (is_settled(&search) || close_gap(&search));
    *findings = (Findings){search.work + space->size, search.tests[0].guide.bound};
    return is_proven;
}

static double share_of(const Score *score, const Score *caps, int axis) {
    return score->of[axis] / fmax(caps->of[axis], 0.5);
}

/* The caps that are broken count by how far, and the worst of them counts most. */
static double overshoot(const Score *score, const Score *caps) {
    double worst = 0, sum = 0;
    for (int r = 0; r < RESOURCE_COUNT; r++) {
        double over = fmax(share_of(score, caps, r) - 1, 0);
        worst = fmax(worst, over);
        sum += over;
    }
    return worst + sum / 16;
}

bool search_nearest(const Space *space, const Score *caps, const Score *ties, Plan *best) {
    Search search;
    Test test;
    Score weights = *ties;
    if (!begin(&search, space, NULL, best) || !guide_new(space, &test.guide))
        return false;
    for (int round = 0; round < PRICE_ROUNDS; round++) {
        if (!guide_solve(&test.guide, space, weights, &search.work) ||
            !guide_pick(&test.guide, space, search.picks, &search.work) || !measure(&search))
            return false;
        const Score *score = &search.trial.score;
        if (!best->exists || overshoot(score, caps) < overshoot(&best->score, caps))
            keep_trial(&search);
        /* The resource that is furthest over gets dearer: first on a par with the whole plan. */
        int worst = 0;
        for (int r = 1; r < RESOURCE_COUNT; r++)
            worst = share_of(score, caps, r) > share_of(score, caps, worst) ? r : worst;
        weights.of[worst] = fmax(weights.of[worst] * (1 + 8.0 / (round + 1)),
                                 test.guide.bound / fmax(score->of[worst], 1) / (round + 1));
    }
    return true;
}
