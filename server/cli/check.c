#include <errno.h>
#include <signal.h>
#include <string.h>

#include "checks/manifest.h"
#include "cli/check_client.h"
#include "cli/check_output.h"
#include "cli/local.h"
#include "codec/codec.h"
#include "codec/parameters.h"
#include "codec/writer.h"
#include "support/log.h"

/* The body's fields of the same names. */
static const QordParameterHelp field_flags[] = {
    {"project", "NAME", "the project, such as owner/repository"},
    {"branch", "NAME", "the branch that is being checked"},
    {"commit", "ID", "its commit"},
    {"baseline_branch", "NAME", "the branch to compare with (default: main)"},
    {"design", "NAME", "what to call it (default: the graph's name), or which one of a qord.json"},
    {0},
};
enum { REQUIRED_FIELD_FLAGS = 3 };

static const QordParameterHelp rule_flags[] = {
    {"max_growth_percent", "N", "fail if a resource grew by more than this"},
    {"max_utilization_percent", "N", "fail if a resource takes more of its budget"},
    {"max_latency_cycles", "N", "fail if the latency is longer"},
    {0},
};

static const QordParameterHelp other_flags[] = {
    {"rules", "JSON", "any rules, as an object"},
    {"output", "FORM", "text (the default), markdown, junit or json"},
    {"markdown", "FILE", "also append Markdown to this file"},
    {"junit", "FILE", "also write JUnit XML to this file"},
    {0},
};

static const struct {
    const char *name;
    CheckWriter *write;
    const char *file_mode; /* NULL where no flag writes it to a file */
} forms[] = {{"text", check_write_text},
             {"markdown", check_write_markdown, "a"},
             {"junit", check_write_junit, "w"},
             {"json", check_write_json}};
enum { FORM_COUNT = sizeof forms / sizeof *forms };

typedef struct {
    const char *path, *format;
    json_t *fields, *rules; /* from the flags, which win over the files */
    CheckWriter *write;
    const char *files[FORM_COUNT];
    CheckClient client;
    json_t *checks;
} Run;

static void list_flags(Flags *flags) {
    const QordParameterHelp *groups[] = {field_flags, rule_flags, other_flags};
    check_client_list_flags(flags);
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        for (const QordParameterHelp *flag = groups[i]; flag->name; flag++)
            flags_add(flags, flag, NULL);
    flags_add_request_parameters(flags);
}

static bool take_fields(Run *run, Arguments *arguments) {
    for (int i = 0; field_flags[i].name; i++) {
        const char *name = field_flags[i].name, *value = arguments_take(arguments, name);
        if (value ? !value[0] || json_object_set_new(run->fields, name, json_string(value)) != 0
                  : i < REQUIRED_FIELD_FLAGS) {
            log_error("check needs a name for --%s, in UTF-8", name);
            return false;
        }
    }
    return true;
}

static bool take_rules(Run *run, Job *job, Arguments *arguments) {
    const char *given = arguments_take(arguments, "rules");
    run->rules = given ? parameter_json(job, given, ATTRIBUTE_REAL) : json_object();
    for (const QordParameterHelp *flag = rule_flags; flag->name; flag++)
        if ((given = arguments_take(arguments, flag->name)))
            json_object_set_new(run->rules, flag->name, parameter_json(job, given, ATTRIBUTE_REAL));
    if (rules_verify(job, &(Field){run->rules, {NULL, "rules"}}))
        return true;
    log_error("%s", qord_job_error(job)->detail);
    return false;
}

static bool take_outputs(Run *run, Arguments *arguments) {
    const char *form = arguments_take(arguments, "output");
    for (size_t i = 0; i < FORM_COUNT; i++) {
        run->files[i] = arguments_take(arguments, forms[i].name);
        if (strcmp(form ? form : "text", forms[i].name) == 0)
            run->write = forms[i].write;
    }
    if (!run->write)
        log_error("--output takes text, markdown, junit or json, not \"%s\"", form);
    return run->write != NULL;
}

static void add_error(Run *run, const char *design, const char *path, const QordError *error) {
    json_t *reason = failure_json(path, error);
    reason = reason ? reason : json_string(error->detail);
    log_error("%s", json_string_value(reason));
    json_array_append_new(run->checks,
                          json_pack("{s:o?, s:s, s:[o]}", "design", json_string(design), "status",
                                    "error", "reasons", reason));
}

/* Takes over the body, which is NULL after a failure in the job. */
static void submit(Run *run, Job *job, json_t *body, const char *design, const char *path) {
    json_t *check = NULL;
    if (body) {
        json_object_update(body, run->fields);
        json_object_update(json_object_get(body, "rules"), run->rules);
        check = check_client_post(&run->client, job, body);
        json_decref(body);
    }
    if (check)
        json_array_append_new(run->checks, check);
    else
        add_error(run, design, path, qord_job_error(job));
}

static void check_design(Run *run, const json_t *manifest, const json_t *design, const char *path) {
    Buffer file = {0};
    Job *job = qord_job_new(NULL);
    if (job && local_read(path, &file))
        submit(run, job, manifest_check(job, manifest, design, buffer_text(&file)),
               text_of(design, "name"), path);
    else
        add_error(run, text_of(design, "name"), path, &(QordError){.detail = "it was not checked"});
    buffer_free(&file);
    qord_job_free(job);
}

static void check_manifest(Run *run, Job *job, json_t *manifest) {
    const char *slash = strrchr(run->path, '/'), *only = text_of(run->fields, "design");
    const json_t *designs = json_object_get(manifest, "designs");
    manifest_verify(job, manifest);
    for (size_t i = 0; !job_failed(job) && i < json_array_size(designs); i++) {
        const json_t *design = json_array_get(designs, i);
        /* Always with a folder, since a bare "-" would be standard input. */
        const char *path = job_format(job, "%.*s/%s", slash ? (int)(slash - run->path) : 1,
                                      slash ? run->path : ".", text_of(design, "file"));
        if (path && (!only || strcmp(only, text_of(design, "name")) == 0))
            check_design(run, manifest, design, path);
    }
    if (json_array_size(run->checks) == 0)
        job_fail(job, QORD_INVALID, "no design is called \"%s\"", only ? only : "");
    if (job_failed(job))
        add_error(run, run->path, run->path, qord_job_error(job));
}

static void check_file(Run *run, Job *job) {
    Buffer file = {0};
    QordParameter format = {"format", run->format};
    json_t *document = NULL;
    if (local_read(run->path, &file))
        document = read_body(
            job, &(QordSource){buffer_text(&file).bytes, file.length, &format, run->format != NULL},
            true);
    else
        job_fail(job, QORD_INVALID, "it was not checked");
    buffer_free(&file);
    if (json_object_get(document, "designs"))
        check_manifest(run, job, document);
    else
        submit(run, job, document ? json_pack("{s:O, s:{}}", "request", document, "rules") : NULL,
               run->path, run->path);
    json_decref(document);
}

static bool write_to_file(const Run *run, size_t form) {
    FILE *stream = fopen(run->files[form], forms[form].file_mode);
    if (stream)
        forms[form].write(stream, run->checks);
    bool is_written = stream && !ferror(stream);
    if (stream && fclose(stream) == 0 && is_written)
        return true;
    log_error("cannot write %s: %s", run->files[form], strerror(errno));
    return false;
}

static int finish(const Run *run) {
    int status = json_array_size(run->checks) ? EXIT_FITS : EXIT_ERROR;
    for (size_t i = 0; i < json_array_size(run->checks); i++) {
        const char *verdict = text_of(json_array_get(run->checks, i), "status");
        if (strcmp(verdict, "error") == 0)
            status = EXIT_ERROR;
        else if (strcmp(verdict, "fail") == 0 && status == EXIT_FITS)
            status = EXIT_DOES_NOT_FIT;
    }
    run->write(stdout, run->checks);
    for (size_t form = 0; form < FORM_COUNT; form++)
        if (run->files[form] && !write_to_file(run, form))
            status = EXIT_ERROR;
    return status;
}

static int run_command(Arguments *arguments) {
    int status = EXIT_ERROR;
    signal(SIGPIPE, SIG_IGN); /* a daemon that hangs up is an error like any other */
    local_infer_format(arguments);
    Run run = {arguments->operand, arguments_take(arguments, "format"), json_object(),
               .checks = json_array()};
    Job *job = qord_job_new(NULL);
    if (!job) {
        log_error("out of memory");
    } else if (check_client_open(&run.client, arguments) && take_fields(&run, arguments) &&
               take_rules(&run, job, arguments) && take_outputs(&run, arguments)) {
        check_file(&run, job);
        status = finish(&run);
    }
    check_client_close(&run.client);
    json_decref(run.checks);
    json_decref(run.rules);
    json_decref(run.fields);
    qord_job_free(job);
    return status;
}

static void print_more_help(void) {
    printf("\nFILE is a request, a graph, an ONNX model, SC text, or a " MANIFEST_NAME
           " of several designs.\nExit status: %d if all pass, %d if one fails, %d on an error.\n",
           EXIT_FITS, EXIT_DOES_NOT_FIT, EXIT_ERROR);
}

const Command command_check = {
    .name = "check",
    .operand = "FILE",
    .help = "have a daemon record a commit's estimate and apply rules to it",
    .list_flags = list_flags,
    .run = run_command,
    .print_more_help = print_more_help,
};
