/* The record of packets in flight: a ring by packet number, threaded with a list for each path. */
#include "transport/connection.h"

enum { FIRST_CAPACITY = 8 };

KEPT_APART static bool grow(struct connection *connection)
{
    struct flight *flight = &connection->flight;
    if (flight->capacity == MAX_PACKETS_OUTSTANDING)
        return false;
    struct pool *pool = connection->transport->pool;
    struct flight larger = *flight;
    larger.capacity = flight->capacity ? flight->capacity * 8 : FIRST_CAPACITY;
    larger.ring = pool_take(pool, larger.capacity * sizeof *larger.ring);
    if (!larger.ring)
        return false;
    for (uint64_t number = flight->floor; number < flight->next_number; number++)
        *flight_at(&larger, number) = *flight_at(flight, number);
    pool_give(pool, flight->ring, flight->capacity * sizeof *flight->ring);
    *flight = larger;
    return true;
}

bool flight_reserve(struct connection *connection)
{
    const struct flight *flight = &connection->flight;
    return flight->next_number - flight->floor < flight->capacity || grow(connection);
}

void flight_record(struct connection *connection, const struct sent_packet *packet)
{
    struct flight *flight = &connection->flight;
    uint64_t number = flight->next_number++;
    if (!packet) {
        if (number == flight->floor)
            flight_advance_floor(connection);
        else
            *flight_at(flight, number) = (struct sent_packet){0};
        return;
    }
    struct sent_packet *entry = flight_at(flight, number);
    /* Field by field, since a wide load of fields that were only just stored stalls. */
    *entry = (struct sent_packet){.sent_ns = packet->sent_ns,
                                  .pieces = packet->pieces,
                                  .bytes = packet->bytes,
                                  .path = packet->path,
                                  .in_flight = true,
                                  .probes_path = packet->probes_path};
    if (!packet->probes_path)
        flight->bytes += packet->bytes;
    struct path *path = &connection->paths.all[packet->path];
    if (flight->busy_paths & bit(packet->path)) {
        flight_at(flight, path->last_in_flight)->next_on_path = (uint32_t)number;
    } else {
        flight->busy_paths |= bit(packet->path);
        path->first_in_flight = (uint16_t)number;
        /* Keeps them near enough to compare in 32 bits, however long the path lay unused. */
        path->largest_acked = (uint32_t)number - 1;
        path->largest_full_acked = (uint32_t)number - 1;
    }
    path->last_in_flight = (uint16_t)number;
}

void flight_resolve(struct connection *connection, struct sent_packet *packet,
                    struct sent_packet *previous)
{
    struct flight *flight = &connection->flight;
    struct path *path = &connection->paths.all[packet->path];
    bool is_last = packet == flight_at(flight, path->last_in_flight);
    if (!previous && is_last)
        flight->busy_paths &= ~bit(packet->path);
    else if (!previous)
        path->first_in_flight = (uint16_t)packet->next_on_path;
    else if (is_last)
        path->last_in_flight = (uint16_t)(previous->next_on_path -
                                          ((size_t)(packet - previous) & (flight->capacity - 1)));
    else
        previous->next_on_path = packet->next_on_path;
    if (!packet->probes_path)
        flight->bytes -= packet->bytes;
    packet->in_flight = false;
    packet->pieces = NULL;
}

void flight_advance_floor(struct connection *connection)
{
    struct flight *flight = &connection->flight;
    if (flight->busy_paths) {
        while (flight->floor < flight->next_number && !flight_at(flight, flight->floor)->in_flight)
            flight->floor++;
        if (flight->floor < flight->next_number)
            return;
    }
    pool_give(connection->transport->pool, flight->ring, flight->capacity * sizeof *flight->ring);
    *flight = (struct flight){.floor = flight->next_number, .next_number = flight->next_number};
}
