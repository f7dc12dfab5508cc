/* Requests to a forge's API, on its agent's thread. They wait out its rate limits. */
#ifndef QORD_FORGE_API_H
#define QORD_FORGE_API_H

#include "forge/agent.h"

typedef enum {
    API_OK,
    API_MISSING, /* or hidden from the token */
    API_REFUSED, /* and would be again */
    API_LATER
} ApiOutcome;

typedef struct {
    ApiOutcome outcome;
    Buffer body;     /* the caller frees it */
    char cause[300]; /* unless it is API_OK; valid UTF-8 */
} ApiReply;

/* A file at the event's commit. */
ApiReply api_fetch(Agent *agent, const Event *event, const char *path, int64_t most_bytes);
/* Shortens the description to what forges take. The reply's body is empty. */
ApiReply api_post_status(Agent *agent, const Event *event, CommitStatus status);

#endif
