/* What `sleet ping` and `sleet trace` measure: each route from several source ports, to its end and
 * to the relays on its way. */
#pragma once

#include "overlay/measure/gauge.h"
#include "overlay/measure/prober.h"
#include "sleet/sleet.h"

/* A hop counts relays, which bindings may add to. Hop 0 stands for the destination. */
enum {
    DESTINATION_HOP = 0,
    MAX_HOP = SLEET_MAX_ROUTE_SEGMENTS,
    MAX_SURVEYED = 2 * SLEET_MAX_ROUTES
};

struct surveyed_path {
    uint16_t source_port;
    struct gauge hops[1 + MAX_HOP];
};

struct surveyed_route {
    struct route route;
    bool is_current; /* false once --via auto has moved on */
    bool has_names;
    uint8_t listed_relays;
    uint8_t deepest_hop;                /* that has answered */
    struct address relays[1 + MAX_HOP]; /* by hop; the port is 0 while it is not known */
    struct surveyed_path *paths;

    /* Evidence of why it fails. */
    struct report refusal; /* its hop is 0 if there was none */
    int send_errno;
    bool has_wrong_key;     /* the destination said so */
    struct gauge key_check; /* straight to `suspect`, the first on the route that is silent */
    struct address suspect;
    bool suspect_lacks_key, suspect_has_key;
};

struct survey {
    struct address destination;
    const char *spelling; /* the routes as the user wrote them */
    bool traces;
    bool needs_key; /* the destination said so, to a probe with none */
    size_t path_count;
    uint64_t seed;
    struct prober prober;
    size_t route_count;
    struct surveyed_route routes[MAX_SURVEYED];
};

/* Routes that were set before and are not in the list keep their figures, while there is room.
 * False without memory. */
bool survey_set_routes(struct survey *survey, const struct route_list *list);

void survey_send_round(struct survey *survey);

/* As prober_await(). */
void survey_await(struct survey *survey, uint64_t deadline_ns);

/* Whether every probe that will be shown has its answer. */
bool survey_is_complete(const struct survey *survey);

/* The relays that the route is known to pass. */
uint8_t survey_hop_count(const struct surveyed_route *route);

bool survey_route_works(const struct survey *survey, const struct surveyed_route *route);

/* For a route that does not: where it ends, and why. */
void survey_explain(const struct survey *survey, const struct surveyed_route *route,
                    struct sleet_error *why);

/* As route_format(), but with names as the user wrote them. */
void survey_format_route(const struct survey *survey, const struct route *route, char *text);

void survey_close(struct survey *survey);
