/* The HTTP server for a node's metrics. Anyone who reaches its port may ask, so a request's size,
 * the connections and the rate are all bounded. */
#include "cli/node/metrics.h"

#include "cli/failure.h"
#include "cli/json_line.h"
#include "cli/node/node.h"
#include "io/resolve.h"

#include <errno.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_REQUEST_BYTES = 8192, MAX_CONNECTIONS = 64, IDLE_SECONDS = 10 };

/* Connections are accepted this far apart, and each carries one request. */
static const struct timeval ACCEPT_INTERVAL = {.tv_usec = 10000};

struct metrics {
    struct daemon *daemon;
    struct event_base *events;
    struct event *stopped;
    struct event *rested;
    struct evhttp *http;
    struct evconnlistener *listener; /* the server owns it */
    size_t counted;
};

static const char *metrics_flag;

static void reply(struct evhttp_request *request, int code, const char *reason,
                  const char *content_type)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Content-Type", content_type);
    evhttp_add_header(headers, "Connection", "close");
    evhttp_send_reply(request, code, reason, NULL);
}

static void serve_metrics(struct evhttp_request *request, void *state)
{
    const struct metrics *metrics = state;
    json_t *counters = metrics->daemon->serving ? daemon_read_counters(metrics->daemon) : NULL;
    if (!counters) {
        evhttp_send_error(request, HTTP_SERVUNAVAIL, NULL);
        return;
    }
    if (evhttp_request_get_command(request) == EVHTTP_REQ_GET)
        metrics_write(evhttp_request_get_output_buffer(request), counters, NODE_SERVICES);
    json_decref(counters);
    reply(request, HTTP_OK, "OK", "text/plain; version=0.0.4; charset=utf-8");
}

static void serve_other(struct evhttp_request *request, void *state)
{
    (void)state;
    if (evhttp_request_get_command(request) == EVHTTP_REQ_GET)
        evbuffer_add_printf(evhttp_request_get_output_buffer(request),
                            "This node's metrics are at /metrics\n");
    reply(request, HTTP_NOTFOUND, "Not Found", "text/plain");
}

/* libevent has no list of connections, but each has an event of ours that is nothing else's. */
static int socket_of(const struct metrics *metrics, const struct event *event)
{
    int descriptor = event_get_fd(event);
    bool is_connection = event_get_events(event) & (EV_READ | EV_WRITE) &&
                         event != metrics->stopped &&
                         descriptor != evconnlistener_get_fd(metrics->listener);
    return is_connection ? descriptor : -1;
}

static int count_connection(const struct event_base *events, const struct event *event, void *state)
{
    (void)events;
    struct metrics *metrics = state;
    metrics->counted += socket_of(metrics, event) >= 0;
    return 0;
}

static int end_connection(const struct event_base *events, const struct event *event, void *state)
{
    (void)events;
    int descriptor = socket_of(state, event);
    if (descriptor >= 0)
        shutdown(descriptor, SHUT_RDWR);
    return 0;
}

static void rest(struct metrics *metrics)
{
    evconnlistener_disable(metrics->listener);
    event_add(metrics->rested, &ACCEPT_INTERVAL);
}

static void accept_again(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    evconnlistener_enable(((struct metrics *)state)->listener);
}

/* A scrape takes a moment, so a crowd is of callers who dawdle. They must not keep one out. */
static struct bufferevent *admit(struct event_base *events, void *state)
{
    struct metrics *metrics = state;
    metrics->counted = 0;
    event_base_foreach_event(events, count_connection, metrics);
    if (metrics->counted >= MAX_CONNECTIONS)
        event_base_foreach_event(events, end_connection, metrics);
    rest(metrics);
    struct bufferevent *stream = bufferevent_socket_new(events, -1, 0);
    /* While an answer waits to be taken, libevent would keep all that the caller goes on sending.
     */
    if (stream)
        bufferevent_setwatermark(stream, EV_READ, 0, 2 * MAX_REQUEST_BYTES);
    return stream;
}

/* Out of descriptors, libevent would try again at once, and warn each time. Its argument is the
 * server's. */
static void on_accept_error(struct evconnlistener *listener, void *http)
{
    (void)listener, (void)http;
    usleep((useconds_t)ACCEPT_INTERVAL.tv_usec);
}

static void end_loop(evutil_socket_t descriptor, short what, void *events)
{
    (void)descriptor, (void)what;
    event_base_loopbreak(events);
}

static struct evconnlistener *bind_to(struct event_base *events, const struct address *address)
{
    union socket_address socket_address;
    socklen_t size = socket_address_from(
        &socket_address, host_is_ipv4(&address->host) ? AF_INET : AF_INET6, address);
    return evconnlistener_new_bind(
        events, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE, -1,
        &socket_address.any, (int)size);
}

static int listen_for_scrapes(struct metrics *metrics)
{
    struct identity identity;
    struct sleet_error error;
    if (resolve_address(metrics_flag, &identity, &error) != SLEET_OK)
        return fail("--metrics: %s", error.reason);
    struct address address = {.port = identity.port};
    if (identity.host_count)
        address.host = identity.hosts[0];
    metrics->listener = bind_to(metrics->events, &address);
    /* Every address, on a host with no IPv6. */
    if (!metrics->listener && !identity.host_count && errno == EAFNOSUPPORT) {
        address.host = host_from_ipv4(&(uint32_t){0});
        metrics->listener = bind_to(metrics->events, &address);
    }
    if (!metrics->listener)
        return fail("--metrics: cannot listen on %s: %s", metrics_flag, strerror(errno));
    evconnlistener_set_error_cb(metrics->listener, on_accept_error);
    if (evhttp_bind_listener(metrics->http, metrics->listener))
        return EXIT_OK;
    evconnlistener_free(metrics->listener);
    return fail("out of memory");
}

static void announce(const struct metrics *metrics)
{
    union socket_address bound = {0};
    getsockname(evconnlistener_get_fd(metrics->listener), &bound.any, &(socklen_t){sizeof bound});
    struct address address = socket_address_read(&bound.any);
    char text[ADDRESS_TEXT_BYTES];
    address_format(&address, text);
    if (metrics->daemon->node.json)
        json_line_print(
            json_pack("{ss ss si}", "type", "metrics", "address", text, "port", address.port));
    else
        printf("Metrics at http://%s/metrics\n", text);
}

static int start(const struct node *node, void **state)
{
    struct metrics *metrics = *state = calloc(1, sizeof *metrics);
    struct event_base *events = metrics ? event_base_new() : NULL;
    if (!events)
        return fail("cannot start the server for metrics: %s", strerror(errno));
    *metrics = (struct metrics){
        .daemon = CONTAINER_OF(node, struct daemon, node),
        .events = events,
        .stopped = event_new(events, node->stop_descriptor, EV_READ, end_loop, events),
        .rested = evtimer_new(events, accept_again, metrics),
        .http = evhttp_new(events),
    };
    if (!metrics->stopped || !metrics->rested || !metrics->http ||
        event_add(metrics->stopped, NULL) != 0 ||
        evhttp_set_cb(metrics->http, "/metrics", serve_metrics, metrics) != 0)
        return fail("out of memory");
    evhttp_set_gencb(metrics->http, serve_other, NULL);
    evhttp_set_bevcb(metrics->http, admit, metrics);
    evhttp_set_allowed_methods(metrics->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
    evhttp_set_max_headers_size(metrics->http, MAX_REQUEST_BYTES);
    evhttp_set_max_body_size(metrics->http, 0);
    evhttp_set_timeout(metrics->http, IDLE_SECONDS);
    int code = listen_for_scrapes(metrics);
    if (code == EXIT_OK)
        announce(metrics);
    return code;
}

static int run(void *state)
{
    const struct metrics *metrics = state;
    return event_base_dispatch(metrics->events) == 0 ? EXIT_OK
                                                     : fail("the server for metrics has failed");
}

static void stop(void *state)
{
    struct metrics *metrics = state;
    if (metrics->http)
        evhttp_free(metrics->http);
    if (metrics->stopped)
        event_free(metrics->stopped);
    if (metrics->rested)
        event_free(metrics->rested);
    if (metrics->events)
        event_base_free(metrics->events);
    free(metrics);
}

static bool wanted(void)
{
    return metrics_flag;
}

static const struct flag FLAGS[] = {
    {"metrics", "ADDR:PORT", "Serve the counters to Prometheus, over HTTP at /metrics",
     &metrics_flag},
    {0},
};

const struct node_service metrics_service = {
    .name = "metrics", .flags = FLAGS, .wanted = wanted, .start = start, .run = run, .stop = stop};
