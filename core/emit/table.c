/* A constant operand in SystemVerilog: a literal, a ROM, or a table that is loaded after reset. */
#include "hardware/table.h"

#include <inttypes.h>

#include "emit/banks.h"
#include "emit/emitter.h"
#include "emit/word.h"
#include "hardware/units/gearbox.h"

typedef struct {
    const Operand *operand;
    Lanes lanes;
    const char *wire;
    const char *file; /* NULL when the words are in the text */
    int64_t depth, bits;
} Table;

static void emit_entry(Emitter *emitter, const Table *table, int64_t address, const Word *word) {
    emit(emitter, "    %s_words[%" PRId64 "] = ", table->wire, address);
    word_write_literal(word, &emitter->text);
    emit(emitter, ";\n");
}

/* Writes the words to addresses from `first` on. */
static void emit_words(Emitter *emitter, const Table *table, int64_t first) {
    if (table->file) {
        emit(emitter, "    $readmemh(\"%s.mem\", %s_words, %" PRId64 ", %" PRId64 ");\n",
             table->file, table->wire, first, first + table->depth - 1);
        return;
    }
    Word word = word_new(emitter->job, table->bits);
    for (int64_t i = 0; i < table->depth && !job_failed(emitter->job); i++) {
        word_of_table(&word, table->operand, table->lanes, table->operand->value.words, i);
        emit_entry(emitter, table, first + i, &word);
    }
}

static void emit_single_word(Emitter *emitter, const Table *table) {
    if (table->file) {
        emit(emitter, "  logic [%" PRId64 ":0] %s_words[0:0];\n  initial begin\n", table->bits - 1,
             table->wire);
        emit_words(emitter, table, 0);
        emit(emitter, "  end\n  assign %s = %s_words[0];\n", table->wire, table->wire);
        return;
    }
    Word word = word_new(emitter->job, table->bits);
    word_of_table(&word, table->operand, table->lanes, table->operand->value.words, 0);
    emit(emitter, "  assign %s = ", table->wire);
    word_write_literal(&word, &emitter->text);
    emit(emitter, ";\n");
}

/* Declares an array, and opens the block that fills it. */
static void begin_array(Emitter *emitter, const char *name, MemoryShape shape, Storage storage) {
    /* Yosys reads rom_block, and without it refuses a ROM whose style is "distributed". */
    emit(emitter, "  (* %s *)\n  logic [%" PRId64 ":0] %s[0:%" PRId64 "];\n  initial begin\n",
         storage == STORAGE_BLOCK ? "ram_style = \"block\", rom_style = \"block\""
                                  : "rom_block = \"logic\", ram_style = \"distributed\", "
                                    "rom_style = \"distributed\"",
         shape.bits - 1, name, shape.depth - 1);
}

static void emit_address(Emitter *emitter, const char *wire, int64_t count, int bits,
                         const char *next) {
    emit(emitter, "  logic [%d:0] %s_address;\n  logic %s_unused;\n", bits - 1, wire, wire);
    Parameters parameters = emit_instance(emitter, "counter");
    parameter_number(&parameters, "COUNT", count);
    parameter_number(&parameters, "BITS", bits);
    emit_instance_name(emitter, &parameters, emit_name(emitter, "%s_counter", wire));
    emit_port(emitter, "step", "%s", next);
    emit_port(emitter, "value", "%s_address", wire);
    emit_port(emitter, "last", "%s_unused", wire);
    emit_instance_end(emitter);
}

static void emit_rom(Emitter *emitter, const Table *table, Storage storage, const char *next) {
    const char *wire = table->wire;
    /* A lone word is held twice, so that there is an address to read it by. */
    int64_t count = max_i64(table->depth, 2), size = count + rom_guard_words(count, storage);
    begin_array(emitter, emit_name(emitter, "%s_words", wire), (MemoryShape){size, table->bits},
                storage);
    for (int64_t first = 0; first < count; first += table->depth)
        emit_words(emitter, table, first);
    for (int64_t address = count; address < size; address++) {
        Word guard = word_new(emitter->job, table->bits);
        word_fill_guard(&guard, address - count);
        emit_entry(emitter, table, address, &guard);
    }
    emit(emitter, "  end\n");
    emit_address(emitter, wire, count, ceil_log2(size), next);
    emit(emitter, "  always_ff @(posedge clk) if (%s) %s <= %s_words[%s_address];\n", next, wire,
         wire, wire);
}

static void emit_slice_choice(Emitter *emitter, const char *wire, const Banks *banks,
                              const char *next) {
    int low = ceil_log2(banks->depth), bits = ceil_log2(banks->slices);
    emit(emitter,
         "  logic [%d:0] %s_slice;\n"
         "  always_ff @(posedge clk) if (%s) %s_slice <= %s_address[%d:%d];\n",
         bits - 1, wire, next, wire, wire, low + bits - 1, low);
    Parameters parameters = emit_instance(emitter, "select");
    parameter_number(&parameters, "WAYS", banks->slices);
    parameter_number(&parameters, "BITS", banks->word_bits);
    emit(emitter, "\n  ) %s_choice (.words(%s_row), .index(%s_slice), .word(%s));\n", wire, wire,
         wire, wire);
}

static void emit_banks(Emitter *emitter, const Table *table, const Banks *banks, Storage storage,
                       const char *next) {
    Job *job = emitter->job;
    const char *wire = table->wire;
    Text *texts = table->file ? NULL : JOB_NEW(job, Text, banks->count);
    for (int64_t k = 0; texts && k < banks->count; k++)
        texts[k].job = job;
    if (texts)
        banks_write(job, banks, table->operand->value.words, wire, texts);
    int depth_bits = ceil_log2(banks->depth);
    emit_address(emitter, wire, table->depth, depth_bits + ceil_log2(banks->slices), next);
    emit(emitter, "  logic [%" PRId64 ":0] %s_row;\n", banks_low_bit(banks, banks->count) - 1,
         wire);
    for (int64_t k = 0; k < banks->count && job_alive(job); k++) {
        const char *name = emit_name(emitter, "%s_bank%" PRId64, wire, k);
        int64_t low = banks_low_bit(banks, k), bits = banks_low_bit(banks, k + 1) - low;
        begin_array(emitter, name, (MemoryShape){banks->depth, bits}, storage);
        if (texts)
            text_append(&emitter->text, texts[k].bytes, texts[k].length);
        else
            emit(emitter, "    $readmemh(\"%s\", %s, 0, %" PRId64 ");\n",
                 banks_file(job, banks, table->file, k), name, banks->depth - 1);
        emit(emitter,
             "  end\n  always_ff @(posedge clk) if (%s) %s_row[%" PRId64 "+:%" PRId64
             "] <= %s[%s_address[%d:0]];\n",
             next, wire, low, bits, name, wire, depth_bits - 1);
    }
    if (banks->slices > 1)
        emit_slice_choice(emitter, wire, banks, next);
    else
        emit(emitter, "  assign %s = %s_row;\n", wire, wire);
}

/* The table's words, as they come from its load port. */
static Wires emit_load(Emitter *emitter, const Table *table, const Port *port) {
    if (!port->has_keep)
        return (Wires){
            emit_name(emitter, "%s_tvalid", port->signal),
            emit_name(emitter, "%s_tready", port->signal),
            emit_name(emitter, "%s_tdata[%" PRId64 ":0]", port->signal, table->bits - 1)};
    const char *name = emit_name(emitter, "%s_load", table->wire);
    int bits = table->operand->value.stream.type.bits;
    Wires words = emit_wires(emitter, name, table->bits);
    Parameters parameters = emit_instance(emitter, "load");
    load_parameters(&parameters, emitter->estimate->design, table->bits / bits, bits);
    emit_instance_name(emitter, &parameters, name);
    emit_gearbox_ports(emitter, port, words);
    return words;
}

static void emit_loaded(Emitter *emitter, const Table *table, const Port *port, const char *next) {
    Wires words = emit_load(emitter, table, port);
    Parameters parameters = emit_instance(emitter, "loaded_table");
    parameter_number(&parameters, "BITS", table->bits);
    parameter_number(&parameters, "DEPTH", table->depth);
    emit_instance_name(emitter, &parameters, emit_name(emitter, "%s_table", table->wire));
    emit_port(emitter, "load_valid", "%s", words.valid);
    emit_port(emitter, "load_ready", "%s", words.ready);
    emit_port(emitter, "load_word", "%s", words.data);
    emit_port(emitter, "loaded", "%s_loaded", port->signal);
    emit_port(emitter, "next", "%s", next);
    emit_port(emitter, "word", "%s", table->wire);
    emit_instance_end(emitter);
}

const char *emit_table(Emitter *emitter, const Operand *operand, const char *taken) {
    const Unit *unit = operand->reader;
    const Fold *fold = emitter_fold(emitter, unit);
    const Outside *outside = &emitter->estimate->interface.units[unit->index];
    Storage storage = operand_storage(operand, fold);
    TableShape shape = table_shape(operand, fold->lanes);
    Table table = {operand,
                   fold->lanes,
                   emit_name(emitter, "u%d_%s", unit->index, operand->port),
                   operand->memory < 0 ? NULL : outside->files[operand->memory],
                   shape.depth,
                   shape.lanes * operand->value.stream.type.bits};
    Banks banks = operand->memory < 0 ? (Banks){0} : banks_of(operand, fold);
    /* What reads none, one or two words before the design runs: see rtl/qord_start.sv. */
    static const char *const fetches[] = {"", "starting || ", "all_loaded && !running || "};
    bool is_held = table_has_output_register(operand, fold->lanes, storage);
    const char *next = emit_name(emitter, "%s%s", fetches[!operand->is_late + is_held], taken);
    emit(emitter, "  logic [%" PRId64 ":0] %s;\n", table.bits - 1, table.wire);
    if (storage == STORAGE_ULTRA)
        emit_loaded(emitter, &table, outside->loads[operand->memory], next);
    else if (storage == STORAGE_DISTRIBUTED && table.depth == 1)
        emit_single_word(emitter, &table);
    else if (banks.count)
        emit_banks(emitter, &table, &banks, storage, next);
    else
        emit_rom(emitter, &table, storage, next);
    if (!is_held)
        return table.wire;
    emit(emitter,
         "  logic [%" PRId64 ":0] %s_held;\n  always_ff @(posedge clk) if (%s) %s_held <= %s;\n",
         table.bits - 1, table.wire, next, table.wire, table.wire);
    return emit_name(emitter, "%s_held", table.wire);
}
