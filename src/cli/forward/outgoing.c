/* Posting frames, and what follows when they have arrived. */
#include "cli/forward/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* As many as a forwarder can have streams. One that asks for more without listening gets none. */
enum { MOST_REFUSALS = 16384 };

/* The caller is in the middle of a stream's work, so the link ends afterwards. */
static void fail_soon(struct link *link, int status)
{
    if (link->ended)
        return;
    link->failure = status;
    event_active(link->failure_event, EV_TIMEOUT, 0);
}

void outgoing_free(struct outgoing *outgoing)
{
    list_remove(&outgoing->member);
    if (outgoing->stream)
        stream_release(outgoing->stream);
    else
        outgoing->link->refusals--;
    link_release(outgoing->link);
    free(outgoing);
}

static void on_sent(struct operation *operation, const struct sleet_completion *completion)
{
    struct outgoing *outgoing = CONTAINER_OF(operation, struct outgoing, operation);
    if (completion->status != SLEET_OK)
        link_fail(outgoing->link, completion);
    if (outgoing->stream)
        stream_on_sent(outgoing->stream, outgoing);
    outgoing_free(outgoing);
}

/* An OPEN is in order before its KNOCK, and before a RESET that would otherwise miss it. */
static uint32_t flags_for(uint8_t kind)
{
    if (kind == FRAME_OPEN)
        return SLEET_DATA | SLEET_ORDERED | SLEET_MORE;
    return kind == FRAME_KNOCK || kind == FRAME_RESET ? SLEET_DATA | SLEET_ORDERED : SLEET_DATA;
}

static struct sleet_send_request request_for(sleet_peer peer, const struct frame *frame)
{
    return (struct sleet_send_request){.size = sizeof(struct sleet_send_request),
                                       .peer = peer,
                                       .tag = frame_tag(frame->kind, frame->stream),
                                       .data = frame->number,
                                       .flags = flags_for(frame->kind),
                                       .channel = FORWARD_CHANNEL};
}

static void post(struct link *link, struct stream *stream, struct outgoing *outgoing,
                 const struct frame *frame)
{
    outgoing->operation.complete = on_sent;
    outgoing->link = link;
    outgoing->stream = stream;
    outgoing->kind = frame->kind;
    list_append(&link->carrier->sends, &outgoing->member);
    link->references++;
    ++*(stream ? &stream->references : &link->refusals);

    struct sleet_send_request request = request_for(link->peer, frame);
    request.tag |= stream ? stream->number : 0;
    request.buffer = outgoing->bytes;
    request.length = outgoing->length;
    request.context = &outgoing->operation;
    int status = sleet_post_send(link->carrier->endpoint, &request);
    if (status == SLEET_OK)
        return;
    if (frame->kind == FRAME_DATA)
        budget_give(link->budget, RESOURCE_BYTES, outgoing->length + DATA_OVERHEAD);
    fail_soon(link, status);
    outgoing_free(outgoing);
}

void outgoing_send_data(struct stream *stream, struct outgoing *outgoing, uint64_t position)
{
    post(stream->link, stream, outgoing, &(struct frame){.kind = FRAME_DATA, .number = position});
}

static void send_control(struct link *link, struct stream *stream, const struct frame *frame)
{
    uint8_t body[LONGEST_CONTROL_BYTES];
    size_t length = frame_write(frame, body);
    struct outgoing *outgoing = malloc(sizeof *outgoing + length);
    if (!outgoing) {
        fail_soon(link, SLEET_ERROR_NO_MEMORY);
        return;
    }
    outgoing->length = length;
    memcpy(outgoing->bytes, body, length);
    post(link, stream, outgoing, frame);
}

void outgoing_send_control(struct stream *stream, const struct frame *frame)
{
    send_control(stream->link, stream, frame);
}

static struct frame refusal(uint64_t stream, uint8_t cause, const char *reason)
{
    struct frame frame = {.kind = FRAME_RESET, .stream = stream, .cause = cause};
    snprintf(frame.reason, sizeof frame.reason, "%s", reason);
    return frame;
}

void outgoing_refuse(struct link *link, uint64_t stream, uint8_t cause, const char *reason)
{
    struct frame frame = refusal(stream, cause, reason);
    if (link->refusals < MOST_REFUSALS)
        send_control(link, NULL, &frame);
}

void outgoing_turn_away(struct carrier *carrier, sleet_peer peer, uint64_t stream, uint8_t cause,
                        const char *reason)
{
    struct frame frame = refusal(stream, cause, reason);
    uint8_t body[LONGEST_CONTROL_BYTES];
    struct sleet_send_request request = request_for(peer, &frame);
    request.buffer = body;
    request.length = frame_write(&frame, body);
    request.flags |= SLEET_COPY | SLEET_QUIET;
    sleet_post_send(carrier->endpoint, &request);
}
