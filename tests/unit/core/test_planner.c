/* The planner against brute force: every lane count and every place for every memory. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "estimate/closure.h"
#include "fixture.h"
#include "hardware/table.h"

enum { GOAL_COUNT = GOAL_BRAM + 1, USUAL_SEEDS = 36, MOST_MEMORIES = 16 };
enum { PLANS_FOR_A_SAMPLE = 211 };
/* One LUT more, and a design is cut for the nets of the next step of size. */
enum { SMALLEST_SIZE_LUTS = 4096 };
/* Each budget binds within a dozen seeds of this one. */
enum { FIRST_SEED = 33 };
enum { FIRST_NARROW_SEED = 1 << 20, USUAL_NARROW_SEEDS = 10 };
enum { FIRST_LOOP_SEED = 1 << 21, USUAL_LOOP_SEEDS = 8 };

static const char *const goals[GOAL_COUNT] = {"interval", "latency", "dsp", "lut", "bram"};

typedef struct {
    Design *design;
    Clock clock; /* of the smallest designs */
    const OperandCuts *no_cuts;
    Fold *folds;
    int64_t max_interval_cycles;
    bool exists;                /* some plan is within the budgets and the interval */
    int64_t best[GOAL_COUNT];   /* of those plans */
    int64_t fewest_multipliers; /* of those with the best interval */
    Resources least, quickest;  /* of any plan; of the first with the best interval */
    int64_t plans;

    Appraisal *own; /* of the plan in hand, with its own cuts */

    /* Of the lanes in hand, without a plan's cuts: what each other place of each memory adds to the
     * first. */
    Schedule schedule;
    DesignCost cost;
    Resources changes[MOST_MEMORIES][MOST_STORAGES];
    Storage places[MOST_MEMORIES][MOST_STORAGES];
    uint8_t *storages[MOST_MEMORIES];
    int place_counts[MOST_MEMORIES], memory_count;
} Survey;

static void figures_for_goals(const Resources *total, int64_t interval, int64_t latency,
                              int64_t figures[GOAL_COUNT]) {
    figures[GOAL_INTERVAL] = interval;
    figures[GOAL_LATENCY] = latency;
    figures[GOAL_DSP] = total->of[RESOURCE_DSP];
    figures[GOAL_LUT] = total->of[RESOURCE_LUT];
    figures[GOAL_BRAM] = total->of[RESOURCE_BRAM];
}

/* What ties go by: the DSPs, and the multipliers that are LUTs in their place. */
static int64_t multipliers_of(const Design *design, const Fold *folds, int64_t dsps) {
    for (int i = 0; i < design->units.count; i++)
        if (folds[i].lanes.is_traded &&
            design_unit(design, i)->lane_floors[0].each.of[RESOURCE_DSP])
            dsps +=
                (design_unit(design, i)->in_length ? folds[i].lanes.in : 1) * folds[i].lanes.out +
                1;
    return dsps;
}

static bool is_allowed(const Survey *survey, const Resources *total, const Schedule *schedule) {
    for (int r = 0; r < RESOURCE_COUNT; r++)
        if (total->of[r] > survey->design->target->budget.of[r])
            return false;
    return schedule->interval_cycles <= survey->max_interval_cycles;
}

/* The plan in hand, with the registers that its memories and ready paths need. Gives the period
 * that it was cut for, which is longer where it misses the clock. */
static int cut_plan(Survey *survey) {
    Arena *arena = &survey->design->job->arena;
    ArenaMark mark = arena_mark(arena);
    survey->own->is_whole = false;
    assert_true(appraise(survey->own, survey->folds));
    assert_true(close_timing(survey->design, survey->folds, survey->own, &(CriticalPath){0}));
    int period_ps = survey->design->clock.period_ps;
    design_set_cuts(survey->design, &survey->clock, survey->no_cuts);
    arena_rewind(arena, mark);
    return period_ps;
}

static void note_records(Survey *survey) {
    const Resources *total = &survey->own->cost.total;
    const Schedule *schedule = &survey->own->schedule;
    int64_t figures[GOAL_COUNT];
    if (!is_allowed(survey, total, schedule))
        return;
    figures_for_goals(total, schedule->interval_cycles, schedule->latency_cycles, figures);
    if (!survey->exists || figures[GOAL_INTERVAL] < survey->best[GOAL_INTERVAL]) {
        survey->quickest = *total;
        survey->fewest_multipliers = INT64_MAX;
    }
    for (int goal = 0; goal < GOAL_COUNT; goal++)
        survey->best[goal] =
            min_i64(survey->exists ? survey->best[goal] : INT64_MAX, figures[goal]);
    if (figures[GOAL_INTERVAL] == survey->best[GOAL_INTERVAL])
        survey->fewest_multipliers =
            min_i64(survey->fewest_multipliers,
                    multipliers_of(survey->design, survey->folds, figures[GOAL_DSP]));
    survey->exists = true;
}

static bool may_set_record(const Survey *survey, const Resources *total) {
    const Schedule *schedule = &survey->schedule;
    int64_t figures[GOAL_COUNT];
    figures_for_goals(total, schedule->interval_cycles, schedule->latency_cycles, figures);
    bool may = !survey->exists || (figures[GOAL_INTERVAL] == survey->best[GOAL_INTERVAL] &&
                                   multipliers_of(survey->design, survey->folds,
                                                  figures[GOAL_DSP]) < survey->fewest_multipliers);
    for (int goal = 0; goal < GOAL_COUNT; goal++)
        may |= figures[goal] < survey->best[goal];
    return may && is_allowed(survey, total, schedule);
}

static bool has_longer_nets(const Resources *total) {
    return delays_size_luts(total) > SMALLEST_SIZE_LUTS;
}

/* Cutting every plan would take too long. Under one clock a plan's own cuts only add to it, which
 * a sample checks, so one that sets no record without them is passed over. */
static void survey_plan(Survey *survey, const Resources *total) {
    const Appraisal *own = survey->own;
    for (int r = 0; r < RESOURCE_COUNT; r++)
        survey->least.of[r] = min_i64(survey->least.of[r], total->of[r]);
    bool is_sampled = survey->plans++ % PLANS_FOR_A_SAMPLE == 0;
    if (!is_sampled && !may_set_record(survey, total) && !has_longer_nets(total))
        return;
    int period_ps = cut_plan(survey);
    note_records(survey);
    if (period_ps != survey->clock.period_ps || has_longer_nets(total) ||
        has_longer_nets(&own->cost.total))
        return;
    assert_true(own->schedule.interval_cycles >= survey->schedule.interval_cycles);
    assert_true(own->schedule.latency_cycles >= survey->schedule.latency_cycles);
    for (int r = 0; r < RESOURCE_COUNT; r++)
        assert_true(own->cost.total.of[r] >= total->of[r]);
}

static Resources total_of(Survey *survey) {
    schedule_place_fifos(survey->design, survey->folds, &survey->schedule);
    cost_fill(survey->design, survey->folds, &survey->schedule, &survey->cost);
    return survey->cost.total;
}

static void survey_places(Survey *survey, int memory, Resources total) {
    if (memory == survey->memory_count) {
        survey_plan(survey, &total);
        return;
    }
    for (int i = 0; i < survey->place_counts[memory]; i++) {
        Resources placed = total;
        *survey->storages[memory] = (uint8_t)survey->places[memory][i];
        resources_add(&placed, &survey->changes[memory][i]);
        survey_places(survey, memory + 1, placed);
    }
}

/* Leaves the memory in its first place. */
static void list_places(Survey *survey, uint8_t *storage, const Storage *places, int count) {
    assert_true(survey->memory_count < MOST_MEMORIES);
    Resources *changes = survey->changes[survey->memory_count];
    Storage *kept = survey->places[survey->memory_count];
    survey->storages[survey->memory_count] = storage;
    survey->place_counts[survey->memory_count++] = count;
    for (int i = count - 1; i >= 0; i--) {
        kept[i] = places[i];
        *storage = (uint8_t)places[i];
        changes[i] = count > 1 ? total_of(survey) : (Resources){0};
    }
    for (int i = count - 1; i >= 0; i--)
        for (int r = 0; r < RESOURCE_COUNT; r++)
            changes[i].of[r] -= changes[0].of[r];
}

static void survey_lanes(Survey *survey) {
    const Design *design = survey->design;
    Storage places[MOST_STORAGES];
    assert_true(schedule_fill(design, survey->folds, UNLIMITED, &survey->schedule));
    survey->memory_count = 0;
    for (int i = 0; i < design->units.count; i++)
        survey->folds[i] = (Fold){survey->folds[i].lanes};
    for (int i = 0; i < design->units.count; i++) {
        const Unit *unit = design_unit(design, i);
        Fold *fold = &survey->folds[i];
        for (int m = 0; m < unit->memory_count; m++)
            list_places(survey, &fold->storage[m], places,
                        unit_memory_choices(unit, m, fold->lanes, places));
        for (int k = 0; k < unit->operand_count; k++)
            if (unit->operands[k].value.source &&
                survey->schedule.links[unit->operands[k].link].depth)
                list_places(survey, &fold->buffers[k], places,
                            memory_storages(design->target, places));
    }
    survey_places(survey, 0, total_of(survey));
}

static void survey_units(Survey *survey, int index) {
    if (index == survey->design->units.count) {
        survey_lanes(survey);
        return;
    }
    const Unit *unit = design_unit(survey->design, index);
    for (int64_t out = 1; out <= unit->result.length; out++) {
        int64_t fixed =
            unit->leader == unit ? unit->pinned.out : survey->folds[unit->leader->index].lanes.out;
        bool breaks_grain = unit->lanes_grain % out != 0 && out % unit->lanes_grain != 0;
        if ((fixed && out != fixed) || unit->lanes_divide % out != 0 || breaks_grain)
            continue;
        for (int64_t in = 1; in <= max_i64(unit->in_length, 1); in++) {
            if (unit->in_length && unit->pinned.in && in != unit->pinned.in)
                continue;
            for (int k = 0; k <= unit->can_trade; k++) {
                survey->folds[index].lanes = (Lanes){unit->in_length ? in : out, out, k};
                survey_units(survey, index + 1);
            }
        }
    }
}

/* It takes over the estimate's design. */
static Survey survey_of(const Estimate *estimate) {
    Design *design = (Design *)estimate->design;
    Survey survey = {design,
                     clock_of(design->target, 0),
                     JOB_NEW(design->job, OperandCuts, design->units.count * UNIT_MAX_OPERANDS),
                     JOB_NEW(design->job, Fold, design->units.count),
                     estimate->request->options[OPTION_MAX_INTERVAL].integer,
                     .least = {{INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX}}};
    design_set_cuts(design, &survey.clock, survey.no_cuts);
    survey.own = appraisal_new(design);
    assert_true(schedule_new(design, &survey.schedule) && cost_new(design, &survey.cost));
    survey_units(&survey, 0);
    return survey;
}

static void print_layer(Text *text, uint64_t *seed, int layer, int inputs, int outputs) {
    static const char *const types[] = {"Q8.8", "Q8.8", "Q2.2", "Q12.12"};
    static const char *const storages[] = {"auto", "auto", "block", "ultra", "distributed"};
    text_print(text, "{'id':'w%d','op':'constant','type':'%s','shape':[%d,%d]", layer,
               types[draw(seed, 0, 3)], outputs, inputs);
    text_print(text, ",'storage':'%s'", storages[draw(seed, 0, 4)]);
    if (draw(seed, 0, 2) == 0)
        for (int i = 0; i < inputs * outputs; i++)
            text_print(text, "%s%d%s", i ? "," : ",'raw':[", draw(seed, -8, 7),
                       i == inputs * outputs - 1 ? "]" : "");
    text_print(text, "},{'id':'n%d','op':'dense','inputs':['n%d','w%d'],'type':'Q8.8'", layer,
               layer - 1, layer);
    text_print(text, ",'multiplier':'%s'", draw(seed, 0, 3) ? "auto" : "lut");
    if (draw(seed, 0, 5) == 0)
        text_print(text, ",'fold':{'input_parallelism':%d}", draw(seed, 1, inputs));
    text_print(text, "},");
}

/* A convolution, perhaps depthwise, and then an op that pools, reduces or joins its result. */
static const char *random_image_nodes(Job *job, uint64_t seed) {
    static const char *const endings[] = {
        "'op':'max_pool','inputs':['conv'],'window':2", "'op':'argmax','inputs':['conv']",
        "'op':'concat','inputs':['conv','conv']", "'op':'mul','inputs':['conv','conv']"};
    int channels = draw(&seed, 1, 3), groups = draw(&seed, 0, 1) ? channels : 1;
    int filters = groups > 1 ? groups : draw(&seed, 1, 3), side = draw(&seed, 3, 5);
    int padding = draw(&seed, 0, 1);
    return job_format(
        job,
        "{'id':'x','op':'input','type':'Q8.8','shape':[%d,3,%d]},"
        "{'id':'w','op':'constant','type':'Q8.8','shape':[%d,2,2,%d]},"
        "{'id':'conv','op':'conv2d','inputs':['x','w'],'groups':%d,'padding':%d,'type':'Q8.8'},"
        "{'id':'end',%s},{'id':'y','op':'output','inputs':['end']}",
        side, channels, filters, channels / groups, groups, padding, endings[draw(&seed, 0, 3)]);
}

/* Two layers, then a rectifier, neurons, or a sum with the input. */
static const char *random_nodes(Job *job, uint64_t seed) {
    static const char *const endings[] = {"'op':'relu','inputs':['n2']",
                                          "'op':'lif_step','inputs':['n2','k','k']",
                                          "'op':'add','inputs':['n2','n0'],'type':'Q8.8'"};
    int ending = draw(&seed, 0, 2), inputs = draw(&seed, 2, 4), hidden = draw(&seed, 2, 5);
    Text text = {job};
    text_print(&text, "{'id':'n0','op':'input','type':'Q8.8','shape':[%d,%d]},", draw(&seed, 1, 2),
               inputs);
    print_layer(&text, &seed, 1, inputs, hidden);
    print_layer(&text, &seed, 2, hidden, ending == 2 ? inputs : draw(&seed, 1, 3));
    text_print(&text,
               "{'id':'k','op':'constant','type':'Q8.8','raw':127},{'id':'end',%s},"
               "{'id':'y','op':'output','inputs':['end']}",
               endings[ending]);
    return text.bytes;
}

/* Two layers of narrow operands, whose multipliers the planner may trade unless they are pinned.
 * One in four is element-wise. */
static const char *random_narrow_nodes(Job *job, uint64_t seed) {
    static const char *const types[] = {"int8", "uint8", "int8", "int4", "int3"};
    static const char *const multipliers[] = {"auto", "auto", "auto", "auto", "dsp", "lut"};
    int inputs = draw(&seed, 2, 4);
    Text text = {job};
    text_print(&text, "{'id':'n0','op':'input','type':'int8','shape':[%d,%d]},", draw(&seed, 1, 2),
               inputs);
    for (int layer = 1; layer <= 2; layer++) {
        bool is_dense = draw(&seed, 0, 3) > 0;
        int outputs = is_dense ? draw(&seed, 2, 4) : inputs;
        text_print(&text, "{'id':'w%d','op':'constant','type':'%s','shape':[%s%d]},", layer,
                   types[draw(&seed, 0, 4)], is_dense ? job_format(job, "%d,", outputs) : "",
                   inputs);
        text_print(&text, "{'id':'n%d','op':'%s','inputs':['n%d','w%d'],'type':'%s',", layer,
                   is_dense ? "dense" : "mul", layer - 1, layer, types[draw(&seed, 0, 4)]);
        text_print(&text, "'multiplier':'%s'},", multipliers[draw(&seed, 0, 5)]);
        inputs = outputs;
    }
    text_print(&text, "{'id':'y','op':'output','inputs':['n2']}");
    return text.bytes;
}

/* A layer and a sum in a loop, of frames or along a sequence. The output is the sum or the state.
 */
static const char *random_loop_nodes(Job *job, uint64_t seed) {
    int length = draw(&seed, 2, 3), steps = draw(&seed, 1, 3);
    const char *over = steps > 1 && draw(&seed, 0, 2) ? "sequence" : "frames";
    Text text = {job};
    text_print(&text, "{'id':'x','op':'input','type':'Q8.8','shape':[%d,%d]},", steps, length);
    text_print(&text, "{'id':'n0','op':'delay','inputs':['sum'],'type':'Q8.8','shape':[%d,%d],",
               steps, length);
    text_print(&text, "'over':'%s'},", over);
    print_layer(&text, &seed, 1, length, length);
    text_print(&text,
               "{'id':'sum','op':'add','inputs':['x','n1'],'type':'Q8.8'},"
               "{'id':'y','op':'output','inputs':['%s']}",
               draw(&seed, 0, 2) ? "sum" : "n0");
    return text.bytes;
}

static Estimate *plan(Job *job, uint64_t seed, int goal, const char *budget, int64_t interval) {
    return estimate_of(job,
                       "{'target':{'sku':'U250','budget':{%s}},'options':{'minimize':'%s',"
                       "'max_interval_cycles':%" PRId64 ",'max_lut_utilization':1,"
                       "'prefer_uram_above_bits':%d},'graph':{'nodes':[%s]}}",
                       budget, goals[goal], interval, seed % 4 ? 1 << 20 : 0,
                       (seed >= FIRST_LOOP_SEED     ? random_loop_nodes
                        : seed >= FIRST_NARROW_SEED ? random_narrow_nodes
                        : seed % 3                  ? random_nodes
                                                    : random_image_nodes)(job, seed));
}

static void check_goal(const Estimate *estimate, const Survey *survey, int goal, uint64_t seed) {
    const Report *report = &estimate->report;
    int64_t figures[GOAL_COUNT];
    figures_for_goals(&report->total, report->interval_cycles, report->latency_cycles, figures);
    if ((report->fits && report->meets_interval) != survey->exists)
        fail_msg("seed %" PRIu64 ": the plan for the least %s wrongly %s", seed, goals[goal],
                 survey->exists ? "does not fit" : "fits");
    if (!survey->exists)
        return;
    if (figures[goal] != survey->best[goal] || !estimate->folding.is_optimal)
        fail_msg("seed %" PRIu64 ": the least %s is %" PRId64 ", and the plan has %" PRId64
                 " (proven: %d)",
                 seed, goals[goal], survey->best[goal], figures[goal],
                 estimate->folding.is_optimal);
    assert_int_equal(estimate->folding.lower_bound, figures[goal]);
    if (goal == GOAL_INTERVAL)
        assert_int_equal(
            multipliers_of(estimate->design, estimate->folding.folds, figures[GOAL_DSP]),
            survey->fewest_multipliers);
}

static Survey check_goals(Job *job, uint64_t seed, const char *budget, int64_t interval) {
    Survey survey = survey_of(plan(job, seed, GOAL_INTERVAL, budget, interval));
    for (int goal = 0; goal < GOAL_COUNT; goal++)
        check_goal(plan(job, seed, goal, budget, interval), &survey, goal, seed);
    return survey;
}

/* Few blocks, and so few LUTs and registers that some memories need them. */
static const char *draw_every_budget(Job *job, uint64_t *chance, const Survey *open) {
    const int64_t *least = open->least.of;
    int luts = (int)least[RESOURCE_LUT] + draw(chance, 0, 80);
    int ffs = (int)least[RESOURCE_FF] + draw(chance, 0, 300);
    int dsps = (int)least[RESOURCE_DSP] + draw(chance, 0, 4);
    int halves = (int)least[RESOURCE_BRAM] + draw(chance, 0, 2);
    int urams = (int)least[RESOURCE_URAM] + draw(chance, 0, 1);
    return job_format(job, "'lut':%d,'ff':%d,'dsp':%d,'bram_36k':%g,'uram':%d", luts, ffs, dsps,
                      halves / 2.0, urams);
}

/* QORD_PLANNER_SEEDS stands for USUAL_SEEDS, and the other counts follow in proportion. */
static uint64_t count_seeds(int64_t usual) {
    const char *wanted = getenv("QORD_PLANNER_SEEDS");
    return (uint64_t)(wanted ? ceil_div(usual * strtoll(wanted, NULL, 10), USUAL_SEEDS) : usual);
}

static void equals_brute_force_with_each_budget_binding(void **state) {
    uint64_t seeds = count_seeds(USUAL_SEEDS);
    int bound[RESOURCE_COUNT] = {0}, verdicts[2] = {0};
    for (uint64_t seed = FIRST_SEED; seed < FIRST_SEED + seeds; seed++) {
        Job *job = renew_job(state);
        uint64_t chance = seed;
        int64_t interval = seed % 2 ? 1000 : draw(&chance, 4, 16) * (seed % 3 ? 1 : 8);
        Survey open = check_goals(job, seed, "", interval);
        for (int r = 0; open.exists && r < RESOURCE_COUNT; r++) {
            int least = (int)open.least.of[r], most = (int)open.quickest.of[r];
            int cap = draw(&chance, least, max_int(least, (least + most) / 2));
            const char *budget =
                job_format(job, "'%s':%g", resource_names[r], resource_amount(r, cap));
            Survey held = check_goals(job, seed, budget, interval);
            bound[r] += held.exists && held.best[GOAL_INTERVAL] > open.best[GOAL_INTERVAL];
        }
        verdicts[check_goals(job, seed, draw_every_budget(job, &chance, &open), interval).exists]++;
    }
    assert_true(verdicts[false] > 0 && verdicts[true] > 0);
    for (int r = 0; r < RESOURCE_COUNT; r++)
        assert_true(bound[r] > 0);
}

/* Too few DSPs for the fastest plan, and too few LUTs to do without them. */
static void divides_multipliers_as_brute_force_does(void **state) {
    uint64_t seeds = count_seeds(USUAL_NARROW_SEEDS);
    int trades = 0;
    for (uint64_t seed = FIRST_NARROW_SEED; seed < FIRST_NARROW_SEED + seeds; seed++) {
        Job *job = renew_job(state);
        uint64_t chance = seed;
        int64_t interval = seed % 2 ? 1000 : draw(&chance, 4, 12);
        Survey open = check_goals(job, seed, "", interval);
        int dsps = (int)open.least.of[RESOURCE_DSP] + draw(&chance, 0, 4);
        int luts = (int)open.least.of[RESOURCE_LUT] + draw(&chance, 50, 600);
        const char *budget = job_format(job, "'dsp':%d,'lut':%d", dsps, luts);
        check_goals(job, seed, budget, interval);
        const Estimate *held = plan(job, seed, GOAL_INTERVAL, budget, interval);
        for (int i = 0; i < held->design->units.count; i++)
            trades += held->folding.folds[i].lanes.is_traded;
    }
    assert_true(trades > 0);
}

/* With an interval that only the fastest lanes meet, one that none does, and too few DSPs. */
static void plans_loops_as_brute_force_does(void **state) {
    uint64_t seeds = count_seeds(USUAL_LOOP_SEEDS);
    int slowed = 0;
    for (uint64_t seed = FIRST_LOOP_SEED; seed < FIRST_LOOP_SEED + seeds; seed++) {
        Job *job = renew_job(state);
        uint64_t chance = seed;
        Survey open = check_goals(job, seed, "", 1000);
        int64_t fastest = open.best[GOAL_INTERVAL];
        assert_true(plan(job, seed, GOAL_INTERVAL, "", 1000)->report.critical_loop.count >= 3);
        assert_true(check_goals(job, seed, "", fastest).exists);
        assert_false(check_goals(job, seed, "", fastest - 1).exists);
        Survey held = check_goals(job, seed, draw_every_budget(job, &chance, &open),
                                  seed % 2 ? 1000 : 2 * fastest);
        slowed += held.exists && held.best[GOAL_INTERVAL] > fastest;
    }
    assert_true(slowed > 0);
}

static void claims_no_proof_that_it_lacks(void **state) {
    const Estimate *estimate = estimate_of(
        *state, "{'target':'ZU3EG','options':{'minimize':'lut','max_interval_cycles':5000,"
                "'search_effort':0.01},'graph':{'nodes':["
                "{'id':'x','op':'input','type':'Q8.8','shape':[500]},"
                "{'id':'w','op':'constant','type':'Q8.8','shape':[300,500]},"
                "{'id':'fc','op':'dense','inputs':['x','w'],'type':'Q8.8'},"
                "{'id':'y','op':'output','inputs':['fc']}]}}");
    assert_true(estimate->report.fits);
    assert_false(estimate->folding.is_optimal);
    assert_true(estimate->folding.lower_bound < estimate->report.total.of[RESOURCE_LUT]);
}

/* Each lane of the product is one DSP, so the budget alone sets the interval. */
static void plans_a_row_of_millions(void **state) {
    enum { LENGTH = 1920 * 1080 * 3, DSPS = 1200 };
    const Estimate *estimate =
        estimate_of(*state,
                    "{'target':{'sku':'U250','budget':{'dsp':%d}},'graph':{'nodes':["
                    "{'id':'a','op':'input','type':'Q8.8','shape':[%d]},"
                    "{'id':'b','op':'input','type':'Q8.8','shape':[%d]},"
                    "{'id':'product','op':'mul','inputs':['a','b'],'type':'Q8.8'},"
                    "{'id':'y','op':'output','inputs':['product']}]}}",
                    DSPS, LENGTH, LENGTH);
    assert_true(estimate->report.fits);
    assert_int_equal(estimate->report.interval_cycles, LENGTH / DSPS);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(equals_brute_force_with_each_budget_binding),
                                       JOB_TEST(divides_multipliers_as_brute_force_does),
                                       JOB_TEST(plans_loops_as_brute_force_does),
                                       JOB_TEST(claims_no_proof_that_it_lacks),
                                       JOB_TEST(plans_a_row_of_millions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
