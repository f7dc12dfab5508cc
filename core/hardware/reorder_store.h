/* Where a reorder buffer keeps its words, and so how deep it is: see Addressing. */
#ifndef QORD_HARDWARE_REORDER_STORE_H
#define QORD_HARDWARE_REORDER_STORE_H

#include "hardware/reorder.h"

/* Whether the order and the lanes let each word that is read make room for another. */
bool store_may_reuse_words(const Link *link, const Reorder *reorder);
/* Lower bounds in words: for a ring, and for one that reuses words if it may. */
int64_t store_least_ring(const Link *link, const Reorder *reorder);
int64_t store_least_held(const Link *link, const Reorder *reorder);
/* Sets the link's addressing and depth, from what its schedule needs. */
void store_choose(Link *link, const Operand *operand);

/* The words that the loops' addresses count before they wrap. */
int64_t store_ring_words(const Link *link, const Reorder *reorder);
/* Whether that takes logic. */
bool store_wraps(const Link *link);

/* What the addresses take beyond those of a ring whose depth is a power of two. */
void tally_store(Tally *tally, const Link *link, const Reorder *reorder);
/* Through the memory's addresses, to its read register. */
Path store_path(const Link *link, const Operand *operand, Storage storage);
void store_parameters(Parameters *parameters, const Link *link, const Reorder *reorder);

#endif
