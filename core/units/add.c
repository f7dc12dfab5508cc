#include "units/add.h"

#include "hardware/parameters.h"
#include "hardware/table.h"

enum { STAGES = 2 };

static const UnitKind unit_add, unit_subtract;

static Type operand_type(const Unit *unit, int index) {
    return unit->operands[index].value.stream.type;
}

static Type sum_type(const Unit *unit) {
    return type_of_sum(operand_type(unit, 0), operand_type(unit, 1), unit->kind == &unit_subtract);
}

static int add_latency(const Unit *unit, Lanes lanes) {
    (void)unit;
    (void)lanes;
    return STAGES;
}

static void add_tally(Tally *tally, const Unit *unit, Lanes lanes) {
    Type sum = sum_type(unit), out = unit->result.type;
    Fit fit = node_fit(unit->node);
    /* Bits below the coarser operand pass the adder by, and a fixed addend needs no LUT. */
    int coarser = min_int(operand_type(unit, 0).fraction, operand_type(unit, 1).fraction);
    int added = sum.bits - 1 - (sum.fraction - coarser);
    if (!table_is_fixed(&unit->operands[0], lanes) && !table_is_fixed(&unit->operands[1], lanes))
        tally->logic[LOGIC_ADDER] += (double)lanes.out * added;
    int dropped = max_int(sum.fraction - out.fraction - (fit.rounding == ROUND_NEAREST), 0);
    int out_bits = fitted_register_bits(sum, out, fit);
    int held = fit.overflow == OVERFLOW_WRAP ? out_bits : max_int(sum.bits - dropped, 1);
    tally->ff += (double)lanes.out * (held + out_bits);
    tally_fit(tally, lanes.out, sum, out, fit);
    tally_pipeline(tally, STAGES);
}

static Path add_path(const Unit *unit, const Fold *fold, const Path *arrivals) {
    (void)fold;
    Type sum = sum_type(unit);
    return path_longer(
        path_then(path_longer(arrivals[0], arrivals[1]), path_adder(sum.bits)),
        path_then(PATH_REGISTER, path_fit(sum, unit->result.type, node_fit(unit->node))));
}

static void add_parameters(Parameters *parameters, const Unit *unit, const Fold *fold) {
    Type a = operand_type(unit, 0), b = operand_type(unit, 1), sum = sum_type(unit);
    parameter_number(parameters, "LANES", fold->lanes.out);
    parameter_flag(parameters, "SUBTRACT", unit->kind == &unit_subtract);
    parameter_type(parameters, "A", a);
    parameter_number(parameters, "A_SHIFT", sum.fraction - a.fraction);
    parameter_type(parameters, "B", b);
    parameter_number(parameters, "B_SHIFT", sum.fraction - b.fraction);
    parameter_type(parameters, "SUM", sum);
    parameter_fit(parameters, sum.fraction, unit->result.type, node_fit(unit->node));
}

static const UnitKind unit_add = {"add",     ROLE_COMPUTE, add_latency,
                                  add_tally, add_path,     add_parameters};
static const UnitKind unit_subtract = {"add",     ROLE_COMPUTE, add_latency,
                                       add_tally, add_path,     add_parameters};

Unit *adder_add(Design *design, Unit described, Value a, Value b, bool subtracts) {
    Operand operands[] = {operand_for("a", a, described.result),
                          operand_for("b", b, described.result)};
    described.kind = subtracts ? &unit_subtract : &unit_add;
    return design_add(design, &described, operands, COUNT_OF(operands));
}
