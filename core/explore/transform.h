/* Rewrites a function's loops as the plans of their bands say. */
#ifndef QORD_EXPLORE_TRANSFORM_H
#define QORD_EXPLORE_TRANSFORM_H

#include "explore/band.h"

/* Gives a draft. `bands` and `plans` are in the order of the text, and all of them are legal. */
Body transform_body(Job *job, const Body *body, const List *bands, const BandPlan *plans);

#endif
