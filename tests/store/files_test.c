/* A store with a file: restarts, crashes, damage and a failing disk. */
#include "bench.h"
#include "memory/store/format.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char PATH[] = "memory", COPY[] = "copy";
static const char SAMPLE_BLUE[] = "empty:0 model:5000 w\xc3\xa4rme:3 ", SAMPLE_RED[] = "model:100 ";
static struct image image;

int write_sample(const char *path)
{
    struct bench bench;
    bench_open(&bench, path, MEBIBYTE);
    uint64_t old = bench_allocate(&bench, BLUE, "model", 1);
    uint64_t freed = bench_allocate(&bench, RED, "freed", 1);
    uint64_t next = bench_allocate(&bench, BLUE, "next", 5000);
    assert_int_equal(store_rename(bench.store, BLUE, next, "model", &old), SLEET_OK);
    assert_int_equal(store_free(bench.store, RED, freed), SLEET_OK);
    bench_allocate(&bench, BLUE, "empty", 0);
    bench_allocate(&bench, RED, "model", 100);
    bench_allocate(&bench, BLUE, "w\xc3\xa4rme", 3);
    store_close(bench.store);
    return 0;
}

static void assert_is_sample(const char *path)
{
    struct bench bench;
    bench_open(&bench, path, MEBIBYTE);
    assert_string_equal(bench_list(&bench, BLUE).text, SAMPLE_BLUE);
    assert_string_equal(bench_list(&bench, RED).text, SAMPLE_RED);
    assert_filled(store_find(bench.store, BLUE, UINT64_C(0x06c45d188009454f)), 'n');
    assert_filled(store_seek(bench.store, RED, "model", false), 'm');
    bench_allocate(&bench, RED, "new", 1);
    store_close(bench.store);
}

static struct stat about(const char *path)
{
    struct stat found;
    assert_int_equal(stat(path, &found), 0);
    return found;
}

static void assert_refused(int status, const char *reason)
{
    static struct image after;
    struct bench bench;
    image_write(&image, PATH);
    assert_int_equal(chmod(PATH, 0644), 0);
    assert_int_equal(bench_try_open(&bench, PATH, MEBIBYTE), status);
    assert_contains(bench.error.reason, reason);
    image_read(&after, PATH);
    assert_true(after.length == image.length && !memcmp(after.bytes, image.bytes, image.length));
    assert_int_equal(about(PATH).st_mode & 0777, 0644);
}

CASE(open__reads_the_stored_sample_of_format_1)
{
    image_read(&image, SAMPLES "/format-1.memory");
    image_write(&image, PATH);
    assert_is_sample(PATH);
    assert_int_equal(about(PATH).st_mode & 0777, 0600);
}

CASE(open__keeps_everything_whatever_the_capacity_and_the_tenants)
{
    struct bench bench;
    struct sleet_memory_status before, after;
    write_sample(PATH);
    bench_open(&bench, PATH, UNIT);
    store_query(bench.store, BLUE, &before);
    store_detach(bench.store, RED);
    assert_int_equal(bench_try_allocate(&bench, BLUE, "more", 0), SLEET_ERROR_QUOTA);
    struct bench second;
    assert_int_equal(bench_try_open(&second, PATH, MEBIBYTE), SLEET_ERROR_EXISTS);
    assert_contains(second.error.reason, "in use by another node");
    store_close(bench.store);

    bench_open(&bench, PATH, 1024 * MEBIBYTE);
    store_query(bench.store, BLUE, &after);
    assert_true(after.store_id == before.store_id && after.has_file && after.regions == 3);
    store_detach(bench.store, RED);
    for (int round = 0; round < 200; round++) {
        uint64_t key = bench_allocate(&bench, BLUE, "enough of these rewrite the log", 1);
        assert_int_equal(store_free(bench.store, BLUE, key), SLEET_OK);
    }
    store_close(bench.store);
    assert_true(about(PATH).st_size < 16 * (off_t)UNIT);
    assert_is_sample(PATH);
}

CASE(open__refuses_a_file_that_it_cannot_trust_and_leaves_it_alone)
{
    struct file_header header;
    struct bench bench;
    assert_int_equal(bench_try_open(&bench, ".", MEBIBYTE), SLEET_ERROR_SYSTEM);
    assert_int_equal(mkfifo(COPY, 0600), 0);
    assert_int_equal(bench_try_open(&bench, COPY, MEBIBYTE), SLEET_ERROR_INVALID);
    image.length = (size_t)sprintf((char *)image.bytes, "a letter\n");
    assert_refused(SLEET_ERROR_INVALID, "not a Sleet memory file");
    image_read(&image, SAMPLES "/format-1.memory");
    size_t whole = image.length;
    for (image.length = 100; image.length < whole; image.length += 3000)
        assert_refused(SLEET_ERROR_DAMAGED, "cut short");
    image.length = whole;
    assert_int_equal(file_header_read(image.bytes, &header), HEADER_SOUND);
    for (size_t at = header.log.start; at < header.log.start + header.log_bytes; at++) {
        image.bytes[at] ^= (uint8_t)bit(at % 8);
        assert_refused(SLEET_ERROR_DAMAGED, "damaged catalogue");
        image.bytes[at] ^= (uint8_t)bit(at % 8);
    }
    image.bytes[20] ^= 1;
    image.bytes[HEADER_BYTES + 2000] ^= 1;
    assert_refused(SLEET_ERROR_DAMAGED, "damaged headers");
    file_header_write(&header, image.bytes);
    header.version++;
    file_header_write(&header, image.bytes + HEADER_BYTES);
    assert_refused(SLEET_ERROR_UNSUPPORTED, "format 2, which needs a newer Sleet");
}

CASE(open__refuses_records_that_pass_their_check_but_make_no_sense)
{
    static const uint64_t KEY = UINT64_C(0x06c45d188009454f);
    const struct log_record wrong[] = {
        {RECORD_ALLOCATE, 1, 1, 0, 1, "over the header"},
        {RECORD_ALLOCATE, 1, 1, HEADERS_BYTES, 1, "over the log"},
        {RECORD_ALLOCATE, 1, 1, HEADERS_BYTES + UNIT, 1, "over a region"},
        {RECORD_ALLOCATE, 1, 1, UINT64_MAX - UNIT + 1, UNIT, "round the end"},
        {RECORD_ALLOCATE, 1, 1, MEBIBYTE, UINT64_MAX, "too long"},
        {RECORD_ALLOCATE, KEY, 1, MEBIBYTE, 1, "a key twice"},
        {RECORD_ALLOCATE, 1, BLUE_KEY_ID, MEBIBYTE, 1, "model"},
        {RECORD_RENAME, KEY, .name = "model"},
        {RECORD_RENAME, KEY, .name = ""},
        {RECORD_RENAME, 1, .name = "no such region"},
        {RECORD_FREE, 1, .name = ""},
        {RECORD_FREE + 1, KEY, .name = "no such kind"},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(wrong); index++) {
        struct file_header header;
        image_read(&image, SAMPLES "/format-1.memory");
        file_header_read(image.bytes, &header);
        header.log_bytes +=
            log_record_write(&wrong[index], image.bytes + header.log.start + header.log_bytes);
        header.sequence++;
        file_header_write(&header, image.bytes);
        assert_refused(SLEET_ERROR_DAMAGED, "damaged catalogue");
    }
}

CASE(open__loses_nothing_with_either_header_gone)
{
    for (size_t copy = 0; copy < HEADER_COPIES; copy++) {
        unlink(PATH);
        write_sample(PATH);
        image_read(&image, PATH);
        memset(image.bytes + copy * HEADER_BYTES, 0, HEADER_BYTES);
        image_write(&image, PATH);
        assert_is_sample(PATH);
    }
}

/* What a crash may leave: the catalogue from before the change under way, or that from after it. */
enum { MOST_SEEN = 64 };
static struct listing seen[MOST_SEEN];
static size_t seen_count;

/* A region whose name begins with a capital has been filled and flushed, and any other is new. */
static void look_after_crash(const struct image *left)
{
    struct bench bench;
    image_write(left, COPY);
    bench_open(&bench, COPY, MEBIBYTE);
    for (const struct stored_region *region = store_seek(bench.store, BLUE, "", false); region;
         region = store_seek(bench.store, BLUE, region->name, true))
        if (region->name[0] != 'f')
            assert_filled(region, region->name[0] == 'n' ? 0 : (uint8_t)region->length);
    struct listing listing = bench_list(&bench, BLUE);
    REQUIRE(seen_count < MOST_SEEN);
    if (!seen_count || strcmp(listing.text, seen[seen_count - 1].text) != 0)
        seen[seen_count++] = listing;
    store_close(bench.store);
}

static void assert_was_atomic(const struct bench *bench, int status, struct listing *before)
{
    struct listing after = bench_list(bench, BLUE);
    assert_int_equal(status, SLEET_OK);
    for (size_t index = 0; index < seen_count; index++)
        if (strcmp(seen[index].text, before->text) != 0)
            assert_string_equal(seen[index].text, after.text);
    seen_count = 0;
    disk_cut_power();
    assert_int_equal(seen_count, 1);
    assert_string_equal(seen[0].text, after.text);
    *before = after;
}

/* As a pool does: a new region is filled and flushed, and then takes the place of an old one. */
CASE(crash__at_any_point_leaves_a_change_whole_or_undone)
{
    struct bench bench;
    bench_open(&bench, PATH, MEBIBYTE);
    struct store *store = bench.store;
    const struct stored_region *region =
        store_find(store, RED, bench_allocate(&bench, RED, "first", 1));
    disk_watch(PATH, region->bytes - HEADERS_BYTES - UNIT, look_after_crash);
    struct listing listing = {""};
    uint64_t seed = 1, keys[3] = {0};
    for (int round = 0; round < 12; round++) {
        char name[SLEET_MAX_REGION_NAME_BYTES + 1];
        uint64_t *old = &keys[round % 3], length = 1 + draw_below(&seed, 3 * (uint64_t)UNIT);
        snprintf(name, sizeof name, "new%0250d", round);
        assert_was_atomic(&bench, store_allocate(store, BLUE, name, length, &region), &listing);
        uint64_t key = region->key;
        name[0] = 'f';
        assert_was_atomic(&bench, store_rename(store, BLUE, key, name, NULL), &listing);
        memset(store_find(store, BLUE, key)->bytes, (uint8_t)length, length);
        assert_int_equal(store_flush(store, BLUE, key), SLEET_OK);
        if (*old && round % 2) {
            assert_was_atomic(&bench, store_free(store, BLUE, *old), &listing);
            *old = 0;
        }
        snprintf(name, sizeof name, "Kept%0250d", round % 3);
        assert_was_atomic(&bench, store_rename(store, BLUE, key, name, *old ? old : NULL),
                          &listing);
        *old = key;
    }
    store_close(store);
}

CASE(full_disk__refuses_an_allocation_but_never_a_free)
{
    struct bench bench;
    uint64_t keys[300];
    bench_open(&bench, PATH, 64 * MEBIBYTE);
    for (size_t index = 0; index < ARRAY_LENGTH(keys); index++) {
        char name[32];
        snprintf(name, sizeof name, "%zu", index);
        keys[index] = bench_allocate(&bench, BLUE, name, 1);
    }
    disk.claim_failure = ENOSPC;
    assert_int_equal(bench_try_allocate(&bench, BLUE, "more", MEBIBYTE), SLEET_ERROR_QUOTA);
    store_close(bench.store);
    bench_open(&bench, PATH, 64 * MEBIBYTE);
    for (size_t index = 0; index < ARRAY_LENGTH(keys); index++)
        assert_int_equal(store_free(bench.store, BLUE, keys[index]), SLEET_OK);
    disk.claim_failure = 0;
    bench_allocate(&bench, BLUE, "more", MEBIBYTE);
    store_close(bench.store);
}

CASE(disk__is_claimed_by_allocate_and_given_back_by_free)
{
    struct bench bench;
    const struct stored_region *region;
    bench_open(&bench, PATH, 64 * MEBIBYTE);
    REQUIRE(store_allocate(bench.store, BLUE, "large", 8 * MEBIBYTE, &region) == SLEET_OK);
    uint64_t key = region->key;
    bench_allocate(&bench, BLUE, "behind it", 1);
    assert_true((uint64_t)about(PATH).st_blocks * S_BLKSIZE >= 8 * MEBIBYTE);
    assert_int_equal(store_free(bench.store, BLUE, key), SLEET_OK);
    assert_true((uint64_t)about(PATH).st_blocks * S_BLKSIZE <= 4 * MEBIBYTE);
    store_close(bench.store);
}

CASE(open__gives_a_sparse_copy_its_disk)
{
    struct bench bench;
    bench_open(&bench, PATH, MEBIBYTE);
    assert_int_equal(bench_try_allocate(&bench, BLUE, "zeros", MEBIBYTE), SLEET_OK);
    store_close(bench.store);
    off_t whole = about(PATH).st_size;
    assert_true(truncate(PATH, HEADERS_BYTES + UNIT) == 0 && truncate(PATH, whole) == 0);
    disk.claim_failure = ENOSPC;
    assert_int_equal(bench_try_open(&bench, PATH, MEBIBYTE), SLEET_ERROR_SYSTEM);
    assert_contains(bench.error.reason, "cannot reserve disk");
    disk.claim_failure = 0;
    bench_open(&bench, PATH, MEBIBYTE);
    assert_true(about(PATH).st_blocks * S_BLKSIZE >= whole);
    store_close(bench.store);
}

CASE(failed_write__is_never_forgotten_and_loses_nothing)
{
    int *failures[] = {&disk.write_failure, &disk.sync_failure};
    for (size_t index = 0; index < ARRAY_LENGTH(failures); index++) {
        struct bench bench;
        unlink(PATH);
        write_sample(PATH);
        bench_open(&bench, PATH, MEBIBYTE);
        uint64_t key = store_seek(bench.store, RED, "", false)->key;
        *failures[index] = EIO;
        assert_int_equal(bench_try_allocate(&bench, BLUE, "more", 1), SLEET_ERROR_SYSTEM);
        *failures[index] = 0;
        assert_int_equal(store_flush(bench.store, RED, key), SLEET_ERROR_SYSTEM);
        assert_int_equal(store_free(bench.store, RED, key), SLEET_ERROR_SYSTEM);
        assert_int_equal(store_rename(bench.store, RED, key, "a", NULL), SLEET_ERROR_SYSTEM);
        assert_true(store_usage(bench.store).file_failed);
        assert_string_equal(bench_list(&bench, BLUE).text, SAMPLE_BLUE);
        store_close(bench.store);
        assert_is_sample(PATH);
    }
}

static int tidy(void **state)
{
    (void)state;
    disk.crash = NULL;
    disk.claim_failure = disk.write_failure = disk.sync_failure = 0;
    unlink(PATH);
    unlink(COPY);
    return 0;
}

int test_files(void)
{
#define FILE_TEST(name) cmocka_unit_test_teardown(name, tidy)
    const struct CMUnitTest tests[] = {
        FILE_TEST(open__reads_the_stored_sample_of_format_1),
        FILE_TEST(open__keeps_everything_whatever_the_capacity_and_the_tenants),
        FILE_TEST(open__refuses_a_file_that_it_cannot_trust_and_leaves_it_alone),
        FILE_TEST(open__refuses_records_that_pass_their_check_but_make_no_sense),
        FILE_TEST(open__loses_nothing_with_either_header_gone),
        FILE_TEST(crash__at_any_point_leaves_a_change_whole_or_undone),
        FILE_TEST(full_disk__refuses_an_allocation_but_never_a_free),
        FILE_TEST(disk__is_claimed_by_allocate_and_given_back_by_free),
        FILE_TEST(open__gives_a_sparse_copy_its_disk),
        FILE_TEST(failed_write__is_never_forgotten_and_loses_nothing),
    };
    /* Thousands of files come and go, and a real disk would be waited for. */
    char folder[] = "/dev/shm/sleet-store-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failures;
}
