/* A client on a real endpoint. */
#include "memory/client/client.h"

#include "base/error.h"
#include "endpoint/endpoint.h"
#include "io/clock.h"

#include <limits.h>
#include <sys/random.h>

/* Every call has had its answer by then, and a goodbye is not worth a wait for a dead node. */
static const char LINGER[] = "200ms";

static int wait_ms(uint64_t until_ns)
{
    if (until_ns == NEVER)
        return -1;
    uint64_t wait_ns = excess(until_ns, monotonic_ns());
    return (int)min_u64((wait_ns + MILLISECOND - 1) / MILLISECOND, INT_MAX);
}

/* A timer must not be believed while its outcome waits in the endpoint, and each round makes room
 * for only a few more of those. The bound keeps a steady stream from holding off the timers. */
static int pump(sleet_memory *client, uint64_t until_ns)
{
    struct sleet_completion completions[32];
    for (int round = 0; round < CHAIN_SLOTS; round++) {
        int count = sleet_wait(client->setup.conduit.owner, completions, ARRAY_LENGTH(completions),
                               round ? 0 : wait_ms(until_ns));
        for (int index = 0; index < count; index++)
            client_complete(client, &completions[index]);
        if (count <= 0)
            return count;
        if (count < (int)ARRAY_LENGTH(completions) && wait_ms(client->due_ns) != 0)
            break;
    }
    return SLEET_OK;
}

int sleet_memory_open(const sleet_options *options, sleet_memory **memory,
                      struct sleet_error *error)
{
    if (!memory)
        return error_set(error, SLEET_ERROR_INVALID,
                         "sleet_memory_open() needs a place for the client");
    *memory = NULL;
    struct sleet_options own;
    struct client_setup setup = {.pump = pump};
    int status = options_resolve(options, &own.config, error);
    if (status == SLEET_OK)
        status = sleet_options_set(&own, "linger", LINGER, error);
    if (status != SLEET_OK)
        return status;
    if (getrandom(&setup.seed, sizeof setup.seed, 0) != sizeof setup.seed)
        return error_set(error, SLEET_ERROR_SYSTEM, "the kernel gives no random bytes");
    sleet_endpoint *endpoint;
    status = sleet_open(&own, &endpoint, error);
    if (status != SLEET_OK)
        return status;
    setup.conduit = conduit_of_endpoint(endpoint);
    setup.timeout_ns = own.config.timeout_ns;
    *memory = client_create(&setup);
    if (*memory)
        return SLEET_OK;
    sleet_close(endpoint);
    return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
}

bool client_is_inherited(const sleet_memory *client)
{
    struct sleet_peer_status nobody = {.size = sizeof nobody};
    return sleet_peer_query(client->setup.conduit.owner, SLEET_ANY_PEER, &nobody) ==
           SLEET_ERROR_FORKED;
}

void sleet_memory_close(sleet_memory *memory)
{
    if (!memory)
        return;
    if (client_is_inherited(memory)) {
        sleet_close(memory->setup.conduit.owner);
        return;
    }
    client_leave(memory);
    sleet_close(memory->setup.conduit.owner);
    client_destroy(memory);
}
