#include "memory/protocol/chain_message.h"

#include "wire/checksum.h"
#include "wire/cursor.h"

enum { OPERAND_OFFSET = 32 };

static bool read_header(struct reader *reader, struct chain_header *header)
{
    header->state = read_u8(reader);
    header->flags = read_u8(reader);
    header->node_count = read_u8(reader);
    header->step_count = read_u8(reader);
    header->next_step = read_u8(reader);
    header->failed_step = read_u8(reader);
    header->slot = read_u16(reader);
    header->sequence = read_u64(reader);
    header->slice_offset = read_u64(reader);
    header->slice_length = read_u32(reader);
    header->status = -(int)read_u16(reader);
    read_u16(reader);
    bool is_done = header->state == CHAIN_DONE;
    bool has_status = header->state == CHAIN_FAILED || header->state == CHAIN_LOST;
    return header->state >= CHAIN_GOING && header->state <= CHAIN_LOST &&
           header->slot < CHAIN_SLOTS && header->step_count <= SLEET_MAX_STEPS &&
           header->node_count <= header->step_count && header->failed_step < header->step_count &&
           (is_done ? header->next_step == header->step_count
                    : header->next_step < header->step_count) &&
           has_status == (header->status != SLEET_OK);
}

void chain_write_header(uint8_t *bytes, const struct chain_header *header)
{
    struct writer writer = writer_over(bytes, CHAIN_HEADER_BYTES);
    write_u8(&writer, header->state);
    write_u8(&writer, header->flags);
    write_u8(&writer, header->node_count);
    write_u8(&writer, header->step_count);
    write_u8(&writer, header->next_step);
    write_u8(&writer, header->failed_step);
    write_u16(&writer, header->slot);
    write_u64(&writer, header->sequence);
    write_u64(&writer, header->slice_offset);
    write_u32(&writer, header->slice_length);
    write_u16(&writer, (uint16_t)-header->status);
    write_zeros_to_end(&writer);
}

static void read_step(struct reader *reader, struct chain_step *step)
{
    step->node = read_u8(reader);
    step->instruction = read_u8(reader);
    step->function = read_u8(reader);
    step->type = read_u8(reader);
    step->plugin = read_u32(reader);
    step->key = read_u64(reader);
    step->offset = read_u64(reader);
    step->length = read_u64(reader);
    step->operand = read_u64(reader);
    step->comparand = read_u64(reader);
}

static void write_step(struct writer *writer, const struct chain_step *step)
{
    write_u8(writer, step->node);
    write_u8(writer, step->instruction);
    write_u8(writer, step->function);
    write_u8(writer, step->type);
    write_u32(writer, step->plugin);
    write_u64(writer, step->key);
    write_u64(writer, step->offset);
    write_u64(writer, step->length);
    write_u64(writer, step->operand);
    write_u64(writer, step->comparand);
}

bool chain_read(const uint8_t *bytes, size_t length, struct chain_message *message)
{
    struct reader reader = reader_over(bytes, length);
    const struct chain_header *header = &message->header;
    if (!read_header(&reader, &message->header))
        return false;
    for (size_t index = 0; index < header->node_count; index++) {
        message->nodes[index].session = read_u64(&reader);
        read_bytes(&reader, message->nodes[index].name.bytes, SLEET_NAME_BYTES);
    }
    for (size_t index = 0; index < header->step_count; index++) {
        read_step(&reader, &message->steps[index]);
        if (message->steps[index].node >= header->node_count)
            return false;
    }
    message->payload_length = reader_left(&reader);
    return !reader.failed && message->payload_length <= SLEET_MAX_PAYLOAD_BYTES;
}

void chain_write(uint8_t *bytes, const struct chain_header *header, const struct chain_node *nodes,
                 const struct chain_step *steps)
{
    chain_write_header(bytes, header);
    struct writer writer =
        writer_over(bytes + CHAIN_HEADER_BYTES, chain_payload_offset(header) - CHAIN_HEADER_BYTES);
    for (size_t index = 0; index < header->node_count; index++) {
        write_u64(&writer, nodes[index].session);
        write_bytes(&writer, nodes[index].name.bytes, SLEET_NAME_BYTES);
    }
    for (size_t index = 0; index < header->step_count; index++)
        write_step(&writer, &steps[index]);
}

void chain_write_value(uint8_t *bytes, const struct chain_header *header, size_t step,
                       uint64_t value)
{
    size_t offset = chain_payload_offset(header) - (header->step_count - step) * CHAIN_STEP_BYTES;
    struct writer writer = writer_over(bytes + offset + OPERAND_OFFSET, sizeof value);
    write_u64(&writer, value);
}

uint32_t plugin_code(const char *name)
{
    return crc32c((const uint8_t *)name, strlen(name));
}

bool failure_is_a_break(int status)
{
    return status == SLEET_ERROR_PEER_RESET || status == SLEET_ERROR_PEER_CLOSED;
}

/* A key can be revoked, or change with a restart, under a connection that has carried the message.
 */
bool failure_is_certain(int status)
{
    return status != SLEET_ERROR_PEER_SILENT && status != SLEET_ERROR_WRONG_KEY &&
           !failure_is_a_break(status);
}
