/* What a check asks of a report, and how the report answers. */
#ifndef QORD_CHECKS_RULES_H
#define QORD_CHECKS_RULES_H

#include "codec/reader.h"

typedef struct {
    const char *name;   /* in rules and in `delta` */
    const char *label;  /* for people */
    const char *used;   /* the report's field */
    const char *budget; /* likewise; NULL for a count of cycles */
} Figure;

/* The resources, then latency and interval. Ends with a NULL name. */
extern const Figure check_figures[];

static inline const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline double number_of(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

/* The field may have been left out. */
bool rules_verify(Job *job, const Field *rules);

/* Adds `status`, `reasons`, `results`, `delta` and `growth_percent` to `check`. `rules` and the
 * baseline's report may be NULL. */
void rules_apply(Job *job, const json_t *rules, const json_t *report, const json_t *baseline,
                 json_t *check);

#endif
