/* What every kind of model does with its scores, and the linear models, which do little else. */
#include "base/formula.h"
#include "import/onnx/ml/ml.h"
#include "import/onnx/reorder.h"

/* In the order of their numbers in TreeEnsemble. */
typedef enum { NONE, SOFTMAX, LOGISTIC, SOFTMAX_ZERO, PROBIT, TRANSFORM_COUNT } Transform;

static Transform transform_of(Import *import) {
    static const char *const names[] = {"NONE",         "SOFTMAX", "LOGISTIC",
                                        "SOFTMAX_ZERO", "PROBIT",  NULL};
    int64_t number = onnx_integer(import, "post_transform", 0);
    return (Transform)(number
                           ? max_i64(onnx_index_within(import, (double)number, TRANSFORM_COUNT), 0)
                           : onnx_choice(import, "post_transform", "NONE", names));
}

/* By Winitzki's approximation to the inverse of erf. */
static const Tensor *probit(Import *import, const Tensor *p) {
    const char *formula = "sign(x - 0.5) * sqrt(2 * (sqrt(V * V - L / 0.147) - V))";
    formula = formula_with(import->job, formula, 'V', "(4.33075 + L / 2)");
    return tensor_function(import, p,
                           formula_with(import->job, formula, 'L', "log(4 * x * (1 - x))"));
}

const Tensor *ml_transformed(Import *import, const Tensor *scores) {
    Transform transform = transform_of(import);
    if (transform == NONE)
        return scores;
    if (transform == PROBIT)
        return probit(import, scores);
    if (transform == LOGISTIC)
        return tensor_activated(import, scores, "Sigmoid", NULL);
    const Tensor *shares = tensor_softmax(import, scores);
    if (transform == SOFTMAX)
        return shares;
    shares = tensor_combined(import, '*', shares, tensor_function(import, scores, "abs(x) > 1e-7"));
    return tensor_lp_normalized(import, shares, 1, 1);
}

const Tensor *ml_paired(Import *import, const Tensor *score, bool is_probability) {
    Transform transform = transform_of(import);
    if (transform == PROBIT)
        return probit(import, score);
    const Tensor *first = tensor_with_number(import, '*', score, -1);
    const Tensor *both[] = {is_probability ? tensor_with_number(import, '+', first, 1) : first,
                            score};
    const Tensor *scores = tensor_joined(import, both, COUNT_OF(both), 1, 0);
    return transform == LOGISTIC && !is_probability ? ml_transformed(import, scores) : scores;
}

const Tensor *ml_class_labels(Import *import) {
    return ml_numbers(import, "classlabels", 0);
}

const Tensor *ml_winners(Import *import, const Tensor *scores, double threshold) {
    if (!scores || scores->shape.axes[1] > 1)
        return tensor_reduced(import, scores, 1 << 1, NULL);
    return tensor_function(
        import, scores,
        formula_with(import->job, "x > T", 'T', formula_number(import->job, threshold)));
}

const Tensor *ml_classified(Import *import, const Tensor *winners, const Tensor *scores) {
    import->outputs = JOB_NEW(import->job, const Tensor *, import->node->n_output + 2);
    if (job_failed(import->job))
        return NULL;
    import->outputs[1] = tensor_settled(import, scores);
    if (onnx_wants_output(import, 0)) {
        winners = tensor_as_integer(import, tensor_settled(import, winners), true);
        import->outputs[0] = ml_looked_up(import, ml_class_labels(import), winners);
    }
    return import->outputs[import->output_index];
}

static const Tensor *linear(Import *import, int64_t count) {
    const Tensor *x = ml_features(import);
    x = ml_products(import, x, ml_numbers(import, "coefficients", count ? count : -1));
    return ml_shifted(import, x, "intercepts");
}

const Tensor *ml_linear_regressor(Import *import) {
    return ml_transformed(import, linear(import, onnx_integer(import, "targets", 1)));
}

const Tensor *ml_linear_classifier(Import *import) {
    if (import->outputs)
        return import->outputs[import->output_index];
    const Tensor *intercepts = ml_numbers(import, "intercepts", 0);
    const Tensor *scores = intercepts ? linear(import, intercepts->shape.axes[0]) : NULL;
    const Tensor *winners = ml_winners(import, scores, 0), *labels = ml_class_labels(import);
    if (!scores || !labels)
        return NULL;
    return ml_classified(import, winners,
                         scores->shape.axes[1] == 1 && labels->shape.axes[0] == 2
                             ? ml_paired(import, scores, true)
                             : ml_transformed(import, scores));
}
