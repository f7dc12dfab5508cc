/* Where a reorder buffer keeps its words, and so how deep it is: see Addressing. */
#ifndef QORD_HARDWARE_REORDER_ADDRESSING_H
#define QORD_HARDWARE_REORDER_ADDRESSING_H

#include "hardware/reorder.h"

/* Whether the order and the lanes let each word that is read make room for another. */
bool addressing_may_reuse_words(const Link *link, const Reorder *reorder);
/* Lower bounds in words: for a ring, and for one that reuses words if it may. */
int64_t addressing_least_ring(const Link *link, const Reorder *reorder);
int64_t addressing_least_held(const Link *link, const Reorder *reorder);
/* Gives the link the least depth, and skewed banks where they cost less than copies. */
void addressing_prepare(Link *link, const Operand *operand);
/* Sets the link's addressing and depth, from what its schedule needs. */
void addressing_choose(Link *link, const Operand *operand, Lanes reader_lanes);

/* The words that the loops' addresses count before they wrap. */
int64_t addressing_span(const Link *link, const Reorder *reorder);
/* Whether that takes logic. */
bool addressing_wraps(const Link *link);

/* What the addresses take beyond those of a ring whose depth is a power of two. */
void tally_addressing(Tally *tally, const Link *link, const Operand *operand);
/* Through the memory's addresses, to its read register. */
Path addressing_path(const Link *link, const Operand *operand, Storage storage);
void addressing_parameters(Parameters *parameters, const Link *link, const Operand *operand);

#endif
