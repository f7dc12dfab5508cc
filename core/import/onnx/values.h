/* Arithmetic on tensors, from which the functions, the reductions and the norms are made. Each step
 * takes streams and constants alike. */
#ifndef QORD_IMPORT_ONNX_VALUES_H
#define QORD_IMPORT_ONNX_VALUES_H

#include "import/onnx/onnx.h"

/* Further signs for tensor_combined. */
enum { SIGN_MAX = 'M', SIGN_MIN = 'm', SIGN_PRELU = 'p' };

/* arithmetic.c */
bool onnx_broadcast(Import *import, const Shape *a, const Shape *b, Shape *whole);
const Tensor *tensor_with_number(Import *import, char sign, const Tensor *a, double b);
/* Of two constants, which broadcast. */
const Tensor *tensor_worked_out(Import *import, double (*operation)(double a, double b),
                                const Tensor *a, const Tensor *b);
/* Gives the tensor trailing axes of length 1, so that its first meets `axis` of `rank`. */
const Tensor *tensor_aligned(Import *import, const Tensor *tensor, int axis, int rank);
/* The node's input of that index, placed as an opset before 7 may ask. */
const Tensor *onnx_second_operand(Import *import, size_t index, int rank);
/* Whether it is a constant whose elements are all one number. */
bool tensor_is_uniform(const Tensor *tensor, double *value);
const Tensor *tensor_as_integer(Import *import, const Tensor *tensor, bool is_integer);

/* activations.c */
const Tensor *tensor_function(Import *import, const Tensor *x, const char *text);
const Tensor *tensor_magnitude(Import *import, const Tensor *x);
/* By the name of an op, or of one of the two that only a recurrent layer has: Affine and
 * ScaledTanh. */
const Tensor *tensor_activated(Import *import, const Tensor *x, const char *name,
                               const double *parameters);
/* The function that the node in hand names in its attribute `activation`, if any. */
const Tensor *onnx_fused_activation(Import *import, const Tensor *x);
/* A side that is open may be infinite. */
const Tensor *tensor_clipped(Import *import, const Tensor *x, double low, double high);

/* reductions.c. `axes` has a bit for each, and they stay, with length 1. `mode` is one of the op
 * reduce's, or NULL for argmax. */
const Tensor *tensor_reduced(Import *import, const Tensor *x, int axes, const char *mode);
/* From the attribute `axes` or the second input; `usual` where there are none. */
int onnx_reduced_axes(Import *import, int usual);
/* log(sum(exp(x))) over those axes, where x is at most 0 and reaches it. */
const Tensor *tensor_log_sum_exp(Import *import, const Tensor *x, int axes);

/* indices.c: zeros for a constant of that shape, once the shape is checked. */
double *tensor_room(Import *import, const Shape *shape);
double *tensor_copied_values(Import *import, const Tensor *tensor);
/* A constant of the tensor's shape that counts up from `first`. */
const Tensor *tensor_numbered(Import *import, const Tensor *tensor, int64_t first);
/* Counts a negative one from the end. -1 once it has refused. */
int64_t onnx_index_within(Import *import, double index, int64_t length);

/* sequences.c: joins constants along an axis, which may be a new one. */
const Tensor *tensor_stacked(Import *import, const Tensor *const *parts, int64_t count,
                             int64_t written_axis, bool adds_axis);

/* casts.c */
const Tensor *tensor_cast(Import *import, const Tensor *x, int64_t to);
/* The same numbers, said to be of that type. */
const Tensor *tensor_of_data_type(Import *import, const Tensor *x, int64_t data_type);

/* bitwise.c: refuses a constant whose bits a double may have lost. */
const Tensor *tensor_exactly_whole(Import *import, const Tensor *x);

/* functions.c */
bool onnx_inline_functions(Job *job, const Onnx__ModelProto *model);

/* body.c: adds to a node's inputs the names that its body reads from outside. */
bool onnx_open_bodies(Job *job, Onnx__GraphProto *graph);

/* norms.c: `p` is 1 or 2. */
const Tensor *tensor_lp_normalized(Import *import, const Tensor *x, int axis, int p);

/* softmax.c: over the last axis. */
const Tensor *tensor_softmax(Import *import, const Tensor *x);
/* NULL, without a refusal, unless x is a softmax's result. */
const Tensor *tensor_log_of_softmax(Import *import, const Tensor *x);

Translate onnx_prelu, onnx_pow, onnx_bias_gelu, onnx_fused, onnx_fused_matmul;
Translate onnx_compare, onnx_logic, onnx_where, onnx_is_finite, onnx_trilu, onnx_mod;
Translate onnx_reduce, onnx_arg_extreme, onnx_log_softmax;
Translate onnx_layer_norm, onnx_skip_layer_norm, onnx_group_norm, onnx_lp_norm, onnx_mvn;
Translate onnx_size, onnx_range, onnx_eye_like, onnx_if;
Translate onnx_non_zero, onnx_cumulate, onnx_reduce_prod, onnx_one_hot, onnx_top_k;
Translate onnx_bitwise, onnx_loop, onnx_scan, onnx_split_to_sequence, onnx_concat_from_sequence;
Translate onnx_sequence_construct, onnx_sequence_length, onnx_sequence_at, onnx_sequence_edit;
Translate onnx_by_elements, onnx_by_tuples, onnx_hardmax, onnx_reverse_sequence;
Translate onnx_sequence_map, onnx_optional, onnx_optional_element, onnx_tensor_scatter;
Translate onnx_attention, onnx_rotary_embedding, onnx_local_response_norm;
Translate fold_einsum, fold_dropout, fold_normalization;
Translate onnx_bit_cast, onnx_compress, onnx_unique, onnx_determinant;
Translate onnx_cosine_window, onnx_mel_weights, onnx_dft, onnx_stft;

/* activations.c: the row for any op that is a formula of its input, or NULL. */
const OnnxOp *onnx_find_function(const char *name);

/* branches.c. New names for nodes that move into another graph, where theirs may be taken. */
typedef struct {
    Job *job;
    const char *kind;
    int number;
    Map new_names; /* of char *, by the old */
} Renaming;

/* Replaces the name by its new one, which is made on first sight. */
void renaming_define(Renaming *renaming, char **name);
void renaming_define_initializers(Renaming *renaming, Onnx__GraphProto *graph);
/* Moves the nodes of every If's branches into the graph, and their results into that
 * node's inputs: the condition, the first branch's, then the second's. */
bool onnx_hoist_branches(Job *job, Onnx__GraphProto *graph);
/* An If as a node that reads only the branch that is taken. Any other node is itself. */
const Onnx__NodeProto *onnx_choose_branch(Import *import, const Onnx__NodeProto *node);

#endif
