#include "cli/forward/forwarder.h"

#include "cli/failure.h"
#include "cli/forward/stream.h"
#include "cli/json_line.h"
#include "io/resolve.h"

#include <errno.h>
#include <event2/listener.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Longer than a node tries to connect. */
enum { OPEN_PATIENCE_S = 35, PAUSE_US = 100000 };

struct listener {
    struct list member;
    struct forwarder *forwarder;
    struct evconnlistener *accepting;
    struct event *pause;
    bool starved; /* it has failed to accept, and has said so */
    const struct target *target;
    char address[ADDRESS_TEXT_BYTES];
    char target_text[TARGET_TEXT_BYTES];
};

static void report_reset(const struct listener *listener, uint8_t cause, const char *reason)
{
    if (listener->forwarder->json)
        json_line_print(json_pack("{sssssssiss}", "type", "reset", "address", listener->address,
                                  "target", listener->target_text, "cause", cause, "reason",
                                  reason));
    else
        fail("reset a connection to %s: %s", listener->target_text, reason);
}

static void open_stream(struct listener *listener, int socket, bool is_retry)
{
    struct forwarder *forwarder = listener->forwarder;
    struct carrier *carrier = &forwarder->carrier;
    bool has_room = budget_room(&carrier->budget, RESOURCE_STREAMS);
    struct link *link = carrier_find_link(carrier, forwarder->node);
    if (!link)
        link = link_open(carrier, forwarder->node, &carrier->budget);
    struct stream *stream = NULL;
    if (link && has_room)
        stream = stream_new(link, ++forwarder->last_stream & STREAM_MASK, OPEN_PATIENCE_S,
                            "the node did not answer; it must run 'sleet node --forward'");
    if (!stream) {
        report_reset(listener, CAUSE_LIMIT,
                     has_room ? "out of memory" : "the forwarder has as many streams as it may");
        close(socket);
        return;
    }
    stream->owner = listener;
    stream->is_retry = is_retry;
    outgoing_send_control(stream, &(struct frame){.kind = FRAME_OPEN,
                                                  .number = FORWARD_VERSION,
                                                  .window = (uint32_t)stream->inflow.limit,
                                                  .target = *listener->target});
    outgoing_send_control(stream, &(struct frame){.kind = FRAME_KNOCK});
    stream_attach(stream, socket);
}

/* The first message after a node's restart fails. No byte has moved, so the program need not know.
 */
static bool deserves_retry(const struct stream *stream)
{
    int failure = stream->link->failure;
    return !stream->opened && !stream->is_retry && stream->link->ended &&
           (failure == SLEET_ERROR_PEER_RESET || failure == SLEET_ERROR_PEER_CLOSED);
}

static void on_closing(struct stream *stream, uint8_t cause, const char *reason)
{
    if (deserves_retry(stream)) {
        open_stream(stream->owner, stream->socket, true);
        stream->socket = -1;
    } else if (cause != CAUSE_SOCKET) {
        report_reset(stream->owner, cause, reason);
    }
}

/* An OPEN can outlive its stream, if it left as one connection gave way to the next. */
static void on_stray(struct carrier *carrier, sleet_peer peer, const struct frame *frame,
                     bool valid)
{
    struct link *link = carrier_find_link(carrier, peer);
    if (link && valid && frame->kind == FRAME_OPENED)
        outgoing_refuse(link, frame->stream, CAUSE_CONNECTION, "the forwarder has no such stream");
}

static void on_accepted(struct evconnlistener *accepting, evutil_socket_t socket,
                        struct sockaddr *from, int length, void *argument)
{
    (void)accepting, (void)from, (void)length;
    struct listener *listener = argument;
    listener->starved = false;
    open_stream(listener, socket, false);
}

/* The connection stays in the backlog, so trying again at once would spin. */
static void on_accept_failed(struct evconnlistener *accepting, void *argument)
{
    struct listener *listener = argument;
    if (!listener->starved)
        fail("connections to %s must wait: %s", listener->address, strerror(errno));
    listener->starved = true;
    evconnlistener_disable(accepting);
    evtimer_add(listener->pause, &(struct timeval){.tv_usec = PAUSE_US});
}

static void on_pause_over(evutil_socket_t unused, short what, void *argument)
{
    (void)unused, (void)what;
    evconnlistener_enable(((struct listener *)argument)->accepting);
}

static void close_listener(struct listener *listener)
{
    list_remove(&listener->member);
    if (listener->accepting)
        evconnlistener_free(listener->accepting);
    if (listener->pause)
        event_free(listener->pause);
    free(listener);
}

/* Sets a port of 0 to the one that was chosen. Returns -1, with errno set, if it fails. */
static int open_socket(struct address *address)
{
    static const int on = 1;
    int family = host_is_ipv4(&address->host) ? AF_INET : AF_INET6;
    union socket_address bound;
    socklen_t length = socket_address_from(&bound, family, address);
    int listening = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listening < 0)
        return -1;
    /* Connections inherit these, so they hold from the first moment. */
    stream_prepare_socket(listening);
    setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (family == AF_INET6)
        setsockopt(listening, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof on);
    if (bind(listening, &bound.any, length) != 0 || listen(listening, SOMAXCONN) != 0 ||
        getsockname(listening, &bound.any, &length) != 0) {
        close(listening);
        return -1;
    }
    *address = socket_address_read(&bound.any);
    return listening;
}

/* Returns 0 or an errno. */
static int add_listener(struct forwarder *forwarder, struct address *address,
                        const struct target *target)
{
    struct listener *listener = calloc(1, sizeof *listener);
    int socket = listener ? open_socket(address) : -1;
    if (socket < 0) {
        free(listener);
        return errno;
    }
    struct event_base *events = forwarder->carrier.events;
    list_append(&forwarder->listeners, &listener->member);
    listener->forwarder = forwarder;
    listener->target = target;
    address_format(address, listener->address);
    target_format(target, listener->target_text);
    listener->pause = evtimer_new(events, on_pause_over, listener);
    listener->accepting = evconnlistener_new(
        events, on_accepted, listener, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, socket);
    if (!listener->accepting)
        close(socket);
    else
        evconnlistener_set_error_cb(listener->accepting, on_accept_failed);
    return listener->pause && listener->accepting ? 0 : ENOMEM;
}

static int find_hosts(const struct target *bind, struct identity *found, struct sleet_error *error)
{
    bool everywhere = strcmp(bind->host, "*") == 0;
    if (everywhere || strcmp(bind->host, "localhost") == 0) {
        uint32_t ipv4 = htonl(everywhere ? INADDR_ANY : INADDR_LOOPBACK);
        *found = (struct identity){.hosts = {host_from_ipv4(&ipv4)}, .host_count = 2};
        memcpy(&found->hosts[1], everywhere ? &in6addr_any : &in6addr_loopback, HOST_BYTES);
        return SLEET_OK;
    }
    char text[TARGET_TEXT_BYTES];
    target_format(bind, text);
    return resolve_address(text, found, error);
}

int forwarder_listen(struct forwarder *forwarder, const struct rule *rule)
{
    struct identity found;
    struct sleet_error error;
    int status = find_hosts(&rule->bind, &found, &error);
    if (status != SLEET_OK)
        return fail_setup(status, &error);
    struct address address = {.port = rule->bind.port};
    bool listens = false;
    for (size_t index = 0; index < found.host_count; index++) {
        address.host = found.hosts[index];
        int failure = add_listener(forwarder, &address, &rule->target);
        listens |= !failure;
        /* A host need not have both families. */
        bool absent = failure == EAFNOSUPPORT || failure == EADDRNOTAVAIL;
        if (failure && !(absent && (listens || index + 1 < found.host_count))) {
            char text[ADDRESS_TEXT_BYTES];
            address_format(&address, text);
            return fail("cannot listen on %s: %s", text, strerror(failure));
        }
    }
    return EXIT_OK;
}

int forwarder_init(struct forwarder *forwarder, sleet_endpoint *endpoint)
{
    static const struct role ROLE = {on_stray, on_closing};
    list_init(&forwarder->listeners);
    return carrier_init(&forwarder->carrier, endpoint, &ROLE)
               ? EXIT_OK
               : fail("cannot forward: out of memory or descriptors");
}

int forwarder_run(struct forwarder *forwarder, int stop_descriptor)
{
    LIST_FOR_EACH (member, &forwarder->listeners) {
        const struct listener *listener = CONTAINER_OF(member, struct listener, member);
        if (forwarder->json)
            json_line_print(json_pack("{ssssss}", "type", "listening", "address", listener->address,
                                      "target", listener->target_text));
        else
            printf("Forwarding %s to %s through %s\n", listener->address, listener->target_text,
                   forwarder->node_text);
    }
    return carrier_run(&forwarder->carrier, stop_descriptor, "the forwarder is stopping");
}

void forwarder_free(struct forwarder *forwarder)
{
    LIST_FOR_EACH (member, &forwarder->listeners)
        close_listener(CONTAINER_OF(member, struct listener, member));
    carrier_free(&forwarder->carrier);
}
