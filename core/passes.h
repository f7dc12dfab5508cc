/* What the passes make of a request. Each fills its own field, and reads only earlier ones. */
#ifndef QORD_PASSES_H
#define QORD_PASSES_H

#include "emit/interface.h"
#include "fold/planner.h"
#include "hardware/cost.h"
#include "report/report.h"
#include "request/request.h"

struct QordEstimate {
    const Request *request;
    const Design *design; /* NULL under the coarse model, which fills only the report */
    Folding folding;
    Schedule schedule;
    DesignCost cost;
    CriticalPath critical;
    Interface interface;
    Report report;
};

bool pass_types(Job *job, Request *request);

#endif
