#include "io/interface.h"

#include "base/error.h"
#include "io/resolve.h"

#include <errno.h>
#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/route.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* In rising order of weight. A VPN may hold the default route, so being a real link counts more. */
enum rank {
    RANK_IPV4 = 1 << 0,
    RANK_HAS_GATEWAY = 1 << 1,
    RANK_HAS_DEFAULT_ROUTE = 1 << 2,
    RANK_NOT_TUNNEL = 1 << 3,
    RANK_NOT_FOR_GUESTS = 1 << 4,
    RANK_NOT_LOOPBACK = 1 << 5,
    RANK_USABLE = 1 << 6, /* it has a carrier, and the address is not link-local */
};

static const char *const GUEST_NAMES[] = {"docker", "br-",    "virbr",   "veth",  "cni",
                                          "cali",   "cilium", "flannel", "kube",  "lxc",
                                          "lxd",    "podman", "vboxnet", "vmnet", NULL};
static const char *const TUNNEL_NAMES[] = {"tun", "tap", "wg", "tailscale", "zt", NULL};
static const char *const TUNNEL_DRIVERS[] = {"tun", "wireguard", "vxlan", "geneve", NULL};
static const char *const GUEST_DRIVERS[] = {"bridge", "dummy", "openvswitch", NULL};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

/* Where the fields are in a routing table's lines. */
struct route_table {
    const char *path;
    size_t interface_field;
    size_t mask_field;
    size_t flags_field;
};

static void rank_by_routes(struct interface_list *list, const struct route_table *table, bool ipv4)
{
    FILE *file = fopen(table->path, "re");
    char line[256];
    while (file && fgets(line, sizeof line, file)) {
        char *fields[10] = {0};
        char *rest = NULL;
        for (size_t index = 0; index < ARRAY_LENGTH(fields); index++)
            fields[index] = strtok_r(index ? NULL : line, " \t\n", &rest);
        if (!fields[ARRAY_LENGTH(fields) - 1] ||
            !(strtoul(fields[table->flags_field], NULL, 16) & RTF_GATEWAY))
            continue;
        bool is_default = strtoul(fields[table->mask_field], NULL, 16) == 0;
        for (struct interface *each = list->all; each < list->all + list->count; each++)
            if (host_is_ipv4(&each->host) == ipv4 &&
                strcmp(each->name, fields[table->interface_field]) == 0)
                each->rank |= RANK_HAS_GATEWAY | RANK_NOT_FOR_GUESTS |
                              (is_default ? RANK_HAS_DEFAULT_ROUTE : 0);
    }
    if (file)
        (void)fclose(file);
}

/* A request that the driver does not know leaves its answer zero. */
static void ask_device(int descriptor, struct interface *interface, struct ethtool_drvinfo *driver)
{
    struct ifreq request = {0};
    memcpy(request.ifr_name, interface->name, sizeof request.ifr_name);
    if (ioctl(descriptor, SIOCGIFMTU, &request) == 0)
        interface->mtu_bytes = (uint32_t)request.ifr_mtu;
    request.ifr_data = (void *)driver;
    ioctl(descriptor, SIOCETHTOOL, &request);
    struct ethtool_cmd link = {.cmd = ETHTOOL_GSET};
    request.ifr_data = (void *)&link;
    ioctl(descriptor, SIOCETHTOOL, &request);
    /* The kernel's ethtool_cmd_speed() overflows an int when the speed is unknown. */
    uint32_t megabits = (uint32_t)link.speed_hi << 16 | link.speed;
    if (megabits != (uint32_t)SPEED_UNKNOWN)
        interface->bits_per_second = megabits * UINT64_C(1000000);
}

static struct interface describe(int descriptor, const struct ifaddrs *entry)
{
    struct interface interface = {.host = socket_address_read(entry->ifa_addr).host};
    (void)snprintf(interface.name, sizeof interface.name, "%s", entry->ifa_name);
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    ask_device(descriptor, &interface, &driver);
    bool tunnel = entry->ifa_flags & IFF_POINTOPOINT ||
                  starts_with_any(interface.name, TUNNEL_NAMES) ||
                  starts_with_any(driver.driver, TUNNEL_DRIVERS);
    /* A bridge that has a gateway is the host's own way out; the routes will show that. */
    bool for_guests = starts_with_any(interface.name, GUEST_NAMES) ||
                      starts_with_any(driver.driver, GUEST_DRIVERS);
    bool loopback = entry->ifa_flags & IFF_LOOPBACK;
    bool usable = entry->ifa_flags & IFF_RUNNING && !host_is_link_local(&interface.host);
    interface.rank = (host_is_ipv4(&interface.host) ? RANK_IPV4 : 0) |
                     (tunnel ? 0 : RANK_NOT_TUNNEL) | (for_guests ? 0 : RANK_NOT_FOR_GUESTS) |
                     (loopback ? 0 : RANK_NOT_LOOPBACK) | (usable ? RANK_USABLE : 0);
    return interface;
}

bool interface_is_usable(const struct interface *interface)
{
    return interface->rank & RANK_USABLE;
}

/* A link-local IPv6 address would need a scope, which names do not carry. */
static bool is_candidate(const struct ifaddrs *entry)
{
    if (!entry->ifa_addr || !(entry->ifa_flags & IFF_UP))
        return false;
    if (entry->ifa_addr->sa_family != AF_INET6)
        return entry->ifa_addr->sa_family == AF_INET;
    struct address address = socket_address_read(entry->ifa_addr);
    return !host_is_link_local(&address.host);
}

int interface_list_read(struct interface_list *list, struct sleet_error *error)
{
    struct ifaddrs *entries;
    if (getifaddrs(&entries) != 0)
        return error_set(error, SLEET_ERROR_SYSTEM, "cannot list the network interfaces: %s",
                         strerror(errno));
    size_t count = 0;
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        count += is_candidate(entry);
    *list = (struct interface_list){calloc(count + 1, sizeof *list->all), 0};
    int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    for (const struct ifaddrs *entry = entries; entry && list->all; entry = entry->ifa_next)
        if (is_candidate(entry))
            list->all[list->count++] = describe(descriptor, entry);
    if (descriptor >= 0)
        close(descriptor);
    freeifaddrs(entries);
    if (!list->all)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    rank_by_routes(list, &(struct route_table){"/proc/net/route", 0, 7, 3}, true);
    rank_by_routes(list, &(struct route_table){"/proc/net/ipv6_route", 9, 1, 8}, false);
    return SLEET_OK;
}
