/* The least weighted cost of a space, by dynamic programming over its forest. Links outside the
 * forest count as free, so it is a lower bound on every plan, and exact for a chain. */
#ifndef QORD_FOLD_GUIDE_H
#define QORD_FOLD_GUIDE_H

#include "fold/space.h"

typedef struct {
    Score weights;
    double bound;
    double **subtrees; /* [variable][choice]: its own cost, and the least of all that feeds it */
    double **shares;   /* [variable][its parent's choice]: its part in that. A root has one. */
} Guide;

typedef struct {
    double key;
    int index;
} Ranked;

void sort_ranked(Ranked *ranked, int count);

bool guide_new(const Space *space, Guide *guide);
/* Adds the links that it costed to `*work`. */
bool guide_solve(Guide *guide, const Space *space, Score weights, int64_t *work);

/* For each width of a variable, what its exits cost, given the `picks` of later variables. */
Score *exit_scores(const Space *space, int variable, const int *picks, int64_t *work);
/* How much a guide's bound rises when a variable takes a choice whose exits cost `exits`. */
double guide_rise(const Guide *guide, const Space *space, int variable, const int *picks,
                  int choice, const Score *exits);
/* Picks the choice that the guide likes best for each variable in turn, readers first. */
bool guide_pick(const Guide *guide, const Space *space, int *picks, int64_t *work);

#endif
