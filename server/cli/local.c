#include "cli/local.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/log.h"

/* Keeps an endless stream, such as a device named by mistake, from taking all memory. */
#define MAX_INPUT_BYTES ((size_t)1 << 30)

static bool is_stdin(const char *path) {
    return strcmp(path, "-") == 0;
}

static const char *input_name(const char *path) {
    return is_stdin(path) ? "standard input" : path;
}

/* Returns 0, or an errno. */
static int read_stream(FILE *stream, Buffer *input) {
    char block[1 << 16];
    for (size_t length; (length = fread(block, 1, sizeof block, stream)) > 0;) {
        if (input->length + length > MAX_INPUT_BYTES)
            return EFBIG;
        if (!buffer_append(input, block, length))
            return ENOMEM;
    }
    return ferror(stream) ? errno : 0;
}

int local_read_quietly(const char *path, Buffer *input) {
    FILE *stream = is_stdin(path) ? stdin : fopen(path, "rb");
    int cause = stream ? read_stream(stream, input) : errno;
    if (stream && stream != stdin)
        fclose(stream);
    return cause;
}

bool local_read(const char *path, Buffer *input) {
    int cause = local_read_quietly(path, input);
    if (cause)
        log_error("%s: %s", input_name(path), strerror(cause));
    return cause == 0;
}

/* A message about the samples starts with their file's name. */
static void log_failure(const char *path, const char *samples, const QordError *error) {
    size_t named = samples ? strlen(samples) : 0;
    bool is_in_samples = samples && strncmp(error->detail, samples, named) == 0;
    if (is_in_samples && error->line)
        log_error("%s:%d:%d%s", samples, error->line, error->column, error->detail + named);
    else if (!path || is_in_samples)
        log_error("%s", error->detail);
    else if (error->line)
        log_error("%s:%d:%d: %s", input_name(path), error->line, error->column, error->detail);
    else if (error->has_pointer && error->pointer[0])
        log_error("%s: %s: %s", input_name(path), error->pointer, error->detail);
    else
        log_error("%s: %s", input_name(path), error->detail);
}

int local_run(Arguments *arguments, LocalWork *work, const void *context) {
    int status = EXIT_ERROR;
    Buffer input = {0}, frames = {0}, edges = {0};
    QordFile samples = {arguments_take(arguments, "samples")};
    QordFile edge_list = {arguments_take(arguments, "edge_list")};
    QordJob *job = qord_job_new(NULL);
    if (!job) {
        log_error("out of memory");
    } else if ((!arguments->operand || local_read(arguments->operand, &input)) &&
               (!samples.name || local_read(samples.name, &frames)) &&
               (!edge_list.name || local_read(edge_list.name, &edges))) {
        edge_list.text = buffer_text(&edges);
        samples.text = buffer_text(&frames);
        QordSource source = {buffer_text(&input).bytes,
                             input.length,
                             arguments->given,
                             arguments->count,
                             .samples = samples.name ? &samples : NULL,
                             .edge_list = edge_list.name ? &edge_list : NULL};
        status = work(job, &source, context);
        if (qord_job_error(job)->status != QORD_OK)
            log_failure(arguments->operand, samples.name, qord_job_error(job));
    }
    qord_job_free(job);
    buffer_free(&edges);
    buffer_free(&frames);
    buffer_free(&input);
    return status;
}

void local_infer_format(Arguments *arguments) {
    const char *format = arguments_take(arguments, "format");
    if (!format)
        format = qord_format_of_path(arguments->operand);
    if (format)
        arguments->given[arguments->count++] = (QordParameter){"format", format};
}

bool local_print(QordText json, void (*print_for_people)(const json_t *document)) {
    if (!print_for_people)
        return fwrite(json.bytes, 1, json.length, stdout) == json.length;
    json_error_t error;
    json_t *document = json_loadb(json.bytes, json.length, 0, &error);
    if (!document) {
        log_error("cannot read the result back: %s", error.text);
        return false;
    }
    print_for_people(document);
    json_decref(document);
    return true;
}

/* Makes each folder that leads to `path`. */
static bool make_parents(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        bool is_there = mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) == 0 || errno == EEXIST;
        *slash = '/';
        if (!is_there)
            return false;
    }
    return true;
}

static bool write_file(const char *path, QordText text) {
    FILE *stream = fopen(path, "wb");
    if (!stream)
        return false;
    bool written = fwrite(text.bytes, 1, text.length, stream) == text.length;
    return fclose(stream) == 0 && written;
}

bool local_write(const char *path, QordText text) {
    if (write_file(path, text))
        return true;
    log_error("cannot write %s: %s", path, strerror(errno));
    return false;
}

bool local_write_bundle(const QordBundle *bundle, const char *folder) {
    for (const QordFile *file = bundle->files; file < bundle->files + bundle->file_count; file++) {
        char path[PATH_MAX];
        bool is_whole = snprintf(path, sizeof path, "%s/%s", folder, file->name) < PATH_MAX;
        if (!is_whole || !make_parents(path) || !write_file(path, file->text)) {
            log_error("cannot write %s: %s", path, strerror(is_whole ? errno : ENAMETOOLONG));
            return false;
        }
    }
    return true;
}
