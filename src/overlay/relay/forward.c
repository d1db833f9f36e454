/* The stages that decide whether a run goes on, and where to. */
#include "overlay/relay/stages.h"

/* Of the flows to an endpoint that may be behind a stateful firewall, one in this many leaves from
 * the port that it has opened a hole for. */
enum { FIREWALL_SHARE = 4 };

void stage_parse(struct pipeline *pipeline, struct run *run)
{
    struct reader reader = reader_over(run->first->bytes, run->arrived_header_bytes);
    enum srou_fault fault = srou_read(&reader, &run->route);
    if (fault == SROU_TOO_LONG)
        run_drop(run, &pipeline->counters.parse_dropped_too_long);
    else if (fault == SROU_LOOP)
        run_drop(run, &pipeline->counters.parse_dropped_loop);
    else if (fault != SROU_SOUND || !run->from.port || !host_is_unicast(&run->from.host) ||
             segment_is_name(&run->from))
        run_drop(run, &pipeline->counters.parse_dropped_malformed);
}

void stage_token(struct pipeline *pipeline, struct run *run)
{
    run->tenant = rules_find_tenant(pipeline->rules, run->route.key_id);
    if (!run->tenant)
        run_drop(run, &pipeline->counters.token_dropped_unknown_key);
    else if (!srou_verify(&run->route, &run->tenant->seal))
        run_drop(run, &pipeline->counters.token_dropped_bad_token);
    run->rewritten = run->route.next == 0;
    if (run->rewritten)
        run->route.source = run->from;
}

static void refuse(struct pipeline *pipeline, struct run *run, enum report_reason reason,
                   const struct address *subject, uint64_t *counter)
{
    report_refusal(pipeline, run, reason, subject);
    run_drop(run, counter);
}

/* Puts a binding's route in the place of its name, which is at `onward`. */
static void expand(struct pipeline *pipeline, struct run *run, const struct relay_name *binding)
{
    struct srou *route = &run->route;
    size_t added = binding->route.count, after = route->count - run->onward - 1U;
    if (run->onward + added + after > MAX_SEGMENTS) {
        refuse(pipeline, run, REPORT_TOO_LONG, &binding->segment,
               &pipeline->counters.names_dropped_too_long);
        return;
    }
    struct address *place = &route->segments[run->onward];
    memmove(place + added, place + 1, after * sizeof *place);
    memcpy(place, binding->route.segments, added * sizeof *place);
    route->count = (uint8_t)(run->onward + added + after);
    run->rewritten = true;
    if (srou_check(route) == SROU_SOUND)
        pipeline->counters.names_expanded += run->packets;
    else
        refuse(pipeline, run, REPORT_LOOP, &binding->segment,
               &pipeline->counters.names_dropped_loop);
}

/* It ends, because the last segment is no name, and no binding starts with another. */
void stage_names(struct pipeline *pipeline, struct run *run)
{
    run->function_count = 0;
    run->onward = run->route.next + 1;
    while (run->packets && segment_is_name(&run->route.segments[run->onward])) {
        const struct address *segment = &run->route.segments[run->onward];
        const struct relay_name *name = rules_find_name(pipeline->rules, segment);
        if (!name || !relay_name_is_for(name, run->tenant)) {
            refuse(pipeline, run, REPORT_UNKNOWN_NAME, segment,
                   &pipeline->counters.names_dropped_unknown_name);
        } else if (name->function) {
            run->functions[run->function_count++] = name->function;
            run->onward++;
        } else {
            expand(pipeline, run, name);
        }
    }
}

/* A NAT lets in only what comes from where its host has sent to. Anything else keeps the source's
 * spread over the network's paths, by leaving from a port that depends on the source's. */
static void choose_way(struct pipeline *pipeline, struct run *run)
{
    const struct srou *route = &run->route;
    const struct address *segment = &route->segments[run->onward];
    uint64_t flow = address_hash(&route->source, pipeline->setup.seed);
    bool is_last = run->onward == route->count - 1;
    bool from_listening = !pipeline->setup.side_ports || (is_last && route->retraced);
    struct whereabouts place = {*segment, run->local};
    if (is_last && !route->retraced &&
        registry_find(&run->tenant->state->registry, segment, &place, pipeline->now_ns)) {
        pipeline->counters.route_to_registered += run->packets;
        from_listening |=
            !address_equals(&place.observed, segment) || (flow >> 32) % FIREWALL_SHARE == 0;
    }
    run->way = (struct relay_send){
        .to = place.observed,
        .port = from_listening ? LISTENING_PORT : 1 + (uint32_t)flow % pipeline->setup.side_ports,
        .local = place.local,
        .traffic_class = run->traffic_class,
        .run = run,
    };
}

/* Drops the packets that `passes` does not let by. Returns their number. */
static size_t filter(struct pipeline *pipeline, struct run *run, void *argument,
                     bool (*passes)(struct pipeline *, struct run *, struct packet *, void *))
{
    size_t before = run->packets;
    for (struct packet **link = &run->first; *link;) {
        if (passes(pipeline, run, *link, argument)) {
            link = &(*link)->next;
        } else {
            *link = (*link)->next;
            run->packets--;
        }
    }
    return before - run->packets;
}

static bool is_within_rate(struct pipeline *pipeline, struct run *run, struct packet *packet,
                           void *policer)
{
    return policer_admit_bytes(policer, run->tenant->bits_per_second, packet->length,
                               pipeline->now_ns);
}

void stage_route(struct pipeline *pipeline, struct run *run)
{
    choose_way(pipeline, run);
    if (!pipeline->setup.forwards || !run_may_go_to(pipeline, run, &run->way.to))
        refuse(pipeline, run, REPORT_NOT_ALLOWED, &run->route.segments[run->onward],
               &pipeline->counters.route_dropped_not_allowed);
    else if (run->tenant->bits_per_second)
        pipeline->counters.route_dropped_over_rate += filter(
            pipeline, run, &run->tenant->state->directions[run->route.retraced], is_within_rate);
}

static bool passes_function(struct pipeline *pipeline, struct run *run, struct packet *packet,
                            void *argument)
{
    struct function *function = argument;
    struct function_packet shown = {
        .route = &run->route,
        .bytes = packet->bytes,
        .length = packet->length,
        .from = run->from,
        .to = {run->local, pipeline->setup.listen.port},
        .traffic_class = run->traffic_class,
        .now_ns = pipeline->now_ns,
    };
    return function->kind->process(function->state, &shown, function->counters);
}

void stage_functions(struct pipeline *pipeline, struct run *run)
{
    for (size_t index = 0; index < run->function_count; index++) {
        struct function *function = run->functions[index];
        pipeline->counters.functions_calls += run->packets;
        pthread_mutex_lock(&function->lock);
        pipeline->counters.functions_dropped += filter(pipeline, run, function, passes_function);
        pthread_mutex_unlock(&function->lock);
    }
}
