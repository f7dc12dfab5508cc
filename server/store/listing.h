/* Pages of the list of reports. */
#ifndef QORD_STORE_LISTING_H
#define QORD_STORE_LISTING_H

#include "store/store.h"

/* The numbers are in decimal. */
typedef struct {
    const char *kind;   /* NULL for all */
    const char *cursor; /* only older reports than this are listed */
    const char *limit;
} ReportPage;

/* Appends the page, the newest first. */
bool store_list_reports(Store *store, const ReportPage *page, Buffer *json);

#endif
