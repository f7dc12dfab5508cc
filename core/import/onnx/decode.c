/* From bytes to messages, and from a TensorProto to numbers. */
#include <inttypes.h>

#include "import/onnx/string_table.h"
#include "import/onnx/values.h"

enum { MOST_DEPTH = 48, MASK_BITS = 64 };

static bool read_varint(const uint8_t **at, const uint8_t *end, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64 && *at < end; shift += 7) {
        uint8_t byte = *(*at)++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* protobuf-c recurses as deep as the bytes nest, and merges a single message that is written many
 * times in quadratic time. This walk lets neither through. */
static bool is_tame(const ProtobufCMessageDescriptor *type, const uint8_t *at, const uint8_t *end,
                    int depth) {
    uint64_t seen = 0;
    while (at < end) {
        uint64_t key, value = 0;
        if (!read_varint(&at, end, &key) || key > UINT32_MAX)
            return false;
        uint64_t wire = key & 7;
        bool has_length = wire == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
        if ((has_length || wire == PROTOBUF_C_WIRE_TYPE_VARINT) && !read_varint(&at, end, &value))
            return false;
        uint64_t length = has_length                            ? value
                          : wire == PROTOBUF_C_WIRE_TYPE_VARINT ? 0
                          : wire == PROTOBUF_C_WIRE_TYPE_64BIT  ? 8
                          : wire == PROTOBUF_C_WIRE_TYPE_32BIT  ? 4
                                                                : UINT64_MAX;
        if (length > (uint64_t)(end - at))
            return false;
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field(type, (unsigned)(key >> 3));
        if (field && field->type == PROTOBUF_C_TYPE_MESSAGE) {
            uint64_t bit = (uint64_t)1 << (field - type->fields) % MASK_BITS;
            if (!has_length || depth == MOST_DEPTH || (seen & bit) ||
                !is_tame(field->descriptor, at, at + length, depth + 1))
                return false;
            seen |= field->label == PROTOBUF_C_LABEL_REPEATED ? 0 : bit;
        }
        at += length;
    }
    return true;
}

static void *allocate(void *job, size_t bytes) {
    return job_alloc(job, 1, bytes ? bytes : 1);
}

static void leave_to_arena(void *job, void *memory) {
    (void)job;
    (void)memory;
}

static void *unpacked(Job *job, const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                      size_t length) {
    ProtobufCAllocator allocator = {allocate, leave_to_arena, job};
    return is_tame(type, bytes, bytes + length, 0)
               ? protobuf_c_message_unpack(type, &allocator, length, bytes)
               : NULL;
}

void *onnx_recast(Job *job, const ProtobufCMessage *message,
                  const ProtobufCMessageDescriptor *type) {
    size_t length = protobuf_c_message_get_packed_size(message);
    uint8_t *bytes = job_alive_after(job, (int64_t)length) ? allocate(job, length) : NULL;
    void *copy = bytes ? unpacked(job, type, bytes, protobuf_c_message_pack(message, bytes)) : NULL;
    if (!copy)
        job_fail(job, QORD_UNREADABLE, "one of the model's functions, or a call of it, is damaged");
    return copy;
}

const Onnx__ModelProto *onnx_decode(Job *job, QordText bytes) {
    const Onnx__ModelProto *model = bytes.length
                                        ? unpacked(job, &onnx__model_proto__descriptor,
                                                   (const uint8_t *)bytes.bytes, bytes.length)
                                        : NULL;
    if (model && model->graph)
        return model;
    job_fail(job, QORD_UNREADABLE,
             "this is not an ONNX model: it is cut short, damaged, nested too deep or in another "
             "format");
    return NULL;
}

static size_t listed_count(const Onnx__TensorProto *proto) {
    int32_t type = proto->data_type;
    return type == DATA_TYPE(FLOAT)                                 ? proto->n_float_data
           : type == DATA_TYPE(DOUBLE)                              ? proto->n_double_data
           : type == DATA_TYPE(INT64)                               ? proto->n_int64_data
           : type == DATA_TYPE(UINT32) || type == DATA_TYPE(UINT64) ? proto->n_uint64_data
                                                                    : proto->n_int32_data;
}

/* Elements of under a byte share one, the first in its lowest bits. So they do in a list. */
static double element_of(const Onnx__TensorProto *proto, ProtobufCBinaryData raw, size_t index,
                         size_t width) {
    int32_t type = proto->data_type;
    size_t first = index * width / 8, shift = index * width % 8;
    if (raw.len) {
        uint64_t bits = 0;
        for (size_t i = 0; 8 * i < width; i++)
            bits |= (uint64_t)raw.data[first + i] << (8 * i);
        return data_type_decode(type, bits >> shift);
    }
    return type == DATA_TYPE(FLOAT)    ? proto->float_data[index]
           : type == DATA_TYPE(DOUBLE) ? proto->double_data[index]
           : type == DATA_TYPE(INT64)  ? (double)proto->int64_data[index]
           : type == DATA_TYPE(UINT32) || type == DATA_TYPE(UINT64)
               ? (double)proto->uint64_data[index]
               : data_type_decode(type,
                                  (uint32_t)proto->int32_data[width < 8 ? first : index] >> shift);
}

const char *onnx_tensor_name(const Onnx__TensorProto *proto) {
    return proto->name ? proto->name : "";
}

static Shape shape_of_dims(const int64_t *dims, size_t count) {
    Shape shape = {(int)min_i64((int64_t)count, SHAPE_MAX_RANK + 1)};
    for (int i = 0; i < shape.rank && i < SHAPE_MAX_RANK; i++)
        shape.axes[i] = dims[i];
    return shape;
}

static const Tensor *read_strings(Import *import, const Onnx__TensorProto *proto) {
    Shape shape = shape_of_dims(proto->dims, proto->n_dims);
    if (onnx_check_shape(import, &shape) && (size_t)shape_elements(&shape) == proto->n_string_data)
        return tensor_of_strings(import, shape, proto->string_data);
    return onnx_refuse(import,
                       "the tensor \"%.100s\" has %zu strings, which its shape does not hold",
                       onnx_tensor_name(proto), proto->n_string_data);
}

const Tensor *onnx_read_tensor(Import *import, const Onnx__TensorProto *proto) {
    if (proto->data_type == DATA_TYPE(STRING))
        return read_strings(import, proto);
    const char *name = onnx_tensor_name(proto);
    size_t width = (size_t)data_type_bits(proto->data_type);
    if (!width)
        return onnx_refuse(import, "the tensor \"%.100s\" has data type %d, which is not supported",
                           name, proto->data_type);
    Shape shape = shape_of_dims(proto->dims, proto->n_dims);
    if (!onnx_check_shape(import, &shape))
        return NULL;
    size_t count = (size_t)shape_elements(&shape), bytes = (count * width + 7) / 8;
    ProtobufCBinaryData raw = proto->raw_data;
    if (proto->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL &&
        !onnx_read_external(import, proto, bytes, &raw))
        return NULL;
    size_t held = raw.len ? raw.len : listed_count(proto) * ((width + 7) / 8);
    if (held != bytes)
        return onnx_refuse(import,
                           "the tensor \"%.100s\" is %s, which takes %zu bytes, but has %zu", name,
                           shape_name(&shape).text, bytes, held);
    bool is_in_place = raw.len && proto->data_type == DATA_TYPE(FLOAT);
    Reals values = {raw.data, true};
    if (!is_in_place)
        values =
            reals_like(import->job,
                       (Reals){.are_singles = width <= 16 || proto->data_type == DATA_TYPE(FLOAT)},
                       (int64_t)count);
    for (size_t i = 0; !is_in_place && values.data && i < count; i++)
        real_set(values, (int64_t)i, element_of(proto, raw, i, width));
    Tensor *tensor =
        tensor_of_values(import, shape, values, onnx_is_integer_type(proto->data_type));
    if (tensor) {
        tensor->name = proto->name;
        tensor->data_type = proto->data_type;
        tensor->is_borrowed = is_in_place && raw.data != proto->raw_data.data;
    }
    return tensor;
}

const Tensor *onnx_read_sparse(Import *import, const Onnx__SparseTensorProto *proto) {
    if (!proto->values || !proto->indices)
        return onnx_refuse(import, "a sparse tensor must have values and indices");
    const char *name = onnx_tensor_name(proto->values);
    const Tensor *given = onnx_read_tensor(import, proto->values);
    const Tensor *indices = onnx_read_tensor(import, proto->indices);
    Shape shape = shape_of_dims(proto->dims, proto->n_dims);
    double *values = job_failed(import->job) ? NULL : tensor_room(import, &shape);
    if (!values)
        return NULL;
    /* Each value has one index into all elements, or one for each axis. */
    int64_t count = shape_elements(&given->shape);
    Shape axes = indices->shape.rank == 2 ? shape : (Shape){1, {shape_elements(&shape)}};
    if (shape_elements(&indices->shape) != count * axes.rank || !indices->is_integer)
        return onnx_refuse(
            import, "the indices of the sparse tensor \"%.100s\" do not suit its values", name);
    for (int64_t i = 0; i < count && job_alive_after(import->job, 4); i++) {
        int64_t place = 0;
        for (int k = 0; k < axes.rank; k++)
            place = place * axes.axes[k] +
                    onnx_index_within(import, real_at(indices->values, i * axes.rank + k),
                                      axes.axes[k]);
        if (!job_failed(import->job))
            values[place] = real_at(given->values, i);
    }
    Tensor *tensor = tensor_of_values(import, shape, (Reals){values}, given->is_integer);
    if (tensor) {
        tensor->name = given->name;
        tensor->data_type = given->data_type;
    }
    return tensor;
}

#define ATTRIBUTE_TYPE(name) ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__##name

static const Tensor *read_attribute(Import *import, const Onnx__AttributeProto *given) {
    if (given->t)
        return onnx_read_tensor(import, given->t);
    if (given->sparse_tensor)
        return onnx_read_sparse(import, given->sparse_tensor);
    bool is_list = given->type == ATTRIBUTE_TYPE(STRINGS) || given->type == ATTRIBUTE_TYPE(INTS) ||
                   given->type == ATTRIBUTE_TYPE(FLOATS);
    bool is_whole = given->type == ATTRIBUTE_TYPE(INTS) || given->type == ATTRIBUTE_TYPE(INT);
    if (given->type == ATTRIBUTE_TYPE(STRINGS) || given->type == ATTRIBUTE_TYPE(STRING))
        return tensor_of_strings(import, (Shape){is_list, {(int64_t)given->n_strings}},
                                 is_list ? given->strings : &given->s);
    if (!is_list && !is_whole && given->type != ATTRIBUTE_TYPE(FLOAT))
        return onnx_refuse(import, "its `%.40s` must be numbers or strings", given->name);
    Shape shape = {is_list, {(int64_t)(is_whole ? given->n_ints : given->n_floats)}};
    const int64_t *ints = is_list ? given->ints : &given->i;
    const float *floats = is_list ? given->floats : &given->f;
    double *values = tensor_room(import, &shape);
    for (int64_t i = 0, count = shape_elements(&shape); values && i < count; i++)
        values[i] = is_whole ? (double)ints[i] : (double)floats[i];
    return tensor_of_data_type(import, tensor_of_values(import, shape, (Reals){values}, is_whole),
                               is_whole ? DATA_TYPE(INT64) : DATA_TYPE(FLOAT));
}

/* Exporters may write the types that they do not use as empty lists. */
const Tensor *onnx_attribute_or_empty(Import *import, const char *name) {
    const Tensor *found = NULL;
    size_t length = strlen(name);
    for (size_t i = 0; i < import->node->n_attribute && job_alive(import->job); i++) {
        const char *own = import->node->attribute[i]->name;
        if (own && strncmp(own, name, length) == 0 && (!own[length] || own[length] == '_') &&
            (!found || shape_elements(&found->shape) == 0))
            found = read_attribute(import, import->node->attribute[i]);
    }
    return found;
}

const Tensor *onnx_attribute_tensor(Import *import, const char *name) {
    const Tensor *found = onnx_attribute_or_empty(import, name);
    return tensor_is_empty(found) ? NULL : found;
}
