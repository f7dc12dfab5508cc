#include "http/response.h"

enum { STREAM_BLOCK_BYTES = 32 * 1024 };

static void suspend(void *connection) {
    MHD_suspend_connection(connection);
}

static void resume(void *connection) {
    MHD_resume_connection(connection);
}

/* A reader that returns 0 without suspending would be called again at once. */
static ssize_t read_stream(void *context, uint64_t position, char *bytes, size_t room) {
    (void)position;
    const Ticket *ticket = context;
    Stream *stream = ticket->reply->stream;
    ssize_t count =
        stream->read(stream, bytes, room, (Waiter){suspend, resume, ticket->request.connection});
    return count == STREAM_END ? MHD_CONTENT_READER_END_OF_STREAM : count;
}

static void release_body(void *reply) {
    reply_release(reply);
}

static struct MHD_Response *make_response(Ticket *ticket) {
    const Reply *reply = ticket->reply;
    if (reply->stream)
        return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES, read_stream,
                                                 ticket, NULL);
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
        reply->body.length, (void *)reply->body.bytes, release_body, (void *)reply);
    if (response)
        reply_retain(reply);
    return response;
}

bool response_is_cacheable(const Ticket *ticket) {
    return ticket->reply->status == MHD_HTTP_OK && !ticket->route->is_instant;
}

enum MHD_Result response_send(Ticket *ticket, bool closes_connection) {
    const Reply *reply = ticket->reply;
    const struct {
        bool applies;
        const char *name, *value;
    } headers[] = {
        {true, MHD_HTTP_HEADER_CONTENT_TYPE, reply->media_type},
        /* Replies quote users' text, which a browser must never take for a page. */
        {true, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff"},
        {true, HEADER_REQUEST_ID, ticket->id},
        {response_is_cacheable(ticket), "X-Cache", ticket->is_hit ? "hit" : "miss"},
        {reply->origin == REPLY_UNSTORED, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store"},
        {closes_connection, MHD_HTTP_HEADER_CONNECTION, "close"},
        {reply->header_name != NULL, reply->header_name, reply->header_value},
    };
    struct MHD_Response *response = make_response(ticket);
    if (!response)
        return MHD_NO;
    enum MHD_Result result = MHD_YES;
    for (size_t i = 0; result == MHD_YES && i < sizeof headers / sizeof *headers; i++)
        if (headers[i].applies)
            result = MHD_add_response_header(response, headers[i].name, headers[i].value);
    if (result == MHD_YES)
        result = MHD_queue_response(ticket->request.connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}
