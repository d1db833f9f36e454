/* How many blocks a client has under way, and how long it waits for one. The transport controls
 * congestion at each hop; the window bounds what queues in the nodes between hops. */
#include "memory/client/client.h"

/* Blocks that take longer than this are queueing, and more of them would only queue too. */
static const uint64_t QUEUEING_NS = 200 * MILLISECOND;

/* Each hop is reliable, so a retry is only for a node or a connection that broke. */
static const uint64_t SHORTEST_RETRY_NS = SECOND;

static const uint64_t SHORTEST_PARKING_NS = MILLISECOND;

enum { MOST_DOUBLINGS = 6 };

void window_on_done(sleet_memory *client, const struct block *block)
{
    uint64_t taken_ns = client->progress_ns - block->started_ns;
    if (!block->retries)
        client->block_time_ns = (client->block_time_ns * 7 + taken_ns) / 8;
    /* After a node has been full, growth is one block a round rather than twofold. */
    bool may_grow = !client->cut_ns || block->header.sequence % client->window == 0;
    if (taken_ns > QUEUEING_NS && client->window > FIRST_WINDOW)
        client->window--;
    else if (may_grow && client->blocks_under_way >= client->window && client->window < CHAIN_SLOTS)
        client->window++;
}

void window_on_returned(sleet_memory *client, const struct block *block)
{
    if (block->started_ns < client->cut_ns)
        return;
    client->cut_ns = client_now_ns(client);
    client->window = (client->window + 1) / 2;
}

uint64_t window_retry_delay_ns(const sleet_memory *client, const struct block *block)
{
    uint64_t first_ns = max_u64(SHORTEST_RETRY_NS, 4 * client->block_time_ns);
    return min_u64(first_ns << min_u64(block->retries, MOST_DOUBLINGS), client->setup.timeout_ns);
}

/* The spread keeps clients that were turned back together from coming again together. */
uint64_t window_parking_ns(const sleet_memory *client, const struct block *block)
{
    uint64_t least_ns = SHORTEST_PARKING_NS << min_u64(block->returns, MOST_DOUBLINGS);
    return least_ns +
           scramble(client->setup.seed + block->header.sequence + block->returns) % least_ns;
}
