#include "checks.h"

#include "oracle.h"

#include <string.h>

enum {
    MOST_ELEMENTS = 65536,
    PRIME_PERIOD = 1009,
    ALIGNMENTS = 64,
    LONGEST_SHORT_BYTES = 3 * 64, /* every tail, after none, one and two of the widest vectors */
    LEAST_PARTED_BYTES = 4096,    /* from which on a vector is taken in parts */
    ROOM_BYTES = LEAST_STREAMED_BYTES + 4096,
    GUARD_BYTES = 64,
    GUARD = 0xa5,
};

enum overlap { APART, TARGET_IS_LEFT, TARGET_IS_RIGHT, OVERLAP_COUNT };

/* A kernel, with the operands and results that it is being tried on. */
static struct {
    unsigned function, type;
    struct layout layout;
    size_t element_bytes, count;
    uint8_t left[8 * MOST_ELEMENTS], right[8 * MOST_ELEMENTS], expected[8 * MOST_ELEMENTS];
} trial;

static uint64_t draw(void)
{
    static uint64_t draws;
    return scramble(++draws * UINT64_C(0x9e3779b97f4a7c15));
}

static void begin(unsigned function, unsigned type)
{
    trial.function = function;
    trial.type = type;
    trial.layout = oracle_layout(type);
    trial.element_bytes = trial.layout.bits / 8;
    trial.count = 0;
}

static void add_pair(uint64_t left, uint64_t right)
{
    uint64_t mask = UINT64_MAX >> (64 - trial.layout.bits);
    uint64_t expected = oracle_result(trial.function, trial.type, left & mask, right & mask);
    size_t at = trial.count++ * trial.element_bytes;
    memcpy(trial.left + at, &left, sizeof left);
    memcpy(trial.right + at, &right, sizeof right);
    memcpy(trial.expected + at, &expected, sizeof expected);
}

static uint64_t element(const uint8_t *array, size_t index)
{
    uint64_t value = 0;
    memcpy(&value, array + index * trial.element_bytes, trial.element_bytes);
    return value;
}

static void fail_at(const struct kernel_set *set, size_t index, uint64_t given)
{
    size_t pair = index % trial.count;
    check_failed(&(struct mismatch){set->name, trial.function, trial.type, index,
                                    element(trial.left, pair), element(trial.right, pair),
                                    element(trial.expected, pair), given});
}

/* The pairs are repeated for as long as the vector is. */
static uint8_t *fill(uint8_t *place, const uint8_t *pattern, size_t bytes)
{
    size_t period = trial.count * trial.element_bytes;
    for (size_t at = 0; at < bytes; at += period)
        memcpy(place + at, pattern, min_u64(period, bytes - at));
    return place;
}

static void compare(const struct kernel_set *set, const uint8_t *target, size_t count)
{
    for (size_t start = 0; start < count; start += trial.count) {
        size_t stretch = min_u64(trial.count, count - start);
        const uint8_t *given = target + start * trial.element_bytes;
        if (memcmp(given, trial.expected, stretch * trial.element_bytes) == 0)
            continue;
        for (size_t index = 0; index < stretch; index++)
            if (element(given, index) != element(trial.expected, index))
                fail_at(set, start + index, element(given, index));
    }
}

static void run_set(const struct kernel_set *set, size_t count, size_t offset, enum overlap overlap)
{
    static _Alignas(ALIGNMENTS) uint8_t rooms[3][ROOM_BYTES];
    size_t bytes = count * trial.element_bytes;
    uint8_t *target = rooms[0] + GUARD_BYTES + offset, guard[GUARD_BYTES];
    memset(guard, GUARD, sizeof guard);
    memset(target - GUARD_BYTES, GUARD, bytes + 2 * GUARD_BYTES);
    uint8_t *left = overlap == TARGET_IS_LEFT ? target : rooms[1] + offset * 5 % ALIGNMENTS;
    uint8_t *right = overlap == TARGET_IS_RIGHT ? target : rooms[2] + offset * 11 % ALIGNMENTS;
    set->kernels[trial.type][trial.function](target, fill(left, trial.left, bytes),
                                             fill(right, trial.right, bytes), count);
    compare(set, target, count);
    if (memcmp(target - GUARD_BYTES, guard, sizeof guard) != 0 ||
        memcmp(target + bytes, guard, sizeof guard) != 0)
        fail_at(set, UINT64_MAX, 0);
}

/* Asking the processor each time would take longer than the checks. */
static void run_sets(size_t count, size_t offset, enum overlap overlap)
{
    static uint64_t usable;
    if (!usable)
        for (size_t index = 0; kernel_sets[index]; index++)
            usable |= kernel_sets[index]->usable() ? bit(index) : 0;
    FOR_EACH_BIT (index, usable)
        run_set(kernel_sets[index], count, offset, overlap);
}

/* The edges of the exponent and of the fraction in all combinations, which for integers are the
 * edges of their range and of their halves. */
enum { SPECIAL_VALUES = 2 * 10 * 6 };

static uint64_t special_value(size_t index)
{
    int places = trial.layout.fraction_bits ? trial.layout.fraction_bits : trial.layout.bits / 2;
    uint64_t top = bit(trial.layout.bits - 1 - places) - 1, one = top / 2, half = bit(places - 1);
    const uint64_t fields[10] = {0,       1,   2,       one / 2, one - places - 1,
                                 one - 1, one, one + 1, top - 1, top};
    const uint64_t fractions[6] = {0, 1, half - 1, half, half + 1, 2 * half - 1};
    return (uint64_t)(index % 2) << (trial.layout.bits - 1) | fields[index / 2 % 10] << places |
           fractions[index / 20];
}

/* Of a like size, since most random pairs are too far apart for their sum to be rounded. */
static uint64_t draw_near(uint64_t value)
{
    uint64_t differing = draw() % bit(trial.layout.fraction_bits + 4);
    return value ^ differing << draw() % 4 >> draw() % 8 ^ draw() % 2 << (trial.layout.bits - 1);
}

static void add_random_pairs(size_t count)
{
    while (count--) {
        uint64_t left = draw() % 8 ? draw() : special_value(draw() % SPECIAL_VALUES);
        add_pair(left, draw() % 2 ? draw() : draw_near(left));
    }
}

void check_special_values(unsigned function, unsigned type)
{
    begin(function, type);
    for (size_t left = 0; left < SPECIAL_VALUES; left++)
        for (size_t right = 0; right < SPECIAL_VALUES; right++)
            add_pair(special_value(left), special_value(right));
    run_sets(trial.count, 0, APART);
}

void check_random_values(unsigned function, unsigned type)
{
    begin(function, type);
    add_random_pairs(20000);
    run_sets(trial.count, 0, APART);
}

void check_all_short_patterns(unsigned function, unsigned type)
{
    for (int round = 0; round < 2 && oracle_layout(type).bits == 16; round++) {
        begin(function, type);
        for (uint64_t pattern = 0; pattern <= UINT16_MAX; pattern++)
            add_pair(round ? draw() : pattern, round ? pattern : draw_near(pattern));
        run_sets(trial.count, 0, APART);
    }
}

/* Each length at several alignments with each overlap, and so each alignment many times. */
void check_alignments_and_tails(unsigned function, unsigned type)
{
    begin(function, type);
    add_random_pairs(PRIME_PERIOD);
    size_t runs = 0;
    for (size_t count = 0; count <= LONGEST_SHORT_BYTES / trial.element_bytes; count++)
        for (size_t turn = 0; turn < OVERLAP_COUNT * trial.element_bytes; turn++, runs++)
            run_sets(count, runs % ALIGNMENTS, runs % OVERLAP_COUNT);
    for (size_t offset = 0; offset < ALIGNMENTS; offset++)
        run_sets((1 + offset % 4) * LEAST_PARTED_BYTES / trial.element_bytes + offset / 4 - 2,
                 offset, offset % OVERLAP_COUNT);
}

/* The way through memory is the same for all functions. A target that is not aligned to its
 * elements cannot be streamed to. */
void check_long_vectors(unsigned function, unsigned type)
{
    if (function != SLEET_SUBTRACT || (type != SLEET_FLOAT32 && type != SLEET_FLOAT64))
        return;
    begin(function, type);
    add_random_pairs(PRIME_PERIOD);
    size_t count = LEAST_STREAMED_BYTES / trial.element_bytes + 37;
    run_sets(count, type == SLEET_FLOAT32 ? 20 : 4, APART);
}

unsigned check_each_kernel(check *run)
{
    unsigned count = 0;
    for (unsigned type = 0; type < ARRAY_LENGTH(scalar_kernels.kernels); type++)
        for (unsigned function = 0; function < ARRAY_LENGTH(scalar_kernels.kernels[0]); function++)
            if (kernel_find(function, type)) {
                run(function, type);
                count++;
            }
    return count;
}
