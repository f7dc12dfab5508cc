#include "routes/call.h"

const Reply *handle_graph(const Call *call) {
    const char *hash = call->request->capture;
    const Reply *stored = call_stored(call, STORE_GRAPH, hash, MEDIA_JSON);
    return stored ? stored : problem_new(MHD_HTTP_NOT_FOUND, "no graph has the hash \"%s\"", hash);
}
