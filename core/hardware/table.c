#include "hardware/table.h"

#include "graph/op.h"
#include "hardware/units/gearbox.h"

bool table_narrow(Job *job, Value *value) {
    Type *type = &value->stream.type;
    int64_t count = value->stream.rows * value->stream.length;
    const Narrowed *known = value->constant ? value->constant->narrowed : NULL;
    if (known && value->words == value->constant->raw && count == node_words(value->constant) &&
        type_equal(*type, value->constant->type)) {
        value->words = known->words;
        *type = known->type;
        return true;
    }
    uint64_t any = 0, magnitudes = 0;
    bool has_negative = false;
    for (int64_t i = 0; i < count; i++) {
        int64_t word = value->words[i];
        bool is_negative = type->is_signed && word < 0;
        any |= (uint64_t)word;
        magnitudes |= (uint64_t)(is_negative ? ~word : word);
        has_negative |= is_negative;
    }
    if (!job_alive_after(job, count))
        return false;
    int zeros = any ? __builtin_ctzll(any) : 0;
    if (zeros > 0) {
        int64_t *words = JOB_NEW(job, int64_t, count);
        if (!words)
            return false;
        for (int64_t i = 0; i < count; i++)
            words[i] = (int64_t)(type_raw(*type, value->words[i]) >> zeros);
        value->words = words;
    }
    int bits = (magnitudes >> zeros ? 64 - __builtin_clzll(magnitudes >> zeros) : 0) + has_negative;
    *type = (Type){max_int(bits, 1), type->fraction - zeros, has_negative, 0};
    return true;
}

/* The words of a row that one beat reads. */
static int64_t words_across(const Operand *operand, Lanes lanes) {
    int64_t across = operand->access == ACCESS_SCALAR ? 1 : operand->taken ? lanes.out : lanes.in;
    return across * max_i64(operand->words_a_lane, 1);
}

TableShape table_shape(const Operand *operand, Lanes lanes) {
    const Stream *stream = &operand->value.stream;
    if (operand->access == ACCESS_SCALAR)
        return (TableShape){words_across(operand, lanes), 1};
    if (operand->access == ACCESS_MATRIX)
        return (TableShape){lanes.in * lanes.out,
                            ceil_div(stream->rows, lanes.out) * ceil_div(stream->length, lanes.in)};
    int64_t across = words_across(operand, lanes);
    return (TableShape){across, stream->rows * ceil_div(stream->length, across)};
}

int64_t table_element(const Operand *operand, Lanes lanes, int64_t word, int64_t lane) {
    const Stream *stream = &operand->value.stream;
    if (operand->access == ACCESS_SCALAR)
        return lane;
    int64_t across = words_across(operand, lanes);
    int64_t down = operand->access == ACCESS_MATRIX ? lanes.out : 1;
    int64_t row_words = ceil_div(stream->length, across);
    int64_t row = word / row_words * down + lane % down;
    int64_t column = word % row_words * across + lane / down;
    return row < stream->rows && column < stream->length ? row * stream->length + column : -1;
}

Storage table_written_storage(const Operand *table) {
    const Node *constant = table ? table->value.constant : NULL;
    bool is_written = constant && constant->op->role == NODE_CONSTANT;
    return is_written ? (Storage)constant->attributes[CONSTANT_STORAGE].integer : STORAGE_AUTO;
}

bool table_is_wired(const Operand *operand, Lanes lanes) {
    return !operand->value.source && table_written_storage(operand) <= STORAGE_DISTRIBUTED &&
           table_shape(operand, lanes).depth == 1;
}

bool table_is_fixed(const Operand *operand, Lanes lanes) {
    return operand->value.words && table_is_wired(operand, lanes);
}

const int64_t *table_fixed_word(const Operand *operand) {
    bool is_lone = operand->value.stream.rows * operand->value.stream.length == 1;
    return is_lone && table_is_fixed(operand, (Lanes){1, 1}) ? operand->value.words : NULL;
}

int64_t operand_register_bits(const Operand *operand, Lanes lanes) {
    if (table_is_wired(operand, lanes))
        return 0;
    return (operand_is_shared(operand) ? 1 : lanes.in) * stream_live_bits(&operand->value.stream);
}

MemoryShape unit_memory_shape(const Unit *unit, int memory, Lanes lanes) {
    const Operand *table = unit->memories[memory];
    if (!table)
        return unit->kind->state(unit, lanes);
    TableShape shape = table_shape(table, lanes);
    return (MemoryShape){shape.depth, shape.lanes * table->value.stream.type.bits};
}

bool unit_memory_prefers_ultra(const Unit *unit, int memory) {
    const Operand *table = unit->memories[memory];
    if (!table || table->value.constant->op->role != NODE_CONSTANT ||
        table_written_storage(table) != STORAGE_AUTO)
        return false;
    const Node *constant = table->value.constant;
    return node_words(constant) * constant->type.bits >= unit->design->uram_from_bits &&
           memory_may_be_ultra(unit->design->target);
}

int unit_memory_choices(const Unit *unit, int memory, Lanes lanes, Storage choices[MOST_STORAGES]) {
    const Operand *table = unit->memories[memory];
    Storage written = table_written_storage(table);
    choices[0] = written == STORAGE_AUTO ? STORAGE_DISTRIBUTED : written;
    if (written != STORAGE_AUTO || unit_memory_shape(unit, memory, lanes).depth == 1)
        return 1;
    int count = memory_storages(unit->design->target, choices);
    /* A load port is named after a constant of the graph, which an op's own table is not. */
    bool is_ops_own = table && table->value.constant->op->role != NODE_CONSTANT;
    return count - (is_ops_own && choices[count - 1] == STORAGE_ULTRA);
}

bool table_has_output_register(const Operand *operand, Lanes lanes, Storage storage) {
    const Unit *unit = operand->reader;
    return operand->memory >= 0 &&
           memory_is_slow(unit->design->target, unit_memory_shape(unit, operand->memory, lanes),
                          storage);
}

/* rtl/qord_state.sv */
static void tally_state(Tally *tally, MemoryShape shape, Storage storage) {
    if (shape.depth == 1) {
        tally->ff += (double)shape.bits;
        return;
    }
    tally_ram(tally, shape, storage);
    tally_counter(tally, shape.depth);
    tally_counter(tally, shape.depth);
    tally_select(tally, 2, shape.bits);
    tally->ff += 2;
}

void tally_unit_memory(Tally *tally, const Unit *unit, int memory, Lanes lanes, Storage storage) {
    MemoryShape shape = unit_memory_shape(unit, memory, lanes);
    if (!unit->memories[memory]) {
        tally_state(tally, shape, storage);
        return;
    }
    tally_rom(tally, shape, storage);
    tally_counter(tally, shape.depth);
    if (table_has_output_register(unit->memories[memory], lanes, storage))
        tally->ff += (double)shape.bits;
    if (storage == STORAGE_ULTRA) {
        tally->ff += 2;
        tally->logic[LOGIC_CONTROL] += 4;
        if (unit->design->port_bits)
            tally_load(tally, unit->design, table_shape(unit->memories[memory], lanes).lanes,
                       unit->memories[memory]->value.stream.type.bits);
    }
}
