/* Opens the sockets that an endpoint would, and looks at what the kernel gave. */
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/doctor/checks.h"
#include "cli/json_line.h"
#include "cli/units.h"
#include "io/interface.h"

/* A rank of Open MPI has one for messages and one for windows. */
enum { ENDPOINTS_PER_RANK = 2, SPARE_DESCRIPTORS = 128 };

static bool is_chosen(const struct placement *placement, const struct interface *interface)
{
    return identity_has_host(&placement->local.identity, &interface->host);
}

static void check_interface(struct findings *findings, const struct interface_list *list,
                            const struct interface *chosen, const struct placement *placement)
{
    char others[256] = "";
    const struct interface *rival = NULL;
    for (const struct interface *each = list->all; each < list->all + list->count; each++) {
        if (is_chosen(placement, each) || host_is_loopback(&each->host) ||
            strcmp(each->name, chosen->name) == 0)
            continue;
        size_t used = strlen(others);
        snprintf(others + used, sizeof others - used, "%s%s (%s)", used ? ", " : ", and not ",
                 each->name, host_text(&each->host).text);
        if (!placement->local.bound && each->rank == chosen->rank)
            rival = each;
    }
    struct address_text address = host_text(&chosen->host);
    findings->check = "interface";
    findings->figures =
        json_pack("{so ss}", "interface", json_any_text(chosen->name), "address", address.text);
    if (host_is_loopback(&chosen->host))
        found_fault(findings, LEVEL_WARNING,
                    "Sleet uses %s (%s), which no other host can reach\nFor work between hosts, "
                    "bring up an interface with an address, and name it in SLEET_INTERFACE",
                    chosen->name, address.text);
    else if (!interface_is_usable(chosen))
        found_fault(findings, LEVEL_PROBLEM,
                    "Sleet uses %s (%s), which has no carrier or only a link-local address\nCheck "
                    "its link with 'ip address show %s', or name another in SLEET_INTERFACE",
                    chosen->name, address.text, chosen->name);
    else if (rival)
        found_fault(findings, LEVEL_WARNING,
                    "Sleet uses %s (%s), but %s looks as good\nSet SLEET_INTERFACE to the one that "
                    "reaches the other hosts, or to %s,%s to use both",
                    chosen->name, address.text, rival->name, chosen->name, rival->name);
    else
        found_well(findings, "Sleet uses %s (%s)%s", chosen->name, address.text, others);
}

static void check_mtu(struct findings *findings, const struct interface *interface,
                      const struct config *config)
{
    unsigned mtu = interface->mtu_bytes;
    findings->check = "mtu";
    findings->figures =
        json_pack("{so si}", "interface", json_any_text(interface->name), "mtu_bytes", (int)mtu);
    if (mtu < LEAST_MTU_BYTES)
        found_fault(findings, LEVEL_PROBLEM,
                    "%s has an MTU of %u, and Sleet needs %d\nAs root: ip link set %s mtu 1500",
                    interface->name, mtu, LEAST_MTU_BYTES, interface->name);
    else if (config->mtu_bytes > mtu)
        found_fault(findings, LEVEL_WARNING,
                    "%s has an MTU of %u, which is less than SLEET_MTU\nUnset SLEET_MTU",
                    interface->name, mtu);
    else
        found_well(findings, "%s has an MTU of %u", interface->name, mtu);
}

/* A driver that does not answer gets the benefit of the doubt. */
static bool is_off(int descriptor, const struct interface *interface, uint32_t question)
{
    struct ethtool_value answer = {.cmd = question};
    struct ifreq request = {.ifr_data = (void *)&answer};
    memcpy(request.ifr_name, interface->name, sizeof request.ifr_name);
    return ioctl(descriptor, SIOCETHTOOL, &request) == 0 && !answer.data;
}

static void check_offloads(struct findings *findings, const struct interface *interface,
                           const struct udp *udp)
{
    const char *name = interface->name;
    int descriptor = udp->sockets[0].descriptor;
    findings->check = "offload";
    if (!udp->offload)
        found_fault(findings, LEVEL_WARNING,
                    "Offloads are turned off, so each packet costs a trip through the kernel\n"
                    "Unset SLEET_OFFLOAD");
    else if (!udp->sockets[0].segments)
        found_fault(findings, LEVEL_WARNING,
                    "This kernel cannot segment UDP, so each packet costs a trip through it\n"
                    "Use Linux 5.0 or later");
    else if (is_off(descriptor, interface, ETHTOOL_GTXCSUM))
        found_fault(findings, LEVEL_WARNING,
                    "%s computes no checksums, so the processor must, and older kernels refuse to "
                    "segment UDP\nAs root: ethtool -K %s tx on",
                    name, name);
    else if (is_off(descriptor, interface, ETHTOOL_GGRO))
        found_fault(findings, LEVEL_WARNING,
                    "%s does not merge arriving packets (GRO), which makes receiving cost more\n"
                    "As root: ethtool -K %s gro on",
                    name, name);
    else
        found_well(findings, "The kernel segments UDP, and %s has checksums and GRO", name);
}

static void check_buffer(struct findings *findings, const struct udp *udp, int option)
{
    int doubled = 0;
    getsockopt(udp->sockets[0].descriptor, SOL_SOCKET, option, &doubled,
               &(socklen_t){sizeof doubled});
    uint64_t bytes = (uint64_t)doubled / 2, wanted = udp->socket_buffer_bytes;
    const char *use = option == SO_RCVBUF ? "receive" : "send";
    findings->figures = json_pack("{ss sI}", "buffer", use, "bytes", (json_int_t)bytes);
    if (bytes >= wanted)
        found_well(findings, "A socket's %s buffer is %s", use, units_size(bytes).text);
    else
        found_fault(findings, LEVEL_WARNING,
                    "A socket's %s buffer is %s of the %s asked for, which limits bandwidth\n"
                    "As root: sysctl -w net.core.%cmem_max=%llu",
                    use, units_size(bytes).text, units_size(wanted).text,
                    option == SO_RCVBUF ? 'r' : 'w', (unsigned long long)wanted);
}

/* Each path has a socket, and may have a connected twin. */
static void check_descriptors(struct findings *findings, const struct config *config)
{
    unsigned long long wanted = 2 * config->paths * ENDPOINTS_PER_RANK + SPARE_DESCRIPTORS;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < wanted)
        found_fault(findings, LEVEL_WARNING,
                    "A process may open %llu files, and an MPI rank may need %llu\n"
                    "Raise that with 'ulimit -n %llu', or lower SLEET_PATHS",
                    (unsigned long long)limit.rlim_cur, wanted, wanted);
}

static void check_ports(struct findings *findings, const struct config *config)
{
    char text[32] = "", *rest;
    FILE *file = fopen("/proc/sys/net/ipv4/ip_local_port_range", "re");
    bool known = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    if (!known)
        return;
    unsigned long first = strtoul(text, &rest, 10), last = strtoul(rest, NULL, 10);
    unsigned long wanted = config->paths * ENDPOINTS_PER_RANK * sysconf(_SC_NPROCESSORS_ONLN);
    if (last + 1 - first < wanted)
        found_fault(findings, LEVEL_WARNING,
                    "Ports come from %lu-%lu, and a rank on each core needs %lu in all\n"
                    "Widen net.ipv4.ip_local_port_range, or lower SLEET_PATHS",
                    first, last, wanted);
    else
        found_well(findings, "Source ports, and the ports of MPI ranks, come from %lu-%lu", first,
                   last);
}

static void check_open_sockets(struct findings *findings, const struct config *config,
                               const struct placement *placement, const struct udp *udp)
{
    struct interface_list list = {0};
    interface_list_read(&list, NULL);
    for (const struct interface *each = list.all; each < list.all + list.count; each++) {
        if (!is_chosen(placement, each))
            continue;
        check_interface(findings, &list, each, placement);
        check_mtu(findings, each, config);
        check_offloads(findings, each, udp);
    }
    free(list.all);
    findings->check = "sockets";
    check_buffer(findings, udp, SO_RCVBUF);
    check_buffer(findings, udp, SO_SNDBUF);
    check_descriptors(findings, config);
    check_ports(findings, config);
}

bool check_host(struct findings *findings, const struct config *config)
{
    static struct udp udp;
    struct placement placement;
    struct sleet_error error;
    findings->check = "interface";
    if (placement_choose(config, &placement, &error) != SLEET_OK) {
        found_fault(findings, LEVEL_PROBLEM,
                    "Sleet has no address: %s\nBring an interface up, or correct SLEET_INTERFACE "
                    "and SLEET_LISTEN",
                    error.reason);
        return false;
    }
    findings->check = "sockets";
    if (udp_open(&udp, config, &placement, &error) != SLEET_OK) {
        found_fault(findings, LEVEL_PROBLEM,
                    "No endpoint can open: %s\nCheck SLEET_LISTEN, 'ulimit -n' and "
                    "net.ipv4.ip_local_port_range, or lower SLEET_PATHS",
                    error.reason);
        return false;
    }
    check_open_sockets(findings, config, &placement, &udp);
    udp_close(&udp);
    return true;
}
