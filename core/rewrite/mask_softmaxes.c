#include <string.h>

#include "ops/reorder.h"
#include "ops/table.h"
#include "rewrite/rewrite.h"

/* The mildest that models use, as BERT does. */
#define MASKING_TERM (-1e4)

static bool has_masking_terms(const Draft *draft) {
    const Node *node = &draft->node;
    if (node->op != &op_constant || !node->values.data || node->settings[SETTING_TYPE].given)
        return false;
    for (int64_t i = 0, count = node_words(node); i < count; i++)
        if (real_at(node->values, i) <= MASKING_TERM)
            return true;
    return false;
}

/* The node's operand, past any reshapes and one reorder, as long as nothing else reads those. */
static Draft *own_operand(const Draft *draft, const int *readers, const Draft **reorder) {
    Draft *operand = draft_input(draft, 0);
    for (; readers[operand->node.index] == 1; operand = draft_input(operand, 0)) {
        if (operand->node.op == &op_reorder && !*reorder)
            *reorder = operand;
        else if (operand->node.op != &op_reshape)
            break;
    }
    return readers[operand->node.index] == 1 ? operand : NULL;
}

static void drop_first_axis(Shape *shape) {
    memmove(shape->axes, shape->axes + 1, (size_t)--shape->rank * sizeof *shape->axes);
}

static size_t inner_count(const Shape *shape) {
    return (size_t)(shape_elements(shape) / shape->axes[0]);
}

/* 1 for each score that is masked. The softmax's `shape` loses the axes along which they repeat. */
static double *marks_of(Job *job, const Node *terms, const Draft *reorder, Shape *shape) {
    IndexNest nest = reorder ? reorder_nest(job, &reorder->node) : (IndexNest){0};
    int64_t period = node_words(terms);
    while (!reorder && shape->rank > 1 && inner_count(shape) % (size_t)period == 0)
        drop_first_axis(shape);
    int64_t count = shape_elements(shape);
    double *marks = JOB_RAW(job, double, count);
    for (int64_t i = 0; i < count && job_alive_after(job, 1 + nest.count); i++) {
        int64_t place = reorder ? nest_at(&nest, i) : i;
        marks[i] = real_at(terms->values, place % period) <= MASKING_TERM;
    }
    while (!job_failed(job) && shape->rank > 1 &&
           memcmp(marks, marks + inner_count(shape),
                  (size_t)(shape->axes[0] - 1) * inner_count(shape) * sizeof *marks) == 0)
        drop_first_axis(shape);
    return marks;
}

static void move_mask(GraphBuilder *builder, Draft *softmax, const Draft *reorder, Draft *sum,
                      int side) {
    const Draft *terms = draft_input(sum, side);
    Shape shape = softmax->node.shape;
    double *marks = marks_of(builder->job, &terms->node, reorder, &shape);
    double *others = JOB_RAW(builder->job, double, node_words(&terms->node));
    bool has_others = false;
    if (job_failed(builder->job))
        return;
    for (int64_t i = 0, count = node_words(&terms->node); i < count; i++) {
        double term = real_at(terms->node.values, i);
        others[i] = term <= MASKING_TERM ? 0 : term;
        has_others |= others[i] != 0;
    }
    Draft *mask = builder_add_node(builder, "mask", &op_constant, softmax->node.origin.place);
    draft_set_shape(mask, shape);
    builder_set_type(builder, mask, "type", TYPE_BOOL);
    builder_set_values(builder, mask, (Reals){marks});
    if (!builder_connect(builder, softmax, mask))
        return;
    mask->owner = softmax;
    if (has_others) {
        Draft *rest =
            builder_add_node(builder, terms->node.id, &op_constant, sum->node.origin.place);
        draft_set_shape(rest, terms->node.shape);
        builder_set_values(builder, rest, (Reals){others});
        sum->node.inputs[side] = rest ? &rest->node : sum->node.inputs[side];
        return;
    }
    Draft *reader = softmax;
    while (draft_input(reader, 0) != sum)
        reader = draft_input(reader, 0);
    reader->node.inputs[0] = sum->node.inputs[!side];
}

bool mask_softmaxes(GraphBuilder *builder) {
    int count = builder->drafts.count;
    const int *readers = count_readers(builder);
    for (int i = 0; readers && i < count && job_alive(builder->job); i++) {
        Draft *draft = builder->drafts.items[i];
        bool is_open =
            draft->node.op == &op_softmax && !draft->is_removed && draft->node.input_count == 1;
        const Draft *reorder = NULL;
        Draft *sum = is_open ? own_operand(draft, readers, &reorder) : NULL;
        if (!sum || sum->node.op != &op_add || sum->node.settings[SETTING_TYPE].given)
            continue;
        int side = has_masking_terms(draft_input(sum, 1));
        if ((side || has_masking_terms(draft_input(sum, 0))) &&
            shape_equal(&sum->node.inputs[!side]->shape, &sum->node.shape) &&
            shape_repeats_into(&sum->node.inputs[side]->shape, &sum->node.shape))
            move_mask(builder, draft, reorder, sum, side);
    }
    return !job_failed(builder->job);
}
