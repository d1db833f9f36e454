/* What the applications do: a random walk through the calls of sleet.h. */
#include "chaos.h"

enum { TAG_GROUPS = 3 };

static const uint64_t GROUP_MASK = (1 << TAG_GROUP_BITS) - 1;

static uint32_t draw_send_flags(struct world *world, uint64_t length)
{
    uint32_t flags = chance(world, world->ordered_share) ? SLEET_ORDERED : 0;
    flags |= length <= SLEET_MAX_COPY_BYTES && chance(world, 0.2) ? SLEET_COPY : 0;
    flags |= chance(world, 0.3) ? SLEET_DATA : 0;
    flags |= chance(world, 0.15) ? SLEET_QUIET : 0;
    flags |= chance(world, 0.05) ? SLEET_MATCHED : 0;
    flags |= chance(world, world->fence_share) ? SLEET_FENCE : 0;
    return flags;
}

/* Mostly enough, and now and then too little, down to nothing. */
static uint64_t draw_capacity(struct world *world, uint64_t length)
{
    if (chance(world, 0.85))
        return length + below(world, 3);
    return chance(world, 0.5) ? below(world, length)
                              : min_u64(length, SLEET_MAX_EAGER_BYTES - 1 + below(world, 3));
}

/* The request is for any peer if the process can have no handle for that host. */
static struct receive_record *add_receive(struct process *owner, uint32_t from_host,
                                          struct sleet_receive_request request)
{
    const struct process *named;
    request.peer = from_host == NO_HOST ? SLEET_ANY_PEER : process_peer(owner, from_host, &named);
    if (request.peer && chance(owner->world, 0.3))
        request.flags |= SLEET_PATIENT;
    return ledger_add_receive(owner, request.peer ? from_host : NO_HOST, request);
}

static void receive_exactly(struct world *world, const struct message *message)
{
    struct process *owner = process_ready(world, message->posting.to_host);
    if (!owner || message->taken_by)
        return;
    struct sleet_receive_request request = {.tag = message->request.tag,
                                            .channel = message->request.channel};
    request.length = draw_capacity(world, message->request.length);
    if (request.length >= message->request.length && chance(world, 0.15))
        request.flags = SLEET_QUIET;
    struct receive_record *receive =
        add_receive(owner, chance(world, 0.5) ? message->sender->host : NO_HOST, request);
    if (receive)
        ledger_post_receive(receive);
}

void workload_send(struct process *process, uint32_t to_host, uint64_t length)
{
    struct world *world = process->world;
    const struct process *named;
    struct sleet_send_request request = {.peer = process_peer(process, to_host, &named),
                                         .length = length};
    request.tag = below(world, TAG_GROUPS);
    request.data = random_next(&world->random);
    request.flags = draw_send_flags(world, length);
    request.channel = (uint32_t)below(world, world->channels);
    struct message *message = request.peer ? ledger_add_message(process, request) : NULL;
    if (!message)
        return;
    message->posting.to_host = to_host;
    message->named = named;
    if (!world->healed && chance(world, world->receive_share / 2))
        receive_exactly(world, message);
    ledger_post_send(message);
}

static struct receive_record *add_wildcard_receive(struct process *process)
{
    struct world *world = process->world;
    struct sleet_receive_request request = {.tag = below(world, TAG_GROUPS)};
    request.ignore = chance(world, 0.5) ? ~GROUP_MASK : UINT64_MAX;
    request.channel = (uint32_t)below(world, world->channels);
    request.length =
        draw_capacity(world, chance(world, 0.1) ? MEBIBYTE : 2 * SLEET_MAX_EAGER_BYTES);
    return add_receive(process,
                       chance(world, 0.4) ? (uint32_t)below(world, world->setup.hosts) : NO_HOST,
                       request);
}

static void receive_many(struct receive_record *receive)
{
    static const uint64_t LEAST_ROOMS[] = {0, 1, 300, SLEET_MAX_EAGER_BYTES};
    receive->request.flags |= SLEET_MANY;
    receive->request.least_room = PICK(receive->owner->world, LEAST_ROOMS);
    ledger_post_receive(receive);
}

static void redeem_claim(void *context)
{
    struct receive_record *receive = context;
    struct process *owner = receive->owner;
    struct world *world = owner->world;
    if (owner->ended || owner->close_by_ns)
        return;
    if (process_ready(world, owner->host))
        ledger_post_receive(receive);
    /* A stall, or a failed allocation. */
    if (!receive->posted)
        sim_at(world->network, now_ns(world) + world->step_gap_ns, redeem_claim, receive);
}

/* Returns whether there was a message. */
static bool peek_and_receive(struct receive_record *receive, bool claims)
{
    struct world *world = receive->owner->world;
    struct sleet_receive_request request = receive->request;
    request.flags |= claims ? SLEET_CLAIM : 0;
    struct sleet_completion found;
    int status = engine_peek(engine_of(receive->owner), &request, &found);
    if (status != SLEET_OK) {
        if (status != SLEET_ERROR_NOT_FOUND)
            audit_failure(receive->owner, receive->from_host, status, NULL);
        return false;
    }
    receive->promised = ledger_identify(receive, &found);
    receive->request.length = draw_capacity(world, found.message_length);
    receive->request.claim = found.claim;
    if (claims)
        sim_at(world->network, now_ns(world) + below(world, 4 * world->step_gap_ns), redeem_claim,
               receive);
    else
        ledger_post_receive(receive);
    return true;
}

void workload_take_unexpected(struct process *process)
{
    struct world *world = process->world;
    for (uint32_t channel = 0; channel < world->channels; channel++) {
        struct sleet_receive_request request = {.ignore = UINT64_MAX, .channel = channel};
        struct sleet_completion found;
        while (engine_peek(engine_of(process), &request, &found) == SLEET_OK) {
            struct receive_record *receive = ledger_add_receive(process, NO_HOST, request);
            REQUIRE(world, receive, "there are more messages to receive than were sent");
            REQUIRE(world, peek_and_receive(receive, false),
                    "a second peek does not find what the first did");
        }
    }
}

void workload_cancel(struct receive_record *receive)
{
    if (!receive->posted || receive->completed ||
        !process_ready(receive->owner->world, receive->owner->host) || receive->owner->ended)
        return;
    if (engine_cancel(engine_of(receive->owner), receive) != SLEET_OK)
        return;
    REQUIRE(receive->owner->world, !receive->canceled, "a receive was canceled twice");
    receive->canceled = true;
    audit_cancel(receive);
}

static void take_receiving_step(struct process *process)
{
    struct world *world = process->world;
    double kind = random_fraction(&world->random);
    if (kind < 0.3 && world->message_count) {
        receive_exactly(world, &world->messages[below(world, world->message_count)]);
    } else if (kind < 0.4 && world->receive_count) {
        workload_cancel(&world->receives[world->receive_count - 1 -
                                         below(world, min_u64(world->receive_count, 16))]);
    } else {
        struct receive_record *receive = add_wildcard_receive(process);
        if (receive && kind < 0.6)
            peek_and_receive(receive, chance(world, 0.5));
        else if (receive && kind < 0.65)
            receive_many(receive);
        else if (receive)
            ledger_post_receive(receive);
    }
}

static void take_sending_step(struct process *process)
{
    struct world *world = process->world;
    uint32_t to_host = world->floods ? 0 : (uint32_t)below(world, world->setup.hosts);
    if (to_host == process->host && chance(world, 0.8))
        to_host = (to_host + 1) % world->setup.hosts;
    for (uint64_t count = chance(world, 0.1) ? 1 + below(world, 20) : 1; count; count--)
        if (chance(world, world->remote_share))
            remote_take_step(process, to_host);
        else
            workload_send(process, to_host, draw_message_length(world));
    /* At the start, this has both sides open at once. */
    struct process *other = process_ready(world, to_host);
    if (other && chance(world, 0.2))
        workload_send(other, process->host, draw_message_length(world));
    if (chance(world, 0.03))
        process_forget_peer(process, to_host);
}

static void take_step(void *context)
{
    struct world *world = context;
    /* The rest of the ledger is for the calm after the storm. */
    if (world->healed || world->message_count > MOST_MESSAGES * 3 / 4 ||
        world->receive_count > MOST_MESSAGES)
        return;
    struct process *process = process_ready(world, (uint32_t)below(world, world->setup.hosts));
    if (process && chance(world, world->receive_share))
        take_receiving_step(process);
    else if (process)
        take_sending_step(process);
    uint64_t gap_ns = chance(world, 0.5) ? 0 : below(world, 4 * world->step_gap_ns);
    sim_at(world->network, now_ns(world) + gap_ns, take_step, world);
}

void workload_start(struct world *world)
{
    sim_at(world->network, 0, take_step, world);
}
