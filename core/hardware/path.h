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
#define PATH_DSP ((Path){2952, 1})

static inline Path path_then(Path first, Path second) {
    return (Path){first.cell_ps + second.cell_ps, first.nets + second.nets};
}

Path path_longer(Path a, Path b);
Path path_luts(int levels);
/* Any function of that many bits that is a tree of gates. */
Path path_gate(int64_t inputs);
Path path_select(int64_t ways);
Path path_adder(int bits);
Path path_fit(Type from, Type to, Fit fit);

double path_cell_ns(Path path, Family family);
/* With an allowance for routing. */
double path_ns(Path path, Family family);

#endif
