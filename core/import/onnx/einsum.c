/* Einsum. On streams it must be a transpose, or a product of stacks of matrices. */
#include <ctype.h>
#include <string.h>

#include "import/onnx/matrix.h"
#include "import/onnx/values.h"

/* A letter for each axis. Those that an ellipsis stands for are digits, counted from its end. */
typedef struct {
    char of[2 * SHAPE_MAX_RANK + 1];
} Labels;

static int length_of(const Labels *labels) {
    return (int)strlen(labels->of);
}

static bool has(const Labels *labels, char label) {
    return strchr(labels->of, label) != NULL;
}

static void add(Labels *labels, char label) {
    if (length_of(labels) < 2 * SHAPE_MAX_RANK)
        labels->of[length_of(labels)] = label;
}

static int count_of(const Labels *labels, int terms, char label) {
    int count = 0;
    for (int i = 0; i < terms; i++)
        for (const char *own = labels[i].of; *own; own++)
            count += *own == label;
    return count;
}

/* Reads one term, and moves on to what ends it. */
static Labels read_term(const char **text, int hidden) {
    Labels labels = {0};
    for (; **text == ' ' || isalpha((unsigned char)**text) || strncmp(*text, "...", 3) == 0;
         ++*text) {
        for (int i = **text == '.' ? hidden : 0; i > 0; i--)
            add(&labels, (char)('0' + i));
        if (**text == '.')
            *text += 2;
        else if (**text != ' ')
            add(&labels, **text);
    }
    return labels;
}

static bool read_terms(const Import *import, const char *text, int count, Labels *labels) {
    int most_hidden = 0;
    for (int i = 0; i < count; i++) {
        if (!import->inputs[i])
            return false;
        labels[i] = read_term(&(const char *){text}, 0);
        int rank = import->inputs[i]->shape.rank, hidden = rank - length_of(&labels[i]);
        most_hidden = max_int(most_hidden, hidden);
        labels[i] = read_term(&text, hidden);
        if (length_of(&labels[i]) != rank || (i < count - 1 && *text++ != ','))
            return false;
    }
    Labels *result = &labels[count];
    bool is_written = strncmp(text, "->", 2) == 0;
    text += is_written ? 2 : 0;
    *result = read_term(is_written ? &text : &(const char *){"..."}, most_hidden);
    for (int letter = 'A'; !is_written && letter <= 'z'; letter++)
        if (count_of(labels, count, (char)letter) == 1)
            add(result, (char)letter);
    for (const char *label = result->of; *label; label++)
        if (count_of(result, 1, *label) > 1 || count_of(labels, count, *label) == 0)
            return false;
    return !*text;
}

/* The operands' labels and then the result's. */
static Labels *read_equation(Import *import) {
    const Onnx__AttributeProto *written = onnx_attribute(import, "equation");
    int count = (int)import->node->n_input;
    const char *equation =
        written && written->s.len
            ? job_format(import->job, "%.*s", (int)min_i64((int64_t)written->s.len, 200),
                         (const char *)written->s.data)
            : "";
    Labels *labels = equation ? JOB_NEW(import->job, Labels, count + 1) : NULL;
    if (labels && !read_terms(import, equation, count, labels))
        return onnx_refuse(import,
                           "its `equation`, \"%s\", must name each axis of each operand, and give "
                           "the result each of their letters at most once",
                           equation);
    return labels;
}

static const Tensor *arranged(Import *import, const Tensor *tensor, const Labels *from,
                              const Labels *to) {
    int64_t order[SHAPE_MAX_RANK] = {0};
    int rank = length_of(from), seen = 0;
    for (int i = 0; i < rank && length_of(to) == rank && has(from, to->of[i]); i++) {
        order[i] = strchr(from->of, to->of[i]) - from->of;
        seen |= 1 << order[i];
    }
    if (seen != (1 << rank) - 1 || length_of(to) != rank)
        return onnx_refuse(import, "each letter of its `equation` must be in two terms or more");
    return tensor_transposed(import, tensor, order);
}

/* The labels of `own` that are, or are not, in the other operand and in the result. */
static Labels those_with(const Labels *own, const Labels *other, bool in_other,
                         const Labels *result, bool in_result) {
    Labels chosen = {0};
    for (const char *label = own->of; *label; label++)
        if (has(other, *label) == in_other && has(result, *label) == in_result)
            add(&chosen, *label);
    return chosen;
}

static Labels joined(Labels labels, const Labels *second, const Labels *third) {
    for (const char *label = second->of; *label; label++)
        add(&labels, *label);
    for (const char *label = third->of; *label; label++)
        add(&labels, *label);
    return labels;
}

/* As [stack..., rows, columns], each of the last two being those labels' axes as one. */
static const Tensor *as_matrices(Import *import, const Tensor *tensor, int stacked, int rows) {
    if (!tensor)
        return NULL;
    Shape shape = tensor->shape;
    shape.rank = stacked + 2;
    if (!onnx_check_shape(import, &(Shape){shape.rank}))
        return NULL;
    shape.axes[stacked] = axes_product(&tensor->shape, stacked, stacked + rows);
    shape.axes[stacked + 1] = axes_product(&tensor->shape, stacked + rows, tensor->shape.rank);
    return tensor_reshaped(import, tensor, shape);
}

static const Tensor *contracted(Import *import, const Labels *labels) {
    const Labels *left = labels, *right = labels + 1, *result = labels + 2;
    Labels stack = those_with(left, right, true, result, true);
    Labels terms = those_with(left, right, true, result, false);
    Labels rows = those_with(left, right, false, result, true);
    Labels columns = those_with(right, left, false, result, true);
    Labels of_a = joined(stack, &rows, &terms), of_b = joined(stack, &terms, &columns);
    Labels of_product = joined(stack, &rows, &columns);
    const Tensor *a = arranged(import, import->inputs[0], left, &of_a);
    const Tensor *b = arranged(import, import->inputs[1], right, &of_b);
    int stacked = length_of(&stack), outer = stacked + length_of(&rows);
    Shape shape = {length_of(&of_product)};
    if (!onnx_check_shape(import, &shape) || !onnx_keep_samples_apart(import, a, outer > 0) ||
        !onnx_keep_samples_apart(import, b, stacked > 0))
        return NULL;
    const Tensor *product = tensor_product(import, as_matrices(import, a, stacked, outer - stacked),
                                           as_matrices(import, b, stacked, length_of(&terms)));
    for (int i = 0; product && i < shape.rank; i++)
        shape.axes[i] = i < stacked ? product->shape.axes[i]
                        : i < outer ? a->shape.axes[i]
                                    : b->shape.axes[b->shape.rank - shape.rank + i];
    return arranged(import, tensor_reshaped(import, product, shape), &of_product, result);
}

const Tensor *onnx_einsum(Import *import) {
    int count = (int)import->node->n_input;
    if (count > 2)
        return onnx_refuse(import, "on streams, it is supported with one operand or two");
    const Labels *labels = read_equation(import);
    for (int i = 0; labels && i < count; i++)
        for (const char *label = labels[i].of; *label; label++)
            if (count_of(&labels[i], 1, *label) > 1)
                return onnx_refuse(import, "on streams, it can have no letter twice in a term");
    return !labels      ? NULL
           : count == 1 ? arranged(import, import->inputs[0], &labels[0], &labels[1])
                        : contracted(import, labels);
}

enum { LABEL_CODES = 128 };

/* By label. An axis of length 1 broadcasts, and a label that no operand has is left at 1. */
static bool measure_labels(Import *import, const Labels *labels, int64_t *lengths) {
    for (int code = 0; code < LABEL_CODES; code++)
        lengths[code] = 1;
    for (size_t i = 0; i < import->node->n_input; i++) {
        for (int axis = 0; labels[i].of[axis]; axis++) {
            int64_t own = import->inputs[i]->shape.axes[axis];
            int64_t *length = &lengths[(int)labels[i].of[axis]];
            if (own != 1 && *length != 1 && own != *length)
                return onnx_refuse(import, "the axes of one letter differ in length");
            *length = own == 1 ? *length : own;
        }
    }
    return true;
}

static int64_t element_at(const Labels *labels, const Shape *shape, const int64_t *at) {
    int64_t index = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        index = index * shape->axes[axis] + at[(int)labels->of[axis]] % shape->axes[axis];
    return index;
}

/* Adds a product for every choice of an index for each label. */
const Tensor *fold_einsum(Import *import) {
    size_t count = import->node->n_input;
    const Labels *labels = read_equation(import);
    int64_t lengths[LABEL_CODES], at[LABEL_CODES] = {0};
    int moving[LABEL_CODES], moving_count = 0, turn = 0;
    if (!labels || !measure_labels(import, labels, lengths))
        return NULL;
    Shape shape = {length_of(&labels[count])};
    for (int axis = 0; axis < shape.rank && axis < SHAPE_MAX_RANK; axis++)
        shape.axes[axis] = lengths[(int)labels[count].of[axis]];
    bool is_empty = false;
    for (int code = 0; code < LABEL_CODES; code++) {
        is_empty |= lengths[code] == 0;
        if (lengths[code] > 1)
            moving[moving_count++] = code;
    }
    double *sums = tensor_room(import, &shape);
    while (!is_empty && turn >= 0 && job_alive_after(import->job, 16 * (int64_t)count)) {
        double product = 1;
        for (size_t i = 0; i < count; i++)
            product *= real_at(import->inputs[i]->values,
                               element_at(&labels[i], &import->inputs[i]->shape, at));
        sums[element_at(&labels[count], &shape, at)] += product;
        for (turn = moving_count - 1; turn >= 0 && ++at[moving[turn]] == lengths[moving[turn]];)
            at[moving[turn--]] = 0;
    }
    return tensor_of_values(import, shape, (Reals){sums}, import->inputs[0]->is_integer);
}
