#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/perf/completions.h"
#include "cli/perf/service.h"

#define SWEEP_INTERVAL_NS (100 * MILLISECOND)

/* Messages that nobody will receive would hold the endpoint's memory for good. One that a running
 * test is about to take hides those behind it only until the next sweep. */
static void discard_strays(struct server *server, sleet_peer from)
{
    for (uint32_t channel = 0; channel < SLEET_CHANNELS; channel++) {
        struct sleet_receive_request request = {
            .size = sizeof request, .peer = from, .ignore = UINT64_MAX, .channel = channel};
        struct sleet_completion found;
        while (channel != PERF_CONTROL_CHANNEL &&
               sleet_peek(server->endpoint, &request, &found) >= 0 &&
               !(channel == PERF_DATA_CHANNEL && places_find(server, found.peer)) &&
               sleet_post_receive(server->endpoint, &request) >= 0) {
        }
    }
}

static void take_control(struct server *server, const struct sleet_completion *completion)
{
    json_t *message = perf_control_parse(completion);
    struct session *session = places_find(server, completion->peer);
    if (perf_control_is(message, "request")) {
        discard_strays(server, completion->peer);
        places_take_request(server, completion->peer, message);
    } else if (session && perf_control_is(message, "finish")) {
        session->messages_announced =
            (uint64_t)json_integer_value(json_object_get(message, "messages"));
    } else if (session) {
        session->heard_ns = monotonic_ns();
    }
    json_decref(message);
}

static void take_data(struct server *server, const struct sleet_completion *completion)
{
    struct session *session = session_of(completion);
    int status = session_complete(completion);
    if (status >= 0 || session->state != SESSION_RUNNING)
        return;
    if (completion->status < 0 && completion->status != SLEET_ERROR_TRUNCATED) {
        struct sleet_error error;
        sleet_explain(server->endpoint, completion, &error);
        places_abandon(server, session, error.reason);
    } else {
        places_evict(server, session, sleet_status_text(status));
    }
}

/* A notice may outlive its session, so it carries no pointer to one. */
static void take_notice(struct server *server, const struct sleet_completion *notice)
{
    struct session *session = places_find(server, notice->peer);
    int status = session ? session_take_notice(session, notice) : SLEET_OK;
    if (status < 0)
        places_evict(server, session, sleet_status_text(status));
}

static int take_completion(struct server *server, const struct sleet_completion *completion)
{
    if (completion->context == server->control) {
        take_control(server, completion);
        return perf_control_receive(server->endpoint, SLEET_ANY_PEER, server->control);
    }
    if (completion->flags & SLEET_NOTICE)
        take_notice(server, completion);
    else if (completion->context)
        take_data(server, completion);
    return SLEET_OK;
}

static bool should_poll(struct server *server)
{
    LIST_FOR_EACH (link, &server->sessions)
        if (session_at(link)->state == SESSION_RUNNING && perf_plan_polls(&session_at(link)->plan))
            return true;
    return false;
}

static int step(struct server *server, struct waiter *waiter)
{
    struct sleet_completion batch[PERF_BATCH];
    int count = completions_await(waiter, batch, should_poll(server), server->clearing ? 0 : NEVER);
    int status = count;
    server->clearing = false;
    for (int i = 0; i < count && status >= 0; i++)
        status = take_completion(server, &batch[i]);
    places_review(server);
    uint64_t now_ns = monotonic_ns();
    if (now_ns >= server->next_sweep_ns) {
        discard_strays(server, SLEET_ANY_PEER);
        server->next_sweep_ns = now_ns + SWEEP_INTERVAL_NS;
    }
    return status;
}

static int serve(struct server *server)
{
    struct waiter waiter = {.endpoint = server->endpoint};
    announce_listening(server);
    int status = perf_control_receive(server->endpoint, SLEET_ANY_PEER, server->control);
    while (status >= 0 && !interrupt_requested()) {
        struct sleet_error error;
        if (interrupt_take_hangup())
            announce_reload(server, tenants_reload(&server->tenants, &error) ? NULL : error.reason);
        status = step(server, &waiter);
    }
    LIST_FOR_EACH (link, &server->sessions)
        if (session_at(link)->state != SESSION_STOPPED)
            places_evict(server, session_at(link), "the server is stopping");
    return status < 0 ? fail("cannot go on serving: %s", sleet_status_text(status)) : EXIT_OK;
}

int perf_server_run(const sleet_options *options, const struct perf_service *service)
{
    struct server server = {.service = service};
    list_init(&server.sessions);
    struct sleet_error error;
    int status = sleet_open(options, &server.endpoint, &error);
    if (status < 0)
        return fail_setup(status, &error);
    interrupt_catch_as_server();
    int code = EXIT_OK;
    if (service->tenants_file) {
        interrupt_catch_hangup();
        code = tenants_open(&server.tenants, server.endpoint, options, service->tenants_file);
    }
    if (code == EXIT_OK)
        code = serve(&server);
    sleet_close(server.endpoint);
    LIST_FOR_EACH (link, &server.sessions)
        session_free(session_at(link));
    tenants_close(&server.tenants);
    return code;
}
