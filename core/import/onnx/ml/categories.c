/* The ops that look each element of a constant up among keys. */
#include <math.h>

#include "import/onnx/ml/ml.h"
#include "import/onnx/string_table.h"

/* All NaNs are one key, and so are both zeros. */
static MapWord key_of(double value) {
    MapWord bits;
    memcpy(&bits, &(double){isnan(value) ? NAN : value + 0.0}, sizeof bits);
    return bits;
}

/* Each element's last place among the keys, or -1. */
static double *places_among(Import *import, const Tensor *x, const Tensor *keys) {
    if (!x || !keys || tensor_has_strings(x) != tensor_has_strings(keys))
        return onnx_refuse(import, "its keys must be strings just where its input is");
    Map known = {0};
    for (int64_t i = 0; i < keys->shape.axes[0] && job_alive_after(import->job, 1); i++) {
        int64_t *place =
            map_get(import->job, &known, &(MapWord){key_of(value_at(keys, i))}, 1, sizeof *place);
        if (place)
            *place = i;
    }
    double *places = tensor_room(import, &x->shape);
    for (int64_t i = 0; job_alive_after(import->job, 4) && i < shape_elements(&x->shape); i++) {
        const int64_t *place = map_find(&known, &(MapWord){key_of(value_at(x, i))}, 1);
        places[i] = place ? (double)*place : -1;
    }
    return job_failed(import->job) ? NULL : places;
}

static double default_for(Import *import, const Tensor *values) {
    static const char unused[] = "_Unused";
    const Tensor *given = onnx_attribute_tensor(import, "default_tensor");
    if (!given)
        given = onnx_attribute_tensor(import, tensor_has_strings(values) ? "default_string"
                                              : values->is_integer       ? "default_int64"
                                                                         : "default_float");
    return given                        ? value_at(given, 0)
           : tensor_has_strings(values) ? string_number(import, unused, strlen(unused))
           : values->is_integer         ? -1
                                        : -0.0;
}

static const Tensor *mapped(Import *import, const Tensor *keys, const Tensor *values) {
    const Tensor *x = import->inputs[0];
    if (!keys || !values || !shape_equal(&keys->shape, &values->shape))
        return onnx_refuse(import, "it must have a value for each key");
    double *results = places_among(import, x, keys), otherwise = default_for(import, values);
    for (int64_t i = 0, count = shape_elements(&x->shape); results && i < count; i++)
        results[i] = results[i] < 0 ? otherwise : value_at(values, (int64_t)results[i]);
    return tensor_of_data_type(import, tensor_of_values(import, x->shape, (Reals){results}, false),
                               values->data_type);
}

/* Between strings and whole numbers, in whichever direction the input asks for. */
static const Tensor *translated(Import *import, const Tensor *strings, const Tensor *numbers) {
    return tensor_has_strings(import->inputs[0]) ? mapped(import, strings, numbers)
                                                 : mapped(import, numbers, strings);
}

const Tensor *ml_category_mapper(Import *import) {
    const Tensor *strings = ml_numbers(import, "cats_strings", 0);
    return translated(import, strings, ml_numbers(import, "cats_int64s", 0));
}

/* Its first version has only strings, which stand for their places. */
const Tensor *ml_label_encoder(Import *import) {
    if (!onnx_attribute(import, "classes_strings")) {
        const Tensor *keys = ml_numbers(import, "keys", 0);
        return mapped(import, keys, ml_numbers(import, "values", 0));
    }
    const Tensor *classes = ml_numbers(import, "classes_strings", 0);
    return translated(
        import, classes,
        classes ? tensor_of_data_type(import, tensor_numbered(import, classes, 0), DATA_TYPE(INT64))
                : NULL);
}

const Tensor *ml_one_hot_encoder(Import *import) {
    const Tensor *x = import->inputs[0], *categories = ml_numbers(import, "cats", 0);
    const double *places = places_among(
        import, tensor_has_strings(x) ? x : tensor_cast(import, x, DATA_TYPE(INT64)), categories);
    if (!places)
        return NULL;
    Shape shape = x->shape;
    int64_t width = categories->shape.axes[0];
    if (shape.rank++ < SHAPE_MAX_RANK)
        shape.axes[x->shape.rank] = width;
    double *values = tensor_room(import, &shape);
    bool allows_others = onnx_integer(import, "zeros", 1);
    for (int64_t i = 0, count = shape_elements(&x->shape); values && i < count; i++) {
        if (places[i] >= 0)
            values[i * width + (int64_t)places[i]] = 1;
        else if (!allows_others)
            return onnx_refuse(import, "an element is in none of its categories");
    }
    return tensor_of_data_type(import, tensor_of_values(import, shape, (Reals){values}, false),
                               DATA_TYPE(FLOAT));
}
