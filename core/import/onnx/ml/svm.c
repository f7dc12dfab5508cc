/* Support vector machines. A classifier has one score for each pair of classes, and they vote. */
#include <math.h>

#include "base/formula.h"
#include "import/onnx/ml/ml.h"

/* Of each sample with each support vector. */
static const Tensor *kernels(Import *import, const Tensor *x, int64_t count) {
    enum { LINEAR, POLY, RBF, SIGMOID };
    static const char *const names[] = {"LINEAR", "POLY", "RBF", "SIGMOID", NULL};
    static const char *const formulas[] = {
        [POLY] = "pow(A * x + B, C)", [RBF] = "exp(-A * max(x, 0))", [SIGMOID] = "tanh(A * x + B)"};
    int kind = onnx_choice(import, "kernel_type", "LINEAR", names);
    const Tensor *vectors = ml_numbers(import, "support_vectors", count);
    const Tensor *y = ml_products(import, x, vectors);
    if (kind == LINEAR || !y)
        return y;
    if (kind == RBF) {
        const Tensor *squares = tensor_combined(import, '*', vectors, vectors);
        double *lengths = tensor_room(import, &(Shape){1, {count}});
        for (int64_t i = 0; job_alive_after(import->job, 1) && i < shape_elements(&vectors->shape);
             i++)
            lengths[i / vectors->shape.axes[1]] += value_at(squares, i);
        y = tensor_combined(import, '+', tensor_with_number(import, '*', y, -2),
                            tensor_of_values(import, (Shape){1, {count}}, (Reals){lengths}, false));
        y = tensor_combined(
            import, '+', y,
            tensor_reduced(import, tensor_combined(import, '*', x, x), 1 << 1, "sum"));
    }
    const Onnx__AttributeProto *given = onnx_attribute(import, "kernel_params");
    const char *formula = formulas[kind];
    for (size_t i = 0; i < 3; i++)
        formula = formula_with(
            import->job, formula, (char)('A' + i),
            formula_number(import->job, given && i < given->n_floats ? given->floats[i] : 0));
    return tensor_function(import, y, formula);
}

const Tensor *ml_svm_regressor(Import *import) {
    int64_t count = onnx_integer(import, "n_supports", 0);
    const Tensor *x = ml_features(import);
    x = count ? kernels(import, x, count) : x;
    x = ml_shifted(import, ml_products(import, x, ml_numbers(import, "coefficients", 1)), "rho");
    return onnx_integer(import, "one_class", 0) ? tensor_function(import, x, "2 * (x > 0) - 1") : x;
}

/* The file has a row of coefficients for each other class than a vector's own. */
static const Tensor *pair_scores(Import *import, const Tensor *x, const Tensor *counts) {
    int64_t classes = shape_elements(&counts->shape), vector = 0;
    const Tensor *given = ml_numbers(import, "coefficients", classes > 1 ? classes - 1 : -1);
    int64_t width = given ? given->shape.axes[1] : 0;
    Shape shape = {2, {classes * (classes - 1) / 2, width}};
    double *weights = tensor_room(import, &shape);
    for (int64_t own = 0; own < classes && job_alive(import->job); own++) {
        int64_t end = vector + onnx_index_within(import, value_at(counts, own), width - vector + 1);
        for (; vector < end && job_alive_after(import->job, classes); vector++) {
            for (int64_t row = 0; row < classes - 1; row++) {
                int64_t i = min_i64(row, own), j = max_i64(row + 1, own);
                int64_t pair = i * (2 * classes - i - 1) / 2 + j - i - 1;
                weights[pair * width + vector] = value_at(given, row * width + vector);
            }
        }
    }
    x = job_failed(import->job) ? NULL : kernels(import, x, width);
    return ml_shifted(
        import, ml_products(import, x, tensor_of_values(import, shape, (Reals){weights}, false)),
        "rho");
}

/* A pair's vote goes to its second class, and moves to the first where its score is positive. */
static const Tensor *votes(Import *import, const Tensor *scores, int64_t classes) {
    Shape shape = {2, {classes, classes * (classes - 1) / 2}}, row = {1, {classes}};
    double *moves = tensor_room(import, &shape), *given = tensor_room(import, &row);
    for (int64_t i = 0, pair = 0; i < classes && job_alive(import->job); i++) {
        for (int64_t j = i + 1; j < classes; j++, pair++) {
            given[j]++;
            moves[i * shape.axes[1] + pair] = 1;
            moves[j * shape.axes[1] + pair] = -1;
        }
    }
    const Tensor *moved = ml_products(import, tensor_function(import, scores, "x > 0"),
                                      tensor_of_values(import, shape, (Reals){moves}, false));
    return tensor_combined(import, '+', moved,
                           tensor_of_values(import, row, (Reals){given}, false));
}

/* The second method of Wu, Lin and Weng (2004): the p that minimizes pQp and adds up to 1. It stops
 * where LIBSVM does. `pairs` has the chance that each pair's first class wins. */
static void couple(Job *job, const Tensor *pairs, int64_t pair, int64_t classes, double *q,
                   double *p) {
    enum { MOST_ROUNDS = 100 };
    double *slopes = q + classes * classes;
    memset(q, 0, (size_t)(classes * classes) * sizeof *q);
    for (int64_t i = 0; i < classes; i++) {
        p[i] = 1 / (double)classes;
        for (int64_t j = i + 1; j < classes; j++) {
            double wins = fmin(fmax(value_at(pairs, pair++), 1e-7), 1 - 1e-7);
            q[i * classes + i] += (1 - wins) * (1 - wins);
            q[j * classes + j] += wins * wins;
            q[i * classes + j] = q[j * classes + i] = -wins * (1 - wins);
        }
    }
    for (int64_t turn = 0; turn < MOST_ROUNDS * classes && job_alive_after(job, classes * classes);
         turn++) {
        double value = 0, error = 0;
        for (int64_t i = 0; i < classes; i++) {
            slopes[i] = 0;
            for (int64_t j = 0; j < classes; j++)
                slopes[i] += q[i * classes + j] * p[j];
            value += p[i] * slopes[i];
        }
        for (int64_t i = 0; i < classes; i++)
            error = fmax(error, fabs(slopes[i] - value));
        int64_t own = turn % classes;
        if (own == 0 && error < 0.005 / (double)classes)
            return;
        double step = (value - slopes[own]) / q[own * classes + own];
        for (int64_t i = 0; i < classes; i++)
            p[i] = (p[i] + (i == own ? step : 0)) / (1 + step);
    }
}

static const Tensor *probabilities(Import *import, const Tensor *scores, int64_t classes) {
    const Tensor *logits = tensor_combined(import, '*', scores, ml_numbers(import, "prob_a", 0));
    const Tensor *pairs = tensor_settled(
        import, tensor_function(import, ml_shifted(import, logits, "prob_b"), "sigmoid(-x)"));
    if (!pairs || !pairs->values.data || !shape_equal(&pairs->shape, &scores->shape))
        return onnx_refuse(import, "its probabilities need a constant input, and a `prob_a` and a "
                                   "`prob_b` for each pair of classes");
    Shape shape = shape_with_row_length(&pairs->shape, classes);
    double *p = tensor_room(import, &shape);
    double *q = tensor_room(import, &(Shape){2, {classes + 1, classes}});
    for (int64_t row = 0; row < shape.axes[0] && job_alive(import->job); row++)
        couple(import->job, pairs, row * pairs->shape.axes[1], classes, q, p + row * classes);
    return tensor_of_values(import, shape, (Reals){p}, false);
}

const Tensor *ml_svm_classifier(Import *import) {
    if (import->outputs)
        return import->outputs[import->output_index];
    const Tensor *x = ml_features(import), *labels = ml_class_labels(import);
    if (!labels)
        return NULL;
    int64_t classes = labels->shape.axes[0];
    const Tensor *counts = onnx_attribute_tensor(import, "vectors_per_class");
    if (!counts) {
        x = ml_products(import, x, ml_numbers(import, "coefficients", classes));
        x = ml_shifted(import, x, "rho");
        const Tensor *winners = ml_winners(import, x, 0);
        return ml_classified(import, winners, ml_transformed(import, x));
    }
    if (shape_elements(&counts->shape) != classes)
        return onnx_refuse(import, "its `vectors_per_class` must have a count for each label");
    const Tensor *scores = pair_scores(import, x, counts);
    const Tensor *winners = ml_winners(import, votes(import, scores, classes), 0);
    if (!onnx_wants_output(import, 1))
        scores = NULL;
    else if (onnx_attribute_tensor(import, "prob_a"))
        scores = ml_transformed(import, probabilities(import, scores, classes));
    else
        scores = classes == 2 ? ml_paired(import, scores, false) : ml_transformed(import, scores);
    return ml_classified(import, winners, scores);
}
