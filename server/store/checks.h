/* Checks and their projects. */
#ifndef QORD_STORE_CHECKS_H
#define QORD_STORE_CHECKS_H

#include "store/reports.h"

/* What was checked. All are the user's text. */
typedef struct {
    const char *project, *design, *branch, *commit;
} CheckSubject;

typedef struct {
    const char *id;
    CheckSubject subject;
    const char *target, *status, *created_at;
    const char *body; /* a JSON object */
    const StoredReport *report;
    const char *baseline_report_id;      /* may be NULL */
    const StoredReport *baseline_report; /* NULL unless it was estimated for this check */
} StoredCheck;

/* Writes the check, its reports and their graphs to the disk, all or nothing, and keeps them from
 * being evicted. */
bool store_put_check(Store *store, const StoredCheck *check);
/* Appends its body, with its `report` added if that is wanted. Returns as store_get does. */
QordStatus store_get_check(Store *store, const char *id, bool with_report, Buffer *json);

/* Appends the body of the latest passing check of the design on `branch`: of one for `target`, if
 * there is any. On that branch itself, only commits before the subject's count. */
QordStatus store_find_baseline(Store *store, const CheckSubject *subject, const char *branch,
                               const char *target, Buffer *json);

typedef struct {
    CheckSubject subject; /* all but the project may be NULL, for any */
    const char *status;   /* likewise */
    int64_t cursor;       /* 0 for the first page */
    int64_t limit;
} HistoryPage;

/* Each appends a page as JSON: checks with the newest first, and projects by name. The second takes
 * only the cursor and the limit. */
bool store_list_checks(Store *store, const HistoryPage *page, Buffer *json);
bool store_list_projects(Store *store, const HistoryPage *page, Buffer *json);

#endif
