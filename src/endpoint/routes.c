/* Routes as users give them, and their failures in words. */
#include "endpoint/endpoint.h"

#include "base/error.h"
#include "io/route_text.h"
#include "transport/routing.h"

#include <stdio.h>

/* Returns the status, with a reason if it is a failure. */
static int explain_setting(int status, struct sleet_error *error)
{
    if (status == SLEET_ERROR_WRONG_KEY)
        return error_set(error, status,
                         "relays need the tenant's key; give --key-file or SLEET_KEY_FILE");
    return status == SLEET_OK ? status : error_set(error, status, "%s", sleet_status_text(status));
}

int routes_start(sleet_endpoint *endpoint, struct sleet_error *error)
{
    struct route_list list;
    struct sleet_error cause;
    int status = route_list_parse(endpoint->engine.config.via, &list, &cause);
    if (status != SLEET_OK)
        return error_set(error, status, "via: %s", cause.reason);
    return explain_setting(router_set_routes(&endpoint->engine.transport, &list), error);
}

int sleet_peer_set_routes(sleet_endpoint *endpoint, sleet_peer peer, const char *routes,
                          struct sleet_error *error)
{
    struct route_list list;
    int status = routes ? route_list_parse(routes, &list, error) : SLEET_OK;
    if (status != SLEET_OK)
        return status;
    status = endpoint_enter(endpoint);
    if (status == SLEET_OK) {
        struct contact *contact = engine_contact(&endpoint->engine, peer);
        status = contact ? contact_set_routes(&endpoint->engine.transport, contact,
                                              routes ? &list : NULL)
                         : SLEET_ERROR_UNKNOWN_PEER;
        progress_flush(endpoint);
        endpoint_leave(endpoint);
    }
    return explain_setting(status, error);
}

/* The relay after the one that reported; the first if none did; NULL after the last. */
static const struct address *next_relay(const struct finding *finding)
{
    bool is_past = !finding->report.hop;
    for (size_t index = 0; index < finding->route.count; index++) {
        const struct address *segment = &finding->route.segments[index];
        if (is_past && !segment_is_name(segment))
            return segment;
        is_past |= address_equals(segment, &finding->report.reporter);
    }
    return NULL;
}

bool routes_explain(const sleet_endpoint *endpoint, sleet_peer peer, char text[SLEET_REASON_BYTES])
{
    const struct contact *contact = engine_contact(&endpoint->engine, peer);
    if (!contact || !contact->itinerary || !contact->itinerary->has_failure)
        return false;
    const struct finding *finding = &contact->itinerary->failure;
    const struct report *report = &finding->report;
    const struct address *silent = next_relay(finding);
    char relay[ADDRESS_TEXT_BYTES];
    char subject[ADDRESS_TEXT_BYTES];
    address_format(report->reason || !silent ? &report->reporter : silent, relay);
    if (!segment_find_spelling(endpoint->engine.config.via, &report->subject, subject))
        segment_format(&report->subject, subject);
    if (report->reason)
        snprintf(text, SLEET_REASON_BYTES, "the route ends at hop %d, relay %s, which %s %s",
                 report->hop, relay, report_reason_text(report->reason), subject);
    else if (silent)
        snprintf(text, SLEET_REASON_BYTES,
                 "the route ends at hop %d: no answer from relay %s; check that it runs, with this "
                 "key",
                 report->hop + 1, relay);
    else
        snprintf(text, SLEET_REASON_BYTES,
                 "the route ends after hop %d, relay %s; check that the peer runs, with this key",
                 report->hop, relay);
    return true;
}
