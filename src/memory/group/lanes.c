/* Moves a large vector in blocks, along the hops that ring.c or halving.c gives.
 *
 * The blocks are dealt to lanes, which do not wait for each other, so a lost packet holds up one
 * lane while the rest keep the link busy. In each move, a lane may send one block and receive one.
 * Its two slots take turns:
 *
 *     send m      waits for receive m - 1
 *     receive m   is posted after receive m - 1 and send m - 1, which frees its slot
 *
 * A move thus waits only for earlier moves here and at the neighbours, and the lanes cannot
 * deadlock even where a send completes only once it is received. */
#include "memory/group/state.h"

enum { LANE_BITS = 8, MOVE_BITS = 36 };

static uint64_t number_of(const struct group *group, const struct lane *lane)
{
    return (uint64_t)(lane - group->lanes.at);
}

struct span lane_block(const struct group *group, const struct lane *lane, struct span whole,
                       uint64_t round)
{
    const struct lanes *lanes = &group->lanes;
    return terms_cut(&group->call.terms, whole, round * lanes->count + number_of(group, lane),
                     lanes->rounds * lanes->count);
}

static uint8_t *output_at(const struct group *group, struct span span)
{
    return group->call.output + (span.offset - group->lanes.output_offset);
}

static uint8_t *target_at(const struct group *group, enum place place, struct span span,
                          uint8_t *slot)
{
    return place == IN_SLOT ? slot : output_at(group, span);
}

static const uint8_t *source_at(const struct group *group, enum place place, struct span span,
                                uint8_t *slot)
{
    return place == IN_INPUT ? group->call.input + span.offset
                             : target_at(group, place, span, slot);
}

static uint64_t tag_of(const struct group *group, const struct lane *lane, uint64_t move)
{
    return (group->call_number << MOVE_BITS | move) << LANE_BITS | number_of(group, lane);
}

/* A tag has the receiver's move, which is this much before the sender's. */
static uint64_t lag_of(const struct group *group)
{
    return group->call.terms.kind == CALL_BROADCAST;
}

static void post_send(struct group *group, struct lane *lane)
{
    uint64_t move = lane->sends_posted++;
    struct hop hop = group->lanes.hop_of(group, lane, move, true);
    if (!hop.place)
        return;
    lane->sending[move % 2] = true;
    link_send(group, hop.neighbour, CHANNEL_BLOCKS, tag_of(group, lane, move - lag_of(group)),
              source_at(group, hop.place, hop.span, lane->slots[(move + 1) % 2]), hop.span.length);
}

static void post_receive(struct group *group, struct lane *lane)
{
    uint64_t move = lane->receives_posted++;
    struct hop hop = group->lanes.hop_of(group, lane, move, false);
    if (hop.place)
        link_receive(group, hop.neighbour, CHANNEL_BLOCKS, tag_of(group, lane, move),
                     target_at(group, hop.place, hop.span, lane->slots[move % 2]), hop.span.length);
    else
        lane->receives_done++;
}

/* The receive goes first, so that it is there for a neighbour that this send wakes. */
static void run_lane(struct group *group, struct lane *lane)
{
    while (lane->receives_done < group->lanes.moves) {
        uint64_t move = lane->receives_done;
        if (lane->receives_posted == move && !lane->sending[(move + 1) % 2])
            post_receive(group, lane);
        if (lane->sends_posted == move)
            post_send(group, lane);
        if (lane->receives_done == move)
            return;
    }
    group->lanes.done++;
}

static void add_share(struct group *group, uint8_t *slot, const struct hop *hop)
{
    group->reduce(target_at(group, hop->sum, hop->span, slot), slot,
                  source_at(group, hop->share, hop->span, slot),
                  hop->span.length / kernel_element_bytes(group->call.terms.type));
}

void lanes_take(struct group *group, const struct sleet_completion *completion)
{
    struct lane *lane = &group->lanes.at[completion->tag % bit(LANE_BITS)];
    uint64_t move = (completion->tag >> LANE_BITS) % bit(MOVE_BITS);
    if (completion->operation == SLEET_SEND) {
        lane->sending[(move + lag_of(group)) % 2] = false;
        if (lane->receives_done < group->lanes.moves)
            run_lane(group, lane);
        return;
    }
    struct hop hop = group->lanes.hop_of(group, lane, move, false);
    if (completion->length != hop.span.length) {
        failure_declare(group, CAUSE_MALFORMED, hop.neighbour, 0);
        return;
    }
    if (hop.place == IN_SLOT)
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

static void plan(struct group *group)
{
    struct lanes *lanes = &group->lanes;
    const struct terms *terms = &group->call.terms;
    bool halves = halving_suits(terms, group->setup.size);
    uint64_t parts = halves || terms->kind == CALL_BROADCAST ? 1 : group->setup.size;
    uint64_t longest_bytes = (terms->count + parts - 1) / parts * kernel_element_bytes(terms->type);
    /* All lanes have as many blocks, so that none is left to finish alone. Blocks that will be
     * halved start long. */
    uint64_t wanted = halves ? (longest_bytes + MOST_BLOCK_BYTES - 1) / MOST_BLOCK_BYTES
                             : longest_bytes / LEAST_BLOCK_BYTES;
    lanes->count = (uint32_t)clamp_u64(wanted, 1, LANES);
    uint64_t round_bytes = (uint64_t)lanes->count * MOST_BLOCK_BYTES;
    lanes->rounds = (longest_bytes + round_bytes - 1) / round_bytes;
    if (terms->kind == CALL_BROADCAST) {
        lanes->hop_of = ring_broadcast_hop;
        lanes->moves = lanes->rounds + 1;
    } else {
        lanes->hop_of = halves ? halving_hop : ring_hop;
        lanes->moves = lanes->rounds * (halves ? halving_steps(group) : ring_steps(group));
    }
}

void lanes_start(struct group *group, uint8_t *scratch)
{
    struct lanes *lanes = &group->lanes;
    lanes->output_offset =
        call_output_span(&group->call, group->setup.rank, group->setup.size).offset;
    place_own(group);
    if (group->setup.size == 1)
        return;
    plan(group);
    for (size_t index = 0; index < lanes->count; index++) {
        uint8_t *slots = scratch + 2 * index * MOST_BLOCK_BYTES;
        lanes->at[index] = (struct lane){.slots = {slots, slots + MOST_BLOCK_BYTES}};
        run_lane(group, &lanes->at[index]);
    }
}
