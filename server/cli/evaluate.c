#include <stdlib.h>

#include "cli/local.h"

static int evaluate_source(QordJob *job, const QordSource *source, const void *context) {
    (void)context;
    QordText outputs;
    return qord_evaluate(job, source, &outputs) && local_print(outputs, NULL) ? EXIT_SUCCESS
                                                                              : EXIT_ERROR;
}

static int run(Arguments *arguments) {
    return local_run(arguments, evaluate_source, NULL);
}

const Command command_evaluate = {
    .name = "evaluate",
    .operand = "FILE",
    .help = "run a graph on frames of input, bit-exact with its hardware",
    .list_flags = flags_add_request_parameters,
    .run = run,
};
