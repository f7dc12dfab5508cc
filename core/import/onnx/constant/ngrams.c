/* TfIdfVectorizer. */
#include "import/onnx/constant/constant.h"

typedef struct {
    const double *items;
    int64_t length;
} Gram;

/* How often it occurs in a row, with its items evenly spaced and at most `most_skipped` apart. */
static double occurrences(Job *job, const Tensor *x, int64_t row, Gram gram, int64_t most_skipped) {
    int64_t length = shape_row_length(&x->shape), count = 0;
    most_skipped = gram.length > 1 ? min_i64(most_skipped, length) : 0;
    for (int64_t step = 1; step - 1 <= most_skipped; step++) {
        for (int64_t first = 0;
             first + (gram.length - 1) * step < length && job_alive_after(job, gram.length);
             first++) {
            int64_t same = 0;
            while (same < gram.length &&
                   value_at(x, row * length + first + same * step) == gram.items[same])
                same++;
            count += same == gram.length;
        }
    }
    return (double)count;
}

/* The pool has the 1-grams, then the 2-grams and so on, and `starts` says where each kind begins.
 */
static Gram *grams_of(Import *import, size_t count) {
    const Tensor *given = onnx_attribute_tensor(import, "pool");
    const double *pool = given ? tensor_copied_values(import, given) : NULL;
    size_t size = pool ? (size_t)shape_elements(&given->shape) : 0;
    const Onnx__AttributeProto *starts = onnx_attribute(import, "ngram_counts");
    Gram *grams = JOB_NEW(import->job, Gram, count + 1);
    size_t found = 0;
    for (size_t kind = 0, at = 0; grams && pool && starts && kind < starts->n_ints; kind++) {
        size_t end = kind + 1 < starts->n_ints ? (size_t)starts->ints[kind + 1] : size;
        for (; found < count && end <= size && at + kind < end; at += kind + 1)
            grams[found++] = (Gram){pool + at, (int64_t)kind + 1};
    }
    return found && found == count
               ? grams
               : onnx_refuse(import, "its pool must have an n-gram for each index");
}

const Tensor *fold_tf_idf(Import *import) {
    enum { COUNTS, WEIGHTS, WEIGHTED_COUNTS };
    const Tensor *x = import->inputs[0];
    const Onnx__AttributeProto *places = onnx_attribute(import, "ngram_indexes");
    const Onnx__AttributeProto *weights = onnx_attribute(import, "weights");
    int mode = onnx_choice(import, "mode", "TF", (const char *const[]){"TF", "IDF", "TFIDF", NULL});
    size_t count = places ? places->n_ints : 0;
    const Gram *grams = grams_of(import, count);
    if (!grams)
        return NULL;
    int64_t width = 0, rows = axes_product(&x->shape, 0, x->shape.rank - 1);
    for (size_t i = 0; i < count; i++)
        width = max_i64(width, onnx_index_within(import, (double)places->ints[i], INT32_MAX) + 1);
    Shape shape = shape_with_row_length(&x->shape, width);
    double *values = tensor_room(import, &shape);
    for (size_t i = 0; values && i < count; i++) {
        int64_t place = onnx_index_within(import, (double)places->ints[i], width);
        if (grams[i].length < onnx_integer(import, "min_gram_length", 1) ||
            grams[i].length > onnx_integer(import, "max_gram_length", 1))
            continue;
        bool has_weight = mode != COUNTS && weights && (size_t)place < weights->n_floats;
        for (int64_t row = 0; row < rows && job_alive_after(import->job, 1); row++) {
            double found = occurrences(import->job, x, row, grams[i],
                                       onnx_integer(import, "max_skip_count", 0));
            values[row * width + place] +=
                (mode == WEIGHTS ? found > 0 : found) * (has_weight ? weights->floats[place] : 1);
        }
    }
    return tensor_of_data_type(import, tensor_of_values(import, shape, (Reals){values}, false),
                               DATA_TYPE(FLOAT));
}
