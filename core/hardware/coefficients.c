/* LUTs for each counted unit of logic, in the order of Logic. */
#include "hardware/tally.h"

const double logic_coefficients[FAMILY_COUNT][LOGIC_COUNT] = {
    [FAMILY_7SERIES] = {1.000, 1.000, 1.000, 1.000, 1.000, 1.000, 1.000, 1.000, 1.000, 1.000,
                        1.000},
    [FAMILY_ULTRASCALE_PLUS] = {1.000, 1.000, 1.000, 1.000, 1.000, 1.000, 1.000, 1.000, 1.000,
                                1.000, 1.000},
};
