/* Combinational delay. Cell delays are those of Yosys's 7-series library (cells_sim.v). */
#ifndef QORD_HARDWARE_PATH_H
#define QORD_HARDWARE_PATH_H

#include "graph/type.h"
#include "target/target.h"

typedef struct {
    int cell_ps;
    int nets; /* that cross general routing */
} Path;

#define PATH_REGISTER ((Path){303, 1})
#define PATH_BLOCK_RAM ((Path){2454, 1})
/* Into a register's reset pin, which needs its signal earlier than the others. */
#define PATH_RESET ((Path){404, 0})
/* Through a DSP; up to its product register; from there out; and from one DSP into the next. */
#define PATH_DSP ((Path){2952, 1})
#define PATH_DSP_IN ((Path){1285, 0})
#define PATH_DSP_OUT ((Path){1671, 1})
#define PATH_DSP_CASCADE ((Path){1025, 0})

static inline Path path_then(Path first, Path second) {
    return (Path){first.cell_ps + second.cell_ps, first.nets + second.nets};
}

Path path_longer(Path a, Path b);
Path path_luts(int levels);
/* Any function of that many bits that is a tree of gates. */
Path path_gate(int64_t inputs);
Path path_select(int64_t ways);
/* With the LUT in front of the carry chain, which has room for a two-way choice as well. */
Path path_adder(int bits);
/* One adder after another: their carries ripple at the same time. */
Path path_adders(int count, int bits);
/* From a counter, through its comparison, to its own reset. */
Path path_counter(int64_t count);
Path path_fit(Type from, Type to, Fit fit);

double path_cell_ns(Path path, Family family);
/* With an allowance for routing. */
double path_ns(Path path, Family family);

#endif
