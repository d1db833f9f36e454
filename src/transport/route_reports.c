/* Finding out where a route ends. A hello that is repeated asks the next relay of its route to
 * report, and a relay that refuses one says so unasked. */
#include "transport/routing.h"

#include "transport/connection.h"
#include "transport/connection_id.h"

enum { HELLO_CONNECTION_ID_OFFSET = 16 };

static struct report *report_for(const struct connection *connection, uint8_t socket)
{
    struct routing *routing = connection->paths.routing;
    return routing && routing->route_count ? &routing->reports[socket % routing->route_count]
                                           : NULL;
}

void reports_ask(const struct connection *connection, struct burst *burst)
{
    const struct report *report = report_for(connection, burst->socket);
    if (report && connection->repeat.attempts)
        burst->report_after = report->hop + 1;
}

static struct connection *caller_of(struct transport *transport, const struct report *report)
{
    struct reader quote = reader_over(report->quote, QUOTE_BYTES);
    read_span(&quote, HELLO_CONNECTION_ID_OFFSET);
    uint64_t id = read_u64(&quote);
    struct connection *connection =
        map_get(&transport->connections_by_local_id, connection_id_key(id));
    return report->quote[0] == PACKET_HELLO && connection &&
                   connection->state == CONNECTION_OPENING && connection->local_id == id
               ? connection
               : NULL;
}

static bool all_are_refused(const struct routing *routing)
{
    for (size_t index = 0; index < routing->route_count; index++)
        if (routing->reports[index].reason == REPORT_SEEN)
            return false;
    return true;
}

void reports_receive(struct transport *transport, const struct report *report,
                     const struct arrival *arrival)
{
    if (report->quote[0] == PACKET_REGISTRATION) {
        meetings_note_report(transport, report);
        return;
    }
    struct connection *connection = caller_of(transport, report);
    struct report *known = connection ? report_for(connection, arrival->socket) : NULL;
    if (!known) {
        transport->counters->dropped_stale++;
        return;
    }
    if (report->reason != REPORT_SEEN || report->hop > known->hop)
        *known = *report;
    if (all_are_refused(connection->paths.routing))
        connection_end(connection, SLEET_ERROR_UNREACHABLE);
}

/* A refusal says the most. Failing that, it is the first route with a relay. */
void reports_conclude(struct connection *connection)
{
    const struct route_list *list = router_routes_for(connection->transport, connection->contact);
    const struct routing *routing = connection->paths.routing;
    struct itinerary *itinerary = router_itinerary(connection->transport, connection->contact);
    if (!itinerary)
        return;
    itinerary->has_failure = false;
    for (size_t index = 0; index < list->count; index++) {
        bool says_more = !itinerary->has_failure ||
                         (routing->reports[index].reason && !itinerary->failure.report.reason);
        if (list->routes[index].count && says_more) {
            itinerary->has_failure = true;
            itinerary->failure = (struct finding){routing->reports[index], list->routes[index]};
        }
    }
}
