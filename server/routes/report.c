#include "routes/call.h"

const Reply *handle_report(const Call *call) {
    const Reply *stored = call_stored(call, STORE_REPORT, call->request->capture, MEDIA_JSON);
    return stored ? stored : call_no_report(call);
}
