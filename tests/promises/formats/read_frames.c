/* The frames of a packet, and the messages in them. */
#include "formats.h"

#include "wire/message.h"

enum { SHOWN_BYTES = 26 };

static void mean_request(const struct message_header *header, const char *name)
{
    mean("  %s %" PRIu64 " of %" PRIu64 " bytes at %" PRIu64 " in region %" PRIu64, name,
         header->number, header->length, header->offset, header->tag);
    if (header->kind == MESSAGE_ATOMIC)
        mean("  function %u, type %u%s", header->function, header->type,
             header->flags & MESSAGE_FETCHING ? ", fetching" : "");
}

static void mean_message(const struct message_header *header)
{
    static const char *const KINDS[] = {
        [MESSAGE_PULL] = "pull",   [MESSAGE_CREDIT] = "credit", [MESSAGE_WANT] = "want",
        [MESSAGE_WRITE] = "write", [MESSAGE_READ] = "read",     [MESSAGE_ATOMIC] = "atomic"};
    switch (header->kind) {
    case MESSAGE_TAGGED:
        mean("  message %" PRIu64 " on channel %u, tag %" PRIu64 ", data %" PRIu64 ", %" PRIu64
             " bytes, %u eager%s%s",
             header->number, header->flags & MESSAGE_CHANNEL_MASK, header->tag, header->data,
             header->length, header->eager_bytes,
             header->flags & MESSAGE_ORDERED ? ", ordered" : "",
             header->flags & MESSAGE_AWAITS_MATCH ? ", awaits its match" : "");
        break;
    case MESSAGE_BODY:
        mean("  body of %" PRIu64, header->number);
        break;
    case MESSAGE_WRITE:
    case MESSAGE_READ:
    case MESSAGE_ATOMIC:
        mean_request(header, KINDS[header->kind]);
        break;
    case MESSAGE_RESULT:
        mean("  result of %" PRIu64 ": status %d", header->number, status_of(header->outcome));
        break;
    default:
        mean("  %s %" PRIu64 ": %" PRIu64 " bytes", NAME_OF(KINDS, header->kind), header->number,
             header->length);
    }
}

static void read_piece(struct reader *frames, uint8_t type)
{
    struct piece_frame piece = piece_frame_read(frames, type);
    struct message_header header;
    REQUIRE(!frames->failed && message_header_read(&piece, &header));
    mean("piece with sequence %" PRIu64 ": %zu bytes at %" PRIu64 ", '%.*s'", piece.sequence,
         piece.length, piece.offset, (int)min_u64(piece.length, SHOWN_BYTES), piece.payload);
    mean_message(&header);
    uint8_t again[MAX_MESSAGE_HEADER_BYTES];
    mean_rewritten((struct sample){piece.header, piece.header_bytes}, again,
                   message_header_write(again, &header));
}

static void read_acknowledgement(struct reader *frames)
{
    struct ack_frame ack;
    REQUIRE(ack_frame_read(frames, &ack));
    mean("acknowledgement at %" PRIu64 ", credit %u; %u marked, %u duplicates, %u socket drops",
         ack.sent_ns, ack.flight_credit_bytes, ack.totals.marked, ack.totals.duplicates,
         ack.totals.socket_drops);
    for (size_t index = 0; index < ack.sample_count; index++)
        mean("  packet %u was held %u ns", ack.samples[index].number, ack.samples[index].held_ns);
    for (size_t index = 0; index < ack.range_count; index++) {
        struct ack_range range = ack_range_read(&ack.ranges);
        mean("  %u arrived from %u on", range.count, range.first);
    }
}

void read_frames(struct reader *frames)
{
    while (reader_left(frames)) {
        uint8_t type = read_u8(frames);
        if (type == FRAME_PIECE || type == FRAME_PIECE_AT_OFFSET)
            read_piece(frames, type);
        else if (type == FRAME_ACK)
            read_acknowledgement(frames);
        else if (type == FRAME_PROBE)
            mean("probe, acknowledged below %u", read_u32(frames));
        else if (type == FRAME_CLOSE)
            mean("close, arrived below %" PRIu64, read_u48(frames));
        else
            mean("UNKNOWN frame %u", type);
    }
    REQUIRE(!frames->failed);
}
