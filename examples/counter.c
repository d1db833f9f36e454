/* Remote memory: one endpoint lends a region and then does nothing, while another writes to it,
 * updates it and reads it back.
 *
 *     cc counter.c -lsleet && ./a.out
 */
#include <sleet/remote.h>
#include <stdio.h>
#include <stdlib.h>

static struct sleet_error error;

static void require(int succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "counter: %s\n", error.reason);
        exit(1);
    }
}

static void check(int status)
{
    snprintf(error.reason, sizeof error.reason, "%s", sleet_status_text(status));
    require(status >= 0);
}

/* Success means that the operation has taken effect in the peer's memory. */
static void await(sleet_endpoint *endpoint, int posted)
{
    struct sleet_completion done;
    check(posted);
    check(sleet_wait(endpoint, &done, 1, -1));
    sleet_explain(endpoint, &done, &error);
    require(done.status == SLEET_OK);
}

int main(void)
{
    sleet_endpoint *owner, *user;
    require(!sleet_open(NULL, &owner, &error) && !sleet_open(NULL, &user, &error));

    static uint64_t counter;
    struct sleet_region region = {.size = sizeof region,
                                  .buffer = &counter,
                                  .length = sizeof counter,
                                  .flags = SLEET_REGION_READ | SLEET_REGION_WRITE};
    uint64_t key;
    check(sleet_region_register(owner, &region, &key));

    /* Between processes, pass the name and the key along by any means. */
    struct sleet_name name;
    sleet_peer peer;
    sleet_endpoint_name(owner, &name);
    require(!sleet_peer_add_name(user, &name, &peer, &error));

    uint64_t start = 40, step = 2, before, after;
    struct sleet_atomic_request add = {.size = sizeof add,
                                       .peer = peer,
                                       .key = key,
                                       .operands = &step,
                                       .result = &before,
                                       .count = 1,
                                       .function = SLEET_ADD,
                                       .type = SLEET_UINT64};
    await(user, sleet_write(user, peer, key, 0, &start, sizeof start, NULL));
    await(user, sleet_post_atomic(user, &add));
    await(user, sleet_read(user, peer, key, 0, &after, sizeof after, NULL));
    printf("the counter went from %d to %d\n", (int)before, (int)after);

    check(sleet_region_deregister(owner, key));
    return sleet_close(user) || sleet_close(owner);
}
