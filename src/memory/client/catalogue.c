/* A client's requests about named regions. */
#include "memory/client/client.h"

#include "base/error.h"

/* One request, from its words to its answer. */
struct asking {
    const char *action;
    const char *name; /* for messages; NULL if there is none */
    struct sleet_name node;
    struct request request;
    struct call call;
};

static bool changes_nothing(enum verb verb)
{
    return verb == VERB_LOOK_UP || verb == VERB_LIST || verb == VERB_QUERY || verb == VERB_FLUSH;
}

static void forget_answer(sleet_memory *client, struct asking *asking)
{
    parcel_release(&client->mailbox, asking->call.answer);
    asking->call.answer = NULL;
}

static int call_and_wait(sleet_memory *client, struct link *link, struct asking *asking)
{
    forget_answer(client, asking);
    call_start(client, &asking->call, link, &asking->request);
    while (call_is_waiting(&asking->call))
        client_work(client, NEVER);
    return asking->call.status;
}

static int ask(sleet_memory *client, struct asking *asking)
{
    struct link *link;
    int status = link_find(client, &asking->node, &link);
    if (status != SLEET_OK)
        return status;
    status = call_and_wait(client, link, asking);
    bool repeats = failure_is_a_break(status) && changes_nothing(asking->request.verb);
    return repeats ? call_and_wait(client, link, asking) : status;
}

static int conclude(sleet_memory *client, struct asking *asking, int status,
                    struct sleet_error *error)
{
    forget_answer(client, asking);
    return status == SLEET_OK ? status
                              : explain_request(asking->request.verb, asking->action, asking->name,
                                                &asking->node, status, error);
}

static int take_name(struct asking *asking, const char *name, struct sleet_error *error)
{
    if (!name || (!*name && asking->request.verb != VERB_LIST))
        return error_set(error, SLEET_ERROR_INVALID, "%s: the name is missing", asking->action);
    size_t length = strnlen(name, sizeof(region_name));
    if (length > SLEET_MAX_REGION_NAME_BYTES)
        return error_set(error, SLEET_ERROR_LIMIT, "%s '%.40s...': a name may have %d bytes",
                         asking->action, name, SLEET_MAX_REGION_NAME_BYTES);
    memcpy(asking->request.name, name, length + 1);
    asking->name = *name ? name : NULL;
    return SLEET_OK;
}

static int refuse_arguments(const struct asking *asking, struct sleet_error *error)
{
    return error_set(error, SLEET_ERROR_INVALID, "%s: an argument is missing", asking->action);
}

static int prepare(struct asking *asking, const char *node, const char *name,
                   struct sleet_error *error)
{
    int status = take_name(asking, name, error);
    return status == SLEET_OK ? sleet_name_parse(node, &asking->node, error) : status;
}

static int ask_for_handle(sleet_memory *client, struct asking *asking, const char *node,
                          const char *name, struct sleet_handle *handle, struct sleet_error *error)
{
    if (!client || !handle)
        return refuse_arguments(asking, error);
    int status = prepare(asking, node, name, error);
    if (status != SLEET_OK)
        return status;
    status = ask(client, asking);
    struct entry entry;
    if (status == SLEET_OK && !entry_read(&asking->call.body, &entry))
        status = SLEET_ERROR_UNSUPPORTED;
    if (status == SLEET_OK)
        *handle = (struct sleet_handle){asking->node, entry.key, entry.length};
    return conclude(client, asking, status, error);
}

int sleet_memory_allocate(sleet_memory *memory, const char *node, const char *name, uint64_t length,
                          struct sleet_handle *handle, struct sleet_error *error)
{
    struct asking asking = {.action = "allocate",
                            .request = {.verb = VERB_ALLOCATE, .argument = length}};
    return ask_for_handle(memory, &asking, node, name, handle, error);
}

int sleet_memory_look_up(sleet_memory *memory, const char *node, const char *name,
                         struct sleet_handle *handle, struct sleet_error *error)
{
    struct asking asking = {.action = "look up", .request.verb = VERB_LOOK_UP};
    return ask_for_handle(memory, &asking, node, name, handle, error);
}

/* Names that do not rise would let a faulty node keep us here for ever. */
static bool read_later_entry(struct asking *asking, struct entry *entry)
{
    if (!entry_read(&asking->call.body, entry) || strcmp(entry->name, asking->request.after) <= 0)
        return false;
    memcpy(asking->request.after, entry->name, strlen(entry->name) + 1);
    return true;
}

int sleet_memory_list(sleet_memory *memory, const char *node, const char *prefix,
                      int (*visit)(void *context, const char *name,
                                   const struct sleet_handle *handle),
                      void *context, struct sleet_error *error)
{
    struct asking asking = {.action = "list", .request.verb = VERB_LIST};
    if (!memory || !visit)
        return refuse_arguments(&asking, error);
    int status = prepare(&asking, node, prefix ? prefix : "", error);
    if (status != SLEET_OK)
        return status;
    while ((status = ask(memory, &asking)) == SLEET_OK && reader_left(&asking.call.body)) {
        for (struct entry entry; reader_left(&asking.call.body);) {
            if (!read_later_entry(&asking, &entry))
                return conclude(memory, &asking, SLEET_ERROR_UNSUPPORTED, error);
            int result = visit(context, entry.name,
                               &(struct sleet_handle){asking.node, entry.key, entry.length});
            if (result) {
                forget_answer(memory, &asking);
                return result;
            }
        }
    }
    return conclude(memory, &asking, status, error);
}

static int ask_about(sleet_memory *client, struct asking *asking, const struct sleet_handle *handle,
                     struct sleet_error *error)
{
    if (!client || !handle)
        return refuse_arguments(asking, error);
    asking->node = handle->node;
    asking->request.key = handle->key;
    return conclude(client, asking, ask(client, asking), error);
}

int sleet_memory_rename(sleet_memory *memory, const struct sleet_handle *handle, const char *name,
                        const struct sleet_handle *replaced, struct sleet_error *error)
{
    struct asking asking = {.action = "rename to",
                            .request = {.verb = replaced ? VERB_REPLACE : VERB_RENAME,
                                        .argument = replaced ? replaced->key : 0}};
    int status = take_name(&asking, name, error);
    return status == SLEET_OK ? ask_about(memory, &asking, handle, error) : status;
}

int sleet_memory_free(sleet_memory *memory, const struct sleet_handle *handle,
                      struct sleet_error *error)
{
    struct asking asking = {.action = "free", .request.verb = VERB_FREE};
    return ask_about(memory, &asking, handle, error);
}

int client_free_named(sleet_memory *client, const struct sleet_handle *handle, const char *name,
                      struct sleet_error *error)
{
    struct asking asking = {.action = "free", .request.verb = VERB_FREE};
    int status = take_name(&asking, name, error);
    return status == SLEET_OK ? ask_about(client, &asking, handle, error) : status;
}

int sleet_memory_flush(sleet_memory *memory, const struct sleet_handle *handle,
                       struct sleet_error *error)
{
    struct asking asking = {.action = "flush", .request.verb = VERB_FLUSH};
    return ask_about(memory, &asking, handle, error);
}

int sleet_memory_query(sleet_memory *memory, const char *node, struct sleet_memory_status *status,
                       struct sleet_error *error)
{
    struct asking asking = {.action = "query", .request.verb = VERB_QUERY};
    if (!memory || !status)
        return refuse_arguments(&asking, error);
    if (status->size < sizeof *status)
        return error_set(error, SLEET_ERROR_INVALID, "query: set the status's size to its sizeof");
    int result = sleet_name_parse(node, &asking.node, error);
    if (result != SLEET_OK)
        return result;
    result = ask(memory, &asking);
    struct reader *body = &asking.call.body;
    if (result == SLEET_OK) {
        status->store_id = read_u64(body);
        status->quota_bytes = read_u64(body);
        status->used_bytes = read_u64(body);
        status->regions = read_u64(body);
        status->has_file = read_u64(body);
        status->start_id = read_u64(body);
        result = body->failed ? SLEET_ERROR_UNSUPPORTED : SLEET_OK;
    }
    return conclude(memory, &asking, result, error);
}
