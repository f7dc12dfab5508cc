#include "cli/command.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "support/log.h"

static const Command *const commands[] = {&command_serve,
                                          &command_estimate,
                                          &command_sweep,
                                          &command_explore,
                                          &command_smallest,
                                          &command_evaluate,
                                          &command_quantize,
                                          &command_import,
                                          &command_link,
                                          &command_check,
                                          &command_targets,
                                          &command_backup,
                                          NULL};

static void print_overview(FILE *stream) {
    fputs("qord estimates the FPGA resources of a design, and emits the hardware it estimated.\n\n"
          "Usage: qord COMMAND [FILE] [FLAG...]\n"
          "       qord --help | --version\n\n"
          "Commands:\n",
          stream);
    for (const Command *const *command = commands; *command; command++)
        fprintf(stream, "  %-9s %-5s %s\n", (*command)->name,
                (*command)->operand ? (*command)->operand : "", (*command)->help);
    fputs("\n`qord COMMAND --help` lists a command's flags.\n", stream);
}

static void print_help(const Command *command, const Flags *flags) {
    printf("qord %s: %s\n\nUsage: qord %s%s%s [FLAG...]\n", command->name, command->help,
           command->name, command->operand ? " " : "", command->operand ? command->operand : "");
    if (command->operand && !command->writes_operand)
        printf("\nWith - for %s, it reads standard input.\n", command->operand);
    puts("\nFlags:");
    flags_print(flags);
    if (command->print_more_help)
        command->print_more_help();
}

static int run_command(const Command *command, int argc, char **argv) {
    Flags flags = {0};
    command->list_flags(&flags);
    flags_add(&flags, &(QordParameterHelp){"help", NULL, "print this help"}, NULL);
    Arguments arguments;
    if (!arguments_read(&arguments, &flags, command->operand != NULL, argc, argv))
        return EXIT_ERROR;
    if (arguments_take(&arguments, "help")) {
        print_help(command, &flags);
        return EXIT_SUCCESS;
    }
    if (command->operand && !arguments.operand) {
        log_error("%s needs a %s%s", command->name, command->operand,
                  command->writes_operand ? "" : ", or - for standard input");
        return EXIT_ERROR;
    }
    return command->run(&arguments);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_ERROR;
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(word, "--version") == 0) {
        printf("qord %s (estimator %s)\n", qord_version(), qord_estimator_version());
        return EXIT_SUCCESS;
    }
    for (const Command *const *command = commands; *command; command++)
        if (strcmp(word, (*command)->name) == 0)
            return run_command(*command, argc - 1, argv + 1);
    log_error("\"%s\" is not a command; `qord --help` lists them", word);
    return EXIT_ERROR;
}

int command_main(int argc, char **argv) {
    /* Unbuffered, a line of the log would leave one character at a time. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    /* jansson must be seeded before there are threads. */
    json_object_seed(0);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        log_error("cannot write the output: %s", strerror(errno));
        return EXIT_ERROR;
    }
    return status;
}
