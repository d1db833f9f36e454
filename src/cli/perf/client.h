/* Runs one test against a server. */
#pragma once

#include "cli/perf/protocol.h"

/* Returns an enum exit_code. */
int perf_client_run(sleet_options *options, const struct sleet_name *server,
                    const struct perf_plan *plan, bool json);
