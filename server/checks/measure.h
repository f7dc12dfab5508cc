/* A request's report, in the forms that a check needs. */
#ifndef QORD_CHECKS_MEASURE_H
#define QORD_CHECKS_MEASURE_H

#include "checks/check.h"
#include "checks/rules.h"
#include "store/reports.h"

typedef struct {
    StoredReport row; /* whole, since the store may evict its own copy before the check is in */
    json_t *report;   /* the owner releases it */
} Measure;

/* Takes the report from the store, or estimates it. This and the next leave a failure in the job.
 */
bool measure_request(const Checker *checker, QordRequest *request, Measure *measure);
/* An item that the store must have, as JSON. */
json_t *measure_load(const Checker *checker, StoreItem item, const char *report_id);

bool refuse_store(Job *job);

#endif
