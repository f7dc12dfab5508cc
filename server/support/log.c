#include "support/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistr.h>

#include "support/clock.h"
#include "support/terminal.h"

enum { US_PER_S = 1000000, US_PER_MS = 1000 };

static atomic_bool is_json;
static _Thread_local const char *request_id;

void log_as_json(void) {
    is_json = true;
}

void log_set_request(const char *id) {
    request_id = id;
}

json_t *json_of_bytes(const char *text) {
    uint8_t *copy = (uint8_t *)strdup(text);
    for (uint8_t *bad = copy; bad && (bad = (uint8_t *)u8_check(bad, u8_strlen(bad)));)
        *bad = '?';
    json_t *string = json_string((char *)copy);
    free(copy);
    return string;
}

static json_t *time_json(void) {
    int64_t now_us = clock_date_us();
    time_t seconds = now_us / US_PER_S;
    struct tm parts;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    return json_sprintf("%s.%03dZ", text, (int)(now_us % US_PER_S / US_PER_MS));
}

void log_event(const char *level, const char *message, json_t *fields) {
    json_t *line = json_pack("{s:o, s:s, s:o, s:s*}", "time", time_json(), "level", level,
                             "message", json_of_bytes(message), "request_id", request_id);
    json_object_update_new(line, fields);
    /* In ASCII, so that nothing that a user sent can act on a terminal. */
    char *text = json_dumps(line, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    if (text)
        fprintf(stderr, "%s\n", text); /* in one write, since stderr has no buffer */
    free(text);
    json_decref(line);
}

void log_error(const char *format, ...) {
    char message[2048];
    va_list list;
    va_start(list, format);
    vsnprintf(message, sizeof message, format, list);
    va_end(list);
    if (is_json) {
        log_event("error", message, NULL);
        return;
    }
    flockfile(stderr);
    fputs("qord: ", stderr);
    terminal_write(stderr, message);
    fputc('\n', stderr);
    funlockfile(stderr);
}
