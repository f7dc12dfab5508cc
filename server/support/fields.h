/* Fields of a JSON object that may lack them. */
#ifndef QORD_SUPPORT_FIELDS_H
#define QORD_SUPPORT_FIELDS_H

#include <jansson.h>

/* NULL for anything but a string. */
static inline const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* 0 for anything but a number. */
static inline double number_of(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

#endif
