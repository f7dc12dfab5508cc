#include "routes/call.h"

const Reply *handle_import(const Call *call) {
    return call_library(call, qord_import);
}
