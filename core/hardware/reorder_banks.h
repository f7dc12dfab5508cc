/* Skewed banks, which give a reorder buffer's taps from one copy of its ring: rtl/qord_banks.sv. */
#ifndef QORD_HARDWARE_REORDER_BANKS_H
#define QORD_HARDWARE_REORDER_BANKS_H

#include "hardware/reorder.h"

/* The banks that the link's lanes would take; 0 unless it has several taps, whole rows apart. */
int64_t banks_needed(const Link *link, const Operand *operand);
/* How many words of the ring share one place in the banks. */
static inline int64_t banks_share(const Link *link) {
    return link->skewed_banks >> reorder_way_bits(link);
}

/* The least depth that they can have, from that many words up. */
int64_t banks_depth(const Link *link, const Operand *operand, int64_t words);
/* All but the memories. */
void tally_banks(Tally *tally, const Link *link, const Operand *operand);

#endif
