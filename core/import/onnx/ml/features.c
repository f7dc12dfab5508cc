/* The ops that prepare a model's features. */
#include <math.h>

#include "import/onnx/matrix.h"
#include "import/onnx/ml/ml.h"
#include "import/onnx/reorder.h"
#include "import/onnx/string_table.h"

/* It takes the input's place, since a folded result is whole where the first input is. */
static const Tensor *real_input(Import *import) {
    const Tensor *x = tensor_cast(import, import->inputs[0], DATA_TYPE(DOUBLE));
    import->inputs[0] = x ? x : import->inputs[0];
    return x;
}

static const Tensor *as_rows(Import *import, const Tensor *x) {
    return x && onnx_keep_samples_apart(import, x, x->shape.rank > 1) ? tensor_as_matrix(import, x)
                                                                      : NULL;
}

const Tensor *ml_features(Import *import) {
    return as_rows(import, real_input(import));
}

const Tensor *ml_numbers(Import *import, const char *name, int64_t rows) {
    const Tensor *given = onnx_attribute_tensor(import, name);
    int64_t count = given ? shape_elements(&given->shape) : 0;
    if (!count || rows < 0 || (rows && count % rows != 0))
        return onnx_refuse(import, "its `%s` is missing, or does not suit the others", name);
    return tensor_reshaped(import, given,
                           rows ? (Shape){2, {rows, count / rows}} : (Shape){1, {count}});
}

static const Tensor *with_attribute(Import *import, char sign, const Tensor *x, const char *name) {
    const Tensor *given = onnx_attribute_tensor(import, name);
    return given ? tensor_combined(import, sign, x, given) : x;
}

const Tensor *ml_shifted(Import *import, const Tensor *x, const char *name) {
    return with_attribute(import, '+', x, name);
}

const Tensor *ml_products(Import *import, const Tensor *x, const Tensor *w) {
    return tensor_product(import, x, tensor_transposed(import, w, (const int64_t[]){1, 0}));
}

/* A stream's index gives an element only by arithmetic, so they must be evenly spaced. */
static const Tensor *counted_up(Import *import, const Tensor *table, const Tensor *indices) {
    int64_t count = shape_elements(&table->shape);
    bool is_even = count && count == shape_row_length(&table->shape) && !tensor_has_strings(table);
    double first = is_even ? value_at(table, 0) : 0;
    double step = count > 1 ? value_at(table, 1) - first : 1;
    for (int64_t i = 0; is_even && i < count; i++)
        is_even = value_at(table, i) == first + (double)i * step;
    if (!is_even)
        return onnx_refuse(import, "labels that a stream picks must be evenly spaced numbers; take "
                                   "only the scores, with --output-node");
    const Tensor *scaled = step == 1 ? indices : tensor_with_number(import, '*', indices, step);
    return first == 0 ? scaled : tensor_with_number(import, '+', scaled, first);
}

const Tensor *ml_looked_up(Import *import, const Tensor *table, const Tensor *indices) {
    if (!table || !indices)
        return NULL;
    if (table->shape.rank == 0)
        return onnx_refuse(import, "one number has no axis to pick from");
    int64_t count = shape_elements(&indices->shape);
    if (table->values.data && !indices->values.data)
        return tensor_reshaped(import, counted_up(import, table, indices),
                               shape_with_row_length(&table->shape, count));
    if (!indices->values.data)
        return onnx_refuse(import, "its features or its indices must be a constant");
    const Tensor *y = tensor_taken(import, table, table->shape.rank - 1, indices);
    return tensor_has_strings(table) ? tensor_of_data_type(import, y, DATA_TYPE(STRING)) : y;
}

const Tensor *ml_array_feature_extractor(Import *import) {
    const Tensor *x = import->inputs[0], *indices = import->inputs[1];
    if (!onnx_keep_samples_apart(import, x, x->shape.rank > 1) ||
        !onnx_keep_samples_apart(import, indices, false))
        return NULL;
    const Tensor *y = ml_looked_up(import, x, indices);
    return y && y->shape.rank == 1 ? as_rows(import, y) : y;
}

const Tensor *ml_scaler(Import *import) {
    return with_attribute(import, '*', with_attribute(import, '-', real_input(import), "offset"),
                          "scale");
}

const Tensor *ml_normalizer(Import *import) {
    int p = onnx_choice(import, "norm", "MAX", (const char *const[]){"MAX", "L1", "L2", NULL});
    const Tensor *x = real_input(import);
    if (!x || x->shape.rank == 0)
        return onnx_refuse(import, "one number has no norm");
    int axis = x->shape.rank - 1;
    if (p)
        return tensor_lp_normalized(import, x, axis, p);
    /* A row whose largest is 0 stays as it is. */
    const Tensor *largest = tensor_reduced(import, x, 1 << axis, "max");
    return tensor_combined(import, '/', x, tensor_function(import, largest, "x + (x == 0)"));
}

const Tensor *ml_binarizer(Import *import) {
    const Tensor *x = import->inputs[0];
    const Tensor *excess = with_attribute(import, '-', x, "threshold");
    return tensor_as_integer(import, tensor_function(import, excess, "x > 0"), x->is_integer);
}

const Tensor *ml_imputer(Import *import) {
    const Tensor *x = import->inputs[0], *imputed = ml_numbers(import, "imputed_value", 0);
    double missing = x->is_integer ? (double)onnx_integer(import, "replaced_value_int64", 0)
                     : onnx_attribute(import, "replaced_value_float")
                         ? onnx_attribute(import, "replaced_value_float")->f
                         : 0;
    /* No fixed-point number is a NaN. */
    if (!x->values.data)
        return isnan(missing) ? x : onnx_refuse(import, "in a stream it can only replace NaNs");
    double *values = imputed ? tensor_copied_values(import, x) : NULL;
    int64_t width = imputed && imputed->shape.axes[0] == shape_row_length(&x->shape)
                        ? imputed->shape.axes[0]
                        : 1;
    for (int64_t i = 0, count = shape_elements(&x->shape); values && i < count; i++)
        if (values[i] == missing || (isnan(values[i]) && isnan(missing)))
            values[i] = value_at(imputed, i % width);
    return tensor_of_values(import, x->shape, (Reals){values}, x->is_integer);
}

/* Each input's rows are cut, or padded with zeros, to its length in `inputdimensions`. */
const Tensor *ml_feature_vectorizer(Import *import) {
    const Tensor *lengths = ml_numbers(import, "inputdimensions", 0);
    int64_t count = (int64_t)import->node->n_input;
    const Tensor **parts = JOB_NEW(import->job, const Tensor *, count);
    if (!lengths || lengths->shape.axes[0] != count || !real_input(import))
        return onnx_refuse(import, "its `inputdimensions` must have a length for each input");
    for (int64_t i = 0; i < count && job_alive(import->job); i++) {
        const Tensor *x = as_rows(import, import->inputs[i]);
        int64_t length = onnx_index_within(import, value_at(lengths, i), SHAPE_MAX_ELEMENTS);
        if (!x || length < 0)
            return onnx_refuse(import, "an input is left out");
        int64_t kept = min_i64(length, x->shape.axes[1]);
        Padding pad = {tensor_picked(import, x, 1, (Picks){kept, .step = 1}),
                       .after = {0, length - kept},
                       .name = job_format(import->job, "%.180s.pad", import->name)};
        Tensor padded = {{2, {x->shape.axes[0], length}}, .padding = &pad};
        if (pad.source && onnx_check_shape(import, &padded.shape))
            parts[i] = kept == length ? pad.source : tensor_padded(import, &padded);
    }
    return tensor_as_integer(import, tensor_joined(import, parts, (size_t)count, 1, 0), false);
}
