/* Good designs to start from, spread from the slowest to the fastest. */
#include <math.h>

#include "explore/tour.h"

enum { MOST_RUNGS = 256, LONGEST_STRIDE = 2 };
/* Planning for latency can take this many times as long as for the two ends together. */
enum { LATENCY_COST = 8 };
/* A smaller step is not worth the resources that it takes from another nest. */
static const double least_gain = 0.98;

static const Headline *plan(Tour *tour, Goal goal, int64_t max_interval_cycles) {
    tour->work += design_space_plan(tour->space, goal, max_interval_cycles, &tour->settings);
    return tour_visit(tour);
}

/* 1/2, 1/4, 3/4, 1/8 and so on: wherever it stops, the steps so far are evenly spread. */
static double halving_step(int step) {
    double fraction = 0;
    for (int bit = 0; step >> bit; bit++)
        fraction += ldexp(step >> bit & 1, -bit - 1);
    return fraction;
}

void tour_seed_foldings(Tour *tour) {
    static const Goal savings[] = {GOAL_DSP, GOAL_LUT, GOAL_BRAM};
    int64_t slowest = min_i64(tour->space->foldings.slowest_cycles,
                              tour->space->request.options[OPTION_MAX_INTERVAL].integer);
    const Headline *fastest = plan(tour, GOAL_INTERVAL, slowest);
    plan(tour, GOAL_DSP, slowest);
    if (!fastest || !fastest->fits || !tour_goes_on(tour))
        return;
    if (tour->work < tour->work_limit / LATENCY_COST)
        plan(tour, GOAL_LATENCY, slowest);
    double ratio = (double)fastest->interval_cycles / (double)slowest;
    for (int rung = 0; rung < MOST_RUNGS && (double)rung <= 2 / ratio; rung++)
        for (size_t i = 0; i < COUNT_OF(savings) && tour_goes_on(tour); i++)
            /* The fewest DSPs follow the interval most closely, so they get the finest ladder. */
            if (i == 0 || rung < MOST_RUNGS / 8)
                plan(tour, savings[i], llround((double)slowest * pow(ratio, halving_step(rung))));
}

/* A design that fits is ahead of one that does not, and of those the emptier is. */
static bool is_ahead(const Tour *tour, const Headline *a, const Headline *b) {
    const Target *target = &tour->space->request.target;
    Resource fullest;
    if (!a || !b)
        return a != NULL;
    if (!a->fits || !b->fits)
        return headline_fullness(a, target, &fullest) < headline_fullness(b, target, &fullest);
    return (double)a->interval_cycles < least_gain * (double)b->interval_cycles ||
           (a->interval_cycles == b->interval_cycles &&
            (double)a->latency_cycles < least_gain * (double)b->latency_cycles);
}

/* Raises one factor after another by a step, for as long as that gains. Taking turns keeps the
 * nests of a kernel in balance. */
static void climb(Tour *tour, int64_t *best) {
    const Knobs *knobs = &tour->space->knobs;
    const Headline *reached = tour_visit(tour);
    tour_save(tour, best);
    for (bool has_gained = reached != NULL; has_gained;) {
        has_gained = false;
        for (int i = knobs->items.count - 1; i >= 0; i--)
            for (int stride = 1; knob_at(knobs, i)->kind == KNOB_FACTOR &&
                                 stride <= LONGEST_STRIDE && tour_goes_on(tour);
                 stride++) {
                tour_load(tour, best);
                tour->settings.values[i] = knob_step(knob_at(knobs, i), best[i], stride);
                const Headline *next = tour_visit(tour);
                if (!is_ahead(tour, next, reached))
                    continue;
                tour_save(tour, best);
                reached = next;
                has_gained = true;
                break;
            }
    }
}

typedef enum { START_PLAIN, START_PIPELINED, START_INNERMOST_UNROLLED } Start;

static bool holds_bands(const List *bands, int at) {
    return at + 1 < bands->count && ((const Band *)bands->items[at + 1])->outer == bands->items[at];
}

/* Pipelines the innermost loops, or those right around them. */
static void start_function(Tour *tour, const List *bands, int order, Start start) {
    int64_t *values = tour->settings.values;
    for (int k = 0; k < bands->count; k++) {
        const Band *band = bands->items[k];
        values[band->order_knob] = order % band->order_count;
        if (start == START_PLAIN || holds_bands(bands, k))
            continue;
        values[band->ii_knob] = 1;
        int knob = band->factor_knob + band->orders[values[band->order_knob]].at[band->count - 1];
        const Knob *factors = knob_at(&tour->space->knobs, knob);
        if (start == START_INNERMOST_UNROLLED && band->count > 1)
            values[knob] = factors->values[factors->count - 1];
        else if (start == START_INNERMOST_UNROLLED && band->outer)
            values[band->outer->ii_knob] = 1;
    }
}

/* False when no kernel has that form, or no band of it has that order. */
static bool start_from(Tour *tour, int form_index, int order, Start start) {
    const DesignSpace *space = tour->space;
    bool is_new = false;
    for (int i = 0; i < design_space_size(space); i++)
        tour->settings.values[i] = knob_at(&space->knobs, i)->values[0];
    for (int i = 0; i < space->kernels.count; i++) {
        const KernelSpace *kernel = space->kernels.items[i];
        int own = min_int(form_index, kernel->form_count - 1);
        tour->settings.values[kernel->form_knob] = own + 1;
        for (int f = 0; own >= 0 && f < kernel->written->function_count; f++) {
            const List *bands = &kernel->forms[own].functions[f].bands;
            start_function(tour, bands, order, start);
            is_new |= own == form_index && order == 0;
            for (int k = 0; k < bands->count; k++)
                is_new |= own == form_index && order < ((const Band *)bands->items[k])->order_count;
        }
    }
    return is_new;
}

typedef struct {
    int form, order;
    Start start;
    const Headline *headline;
} Foothold;

/* Estimates each form in each order, with up to half of the work. */
static List find_footholds(Tour *tour) {
    List footholds = {0};
    bool has_order = true;
    for (int order = 0; has_order; order++) {
        has_order = false;
        for (int form = 0; form < KERNEL_MAX_FORMS; form++)
            for (Start start = START_PIPELINED; start <= START_INNERMOST_UNROLLED; start++) {
                Foothold *foothold = JOB_NEW(tour->job, Foothold, 1);
                if (!foothold || !job_alive(tour->job) || 2 * tour->work > tour->work_limit)
                    return footholds;
                if (!start_from(tour, form, order, start))
                    continue;
                *foothold = (Foothold){form, order, start, tour_visit(tour)};
                has_order = list_append(tour->job, &footholds, foothold);
            }
    }
    return footholds;
}

void tour_seed_kernels(Tour *tour) {
    int64_t *best = JOB_NEW(tour->job, int64_t, design_space_size(tour->space));
    if (!best)
        return;
    tour_visit(tour);
    start_from(tour, 0, 0, START_PLAIN);
    tour_visit(tour);
    List footholds = find_footholds(tour);
    while (footholds.count && tour_goes_on(tour)) {
        int at = 0;
        for (int i = 1; i < footholds.count; i++)
            if (is_ahead(tour, ((const Foothold *)footholds.items[i])->headline,
                         ((const Foothold *)footholds.items[at])->headline))
                at = i;
        const Foothold *highest = footholds.items[at];
        footholds.items[at] = footholds.items[--footholds.count];
        start_from(tour, highest->form, highest->order, highest->start);
        climb(tour, best);
    }
}
