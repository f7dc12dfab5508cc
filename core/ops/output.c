#include "ops/op.h"
#include "units/convert.h"
#include "units/port.h"

static bool lower(Design *design, const Node *node) {
    Value value = convert_value(design, node, design_operand(design, node, 0),
                                design_stream(design, node).type);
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
