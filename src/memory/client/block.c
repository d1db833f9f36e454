/* One block's way from its launch to its outcome, through retries.
 *
 * A retry starts at the first step again, under the same slot and sequence, and each node that has
 * seen it replays its record. That is sound only while those nodes keep their sessions, so a block
 * that may have reached a session that has since ended fails instead. */
#include "memory/client/client.h"

enum {
    MOST_BREAKS = 3,
    /* A hop that cannot be made is reported after one timeout. This is for what nobody reports. */
    SILENT_TIMEOUTS = 3,
    LEAST_RETRIES = 3,
    /* While other blocks end, this one may only be queueing; or no node has its message any more.
     */
    MOST_RETRIES = 16,
};

/* A block that is sent to a node which has restarted unnoticed cannot be told from one that the
 * node ran before it died. So after this long a silence, the node is first asked for its session.
 */
static const uint64_t TRUSTED_NS = 100 * MILLISECOND;

static struct link *link_of_step(const struct job *job, size_t step)
{
    return job->links[job->steps[step].node];
}

static void set_timer(sleet_memory *client, struct block *block, uint64_t delay_ns)
{
    block->due_ns = client_now_ns(client) + delay_ns;
    client->due_ns = min_u64(client->due_ns, block->due_ns);
}

static void enter(sleet_memory *client, struct block *block, enum block_state state)
{
    parcel_release(&client->mailbox, block->parked);
    block->parked = NULL;
    block->state = state;
    block->due_ns = NEVER;
    list_remove(&block->link);
    if (state == BLOCK_WAITING)
        list_append(&client->waiting_blocks, &block->link);
    /* The slot that was used last goes first, so that nodes keep few records of a light client. */
    else if (state == BLOCK_FREE)
        list_append(client->free_blocks.next, &block->link);
}

static void end(sleet_memory *client, struct block *block)
{
    enter(client, block, BLOCK_FREE);
    client->blocks_under_way--;
    block->job->blocks_under_way--;
    job_settle(client, block->job);
}

static void fail(sleet_memory *client, struct block *block, struct ending ending)
{
    job_fail(block->job, ending);
    end(client, block);
}

/* For a failure that no node has on record, and that so says nothing of other attempts. */
static void give_up(sleet_memory *client, struct block *block, uint8_t step, int status,
                    bool on_the_way)
{
    bool hides_doubt =
        block->is_uncertain && failure_is_certain(status) && status != SLEET_ERROR_FORGOTTEN;
    fail(client, block,
         (struct ending){.status = hides_doubt ? SLEET_ERROR_PEER_SILENT : status,
                         .step = step,
                         .steps_done = block->steps_done,
                         .on_the_way = on_the_way});
}

/* Takes over the caller's hold. */
static void fly(sleet_memory *client, struct block *block, struct parcel *parcel, uint8_t step)
{
    enter(client, block, BLOCK_FLYING);
    int status = parcel ? mailbox_send(&client->mailbox, parcel,
                                       link_of_step(block->job, step)->peer, CHAIN_TAG)
                        : SLEET_ERROR_NO_MEMORY;
    parcel_release(&client->mailbox, parcel);
    if (status == SLEET_OK)
        set_timer(client, block, window_retry_delay_ns(client, block));
    else
        give_up(client, block, step, status, false);
}

static struct parcel *compose(sleet_memory *client, const struct block *block)
{
    const struct job *job = block->job;
    const struct chain_header *header = &block->header;
    size_t input_bytes = job->chain->input_length;
    if (input_bytes && header->flags & CHAIN_SLICED)
        input_bytes = header->slice_length;
    struct parcel *parcel =
        parcel_new(&client->mailbox, chain_payload_offset(header) + input_bytes);
    if (!parcel)
        return NULL;
    struct chain_node nodes[SLEET_MAX_STEPS];
    for (size_t index = 0; index < header->node_count; index++)
        nodes[index] = (struct chain_node){job->links[index]->session, job->links[index]->name};
    chain_write(parcel->bytes, header, nodes, job->steps);
    if (input_bytes)
        memcpy(parcel->bytes + chain_payload_offset(header),
               (const uint8_t *)job->chain->input + header->slice_offset, input_bytes);
    return parcel;
}

static void launch(sleet_memory *client, struct block *block)
{
    size_t steps_reached = block->is_uncertain ? block->header.step_count : block->steps_done;
    for (uint8_t step = 0; block->launch_time && step < steps_reached; step++) {
        if (link_of_step(block->job, step)->session_time > block->launch_time) {
            give_up(client, block, step, SLEET_ERROR_FORGOTTEN, false);
            return;
        }
    }
    block->launch_time = ++client->ticks;
    fly(client, block, compose(client, block), 0);
}

static uint8_t first_step_on(const struct job *job, const struct link *link)
{
    uint8_t step = 0;
    while (step < job->header.step_count && link_of_step(job, step) != link)
        step++;
    return step;
}

/* Before a retry every node is asked for its session again. That mends the way back to us, and
 * names a node that has died or restarted. */
static void launch_when_ready(sleet_memory *client, struct block *block, bool asks_all)
{
    const struct job *job = block->job;
    bool is_ready = true;
    for (size_t index = 0; index < job->header.node_count; index++) {
        struct link *link = job->links[index];
        bool asks = asks_all || !link->session || link->heard_ns + TRUSTED_NS < block->started_ns;
        int status = asks ? link_open_session(client, link) : SLEET_OK;
        if (status != SLEET_OK) {
            give_up(client, block, first_step_on(job, link), status, false);
            return;
        }
        is_ready &= !call_is_waiting(&link->opening);
    }
    if (is_ready)
        launch(client, block);
    else if (block->state != BLOCK_WAITING)
        enter(client, block, BLOCK_WAITING);
}

static void start(sleet_memory *client, struct job *job)
{
    struct block *block = CONTAINER_OF(list_pop(&client->free_blocks), struct block, link);
    *block = (struct block){.job = job, .header = job->header, .started_ns = client_now_ns(client)};
    list_init(&block->link);
    block->header.slot = (uint16_t)(block - client->blocks);
    block->header.sequence = ++client->ticks;
    block->header.slice_offset = job->next_offset;
    if (job->slice_bytes)
        block->header.slice_length =
            (uint32_t)min_u64(job->slice_bytes, job->steps[0].length - job->next_offset);
    job->next_offset += job->slice_bytes;
    list_remove(&job->client_link);
    if (job->slice_bytes && job->next_offset < job->steps[0].length)
        list_append(&client->unsent, &job->client_link);
    if (!client->blocks_under_way++)
        client->progress_ns = block->started_ns;
    job->blocks_under_way++;
    launch_when_ready(client, block, false);
}

void blocks_fill_window(sleet_memory *client)
{
    while (client->blocks_under_way < client->window && !list_is_empty(&client->unsent))
        start(client, CONTAINER_OF(client->unsent.next, struct job, client_link));
    /* Without a receive an outcome only waits, and the next round tries again. */
    if (client->blocks_under_way)
        mailbox_top_up(&client->mailbox);
}

/* Each node's restart may break two connections: ours, and that of the node before it. */
static bool tolerates_a_break(struct block *block)
{
    return ++block->breaks <= MOST_BREAKS + 2 * block->header.node_count;
}

static bool is_worth_a_retry(struct block *block, int status)
{
    return failure_is_a_break(status) && tolerates_a_break(block);
}

void blocks_on_session(sleet_memory *client, const struct link *link, int status)
{
    LIST_FOR_EACH (member, &client->waiting_blocks) {
        struct block *block = CONTAINER_OF(member, struct block, link);
        uint8_t step = first_step_on(block->job, link);
        if (step == block->header.step_count)
            continue;
        if (status == SLEET_OK || is_worth_a_retry(block, status))
            launch_when_ready(client, block, status != SLEET_OK);
        else
            give_up(client, block, step, status, false);
    }
}

static void on_hop_failed(sleet_memory *client, struct block *block, uint8_t step, int status,
                          bool on_the_way)
{
    block->steps_done = (uint8_t)max_u64(block->steps_done, step);
    block->is_uncertain |= on_the_way || !failure_is_certain(status);
    if (is_worth_a_retry(block, status))
        launch_when_ready(client, block, true);
    else
        give_up(client, block, step, status, on_the_way);
}

static struct block *block_of(sleet_memory *client, const struct parcel *parcel,
                              struct chain_message *message)
{
    if (!chain_read(parcel->bytes, parcel->length, message))
        return NULL;
    struct block *block = &client->blocks[message->header.slot];
    return block->state != BLOCK_FREE && block->header.sequence == message->header.sequence &&
                   block->header.step_count == message->header.step_count
               ? block
               : NULL;
}

void blocks_on_send_failed(sleet_memory *client, const struct parcel *parcel, int status)
{
    struct chain_message message;
    struct block *block = block_of(client, parcel, &message);
    if (block)
        on_hop_failed(client, block, message.header.next_step, status, false);
}

static int take_output(const struct block *block, const struct chain_message *message,
                       const uint8_t *payload)
{
    struct sleet_chain *chain = block->job->chain;
    for (size_t step = 0; step < chain->step_count; step++)
        chain->steps[step].value = message->steps[step].operand;
    if (!chain->output)
        return SLEET_OK;
    size_t offset = block->header.slice_offset;
    size_t room = excess(chain->output_room, offset);
    if (block->header.flags & CHAIN_SLICED)
        room = min_u64(room, block->header.slice_length);
    size_t length = min_u64(message->payload_length, room);
    if (length)
        memcpy((uint8_t *)chain->output + offset, payload, length);
    chain->output_length += length;
    return length < message->payload_length ? SLEET_ERROR_TRUNCATED : SLEET_OK;
}

static void on_done(sleet_memory *client, struct block *block, const struct chain_message *message,
                    const struct parcel *parcel)
{
    uint8_t step_count = block->header.step_count;
    int status =
        take_output(block, message, parcel->bytes + chain_payload_offset(&message->header));
    client->progress_ns = client_now_ns(client);
    for (size_t index = 0; index < block->header.node_count; index++)
        block->job->links[index]->heard_ns = client->progress_ns;
    window_on_done(client, block);
    if (status != SLEET_OK)
        job_fail(block->job, (struct ending){status, step_count - 1, step_count, false});
    end(client, block);
}

static void park(sleet_memory *client, struct block *block, struct chain_header header,
                 struct parcel *parcel)
{
    window_on_returned(client, block);
    enter(client, block, BLOCK_PARKED);
    header.state = CHAIN_GOING;
    chain_write_header(parcel->bytes, &header);
    block->parked = parcel_keep(&client->mailbox, parcel);
    block->parked_step = header.next_step;
    set_timer(client, block, window_parking_ns(client, block));
    block->returns += block->returns < UINT8_MAX;
}

/* If a session that its node confirms to us bounces each time, the sender reaches another node. */
static void on_bounced(sleet_memory *client, struct block *block, uint8_t step)
{
    if (tolerates_a_break(block))
        launch_when_ready(client, block, true);
    else if (step && !block->is_uncertain)
        give_up(client, block, step, SLEET_ERROR_ADDRESS, true);
    else
        give_up(client, block, step, SLEET_ERROR_FORGOTTEN, false);
}

void blocks_on_message(sleet_memory *client, struct parcel *parcel)
{
    struct chain_message message;
    struct block *block = block_of(client, parcel, &message);
    const struct chain_header *header = &message.header;
    if (!block)
        return;
    block->steps_done = (uint8_t)max_u64(block->steps_done, header->next_step);
    if (header->state == CHAIN_DONE)
        on_done(client, block, &message, parcel);
    else if (header->state == CHAIN_FAILED)
        fail(client, block,
             (struct ending){header->status, header->failed_step, header->next_step,
                             header->flags & CHAIN_ON_THE_WAY});
    else if (header->state == CHAIN_RETURNED)
        park(client, block, *header, parcel);
    else if (header->state == CHAIN_BOUNCED)
        on_bounced(client, block, header->next_step);
    else if (header->state == CHAIN_LOST)
        on_hop_failed(client, block, header->next_step, header->status, true);
}

static void on_timer(sleet_memory *client, struct block *block, uint64_t now_ns)
{
    bool is_hopeless = now_ns - client->progress_ns > SILENT_TIMEOUTS * client->setup.timeout_ns &&
                       block->retries + block->returns >= LEAST_RETRIES;
    if (block->state == BLOCK_PARKED && is_hopeless) {
        give_up(client, block, block->parked_step, SLEET_ERROR_LIMIT, false);
    } else if (block->state == BLOCK_PARKED) {
        struct parcel *parcel = block->parked;
        block->parked = NULL;
        fly(client, block, parcel, block->parked_step);
    } else {
        block->is_uncertain = true;
        block->retries++;
        if (is_hopeless || block->retries > MOST_RETRIES)
            give_up(client, block, block->steps_done, SLEET_ERROR_FORGOTTEN, false);
        else
            launch_when_ready(client, block, true);
    }
}

void blocks_run_timers(sleet_memory *client, uint64_t now_ns)
{
    for (struct block *block = client->blocks; block < client->blocks + CHAIN_SLOTS; block++) {
        if (block->state == BLOCK_FREE)
            continue;
        if (block->due_ns <= now_ns)
            on_timer(client, block, now_ns);
        else
            client->due_ns = min_u64(client->due_ns, block->due_ns);
    }
}

void blocks_abandon(sleet_memory *client, int status)
{
    for (struct block *block = client->blocks; block < client->blocks + CHAIN_SLOTS; block++)
        if (block->state != BLOCK_FREE)
            fail(client, block, (struct ending){.status = status});
}
