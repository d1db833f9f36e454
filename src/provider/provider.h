/* The libfabric provider "sleet": libfabric's calls mapped onto Sleet's public API.
 *
 * Each object begins with the libfabric handle that stands for it, so a cast leads from one to the
 * other. Functions return 0 or a negative FI_ code unless they say otherwise. */
#pragma once

#include <errno.h> /* fi_log.h uses errno without including it */
#include <rdma/fabric.h>
#include <rdma/fi_errno.h>
#include <rdma/providers/fi_log.h>
#include <rdma/providers/fi_prov.h>

#include "base/basics.h"

#define PROVIDER_NAME "sleet"

/* libfabric reads it from FI_SLEET_REQUESTED_KEYS. */
#define PROVIDER_REQUESTED_KEYS "requested_keys"

extern struct fi_provider provider_identity;

#define PROVIDER_WARN(subsystem, ...) FI_WARN(&provider_identity, subsystem, __VA_ARGS__)
#define PROVIDER_INFO(subsystem, ...) FI_INFO(&provider_identity, subsystem, __VA_ARGS__)

/* Goes out whatever FI_LOG_LEVEL says: for failures whose reason no application passes on. */
#define PROVIDER_ALERT(subsystem, ...) \
    fi_log(&provider_identity, FI_LOG_WARN, subsystem, __func__, __LINE__, __VA_ARGS__)

/* The most entries in a list of buffers, or of remote segments. */
enum { PROVIDER_LIST_LIMIT = 4 };

/* Sleet's channels keep the two kinds of message from matching each other's receives. */
enum provider_channel { PROVIDER_CHANNEL_UNTAGGED, PROVIDER_CHANNEL_TAGGED };

/* The positive FI_ code for an enum sleet_status, and 0 for SLEET_OK. */
int provider_errno(int status);
