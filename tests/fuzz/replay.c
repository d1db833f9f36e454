/* Stands in for libFuzzer: runs each seed whole, and cut short at several lengths. */
#include "fuzz.h"

#include <stdlib.h>

static void replay(const void *bytes, size_t length)
{
    for (size_t quarters = 1; quarters <= 4; quarters++) {
        size_t kept = length * quarters / 4;
        void *copy = fuzz_copy(bytes, kept);
        fuzz_one(reader_over(copy, kept));
        free(copy);
    }
}

int main(void)
{
    fuzz_seeds(replay);
    return 0;
}
