#include "fold/appraisal.h"

#include <string.h>

Appraisal *appraisal_new(const Design *design) {
    Appraisal *appraisal = JOB_NEW(design->job, Appraisal, 1);
    if (!appraisal)
        return NULL;
    appraisal->design = design;
    appraisal->folds = JOB_NEW(design->job, Fold, design->units.count);
    return schedule_new(design, &appraisal->schedule) && cost_new(design, &appraisal->cost) &&
                   appraisal->folds
               ? appraisal
               : NULL;
}

static bool folds_equal(const Fold *a, const Fold *b, int count) {
    for (int i = 0; i < count; i++)
        if (!lanes_equal(a[i].lanes, b[i].lanes) ||
            memcmp(a[i].storage, b[i].storage, sizeof a[i].storage) != 0)
            return false;
    return true;
}

bool appraise(Appraisal *appraisal, const Fold *folds) {
    const Design *design = appraisal->design;
    if (folds_equal(appraisal->folds, folds, design->units.count))
        return !job_failed(design->job);
    memcpy(appraisal->folds, folds, (size_t)design->units.count * sizeof *folds);
    if (!schedule_fill(design, folds, &appraisal->schedule))
        return false;
    cost_fill(design, folds, &appraisal->schedule, &appraisal->cost);
    return true;
}
