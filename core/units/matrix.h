/* The folded matrix-vector product: rtl/qord_matrix.sv. */
#ifndef QORD_UNITS_MATRIX_H
#define QORD_UNITS_MATRIX_H

#include "hardware/design.h"

/* Adds the units for w x + bias, rounded once to `type`. Each row of `w` gives one element of a
 * result row. `bias` may be NULL. */
Value matrix_add(Design *design, const Node *node, Value x, Value w, const Value *bias, Type type);

#endif
