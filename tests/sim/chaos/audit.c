/* The checks that look beyond one operation: excuses for failure, memory, delivery and order. */
#include "chaos.h"

#include <inttypes.h>

/* For a connection's tables and its ring of packets in flight, at their largest. */
static const uint64_t FIXED_BYTES = MEBIBYTE;

static void note_failed_allocation(const struct process *process)
{
    struct world *world = process->world;
    if (world->request.failing_allocation && !inspect(process)->pool.takes_until_failure)
        world->ran_out_of_memory = true;
}

static bool is_connection_failure(int status)
{
    return status == SLEET_ERROR_PEER_RESET || status == SLEET_ERROR_PEER_SILENT ||
           status == SLEET_ERROR_UNREACHABLE || status == SLEET_ERROR_UNKNOWN_PEER;
}

static bool is_excused_by_peer(const struct process *process, uint32_t peer_host, int status)
{
    const struct world *world = process->world;
    const struct machine *peer = &world->machines[peer_host];
    if (!peer->disrupted_until_ns || peer->disrupted_until_ns < process->started_ns)
        return false;
    if (status == SLEET_ERROR_PEER_CLOSED)
        return peer->has_closed;
    /* A successor says at once that it is one, unless its gateway keeps the question out. */
    return status == SLEET_ERROR_PEER_RESET || status == SLEET_ERROR_UNKNOWN_PEER ||
           (is_behind_gateway(world, peer_host) && is_connection_failure(status));
}

static bool is_excused(const struct process *process, uint32_t peer_host, int status,
                       const struct process *sender)
{
    const struct world *world = process->world;
    if (status == SLEET_ERROR_NO_MEMORY || status == SLEET_ERROR_PEER_REFUSED)
        return world->ran_out_of_memory;
    /* Its own close ends the connections that its receives wait on. */
    if (process->close_by_ns && sender != process)
        return true;
    /* Only its second address takes a host to the network to find itself. */
    if (peer_host == process->host && world->setup.interfaces == 1)
        return false;
    if (world->strict)
        return (sender && sender->ended) ||
               (world->ran_out_of_memory && status == SLEET_ERROR_PEER_RESET);
    /* To a listener, an altered hello is one with another key. */
    if (status == SLEET_ERROR_WRONG_KEY)
        return world->has_forged;
    if (is_connection_failure(status) && (world->has_outages || world->ran_out_of_memory))
        return true;
    return is_excused_by_peer(process, peer_host, status);
}

void audit_failure(struct process *process, uint32_t peer_host, int status,
                   const struct process *sender)
{
    for (uint32_t host = 0; host < process->world->setup.hosts; host++)
        if (process->world->machines[host].process)
            note_failed_allocation(process->world->machines[host].process);
    REQUIRE(process->world, is_excused(process, peer_host, status, sender),
            "an operation of host %u with host %u failed for no reason, with status %d",
            process->host, peer_host, status);
}

void audit_match(const struct message *message)
{
    const struct world *world = message->sender->world;
    const struct process *receiver = world->machines[message->posting.to_host].process;
    struct sleet_receive_request request = {.tag = message->request.tag,
                                            .channel = message->request.channel};
    bool waits = receiver && engine_peek(engine_of(receiver), &request,
                                         &(struct sleet_completion){0}) == SLEET_OK;
    REQUIRE(world, !waits, "the send of message %td succeeded before its match",
            message - world->messages);
}

void audit_memory(const struct process *process)
{
    const struct engine *engine = inspect(process);
    note_failed_allocation(process);
    /* The pool rounds up by a quarter at most. */
    uint64_t bound_bytes =
        engine->config.unexpected_limit_bytes * 5 / 4 + process->allowed_bytes + FIXED_BYTES;
    REQUIRE(process->world, engine->pool.live_bytes <= bound_bytes,
            "host %u holds %zu bytes, and may hold %" PRIu64, process->host,
            engine->pool.live_bytes, bound_bytes);
}

/* A receive for one peer may not see all of a host's messages: the handle can be of another life of
 * that host, or an address that has not yet proved to be the sender's. */
static bool surely_matches(const struct receive_record *receive, const struct message *message)
{
    const struct sleet_receive_request *request = &receive->request;
    const struct world *world = receive->owner->world;
    bool sees_sender =
        receive->from_host == NO_HOST ||
        (receive->from_host == message->sender->host && world->setup.interfaces == 1 &&
         !world->has_outages && !world->has_restarts && !world->ran_out_of_memory);
    return sees_sender && request->channel == message->request.channel &&
           !((request->tag ^ message->request.tag) & ~request->ignore);
}

static bool went_to_later_receive(const struct message *message,
                                  const struct receive_record *receive)
{
    const struct receive_record *taker = message->taken_by;
    return taker && taker->owner == receive->owner && taker->stamp > receive->stamp &&
           surely_matches(receive, message);
}

void audit_cancel(const struct receive_record *receive)
{
    const struct world *world = receive->owner->world;
    for (size_t index = 0; index < world->message_count; index++)
        REQUIRE(world, !went_to_later_receive(&world->messages[index], receive),
                "message %zu passed over receive %" PRIu64 " for a later one", index,
                receive->stamp);
}

static bool has_succeeded(const struct message *message)
{
    if (message->posting.completed || !message->posting.accepted)
        return message->posting.completed && message->posting.status == SLEET_OK;
    return !message->sender->ended || message->sender->delivered_everything;
}

void audit_delivery(const struct world *world)
{
    for (size_t index = 0; index < world->message_count; index++) {
        const struct message *message = &world->messages[index];
        if (!has_succeeded(message))
            continue;
        REQUIRE(world, message->posting.completed || message->request.flags & SLEET_QUIET,
                "the send of message %zu never completed", index);
        REQUIRE(world, message->taken_by || message->left_behind,
                "message %zu was sent with success and cannot be received", index);
    }
}

void audit_order(const struct world *world)
{
    for (size_t second = 0; second < world->message_count; second++) {
        const struct message *later = &world->messages[second];
        if (!later->taken_by || !(later->request.flags & SLEET_ORDERED))
            continue;
        for (size_t first = 0; first < second; first++) {
            const struct message *earlier = &world->messages[first];
            REQUIRE(world,
                    !are_ordered_together(earlier, later) ||
                        !went_to_later_receive(earlier, later->taken_by),
                    "ordered message %zu matched before message %zu", second, first);
        }
    }
}
