/* The bytes that messages, writes and regions are made of, and the buffers that hold them. */
#include "chaos.h"

#include <stdlib.h>

enum {
    STRIDE_BYTES = 61,
    MOST_WINDOWS = MOST_MESSAGES + MOST_ACCESSES + MOST_REGIONS,
    CONTENT_WORDS = (MOST_MESSAGE_BYTES + MEBIBYTE + MOST_WINDOWS * STRIDE_BYTES) / 8,
};

static uint64_t content[CONTENT_WORDS];

__attribute__((constructor)) static void make_content(void)
{
    for (size_t index = 0; index < CONTENT_WORDS; index++)
        content[index] = scramble(index + 1);
}

const uint8_t *content_at(size_t index)
{
    return (const uint8_t *)content + index * STRIDE_BYTES;
}

uint8_t *allocate(const struct world *world, size_t bytes)
{
    uint8_t *memory = malloc(max_u64(bytes, 1));
    REQUIRE(world, memory, "the checker is out of memory");
    return memory;
}

bool is_unwritten(const uint8_t *bytes, size_t length)
{
    return !length || (bytes[0] == UNWRITTEN && memcmp(bytes, bytes + 1, length - 1) == 0);
}
