/* What a tour of the paths to a peer means. */
#include <stdio.h>

#include "cli/doctor/checks.h"
#include "cli/doctor/tour.h"

#define OPEN_THE_RANGE \
    "Let UDP pass between the hosts, from and to all of net.ipv4.ip_local_port_range"

static const struct wording {
    const char *key, *way;
} wordings[DIRECTIONS] = {
    [TO_LISTENING_PORT] = {"to_listening_port", "to the peer's listening port"},
    [TO_SIDE_PORT] = {"to_rank_port", "to the peer's other ports"},
    [FROM_PEER] = {"from_peer", "from the peer to this host"},
};

struct tally {
    int tried, passed;
    int narrow; /* passed, but not at the full size */
    uint32_t least_mtu_bytes;
};

static struct tally count_trials(const struct tour *tour, enum direction direction)
{
    struct tally tally = {.tried = tour->trial_counts[direction], .least_mtu_bytes = UINT32_MAX};
    for (int socket = 0; socket < tally.tried; socket++) {
        uint32_t bytes = tour->trials[direction][socket].passed_bytes;
        if (!bytes)
            continue;
        tally.passed++;
        tally.narrow += bytes < tour->top_bytes;
        tally.least_mtu_bytes =
            (uint32_t)min_u64(tally.least_mtu_bytes, bytes + tour_header_bytes(tour));
    }
    return tally;
}

static void judge_ports(struct findings *findings, const struct wording *wording,
                        struct tally tally)
{
    findings->figures = json_pack("{ss si si}", "direction", wording->key, "ports_tried",
                                  tally.tried, "ports_passed", tally.passed);
    if (!tally.passed)
        found_fault(findings, LEVEL_PROBLEM,
                    "UDP does not pass %s, which MPI jobs need\n" OPEN_THE_RANGE, wording->way);
    else if (tally.passed < tally.tried)
        found_fault(findings, LEVEL_WARNING,
                    "UDP passes %s from only %d of %d source ports. Sleet will avoid the "
                    "others\n" OPEN_THE_RANGE
                    ". If it already may, one of the network's paths drops everything: look for a "
                    "dead link or spine",
                    wording->way, tally.passed, tally.tried);
    else
        found_well(findings, "UDP passes %s from all %d source ports", wording->way, tally.tried);
}

static void judge_path_mtu(struct findings *findings, const struct tour *tour,
                           enum direction direction)
{
    struct tally tally = count_trials(tour, direction);
    if (!tally.passed)
        return;
    const char *way = direction == FROM_PEER ? "from the peer" : "to the peer";
    unsigned least = tally.least_mtu_bytes, full = tour->top_bytes + tour_header_bytes(tour);
    findings->figures = json_pack("{ss si si}", "direction", wordings[direction].key, "mtu_bytes",
                                  (int)least, "narrow_paths", tally.narrow);
    if (tally.narrow)
        found_fault(findings, least < LEAST_MTU_BYTES ? LEVEL_PROBLEM : LEVEL_WARNING,
                    "%d of %d paths %s drop packets of %u bytes, and the narrowest carries %u\n"
                    "Raise the MTU of the switch or tunnel between the hosts to %u%s",
                    tally.narrow, tally.passed, way, full, least, full,
                    least < LEAST_MTU_BYTES ? "; Sleet needs 1280"
                                            : ", or set SLEET_MTU to the narrowest");
    else
        found_well(findings, "Every path %s carries packets of %u bytes", way, full);
}

static void judge_mtus(struct findings *findings, const struct tour *tour)
{
    findings->check = "path-mtu";
    judge_path_mtu(findings, tour, TO_LISTENING_PORT);
    judge_path_mtu(findings, tour, FROM_PEER);
    unsigned ours = echo_mtu_bytes(tour->sockets, &tour->peer.host);
    if (ours != tour->greeting.mtu_bytes)
        found_fault(findings, LEVEL_WARNING,
                    "This host's MTU is %u and the peer's is %u, so only the smaller is of use\n"
                    "Give both interfaces the same MTU",
                    ours, tour->greeting.mtu_bytes);
}

/* MPI ranks call each other at the addresses that Sleet chose, and not at those that were typed. */
static void judge_addresses(struct findings *findings, const struct tour *tour)
{
    const struct host *ours = &tour->sockets->local.identity.hosts[0];
    const struct echo *told = &tour->greeting;
    findings->check = "address";
    if (host_is_loopback(&tour->peer.host))
        return;
    if (!host_equals(&told->own_host, &tour->peer.host))
        found_fault(findings, LEVEL_WARNING,
                    "The peer was reached at %s, but its MPI ranks would give out %s\nCheck that "
                    "address too, or set SLEET_INTERFACE there. Through NAT, use a relay",
                    host_text(&tour->peer.host).text, host_text(&told->own_host).text);
    if (!host_equals(&told->caller, ours))
        found_fault(findings, LEVEL_WARNING,
                    "The peer sees this host as %s, but MPI ranks here would give out %s\nSet "
                    "SLEET_INTERFACE to the interface that reaches it. Through NAT, use a relay",
                    host_text(&told->caller).text, host_text(ours).text);
}

static void judge_silence(struct findings *findings, const struct tour *tour)
{
    struct address_text peer = address_text(&tour->peer);
    if (tour->send_error)
        found_fault(findings, LEVEL_PROBLEM,
                    "Nothing can be sent to %s: %s\nCheck the address, this host's routes and "
                    "firewall, and SLEET_INTERFACE",
                    peer.text, strerror(tour->send_error));
    else
        found_fault(findings, LEVEL_PROBLEM,
                    "Nothing answers at %s\nOn the peer, run 'sleet doctor --server --listen :%u', "
                    "with this host's --key-file or else with --insecure. If it then prints 'Heard "
                    "from', UDP is blocked on the way back. If not, let UDP in to that port",
                    peer.text, tour->peer.port);
}

void check_peer(struct findings *findings, struct echo_sockets *sockets, const struct address *peer,
                uint64_t patience_ns)
{
    struct tour tour = {.sockets = sockets, .peer = *peer, .patience_ns = patience_ns};
    tour_run(&tour);
    findings->check = "udp";
    switch (tour.kind) {
    case PEER_SILENT:
        judge_silence(findings, &tour);
        break;
    case PEER_LOST:
        found_fault(findings, LEVEL_PROBLEM,
                    "%s answered at first, and then stopped\nSee that it still runs, or give a "
                    "longer --wait",
                    address_text(peer).text);
        break;
    case PEER_ENDPOINT:
        judge_ports(findings, &(struct wording){"round_trip", "to the peer's endpoint and back"},
                    count_trials(&tour, TO_LISTENING_PORT));
        found_fault(findings, LEVEL_WARNING,
                    "An endpoint cannot show the peer's own source ports, nor the path MTU\n"
                    "For those, run 'sleet doctor --server' on the peer");
        break;
    case PEER_DOCTOR:
        for (enum direction direction = 0; direction < DIRECTIONS; direction++)
            judge_ports(findings, &wordings[direction], count_trials(&tour, direction));
        judge_mtus(findings, &tour);
        judge_addresses(findings, &tour);
        break;
    }
}
