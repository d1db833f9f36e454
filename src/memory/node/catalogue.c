/* Answering clients' requests about their sessions and their named regions. */
#include "memory/node/state.h"

#include "memory/protocol/request.h"

struct asking {
    struct memory_node *node;
    struct account *account;
    sleet_peer client;
    struct request request;
    struct writer answer;
};

static int open_session(struct asking *asking)
{
    struct session *session = session_find(asking->account, asking->request.key);
    if (!session)
        session = session_open(asking->node, asking->account);
    if (!session)
        return SLEET_ERROR_NO_MEMORY;
    session->client = asking->client;
    write_u64(&asking->answer, session->id);
    return SLEET_OK;
}

static void give_entry(struct asking *asking, const struct stored_region *region)
{
    entry_write(&asking->answer, region->key, region->length, region->name);
}

static const struct stored_region *seek(const struct asking *asking, const char *name, bool after)
{
    return store_seek(asking->node->setup.store, asking->account->tenant, name, after);
}

static int allocate(struct asking *asking)
{
    const struct stored_region *region;
    int status = store_allocate(asking->node->setup.store, asking->account->tenant,
                                asking->request.name, asking->request.argument, &region);
    if (status == SLEET_OK)
        give_entry(asking, region);
    return status;
}

static const struct stored_region *find_named(const struct asking *asking)
{
    const struct stored_region *region = seek(asking, asking->request.name, false);
    return region && strcmp(region->name, asking->request.name) == 0 ? region : NULL;
}

static int look_up(struct asking *asking)
{
    const struct stored_region *region = find_named(asking);
    if (!region)
        return SLEET_ERROR_NOT_FOUND;
    give_entry(asking, region);
    return SLEET_OK;
}

static int release(const struct asking *asking)
{
    const struct request *request = &asking->request;
    const struct stored_region *named = *request->name ? find_named(asking) : NULL;
    if (*request->name && (!named || named->key != request->key))
        return SLEET_ERROR_NOT_FOUND;
    return store_free(asking->node->setup.store, asking->account->tenant, request->key);
}

static int list(struct asking *asking)
{
    const char *prefix = asking->request.name;
    const char *after = asking->request.after;
    const struct stored_region *region = seek(asking, *after ? after : prefix, *after);
    while (region && strncmp(region->name, prefix, strlen(prefix)) == 0 &&
           writer_left(&asking->answer) >= ENTRY_MOST_BYTES) {
        give_entry(asking, region);
        region = seek(asking, region->name, true);
    }
    return SLEET_OK;
}

static int query(struct asking *asking)
{
    struct sleet_memory_status status = {.size = sizeof status};
    store_query(asking->node->setup.store, asking->account->tenant, &status);
    write_u64(&asking->answer, status.store_id);
    write_u64(&asking->answer, status.quota_bytes);
    write_u64(&asking->answer, status.used_bytes);
    write_u64(&asking->answer, status.regions);
    write_u64(&asking->answer, status.has_file);
    write_u64(&asking->answer, node_draw_id(asking->node, 0));
    return SLEET_OK;
}

static int serve(struct asking *asking)
{
    struct store *store = asking->node->setup.store;
    sleet_tenant tenant = asking->account->tenant;
    const struct request *request = &asking->request;
    switch (request->verb) {
    case VERB_OPEN_SESSION:
        return open_session(asking);
    case VERB_ALLOCATE:
        return allocate(asking);
    case VERB_LOOK_UP:
        return look_up(asking);
    case VERB_LIST:
        return list(asking);
    case VERB_RENAME:
        return store_rename(store, tenant, request->key, request->name, NULL);
    case VERB_REPLACE:
        return store_rename(store, tenant, request->key, request->name, &request->argument);
    case VERB_FREE:
        return release(asking);
    case VERB_FLUSH:
        return store_flush(store, tenant, request->key);
    case VERB_QUERY:
        return query(asking);
    default:
        return SLEET_ERROR_UNSUPPORTED;
    }
}

/* It takes the request's own parcel, so that want of memory cannot lose the news of a change. */
static void answer(struct asking *asking, struct parcel *parcel, uint64_t number)
{
    struct memory_node *node = asking->node;
    struct writer start = writer_over(parcel->bytes, ANSWER_MOST_BYTES);
    asking->answer = start;
    answer_write_status(&asking->answer, SLEET_OK);
    answer_write_status(&start, serve(asking));
    parcel->length = (uint32_t)(asking->answer.at - parcel->bytes);
    struct parcel *kept = parcel_keep(&node->mailbox, parcel);
    account_send(node, asking->account, kept, asking->client, ANSWER_TAG | number);
    parcel_release(&node->mailbox, kept);
}

bool catalogue_on_request(struct memory_node *node, struct account *account,
                          const struct sleet_completion *completion, struct parcel *parcel)
{
    struct asking asking = {.node = node, .account = account, .client = completion->peer};
    struct reader reader = reader_over(parcel->bytes, parcel->length);
    if (!request_read(&reader, &asking.request))
        return false;
    node->counters.requests++;
    if (asking.request.verb != VERB_CLOSE_SESSION) {
        answer(&asking, parcel, completion->tag & TAG_NUMBER_MASK);
        return true;
    }
    struct session *session = session_find(account, asking.request.key);
    if (session)
        session_close(node, session);
    return true;
}
