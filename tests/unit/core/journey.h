/* The ways through the public API, from a body to all that can be written for it. Shared by the
 * fuzzers and the test of failing allocations. */
#ifndef QORD_TESTS_JOURNEY_H
#define QORD_TESTS_JOURNEY_H

#include "qord.h"

typedef enum { OUTPUT_JSON, OUTPUT_GRAPH, OUTPUT_JSON_LINES, OUTPUT_TEXT } OutputKind;

typedef struct Journey {
    QordJob *job;
    QordSource source;
    QordLimits point_limits;
    void (*see)(struct Journey *journey, OutputKind kind, QordText output);
    const QordKey *key; /* set before OUTPUT_GRAPH is seen */
    void *context;
} Journey;

/* Each stops at the first call that fails, and then returns false. */
typedef bool Route(Journey *journey);
Route route_report, route_sv, route_hls, route_bundle, route_evaluate, route_quantize, route_import,
    route_link, route_sweep, route_smallest, route_explore, route_diff, route_targets;

#endif
