/* Two endpoints' whole lives, with each allocation failing in turn. */
#include "sweep.h"

#include "../remote_support.h"

#include <sleet/tenant.h>
#include <stdio.h>
#include <unistd.h>

enum { LENGTH = SLEET_MAX_EAGER_BYTES + 5000, SHORT_BYTES = 3000 };

static const char *settings;
static char key_files[2][64];
static const uint8_t *sent;
static uint8_t *received;
static uint8_t *memory;

/* The cause must not be mistaken for a wrong argument, address or key. */
static bool passes(int status)
{
    if (status < 0 && status != SLEET_ERROR_NO_MEMORY && status != SLEET_ERROR_SYSTEM &&
        status != SLEET_ERROR_PEER_REFUSED && status != SLEET_ERROR_PEER_RESET)
        fail_msg("a failed allocation was reported as: %s", sleet_status_text(status));
    return status >= 0;
}

static bool completes(sleet_endpoint *endpoint, int status)
{
    struct sleet_completion done;
    if (!passes(status))
        return false;
    assert_int_equal(sleet_wait(endpoint, &done, 1, DEADLINE_MS), 1);
    return passes(done.status);
}

static bool arrived(size_t length)
{
    assert_int_equal(memcmp(received, sent, length), 0);
    memset(received, 0, length);
    return true;
}

static bool pass_messages(struct pair pair)
{
    struct sleet_completion found;
    return completes(pair.client,
                     SEND(pair.client, .peer = pair.peer, .buffer = sent, .length = SHORT_BYTES,
                          .flags = SLEET_COPY | SLEET_ORDERED)) &&
           passes(sleet_peek(pair.server, RECEIVE_REQUEST(.flags = SLEET_CLAIM), &found)) &&
           completes(pair.server, RECEIVE(pair.server, .buffer = received, .length = LENGTH,
                                          .claim = found.claim)) &&
           arrived(SHORT_BYTES) &&
           passes(RECEIVE(pair.server, .buffer = received, .length = 2 * LENGTH,
                          .flags = SLEET_MANY)) &&
           completes(pair.client, SEND(pair.client, .peer = pair.peer, .buffer = sent,
                                       .length = LENGTH, .flags = SLEET_MATCHED)) &&
           completes(pair.server, SLEET_OK) && arrived(LENGTH);
}

static bool use_memory(struct pair pair)
{
    struct target target = {pair, memory, 8 + LENGTH, 0};
    uint64_t before = word_at(target, 0);
    uint64_t fetched = UINT64_MAX;
    bool done =
        passes(sleet_region_register(
            pair.server, REGION(.buffer = memory, .length = target.length, .flags = READ_WRITE),
            &target.key)) &&
        completes(pair.client, WRITE(target, .offset = 8, .buffer = sent, .length = LENGTH,
                                     .flags = SLEET_DATA)) &&
        completes(pair.server, SLEET_OK) &&
        completes(pair.client, READ(target, .offset = 8, .buffer = received, .length = LENGTH,
                                    .flags = SLEET_FENCE)) &&
        arrived(LENGTH) &&
        completes(pair.client, ADD(target, 1, .result = &fetched, .flags = SLEET_ORDERED));
    assert_true(!done || (fetched == before && word_at(target, 0) == before + 1));
    return done && completes(pair.client, sleet_flush(pair.client, pair.peer, NULL)) &&
           passes(WRITE(target, .offset = 8, .buffer = sent, .length = SHORT_BYTES));
}

static bool open_and_use(struct pair *pair)
{
    if (!passes(try_open(settings, &pair->client, NULL)) ||
        !passes(try_open(settings, &pair->server, NULL)))
        return false;
    sleet_tenant tenant = 0;
    if (strstr(settings, "key-file") &&
        !passes(sleet_tenant_add(pair->server, key_files[1], NULL, &tenant, NULL)))
        return false;
    return passes(sleet_peer_add(pair->client, address_of(pair->server), &pair->peer, NULL)) &&
           passes(sleet_descriptor(pair->server)) && pass_messages(*pair) && use_memory(*pair);
}

static bool attempt(void)
{
    struct pair pair = {0};
    bool finished = open_and_use(&pair);
    sleet_close(pair.client);
    sleet_close(pair.server);
    return finished;
}

static void sweep_with(const char *protection)
{
    char folder[] = "/tmp/sleet-sweep-XXXXXX";
    REQUIRE(mkdtemp(folder));
    for (size_t index = 0; index < ARRAY_LENGTH(key_files); index++) {
        snprintf(key_files[index], sizeof key_files[index], "%s/%zu", folder, index);
        assert_ok(sleet_key_generate(key_files[index], NULL));
    }
    char text[256] = "paths=2 mtu=9000";
    if (protection)
        snprintf(text, sizeof text, "paths=2 key-file=%s protection=%s", key_files[0], protection);
    settings = text;
    sent = new_pattern(LENGTH, 1);
    received = new_buffer(2 * LENGTH);
    memory = new_buffer(8 + LENGTH);
    sweep(attempt);
    settings = NULL;
    assert_ok(unlink(key_files[0]) || unlink(key_files[1]) || rmdir(folder));
}

CASE(allocations__without_a_key)
{
    sweep_with(NULL);
}

CASE(allocations__with_encryption)
{
    sweep_with("encrypt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_DRIVERS(allocations__without_a_key),
        API_TEST(allocations__with_encryption),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
