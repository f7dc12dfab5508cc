/* The report that a check is compared with. */
#ifndef QORD_CHECK_BASELINE_H
#define QORD_CHECK_BASELINE_H

#include "check/measure.h"

/* Empty when zeroed. */
typedef struct {
    json_t *about; /* the reply's `baseline` */
    json_t *report;
    QordMeasure *reestimate; /* by this estimator and for this target; NULL if not needed */
} Baseline;

/* `stored` may be NULL. Adds to `notes` what a reader should know of it. */
bool baseline_read(Job *job, const QordSource *source, const QordCheck *check,
                   const QordBaseline *stored, json_t *notes, Baseline *baseline);
void baseline_free(Baseline *baseline);

#endif
