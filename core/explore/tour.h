/* The state that the steps of a search share: what has been tried, and the front so far. */
#ifndef QORD_EXPLORE_TOUR_H
#define QORD_EXPLORE_TOUR_H

#include "base/map.h"
#include "explore/space.h"

typedef struct {
    Job *job;
    DesignSpace *space;
    Front front;       /* a point's index is in `designs` */
    List designs;      /* of rows of knob values */
    Map tried;         /* of Trial, by a hash of the values */
    Settings settings; /* the design in hand */
    int64_t work, work_limit;
    int64_t evaluated;
    bool has_left_out; /* a design was too large to estimate, or the front outgrew its room */
    Headline nearest;  /* the design whose fullest resource is least full */
    int64_t *nearest_design;
} Tour;

static inline bool tour_goes_on(Tour *tour) {
    return tour->work < tour->work_limit && job_alive(tour->job);
}

/* Settles the design in hand, estimates it unless that has been done, and offers it to the front.
 * NULL for one that is illegal or has no estimate. */
const Headline *tour_visit(Tour *tour);
/* Takes a design in hand, or copies out the one that is. */
void tour_load(Tour *tour, const int64_t *values);
void tour_save(const Tour *tour, int64_t *values);

/* The steps, in order. Each stops at the work limit. */
void tour_seed_foldings(Tour *tour);
void tour_seed_kernels(Tour *tour);
/* Visits every design, if there are few enough. Returns whether it did. */
bool tour_enumerate(Tour *tour);
/* Varies the points of the front. */
void tour_wander(Tour *tour);

/* The largest share of a budget that the design takes, and of which resource. */
double headline_fullness(const Headline *headline, const Target *target, Resource *fullest);

#endif
