#include "fold/space.h"

#include <string.h>

#include "hardware/cost.h"
#include "hardware/table.h"

/* Short of the full breadth, a lesser memory gets block RAM only where each half saves this. */
enum { LUTS_SAVED_BY_HALF_BLOCK = 40 };
enum { MOST_KEPT_SCORES = 1 << 16 };

static LaneLimits limits_for(const Forest *forest, const Unit *unit, Breadth breadth,
                             int64_t interval_cycles, const Score *caps, const Score *floor) {
    Score own = floor_of_unit(&forest->floors, unit, interval_cycles);
    double most = 0x1p62;
    for (int r = 0; r < RESOURCE_COUNT; r++)
        if (unit->lane_floor.of[r] > 0)
            most = min_real(most, (caps->of[r] - floor->of[r] + own.of[r]) /
                                      (double)unit->lane_floor.of[r]);
    return (LaneLimits){breadth, interval_cycles, (int64_t)max_real(most, 0), forest->matches};
}

static bool count_down(void *remaining, Lanes lanes) {
    (void)lanes;
    return --*(int64_t *)remaining >= 0;
}

int64_t space_count(const Forest *forest, Breadth breadth, int64_t interval_cycles,
                    const Score *caps, int64_t limit) {
    Score floor = floor_of_design(&forest->floors, interval_cycles);
    int64_t remaining = limit;
    for (int i = 0; i < forest->variable_count && remaining >= 0; i++) {
        const Unit *unit = forest->variables[i].leader;
        LaneLimits limits = limits_for(forest, unit, breadth, interval_cycles, caps, &floor);
        lanes_visit(unit, &limits, count_down, &remaining);
    }
    return limit - remaining;
}

typedef struct {
    const Space *space;
    const Variable *variable;
    const Score *caps;
    Domain *domain;
    int capacity;
} Builder;

typedef struct {
    Storage storages[3];
    Score scores[3];
    int count;
} Places;

static void find_places(const Builder *builder, int memory, Lanes lanes, Places *places) {
    const Unit *unit = builder->variable->leader;
    Storage choices[3];
    places->count = 0;
    int count = unit_memory_choices(unit, memory, lanes, choices);
    for (int i = 0; i < count; i++) {
        Tally tally = {unit_family(unit)};
        tally_unit_memory(&tally, unit, memory, lanes, choices[i]);
        Score score = score_of_resources(tally_resources(&tally));
        score.of[SCORE_MISPLACED] =
            choices[i] != STORAGE_ULTRA && unit_memory_prefers_ultra(unit, memory);
        if (i > 0 && choices[i] == STORAGE_BLOCK && memory > 0 &&
            builder->space->breadth != BREADTH_ALL &&
            places->scores[0].of[RESOURCE_LUT] < LUTS_SAVED_BY_HALF_BLOCK * score.of[RESOURCE_BRAM])
            continue;
        places->storages[places->count] = choices[i];
        places->scores[places->count++] = score;
    }
}

static bool append_choice(Builder *builder, const Choice *choice) {
    Job *job = builder->space->forest->design->job;
    Domain *domain = builder->domain;
    if (domain->choice_count == builder->capacity) {
        builder->capacity = 2 * builder->capacity + 8;
        Choice *choices = JOB_RAW(job, Choice, builder->capacity);
        if (!choices)
            return false;
        if (domain->choice_count)
            memcpy(choices, domain->choices, (size_t)domain->choice_count * sizeof *choices);
        domain->choices = choices;
    }
    domain->choices[domain->choice_count++] = *choice;
    return true;
}

static bool append_placings(Builder *builder, const Choice *choice, const Places *places,
                            int memory) {
    if (!score_within(&choice->score, builder->caps))
        return true;
    if (memory >= builder->variable->leader->memory_count)
        return append_choice(builder, choice);
    for (int i = 0; i < places[memory].count; i++) {
        Choice placed = *choice;
        placed.fold.storage[memory] = (uint8_t)places[memory].storages[i];
        score_add(&placed.score, places[memory].scores[i]);
        if (!append_placings(builder, &placed, places, memory + 1))
            return false;
    }
    return true;
}

static void add_unit(Choice *choice, const Forest *forest, const Unit *unit, Lanes lanes) {
    Tally tally = {unit_family(unit)};
    tally_unit(&tally, unit, lanes);
    score_add(&choice->score, score_of_resources(tally_resources(&tally)));
    if (!forest->is_on_spine || !forest->is_on_spine[unit->index])
        return;
    int64_t cycles = unit_step_cycles(unit, lanes);
    choice->score.of[SCORE_LATENCY] +=
        (double)(unit->stream_count ? unit_latency(unit, lanes) : cycles - 1);
    choice->drain_cycles =
        max_real(choice->drain_cycles, (double)((unit->result.rows - 1) * cycles));
}

static bool add_lanes(void *context, Lanes lanes) {
    Builder *builder = context;
    const Variable *variable = builder->variable;
    Choice choice = {{lanes}};
    Places places[UNIT_MAX_MEMORIES];
    add_unit(&choice, builder->space->forest, variable->leader, lanes);
    for (int i = 0; i < variable->followers.count; i++)
        add_unit(&choice, builder->space->forest, variable->followers.items[i],
                 (Lanes){lanes.out, lanes.out});
    for (int m = 0; m < variable->leader->memory_count; m++)
        find_places(builder, m, lanes, &places[m]);
    return append_placings(builder, &choice, places, 0);
}

/* Choices come in the order of lanes.out. */
static bool index_choices(Job *job, Domain *domain) {
    domain->widths = JOB_NEW(job, int64_t, domain->choice_count);
    for (int i = 0; domain->widths && i < domain->choice_count; i++) {
        Choice *choice = &domain->choices[i];
        if (i == 0 || choice->fold.lanes.out != choice[-1].fold.lanes.out)
            domain->widths[domain->width_count++] = choice->fold.lanes.out;
        if (i == 0 || !lanes_equal(choice->fold.lanes, choice[-1].fold.lanes))
            domain->pair_count++;
        choice->width = domain->width_count - 1;
        choice->pair = domain->pair_count - 1;
    }
    return domain->widths != NULL;
}

static const Domain *domain_of(const Space *space, const Unit *unit) {
    return &space->domains[space->forest->variable_of[unit->index]];
}

static void make_room_for_links(Space *space) {
    const Design *design = space->forest->design;
    int total = 0;
    space->first_kept = JOB_RAW(design->job, int, design->links.count);
    for (int i = 0; space->first_kept && i < design->links.count; i++) {
        const Operand *link = design_link(design, i);
        int64_t count = (int64_t)domain_of(space, link->value.source)->width_count *
                        domain_of(space, link->reader)->pair_count;
        /* A follower has its source's lanes, so no search scores the link between them. */
        count *= link->reader->leader == link->reader;
        space->widest_link = max_i64(space->widest_link, count);
        bool is_kept = count <= MOST_KEPT_SCORES - total;
        space->first_kept[i] = is_kept ? total : -1;
        total += is_kept ? (int)count : 0;
    }
    space->kept = JOB_RAW(design->job, Score, total);
    space->is_kept = JOB_NEW(design->job, bool, total);
}

bool space_build(const Forest *forest, Breadth breadth, int64_t interval_cycles, const Score *caps,
                 Space *space) {
    Job *job = forest->design->job;
    Score floor = floor_of_design(&forest->floors, interval_cycles);
    *space = (Space){forest, breadth, JOB_NEW(job, Domain, forest->variable_count),
                     .is_empty = !score_within(&floor, caps)};
    for (int i = 0; i < forest->variable_count && !space->is_empty; i++) {
        if (job_failed(job))
            return false;
        Builder builder = {space, &forest->variables[i], caps, &space->domains[i]};
        const Unit *unit = builder.variable->leader;
        LaneLimits limits = limits_for(forest, unit, breadth, interval_cycles, caps, &floor);
        if (!lanes_visit(unit, &limits, add_lanes, &builder) || !index_choices(job, builder.domain))
            return false;
        space->size += builder.domain->choice_count;
        space->is_empty = builder.domain->choice_count == 0;
    }
    if (!space->is_empty)
        make_room_for_links(space);
    return job_alive(job);
}

static Resources fifo_resources(const Link *link, const Operand *operand) {
    Tally tally = {unit_family(operand->reader)};
    tally_fifo(&tally, link, operand);
    return tally_resources(&tally);
}

static Score link_score(const Space *space, const Operand *operand, int64_t from_lanes,
                        Lanes reader_lanes) {
    const Forest *forest = space->forest;
    Link link = link_between(operand, from_lanes, reader_lanes);
    Score score = {0};
    if (link.depth)
        score = score_of_resources(fifo_resources(&link, operand));
    /* A FIFO that grows may move into block RAM, and so give back LUTs and registers. */
    if (link.depth && space->breadth == BREADTH_ALL && !forest->design->is_chain &&
        forest->design->policy.buffers_use_blocks && link.storage != STORAGE_BLOCK) {
        link.storage = STORAGE_BLOCK;
        Resources moved = fifo_resources(&link, operand);
        for (int r = RESOURCE_LUT; r <= RESOURCE_FF; r++)
            score.of[r] = min_real(score.of[r], (double)moved.of[r]);
    }
    if (link.converter != CONVERTER_NONE) {
        Tally tally = {unit_family(operand->reader)};
        tally_converter(&tally, &link, operand);
        score_add(&score, score_of_resources(tally_resources(&tally)));
    }
    if (forest->spine_entry && forest->spine_entry[operand->reader->index] == operand)
        score.of[SCORE_LATENCY] = (double)link.lead_cycles;
    return score;
}

Score space_link_score(const Space *space, const Operand *operand, int width,
                       const Choice *reader) {
    const Domain *sources = domain_of(space, operand->value.source);
    if (space->first_kept[operand->link] < 0)
        return link_score(space, operand, sources->widths[width], reader->fold.lanes);
    int at = space->first_kept[operand->link] + reader->pair * sources->width_count + width;
    if (!space->is_kept[at])
        space->kept[at] = link_score(space, operand, sources->widths[width], reader->fold.lanes);
    space->is_kept[at] = true;
    return space->kept[at];
}
