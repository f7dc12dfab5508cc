/* Goes through a quantized graph in order, and gives each node's result as a Scaled. A rule for the
 * node's op passes the scales on where it can. Where none can, the node reads its operands' values,
 * as in any other graph. The method follows Umuroglu and Jahre, "Streamlined Deployment for
 * Quantized Neural Networks". */
#ifndef QORD_REWRITE_STREAMLINE_PASS_H
#define QORD_REWRITE_STREAMLINE_PASS_H

#include "rewrite/streamline/scaled.h"

/* What the pass knows of a node of the old graph. All but the first are built once, if wanted. */
typedef struct {
    Scaled scaled;
    Scaled linear; /* on one carrier, and with no clamp */
    Draft *value;
    double zero_point; /* what a reader takes away from it */
} Facts;

typedef struct {
    GraphBuilder *builder;
    Job *job;
    Facts *facts;       /* by node index */
    const int *readers; /* likewise */
} Pass;

/* False where it does not apply, and the node is then as it was. */
typedef bool Rule(const Pass *pass, Draft *draft, Scaled *result);

static inline Facts *facts_of(const Pass *pass, const Draft *draft) {
    return &pass->facts[draft->node.index];
}

/* The node's input of that index. */
Scaled pass_operand(const Pass *pass, const Draft *draft, int index);
/* The same on one carrier. */
Scaled pass_merged_operand(const Pass *pass, const Draft *draft, int index);
/* The same on one carrier, and with no clamp. */
Scaled pass_linear_operand(const Pass *pass, const Draft *reader, int index);
/* The node's result as real numbers. */
Draft *pass_value(const Pass *pass, const Draft *draft);
/* Puts the node into the new graph, after all that was built for it. */
bool pass_keep(const Pass *pass, Draft *draft);
/* Keeps the node, and has it work on x's carrier, whose type it takes. */
bool pass_through(const Pass *pass, Draft *draft, Scaled x, Scaled *result);

static inline void set_input(Draft *draft, int index, Draft *input) {
    if (input)
        draft->node.inputs[index] = &input->node;
}

/* Whether it is a constant of real numbers, with no type to round them. */
bool has_values(const Node *node);

/* narrow.c */
/* Of a `clip` or a `relu`. */
Range clamp_of(const Draft *draft);
/* Comes before the rules, on nodes that are numbered. */
bool narrow_quantizers(GraphBuilder *builder);

/* arithmetic.c */
Rule rule_arithmetic, rule_product, rule_clamp, rule_quantizer, rule_matrix_layer;
/* pools.c */
Rule rule_largest, rule_argmax, rule_average, rule_reduce;
/* moves.c */
Rule rule_move, rule_join;

#endif
