#include "rewrite/streamline/pass.h"

#include "ops/table.h"
#include "rewrite/drafts.h"
#include "rewrite/rewrite.h"

Scaled pass_operand(const Pass *pass, const Draft *draft, int index) {
    return facts_of(pass, draft_input(draft, index))->scaled;
}

Draft *pass_value(const Pass *pass, const Draft *draft) {
    Facts *facts = facts_of(pass, draft);
    if (!facts->value)
        facts->value = scaled_value(pass->builder, &facts->scaled, draft);
    return facts->value;
}

Scaled pass_linear_operand(const Pass *pass, const Draft *reader, int index) {
    const Draft *draft = draft_input(reader, index);
    Facts *facts = facts_of(pass, draft);
    if (facts->linear.channels)
        return facts->linear;
    if (scaled_is_clamped(&facts->scaled))
        return facts->linear = scaled_real(pass->job, pass_value(pass, draft));
    Scaled merged = scaled_merged(pass->builder, &facts->scaled, draft);
    facts->linear = scaled_copy(pass->job, &merged, 1);
    for (int64_t i = 0; i < facts->linear.period; i++)
        facts->linear.channels[i].clamp = RANGE_ALL;
    return facts->linear;
}

Scaled pass_merged_operand(const Pass *pass, const Draft *draft, int index) {
    Scaled x = pass_operand(pass, draft, index);
    return scaled_merged(pass->builder, &x, draft_input(draft, index));
}

bool pass_keep(const Pass *pass, Draft *draft) {
    draft->is_removed = false;
    return list_append(pass->job, &pass->builder->drafts, draft);
}

bool pass_through(const Pass *pass, Draft *draft, Scaled x, Scaled *result) {
    set_input(draft, 0, x.carrier);
    *result = x;
    result->carrier = draft;
    return pass_keep(pass, draft);
}

bool has_values(const Node *node) {
    return node->op == &op_constant && node->values.data && !node->settings[SETTING_TYPE].given;
}

/* Whole numbers with one scale leave as they are, and the port says what they stand for. */
static bool leave(const Pass *pass, Draft *draft, Scaled *x) {
    *x = pass_operand(pass, draft, 0);
    if (!x->is_whole || x->other || scaled_is_clamped(x) || draft_attribute(draft, "scale")->given)
        return false;
    double gain = x->channels->gain, zero = 0 - x->channels->offset / gain;
    zero = is_nearly_whole(zero) ? rint(zero) : zero;
    for (int64_t i = 0; i < x->period; i++)
        if (x->channels[i].gain != gain || gain == 0)
            return false;
    if (!scaled_centre(pass->builder, x, zero, draft))
        return false;
    if (gain != 1 || zero != 0) {
        builder_set_number(pass->builder, draft, "scale", gain);
        builder_set_number(pass->builder, draft, "zero_point", zero);
    }
    set_input(draft, 0, x->carrier);
    return pass_keep(pass, draft);
}

static Rule *rule_for(const Node *node) {
    static const struct {
        const Op *op;
        Rule *rule;
    } rules[] = {{&op_add, rule_arithmetic},      {&op_sub, rule_arithmetic},
                 {&op_mul, rule_arithmetic},      {&op_relu, rule_clamp},
                 {&op_clip, rule_clamp},          {&op_rescale, rule_quantizer},
                 {&op_threshold, rule_quantizer}, {&op_dense, rule_matrix_layer},
                 {&op_conv2d, rule_matrix_layer}, {&op_matmul, rule_product},
                 {&op_max_pool, rule_largest},    {&op_argmax, rule_argmax},
                 {&op_avg_pool, rule_average},    {&op_reduce, rule_reduce},
                 {&op_reshape, rule_move},        {&op_reorder, rule_move},
                 {&op_concat, rule_join},         {&op_output, leave}};
    for (size_t i = 0; i < COUNT_OF(rules) && !node->settings[SETTING_TYPE].given; i++)
        if (rules[i].op == node->op)
            return rules[i].rule;
    return NULL;
}

/* An operand that comes later closes a loop, and is connected at the end. */
static void read_values(const Pass *pass, Draft *draft, const bool *is_later) {
    for (int k = 0; k < draft->node.input_count; k++)
        if (!is_later[k])
            set_input(draft, k, pass_value(pass, draft_input(draft, k)));
}

static void visit(const Pass *pass, Draft *draft, List *loops) {
    Node *node = &draft->node;
    Scaled *result = &facts_of(pass, draft)->scaled;
    Rule *rule = rule_for(node);
    bool *is_later = JOB_NEW(pass->job, bool, node->input_count + 1);
    for (int k = 0; is_later && k < node->input_count; k++) {
        is_later[k] = node->inputs[k]->index >= node->index && node->inputs[k]->op != &op_constant;
        rule = is_later[k] ? NULL : rule;
        if (is_later[k])
            list_append(pass->job, loops, &node->inputs[k]);
    }
    draft->is_removed = true;
    if (!job_failed(pass->job) && !(rule && rule(pass, draft, result)) && !job_failed(pass->job)) {
        read_values(pass, draft, is_later);
        pass_keep(pass, draft);
        *result = scaled_real(pass->job, draft);
        if (node->op->role == NODE_INPUT && !node->settings[SETTING_TYPE].given)
            result->port = draft;
    }
    if (job_failed(pass->job))
        return;
    scaled_shorten(result);
    result->port = pass->readers[node->index] == 1 ? result->port : NULL;
}

static void note_zero_point(const Pass *pass, const Node *node) {
    if (node->op == &op_sub && has_values(node->inputs[1]) && node_words(node->inputs[1]) == 1)
        pass->facts[node->inputs[0]->index].zero_point = real_at(node->inputs[1]->values, 0);
}

bool streamline(GraphBuilder *builder) {
    Job *job = builder->job;
    List old = builder->drafts, loops = {0};
    Pass pass = {builder, job, JOB_NEW(job, Facts, old.count), count_readers(builder)};
    if (!narrow_quantizers(builder))
        return false;
    builder->drafts = (List){0};
    for (int i = 0; i < old.count && job_alive(job); i++) {
        Draft *draft = old.items[i];
        if (!draft->is_removed)
            note_zero_point(&pass, &draft->node);
        if (!draft->is_removed && draft->node.op == &op_constant && pass_keep(&pass, draft))
            pass.facts[i].scaled = scaled_real(job, draft);
    }
    for (int i = 0; i < old.count && job_alive(job); i++) {
        Draft *draft = old.items[i];
        if (!draft->is_removed && draft->node.op != &op_constant)
            visit(&pass, draft, &loops);
    }
    for (int i = 0; i < loops.count && job_alive(job); i++) {
        Node **input = loops.items[i];
        *input = (Node *)pass_value(&pass, (Draft *)*input);
    }
    return !job_failed(job) && remove_unused(builder);
}
