#include "http/access.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "support/log.h"

bool access_init(Access *access, const Settings *settings, bool is_loopback) {
    /* A page that has turned its own name into our address still has no token. */
    *access = (Access){settings, .checks_host = is_loopback || !settings->token_file ||
                                                settings->allowed_hosts};
    if (settings->token_file && settings->no_tokens) {
        log_error("give --token-file or --no-tokens, not both");
        return false;
    }
    if (settings->token_file)
        return tokens_load(&access->tokens, settings->token_file);
    if (!is_loopback && !settings->no_tokens)
        log_error("%s is not a loopback address, so others can reach it: give --token-file, or "
                  "--no-tokens to let them all in",
                  settings->listen);
    return is_loopback || settings->no_tokens;
}

void access_free(Access *access) {
    tokens_free(&access->tokens);
}

static bool is_name(const char *host, size_t length, const char *name) {
    return strncasecmp(host, name, length) == 0 && strcspn(name, ":, ") == length;
}

static bool is_in_list(const char *host, size_t length, const char *list) {
    while (list && *(list += strspn(list, ", "))) {
        if (is_name(host, length, list) || is_name("*", 1, list))
            return true;
        list += strcspn(list, ", ");
    }
    return false;
}

/* Only a name can be made to lead here by someone else's DNS, so an address always passes. */
static bool is_our_host(const Settings *settings, const char *host) {
    char name[INET_ADDRSTRLEN] = "";
    struct in_addr address;
    size_t length = strcspn(host, ":");
    if (length < sizeof name)
        memcpy(name, host, length);
    return host[0] == '[' || inet_pton(AF_INET, name, &address) == 1 ||
           is_name(host, length, "localhost") || is_name(host, length, settings->listen) ||
           is_in_list(host, length, settings->allowed_hosts);
}

/* Either scheme will do, since a proxy may have ended TLS. */
static bool is_same_origin(const char *origin, const char *host) {
    const char *authority = strstr(origin, "://");
    return host && authority && strcasecmp(authority + strlen("://"), host) == 0;
}

/* A browser sends no Origin for an image or a script, but it does say whose page asks. Following a
 * link is harmless, since the page that held it sees nothing of the reply. */
static bool is_from_another_site(const Request *request, const char *host) {
    const char *origin = request_header(request, MHD_HTTP_HEADER_ORIGIN);
    if (origin)
        return !is_same_origin(origin, host);
    const char *site = request_header(request, "Sec-Fetch-Site");
    if (!site || strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0)
        return false;
    const char *destination = request_header(request, "Sec-Fetch-Dest");
    return !destination || strcmp(destination, "document") != 0;
}

static const Reply *check_token(const Access *access, const Route *route, const Request *request) {
    static const char scheme[] = "Bearer ";
    const char *header = request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return problem_unauthorized("send a token, as `Authorization: Bearer TOKEN`");
    const char *token = header + strlen(scheme);
    token += strspn(token, " ");
    size_t length = strlen(token);
    while (length > 0 && strchr(" \t", token[length - 1])) /* libmicrohttpd leaves these on */
        length--;
    Right right = tokens_right(&access->tokens, (QordText){token, length});
    if (right == RIGHT_NONE)
        return problem_unauthorized("the token is not one of this daemon's");
    if (right == RIGHT_READ && strcmp(route->method, MHD_HTTP_METHOD_GET) != 0)
        return problem_new(MHD_HTTP_FORBIDDEN, "the token is read-only, which allows GET and HEAD");
    return NULL;
}

const Reply *access_check(const Access *access, const Route *route, const Request *request) {
    const char *host = request_header(request, MHD_HTTP_HEADER_HOST);
    if (host && access->checks_host && !is_our_host(access->settings, host))
        return problem_new(
            MHD_HTTP_FORBIDDEN,
            "the daemon does not answer to the name in `Host`; --allowed-hosts adds names");
    if (is_from_another_site(request, host))
        return problem_new(MHD_HTTP_FORBIDDEN,
                           "the request comes from a web page of another origin");
    if (!route || route->is_public || !access->settings->token_file)
        return NULL;
    return check_token(access, route, request);
}
