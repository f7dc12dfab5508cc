/* The fields that all nodes share, and errors that point at a node. */
#include "graph/graph.h"

#include <stdio.h>
#include <string.h>

const char *const storage_names[] = {"auto", "distributed", "block", "ultra", NULL};

const AttributeSpec node_settings[SETTING_COUNT + 1] = {
    [SETTING_TYPE] = {"type", ATTRIBUTE_TYPE, .takes_floats = true},
    [SETTING_ROUNDING] = {"rounding", ATTRIBUTE_CHOICE,
                          .choices = (const char *const[]){"floor", "nearest", NULL}},
    [SETTING_OVERFLOW] = {"overflow", ATTRIBUTE_CHOICE,
                          .choices = (const char *const[]){"saturate", "wrap", NULL}},
    [SETTING_MULTIPLIER] = {"multiplier", ATTRIBUTE_CHOICE,
                            .choices = (const char *const[]){"auto", "dsp", "lut", NULL}},
};

const AttributeSpec node_pins[PIN_COUNT + 1] = {
    [PIN_INPUT] = {"input_parallelism", ATTRIBUTE_INTEGER, .least = 1, .most = INT32_MAX},
    [PIN_OUTPUT] = {"output_parallelism", ATTRIBUTE_INTEGER, .least = 1, .most = INT32_MAX},
};

/* The place of a node's field: in the request's overrides where they set it. */
static Place node_field_place(const Node *node, const char *field) {
    const Origin *origin = &node->origin;
    for (const char *const *name = origin->overridden; field && name && *name; name++)
        if (strcmp(*name, field) == 0)
            return (Place){origin->override_place, field, 0};
    return field && !origin->stored ? (Place){origin->place, field, 0} : *origin->place;
}

static PRINTF_LIKE(4) void report(Job *job, QordStatus status, const Place *place,
                                  const char *format, ...) {
    va_list list;
    va_start(list, format);
    job_fail_at(job, status, place, format, list);
    va_end(list);
}

static void refuse(Job *job, QordStatus status, const Node *node, const Place *place,
                   const char *format, va_list list) {
    char cause[sizeof job->error.detail];
    vsnprintf(cause, sizeof cause, format, list);
    report(job, status, place, "node \"%s\": %s", node->id, cause);
}

bool node_refuse(Job *job, const Node *node, const char *field, const char *format, ...) {
    Place place = node_field_place(node, field);
    va_list list;
    va_start(list, format);
    refuse(job, QORD_INVALID, node, &place, format, list);
    va_end(list);
    return false;
}

bool node_refuse_input(Job *job, const Node *node, int input, const char *format, ...) {
    Place inputs = node_field_place(node, "inputs");
    Place element = {&inputs, NULL, input};
    va_list list;
    va_start(list, format);
    refuse(job, QORD_INVALID, node, inputs.parent ? &element : &inputs, format, list);
    va_end(list);
    return false;
}

bool node_refuse_size(Job *job, const Node *node, const char *field, const char *format, ...) {
    Place place = node_field_place(node, field);
    va_list list;
    va_start(list, format);
    refuse(job, QORD_TOO_LARGE, node, &place, format, list);
    va_end(list);
    return false;
}
