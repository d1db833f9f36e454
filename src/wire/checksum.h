/* Packet protection without a key: a CRC-32C trailer. UDP's own checksum is 16 bits, optional, and
 * computed anew by devices on the way, so it misses too much. */
#pragma once

#include "base/basics.h"

enum { CHECKSUM_BYTES = 4 };

uint32_t crc32c(const uint8_t *bytes, size_t length);

/* The same without special instructions. */
uint32_t crc32c_portable(const uint8_t *bytes, size_t length);

/* From the slowest up. The quickest that the processor has is used. */
enum crc_method { CRC_PORTABLE, CRC_BY_INSTRUCTION, CRC_FOLDED, CRC_METHODS };

/* For tests, while no other thread runs. False if the processor lacks it. */
bool crc32c_choose(enum crc_method method);

/* Appends the trailer to `length` bytes, and returns the new length. */
size_t checksum_seal(uint8_t *packet, size_t length);

/* A stretch of a packet that is still to be copied in. */
struct late_copy {
    uint8_t *destination;
    const uint8_t *source;
    size_t length; /* 0 for none */
};

/* The same, but makes the copy in the same pass, where it costs next to nothing. */
size_t checksum_seal_copying(uint8_t *packet, size_t length, const struct late_copy *copy);

/* `length` includes the trailer. */
bool checksum_is_right(const uint8_t *packet, size_t length);
