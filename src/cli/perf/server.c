#include "cli/perf/server.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/json_line.h"
#include "cli/perf/completions.h"
#include "cli/perf/session.h"
#include "cli/units.h"

/* A killed client sends no goodbye, and the transport is slow to call a peer dead. So a newcomer
 * takes the place of a client that has been silent for this long. */
#define YIELD_AFTER_SILENCE_NS (2 * SECOND)
/* What a test may take beyond its duration, for the messages that are under way at its end. */
#define OVERTIME_NS (60 * SECOND)

enum {
    MAX_SESSIONS = 16,
    SPARE_MEMORY_BYTES = 512 << 20, /* what sessions may hold beyond one message of the limit */
    TOUCH_NS_PER_BYTE = 5,          /* a client is silent while it fills its buffers */
    DRAIN_NS_PER_BYTE = 1000,       /* overtime allows for a link as slow as 8 Mbit/s */
};

struct applicant {
    sleet_peer peer; /* 0 if there is none */
    char address[SLEET_ADDRESS_TEXT_BYTES];
    struct perf_plan plan;
};

struct test {
    struct session *session; /* NULL between tests */
    char address[SLEET_ADDRESS_TEXT_BYTES];
    uint64_t start_ns, heard_ns;
    uint64_t messages_announced; /* UINT64_MAX until the client has finished */
    uint64_t packets_resent_before;
};

struct server {
    sleet_endpoint *endpoint;
    const struct perf_limits *limits;
    bool json;
    struct test test;
    /* Waits until the client of the running test proves to be there or gone. */
    struct applicant applicant;
    struct session *sessions[MAX_SESSIONS];
    char control[PERF_CONTROL_BYTES];
};

__attribute__((format(printf, 4, 5))) static void
announce(const struct server *server, const char *type, const char *client, const char *format, ...)
{
    char detail[2 * SLEET_REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    if (server->json)
        json_line_print(json_pack("{ss ss ss}", "type", type, "client", client, "detail", detail));
    else
        printf("%s %s: %s\n", client, type, detail);
}

static void announce_address(const struct server *server)
{
    struct sleet_name name;
    char address[SLEET_ADDRESS_TEXT_BYTES];
    sleet_endpoint_name(server->endpoint, &name);
    sleet_name_format(&name, address);
    const struct perf_limits *limits = server->limits;
    if (server->json)
        json_line_print(json_pack("{ss ss sI sf}", "type", "listening", "address", address,
                                  "max_size", (json_int_t)limits->message_bytes, "max_seconds",
                                  (double)limits->duration_ns / SECOND));
    else
        printf("Listening on %s for tests of up to %s with messages of up to %s\n", address,
               units_duration(limits->duration_ns).text, units_size(limits->message_bytes).text);
}

/* A client that cannot be told has gone, and needs no telling. */
static void send_refusal(const struct server *server, sleet_peer client, const char *reason)
{
    perf_control_send(server->endpoint, client,
                      json_pack("{ss ss}", "type", "refuse", "reason", reason));
}

static void refuse(const struct server *server, struct applicant *applicant, const char *reason)
{
    send_refusal(server, applicant->peer, reason);
    announce(server, "refused", applicant->address, "%s", reason);
    applicant->peer = 0;
}

static void refuse_as_busy(const struct server *server, struct applicant *applicant)
{
    uint64_t end_ns = server->test.start_ns + server->test.session->plan.duration_ns;
    char reason[SLEET_REASON_BYTES];
    snprintf(reason, sizeof reason, "it is busy with another client; try again in %" PRIu64 " s",
             excess(end_ns, monotonic_ns()) / SECOND + 1);
    refuse(server, applicant, reason);
}

static uint64_t packets_resent(const struct server *server)
{
    uint64_t count = 0;
    sleet_counter_read(server->endpoint, "packets_resent", &count);
    return count;
}

static void end_test(struct server *server)
{
    session_stop(server->test.session);
    server->test.session = NULL;
}

static void abandon_test(struct server *server, const char *reason)
{
    announce(server, "failed", server->test.address, "%s", reason);
    end_test(server);
}

static void evict_client(struct server *server, const char *reason)
{
    send_refusal(server, server->test.session->client, reason);
    abandon_test(server, reason);
}

static void finish_test(struct server *server)
{
    struct session *session = server->test.session;
    session->result.packets_resent = packets_resent(server) - server->test.packets_resent_before;
    perf_control_send(server->endpoint, session->client, perf_result_encode(&session->result));
    announce(server, "finished", server->test.address,
             "%" PRIu64 " messages in %s, %" PRIu64 " of them wrong", session->result.messages,
             units_duration(monotonic_ns() - server->test.start_ns).text,
             session->result.wrong_messages);
    end_test(server);
}

/* Where a new session can go, or NULL if those of lost clients still hold too much. */
static struct session **find_room(struct server *server, const struct perf_plan *plan)
{
    struct session **vacancy = NULL;
    uint64_t memory_bytes = session_memory_bytes(plan);
    for (size_t i = 0; i < MAX_SESSIONS; i++) {
        if (server->sessions[i])
            memory_bytes += session_memory_bytes(&server->sessions[i]->plan);
        else
            vacancy = &server->sessions[i];
    }
    return memory_bytes <= server->limits->message_bytes + SPARE_MEMORY_BYTES ? vacancy : NULL;
}

static void start_test(struct server *server, struct applicant *applicant)
{
    const struct perf_plan *plan = &applicant->plan;
    struct session **room = find_room(server, plan);
    if (!room) {
        refuse(server, applicant, "it is busy clearing up after lost clients; try again shortly");
        return;
    }
    struct session *session = *room = session_new(server->endpoint, applicant->peer, plan);
    if (!session) {
        refuse(server, applicant, "it has too little memory; try a smaller --size");
        return;
    }
    uint64_t now_ns = monotonic_ns();
    server->test = (struct test){.session = session,
                                 .start_ns = now_ns,
                                 .heard_ns = now_ns,
                                 .messages_announced = UINT64_MAX,
                                 .packets_resent_before = packets_resent(server)};
    snprintf(server->test.address, sizeof server->test.address, "%s", applicant->address);
    applicant->peer = 0;
    announce(server, "started", server->test.address, "%s with messages of %s for %s",
             perf_test_name(plan->test), units_size(plan->message_bytes).text,
             units_duration(plan->duration_ns).text);
    int status = session_start(session);
    if (status >= 0)
        status = perf_control_send(server->endpoint, session->client,
                                   json_pack("{ss}", "type", "accept"));
    if (status < 0)
        evict_client(server, sleet_status_text(status));
}

static bool within_limits(const struct perf_limits *limits, const struct perf_plan *plan,
                          struct sleet_error *error)
{
    if (plan->message_bytes > limits->message_bytes)
        snprintf(error->reason, sizeof error->reason,
                 "its --max-size allows messages of up to %s (%" PRIu64 " bytes)",
                 units_size(limits->message_bytes).text, limits->message_bytes);
    else if (plan->duration_ns > limits->duration_ns)
        snprintf(error->reason, sizeof error->reason, "its --max-seconds allows tests of up to %s",
                 units_duration(limits->duration_ns).text);
    else
        return true;
    return false;
}

static void take_request(struct server *server, sleet_peer peer, json_t *request)
{
    struct applicant applicant = {.peer = peer, .address = "a client"};
    struct sleet_peer_status status = {.size = sizeof status};
    if (sleet_peer_query(server->endpoint, peer, &status) >= 0)
        sleet_name_format(&status.name, applicant.address);
    struct sleet_error error;
    if (!perf_plan_decode(request, &applicant.plan, &error) ||
        !within_limits(server->limits, &applicant.plan, &error))
        refuse(server, &applicant, error.reason);
    else if (server->applicant.peer)
        refuse(server, &applicant, "it is busy with another client; try again shortly");
    else
        server->applicant = applicant;
}

static void take_control(struct server *server, const struct sleet_completion *completion)
{
    json_t *message = perf_control_parse(completion);
    struct test *test = &server->test;
    if (perf_control_is(message, "request")) {
        take_request(server, completion->peer, message);
    } else if (test->session && test->session->client == completion->peer) {
        test->heard_ns = monotonic_ns();
        if (perf_control_is(message, "finish"))
            test->messages_announced =
                (uint64_t)json_integer_value(json_object_get(message, "messages"));
        else if (server->applicant.peer)
            refuse_as_busy(server, &server->applicant);
    }
    json_decref(message);
}

static void take_data(struct server *server, const struct sleet_completion *completion)
{
    int status = session_complete(completion);
    if (status >= 0 || !server->test.session || session_of(completion) != server->test.session)
        return;
    if (completion->status < 0 && completion->status != SLEET_ERROR_TRUNCATED) {
        struct sleet_error error;
        sleet_explain(server->endpoint, completion, &error);
        abandon_test(server, error.reason);
    } else {
        evict_client(server, sleet_status_text(status));
    }
}

static void review_test(struct server *server)
{
    const struct test *test = &server->test;
    uint64_t now_ns = monotonic_ns(), memory_bytes = session_memory_bytes(&test->session->plan);
    uint64_t allowed_ns =
        test->session->plan.duration_ns + OVERTIME_NS + memory_bytes * DRAIN_NS_PER_BYTE;
    uint64_t silence_ns = YIELD_AFTER_SILENCE_NS + memory_bytes * TOUCH_NS_PER_BYTE;
    if (test->session->result.messages >= test->messages_announced)
        finish_test(server);
    else if (now_ns - test->start_ns > allowed_ns)
        evict_client(server, "it ran far past the time that the client asked for");
    else if (server->applicant.peer && now_ns - test->heard_ns > silence_ns)
        evict_client(server, "the client fell silent, and another was waiting");
}

/* Messages that nobody will receive would hold the endpoint's memory for good. */
static void discard_strays(const struct server *server)
{
    for (uint32_t channel = 0; channel < SLEET_CHANNELS; channel++) {
        struct sleet_receive_request request = {
            .size = sizeof request, .ignore = UINT64_MAX, .channel = channel};
        struct sleet_completion found;
        while (channel != PERF_CONTROL_CHANNEL &&
               sleet_peek(server->endpoint, &request, &found) >= 0 &&
               sleet_post_receive(server->endpoint, &request) >= 0) {
        }
    }
}

static void free_finished_sessions(struct server *server)
{
    for (size_t i = 0; i < MAX_SESSIONS; i++) {
        struct session *session = server->sessions[i];
        if (session && session->stopped && session->operations == 0) {
            session_free(session);
            server->sessions[i] = NULL;
        }
    }
}

static int step(struct server *server)
{
    struct sleet_completion batch[PERF_BATCH];
    const struct session *session = server->test.session;
    bool imminent = session && session->plan.test != PERF_BANDWIDTH;
    int count = completions_await(server->endpoint, batch, imminent, UINT64_MAX);
    int status = count;
    for (int i = 0; i < count && status >= 0; i++) {
        if (batch[i].context == server->control) {
            take_control(server, &batch[i]);
            status = perf_control_receive(server->endpoint, SLEET_ANY_PEER, server->control);
        } else if (batch[i].context) {
            take_data(server, &batch[i]);
        }
    }
    if (server->test.session)
        review_test(server);
    if (!server->test.session)
        discard_strays(server);
    free_finished_sessions(server);
    /* The next test waits for a pass in which the last one's canceled receives have come back. */
    if (!session && server->applicant.peer)
        start_test(server, &server->applicant);
    return status;
}

int perf_server_run(const sleet_options *options, const struct perf_limits *limits, bool json)
{
    struct server server = {.limits = limits, .json = json};
    struct sleet_error error;
    int status = sleet_open(options, &server.endpoint, &error);
    if (status < 0)
        return fail_setup(status, &error);
    interrupt_catch();
    announce_address(&server);
    status = perf_control_receive(server.endpoint, SLEET_ANY_PEER, server.control);
    while (status >= 0 && !interrupt_requested())
        status = step(&server);
    if (server.test.session)
        evict_client(&server, "the server is stopping");
    sleet_close(server.endpoint);
    for (size_t i = 0; i < MAX_SESSIONS; i++)
        session_free(server.sessions[i]);
    return status < 0 ? fail("cannot go on serving: %s", sleet_status_text(status)) : EXIT_OK;
}
