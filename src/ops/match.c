/* Tag matching. Each peer has its own lists, so a search covers only what could match: that peer's
 * entries, and those for any peer. */
#include "ops/state.h"

enum {
    RECEIVE_FLAGS = SLEET_QUIET | SLEET_PATIENT | SLEET_MANY,
    PEEK_FLAGS = SLEET_QUIET | SLEET_PATIENT | SLEET_CLAIM,
};

static bool matches(const struct message_header *header, uint32_t channel, uint64_t tag,
                    uint64_t ignore)
{
    return (header->flags & MESSAGE_CHANNEL_MASK) == channel &&
           ((header->tag ^ tag) & ~ignore) == 0;
}

static struct receive *first_receive(struct list *posted, const struct message_header *header,
                                     uint64_t before_stamp)
{
    LIST_FOR_EACH (link, posted) {
        struct receive *receive = CONTAINER_OF(link, struct receive, match_link);
        const struct sleet_completion *wanted = &receive->operation.completion;
        if (receive->stamp > before_stamp)
            break;
        if (matches(header, wanted->channel, wanted->tag, receive->ignore))
            return receive;
    }
    return NULL;
}

struct receive *match_find_receive(struct peer *peer, const struct message_header *header)
{
    struct list *for_any = &peer->engine->posted_for_any[header->flags & MESSAGE_CHANNEL_MASK];
    struct receive *directed = first_receive(&peer->posted, header, NEVER);
    struct receive *wildcard = first_receive(for_any, header, directed ? directed->stamp : NEVER);
    return wildcard ? wildcard : directed;
}

/* A walk through the waiting messages of one peer, or of any. */
struct search {
    struct list *head;
    struct list *next;
    bool by_peer;
};

static struct search start_search(struct engine *engine, struct peer *peer, uint32_t channel)
{
    struct list *head = peer ? &peer->unexpected : &engine->unexpected[channel];
    return (struct search){head, head->next, peer};
}

/* What it returns may be taken off the lists, and the search continued. */
static struct incoming *find_message(struct search *search, uint32_t channel, uint64_t tag,
                                     uint64_t ignore)
{
    while (search->next != search->head) {
        struct list *link = search->next;
        search->next = link->next;
        struct incoming *incoming = search->by_peer ? CONTAINER_OF(link, struct incoming, peer_link)
                                                    : CONTAINER_OF(link, struct incoming, link);
        if (matches(&incoming->header, channel, tag, ignore))
            return incoming;
    }
    return NULL;
}

void match_add_unexpected(struct incoming *incoming)
{
    struct engine *engine = incoming->peer->engine;
    list_append(&engine->unexpected[incoming->header.flags & MESSAGE_CHANNEL_MASK],
                &incoming->link);
    list_append(&incoming->peer->unexpected, &incoming->peer_link);
    engine->counters.messages_unexpected++;
}

static struct incoming *unlist(struct incoming *incoming)
{
    list_remove(&incoming->link);
    list_remove(&incoming->peer_link);
    return incoming;
}

static void unpost(struct receive *receive)
{
    list_remove(&receive->operation.link);
    list_remove(&receive->match_link);
    if (receive->peer) {
        receive->peer->receives--;
        peer_touch(receive->peer);
    }
}

/* Without memory for a part, the message is the buffer's last. */
struct receive *match_take(struct engine *engine, struct receive *receive,
                           const struct message_header *header)
{
    bool stays = receive->sharers && receive->most_messages > 1 &&
                 excess(receive->capacity, header->length) >= max_u64(receive->least_room, 1);
    struct receive *part = stays ? pool_take(&engine->pool, sizeof *part) : NULL;
    if (!part) {
        unpost(receive);
        return receive;
    }
    *part = *receive;
    list_init(&part->operation.link);
    list_init(&part->match_link);
    ++*receive->sharers;
    receive->most_messages--;
    receive->buffer += header->length;
    receive->capacity -= header->length;
    receive->operation.completion.offset += header->length;
    return part;
}

void match_complete(struct engine *engine, struct receive *receive, int status)
{
    if (receive->sharers && --*receive->sharers)
        receive->operation.completion.flags |= SLEET_MORE;
    else
        pool_give(&engine->pool, receive->sharers, sizeof *receive->sharers);
    operation_complete(engine, &receive->operation, status);
}

/* Gives a posted receive the messages of `peer`, or of any, that wait. True if they use it up. */
static bool take_waiting(struct engine *engine, struct receive *receive, struct peer *peer)
{
    const struct sleet_completion *wanted = &receive->operation.completion;
    struct search search = start_search(engine, peer, wanted->channel);
    for (struct incoming *incoming;
         (incoming = find_message(&search, wanted->channel, wanted->tag, receive->ignore));) {
        struct receive *taker = match_take(engine, receive, &incoming->header);
        bool used_up = taker == receive;
        incoming_attach(unlist(incoming), taker);
        if (used_up)
            return true;
    }
    return false;
}

void match_describe(struct sleet_completion *completion, const struct peer *peer,
                    const struct message_header *header, uint64_t capacity)
{
    if (completion->peer == SLEET_ANY_PEER)
        completion->peer = peer->shown_handle;
    completion->tag = header->tag;
    completion->data = header->data;
    completion->length = min_u64(header->length, capacity);
    completion->message_length = header->length;
    completion->flags |= header->flags & MESSAGE_HAS_DATA ? SLEET_DATA : 0;
    completion->channel = header->flags & MESSAGE_CHANNEL_MASK;
}

static void fail_receive(struct engine *engine, struct receive *receive, int status)
{
    unpost(receive);
    match_complete(engine, receive, status);
}

/* A receive can only fail for a peer's death if there is a connection to notice it by. */
static void post(struct engine *engine, struct receive *receive)
{
    struct peer *peer = receive->peer;
    list_append(&engine->posted, &receive->operation.link);
    list_append(peer ? &peer->posted
                     : &engine->posted_for_any[receive->operation.completion.channel],
                &receive->match_link);
    if (peer) {
        peer->receives++;
        peer_touch(peer);
    }
    if ((receive->sharers && take_waiting(engine, receive, peer)) || !peer || receive->patient ||
        peer == engine->self)
        return;
    if (peer->departed)
        fail_receive(engine, receive, SLEET_ERROR_PEER_CLOSED);
    else if (!contact_connect(&engine->transport, &peer->contact))
        fail_receive(engine, receive, contact_connect_failure(&engine->transport, &peer->contact));
}

/* Finds the peer and the message, either of which may be NULL. */
static int look_up(struct engine *engine, const struct sleet_receive_request *request,
                   struct peer **peer, struct incoming **incoming)
{
    *peer = NULL;
    if (request->claim) {
        *incoming = map_get(&engine->claimed, request->claim);
        return *incoming ? SLEET_OK : SLEET_ERROR_NOT_FOUND;
    }
    if (request->channel >= SLEET_CHANNELS)
        return SLEET_ERROR_INVALID;
    if (request->peer != SLEET_ANY_PEER && !(*peer = peer_resolve(engine, request->peer)))
        return SLEET_ERROR_UNKNOWN_PEER;
    struct search search = start_search(engine, *peer, request->channel);
    *incoming = find_message(&search, request->channel, request->tag, request->ignore);
    return SLEET_OK;
}

/* Written in place: copying a struct that was just built stalls on its narrow members. */
static void begin_completion(struct sleet_completion *completion,
                             const struct sleet_receive_request *request)
{
    memset(completion, 0, sizeof *completion);
    completion->context = request->context;
    completion->peer = request->claim ? SLEET_ANY_PEER : request->peer;
    completion->tag = request->tag;
    completion->flags = request->flags & SLEET_QUIET;
    completion->operation = SLEET_RECEIVE;
    completion->channel = (uint8_t)request->channel;
}

int engine_post_receive(struct engine *engine, const struct sleet_receive_request *request)
{
    bool many = request->flags & SLEET_MANY;
    if (request->flags & ~(uint32_t)RECEIVE_FLAGS || (request->length && !request->buffer) ||
        (many && request->claim))
        return SLEET_ERROR_INVALID;
    struct peer *peer;
    struct incoming *incoming;
    int status = look_up(engine, request, &peer, &incoming);
    if (status != SLEET_OK)
        return status;
    struct receive *receive = pool_take(&engine->pool, sizeof *receive);
    uint64_t *sharers = receive && many ? pool_take(&engine->pool, sizeof *sharers) : NULL;
    if (!receive || (many && !sharers)) {
        pool_give(&engine->pool, receive, sizeof *receive);
        return SLEET_ERROR_NO_MEMORY;
    }
    if (many)
        *sharers = 1;
    receive->sharers = sharers;
    receive->least_room = request->least_room;
    receive->most_messages = request->length;
    begin_completion(&receive->operation.completion, request);
    receive->operation.allocated_bytes = sizeof *receive;
    receive->peer = peer;
    receive->buffer = request->buffer;
    receive->capacity = request->length;
    receive->ignore = request->ignore;
    receive->stamp = ++engine->last_stamp;
    receive->patient = request->flags & SLEET_PATIENT;
    receive->filled = false;
    if (!incoming || many) {
        post(engine, receive);
        return SLEET_OK;
    }
    list_init(&receive->operation.link);
    map_remove(&engine->claimed, &engine->pool, request->claim, incoming);
    incoming_attach(unlist(incoming), receive);
    return SLEET_OK;
}

int engine_peek(struct engine *engine, const struct sleet_receive_request *request,
                struct sleet_completion *found)
{
    if (request->flags & ~(uint32_t)PEEK_FLAGS || request->claim)
        return SLEET_ERROR_INVALID;
    struct peer *peer;
    struct incoming *incoming;
    int status = look_up(engine, request, &peer, &incoming);
    if (status != SLEET_OK || !incoming)
        return status != SLEET_OK ? status : SLEET_ERROR_NOT_FOUND;
    begin_completion(found, request);
    match_describe(found, incoming->peer, &incoming->header, 0);
    if (request->flags & SLEET_CLAIM) {
        found->claim = ++engine->last_stamp;
        if (!map_put(&engine->claimed, &engine->pool, found->claim, incoming))
            return SLEET_ERROR_NO_MEMORY;
        unlist(incoming);
    }
    return SLEET_OK;
}

int engine_cancel(struct engine *engine, void *context)
{
    LIST_FOR_EACH (link, &engine->posted) {
        struct receive *receive = CONTAINER_OF(link, struct receive, operation.link);
        if (receive->operation.completion.context == context) {
            fail_receive(engine, receive, SLEET_ERROR_CANCELED);
            return SLEET_OK;
        }
    }
    return SLEET_ERROR_NOT_FOUND;
}

void match_fail_receives(struct peer *peer, int status)
{
    LIST_FOR_EACH (link, &peer->posted) {
        struct receive *receive = CONTAINER_OF(link, struct receive, match_link);
        if (!receive->patient || status != SLEET_ERROR_PEER_CLOSED)
            fail_receive(peer->engine, receive, status);
    }
}

/* They came over connections that have ended, so they go first, and `from` goes on paying for them.
 */
void match_move_messages(struct peer *from, struct peer *to)
{
    struct list *place = to->unexpected.next;
    LIST_FOR_EACH (link, &from->unexpected)
        list_move_to_end(place, link);
}

void match_move_receives(struct peer *from, struct peer *to)
{
    struct list *place = to->posted.next;
    LIST_FOR_EACH (link, &from->posted) {
        struct receive *receive = CONTAINER_OF(link, struct receive, match_link);
        if (take_waiting(to->engine, receive, to))
            continue;
        while (place != &to->posted &&
               CONTAINER_OF(place, struct receive, match_link)->stamp < receive->stamp)
            place = place->next;
        list_move_to_end(place, link);
        receive->peer = to;
        from->receives--;
        to->receives++;
    }
}

static void free_claimed(void *incoming, void *unused)
{
    (void)unused;
    incoming_free(incoming);
}

void match_destroy(struct engine *engine)
{
    LIST_FOR_EACH (link, &engine->posted)
        fail_receive(engine, CONTAINER_OF(link, struct receive, operation.link),
                     SLEET_ERROR_CANCELED);
    for (size_t channel = 0; channel < SLEET_CHANNELS; channel++)
        LIST_FOR_EACH (link, &engine->unexpected[channel])
            incoming_free(unlist(CONTAINER_OF(link, struct incoming, link)));
    map_drain(&engine->claimed, &engine->pool, free_claimed, NULL);
}
