/* Addresses that hold users' text. */
#ifndef QORD_SUPPORT_URL_H
#define QORD_SUPPORT_URL_H

#include "base/text.h"

/* Starts an address with `base`, less the slashes at its end. */
Text url_start(Job *job, const char *base);
/* Appends `text` percent-encoded, but for the characters of `kept`. */
void url_append(Text *url, const char *text, const char *kept);
/* The dashboard's page for a check. NULL with a failure in the job. */
const char *url_of_check(Job *job, const char *base, const char *id);

#endif
