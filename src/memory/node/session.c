/* Clients' sessions, and the records that keep a retried step from running twice.
 *
 * A record ends only when its client reuses the slot or its session ends, and never on a timer. A
 * chain that names an ended session is refused, so forgetting can fail a chain but not repeat it.
 */
#include "memory/node/state.h"

enum { MOST_SESSIONS = 4096 };

struct session *session_find(struct account *account, uint64_t id)
{
    struct session *session = map_get(&account->sessions, id);
    if (session)
        list_move_to_end(&account->sessions_by_use, &session->use_link);
    return session;
}

static void evict_oldest(struct memory_node *node, struct account *account)
{
    node->counters.sessions_evicted++;
    session_close(node, CONTAINER_OF(account->sessions_by_use.next, struct session, use_link));
}

struct session *session_open(struct memory_node *node, struct account *account)
{
    if (account->sessions.count == MOST_SESSIONS)
        evict_oldest(node, account);
    struct pool *pool = &node->mailbox.pool;
    uint64_t id = node_draw_id(node, ++node->counters.sessions_opened);
    struct session *session = pool_take_zeroed(pool, sizeof *session);
    if (!session || !map_put(&account->sessions, pool, id, session)) {
        pool_give(pool, session, sizeof *session);
        return NULL;
    }
    session->id = id;
    session->account = account;
    list_append(&account->sessions_by_use, &session->use_link);
    return session;
}

void record_set_parcel(struct memory_node *node, struct record *record, struct parcel *parcel)
{
    struct account *account = record->session->account;
    if (record->parcel) {
        account->record_bytes -= record->parcel->capacity;
        list_remove(&record->kept_link);
        record->parcel->subject = NULL;
        parcel_release(&node->mailbox, record->parcel);
    }
    record->parcel = parcel;
    if (parcel) {
        account->record_bytes += parcel->capacity;
        list_append(&account->kept, &record->kept_link);
        parcel->subject = record;
    }
}

static void empty_slot(struct memory_node *node, struct slot *slot)
{
    for (struct record *record; (record = slot->records);) {
        slot->records = record->next;
        record_set_parcel(node, record, NULL);
        record->session->account->record_bytes -= sizeof *record;
        pool_give(&node->mailbox.pool, record, sizeof *record);
    }
}

void session_close(struct memory_node *node, struct session *session)
{
    for (size_t index = 0; index < CHAIN_SLOTS; index++)
        empty_slot(node, &session->slots[index]);
    map_remove(&session->account->sessions, &node->mailbox.pool, session->id, session);
    list_remove(&session->use_link);
    pool_give(&node->mailbox.pool, session, sizeof *session);
}

bool session_admit(struct memory_node *node, struct session *session,
                   const struct chain_header *header)
{
    struct slot *slot = &session->slots[header->slot];
    if (header->sequence > slot->sequence) {
        empty_slot(node, slot);
        slot->sequence = header->sequence;
    }
    return header->sequence == slot->sequence;
}

struct record *record_find(const struct session *session, const struct chain_header *header)
{
    struct record *record = session->slots[header->slot].records;
    while (record && record->first_step != header->next_step)
        record = record->next;
    return record;
}

struct record *record_new(struct memory_node *node, struct session *session,
                          const struct chain_header *header)
{
    struct slot *slot = &session->slots[header->slot];
    struct record *record = pool_take(&node->mailbox.pool, sizeof *record);
    if (!record)
        return NULL;
    *record =
        (struct record){.next = slot->records, .session = session, .first_step = header->next_step};
    slot->records = record;
    session->account->record_bytes += sizeof *record;
    return record;
}

/* Only a retry needs a record's parcel, so those go first, and the mark that it ran stays. */
void records_make_room(struct memory_node *node, const struct session *spared)
{
    struct account *account = spared->account;
    while (account->record_bytes > node->setup.tenant_room_bytes) {
        if (!list_is_empty(&account->kept)) {
            node->counters.records_shed++;
            record_set_parcel(node, CONTAINER_OF(account->kept.next, struct record, kept_link),
                              NULL);
        } else if (account->sessions_by_use.next != &spared->use_link) {
            evict_oldest(node, account);
        } else {
            return;
        }
    }
}
