/* Addresses from text, and to and from the kernel's form. */
#pragma once

#include "base/address.h"
#include "sleet/sleet.h"

#include <netinet/in.h>

union socket_address {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

/* Whether there is anything in the port's place, so that a default is not needed. */
bool address_text_has_port(const char *text);

/* Reads "HOST:PORT" or "[IPV6]:PORT". ":PORT" gives no host. IPv4 hosts come first. */
int resolve_address(const char *text, struct identity *identity, struct sleet_error *error);

/* For a socket of `family`; an IPv6 socket takes IPv4 addresses in mapped form. Returns its size.
 */
socklen_t socket_address_from(union socket_address *result, int family,
                              const struct address *address);

/* The family must be IPv4 or IPv6. */
struct address socket_address_read(const struct sockaddr *source);
