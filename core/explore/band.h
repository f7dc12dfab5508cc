/* A band is a run of perfectly nested loops. They may trade places and be tiled, and the innermost
 * that stays a loop may be pipelined.
 *
 * A loop's factor is how many of its iterations run side by side. Tiled, the loop steps over whole
 * tiles, and a loop over one tile stands inside all others of the band, fully unrolled. Untiled, it
 * is an `unroll` where the loop stands. */
#ifndef QORD_EXPLORE_BAND_H
#define QORD_EXPLORE_BAND_H

#include "explore/dependence.h"
#include "explore/knobs.h"

typedef struct {
    uint8_t at[BAND_MAX_LOOPS]; /* outermost first: indices in Band.loops */
} Order;

typedef struct Band {
    const struct Band *outer; /* may be NULL */
    const Loop *loops[BAND_MAX_LOOPS];
    const char *offsets[BAND_MAX_LOOPS]; /* a free variable's name, where the loop can be tiled */
    int count;
    bool is_possible[BAND_MAX_VECTORS];
    Order *orders; /* the legal ones, the written one first */
    int order_count;
    int factor_knob; /* the first loop's; the others' follow */
    int order_knob, untiled_knob, ii_knob;
} Band;

/* What the knobs make of a band. */
typedef struct {
    Order order;
    int64_t factors[BAND_MAX_LOOPS];
    bool is_full[BAND_MAX_LOOPS], is_tiled[BAND_MAX_LOOPS];
    bool is_reordered;
    int64_t ii;    /* 0 for no pipeline */
    int pipelined; /* the index of the loop that takes it, or -1 */
} BandPlan;

/* Adds the band that starts at this loop, and its knobs. */
Band *band_new(Analysis *analysis, Knobs *knobs, const Function *function, const Loop *first);
/* The loops as they stand, with no directives. */
BandPlan band_plain_plan(const Band *band);
/* False where the tiling would break a dependence. */
bool band_plan(const Band *band, const Settings *settings, BandPlan *plan);
/* Such as "i k/4 j/8 II=1" when tiled, or "i k j*8" when unrolled in place. */
void band_describe(const Band *band, const BandPlan *plan, Text *label);

/* A target II, or 0 for no pipeline. Returns its index. */
int knobs_add_ii(Knobs *knobs, KnobKind kind);

/* The most that it makes, wherever its bounds move. */
static inline int64_t loop_most_trips(const Loop *loop) {
    return (loop->high - loop->low) / max_i64(loop->step, -loop->step) + 1;
}

#endif
