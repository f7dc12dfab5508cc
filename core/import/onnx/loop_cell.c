/* A Loop over streams as one cell that serves every turn, as Keras writes a recurrent layer.
 *
 * The body is imported once, with a stand-in for each state and for each step that it gathers from
 * a sequence. Its counters are then run alone, to find the count of turns and those steps' indices.
 * Last, lift.c puts the layers to work on whole sequences. */
#include "import/onnx/body.h"
#include "import/onnx/reorder.h"

enum { MOST_STEPS = 1 << 16, MOST_TRIES = 4 };

/* A Gather of one step. */
typedef struct {
    const Onnx__NodeProto *node;
    const Tensor *from, *step;
    int axis;
    int64_t *indices; /* by turn */
} Read;

typedef struct {
    Import *import;
    const Body *body;
    const Tensor *const *first; /* the node's inputs */
    const Tensor **given, **results;
    bool *is_state; /* by input */
    Import run;
    const size_t *order;
    Lifter lifter;
    List reads;
    List counting; /* the nodes that work on counters, as places in `order` */
} Roller;

static const Tensor *stand_in(Roller *roller, Import *import, const char *name, Shape shape) {
    Layer *layer = layer_add_as(import, name, &op_input, shape);
    if (!layer)
        return NULL;
    layer->is_removed = true;
    lift_source(&roller->lifter, layer);
    return tensor_of_layer(import, layer, shape, layout_plain(&shape));
}

static bool read_step(Roller *roller, const Onnx__NodeProto *node) {
    Import *run = &roller->run;
    const OnnxOp *op = onnx_find_op(node);
    if (!op || op->translate != onnx_gather || node->n_input != 2 || node->n_output != 1)
        return false;
    const Symbol *from = onnx_symbol(run, node->input[0]),
                 *index = onnx_symbol(run, node->input[1]);
    Symbol *result = onnx_output_symbol(run, node, 0);
    if (!from || !index || !result || result->tensor || !from->tensor || !from->tensor->layer ||
        lift_varies(&roller->lifter, from->tensor->layer) || !index->tensor ||
        !index->tensor->values.data || shape_elements(&index->tensor->shape) != 1 ||
        index->tensor->shape.rank > 1)
        return false;
    Read *read = JOB_NEW(run->job, Read, 1);
    Shape shape = {0};
    run->node = node;
    run->name = node->output[0];
    if (!read ||
        !onnx_axis(run, onnx_integer(run, "axis", 0), from->tensor->shape.rank, &read->axis))
        return false;
    for (int i = 0; i < from->tensor->shape.rank; i++)
        if (i != read->axis || index->tensor->shape.rank)
            shape.axes[shape.rank++] = i == read->axis ? 1 : from->tensor->shape.axes[i];
    read->node = node;
    read->from = from->tensor;
    read->step = result->tensor =
        tensor_as_integer(run, stand_in(roller, run, run->name, shape), from->tensor->is_integer);
    return list_append(run->job, &roller->reads, read);
}

static void mark_varying(Lifter *lifter, const List *drafts, int first) {
    for (int i = first; i < drafts->count; i++) {
        const Layer *layer = drafts->items[i];
        for (int k = 0; k < layer->node.input_count; k++)
            if (lift_varies(lifter, draft_input(layer, k)))
                lift_source(lifter, layer);
    }
}

static bool import_step(Roller *roller) {
    Import *import = roller->import, *run = &roller->run;
    const Onnx__GraphProto *graph = roller->body->graph;
    roller->reads.count = 0;
    for (size_t i = CONDITION; i < graph->n_input; i++)
        roller->given[i] =
            !roller->first[i] ? tensor_of_integer(import, 1)
            : roller->is_state[i]
                ? stand_in(roller, import,
                           graph->input[i]->name ? graph->input[i]->name : import->name,
                           roller->first[i]->shape)
                : roller->first[i];
    roller->given[TURNS] = tensor_of_integer(import, 0);
    roller->order = body_open(import, roller->body, roller->given, run);
    for (size_t n = 0; roller->order && n < graph->n_node && job_alive(import->job); n++) {
        int first = run->builder.drafts.count;
        if (!read_step(roller, graph->node[roller->order[n]]) && !job_failed(import->job))
            onnx_translate_node(run, roller->order[n]);
        mark_varying(&roller->lifter, &run->builder.drafts, first);
    }
    return body_close(import, run, roller->results);
}

static bool is_passed_on(const Roller *roller, size_t input) {
    const Tensor *given = roller->given[input], *result = roller->results[input - CONDITION];
    return given->values.data == result->values.data && given->layer == result->layer &&
           shape_equal(&given->shape, &result->shape) &&
           layout_equal(&given->layout, &result->layout);
}

/* A carried value is a state if a turn makes a new stream of it, which may show only once another
 * has become one. */
static bool find_states(Roller *roller) {
    for (int tries = 0; tries < MOST_TRIES && import_step(roller); tries++) {
        bool has_more = false;
        for (size_t i = FIRST_CARRIED; i < roller->body->graph->n_input; i++) {
            const Tensor *result = roller->results[i - CONDITION];
            if (!shape_equal(&result->shape, &roller->first[i]->shape) || result->items)
                return false;
            if (!roller->is_state[i] && !is_passed_on(roller, i) &&
                (result->layer || roller->first[i]->layer))
                has_more = roller->is_state[i] = true;
        }
        if (!has_more)
            return true;
    }
    return false;
}

static Symbol *input_symbol(Roller *roller, size_t input) {
    return onnx_symbol(&roller->run, roller->body->graph->input[input]->name);
}

/* Marks the constants that differ from turn to turn. No stream may depend on one, but by a Read. */
static bool find_counters(Roller *roller) {
    Import *run = &roller->run;
    const Onnx__GraphProto *graph = roller->body->graph;
    for (size_t i = 0; i < graph->n_input; i++) {
        const Tensor *own = i == CONDITION ? roller->results[0] : roller->given[i];
        Symbol *symbol = input_symbol(roller, i);
        if (!symbol)
            return false;
        symbol->is_counter = i == TURNS || (!roller->is_state[i] && !is_passed_on(roller, i));
        if (symbol->is_counter && (!own->values.data || shape_elements(&own->shape) != 1))
            return false;
    }
    for (size_t n = 0, reads = 0; n < graph->n_node && job_alive(run->job); n++) {
        const Onnx__NodeProto *node = graph->node[roller->order[n]];
        bool counts = false;
        if (reads < (size_t)roller->reads.count &&
            ((Read *)roller->reads.items[reads])->node == node) {
            reads++;
            continue;
        }
        for (size_t i = 0; i < node->n_input; i++) {
            const Symbol *symbol = onnx_symbol(run, node->input[i]);
            counts |= symbol && symbol->is_counter;
        }
        for (size_t i = 0; counts && i < node->n_output; i++) {
            Symbol *symbol = onnx_output_symbol(run, node, i);
            if (symbol && symbol->tensor && !symbol->tensor->values.data)
                return false;
            if (symbol)
                symbol->is_counter = true;
        }
        if (counts)
            list_append(run->job, &roller->counting, (void *)&roller->order[n]);
    }
    return !job_failed(run->job);
}

static bool number_named(Import *run, const char *name, double *value) {
    const Symbol *symbol = onnx_symbol(run, name);
    return symbol && symbol->standing == STANDING_SOUND && symbol->tensor &&
           shape_elements(&symbol->tensor->shape) == 1 && tensor_is_uniform(symbol->tensor, value);
}

/* Replaces each of the counters with the next. Nothing that it allocates is kept. */
static bool count_turn(Roller *roller, double *counters, int64_t turn) {
    const Onnx__GraphProto *graph = roller->body->graph;
    Import *run = &roller->run;
    Import scratch = {run->job,  run->file,  run->opened, run->strings,
                      graph,     run->opset, {run->job},  .symbols = run->symbols,
                      .batch = 1};
    bool is_sound = true;
    for (int k = 0; k < roller->counting.count && job_alive(run->job); k++) {
        size_t index = *(const size_t *)roller->counting.items[k];
        for (size_t i = 0; i < graph->node[index]->n_output; i++) {
            Symbol *symbol = onnx_output_symbol(run, graph->node[index], i);
            if (symbol)
                symbol->tensor = NULL;
        }
        onnx_translate_node(&scratch, index);
    }
    for (int k = 0; is_sound && k < roller->reads.count; k++) {
        Read *read = roller->reads.items[k];
        double index = 0, length = (double)read->from->shape.axes[read->axis];
        is_sound =
            number_named(run, read->node->input[1], &index) && index >= -length && index < length;
        read->indices[turn] = is_sound ? (int64_t)(index < 0 ? index + length : index) : 0;
    }
    double *next = JOB_NEW(run->job, double, graph->n_input);
    for (size_t i = CONDITION; next && is_sound && i < graph->n_input; i++)
        if (input_symbol(roller, i)->is_counter)
            is_sound = number_named(run, graph->output[i - CONDITION]->name, &next[i]);
    for (size_t i = CONDITION; next && i < graph->n_input; i++)
        counters[i] = input_symbol(roller, i)->is_counter ? next[i] : counters[i];
    return is_sound && !job_failed(run->job);
}

/* Leaves the last value of each counter in `given`. */
static bool count_turns(Roller *roller) {
    Import *import = roller->import;
    Job *job = import->job;
    size_t count = roller->body->graph->n_input;
    double most = MOST_STEPS + 1, *counters = JOB_NEW(job, double, count);
    if (!counters || (roller->first[TURNS] && !tensor_is_uniform(roller->first[TURNS], &most)) ||
        !tensor_is_uniform(roller->given[CONDITION], &counters[CONDITION]) || !(most > 1))
        return false;
    for (size_t i = 0; i < count; i++) {
        Symbol *symbol = input_symbol(roller, i);
        const Tensor *own = roller->given[i];
        if (symbol->is_counter && tensor_is_uniform(own, &counters[i]))
            symbol->tensor = roller->given[i] =
                tensor_of_values(import, own->shape, (Reals){&counters[i]}, own->is_integer);
    }
    for (int k = 0; k < roller->reads.count; k++)
        ((Read *)roller->reads.items[k])->indices =
            JOB_RAW(job, int64_t, min_real(most, MOST_STEPS) + 1);
    int64_t turn = 0;
    bool is_sound = !job_failed(job);
    for (;
         is_sound && (double)turn < most && (!roller->first[CONDITION] || counters[CONDITION] != 0);
         turn++) {
        ArenaMark mark = arena_mark(&job->arena);
        counters[TURNS] = (double)turn;
        is_sound = turn < MOST_STEPS && count_turn(roller, counters, turn);
        arena_rewind(&job->arena, mark);
    }
    roller->lifter.steps = turn;
    return is_sound && turn > 1;
}

static const Tensor *steps_read(Import *import, const Read *read, int64_t steps) {
    int64_t order[SHAPE_MAX_RANK] = {read->axis};
    for (int i = 1; i < read->from->shape.rank; i++)
        order[i] = i - (i <= read->axis);
    return tensor_picked(import, tensor_transposed(import, read->from, order), 0,
                         (Picks){steps, read->indices});
}

static bool lift_outputs(Roller *roller) {
    Import *import = roller->import;
    Lifter *lifter = &roller->lifter;
    const Onnx__GraphProto *graph = roller->body->graph;
    for (int k = 0; k < roller->reads.count && job_alive(import->job); k++) {
        const Read *read = roller->reads.items[k];
        lift_source(lifter, read->step->layer)->sequence = steps_read(import, read, lifter->steps);
    }
    for (size_t i = FIRST_CARRIED; i < graph->n_input && job_alive(import->job); i++)
        if (roller->is_state[i])
            *lift_source(lifter, roller->given[i]->layer) =
                (StepSource){NULL, roller->first[i], roller->results[i - CONDITION]};
    for (size_t i = 0; i + 1 < graph->n_output && job_alive(import->job); i++) {
        const Tensor *result = roller->results[1 + i], **output = &import->outputs[i];
        size_t input = FIRST_CARRIED + i;
        if (!onnx_wants_output(import, i))
            continue;
        if (input < graph->n_input && !roller->is_state[input])
            *output = roller->given[input];
        else if (input >= graph->n_input)
            *output = lift_tensor(lifter, result);
        else if ((*output = lift_tensor(lifter, result)))
            *output = tensor_reshaped(
                import, tensor_picked(import, *output, 0, (Picks){1, NULL, lifter->steps - 1, 1}),
                result->shape);
        if (!*output)
            return false;
    }
    return !job_failed(import->job);
}

bool loop_run_as_cell(Import *import, const Body *body, const Tensor *const *given) {
    Job *job = import->job;
    const char *name = import->name;
    int first_layer = import->builder.drafts.count;
    Roller roller = {import,
                     body,
                     given,
                     JOB_NEW(job, const Tensor *, body->graph->n_input),
                     JOB_NEW(job, const Tensor *, body->graph->n_output),
                     JOB_NEW(job, bool, body->graph->n_input),
                     .lifter = {import}};
    bool is_done = !job_failed(job) && find_states(&roller) && find_counters(&roller) &&
                   count_turns(&roller) && lift_outputs(&roller);
    import->name = name;
    for (int i = first_layer; !is_done && i < import->builder.drafts.count; i++)
        ((Layer *)import->builder.drafts.items[i])->is_removed = true;
    /* A fault of the body's own comes up again when it is unrolled. */
    if (job_failed(job))
        job_forget_refusal(job);
    return is_done;
}
