/* The parameter list of a module instance, as SystemVerilog text. */
#ifndef QORD_HARDWARE_PARAMETERS_H
#define QORD_HARDWARE_PARAMETERS_H

#include "base/text.h"
#include "graph/type.h"

typedef struct Parameters {
    Text *text;
    int count;
    size_t line_start;
} Parameters;

void parameter_number(Parameters *parameters, const char *name, int64_t value);
void parameter_flag(Parameters *parameters, const char *name, bool value);
/* A word of exactly `bits` bits, at most 64. */
void parameter_word(Parameters *parameters, const char *name, int bits, int64_t word);
/* PREFIX_BITS and PREFIX_SIGNED. */
void parameter_type(Parameters *parameters, const char *prefix, Type type);
/* What a module hands on to the qord_fit that gives its result. */
void parameter_fit(Parameters *parameters, int exact_fraction, Type result, Fit fit);

#endif
