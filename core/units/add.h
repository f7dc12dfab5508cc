/* Adds or subtracts lane by lane: rtl/qord_add.sv. */
#ifndef QORD_UNITS_ADD_H
#define QORD_UNITS_ADD_H

#include "hardware/design.h"

/* `described` gives the node and the result, and says whether the unit takes the node's pins. */
Unit *adder_add(Design *design, Unit described, Value a, Value b, bool subtracts);

#endif
