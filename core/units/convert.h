/* Brings a stream to another type: rtl/qord_convert.sv. */
#ifndef QORD_UNITS_CONVERT_H
#define QORD_UNITS_CONVERT_H

#include "hardware/design.h"

/* Adds the unit that is all of `node`. With `rectifies`, negative values give zero. */
bool convert_add(Design *design, const Node *node, bool rectifies);
/* The value in another type, as a part of `node`. Known values are converted here and now. */
Value convert_value(Design *design, const Node *node, Value value, Type type);

#endif
