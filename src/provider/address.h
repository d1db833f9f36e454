/* Addresses as applications see them. FI_FORMAT_UNSPEC is a struct sleet_name; the others are
 * socket addresses. An address from the application need not be aligned. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <sleet/sleet.h>

/* The longest host name, two brackets, a colon, a port and a terminator. */
enum { PROVIDER_HOST_TEXT_BYTES = 272 };

union provider_address {
    struct sleet_name name;
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

/* 0 for a format that we do not speak, and for FI_SOCKADDR, which has no one size. */
size_t provider_address_bytes(uint32_t format);

/* Turns FI_SOCKADDR into the format of this name's family, and leaves other formats alone. */
uint32_t provider_address_settle_format(uint32_t format, const struct sleet_name *name);

/* Writes "NODE:SERVICE", with brackets around an IPv6 address, and port 0 for a NULL service. */
bool provider_address_join(const char *node, const char *service,
                           char text[PROVIDER_HOST_TEXT_BYTES]);

/* These two fail if the `bytes` at `address` are not an address of this format. */
bool provider_address_to_text(uint32_t format, const void *address, size_t bytes,
                              char text[PROVIDER_HOST_TEXT_BYTES]);
bool provider_address_to_name(uint32_t format, const void *address, size_t bytes,
                              struct sleet_name *name);

/* Fails if the format is of another family than the name. */
bool provider_address_from_name(uint32_t format, const struct sleet_name *name,
                                union provider_address *address);

/* Copies as much as fits in `*bytes`, and sets that to the full size. Returns -FI_ETOOSMALL if the
 * copy was cut short. */
int provider_address_copy_out(uint32_t format, const struct sleet_name *name, void *address,
                              size_t *bytes);
