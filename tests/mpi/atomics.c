/* Updates that all ranks make at once. One that is lost or repeated spoils the total. */

#include "window.h"

enum { ELEMENTS = 3000, REPEATS = 5, TICKETS = 100 };

struct totals {
    double sums[ELEMENTS];
    int32_t highest[ELEMENTS];
    uint64_t toggled[ELEMENTS];
    int32_t replaced[ELEMENTS];
};

static int32_t bid(int bidder, int element)
{
    return (bidder + element) % ranks + element;
}

/* Every member of `totals` takes its own operation. An odd number of toggles leaves a bit set. */
static void accumulate_at(MPI_Win window, int target, const struct totals *own)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        MPI_Accumulate(own->sums, ELEMENTS, MPI_DOUBLE, target, offsetof(struct totals, sums),
                       ELEMENTS, MPI_DOUBLE, MPI_SUM, window);
        MPI_Accumulate(own->toggled, ELEMENTS, MPI_UINT64_T, target,
                       offsetof(struct totals, toggled), ELEMENTS, MPI_UINT64_T, MPI_BXOR, window);
    }
    MPI_Accumulate(own->highest, ELEMENTS, MPI_INT32_T, target, offsetof(struct totals, highest),
                   ELEMENTS, MPI_INT32_T, MPI_MAX, window);
}

/* MPI keeps one origin's accumulates to one place in order, so the second replaces the first. */
static void replace_twice(MPI_Win window, const struct totals *own)
{
    static int32_t before[ELEMENTS];
    MPI_Aint at = offsetof(struct totals, replaced);
    MPI_Accumulate(own->highest, ELEMENTS, MPI_INT32_T, partner, at, ELEMENTS, MPI_INT32_T,
                   MPI_REPLACE, window);
    MPI_Get_accumulate(own->replaced, ELEMENTS, MPI_INT32_T, before, ELEMENTS, MPI_INT32_T, partner,
                       at, ELEMENTS, MPI_INT32_T, MPI_REPLACE, window);
    MPI_Win_flush(partner, window);
    for (int i = 0; i < ELEMENTS; i++)
        REQUIRE(before[i] == own->highest[i]);
}

void check_accumulate(void)
{
    static struct totals own;
    for (int i = 0; i < ELEMENTS; i++) {
        own.toggled[i] = UINT64_C(1) << rank << i % 32;
        own.sums[i] = i + 0.5;
        own.highest[i] = bid(rank, i);
        own.replaced[i] = -i - rank;
    }
    struct window window = open_window(sizeof own, NULL);
    MPI_Win_lock_all(0, window.handle);
    for (int target = 0; target < ranks; target++)
        accumulate_at(window.handle, target, &own);
    replace_twice(window.handle, &own);
    MPI_Win_unlock_all(window.handle);
    settle(&window);

    const struct totals *totals = window.memory;
    for (int i = 0; i < ELEMENTS; i++) {
        REQUIRE(totals->toggled[i] == ((UINT64_C(1) << ranks) - 1) << i % 32);
        REQUIRE(totals->sums[i] == (i + 0.5) * REPEATS * ranks);
        REQUIRE(totals->highest[i] == ranks - 1 + i && totals->replaced[i] == -i - partner);
    }
    close_window(&window);
}

/* MPICH sends the shorter one whole, in several packets, and of the longer only a header. It
 * crashes if the provider reports that header first. */
void check_mixed_accumulates(void)
{
    enum { PAIRS = 10, SHORTER = ELEMENTS / 2 };
    static double ones[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++)
        ones[i] = 1;
    struct window window = open_window(sizeof ones, NULL);
    MPI_Win_lock_all(0, window.handle);
    for (int i = 0; i < 2 * PAIRS; i++) {
        int count = i % 2 ? ELEMENTS : SHORTER;
        MPI_Accumulate(ones, count, MPI_DOUBLE, partner, 0, count, MPI_DOUBLE, MPI_SUM,
                       window.handle);
    }
    MPI_Win_unlock_all(window.handle);
    settle(&window);

    const double *sums = window.memory;
    for (int i = 0; i < ELEMENTS; i++)
        REQUIRE(sums[i] == (i < SHORTER ? 2 * PAIRS : PAIRS));
    close_window(&window);
}

/* Two counters, of 64 and of 32 bits, on two ranks. */
void check_fetch_and_op(void)
{
    int64_t wide[TICKETS], widened[TICKETS];
    struct window window = open_window(sizeof(int64_t), "sum");
    MPI_Win_lock_all(0, window.handle);
    for (int i = 0; i < TICKETS; i++) {
        int64_t wide_one = 1;
        int32_t narrow_one = 1, narrow;
        MPI_Fetch_and_op(&wide_one, &wide[i], MPI_INT64_T, 0, 0, MPI_SUM, window.handle);
        MPI_Fetch_and_op(&narrow_one, &narrow, MPI_INT32_T, 1, 0, MPI_SUM, window.handle);
        MPI_Win_flush_all(window.handle);
        count_update(0);
        count_update(1);
        widened[i] = narrow;
    }
    require_distinct_tickets(wide, TICKETS);
    require_distinct_tickets(widened, TICKETS);
    int64_t zero = 0, total;
    MPI_Fetch_and_op(&zero, &total, MPI_INT64_T, 0, 0, check_round ? MPI_SUM : MPI_NO_OP,
                     window.handle);
    MPI_Win_unlock_all(window.handle);
    REQUIRE(total == (int64_t)ranks * TICKETS);
    close_window(&window);
}

void check_compare_and_swap(void)
{
    enum { WINS = TICKETS / 4 };
    int64_t tickets[WINS], guess = 0;
    struct window window = open_window(sizeof(int64_t), "cswap");
    MPI_Win_lock(MPI_LOCK_SHARED, check_round, 0, window.handle);
    for (int wins = 0; wins < WINS;) {
        int64_t next = guess + 1, found;
        MPI_Compare_and_swap(&next, &guess, &found, MPI_INT64_T, check_round, 0, window.handle);
        MPI_Win_flush(check_round, window.handle);
#ifdef OPEN_MPI /* MPICH 5.0 does it with messages, whatever the hints */
        count_update(check_round);
#endif
        REQUIRE(found >= guess);
        if (found == guess)
            tickets[wins++] = found++;
        guess = found;
    }
    MPI_Win_unlock(check_round, window.handle);
    require_distinct_tickets(tickets, WINS);
    close_window(&window);
}
