/* Each tenant has --max-clients places of its own, so none can keep another waiting. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/perf/service.h"
#include "cli/units.h"

/* A killed client sends no goodbye, and the transport is slow to call a peer dead. So a newcomer
 * takes the place of a client that has been silent for this long. */
#define YIELD_AFTER_SILENCE_NS (2 * SECOND)
/* What a test may take beyond its duration, for the messages that are under way at its end. */
#define OVERTIME_NS (60 * SECOND)

enum {
    MAX_STOPPED_SESSIONS = 16,      /* of one tenant */
    SPARE_MEMORY_BYTES = 512 << 20, /* what sessions may hold beyond one message of the limit */
    TOUCH_NS_PER_BYTE = 5,          /* a client is silent while it fills its buffers */
    DRAIN_NS_PER_BYTE = 1000,       /* overtime allows for a link as slow as 8 Mbit/s */
};

/* What one tenant has at the server. */
struct census {
    size_t sessions[SESSION_STATES];
    struct session *quietest; /* of those that are running */
    uint64_t soonest_end_ns;
    uint64_t own_memory_bytes, all_memory_bytes;
};

static struct census take_census(struct server *server, sleet_tenant tenant)
{
    struct census census = {.soonest_end_ns = NEVER};
    LIST_FOR_EACH (link, &server->sessions) {
        struct session *session = session_at(link);
        uint64_t memory_bytes = session->memory ? perf_plan_memory_bytes(&session->plan) : 0;
        census.all_memory_bytes += memory_bytes;
        if (session->tenant != tenant)
            continue;
        census.own_memory_bytes += memory_bytes;
        census.sessions[session->state]++;
        if (session->state != SESSION_RUNNING)
            continue;
        if (!census.quietest || session->heard_ns < census.quietest->heard_ns)
            census.quietest = session;
        census.soonest_end_ns =
            min_u64(census.soonest_end_ns, session->start_ns + session->plan.duration_ns);
    }
    return census;
}

static struct session *find(struct server *server, sleet_peer client, enum session_state state)
{
    LIST_FOR_EACH (link, &server->sessions)
        if (session_at(link)->client == client && session_at(link)->state == state)
            return session_at(link);
    return NULL;
}

struct session *places_find(struct server *server, sleet_peer client)
{
    return find(server, client, SESSION_RUNNING);
}

static uint64_t packets_resent(const struct server *server)
{
    uint64_t count = 0;
    sleet_counter_read(server->endpoint, "packets_resent", &count);
    return count;
}

static void stop(struct server *server, struct session *session)
{
    server->clearing |= session->state == SESSION_RUNNING;
    session_stop(session);
}

/* A client that cannot be told has gone, and needs no telling. */
static void send_refusal(const struct session *session, const char *reason)
{
    perf_control_send(session->endpoint, session->client,
                      json_pack("{ss ss}", "type", "refuse", "reason", reason));
}

static void refuse(struct server *server, struct session *session, const char *reason)
{
    send_refusal(session, reason);
    announce_test(server, session, "refused", "%s", reason);
    stop(server, session);
}

void places_abandon(struct server *server, struct session *session, const char *reason)
{
    announce_test(server, session, "failed", "%s", reason);
    stop(server, session);
}

void places_evict(struct server *server, struct session *session, const char *reason)
{
    send_refusal(session, reason);
    places_abandon(server, session, reason);
}

static bool within_limits(const struct perf_service *service, const struct perf_plan *plan,
                          struct sleet_error *error)
{
    if (plan->message_bytes > service->max_message_bytes)
        snprintf(error->reason, sizeof error->reason,
                 "its --max-size allows messages of up to %s (%" PRIu64 " bytes)",
                 units_size(service->max_message_bytes).text, service->max_message_bytes);
    else if (plan->duration_ns > service->max_duration_ns)
        snprintf(error->reason, sizeof error->reason, "its --max-seconds allows tests of up to %s",
                 units_duration(service->max_duration_ns).text);
    else
        return true;
    return false;
}

void places_take_request(struct server *server, sleet_peer client, json_t *request)
{
    struct session *session = session_new(server->endpoint, client);
    if (!session)
        return;
    const struct listed_tenant *listed = tenants_find(&server->tenants, session->tenant);
    if (listed)
        memcpy(session->tenant_name, listed->name, sizeof session->tenant_name);
    struct census census = take_census(server, session->tenant);
    bool known = places_find(server, client) || find(server, client, SESSION_WAITING);
    list_append(&server->sessions, &session->link);
    struct sleet_error error;
    if (!perf_plan_decode(request, &session->plan, &error) ||
        !within_limits(server->service, &session->plan, &error))
        refuse(server, session, error.reason);
    else if (known)
        refuse(server, session, "it is busy with this client's last request");
    else if (census.sessions[SESSION_WAITING] >= server->service->max_clients)
        refuse(server, session, "it is busy with another client; try again shortly");
}

/* However much the others hold, a tenant has room for one test of the usual window. */
static bool has_room(const struct server *server, const struct census *census,
                     const struct perf_plan *plan)
{
    uint64_t memory_bytes = perf_plan_memory_bytes(plan);
    return census->sessions[SESSION_STOPPED] < MAX_STOPPED_SESSIONS &&
           (census->own_memory_bytes + memory_bytes <= PERF_WINDOW_BYTES ||
            census->all_memory_bytes + memory_bytes <=
                server->service->max_message_bytes + SPARE_MEMORY_BYTES);
}

static void start(struct server *server, struct session *session)
{
    const struct perf_plan *plan = &session->plan;
    if (!session_allocate(session)) {
        refuse(server, session, "it has too little memory; try a smaller --size");
        return;
    }
    session->packets_resent_before = packets_resent(server);
    announce_test(server, session, "started", "%s with %s of %s for %s", perf_test_name(plan->test),
                  perf_plan_unit(plan), units_size(plan->message_bytes).text,
                  units_duration(plan->duration_ns).text);
    int status = session_start(session);
    if (status >= 0)
        status = perf_control_send(server->endpoint, session->client,
                                   perf_accept_encode(plan, session->region_key));
    if (status < 0)
        places_evict(server, session, sleet_status_text(status));
}

static bool has_fallen_silent(const struct session *session, uint64_t now_ns)
{
    uint64_t touch_ns = perf_plan_memory_bytes(&session->plan) * TOUCH_NS_PER_BYTE;
    return excess(now_ns, session->heard_ns) > YIELD_AFTER_SILENCE_NS + touch_ns;
}

/* A request waits until the clients that hold its tenant's places prove to be there or gone. */
static void review_waiting(struct server *server, struct session *session, uint64_t now_ns)
{
    struct census census = take_census(server, session->tenant);
    if (!census.quietest || census.sessions[SESSION_RUNNING] < server->service->max_clients) {
        if (has_room(server, &census, &session->plan))
            start(server, session);
        else
            refuse(server, session,
                   "it is busy: other or lost clients hold its memory; try again shortly");
    } else if (has_fallen_silent(census.quietest, now_ns)) {
        places_evict(server, census.quietest, "the client fell silent, and another was waiting");
    } else if (census.quietest->heard_ns > session->heard_ns) {
        char reason[SLEET_REASON_BYTES];
        snprintf(reason, sizeof reason,
                 "it is busy with another client; try again in %" PRIu64 " s",
                 excess(census.soonest_end_ns, now_ns) / SECOND + 1);
        refuse(server, session, reason);
    }
}

static void finish(struct server *server, struct session *session, uint64_t now_ns)
{
    session_conclude(session);
    session->result.packets_resent = packets_resent(server) - session->packets_resent_before;
    perf_control_send(server->endpoint, session->client, perf_result_encode(&session->result));
    announce_test(server, session, "finished", "%" PRIu64 " %s in %s, %" PRIu64 " of them wrong",
                  session->result.messages, perf_plan_unit(&session->plan),
                  units_duration(excess(now_ns, session->start_ns)).text,
                  session->result.wrong_messages);
    stop(server, session);
}

static void review_running(struct server *server, struct session *session, uint64_t now_ns)
{
    uint64_t allowed_ns = session->plan.duration_ns + OVERTIME_NS +
                          perf_plan_memory_bytes(&session->plan) * DRAIN_NS_PER_BYTE;
    if (session_has_all(session))
        finish(server, session, now_ns);
    else if (excess(now_ns, session->start_ns) > allowed_ns)
        places_evict(server, session, "it ran far past the time that the client asked for");
}

void places_review(struct server *server)
{
    uint64_t now_ns = monotonic_ns();
    LIST_FOR_EACH (link, &server->sessions) {
        struct session *session = session_at(link);
        if (session->state == SESSION_RUNNING)
            review_running(server, session, now_ns);
        if (session->state == SESSION_STOPPED && session->operations == 0)
            session_free(session);
    }
    LIST_FOR_EACH (link, &server->sessions)
        if (session_at(link)->state == SESSION_WAITING && !server->clearing)
            review_waiting(server, session_at(link), now_ns);
}
