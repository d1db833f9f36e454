#include "support.h"

#include <dirent.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static sleet_endpoint *endpoints[32];
static void *buffers[1024];
static size_t buffer_count;
static size_t descriptors_at_start;
static size_t mappings_at_start;
static enum test_way route;

__attribute__((constructor)) static void choose_tests(void)
{
    cmocka_set_test_filter(getenv("ONLY_TESTS"));
    cmocka_set_skip_filter(getenv("SKIP_TESTS"));
}

int set_up(void **state)
{
    route = *(const enum test_way *)*state;
    for (size_t index = 0; sleet_option_describe(index); index++)
        unsetenv(sleet_option_describe(index)->variable);
    descriptors_at_start = count_descriptors();
    mappings_at_start = count_shared_mappings();
    if (route == BY_UDP)
        setenv("SLEET_SHARED_MEMORY", "off", 1);
    return setenv("SLEET_INTERFACE", "lo", 1);
}

int tear_down(void **state)
{
    (void)state;
    for (size_t index = ARRAY_LENGTH(endpoints); index--;)
        close_endpoint(endpoints[index]);
    while (buffer_count)
        free(buffers[--buffer_count]);
    assert_int_equal(count_descriptors(), descriptors_at_start);
    assert_int_equal(count_shared_mappings(), mappings_at_start);
    return 0;
}

enum test_way test_route(void)
{
    return route;
}

int try_open(const char *settings, sleet_endpoint **endpoint, struct sleet_error *error)
{
    sleet_options *options = sleet_options_new();
    char name[64];
    char value[128];
    int status = options ? SLEET_OK : SLEET_ERROR_NO_MEMORY;
    for (int used = 0;
         status == SLEET_OK && sscanf(settings, " %63[^=]=%127s%n", name, value, &used) == 2;
         settings += used)
        status = sleet_options_set(options, name, value, error);
    if (status == SLEET_OK)
        status = sleet_open(options, endpoint, error);
    sleet_options_free(options);
    return status;
}

sleet_endpoint *open_endpoint(const char *settings)
{
    size_t index = 0;
    while (index < ARRAY_LENGTH(endpoints) && endpoints[index])
        index++;
    REQUIRE(index < ARRAY_LENGTH(endpoints));
    struct sleet_error error;
    if (try_open(settings, &endpoints[index], &error) != SLEET_OK)
        fail_msg("%s", error.reason);
    return endpoints[index];
}

int close_endpoint(sleet_endpoint *endpoint)
{
    for (size_t index = 0; index < ARRAY_LENGTH(endpoints); index++)
        if (endpoints[index] == endpoint)
            endpoints[index] = NULL;
    return sleet_close(endpoint);
}

struct pair open_pair(const char *settings)
{
    struct pair pair;
    pair.client = open_endpoint(settings);
    pair.server = open_endpoint(settings);
    pair.peer = add_by_name(pair.client, pair.server);
    return pair;
}

struct pair connect_pair(const char *settings)
{
    return connect_client(open_endpoint(settings), settings);
}

struct pair connect_client(sleet_endpoint *server, const char *settings)
{
    struct pair pair = {route == BY_SELF ? server : open_endpoint(settings), server, 0};
    pair.peer = add_by_name(pair.client, server);
    assert_ok(RECEIVE(server, .tag = UINT64_MAX));
    assert_ok(SEND(pair.client, .peer = pair.peer, .tag = UINT64_MAX));
    sleet_peer caller = expect_both(pair, SLEET_SEND, SLEET_RECEIVE).peer;
    await_route(pair.client, pair.peer);
    await_route(server, caller);
    return pair;
}

void await_route(sleet_endpoint *endpoint, sleet_peer peer)
{
    for (uint64_t started_ms = now_ms();
         peer_status(endpoint, peer).shares_memory != (route == BY_SHARED_MEMORY);)
        keep_waiting(started_ms);
}

struct sleet_peer_status peer_status(sleet_endpoint *endpoint, sleet_peer peer)
{
    struct sleet_peer_status status = {.size = sizeof status};
    assert_ok(sleet_peer_query(endpoint, peer, &status));
    return status;
}

sleet_peer add_by_name(sleet_endpoint *endpoint, const sleet_endpoint *other)
{
    struct sleet_name name;
    sleet_peer peer = SLEET_ANY_PEER;
    sleet_endpoint_name(other, &name);
    assert_ok(sleet_peer_add_name(endpoint, &name, &peer, NULL));
    return peer;
}

sleet_peer add_by_address(sleet_endpoint *endpoint, const char *address)
{
    sleet_peer peer = SLEET_ANY_PEER;
    assert_ok(sleet_peer_add(endpoint, address, &peer, NULL));
    return peer;
}

const char *address_of(const sleet_endpoint *endpoint)
{
    static char text[SLEET_ADDRESS_TEXT_BYTES];
    struct sleet_name name;
    sleet_endpoint_name(endpoint, &name);
    assert_ok(sleet_name_format(&name, text));
    return text;
}

/* The port is below those that the kernel hands out, so no other socket lands on it by chance. */
const char *listen_on_own_address(void)
{
    static char text[SLEET_ADDRESS_TEXT_BYTES];
    unsigned process = (unsigned)getpid();
    snprintf(text, sizeof text, "listen=127.%u.%u.%u:17471", 64 + (process >> 16),
             (process >> 8) & 0xff, process & 0xff);
    return text;
}

const char *own_address(void)
{
    return listen_on_own_address() + strlen("listen=");
}

void skip_without_ipv6(void)
{
    FILE *addresses = fopen("/proc/net/if_inet6", "re");
    bool found = false;
    for (char line[128]; addresses && !found && fgets(line, sizeof line, addresses);)
        found = strstr(line, "00000000000000000000000000000001 ") == line;
    if (addresses)
        fclose(addresses);
    if (!found)
        skip();
}

uint8_t *new_buffer(size_t length)
{
    REQUIRE(buffer_count < ARRAY_LENGTH(buffers));
    buffers[buffer_count] = calloc(length ? length : 1, 1);
    REQUIRE(buffers[buffer_count]);
    return buffers[buffer_count++];
}

uint8_t *new_pattern(size_t length, uint64_t seed)
{
    uint8_t *bytes = new_buffer(length);
    for (size_t index = 0; index < length; index++) {
        seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        bytes[index] = (uint8_t)(seed >> 56);
    }
    return bytes;
}

struct sleet_completion expect(sleet_endpoint *endpoint, enum sleet_operation operation, int status)
{
    struct sleet_completion done;
    assert_int_equal(sleet_wait(endpoint, &done, 1, DEADLINE_MS), 1);
    assert_string_equal(sleet_status_text(done.status), sleet_status_text(status));
    assert_int_equal(done.operation, operation);
    return done;
}

struct sleet_completion expect_both(struct pair pair, enum sleet_operation at_client,
                                    enum sleet_operation at_server)
{
    struct sleet_completion done[2];
    assert_int_equal(sleet_wait(pair.client, &done[0], 1, DEADLINE_MS), 1);
    assert_ok(done[0].status);
    assert_int_equal(sleet_wait(pair.server, &done[1], 1, DEADLINE_MS), 1);
    assert_ok(done[1].status);
    bool swapped = pair.client == pair.server &&
                   (done[0].operation == SLEET_RECEIVE || done[0].flags & SLEET_NOTICE);
    assert_int_equal(done[swapped].operation, at_client);
    assert_int_equal(done[!swapped].operation, at_server);
    return done[!swapped];
}

void expect_nothing(sleet_endpoint *endpoint)
{
    assert_int_equal(sleet_wait(endpoint, &(struct sleet_completion){0}, 1, 30), 0);
}

sleet_peer transfer(struct pair pair, size_t length)
{
    static uint64_t tag = 1000000;
    uint8_t *sent = new_pattern(length, ++tag);
    uint8_t *received = new_buffer(length);
    assert_ok(sleet_receive(pair.server, SLEET_ANY_PEER, received, length, tag, received));
    assert_ok(sleet_send(pair.client, pair.peer, sent, length, tag, sent));
    struct sleet_completion receive = expect(pair.server, SLEET_RECEIVE, SLEET_OK);
    struct sleet_completion send = expect(pair.client, SLEET_SEND, SLEET_OK);
    assert_true(send.context == sent && send.length == length && send.tag == tag &&
                send.peer == pair.peer);
    assert_true(receive.context == received && receive.length == length &&
                receive.message_length == length && receive.tag == tag);
    assert_int_equal(memcmp(received, sent, length), 0);
    /* Long sweeps would otherwise hold every message. */
    free(buffers[--buffer_count]);
    free(buffers[--buffer_count]);
    return receive.peer;
}

void receive_in_order(sleet_endpoint *endpoint, const uint8_t *sent, size_t count,
                      size_t most_bytes)
{
    uint8_t *received = new_buffer(most_bytes);
    for (size_t tag = 0; tag < count; tag++) {
        assert_ok(
            RECEIVE(endpoint, .buffer = received, .length = most_bytes, .ignore = UINT64_MAX));
        struct sleet_completion done = expect(endpoint, SLEET_RECEIVE, SLEET_OK);
        assert_int_equal(done.tag, tag);
        assert_int_equal(memcmp(received, sent + tag, done.length), 0);
    }
}

uint64_t counter(sleet_endpoint *endpoint, const char *name)
{
    uint64_t value = 0;
    assert_ok(sleet_counter_read(endpoint, name, &value));
    return value;
}

void await_counter(sleet_endpoint *endpoint, const char *name, uint64_t least)
{
    for (uint64_t started_ms = now_ms(); counter(endpoint, name) < least;)
        keep_waiting(started_ms);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' does not contain '%s'", text, part);
}

void assert_explained(sleet_endpoint *endpoint, struct sleet_completion failure, const char *peer,
                      const char *cause)
{
    struct sleet_error error;
    sleet_explain(endpoint, &failure, &error);
    assert_contains(error.reason, peer);
    assert_contains(error.reason, cause);
    assert_null(strchr(error.reason, '\n'));
}

size_t count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(folder);
    size_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

size_t count_shared_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    REQUIRE(maps);
    size_t count = 0;
    for (char rights[5]; fscanf(maps, "%*s %4s%*[^\n]", rights) == 1;)
        count += rights[3] == 's';
    fclose(maps);
    return count;
}

uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void sleep_ms(unsigned duration_ms)
{
    nanosleep(&(struct timespec){duration_ms / 1000, duration_ms % 1000 * 1000000L}, NULL);
}

void keep_waiting(uint64_t started_ms)
{
    assert_true(now_ms() - started_ms < DEADLINE_MS);
    sleep_ms(1);
}
