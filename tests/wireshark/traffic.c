/* One operation of each kind, with the values that test_dissector.py looks for.
 * usage: traffic ADDRESS:PORT      (the variables give the route and the key) */
#include <sleet/remote.h>
#include <stdio.h>
#include <stdlib.h>

enum { KEY = 0x5eed, LONG_BYTES = 100000, PATIENCE_MS = 30000 };

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "traffic: %s\n", what);
        exit(1);
    }
}

static void await(sleet_endpoint *endpoint, int posted, int status)
{
    struct sleet_completion done;
    require(posted == SLEET_OK, "an operation was refused");
    require(sleet_wait(endpoint, &done, 1, PATIENCE_MS) == 1, "an operation did not complete");
    require(done.status == status, "an operation had another outcome");
}

static void send_messages(sleet_endpoint *caller, sleet_peer peer, sleet_endpoint *listener)
{
    static char sent[LONG_BYTES], received[LONG_BYTES];
    struct sleet_send_request greeting = {.size = sizeof greeting,
                                          .peer = peer,
                                          .buffer = "over every path",
                                          .length = 15,
                                          .tag = 0x1122334455667788,
                                          .data = 0xda7a,
                                          .flags = SLEET_DATA | SLEET_ORDERED,
                                          .channel = 2};
    await(caller, sleet_post_send(caller, &greeting), SLEET_OK);

    for (size_t index = 0; index < sizeof sent; index++)
        sent[index] = (char)(index % 251);
    int posted = sleet_receive(listener, SLEET_ANY_PEER, received, sizeof received, 9, NULL);
    await(caller, sleet_send(caller, peer, sent, sizeof sent, 9, NULL), SLEET_OK);
    await(listener, posted, SLEET_OK);
}

static void use_memory(sleet_endpoint *caller, sleet_peer peer, sleet_endpoint *listener)
{
    static uint64_t memory[64], addend = 5, fetched;
    struct sleet_region region = {.size = sizeof region,
                                  .buffer = memory,
                                  .length = sizeof memory,
                                  .key = KEY,
                                  .flags = SLEET_REGION_READ | SLEET_REGION_WRITE |
                                           SLEET_REGION_GIVEN_KEY};
    uint64_t key;
    require(sleet_region_register(listener, &region, &key) == SLEET_OK, "no region");
    await(caller, sleet_write(caller, peer, key, 40, "written", 7, NULL), SLEET_OK);
    await(caller, sleet_read(caller, peer, key, 41, &fetched, 4, NULL), SLEET_OK);
    await(caller, sleet_read(caller, peer, key, 512, &fetched, 8, NULL), SLEET_ERROR_OUT_OF_RANGE);
    struct sleet_atomic_request add = {.size = sizeof add,
                                       .peer = peer,
                                       .key = key,
                                       .offset = 16,
                                       .operands = &addend,
                                       .result = &fetched,
                                       .count = 1,
                                       .function = SLEET_ADD,
                                       .type = SLEET_UINT64};
    await(caller, sleet_post_atomic(caller, &add), SLEET_OK);
}

int main(int count, char **arguments)
{
    require(count == 2, "usage: traffic ADDRESS:PORT");
    struct sleet_error error;
    sleet_endpoint *caller, *listener;
    sleet_peer peer;
    require(sleet_open(NULL, &caller, &error) == SLEET_OK, error.reason);
    setenv("SLEET_LISTEN", arguments[1], 1);
    unsetenv("SLEET_VIA");
    require(sleet_open(NULL, &listener, &error) == SLEET_OK, error.reason);
    require(sleet_peer_add(caller, arguments[1], &peer, &error) == SLEET_OK, error.reason);
    send_messages(caller, peer, listener);
    use_memory(caller, peer, listener);
    return sleet_close(caller) || sleet_close(listener);
}
