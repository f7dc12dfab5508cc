#include "settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/terminal.h"

#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)
#define DAY_S INT64_C(86400)
#define DAY_MS (DAY_S * 1000)
#define FIELD(name) offsetof(Settings, name)

// clang-format off
static const SettingSpec specs[] = {
    {{"listen", "HOST:PORT", "where to listen; port 0 picks a free one"},
     "127.0.0.1:8080", FIELD(listen)},
    {{"db", "FILE", "the SQLite file of graphs and reports"},
     "qord.db", FIELD(db)},
    {{"workers", "N", "threads that run jobs (default: one a core)"},
     NULL, FIELD(workers), 1, 1024},
    {{"queue-length", "N", "jobs that may wait for a worker"},
     "256", FIELD(queue_length), 0, 1000000},
    {{"cache-bytes", "N", "memory for repeated replies"},
     "33554432", FIELD(cache_bytes), 0, 1024 * GIB},
    {{"max-body-bytes", "N", "the largest request body"},
     "67108864", FIELD(max_body_bytes), 1, GIB},
    /* With its headroom and our files, the default stays under the usual 1,024 descriptors. */
    {{"max-connections", "N", "open connections; more get 503"},
     "768", FIELD(max_connections), 1, 1000000},
    {{"job-memory-bytes", "N", "memory for one job"},
     "1073741824", FIELD(job_memory_bytes), MIB, 1024 * GIB},
    {{"job-timeout-ms", "N", "time for one job"},
     "60000", FIELD(job_timeout_ms), 1, DAY_MS},
    {{"upload-timeout-ms", "N", "time for a request's body to arrive"},
     "120000", FIELD(upload_timeout_ms), 1, DAY_MS},
    {{"idle-timeout-s", "N", "silence before a connection is closed"},
     "30", FIELD(idle_timeout_s), 1, DAY_S},
    {{"stop-grace-ms", "N", "time for jobs to finish after SIGTERM"},
     "5000", FIELD(stop_grace_ms), 0, DAY_MS},
};
// clang-format on

const SettingSpec *settings_spec(size_t index) {
    return index < sizeof specs / sizeof *specs ? &specs[index] : NULL;
}

static bool assign(Settings *settings, const SettingSpec *spec, const char *text) {
    void *field = (char *)settings + spec->offset;
    if (spec->most == 0) {
        *(const char **)field = text;
        return true;
    }
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (errno || end == text || *end || number < spec->least || number > spec->most) {
        log_error("--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                  spec->flag.name, spec->least, spec->most, text);
        return false;
    }
    *(int64_t *)field = number;
    return true;
}

bool settings_read(Settings *settings, const QordParameter *given, size_t count) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    *settings = (Settings){.workers = cores > 0 ? cores : 1};
    const SettingSpec *spec;
    for (size_t index = 0; (spec = settings_spec(index)); index++) {
        const char *text = spec->fallback;
        for (size_t i = 0; i < count; i++)
            if (strcmp(given[i].name, spec->flag.name) == 0)
                text = given[i].value;
        if (text && !assign(settings, spec, text))
            return false;
    }
    return true;
}
