#include "cli/perf/client.h"

#include <inttypes.h>
#include <string.h>

#include "cli/auto/auto_routes.h"
#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/perf/completions.h"
#include "cli/perf/report.h"

/* How long an endpoint that has taken our request may take to answer it. A server may be checking
 * a huge message, or finding out whether its last client is still there. */
#define ANSWER_PATIENCE_NS (60 * SECOND)
#define DISMISSAL_PATIENCE_NS (2 * SECOND)

enum phase { ASKING, SENDING, DRAINING, AWAITING_RESULT, DISMISSED, DONE };

struct client {
    sleet_endpoint *endpoint;
    struct auto_routes *routes;
    struct waiter waiter;
    sleet_peer server;
    char address[SLEET_ADDRESS_TEXT_BYTES];
    const struct perf_plan *plan;
    bool json, interrupted;
    enum phase phase;
    struct load *load;
    struct report report;
    uint64_t answer_due_ns, end_ns, next_row_ns, next_alive_ns;
    char control[PERF_CONTROL_BYTES];
};

static int check_posted(const struct client *client, int status)
{
    if (status < 0)
        return fail("cannot go on with %s: %s", client->address, sleet_status_text(status));
    return EXIT_OK;
}

static int tell_server(const struct client *client, json_t *message)
{
    return check_posted(client, perf_control_send(client->endpoint, client->server, message));
}

static int listen_to_server(struct client *client)
{
    return check_posted(client,
                        perf_control_receive(client->endpoint, client->server, client->control));
}

static int start_test(struct client *client, uint64_t region_key)
{
    client->load = load_new(client->endpoint, client->server, client->plan, region_key);
    if (!client->load)
        return fail("not enough memory for the messages; try a smaller --size");
    report_start(&client->report, client->load, client->address, client->json);
    uint64_t start_ns = client->report.start.time_ns;
    client->end_ns = start_ns + client->plan->duration_ns;
    client->next_row_ns = start_ns + SECOND;
    client->phase = SENDING;
    int code = listen_to_server(client);
    return code == EXIT_OK ? check_posted(client, load_send(client->load)) : code;
}

static int conclude(struct client *client, const struct perf_result *result)
{
    const struct load *load = client->load;
    client->phase = DONE;
    if (!load_agrees(load, result))
        return fail("%s were lost or repeated: %" PRIu64 " sent, and the %" PRIu64
                    " that %s received are not the same ones",
                    perf_plan_unit(client->plan), load->messages_sent, result->messages,
                    client->address);
    if (result->wrong_messages > 0 || load->wrong_echoes > 0)
        return fail("wrong bytes arrived: in %" PRIu64 " %s at %s, and in %" PRIu64 " %s here",
                    result->wrong_messages, perf_plan_unit(client->plan), client->address,
                    load->wrong_echoes, client->plan->test == PERF_READ ? "reads" : "echoes");
    auto_routes_stop(client->routes); /* the summary is the last line */
    client->routes = NULL;
    report_summary(&client->report, result, client->interrupted);
    return client->interrupted ? fail("interrupted") : EXIT_OK;
}

static int report_refusal(const struct client *client, const char *reason)
{
    if (perf_plan_is_remote(client->plan) && strcmp(reason, PERF_MALFORMED) == 0)
        return fail("the server at %s is of a release with no --test %s; upgrade it",
                    client->address, perf_test_name(client->plan->test));
    return fail("the server at %s %s the test: %s", client->address,
                client->phase == ASKING ? "refused" : "ended", reason);
}

static int take_answer(struct client *client, json_t *answer)
{
    const char *reason = json_string_value(json_object_get(answer, "reason"));
    struct perf_result result;
    uint64_t region_key;
    if (perf_control_is(answer, "refuse") && reason)
        return report_refusal(client, reason);
    if (client->phase == ASKING && perf_control_is(answer, "accept") &&
        perf_accept_decode(answer, client->plan, &region_key))
        return start_test(client, region_key);
    if (client->phase == AWAITING_RESULT && perf_control_is(answer, "result") &&
        perf_result_decode(answer, &result))
        return conclude(client, &result);
    return fail("%s does not answer as a perf server does", client->address);
}

static int take_completion(struct client *client, const struct sleet_completion *completion,
                           uint64_t now_ns)
{
    /* A server that ends a test takes its region back, and its word on why may come second. */
    if (completion->status == SLEET_ERROR_NO_REGION) {
        if (client->phase != DISMISSED)
            client->answer_due_ns = now_ns + DISMISSAL_PATIENCE_NS;
        client->phase = DISMISSED;
        return EXIT_OK;
    }
    if (completion->status < 0) {
        struct sleet_error error;
        sleet_explain(client->endpoint, completion, &error);
        return fail("%s", error.reason);
    }
    if (completion->context != client->control) {
        load_complete(client->load, completion, now_ns);
        return EXIT_OK;
    }
    json_t *answer = perf_control_parse(completion);
    int code = take_answer(client, answer);
    json_decref(answer);
    return code;
}

/* Until the server's endpoint answers, the transport's own timeout is the one that counts. */
static int keep_asking(struct client *client, uint64_t now_ns)
{
    if (interrupt_requested())
        return fail("interrupted before %s answered", client->address);
    struct sleet_peer_status status = {.size = sizeof status};
    if (sleet_peer_query(client->endpoint, client->server, &status) < 0 || !status.connected)
        client->answer_due_ns = now_ns + ANSWER_PATIENCE_NS;
    if (now_ns > client->answer_due_ns)
        return fail("%s runs Sleet but does not answer; is it 'sleet perf --server'?",
                    client->address);
    return EXIT_OK;
}

static int keep_testing(struct client *client, uint64_t now_ns)
{
    if (now_ns >= client->next_row_ns) {
        report_row(&client->report);
        memset(&client->load->interval, 0, sizeof client->load->interval);
        while (client->next_row_ns <= now_ns)
            client->next_row_ns += SECOND;
    }
    if (client->phase == SENDING && (now_ns >= client->end_ns || interrupt_requested())) {
        client->interrupted = now_ns < client->end_ns;
        client->phase = DRAINING;
    }
    if (client->phase == DRAINING && load_drained(client->load)) {
        client->phase = AWAITING_RESULT;
        return tell_server(client, json_pack("{ss sI}", "type", "finish", "messages",
                                             (json_int_t)client->load->messages_sent));
    }
    int code = client->phase == SENDING ? check_posted(client, load_send(client->load)) : EXIT_OK;
    if (code != EXIT_OK || now_ns < client->next_alive_ns)
        return code;
    client->next_alive_ns = now_ns + PERF_ALIVE_INTERVAL_NS;
    return tell_server(client, json_pack("{ss}", "type", "alive"));
}

static uint64_t next_deadline_ns(const struct client *client)
{
    if (client->phase == ASKING || client->phase == DISMISSED)
        return UINT64_MAX;
    if (client->phase == SENDING && client->end_ns < client->next_row_ns)
        return client->end_ns;
    return client->next_row_ns;
}

static int step(struct client *client)
{
    struct sleet_completion batch[PERF_BATCH];
    bool imminent = client->phase == SENDING && perf_plan_polls(client->plan);
    int count = completions_await(&client->waiter, batch, imminent, next_deadline_ns(client));
    uint64_t now_ns = monotonic_ns();
    int code = check_posted(client, count);
    for (int i = 0; i < count && code == EXIT_OK && client->phase != DONE; i++)
        code = take_completion(client, &batch[i], now_ns);
    if (code != EXIT_OK || client->phase == DONE)
        return code;
    if (client->phase == DISMISSED)
        return now_ns < client->answer_due_ns ? EXIT_OK
                                              : report_refusal(client, "its region is gone");
    return client->phase == ASKING ? keep_asking(client, now_ns) : keep_testing(client, now_ns);
}

static int run_test(struct client *client, const struct sleet_name *server)
{
    struct sleet_error error;
    int status = sleet_peer_add_name(client->endpoint, server, &client->server, &error);
    if (status < 0)
        return fail_setup(status, &error);
    auto_routes_steer(client->routes, client->endpoint, client->server);
    client->answer_due_ns = monotonic_ns() + ANSWER_PATIENCE_NS;
    int code = listen_to_server(client);
    if (code == EXIT_OK)
        code = tell_server(client, perf_plan_encode(client->plan));
    while (code == EXIT_OK && client->phase != DONE)
        code = step(client);
    return code;
}

int perf_client_run(sleet_options *options, const struct sleet_name *server,
                    const struct perf_plan *plan, bool json)
{
    struct client client = {.plan = plan, .json = json};
    sleet_name_format(server, client.address);
    int code = auto_routes_start(options, server, json, &client.routes);
    if (code != EXIT_OK)
        return code;
    struct sleet_error error;
    int status = sleet_open(options, &client.endpoint, &error);
    if (status < 0) {
        auto_routes_stop(client.routes);
        return fail_setup(status, &error);
    }
    client.waiter.endpoint = client.endpoint;
    interrupt_catch();
    code = run_test(&client, server);
    auto_routes_stop(client.routes);
    /* The verdict is in, and nothing that closing fails to deliver can change it. */
    sleet_close(client.endpoint);
    load_free(client.load);
    return code;
}
