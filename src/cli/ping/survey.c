#include "cli/ping/survey.h"

#include <stdlib.h>

#include "io/clock.h"

/* After a name, which may be a binding, only a relay's own report says which hop it is. */
static void begin_route(struct survey *survey, struct surveyed_route *surveyed,
                        const struct route *route, struct surveyed_path *paths)
{
    *surveyed = (struct surveyed_route){.route = *route, .paths = paths};
    for (size_t index = 0; index < route->count; index++) {
        if (segment_is_name(&route->segments[index])) {
            surveyed->has_names = true;
            continue;
        }
        surveyed->listed_relays++;
        if (!surveyed->has_names)
            surveyed->relays[surveyed->listed_relays] = route->segments[index];
    }
    gauge_init(&surveyed->key_check, &survey->seed);
    for (struct surveyed_path *path = paths; path < paths + survey->path_count; path++)
        for (size_t hop = 0; hop <= MAX_HOP; hop++)
            gauge_init(&path->hops[hop], &survey->seed);
}

static bool is_in(const struct route_list *list, const struct route *route)
{
    for (size_t index = 0; index < list->count; index++)
        if (route_equals(&list->routes[index], route))
            return true;
    return false;
}

static bool add_route(struct survey *survey, const struct route *route)
{
    struct surveyed_route *place = survey->routes;
    for (; place < survey->routes + survey->route_count; place++)
        if (route_equals(&place->route, route))
            return true;
    if (survey->route_count == MAX_SURVEYED) {
        for (place = survey->routes; place->is_current;)
            place++;
    } else if ((place->paths = calloc(survey->path_count, sizeof *place->paths))) {
        survey->route_count++;
    } else {
        return false;
    }
    begin_route(survey, place, route, place->paths);
    place->is_current = true;
    return true;
}

bool survey_set_routes(struct survey *survey, const struct route_list *list)
{
    for (size_t index = 0; index < survey->route_count; index++)
        survey->routes[index].is_current = is_in(list, &survey->routes[index].route);
    for (size_t index = 0; index < list->count; index++)
        if (!add_route(survey, &list->routes[index]))
            return false;
    return true;
}

uint8_t survey_hop_count(const struct surveyed_route *route)
{
    return (uint8_t)max_u64(route->listed_relays, route->deepest_hop);
}

bool survey_route_works(const struct survey *survey, const struct surveyed_route *route)
{
    for (size_t lane = 0; lane < survey->path_count; lane++)
        if (route->paths[lane].hops[DESTINATION_HOP].answered)
            return true;
    return false;
}

static void send_probe(struct survey *survey, struct surveyed_route *route, size_t lane,
                       uint8_t hop)
{
    struct surveyed_path *path = &route->paths[lane];
    struct probe probe = {.id = gauge_send(&path->hops[hop], monotonic_ns()),
                          .route = route->route,
                          .destination = survey->destination,
                          .report_after = hop};
    int outcome = prober_send(&survey->prober, lane, &probe);
    if (outcome < 0)
        route->send_errno = -outcome;
    else
        path->source_port = (uint16_t)outcome;
}

/* A relay drops a wrong token in silence, but its endpoint answers a hello with a wrong key. */
static void check_key(struct survey *survey, struct surveyed_route *route)
{
    struct address suspect = survey->destination;
    if (route->deepest_hop < route->listed_relays)
        suspect = route->relays[route->deepest_hop + 1];
    if (!address_equals(&suspect, &route->suspect)) {
        route->suspect = suspect;
        route->suspect_lacks_key = route->suspect_has_key = false;
        gauge_init(&route->key_check, &survey->seed);
    }
    if (suspect.port)
        prober_send(&survey->prober, 0,
                    &(struct probe){.id = gauge_send(&route->key_check, monotonic_ns()),
                                    .destination = suspect});
}

/* A ping asks the relays only for as long as it needs them to say where the route ends. */
void survey_send_round(struct survey *survey)
{
    for (struct surveyed_route *route = survey->routes;
         route < survey->routes + survey->route_count; route++) {
        bool is_in_doubt = route->route.count && !survey_route_works(survey, route);
        uint8_t last_hop = route->has_names ? MAX_HOP : route->listed_relays;
        if (!survey->traces && !is_in_doubt)
            last_hop = DESTINATION_HOP;
        for (size_t lane = 0; route->is_current && lane < survey->path_count; lane++)
            for (uint8_t hop = 0; hop <= last_hop; hop++)
                send_probe(survey, route, lane, hop);
        if (route->is_current && is_in_doubt)
            check_key(survey, route);
    }
}

static void take_report(struct survey *survey, struct surveyed_route *route, struct gauge *gauge,
                        uint8_t hop, const struct answer *answer, uint64_t arrival_ns)
{
    const struct report *report = &answer->report;
    bool is_refusal = report->reason != REPORT_SEEN;
    if (is_refusal)
        route->refusal = *report;
    /* A node that is the destination reports too. */
    if (hop == DESTINATION_HOP || (is_refusal && report->hop != hop) ||
        address_equals(&report->reporter, &survey->destination) ||
        !gauge_answer(gauge, answer->id, arrival_ns))
        return;
    if (!route->relays[hop].port)
        route->relays[hop] = report->reporter;
    if (hop > route->deepest_hop) {
        route->deepest_hop = hop;
        if (!survey_route_works(survey, route))
            check_key(survey, route);
    }
}

static void take_greeting(struct survey *survey, struct surveyed_route *route, struct gauge *gauge,
                          const struct answer *answer, uint64_t arrival_ns)
{
    survey->needs_key |= answer->kind == ANSWER_NEEDS_KEY;
    if (answer->kind == ANSWER_WRONG_KEY)
        route->has_wrong_key = true;
    else if (answer->kind != ANSWER_LINKS)
        gauge_answer(gauge, answer->id, arrival_ns);
}

static void take_answer(void *context, const struct answer *answer, uint64_t arrival_ns)
{
    struct survey *survey = context;
    for (struct surveyed_route *route = survey->routes;
         route < survey->routes + survey->route_count; route++) {
        if (gauge_knows(&route->key_check, answer->id)) {
            route->suspect_lacks_key = answer->kind == ANSWER_WRONG_KEY;
            route->suspect_has_key = answer->kind == ANSWER_GREETING;
        }
        for (size_t index = 0; index < survey->path_count * (1 + MAX_HOP); index++) {
            uint8_t hop = index % (1 + MAX_HOP);
            struct gauge *gauge = &route->paths[index / (1 + MAX_HOP)].hops[hop];
            if (!gauge_knows(gauge, answer->id))
                continue;
            if (answer->kind == ANSWER_REPORT)
                take_report(survey, route, gauge, hop, answer, arrival_ns);
            else if (hop == DESTINATION_HOP)
                take_greeting(survey, route, gauge, answer, arrival_ns);
        }
    }
}

void survey_await(struct survey *survey, uint64_t deadline_ns)
{
    prober_await(&survey->prober, deadline_ns, take_answer, survey);
}

bool survey_is_complete(const struct survey *survey)
{
    for (const struct surveyed_route *route = survey->routes;
         route < survey->routes + survey->route_count; route++) {
        uint8_t last_hop = survey->traces ? survey_hop_count(route) : DESTINATION_HOP;
        for (size_t lane = 0; route->is_current && lane < survey->path_count; lane++)
            for (const struct gauge *gauge = route->paths[lane].hops;
                 gauge <= route->paths[lane].hops + last_hop; gauge++)
                if (gauge->answered < gauge->sent)
                    return false;
    }
    return true;
}

void survey_close(struct survey *survey)
{
    prober_close(&survey->prober);
    while (survey->route_count)
        free(survey->routes[--survey->route_count].paths);
}
