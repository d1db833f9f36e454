/* A peer's receives. Each link has its own, because a message that stops half way holds its buffer
 * until the connection times out, and must not hold up another peer's. */
#include "cli/forward/stream.h"

#include <stdlib.h>

enum { IDLE_S = 5, LEAST_FLIGHT_BYTES = 512 << 10 };

struct link *carrier_find_link(const struct carrier *carrier, sleet_peer peer)
{
    return map_get(&carrier->links_by_peer, peer);
}

void link_discard_waiting(struct carrier *carrier, sleet_peer peer, uint64_t tag, uint64_t ignore)
{
    struct sleet_receive_request search = {.size = sizeof search,
                                           .peer = peer,
                                           .tag = tag,
                                           .ignore = ignore,
                                           .flags = SLEET_CLAIM,
                                           .channel = FORWARD_CHANNEL};
    struct sleet_completion found;
    while (sleet_peek(carrier->endpoint, &search, &found) == SLEET_OK)
        sleet_post_receive(carrier->endpoint, &(struct sleet_receive_request){
                                                  .size = sizeof search, .claim = found.claim});
}

void link_free(struct link *link)
{
    list_remove(&link->member);
    budget_give(link->budget, RESOURCE_LINKS, 1);
    if (link->idle_timer)
        event_free(link->idle_timer);
    if (link->failure_event)
        event_free(link->failure_event);
    free(link);
}

void link_release(struct link *link)
{
    if (!--link->references)
        link_free(link);
}

static void close_stream(void *stream, void *reason)
{
    stream_close(stream, CAUSE_CONNECTION, reason);
}

void link_end(struct link *link, int status, const char *reason)
{
    if (link->ended)
        return;
    struct carrier *carrier = link->carrier;
    link->ended = true;
    link->failure = status;
    map_remove(&carrier->links_by_peer, &carrier->pool, link->peer, link);
    for (size_t index = 0; index < ARRAY_LENGTH(link->receives); index++)
        sleet_cancel(carrier->endpoint, &link->receives[index].operation);
    /* Left there, they would keep the peer for ever. An OPEN stays, for its KNOCK to find. */
    link_discard_waiting(carrier, link->peer, FORWARD_TAG, frame_ignore(STREAM_KINDS));
    map_drain(&link->streams, &carrier->pool, close_stream, (void *)reason);
    link_release(link);
}

void link_fail(struct link *link, const struct sleet_completion *completion)
{
    struct sleet_error error = {"the peer broke the protocol"};
    if (completion->status != SLEET_OK && !link->ended)
        sleet_explain(link->carrier->endpoint, completion, &error);
    link_end(link, completion->status, error.reason);
}

static void dispatch(struct carrier *carrier, struct link *link, const uint8_t *buffer,
                     const struct sleet_completion *completion)
{
    struct frame frame;
    bool valid = frame_read(completion->tag, completion->data, buffer + completion->offset,
                            completion->length, &frame) &&
                 completion->status == SLEET_OK;
    sleet_peer peer = link->peer;
    /* A receive of a link that has ended may have taken a message that is for its successor. */
    if (link->ended)
        link = carrier_find_link(carrier, peer);
    struct stream *stream = link ? map_get(&link->streams, frame.stream) : NULL;
    if (!stream)
        carrier->role->stray(carrier, peer, &frame, valid);
    else if (valid)
        stream_on_frame(stream, &frame);
    else
        stream_reset(stream, CAUSE_PROTOCOL, "a message of kind %u was malformed", frame.kind);
}

static int post(struct link_receive *receive)
{
    struct link *link = receive->link;
    struct sleet_receive_request request = {.size = sizeof request,
                                            .peer = link->peer,
                                            .tag = frame_tag(FRAME_WATCH, 0),
                                            .context = &receive->operation,
                                            .channel = FORWARD_CHANNEL};
    if (receive->buffer) {
        request.buffer = receive->buffer;
        request.length = LINK_BUFFER_BYTES;
        request.least_room = LONGEST_DATA_BYTES;
        request.tag = FORWARD_TAG;
        request.ignore = frame_ignore(LINK_KINDS);
        request.flags = SLEET_MANY;
    }
    int status = sleet_post_receive(link->carrier->endpoint, &request);
    link->references += status == SLEET_OK;
    return status;
}

/* Two windows keep the connection busy. More would only queue in front of other streams. */
static void measure(struct link *link)
{
    struct sleet_peer_status status = {.size = sizeof status};
    sleet_peer_query(link->carrier->endpoint, link->peer, &status);
    link->flight_bytes = max_u64(2 * status.window_bytes, LEAST_FLIGHT_BYTES);
}

static void on_received(struct operation *operation, const struct sleet_completion *completion)
{
    struct link_receive *receive = CONTAINER_OF(operation, struct link_receive, operation);
    struct link *link = receive->link;
    bool arrived = completion->status == SLEET_OK || completion->status == SLEET_ERROR_TRUNCATED;
    if (!arrived || !receive->buffer)
        link_fail(link, completion);
    else
        dispatch(link->carrier, link, receive->buffer, completion);
    if (arrived && !link->ended && frame_kind_of(completion->tag) == FRAME_CREDIT)
        measure(link);
    if (completion->flags & SLEET_MORE)
        return;
    int status = link->ended ? SLEET_OK : post(receive);
    if (status != SLEET_OK)
        link_end(link, status, sleet_status_text(status));
    link_release(link);
}

static void on_idle(evutil_socket_t unused, short what, void *argument)
{
    (void)unused, (void)what;
    struct link *link = argument;
    if (!link->streams.count)
        link_end(link, SLEET_OK, "");
}

static void on_failure(evutil_socket_t unused, short what, void *argument)
{
    (void)unused, (void)what;
    struct link *link = argument;
    link_end(link, link->failure, sleet_status_text(link->failure));
}

/* Posted receives make the endpoint watch the peer, which costs a packet now and then. */
void link_review_idleness(struct link *link)
{
    if (!link->ended && !link->streams.count)
        evtimer_add(link->idle_timer, &(struct timeval){.tv_sec = IDLE_S});
}

struct link *link_open(struct carrier *carrier, sleet_peer peer, struct budget *budget)
{
    struct link *link = calloc(1, sizeof *link);
    if (!link)
        return NULL;
    link->carrier = carrier;
    link->budget = budget;
    link->peer = peer;
    link->streams.seed = carrier->seed;
    link->flight_bytes = LEAST_FLIGHT_BYTES;
    link->references = 1;
    link->idle_timer = evtimer_new(carrier->events, on_idle, link);
    link->failure_event = evtimer_new(carrier->events, on_failure, link);
    list_append(&carrier->links, &link->member);
    budget_take(budget, RESOURCE_LINKS, 1);
    bool ready = link->idle_timer && link->failure_event &&
                 map_put(&carrier->links_by_peer, &carrier->pool, peer, link);
    /* The watch is first, so that no connection that brings a message can end unnoticed. */
    for (size_t index = 0; ready && index < ARRAY_LENGTH(link->receives); index++) {
        link->receives[index] =
            (struct link_receive){{on_received}, link, index ? link->buffers[index - 1] : NULL};
        ready = post(&link->receives[index]) == SLEET_OK;
    }
    if (!ready) {
        link_end(link, SLEET_ERROR_NO_MEMORY, "");
        return NULL;
    }
    link_review_idleness(link);
    return link;
}
