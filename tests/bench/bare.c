/* The floor for the daemon's rates: libmicrohttpd as the daemon runs it, reading each body and
 * giving one fixed reply of 4 KB. Prints its port, and runs until its standard input closes. */
#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdio.h>
#include <string.h>

static enum MHD_Result on_request(void *response, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *data, size_t *data_length, void **state) {
    (void)path;
    (void)method;
    (void)version;
    (void)data;
    if (*state && *data_length == 0)
        return MHD_queue_response(connection, MHD_HTTP_OK, response);
    *state = response;
    *data_length = 0;
    return MHD_YES;
}

int main(void) {
    static char body[4096];
    memset(body, ' ', sizeof body);
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_Response *response =
        MHD_create_response_from_buffer(sizeof body, body, MHD_RESPMEM_PERSISTENT);
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, on_request, response,
                         MHD_OPTION_SOCK_ADDR, &loopback, MHD_OPTION_END);
    if (!response || !daemon)
        return 1;
    printf("%d\n", MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    fflush(stdout);
    while (getchar() != EOF) {
    }
    MHD_stop_daemon(daemon);
    MHD_destroy_response(response);
    return 0;
}
