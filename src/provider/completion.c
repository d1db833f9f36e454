#include "provider/completion.h"

#include <stdio.h>
#include <string.h>

#include "provider/endpoint.h"

static void log_failure(struct provider_endpoint *endpoint,
                        const struct sleet_completion *completion, const char *reason)
{
    if (completion->status == SLEET_ERROR_CANCELED)
        return;
    /* Open MPI crashes on an error without a context, which is what a failed inject gives. The
     * log is then the only witness, so that line goes out whatever FI_LOG_LEVEL says, though only
     * once for a run of failures with one peer. */
    if (!completion->context && completion->peer != endpoint->last_peer_reported) {
        endpoint->last_peer_reported = completion->peer;
        fi_log(&provider_identity, FI_LOG_WARN, FI_LOG_EP_DATA, __func__, __LINE__, "%s\n", reason);
    } else {
        PROVIDER_WARN(FI_LOG_EP_DATA, "%s\n", reason);
    }
}

struct provider_completion provider_completion_translate(struct provider_endpoint *endpoint,
                                                         const struct sleet_completion *completion)
{
    struct provider_completion translated = {.entry = provider_completion_entry(completion)};
    if (completion->status == SLEET_OK)
        return translated;

    struct sleet_error why;
    sleet_explain(endpoint->sleet, completion, &why);
    log_failure(endpoint, completion, why.reason);
    translated.error = provider_errno(completion->status);
    translated.status = completion->status;
    translated.reason = strdup(why.reason); /* without memory, the status's phrase stands in */
    if (completion->status == SLEET_ERROR_TRUNCATED)
        translated.overflow_bytes = completion->message_length - completion->length;
    return translated;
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

    if (error->err_data && error->err_data_size > 0) {
        provider_completion_describe(completion->status, completion->reason, error->err_data,
                                     error->err_data_size);
        error->err_data_size = strlen(error->err_data) + 1;
    } else {
        /* The size stays 0, or a caller that reuses the entry would offer our buffer as its own. */
        provider_completion_describe(completion->status, completion->reason, spare,
                                     SLEET_REASON_BYTES);
        error->err_data = spare;
        error->err_data_size = 0;
    }
}

const char *provider_completion_describe(int status, const char *reason, char *buffer, size_t bytes)
{
    const char *text = reason ? reason : sleet_status_text(status);
    if (!buffer || bytes == 0 || buffer == text)
        return text;
    snprintf(buffer, bytes, "%s", text);
    return buffer;
}
