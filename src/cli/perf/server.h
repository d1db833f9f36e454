/* Serves one client after another until it is interrupted. */
#pragma once

#include "cli/perf/protocol.h"

/* The most that a client may ask for. */
struct perf_limits {
    uint64_t message_bytes;
    uint64_t duration_ns;
};

/* Returns an enum exit_code. */
int perf_server_run(const sleet_options *options, const struct perf_limits *limits, bool json);
