/* The hops of an allreduce by recursive halving and doubling, for when a ring's many steps would
 * carry little each. Partners split what is left of a block, and each adds up its half. Then they
 * swap the results, in the reverse order. The partners and the order of a sum are the exchange's.
 *
 * So in its first step a block is handed down by the ranks past the core, and in its last step they
 * are told the result. */
#include "memory/group/state.h"

/* Ranks past the core send and receive the whole vector, so with any of those it pays less. */
bool halving_suits(const struct terms *terms, uint32_t size)
{
    uint64_t most_part_bytes =
        size == core_of(size) ? MOST_HALVING_PART_BYTES : MOST_UNEVEN_HALVING_PART_BYTES;
    return terms->kind == CALL_ALLREDUCE && size >= LEAST_HALVING_MEMBERS &&
           terms_bytes(terms) <= size * most_part_bytes;
}

uint64_t halving_steps(const struct group *group)
{
    return 2 + 2 * (uint64_t)__builtin_ctz(core_of(group->setup.size));
}

/* What is left to a rank once it has halved the block with its partners up to `distance`. */
static struct span half_of(const struct terms *terms, struct span block, uint32_t rank,
                           uint32_t distance)
{
    for (uint32_t nearer = 1; nearer <= distance; nearer *= 2)
        block = terms_cut(terms, block, (rank & nearer) != 0, 2);
    return block;
}

static struct hop outer_hop(const struct group *group, struct span block, bool is_first, bool sends)
{
    uint32_t rank = group->setup.rank, core = core_of(group->setup.size);
    bool member_sends = is_first == (rank >= core);
    if ((rank ^ core) >= group->setup.size || sends != member_sends)
        return (struct hop){0};
    enum place first_place = sends ? IN_INPUT : IN_SLOT;
    return (struct hop){is_first ? first_place : IN_OUTPUT, IN_INPUT, IN_OUTPUT, rank ^ core,
                        block};
}

struct hop halving_hop(const struct group *group, const struct lane *lane, uint64_t move,
                       bool sends)
{
    const struct terms *terms = &group->call.terms;
    uint32_t rank = group->setup.rank, core = core_of(group->setup.size);
    uint64_t steps = halving_steps(group), step = move % steps;
    struct span block = lane_block(group, lane, (struct span){0, terms_bytes(terms)}, move / steps);
    if (step == 0 || step == steps - 1)
        return outer_hop(group, block, step == 0, sends);
    if (rank >= core)
        return (struct hop){0};
    bool adds = step < steps / 2;
    uint32_t distance = UINT32_C(1) << (adds ? step - 1 : steps - 2 - step);
    uint32_t partner = rank ^ distance;
    struct span half = half_of(terms, block, sends == adds ? partner : rank, distance);
    if (!adds)
        return (struct hop){.place = IN_OUTPUT, .neighbour = partner, .span = half};
    enum place own = step == 1 && rank + core >= group->setup.size ? IN_INPUT : IN_OUTPUT;
    return (struct hop){sends ? own : IN_SLOT, own, IN_OUTPUT, partner, half};
}
