#include "ops/op.h"

#include <strings.h>

extern const Op op_add;
extern const Op op_dense;
extern const Op op_dense_forward;
extern const Op op_lif_step;
extern const Op op_relu;
extern const Op op_requantize;
extern const Op op_sub;

// clang-format off
const Op *const op_table[] = {
    &op_add,
    &op_constant,
    &op_dense,
    &op_dense_forward,
    &op_input,
    &op_lif_step,
    &op_output,
    &op_relu,
    &op_requantize,
    &op_sub,
    NULL,
};
// clang-format on

const Op *op_find(const char *name) {
    for (const Op *const *op = op_table; *op; op++)
        if (strcasecmp((*op)->name, name) == 0)
            return *op;
    return NULL;
}
