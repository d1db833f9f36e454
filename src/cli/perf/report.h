/* What the client prints: a row each second and a summary, as text or as JSON. */
#pragma once

#include "cli/perf/load.h"

/* The endpoint's counters that a report is built on. */
struct report_counters {
    uint64_t wire_bytes_sent, wire_bytes_received;
    uint64_t packets_sent, packets_resent, packets_resent_needlessly, packets_lost, packets_marked;
    uint64_t socket_drops, peer_socket_drops;
};

/* One moment of a test. Rows and the summary describe what happened between two. */
struct report_mark {
    uint64_t time_ns;
    struct report_counters counters;
    struct sleet_peer_status server;
};

struct report {
    const struct load *load;
    const char *server_address;
    bool json;
    struct report_mark start, last_row;
};

/* The least and the most that the network lost. Sockets count a merged run as one drop, so
 * unless they dropped nothing, only a range is known. */
struct loss_range {
    uint64_t least, most;
};

struct loss_range report_network_loss(uint64_t packets_lost, uint64_t socket_drops);

/* Starts the clock. */
void report_start(struct report *report, const struct load *load, const char *server_address,
                  bool json);
/* Describes the load's `interval`, which the caller then clears. */
void report_row(struct report *report);
void report_summary(const struct report *report, const struct perf_result *result,
                    bool interrupted);
