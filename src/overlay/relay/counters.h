/* The one table of a relay's counters, by stage. Their names are public, and appear in JSON. Each
 * counts packets unless it says otherwise. */
#pragma once

#include <stdint.h>

#define RELAY_COUNTER_TABLE(X)                                                                \
    X(input, packets, "Received")                                                             \
    X(input, bytes, "Their UDP payload, in bytes")                                            \
    X(input, vectors, "Passes through the pipeline")                                          \
    X(input, runs, "Runs of packets with one header")                                         \
    X(input, socket_drops, "Datagrams, or merged runs of them, that a full socket dropped")   \
    X(queue, marked, "Marked with ECN for waiting in a standing queue")                       \
    X(queue, dropped_late, "Waited too long in a standing queue")                             \
    X(parse, dropped_not_routed, "Had no segment-routing header")                             \
    X(parse, dropped_malformed, "Had bad lengths or addresses")                               \
    X(parse, dropped_too_long, "Had too many segments")                                       \
    X(parse, dropped_loop, "Had a segment twice")                                             \
    X(token, dropped_unknown_key, "Named the key of no tenant")                               \
    X(token, dropped_bad_token, "Had a wrong token")                                          \
    X(local, probes, "Were for the node itself")                                              \
    X(local, answered, "Were queries that a service answered")                                \
    X(local, registrations, "Made or renewed a registration")                                 \
    X(local, unproven, "Were registrations that misstated their source, as a first one does") \
    X(local, dropped_table_full, "Were registrations past the tenant's limit")                \
    X(names, expanded, "Had a binding replaced by its route")                                 \
    X(names, dropped_unknown_name, "Named no binding or function of their tenant")            \
    X(names, dropped_too_long, "Had no room for a binding's route")                           \
    X(names, dropped_loop, "Would have passed a segment twice with a binding's route")        \
    X(route, to_registered, "Were for a registered address")                                  \
    X(route, dropped_not_allowed, "Were for an address that the tenant may not go to")        \
    X(route, dropped_over_rate, "Were over the tenant's rate limit")                          \
    X(functions, calls, "Were given to a function")                                           \
    X(functions, dropped, "Were dropped by one")                                              \
    X(output, packets, "Forwarded")                                                           \
    X(output, bytes, "Their UDP payload, in bytes")                                           \
    X(output, bursts, "Runs of them handed to the kernel together")                           \
    X(output, dropped_unroutable, "Were for an address to which the host has no route")       \
    X(output, dropped_by_kernel, "Were too large for the link, or met a full queue")          \
    X(report, seen, "Reports sent because they were asked for")                               \
    X(report, refusals, "Reports sent of a refusal")                                          \
    X(report, withheld, "Reports and answers that a limit or the policy held back")

struct relay_counters {
#define RELAY_COUNTER_FIELD(stage, name, help) uint64_t stage##_##name;
    RELAY_COUNTER_TABLE(RELAY_COUNTER_FIELD)
#undef RELAY_COUNTER_FIELD
};
