/* Large vectors, round the ring of ranks. Each part is cut into blocks, and each block is a chain:
 * it starts at the rank after its owner, gains one member's share at each hop, and from its owner
 * goes round again as the result. So the order of a sum depends only on the part that it is in.
 *
 * The blocks are dealt to lanes, which do not wait for each other, so a lost packet holds up one
 * lane while the rest keep the link busy. In each move, a lane sends on the block that it received
 * in the move before, or starts a chain, and receives the next block. Its two slots take turns:
 *
 *     send m      waits for receive m - 1
 *     receive m   is posted after receive m - 1 and send m - 1, which frees its slot
 *
 * A move thus waits only for earlier moves here and at the neighbours, and the ring cannot deadlock
 * even where a send completes only once it is received. */
#include "memory/group/state.h"

#include "wire/name.h"

#include <stdlib.h>

enum { LANE_BITS = 8, MOVE_BITS = 36 };

/* One block, as this member handles it. */
struct hop {
    bool exists;
    bool is_partial; /* it lacks this member's share when it comes, or another's when it goes */
    bool is_first;   /* no member has had it before the sender */
    bool is_last;    /* the receiver's share completes it */
    uint32_t neighbour;
    struct span span;
};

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

static uint64_t steps_of(const struct group *group)
{
    return (group->setup.size - UINT64_C(1)) * (group->call.terms.kind == CALL_ALLREDUCE ? 2 : 1);
}

static struct span block_of(const struct group *group, struct span whole, const struct lane *lane,
                            uint64_t round)
{
    const struct ring *ring = &group->ring;
    return terms_cut(&group->call.terms, whole,
                     round * ring->lane_count + (uint64_t)(lane - ring->lanes),
                     ring->rounds * ring->lane_count);
}

/* A broadcast is one line from the root, in which a member sends a move later than it receives. */
static struct hop broadcast_hop(const struct group *group, const struct lane *lane, uint64_t move,
                                bool sends)
{
    const struct terms *terms = &group->call.terms;
    uint32_t neighbour = neighbour_in(group, BY_ADDRESS, sends);
    uint32_t receiver = sends ? neighbour : group->setup.rank;
    if (receiver == terms->root || move < sends || move - sends >= group->ring.rounds)
        return (struct hop){0};
    return (struct hop){
        .exists = true,
        .neighbour = neighbour,
        .span = block_of(group, (struct span){0, terms_bytes(terms)}, lane, move - sends)};
}

static struct hop hop_of(const struct group *group, const struct lane *lane, uint64_t move,
                         bool sends)
{
    const struct terms *terms = &group->call.terms;
    if (terms->kind == CALL_BROADCAST)
        return broadcast_hop(group, lane, move, sends);
    uint32_t size = group->setup.size;
    uint64_t step = move % steps_of(group) + (terms->kind == CALL_ALLGATHER ? size - 1 : 0);
    enum order order = step < size - 1 ? BY_RANK : BY_ADDRESS;
    struct span part = terms_part(terms, before(group, order, step + (sends ? 1 : 2)), size);
    return (struct hop){.exists = true,
                        .is_partial = order == BY_RANK,
                        .is_first = step == 0,
                        .is_last = step == size - 2,
                        .neighbour = neighbour_in(group, order, sends),
                        .span = block_of(group, part, lane, move / steps_of(group))};
}

static uint8_t *output_at(const struct group *group, struct span span)
{
    return group->call.output + (span.offset - group->ring.output_offset);
}

static uint64_t tag_of(const struct group *group, const struct lane *lane, uint64_t move)
{
    return (group->call_number << MOVE_BITS | move) << LANE_BITS |
           (uint64_t)(lane - group->ring.lanes);
}

/* A tag has the receiver's move, which is this much before the sender's. */
static uint64_t lag_of(const struct group *group)
{
    return group->call.terms.kind == CALL_BROADCAST;
}

static void post_send(struct group *group, struct lane *lane)
{
    uint64_t move = lane->sends_posted++;
    struct hop hop = hop_of(group, lane, move, true);
    if (!hop.exists)
        return;
    const uint8_t *bytes = hop.is_first     ? group->call.input + hop.span.offset
                           : hop.is_partial ? lane->slots[(move - 1) % 2]
                                            : output_at(group, hop.span);
    lane->sending[move % 2] = true;
    link_send(group, hop.neighbour, CHANNEL_RING, tag_of(group, lane, move - lag_of(group)), bytes,
              hop.span.length);
}

static void post_receive(struct group *group, struct lane *lane)
{
    uint64_t move = lane->receives_posted++;
    struct hop hop = hop_of(group, lane, move, false);
    if (hop.exists)
        link_receive(group, hop.neighbour, CHANNEL_RING, tag_of(group, lane, move),
                     hop.is_partial ? lane->slots[move % 2] : output_at(group, hop.span),
                     hop.span.length);
    else
        lane->receives_done++;
}

/* The receive goes first, so that it is there for a neighbour that this send wakes. */
static void run_lane(struct group *group, struct lane *lane)
{
    while (lane->receives_done < group->ring.moves) {
        uint64_t move = lane->receives_done;
        if (lane->receives_posted == move && !lane->sending[(move + 1) % 2])
            post_receive(group, lane);
        if (lane->sends_posted == move)
            post_send(group, lane);
        if (lane->receives_done == move)
            return;
    }
    group->ring.lanes_done++;
}

static void add_share(struct group *group, uint8_t *slot, const struct hop *hop)
{
    group->reduce(hop->is_last ? output_at(group, hop->span) : slot, slot,
                  group->call.input + hop->span.offset,
                  hop->span.length / kernel_element_bytes(group->call.terms.type));
}

void ring_take(struct group *group, const struct sleet_completion *completion)
{
    struct lane *lane = &group->ring.lanes[completion->tag % bit(LANE_BITS)];
    uint64_t move = (completion->tag >> LANE_BITS) % bit(MOVE_BITS);
    if (completion->operation == SLEET_SEND) {
        lane->sending[(move + lag_of(group)) % 2] = false;
        if (lane->receives_done < group->ring.moves)
            run_lane(group, lane);
        return;
    }
    struct hop hop = hop_of(group, lane, move, false);
    if (completion->length != hop.span.length) {
        failure_declare(group, CAUSE_MALFORMED, hop.neighbour, 0);
        return;
    }
    if (hop.is_partial)
        add_share(group, lane->slots[move % 2], &hop);
    lane->receives_done++;
    run_lane(group, lane);
}

/* What needs no other member goes straight to the output. */
static void place_own(const struct group *group)
{
    const struct call *call = &group->call;
    struct span input = call_input_span(call, group->setup.rank, group->setup.size);
    if ((group->setup.size == 1 || !terms_reduce(&call->terms)) && input.length &&
        output_at(group, input) != call->input)
        memcpy(output_at(group, input), call->input, input.length);
}

void ring_start(struct group *group, uint8_t *scratch)
{
    struct ring *ring = &group->ring;
    const struct terms *terms = &group->call.terms;
    uint32_t size = group->setup.size;
    ring->output_offset = call_output_span(&group->call, group->setup.rank, size).offset;
    place_own(group);
    if (size == 1)
        return;
    uint64_t parts = terms->kind == CALL_BROADCAST ? 1 : size;
    uint64_t longest_bytes = (terms->count + parts - 1) / parts * kernel_element_bytes(terms->type);
    /* All lanes have as many blocks, so that none is left to finish alone. */
    ring->lane_count = (uint32_t)clamp_u64(longest_bytes / LEAST_BLOCK_BYTES, 1, LANES);
    uint64_t round_bytes = (uint64_t)ring->lane_count * MOST_BLOCK_BYTES;
    ring->rounds = (longest_bytes + round_bytes - 1) / round_bytes;
    ring->moves = terms->kind == CALL_BROADCAST ? ring->rounds + 1 : ring->rounds * steps_of(group);
    for (size_t index = 0; index < ring->lane_count; index++) {
        uint8_t *slots = scratch + 2 * index * MOST_BLOCK_BYTES;
        ring->lanes[index] = (struct lane){.slots = {slots, slots + MOST_BLOCK_BYTES}};
        run_lane(group, &ring->lanes[index]);
    }
}
