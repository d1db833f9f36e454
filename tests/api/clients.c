/* Clients that come and go. Each sends one byte, and adds 1 to the first word of region 1. Those
 * that stay die with the process, which kills itself in the middle of a read.
 *
 * usage: api_clients ADDRESS:PORT LEAVING STAYING */
#include <signal.h>
#include <sleet/remote.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum { KEY = 1, REGION_BYTES = 1 << 16, PATIENCE_MS = 60000, MOST_TRIES = 5 };

static bool succeeds(sleet_endpoint *endpoint, int status)
{
    struct sleet_completion done;
    return status == SLEET_OK && sleet_wait(endpoint, &done, 1, PATIENCE_MS) == 1 && !done.status;
}

static bool visit(sleet_endpoint *endpoint, sleet_peer peer)
{
    struct sleet_atomic_request add = {.size = sizeof add,
                                       .peer = peer,
                                       .key = KEY,
                                       .operands = &(uint64_t){1},
                                       .count = 1,
                                       .function = SLEET_ADD,
                                       .type = SLEET_UINT64};
    return succeeds(endpoint, sleet_send(endpoint, peer, "x", 1, 0, NULL)) &&
           succeeds(endpoint, sleet_post_atomic(endpoint, &add));
}

/* The server's timeout is short, and on a loaded machine it may give a live client up. */
static sleet_endpoint *come(const char *address, sleet_peer *peer)
{
    struct sleet_error error = {"the server does not answer"};
    sleet_endpoint *endpoint;
    if (!sleet_open(NULL, &endpoint, &error) && !sleet_peer_add(endpoint, address, peer, &error))
        for (int tries = 0; tries < MOST_TRIES; tries++)
            if (visit(endpoint, *peer))
                return endpoint;
    fprintf(stderr, "api_clients: %s\n", error.reason);
    _Exit(1);
}

int main(int count, char **arguments)
{
    static char region[REGION_BYTES];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (count != 4)
        return 2;
    sleet_peer peer;
    for (long left = strtol(arguments[2], NULL, 10); left > 0; left--)
        sleet_close(come(arguments[1], &peer));
    for (long left = strtol(arguments[3], NULL, 10); left > 0; left--) {
        sleet_endpoint *endpoint = come(arguments[1], &peer);
        if (left == 1)
            sleet_read(endpoint, peer, KEY, 0, region, sizeof region, NULL);
    }
    return raise(SIGKILL);
}
