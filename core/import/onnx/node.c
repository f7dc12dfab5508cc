/* The node in hand: its names, inputs and attributes, and what is said about it. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "import/onnx/onnx.h"

/* Past any axis, and safe to add. Exporters write INT64_MAX for "to the end". */
#define FAR 0x1p40

void *onnx_refuse(Import *import, const char *format, ...) {
    char cause[sizeof import->job->error.detail];
    va_list list;
    va_start(list, format);
    vsnprintf(cause, sizeof cause, format, list);
    va_end(list);
    if (import->node)
        job_fail(import->job, QORD_INVALID, "node \"%.120s\" (%.40s): %s", import->name,
                 import->node->op_type, cause);
    else
        job_fail(import->job, QORD_INVALID, "%s", cause);
    return NULL;
}

void onnx_note(Import *import, const char *format, ...) {
    va_list list;
    va_start(list, format);
    list_append_line(import->job, &import->notes, format, list);
    va_end(list);
}

const char *onnx_node_name(Import *import, size_t index) {
    const Onnx__NodeProto *node = import->graph->node[index];
    if (node->name && node->name[0])
        return node->name;
    /* A port keeps its name, so the node before it takes another. */
    const Symbol *result =
        node->n_output && node->output[0][0] ? onnx_symbol(import, node->output[0]) : NULL;
    if (result && !result->is_port)
        return node->output[0];
    const char *name =
        job_format(import->job, "%.40s_%zu", node->op_type ? node->op_type : "node", index);
    return name ? name : "";
}

Symbol *onnx_symbol(Import *import, const char *name) {
    return map_get_named(import->job, &import->symbols, name ? name : "", sizeof(Symbol));
}

Symbol *onnx_output_symbol(Import *import, const Onnx__NodeProto *node, size_t index) {
    return node->output[index][0] ? onnx_symbol(import, node->output[index]) : NULL;
}

bool onnx_wants_output(Import *import, size_t index) {
    const Symbol *symbol =
        index < import->node->n_output ? onnx_output_symbol(import, import->node, index) : NULL;
    return symbol && symbol->is_needed;
}

bool onnx_is(const Import *import, const char *op) {
    return strcmp(import->node->op_type, op) == 0;
}

const Tensor *onnx_input(const Import *import, size_t index) {
    return index < import->node->n_input ? import->inputs[index] : NULL;
}

const Tensor *onnx_constant_input(Import *import, size_t index, const char *what) {
    const Tensor *tensor = onnx_input(import, index);
    if (tensor && !tensor->values.data)
        return onnx_refuse(import, "its `%s` must be a constant, and \"%.100s\" is not", what,
                           import->node->input[index]);
    return tensor;
}

Onnx__AttributeProto *onnx_find_attribute(Onnx__AttributeProto *const *all, size_t count,
                                          const char *name) {
    for (size_t i = 0; i < count; i++)
        if (all[i]->name && strcmp(all[i]->name, name) == 0)
            return all[i];
    return NULL;
}

Onnx__GraphProto *onnx_subgraph(const Onnx__NodeProto *node, const char *name) {
    const Onnx__AttributeProto *found =
        onnx_find_attribute(node->attribute, node->n_attribute, name);
    return found ? found->g : NULL;
}

const Onnx__AttributeProto *onnx_attribute(const Import *import, const char *name) {
    return onnx_find_attribute(import->node->attribute, import->node->n_attribute, name);
}

int64_t onnx_integer(const Import *import, const char *name, int64_t fallback) {
    const Onnx__AttributeProto *attribute = onnx_attribute(import, name);
    return attribute ? attribute->i : fallback;
}

double onnx_real(Import *import, const char *name, size_t input, double fallback) {
    const Onnx__AttributeProto *attribute = onnx_attribute(import, name);
    const Tensor *tensor = input ? onnx_constant_input(import, input, name) : NULL;
    if (tensor && shape_elements(&tensor->shape) != 1)
        tensor = onnx_refuse(import, "its `%s` must be one number", name);
    double value = attribute ? attribute->f : tensor ? real_at(tensor->values, 0) : fallback;
    if (isnan(value))
        onnx_refuse(import, "its `%s` is not a number", name);
    return value;
}

Integers onnx_integers(Import *import, const char *name, size_t input) {
    const Onnx__AttributeProto *attribute = onnx_attribute(import, name);
    const Tensor *tensor = input ? onnx_constant_input(import, input, name) : NULL;
    Integers list = {attribute || tensor};
    int64_t count = attribute ? (int64_t)attribute->n_ints
                    : tensor  ? shape_elements(&tensor->shape)
                              : 0;
    if (count > (int64_t)COUNT_OF(list.items)) {
        onnx_refuse(import, "its `%s` has %" PRId64 " numbers, and a tensor has at most %d axes",
                    name, count, SHAPE_MAX_RANK);
        return list;
    }
    for (; list.count < count; list.count++) {
        double item =
            attribute ? (double)attribute->ints[list.count] : real_at(tensor->values, list.count);
        list.items[list.count] = (int64_t)fmax(fmin(item, FAR), -FAR);
    }
    return list;
}

const char *onnx_string(Import *import, const char *name, const char *fallback) {
    const Onnx__AttributeProto *attribute = onnx_attribute(import, name);
    const char *text =
        attribute && attribute->s.len
            ? job_format(import->job, "%.*s", (int)min_i64((int64_t)attribute->s.len, 40),
                         (const char *)attribute->s.data)
            : NULL;
    return text ? text : fallback;
}

int onnx_choice(Import *import, const char *name, const char *fallback, const char *const *known) {
    const char *value = onnx_string(import, name, fallback);
    for (int i = 0; known[i]; i++)
        if (strcmp(known[i], value) == 0)
            return i;
    onnx_refuse(import, "its `%s` is \"%s\", which is not supported", name, value);
    return 0;
}

bool onnx_axis(Import *import, int64_t written, int rank, int *axis) {
    bool is_inside = written >= -rank && written < rank;
    *axis = is_inside ? (int)(written < 0 ? written + rank : written) : 0;
    if (!is_inside)
        onnx_refuse(import, "there is no axis %" PRId64 " among %d", written, rank);
    return is_inside;
}

bool onnx_check_shape(Import *import, const Shape *shape) {
    int64_t count = 1;
    if (shape->rank > SHAPE_MAX_RANK)
        onnx_refuse(import, "a tensor has at most %d axes", SHAPE_MAX_RANK);
    for (int i = 0; i < shape->rank && !job_failed(import->job); i++) {
        if (shape->axes[i] < 0)
            onnx_refuse(import, "an axis cannot have length %" PRId64, shape->axes[i]);
        else if (!multiply_within(count, max_i64(shape->axes[i], 1), SHAPE_MAX_ELEMENTS, &count))
            onnx_refuse(import, "a tensor has at most %" PRId64 " elements", SHAPE_MAX_ELEMENTS);
    }
    return !job_failed(import->job);
}

bool onnx_check_input(Import *import, size_t index, const Shape *wanted) {
    const Tensor *given = onnx_input(import, index);
    return onnx_check_shape(import, &(Shape){wanted->rank}) &&
           (!given || shape_equal(&given->shape, wanted) ||
            onnx_refuse(import, "\"%.100s\" is %s, and must be %s", import->node->input[index],
                        shape_name(&given->shape).text, shape_name(wanted).text));
}
