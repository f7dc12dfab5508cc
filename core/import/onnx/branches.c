/* An If whose condition follows from constants and shapes, as PyTorch writes a squeeze. Both
 * branches are translated like any nodes, and a refusal counts only in the one that is taken. */
#include <string.h>

#include "import/onnx/values.h"

static bool is_if(const Onnx__NodeProto *node) {
    return node->op_type && strcmp(node->op_type, "If") == 0 && onnx_is_standard(node->domain);
}

void renaming_define(Renaming *renaming, char **name) {
    char **slot = *name && **name
                      ? map_get_named(renaming->job, &renaming->new_names, *name, sizeof *slot)
                      : NULL;
    if (slot && !*slot)
        *slot = job_format(renaming->job, "%s.%s%d", *name, renaming->kind, renaming->number);
    *name = slot && *slot ? *slot : *name;
}

void renaming_define_initializers(Renaming *renaming, Onnx__GraphProto *graph) {
    for (size_t i = 0; i < graph->n_initializer && job_alive(renaming->job); i++)
        renaming_define(renaming, &graph->initializer[i]->name);
    for (size_t i = 0; i < graph->n_sparse_initializer && job_alive(renaming->job); i++)
        if (graph->sparse_initializer[i]->values)
            renaming_define(renaming, &graph->sparse_initializer[i]->values->name);
}

static void follow(Renaming *renaming, char **name) {
    char **slot =
        *name ? map_get_named(renaming->job, &renaming->new_names, *name, sizeof *slot) : NULL;
    *name = slot && *slot ? *slot : *name;
}

/* The decoder has bounded the depth. */
static void follow_all(Renaming *renaming, Onnx__GraphProto *graph) {
    for (size_t n = 0; n < graph->n_node && job_alive(renaming->job); n++) {
        Onnx__NodeProto *node = graph->node[n];
        for (size_t i = 0; i < node->n_input; i++)
            follow(renaming, &node->input[i]);
        for (size_t i = 0; i < node->n_attribute; i++)
            if (node->attribute[i]->g)
                follow_all(renaming, node->attribute[i]->g);
    }
    for (size_t i = 0; i < graph->n_output; i++)
        follow(renaming, &graph->output[i]->name);
}

typedef struct {
    List nodes, initializers, sparse_initializers;
} Contents;

static void take_contents(Job *job, Contents *all, const Onnx__GraphProto *graph) {
    for (size_t i = 0; i < graph->n_node && job_alive_after(job, 1); i++)
        list_append(job, &all->nodes, graph->node[i]);
    for (size_t i = 0; i < graph->n_initializer && job_alive_after(job, 1); i++)
        list_append(job, &all->initializers, graph->initializer[i]);
    for (size_t i = 0; i < graph->n_sparse_initializer && job_alive_after(job, 1); i++)
        list_append(job, &all->sparse_initializers, graph->sparse_initializer[i]);
}

static void hoist(Job *job, Onnx__GraphProto *branch, Contents *all) {
    Renaming renaming = {
        job, "branch", all->nodes.count + all->initializers.count + all->sparse_initializers.count};
    renaming_define_initializers(&renaming, branch);
    for (size_t n = 0; n < branch->n_node && job_alive(job); n++)
        for (size_t i = 0; i < branch->node[n]->n_output; i++)
            renaming_define(&renaming, &branch->node[n]->output[i]);
    follow_all(&renaming, branch);
    take_contents(job, all, branch);
}

bool onnx_hoist_branches(Job *job, Onnx__GraphProto *graph) {
    Contents all = {0};
    take_contents(job, &all, graph);
    for (int n = 0; n < all.nodes.count && job_alive_after(job, 1); n++) {
        Onnx__NodeProto *node = all.nodes.items[n];
        Onnx__GraphProto *branches[] = {onnx_subgraph(node, "then_branch"),
                                        onnx_subgraph(node, "else_branch")};
        if (!is_if(node) || node->n_input != 1 || !branches[0] || !branches[1] ||
            branches[0]->n_output != node->n_output || branches[1]->n_output != node->n_output)
            continue;
        List inputs = {0};
        list_append(job, &inputs, node->input[0]);
        for (size_t side = 0; side < COUNT_OF(branches); side++) {
            hoist(job, branches[side], &all);
            for (size_t i = 0; i < node->n_output; i++) {
                char *name = branches[side]->output[i]->name;
                list_append(job, &inputs, name ? name : "");
            }
        }
        node->input = (char **)inputs.items;
        node->n_input = (size_t)inputs.count;
    }
    graph->node = (Onnx__NodeProto **)all.nodes.items;
    graph->n_node = (size_t)all.nodes.count;
    graph->initializer = (Onnx__TensorProto **)all.initializers.items;
    graph->n_initializer = (size_t)all.initializers.count;
    graph->sparse_initializer = (Onnx__SparseTensorProto **)all.sparse_initializers.items;
    graph->n_sparse_initializer = (size_t)all.sparse_initializers.count;
    return !job_failed(job);
}

const Onnx__NodeProto *onnx_choose_branch(Import *import, const Onnx__NodeProto *node) {
    const Symbol *symbol = is_if(node) && node->n_input == 1 + 2 * node->n_output
                               ? onnx_symbol(import, node->input[0])
                               : NULL;
    const Tensor *condition =
        symbol && symbol->standing == STANDING_SOUND ? onnx_look_up(import, node->input[0]) : NULL;
    double value;
    Onnx__NodeProto *chosen = condition && tensor_is_uniform(condition, &value)
                                  ? JOB_NEW(import->job, Onnx__NodeProto, 1)
                                  : NULL;
    if (!chosen)
        return node;
    *chosen = *node;
    chosen->input += value != 0 ? 1 : 1 + node->n_output;
    chosen->n_input = node->n_output;
    chosen->n_attribute = 0;
    return chosen;
}

/* One whose branch was chosen has no attributes left. */
const Tensor *onnx_if(Import *import) {
    const Tensor *result =
        import->node->n_attribute ? NULL : onnx_input(import, import->output_index);
    return result ? result
                  : onnx_refuse(import, "its condition must follow from constants and shapes");
}
