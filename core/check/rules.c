#include "check/rules.h"

#include <math.h>

#include "codec/writer.h"

const Figure qord_check_figures[] = {
    {"lut", "LUT", "lut_estimated", "lut_budget"},
    {"ff", "FF", "ff_estimated", "ff_budget"},
    {"dsp", "DSP", "dsp_estimated", "dsp_budget"},
    {"bram_36k", "BRAM36", "bram_36k_estimated", "bram_36k_budget"},
    {"uram", "URAM", "uram_estimated", "uram_budget"},
    {"latency_cycles", "Latency", "latency_cycles"},
    {"interval_cycles", "Interval", "interval_cycles"},
    {0},
};

enum { LATENCY = RESOURCE_COUNT, INTERVAL, FIGURE_COUNT };

static bool verify_amount(Job *job, const Field *field) {
    return !field->json || json_is_null(field->json) ||
           (json_is_number(field->json) && json_number_value(field->json) >= 0) ||
           refuse_field(job, field, "a number, 0 or more");
}

/* One amount for all resources, or an object of amounts for the first `count` figures. */
static bool verify_amounts(Job *job, const Field *rules, const char *rule, int count) {
    Field field = field_of(rules->json, &rules->place, rule);
    const char *names[FIGURE_COUNT + 1] = {0};
    if (!json_is_object(field.json))
        return verify_amount(job, &field);
    for (int i = 0; i < count; i++) {
        names[i] = qord_check_figures[i].name;
        Field amount = field_of(field.json, &field.place, names[i]);
        if (!verify_amount(job, &amount))
            return false;
    }
    return check_keys(job, field.json, &field.place, names, NULL);
}

bool rules_verify(Job *job, const Field *rules) {
    static const char *const names[] = {"fits",
                                        "meets_timing",
                                        "max_utilization_percent",
                                        "max_growth_percent",
                                        "growth_allowance",
                                        "max_latency_cycles",
                                        "max_interval_cycles",
                                        NULL};
    if (rules->json && !json_is_object(rules->json))
        return refuse_field(job, rules, "an object such as {\"max_growth_percent\": 5}");
    Field fits = field_of(rules->json, &rules->place, "fits"),
          timing = field_of(rules->json, &rules->place, "meets_timing"),
          latency = field_of(rules->json, &rules->place, "max_latency_cycles"),
          interval = field_of(rules->json, &rules->place, "max_interval_cycles");
    bool flag;
    return check_keys(job, rules->json, &rules->place, names, NULL) &&
           read_flag(job, &fits, &flag) && read_flag(job, &timing, &flag) &&
           verify_amounts(job, rules, "max_utilization_percent", RESOURCE_COUNT) &&
           verify_amounts(job, rules, "max_growth_percent", FIGURE_COUNT) &&
           verify_amounts(job, rules, "growth_allowance", FIGURE_COUNT) &&
           verify_amount(job, &latency) && verify_amount(job, &interval);
}

typedef struct {
    Job *job;
    const json_t *rules, *report, *baseline;
    json_t *results, *reasons;
} Trial;

typedef enum { FAILED, PASSED, SKIPPED } Outcome;

PRINTF_LIKE(5)
static void record(const Trial *trial, const char *rule, const Figure *figure, Outcome outcome,
                   const char *format, ...) {
    static const char *const outcomes[] = {"fail", "pass", "skipped"};
    va_list list;
    va_start(list, format);
    const char *message = job_vformat(trial->job, format, list);
    va_end(list);
    push(trial->job, trial->results,
         json_pack("{s:s, s:s?, s:s, s:s}", "rule", rule, "figure", figure ? figure->name : NULL,
                   "status", outcomes[outcome], "message", message));
    if (outcome == FAILED)
        push(trial->job, trial->reasons, json_string(message));
}

/* False where the rule sets none for this figure. */
static bool find_limit(const Trial *trial, const char *rule, const Figure *figure, double *limit) {
    const json_t *given = json_object_get(trial->rules, rule);
    if (json_is_object(given))
        given = json_object_get(given, figure->name);
    else if (!figure->budget)
        given = NULL;
    *limit = json_number_value(given);
    return json_is_number(given);
}

/* One division, so that a share that is exactly at a limit such as 2.3 compares as equal to it. */
static double percent(double part, double whole) {
    return 100 * part / whole;
}

static void try_fit(const Trial *trial) {
    const json_t *report = trial->report;
    const char *target = text_of(report, "target_name");
    if (json_is_false(json_object_get(trial->rules, "fits")))
        return;
    if (json_is_true(json_object_get(report, "fits")))
        record(trial, "fits", NULL, PASSED, "The design fits %s", target);
    for (const Figure *figure = qord_check_figures; figure->budget; figure++) {
        const json_t *budget = json_object_get(report, figure->budget);
        double used = number_of(report, figure->used);
        if (json_is_number(budget) && used > json_number_value(budget))
            record(trial, "fits", figure, FAILED, "%s does not fit %s: %.15g of %.15g",
                   figure->label, target, used, json_number_value(budget));
    }
}

static void try_timing(const Trial *trial) {
    const json_t *report = trial->report;
    bool is_met = json_is_true(json_object_get(report, "meets_timing"));
    if (json_is_true(json_object_get(trial->rules, "meets_timing")))
        record(trial, "meets_timing", NULL, is_met ? PASSED : FAILED,
               "The critical path of %g ns %s timing at %g MHz",
               number_of(report, "critical_path_estimate_ns"), is_met ? "meets" : "misses",
               number_of(report, "clock_mhz"));
}

static void try_utilization(const Trial *trial, const Figure *figure) {
    const char *rule = "max_utilization_percent";
    double limit, used = number_of(trial->report, figure->used);
    if (!find_limit(trial, rule, figure, &limit))
        return;
    const json_t *budget = json_object_get(trial->report, figure->budget);
    double whole = json_number_value(budget);
    if (!json_is_number(budget))
        record(trial, rule, figure, SKIPPED, "%s has no budget on this target", figure->label);
    else if (whole == 0)
        record(trial, rule, figure, used > 0 ? FAILED : PASSED, "%s uses %.15g of a budget of 0",
               figure->label, used);
    else
        record(trial, rule, figure, percent(used, whole) > limit ? FAILED : PASSED,
               "%s uses %.15g of %.15g, or %.2f%%; the limit is %g%%", figure->label, used, whole,
               percent(used, whole), limit);
}

static void try_growth(const Trial *trial, const Figure *figure) {
    const char *rule = "max_growth_percent";
    double limit, allowance, before = number_of(trial->baseline, figure->used),
                             now = number_of(trial->report, figure->used);
    if (!find_limit(trial, rule, figure, &limit))
        return;
    find_limit(trial, "growth_allowance", figure, &allowance);
    if (!trial->baseline)
        record(trial, rule, figure, SKIPPED, "%s has no baseline to grow from", figure->label);
    else if (now <= before)
        record(trial, rule, figure, PASSED, "%s did not grow: from %.15g to %.15g", figure->label,
               before, now);
    else if (now - before <= allowance)
        record(trial, rule, figure, PASSED,
               "%s grew from %.15g to %.15g, within the allowance of %.15g", figure->label, before,
               now, allowance);
    else if (before == 0)
        record(trial, rule, figure, FAILED,
               "%s grew from 0 to %.15g, which only a growth_allowance permits", figure->label,
               now);
    else
        record(trial, rule, figure, percent(now - before, before) > limit ? FAILED : PASSED,
               "%s grew from %.15g to %.15g, by %.2f%%; the limit is %g%%", figure->label, before,
               now, percent(now - before, before), limit);
}

/* False where the rule is not given. */
static bool try_cycles(const Trial *trial, const char *rule, const Figure *figure) {
    double cycles = number_of(trial->report, figure->used), limit = number_of(trial->rules, rule);
    bool is_given = json_is_number(json_object_get(trial->rules, rule));
    if (is_given)
        record(trial, rule, figure, cycles > limit ? FAILED : PASSED,
               "%s is %.15g cycles; the limit is %.15g", figure->label, cycles, limit);
    return is_given;
}

static void put_change(const Trial *trial, json_t *check) {
    json_t *delta = trial->baseline ? json_object() : json_null();
    json_t *growth = trial->baseline ? json_object() : json_null();
    for (const Figure *figure = qord_check_figures; trial->baseline && figure->name; figure++) {
        double before = number_of(trial->baseline, figure->used);
        double change = number_of(trial->report, figure->used) - before;
        put(trial->job, delta, figure->name, number_json(change));
        put(trial->job, growth, figure->name,
            before > 0   ? number_json(round(100 * percent(change, before)) / 100)
            : change > 0 ? json_null()
                         : json_integer(0));
    }
    put(trial->job, check, "delta", delta);
    put(trial->job, check, "growth_percent", growth);
}

void rules_apply(Job *job, const json_t *rules, const json_t *report, const json_t *baseline,
                 json_t *check) {
    const Trial trial = {job, rules, report, baseline, json_array(), json_array()};
    const Figure *interval = &qord_check_figures[INTERVAL];
    try_fit(&trial);
    try_timing(&trial);
    for (const Figure *figure = qord_check_figures; figure->budget; figure++)
        try_utilization(&trial, figure);
    for (const Figure *figure = qord_check_figures; figure->name; figure++)
        try_growth(&trial, figure);
    try_cycles(&trial, "max_latency_cycles", &qord_check_figures[LATENCY]);
    if (!try_cycles(&trial, "max_interval_cycles", interval) &&
        json_is_false(json_object_get(report, "meets_interval")))
        record(&trial, "max_interval_cycles", interval, FAILED,
               "Interval is %.15g cycles, over what the request's options ask for",
               number_of(report, interval->used));

    put(job, check, "status", json_string(json_array_size(trial.reasons) ? "fail" : "pass"));
    put(job, check, "reasons", trial.reasons);
    put(job, check, "results", trial.results);
    put_change(&trial, check);
}
