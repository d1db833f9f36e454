#include "provider/transfer.h"

#include <inttypes.h>

__attribute__((noinline)) int provider_refuse_call(const struct provider_endpoint *endpoint,
                                                   const struct provider_direction *direction,
                                                   uint64_t wrong_flags)
{
    if (!direction->usable)
        return endpoint->enabled ? -FI_ENOCQ : -FI_EOPBADSTATE;
    PROVIDER_WARN(FI_LOG_EP_DATA, "the flags 0x%" PRIx64 " are not offered on this call\n",
                  wrong_flags);
    return -FI_EBADFLAGS;
}

__attribute__((noinline)) int provider_refuse_status(int status)
{
    if (status != SLEET_ERROR_AGAIN)
        PROVIDER_WARN(FI_LOG_EP_DATA, "operation refused: %s\n", sleet_status_text(status));
    return -provider_errno(status);
}
