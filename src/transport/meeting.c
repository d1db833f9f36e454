/* Registering with the first relay of each of the endpoint's routes, so that callers reach us there
 * though we are behind a NAT. The packets also keep the NAT's mapping open. */
#include "transport/routing.h"

#include "transport/connection.h"
#include "transport/tenant.h"

static const uint64_t FIRST_RETRY_NS = 50 * MILLISECOND;

/* Linux forgets an idle UDP mapping after 30 seconds. It also bounds the time for which a relay
 * that has restarted cannot find us. */
static const uint64_t REFRESH_NS = 5 * SECOND;

_Static_assert(REGISTRATION_SECONDS >= 20, "a lease outlasts some lost refreshes");

static struct meeting *meeting_at(struct router *router, const struct address *relay)
{
    for (size_t index = 0; index < router->meeting_count; index++)
        if (address_equals(&router->meetings[index].relay, relay))
            return &router->meetings[index];
    return NULL;
}

void meetings_start(struct transport *transport)
{
    struct router *router = transport->router;
    for (size_t index = 0; index < router->list.count; index++) {
        const struct route *route = &router->list.routes[index];
        if (route->count && !meeting_at(router, route->segments))
            router->meetings[router->meeting_count++] =
                (struct meeting){.relay = route->segments[0], .wait_ns = FIRST_RETRY_NS};
    }
    transport->meetings_due_ns = transport->now_ns;
}

/* From the listening socket, whose mapping is the one that callers need. */
static void send_registration(struct transport *transport, struct meeting *meeting,
                              const struct tenant *tenant)
{
    struct reply *reply = transport_queue_reply(transport, &(struct arrival){0});
    if (!reply)
        return;
    struct srou header = route_header(&(struct route){0}, &meeting->relay, tenant->keys.id);
    header.report_after = 1;
    course_write(router_reply_course(transport, reply), &header, &tenant->keys.seal);
    struct registration registration = {identity_address(&transport->local.identity),
                                        meeting->observed};
    registration_write(&registration, &tenant->keys.seal, reply->bytes);
    reply->length = REGISTRATION_BYTES;
    meeting->awaits_report = true;
}

void meetings_run(struct transport *transport)
{
    struct router *router = transport->router;
    const struct tenant *tenant = tenant_find(transport, 0);
    transport->meetings_due_ns = NEVER;
    for (size_t index = 0; tenant && index < router->meeting_count; index++) {
        struct meeting *meeting = &router->meetings[index];
        if (meeting->due_ns <= transport->now_ns) {
            send_registration(transport, meeting, tenant);
            meeting->due_ns = transport->now_ns + meeting->wait_ns;
            meeting->wait_ns = min_u64(2 * meeting->wait_ns, REFRESH_NS);
        }
        transport->meetings_due_ns = min_u64(transport->meetings_due_ns, meeting->due_ns);
    }
}

void meetings_note_report(struct transport *transport, const struct report *report)
{
    struct meeting *meeting = meeting_at(transport->router, &report->reporter);
    if (!meeting || !meeting->awaits_report || report->reason != REPORT_SEEN) {
        transport->counters->dropped_stale++;
        return;
    }
    bool was_believed = address_equals(&meeting->observed, &report->subject);
    meeting->awaits_report = false;
    meeting->observed = report->subject;
    meeting->wait_ns = FIRST_RETRY_NS;
    meeting->due_ns = transport->now_ns + (was_believed ? REFRESH_NS : MILLISECOND);
    transport->meetings_due_ns = min_u64(transport->meetings_due_ns, meeting->due_ns);
}
