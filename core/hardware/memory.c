/* The choices follow Yosys's memory_libmap and its Xilinx libraries: it takes the cheapest of
 * each block's shapes, where stacking blocks costs a multiplexer. */
#include "hardware/memory.h"

/* Of a cell, in memory_libmap's units: a part for each unit of its size, and a fixed part. */
typedef struct {
    int each, fixed;
} Price;

static const Price block_price = {128, 1}, lut_price = {2, 0};

typedef struct {
    int64_t size;
    int64_t slices; /* stacked in depth */
    const RamShape *cell;
} Mapping;

/* Many parts have no UltraRAM, so a budget that is left open does not stand for any. */
bool memory_may_be_ultra(const Target *target) {
    return target_has(target, RESOURCE_URAM) && target->budget.of[RESOURCE_URAM] != UNLIMITED &&
           family_traits[target->family].has_uram;
}

int memory_storages(const Target *target, Storage storages[MOST_STORAGES]) {
    int count = 0;
    storages[count++] = STORAGE_DISTRIBUTED;
    if (target_has(target, RESOURCE_BRAM))
        storages[count++] = STORAGE_BLOCK;
    if (memory_may_be_ultra(target))
        storages[count++] = STORAGE_ULTRA;
    return count;
}

int64_t memory_cell_bits(Storage storage) {
    return storage == STORAGE_ULTRA   ? (int64_t)URAM_DEPTH * URAM_BITS
           : storage == STORAGE_BLOCK ? HALF_BLOCK_BITS
                                      : LUT_DEPTH;
}

/* Slices may lie side by side in a cell: bit by bit in a ROM, and by write enable in a RAM. */
static int64_t cells_needed(const RamShape *cell, int64_t slices, int64_t bits, bool is_written) {
    if (!is_written)
        return ceil_div(slices * bits, cell->bits);
    if (cell->bits % RAM_BYTE_BITS != 0)
        return slices * ceil_div(bits, cell->bits);
    return ceil_div(slices * ceil_div(bits, RAM_BYTE_BITS) * RAM_BYTE_BITS, cell->bits);
}

static Mapping cheapest(const RamShape *cells, Price cell_price, MemoryShape shape,
                        bool is_written) {
    Mapping best = {0};
    int64_t best_price = INT64_MAX;
    for (const RamShape *cell = cells; cell->depth; cell++) {
        /* A cell does no better than its next shape, which is wider, if that is deep enough. */
        if (cell[1].depth < cell->depth && cell[1].depth >= shape.depth)
            continue;
        int64_t slices = shape.depth <= cell->depth ? 1 : ceil_div(shape.depth, cell->depth);
        int64_t count = cells_needed(cell, slices, shape.bits, is_written);
        int64_t choices = (slices - 1) * shape.bits + (is_written && slices > 1 ? slices : 0);
        int64_t price = 2 * count * (cell->size * cell_price.each + cell_price.fixed) +
                        choices; /* doubled: a choice costs a half */
        if (price < best_price) {
            best_price = price;
            best = (Mapping){count * cell->size, slices, cell};
        }
    }
    return best;
}

static Mapping ultra_mapping(MemoryShape shape) {
    int64_t slices = ceil_div(shape.depth, URAM_DEPTH);
    return (Mapping){
        ceil_div(slices * ceil_div(shape.bits, RAM_BYTE_BITS), URAM_BITS / RAM_BYTE_BITS), slices};
}

MemoryShape memory_rom_cell(MemoryShape shape) {
    const RamShape *cell = cheapest(block_ram_shapes, block_price, shape, false).cell;
    return cell ? (MemoryShape){cell->depth, cell->bits} : shape;
}

/* Of rtl/qord_ram.sv, which cuts a large memory in two. */
static int64_t ram_blocks(MemoryShape shape, Storage storage) {
    if (shape.bits <= MOST_VARIABLE_BITS / shape.depth)
        return storage == STORAGE_ULTRA ? ultra_mapping(shape).size
                                        : cheapest(block_ram_shapes, block_price, shape, true).size;
    int64_t bytes = ceil_div(shape.bits, RAM_BYTE_BITS), half = (int64_t)1 << ceil_log2(bytes) >> 1;
    MemoryShape low = shape, high = shape;
    if (shape.bits > URAM_BITS || __builtin_popcountll((uint64_t)bytes) > 1) {
        low.bits = half * RAM_BYTE_BITS;
        high.bits -= low.bits;
    } else {
        low.depth = (int64_t)1 << ceil_log2(shape.depth) >> 1;
        high.depth -= low.depth;
    }
    int64_t blocks = ram_blocks(low, storage);
    return blocks +
           (low.bits == high.bits && low.depth == high.depth ? blocks : ram_blocks(high, storage));
}

static void tally_slices(Tally *tally, int64_t slices, int64_t bits, bool is_written) {
    tally_select(tally, slices, bits);
    if (is_written && slices > 1)
        tally->logic[LOGIC_CONTROL] += (double)slices;
}

static void tally_blocks(Tally *tally, MemoryShape shape, Storage storage, bool is_written) {
    Mapping mapping = storage == STORAGE_ULTRA
                          ? ultra_mapping(shape)
                          : cheapest(block_ram_shapes, block_price, shape, is_written);
    *(storage == STORAGE_ULTRA ? &tally->uram : &tally->bram) +=
        is_written && shape.bits > MOST_VARIABLE_BITS / shape.depth ? ram_blocks(shape, storage)
                                                                    : mapping.size;
    tally->ff += ceil_log2(mapping.slices);
    tally_slices(tally, mapping.slices, shape.bits, is_written);
}

void tally_ram(Tally *tally, MemoryShape shape, Storage storage) {
    if (storage != STORAGE_DISTRIBUTED) {
        tally_blocks(tally, shape, storage, true);
        return;
    }
    /* One LUT of the slice takes the write address, and the others hold the bits. */
    int luts = family_traits[tally->family].slice_luts;
    RamShape lut_cells[] = {
        {LUT_DEPTH / 2, 2 * (luts - 1), luts}, {LUT_DEPTH, luts - 1, luts}, {0}};
    Mapping mapping = cheapest(lut_cells, lut_price, shape, true);
    tally->logic[LOGIC_RAM] += (double)mapping.size;
    tally->ff += (double)shape.bits;
    tally_slices(tally, mapping.slices, shape.bits, true);
}

/* A shallow table has few possible columns, and synthesis builds each of them once. This is how
 * many of `columns` random ones differ, the two constant ones aside. */
static double distinct_columns(int64_t depth, int64_t columns) {
    if (depth > 24)
        return (double)columns;
    double possible = (double)(1 << depth), unseen = 1, chance = 1 - 1 / possible;
    for (; columns > 0; columns /= 2) {
        unseen *= columns % 2 ? chance : 1;
        chance *= chance;
    }
    return (possible - 2) * (1 - unseen);
}

void tally_rom(Tally *tally, MemoryShape shape, Storage storage) {
    if (storage != STORAGE_DISTRIBUTED) {
        tally_blocks(tally, shape, storage, storage == STORAGE_ULTRA);
        return;
    }
    double columns = distinct_columns(shape.depth, shape.bits);
    double leaves = (double)shape.depth / LUT_DEPTH;
    tally->ff += columns;
    /* Past one LUT, the mapper spends about 1.75 on each 64 bits: 14 for a column of 512. */
    if (shape.depth > 2)
        tally->logic[LOGIC_TABLE] += columns * (leaves <= 1 ? 1 : 1.75 * leaves);
}

Path memory_output_path(const Clock *clock, MemoryShape shape, Storage storage) {
    if (storage == STORAGE_DISTRIBUTED)
        return path_register(clock);
    Mapping mapping = storage == STORAGE_ULTRA
                          ? ultra_mapping(shape)
                          : cheapest(block_ram_shapes, block_price, shape, false);
    return path_then(path_cell(clock, storage == STORAGE_ULTRA ? DELAY_URAM_OUT : DELAY_BRAM_OUT),
                     path_select(clock, mapping.slices));
}

/* Blocks seldom pay for what one LUT's depth holds. */
static Storage usual_storage(const Target *target, MemoryShape shape) {
    return shape.depth > LUT_DEPTH && target_has(target, RESOURCE_BRAM) ? STORAGE_BLOCK
                                                                        : STORAGE_DISTRIBUTED;
}

bool memory_is_slow(const Target *target, MemoryShape shape, Storage storage) {
    return storage > usual_storage(target, shape);
}

Path memory_usual_output(const Clock *clock, const Target *target, MemoryShape shape) {
    return memory_output_path(clock, shape, usual_storage(target, shape));
}

Path memory_latest_output(const Clock *clock, const Target *target, MemoryShape shape) {
    bool fills_ultra = shape.depth >= URAM_DEPTH / 2 && memory_may_be_ultra(target);
    return memory_output_path(clock, shape,
                              fills_ultra ? STORAGE_ULTRA
                              : shape.depth > 1 && target_has(target, RESOURCE_BRAM)
                                  ? STORAGE_BLOCK
                                  : STORAGE_DISTRIBUTED);
}

/* A slice's own multiplexers join four LUTs. */
Path memory_lookup_path(const Clock *clock, MemoryShape shape) {
    enum { LUTS_JOINED = 4 };
    int64_t luts = ceil_div(shape.depth, LUT_DEPTH);
    Path path = path_then(path_fanout(clock, luts * shape.bits), path_luts(clock, 1));
    for (int level = 0; level < ceil_log2(min_i64(luts, LUTS_JOINED)); level++)
        path = path_then(path, path_cell(clock, DELAY_WIDE_MUX));
    return path_then(path, path_select(clock, ceil_div(luts, LUTS_JOINED)));
}

Path memory_read_path(const Clock *clock, MemoryShape shape, Storage storage) {
    if (storage == STORAGE_DISTRIBUTED)
        return path_then(path_register(clock), memory_lookup_path(clock, shape));
    int64_t blocks = ceil_div(shape.depth * shape.bits, 2 * memory_cell_bits(storage));
    return path_then(path_then(path_register(clock), path_net(clock, blocks)),
                     path_cell(clock, DELAY_RAM_SETUP));
}
