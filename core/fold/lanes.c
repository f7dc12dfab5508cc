#include "fold/lanes.h"

#include "hardware/cost.h"

typedef struct {
    int64_t length, pinned, divides, grain;
    const LaneLimits *limits;
} Axis;

static Axis in_axis(const Unit *unit, const LaneLimits *limits) {
    return (Axis){unit->in_length, unit->pinned.in, 0, 0, limits};
}

static Axis out_axis(const Unit *unit, const LaneLimits *limits) {
    return (Axis){unit->result.length, unit->pinned.out, unit->lanes_divide, unit->lanes_grain,
                  limits};
}

static int64_t lean_from(int64_t length, int64_t least) {
    return least <= 1 ? 1 : ceil_div(length, ceil_div(length, least - 1) - 1);
}

/* The first divisor that is `least` or more, or 0. Every divisor is lean. */
static int64_t divisor_from(int64_t whole, int64_t least) {
    for (; least <= whole; least++) {
        least = lean_from(whole, least);
        if (whole % least == 0)
            return least;
    }
    return 0;
}

/* The first count on the axis that is `least` or more, or 0. */
static int64_t first_from(const Axis *axis, int64_t least) {
    if (axis->pinned)
        return axis->pinned >= least ? axis->pinned : 0;
    if (axis->divides || least <= axis->grain)
        return divisor_from(axis->divides ? axis->divides : axis->grain, least);
    if (axis->grain) {
        Axis grains = {axis->length / axis->grain, .limits = &(LaneLimits){axis->limits->breadth}};
        return axis->grain * first_from(&grains, ceil_div(least, axis->grain));
    }
    if (least > axis->length)
        return 0;
    if (axis->limits->breadth == BREADTH_ALL)
        return least;
    int64_t lean = lean_from(axis->length, least);
    for (const int64_t *match = axis->limits->matches; match && *match && *match < lean; match++)
        if (*match >= least)
            return *match;
    return lean;
}

static bool visit_elementwise(const Axis *axis, int64_t step_cycles, LanesVisitor visit,
                              void *context) {
    for (int64_t lanes = first_from(axis, ceil_div(axis->length, step_cycles));
         lanes && lanes <= axis->limits->most_lanes; lanes = first_from(axis, lanes + 1))
        if (!visit(context, (Lanes){lanes, lanes}))
            return false;
    return true;
}

static bool corner_is_open(const Unit *unit) {
    Lanes fastest = lanes_fastest(unit);
    return unit->has_cheap_corner && fastest.in == unit->in_length &&
           fastest.out == unit->result.length;
}

/* At the lean breadth, a pair is visited when either count is the least that the other allows. */
static bool visit_matrix(const Unit *unit, const LaneLimits *limits, int64_t step_cycles,
                         LanesVisitor visit, void *context) {
    Axis ins = in_axis(unit, limits), outs = out_axis(unit, limits);
    int64_t enough_before = INT64_MAX;
    bool corner_is_due = corner_is_open(unit);
    for (int64_t out = first_from(&outs, ceil_div(outs.length, step_cycles));
         out && out <= limits->most_lanes; out = first_from(&outs, out + 1)) {
        int64_t in_steps = step_cycles / ceil_div(outs.length, out);
        int64_t enough = first_from(&ins, ceil_div(ins.length, in_steps));
        for (int64_t in = enough; in && in * out <= limits->most_lanes;
             in = first_from(&ins, in + 1)) {
            if (limits->breadth == BREADTH_LEAN && in > enough && in >= enough_before)
                break;
            if (!visit(context, (Lanes){in, out}))
                return false;
            corner_is_due &= in < ins.length || out < outs.length;
        }
        enough_before = enough ? enough : INT64_MAX;
    }
    return !corner_is_due || visit(context, lanes_fastest(unit));
}

bool lanes_visit(const Unit *unit, const LaneLimits *limits, LanesVisitor visit, void *context) {
    int64_t step_cycles = limits->interval_cycles / unit->result.rows;
    if (step_cycles == 0)
        return true;
    if (unit->in_length)
        return visit_matrix(unit, limits, step_cycles, visit, context);
    Axis axis = out_axis(unit, limits);
    return visit_elementwise(&axis, step_cycles, visit, context);
}

/* INT64_MAX when no count is enough. */
static int64_t fewest_lanes(const Unit *unit, int64_t step_cycles) {
    const LaneLimits lean = {BREADTH_LEAN};
    Axis ins = in_axis(unit, &lean), outs = out_axis(unit, &lean);
    int64_t fewest = INT64_MAX;
    for (int64_t out = step_cycles ? first_from(&outs, ceil_div(outs.length, step_cycles)) : 0;
         out && out < fewest; out = first_from(&outs, out + 1)) {
        int64_t in_steps = step_cycles / ceil_div(outs.length, out);
        int64_t in = unit->in_length ? first_from(&ins, ceil_div(ins.length, in_steps)) : 1;
        fewest = in ? min_i64(fewest, in * out) : fewest;
    }
    return fewest;
}

Score lanes_floor(const Unit *unit, int64_t interval_cycles) {
    Score floor = score_of_resources(unit->lane_floor);
    if (floor.of[RESOURCE_LUT] + floor.of[RESOURCE_FF] + floor.of[RESOURCE_DSP] == 0)
        return floor;
    double lanes = (double)fewest_lanes(unit, interval_cycles / unit->result.rows);
    for (int r = 0; r < RESOURCE_COUNT; r++)
        floor.of[r] *= lanes;
    if (corner_is_open(unit)) {
        Tally corner = {unit_family(unit)};
        tally_unit(&corner, unit, lanes_fastest(unit));
        Resources resources = tally_resources(&corner);
        for (int r = 0; r < RESOURCE_COUNT; r++)
            floor.of[r] = fmin(floor.of[r], (double)resources.of[r]);
    }
    return floor;
}

Lanes lanes_fastest(const Unit *unit) {
    int64_t out = unit->pinned.out     ? unit->pinned.out
                  : unit->lanes_divide ? unit->lanes_divide
                                       : unit->result.length;
    return (Lanes){unit->pinned.in   ? unit->pinned.in
                   : unit->in_length ? unit->in_length
                                     : out,
                   out};
}

Lanes lanes_slowest(const Unit *unit) {
    return (Lanes){max_i64(unit->pinned.in, 1), max_i64(unit->pinned.out, 1)};
}
