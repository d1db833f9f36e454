/* The doctor's checks. Only check_peer() sends anything. */
#pragma once

#include "base/config.h"
#include "cli/doctor/echo.h"
#include "cli/doctor/findings.h"

/* The least MTU of IPv6, and the size of Sleet's first packets. */
enum { LEAST_MTU_BYTES = 1280 };

/* Interfaces, MTU, offloads and socket limits. Returns false if no endpoint could open. */
bool check_host(struct findings *findings, const struct config *config);

void check_provider(struct findings *findings);
void check_mpi(struct findings *findings);

void check_peer(struct findings *findings, struct echo_sockets *sockets, const struct address *peer,
                uint64_t patience_ns);
