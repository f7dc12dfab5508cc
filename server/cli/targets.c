#include <stdlib.h>

#include "cli/local.h"
#include "cli/table.h"

static const Column columns[] = {
    {"SKU", "sku"},
    {"Family", "family"},
    {"LUT", "budget", "lut", .is_number = true},
    {"FF", "budget", "ff", .is_number = true},
    {"DSP", "budget", "dsp", .is_number = true},
    {"BRAM36", "budget", "bram_36k", .is_number = true},
    {"URAM", "budget", "uram", .is_number = true},
    {"Boards", "boards"},
    {0},
};

static void print_targets(const json_t *document) {
    table_print(columns, json_object_get(document, "targets"));
}

static int list_targets(QordJob *job, const QordSource *source, const void *as_json) {
    (void)source;
    QordText targets;
    bool printed = qord_write_targets(job, &targets) &&
                   local_print(targets, *(const bool *)as_json ? NULL : print_targets);
    return printed ? EXIT_SUCCESS : EXIT_ERROR;
}

static void list_flags(Flags *flags) {
    flags_add(flags, &(QordParameterHelp){"json", NULL, "print the list as the daemon gives it"},
              NULL);
}

static int run(Arguments *arguments) {
    bool as_json = arguments_take(arguments, "json") != NULL;
    return local_run(arguments, list_targets, &as_json);
}

const Command command_targets = {
    .name = "targets",
    .help = "list the known parts and boards",
    .list_flags = list_flags,
    .run = run,
};
