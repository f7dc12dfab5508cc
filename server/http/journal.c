#include "http/journal.h"

#include <nettle/base16.h>
#include <string.h>
#include <sys/random.h>

#include "http/response.h"
#include "support/log.h"

#define ID_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.:"

Journal journal_start(const Services *services) {
    Journal journal = {services};
    if (getentropy(&journal.next_id, sizeof journal.next_id) != 0)
        log_error("the system gave no random bytes, so request ids start at 0");
    return journal;
}

void journal_name(Journal *journal, Ticket *ticket) {
    const char *given = request_header(&ticket->request, HEADER_REQUEST_ID);
    size_t length = given ? strspn(given, ID_CHARACTERS) : 0;
    if (length > 0 && length < sizeof ticket->id && !given[length]) {
        memcpy(ticket->id, given, length + 1);
        return;
    }
    uint64_t number = journal->next_id++;
    base16_encode_update(ticket->id, sizeof number, (const uint8_t *)&number);
    ticket->id[2 * sizeof number] = '\0';
}

/* Of what the client sent, only the path's captured part is logged: never a header or a query. */
static void log_request(const Ticket *ticket, unsigned status, int64_t took_us, const char *cache) {
    const Route *route = ticket->route;
    const char *capture = ticket->request.capture;
    log_set_request(ticket->id);
    log_event(status == MHD_HTTP_INTERNAL_SERVER_ERROR ? "error" : "info", "request",
              json_pack("{s:s?, s:s?, s:o*, s:i, s:f, s:I, s:s*}", "method",
                        route ? route->method : NULL, "route", route ? route->pattern : NULL,
                        "subject", route && capture[0] ? json_of_bytes(capture) : NULL, "status",
                        (int)status, "duration_ms", (double)took_us / 1000, "request_bytes",
                        (json_int_t)ticket->request.body.length, "cache", cache));
    log_set_request(NULL);
}

void journal_record(const Journal *journal, const Ticket *ticket, unsigned status,
                    int64_t took_us) {
    Traffic *traffic = journal->services->traffic;
    bool is_cacheable = status == MHD_HTTP_OK && response_is_cacheable(ticket);
    traffic->hit_count += is_cacheable && ticket->is_hit;
    traffic->miss_count += is_cacheable && !ticket->is_hit;
    traffic_count(&traffic->routes[route_number(ticket->route)], status, took_us);
    if (journal->services->settings->log_requests || status == MHD_HTTP_INTERNAL_SERVER_ERROR)
        log_request(ticket, status, took_us,
                    !is_cacheable    ? NULL
                    : ticket->is_hit ? "hit"
                                     : "miss");
}
