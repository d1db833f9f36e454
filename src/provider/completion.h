/* Completions that wait in a queue, and Sleet's failures in libfabric's terms. */
#pragma once

#include <rdma/fi_eq.h>
#include <sleet/sleet.h>

#include "provider/provider.h"

struct provider_endpoint;

struct provider_completion {
    struct fi_cq_tagged_entry entry; /* every other format is a prefix of this one */
    fi_addr_t source;
    size_t overflow_bytes;
    int error;            /* a positive FI_ code, or 0 */
    int status;           /* the enum sleet_status behind `error` */
    void *detail;         /* from malloc(), or NULL: the reason in words, or a stranger's address */
    size_t address_bytes; /* 0 unless the detail is an address */
};

/* Makes `translated` the failure that Sleet reports, and logs its reason. */
void provider_completion_explain(struct provider_endpoint *endpoint,
                                 const struct sleet_completion *failure,
                                 struct provider_completion *translated);

/* Makes `translated` the failure of FI_SOURCE_ERR, unless the peer's address is no longer known. */
void provider_completion_name_stranger(struct provider_endpoint *endpoint, sleet_peer peer,
                                       struct provider_completion *translated);

/* Fills in an error entry. If the application brought no buffer for the detail, it goes to
 * `spare`. */
void provider_completion_to_error(const struct provider_completion *completion,
                                  struct fi_cq_err_entry *error, char spare[SLEET_REASON_BYTES]);

/* What fi_cq_strerror() returns. `reason` and `buffer` may be NULL. */
const char *provider_completion_describe(int status, const char *reason, char *buffer,
                                         size_t bytes);
