/* From bytes to messages, and from a TensorProto to numbers. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "import/onnx/onnx.h"

enum { MOST_DEPTH = 48, MASK_BITS = 64 };
#define TYPE(name) ONNX__TENSOR_PROTO__DATA_TYPE__##name
/* These data types are newer than the onnx.proto of some systems. */
enum { TYPE_UINT4 = 21, TYPE_INT4 = 22, TYPE_UINT2 = 25, TYPE_INT2 = 26 };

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

const Onnx__ModelProto *onnx_decode(Job *job, QordText bytes) {
    ProtobufCAllocator allocator = {allocate, leave_to_arena, job};
    const uint8_t *start = (const uint8_t *)bytes.bytes;
    const Onnx__ModelProto *model =
        bytes.length && is_tame(&onnx__model_proto__descriptor, start, start + bytes.length, 0)
            ? onnx__model_proto__unpack(&allocator, bytes.length, start)
            : NULL;
    if (model && model->graph)
        return model;
    job_fail(job, QORD_UNREADABLE,
             "this is not an ONNX model: it is cut short, damaged, nested too deep or in another "
             "format");
    return NULL;
}

bool onnx_is_real_type(int64_t data_type) {
    return data_type == TYPE(FLOAT) || data_type == TYPE(DOUBLE) || data_type == TYPE(FLOAT16) ||
           data_type == TYPE(BFLOAT16);
}

Type onnx_element_type(int64_t data_type) {
    static const Type types[] = {[TYPE_UINT2] = {2},    [TYPE_INT2] = {2, 0, true},
                                 [TYPE_UINT4] = {4},    [TYPE_INT4] = {4, 0, true},
                                 [TYPE(UINT8)] = {8},   [TYPE(INT8)] = {8, 0, true},
                                 [TYPE(UINT16)] = {16}, [TYPE(INT16)] = {16, 0, true},
                                 [TYPE(UINT32)] = {32}, [TYPE(INT32)] = {32, 0, true},
                                 [TYPE(UINT64)] = {64}, [TYPE(INT64)] = {64, 0, true}};
    return data_type > 0 && data_type < (int64_t)COUNT_OF(types) ? types[data_type] : (Type){0};
}

bool onnx_is_integer_type(int64_t data_type) {
    return onnx_element_type(data_type).bits || data_type == TYPE(BOOL);
}

/* As stored. 0 for a type that is not one number. */
static size_t element_bits(int64_t data_type) {
    return data_type == TYPE(DOUBLE)      ? 64
           : data_type == TYPE(FLOAT)     ? 32
           : onnx_is_real_type(data_type) ? 16
           : data_type == TYPE(BOOL)      ? 8
                                          : (size_t)onnx_element_type(data_type).bits;
}

static double half_of(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (fraction > 0 ? NAN : INFINITY)
                  : exponent     ? ldexp(fraction + 1024, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits & 0x8000 ? -size : size;
}

static double number_of(int32_t data_type, uint64_t bits) {
    union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)(data_type == TYPE(BFLOAT16) ? bits << 16 : bits)};
    double wide;
    switch (data_type) {
    case TYPE(FLOAT):
    case TYPE(BFLOAT16):
        return single.value;
    case TYPE(DOUBLE):
        memcpy(&wide, &bits, sizeof wide);
        return wide;
    case TYPE(FLOAT16):
        return half_of(bits);
    default: {
        int spare = 64 - (int)element_bits(data_type);
        return onnx_element_type(data_type).is_signed ? (double)((int64_t)(bits << spare) >> spare)
                                                      : (double)(bits << spare >> spare);
    }
    }
}

static size_t listed_count(const Onnx__TensorProto *proto) {
    int32_t type = proto->data_type;
    return type == TYPE(FLOAT)                            ? proto->n_float_data
           : type == TYPE(DOUBLE)                         ? proto->n_double_data
           : type == TYPE(INT64)                          ? proto->n_int64_data
           : type == TYPE(UINT32) || type == TYPE(UINT64) ? proto->n_uint64_data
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
        return number_of(type, bits >> shift);
    }
    return type == TYPE(FLOAT)    ? proto->float_data[index]
           : type == TYPE(DOUBLE) ? proto->double_data[index]
           : type == TYPE(INT64)  ? (double)proto->int64_data[index]
           : type == TYPE(UINT32) || type == TYPE(UINT64)
               ? (double)proto->uint64_data[index]
               : number_of(type, (uint32_t)proto->int32_data[width < 8 ? first : index] >> shift);
}

const char *onnx_tensor_name(const Onnx__TensorProto *proto) {
    return proto->name ? proto->name : "";
}

const Tensor *onnx_read_tensor(Import *import, const Onnx__TensorProto *proto) {
    const char *name = onnx_tensor_name(proto);
    size_t width = element_bits(proto->data_type);
    if (!width)
        return onnx_refuse(import, "the tensor \"%.100s\" has data type %d, which is not supported",
                           name, proto->data_type);
    Shape shape = {(int)min_i64((int64_t)proto->n_dims, SHAPE_MAX_RANK + 1)};
    for (int i = 0; i < shape.rank && i < SHAPE_MAX_RANK; i++)
        shape.axes[i] = proto->dims[i];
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
    bool is_in_place = raw.len && proto->data_type == TYPE(FLOAT);
    Reals values = {raw.data, true};
    if (!is_in_place)
        values = reals_like(import->job,
                            (Reals){.are_singles = width <= 16 || proto->data_type == TYPE(FLOAT)},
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
