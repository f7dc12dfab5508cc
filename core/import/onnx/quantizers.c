#include "import/onnx/quantizers.h"

#include <math.h>
#include <stdlib.h>

Range range_of_bits(int bits, bool is_signed) {
    return range_of_type((Type){bits, 0, is_signed});
}

static double single_quotient(double a, double b) {
    return (float)a / (float)b;
}

static double single_sum(double a, double b) {
    return (float)a + (float)b;
}

static bool check_scale(Import *import, const Tensor *scale) {
    for (int64_t i = 0, count = scale->values.data ? shape_elements(&scale->shape) : 0; i < count;
         i++)
        if (!isnormal((float)real_at(scale->values, i)))
            return onnx_refuse(import, "its scale cannot be %g", real_at(scale->values, i));
    return true;
}

static bool is_number(const Tensor *tensor, double wanted) {
    double value;
    return !tensor || (tensor_is_uniform(tensor, &value) && value == wanted);
}

const Tensor *tensor_in_steps(Import *import, const Tensor *x, const Tensor *scale,
                              const Tensor *zero) {
    x = tensor_as_integer(import, x, false);
    if (!x || !scale || !check_scale(import, scale))
        return NULL;
    bool is_constant = x->values.data && scale->values.data && (!zero || zero->values.data);
    x = is_constant ? tensor_worked_out(import, single_quotient, x, scale)
                    : tensor_combined(import, '/', x, scale);
    return is_number(zero, 0) ? x
           : is_constant      ? tensor_worked_out(import, single_sum, x, zero)
                              : tensor_combined(import, '+', x, zero);
}

const Tensor *tensor_dequantized(Import *import, const Tensor *x, const Tensor *scale,
                                 const Tensor *zero) {
    const char *name = x ? x->name : NULL;
    x = tensor_as_integer(import, x, false);
    x = is_number(zero, 0) ? x : tensor_combined(import, '-', x, zero);
    Tensor *result = tensor_copy(import, scale ? tensor_combined(import, '*', x, scale) : x);
    if (result) {
        result->name = name;
        result->data_type = 0;
    }
    return result;
}

const Tensor *tensor_rounded(Import *import, const Tensor *x, RoundMode mode, Range bounds) {
    if (!x)
        return NULL;
    if (x->values.data) {
        int64_t count = shape_elements(&x->shape);
        double *values = JOB_RAW(import->job, double, count + 1);
        for (int64_t i = 0; i < count && job_alive_after(import->job, 4); i++) {
            double value = real_at(x->values, i);
            values[i] =
                isnan(value) ? value : mode_round(mode, fmin(fmax(value, bounds.low), bounds.high));
        }
        return tensor_of_values(import, x->shape, (Reals){values}, true);
    }
    Layer *layer = layer_add(import, &op_rescale, x->layer->node.shape, x->layer);
    builder_set_choice(&import->builder, layer, "round", round_mode_names[mode]);
    builder_set_number(&import->builder, layer, "min", bounds.low);
    builder_set_number(&import->builder, layer, "max", bounds.high);
    return tensor_as_integer(import, tensor_of_layer(import, layer, x->shape, x->layout), true);
}

/* A stream's -1 and 1 fall on its two numbers, so that a port's scale says what they stand for. */
const Tensor *tensor_not_negative(Import *import, const Tensor *x) {
    if (x && x->values.data)
        return tensor_with_number(import, '+',
                                  tensor_rounded(import, x, MODE_FLOOR, (Range){-1, 0}), 1);
    const Tensor *steps =
        tensor_in_steps(import, x, tensor_of_number(import, 2), tensor_of_number(import, 0.5));
    return tensor_rounded(import, steps, MODE_HALF_UP, (Range){0, 1});
}

/* As in qonnx/core/datatype.py. "" where the model gives none. */
static const char *annotated_type(const Import *import, const char *name) {
    for (size_t i = 0; i < import->graph->n_quantization_annotation; i++) {
        const Onnx__TensorAnnotation *note = import->graph->quantization_annotation[i];
        for (size_t k = 0; note->tensor_name && strcmp(note->tensor_name, name) == 0 &&
                           k < note->n_quant_parameter_tensor_names;
             k++) {
            const Onnx__StringStringEntryProto *entry = note->quant_parameter_tensor_names[k];
            if (entry->key && entry->value && strcmp(entry->key, "finn_datatype") == 0)
                return entry->value;
        }
    }
    return "";
}

/* Empty for any but a quantizer's whole numbers. */
static Range range_of_type_name(const char *name) {
    bool is_signed = name[0] != 'U';
    char *end = NULL;
    long bits =
        strncmp(name + !is_signed, "INT", 3) == 0 ? strtol(name + !is_signed + 3, &end, 10) : 0;
    return bits >= 1 && bits <= MOST_QUANTIZED_BITS && !*end ? range_of_bits((int)bits, is_signed)
           : strcmp(name, "BINARY") == 0                     ? (Range){0, 1}
           : strcmp(name, "TERNARY") == 0                    ? (Range){-1, 1}
                                                             : (Range){0, 0};
}

const Tensor *onnx_whole_input(Import *import, const Symbol *symbol, const Tensor *x) {
    Type element = onnx_element_type(symbol->input->type->tensor_type->elem_type);
    const char *name = annotated_type(import, symbol->input->name);
    Range range = range_of_type_name(name);
    if (range.low == range.high && element.bits && element.bits <= MOST_QUANTIZED_BITS)
        range = range_of_type(element);
    import->name = symbol->input_id;
    if (strcmp(name, "BIPOLAR") == 0)
        return tensor_dequantized(import, tensor_not_negative(import, x),
                                  tensor_of_number(import, 2), tensor_of_number(import, 0.5));
    return range.low < range.high
               ? tensor_as_integer(import, tensor_rounded(import, x, MODE_HALF_EVEN, range),
                                   x && x->is_integer)
               : x;
}

const Tensor *onnx_translate_as(Import *import, const char *op, const Tensor **inputs,
                                size_t count) {
    if (job_failed(import->job))
        return NULL;
    const Onnx__NodeProto *own = import->node;
    const Tensor **own_inputs = import->inputs;
    Onnx__NodeProto node = *own;
    node.op_type = (char *)op;
    node.domain = NULL;
    node.n_input = count;
    import->node = &node;
    import->inputs = inputs;
    const Tensor *result = onnx_find_op(&node)->translate(import);
    import->node = own;
    import->inputs = own_inputs;
    return result;
}
