/* What a memory of some shape takes in LUTs, block RAM or UltraRAM. */
#ifndef QORD_HARDWARE_MEMORY_H
#define QORD_HARDWARE_MEMORY_H

#include "graph/graph.h"
#include "hardware/path.h"
#include "hardware/tally.h"

typedef struct {
    int64_t depth, bits;
} MemoryShape;

/* The LUTs that are as scarce as half a block RAM, on a typical part. */
enum { LUTS_PER_HALF_BLOCK = 160 };

/* Each has one registered read port. `storage` is never STORAGE_AUTO. */
void tally_ram(Tally *tally, MemoryShape shape, Storage storage);
void tally_rom(Tally *tally, MemoryShape shape, Storage storage);
/* From the read register to the word. */
Path memory_output_path(MemoryShape shape, Storage storage);
/* From the address register to the read register. */
Path memory_read_path(MemoryShape shape, Storage storage);

#endif
