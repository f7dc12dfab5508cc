/* Functions of one value. Those that are straight but for a corner or two are exact, and the rest
 * are formulas for a table. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/formula.h"
#include "import/onnx/values.h"

enum { PARAMETERS = 2 };

typedef struct {
    const char *op;
    const char *formula; /* A and B are its parameters. NULL where it is built in another way. */
    struct {
        const char *name;
        double usual;
    } parameters[PARAMETERS];
} Function;

#define GELU "0.5 * x * (1 + erf(x / sqrt(2)))"
#define GELU_BY_TANH "0.5 * x * (1 + tanh(0.79788456 * (x + 0.044715 * x * x * x)))"

// clang-format off
static const Function functions[] = {
    {"Abs"},
    {"Acos", "acos(x)"}, {"Acosh", "acosh(x)"}, {"Asin", "asin(x)"}, {"Asinh", "asinh(x)"},
    {"Atan", "atan(x)"}, {"Atanh", "atanh(x)"}, {"Ceil", "ceil(x)"},
    {"Celu", "max(x, 0) + A * (exp(min(x, 0) / A) - 1)", {{"alpha", 1}}},
    {"Cos", "cos(x)"}, {"Cosh", "cosh(x)"},
    {"Elu", "max(x, 0) + A * (exp(min(x, 0)) - 1)", {{"alpha", 1}}},
    {"Erf", "erf(x)"}, {"Exp", "exp(x)"}, {"Floor", "floor(x)"},
    {"Gelu", GELU},
    {"HardSigmoid", NULL, {{"alpha", 0.2}, {"beta", 0.5}}},
    {"HardSwish", "x * min(max(x / 6 + 0.5, 0), 1)"},
    {"LeakyRelu", NULL, {{"alpha", 0.01}}},
    {"Log", "log(x)"},
    {"Mish", "x * tanh(softplus(x))"},
    {"QuickGelu", "x * sigmoid(A * x)", {{"alpha", 1.702}}},
    {"Reciprocal", "1 / x"},
    {"Relu"},
    {"Round", "rint(x)"},
    {"Selu", "B * (max(x, 0) + A * (exp(min(x, 0)) - 1))",
     {{"alpha", 1.67326319217681884765625}, {"gamma", 1.05070102214813232421875}}},
    {"Shrink", "(x < -A) * (x + B) + (x > A) * (x - B)", {{"lambd", 0.5}, {"bias", 0}}},
    {"Sigmoid"},
    {"Sign", "sign(x)"}, {"Sin", "sin(x)"}, {"Sinh", "sinh(x)"}, {"Softplus", "softplus(x)"},
    {"Softsign", "x / (1 + abs(x))"}, {"Sqrt", "sqrt(x)"},
    {"Swish", "x * sigmoid(A * x)", {{"alpha", 1}}},
    {"Tan", "tan(x)"},
    {"Tanh"},
    {"ThresholdedRelu", "(x > A) * x", {{"alpha", 1}}},
};
// clang-format on

static const Function *find_function(const char *op) {
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].op, op) == 0)
            return &functions[i];
    return NULL;
}

const OnnxOp *onnx_find_function(const char *name) {
    static const OnnxOp any = {"", onnx_activation, 1,
                               OP_KEEPS_AXES | OP_TAKES_PLACES | OP_OF_RUNTIME};
    return find_function(name) ? &any : NULL;
}

static Tensor *mapped(Import *import, const Tensor *x, const Op *op, bool is_nonnegative) {
    if (tensor_is_empty(x))
        return tensor_copy(import, x);
    x = tensor_streamed(import, x);
    Tensor *result =
        x ? tensor_of_layer(import, layer_add(import, op, x->layer->node.shape, x->layer), x->shape,
                            x->layout)
          : NULL;
    if (result) {
        result->places = x->places;
        result->is_nonnegative = is_nonnegative;
    }
    return result;
}

/* A constant's are worked out here, since they may be infinite, as a mask's are. */
const Tensor *tensor_function(Import *import, const Tensor *x, const char *text) {
    Formula formula;
    if (!x || !text)
        return NULL;
    if (!formula_parse(text, &formula, &(FormulaProblem){0}))
        return onnx_refuse(import, "its attributes and its exponent must be finite");
    if (!x->values.data) {
        Tensor *result = mapped(import, x, &op_function, false);
        if (result)
            builder_set_text(&import->builder, result->layer, "formula", text);
        return result;
    }
    int64_t count = shape_elements(&x->shape);
    double *values = JOB_NEW(import->job, double, count + 1);
    for (int64_t i = 0; i < count && job_alive_after(import->job, formula.count); i++)
        values[i] = formula_at(&formula, real_at(x->values, i));
    return tensor_of_values(import, x->shape, (Reals){values}, false);
}

const Tensor *tensor_magnitude(Import *import, const Tensor *x) {
    return tensor_as_integer(import, mapped(import, x, &op_abs, true), x && x->is_integer);
}

/* Exporters write the largest float for a side that is open. */
const Tensor *tensor_clipped(Import *import, const Tensor *x, double low, double high) {
    low = fmin(low, high);
    if (low >= FLT_MAX || high <= -FLT_MAX)
        return onnx_refuse(import, "its bounds leave no finite value");
    if ((low <= -FLT_MAX && high >= FLT_MAX) || tensor_is_empty(x))
        return x;
    Tensor *result = mapped(import, x, &op_clip, low >= 0);
    if (result && low > -FLT_MAX)
        builder_set_number(&import->builder, result->layer, "min", low);
    if (result && high < FLT_MAX)
        builder_set_number(&import->builder, result->layer, "max", high);
    return result;
}

const Tensor *onnx_clip(Import *import) {
    double high = onnx_real(import, "max", 2, INFINITY);
    return tensor_clipped(import, import->inputs[0], onnx_real(import, "min", 1, -INFINITY), high);
}

/* Arithmetic takes each element by its place in the stream, so `places` only has to be handed on.
 */
static const Tensor *straight(Import *import, const Tensor *x, const char *op,
                              const double *given) {
    Tensor bare = *x;
    bare.places = NULL;
    const Tensor *y = tensor_with_number(import, strcmp(op, "LeakyRelu") == 0 ? SIGN_PRELU : '*',
                                         &bare, given[0]);
    if (strcmp(op, "HardSigmoid") == 0)
        y = tensor_clipped(import, tensor_with_number(import, '+', y, given[1]), 0, 1);
    Tensor *result = tensor_copy(import, y);
    if (result)
        result->places = x->places;
    return result;
}

static const Tensor *activated(Import *import, const Tensor *x, const Function *function,
                               const double *given) {
    const char *op = function->op, *text = function->formula;
    if (!x)
        return NULL;
    for (int i = 0; text && i < PARAMETERS && function->parameters[i].name; i++)
        text =
            formula_with(import->job, text, (char)('A' + i), formula_number(import->job, given[i]));
    if (function->formula)
        return tensor_function(import, x, text);
    if (function->parameters[0].name)
        return straight(import, x, op, given);
    if (strcmp(op, "Abs") == 0)
        return tensor_magnitude(import, x);
    return strcmp(op, "Tanh") == 0
               ? mapped(import, x, &op_tanh, false)
               : mapped(import, x, strcmp(op, "Relu") == 0 ? &op_relu : &op_sigmoid, true);
}

const Tensor *tensor_activated(Import *import, const Tensor *x, const char *name,
                               const double *parameters) {
    static const Function scaled_tanh = {"ScaledTanh", "A * tanh(B * x)", {{"alpha"}, {"beta"}}};
    if (strcmp(name, "Affine") == 0)
        return tensor_with_number(import, '+', tensor_with_number(import, '*', x, parameters[0]),
                                  parameters[1]);
    const Function *function = find_function(name);
    return activated(import, x, function ? function : &scaled_tanh, parameters);
}

const Tensor *onnx_activation(Import *import) {
    const Function *function = find_function(import->node->op_type);
    const Tensor *x = import->inputs[0];
    if (onnx_is(import, "Gelu") && strcmp(onnx_string(import, "approximate", "none"), "tanh") == 0)
        return tensor_function(import, x, GELU_BY_TANH);
    const Tensor *logarithm = onnx_is(import, "Log") ? tensor_log_of_softmax(import, x) : NULL;
    if (logarithm)
        return logarithm;
    double given[PARAMETERS] = {0};
    for (int i = 0; i < PARAMETERS && function->parameters[i].name; i++)
        given[i] =
            onnx_real(import, function->parameters[i].name, 0, function->parameters[i].usual);
    return activated(import, x, function, given);
}

/* Before opset 7, a row of slopes is for the channels. */
const Tensor *onnx_prelu(Import *import) {
    const Tensor *x = import->inputs[0], *slope = import->inputs[1];
    Shape whole;
    if (import->opset < 7 && slope->shape.rank == 1)
        slope = tensor_aligned(import, slope, 1, x->shape.rank);
    if (!slope || !onnx_check_operands(import, x, slope) ||
        !onnx_broadcast(import, &x->shape, &slope->shape, &whole))
        return NULL;
    if (shape_elements(&whole) != shape_elements(&x->shape))
        return onnx_refuse(import, "its slope, %s, is larger than its input, %s",
                           shape_name(&slope->shape).text, shape_name(&x->shape).text);
    return tensor_combined(import, SIGN_PRELU, slope->layer ? tensor_streamed(import, x) : x,
                           slope);
}

const Tensor *onnx_pow(Import *import) {
    const Tensor *x = import->inputs[0], *power = onnx_second_operand(import, 1, x->shape.rank);
    Shape whole;
    double number;
    if (!power || !onnx_check_operands(import, x, power) ||
        !onnx_broadcast(import, &x->shape, &power->shape, &whole))
        return NULL;
    if (x->values.data && power->values.data)
        return tensor_as_integer(import, tensor_worked_out(import, pow, x, power), x->is_integer);
    bool is_base = !x->values.data;
    const Tensor *stream = is_base ? x : power;
    if (!tensor_is_uniform(is_base ? power : x, &number) ||
        shape_elements(&stream->shape) != shape_elements(&whole))
        return onnx_refuse(import, "its exponent or its base must be one constant number");
    stream = tensor_reshaped(import, stream, whole);
    if (is_base && (number == 1 || number == 2))
        return number == 1 ? stream : tensor_combined(import, '*', stream, stream);
    return tensor_function(import, stream,
                           formula_with(import->job, is_base ? "pow(x, A)" : "pow(A, x)", 'A',
                                        formula_number(import->job, number)));
}

const Tensor *onnx_bias_gelu(Import *import) {
    const Tensor *x = import->inputs[0], *bias = onnx_input(import, 1);
    return tensor_function(import, bias ? tensor_combined(import, '+', x, bias) : x,
                           onnx_is(import, "FastGelu") ? GELU_BY_TANH : GELU);
}

const Tensor *onnx_fused_activation(Import *import, const Tensor *x) {
    const char *name = onnx_string(import, "activation", "");
    const Function *function = find_function(name);
    const Onnx__AttributeProto *listed = onnx_attribute(import, "activation_params");
    double given[PARAMETERS] = {0};
    for (size_t i = 0; i < PARAMETERS; i++) {
        const char *own = function ? function->parameters[i].name : NULL;
        const char *key = own ? job_format(import->job, "activation_%s", own) : NULL;
        given[i] = listed && i < listed->n_floats ? listed->floats[i]
                   : key ? onnx_real(import, key, 0, function->parameters[i].usual)
                         : 0;
    }
    if (strcmp(name, "Clip") == 0)
        return tensor_clipped(import, x, given[0], given[1]);
    return function  ? activated(import, x, function, given)
           : name[0] ? onnx_refuse(import, "its `activation`, \"%s\", is not supported", name)
                     : x;
}
