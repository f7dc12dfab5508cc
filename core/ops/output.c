#include "ops/op.h"
#include "units/convert.h"
#include "units/port.h"

static Value lower(Design *design, const Node *node) {
    Value value = convert_value(design, outcome_as_node(node, outcome_of(node).type),
                                design_operand(design, node, 0));
    return port_add(design, node, &(Operand){"x", value});
}

const Op op_output = {"output",
                      1,
                      1,
                      "one input",
                      .type_source = TYPE_FROM_OPERAND,
                      .takes_bitstreams = true,
                      .is_elementwise = true,
                      .verify = verify_like_operand,
                      .range = range_of_operand,
                      .evaluate = evaluate_conversion,
                      .lower = lower};
