#include "cli/forward/stream.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void on_deadline(evutil_socket_t unused, short what, void *argument)
{
    (void)unused, (void)what;
    struct stream *stream = argument;
    stream_reset(stream, CAUSE_CONNECT, "%s", stream->too_late);
}

struct stream *stream_new(struct link *link, uint64_t number, int patience_s, const char *too_late)
{
    struct carrier *carrier = link->carrier;
    struct stream *stream = malloc(sizeof *stream);
    struct event *deadline = stream ? evtimer_new(carrier->events, on_deadline, stream) : NULL;
    if (!deadline || evtimer_add(deadline, &(struct timeval){.tv_sec = patience_s}) != 0 ||
        !map_put(&link->streams, &carrier->pool, number, stream)) {
        if (deadline)
            event_free(deadline);
        free(stream);
        return NULL;
    }
    *stream = (struct stream){.link = link,
                              .number = number,
                              .socket = -1,
                              .deadline = deadline,
                              .too_late = too_late,
                              .references = 1,
                              .end = NEVER,
                              .reset = NEVER};
    link->references++;
    budget_take(link->budget, RESOURCE_STREAMS, 1);
    inflow_init(&stream->inflow, link->budget, &carrier->pool, carrier->seed);
    return stream;
}

void stream_release(struct stream *stream)
{
    if (--stream->references)
        return;
    budget_give(stream->link->budget, RESOURCE_STREAMS, 1);
    link_release(stream->link);
    free(stream);
}

static void set_abortive(int socket, bool abortive)
{
    struct linger linger = {.l_onoff = abortive};
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &linger, sizeof linger);
}

void stream_prepare_socket(int socket)
{
    static const int on = 1;
    set_abortive(socket, true);
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
}

/* The caller releases the reference that an open stream holds. */
static void retire(struct stream *stream, uint8_t cause, const char *reason)
{
    struct link *link = stream->link;
    stream->closed = true;
    map_remove(&link->streams, &link->carrier->pool, stream->number, stream);
    event_free(stream->deadline);
    if (stream->socket_ready)
        event_free(stream->socket_ready);
    inflow_free(&stream->inflow);
    link->carrier->role->closing(stream, cause, reason);
    if (stream->socket >= 0) {
        if (!reason)
            set_abortive(stream->socket, false);
        close(stream->socket);
    }
    link_review_idleness(link);
}

void stream_close(struct stream *stream, uint8_t cause, const char *reason)
{
    retire(stream, cause, reason);
    stream_release(stream);
}

void stream_reset(struct stream *stream, uint8_t cause, const char *format, ...)
{
    struct frame frame = {.kind = FRAME_RESET, .number = stream->sent, .cause = cause};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(frame.reason, sizeof frame.reason, format, arguments);
    va_end(arguments);
    /* This counts the stream, which must be done by the time that the peer hears. */
    retire(stream, cause, frame.reason);
    outgoing_send_control(stream, &frame);
    stream_release(stream);
}

/* The most bytes that the next DATA may have. */
static size_t sendable_bytes(const struct stream *stream)
{
    const struct link *link = stream->link;
    uint64_t flight_room =
        excess(budget_window_bytes(link->budget, link->flight_bytes), stream->flight_bytes);
    /* Filling every gap at once would cut the stream into ever smaller messages. */
    if (flight_room < LEAST_WINDOW_BYTES / 2)
        return 0;
    uint64_t room = min_u64(stream->send_limit - stream->sent, flight_room);
    return min_u64(excess(room, DATA_OVERHEAD), LONGEST_DATA_BYTES);
}

/* Returns what read() does. */
static ssize_t send_some(struct stream *stream, size_t most_bytes)
{
    struct outgoing *outgoing = malloc(sizeof *outgoing + most_bytes);
    ssize_t length = outgoing ? read(stream->socket, outgoing->bytes, most_bytes) : -1;
    if (length <= 0) {
        free(outgoing);
        return length;
    }
    struct outgoing *trimmed = realloc(outgoing, sizeof *outgoing + (size_t)length);
    outgoing = trimmed ? trimmed : outgoing;
    outgoing->length = (size_t)length;
    uint64_t position = stream->sent, span = outgoing->length + DATA_OVERHEAD;
    stream->sent += span;
    stream->flight_bytes += span;
    budget_take(stream->link->budget, RESOURCE_BYTES, span);
    outgoing_send_data(stream, outgoing, position);
    return length;
}

static void read_socket(struct stream *stream)
{
    for (size_t most_bytes; stream->readable && (most_bytes = sendable_bytes(stream));) {
        ssize_t length = send_some(stream, most_bytes);
        stream->readable = length > 0;
        /* The kernel reports an error once. After that, a broken socket reads like one that ended.
         */
        if (stream->socket_error || length > 0)
            continue;
        if (length == 0) {
            stream->end_sent = true;
            outgoing_send_control(stream,
                                  &(struct frame){.kind = FRAME_END, .number = stream->sent});
        } else if (errno != EAGAIN) {
            stream->socket_error = errno;
        }
    }
}

void stream_note_error(struct stream *stream, int socket_error)
{
    stream->socket_error = socket_error;
    stream->readable = true;
}

static void write_socket(struct stream *stream)
{
    int failure = stream->writable ? inflow_write(&stream->inflow, stream->socket) : EAGAIN;
    stream->writable = !failure;
    if (failure && failure != EAGAIN) {
        stream_note_error(stream, failure);
    } else if (stream->inflow.written == stream->end) {
        if (!stream->end_written && shutdown(stream->socket, SHUT_WR) != 0)
            stream_note_error(stream, errno);
        stream->end_written = true;
    } else if (stream->end == NEVER && !stream->crediting && inflow_extend(&stream->inflow)) {
        stream->crediting = true;
        outgoing_send_control(
            stream, &(struct frame){.kind = FRAME_CREDIT, .number = stream->inflow.limit});
    }
}

/* Unless we have read all that there is, nothing else would tell us of a reset. */
static void check_socket(struct stream *stream)
{
    if (stream->may_have_failed && !stream->socket_error && (stream->readable || stream->end_sent))
        getsockopt(stream->socket, SOL_SOCKET, SO_ERROR, &stream->socket_error,
                   &(socklen_t){sizeof stream->socket_error});
    stream->may_have_failed = false;
}

/* Bytes that came before a reset go first, as they would over TCP, but a reset waits for no reader.
 */
static bool reset_is_due(const struct stream *stream)
{
    bool has_credit = stream->send_limit - stream->sent > DATA_OVERHEAD;
    return stream->socket_error &&
           !(stream->opened && stream->readable && !stream->end_sent && has_credit);
}

/* Does all that can be done now. It may close the stream. */
static void advance(struct stream *stream)
{
    if (stream->opened && !stream->socket_error)
        write_socket(stream);
    if (stream->opened && !stream->end_sent && stream->reset == NEVER)
        read_socket(stream);
    check_socket(stream);
    if (stream->inflow.arrived >= stream->reset && (stream->opened || !stream->reset))
        stream_close(stream, stream->reset_cause, stream->reset_reason);
    else if (reset_is_due(stream))
        stream_reset(stream, stream->socket_error == ENOMEM ? CAUSE_LIMIT : CAUSE_SOCKET, "%s",
                     strerror(stream->socket_error));
    else if (stream->end_sent && stream->end_written)
        stream_close(stream, CAUSE_SOCKET, NULL);
}

static void on_socket(evutil_socket_t unused, short what, void *argument)
{
    (void)unused;
    struct stream *stream = argument;
    stream->readable |= (what & EV_READ) != 0;
    stream->writable |= (what & EV_WRITE) != 0;
    stream->may_have_failed = true;
    advance(stream);
}

void stream_open(struct stream *stream, uint64_t send_limit)
{
    evtimer_del(stream->deadline);
    stream->opened = true;
    stream->send_limit = send_limit;
}

void stream_attach(struct stream *stream, int socket)
{
    stream->socket = socket;
    stream->socket_ready = event_new(stream->link->carrier->events, socket,
                                     EV_READ | EV_WRITE | EV_ET | EV_PERSIST, on_socket, stream);
    if (!stream->socket_ready || event_add(stream->socket_ready, NULL) != 0)
        stream_reset(stream, CAUSE_LIMIT, "cannot watch the socket: %s", strerror(errno));
}

static enum inflow_result take_frame(struct stream *stream, const struct frame *frame)
{
    const struct inflow *inflow = &stream->inflow;
    switch (frame->kind) {
    case FRAME_OPENED:
        if (stream->opened || stream->socket < 0)
            return INFLOW_VIOLATION;
        stream_open(stream, frame->number);
        break;
    case FRAME_DATA:
        if (frame->length + DATA_OVERHEAD > excess(stream->end, frame->number))
            return INFLOW_VIOLATION;
        return inflow_add(&stream->inflow, frame);
    case FRAME_CREDIT:
        stream->send_limit = max_u64(stream->send_limit, frame->number);
        break;
    case FRAME_END:
        if (stream->end != NEVER || frame->number < inflow->furthest ||
            frame->number > inflow->limit)
            return INFLOW_VIOLATION;
        stream->end = frame->number;
        break;
    case FRAME_RESET:
        if (frame->number > inflow->limit)
            return INFLOW_VIOLATION;
        stream->reset = frame->number;
        stream->reset_cause = frame->cause;
        memcpy(stream->reset_reason, frame->reason, sizeof frame->reason);
        break;
    case FRAME_OPEN:
        return INFLOW_VIOLATION;
    default:
        break;
    }
    return INFLOW_TAKEN;
}

void stream_on_frame(struct stream *stream, const struct frame *frame)
{
    enum inflow_result result = take_frame(stream, frame);
    if (result == INFLOW_VIOLATION)
        stream_reset(stream, CAUSE_PROTOCOL, "a message of kind %u broke the protocol",
                     frame->kind);
    else if (result == INFLOW_NO_MEMORY)
        stream_reset(stream, CAUSE_LIMIT, "out of memory");
    else
        advance(stream);
}

void stream_on_sent(struct stream *stream, const struct outgoing *outgoing)
{
    if (outgoing->kind == FRAME_DATA) {
        stream->flight_bytes -= outgoing->length + DATA_OVERHEAD;
        budget_give(stream->link->budget, RESOURCE_BYTES, outgoing->length + DATA_OVERHEAD);
    }
    if (outgoing->kind == FRAME_CREDIT)
        stream->crediting = false;
    if (!stream->closed)
        advance(stream);
}
