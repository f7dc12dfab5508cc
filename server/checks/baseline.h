/* The report that a check is compared with. */
#ifndef QORD_CHECKS_BASELINE_H
#define QORD_CHECKS_BASELINE_H

#include "checks/measure.h"
#include "store/checks.h"

/* Empty when zeroed, which is how it stays while the branch has no passing check. */
typedef struct {
    json_t *about;       /* the reply's `baseline` */
    Measure measure;     /* its row is filled in only if `is_reestimated` */
    bool is_reestimated; /* by this estimator and for this target, to compare like with like */
} Baseline;

/* Adds to `notes` what a reader should know of it. Leaves a failure in the job. */
bool baseline_find(const Checker *checker, const CheckSubject *subject, const char *branch,
                   const Measure *current, json_t *notes, Baseline *baseline);
void baseline_free(Baseline *baseline);

#endif
