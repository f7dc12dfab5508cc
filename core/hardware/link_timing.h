/* The paths through a link, and the register slice that cuts them. */
#ifndef QORD_HARDWARE_LINK_TIMING_H
#define QORD_HARDWARE_LINK_TIMING_H

#include "hardware/link.h"

/* When a beat reaches the reader, given when it leaves the producer. */
Path link_arrival(const Link *link, const Operand *operand, Path departure);
/* The longest path that ends inside the link, given the same. */
Path link_path(const Link *link, const Operand *operand, Path departure);

/* When a beat reaches the reader at the latest. This is what a reader
 * counts on: a producer whose lanes suit its own. */
Path link_latest_arrival(const Operand *operand, Lanes reader_lanes);
/* The same with the lanes that suit least, and no register slice. */
Path link_worst_arrival(const Operand *operand);
/* A link has a slice where its reader could not otherwise count on that, as after a slow FIFO, or
 * to cut a ready path. */
RegisterSlice link_choose_slice(const Link *link, const Operand *operand, Lanes reader_lanes);
/* Whether its buffer costs less than the other's, and either meets the clock or is no slower. */
bool link_is_better(const Link *link, const Link *other, const Operand *operand,
                    Lanes reader_lanes);
/* Whether it may have a slice. Where streams meet, one without a FIFO must not run ahead. */
static inline bool link_may_slice(const Link *link, const Operand *operand) {
    return operand->access != ACCESS_FRAME && !operand->lag_rows && !link->is_queue &&
           (link->depth || operand->reader->stream_count == 1);
}

#endif
