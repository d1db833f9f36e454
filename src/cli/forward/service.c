#include "cli/forward/service.h"

#include "cli/failure.h"
#include "cli/forward/dial.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A KNOCK has no body, so these receives cannot be left half full. */
enum { KNOCK_RECEIVES = 64 };

struct service {
    struct carrier carrier;
    const struct node *node;
    struct operation knock;
    struct map accounts_by_tenant;
    struct list accounts;
    _Atomic json_int_t asked, refused, ended, reset;
};

static struct service *service_of(struct carrier *carrier)
{
    return CONTAINER_OF(carrier, struct service, carrier);
}

/* NULL if the peer has left, or without memory. */
static struct account *account_for(struct service *service, sleet_peer peer)
{
    struct carrier *carrier = &service->carrier;
    struct sleet_peer_status status = {.size = sizeof status};
    if (sleet_peer_query(carrier->endpoint, peer, &status) != SLEET_OK)
        return NULL;
    struct account *account = map_get(&service->accounts_by_tenant, status.tenant);
    if (account)
        return account;
    account = malloc(sizeof *account);
    if (!account ||
        !map_put(&service->accounts_by_tenant, &carrier->pool, status.tenant, account)) {
        free(account);
        return NULL;
    }
    *account = (struct account){.node = service->node,
                                .tenant = status.tenant,
                                .budget.whole = &carrier->budget,
                                .lookups = {.events = carrier->events, .budget = &account->budget}};
    list_init(&account->lookups.running);
    list_append(&service->accounts, &account->member);
    return account;
}

/* The peer's link, which it opens if need be. Without room for one, it refuses the stream. */
static struct link *admit(struct service *service, sleet_peer peer, uint64_t stream)
{
    struct carrier *carrier = &service->carrier;
    struct link *link = carrier_find_link(carrier, peer);
    if (link) {
        link_review_idleness(link);
        return link;
    }
    struct account *account = account_for(service, peer);
    if (account && budget_room(&account->budget, RESOURCE_LINKS))
        link = link_open(carrier, peer, &account->budget);
    if (!link) {
        service->asked++;
        service->refused++;
        link_discard_waiting(carrier, peer, frame_tag(FRAME_OPEN, stream), 0);
        outgoing_turn_away(carrier, peer, stream, CAUSE_LIMIT,
                           "the node serves as many forwarders as it may");
    }
    return link;
}

static int await_knock(struct service *service)
{
    return sleet_post_receive(service->carrier.endpoint,
                              &(struct sleet_receive_request){
                                  .size = sizeof(struct sleet_receive_request),
                                  .tag = frame_tag(FRAME_KNOCK, 0),
                                  .ignore = frame_ignore(0),
                                  .context = &service->knock,
                                  .channel = FORWARD_CHANNEL,
                              });
}

static void on_knock(struct operation *operation, const struct sleet_completion *completion)
{
    struct service *service = CONTAINER_OF(operation, struct service, knock);
    if (completion->status == SLEET_OK)
        admit(service, completion->peer, completion->tag & STREAM_MASK);
    int status = await_knock(service);
    if (status != SLEET_OK)
        fail("cannot listen for forwarders: %s", sleet_status_text(status));
}

static void refuse(struct link *link, const struct frame *frame, uint8_t cause, const char *reason)
{
    service_of(link->carrier)->refused++;
    outgoing_refuse(link, frame->stream, cause, reason);
}

static void on_stray(struct carrier *carrier, sleet_peer peer, const struct frame *frame,
                     bool valid)
{
    struct link *link =
        frame->kind == FRAME_OPEN ? admit(service_of(carrier), peer, frame->stream) : NULL;
    if (!link)
        return;
    service_of(carrier)->asked++;
    struct stream *stream = NULL;
    if (frame->number != FORWARD_VERSION)
        refuse(link, frame, CAUSE_VERSION, "the node speaks only version 1 of forwarding");
    else if (!valid)
        refuse(link, frame, CAUSE_PROTOCOL, "the request was malformed");
    else if (!budget_room(link->budget, RESOURCE_STREAMS))
        refuse(link, frame, CAUSE_LIMIT, "the node has as many streams as it may");
    else if (!(stream = stream_new(link, frame->stream, DIAL_PATIENCE_S,
                                   "the node could not find and connect to it in 30 seconds")))
        refuse(link, frame, CAUSE_LIMIT, "the node is out of memory");
    else
        dial_start(stream, CONTAINER_OF(link->budget, struct account, budget), &frame->target,
                   frame->window);
}

static void on_closing(struct stream *stream, uint8_t cause, const char *reason)
{
    (void)cause;
    struct service *service = service_of(stream->link->carrier);
    if (!stream->opened)
        service->refused++;
    else if (reason)
        service->reset++;
    else
        service->ended++;
    dial_cancel(stream);
}

static void stop(void *state)
{
    struct service *service = state;
    LIST_FOR_EACH (member, &service->accounts)
        lookups_abandon(&CONTAINER_OF(member, struct account, member)->lookups);
    map_drain(&service->accounts_by_tenant, &service->carrier.pool, NULL, NULL);
    carrier_free(&service->carrier);
    LIST_FOR_EACH (member, &service->accounts)
        free(CONTAINER_OF(member, struct account, member));
    free(service);
}

static int start(const struct node *node, void **state)
{
    static const struct role ROLE = {on_stray, on_closing};
    struct service *service = calloc(1, sizeof *service);
    if (!service)
        return fail("out of memory");
    service->node = node;
    service->knock.complete = on_knock;
    list_init(&service->accounts);
    bool ready = carrier_init(&service->carrier, node->endpoint, &ROLE);
    service->carrier.guest = node->guest;
    for (size_t index = 0; ready && index < KNOCK_RECEIVES; index++)
        ready = await_knock(service) == SLEET_OK;
    if (!ready) {
        stop(service);
        return fail("cannot forward: out of memory or descriptors");
    }
    *state = service;
    return EXIT_OK;
}

static int run(void *state)
{
    struct service *service = state;
    return carrier_run(&service->carrier, service->node->stop_descriptor, "the node is stopping");
}

static json_t *counters(void *state)
{
    const struct service *service = state;
    /* In this order, so that the difference is never negative. */
    json_int_t refused = service->refused, ended = service->ended, reset = service->reset;
    return json_pack("{sIsIsIsI}", "streams_open", service->asked - refused - ended - reset,
                     "streams_refused", refused, "streams_ended", ended, "streams_reset", reset);
}

static const struct service_counter DESCRIBED[] = {
    {"streams_open", "Forwarded TCP connections that are open, or being made", true},
    {"streams_refused", "Forwarded TCP connections that could not be made", false},
    {"streams_ended", "Forwarded TCP connections that ended in order", false},
    {"streams_reset", "Forwarded TCP connections that were reset", false},
    {0},
};

static const char *forward_flag;

static bool wanted(void)
{
    return forward_flag;
}

static const struct flag FLAGS[] = {
    {"forward", NULL, "Make TCP connections for 'sleet forward'", &forward_flag},
    {0},
};

const struct node_service forward_service = {
    .name = "forward",
    .flags = FLAGS,
    .needs_endpoint = true,
    .wanted = wanted,
    .start = start,
    .run = run,
    .counters = counters,
    .described = DESCRIBED,
    .stop = stop,
};
