/* Messages on standard error, from any thread: plain lines for a command, and one JSON object a
 * line once the daemon is serving. */
#ifndef QORD_SUPPORT_LOG_H
#define QORD_SUPPORT_LOG_H

#include <jansson.h>

void log_as_json(void);
/* Names the request that this thread's messages are about, or none with NULL. The text is borrowed.
 */
void log_set_request(const char *id);

__attribute__((format(printf, 1, 2))) void log_error(const char *format, ...);
/* Only in JSON. Takes over `fields`, an object that may be NULL. */
void log_event(const char *level, const char *message, json_t *fields);

/* A JSON string of any bytes: those that are not UTF-8 become '?'. */
json_t *json_of_bytes(const char *text);

#endif
