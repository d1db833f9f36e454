/* A store on a conduit that only keeps track of regions, in a temporary folder. */
#pragma once

#include "memory/store/store.h"
#include "testing.h"

enum { BLUE = 3, RED = 4, BLUE_KEY_ID = 0xb1, RED_KEY_ID = 0x4ed, UNIT = STORE_UNIT_BYTES };

struct bench {
    struct store *store;
    struct sleet_error error;
    uint64_t key_seed;
    size_t registered;
    struct sleet_region last; /* that was registered */
    int refusal;              /* for the next registration */
};

/* Attaches BLUE and RED, with all the capacity as their quota. */
int bench_try_open(struct bench *bench, const char *path, uint64_t capacity_bytes);
void bench_open(struct bench *bench, const char *path, uint64_t capacity_bytes);

/* Checks that it reads as zeros, then fills it with the name's first letter. Returns its key. */
uint64_t bench_allocate(struct bench *bench, sleet_tenant tenant, const char *name,
                        uint64_t length);
int bench_try_allocate(struct bench *bench, sleet_tenant tenant, const char *name, uint64_t length);

/* "NAME:LENGTH " for each region, in order. */
struct listing {
    char text[4096];
};
struct listing bench_list(const struct bench *bench, sleet_tenant tenant);

void assert_filled(const struct stored_region *region, int byte);

/* ---- disk.c: this program's own pwritev2(), fallocate(), ftruncate() and msync() ---- */

enum { IMAGE_BYTES = 1 << 20 };

struct image {
    uint8_t bytes[IMAGE_BYTES];
    size_t length;
};

/* What a power cut does to changes that nobody has waited for. */
enum cut { CUT_FORGETS, CUT_TEARS, CUT_KINDS };

struct disk {
    /* If set, is shown all that the disk could hold at each moment of a change. */
    void (*crash)(const struct image *image);
    const char *path;
    const uint8_t *mapping;
    struct image durable[CUT_KINDS];
    int claim_failure, write_failure, sync_failure; /* each an errno, or 0 */
};

extern struct disk disk;

/* Takes the file as it is now to be durable. */
void disk_watch(const char *path, const uint8_t *mapping, void (*crash)(const struct image *image));
void disk_cut_power(void);

void image_read(struct image *image, const char *path);
void image_write(const struct image *image, const char *path);

/* Each runs a group of tests, and returns how many failed. */
int test_rules(void);
int test_files(void);
int write_sample(const char *path);
