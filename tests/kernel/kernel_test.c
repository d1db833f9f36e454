#include "checks.h"
#include "oracle.h"
#include "testing.h"

#include <fenv.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void check_failed(const struct mismatch *mismatch)
{
    fail_msg("%s, function %u, type %u, element %" PRIu64 ": %#" PRIx64 " and %#" PRIx64
             " give %#" PRIx64 ", not %#" PRIx64,
             mismatch->set, mismatch->function, mismatch->type, mismatch->index, mismatch->left,
             mismatch->right, mismatch->given, mismatch->expected);
}

static const struct {
    unsigned function, type;
    uint64_t left, right, result;
} KNOWN[] = {
    /* 0.1 + 0.2 */
    {SLEET_ADD, SLEET_FLOAT64, 0x3fb999999999999a, 0x3fc999999999999a, 0x3fd3333333333334},
    /* Ties go to even: 2^24, 2048 and 256, with 1 or 3 more. */
    {SLEET_ADD, SLEET_FLOAT32, 0x4b800000, 0x3f800000, 0x4b800000},
    {SLEET_ADD, SLEET_FLOAT32, 0x4b800000, 0x40400000, 0x4b800002},
    {SLEET_ADD, SLEET_FLOAT16, 0x6800, 0x3c00, 0x6800},
    {SLEET_ADD, SLEET_FLOAT16, 0x6800, 0x4200, 0x6802},
    {SLEET_ADD, SLEET_BFLOAT16, 0x4380, 0x3f80, 0x4380},
    {SLEET_ADD, SLEET_BFLOAT16, 0x4380, 0x4040, 0x4382},
    /* 65504 + 15 and + 16 */
    {SLEET_ADD, SLEET_FLOAT16, 0x7bff, 0x4b80, 0x7bff},
    {SLEET_ADD, SLEET_FLOAT16, 0x7bff, 0x4c00, 0x7c00},
    /* Subnormals, and halves of them. */
    {SLEET_SUBTRACT, SLEET_FLOAT32, 0x00800000, 0x00000001, 0x007fffff},
    {SLEET_MULTIPLY, SLEET_FLOAT16, 0x8001, 0x3800, 0x8000},
    {SLEET_MULTIPLY, SLEET_BFLOAT16, 0x0003, 0x3f00, 0x0002},
    /* Zeros and NaNs. */
    {SLEET_SUBTRACT, SLEET_FLOAT32, 0xbf800000, 0xbf800000, 0},
    {SLEET_MIN, SLEET_FLOAT32, 0, 0x80000000, 0x80000000},
    {SLEET_MAX, SLEET_FLOAT16, 0x8000, 0, 0},
    {SLEET_MIN, SLEET_BFLOAT16, 0xbf80, 0xc000, 0xc000},
    {SLEET_MAX, SLEET_FLOAT16, 0x7c00, 0xfc01, 0x7e00},
    {SLEET_MIN, SLEET_BFLOAT16, 0xffff, 0xff80, 0x7fc0},
    {SLEET_MULTIPLY, SLEET_FLOAT32, 0xff800000, 0, 0x7fc00000},
    {SLEET_ADD, SLEET_FLOAT64, 0xfff0000000000001, 0, 0x7ff8000000000000},

    {SLEET_ADD, SLEET_INT32, INT32_MAX, 1, 0x80000000},
    {SLEET_MIN, SLEET_INT32, 0xffffffff, 1, 0xffffffff},
    {SLEET_MULTIPLY, SLEET_INT64, 0x100000001, 0x100000001, 0x200000001},
    {SLEET_XOR, SLEET_INT64, UINT64_MAX, 5, UINT64_MAX - 5},
};

CASE(the_oracle_and_the_reference_give_known_results)
{
    for (size_t row = 0; row < ARRAY_LENGTH(KNOWN); row++) {
        unsigned function = KNOWN[row].function, type = KNOWN[row].type;
        uint64_t result = 0;
        scalar_kernels.kernels[type][function](&result, &KNOWN[row].left, &KNOWN[row].right, 1);
        assert_int_equal(result, KNOWN[row].result);
        assert_int_equal(oracle_result(function, type, KNOWN[row].left, KNOWN[row].right), result);
    }
}

CASE(only_what_applies_is_found)
{
    assert_null(kernel_find(SLEET_XOR, SLEET_FLOAT32));
    assert_null(kernel_find(SLEET_SWAP, SLEET_INT32));
    assert_null(kernel_find(SLEET_ADD, SLEET_UINT8));
    assert_null(kernel_find(SLEET_SUBTRACT + 1, SLEET_INT32));
    assert_null(kernel_find(SLEET_ADD, SLEET_BFLOAT16 + 1));
    assert_null(kernel_find(UINT32_MAX, UINT32_MAX));
    static const size_t BYTES[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 2, 2, 0};
    for (unsigned type = 0; type < ARRAY_LENGTH(BYTES); type++)
        assert_int_equal(kernel_element_bytes(type), BYTES[type]);
}

CASE(the_fastest_usable_set_is_chosen)
{
    const struct kernel_set *fastest = NULL;
    for (const struct kernel_set *const *set = kernel_sets; *set; set++) {
        print_message("%s: %s\n", (*set)->name, (*set)->usable() ? "checked" : "cannot run here");
        if (!fastest && (*set)->usable())
            fastest = *set;
    }
    REQUIRE(fastest);
    assert_ptr_equal(kernel_find(SLEET_MAX, SLEET_INT64), fastest->kernels[SLEET_INT64][SLEET_MAX]);
}

CASE(special_values)
{
    assert_int_equal(check_each_kernel(check_special_values), 6 * 5 + 2);
}

CASE(random_values)
{
    check_each_kernel(check_random_values);
}

CASE(all_short_patterns)
{
    check_each_kernel(check_all_short_patterns);
}

CASE(alignments_tails_and_overlaps)
{
    check_each_kernel(check_alignments_and_tails);
}

CASE(long_vectors)
{
    check_each_kernel(check_long_vectors);
}

/* All three arrays are one, and a byte beyond either end would fault. */
static void check_at_the_edges_of_a_page(unsigned function, unsigned type)
{
    size_t page_bytes = sysconf(_SC_PAGESIZE), element_bytes = kernel_element_bytes(type);
    uint8_t *pages = mmap(NULL, 3 * page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    uint8_t *page = pages + page_bytes;
    REQUIRE(mprotect(page, page_bytes, PROT_READ | PROT_WRITE) == 0);
    uint64_t value = UINT64_C(0x3c3c3c3c3c3c3c3c) >> (64 - 8 * element_bytes);
    uint64_t expected = oracle_result(function, type, value, value);
    for (size_t count = 1; count * element_bytes <= 256; count++) {
        uint8_t *end = page + page_bytes, *last = end - count * element_bytes;
        memset(page, 0x3c, page_bytes);
        kernel_find(function, type)(page, page, page, count);
        kernel_find(function, type)(last, last, last, count);
        assert_memory_equal(page, &expected, element_bytes);
        assert_memory_equal(end - element_bytes, &expected, element_bytes);
    }
    munmap(pages, 3 * page_bytes);
}

CASE(nothing_is_read_beyond_the_arrays)
{
    check_each_kernel(check_at_the_edges_of_a_page);
}

#if defined(__x86_64__)
enum { ODD_MODES = 1 << 15 | 1 << 6 }; /* flush results, and take subnormals for zero */
#else
enum { ODD_MODES = 1 << 26 | 1 << 25 | 1 << 24 | 1 << 19 }; /* another float16, one NaN, flush */
#endif

static void check_floats(unsigned function, unsigned type)
{
    if (oracle_layout(type).fraction_bits)
        check_special_values(function, type);
}

CASE(the_callers_modes_neither_matter_nor_change)
{
    static const int ROUNDINGS[] = {FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
    struct float_environment usual = float_environment_get();
    for (size_t index = 0; index < ARRAY_LENGTH(ROUNDINGS); index++) {
        float_environment_set(
            (struct float_environment){usual.control | (index ? ODD_MODES : 0), 0});
        assert_int_equal(fesetround(ROUNDINGS[index]), 0);
        feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW); /* few Arm cores can */
        struct float_environment before = float_environment_get();
        check_each_kernel(check_floats);
        struct float_environment after = float_environment_get();
        assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
        assert_int_equal(fesetenv(FE_DFL_ENV), 0);
        assert_int_not_equal(before.control, usual.control);
        assert_int_equal(after.control, before.control);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_oracle_and_the_reference_give_known_results),
        cmocka_unit_test(only_what_applies_is_found),
        cmocka_unit_test(the_fastest_usable_set_is_chosen),
        cmocka_unit_test(special_values),
        cmocka_unit_test(random_values),
        cmocka_unit_test(all_short_patterns),
        cmocka_unit_test(alignments_tails_and_overlaps),
        cmocka_unit_test(long_vectors),
        cmocka_unit_test(nothing_is_read_beyond_the_arrays),
        cmocka_unit_test(the_callers_modes_neither_matter_nor_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
