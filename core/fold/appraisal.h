/* A plan's schedule and cost, kept so that the same folds are not worked out twice running. */
#ifndef QORD_FOLD_APPRAISAL_H
#define QORD_FOLD_APPRAISAL_H

#include "hardware/cost.h"

typedef struct {
    const Design *design;
    Fold *folds; /* by unit index. No unit has lanes until the first is made. */
    Schedule schedule;
    DesignCost cost;
} Appraisal;

/* Its memory is all taken here, so it outlasts any later rewinding of the arena. */
Appraisal *appraisal_new(const Design *design);
bool appraise(Appraisal *appraisal, const Fold *folds);

#endif
