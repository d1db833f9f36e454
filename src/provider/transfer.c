#include "provider/transfer.h"

#include <inttypes.h>

#include "provider/progress.h"

/* While the operations really are all under way, only one call in so many pays for a poll. */
enum { RECORDS_BETWEEN_POLLS = 64 };

KEPT_APART void provider_reclaim_records(struct provider_endpoint *endpoint)
{
    if ((endpoint->operations.count + 1) % RECORDS_BETWEEN_POLLS == 0)
        provider_progress_endpoint(endpoint, NULL);
}

KEPT_APART int provider_refuse_call(const struct provider_endpoint *endpoint,
                                    const struct provider_direction *direction,
                                    uint64_t wrong_flags)
{
    if (!direction->usable)
        return endpoint->enabled ? -FI_ENOCQ : -FI_EOPBADSTATE;
    PROVIDER_WARN(FI_LOG_EP_DATA, "the flags 0x%" PRIx64 " are not offered on this call\n",
                  wrong_flags);
    return -FI_EBADFLAGS;
}

KEPT_APART int provider_refuse_status(int status)
{
    if (status != SLEET_ERROR_AGAIN)
        PROVIDER_WARN(FI_LOG_EP_DATA, "operation refused: %s\n", sleet_status_text(status));
    return -provider_errno(status);
}
