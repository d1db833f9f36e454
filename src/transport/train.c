/* The middle of a burst of one long message: full packets of one piece each, with nothing to decide
 * between them. Nearly all bulk data goes this way, at half the cost of the general one. */
#include "transport/encryption.h"

enum { MOST_HEAD_BYTES = PACKET_HEADER_BYTES + PIECE_FRAME_BYTES + PIECE_OFFSET_BYTES + UINT8_MAX };

/* Returns what is left to copy. */
static struct late_copy write_head(const struct connection *connection, uint8_t *packet,
                                   const struct sent_packet *record)
{
    const struct piece *piece = record->pieces;
    const struct transport_message *message = piece->message;
    const struct flight *flight = &connection->flight;
    /* Of a fixed size, so that the compiler can drop the bounds checks. */
    struct writer head = writer_over(packet, MOST_HEAD_BYTES);
    packet_header_write(&head,
                        &(struct packet_header){
                            .connection_id = connection->remote_id,
                            .number = (uint32_t)flight->next_number,
                            .floor_distance = (uint16_t)(flight->next_number - flight->floor),
                            .length = record->bytes,
                            .path = record->path,
                            .urgency = URGENCY_LAZY,
                            .backlog = true,
                            .encrypted = connection->encrypted,
                        });
    piece_frame_write_head(&head, &(struct piece_frame){
                                      .sequence = piece->sequence,
                                      .offset = piece->offset,
                                      .header = message->header,
                                      .header_bytes = message->header_bytes,
                                      .length = piece->length,
                                  });
    return (struct late_copy){head.at, message->payload + piece->offset, piece->length};
}

FLATTENED uint64_t train_add(struct connection *connection, struct burst *burst, uint8_t path,
                             uint64_t most)
{
    struct list *queue =
        most && !connection->sender.first_resend ? queue_next(&connection->sender, false) : NULL;
    const struct transport_message *message = queue ? queue_first(queue) : NULL;
    if (!message || !message->sent_bytes)
        return 0;
    size_t sealed_bytes = burst->packet_bytes - connection_trailer_bytes(connection);
    uint64_t length = sealed_bytes - PACKET_HEADER_BYTES -
                      piece_overhead_bytes(message->header_bytes, message->sent_bytes);
    /* The message's last byte is left for the packet that ends the burst. */
    most = min_u64(most, (message->length - message->sent_bytes - 1) / length);
    struct sent_packet record = {.sent_ns = connection_now_ns(connection),
                                 .bytes = (uint16_t)burst->packet_bytes,
                                 .path = path};
    struct late_copy copies[MAX_BURST_PACKETS];
    uint64_t first_number = connection->flight.next_number;
    uint64_t count = 0;
    for (; count < most && queue_first(queue) == message && flight_reserve(connection); count++) {
        record.pieces = queue_cut(connection, queue, (uint32_t)length);
        if (!record.pieces)
            break;
        copies[count] =
            write_head(connection, burst->bytes + burst->length + count * record.bytes, &record);
        flight_record(connection, &record);
    }
    /* Apart from the above, because reading a header that was only just written stalls. */
    for (uint64_t index = 0; index < count; index++)
        burst->length +=
            connection_seal(connection, first_number + index, burst->bytes + burst->length,
                            sealed_bytes, &copies[index]);
    return count;
}
