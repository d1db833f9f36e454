/* Source routes. A routed path is a path like any other, whose packets get a header in front and
 * go to the first relay. The side that was given routes deals them out among its paths, and the
 * other side retraces what it sees, path by path. docs/routes.md has the rules. */
#pragma once

#include "transport/transport.h"
#include "wire/route_list.h"

/* A header that is ready to send. */
struct course {
    struct address first_hop;
    uint8_t length;
    uint8_t bytes[MAX_SROU_BYTES];
};

/* How far hellos got along one route. */
struct finding {
    struct report report; /* the furthest, or a refusal; its `hop` is 0 if there was none */
    struct route route;
};

/* What a contact keeps between connections, if anything. */
struct itinerary {
    bool has_routes; /* in place of the endpoint's */
    bool has_failure;
    struct route_list list;
    struct finding failure;
};

/* A relay that is told where we can be reached. */
struct meeting {
    struct address relay;
    struct address observed;
    uint64_t due_ns;
    uint64_t wait_ns;
    bool awaits_report;
};

/* What an endpoint needs once it has to do with routes. */
struct router {
    struct route_list list; /* the `via` option's */
    struct meeting meetings[SLEET_MAX_ROUTES];
    size_t meeting_count;
    struct course reply_courses[MAX_QUEUED_REPLIES];
};

struct routed_path {
    struct course *course;      /* NULL for a direct path */
    uint64_t digest;            /* of its relays and names; 0 for a direct path */
    uint8_t token[TOKEN_BYTES]; /* of the packet that it retraces */
    uint32_t number;            /* the same */
};

/* A connection's part. It has one only from its first route on. */
struct routing {
    uint8_t route_count;       /* 0 while we retrace the peer's */
    uint8_t return_by;         /* the path whose course the return path takes */
    uint16_t full_limit_bytes; /* the largest packet, with its header */
    uint64_t direct;           /* paths that were laid with an address of the peer */
    uint64_t unannounced;
    uint64_t announced_ns;
    uint64_t announce_interval_ns;
    struct report reports[SLEET_MAX_ROUTES];
    struct routed_path paths[MAX_SOCKETS + 1];
};

/* ---- For the layer above. They return a status. ---- */

/* Once, after tenant 0 has its key. */
int router_set_routes(struct transport *transport, const struct route_list *list);
void router_destroy(struct transport *transport);

/* NULL goes back to the endpoint's. */
int contact_set_routes(struct transport *transport, struct contact *contact,
                       const struct route_list *list);

/* ---- router.c ---- */

/* The endpoint's, made if need be. NULL without memory. */
struct router *router_get(struct transport *transport);

/* The routes by which this contact is called; an empty list for none. */
const struct route_list *router_routes_for(const struct transport *transport,
                                           const struct contact *contact);

/* The contact's, made if need be. NULL without memory. */
struct itinerary *router_itinerary(struct transport *transport, struct contact *contact);
void router_forget(struct transport *transport, struct contact *contact);
void course_write(struct course *course, struct srou *header, const struct hmac_key *key);

/* Puts the burst's course in front of each of its packets. */
void course_apply(struct burst *burst);

/* Both need the router. The first makes the reply a routed one, and returns the course to fill. The
 * second gives it the way back of a routed arrival. */
struct course *router_reply_course(struct transport *transport, struct reply *reply);
void router_direct_reply(struct transport *transport, struct reply *reply,
                         const struct arrival *arrival);

/* Checks the header of each packet, and passes the rest on with the route's source as its own. */
void router_receive(struct transport *transport, const struct arrival *arrival);

/* ---- routing.c ---- */

/* Gives paths that were just laid their routes, and picks the first to use. `arrival` is the packet
 * that opens the connection, or NULL before that. False without memory. */
MUST_CHECK bool routing_start(struct connection *connection, const struct arrival *arrival,
                              bool is_caller);

/* Deals these routes out among the paths. False without memory, and then some paths are as before.
 */
MUST_CHECK bool routing_assign(struct connection *connection, const struct route_list *list);

/* Takes the place of paths_observe() once there is a route. `number` is the packet's. */
void routing_observe(struct connection *connection, const struct arrival *arrival,
                     uint8_t peer_path, uint32_t number);
void routing_destroy(struct connection *connection);

/* ---- route_reports.c ---- */

void reports_receive(struct transport *transport, const struct report *report,
                     const struct arrival *arrival);

/* Has the hello in this burst ask the first relay that we have not heard from to report. */
void reports_ask(const struct connection *connection, struct burst *burst);

/* Keeps what is known of why a call failed. */
void reports_conclude(struct connection *connection);

/* ---- meeting.c ---- */

void meetings_start(struct transport *transport);
void meetings_run(struct transport *transport);
void meetings_note_report(struct transport *transport, const struct report *report);
