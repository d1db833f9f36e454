/* Serves clients until it is interrupted. */
#pragma once

#include "cli/perf/protocol.h"

struct perf_service {
    uint64_t max_message_bytes;
    uint64_t max_duration_ns;
    uint64_t max_clients;     /* of one tenant, at once */
    const char *tenants_file; /* or NULL */
    bool json;
};

/* Returns an enum exit_code. */
int perf_server_run(const sleet_options *options, const struct perf_service *service);
