/* What a memory of some shape takes in LUTs, block RAM or UltraRAM. */
#ifndef QORD_HARDWARE_MEMORY_H
#define QORD_HARDWARE_MEMORY_H

#include "device/geometry.h"
#include "graph/graph.h"
#include "hardware/path.h"
#include "hardware/tally.h"

typedef struct {
    int64_t depth, bits;
} MemoryShape;

/* The LUTs that are as scarce as half a block RAM, on a typical part. */
enum { LUTS_PER_HALF_BLOCK = 160 };

enum { MOST_STORAGES = 3 };

/* In one variable, an array too. Past it, Vivado stops with the error Synth 8-4556. */
enum { MOST_VARIABLE_BITS = 1000000 };

bool memory_may_be_ultra(const Target *target);
/* Lists where the target can hold a memory, LUTs first, and returns how many places that is. */
int memory_storages(const Target *target, Storage storages[MOST_STORAGES]);
/* The most bits that one LUT, half block RAM or UltraRAM can hold. */
int64_t memory_cell_bits(Storage storage);

/* The shape of the block RAMs that a ROM is built from. */
MemoryShape memory_rom_cell(MemoryShape shape);

/* Each has one registered read port. `storage` is never STORAGE_AUTO. */
void tally_ram(Tally *tally, MemoryShape shape, Storage storage);
void tally_rom(Tally *tally, MemoryShape shape, Storage storage);
/* From the read register to the word. */
Path memory_output_path(const Clock *clock, MemoryShape shape, Storage storage);
/* The same for the place that is usual at that depth, which is what units are cut for. */
Path memory_usual_output(const Clock *clock, const Target *target, MemoryShape shape);
/* Whether it is in a slower place than that. */
bool memory_is_slow(const Target *target, MemoryShape shape, Storage storage);
/* From the read register to the word, for one that may be deep enough for any block. */
Path memory_latest_output(const Clock *clock, const Target *target, MemoryShape shape);
/* From its address to its word, for a memory in LUTs. */
Path memory_lookup_path(const Clock *clock, MemoryShape shape);
/* From the address register to the read register. */
Path memory_read_path(const Clock *clock, MemoryShape shape, Storage storage);

#endif
