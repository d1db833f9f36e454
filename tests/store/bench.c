#include "bench.h"

#include <inttypes.h>
#include <stdio.h>

static int region_register(void *owner, const struct sleet_region *region, uint64_t *key)
{
    struct bench *bench = owner;
    if (bench->refusal)
        return bench->refusal;
    bench->last = *region;
    bench->registered++;
    *key = region->flags & SLEET_REGION_GIVEN_KEY ? region->key : draw(&bench->key_seed);
    return SLEET_OK;
}

static int region_deregister(void *owner, uint64_t key)
{
    (void)key;
    ((struct bench *)owner)->registered--;
    return SLEET_OK;
}

/* Every start draws the same keys, which is the worst case for a store that has some already. */
int bench_try_open(struct bench *bench, const char *path, uint64_t capacity_bytes)
{
    static const struct conduit_calls CALLS = {.region_register = region_register,
                                               .region_deregister = region_deregister};
    static uint64_t starts;
    *bench = (struct bench){0};
    struct store_setup setup = {capacity_bytes, path, ++starts};
    int status = store_open(&setup, (struct conduit){&CALLS, bench}, &bench->store, &bench->error);
    if (status == SLEET_OK) {
        assert_int_equal(store_attach(bench->store, BLUE, BLUE_KEY_ID, capacity_bytes), SLEET_OK);
        assert_int_equal(store_attach(bench->store, RED, RED_KEY_ID, capacity_bytes), SLEET_OK);
    }
    return status;
}

void bench_open(struct bench *bench, const char *path, uint64_t capacity_bytes)
{
    if (bench_try_open(bench, path, capacity_bytes) != SLEET_OK)
        fail_msg("%s", bench->error.reason);
}

void assert_filled(const struct stored_region *region, int byte)
{
    REQUIRE(region);
    assert_true(!region->length || (region->bytes[0] == byte &&
                                    !memcmp(region->bytes, region->bytes + 1, region->length - 1)));
}

uint64_t bench_allocate(struct bench *bench, sleet_tenant tenant, const char *name, uint64_t length)
{
    const struct stored_region *region;
    REQUIRE(store_allocate(bench->store, tenant, name, length, &region) == SLEET_OK);
    assert_filled(region, 0);
    memset(region->bytes, name[0], length);
    return region->key;
}

int bench_try_allocate(struct bench *bench, sleet_tenant tenant, const char *name, uint64_t length)
{
    const struct stored_region *region;
    return store_allocate(bench->store, tenant, name, length, &region);
}

struct listing bench_list(const struct bench *bench, sleet_tenant tenant)
{
    struct listing listing = {""};
    for (const struct stored_region *region = store_seek(bench->store, tenant, "", false); region;
         region = store_seek(bench->store, tenant, region->name, true)) {
        size_t used = strlen(listing.text);
        snprintf(listing.text + used, sizeof listing.text - used, "%s:%" PRIu64 " ", region->name,
                 region->length);
    }
    return listing;
}

/* With a path, it writes a sample of today's format there. */
int main(int argc, char **argv)
{
    return argc > 1 ? write_sample(argv[1]) : test_rules() + test_files();
}
