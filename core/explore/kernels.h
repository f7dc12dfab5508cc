/* The designs of one kernel. Its first knob picks a form: 0 is the kernel as written, directives
 * and all. In the others, the knobs replace `pipeline`, `unroll` and `partition`. */
#ifndef QORD_EXPLORE_KERNELS_H
#define QORD_EXPLORE_KERNELS_H

#include "explore/band.h"
#include "explore/partition.h"

enum { KERNEL_MAX_FORMS = 3, KERNEL_MAX_SEARCHED_LOOPS = 256 };

typedef struct {
    int ii_knob; /* -1 where the function cannot be one pipeline */
    List bands;  /* in the order of the text */
} FunctionSpace;

typedef struct {
    const Kernel *kernel;
    const char *name; /* for a label; NULL where the loops are those that were written */
    FunctionSpace *functions;
    Partitions partitions;
} Form;

typedef struct {
    Node *node;
    const Kernel *written;
    int form_knob;
    Form forms[KERNEL_MAX_FORMS];
    int form_count; /* 0 where it has too many loops to search */
} KernelSpace;

KernelSpace *kernel_space_new(Analysis *analysis, Knobs *knobs, Node *node);
/* Notes which knobs have an effect. False where they ask for an illegal tiling. */
bool kernel_space_settle(const KernelSpace *space, const Settings *settings);
/* Gives the node that design. `label` may be NULL. */
bool kernel_space_apply(Job *job, const KernelSpace *space, const Settings *settings, Text *label);

#endif
