/* Text that grows in a job's arena. A failure is left in the job, so a writer checks once. */
#ifndef QORD_BASE_TEXT_H
#define QORD_BASE_TEXT_H

#include "base/job.h"

typedef struct {
    Job *job;
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
PRINTF_LIKE(2) void text_print(Text *text, const char *format, ...);
void text_vprint(Text *text, const char *format, va_list list);
/* False when the job has failed. */
bool text_finish(Text *text, QordText *finished);

#endif
