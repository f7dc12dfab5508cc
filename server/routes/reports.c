#include <stdlib.h>
#include <string.h>

#include "routes/call.h"
#include "store/listing.h"

enum { MOST_ROWS = 1000, MOST_DIGITS = 18 };

static bool is_count(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits <= MOST_DIGITS && !text[digits];
}

static bool take_parameter(QordParameter parameter, ReportPage *page) {
    const char *value = parameter.value;
    if (strcmp(parameter.name, "kind") == 0) {
        page->kind = value;
        return strcmp(value, "estimate") == 0 || strcmp(value, "link") == 0;
    }
    if (strcmp(parameter.name, "cursor") == 0) {
        page->cursor = value;
        return is_count(value);
    }
    page->limit = value;
    long long rows = is_count(value) ? strtoll(value, NULL, 10) : 0;
    return strcmp(parameter.name, "limit") == 0 && rows >= 1 && rows <= MOST_ROWS;
}

const Reply *handle_reports(const Call *call) {
    ReportPage page = {.cursor = "999999999999999999", .limit = "100"};
    Buffer body = {0};
    for (size_t i = 0; i < call->request->parameter_count; i++)
        if (!take_parameter(call->request->parameters[i], &page))
            return problem_new(MHD_HTTP_UNPROCESSABLE_CONTENT,
                               "the list takes `kind` (estimate or link), `limit` (1 to %d) and "
                               "the `cursor` that the last page gave",
                               MOST_ROWS);
    const Reply *reply =
        store_list_reports(call->store, &page, &body)
            ? reply_new((Reply){MHD_HTTP_OK, MEDIA_JSON, buffer_text(&body), REPLY_UNSTORED})
            : call_store_failure();
    buffer_free(&body);
    return reply;
}
