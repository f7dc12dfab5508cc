/* The choices that a search ranges over, each with its own cost worked out.
 *
 * A variable is a unit that chooses its lanes, with the units that follow them. Each variable's
 * first link onward joins it to its parent; those links make a forest, which is solved exactly. */
#ifndef QORD_FOLD_SPACE_H
#define QORD_FOLD_SPACE_H

#include "fold/appraisal.h"
#include "fold/floor.h"

typedef struct {
    const Unit *leader;
    List followers; /* of Unit */
    List exits;     /* of Operand: the links to other variables */
    int parent;     /* the variable that reads the first exit, or -1 */
} Variable;

/* What stays the same from one search to the next. */
typedef struct {
    const Design *design;
    Variable *variables; /* producers first */
    int variable_count;
    int *variable_of; /* by unit index */
    int64_t *matches; /* the pinned lane counts, for LaneLimits */
    /* One path from a source to an output, whose delays bound the latency. NULL until needed. */
    const Operand **spine_entry; /* by unit index: the operand by which the path enters */
    bool *is_on_spine;
    Floors floors;
    Appraisal *appraisal; /* of the plan that was looked at last */
} Forest;

typedef struct {
    Fold fold;
    Score score;
    double drain_cycles; /* what its steps after the first add to the latency, at least */
    int width;           /* the index of lanes.out in Domain.widths */
    int pair;            /* how many other pairs of lanes come before its own in the domain */
} Choice;

/* Choices with equal lanes are next to each other. */
typedef struct {
    Choice *choices;
    int choice_count;
    int64_t *widths;
    int width_count, pair_count;
} Domain;

typedef struct {
    const Forest *forest;
    Breadth breadth;
    Domain *domains;     /* by variable */
    int64_t size;        /* all choices */
    int64_t widest_link; /* the most scores that one link has */
    bool is_empty;       /* some variable has none */
    /* A link's scores are asked for again and again, so they are kept where there is room. */
    int *first_kept; /* by link index: where its scores start in the next two; or -1 */
    Score *kept;
    bool *is_kept;
} Space;

bool forest_build(const Design *design, Forest *forest);
/* Takes the path that binds the latency of these folds as the spine. */
bool forest_find_spine(Forest *forest, const Fold *folds);

/* How many pairs of lane counts such a space would hold; the count stops just past `limit`. */
int64_t space_count(const Forest *forest, Breadth breadth, int64_t interval_cycles,
                    const Score *caps, int64_t limit);
/* Leaves out only choices that no plan within the interval and the caps can use. */
bool space_build(const Forest *forest, Breadth breadth, int64_t interval_cycles, const Score *caps,
                 Space *space);
/* What a link costs before the schedule deepens its FIFO, given the index of its source's width
 * and its reader's choice. At BREADTH_ALL it is a true bound. */
Score space_link_score(const Space *space, const Operand *operand, int width, const Choice *reader);

#endif
