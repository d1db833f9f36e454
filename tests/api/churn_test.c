/* A server's memory and descriptors stay flat while clients come and go, and some are killed. */
#include "process_support.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
size_t __sanitizer_get_current_allocated_bytes(void);
#define HEAP_BYTES() __sanitizer_get_current_allocated_bytes()
enum { WAVES = 5 };
#else
#define HEAP_BYTES() (mallinfo2().uordblks + mallinfo2().hblkhd)
enum { WAVES = 50 };
#endif

/* Each wave is two processes. */
enum { WAVE_CLIENTS = 200, WAVE_KILLED = 20, REGION_BYTES = 1 << 16 };

struct holdings {
    size_t heap_bytes;
    size_t descriptors;
    size_t mappings;
};

static void run_wave(void)
{
    pid_t processes[2];
    for (size_t index = 0; index < ARRAY_LENGTH(processes); index++)
        processes[index] = SPAWN(CLIENTS_PROGRAM, own_address());
    for (size_t index = 0; index < ARRAY_LENGTH(processes); index++)
        assert_int_equal(await_exit(processes[index]), SIGKILL);
}

/* Once the server has given up on all that were killed. */
static struct holdings measure(sleet_endpoint *server, size_t waves)
{
    await_counter(server, "connections_failed", waves * WAVE_KILLED);
    assert_int_equal(sleet_wait(server, &(struct sleet_completion){0}, 1, 30), 0);
    return (struct holdings){HEAP_BYTES(), count_descriptors(), count_shared_mappings()};
}

CASE(server__stays_flat_through_ten_thousand_clients)
{
    /* The pool keeps the blocks of its busiest moment: the killed, who stay until the timeout. */
    enum { SLACK_BYTES = 256 * KIBIBYTE, CLIENTS_IN_ALL = WAVES * WAVE_CLIENTS };
    char settings[128];
    snprintf(settings, sizeof settings, "%s paths=1 timeout=100ms max-peers=200",
             listen_on_own_address());
    sleet_endpoint *server = open_endpoint(settings);
    struct target target = add_target(
        (struct pair){.server = server},
        REGION(.length = REGION_BYTES, .key = 1, .flags = READ_WRITE | SLEET_REGION_GIVEN_KEY));
    assert_ok(RECEIVE(server, .buffer = new_buffer(2 * CLIENTS_IN_ALL),
                      .length = 2 * CLIENTS_IN_ALL, .flags = SLEET_MANY | SLEET_QUIET));
    struct holdings empty = measure(server, 0);
    setenv("SLEET_PATHS", "1", 1);
    struct holdings early = {0};
    for (size_t wave = 1; wave <= WAVES; wave++) {
        run_wave();
        await_counter(server, "connections_failed", wave < 5 ? 0 : (wave - 5) * WAVE_KILLED);
        if (wave == WAVES / 5)
            early = measure(server, wave);
    }
    struct holdings late = measure(server, WAVES);
    print_message("heap: %zu bytes empty, %zu early, %zu late\n", empty.heap_bytes,
                  early.heap_bytes, late.heap_bytes);
    assert_true(word_at(target, 0) >= CLIENTS_IN_ALL);
    assert_true(counter(server, "messages_received") >= CLIENTS_IN_ALL);
    assert_int_equal(counter(server, "shared_memory_bytes_received") > 0,
                     test_route() == BY_SHARED_MEMORY);
    assert_in_range(late.heap_bytes, 1, early.heap_bytes + SLACK_BYTES);
    assert_int_equal(late.descriptors, empty.descriptors);
    assert_int_equal(late.mappings, empty.mappings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_DRIVERS(server__stays_flat_through_ten_thousand_clients)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
