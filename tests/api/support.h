/* What the tests of the public API share. Deadlines are there only to end a hang. */
#pragma once

#include <setjmp.h>
#include <sleet/sleet.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define CASE(name) static void name(void **state __attribute__((unused)))
#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define assert_ok(call) assert_int_equal(call, SLEET_OK)

/* As assert_true(), but the analyzer can see that a failure goes no further. */
#define REQUIRE(condition)              \
    do {                                \
        if (!(condition)) {             \
            fail_msg("%s", #condition); \
            abort();                    \
        }                               \
    } while (0)

#define SEND(endpoint, ...)                                 \
    sleet_post_send(endpoint, &(struct sleet_send_request){ \
                                  .size = sizeof(struct sleet_send_request), __VA_ARGS__})
#define RECEIVE_REQUEST(...) \
    (&(struct sleet_receive_request){.size = sizeof(struct sleet_receive_request), __VA_ARGS__})
#define RECEIVE(endpoint, ...) sleet_post_receive(endpoint, RECEIVE_REQUEST(__VA_ARGS__))

enum { DEADLINE_MS = 60000, KIBIBYTE = 1024, MEBIBYTE = 1024 * 1024 };

/* What lies between the two ends of a test's pairs. */
enum test_way { BY_UDP, BY_SHARED_MEMORY, BY_SELF };

/* Entries for a table of tests: over UDP, in shared memory, both, and with one endpoint as both
 * ends of connect_pair() too. */
#define TEST_BY(way, name, suffix) \
    ((struct CMUnitTest){#name suffix, name, set_up, tear_down, &(enum test_way){way}})
#define API_TEST(name) TEST_BY(BY_UDP, name, "")
#define SHARED_TEST(name) TEST_BY(BY_SHARED_MEMORY, name, " (shared memory)")
#define BOTH_DRIVERS(name) API_TEST(name), SHARED_TEST(name)
#define EVERY_ROUTE(name) BOTH_DRIVERS(name), TEST_BY(BY_SELF, name, " (self)")

/* Each test starts with SLEET_INTERFACE=lo, with SLEET_SHARED_MEMORY=off if it is over UDP, and no
 * other variable. Afterwards its endpoints are closed and its buffers freed, and it fails if a
 * descriptor or a shared mapping is left. */
int set_up(void **state);
int tear_down(void **state);
enum test_way test_route(void);

/* `settings` is "NAME=VALUE NAME=VALUE". */
int try_open(const char *settings, sleet_endpoint **endpoint, struct sleet_error *error);
sleet_endpoint *open_endpoint(const char *settings);
int close_endpoint(sleet_endpoint *endpoint);

struct pair {
    sleet_endpoint *client;
    sleet_endpoint *server;
    sleet_peer peer; /* the client's handle for the server */
};

struct pair open_pair(const char *settings);

/* The same, but connected by the test's route. It has carried one message. */
struct pair connect_pair(const char *settings);

/* Another client of that server, connected likewise. */
struct pair connect_client(sleet_endpoint *server, const char *settings);

/* Waits until the peer's traffic goes by the test's route. */
void await_route(sleet_endpoint *endpoint, sleet_peer peer);
struct sleet_peer_status peer_status(sleet_endpoint *endpoint, sleet_peer peer);
sleet_peer add_by_name(sleet_endpoint *endpoint, const sleet_endpoint *other);
sleet_peer add_by_address(sleet_endpoint *endpoint, const char *address);

/* Valid until the next call. */
const char *address_of(const sleet_endpoint *endpoint);

/* A loopback address and port that belong to this process alone, and the setting to listen there.
 */
const char *own_address(void);
const char *listen_on_own_address(void);
void skip_without_ipv6(void);

/* Buffers that last as long as the test. A pattern differs with the seed and along its length. */
uint8_t *new_buffer(size_t length);
uint8_t *new_pattern(size_t length, uint64_t seed);

/* Waits for the next completion, which must be of this kind. */
struct sleet_completion expect(sleet_endpoint *endpoint, enum sleet_operation operation,
                               int status);

/* Waits for one of each kind, in either order, at the same endpoint or not. Returns the server's.
 */
struct sleet_completion expect_both(struct pair pair, enum sleet_operation at_client,
                                    enum sleet_operation at_server);
void expect_nothing(sleet_endpoint *endpoint);

/* Sends one message and checks both ends. Returns the server's handle for the client. */
sleet_peer transfer(struct pair pair, size_t length);

/* Takes messages with the tags from 0 on, each of which holds the bytes at `sent` plus its tag. */
void receive_in_order(sleet_endpoint *endpoint, const uint8_t *sent, size_t count,
                      size_t most_bytes);

uint64_t counter(sleet_endpoint *endpoint, const char *name);
void await_counter(sleet_endpoint *endpoint, const char *name, uint64_t least);
void assert_contains(const char *text, const char *part);
void assert_explained(sleet_endpoint *endpoint, struct sleet_completion failure, const char *peer,
                      const char *cause);
size_t count_descriptors(void);
size_t count_shared_mappings(void);
uint64_t now_ms(void);
void sleep_ms(unsigned duration_ms);

/* For loops that wait for something: naps, or fails once `started_ms` is a deadline ago. */
void keep_waiting(uint64_t started_ms);
