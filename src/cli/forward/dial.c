#include "cli/forward/dial.h"

#include "io/resolve.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* For an address that has others after it. The last has the rest of the stream's patience. */
enum { ADDRESS_PATIENCE_S = 3 };

struct dial {
    struct stream *stream;
    uint64_t send_limit;
    const struct account *account;
    struct lookup_waiter waiter;
    struct identity addresses;
    size_t tried;
    uint16_t port;
    int socket;
    struct event *connected;
    int failure; /* the errno of the last attempt */
};

static void drop_attempt(struct dial *dial)
{
    if (dial->connected)
        event_free(dial->connected);
    if (dial->socket >= 0)
        close(dial->socket);
    dial->connected = NULL;
    dial->socket = -1;
}

void dial_cancel(struct stream *stream)
{
    struct dial *dial = stream->owner;
    if (!dial)
        return;
    list_remove(&dial->waiter.member);
    drop_attempt(dial);
    free(dial);
    stream->owner = NULL;
}

static void succeed(struct dial *dial, int socket_error)
{
    struct stream *stream = dial->stream;
    int socket = dial->socket;
    dial->socket = -1;
    if (socket_error)
        stream_note_error(stream, socket_error);
    stream_open(stream, dial->send_limit);
    dial_cancel(stream);
    outgoing_send_control(stream,
                          &(struct frame){.kind = FRAME_OPENED, .number = stream->inflow.limit});
    stream_attach(stream, socket);
}

static void try_next(struct dial *dial);

static void on_connected(evutil_socket_t socket, short what, void *argument)
{
    struct dial *dial = argument;
    dial->failure = ETIMEDOUT;
    if (what & EV_WRITE)
        getsockopt(socket, SOL_SOCKET, SO_ERROR, &dial->failure, &(socklen_t){sizeof(int)});
    /* A target that was quick to reset may have said something first. */
    if (!dial->failure || dial->failure == ECONNRESET || dial->failure == EPIPE) {
        succeed(dial, dial->failure);
        return;
    }
    drop_attempt(dial);
    try_next(dial);
}

/* Sets errno if it fails. */
static bool attempt(struct dial *dial, const struct host *host)
{
    int family = host_is_ipv4(host) ? AF_INET : AF_INET6;
    union socket_address address;
    socklen_t length = socket_address_from(&address, family, &(struct address){*host, dial->port});
    dial->socket = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (dial->socket < 0)
        return false;
    stream_prepare_socket(dial->socket);
    if (connect(dial->socket, &address.any, length) != 0 && errno != EINPROGRESS)
        return false;
    dial->connected =
        event_new(dial->stream->link->carrier->events, dial->socket, EV_WRITE, on_connected, dial);
    struct timeval patience = {.tv_sec = ADDRESS_PATIENCE_S};
    bool is_last = dial->tried == dial->addresses.host_count;
    return dial->connected && event_add(dial->connected, is_last ? NULL : &patience) == 0;
}

static void try_next(struct dial *dial)
{
    while (dial->tried < dial->addresses.host_count) {
        if (attempt(dial, &dial->addresses.hosts[dial->tried++]))
            return;
        dial->failure = errno;
        drop_attempt(dial);
    }
    stream_reset(dial->stream, CAUSE_CONNECT, "the node cannot connect: %s",
                 strerror(dial->failure));
}

/* The policy judges the very addresses that are dialled, so no name can lead around it. */
static void on_found(struct lookup_waiter *waiter, const struct identity *found,
                     const char *failure)
{
    struct dial *dial = CONTAINER_OF(waiter, struct dial, waiter);
    if (!found) {
        stream_reset(dial->stream, CAUSE_LOOKUP, "at the node: %s", failure);
        return;
    }
    for (size_t index = 0; index < found->host_count; index++)
        if (node_allows(dial->account->node, dial->account->tenant, &found->hosts[index]))
            dial->addresses.hosts[dial->addresses.host_count++] = found->hosts[index];
    if (dial->addresses.host_count)
        try_next(dial);
    else
        stream_reset(dial->stream, CAUSE_NOT_ALLOWED,
                     "the node does not allow this tenant to reach that address");
}

static bool read_literal(const char *text, struct host *host)
{
    struct in_addr ipv4;
    if (inet_pton(AF_INET, text, &ipv4) != 1)
        return inet_pton(AF_INET6, text, host->bytes) == 1;
    *host = host_from_ipv4(&ipv4);
    return true;
}

void dial_start(struct stream *stream, struct account *account, const struct target *target,
                uint64_t send_limit)
{
    struct dial *dial = stream->owner = malloc(sizeof *dial);
    if (!dial) {
        stream_reset(stream, CAUSE_LIMIT, "the node is out of memory");
        return;
    }
    *dial = (struct dial){.stream = stream,
                          .send_limit = send_limit,
                          .account = account,
                          .waiter.done = on_found,
                          .port = target->port,
                          .socket = -1};
    list_init(&dial->waiter.member);
    struct identity literal = {.host_count = 1};
    if (read_literal(target->host, literal.hosts))
        on_found(&dial->waiter, &literal, NULL);
    else if (!lookups_start(&account->lookups, target->host, &dial->waiter))
        stream_reset(stream, CAUSE_LIMIT, "the node cannot start another name lookup now");
}
