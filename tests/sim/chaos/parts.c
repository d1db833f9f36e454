/* Receives with SLEET_MANY. Each completion becomes a plain receive of its own in the ledger. */
#include "chaos.h"

#include <inttypes.h>
#include <stdlib.h>

static bool holds_bytes(const struct sleet_completion *completion)
{
    return completion->status == SLEET_OK || completion->status == SLEET_ERROR_TRUNCATED;
}

static void audit_place(const struct receive_record *whole, uint64_t offset, uint64_t length)
{
    const struct world *world = whole->owner->world;
    REQUIRE(world, offset + length <= whole->request.length,
            "a part of receive %" PRIu64 " lies outside its buffer", whole->stamp);
    REQUIRE(world, !offset || whole->request.length - offset >= whole->request.least_room,
            "receive %" PRIu64 " took a message with less than its least room", whole->stamp);
    for (const struct receive_record *part = whole; part < world->receives + world->receive_count;
         part++)
        REQUIRE(world,
                part->whole != whole || !length || part->offset >= offset + length ||
                    part->offset + part->length <= offset,
                "two parts of receive %" PRIu64 " overlap", whole->stamp);
}

static void end_whole(struct receive_record *whole)
{
    REQUIRE(whole->owner->world,
            is_unwritten((uint8_t *)whole->request.buffer + whole->request.length, GUARD_BYTES),
            "receive %" PRIu64 " overran its buffer", whole->stamp);
    whole->completed = true;
    free(whole->request.buffer);
    whole->request.buffer = NULL;
}

struct receive_record *parts_split(struct receive_record *whole,
                                   const struct sleet_completion *completion)
{
    struct process *owner = whole->owner;
    struct world *world = owner->world;
    bool more = completion->flags & SLEET_MORE;
    if (!(whole->request.flags & SLEET_MANY) && !more)
        return whole;
    REQUIRE(world, whole->request.flags & SLEET_MANY && !whole->completed,
            "receive %" PRIu64 " completed once too often", whole->stamp);
    uint64_t offset = holds_bytes(completion) ? completion->offset : 0;
    uint64_t length = holds_bytes(completion) ? completion->length : 0;
    audit_place(whole, offset, length);

    struct receive_record *part = ledger_add_receive(owner, whole->from_host, whole->request);
    REQUIRE(world, part, "there are more messages to receive than were sent");
    part->whole = whole;
    part->stamp = whole->stamp;
    part->offset = offset;
    part->length = length;
    part->posted = true;
    part->canceled = whole->canceled && completion->status == SLEET_ERROR_CANCELED;
    part->request.length -= offset;
    uint8_t *bytes = allocate(world, part->request.length + GUARD_BYTES);
    memcpy(bytes, (uint8_t *)whole->request.buffer + offset, length);
    memset(bytes + part->request.length, UNWRITTEN, GUARD_BYTES);
    part->request.buffer = bytes;
    owner->receives += more;
    owner->allowed_bytes += more ? OPERATION_BYTES : 0;
    if (!more)
        end_whole(whole);
    return part;
}

void parts_audit_turn(const struct receive_record *part, const struct message *message)
{
    const struct world *world = part->owner->world;
    const struct message *end = world->messages + world->message_count;
    for (const struct message *later = message + 1; part->whole && later < end; later++)
        REQUIRE(world,
                !later->taken_by || later->taken_by->whole != part->whole ||
                    !are_ordered_together(message, later),
                "message %td completed before message %td", later - world->messages,
                message - world->messages);
}

static bool follows_missing_message(const struct message *message)
{
    for (const struct message *earlier = message->sender->world->messages; earlier < message;
         earlier++)
        if (!earlier->taken_by && are_ordered_together(earlier, message))
            return true;
    return false;
}

void parts_note_left_behind(const struct receive_record *whole)
{
    struct world *world = whole->owner->world;
    for (struct message *message = world->messages;
         message < world->messages + world->message_count; message++)
        message->left_behind |=
            message->posting.to_host == whole->owner->host &&
            message->request.channel == whole->request.channel &&
            !((message->request.tag ^ whole->request.tag) & ~whole->request.ignore) &&
            follows_missing_message(message);
}
