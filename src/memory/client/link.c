/* A client's nodes: its requests to them, and its session at each. */
#include "memory/client/client.h"

#include "wire/name.h"

/* A node that has answered before may be busy with a disk. One that never has may be no memory node
 * at all, and then only the clock can tell. */
enum { KNOWN_NODE_TIMEOUTS = 10, UNKNOWN_NODE_TIMEOUTS = 2 };

static int create_link(sleet_memory *client, const struct sleet_name *name, uint64_t key,
                       struct link **link)
{
    struct identity identity;
    sleet_peer peer;
    if (!name_read(name, &identity))
        return SLEET_ERROR_ADDRESS;
    int status = CONDUIT_CALL(&client->mailbox.conduit, peer_add, 0, &identity, &peer);
    if (status != SLEET_OK)
        return status;
    struct pool *pool = &client->mailbox.pool;
    *link = pool_take_zeroed(pool, sizeof **link);
    if (!*link || !map_put(&client->links, pool, key, *link)) {
        pool_give(pool, *link, sizeof **link);
        CONDUIT_CALL(&client->mailbox.conduit, peer_remove, peer);
        return SLEET_ERROR_NO_MEMORY;
    }
    (*link)->name = *name;
    (*link)->peer = peer;
    list_init(&(*link)->opening.client_link);
    return SLEET_OK;
}

int link_find(sleet_memory *client, const struct sleet_name *name, struct link **link)
{
    uint64_t key = node_name_key(name, client->setup.seed);
    *link = map_get(&client->links, key);
    return *link ? SLEET_OK : create_link(client, name, key, link);
}

static int send_request(sleet_memory *client, const struct link *link,
                        const struct request *request, uint64_t number)
{
    struct parcel *parcel = parcel_new(&client->mailbox, REQUEST_MOST_BYTES);
    if (!parcel)
        return SLEET_ERROR_NO_MEMORY;
    struct writer writer = writer_over(parcel->bytes, parcel->capacity);
    request_write(&writer, request);
    parcel->length = (uint32_t)(writer.at - parcel->bytes);
    int status = mailbox_send(&client->mailbox, parcel, link->peer, REQUEST_TAG | number);
    parcel_release(&client->mailbox, parcel);
    return status;
}

/* The receive outlives a call that has ended, so the two are parted first. */
static void abandon(sleet_memory *client, struct call *call, int status)
{
    call->answer->subject = NULL;
    call->status = status;
    list_remove(&call->client_link);
    CONDUIT_CALL(&client->mailbox.conduit, cancel, call->answer);
}

/* Whatever fails the request on its way fails the receive of its answer too. */
void call_start(sleet_memory *client, struct call *call, struct link *link,
                const struct request *request)
{
    uint64_t number = ++client->ticks & TAG_NUMBER_MASK;
    *call = (struct call){.link = link, .answer = parcel_new(&client->mailbox, ANSWER_MOST_BYTES)};
    list_init(&call->client_link);
    call->status = call->answer ? mailbox_receive(&client->mailbox, call->answer, link->peer,
                                                  ANSWER_TAG | number)
                                : SLEET_ERROR_NO_MEMORY;
    if (call->status != SLEET_OK)
        return;
    call->answer->subject = call;
    call->due_ns = client_now_ns(client) +
                   client->setup.timeout_ns *
                       (link->has_answered ? KNOWN_NODE_TIMEOUTS : UNKNOWN_NODE_TIMEOUTS);
    client->due_ns = min_u64(client->due_ns, call->due_ns);
    list_append(&client->calls, &call->client_link);
    int status = send_request(client, link, request, number);
    if (status != SLEET_OK)
        abandon(client, call, status);
}

static void end_opening(sleet_memory *client, struct link *link)
{
    struct call *call = &link->opening;
    uint64_t session = call->status == SLEET_OK ? read_u64(&call->body) : link->session;
    if (call->status == SLEET_OK && !session)
        call->status = SLEET_ERROR_UNSUPPORTED;
    if (call->status == SLEET_OK)
        link->heard_ns = client_now_ns(client);
    if (session != link->session) {
        link->session = session;
        link->session_time = ++client->ticks;
    }
    parcel_release(&client->mailbox, call->answer);
}

static void on_call_ended(sleet_memory *client, struct call *call)
{
    if (call != &call->link->opening)
        return;
    end_opening(client, call->link);
    blocks_on_session(client, call->link, call->status);
}

void call_on_answer(sleet_memory *client, struct parcel *parcel, int status)
{
    struct call *call = parcel->subject;
    if (!call)
        return;
    list_remove(&call->client_link);
    call->link->has_answered |= status == SLEET_OK;
    call->body = reader_over(parcel->bytes, parcel->length);
    call->status = status == SLEET_OK ? answer_read_status(&call->body) : status;
    on_call_ended(client, call);
}

void calls_run_timers(sleet_memory *client, uint64_t now_ns)
{
    LIST_FOR_EACH (link, &client->calls) {
        struct call *call = CONTAINER_OF(link, struct call, client_link);
        if (call->due_ns > now_ns) {
            client->due_ns = min_u64(client->due_ns, call->due_ns);
            continue;
        }
        abandon(client, call,
                call->link->has_answered ? SLEET_ERROR_PEER_SILENT : SLEET_ERROR_UNSUPPORTED);
        on_call_ended(client, call);
    }
}

int link_open_session(sleet_memory *client, struct link *link)
{
    if (call_is_waiting(&link->opening))
        return SLEET_OK;
    call_start(client, &link->opening, link,
               &(struct request){.verb = VERB_OPEN_SESSION, .key = link->session});
    if (!call_is_waiting(&link->opening))
        end_opening(client, link);
    return link->opening.status;
}

void link_close_session(sleet_memory *client, const struct link *link)
{
    struct sleet_peer_status peer = {.size = sizeof peer};
    if (link->session &&
        CONDUIT_CALL(&client->mailbox.conduit, peer_query, link->peer, &peer) == SLEET_OK &&
        peer.connected)
        send_request(client, link,
                     &(struct request){.verb = VERB_CLOSE_SESSION, .key = link->session}, 0);
}
