/* A transpose in place whose beats take several cells, each in its own bank:
 * rtl/qord_corner_turn.sv. A cell is a run of elements that stay together. */
#ifndef QORD_HARDWARE_CORNER_TURN_H
#define QORD_HARDWARE_CORNER_TURN_H

#include "hardware/reorder.h"

/* Whether the order and the lanes allow one. */
bool corner_turn_suits(const Link *link, const Operand *operand);
/* Makes the link one, padded so that it holds its `held_words`. False where there is none. */
bool corner_turn_pad(Link *link, const Operand *operand);
static inline int64_t corner_turn_bank_depth(const Link *link) {
    return link->padded.rows * link->padded.columns / link->skewed_banks;
}

/* Its pointers, and the count of its room. */
void tally_corner_turn(Tally *tally, const Link *link, const Operand *operand);
/* The longest path that ends in a pointer. */
Path corner_turn_path(const Clock *clock, const Link *link);
void corner_turn_parameters(Parameters *parameters, const Link *link, const Operand *operand);

#endif
