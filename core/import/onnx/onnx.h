/* The ONNX importer's parts. One walk over the model's nodes turns each into tensors, which are
 * either constants or views of a layer of our graph.
 *
 * A function that returns a pointer gives NULL once the job has failed, and takes a NULL tensor or
 * layer as that, so that steps can be chained and checked once. */
#ifndef QORD_IMPORT_ONNX_ONNX_H
#define QORD_IMPORT_ONNX_ONNX_H

#include <onnx.pb-c.h>

#include "base/map.h"
#include "base/text.h"
#include "import/import.h"
#include "import/onnx/data_types.h"
#include "import/onnx/layout.h"
#include "ops/table.h"

/* A node of our graph, as against one of the model's. */
typedef Draft Layer;

/* One of the model's values. Never changed once it has a name. */
typedef struct Tensor {
    Shape shape; /* the model's */
    const char *name;
    bool is_integer;
    Reals values;     /* of a constant, row-major */
    int data_type;    /* where the model names it; else 0 */
    bool is_borrowed; /* they lie in a file, which the graph outlives */

    Layer *layer; /* carries it, in `layout` and in a shape of its own */
    Layout layout;
    const char *view_name; /* for a reshape, should one be needed */
    bool is_nonnegative;
    int batch_axis; /* where that is not the first, as around a recurrent layer; see batch.c */
    /* In place of `layout`, after flattened images were joined: each element's place in the model's
     * order. Only a dense layer can take that up. */
    const double *places;

    const struct Padding *padding; /* in place of a layer, until its reader is known */

    const struct Tensor **items; /* of a sequence, which is an empty constant otherwise */
    int64_t item_count;
    bool is_absent; /* an optional without a value, and likewise */
} Tensor;

typedef struct Padding {
    const Tensor *source;
    int64_t before[SHAPE_MAX_RANK], after[SHAPE_MAX_RANK];
    double value;
    const char *name;
} Padding;

/* The walk goes on past a refused node, to find the other reasons too. From the best to the worst:
 */
typedef enum {
    STANDING_SOUND,
    STANDING_DECLARED, /* it lies behind such a node, whose shape the model gives */
    STANDING_GUESSED,  /* that shape was guessed */
    STANDING_UNKNOWN   /* it has no tensor */
} Standing;

/* What a later recurrent layer takes a tensor's axes for. Each is counted from 1, and 0 for none.
 */
typedef struct {
    int steps, samples;
    bool is_state;
} SequenceAxes;

/* What is known of one of the model's names. */
typedef struct {
    const Onnx__TensorProto *initializer;
    const Onnx__SparseTensorProto *sparse; /* the initializer then has only its values */
    const Tensor *tensor;
    const Tensor **by_range; /* what DynamicQuantizeLinear makes of it, once that is built */
    const Onnx__ValueInfoProto *declared; /* its shape, where the exporter wrote it down */
    bool is_needed;
    Standing standing;
    int channel_axis;                 /* that a later window wants innermost; 0 for none */
    Onnx__NodeProto *const *producer; /* in the model's list */
    SequenceAxes sequence;
    bool is_counter; /* in a Loop's body: a constant that differs from turn to turn */
    /* Of an input. */
    const Onnx__ValueInfoProto *input;
    const char *input_id;
    bool is_port;
    Shape input_shape;
} Symbol;

/* See string_table.h. */
typedef struct {
    List texts;
    Map numbers; /* of int, by text */
} StringTable;

typedef struct {
    Job *job;
    const DesignFile *file;
    Map *opened; /* the files of weights, as QordText by path */
    StringTable *strings;
    const Onnx__GraphProto *graph;
    int64_t opset;
    GraphBuilder builder;
    List notes;
    Map symbols;    /* by name */
    List ports_in;  /* the symbols of the inputs that are read */
    List ports_out; /* the names of the outputs */
    List strangers; /* the nodes whose ops are not supported */
    List reasons;   /* why others were refused; see refusals.c */
    Map reorders;
    List normalizations; /* the layer that scales, for each batch norm */
    int64_t batch;       /* the samples that the model takes at once; see batch.c */
    bool mixes_samples;
    bool has_recurrent_op;
    bool is_quantized;
    bool shares_layers; /* it is the import of a body, and builds on its parent's graph */

    /* The node in hand, if any. */
    const Onnx__NodeProto *node;
    const char *name;
    const Tensor **inputs;  /* NULL for one left out */
    size_t output_index;    /* with OP_HAS_OUTPUTS: the one that is asked for */
    int first_layer;        /* of those that only work out its constants; -1 if it reads a stream */
    const Tensor **outputs; /* NULL until an op that builds them all at once has kept them here */
} Import;

typedef const Tensor *Translate(Import *import);

enum {
    OP_KEEPS_AXES = 1,    /* so a later window's wish for channels-last passes through it */
    OP_SLIDES = 2,        /* wants its first input channels-last */
    OP_TAKES_PADDING = 4, /* its first input may have `padding` */
    OP_TAKES_PLACES = 8,  /* its first input may have `places` */
    OP_CONSTANT_ONLY = 16,
    OP_HAS_OUTPUTS = 32, /* is translated once for each output that is needed */
    OP_OF_RUNTIME = 64,  /* is also, or only, in onnxruntime's domain com.microsoft */
    OP_TAKES_SEQUENCES = 128,
    OP_QUANTIZES = 256,
    OP_OF_QONNX = 512,    /* in any domain, since each release of its tools has named another */
    OP_SLIDES_LAST = 1024 /* slides over an input that the model holds channels-last */
};

typedef struct {
    const char *name;
    Translate *translate;
    size_t least_inputs;
    int flags;
    Translate *fold; /* takes over where all inputs are constants, for any output. May be NULL. */
} OnnxOp;

/* decode.c */
const Onnx__ModelProto *onnx_decode(Job *job, QordText bytes);
/* A deep copy, read as a message of that type. */
void *onnx_recast(Job *job, const ProtobufCMessage *message,
                  const ProtobufCMessageDescriptor *type);
const Tensor *onnx_read_tensor(Import *import, const Onnx__TensorProto *proto);
const Tensor *onnx_read_sparse(Import *import, const Onnx__SparseTensorProto *proto);
/* The attribute of that name, or one whose name goes on with its type, as `keys_floats` does for
 * "keys". A list is one axis. NULL, without a refusal, where the node in hand has none. */
const Tensor *onnx_attribute_or_empty(Import *import, const char *name);
/* The same, and NULL for an empty one too. */
const Tensor *onnx_attribute_tensor(Import *import, const char *name);
const char *onnx_tensor_name(const Onnx__TensorProto *proto);

/* external.c. `wanted` is the length where the model gives none. */
bool onnx_read_external(Import *import, const Onnx__TensorProto *proto, size_t wanted,
                        ProtobufCBinaryData *bytes);

/* sort.c: the nodes' indices, each after those that it reads. */
size_t *onnx_sort_nodes(Import *import);

/* input_shapes.c. Also sets the batch. */
bool onnx_settle_input_shapes(Import *import, bool may_cut_batch);

/* batch.c */
bool onnx_is_batched(const Import *import, const Tensor *tensor);
/* As in the model, with every sample of the batch. */
Shape onnx_whole_shape(const Import *import, const Tensor *tensor);
/* Each of these refuses a node that mixes samples. */
void *onnx_refuse_mixing(Import *import);
bool onnx_keep_samples_apart(Import *import, const Tensor *tensor, bool are_apart);
/* For operands that broadcast. */
bool onnx_check_operands(Import *import, const Tensor *a, const Tensor *b);
/* Whether it is a constant that is the same at every place along that axis. */
bool onnx_is_alike_along(const Tensor *tensor, int axis);
/* Whether the node in hand may read or give a stream whose samples are not on its first axis. */
bool onnx_moves_batch(const Import *import, const OnnxOp *op);
/* Translates such a node for one sample. */
const Tensor *onnx_translate_sample(Import *import, const OnnxOp *op);

/* sequence_axes.c: marks the inputs of the node in hand, whose readers have had their turn. */
void onnx_trace_sequences(Import *import, const OnnxOp *op);

/* table.c */
bool onnx_is_standard(const char *domain);
const OnnxOp *onnx_find_op(const Onnx__NodeProto *node);

/* translate.c */
/* Gives the node's outputs their tensors, or records why not. */
void onnx_translate_node(Import *import, size_t index);
void onnx_declare_initializers(Import *import);
const Tensor *onnx_look_up(Import *import, const char *name);

/* outputs.c: the model's own, or those that the parameter `output_node` names. */
bool onnx_choose_outputs(Import *import);

/* refusals.c */
/* Takes the job's refusal as one reason of several, so that the import can go on. False where
 * the job has failed in another way. */
bool onnx_defer_refusal(Import *import, Standing of_inputs);
/* Refuses the model with every reason. */
void onnx_refuse_model(Import *import);

/* folding.c: the values of a tensor whose layers, from the draft `first` on, read only constants.
 */
const Tensor *tensor_folded(Import *import, const Tensor *tensor, int first);
/* A step of the node in hand: folded if that reads only constants, and otherwise as it is. */
const Tensor *tensor_settled(Import *import, const Tensor *tensor);

/* node.c: the node in hand. */
typedef struct {
    bool given;
    int count;
    int64_t items[2 * SHAPE_MAX_RANK];
} Integers;

/* Names the node, and returns NULL. */
PRINTF_LIKE(2) void *onnx_refuse(Import *import, const char *format, ...);
PRINTF_LIKE(2) void onnx_note(Import *import, const char *format, ...);
const char *onnx_node_name(Import *import, size_t index);
/* NULL for an output that is left out. */
Symbol *onnx_output_symbol(Import *import, const Onnx__NodeProto *node, size_t index);
Symbol *onnx_symbol(Import *import, const char *name);
bool onnx_wants_output(Import *import, size_t index);
bool onnx_is(const Import *import, const char *op);
const Tensor *onnx_input(const Import *import, size_t index);
/* NULL where the input is left out. One that is not constant is refused. */
const Tensor *onnx_constant_input(Import *import, size_t index, const char *what);
Onnx__AttributeProto *onnx_find_attribute(Onnx__AttributeProto *const *all, size_t count,
                                          const char *name);
Onnx__GraphProto *onnx_subgraph(const Onnx__NodeProto *node, const char *name);
const Onnx__AttributeProto *onnx_attribute(const Import *import, const char *name);
int64_t onnx_integer(const Import *import, const char *name, int64_t fallback);
/* From the attribute or else, where `input` is not 0, from that input: opsets differ. */
double onnx_real(Import *import, const char *name, size_t input, double fallback);
Integers onnx_integers(Import *import, const char *name, size_t input);
const char *onnx_string(Import *import, const char *name, const char *fallback);
/* The attribute's place among the `known`, which end with NULL. Any other is refused, and gives 0.
 */
int onnx_choice(Import *import, const char *name, const char *fallback, const char *const *known);
/* Counts a negative axis from the end. False once it has refused one outside the rank. */
bool onnx_axis(Import *import, int64_t written, int rank, int *axis);
bool onnx_check_shape(Import *import, const Shape *shape);
/* Refuses an input that is given in another shape. */
bool onnx_check_input(Import *import, size_t index, const Shape *wanted);

/* layers.c: our graph. */
Layer *layer_add_as(Import *import, const char *id, const Op *op, Shape shape);
/* Is named for the node in hand. `input` is its first. */
Layer *layer_add(Import *import, const Op *op, Shape shape, const Layer *input);
/* Takes over the values. Without a `name`, it is named for the node in hand and its role. */
Layer *layer_constant(Import *import, const char *name, const char *role, Shape shape,
                      Reals values);
/* Of the values that `walk` visits. */
Layer *layer_of_constant(Import *import, const Tensor *constant, const char *role, Shape shape,
                         const Layout *walk);
Layer *layer_connect(Import *import, Layer *layer, const Layer *input);
/* The tensor's stream, in that shape. */
Layer *layer_shaped(Import *import, const Tensor *tensor, Shape shape);
/* The shape in which the tensor's stream has rows of that length. */
Shape layer_rows(const Tensor *tensor, int64_t length);
/* After the rewrites: refuses values that are not finite, and shrinks large constants. */
bool layers_settle_constants(Import *import);
Tensor *tensor_copy(Import *import, const Tensor *tensor);
Tensor *tensor_of_layer(Import *import, Layer *layer, Shape shape, Layout layout);
Tensor *tensor_of_values(Import *import, Shape shape, Reals values, bool is_integer);
Tensor *tensor_of_number(Import *import, double value);
const Tensor *tensor_of_integer(Import *import, double value);
const Tensor *tensor_filled(Import *import, Shape shape, double value);
/* Only a constant can be. */
static inline bool tensor_is_empty(const Tensor *tensor) {
    return tensor && tensor->values.data && shape_elements(&tensor->shape) == 0;
}
/* Gives a constant a layer. */
const Tensor *tensor_streamed(Import *import, const Tensor *tensor);

/* ports.c */
const Tensor *onnx_add_input(Import *import, const Symbol *symbol);
bool onnx_add_output(Import *import, const char *id, const Tensor *tensor);

/* Steps that several ops share. */
const Tensor *tensor_reshaped(Import *import, const Tensor *tensor, Shape shape);
const Tensor *tensor_transposed(Import *import, const Tensor *tensor, const int64_t *permutation);
/* `sign` is one of + - * and /. */
const Tensor *tensor_combined(Import *import, char sign, const Tensor *a, const Tensor *b);
/* Builds the padding that a tensor still waits for, if any. */
const Tensor *tensor_padded(Import *import, const Tensor *tensor);

Translate onnx_constant, onnx_constant_of_shape, onnx_shape, onnx_gather, onnx_slice, onnx_cast;
Translate onnx_identity, onnx_dropout, onnx_flatten, onnx_reshape, onnx_squeeze, onnx_unsqueeze;
Translate onnx_transpose, onnx_concat, onnx_pad, onnx_arithmetic, onnx_neg, onnx_normalization;
Translate onnx_activation, onnx_clip, onnx_softmax, onnx_gemm, onnx_matmul;
Translate onnx_split, onnx_expand, onnx_tile, onnx_depth_to_space, onnx_space_to_depth;
Translate onnx_resize, onnx_conv_transpose, onnx_einsum, onnx_move_anywhere;
Translate onnx_conv, onnx_pool, onnx_global_pool, onnx_recurrent, onnx_center_crop_pad;

#endif
