/* NegativeLogLikelihoodLoss and SoftmaxCrossEntropyLoss. Scores are [N, classes, ...]. */
#include <math.h>

#include "import/onnx/constant/constant.h"

static void take_log_softmax(Job *job, double *scores, const Shape *shape) {
    int64_t classes = shape->axes[1], inner = axes_product(shape, 2, shape->rank);
    for (int64_t i = 0; i < shape->axes[0] * inner && job_alive_after(job, classes); i++) {
        double *own = scores + i / inner * classes * inner + i % inner;
        double largest = -INFINITY, sum = 0;
        for (int64_t c = 0; c < classes; c++)
            largest = fmax(largest, own[c * inner]);
        for (int64_t c = 0; c < classes; c++)
            sum += exp(own[c * inner] - largest);
        for (int64_t c = 0; c < classes; c++)
            own[c * inner] -= largest + log(sum);
    }
}

const Tensor *fold_loss(Import *import) {
    enum { EACH, SUM, MEAN };
    const Tensor *x = import->inputs[0], *labels = import->inputs[1];
    const Tensor *weights = onnx_input(import, 2);
    int reduction = onnx_choice(import, "reduction", "mean",
                                (const char *const[]){"none", "sum", "mean", NULL});
    Shape shape = {x->shape.rank - 1, {x->shape.axes[0]}};
    for (int axis = 1; axis < shape.rank; axis++)
        shape.axes[axis] = x->shape.axes[axis + 1];
    if (shape.rank < 1)
        return onnx_refuse(import, "%s has no axis of classes", shape_name(&x->shape).text);
    int64_t classes = x->shape.axes[1], inner = axes_product(&shape, 1, shape.rank);
    onnx_check_input(import, 1, &shape);
    onnx_check_input(import, 2, &(Shape){1, {classes}});
    double *logs = tensor_copied_values(import, x), *losses = tensor_room(import, &shape);
    if (!logs || !losses)
        return NULL;
    if (onnx_is(import, "SoftmaxCrossEntropyLoss"))
        take_log_softmax(import->job, logs, &x->shape);
    if (import->output_index == 1)
        return tensor_of_values(import, x->shape, (Reals){logs}, false);
    const Onnx__AttributeProto *ignored = onnx_attribute(import, "ignore_index");
    double sum = 0, total_weight = 0;
    for (int64_t i = 0; job_alive_after(import->job, 8) && i < shape_elements(&shape); i++) {
        bool counts = !ignored || value_at(labels, i) != (double)ignored->i;
        int64_t label = counts ? onnx_index_within(import, value_at(labels, i), classes) : -1;
        if (label < 0)
            continue;
        double weight = weights ? value_at(weights, label) : 1;
        sum += losses[i] = -weight * logs[(i / inner * classes + label) * inner + i % inner];
        total_weight += weight;
    }
    return reduction == EACH
               ? tensor_of_values(import, shape, (Reals){losses}, false)
               : tensor_of_number(import, reduction == SUM ? sum : sum / total_weight);
}
