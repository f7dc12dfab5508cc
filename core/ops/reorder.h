/* Where the ops that only move elements take them from. */
#ifndef QORD_OPS_REORDER_H
#define QORD_OPS_REORDER_H

#include "base/index_nest.h"
#include "graph/builder.h"

IndexNest reorder_nest(Job *job, const Node *node);
/* A node holds at most ATTRIBUTE_MAX_ITEMS runs. */
void reorder_set_nest(GraphBuilder *builder, Draft *draft, const IndexNest *nest);

/* How many turns each part of a `concat` takes. */
int64_t concat_rounds(const Node *node);

#endif
