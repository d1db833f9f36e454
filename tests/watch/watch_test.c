/* Both ends of watching in one process, and the text of metrics. */
#include "../api/support.h"

/* The library's headers have it too. */
#undef ARRAY_LENGTH
#include "cli/node/metrics.h"
#include "cli/watch/rows.h"
#include "endpoint/endpoint.h"
#include "transport/tally.h"

#include <errno.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t self;

static struct survey survey_of_self(void)
{
    self = getpid();
    return (struct survey){.processes = &self, .process_count = 1, .wants_all_paths = true};
}

/* With more patience than a viewer has, for a busy machine. */
static void look(struct survey *survey)
{
    assert_true(survey_begin(survey));
    for (uint64_t started_ms = now_ms();; keep_waiting(started_ms)) {
        for (size_t index = 0; index < survey->pending.count; index++)
            survey->pending.all[index].asked_ns = survey->pending.all[index].progressed_ns = NEVER;
        if (survey_collect(survey))
            break;
    }
    for (size_t index = 0; index < survey->shown.count; index++)
        assert_int_equal(survey->shown.all[index].state, SUBJECT_RUNNING);
}

static struct subject *subject_of(const struct survey *survey, const sleet_endpoint *endpoint)
{
    size_t index = 0;
    while (index < survey->shown.count &&
           survey->shown.all[index].descriptor != endpoint->watch.file)
        index++;
    REQUIRE(index < survey->shown.count);
    return &survey->shown.all[index];
}

static size_t count_endpoints(pid_t process)
{
    struct subject_list list = {0};
    assert_true(subjects_find_in(&list, process));
    free(list.all);
    return list.count;
}

CASE(report__counts_each_byte_once_for_the_peer_and_once_for_its_path)
{
    struct pair pair = connect_pair("paths=4 mtu=1500");
    struct survey survey = survey_of_self();
    look(&survey);
    assert_int_equal(survey.shown.count, 2);
    assert_true(isnan(subject_of(&survey, pair.client)->report.peers->flow.sent_bits_per_second));
    transfer(pair, MEBIBYTE);
    look(&survey);
    const struct report_view *client = &subject_of(&survey, pair.client)->report;
    assert_int_equal(client->peer_count, 1);
    const struct peer_view *peer = client->peers;
    assert_string_equal(peer_state_word(&peer->facts), "open");
    assert_int_equal(peer->facts.shares_memory, test_route() == BY_SHARED_MEMORY);
    assert_true(peer->facts.traffic.bytes_sent >= MEBIBYTE && peer->flow.sent_bits_per_second > 0);
    assert_true(subject_of(&survey, pair.server)->report.peers->facts.bytes_received >= MEBIBYTE);

    struct path_view paths[MAX_PEER_PATHS];
    size_t count = peer_view_paths(peer, paths);
    assert_in_range(count, 4, 5);
    uint64_t path_bytes = 0;
    for (size_t index = 0; index < count; index++)
        path_bytes += paths[index].facts.traffic.bytes_sent;
    assert_true(test_route() == BY_UDP ? path_bytes == peer->facts.traffic.bytes_sent
                                       : path_bytes < MEBIBYTE);
    survey_free(&survey);
}

/* Runs a task to its end as the helper would, but with a watch of the test's own. */
static void run_task(sleet_endpoint *endpoint, struct watch_slice *slice, enum watch_task task)
{
    *slice = (struct watch_slice){.task = task};
    do
        watch_fill_slice(&(struct watch){.slice = slice}, &endpoint->engine);
    while (!slice->is_last);
}

CASE(tally__exists_only_while_somebody_watches)
{
    static struct watch_slice slice;
    struct pair pair = connect_pair("");
    assert_ok(endpoint_lock(pair.client));
    const struct connection *connection =
        engine_contact(&pair.client->engine, pair.peer)->connection;
    size_t before = pair.client->engine.pool.live_bytes;
    bool had_one = connection->tally;
    run_task(pair.client, &slice, WATCH_REPORT_PEERS);
    bool has_one = connection->tally;
    run_task(pair.client, &slice, WATCH_STOP_COUNTING);
    bool is_gone = !connection->tally && pair.client->engine.pool.live_bytes == before;
    endpoint_leave(pair.client);
    assert_true(!had_one && has_one && is_gone);
}

CASE(report__holds_no_region_key_and_no_connection_id)
{
    struct pair pair = connect_pair("");
    uint64_t secrets[3];
    struct sleet_region region = {
        .size = sizeof region, .buffer = new_buffer(8), .length = 8, .flags = SLEET_REGION_READ};
    assert_ok(sleet_region_register(pair.client, &region, &secrets[0]));
    assert_ok(endpoint_lock(pair.client));
    const struct connection *connection =
        engine_contact(&pair.client->engine, pair.peer)->connection;
    secrets[1] = connection->local_id;
    secrets[2] = connection->remote_id;
    endpoint_leave(pair.client);
    struct survey survey = survey_of_self();
    look(&survey);
    const struct subject *subject = subject_of(&survey, pair.client);
    for (size_t index = 0; index < ARRAY_LENGTH(secrets); index++)
        assert_null(memmem(subject->report.records, subject->head.records_bytes, &secrets[index],
                           sizeof *secrets));
    survey_free(&survey);
}

static atomic_bool spinning;

static void *spin(void *endpoint)
{
    while (spinning)
        sleet_poll(endpoint, NULL, 0);
    return NULL;
}

CASE(report__of_ten_thousand_peers_comes_in_slices_from_a_program_that_spins)
{
    enum { PEERS = 10000 };
    sleet_endpoint *endpoint = open_endpoint("nap=off");
    /* Adding a peer sends nothing. */
    for (unsigned index = 0; index < PEERS; index++) {
        char address[ADDRESS_TEXT_BYTES];
        snprintf(address, sizeof address, "127.0.0.1:%u", 1 + index);
        add_by_address(endpoint, address);
    }
    pthread_t thread;
    spinning = true;
    assert_ok(pthread_create(&thread, NULL, spin, endpoint));
    struct survey survey = survey_of_self();
    look(&survey);
    spinning = false;
    pthread_join(thread, NULL);
    const struct subject *subject = subject_of(&survey, endpoint);
    assert_int_equal(subject->report.peer_count, PEERS);
    assert_true(subject->head.slices > PEERS * sizeof(struct watch_peer) / WATCH_SLICE_BYTES);
    assert_int_equal(subject->report.peers[PEERS - 1].facts.address.port, PEERS);
    survey_free(&survey);
}

CASE(viewer__gives_up_on_a_process_that_keeps_the_lock_and_sees_it_again_later)
{
    sleet_endpoint *endpoint = open_endpoint("");
    struct survey survey = survey_of_self();
    assert_ok(endpoint_lock(endpoint));
    assert_true(survey_begin(&survey));
    while (!survey_collect(&survey))
        survey.pending.all->progressed_ns -= SECOND;
    endpoint_leave(endpoint);
    assert_int_equal(survey.shown.all->state, SUBJECT_UNRESPONSIVE);
    look(&survey);
    survey_free(&survey);
}

CASE(viewer__that_only_rings_holds_up_neither_the_endpoint_nor_another_viewer)
{
    struct pair pair = connect_pair("");
    uint8_t *noise = new_pattern(KIBIBYTE, 1);
    for (size_t round = 0; round < 20; round++) {
        /* The pipe may be full. */
        assert_true(write(pair.server->watch.doorbell[1], noise, KIBIBYTE) > 0 || errno == EAGAIN);
        transfer(pair, 64 * KIBIBYTE);
    }
    struct survey survey = survey_of_self();
    look(&survey);
    assert_int_equal(subject_of(&survey, pair.server)->report.peer_count, 1);
    survey_free(&survey);
}

CASE(endpoint__is_not_shown_when_off_or_closed_or_too_limited_to_write_a_file)
{
    open_endpoint("watch=off");
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, limit.rlim_max});
    open_endpoint("");
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_int_equal(count_endpoints(getpid()), 0);
    sleet_endpoint *endpoint = open_endpoint("");
    assert_int_equal(count_endpoints(getpid()), 1);
    assert_ok(close_endpoint(endpoint));
    assert_int_equal(count_endpoints(getpid()), 0);
}

CASE(fork__a_child_shows_its_own_endpoint_and_not_its_parents)
{
    open_endpoint("");
    open_endpoint("");
    /* A thread that is still starting may hold a lock of the allocator. */
    struct survey survey = survey_of_self();
    look(&survey);
    survey_free(&survey);
    pid_t child = fork();
    if (child == 0) {
        sleet_endpoint *own;
        _exit(sleet_open(NULL, &own, NULL) == SLEET_OK ? (int)count_endpoints(getpid()) : 0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 1);
    assert_int_equal(count_endpoints(getpid()), 2);
}

static void assert_is_text(const struct row *row, void *rows)
{
    char text[ROW_BYTES];
    row_format(row, 20, text);
    for (const char *at = text; *at; at++)
        assert_in_range(*at, ' ', '~');
    ++*(size_t *)rows;
}

CASE(report__with_any_bytes_changed_is_refused_or_shown_as_text)
{
    struct pair pair = connect_pair("paths=4");
    struct survey survey = survey_of_self();
    look(&survey);
    const struct subject *real = subject_of(&survey, pair.client);
    size_t refused = 0, rows = 0;
    for (uint64_t seed = 1; seed <= 2000; seed++) {
        size_t length = real->head.records_bytes - (seed % 8 ? 0 : scramble(seed) % 500);
        uint8_t *records = malloc(length);
        REQUIRE(records);
        memcpy(records, real->report.records, length);
        /* Half of them fall on the peer and its paths, which are at the end. */
        for (uint64_t draw = scramble(seed), left = seed % 5; left--; draw = scramble(draw))
            records[length - 1 - (draw >> 8) % (left % 2 ? length : 400)] = (uint8_t)draw;
        struct subject changed = *real;
        if (!report_view_parse(&changed.report, records, length)) {
            refused++;
            continue;
        }
        report_view_compare(&changed.report, &real->report);
        assert_true(rows_walk(&(struct survey){.shown = {&changed, 1}},
                              &(struct layout){.all_counters = true, .all_paths = true},
                              assert_is_text, &rows));
        report_view_free(&changed.report);
    }
    assert_true(refused > 200 && rows > 2000);
    survey_free(&survey);
}

CASE(metrics__escape_labels_and_help_and_keep_a_metrics_samples_together)
{
    static const struct service_counter DESCRIBED[] = {{"bytes_kept", "a\\b\nc\"", true}, {0}};
    static const struct node_service SERVICE = {.name = "store", .described = DESCRIBED};
    json_t *counters =
        json_loads("{\"services\": {\"store\": {\"odd-name\": 0.5, \"tenants\": {"
                   "\"a\\\"} 1\\n\\\\\": {\"bytes_kept\": 9007199254740993, \"x\": 1},"
                   "\"b\": {\"bytes_kept\": 2}}}}}",
                   0, NULL);
    struct evbuffer *page = evbuffer_new();
    metrics_write(page, counters, (const struct node_service *[]){&SERVICE, NULL});
    evbuffer_add(page, "", 1);
    const char *text = (const char *)evbuffer_pullup(page, -1);
    assert_contains(text, "# TYPE sleet_store_odd_name untyped\nsleet_store_odd_name 0.5\n");
    assert_contains(text,
                    "# HELP sleet_store_tenant_kept_bytes a\\\\b\\nc\"\n"
                    "# TYPE sleet_store_tenant_kept_bytes gauge\n"
                    "sleet_store_tenant_kept_bytes{tenant=\"a\\\"} 1\\n\\\\\"} 9007199254740993\n"
                    "sleet_store_tenant_kept_bytes{tenant=\"b\"} 2\n");
    evbuffer_free(page);
    json_decref(counters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_DRIVERS(report__counts_each_byte_once_for_the_peer_and_once_for_its_path),
        API_TEST(tally__exists_only_while_somebody_watches),
        API_TEST(report__holds_no_region_key_and_no_connection_id),
        API_TEST(report__of_ten_thousand_peers_comes_in_slices_from_a_program_that_spins),
        API_TEST(viewer__gives_up_on_a_process_that_keeps_the_lock_and_sees_it_again_later),
        API_TEST(viewer__that_only_rings_holds_up_neither_the_endpoint_nor_another_viewer),
        API_TEST(endpoint__is_not_shown_when_off_or_closed_or_too_limited_to_write_a_file),
        API_TEST(fork__a_child_shows_its_own_endpoint_and_not_its_parents),
        API_TEST(report__with_any_bytes_changed_is_refused_or_shown_as_text),
        API_TEST(metrics__escape_labels_and_help_and_keep_a_metrics_samples_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
