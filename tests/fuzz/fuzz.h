/* What every fuzzer shares. Each defines fuzz_one() and fuzz_seeds(). */
#pragma once

#include "wire/cursor.h"

#define CHECK(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))

/* The input is in a block of its exact size. Reading past its end gives zeros. */
void fuzz_one(struct reader input);

/* Calls `take` with each input from which the search starts. */
typedef void seed_taker(const void *bytes, size_t length);
void fuzz_seeds(seed_taker *take);

_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* In a block of that exact size, so that the sanitizer sees any overrun. The caller frees it. */
void *fuzz_copy(const void *bytes, size_t length);

/* For a fuzzer of several parsers, which the input's first byte chooses among. */
void fuzz_take_tagged(seed_taker *take, uint8_t tag, const void *bytes, size_t length);

/* While it is set, looking up a host that is not a number is a failure. */
extern bool fuzz_forbids_names;
