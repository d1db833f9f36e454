#include "transport/gate.h"

#include "transport/connection.h"
#include "transport/connection_id.h"

/* A rate may be used this far in advance. */
static const uint64_t BURST_NS = 100 * MILLISECOND;

/* Sending costs more than all else that a keyless packet causes, and this is a tenth of a core. */
static const uint64_t UNSEALED_ANSWER_INTERVAL_NS = 50 * MICROSECOND;

static void charge(uint64_t *next_ns, uint64_t now_ns, uint64_t interval_ns)
{
    *next_ns = max_u64(*next_ns, now_ns) + interval_ns;
}

static bool take_turn(uint64_t *next_ns, uint64_t now_ns, uint64_t interval_ns)
{
    if (*next_ns >= now_ns + BURST_NS)
        return false;
    charge(next_ns, now_ns, interval_ns);
    return true;
}

struct reply *gate_queue_reply(struct transport *transport, const struct arrival *arrival,
                               enum standing standing)
{
    static const uint32_t ROOM[] = {[STANDING_NONE] = MAX_QUEUED_REPLIES / 4,
                                    [STANDING_KEY] = MAX_QUEUED_REPLIES * 3 / 4,
                                    [STANDING_ADDRESS] = MAX_QUEUED_REPLIES};
    struct keyring *keyring = transport->keyring;
    if (keyring && transport->reply_count >= ROOM[standing])
        return NULL;
    if (keyring && standing == STANDING_NONE &&
        !take_turn(&keyring->next_unsealed_answer_ns, transport->now_ns,
                   UNSEALED_ANSWER_INTERVAL_NS))
        return NULL;
    return transport_queue_reply(transport, arrival);
}

/* The last eighth of the room is shared out evenly, so that no tenant can take all of it. */
bool gate_has_room_for(const struct transport *transport, const struct tenant *tenant)
{
    const struct keyring *keyring = transport->keyring;
    uint64_t tenants = (keyring ? keyring->tenants_by_number.count : 0) + !transport->needs_key;
    if (!keyring || tenants < 2)
        return true;
    uint64_t all = transport->connections_by_local_id.count;
    uint64_t own = tenant ? tenant->session_count : all - keyring->session_count;
    uint64_t reserve = transport->config->max_peers / 8;
    return all + reserve < transport->config->max_peers || own * tenants < reserve;
}

/* Each tenant is sure of an equal part of the rate, and may have what the others leave. */
bool gate_allows_handshake(struct transport *transport, struct tenant *tenant)
{
    struct keyring *keyring = transport->keyring;
    uint64_t interval_ns = SECOND / transport->config->handshakes_per_second;
    if (!take_turn(&tenant->next_handshake_ns, transport->now_ns,
                   interval_ns * keyring->tenants_by_number.count))
        return take_turn(&keyring->next_handshake_ns, transport->now_ns, interval_ns);
    charge(&keyring->next_handshake_ns, transport->now_ns, interval_ns);
    return true;
}

static size_t departure_slot(const struct transport *transport, uint64_t remote_id)
{
    return scramble(connection_id_key(remote_id) ^ transport->map_seed) % DEPARTURE_SLOTS;
}

void gate_note_departure(struct transport *transport, uint64_t remote_id)
{
    transport->keyring->departures_ns[departure_slot(transport, remote_id)] = transport->now_ns;
}

uint64_t gate_departure_ns(const struct transport *transport, uint64_t remote_id)
{
    return transport->keyring->departures_ns[departure_slot(transport, remote_id)];
}
