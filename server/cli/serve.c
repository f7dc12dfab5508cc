#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "http/server.h"
#include "routes/route.h"
#include "support/heap.h"
#include "support/log.h"

static void list_flags(Flags *flags) {
    for (size_t i = 0; settings_spec(i); i++)
        flags_add(flags, &settings_spec(i)->flag, settings_spec(i)->fallback);
}

static void print_routes(void) {
    puts("\nEach flag may also be set in the environment: --queue-length as QORD_QUEUE_LENGTH.\n"
         "A size may end in K, M or G, which are powers of 1,024.\n\nRoutes:");
    for (const Route *route = route_table; route->method; route++)
        printf("  %-4s %-24s %s\n", route->method, route->pattern, route->help);
}

static int run(Arguments *arguments) {
    Settings settings;
    if (!settings_read(&settings, arguments->given, arguments->count))
        return EXIT_ERROR;

    /* Blocked before any thread starts, so that all inherit the mask and only this one sees them.
     */
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    /* A closed log or a file at its size limit is a failed write, not the end of the daemon. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    /* Otherwise each of SQLite's allocations takes one lock that all threads share. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    heap_keep_warm();

    Server *server = server_start(&settings);
    if (!server)
        return EXIT_ERROR;
    printf("listening on %s\n", server_url(server));
    fflush(stdout);
    log_event("info", "listening",
              json_pack("{s:s, s:s}", "url", server_url(server), "estimator_version",
                        qord_estimator_version()));

    const struct timespec tick = {.tv_nsec = SERVER_TICK_MS * 1000000L};
    while (sigtimedwait(&stop_signals, NULL, &tick) < 0)
        server_tick(server);
    log_event("info", "stopping", NULL);
    server_stop(server);
    return EXIT_SUCCESS;
}

const Command command_serve = {
    .name = "serve",
    .help = "answer requests over HTTP, until SIGTERM or Ctrl-C",
    .list_flags = list_flags,
    .run = run,
    .print_more_help = print_routes,
};
