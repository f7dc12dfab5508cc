#include <math.h>

#include "codec/headline.h"
#include "codec/synthesis_write.h"
#include "kernel/kernel.h"
#include "ops/op.h"
#include "passes.h"

static const struct {
    const char *estimated, *budget, *fits;
} resource_keys[RESOURCE_COUNT] = {
    {"lut_estimated", "lut_budget", "fits_lut_budget"},
    {"ff_estimated", "ff_budget", "fits_ff_budget"},
    {"dsp_estimated", "dsp_budget", "fits_dsp_budget"},
    {"bram_36k_estimated", "bram_36k_budget", "fits_bram_budget"},
    {"uram_estimated", "uram_budget", "fits_uram_budget"},
};

static void put_count(Job *job, json_t *object, const char *key, int64_t count) {
    put(job, object, key, json_integer(count));
}

static json_t *id_json(const Node *node) {
    return name_json(node ? node->id : NULL);
}

static json_t *fold_json(Job *job, const FoldFigures *fold, int64_t budget) {
    json_t *object = json_object();
    put_count(job, object, "n_inputs", fold->n_inputs);
    put_count(job, object, "n_outputs", fold->n_outputs);
    put_count(job, object, "mac_count", fold->vectors * fold->n_inputs * fold->n_outputs);
    put(job, object, "dsp_budget", amount_json(RESOURCE_DSP, budget));
    put_count(job, object, "input_parallelism", fold->lanes.in);
    put_count(job, object, "output_parallelism", fold->lanes.out);
    put_count(job, object, "dsp_per_cycle", fold->dsps);
    put_count(job, object, "input_fold_factor", ceil_div(fold->n_inputs, fold->lanes.in));
    put_count(job, object, "output_fold_factor", ceil_div(fold->n_outputs, fold->lanes.out));
    put_count(job, object, "compute_cycles", fold_cycles(fold));
    put(job, object, "fold_required", json_boolean(fold->unrolled_dsps > budget));
    put(job, object, "fits_dsp_budget", json_boolean(fold->dsps <= budget));
    return object;
}

static json_t *node_json(Job *job, const Node *node, const NodeFigures *figures,
                         int64_t dsp_budget) {
    json_t *object =
        json_pack("{s:s, s:s, s:s?, s:o}", "id", node->id, "op", node->op->name, "type",
                  node->kernel && !node->kernel->result ? NULL : type_name(node->type).text,
                  "shape", shape_json(job, &node->shape));
    put_resources(job, object, &figures->resources);
    put_count(job, object, "start_cycle", figures->start_cycle);
    put_count(job, object, "slack_cycles", figures->slack_cycles);
    put_count(job, object, "latency_cycles", figures->latency_cycles);
    put_count(job, object, "interval_cycles", figures->interval_cycles);
    if (figures->lanes)
        put_count(job, object, "lanes", figures->lanes);
    if (figures->fold.n_inputs)
        put(job, object, "fold", fold_json(job, &figures->fold, dsp_budget));
    if (node->synthesis)
        put_synthesis(job, object, node->synthesis);
    return object;
}

static json_t *buffer_json(Job *job, const Operand *operand, const Link *link, bool is_fifo,
                           const Resources *resources) {
    const char *kind = !is_fifo ? "converter" : operand->window ? "line_buffer" : "fifo";
    json_t *object = json_pack("{s:s, s:s, s:s}", "kind", kind, "from",
                               operand->value.source->node->id, "to", operand->reader->node->id);
    put_count(job, object, "lanes_in", is_fifo ? link->fifo_lanes : link->from_lanes);
    int64_t read_lanes =
        operand->window ? link->tap_lanes * link->read_lanes : link->fifo_lanes * link->banks;
    put_count(job, object, "lanes_out", is_fifo ? read_lanes : link->to_lanes);
    put_count(job, object, "depth", is_fifo ? link->depth : 0);
    put(job, object, "storage", name_json(is_fifo ? storage_names[link->storage] : NULL));
    put_resources(job, object, resources);
    return object;
}

static json_t *buffers_json(Job *job, const Estimate *estimate) {
    json_t *buffers = json_array();
    for (int i = 0; estimate->design && i < estimate->design->links.count; i++) {
        const Operand *operand = design_link(estimate->design, i);
        const Link *link = &estimate->schedule.links[i];
        const LinkCost *cost = &estimate->cost.links[i];
        if (link->converter != CONVERTER_NONE)
            push(job, buffers, buffer_json(job, operand, link, false, &cost->converter));
        if (link->depth)
            push(job, buffers, buffer_json(job, operand, link, true, &cost->fifo));
    }
    return buffers;
}

static json_t *port_json(Job *job, const Port *port) {
    static const char *const directions[] = {"input", "output", "load"};
    json_t *object = json_pack("{s:s, s:s, s:s}", "name", port->node->id, "direction",
                               directions[port->direction], "signal", port->signal);
    put_count(job, object, "lanes", port->lanes);
    put_count(job, object, "element_bits", port->element_bits);
    put_count(job, object, "beats", port->beats);
    return object;
}

/* Before the coefficients, so that these can be fitted to it. */
static json_t *logic_json(Job *job, const Tally *tally) {
    json_t *object = json_object();
    for (int kind = 0; kind < LOGIC_COUNT; kind++)
        put(job, object, logic_names[kind], number_json(round(tally->logic[kind])));
    return object;
}

static void put_identity(Job *job, json_t *object, const Request *request) {
    put(job, object, "id", json_string(request->key.report_id));
    put(job, object, "graph_hash", json_string(request->key.graph_hash));
    put(job, object, "graph_name", json_string(request->graph.name));
    put(job, object, "estimator_version", json_string(qord_estimator_version()));
    put(job, object, "model", json_string(request_choice(request, OPTION_MODEL)));
    put(job, object, "top_module", name_json(top_module_name(job, &request->graph)));
    put(job, object, "target_name", json_string(request->target.name));
    put(job, object, "device_part", name_json(request->target.part));
    put(job, object, "clock_mhz", number_json(request->target.clock_mhz));
}

static void put_fit(Job *job, json_t *object, const Report *report, const Resources *budget) {
    for (int r = 0; r < RESOURCE_COUNT; r++)
        put(job, object, resource_keys[r].estimated, amount_json(r, report->total.of[r]));
    for (int r = 0; r < RESOURCE_COUNT; r++)
        put(job, object, resource_keys[r].budget, amount_json(r, budget->of[r]));
    put(job, object, "fits", json_boolean(report->fits));
    for (int r = 0; r < RESOURCE_COUNT; r++)
        put(job, object, resource_keys[r].fits, json_boolean(report->total.of[r] <= budget->of[r]));
    put(job, object, "limiting_resource",
        name_json(report->fits ? NULL : resource_names[report->fullest]));
}

static void put_speed(Job *job, json_t *object, const Estimate *estimate) {
    const Report *report = &estimate->report;
    const Request *request = estimate->request;
    int64_t bound = estimate->folding.lower_bound;
    bool in_halves = request->options[OPTION_MINIMIZE].integer == GOAL_BRAM;
    put(job, object, "critical_path_estimate_ns", number_json(report->path_ns));
    if (estimate->design)
        put(job, object, "critical_path_logic_ns",
            number_json(
                round(1000 * path_cell_ns(estimate->critical.path, request->target.family)) /
                1000));
    put(job, object, "critical_node", id_json(report->critical_node));
    put(job, object, "meets_timing", json_boolean(report->meets_timing));
    put_count(job, object, "latency_cycles", report->latency_cycles);
    put_count(job, object, "interval_cycles", report->interval_cycles);
    put(job, object, "frames_per_second",
        number_json(request->target.clock_mhz * 1e6 / (double)report->interval_cycles));
    put(job, object, "meets_interval", json_boolean(report->meets_interval));
    put(job, object, "bottleneck", id_json(report->bottleneck));
    put(job, object, "optimal", json_boolean(estimate->folding.is_optimal));
    put(job, object, "lower_bound",
        in_halves ? amount_json(RESOURCE_BRAM, bound) : json_integer(bound));
}

void put_headline(Job *job, json_t *object, const Headline *headline) {
    put(job, object, "clock_mhz", number_json(headline->clock_mhz));
    for (int r = 0; r < RESOURCE_COUNT; r++)
        put(job, object, resource_keys[r].estimated, amount_json(r, headline->total.of[r]));
    put(job, object, "fits", json_boolean(headline->fits));
    put(job, object, "critical_path_estimate_ns", number_json(headline->path_ns));
    put(job, object, "meets_timing", json_boolean(headline->meets_timing));
    put_count(job, object, "latency_cycles", headline->latency_cycles);
    put_count(job, object, "interval_cycles", headline->interval_cycles);
    put(job, object, "frames_per_second",
        number_json(headline->clock_mhz * 1e6 / (double)headline->interval_cycles));
    put(job, object, "meets_interval", json_boolean(headline->meets_interval));
}

bool qord_write_report(QordJob *job, const QordEstimate *estimate, QordText *json) {
    const Request *request = estimate->request;
    const Report *report = &estimate->report;
    int64_t dsp_budget = request->target.budget.of[RESOURCE_DSP];
    json_t *object = json_object(), *nodes = json_array(), *ports = json_array();
    json_t *advice = json_array();
    for (int i = 0; i < request->graph.node_count; i++)
        push(job, nodes, node_json(job, request->graph.nodes[i], &report->nodes[i], dsp_budget));
    for (int i = 0; i < estimate->interface.ports.count; i++)
        push(job, ports, port_json(job, estimate->interface.ports.items[i]));
    for (int i = 0; i < report->advice.count; i++)
        push(job, advice, json_string(report->advice.items[i]));

    put_identity(job, object, request);
    put_fit(job, object, report, &request->target.budget);
    put_speed(job, object, estimate);
    if (report->dense_fold_plan)
        put(job, object, "dense_fold_plan", fold_json(job, report->dense_fold_plan, dsp_budget));
    if (estimate->design)
        put(job, object, "logic_counts", logic_json(job, &estimate->cost.tally));
    put(job, object, "nodes", nodes);
    put(job, object, "buffers", buffers_json(job, estimate));
    put(job, object, "ports", ports);
    put(job, object, "advice", advice);
    return write_document(job, object, SHORT_REALS, json);
}
