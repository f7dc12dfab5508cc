/* Finds the best plan of a space within caps, by branch and bound. */
#ifndef QORD_FOLD_SEARCH_H
#define QORD_FOLD_SEARCH_H

#include "fold/space.h"

/* A whole plan, with its figures as the report would give them. */
typedef struct {
    bool exists;
    Fold *folds; /* by unit index */
    Score score;
    int64_t interval_cycles;
} Plan;

typedef struct {
    Score weights;
    Score caps;
    double least_gain;  /* a plan that is better by less than this is not worth finding */
    int64_t work_limit; /* in links costed; the first bound and its plan are always worked out */
} Problem;

typedef struct {
    int64_t work;
    double bound; /* no plan of the space costs less, by the problem's weights */
} Findings;

/* Replaces `best` with a better plan, where it finds one. One that exists must be within the
 * caps. Returns whether the space is proven to hold nothing better. */
bool search_improve(const Space *space, const Problem *problem, Plan *best, Findings *findings);
/* Whether a space with that bound can hold nothing that is worth finding. */
bool search_is_needless(const Problem *problem, const Plan *best, double bound);
/* Finds a plan whose worst share of a cap is low, for when none is within them. */
bool search_nearest(const Space *space, const Score *caps, const Score *ties, Plan *best);

#endif
