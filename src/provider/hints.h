/* What the provider offers, and whether that meets an application's hints. libfabric checks none
 * of them for us. */
#pragma once

#include <stdbool.h>

#include <sleet/sleet.h>

#include "provider/provider.h"

#define PROVIDER_MESSAGE_CAPS (FI_MSG | FI_TAGGED)
#define PROVIDER_MESSAGE_DIRECTIONS (FI_SEND | FI_RECV)
#define PROVIDER_MEMORY_CAPS (FI_RMA | FI_ATOMIC)
#define PROVIDER_TARGET_DIRECTIONS (FI_REMOTE_READ | FI_REMOTE_WRITE)
#define PROVIDER_MEMORY_DIRECTIONS (FI_READ | FI_WRITE | PROVIDER_TARGET_DIRECTIONS)
#define PROVIDER_DOMAIN_CAPS (FI_LOCAL_COMM | FI_REMOTE_COMM)
/* These cost something or change what a queue reports, so they are given only when named. */
#define PROVIDER_OPTIONAL_CAPS (FI_SOURCE | FI_SOURCE_ERR | FI_RMA_EVENT)
#define PROVIDER_TRANSMIT_CAPS \
    (PROVIDER_MESSAGE_CAPS | PROVIDER_MEMORY_CAPS | FI_SEND | FI_READ | FI_WRITE | FI_FENCE)
#define PROVIDER_RECEIVE_CAPS                                                              \
    (PROVIDER_MESSAGE_CAPS | PROVIDER_MEMORY_CAPS | FI_RECV | PROVIDER_TARGET_DIRECTIONS | \
     FI_DIRECTED_RECV | FI_MULTI_RECV | PROVIDER_OPTIONAL_CAPS)
#define PROVIDER_CAPS (PROVIDER_TRANSMIT_CAPS | PROVIDER_RECEIVE_CAPS | PROVIDER_DOMAIN_CAPS)

/* Every completion of Sleet's meets these: the peer's endpoint has taken all the bytes. */
#define PROVIDER_LEVELS_MET (FI_INJECT_COMPLETE | FI_TRANSMIT_COMPLETE | FI_DELIVERY_COMPLETE)

/* The flags that may be an endpoint's defaults. */
#define PROVIDER_TRANSMIT_FLAGS \
    (FI_COMPLETION | FI_INJECT | PROVIDER_LEVELS_MET | FI_MATCH_COMPLETE)
#define PROVIDER_RECEIVE_FLAGS (FI_COMPLETION | FI_MULTI_RECV | PROVIDER_LEVELS_MET)

extern const struct fi_info provider_offer;

/* The capabilities to grant to an application that asks for these. */
uint64_t provider_hints_grant_caps(uint64_t wanted);

/* The mr_mode for an application that has these capabilities and tolerates that mode. */
int provider_hints_grant_mr_mode(uint64_t caps, int tolerated);

/* The value of Sleet's `traffic-class` option; NULL for FI_TC_UNSPEC or an unknown class. */
const char *provider_hints_traffic_class(uint32_t tclass);

/* On failure, `why` names the first hint that cannot be met. Any attribute may be NULL. */
bool provider_hints_met(const struct fi_info *hints, struct sleet_error *why);

/* Writes a reason, and returns false. */
__attribute__((format(printf, 2, 3))) bool provider_hints_decline(struct sleet_error *why,
                                                                  const char *format, ...);
