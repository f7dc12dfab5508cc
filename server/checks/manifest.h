/* A repository's qord.json: its designs, and their rules. */
#ifndef QORD_CHECKS_MANIFEST_H
#define QORD_CHECKS_MANIFEST_H

#include "checks/rules.h"

#define MANIFEST_NAME "qord.json"

enum { MANIFEST_MOST_DESIGNS = 32 };

/* After this, each item of `designs` has a `name` of its own, and a `file` that is a relative path
 * with no way out of the manifest's folder. */
bool manifest_verify(Job *job, json_t *manifest);

/* A body for POST /checks, but for its project, branch and commit. `file` holds the design's bytes.
 * NULL with a failure in the job. */
json_t *manifest_check(Job *job, const json_t *manifest, const json_t *design, QordText file);

/* Relative, with no way out of its folder. */
bool is_plain_path(const char *path);

/* The `format` that a file's extension stands for; NULL for JSON. */
const char *format_of_path(const char *path);
/* An error in a file, as a string that names the place. NULL if the path is not UTF-8. */
json_t *failure_json(const char *path, const QordError *error);

#endif
