/* A unit's memories: a table for each constant operand, whose words come out in the order of
 * use, and the state that it keeps from frame to frame. */
#ifndef QORD_HARDWARE_TABLE_H
#define QORD_HARDWARE_TABLE_H

#include "hardware/design.h"

typedef struct {
    int64_t lanes, depth;
} TableShape;

/* Gives a constant with values the narrowest type that holds them all. */
bool table_narrow(Job *job, Value *value);
TableShape table_shape(const Operand *operand, Lanes lanes);
/* The index of the constant's element in a lane of a word, or -1 for padding. */
int64_t table_element(const Operand *operand, Lanes lanes, int64_t word, int64_t lane);
/* Whether the operand is one word, which synthesis folds into the logic that uses it. */
bool table_is_wired(const Operand *operand, Lanes lanes);
/* The same, where that word is known. */
bool table_is_fixed(const Operand *operand, Lanes lanes);
/* The one element of an operand that is fixed at any lanes, or NULL. */
const int64_t *table_fixed_word(const Operand *operand);
/* A slow table is read a word ahead into a register, so that its reader's cut need not know. */
bool table_has_output_register(const Operand *operand, Lanes lanes, Storage storage);
/* The registers that hold a beat of an operand: lanes that are alike share them. */
int64_t operand_register_bits(const Operand *operand, Lanes lanes);

MemoryShape unit_memory_shape(const Unit *unit, int memory, Lanes lanes);
/* Lists where the memory may go, and returns how many places that is. */
int unit_memory_choices(const Unit *unit, int memory, Lanes lanes, Storage choices[MOST_STORAGES]);
/* Whether it is a constant that the request would rather have in UltraRAM, and there is some. */
bool unit_memory_prefers_ultra(const Unit *unit, int memory);
void tally_unit_memory(Tally *tally, const Unit *unit, int memory, Lanes lanes, Storage storage);

/* STORAGE_AUTO unless the graph pins it. `table` may be NULL. */
Storage table_written_storage(const Operand *table);

static inline Storage operand_storage(const Operand *operand, const Fold *fold) {
    return operand->memory < 0 ? STORAGE_DISTRIBUTED : (Storage)fold->storage[operand->memory];
}

static inline Storage state_storage(const Unit *unit, const Fold *fold) {
    return (Storage)fold->storage[unit->memory_count - 1];
}

#endif
