/* Recursive doubling. In each turn two members swap what they know and merge it, the lower rank's
 * on the left, so that both get the same bits. A rank past the largest power of two hands its tally
 * to a lower one first, and is told the result last.
 *
 * The turns are the same for every call, so members that disagree still finish them, and all learn
 * of the same two calls. A tally without a vector is only a ballot, which makes a broadcast a
 * binomial tree. */
#include "memory/group/state.h"

#include "base/error.h"

size_t exchange_plan(struct exchange *exchange, uint32_t rank, uint32_t size)
{
    uint32_t core = core_of(size);
    struct turn *next = exchange->turns;
    if (rank >= core) {
        *next++ = (struct turn){.partner = rank - core, .sends = true, .receives = true};
    } else {
        if (rank + core < size)
            *next++ = (struct turn){.partner = rank + core, .receives = true};
        for (uint32_t distance = 1; distance < core; distance *= 2)
            *next++ = (struct turn){.partner = rank ^ distance, .sends = true, .receives = true};
        if (rank + core < size)
            *next++ = (struct turn){.partner = rank + core, .sends = true};
    }
    exchange->turn_count = (uint32_t)(next - exchange->turns);
    return (exchange->turn_count + (size_t)1) * 2 * EXCHANGE_BYTES;
}

void exchange_place(struct exchange *exchange, uint8_t *scratch)
{
    for (size_t index = 0; index <= exchange->turn_count; index++) {
        exchange->turns[index].own.bytes = scratch + 2 * index * EXCHANGE_BYTES;
        exchange->turns[index].heard.bytes = scratch + (2 * index + 1) * EXCHANGE_BYTES;
    }
}

/* The elements that the group's kernel merges: the call's own, or else whole words. */
static size_t merged_count(const struct terms *terms)
{
    return terms_reduce(terms) ? terms->count
                               : (terms_bytes(terms) + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static size_t carried_bytes(const struct terms *terms)
{
    if (terms_bytes(terms) > SMALL_BYTES)
        return 0;
    return terms_reduce(terms) ? terms_bytes(terms) : merged_count(terms) * sizeof(uint64_t);
}

static struct ballot ballot_of(const struct group *group, const struct tally *tally)
{
    struct ballot ballot;
    return ballot_read(tally->bytes, tally->length, group->setup.size, &ballot)
               ? ballot
               : (struct ballot){0};
}

static void copy(struct tally *target, const struct tally *source)
{
    memcpy(target->bytes, source->bytes, source->length);
    target->length = source->length;
}

static void merge(const struct group *group, struct tally *target, const struct tally *left,
                  const struct tally *right)
{
    struct ballot ballot = ballot_of(group, left), other = ballot_of(group, right);
    if (!ballot.dissent.terms.kind && other.dissent.terms.kind)
        ballot = other;
    else if (!ballot.dissent.terms.kind && !terms_equal(&ballot.first.terms, &other.first.terms))
        ballot.dissent = other.first;
    if (ballot.dissent.terms.kind) {
        target->length = BALLOT_BYTES;
    } else if (left->length == BALLOT_BYTES || right->length == BALLOT_BYTES) {
        copy(target, left->length == BALLOT_BYTES ? right : left);
    } else {
        group->reduce(target->bytes + BALLOT_BYTES, left->bytes + BALLOT_BYTES,
                      right->bytes + BALLOT_BYTES, merged_count(&group->call.terms));
        target->length = left->length;
    }
    ballot_write(target->bytes, &ballot);
}

static bool is_told_result(const struct group *group)
{
    return group->setup.rank >= core_of(group->setup.size);
}

/* Whether the tally that comes in this turn covers that rank. */
static bool hears_of(const struct group *group, const struct turn *turn, uint32_t rank)
{
    uint32_t core = core_of(group->setup.size);
    if (is_told_result(group))
        return true;
    if (!turn->sends)
        return rank == turn->partner;
    return ((rank % core) ^ turn->partner) < (turn->partner ^ group->setup.rank);
}

static bool is_sound(const struct group *group, const struct turn *turn)
{
    const struct terms *terms = &group->call.terms;
    struct ballot ballot = ballot_of(group, &turn->heard);
    if (!ballot.first.terms.kind)
        return false;
    if (ballot.dissent.terms.kind)
        return true;
    if (!terms_equal(&ballot.first.terms, terms))
        return !is_told_result(group);
    bool has_vector = terms->kind != CALL_BROADCAST || hears_of(group, turn, terms->root);
    return turn->heard.length == BALLOT_BYTES + (has_vector ? carried_bytes(terms) : 0);
}

static void take_turns(struct group *group)
{
    struct exchange *exchange = &group->exchange;
    while (group->phase == PHASE_EXCHANGE && exchange->turns_done < exchange->turn_count) {
        struct turn *turn = &exchange->turns[exchange->turns_done];
        if (exchange->turns_begun == exchange->turns_done) {
            exchange->turns_begun++;
            if (turn->sends)
                link_send(group, turn->partner, CHANNEL_EXCHANGE, group->call_number,
                          turn->own.bytes, turn->own.length);
        }
        if (turn->receives && !turn->heard.length)
            return;
        if (!turn->receives || is_told_result(group))
            copy(&turn[1].own, turn->receives ? &turn->heard : &turn->own);
        else if (group->setup.rank < turn->partner)
            merge(group, &turn[1].own, &turn->own, &turn->heard);
        else
            merge(group, &turn[1].own, &turn->heard, &turn->own);
        exchange->turns_done++;
    }
}

static void cast_ballot(const struct group *group, struct tally *tally)
{
    const struct call *call = &group->call;
    uint32_t rank = group->setup.rank;
    struct span input = call_input_span(call, rank, group->setup.size);
    bool has_vector = call->terms.kind != CALL_BROADCAST || call->terms.root == rank;
    size_t bytes = has_vector ? carried_bytes(&call->terms) : 0;
    ballot_write(tally->bytes, &(struct ballot){.first = {call->terms, (uint16_t)rank}});
    tally->length = BALLOT_BYTES + bytes;
    if (input.length < bytes)
        memset(tally->bytes + BALLOT_BYTES, 0, bytes);
    if (bytes && input.length)
        memcpy(tally->bytes + BALLOT_BYTES + input.offset, call->input, input.length);
}

void exchange_start(struct group *group)
{
    struct exchange *exchange = &group->exchange;
    exchange->turns_begun = exchange->turns_done = 0;
    cast_ballot(group, &exchange->turns[0].own);
    for (struct turn *turn = exchange->turns; turn < exchange->turns + exchange->turn_count;
         turn++) {
        turn->heard.length = 0;
        if (turn->receives)
            link_receive(group, turn->partner, CHANNEL_EXCHANGE, group->call_number,
                         turn->heard.bytes, EXCHANGE_BYTES);
    }
    take_turns(group);
}

void exchange_take(struct group *group, const struct sleet_completion *completion)
{
    if (completion->operation == SLEET_SEND)
        return;
    uint32_t partner = rank_of(group, completion->context);
    struct turn *turn = group->exchange.turns;
    while (turn->partner != partner)
        turn++;
    turn->heard.length = completion->length;
    if (is_sound(group, turn))
        take_turns(group);
    else
        failure_declare(group, CAUSE_MALFORMED, partner, 0);
}

static int report_dissent(struct group *group, const struct ballot *ballot)
{
    char calls[2][TERMS_TEXT_BYTES], addresses[2][ADDRESS_TEXT_BYTES];
    const struct claim *claims[] = {&ballot->first, &ballot->dissent};
    for (size_t index = 0; index < ARRAY_LENGTH(claims); index++) {
        terms_format(&claims[index]->terms, calls[index]);
        address_format(&group->members[claims[index]->rank].address, addresses[index]);
    }
    return error_set(&group->error, SLEET_ERROR_MISMATCH,
                     "rank %u at %s called %s, but rank %u at %s called %s", claims[0]->rank,
                     addresses[0], calls[0], claims[1]->rank, addresses[1], calls[1]);
}

int exchange_finish(struct group *group)
{
    const struct call *call = &group->call;
    const struct tally *result = &group->exchange.turns[group->exchange.turn_count].own;
    struct ballot ballot = ballot_of(group, result);
    if (ballot.dissent.terms.kind)
        return report_dissent(group, &ballot);
    struct span output = call_output_span(call, group->setup.rank, group->setup.size);
    if (carried_bytes(&call->terms) && output.length)
        memcpy(call->output, result->bytes + BALLOT_BYTES + output.offset, output.length);
    return SLEET_OK;
}
