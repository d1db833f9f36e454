#include "provider/completion.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "provider/address.h"
#include "provider/endpoint.h"

/* The status of an entry whose err_data is an address. No completion of Sleet's has it. */
enum { STRANGER = SLEET_ERROR_UNKNOWN_PEER };

static void log_failure(struct provider_endpoint *endpoint, const struct sleet_completion *failure,
                        const void *context, const char *reason)
{
    if (failure->status == SLEET_ERROR_CANCELED)
        return;
    /* Open MPI crashes on an error without a context, which is what a failed inject gives, and no
     * MPI passes on that a key was wrong. The log is then the only witness, so those lines go out
     * whatever FI_LOG_LEVEL says, though only once for a run of failures with one peer. */
    bool needs_witness = !context || failure->status == SLEET_ERROR_WRONG_KEY;
    if (needs_witness && failure->peer != endpoint->last_peer_reported) {
        endpoint->last_peer_reported = failure->peer;
        PROVIDER_ALERT(FI_LOG_EP_DATA, "%s\n", reason);
    } else {
        PROVIDER_WARN(FI_LOG_EP_DATA, "%s\n", reason);
    }
}

void provider_completion_explain(struct provider_endpoint *endpoint,
                                 const struct sleet_completion *failure,
                                 struct provider_completion *translated)
{
    struct sleet_error why;
    sleet_explain(endpoint->sleet, failure, &why);
    log_failure(endpoint, failure, translated->entry.op_context, why.reason);
    translated->error = provider_errno(failure->status);
    translated->status = failure->status;
    translated->detail = strdup(why.reason); /* without memory, the status's phrase stands in */
    if (failure->status == SLEET_ERROR_TRUNCATED)
        translated->overflow_bytes = failure->message_length - failure->length;
}

void provider_completion_name_stranger(struct provider_endpoint *endpoint, sleet_peer peer,
                                       struct provider_completion *translated)
{
    uint32_t format = endpoint->domain->address_format;
    struct sleet_peer_status status = {.size = sizeof status};
    union provider_address *address = malloc(sizeof *address);
    if (!address || sleet_peer_query(endpoint->sleet, peer, &status) != SLEET_OK ||
        !provider_address_from_name(format, &status.name, address)) {
        free(address);
        return;
    }
    translated->error = FI_EADDRNOTAVAIL;
    translated->status = STRANGER;
    translated->detail = address;
    translated->address_bytes = provider_address_bytes(format);
}

void provider_completion_to_error(const struct provider_completion *completion,
                                  struct fi_cq_err_entry *error, char spare[SLEET_REASON_BYTES])
{
    /* Field by field, because the caller's struct may be a later and longer one. */
    error->op_context = completion->entry.op_context;
    error->flags = completion->entry.flags;
    error->len = completion->entry.len;
    error->buf = completion->entry.buf;
    error->data = completion->entry.data;
    error->tag = completion->entry.tag;
    error->olen = completion->overflow_bytes;
    error->err = completion->error;
    error->prov_errno = completion->status;

    /* Other providers have nothing to say of a cancellation, so programs that read no other error
     * get away with an entry that they never initialized. */
    bool has_buffer =
        completion->error != FI_ECANCELED && error->err_data && error->err_data_size > 0;
    if (completion->address_bytes > 0) {
        if (!has_buffer)
            error->err_data = spare;
        if (!has_buffer || error->err_data_size > completion->address_bytes)
            error->err_data_size = completion->address_bytes;
        memcpy(error->err_data, completion->detail, error->err_data_size);
    } else if (has_buffer) {
        provider_completion_describe(completion->status, completion->detail, error->err_data,
                                     error->err_data_size);
        error->err_data_size = strlen(error->err_data) + 1;
    } else {
        /* The size stays 0, or a caller that reuses the entry would offer our buffer as its own. */
        provider_completion_describe(completion->status, completion->detail, spare,
                                     SLEET_REASON_BYTES);
        error->err_data = spare;
        error->err_data_size = 0;
    }
}

const char *provider_completion_describe(int status, const char *reason, char *buffer, size_t bytes)
{
    const char *text = reason && status != STRANGER ? reason : sleet_status_text(status);
    if (!buffer || bytes == 0 || buffer == text)
        return text;
    snprintf(buffer, bytes, "%s", text);
    return buffer;
}
