/* Picks the points that best stand for a front. */
#ifndef QORD_EXPLORE_THIN_H
#define QORD_EXPLORE_THIN_H

#include "explore/pareto.h"

/* In the order that their extremes are kept. */
enum {
    FIGURE_INTERVAL,
    FIGURE_DSP,
    FIGURE_LUT,
    FIGURE_LATENCY,
    FIGURE_BRAM,
    FIGURE_FF,
    FIGURE_URAM,
    FIGURE_COUNT
};

/* By that figure, and then by all of them in their order. Both designs have the same clock. */
bool headline_precedes(const Headline *a, const Headline *b, int figure);

/* Keeps the least in each figure. Then it spreads the rest of `count` over the points with the
 * fewest DSPs or LUTs for their interval, and only after those over the others. */
bool front_thin(Job *job, Front *front, int count);

#endif
