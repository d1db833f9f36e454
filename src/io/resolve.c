#include "io/resolve.h"

#include "base/error.h"
#include "base/quantity.h"

#include <netdb.h>

socklen_t socket_address_from(union socket_address *result, int family,
                              const struct address *address)
{
    if (family == AF_INET) {
        result->ipv4 =
            (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(address->port)};
        memcpy(&result->ipv4.sin_addr, &address->host.bytes[HOST_BYTES - IPV4_BYTES], IPV4_BYTES);
        return sizeof result->ipv4;
    }
    result->ipv6 =
        (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(address->port)};
    memcpy(&result->ipv6.sin6_addr, address->host.bytes, HOST_BYTES);
    return sizeof result->ipv6;
}

struct address socket_address_read(const struct sockaddr *source)
{
    union socket_address copy;
    if (source->sa_family == AF_INET) {
        memcpy(&copy, source, sizeof copy.ipv4);
        return (struct address){host_from_ipv4(&copy.ipv4.sin_addr), ntohs(copy.ipv4.sin_port)};
    }
    memcpy(&copy, source, sizeof copy.ipv6);
    struct address address = {.port = ntohs(copy.ipv6.sin6_port)};
    memcpy(address.host.bytes, &copy.ipv6.sin6_addr, HOST_BYTES);
    return address;
}

static void add_hosts(struct identity *identity, const struct addrinfo *results, int family)
{
    for (; results && identity->host_count < MAX_HOSTS; results = results->ai_next) {
        if (results->ai_family != family)
            continue;
        struct host host = socket_address_read(results->ai_addr).host;
        bool needs_scope = !host_is_ipv4(&host) && host_is_link_local(&host);
        if (!needs_scope && !identity_has_host(identity, &host))
            identity->hosts[identity->host_count++] = host;
    }
}

static int resolve_host(const char *host, struct identity *identity, struct sleet_error *error)
{
    struct addrinfo *results;
    int failure = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_DGRAM}, &results);
    if (failure)
        return error_set(error, failure == EAI_MEMORY ? SLEET_ERROR_NO_MEMORY : SLEET_ERROR_ADDRESS,
                         "cannot resolve '%.100s': %s", host, gai_strerror(failure));
    add_hosts(identity, results, AF_INET);
    add_hosts(identity, results, AF_INET6);
    freeaddrinfo(results);
    if (!identity->host_count)
        return error_set(error, SLEET_ERROR_ADDRESS,
                         "'%.100s' is a link-local IPv6 address; use a routable one", host);
    return SLEET_OK;
}

bool address_text_has_port(const char *text)
{
    const char *colon = strrchr(text, ':');
    return colon && !strchr(colon, ']');
}

int resolve_address(const char *text, struct identity *identity, struct sleet_error *error)
{
    *identity = (struct identity){0};
    text += strspn(text, " \t");
    if (strstr(text, "://"))
        return error_set(error, SLEET_ERROR_ADDRESS,
                         "write address '%.100s' as HOST:PORT, without a scheme", text);
    if (!address_text_has_port(text))
        return error_set(error, SLEET_ERROR_ADDRESS,
                         "address '%.100s' has no port; write HOST:PORT", text);
    const char *start = text, *colon = strrchr(text, ':');
    size_t length = (size_t)(colon - text);
    if (length >= 2 && text[0] == '[' && colon[-1] == ']') {
        start++;
        length -= 2;
    } else if (memchr(text, ':', length)) {
        return error_set(error, SLEET_ERROR_ADDRESS,
                         "address '%.100s' needs brackets; write IPv6 as [ADDRESS]:PORT", text);
    }
    uint64_t port;
    if (strchr(colon, '.') || !quantity_parse_count(colon + 1, &port) || port > UINT16_MAX)
        return error_set(error, SLEET_ERROR_ADDRESS,
                         "the port in '%.100s' must be a number up to 65535", text);
    identity->port = (uint16_t)port;
    char host[256] = {0};
    if (length >= sizeof host)
        return error_set(error, SLEET_ERROR_ADDRESS, "a host name is at most %zu characters long",
                         sizeof host - 1);
    memcpy(host, start, length);
    return length ? resolve_host(host, identity, error) : SLEET_OK;
}
