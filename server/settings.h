/* What `qord serve` can be told. One table gives each setting's default, range and help. */
#ifndef QORD_SETTINGS_H
#define QORD_SETTINGS_H

#include "qord.h"

typedef struct {
    const char *listen;
    const char *db;
    int64_t workers;
    int64_t queue_length;
    int64_t cache_bytes;
    int64_t max_body_bytes;
    int64_t max_connections;
    int64_t job_memory_bytes;
    int64_t job_timeout_ms;
    int64_t upload_timeout_ms;
    int64_t idle_timeout_s;
    int64_t stop_grace_ms;
} Settings;

typedef struct {
    QordParameterHelp flag;
    const char *fallback; /* NULL where it depends on the machine */
    size_t offset;        /* in Settings */
    int64_t least, most;  /* both 0 for a text */
} SettingSpec;

/* NULL past the last. */
const SettingSpec *settings_spec(size_t index);

/* Takes what is given, which must outlive the settings, and defaults for the rest. Logs why it
 * fails. */
bool settings_read(Settings *settings, const QordParameter *given, size_t count);

#endif
