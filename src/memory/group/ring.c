/* The hops of a ring. Each part is cut into blocks, and each block is a chain: it starts at the
 * rank after its owner, gains one member's share at each hop, and from its owner goes round again
 * as the result. So the order of a sum depends only on the part that it is in. */
#include "memory/group/state.h"

#include "wire/name.h"

#include <stdlib.h>

struct seat {
    struct host host;
    uint16_t rank;
};

static int compare_seats(const void *left, const void *right)
{
    const struct seat *a = left, *b = right;
    int by_host = memcmp(a->host.bytes, b->host.bytes, HOST_BYTES);
    return by_host ? by_host : a->rank - b->rank;
}

/* The rank that is `distance` before this member's. */
static uint32_t before(const struct group *group, enum order order, uint64_t distance)
{
    uint32_t size = group->setup.size;
    uint32_t own = order == BY_RANK ? group->setup.rank : group->ring.own_place;
    uint32_t place = (uint32_t)((own + size - distance % size) % size);
    return order == BY_RANK ? place : group->ring.by_address[place];
}

static uint32_t neighbour_in(const struct group *group, enum order order, bool sends)
{
    return before(group, order, sends ? group->setup.size - 1 : 1);
}

/* Only the roster is the same for all: each may know rank 0 by another address. */
void ring_arrange(struct group *group)
{
    if (group->setup.size < 2)
        return;
    struct seat seats[SLEET_MAX_GROUP_MEMBERS];
    for (uint32_t rank = 0; rank < group->setup.size; rank++) {
        struct identity identity;
        seats[rank] = (struct seat){.rank = (uint16_t)rank};
        if (name_read(&group->gathering.roster[rank], &identity))
            seats[rank].host = identity.hosts[0];
    }
    qsort(seats, group->setup.size, sizeof *seats, compare_seats);
    for (uint32_t place = 0; place < group->setup.size; place++) {
        group->ring.by_address[place] = seats[place].rank;
        if (seats[place].rank == group->setup.rank)
            group->ring.own_place = place;
    }
    for (enum order order = BY_RANK; order <= BY_ADDRESS; order++) {
        link_watch(group, neighbour_in(group, order, false));
        link_watch(group, neighbour_in(group, order, true));
    }
}

uint64_t ring_steps(const struct group *group)
{
    return (group->setup.size - UINT64_C(1)) * (group->call.terms.kind == CALL_ALLREDUCE ? 2 : 1);
}

/* A broadcast is one line from the root, in which a member sends a move later than it receives. */
struct hop ring_broadcast_hop(const struct group *group, const struct lane *lane, uint64_t move,
                              bool sends)
{
    const struct terms *terms = &group->call.terms;
    uint32_t neighbour = neighbour_in(group, BY_ADDRESS, sends);
    uint32_t receiver = sends ? neighbour : group->setup.rank;
    if (receiver == terms->root || move < sends || move - sends >= group->lanes.rounds)
        return (struct hop){0};
    return (struct hop){
        .place = IN_OUTPUT,
        .neighbour = neighbour,
        .span = lane_block(group, lane, (struct span){0, terms_bytes(terms)}, move - sends)};
}

struct hop ring_hop(const struct group *group, const struct lane *lane, uint64_t move, bool sends)
{
    const struct terms *terms = &group->call.terms;
    uint32_t size = group->setup.size;
    uint64_t step = move % ring_steps(group) + (terms->kind == CALL_ALLGATHER ? size - 1 : 0);
    enum order order = step < size - 1 ? BY_RANK : BY_ADDRESS;
    struct span part = terms_part(terms, before(group, order, step + (sends ? 1 : 2)), size);
    struct hop hop = {.place = order == BY_RANK ? IN_SLOT : IN_OUTPUT,
                      .share = IN_INPUT,
                      .sum = step == size - 2 ? IN_OUTPUT : IN_SLOT,
                      .neighbour = neighbour_in(group, order, sends),
                      .span = lane_block(group, lane, part, move / ring_steps(group))};
    if (sends && step == 0)
        hop.place = IN_INPUT;
    return hop;
}
