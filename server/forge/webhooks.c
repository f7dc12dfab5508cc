#include "forge/webhooks.h"

#include <stdlib.h>

#include "support/log.h"

static const struct {
    const Forge *forge;
    size_t settings_offset;
} forges[] = {{&forge_github, offsetof(Settings, github)},
              {&forge_gitlab, offsetof(Settings, gitlab)}};

enum { FORGE_COUNT = sizeof forges / sizeof *forges };

struct Webhooks {
    Agent agents[FORGE_COUNT];
    int count; /* those that run */
};

static bool configure(Agent *agent, const ForgeSettings *given) {
    const char *name = agent->forge->name;
    if (!given->secret_file || !given->token_file || !agent->settings->public_url)
        log_error("--%s-secret-file, --%s-token-file and --public-url go together", name, name);
    else if (!http_is_base_url(agent->api_url))
        log_error("--%s-api-url takes an http or https address with no user or query", name);
    else
        return secret_read(given->secret_file, agent->secret) &&
               secret_read(given->token_file, agent->token);
    return false;
}

Webhooks *webhooks_start(const Settings *settings, Store *store) {
    if (settings->public_url && !http_is_base_url(settings->public_url)) {
        log_error("--public-url takes an http or https address with no user or query");
        return NULL;
    }
    Webhooks *webhooks = calloc(1, sizeof *webhooks);
    if (!webhooks)
        log_error("out of memory");
    for (size_t i = 0; webhooks && i < FORGE_COUNT; i++) {
        const ForgeSettings *given =
            (const void *)((const char *)settings + forges[i].settings_offset);
        if (!given->secret_file && !given->token_file)
            continue;
        Agent *agent = &webhooks->agents[webhooks->count];
        *agent = (Agent){forges[i].forge, settings, store, given->api_url};
        if (!configure(agent, given) || !agent_start(agent)) {
            webhooks_stop(webhooks);
            return NULL;
        }
        webhooks->count++;
    }
    return webhooks;
}

void webhooks_stop(Webhooks *webhooks) {
    for (int i = 0; webhooks && i < webhooks->count; i++)
        agent_stop(&webhooks->agents[i]);
    free(webhooks);
}

Agent *webhooks_agent(Webhooks *webhooks, const Forge *forge) {
    for (int i = 0; i < webhooks->count; i++)
        if (webhooks->agents[i].forge == forge)
            return &webhooks->agents[i];
    return NULL;
}
