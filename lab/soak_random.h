/* Seeded numbers for the programs of lab/soak. */
#pragma once

#include "../src/base/basics.h"

static inline uint64_t draw(uint64_t *state)
{
    return scramble(++*state);
}

/* From 1 to 2 ^ most_bits, and as likely to be small as large. */
static inline size_t draw_count(uint64_t *state, unsigned most_bits)
{
    uint64_t most = bit(draw(state) % (most_bits + 1));
    return 1 + draw(state) % most;
}
