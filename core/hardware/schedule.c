/* An event is the last beat of a unit's step. Beats come at most one a cycle, so a step's last
 * beat is the one that binds, and these times are exact as long as no FIFO is too shallow. */
#include "hardware/schedule.h"

#include <inttypes.h>

#include "hardware/depth.h"
#include "hardware/times.h"
#include "hardware/units/port.h"

/* Events that are not evenly spaced take about 50 bytes each. */
enum { MOST_EVENTS = 48 << 20 };
/* Up to here, the latest times are exact. */
enum { MOST_UNSMOOTHED_EVENTS = 1 << 16 };

/* Among equals, the unit to name is a port that can go no faster, one that the user pinned, or else
 * the one that does most work: the others were only made to keep up. */
static int blame_of(const Unit *unit, int64_t cycles) {
    if (port_is_saturated(unit, cycles))
        return 4;
    if (unit->takes_pins && (unit->pinned.in || unit->pinned.out))
        return 3;
    return unit->in_length && (unit->operand_count > 1 || unit->node->kernel)
               ? 2
               : unit->kind->role == ROLE_COMPUTE;
}

static void find_slowest_loop(const Design *design, const Fold *folds, Schedule *schedule) {
    for (int i = 0; i < schedule->recurrents.count; i++) {
        const Recurrent *span = &schedule->recurrents.spans[i];
        times_weigh(&(Timer){design, folds, schedule}, span, schedule->weights);
        int64_t cycles = recurrent_interval(span, schedule->weights, schedule->interval_cycles,
                                            schedule->is_critical);
        schedule->is_set_by_loop |= cycles > schedule->interval_cycles;
        schedule->interval_cycles = cycles;
    }
    for (int i = design->delays.count - 1; schedule->is_set_by_loop && i >= 0; i--) {
        const Operand *x = design->delays.items[i];
        schedule->bottleneck = schedule->is_critical[x->link] ? x->reader : schedule->bottleneck;
    }
}

static void find_interval(const Design *design, const Fold *folds, Schedule *schedule) {
    for (int i = 0; i < design->units.count; i++) {
        const Unit *unit = design_unit(design, i);
        int64_t cycles = unit_frame_cycles(unit, folds[i].lanes);
        if (cycles > schedule->interval_cycles ||
            (cycles == schedule->interval_cycles &&
             blame_of(unit, cycles) > blame_of(schedule->bottleneck, cycles))) {
            schedule->interval_cycles = cycles;
            schedule->bottleneck = unit;
        }
    }
    find_slowest_loop(design, folds, schedule);
    /* Without pacing, a branch that is fast would run ahead of the design's interval. */
    if (!design->is_chain && schedule->interval_cycles > 1)
        schedule->pace_cycles = schedule->interval_cycles;
}

static Timing timing_of(const Unit *unit, Lanes lanes, const Polyline *asap, const Polyline *alap) {
    /* Smoothed times may lie before the earliest. */
    return (Timing){max_i64(polyline_first(alap), polyline_first(asap)) -
                        (unit_step_cycles(unit, lanes) - 1),
                    polyline_last(alap) + unit_latency(unit, lanes),
                    max_i64(polyline_least_difference(alap, asap), 0)};
}

/* If some schedule keeps within the FIFOs, the hardware is never later than it. So they are sized
 * for two: one frame alone at the least latency, and frames at the full rate. In both, sources and
 * the units that are held back are just in time, and all else is as soon as possible.
 *
 * `times` comes with the earliest of one frame alone. */
static bool size_fifos(Timer *timer, Polyline *times, Polyline *latest, Schedule *schedule) {
    Job *job = timer->design->job;
    int64_t periods[] = {0, schedule->interval_cycles}, end = schedule->latency_cycles;
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        ArenaMark mark = arena_mark(&job->arena);
        Timer own = *timer;
        if (periods[i]) {
            end = times_earliest(&own, NULL, periods[i], times);
            schedule->settling_frames = own.settling_frames;
        }
        times_just_in_time(&own, times, end, periods[i], latest);
        times_earliest(&own, latest, periods[i], times);
        if (!job_alive(job) || !deepen_fifos(own.design, own.folds, times, periods[i], schedule))
            return false;
        arena_rewind(&job->arena, mark);
    }
    return true;
}

static bool time_units(const Design *design, const Fold *folds, int64_t most_latency_cycles,
                       Schedule *schedule) {
    Job *job = design->job;
    int count = design->units.count;
    Timer timer = {
        design, folds, schedule, schedule->events > MOST_UNSMOOTHED_EVENTS, {{job}, {job}, {job}}};
    Polyline *asap = JOB_RAW(job, Polyline, count), *alap = JOB_RAW(job, Polyline, count);
    if (!asap || !alap)
        return false;
    schedule->latency_cycles = times_earliest(&timer, NULL, 0, asap);
    if (schedule->latency_cycles > most_latency_cycles)
        return !job_failed(job);
    times_latest(&timer, asap, schedule->latency_cycles, 0, alap);
    for (int i = 0; i < count && !job_failed(job); i++)
        schedule->timings[i] =
            timing_of(design_unit(design, i), folds[i].lanes, &asap[i], &alap[i]);
    return design->is_chain ? !job_failed(job) : size_fifos(&timer, asap, alap, schedule);
}

static bool make_room_for_delays(const Design *design, Schedule *schedule) {
    int most_steps = 0;
    if (!recurrents_find(design, schedule->rows, &schedule->recurrents))
        return false;
    for (int i = 0; i < schedule->recurrents.count; i++)
        most_steps = max_int(most_steps, schedule->recurrents.spans[i].steps.node_count);
    schedule->weights = JOB_RAW(design->job, int64_t, design->links.count + design->units.count);
    schedule->span_steps = JOB_RAW(design->job, int64_t, most_steps);
    schedule->is_critical = JOB_NEW(design->job, bool, design->links.count);
    return !job_failed(design->job);
}

bool schedule_new(const Design *design, Schedule *schedule) {
    Job *job = design->job;
    *schedule = (Schedule){JOB_RAW(job, Link, design->links.count),
                           JOB_RAW(job, Timing, design->units.count),
                           design->is_chain ? NULL : JOB_RAW(job, LinkRows, design->links.count)};
    /* Along a chain the times are evenly spaced, so the first and last steps decide. */
    for (int i = 0; i < design->units.count; i++)
        schedule->events +=
            min_i64(design_unit(design, i)->result.rows, design->is_chain ? 2 : INT64_MAX);
    if (schedule->events > MOST_EVENTS)
        return job_refuse_size(job, design->graph->nodes_place,
                               "the stages handle %" PRId64
                               " rows a frame between them, and the limit is %d "
                               "unless they are a plain chain; estimate a tile of the frame",
                               schedule->events, MOST_EVENTS);
    for (int i = 0; schedule->rows && i < design->links.count && !job_failed(job); i++)
        schedule->rows[i] = link_rows(design_link(design, i));
    return !job_failed(job) &&
           (design->delays.count == 0 || make_room_for_delays(design, schedule));
}

void schedule_place_fifos(const Design *design, const Fold *folds, Schedule *schedule) {
    for (int i = 0; i < design->links.count; i++) {
        const Operand *operand = design_link(design, i);
        schedule->links[i].storage =
            (Storage)folds[operand->reader->index].buffers[operand_index(operand)];
    }
}

bool schedule_fill(const Design *design, const Fold *folds, int64_t most_latency_cycles,
                   Schedule *schedule) {
    Job *job = design->job;
    *schedule = (Schedule){schedule->links,      schedule->timings,    schedule->rows,
                           schedule->events,     schedule->recurrents, schedule->weights,
                           schedule->span_steps, schedule->is_critical};
    if (!job_alive(job))
        return false;
    for (int i = 0; i < design->links.count; i++) {
        const Operand *operand = design_link(design, i);
        schedule->links[i] = link_between(operand, folds[operand->value.source->index].lanes.out,
                                          folds[operand->reader->index].lanes);
    }
    schedule_place_fifos(design, folds, schedule);
    find_interval(design, folds, schedule);
    ArenaMark mark = arena_mark(&job->arena);
    bool timed = time_units(design, folds, most_latency_cycles, schedule);
    arena_rewind(&job->arena, mark);
    return timed;
}
