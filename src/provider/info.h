/* fi_getinfo(): one entry, shaped by the hints and carrying the addresses. */
#pragma once

#include <sleet/sleet.h>

#include "provider/provider.h"

int provider_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
                     const struct fi_info *hints, struct fi_info **info);

/* Sets the options with which an endpoint takes the src_addr of `info`. Returns an enum
 * sleet_status. */
int provider_info_apply_source(const struct fi_info *info, sleet_options *options,
                               struct sleet_error *why);
