#include "units/convert.h"

#include "graph/exact.h"
#include "hardware/parameters.h"

static const UnitKind unit_convert, unit_rectify;

static int convert_latency(const Unit *unit, Lanes lanes) {
    (void)unit;
    (void)lanes;
    return 1;
}

/* A rectifier clears its register through the reset pin, so what follows sees no sign. */
static Type effective_operand(const Unit *unit) {
    Type type = unit->operands[0].value.stream.type;
    if (unit->kind == &unit_rectify && type.is_signed)
        type = (Type){type.bits - 1, type.fraction, false, 0};
    return type;
}

static void convert_tally(Tally *tally, const Unit *unit, Lanes lanes) {
    Type from = effective_operand(unit), to = unit->result.type;
    Fit fit = node_fit(unit->node);
    tally_pipeline(tally, 1);
    tally_fit(tally, lanes.out, from, to, fit);
    tally->ff += (double)lanes.out * fitted_register_bits(from, to, fit);
    if (unit->kind == &unit_rectify)
        tally->logic[LOGIC_CONTROL] += (double)lanes.out;
}

static Path convert_path(const Unit *unit, const Fold *fold, const Path *arrivals) {
    (void)fold;
    Path fit = path_fit(effective_operand(unit), unit->result.type, node_fit(unit->node));
    return path_then(arrivals[0], path_longer(fit, path_luts(1)));
}

static void convert_parameters(Parameters *parameters, const Unit *unit, const Fold *fold) {
    Type from = unit->operands[0].value.stream.type;
    parameter_number(parameters, "LANES", fold->lanes.out);
    parameter_flag(parameters, "RECTIFY", unit->kind == &unit_rectify);
    parameter_type(parameters, "X", from);
    parameter_fit(parameters, from.fraction, unit->result.type, node_fit(unit->node));
}

static const UnitKind unit_convert = {"convert",     ROLE_COMPUTE, convert_latency,
                                      convert_tally, convert_path, convert_parameters};
static const UnitKind unit_rectify = {"convert",     ROLE_COMPUTE, convert_latency,
                                      convert_tally, convert_path, convert_parameters};

bool convert_add(Design *design, const Node *node, bool rectifies) {
    Operand x = {"x", design_operand(design, node, 0)};
    Unit unit = {rectifies ? &unit_rectify : &unit_convert, node, design_stream(design, node),
                 .follows = true, .takes_pins = true};
    return design_add(design, &unit, &x, 1) != NULL;
}

static Value convert_words(Job *job, Value value, Type type, Fit fit) {
    int64_t count = value.stream.rows * value.stream.length;
    int64_t *words = JOB_NEW(job, int64_t, count);
    Exact exact;
    exact_init(&exact);
    for (int64_t i = 0; words && i < count; i++)
        words[i] = exact_convert(&exact, value.words[i], value.stream.type, type, fit);
    exact_clear(&exact);
    value.words = words;
    value.stream.type = type;
    return value;
}

Value convert_value(Design *design, const Node *node, Value value, Type type) {
    if (type_equal(value.stream.type, type))
        return value;
    if (value.words)
        return convert_words(design->job, value, type, node_fit(node));
    Unit unit = {
        &unit_convert, node, {value.stream.rows, value.stream.length, type}, .follows = true};
    return unit_value(design_add(design, &unit, &(Operand){"x", value}, 1));
}
