/* Choosing addresses on hosts that exist only as tables: no socket is bound, and nothing is sent.
 */
#include "io/placement.h"

#include "io/resolve.h"
#include "testing.h"

#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>

enum { WORKING = IFF_UP | IFF_RUNNING, MOST_DEVICES = 12 };

struct device {
    const char *name;
    const char *host;
    const char *driver;
    unsigned flags;
    int mtu_bytes;
};

#define LOOPBACK                                             \
    {                                                        \
        "lo", "127.0.0.1", "", WORKING | IFF_LOOPBACK, 65536 \
    }
#define ETHERNET(name, host)               \
    {                                      \
        name, host, "ixgbe", WORKING, 1500 \
    }
#define DEFAULT_ROUTE(name) name "\t00000000\t010200C0\t0003\t0\t0\t0\t00000000\t0\t0\t0\n"

static const struct device *devices;
static const char *routes;
static struct placement placement;
static struct sleet_error error;

int __wrap_getifaddrs(struct ifaddrs **first);
void __wrap_freeifaddrs(struct ifaddrs *first);
int __wrap_ioctl(int descriptor, unsigned long request, struct ifreq *question);
FILE *__wrap_fopen(const char *path, const char *mode);

int __wrap_getifaddrs(struct ifaddrs **first)
{
    static struct ifaddrs entries[MOST_DEVICES];
    static union socket_address addresses[MOST_DEVICES];
    for (size_t index = 0; devices[index].name; index++) {
        struct address address = {host_from_text(devices[index].host), 0};
        socket_address_from(&addresses[index], host_is_ipv4(&address.host) ? AF_INET : AF_INET6,
                            &address);
        entries[index] =
            (struct ifaddrs){.ifa_next = devices[index + 1].name ? &entries[index + 1] : NULL,
                             .ifa_name = (char *)devices[index].name,
                             .ifa_flags = devices[index].flags,
                             .ifa_addr = &addresses[index].any};
    }
    *first = entries;
    return 0;
}

void __wrap_freeifaddrs(struct ifaddrs *first)
{
    assert_non_null(first);
}

int __wrap_ioctl(int descriptor, unsigned long request, struct ifreq *question)
{
    (void)descriptor;
    const struct device *device = devices;
    while (strcmp(device->name, question->ifr_name) != 0)
        device++;
    if (request == SIOCGIFMTU) {
        question->ifr_mtu = device->mtu_bytes;
        return device->mtu_bytes ? 0 : -1;
    }
    struct ethtool_drvinfo *driver = (void *)question->ifr_data;
    if (*(const uint32_t *)(void *)question->ifr_data != ETHTOOL_GDRVINFO)
        return -1;
    snprintf(driver->driver, sizeof driver->driver, "%s", device->driver);
    return 0;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
    return routes && strcmp(path, "/proc/net/route") == 0
               ? fmemopen((void *)routes, strlen(routes), mode)
               : NULL;
}

static int choose(const char *listen, const char *interface)
{
    struct config config;
    config_init(&config);
    assert_int_equal(config_set(&config, "listen", listen, NULL), SLEET_OK);
    assert_int_equal(config_set(&config, "interface", interface, NULL), SLEET_OK);
    return placement_choose(&config, &placement, &error);
}

static void assert_chooses(const char *listen, const char *interface, size_t count,
                           const char *last)
{
    assert_int_equal(choose(listen, interface), SLEET_OK);
    assert_int_equal(placement.local.identity.host_count, count);
    assert_host(&placement.local.identity.hosts[count - 1], last);
}

static void use_a_busy_host(void)
{
    static const struct device BUSY[] = {
        LOOPBACK,
        {"docker0", "172.17.0.1", "bridge", WORKING, 1500},
        {"corp", "10.8.0.2", "wireguard", WORKING, 1420},
        {"unplugged", "203.0.113.1", "ixgbe", IFF_UP, 1500},
        {"down", "203.0.113.2", "ixgbe", 0, 1500},
        ETHERNET("eth0", "fe80::1"),
        ETHERNET("eth0", "2001:db8::1"),
        ETHERNET("eth0", "192.0.2.1"),
        {"eth1", "198.51.100.1", "mlx5_core", WORKING, 9000},
        {0},
    };
    devices = BUSY;
    routes = NULL;
}

CASE(placement_choose__passes_over_bridges_tunnels_and_dead_links)
{
    use_a_busy_host();
    assert_chooses("", "", 1, "192.0.2.1");
    assert_false(placement.local.bound);
    routes = DEFAULT_ROUTE("corp");
    assert_chooses("", "", 1, "192.0.2.1");
    routes = DEFAULT_ROUTE("eth1");
    assert_chooses("", "", 1, "198.51.100.1");
    assert_int_equal(placement.local.mtu_bytes, 9000);
}

CASE(placement_choose__a_bridge_with_the_gateway_is_the_way_out)
{
    static const struct device BRIDGED[] = {LOOPBACK,
                                            {"virbr0", "192.168.122.1", "bridge", WORKING, 1500},
                                            {"br0", "192.0.2.1", "bridge", WORKING, 1500},
                                            {0}};
    devices = BRIDGED;
    routes = DEFAULT_ROUTE("br0");
    assert_chooses("", "", 1, "192.0.2.1");
}

CASE(placement_choose__ipv6_comes_before_loopback_unless_told_ipv4)
{
    static const struct device IPV6_ONLY[] = {LOOPBACK, ETHERNET("eth0", "2001:db8::1"), {0}};
    devices = IPV6_ONLY;
    routes = NULL;
    assert_chooses(":7", "", 1, "2001:db8::1");
    assert_int_equal(placement.local.identity.port, 7);
    assert_chooses("0.0.0.0:7", "", 1, "127.0.0.1");
    assert_true(placement.ipv4_only);
}

CASE(placement_choose__a_loopback_that_does_not_tell_its_mtu)
{
    static const struct device MUTE[] = {{"lo", "127.0.0.1", "", WORKING | IFF_LOOPBACK, 0}, {0}};
    devices = MUTE;
    assert_chooses("", "", 1, "127.0.0.1");
    assert_true(placement.local.loopback_mtu_bytes >= 1500);
}

CASE(placement_choose__by_name_address_or_subnet)
{
    use_a_busy_host();
    assert_chooses("", "docker0", 1, "172.17.0.1");
    assert_true(placement.local.bound);
    assert_chooses("", "2001:db8::1", 1, "2001:db8::1");
    assert_chooses("", "198.51.0.0/16", 1, "198.51.100.1");
    assert_chooses("", "::/0", 1, "2001:db8::1");
    assert_chooses("", "eth0, eth1", 2, "198.51.100.1");
    assert_chooses("", "eth0,eth1,lo,corp,192.0.2.1", 4, "10.8.0.2");
    assert_chooses("127.0.0.2:7", "eth0", 1, "127.0.0.2");
}

CASE(placement_choose__each_mistake_is_named)
{
    use_a_busy_host();
    static const char *const UNKNOWN[] = {"eth9",         "down",       ",",
                                          "192.0.2.0/33", "192.0.2.0/", "198.51.101.0/24"};
    for (size_t index = 0; index < ARRAY_LENGTH(UNKNOWN); index++) {
        assert_int_equal(choose("", UNKNOWN[index]), SLEET_ERROR_ADDRESS);
        assert_contains(error.reason, UNKNOWN[index]);
        assert_contains(error.reason, "this host has: lo, docker0, corp, unplugged, eth0, eth1");
    }
    assert_int_equal(choose("", "eth0,eth1,lo,corp,docker0"), SLEET_ERROR_LIMIT);
    assert_int_equal(choose("224.0.0.1:7", ""), SLEET_ERROR_ADDRESS);
    assert_contains(error.reason, "multicast");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placement_choose__passes_over_bridges_tunnels_and_dead_links),
        cmocka_unit_test(placement_choose__a_bridge_with_the_gateway_is_the_way_out),
        cmocka_unit_test(placement_choose__ipv6_comes_before_loopback_unless_told_ipv4),
        cmocka_unit_test(placement_choose__a_loopback_that_does_not_tell_its_mtu),
        cmocka_unit_test(placement_choose__by_name_address_or_subnet),
        cmocka_unit_test(placement_choose__each_mistake_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
