/* A check: an estimate, held against its baseline and its rules, and recorded. */
#ifndef QORD_CHECKS_CHECK_H
#define QORD_CHECKS_CHECK_H

#include "store/store.h"

enum { CHECK_ID_CHARS = 32 };

typedef enum {
    CHECK_RECORDED,
    CHECK_REFUSED, /* the cause is in the job */
    CHECK_UNSTORED /* the store failed, so it has no verdict */
} CheckOutcome;

/* The source has a body of POST /checks. `id` must be new; store_get_check then gives the result.
 */
CheckOutcome check_run(QordJob *job, Store *store, const QordSource *source, const char *id);

#endif
