#include "provider/address.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include "provider/provider.h"

size_t provider_address_bytes(uint32_t format)
{
    switch (format) {
    case FI_FORMAT_UNSPEC:
        return sizeof(struct sleet_name);
    case FI_SOCKADDR_IN:
        return sizeof(struct sockaddr_in);
    case FI_SOCKADDR_IN6:
        return sizeof(struct sockaddr_in6);
    default:
        return 0;
    }
}

uint32_t provider_address_settle_format(uint32_t format, const struct sleet_name *name)
{
    if (format != FI_SOCKADDR)
        return format;
    union provider_address address;
    return provider_address_from_name(FI_SOCKADDR_IN, name, &address) ? FI_SOCKADDR_IN
                                                                      : FI_SOCKADDR_IN6;
}

bool provider_address_join(const char *node, const char *service,
                           char text[PROVIDER_HOST_TEXT_BYTES])
{
    bool needs_brackets = node[0] != '[' && strchr(node, ':');
    int length = snprintf(text, PROVIDER_HOST_TEXT_BYTES, needs_brackets ? "[%s]:%s" : "%s:%s",
                          node, service ? service : "0");
    return length < PROVIDER_HOST_TEXT_BYTES;
}

static bool family_suits(sa_family_t family, uint32_t format)
{
    if (family == AF_INET)
        return format == FI_SOCKADDR || format == FI_SOCKADDR_IN;
    return family == AF_INET6 && (format == FI_SOCKADDR || format == FI_SOCKADDR_IN6);
}

bool provider_address_to_text(uint32_t format, const void *address, size_t bytes,
                              char text[PROVIDER_HOST_TEXT_BYTES])
{
    union provider_address aligned = {0};
    if (bytes > sizeof aligned)
        bytes = sizeof aligned;
    memcpy(&aligned, address, bytes);
    if (format == FI_FORMAT_UNSPEC)
        return bytes == sizeof aligned.name && sleet_name_format(&aligned.name, text) == SLEET_OK;

    char host[SLEET_ADDRESS_TEXT_BYTES];
    char port[sizeof "65535"];
    return family_suits(aligned.any.sa_family, format) &&
           getnameinfo(&aligned.any, (socklen_t)bytes, host, sizeof host, port, sizeof port,
                       NI_NUMERICHOST | NI_NUMERICSERV) == 0 &&
           provider_address_join(host, port, text);
}

bool provider_address_to_name(uint32_t format, const void *address, size_t bytes,
                              struct sleet_name *name)
{
    char text[PROVIDER_HOST_TEXT_BYTES];
    if (!provider_address_to_text(format, address, bytes, text))
        return false;
    if (format != FI_FORMAT_UNSPEC)
        return sleet_name_parse(text, name, NULL) == SLEET_OK;
    /* A name says more than its text does. */
    memcpy(name, address, sizeof *name);
    return true;
}

/* Takes apart, in place, what sleet_name_format() wrote. */
static bool parse_socket_address(char *text, int family, union provider_address *address)
{
    char *host = text;
    char *colon = strrchr(text, ':');
    *colon = '\0';
    if (host[0] == '[') {
        host++;
        colon[-1] = '\0';
    }
    struct addrinfo wanted = {
        .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
        .ai_family = family,
        .ai_socktype = SOCK_DGRAM,
    };
    struct addrinfo *found;
    if (getaddrinfo(host, colon + 1, &wanted, &found) != 0)
        return false;
    memcpy(address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

bool provider_address_from_name(uint32_t format, const struct sleet_name *name,
                                union provider_address *address)
{
    if (format == FI_FORMAT_UNSPEC) {
        address->name = *name;
        return true;
    }
    char text[SLEET_ADDRESS_TEXT_BYTES];
    return sleet_name_format(name, text) == SLEET_OK &&
           parse_socket_address(text, format == FI_SOCKADDR_IN ? AF_INET : AF_INET6, address);
}

int provider_address_copy_out(uint32_t format, const struct sleet_name *name, void *address,
                              size_t *bytes)
{
    union provider_address converted;
    if (!provider_address_from_name(format, name, &converted))
        return -FI_EADDRNOTAVAIL;
    size_t room = *bytes;
    *bytes = provider_address_bytes(format);
    if (room > 0)
        memcpy(address, &converted, min_u64(room, *bytes));
    return room < *bytes ? -FI_ETOOSMALL : 0;
}
