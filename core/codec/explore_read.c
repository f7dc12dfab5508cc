/* An estimate's request, and `max_points`. */
#include <string.h>

#include "codec/codec.h"
#include "explore/explore.h"

static const AttributeSpec max_points_spec = {"max_points", ATTRIBUTE_INTEGER,
                                              .fallback = {.integer = EXPLORE_DEFAULT_POINTS},
                                              .least = 1, .most = EXPLORE_MAX_POINTS};

const QordParameterHelp *qord_explore_parameter_help(size_t index) {
    static const QordParameterHelp help = {"max_points", "N",
                                           "the most points of the front to give (default: 64)"};
    return index == 0 ? &help : NULL;
}

static bool take_from_body(Job *job, json_t *document, Attribute *max_points) {
    static const char *const keys[] = {"graph",     "graph_hash", "target", "options",
                                       "overrides", "max_points", NULL};
    bool is_wrapped = json_is_object(document) && !json_object_get(document, "nodes");
    Field field = field_of(is_wrapped ? document : NULL, NULL, max_points_spec.name);
    if ((is_wrapped && !check_keys(job, document, NULL, keys, NULL)) ||
        !read_attribute(job, &field, &max_points_spec, max_points))
        return false;
    if (field.json)
        json_object_del(document, max_points_spec.name);
    return true;
}

static bool take_from_parameters(Job *job, QordSource *source, Attribute *max_points) {
    QordParameter *rest = JOB_NEW(job, QordParameter, source->parameter_count);
    size_t count = 0;
    for (size_t i = 0; i < source->parameter_count && !job_failed(job); i++) {
        QordParameter parameter = source->parameters[i];
        if (strcmp(parameter.name, max_points_spec.name) != 0) {
            rest[count++] = parameter;
            continue;
        }
        Field field = {
            parameter_json(job, parameter.value ? parameter.value : "", ATTRIBUTE_INTEGER),
            {NULL, parameter.name}};
        if (!read_attribute(job, &field, &max_points_spec, max_points))
            job->error.has_pointer = false;
        json_decref(field.json);
    }
    source->parameters = rest;
    source->parameter_count = count;
    return !job_failed(job);
}

QordExploration *qord_read_exploration(QordJob *job, const QordSource *source) {
    Exploration *exploration = JOB_NEW(job, Exploration, 1);
    json_t *document = exploration ? read_body(job, source, true) : NULL;
    QordSource rest = *source;
    Attribute max_points;
    Request *request = document && take_from_body(job, document, &max_points) &&
                               take_from_parameters(job, &rest, &max_points)
                           ? read_request(job, document, &rest, REQUEST_TO_ESTIMATE)
                           : NULL;
    json_decref(document);
    if (!request)
        return NULL;
    if (request->options[OPTION_MODEL].integer == MODEL_COARSE) {
        job_refuse(job, PLACE_KEY(PLACE_KEY(NULL, "options"), "model"),
                   "the coarse model has no foldings to search; leave `model` at \"structural\"");
        return NULL;
    }
    *exploration = (Exploration){job, request, (int)max_points.integer};
    exploration_make_key(exploration);
    return exploration;
}
