/* jansson cannot be stopped once it has started, and takes up to 77 bytes for each one that it
 * reads. So a document is weighed first. */
#ifndef QORD_CODEC_JSON_LIMITS_H
#define QORD_CODEC_JSON_LIMITS_H

#include "base/job.h"

enum {
    JSON_VALUE_BYTES = 48, /* what jansson takes for a number in a list */
    JSON_MAX_VALUES = 8000000,
    JSON_MAX_DEPTH = 512
};

/* The values that a tree of the job's own making may hold. */
static inline int64_t json_room(const Job *job) {
    return (int64_t)(job->arena.limit_bytes / JSON_VALUE_BYTES);
}

/* Text that is not JSON may pass. */
bool check_json_limits(Job *job, QordText text, int64_t most_values);

#endif
