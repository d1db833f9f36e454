#include "cli/perf/pattern.h"

#include <endian.h>
#include <string.h>

#include "base/basics.h"

/* Odd, so that the words of one message never repeat. */
#define WORD_STEP UINT64_C(0x9e3779b97f4a7c15)

uint64_t pattern_digest(uint64_t number)
{
    return scramble((number + 1) * WORD_STEP);
}

void pattern_fill(unsigned char *message, size_t length, uint64_t number)
{
    uint64_t word = pattern_digest(number);
    size_t at = 0;
    for (; length - at >= sizeof word; at += sizeof word, word += WORD_STEP)
        memcpy(message + at, &(uint64_t){htole64(word)}, sizeof word);
    memcpy(message + at, &(uint64_t){htole64(word)}, length - at);
}

bool pattern_matches(const unsigned char *message, size_t length, uint64_t number)
{
    uint64_t word = pattern_digest(number), difference = 0;
    size_t at = 0;
    for (; length - at >= sizeof word; at += sizeof word, word += WORD_STEP) {
        uint64_t found;
        memcpy(&found, message + at, sizeof found);
        difference |= le64toh(found) ^ word;
    }
    return difference == 0 && memcmp(message + at, &(uint64_t){htole64(word)}, length - at) == 0;
}
