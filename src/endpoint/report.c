/* What the library says about itself: its version, its errors in words, and its counters. */
#include "endpoint/endpoint.h"

#include "base/error.h"

struct status_words {
    const char *text;
    const char *next_step; /* for the statuses that a completion can have */
};

#define AT(status) [-(status)]

static const struct status_words STATUSES[] = {
    AT(SLEET_OK) = {"success", NULL},
    AT(SLEET_ERROR_INVALID) = {"invalid argument", NULL},
    AT(SLEET_ERROR_NO_MEMORY) = {"out of memory", NULL},
    AT(SLEET_ERROR_SYSTEM) = {"the system refused a resource", NULL},
    AT(SLEET_ERROR_ADDRESS) = {"unusable address", NULL},
    AT(SLEET_ERROR_ADDRESS_IN_USE) = {"the port is in use", NULL},
    AT(SLEET_ERROR_AGAIN) = {"too many copied bytes are queued for the peer", NULL},
    AT(SLEET_ERROR_LIMIT) = {"past a limit", NULL},
    AT(SLEET_ERROR_NOT_FOUND) = {"not found", NULL},
    AT(SLEET_ERROR_UNKNOWN_PEER) = {"no such peer", NULL},
    AT(SLEET_ERROR_TRUNCATED) = {"the message is longer than the buffer", "post a larger receive"},
    AT(SLEET_ERROR_CANCELED) = {"canceled", NULL},
    AT(SLEET_ERROR_UNREACHABLE) =
        {"the peer is unreachable",
         "check that it runs at that address, and that UDP passes both ways"},
    AT(SLEET_ERROR_PEER_SILENT) = {"the peer stopped answering, outcome unknown",
                                   "check the peer and the network, or raise SLEET_TIMEOUT"},
    AT(SLEET_ERROR_PEER_RESET) =
        {"the peer died, restarted or dropped the connection, outcome unknown",
         "send again; if you added it by name, get its new name first"},
    AT(SLEET_ERROR_PEER_CLOSED) = {"the peer closed its endpoint", "see why it ended early"},
    AT(SLEET_ERROR_PEER_REFUSED) = {"the peer refused the connection",
                                    "check its max-peers option and its version"},
    AT(SLEET_ERROR_UNDELIVERED) = {"some sends were not delivered before the close", NULL},
    AT(SLEET_ERROR_FORKED) = {"the endpoint belongs to the parent process", NULL},
    AT(SLEET_ERROR_NO_REGION) = {"no region has that key",
                                 "check the key, and that the region is still registered"},
    AT(SLEET_ERROR_DENIED) = {"the region does not allow that access",
                              "check the flags that it was registered with"},
    AT(SLEET_ERROR_OUT_OF_RANGE) = {"the bytes are not all inside the region",
                                    "check the offset and the length"},
    AT(SLEET_ERROR_MISALIGNED) = {"the elements are not aligned to their size",
                                  "check the offset, and the region's own alignment"},
    AT(SLEET_ERROR_EXISTS) = {"the key is already in use", NULL},
    AT(SLEET_ERROR_UNSUPPORTED) = {"the peer's release lacks this operation", "upgrade the peer"},
    AT(SLEET_ERROR_KEY_FILE) = {"unusable key file", NULL},
    AT(SLEET_ERROR_WRONG_KEY) = {"the two ends do not hold the same key",
                                 "give both the same file with --key-file or SLEET_KEY_FILE"},
    AT(SLEET_ERROR_QUOTA) = {"the quota is full", NULL},
    AT(SLEET_ERROR_INSTRUCTION) = {"unknown instruction", NULL},
    AT(SLEET_ERROR_FORGOTTEN) = {"the node has no record of the chain, outcome unknown", NULL},
    AT(SLEET_ERROR_MISMATCH) = {"the members do not agree", NULL},
    AT(SLEET_ERROR_DAMAGED) = {"stored bytes are damaged", NULL},
};

static const struct {
    struct sleet_counter_description description;
    size_t offset;
} COUNTERS[] = {
#define COUNTER_ENTRY(name, help) {{#name, help}, offsetof(struct counters, name)},
    COUNTER_TABLE(COUNTER_ENTRY)
#undef COUNTER_ENTRY
};

const char *sleet_version(void)
{
    return SLEET_VERSION;
}

static struct status_words words_for(int status)
{
    bool known = status <= 0 && status > -(int)ARRAY_LENGTH(STATUSES) && STATUSES[-status].text;
    return known ? STATUSES[-status] : (struct status_words){"unknown status", NULL};
}

const char *sleet_status_text(int status)
{
    return words_for(status).text;
}

const char *status_next_step(int status)
{
    return words_for(status).next_step;
}

static const char *action_of(const struct sleet_completion *completion)
{
    static const char *const ACTIONS[] = {
        [SLEET_SEND] = "send to",   [SLEET_RECEIVE] = "receive from", [SLEET_WRITE] = "write to",
        [SLEET_READ] = "read from", [SLEET_ATOMIC] = "atomic on",     [SLEET_FLUSH] = "flush to"};
    bool known = completion->operation && completion->operation < ARRAY_LENGTH(ACTIONS);
    return known ? ACTIONS[completion->operation] : "operation with";
}

void sleet_explain(sleet_endpoint *endpoint, const struct sleet_completion *completion,
                   struct sleet_error *error)
{
    if (!completion) {
        error_set(error, SLEET_ERROR_INVALID, "sleet_explain() needs a completion");
        return;
    }
    char peer[ADDRESS_TEXT_BYTES] = "a peer that has left";
    struct address address;
    struct status_words words = words_for(completion->status);
    char route_failure[SLEET_REASON_BYTES];
    if (endpoint_enter(endpoint) == SLEET_OK) {
        if (engine_peer_address(&endpoint->engine, completion->peer, &address))
            address_format(&address, peer);
        if (completion->status == SLEET_ERROR_UNREACHABLE &&
            routes_explain(endpoint, completion->peer, route_failure))
            words.next_step = route_failure;
        endpoint_leave(endpoint);
    }
    error_set(error, completion->status, "%s %s: %s%s%s", action_of(completion),
              completion->peer == SLEET_ANY_PEER ? "any peer" : peer, words.text,
              words.next_step ? "; " : "", words.next_step ? words.next_step : "");
}

const struct sleet_counter_description *sleet_counter_describe(size_t index)
{
    return index < ARRAY_LENGTH(COUNTERS) ? &COUNTERS[index].description : NULL;
}

int sleet_counter_read(sleet_endpoint *endpoint, const char *name, uint64_t *value)
{
    if (!name || !value)
        return SLEET_ERROR_INVALID;
    for (size_t index = 0; index < ARRAY_LENGTH(COUNTERS); index++) {
        if (strcmp(COUNTERS[index].description.name, name) != 0)
            continue;
        int status = endpoint_enter(endpoint);
        if (status != SLEET_OK)
            return status;
        memcpy(value, (const char *)&endpoint->engine.counters + COUNTERS[index].offset,
               sizeof *value);
        endpoint_leave(endpoint);
        return SLEET_OK;
    }
    return SLEET_ERROR_NOT_FOUND;
}
