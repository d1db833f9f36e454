/* 100 clients that come and go, ten at a time. Each sends one byte, and adds 1 to the first word of
 * region 1. The last ten start a read and stay, and then the process kills itself.
 *
 * usage: api_clients ADDRESS:PORT */
#include <pthread.h>
#include <signal.h>
#include <sleet/remote.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum { KEY = 1, REGION_BYTES = 1 << 16, PATIENCE_MS = 60000, MOST_TRIES = 5 };
enum { THREADS = 10, CLIENTS_EACH = 10 };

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

static void *come_and_go(void *address)
{
    static char copies[THREADS][REGION_BYTES];
    static _Atomic size_t used;
    sleet_peer peer;
    for (int count = 1; count < CLIENTS_EACH; count++)
        sleet_close(come(address, &peer));
    sleet_endpoint *endpoint = come(address, &peer);
    sleet_read(endpoint, peer, KEY, 0, copies[used++], REGION_BYTES, NULL);
    return NULL;
}

int main(int count, char **arguments)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pthread_t threads[THREADS];
    for (size_t index = 0; index < THREADS; index++)
        if (count != 2 || pthread_create(&threads[index], NULL, come_and_go, arguments[1]) != 0)
            return 1;
    for (size_t index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    return raise(SIGKILL);
}
