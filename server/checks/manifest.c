#include "checks/manifest.h"

#include <string.h>
#include <strings.h>

#include "codec/codec.h"
#include "codec/writer.h"

#define LFS_POINTER "version https://git-lfs."

bool is_plain_path(const char *path) {
    for (const char *at = path; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\\')
            return false;
    for (size_t length;; path += length + 1) {
        length = strcspn(path, "/");
        if (length <= 2 && strspn(path, ".") == length) /* "", "." or ".." */
            return false;
        if (!path[length])
            return true;
    }
}

static bool verify_object(Job *job, const Field *field) {
    return !field->json || json_is_object(field->json) || refuse_field(job, field, "an object");
}

/* What the manifest and each design may both give. The library verifies the rest when it reads the
 * request. */
static bool verify_settings(Job *job, json_t *object, const Place *place) {
    Field rules = field_of(object, place, "rules"), options = field_of(object, place, "options"),
          overrides = field_of(object, place, "overrides");
    return rules_verify(job, &rules) && verify_object(job, &options) &&
           verify_object(job, &overrides);
}

static bool verify_design(Job *job, const Field *designs, size_t index) {
    static const char *const keys[] = {"name",      "file",  "target", "options",
                                       "overrides", "rules", NULL};
    Field design = field_at(designs, index), file = field_of(design.json, &design.place, "file");
    if (!json_is_object(design.json))
        return refuse_field(job, &design, "an object with a `file`");
    if (!check_keys(job, design.json, &design.place, keys, NULL) || !read_name(job, &file))
        return false;
    if (!is_plain_path(json_string_value(file.json)))
        return refuse_field(job, &file,
                            "a path below " MANIFEST_NAME
                            " such as \"models/net.onnx\", with no `.` or `..` in it");
    if (!json_object_get(design.json, "name"))
        put(job, design.json, "name", json_incref(file.json));
    Field name = field_of(design.json, &design.place, "name");
    if (!read_name(job, &name))
        return false;
    for (size_t i = 0; i < index; i++)
        if (json_equal(name.json, json_object_get(json_array_get(designs->json, i), "name")))
            return job_refuse(job, &design.place,
                              "two designs are called \"%s\"; give each a `name` of its own",
                              json_string_value(name.json));
    return verify_settings(job, design.json, &design.place);
}

bool manifest_verify(Job *job, json_t *manifest) {
    static const char *const keys[] = {"$schema", "designs", "baseline_branch", "target", "options",
                                       "rules",   NULL};
    Field designs = field_of(manifest, NULL, "designs"),
          branch = field_of(manifest, NULL, "baseline_branch");
    size_t count = json_array_size(designs.json);
    if (count == 0 || count > MANIFEST_MOST_DESIGNS)
        return refuse_field(job, &designs,
                            job_format(job, "a list of 1 to %d designs", MANIFEST_MOST_DESIGNS));
    if (!check_keys(job, manifest, NULL, keys, NULL) || (branch.json && !read_name(job, &branch)) ||
        !verify_settings(job, manifest, NULL))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!verify_design(job, &designs, i))
            return false;
    return true;
}

const char *format_of_path(const char *path) {
    const char *extension = strrchr(path, '.');
    if (extension && strcasecmp(extension, ".onnx") == 0)
        return "onnx";
    return extension && strcasecmp(extension, ".scir") == 0 ? "scir" : NULL;
}

json_t *failure_json(const char *path, const QordError *error) {
    if (error->line)
        return json_sprintf("%s:%d:%d: %s", path, error->line, error->column, error->detail);
    bool has_place = error->has_pointer && error->pointer[0];
    return json_sprintf("%s: %s%s%s", path, has_place ? error->pointer : "", has_place ? ": " : "",
                        error->detail);
}

/* Lays the manifest's object over that of `into`, field by field, and the design's over both. */
static void merge(Job *job, json_t *into, const char *key, const json_t *manifest,
                  const json_t *design) {
    if (!json_object_get(into, key))
        put(job, into, key, json_object());
    json_object_update(json_object_get(into, key), json_object_get(manifest, key));
    json_object_update(json_object_get(into, key), json_object_get(design, key));
}

json_t *manifest_check(Job *job, const json_t *manifest, const json_t *design, QordText file) {
    if (strncmp(file.bytes, LFS_POINTER, strlen(LFS_POINTER)) == 0) {
        job_refuse(job, NULL, "this is a Git LFS pointer, and not the design itself");
        return NULL;
    }
    QordParameter format = {"format", format_of_path(text_of(design, "file"))};
    json_t *request =
        read_body(job, &(QordSource){file.bytes, file.length, &format, format.value != NULL}, true);
    if (json_object_get(request, "nodes"))
        request = json_pack("{s:o}", "graph", request);
    json_t *check =
        json_pack("{s:s, s:s*, s:o}", "design", text_of(design, "name"), "baseline_branch",
                  text_of(manifest, "baseline_branch"), "request", request);
    if (!check || !json_is_object(request))
        job_refuse(job, NULL, "a design's file holds a request or a graph");
    json_t *target =
        json_object_get(json_object_get(design, "target") ? design : manifest, "target");
    if (!job_failed(job)) {
        if (target)
            put(job, request, "target", json_incref(target));
        merge(job, request, "options", manifest, design);
        merge(job, request, "overrides", manifest, design);
        merge(job, check, "rules", manifest, design);
    }
    if (!job_failed(job))
        return check;
    json_decref(check);
    return NULL;
}
