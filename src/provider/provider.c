/* The entry point, and the translation of errors. */
#include "provider/provider.h"

#include <pthread.h>
#include <sleet/sleet.h>

#include "io/receipt.h"
#include "provider/fabric.h"
#include "provider/info.h"
#include "provider/registry.h"

#define NEWEST_KNOWN_API FI_VERSION(2, 0xffff)

/* A program asks every provider what it offers, but opens only the one that it will use. */
static int open_fabric(struct fi_fabric_attr *attributes, struct fid_fabric **handle, void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, receipt_send);
    return provider_fabric_open(attributes, handle, context);
}

struct fi_provider provider_identity = {
    .version = FI_VERSION(PROVIDER_VERSION_MAJOR, PROVIDER_VERSION_MINOR),
    .name = PROVIDER_NAME,
    .getinfo = provider_getinfo,
    .fabric = open_fabric,
    .cleanup = provider_registry_stop_all,
};

int provider_errno(int status)
{
    switch ((enum sleet_status)status) {
    case SLEET_OK:
        return 0;
    case SLEET_ERROR_INVALID:
    case SLEET_ERROR_UNKNOWN_PEER:
    case SLEET_ERROR_MISALIGNED:
    case SLEET_ERROR_MISMATCH:
        return FI_EINVAL;
    case SLEET_ERROR_NO_MEMORY:
        return FI_ENOMEM;
    case SLEET_ERROR_SYSTEM:
    case SLEET_ERROR_UNDELIVERED:
    case SLEET_ERROR_FORGOTTEN:
    case SLEET_ERROR_DAMAGED:
        return FI_EIO;
    case SLEET_ERROR_ADDRESS:
        return FI_EADDRNOTAVAIL;
    case SLEET_ERROR_ADDRESS_IN_USE:
        return FI_EADDRINUSE;
    case SLEET_ERROR_AGAIN:
        return FI_EAGAIN;
    case SLEET_ERROR_LIMIT:
    case SLEET_ERROR_QUOTA:
        return FI_ENOSPC;
    case SLEET_ERROR_NOT_FOUND:
        return FI_ENOENT;
    case SLEET_ERROR_TRUNCATED:
        return FI_ETRUNC;
    case SLEET_ERROR_CANCELED:
        return FI_ECANCELED;
    case SLEET_ERROR_UNREACHABLE:
        return FI_EHOSTUNREACH;
    case SLEET_ERROR_PEER_SILENT:
        return FI_ETIMEDOUT;
    case SLEET_ERROR_PEER_RESET:
        return FI_ECONNRESET;
    case SLEET_ERROR_PEER_CLOSED:
        return FI_ESHUTDOWN;
    case SLEET_ERROR_PEER_REFUSED:
        return FI_ECONNREFUSED;
    case SLEET_ERROR_FORKED:
        return FI_EOPBADSTATE;
    case SLEET_ERROR_NO_REGION:
    case SLEET_ERROR_EXISTS:
    case SLEET_ERROR_KEY_FILE:
        return FI_ENOKEY;
    case SLEET_ERROR_DENIED:
    case SLEET_ERROR_OUT_OF_RANGE:
        return FI_EACCES;
    case SLEET_ERROR_UNSUPPORTED:
    case SLEET_ERROR_INSTRUCTION:
        return FI_EOPNOTSUPP;
    case SLEET_ERROR_WRONG_KEY:
        return FI_EKEYREJECTED;
    }
    return FI_EOTHER;
}

__attribute__((visibility("default"))) struct fi_provider *fi_prov_ini(void);

/* Runs in every process that uses libfabric, even one that wants another provider, so it starts
 * nothing. */
struct fi_provider *fi_prov_ini(void)
{
    /* libfabric skips a provider that is older than the API the application asks for. The part
     * that we implement is the same from 1.17 to 2.x, so we claim the version of the running
     * library and not that of our headers. */
    uint32_t running = fi_version();
    provider_identity.fi_version = running < NEWEST_KNOWN_API ? running : NEWEST_KNOWN_API;
    fi_param_define(&provider_identity, PROVIDER_REQUESTED_KEYS, FI_PARAM_BOOL,
                    "Name regions by their requested keys and by offsets from 0, for a program "
                    "that does so although its hints allow otherwise. Such keys can be guessed. "
                    "(default: no)");
    return &provider_identity;
}
