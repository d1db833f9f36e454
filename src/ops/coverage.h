/* Whether the pieces of a message cover each of its bytes once, in whatever order they came.
 *
 * Counting bytes is not enough. A peer that sent one part twice and another never would leave what
 * the buffer held before in its message, and a server might send that back to it.
 *
 * Pieces cover [0, length) once just if their starts, with `length`, are the same multiset as their
 * ends, with 0. Each multiset is kept as the product of (secret + offset) modulo a prime. Two that
 * differ are different polynomials in the secret, so a lie of n pieces passes with a chance of
 * about n in 2^61, and a message of any size needs three words. */
#pragma once

#include "base/basics.h"

struct coverage {
    uint64_t starts;
    uint64_t ends;
    uint64_t open_end; /* not yet in `ends`, since it cancels if the next piece starts there */
};

#define NOTHING_COVERED ((struct coverage){.starts = 1, .ends = 1})

/* Offsets are below 2^49, so the sum cannot wrap and the product has at most 123 bits. */
static inline uint64_t coverage_include(uint64_t product, uint64_t secret, uint64_t offset)
{
    const uint64_t prime = (UINT64_C(1) << 61) - 1;
    unsigned __int128 wide = (unsigned __int128)product * ((secret & prime) + offset);
    return (((uint64_t)wide & prime) + (uint64_t)(wide >> 61)) % prime;
}

static inline void coverage_move_to(struct coverage *coverage, uint64_t secret, uint64_t offset)
{
    if (offset == coverage->open_end)
        return;
    coverage->starts = coverage_include(coverage->starts, secret, offset);
    coverage->ends = coverage_include(coverage->ends, secret, coverage->open_end);
    coverage->open_end = offset;
}

/* For a piece that needs no check: the first, if it lies within its message. */
static inline void coverage_note(struct coverage *coverage, uint64_t secret, uint64_t offset,
                                 uint64_t length)
{
    coverage_move_to(coverage, secret, offset);
    coverage->open_end += length;
}

/* Adds `length` bytes at `offset` to a message of `whole_bytes`, of which `missing_bytes` are not
 * there yet. False, with nothing changed, if they are too many, or are the last and leave a gap. */
MUST_CHECK static inline bool coverage_add(struct coverage *coverage, uint64_t secret,
                                           uint64_t offset, uint64_t length, uint64_t missing_bytes,
                                           uint64_t whole_bytes)
{
    if (!length)
        return true;
    if (length > missing_bytes || offset + length > whole_bytes)
        return false;
    struct coverage next = *coverage;
    coverage_note(&next, secret, offset, length);
    if (length == missing_bytes) {
        coverage_move_to(&next, secret, whole_bytes);
        if (next.starts != next.ends)
            return false;
    }
    *coverage = next;
    return true;
}
