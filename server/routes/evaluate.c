#include "routes/call.h"

const Reply *handle_evaluate(const Call *call) {
    return call_library(call, qord_evaluate);
}
