/* A subcommand is one file and one row of the table in command.c, which also feeds --help. */
#ifndef QORD_CLI_COMMAND_H
#define QORD_CLI_COMMAND_H

#include "cli/arguments.h"

enum { EXIT_FITS = 0, EXIT_DOES_NOT_FIT = 1, EXIT_ERROR = 2 };

typedef struct {
    const char *name;
    const char *operand; /* such as "FILE"; NULL when it takes none */
    bool writes_operand; /* and so cannot take - for it */
    const char *help;
    void (*list_flags)(Flags *flags);
    int (*run)(Arguments *arguments); /* returns the exit status */
    void (*print_more_help)(void);    /* may be NULL */
} Command;

extern const Command command_backup, command_check, command_estimate, command_evaluate,
    command_explore, command_import, command_link, command_quantize, command_serve,
    command_smallest, command_sweep, command_targets;

/* Returns the exit status. */
int command_main(int argc, char **argv);

#endif
