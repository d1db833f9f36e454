#include "cli/forward/stream.h"

#include "cli/failure.h"
#include "io/clock.h"

#include <sys/resource.h>

enum { COMPLETIONS_AT_ONCE = 64, BULK_BYTES = 16384 };

/* Being woken for every burst costs more than reading it. So while long messages keep coming, the
 * loop pauses between polls, as a network card holds back its interrupts. */
static const uint64_t BULK_LASTS_NS = 2 * MILLISECOND;
static const uint64_t PAUSE_NS = 50 * MICROSECOND;

static void pause_in_bulk(struct carrier *carrier, const struct sleet_completion *completions,
                          int count)
{
    uint64_t now_ns = monotonic_ns();
    for (int index = 0; index < count; index++)
        if (completions[index].operation == SLEET_RECEIVE &&
            completions[index].length >= BULK_BYTES)
            carrier->bulk_until_ns = now_ns + BULK_LASTS_NS;
    if (!count && now_ns < carrier->bulk_until_ns) {
        struct timespec pause = timespec_from_ns(PAUSE_NS);
        nanosleep(&pause, NULL);
    }
}

static void on_endpoint(evutil_socket_t unused, short what, void *argument)
{
    (void)unused, (void)what;
    struct carrier *carrier = argument;
    struct sleet_completion completions[COMPLETIONS_AT_ONCE];
    int count = sleet_poll(carrier->endpoint, completions, ARRAY_LENGTH(completions));
    for (int index = 0; index < count; index++) {
        struct operation *operation = completions[index].context;
        const struct node_guest *guest = &carrier->guest;
        if (!(guest->take && guest->take(guest->state, &completions[index])) && operation)
            operation->complete(operation, &completions[index]);
    }
    pause_in_bulk(carrier, completions, count);
}

/* The usual soft limit of 1,024 is there for select(), which we do not use. */
static void allow_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static struct event_base *new_events(void)
{
    struct event_config *config = event_config_new();
    if (!config)
        return NULL;
    event_config_require_features(config, EV_FEATURE_ET);
    event_config_set_flag(config, EVENT_BASE_FLAG_IGNORE_ENV);
    struct event_base *events = event_base_new_with_config(config);
    event_config_free(config);
    return events;
}

bool carrier_init(struct carrier *carrier, sleet_endpoint *endpoint, const struct role *role)
{
    allow_all_descriptors();
    *carrier = (struct carrier){.role = role, .endpoint = endpoint, .events = new_events()};
    evutil_secure_rng_get_bytes(&carrier->seed, sizeof carrier->seed);
    list_init(&carrier->links);
    list_init(&carrier->sends);
    int descriptor = sleet_descriptor(endpoint);
    if (carrier->events && descriptor >= 0)
        carrier->endpoint_ready =
            event_new(carrier->events, descriptor, EV_READ | EV_PERSIST, on_endpoint, carrier);
    return carrier->endpoint_ready && event_add(carrier->endpoint_ready, NULL) == 0;
}

static void on_stop(evutil_socket_t unused, short what, void *events)
{
    (void)unused, (void)what;
    event_base_loopbreak(events);
}

static void reset_stream(void *stream, void *farewell)
{
    stream_reset(stream, CAUSE_STOPPING, "%s", (const char *)farewell);
}

int carrier_run(struct carrier *carrier, int stop_descriptor, const char *farewell)
{
    struct event_base *events = carrier->events;
    bool ran = event_base_once(events, stop_descriptor, EV_READ, on_stop, events, NULL) == 0 &&
               event_base_dispatch(events) == 0;
    event_del(carrier->endpoint_ready);
    LIST_FOR_EACH (member, &carrier->links)
        map_drain(&CONTAINER_OF(member, struct link, member)->streams, &carrier->pool, reset_stream,
                  (void *)farewell);
    return ran ? EXIT_OK : fail("cannot wait for sockets");
}

void carrier_free(struct carrier *carrier)
{
    LIST_FOR_EACH (member, &carrier->sends)
        outgoing_free(CONTAINER_OF(member, struct outgoing, member));
    LIST_FOR_EACH (member, &carrier->links)
        link_free(CONTAINER_OF(member, struct link, member));
    map_drain(&carrier->links_by_peer, &carrier->pool, NULL, NULL);
    pool_drain(&carrier->pool);
    if (carrier->endpoint_ready)
        event_free(carrier->endpoint_ready);
    if (carrier->events)
        event_base_free(carrier->events);
}
