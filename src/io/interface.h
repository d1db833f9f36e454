/* The host's network interfaces, and how likely it is that peers can reach each. */
#pragma once

#include "base/address.h"
#include "sleet/sleet.h"

#include <net/if.h>

/* One address of an interface that is up. */
struct interface {
    char name[IF_NAMESIZE];
    struct host host;
    uint32_t mtu_bytes;
    uint64_t bits_per_second; /* 0 if the driver does not say */
    unsigned rank;            /* higher is more likely to be reachable */
};

struct interface_list {
    struct interface *all; /* to free() */
    size_t count;
};

/* Whether it has a carrier, and an address that is not link-local. */
bool interface_is_usable(const struct interface *interface);

int interface_list_read(struct interface_list *list, struct sleet_error *error);
