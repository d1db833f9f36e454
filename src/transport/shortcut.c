/* The life of shortcuts, and which of them a poll looks at. */
#include "transport/shortcut.h"

#include "transport/connection.h"
#include "transport/connection_id.h"

/* A reply would say how far we have read at no cost, so the report waits this long for one. */
static const uint64_t REPORT_DELAY_NS = 4 * MICROSECOND;

/* After this long unused, a shortcut costs a poll nothing. */
static const uint64_t WATCH_NS = 100 * MICROSECOND;

/* Bytes in shared memory are not metered. */
static bool may_have_shortcut(const struct connection *connection)
{
    return connection->state == CONNECTION_OPEN && !connection->shortcut &&
           connection->member.share->limit_rate == 0;
}

void shortcut_offer(struct connection *connection)
{
    struct shortcut_set *set = connection->transport->shortcuts;
    if (set && may_have_shortcut(connection))
        set->driver->offer(set, connection->contact->identity.endpoint_id, connection->local_id,
                           connection->remote_id);
}

bool contact_has_shortcut(const struct contact *contact)
{
    return contact_is_open(contact) && contact->connection->shortcut &&
           shortcut_is_usable(contact->connection->shortcut);
}

static void watch(struct shortcut_set *set, struct shortcut *shortcut)
{
    if (!shortcut || list_is_linked(&shortcut->watch_link))
        return;
    list_append(&set->watched, &shortcut->watch_link);
    shortcut->active_ns = connection_now_ns(shortcut->connection);
    atomic_store_explicit(&shortcut->inbound->reader_state, READER_WATCHING, memory_order_release);
}

/* False if work came meanwhile. */
KEPT_APART static bool stop_watching(struct shortcut *shortcut)
{
    shortcut_report(shortcut);
    atomic_store(&shortcut->inbound->reader_state, READER_AWAY);
    if (shortcut_has_work(shortcut)) {
        atomic_store_explicit(&shortcut->inbound->reader_state, READER_WATCHING,
                              memory_order_relaxed);
        return false;
    }
    list_remove(&shortcut->watch_link);
    return true;
}

bool shortcut_attach(struct transport *transport, struct shortcut *shortcut, uint64_t endpoint_id,
                     uint64_t local_id)
{
    struct connection *connection =
        map_get(&transport->connections_by_local_id, connection_id_key(local_id));
    if (!connection || connection->local_id != local_id ||
        connection->contact->identity.endpoint_id != endpoint_id || !may_have_shortcut(connection))
        return false;
    connection->shortcut = shortcut;
    shortcut->connection = connection;
    list_init(&shortcut->watch_link);
    list_init(&shortcut->unconsumed);
    for (size_t priority = 0; priority < PRIORITY_COUNT; priority++)
        list_init(&shortcut->queues[priority]);
    transport->shortcuts->attached[shortcut->slot] = shortcut;
    transport->shortcuts->count++;
    transport->shortcuts->last_word =
        (uint32_t)max_u64(transport->shortcuts->last_word, shortcut->slot / 64);
    watch(transport->shortcuts, shortcut);
    return true;
}

KEPT_APART void shortcut_detach(struct shortcut *shortcut)
{
    struct shortcut_set *set = shortcut->connection->transport->shortcuts;
    shortcut_report(shortcut);
    if (shortcut->connection->transport->closing)
        atomic_store(&shortcut->inbound->reader_state, READER_CLOSED);
    shortcut->connection->shortcut = NULL;
    list_remove(&shortcut->watch_link);
    set->attached[shortcut->slot] = NULL;
    set->count--;
    set->driver->release(set, shortcut);
}

void shortcut_hang_up(struct shortcut *shortcut)
{
    /* The peer could not take it up, and neither side has used it. */
    if (!shortcut_is_usable(shortcut)) {
        shortcut_detach(shortcut);
        return;
    }
    bool broken = false;
    shortcut_read(shortcut, &broken);
    bool closed = atomic_load(&shortcut->outbound->reader_state) == READER_CLOSED;
    connection_end(shortcut->connection, closed ? SLEET_ERROR_PEER_CLOSED : SLEET_ERROR_PEER_RESET);
}

/* What a record says of our own messages is acted on in the next poll, off the way to the reply. */
static bool serve(struct shortcut *shortcut, uint64_t now_ns)
{
    struct connection *connection = shortcut->connection;
    bool heard = shortcut_reap(shortcut);
    bool broken = false;
    heard |= shortcut_read(shortcut, &broken);
    if (broken) {
        connection->transport->counters->dropped_malformed++;
        connection_end(connection, SLEET_ERROR_PEER_RESET);
        return true;
    }
    if (shortcut_write(shortcut) || heard) {
        shortcut->active_ns = now_ns;
        connection->receiver.heard_ns = now_ns;
        connection->recovery.silence_ns = 0;
        connection_close_if_delivered(connection);
        return true;
    }
    if (now_ns - shortcut->active_ns > WATCH_NS)
        stop_watching(shortcut);
    else if (now_ns - shortcut->active_ns > REPORT_DELAY_NS)
        shortcut_report(shortcut);
    return false;
}

static bool is_called(const struct shortcut_set *set)
{
    uint64_t called = atomic_load(&set->board->called[0]);
    for (size_t word = set->last_word; word > 0; word--)
        called |= atomic_load(&set->board->called[word]);
    return called;
}

KEPT_APART static void answer_calls(struct shortcut_set *set)
{
    for (size_t word = 0; word < BOARD_WORDS; word++)
        if (atomic_load(&set->board->called[word]))
            FOR_EACH_BIT (index, atomic_exchange(&set->board->called[word], 0))
                watch(set, set->attached[word * 64 + index]);
}

bool shortcuts_serve(struct transport *transport)
{
    struct shortcut_set *set = transport->shortcuts;
    if (is_called(set))
        answer_calls(set);
    bool any = false;
    LIST_FOR_EACH (link, &set->watched)
        any |= serve(CONTAINER_OF(link, struct shortcut, watch_link), transport->now_ns);
    return any;
}

bool shortcuts_arm(struct shortcut_set *set)
{
    if (!set->count)
        return true;
    LIST_FOR_EACH (link, &set->watched)
        if (!stop_watching(CONTAINER_OF(link, struct shortcut, watch_link)))
            return false;
    atomic_store(&set->board->sleeping, 1);
    if (!is_called(set))
        return true;
    answer_calls(set);
    return list_is_empty(&set->watched);
}
