/* The record of every operation and its buffer, and the checks on each completion. */
#include "chaos.h"

#include <inttypes.h>
#include <stdlib.h>

static size_t index_of(const struct message *message)
{
    return message->request.tag >> TAG_GROUP_BITS;
}

static const uint8_t *content_of(const struct message *message)
{
    return content_at(index_of(message));
}

/* So that the core's reading it after its time shows as damage, with or without a sanitizer. */
static void spoil_buffer(struct message *message)
{
    if (message->buffer)
        explicit_bzero(message->buffer, message->request.length);
    free(message->buffer);
    message->buffer = NULL;
}

/* Beyond the operation: its copy, or the records of its pieces in flight. */
static uint64_t allowance_bytes(const struct message *message)
{
    return OPERATION_BYTES +
           message->request.length * (message->request.flags & SLEET_COPY ? 22 : 2) / 16;
}

struct message *ledger_add_message(struct process *sender, struct sleet_send_request request)
{
    struct world *world = sender->world;
    if (world->message_count == MOST_MESSAGES)
        return NULL;
    struct message *message = &world->messages[world->message_count];
    request.tag |= world->message_count++ << TAG_GROUP_BITS;
    request.context = message;
    *message = (struct message){
        .posting = {.peer = request.peer, .flags = request.flags, .operation = SLEET_SEND},
        .sender = sender,
        .request = request};
    return message;
}

void ledger_post_send(struct message *message)
{
    struct process *sender = message->sender;
    struct sleet_send_request *request = &message->request;
    message->buffer =
        memcpy(allocate(sender->world, request->length), content_of(message), request->length);
    request->buffer = message->buffer;
    struct send_run run;
    int status = engine_post_send(engine_of(sender), request, &run);
    trace(sender->world,
          "host %u sends message %zu to host %u (peer %" PRIx64
          "): %zu bytes, flags %#x, status %d",
          sender->host, index_of(message), message->posting.to_host, request->peer, request->length,
          request->flags, status);
    if (status != SLEET_OK || request->flags & SLEET_COPY)
        spoil_buffer(message);
    if (status != SLEET_OK) {
        audit_failure(sender, message->posting.to_host, status, sender);
        return;
    }
    posting_accept(sender, &message->posting);
    sender->sends++;
    sender->allowed_bytes += allowance_bytes(message);
    audit_memory(sender);
}

struct receive_record *ledger_add_receive(struct process *owner, uint32_t from_host,
                                          struct sleet_receive_request request)
{
    struct world *world = owner->world;
    if (world->receive_count == MOST_RECEIVES)
        return NULL;
    struct receive_record *receive = &world->receives[world->receive_count++];
    request.context = receive;
    *receive = (struct receive_record){
        .owner = owner, .from_host = from_host, .stamp = ++world->last_stamp, .request = request};
    return receive;
}

void ledger_post_receive(struct receive_record *receive)
{
    struct process *owner = receive->owner;
    struct sleet_receive_request *request = &receive->request;
    if (!request->buffer)
        request->buffer = allocate(owner->world, request->length + GUARD_BYTES);
    memset((uint8_t *)request->buffer + request->length, UNWRITTEN, GUARD_BYTES);
    int status = engine_post_receive(engine_of(owner), request);
    trace(owner->world,
          "host %u posts receive %" PRIu64 " for peer %" PRIx64 ": tag %#" PRIx64
          ", ignore %#" PRIx64 ", %zu bytes, flags %#x, status %d",
          owner->host, receive->stamp, request->peer, request->tag, request->ignore,
          request->length, request->flags, status);
    if (status != SLEET_OK) {
        audit_failure(owner, receive->from_host, status, NULL);
        return;
    }
    receive->posted = true;
    owner->receives++;
    owner->allowed_bytes += OPERATION_BYTES;
}

static void complete_send(struct message *message, const struct sleet_completion *completion)
{
    struct process *sender = message->sender;
    struct world *world = sender->world;
    size_t index = index_of(message);
    trace(world, "host %u completes message %zu: status %d", sender->host, index,
          completion->status);
    REQUIRE(world, message->posting.accepted && !message->posting.completed,
            "the send of message %zu completed twice", index);
    REQUIRE(world,
            completion->tag == message->request.tag && completion->peer == message->request.peer,
            "the send of message %zu completed with another's tag or peer", index);
    message->posting.completed = true;
    message->posting.status = completion->status;
    sender->allowed_bytes -= allowance_bytes(message);
    spoil_buffer(message);
    if (completion->status != SLEET_OK) {
        sender->failed_sends++;
        audit_failure(sender, message->posting.to_host, completion->status, sender);
        return;
    }
    REQUIRE(world, !(message->request.flags & SLEET_QUIET),
            "the quiet send of message %zu reported success", index);
    REQUIRE(world, completion->length == message->request.length,
            "message %zu was sent with the wrong length", index);
    posting_audit_fences(world, &message->posting);
    if (message->request.flags & SLEET_MATCHED)
        audit_match(message);
}

struct message *ledger_identify(const struct receive_record *receive,
                                const struct sleet_completion *completion)
{
    const struct process *owner = receive->owner;
    struct world *world = owner->world;
    size_t index = completion->tag >> TAG_GROUP_BITS;
    REQUIRE(world, index < world->message_count && world->messages[index].posting.accepted,
            "a message arrived that nobody sent");
    struct message *message = &world->messages[index];
    const struct sleet_send_request *sent = &message->request;
    REQUIRE(world, !message->taken_by, "message %zu arrived twice", index);
    REQUIRE(world,
            message->posting.to_host == owner->host && (!message->named || message->named == owner),
            "message %zu arrived at the wrong endpoint", index);
    bool has_data = sent->flags & SLEET_DATA;
    REQUIRE(world,
            completion->tag == sent->tag && completion->channel == sent->channel &&
                completion->message_length == sent->length &&
                has_data == !!(completion->flags & SLEET_DATA) &&
                (!has_data || completion->data == sent->data),
            "message %zu arrived with a changed envelope", index);
    REQUIRE(world, process_names_host(owner, completion->peer, message->sender->host),
            "message %zu names the wrong sender", index);
    REQUIRE(world,
            !((sent->tag ^ receive->request.tag) & ~receive->request.ignore) &&
                sent->channel == receive->request.channel &&
                (receive->from_host == NO_HOST || receive->from_host == message->sender->host),
            "message %zu went to a receive that it does not match", index);
    REQUIRE(world, !receive->promised || receive->promised == message,
            "message %zu is not the one that the peek found", index);
    return message;
}

static void take_message(struct receive_record *receive, struct message *message)
{
    const struct world *world = receive->owner->world;
    const uint8_t *bytes = receive->request.buffer;
    size_t length = min_u64(receive->request.length, message->request.length);
    REQUIRE(world, !message->taken_by, "message %zu arrived twice", index_of(message));
    REQUIRE(world, memcmp(bytes, content_of(message), length) == 0, "message %zu arrived damaged",
            index_of(message));
    REQUIRE(world, is_unwritten(bytes + receive->request.length, GUARD_BYTES),
            "message %zu overran its buffer", index_of(message));
    posting_audit_fences(world, &message->posting);
    parts_audit_turn(receive, message);
    message->taken_by = receive;
}

static void fail_receive(struct receive_record *receive, const struct sleet_completion *completion)
{
    receive->owner->failed_receives++;
    if (completion->status == SLEET_ERROR_CANCELED)
        return;
    /* A receive for any peer can fail only through the message that it matched. */
    const struct message *message =
        receive->from_host == NO_HOST ? ledger_identify(receive, completion) : NULL;
    audit_failure(receive->owner, message ? message->sender->host : receive->from_host,
                  completion->status, message ? message->sender : NULL);
}

static void complete_receive(struct receive_record *receive,
                             const struct sleet_completion *completion)
{
    struct process *owner = receive->owner;
    struct world *world = owner->world;
    trace(world,
          "host %u completes receive %" PRIu64 ": message %" PRIu64 ", peer %" PRIx64 ", status %d",
          owner->host, receive->stamp, completion->tag >> TAG_GROUP_BITS, completion->peer,
          completion->status);
    REQUIRE(world, receive->posted && !receive->completed, "receive %" PRIu64 " completed twice",
            receive->stamp);
    REQUIRE(world, receive->canceled == (completion->status == SLEET_ERROR_CANCELED),
            "receive %" PRIu64 " and its cancel disagree", receive->stamp);
    receive->completed = true;
    owner->allowed_bytes -= OPERATION_BYTES;
    if (completion->status == SLEET_OK || completion->status == SLEET_ERROR_TRUNCATED) {
        struct message *message = ledger_identify(receive, completion);
        size_t capacity = receive->request.length;
        REQUIRE(world, !(receive->request.flags & SLEET_QUIET),
                "quiet receive %" PRIu64 " reported success", receive->stamp);
        REQUIRE(world,
                completion->length == min_u64(capacity, message->request.length) &&
                    (completion->status == SLEET_ERROR_TRUNCATED) ==
                        (capacity < message->request.length),
                "message %zu was truncated wrongly", index_of(message));
        take_message(receive, message);
        /* The process may have removed the handle since the receive completed. */
        struct sleet_peer_status status;
        if (!receive->request.peer &&
            engine_peer_query(engine_of(owner), completion->peer, &status) == SLEET_OK)
            owner->knows[message->sender->host].learned = completion->peer;
    } else {
        fail_receive(receive, completion);
    }
    free(receive->request.buffer);
    receive->request.buffer = NULL;
}

void ledger_on_completion(void *context, uint32_t host, const struct sleet_completion *completion)
{
    struct world *world = context;
    audit_memory(world->machines[host].process);
    if (completion->flags & SLEET_NOTICE)
        access_on_notice(world->machines[host].process, completion);
    else if (completion->operation == SLEET_SEND)
        complete_send(completion->context, completion);
    else if (completion->operation == SLEET_RECEIVE)
        complete_receive(parts_split(completion->context, completion), completion);
    else if (completion->operation == SLEET_FLUSH)
        flush_complete(completion->context, completion);
    else
        access_complete(completion->context, completion);
    if (world->draining && process_ready(world, host))
        workload_take_unexpected(world->machines[host].process);
}

void ledger_settle_quiet_receives(struct process *process)
{
    struct world *world = process->world;
    for (struct receive_record *receive = world->receives;
         receive < world->receives + world->receive_count; receive++) {
        if (receive->owner != process || !receive->posted || receive->completed)
            continue;
        REQUIRE(world, receive->request.flags & SLEET_QUIET, "receive %" PRIu64 " never completed",
                receive->stamp);
        receive->completed = true;
        take_message(receive, &world->messages[receive->request.tag >> TAG_GROUP_BITS]);
    }
}

void ledger_note_left_behind(struct process *process)
{
    struct world *world = process->world;
    struct sleet_completion found;
    while (engine_read_completions(engine_of(process), &found, 1))
        ledger_on_completion(world, process->host, &found);
    for (struct message *message = world->messages;
         message < world->messages + world->message_count; message++) {
        struct sleet_receive_request request = {.tag = message->request.tag,
                                                .channel = message->request.channel};
        if (message->posting.to_host == process->host && !message->taken_by)
            message->left_behind |= engine_peek(engine_of(process), &request, &found) == SLEET_OK;
    }
    for (struct receive_record *receive = world->receives;
         receive < world->receives + world->receive_count; receive++) {
        if (receive->owner != process || receive->completed)
            continue;
        if (receive->request.claim)
            world->messages[index_of(receive->promised)].left_behind = true;
        else if (receive->request.flags & SLEET_QUIET)
            world->messages[receive->request.tag >> TAG_GROUP_BITS].left_behind = true;
        else if (receive->request.flags & SLEET_MANY)
            parts_note_left_behind(receive);
    }
}

void ledger_free(struct world *world)
{
    for (size_t index = 0; index < world->message_count; index++)
        free(world->messages[index].buffer);
    for (size_t index = 0; index < world->receive_count; index++)
        free(world->receives[index].request.buffer);
}
