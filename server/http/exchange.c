#include "http/exchange.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <sys/random.h>

#include "http/response.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/memory.h"

/* Most clients read no reply until they have sent their whole body, so a refused one is read and
 * dropped, up to this far past the limit. */
#define DRAIN_BYTES (UINT64_C(256) << 20)

#define NO_ROOM_IN_FLIGHT "other requests' bodies and unread replies fill --max-in-flight-bytes"

/* Bodies that need no token have room of their own, so that they cannot crowd out the others. */
enum { PUBLIC_SHARE = 4 };

/* As nginx numbers a request whose client left before its reply. */
enum { STATUS_CLIENT_LEFT = 499 };

enum { MOST_SPARE_BYTES = 16 << 10 };

struct Exchange {
    Desk *desk;
    const Settings *settings;
    Ticket ticket; /* a reply that is here before the end of the body is a refusal */
    bool takes_body;
    bool closes_connection;
    bool is_framing_unsound;
    bool is_sending;
    bool is_form; /* a design in several files */
    uint64_t declared_bytes, received_bytes;
    int64_t started_us;
    Buffer body;
    struct poly1305_aes_ctx digest; /* fed piece by piece, so that a large body holds nobody up */
};

static bool is_public(const Exchange *exchange) {
    return exchange->ticket.route && exchange->ticket.route->is_public;
}

static int64_t *held_bytes(const Exchange *exchange) {
    Traffic *traffic = exchange->desk->services.traffic;
    return is_public(exchange) ? &traffic->public_body_bytes : &traffic->body_bytes;
}

static void drop_body(Exchange *exchange) {
    *held_bytes(exchange) -= (int64_t)exchange->body.length;
    memory_budget.used_bytes -= exchange->body.length;
    Buffer *spare = &exchange->desk->spare_body;
    if (spare->bytes || exchange->body.capacity > MOST_SPARE_BYTES)
        buffer_free(&exchange->body);
    else
        *spare = (Buffer){exchange->body.bytes, .capacity = exchange->body.capacity};
    exchange->body = (Buffer){0};
}

/* The first refusal stands. */
static void refuse(Exchange *exchange, const Reply *problem) {
    if (exchange->ticket.reply)
        reply_release(problem);
    else
        exchange->ticket.reply = problem;
    drop_body(exchange);
}

static int64_t body_limit(const Exchange *exchange) {
    return MIN(exchange->settings->max_body_bytes, settings_budget_share_bytes(exchange->settings));
}

static void check_size(Exchange *exchange, uint64_t bytes) {
    int64_t limit = body_limit(exchange);
    if (bytes > (uint64_t)limit && !exchange->ticket.reply)
        refuse(exchange, problem_new(MHD_HTTP_CONTENT_TOO_LARGE,
                                     "the body is over the limit of %" PRId64
                                     " bytes, which follows from --max-body-bytes and "
                                     "--max-memory-bytes",
                                     limit));
}

/* A body that is alone is let in, or it would be told to try again for ever. Replies crowd out only
 * large bodies, so that a client which does not read cannot stop the others' estimates. */
static void check_room(Exchange *exchange, uint64_t more_bytes) {
    int64_t held = *held_bytes(exchange);
    if (!is_public(exchange) && exchange->body.length + more_bytes > SMALL_MESSAGE_BYTES)
        held += exchange->desk->services.traffic->reply_bytes;
    int64_t most =
        exchange->settings->max_in_flight_bytes / (is_public(exchange) ? PUBLIC_SHARE : 1);
    if (!exchange->ticket.reply && more_bytes > 0 && held > (int64_t)exchange->body.length &&
        (uint64_t)held + more_bytes > (uint64_t)most)
        refuse(exchange, problem_busy(NO_ROOM_IN_FLIGHT));
}

/* Returns the refusal, or NULL. */
static const Reply *keep_data(Exchange *exchange, const char *bytes, size_t length) {
    if (exchange->body.length + length <= SMALL_MESSAGE_BYTES)
        memory_budget.used_bytes += length;
    else if (!qord_budget_take(&memory_budget, length))
        return problem_busy("other requests fill --max-memory-bytes");
    if (!exchange->body.bytes) {
        exchange->body = exchange->desk->spare_body;
        exchange->desk->spare_body = (Buffer){0};
    }
    if (!buffer_append(&exchange->body, bytes, length)) {
        memory_budget.used_bytes -= length;
        return &reply_out_of_memory;
    }
    *held_bytes(exchange) += (int64_t)length;
    return NULL;
}

static bool is_worth_draining(const Exchange *exchange, uint64_t bytes) {
    return bytes <= (uint64_t)body_limit(exchange) + DRAIN_BYTES;
}

static enum MHD_Result count_framing_header(void *count, enum MHD_ValueKind kind, const char *name,
                                            const char *value) {
    (void)kind;
    (void)value;
    *(int *)count += strcasecmp(name, MHD_HTTP_HEADER_CONTENT_LENGTH) == 0 ||
                     strcasecmp(name, MHD_HTTP_HEADER_TRANSFER_ENCODING) == 0;
    return MHD_YES;
}

/* libmicrohttpd accepts two lengths, of which a proxy in front might believe the other. */
static void read_framing(Exchange *exchange) {
    int count = 0;
    MHD_get_connection_values(exchange->ticket.request.connection, MHD_HEADER_KIND,
                              count_framing_header, &count);
    const char *encoding =
        request_header(&exchange->ticket.request, MHD_HTTP_HEADER_TRANSFER_ENCODING);
    exchange->is_framing_unsound = count > 1 || (encoding && strcasecmp(encoding, "chunked") != 0);
    if (exchange->is_framing_unsound)
        refuse(exchange, problem_new(MHD_HTTP_BAD_REQUEST, "a body takes one Content-Length or "
                                                           "Transfer-Encoding: chunked"));
    const char *length = request_header(&exchange->ticket.request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    exchange->declared_bytes = length ? strtoull(length, NULL, 10) : 0;
    check_size(exchange, exchange->declared_bytes);
    check_room(exchange, exchange->declared_bytes);
}

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                     const char *value) {
    (void)kind;
    Exchange *exchange = context;
    Request *request = &exchange->ticket.request;
    if (request->parameter_count == MOST_PARAMETERS) {
        refuse(exchange, problem_new(MHD_HTTP_CONTENT_TOO_LARGE,
                                     "a query has at most %d parameters", MOST_PARAMETERS));
        return MHD_NO;
    }
    if (name[0] || value) /* not a stray '&' */
        request->parameters[request->parameter_count++] = (QordParameter){name, value ? value : ""};
    return MHD_YES;
}

/* With its NUL, which no field can hold, so that fields cannot run into each other. */
static void digest_field(Exchange *exchange, const char *field) {
    poly1305_aes_update(&exchange->digest, strlen(field) + 1, (const uint8_t *)field);
}

/* The Content-Type of a design in several files, or NULL. */
static const char *form_type(const Exchange *exchange) {
    const Ticket *ticket = &exchange->ticket;
    return exchange->takes_body && !ticket->route->is_signed
               ? multipart_type(ticket->request.connection)
               : NULL;
}

static void digest_head(Exchange *exchange) {
    const Ticket *ticket = &exchange->ticket;
    const Request *request = &ticket->request;
    exchange->digest = exchange->desk->blank_digest;
    /* No other request in flight has this exchange's address, so a live route shares nothing. */
    uintptr_t numbers[] = {(uintptr_t)ticket->route,
                           ticket->route->is_live ? (uintptr_t)exchange : 0,
                           request->parameter_count};
    poly1305_aes_update(&exchange->digest, sizeof numbers, (const uint8_t *)numbers);
    digest_field(exchange, request->capture);
    const char *type = form_type(exchange); /* its boundary says what the body means */
    exchange->is_form = type != NULL;
    digest_field(exchange, type ? type : "");
    for (size_t i = 0; i < request->parameter_count; i++) {
        digest_field(exchange, request->parameters[i].name);
        digest_field(exchange, request->parameters[i].value);
    }
}

/* SHA-256 would be a quarter of the work of a repeated request. Poly1305's key is random and no
 * digest ever leaves the process, so no client can aim for a collision. */
bool desk_choose_digest(Desk *desk) {
    uint8_t key[POLY1305_AES_KEY_SIZE];
    if (getentropy(key, sizeof key) != 0) {
        log_error("cannot start: the system gave no random bytes");
        return false;
    }
    poly1305_aes_set_key(&desk->blank_digest, key);
    poly1305_aes_set_nonce(&desk->blank_digest, (uint8_t[POLY1305_AES_NONCE_SIZE]){0});
    return true;
}

void desk_free_spares(Desk *desk) {
    free(desk->spare);
    buffer_free(&desk->spare_body);
}

Exchange *exchange_new(Desk *desk, struct MHD_Connection *connection, const char *method,
                       const char *path, const char *version) {
    Exchange *exchange = desk->spare ? desk->spare : malloc(sizeof *exchange);
    if (!exchange)
        return NULL;
    desk->spare = NULL;
    memset(exchange, 0, sizeof *exchange);
    Ticket *ticket = &exchange->ticket;
    exchange->desk = desk;
    exchange->settings = desk->services.settings;
    exchange->started_us = clock_now_us();
    ticket->request.connection = connection;
    ticket->client = (WaitingClient){
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        strcmp(version, MHD_HTTP_VERSION_1_0) != 0};
    ticket->route = route_find(method, path, ticket->request.capture, &ticket->reply);
    journal_name(&desk->journal, ticket);
    const Reply *refusal = access_check(&desk->access, ticket->route, &ticket->request);
    if (refusal) {
        reply_release(ticket->reply);
        ticket->reply = refusal;
    }
    read_framing(exchange);
    if (!ticket->route)
        return exchange;
    exchange->takes_body = strcmp(ticket->route->method, MHD_HTTP_METHOD_POST) == 0;
    if (exchange->takes_body || ticket->route->is_live)
        MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, exchange);
    digest_head(exchange);
    return exchange;
}

void exchange_turn_away(Exchange *exchange, const Reply *problem) {
    refuse(exchange, problem);
    exchange->closes_connection = true;
}

static bool await(Exchange *exchange, Awaiting awaiting) {
    return connections_await(&exchange->desk->connections, exchange->ticket.request.connection,
                             awaiting);
}

/* As for a body, a reply that is small or alone always has room. So has one to a POST that cannot
 * be repeated without effect, such as a check that has been recorded. */
static bool has_room_to_send(const Exchange *exchange, int64_t more_bytes) {
    const Traffic *traffic = exchange->desk->services.traffic;
    int64_t held = traffic->body_bytes + traffic->reply_bytes;
    const Route *route = exchange->ticket.route;
    return more_bytes <= SMALL_MESSAGE_BYTES || held == 0 ||
           held + more_bytes <= exchange->settings->max_in_flight_bytes ||
           (route->is_live && exchange->takes_body);
}

static enum MHD_Result send_reply(Exchange *exchange) {
    Ticket *ticket = &exchange->ticket;
    drop_body(exchange);
    int64_t more_bytes = (int64_t)reply_begin_sending(ticket->reply);
    if (!has_room_to_send(exchange, more_bytes)) {
        reply_end_sending(ticket->reply);
        reply_release(ticket->reply);
        ticket->reply = problem_busy(NO_ROOM_IN_FLIGHT);
        more_bytes = (int64_t)reply_begin_sending(ticket->reply);
    }
    exchange->desk->services.traffic->reply_bytes += more_bytes;
    exchange->is_sending = true;
    return response_send(ticket, exchange->closes_connection);
}

/* A reply sent now closes the connection, so it is sent only if the body will not be read. */
enum MHD_Result exchange_on_headers(Exchange *exchange) {
    const char *expect = request_header(&exchange->ticket.request, MHD_HTTP_HEADER_EXPECT);
    bool client_waits = expect && strcasecmp(expect, "100-continue") == 0;
    bool replies_now =
        exchange->ticket.reply && (client_waits || exchange->is_framing_unsound ||
                                   !is_worth_draining(exchange, exchange->declared_bytes));
    if (!await(exchange, replies_now ? AWAITING_NOTHING : AWAITING_BODY))
        return MHD_NO;
    return replies_now ? send_reply(exchange) : MHD_YES;
}

/* No reply can be sent in the middle of a body: the only way out is to drop the connection. */
enum MHD_Result exchange_on_data(Exchange *exchange, const char *bytes, size_t length) {
    exchange->received_bytes += length;
    if (!is_worth_draining(exchange, exchange->received_bytes))
        return MHD_NO;
    check_size(exchange, exchange->received_bytes);
    check_room(exchange, length);
    if (exchange->ticket.reply || !exchange->takes_body)
        return MHD_YES;
    poly1305_aes_update(&exchange->digest, length, (const uint8_t *)bytes);
    const Reply *refusal = keep_data(exchange, bytes, length);
    if (refusal)
        refuse(exchange, refusal);
    return MHD_YES;
}

enum MHD_Result exchange_on_end(Exchange *exchange) {
    Ticket *ticket = &exchange->ticket;
    if (!await(exchange, AWAITING_NOTHING))
        return MHD_NO;
    if (ticket->reply)
        return send_reply(exchange);
    ticket->request.body = buffer_text(&exchange->body);
    if (exchange->is_form)
        ticket->request.multipart = (char *)ticket->request.body.bytes;
    if (ticket->route->is_instant) {
        ticket->reply =
            ticket->route->handle(&(Call){&ticket->request, .services = &exchange->desk->services});
        return send_reply(exchange);
    }
    if (!ticket->was_put_off)
        poly1305_aes_digest(&exchange->digest, sizeof ticket->key.bytes, ticket->key.bytes);
    return dispatcher_answer(exchange->desk->dispatcher, ticket) ? send_reply(exchange) : MHD_YES;
}

void exchange_free(Exchange *exchange, enum MHD_RequestTerminationCode how) {
    const Ticket *ticket = &exchange->ticket;
    unsigned status =
        connections_end_request(&exchange->desk->connections, ticket->request.connection, how);
    if (!status)
        status =
            how == MHD_REQUEST_TERMINATED_COMPLETED_OK && ticket->reply && !ticket->client.has_left
                ? ticket->reply->status
                : STATUS_CLIENT_LEFT;
    journal_record(&exchange->desk->journal, ticket, status, clock_now_us() - exchange->started_us);
    if (exchange->is_sending)
        exchange->desk->services.traffic->reply_bytes -= (int64_t)reply_end_sending(ticket->reply);
    reply_release(ticket->reply);
    drop_body(exchange);
    free(exchange->desk->spare);
    exchange->desk->spare = exchange;
}
