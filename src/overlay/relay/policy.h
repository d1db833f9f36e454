/* Where a tenant's packets may be sent. */
#pragma once

#include "base/address.h"

enum { MAX_PREFIXES = 256 };

struct prefix {
    struct host network;
    uint8_t bits; /* of 128, so 96 more than an IPv4 prefix is written with */
};

/* With no prefixes it allows any ordinary unicast address. Link-local and loopback addresses need a
 * prefix that lies within their range, so that 0.0.0.0/0 does not open them by accident. */
struct policy {
    struct prefix *prefixes;
    size_t count;
};

/* Reads "10.0.0.0/8", "2001:db8::/32" or one address. Returns NULL, or what is wrong. */
const char *prefix_parse(const char *text, struct prefix *prefix);

/* A relay that listens on loopback may, by default, send there. */
bool policy_allows(const struct policy *policy, const struct host *host, bool on_loopback);
