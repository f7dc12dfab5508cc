/* Attention and RotaryEmbedding, which ONNX has from opset 23, as their parts. */
#include <inttypes.h>
#include <math.h>

#include "base/formula.h"
#include "import/onnx/matrix.h"
#include "import/onnx/reorder.h"
#include "import/onnx/values.h"

enum { HEADS = 1, STEPS, FEATURES, RANK };
enum { QUERIES, KEYS, VALUES, MASK, PAST_KEYS, PAST_VALUES, LENGTHS };

static const Tensor *heads_swapped(Import *import, const Tensor *x) {
    return tensor_transposed(import, x, (const int64_t[SHAPE_MAX_RANK]){0, STEPS, HEADS, FEATURES});
}

/* As [batch, heads, steps, features]. With three axes, a row has all heads. */
static const Tensor *by_heads(Import *import, const Tensor *x, const char *attribute) {
    const int64_t *axes = x->shape.axes, heads = onnx_integer(import, attribute, 0);
    bool splits = x->shape.rank == RANK - 1 && heads > 0 && axes[2] % heads == 0;
    if ((!splits && x->shape.rank != RANK) || shape_elements(&x->shape) == 0)
        return onnx_refuse(import,
                           "%s must have four axes, or three and a `%s` that divides the last",
                           shape_name(&x->shape).text, attribute);
    return splits ? heads_swapped(
                        import,
                        tensor_reshaped(import, x,
                                        (Shape){RANK, {axes[0], axes[1], heads, axes[2] / heads}}))
                  : x;
}

/* The way back, to as many axes as the first input has. */
static const Tensor *as_given(Import *import, const Tensor *x) {
    if (!x || import->inputs[0]->shape.rank == RANK)
        return x;
    const int64_t *axes = x->shape.axes;
    return tensor_reshaped(import, heads_swapped(import, x),
                           (Shape){RANK - 1, {axes[0], axes[STEPS], axes[HEADS] * axes[FEATURES]}});
}

static const Tensor *with_past(Import *import, size_t index, size_t past) {
    const Tensor *parts[] = {onnx_input(import, past),
                             by_heads(import, import->inputs[index], "kv_num_heads")};
    return parts[0] && parts[1] ? tensor_joined(import, parts, 2, STEPS, FEATURES) : parts[1];
}

static double term_of_flag(double attends, double unused) {
    (void)unused;
    return attends != 0 ? 0 : -INFINITY;
}

/* What the mask adds to the scores. It is closed to the keys past its end. */
static const Tensor *mask_terms(Import *import, const Tensor *mask, int64_t keys) {
    Padding pad = {mask, .value = -INFINITY, .name = import->name};
    if (mask->is_integer && onnx_constant_input(import, MASK, "attn_mask"))
        pad.source =
            tensor_as_integer(import, tensor_worked_out(import, term_of_flag, mask, mask), false);
    int64_t given = shape_row_length(&mask->shape);
    if (job_failed(import->job) || given == 1 || given >= keys)
        return pad.source;
    pad.after[mask->shape.rank - 1] = keys - given;
    return tensor_padded(import,
                         &(Tensor){shape_with_row_length(&mask->shape, keys), .padding = &pad});
}

/* -infinity where a key comes after the query, or after its sample's end. */
static const Tensor *closed_keys(Import *import, const Shape *scores) {
    const Tensor *lengths = onnx_constant_input(import, LENGTHS, "nonpad_kv_seqlen");
    const Tensor *past = onnx_input(import, PAST_KEYS);
    bool is_causal = onnx_integer(import, "is_causal", 0);
    int64_t queries = is_causal ? scores->axes[STEPS] : 1, keys = shape_row_length(scores);
    Shape shape = {RANK, {lengths ? shape_elements(&lengths->shape) : 1, 1, queries, keys}};
    double *terms = lengths || is_causal ? tensor_room(import, &shape) : NULL;
    for (int64_t i = 0; terms && i < shape_elements(&shape); i++) {
        int64_t key = i % keys, query = i / keys % queries + (past ? past->shape.axes[STEPS] : 0);
        bool has_ended = lengths && (double)key >= real_at(lengths->values, i / keys / queries);
        terms[i] = has_ended || (is_causal && key > query) ? -INFINITY : 0;
    }
    return tensor_of_values(import, shape, (Reals){terms}, false);
}

static const Tensor *masked(Import *import, const Tensor *scores) {
    const Tensor *mask = onnx_input(import, MASK);
    const Tensor *terms = mask ? mask_terms(import, mask, shape_row_length(&scores->shape)) : NULL;
    const Tensor *closed = closed_keys(import, &scores->shape);
    /* Constant terms are added last and at once, so that they become the softmax's mask. */
    if (terms && closed && terms->values.data)
        closed = tensor_combined(import, '+', terms, closed);
    else if (terms)
        scores = tensor_combined(import, '+', scores, terms);
    return closed ? tensor_combined(import, '+', scores, closed) : scores;
}

/* Heads of `a` that share one of `b` are further rows of its product, so `b` is not repeated. */
static const Tensor *grouped_product(Import *import, const Tensor *a, const Tensor *b) {
    if (!a || !b)
        return NULL;
    Shape grouped = a->shape;
    int64_t heads = b->shape.axes[HEADS];
    if (grouped.rank != RANK || grouped.axes[HEADS] % heads != 0)
        return onnx_refuse(import, "%s has no heads that %" PRId64 " can serve",
                           shape_name(&grouped).text, heads);
    grouped.axes[STEPS] *= grouped.axes[HEADS] / heads;
    grouped.axes[HEADS] = heads;
    return tensor_reshaped(import, tensor_product(import, tensor_reshaped(import, a, grouped), b),
                           shape_with_row_length(&a->shape, b->shape.axes[FEATURES]));
}

static bool attend(Import *import, const Tensor **outputs) {
    enum { SCALED, MASKED, CAPPED, WEIGHTS, STAGES };
    const Tensor *queries = by_heads(import, import->inputs[QUERIES], "q_num_heads");
    const Tensor *keys = outputs[KEYS] = with_past(import, KEYS, PAST_KEYS);
    const Tensor *values = outputs[VALUES] = with_past(import, VALUES, PAST_VALUES);
    const Tensor *scores[STAGES];
    if (job_failed(import->job))
        return false;
    double scale = onnx_real(import, "scale", 0, 1 / sqrt((double)queries->shape.axes[FEATURES]));
    double cap = onnx_real(import, "softcap", 0, 0);
    keys =
        tensor_transposed(import, keys, (const int64_t[SHAPE_MAX_RANK]){0, HEADS, FEATURES, STEPS});
    scores[SCALED] = tensor_with_number(import, '*', grouped_product(import, queries, keys), scale);
    scores[CAPPED] = scores[MASKED] = scores[SCALED] ? masked(import, scores[SCALED]) : NULL;
    if (cap > 0)
        scores[CAPPED] = tensor_function(
            import, scores[MASKED],
            formula_with(import->job, "C * tanh(x / C)", 'C', formula_number(import->job, cap)));
    scores[WEIGHTS] = tensor_softmax(import, scores[CAPPED]);
    outputs[QUERIES] = as_given(import, grouped_product(import, scores[WEIGHTS], values));
    outputs[MASK] = scores[onnx_integer(import, "qk_matmul_output_mode", 0) & (STAGES - 1)];
    return !job_failed(import->job);
}

const Tensor *onnx_attention(Import *import) {
    enum { OUTPUTS = 4 };
    if (import->output_index >= OUTPUTS)
        return onnx_refuse(import, "it has %d outputs", OUTPUTS);
    bool is_built =
        import->outputs || ((import->outputs = JOB_NEW(import->job, const Tensor *, OUTPUTS)) &&
                            attend(import, import->outputs));
    return is_built ? import->outputs[import->output_index] : NULL;
}

/* The cosines or sines of each step, as [batch, 1, steps, pairs]. */
static const Tensor *angles_of(Import *import, size_t index, int64_t pairs) {
    const Tensor *cache = import->inputs[index],
                 *ids = onnx_constant_input(import, 3, "position_ids");
    const Shape *steps = ids ? &ids->shape : &cache->shape;
    if (cache->shape.rank != (ids ? 2 : 3) || shape_row_length(&cache->shape) != pairs ||
        steps->rank < 2)
        return onnx_refuse(import, "%s has no %" PRId64 " angles for each step",
                           shape_name(&cache->shape).text, pairs);
    int64_t count = ids ? shape_elements(steps) : 0,
            *rows = JOB_NEW(import->job, int64_t, count + 1);
    for (int64_t i = 0; i < count && !job_failed(import->job); i++)
        rows[i] = onnx_index_within(import, real_at(ids->values, i), cache->shape.axes[0]);
    if (job_failed(import->job))
        return NULL;
    return tensor_reshaped(import,
                           ids ? tensor_picked(import, cache, 0, (Picks){count, rows}) : cache,
                           (Shape){RANK, {steps->axes[0], 1, steps->axes[1], pairs}});
}

/* Each feature times a cosine, and its partner times a sine whose sign is the feature's own. */
const Tensor *onnx_rotary_embedding(Import *import) {
    const Tensor *x = by_heads(import, import->inputs[0], "num_heads");
    if (!x)
        return NULL;
    int64_t features = x->shape.axes[FEATURES];
    int64_t written = onnx_integer(import, "rotary_embedding_dim", 0);
    int64_t turned = written ? written : features, pairs = turned / 2;
    if (turned < 2 || turned > features || turned % 2)
        return onnx_refuse(import, "it cannot turn %" PRId64 " of %" PRId64 " features in pairs",
                           turned, features);
    int64_t *partners = JOB_NEW(import->job, int64_t, 2 * turned);
    double *signs = JOB_NEW(import->job, double, turned);
    const Tensor *cosines = angles_of(import, 1, pairs), *sines = angles_of(import, 2, pairs);
    if (job_failed(import->job))
        return NULL;
    bool interleaves = onnx_integer(import, "interleaved", 0);
    int64_t *angles = partners + turned;
    for (int64_t i = 0; i < turned; i++) {
        partners[i] = interleaves ? i ^ 1 : (i + pairs) % turned;
        angles[i] = interleaves ? i / 2 : i % pairs;
        signs[i] = partners[i] > i ? -1 : 1;
    }
    cosines = tensor_picked(import, cosines, FEATURES, (Picks){turned, angles});
    sines = tensor_combined(import, '*',
                            tensor_picked(import, sines, FEATURES, (Picks){turned, angles}),
                            tensor_of_values(import, (Shape){1, {turned}}, (Reals){signs}, false));
    const Tensor *own = tensor_picked(import, x, FEATURES, (Picks){turned, .step = 1});
    const Tensor *others = tensor_picked(import, x, FEATURES, (Picks){turned, partners});
    const Tensor *parts[2] = {tensor_combined(import, '+',
                                              tensor_combined(import, '*', own, cosines),
                                              tensor_combined(import, '*', others, sines))};
    if (turned == features)
        return as_given(import, parts[0]);
    parts[1] = tensor_picked(import, x, FEATURES, (Picks){features - turned, NULL, turned, 1});
    return parts[0] && parts[1]
               ? as_given(import, tensor_joined(import, parts, 2, FEATURES, FEATURES))
               : NULL;
}
