/* A check: an estimate, held against its baseline and its rules, and recorded. */
#ifndef QORD_CHECKS_CHECK_H
#define QORD_CHECKS_CHECK_H

#include <jansson.h>

#include "store/store.h"

enum { CHECK_ID_CHARS = 32 };

typedef struct {
    QordJob *job;
    Store *store;
    QordSource source; /* its parameters and its graphs, for the request; its body is not read */
} Checker;

typedef enum {
    CHECK_RECORDED,
    CHECK_REFUSED, /* the cause is in the job */
    CHECK_UNSTORED /* the store did not take it, so it has no verdict */
} CheckOutcome;

/* Takes a body of POST /checks. `id` must be new; store_get_check then gives the result. */
CheckOutcome check_run(const Checker *checker, json_t *document, const char *id);

#endif
