#include "hardware/times.h"

#include "hardware/reorder.h"

enum { SO_FAR, NEXT, SPARE };
/* A smoothed run has whole strides, so it falls behind. It is set right after this many steps'
 * worth, but not more often than this. */
enum { MOST_STEPS_EARLY = 32, MOST_CORRECTIONS = 8 };

static int64_t gap_of(const Timer *timer, const Unit *unit) {
    return unit_step_cycles(unit, timer->folds[unit->index].lanes);
}

/* From the end of the step that makes a row to the end of the step that waits for it. */
static int64_t delay_of(const Timer *timer, const Operand *operand) {
    const Unit *source = operand->value.source;
    return unit_latency(source, timer->folds[source->index].lanes) +
           timer->schedule->links[operand->link].lead_cycles;
}

/* NULL where each step waits for the row of its own number. */
static const Polyline *awaited_rows(const Timer *timer, const Operand *operand) {
    return link_is_row_for_row(operand) ? NULL : &timer->schedule->rows[operand->link].awaited;
}

static void swap(Polyline *a, Polyline *b) {
    Polyline kept = *a;
    *a = *b;
    *b = kept;
}

/* Takes NEXT into SO_FAR, as one more lower bound or, with a `sign` of -1, upper bound. */
static void bound(Polyline *scratch, int sign) {
    if (!scratch[SO_FAR].length) {
        swap(&scratch[SO_FAR], &scratch[NEXT]);
        return;
    }
    polyline_extreme(&scratch[SO_FAR], &scratch[NEXT], sign, &scratch[SPARE]);
    swap(&scratch[SO_FAR], &scratch[SPARE]);
}

/* From SO_FAR to NEXT. */
static void space_out_steps(Polyline *scratch, int64_t least, int64_t gap, int64_t period) {
    polyline_space_out(&scratch[SO_FAR], least, gap, &scratch[NEXT]);
    /* All steps fit in a period, so this leaves the last one where it is. */
    int64_t first = polyline_last(&scratch[NEXT]) + gap - period;
    if (period && first > polyline_first(&scratch[NEXT]))
        polyline_space_out(&scratch[SO_FAR], first, gap, &scratch[NEXT]);
}

/* Rows wait best in a buffer that holds them anyway, and before they are repeated. */
static bool is_held_back(const Unit *unit) {
    const Operand *x = unit->operands;
    if (!unit->stream_count)
        return true;
    int64_t rows = x->reorder ? x->reorder->kept_rows : x->value.stream.rows;
    int64_t growth = unit->result.rows * unit->result.length - rows * x->value.stream.length;
    if (x->reorder)
        return growth > 0 || (growth == 0 && x->reorder->least_rows > 1);
    if (x->window)
        return growth > 0 && !unit->in_length;
    return x->access == ACCESS_FIRST_ROWS ||
           (x->access == ACCESS_REPEAT && unit->operand_count == 1);
}

/* Leaves in NEXT the earliest times that the units before `first_unit` allow. */
static void bound_by_sources(Timer *timer, const Unit *unit, int first_unit, const Polyline *latest,
                             int64_t period, const Polyline *times) {
    Polyline *scratch = timer->scratch;
    int64_t gap = gap_of(timer, unit);
    polyline_clear(&scratch[SO_FAR]);
    if (latest && is_held_back(unit))
        polyline_pick(&latest[unit->index], NULL, 0, &scratch[SO_FAR]);
    for (const Operand *x = unit->operands; x < unit->operands + unit->operand_count; x++) {
        if (!x->value.source || x->value.source->index >= first_unit)
            continue;
        polyline_pick(&times[x->value.source->index], awaited_rows(timer, x), delay_of(timer, x),
                      &scratch[NEXT]);
        bound(scratch, 1);
    }
    if (!scratch[SO_FAR].length)
        polyline_push(&scratch[SO_FAR], unit->result.rows, 0, 0);
    space_out_steps(scratch, gap - 1, gap, period);
}

static int64_t *steps_of(const Recurrent *span, int64_t *steps, int unit) {
    return steps + span->first_steps[unit - span->first_unit];
}

static void unpack_line(const Polyline *line, int64_t *steps) {
    for (const IndexRun *run = line->runs; run && run < line->runs + line->run_count; run++)
        for (int64_t i = 0; i < run->count; i++)
            *steps++ = run_at(*run, i);
}

static void pack_span(Timer *timer, const Recurrent *span, int64_t *steps, Polyline *times) {
    Polyline *line = &timer->scratch[NEXT];
    for (int i = span->first_unit; i <= span->last_unit; i++) {
        const int64_t *own = steps_of(span, steps, i);
        polyline_clear(line);
        for (int64_t at = 0, rows = design_unit(timer->design, i)->result.rows, end; at < rows;
             at = end) {
            int64_t stride = at + 1 < rows ? own[at + 1] - own[at] : 0;
            for (end = at + 1; end < rows && own[end] - own[end - 1] == stride;)
                end++;
            polyline_push(line, end - at, own[at], stride);
        }
        times[i] = polyline_copy(line);
    }
}

static void time_span_early(Timer *timer, const Recurrent *span, const Polyline *latest,
                            int64_t period, Polyline *times) {
    int64_t *steps = timer->schedule->span_steps;
    for (int i = span->first_unit; i <= span->last_unit; i++) {
        bound_by_sources(timer, design_unit(timer->design, i), span->first_unit, latest, period,
                         times);
        unpack_line(&timer->scratch[NEXT], steps_of(span, steps, i));
    }
    if (job_failed(timer->design->job))
        return;
    timer->settling_frames += recurrent_earliest(span, timer->schedule->weights, period, steps);
    pack_span(timer, span, steps, times);
}

int64_t times_earliest(Timer *timer, const Polyline *latest, int64_t period, Polyline *times) {
    const Design *design = timer->design;
    const Recurrents *spans = &timer->schedule->recurrents;
    int64_t end = 0;
    timer->settling_frames = 0;
    for (int i = 0, next_span = 0, timed = 0; i < design->units.count && !job_failed(design->job);
         i++) {
        const Unit *unit = design_unit(design, i);
        if (next_span < spans->count && spans->spans[next_span].first_unit == i) {
            timed = spans->spans[next_span].last_unit + 1;
            time_span_early(timer, &spans->spans[next_span++], latest, period, times);
        } else if (i >= timed) {
            bound_by_sources(timer, unit, i, latest, period, times);
            times[i] = polyline_copy(&timer->scratch[NEXT]);
        }
        if (unit->kind->role == ROLE_OUTPUT && !job_failed(design->job))
            end =
                max_i64(end, polyline_last(&times[i]) + unit_latency(unit, timer->folds[i].lanes));
    }
    return end;
}

/* Bounds the rows from the first of `rows` up to the last, which are several apart. */
static void spread_evenly(IndexRun rows, IndexRun times, Polyline *to) {
    int64_t stride = times.stride / rows.stride, spans = times.count - 1;
    int64_t lost = spans * (times.stride - stride * rows.stride);
    int64_t each = ceil_div(spans, min_i64(lost / stride / MOST_STEPS_EARLY + 1, MOST_CORRECTIONS));
    for (int64_t done = 0; done < spans; done += each)
        polyline_push(to, min_i64(each, spans - done) * rows.stride, run_at(times, done), stride);
}

/* Bounds the rows before `end`, which no step waits for, by the time of the awaited `row`. With a
 * `pace` they stay as far ahead of that row as they are there. */
static void bound_unawaited(PolylineCursor *pace, int64_t end, int64_t row, int64_t time,
                            Polyline *to) {
    int64_t shift = pace->line && to->length < end ? time - polyline_read(pace, row).start : 0;
    while (pace->line && to->length < end && job_alive_after(to->job, 1)) {
        IndexRun run = polyline_read(pace, to->length);
        polyline_push(to, min_i64(run.count, end - to->length), run.start + shift, run.stride);
    }
    polyline_push(to, end - to->length, time, 0);
}

/* Adds the bounds that these steps of a reader set on the producer's rows, up to the last that they
 * wait for. A row that none waits for gets the next one's. */
static void bound_rows(const Timer *timer, IndexRun rows, IndexRun times, int64_t gap,
                       PolylineCursor *pace, Polyline *to) {
    int64_t last_row = run_at(rows, times.count - 1), last = run_at(times, times.count - 1);
    /* The first step that waits for a row is the one that binds it. */
    if (times.count == 1 || rows.stride == 0) {
        bound_unawaited(pace, rows.start + 1, rows.start, times.start, to);
        return;
    }
    if (rows.start < to->length) {
        bound_rows(timer, (IndexRun){0, run_at(rows, 1), rows.stride},
                   (IndexRun){times.count - 1, run_at(times, 1), times.stride}, gap, pace, to);
        return;
    }
    bound_unawaited(pace, rows.start, rows.start, times.start, to);
    if (rows.stride == 1)
        polyline_push(to, times.count, times.start, times.stride);
    else if (times.stride > rows.stride * gap && timer->smooths && times.count > 2)
        spread_evenly(rows, times, to);
    else if (times.stride > rows.stride * gap)
        for (int64_t i = 0; i < times.count && job_alive_after(to->job, 1); i++)
            polyline_push(to, run_at(rows, i) + 1 - to->length, run_at(times, i), 0);
    polyline_push(to, last_row + 1 - to->length, last, 0);
}

static void bound_by_reader(const Timer *timer, const Operand *operand, const Polyline *steps,
                            Polyline *to) {
    const Polyline *awaited = awaited_rows(timer, operand);
    int64_t delay = delay_of(timer, operand), gap = gap_of(timer, operand->value.source);
    PolylineCursor rows = {awaited}, times = {steps};
    PolylineCursor pace = {timer->paces ? &timer->paces[operand->value.source->index] : NULL};
    polyline_clear(to);
    if (!awaited)
        polyline_pick(steps, NULL, -delay, to);
    for (int64_t step = 0; awaited && step < awaited->length && !job_failed(to->job);) {
        IndexRun own = polyline_read(&rows, step), cycles = polyline_read(&times, step);
        cycles = (IndexRun){min_i64(own.count, cycles.count), cycles.start - delay, cycles.stride};
        bound_rows(timer, own, cycles, gap, &pace, to);
        step += cycles.count;
    }
}

/* Of the last step of a unit whose result is to have left by `end`. */
static int64_t last_cycle_of(const Timer *timer, const Unit *unit, int64_t end) {
    return end - unit_latency(unit, timer->folds[unit->index].lanes);
}

/* Leaves in NEXT the latest times that the units after `last_unit` allow, and the bound in SO_FAR.
 */
static void bound_by_readers(Timer *timer, const Unit *unit, int last_unit, int64_t period,
                             const Polyline *times) {
    Polyline *scratch = timer->scratch;
    for (int k = 0; k < unit->readers.count; k++) {
        const Operand *operand = unit->readers.items[k];
        if (operand->reader->index <= last_unit)
            continue;
        bound_by_reader(timer, operand, &times[operand->reader->index], &scratch[NEXT]);
        /* A pace must not start a frame so early that the one before has to hurry. */
        if (timer->paces && period) {
            swap(&scratch[NEXT], &scratch[SPARE]);
            polyline_space_out(&scratch[SPARE], polyline_last(&scratch[SPARE]) - period, 0,
                               &scratch[NEXT]);
        }
        bound(scratch, -1);
    }
    polyline_mirror(&scratch[SO_FAR]);
    space_out_steps(scratch, -POLYLINE_FAR, gap_of(timer, unit), period);
    polyline_mirror(&scratch[NEXT]);
}

/* What only a later frame waits for is done within this one, or else as early as it can be. */
static void time_span_late(Timer *timer, const Recurrent *span, const Polyline *earliest,
                           int64_t end, int64_t period, Polyline *times) {
    Polyline *scratch = timer->scratch;
    int64_t *steps = timer->schedule->span_steps;
    for (int i = span->first_unit; i <= span->last_unit; i++) {
        const Unit *unit = design_unit(timer->design, i);
        polyline_clear(&scratch[SO_FAR]);
        polyline_push(&scratch[SO_FAR], unit->result.rows,
                      max_i64(last_cycle_of(timer, unit, end), polyline_last(&earliest[i])), 0);
        bound_by_readers(timer, unit, span->last_unit, period, times);
        unpack_line(&scratch[NEXT], steps_of(span, steps, i));
    }
    if (job_failed(timer->design->job))
        return;
    recurrent_latest(span, timer->schedule->weights, period, steps);
    pack_span(timer, span, steps, times);
}

void times_latest(Timer *timer, const Polyline *earliest, int64_t end, int64_t period,
                  Polyline *times) {
    const Design *design = timer->design;
    const Recurrents *spans = &timer->schedule->recurrents;
    Polyline *scratch = timer->scratch;
    for (int i = design->units.count - 1, spans_left = spans->count;
         i >= 0 && !job_failed(design->job); i--) {
        const Unit *unit = design_unit(design, i);
        if (spans_left && spans->spans[spans_left - 1].last_unit == i) {
            time_span_late(timer, &spans->spans[--spans_left], earliest, end, period, times);
            i = spans->spans[spans_left].first_unit;
            continue;
        }
        polyline_clear(&scratch[SO_FAR]);
        if (unit->kind->role == ROLE_OUTPUT && timer->paces)
            polyline_pick(&timer->paces[i], NULL, 0, &scratch[SO_FAR]);
        else if (unit->kind->role == ROLE_OUTPUT)
            polyline_push(&scratch[SO_FAR], unit->result.rows, last_cycle_of(timer, unit, end), 0);
        bound_by_readers(timer, unit, i, period, times);
        /* What nothing waits for stays as early as it was. */
        times[i] = scratch[NEXT].length ? polyline_copy(&scratch[NEXT]) : earliest[i];
    }
}

void times_just_in_time(Timer *timer, const Polyline *earliest, int64_t end, int64_t period,
                        Polyline *times) {
    timer->paces = earliest;
    times_latest(timer, earliest, end, period, times);
    timer->paces = NULL;
}

void times_weigh(const Timer *timer, const Recurrent *span, int64_t *weights) {
    for (int i = span->first_unit; i <= span->last_unit; i++) {
        const Unit *unit = design_unit(timer->design, i);
        weights[step_weight_index(unit)] = gap_of(timer, unit);
        for (const Operand *x = unit->operands; x < unit->operands + unit->operand_count; x++)
            if (recurrent_has(span, x->value.source))
                weights[x->link] = delay_of(timer, x);
    }
}
