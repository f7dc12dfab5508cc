#include "fold/options.h"

#include "hardware/table.h"

/* In LUTs: a typical part has about that many for each of these, DSPs aside. */
const Score tie_weights = {{[RESOURCE_LUT] = 1,
                            [RESOURCE_FF] = 0.25,
                            [SCORE_MULTIPLIERS] = 0x1p26,
                            [RESOURCE_BRAM] = LUTS_PER_HALF_BLOCK,
                            [RESOURCE_URAM] = 4 * LUTS_PER_HALF_BLOCK,
                            [SCORE_MISPLACED] = 0x1p20}};

static void offer(MemoryOptions *options, const Tally *tally, Storage storage, bool is_misplaced,
                  const Score *caps) {
    Resources taken = tally_resources(tally);
    MemoryOption option = {(double)taken.of[RESOURCE_LUT], (double)taken.of[RESOURCE_FF],
                           (double)(taken.of[RESOURCE_BRAM] + taken.of[RESOURCE_URAM]), storage,
                           is_misplaced};
    if (options->count && option.blocks > caps->of[option_resource(&option)])
        return;
    bool first_is_over = options->count == 1 && (options->of[0].lut > caps->of[RESOURCE_LUT] ||
                                                 options->of[0].ff > caps->of[RESOURCE_FF]);
    options->count -= first_is_over;
    options->of[options->count++] = option;
}

/* Whether one block there would already cost more than an option that is listed. */
static bool is_needless(const MemoryOptions *options, Storage storage, bool is_misplaced,
                        const OptionLimits *limits) {
    MemoryOption one_block = {0, 0, 1, storage, is_misplaced};
    return limits->is_typical && options->count &&
           options_weigh(&tie_weights, options) <= option_weigh(&tie_weights, &one_block);
}

/* A constant in UltraRAM needs a load port, so one that is not meant for it is misplaced there. */
void options_of_memory(const Unit *unit, int memory, Lanes lanes, const OptionLimits *limits,
                       MemoryOptions *options) {
    const Operand *table = unit->memories[memory];
    Storage storages[MOST_STORAGES];
    int count = unit_memory_choices(unit, memory, lanes, storages);
    bool prefers_ultra = unit_memory_prefers_ultra(unit, memory);
    options->count = 0;
    for (int i = 0; i < count; i++) {
        bool is_misplaced =
            storages[i] == STORAGE_ULTRA ? table && count > 1 && !prefers_ultra : prefers_ultra;
        if (is_needless(options, storages[i], is_misplaced, limits))
            continue;
        Tally tally = {unit_family(unit)};
        tally_unit_memory(&tally, unit, memory, lanes, storages[i]);
        offer(options, &tally, storages[i], is_misplaced, &limits->caps);
    }
}

static bool ultra_is_too_slow(const Link *link, const Operand *operand) {
    const Clock *clock = unit_clock(operand->reader);
    Path output = memory_output_path(clock, link_bank_shape(link, operand), STORAGE_ULTRA);
    return !path_meets(clock, path_then(output, path_luts(clock, 1)));
}

static bool fifo_is_barred(const Link *link, const Operand *operand, Storage storage,
                           bool may_deepen) {
    /* Block RAM is the usual place of a deep one. */
    return operand->cuts.barred != STORAGE_AUTO && storage >= operand->cuts.barred &&
           !(may_deepen && storage == STORAGE_BLOCK) &&
           memory_is_slow(operand->reader->design->target, link_bank_shape(link, operand), storage);
}

static void options_of_fifo(const Link *link, const Operand *operand, const OptionLimits *limits,
                            bool may_deepen, MemoryOptions *options) {
    Storage storages[MOST_STORAGES];
    int count = memory_storages(operand->reader->design->target, storages);
    /* Up to one LUT's depth, blocks typically do not pay. */
    if (link->is_queue || (limits->is_typical && link->depth <= LUT_DEPTH))
        count = 1;
    Tally logic = {unit_family(operand->reader)};
    tally_fifo_logic(&logic, link, operand);
    for (int i = 0; i < count; i++) {
        bool is_misplaced = storages[i] == STORAGE_ULTRA && ultra_is_too_slow(link, operand);
        if (is_needless(options, storages[i], is_misplaced, limits) ||
            fifo_is_barred(link, operand, storages[i], may_deepen))
            continue;
        Tally tally = logic;
        tally_fifo_memory(&tally, link, operand, storages[i]);
        /* A deeper memory may take blocks of another shape, with less logic between them. */
        if (may_deepen && storages[i] == STORAGE_BLOCK) {
            int64_t halves = tally.bram;
            tally = logic;
            tally.bram = halves;
        }
        offer(options, &tally, storages[i], is_misplaced, &limits->caps);
    }
}

static void add_logic(LinkScore *score, const Link *link, const Operand *operand,
                      void (*tally_part)(Tally *, const Link *, const Operand *)) {
    Tally tally = {unit_family(operand->reader)};
    tally_part(&tally, link, operand);
    Resources taken = tally_resources(&tally);
    score->lut += (double)taken.of[RESOURCE_LUT];
    score->ff += (double)taken.of[RESOURCE_FF];
}

void options_of_link(const Link *link, const Operand *operand, const OptionLimits *limits,
                     bool may_deepen, LinkScore *score) {
    score->lut = score->ff = score->lead_cycles = 0;
    score->fifo.count = 0;
    if (link->depth)
        options_of_fifo(link, operand, limits, may_deepen, &score->fifo);
    if (link->converter != CONVERTER_NONE)
        add_logic(score, link, operand, tally_converter);
    if (link->slice != SLICE_NONE)
        add_logic(score, link, operand, tally_slice);
}
