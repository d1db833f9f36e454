/* libFuzzer's entry points. It leaves arguments that start with "--" to us. */
#include "fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define SEEDS_FLAG "--seeds="

static const char *seed_folder;

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: false: %s\n", file, line, condition);
    abort();
}

void *fuzz_copy(const void *bytes, size_t length)
{
    void *copy = malloc(length); /* NOLINT(clang-analyzer-optin.portability.UnixAPI) */
    CHECK(copy);
    return length ? memcpy(copy, bytes, length) : copy;
}

void fuzz_take_tagged(seed_taker *take, uint8_t tag, const void *bytes, size_t length)
{
    uint8_t seed[4096] = {tag};
    CHECK(length < sizeof seed);
    memcpy(seed + 1, bytes, length);
    take(seed, 1 + length);
}

static void write_seed(const void *bytes, size_t length)
{
    static unsigned count;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%u", seed_folder, count++);
    FILE *file = fopen(path, "we");
    CHECK(file);
    CHECK(fwrite(bytes, 1, length, file) == length);
    CHECK(fclose(file) == 0);
}

/* NOLINTBEGIN(readability-identifier-naming) */
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    if (*count > 1 && strncmp((*arguments)[1], SEEDS_FLAG, strlen(SEEDS_FLAG)) == 0) {
        seed_folder = (*arguments)[1] + strlen(SEEDS_FLAG);
        fuzz_seeds(write_seed);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzz_one(reader_over(bytes, length));
    return 0;
}
/* NOLINTEND(readability-identifier-naming) */
