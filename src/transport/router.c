/* An endpoint's routes, and the header on packets that come and go by relays. */
#include "transport/routing.h"

#include "transport/connection.h"
#include "transport/tenant.h"

struct router *router_get(struct transport *transport)
{
    if (!transport->router)
        transport->router = pool_take_zeroed(transport->pool, sizeof *transport->router);
    return transport->router;
}

void router_destroy(struct transport *transport)
{
    pool_give(transport->pool, transport->router, sizeof *transport->router);
    transport->router = NULL;
}

static bool lacks_key(const struct transport *transport, sleet_tenant tenant,
                      const struct route_list *list)
{
    return route_list_has_relay(list) && !tenant_find(transport, tenant);
}

int router_set_routes(struct transport *transport, const struct route_list *list)
{
    if (lacks_key(transport, 0, list))
        return SLEET_ERROR_WRONG_KEY;
    if (!route_list_has_relay(list))
        return SLEET_OK;
    if (!router_get(transport))
        return SLEET_ERROR_NO_MEMORY;
    transport->router->list = *list;
    meetings_start(transport);
    return SLEET_OK;
}

const struct route_list *router_routes_for(const struct transport *transport,
                                           const struct contact *contact)
{
    static const struct route_list NONE;
    if (contact->itinerary && contact->itinerary->has_routes)
        return &contact->itinerary->list;
    /* A job's ranks on one host have no use for the relays between its hosts. */
    const struct host *host = &contact->identity.hosts[0];
    bool is_here = !host_is_loopback(host) && identity_has_host(&transport->local.identity, host);
    return transport->router && !is_here ? &transport->router->list : &NONE;
}

struct itinerary *router_itinerary(struct transport *transport, struct contact *contact)
{
    if (!contact->itinerary)
        contact->itinerary = pool_take_zeroed(transport->pool, sizeof *contact->itinerary);
    return contact->itinerary;
}

void router_forget(struct transport *transport, struct contact *contact)
{
    pool_give(transport->pool, contact->itinerary, sizeof *contact->itinerary);
    contact->itinerary = NULL;
}

int contact_set_routes(struct transport *transport, struct contact *contact,
                       const struct route_list *list)
{
    if (list && lacks_key(transport, contact->tenant, list))
        return SLEET_ERROR_WRONG_KEY;
    struct itinerary *itinerary = router_itinerary(transport, contact);
    if (!itinerary)
        return SLEET_ERROR_NO_MEMORY;
    itinerary->has_routes = list;
    itinerary->has_failure &= list && route_list_has_relay(list);
    if (list)
        itinerary->list = *list;
    bool assigned = !contact->connection ||
                    routing_assign(contact->connection, router_routes_for(transport, contact));
    return assigned ? SLEET_OK : SLEET_ERROR_NO_MEMORY;
}

/* ---- Sending ---- */

void course_write(struct course *course, struct srou *header, const struct hmac_key *key)
{
    srou_mint(header, key);
    course->first_hop = header->segments[0];
    course->length = (uint8_t)srou_write(header, course->bytes);
}

/* Packets are built without a gap for the header, which keeps routes off the way of those that have
 * none. Spreading them out costs one more copy, in cache. */
KEPT_APART void course_apply(struct burst *burst)
{
    const struct course *course = burst->course;
    size_t packets = (burst->length + burst->packet_bytes - 1) / burst->packet_bytes;
    for (size_t index = packets; index--;) {
        size_t offset = index * burst->packet_bytes;
        uint8_t *place = burst->bytes + offset + index * course->length;
        memmove(place + course->length, burst->bytes + offset,
                min_u64(burst->packet_bytes, burst->length - offset));
        memcpy(place, course->bytes, course->length);
    }
    if (burst->report_after)
        srou_ask_for_report(burst->bytes, burst->report_after);
    burst->length += packets * course->length;
    burst->packet_bytes += course->length;
    burst->destination = course->first_hop;
}

struct course *router_reply_course(struct transport *transport, struct reply *reply)
{
    return reply->course = &transport->router->reply_courses[reply - transport->replies];
}

void router_direct_reply(struct transport *transport, struct reply *reply,
                         const struct arrival *arrival)
{
    struct srou back;
    srou_reverse(arrival->route, &back);
    course_write(router_reply_course(transport, reply), &back,
                 &tenant_with_key_id(transport, back.key_id)->keys.seal);
}

/* ---- Receiving ---- */

/* Whether it is a header that ends here, and a tenant made it. If not, it is counted. */
static bool accept_header(struct transport *transport, struct reader *packet, struct srou *header)
{
    struct counters *counters = transport->counters;
    if (srou_read(packet, header) != SROU_SOUND || header->next + 1 != header->count) {
        counters->dropped_malformed++;
        return false;
    }
    const struct tenant *tenant = tenant_with_key_id(transport, header->key_id);
    bool is_ours = tenant && srou_verify(header, &tenant->keys.seal);
    counters->dropped_bad_token += !is_ours;
    counters->dropped_no_room += is_ours && !router_get(transport);
    return is_ours && transport->router;
}

/* A header with no relay in it has no source that anyone has seen, so only a report may have one.
 */
static void receive_payload(struct transport *transport, struct reader *packet,
                            const struct arrival *routed)
{
    struct report report;
    bool is_report = reader_left(packet) && *packet->at == PACKET_REPORT;
    if (!is_report && routed->route->next) {
        transport_receive_packet(transport, packet->at, reader_left(packet), routed);
        return;
    }
    transport->counters->packets_received++;
    if (is_report && report_read(packet, &report))
        reports_receive(transport, &report, routed);
    else
        transport->counters->dropped_malformed++;
}

static size_t routed_packet_bytes(const struct arrival *arrival)
{
    if (arrival->packet_bytes)
        return arrival->packet_bytes;
    size_t header_bytes = arrival->length > 1 ? min_u64(arrival->bytes[1], arrival->length) : 0;
    return header_bytes +
           packet_claimed_bytes(arrival->bytes + header_bytes, arrival->length - header_bytes);
}

/* The packets of a merged run nearly always have one header, which is then checked once. */
KEPT_APART void router_receive(struct transport *transport, const struct arrival *arrival)
{
    struct srou header;
    struct arrival routed = *arrival;
    routed.route = &header;
    const uint8_t *accepted = NULL;
    size_t packet_bytes = routed_packet_bytes(arrival);
    for (size_t offset = 0; offset < arrival->length; offset += packet_bytes) {
        const uint8_t *bytes = arrival->bytes + offset;
        struct reader packet = reader_over(bytes, min_u64(packet_bytes, arrival->length - offset));
        if (accepted && reader_left(&packet) >= accepted[1] &&
            memcmp(bytes, accepted, accepted[1]) == 0)
            read_span(&packet, accepted[1]);
        else
            accepted = accept_header(transport, &packet, &header) ? bytes : NULL;
        if (accepted) {
            routed.source = header.source;
            receive_payload(transport, &packet, &routed);
        } else {
            transport->counters->packets_received++;
        }
    }
}
