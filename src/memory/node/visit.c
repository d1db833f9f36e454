/* A chain's visit to a node: it is run, replayed from its record, or turned back, and then sent on.
 *
 * A node takes every message and never waits for another node, so a ring of full nodes cannot
 * deadlock. What it has no room for goes back to the client, whose window has room by design. */
#include "memory/node/state.h"

static uint64_t session_at(const struct chain_message *message, size_t step)
{
    return message->nodes[message->steps[step].node].session;
}

/* Sends a message that has just come towards the client, in another state. It needs no memory. If
 * it gets lost, the client's retry brings it about again. */
static void send_back(struct memory_node *node, struct account *account, struct parcel *parcel,
                      struct chain_header header, enum chain_state state, sleet_peer peer)
{
    header.state = (uint8_t)state;
    chain_write_header(parcel->bytes, &header);
    if (state == CHAIN_BOUNCED)
        parcel->length = (uint32_t)chain_payload_offset(&header);
    struct parcel *kept = parcel_keep(&node->mailbox, parcel);
    account_send(node, account, kept, peer, CHAIN_TAG);
    parcel_release(&node->mailbox, kept);
}

/* If no attempt has ever left, the record takes the failure, and then none ever will. */
static void fail_hop(struct memory_node *node, struct record *record, struct chain_header header,
                     int status)
{
    node->counters.chains_failed++;
    record->may_have_passed |= !failure_is_certain(status);
    struct parcel *report =
        parcel_copy(&node->mailbox, record->parcel->bytes, chain_payload_offset(&header));
    if (!report)
        return;
    header.state = record->may_have_passed ? CHAIN_LOST : CHAIN_FAILED;
    header.status = status;
    header.flags |= CHAIN_ON_THE_WAY;
    header.failed_step = header.next_step;
    chain_write_header(report->bytes, &header);
    account_send(node, record->session->account, report, record->session->client, CHAIN_TAG);
    if (header.state == CHAIN_FAILED)
        record_set_parcel(node, record, report);
    else
        parcel_release(&node->mailbox, report);
}

/* `message` is what the record's parcel holds. */
static void send_on(struct memory_node *node, struct record *record,
                    const struct chain_message *message)
{
    struct account *account = record->session->account;
    const struct chain_header *header = &message->header;
    if (header->state != CHAIN_GOING) {
        account_send(node, account, record->parcel, record->session->client, CHAIN_TAG);
        return;
    }
    sleet_peer peer;
    const struct chain_node *next = &message->nodes[message->steps[header->next_step].node];
    int status = account_reach(node, account, &next->name, &peer);
    if (status == SLEET_OK)
        status = account_send(node, account, record->parcel, peer, CHAIN_TAG);
    if (status == SLEET_OK)
        node->counters.chains_forwarded++;
    else if (status != SLEET_ERROR_AGAIN)
        fail_hop(node, record, *header, status);
}

void visit_on_sent(struct memory_node *node, const struct parcel *parcel, int status)
{
    struct record *record = parcel->subject;
    if (!record)
        return;
    struct chain_message message;
    if (status == SLEET_OK)
        record->may_have_passed = true;
    else if (chain_read(parcel->bytes, parcel->length, &message) &&
             message.header.state == CHAIN_GOING)
        fail_hop(node, record, message.header, status);
}

/* A parcel that is still on its way will arrive, or be reported, without a second copy. */
static void replay(struct memory_node *node, struct record *record,
                   const struct chain_message *retry)
{
    struct parcel *parcel = record->parcel;
    struct chain_message kept;
    node->counters.visits_replayed++;
    if (!parcel || parcel->is_sending || !chain_read(parcel->bytes, parcel->length, &kept) ||
        kept.header.node_count != retry->header.node_count)
        return;
    /* The client may have a new session at a node that the chain has yet to reach. */
    for (size_t index = 0; index < kept.header.node_count; index++)
        kept.nodes[index].session = retry->nodes[index].session;
    chain_write(parcel->bytes, &kept.header, kept.nodes, kept.steps);
    send_on(node, record, &kept);
}

static void run(struct memory_node *node, struct record *record, struct chain_message *message,
                struct parcel *parcel)
{
    const struct chain_header *header = &message->header;
    execute_visit(node, record->session->account->tenant, message, parcel->bytes);
    bool carries_payload = header->state == CHAIN_GOING ||
                           (header->state == CHAIN_DONE && header->flags & CHAIN_WANTS_OUTPUT);
    node->counters.chains_failed += header->state == CHAIN_FAILED;
    chain_write_header(parcel->bytes, header);
    parcel->length =
        (uint32_t)(chain_payload_offset(header) + (carries_payload ? message->payload_length : 0));
    record_set_parcel(node, record, parcel_keep(&node->mailbox, parcel));
    send_on(node, record, message);
    records_make_room(node, record->session);
}

static void turn_back(struct memory_node *node, const struct session *session,
                      struct chain_header header, struct parcel *parcel)
{
    node->counters.chains_returned++;
    send_back(node, session->account, parcel, header, CHAIN_RETURNED, session->client);
}

static void visit(struct memory_node *node, struct session *session, struct chain_message *message,
                  struct parcel *parcel)
{
    if (!session_admit(node, session, &message->header)) {
        node->counters.chains_stale++;
        return;
    }
    struct record *record = record_find(session, &message->header);
    if (record)
        replay(node, record, message);
    else if (account_takes_work(node, session->account) &&
             (record = record_new(node, session, &message->header)))
        run(node, record, message, parcel);
    else
        turn_back(node, session, message->header, parcel);
}

/* Only a session leads to a client, so a node without one sends the news back a hop. */
static bool pass_bounce(struct memory_node *node, struct account *account,
                        const struct chain_message *message, struct parcel *parcel)
{
    const struct chain_header *header = &message->header;
    if (header->state != CHAIN_BOUNCED || !header->next_step)
        return false;
    const struct session *session =
        session_find(account, session_at(message, header->next_step - 1U));
    if (session)
        send_back(node, account, parcel, *header, CHAIN_BOUNCED, session->client);
    return true;
}

bool visit_on_chain(struct memory_node *node, struct account *account, sleet_peer sender,
                    struct parcel *parcel)
{
    struct chain_message message;
    if (!chain_read(parcel->bytes, parcel->length, &message))
        return false;
    if (message.header.state != CHAIN_GOING)
        return pass_bounce(node, account, &message, parcel);
    struct session *session = session_find(account, session_at(&message, message.header.next_step));
    if (session)
        visit(node, session, &message, parcel);
    else
        send_back(node, account, parcel, message.header, CHAIN_BOUNCED, sender);
    return true;
}
