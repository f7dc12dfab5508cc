/* Pareto local search: takes a point of the front, turns a few knobs, and offers the result. The
 * random numbers have a fixed seed, so a request always takes the same walk. */
#include "explore/thin.h"
#include "explore/tour.h"

/* Each parent gets the same work, so that small designs are not crowded out by large ones. The walk
 * ends early once the front has stood still for long enough. */
enum {
    MOST_CHILDREN = 32,
    PARENT_WORK = 3000,
    WORK_FOR_EACH_PATIENT_VISIT = 500,
    POINTS_FOR_EACH_WORK = 128
};

typedef struct {
    Tour *tour;
    uint64_t state;
    int *live; /* the knobs that can be turned in the design in hand */
    int live_count;
} Wanderer;

/* Knuth's MMIX generator, of which only the high bits are good. */
static int pick(Wanderer *wanderer, int count) {
    wanderer->state = wanderer->state * 6364136223846793005U + 1442695040888963407U;
    return (int)((wanderer->state >> 33) % (uint64_t)count);
}

/* The best by some figure among the points that are no slower than a random one, so that effort
 * goes to the edges of the front. One time in four, it is the fastest. */
static const int64_t *pick_design(Wanderer *wanderer) {
    Tour *tour = wanderer->tour;
    const Front *front = &tour->front;
    const ParetoPoint *best = &front->points[pick(wanderer, front->count)];
    int64_t interval_cycles = best->headline.interval_cycles;
    int figure = pick(wanderer, 4) ? pick(wanderer, FIGURE_COUNT + 2) : FIGURE_INTERVAL;
    for (int i = 0; figure < FIGURE_COUNT && i < front->count; i++)
        if (front->points[i].headline.interval_cycles <= interval_cycles &&
            headline_precedes(&front->points[i].headline, &best->headline, figure))
            best = &front->points[i];
    tour->work += front->count / POINTS_FOR_EACH_WORK;
    return tour->designs.items[best->index];
}

static void list_live_knobs(Wanderer *wanderer) {
    const Tour *tour = wanderer->tour;
    design_space_settle(tour->space, &tour->settings);
    wanderer->live_count = 0;
    for (int i = 0; i < design_space_size(tour->space); i++)
        if (tour->settings.is_live[i] && knob_at(&tour->space->knobs, i)->count > 1)
            wanderer->live[wanderer->live_count++] = i;
}

/* Partitions follow the loops by themselves, so they are turned less often. */
static int pick_knob(Wanderer *wanderer) {
    int at = pick(wanderer, wanderer->live_count);
    if (knob_at(&wanderer->tour->space->knobs, wanderer->live[at])->kind == KNOB_BANKS)
        at = pick(wanderer, wanderer->live_count);
    return at;
}

static void turn(Wanderer *wanderer, int at, int places) {
    const Tour *tour = wanderer->tour;
    int index = wanderer->live[at];
    int64_t *value = &tour->settings.values[index];
    *value = knob_step(knob_at(&tour->space->knobs, index), *value, places);
}

/* Stages that are equally slow gain nothing unless they all speed up. */
static void turn_alike(Wanderer *wanderer, int at, int places) {
    const Knobs *knobs = &wanderer->tour->space->knobs;
    KnobKind kind = knob_at(knobs, wanderer->live[at])->kind;
    for (int i = 0; i < wanderer->live_count; i++)
        if (knob_at(knobs, wanderer->live[i])->kind == kind && pick(wanderer, 3))
            turn(wanderer, i, places);
}

static void vary(Wanderer *wanderer, const int64_t *other) {
    const Tour *tour = wanderer->tour;
    int64_t *values = tour->settings.values;
    int at = pick_knob(wanderer), index = wanderer->live[at], way = pick(wanderer, 2) ? 1 : -1;
    const Knob *knob = knob_at(&tour->space->knobs, index);
    switch (pick(wanderer, 10)) {
    case 0:
    case 1:
        values[index] = knob->values[pick(wanderer, knob->count)];
        break;
    case 2:
        turn_alike(wanderer, at, way);
        break;
    case 3: /* a run of knobs from another point */
        for (int end = at + pick(wanderer, wanderer->live_count - at); at <= end; at++)
            values[wanderer->live[at]] = other[wanderer->live[at]];
        break;
    case 4: /* a trade with the next knob, such as a layer's inputs for its outputs */
        turn(wanderer, at, way);
        turn(wanderer, (at + 1) % wanderer->live_count, -way);
        break;
    case 5: /* partitions as the loops need them again */
        for (int i = 0; i < design_space_size(tour->space); i++)
            values[i] = knob_at(&tour->space->knobs, i)->kind == KNOB_BANKS ? 0 : values[i];
        turn(wanderer, at, way);
        break;
    default:
        turn(wanderer, at, way * (1 + pick(wanderer, 3) / 2));
    }
}

void tour_wander(Tour *tour) {
    int size = design_space_size(tour->space);
    Wanderer wanderer = {tour, .live = JOB_NEW(tour->job, int, size)};
    int64_t patience = tour->work_limit / WORK_FOR_EACH_PATIENT_VISIT, visits = 0, last_gain = 0;
    while (wanderer.live && tour_goes_on(tour) && visits < 2 * last_gain + patience) {
        int64_t enough = tour->work + PARENT_WORK;
        int known = tour->designs.count;
        /* Until something fits, the walk goes on from the emptiest design. */
        const int64_t *parent = tour->front.count ? pick_design(&wanderer) : tour->nearest_design;
        const int64_t *other = tour->front.count ? pick_design(&wanderer) : parent;
        for (int child = 0; child < MOST_CHILDREN && tour->work < enough; child++, visits++) {
            tour_load(tour, parent);
            do {
                list_live_knobs(&wanderer);
                if (wanderer.live_count)
                    vary(&wanderer, other);
            } while (pick(&wanderer, 5) < 2);
            tour_visit(tour);
        }
        last_gain = tour->designs.count > known ? visits : last_gain;
    }
}
