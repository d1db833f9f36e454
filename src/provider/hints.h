/* What the provider offers, and whether that meets an application's hints. libfabric checks none
 * of them for us. */
#pragma once

#include <stdbool.h>

#include <sleet/sleet.h>

#include "provider/provider.h"

#define PROVIDER_KIND_CAPS (FI_MSG | FI_TAGGED)
#define PROVIDER_DIRECTION_CAPS (FI_SEND | FI_RECV)
#define PROVIDER_DOMAIN_CAPS (FI_LOCAL_COMM | FI_REMOTE_COMM)
#define PROVIDER_TRANSMIT_CAPS (PROVIDER_KIND_CAPS | FI_SEND)
#define PROVIDER_RECEIVE_CAPS (PROVIDER_KIND_CAPS | FI_RECV | FI_DIRECTED_RECV)
#define PROVIDER_CAPS (PROVIDER_TRANSMIT_CAPS | PROVIDER_RECEIVE_CAPS | PROVIDER_DOMAIN_CAPS)

/* The flags that may be an endpoint's defaults. A send completes when the peer has acknowledged
 * it, which is FI_TRANSMIT_COMPLETE and no more. */
#define PROVIDER_TRANSMIT_FLAGS \
    (FI_COMPLETION | FI_INJECT | FI_INJECT_COMPLETE | FI_TRANSMIT_COMPLETE)
#define PROVIDER_RECEIVE_FLAGS FI_COMPLETION

extern const struct fi_info provider_offer;

/* The capabilities to grant to an application that asks for these. */
uint64_t provider_hints_grant_caps(uint64_t wanted);

/* On failure, `why` names the first hint that cannot be met. Any attribute may be NULL. */
bool provider_hints_met(const struct fi_info *hints, struct sleet_error *why);

/* Writes a reason, and returns false. */
__attribute__((format(printf, 2, 3))) bool provider_hints_decline(struct sleet_error *why,
                                                                  const char *format, ...);
