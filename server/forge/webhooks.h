/* Checks that the forges' events start. */
#ifndef QORD_FORGE_WEBHOOKS_H
#define QORD_FORGE_WEBHOOKS_H

#include "forge/agent.h"

typedef struct Webhooks Webhooks;

/* Starts an agent for each forge that has a secret, and it takes up the events that are waiting.
 * Logs why it fails. */
Webhooks *webhooks_start(const Settings *settings, Store *store);
/* Once no handler runs, and before the store closes. Takes NULL. */
void webhooks_stop(Webhooks *webhooks);

/* NULL for a forge that has no secret. */
Agent *webhooks_agent(Webhooks *webhooks, const Forge *forge);

#endif
