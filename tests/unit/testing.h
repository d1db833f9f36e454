/* cmocka, the headers that it needs first, and what the unit tests share. */
#pragma once

#include "base/address.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define CASE(name) static void name(void **state __attribute__((unused)))

/* As assert_true(), but the analyzer can see that a failure goes no further. */
#define REQUIRE(condition)              \
    do {                                \
        if (!(condition)) {             \
            fail_msg("%s", #condition); \
            abort();                    \
        }                               \
    } while (0)

/* The same seed always gives the same numbers. */
static inline uint64_t draw(uint64_t *seed)
{
    return scramble(*seed += UINT64_C(0x9e3779b97f4a7c15));
}

static inline uint64_t draw_below(uint64_t *seed, uint64_t limit)
{
    return draw(seed) % limit;
}

/* ---- bytes.c ---- */

void draw_bytes(uint64_t *seed, uint8_t *bytes, size_t length);

/* Reads pairs of hexadecimal digits, with spaces anywhere between them. Returns the length. */
size_t bytes_from_hex(uint8_t *bytes, const char *hex);
void assert_bytes(const uint8_t *bytes, size_t length, const char *hex);
void assert_contains(const char *text, const char *part);

/* From an IPv4 or IPv6 address in numbers. */
struct host host_from_text(const char *text);
void assert_host(const struct host *host, const char *text);
