/* What is kept of each request: its id, its place in the counts, and its line in the log. */
#ifndef QORD_HTTP_JOURNAL_H
#define QORD_HTTP_JOURNAL_H

#include "http/dispatcher.h"

typedef struct {
    const Services *services;
    uint64_t next_id; /* starts at random, so that daemons and runs differ */
} Journal;

Journal journal_start(const Services *services);
/* Takes the client's or the proxy's id where that is plain text, and otherwise makes one. */
void journal_name(Journal *journal, Ticket *ticket);
void journal_record(const Journal *journal, const Ticket *ticket, unsigned status, int64_t took_us);

#endif
