#include "io/placement.h"

#include "base/error.h"
#include "base/quantity.h"
#include "io/interface.h"
#include "io/resolve.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

enum { ETHERNET_MTU_BYTES = 1500, LOOPBACK_MTU_BYTES = 65536 };

static const uint64_t USUAL_BITS_PER_SECOND = UINT64_C(10000000000);

/* What one entry of the `interface` option asks for: a name, or else a subnet. */
struct selector {
    const char *name;
    struct host network;
    unsigned prefix_bits;
};

static struct selector read_selector(const char *entry)
{
    struct selector selector = {.prefix_bits = HOST_BYTES * 8};
    char text[INET6_ADDRSTRLEN];
    size_t length = strcspn(entry, "/");
    (void)snprintf(text, sizeof text, "%.*s", (int)length, entry);
    struct in_addr ipv4;
    uint64_t most_bits = selector.prefix_bits;
    if (inet_pton(AF_INET, text, &ipv4) == 1) {
        selector.network = host_from_ipv4(&ipv4);
        most_bits = IPV4_BYTES * 8;
    } else if (inet_pton(AF_INET6, text, selector.network.bytes) != 1) {
        selector.name = entry;
    }
    uint64_t bits = most_bits;
    if (entry[length] && (!quantity_parse_count(entry + length + 1, &bits) || bits > most_bits))
        selector.name = entry;
    else
        selector.prefix_bits -= (unsigned)(most_bits - bits);
    return selector;
}

/* IPv4 is kept as a part of IPv6, but an IPv6 subnet is not meant to cover it. */
static bool selects(const struct selector *selector, const struct interface *interface)
{
    if (selector->name)
        return strcmp(interface->name, selector->name) == 0;
    return host_is_ipv4(&interface->host) == host_is_ipv4(&selector->network) &&
           host_common_prefix_bits(&interface->host, &selector->network) >= selector->prefix_bits;
}

/* With no selector, any will do. */
static const struct interface *best_match(const struct interface_list *list,
                                          const struct selector *selector)
{
    const struct interface *best = NULL;
    for (const struct interface *each = list->all; each < list->all + list->count; each++)
        if ((!selector || selects(selector, each)) && (!best || each->rank > best->rank))
            best = each;
    return best;
}

/* `interface` is NULL for an address that none lists, such as 127.0.0.2. */
static void add_host(struct placement *placement, const struct host *host,
                     const struct interface *interface)
{
    struct local_setup *local = &placement->local;
    local->identity.hosts[local->identity.host_count++] = *host;
    local->mtu_bytes =
        (uint32_t)max_u64(local->mtu_bytes, interface && interface->mtu_bytes ? interface->mtu_bytes
                                                                              : ETHERNET_MTU_BYTES);
    placement->link_bits_per_second += interface && interface->bits_per_second
                                           ? interface->bits_per_second
                                           : USUAL_BITS_PER_SECOND;
}

static int no_such_interface(const struct interface_list *list, const char *entry,
                             struct sleet_error *error)
{
    char names[128] = "";
    for (size_t index = 0; index < list->count; index++) {
        bool first = best_match(list, &(struct selector){.name = list->all[index].name}) ==
                     &list->all[index];
        size_t used = strlen(names);
        if (first)
            (void)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                           list->all[index].name);
    }
    return error_set(
        error, SLEET_ERROR_ADDRESS,
        "no interface that is up and has an address matches '%.48s'; this host has: %s", entry,
        *names ? names : "none");
}

static int add_listed(const struct config *config, const struct interface_list *list,
                      struct placement *placement, struct sleet_error *error)
{
    char entries[CONFIG_TEXT_BYTES];
    memcpy(entries, config->interface, sizeof entries);
    char *rest = NULL;
    for (char *entry = strtok_r(entries, ", \t", &rest); entry;
         entry = strtok_r(NULL, ", \t", &rest)) {
        struct selector selector = read_selector(entry);
        const struct interface *found = best_match(list, &selector);
        if (!found)
            return no_such_interface(list, entry, error);
        if (identity_has_host(&placement->local.identity, &found->host))
            continue;
        if (placement->local.identity.host_count == MAX_HOSTS)
            return error_set(error, SLEET_ERROR_LIMIT, "an endpoint can use at most %d interfaces",
                             MAX_HOSTS);
        add_host(placement, &found->host, found);
    }
    return placement->local.identity.host_count ? SLEET_OK
                                                : no_such_interface(list, config->interface, error);
}

static int add_hosts(const struct config *config, const struct identity *listen,
                     const struct interface_list *list, struct placement *placement,
                     struct sleet_error *error)
{
    const struct host *host = &listen->hosts[0];
    placement->local.bound = true;
    if (listen->host_count && !host_is_wildcard(host)) {
        if (!host_is_unicast(host))
            return error_set(error, SLEET_ERROR_ADDRESS,
                             "cannot listen on '%.100s': it is a multicast or broadcast address",
                             config->listen);
        add_host(placement, host,
                 best_match(list, &(struct selector){NULL, *host, HOST_BYTES * 8}));
        return SLEET_OK;
    }
    if (*config->interface)
        return add_listed(config, list, placement, error);
    placement->local.bound = false;
    placement->ipv4_only = listen->host_count && host_is_ipv4(host);
    struct selector any_ipv4 = {NULL, *host, (HOST_BYTES - IPV4_BYTES) * 8};
    const struct interface *best = best_match(list, placement->ipv4_only ? &any_ipv4 : NULL);
    if (!best)
        return error_set(error, SLEET_ERROR_ADDRESS,
                         "no network interface is up and has an address");
    add_host(placement, &best->host, best);
    return SLEET_OK;
}

int placement_choose(const struct config *config, struct placement *placement,
                     struct sleet_error *error)
{
    *placement = (struct placement){0};
    struct identity listen = {0};
    struct interface_list list;
    int status = *config->listen ? resolve_address(config->listen, &listen, error) : SLEET_OK;
    if (status == SLEET_OK)
        status = interface_list_read(&list, error);
    if (status != SLEET_OK)
        return status;
    status = add_hosts(config, &listen, &list, placement, error);
    const struct interface *loopback = best_match(&list, &(struct selector){.name = "lo"});
    struct local_setup *local = &placement->local;
    local->identity.port = listen.port;
    local->loopback_mtu_bytes =
        loopback && loopback->mtu_bytes ? loopback->mtu_bytes : LOOPBACK_MTU_BYTES;
    if (config->mtu_bytes) {
        local->mtu_bytes = (uint32_t)config->mtu_bytes;
        local->loopback_mtu_bytes = local->mtu_bytes;
    }
    free(list.all);
    return status;
}
