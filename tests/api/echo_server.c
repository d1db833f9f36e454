/* A peer in a process of its own, for tests to stop and kill. It sends back what it receives.
 * Its region of 1 MiB has the key 1.
 *
 * usage: api_echo_server ADDRESS:PORT [USER_ID] */
#include <signal.h>
#include <sleet/remote.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { LONGEST_IDLE_MS = 120000 };

static void offer_region(sleet_endpoint *endpoint)
{
    static _Alignas(8) char memory[1 << 20];
    struct sleet_region region = {.size = sizeof region,
                                  .buffer = memory,
                                  .length = sizeof memory,
                                  .key = 1,
                                  .flags = SLEET_REGION_READ | SLEET_REGION_WRITE |
                                           SLEET_REGION_GIVEN_KEY};
    sleet_region_register(endpoint, &region, &region.key);
}

int main(int count, char **arguments)
{
    if (count == 3 && setuid((uid_t)strtoul(arguments[2], NULL, 10)) != 0)
        return 1;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct sleet_error error = {"an address is needed"};
    sleet_options *options = sleet_options_new();
    sleet_endpoint *endpoint = NULL;
    if (count >= 2 && sleet_options_set(options, "listen", arguments[1], &error) == SLEET_OK)
        sleet_open(options, &endpoint, &error);
    sleet_options_free(options);
    if (!endpoint) {
        fprintf(stderr, "api_echo_server: %s\n", error.reason);
        return 1;
    }
    offer_region(endpoint);
    char bytes[256];
    struct sleet_receive_request receive = {
        .size = sizeof receive, .buffer = bytes, .length = sizeof bytes};
    struct sleet_send_request send = {
        .size = sizeof send, .buffer = bytes, .flags = SLEET_COPY | SLEET_QUIET};
    struct sleet_completion done;
    sleet_post_receive(endpoint, &receive);
    while (sleet_wait(endpoint, &done, 1, LONGEST_IDLE_MS) == 1) {
        if (done.operation != SLEET_RECEIVE)
            continue;
        send.peer = done.peer;
        send.length = done.length;
        sleet_post_send(endpoint, &send);
        sleet_post_receive(endpoint, &receive);
    }
    return sleet_close(endpoint) != SLEET_OK;
}
