/* Threads that share one domain for everything at once. ThreadSanitizer watches these too. */
#include <stdatomic.h>

#include "harness.h"

enum { WORKERS = 4, ROUNDS = 150, OPERATIONS_PER_ROUND = 3 };

struct worker {
    pthread_t thread;
    struct window *window;
    uint64_t index;
    uint64_t tickets[ROUNDS];
    atomic_int completions;
    bool failed;
};

/* A completion goes to whichever thread reads it, which tells its owner. */
static bool await_own(struct worker *worker, int wanted)
{
    int64_t deadline_ms = now_ms() + PATIENCE_MS;
    while (worker->completions < wanted && now_ms() < deadline_ms) {
        struct fi_cq_tagged_entry entry;
        ssize_t result = fi_cq_sread(worker->window->cq, &entry, 1, NULL, 1);
        if (result == 1)
            ((struct worker *)entry.op_context)->completions++;
        else if (result != -FI_EAGAIN)
            return false;
    }
    return worker->completions == wanted;
}

/* Takes a ticket, and copies it through a region that lasts for this round alone. */
static bool do_round(struct worker *worker, int round)
{
    struct window *window = worker->window;
    struct fid_ep *origin = window->origin;
    uint64_t ticket = 0;
    uint64_t slot = 0;
    uint64_t key = worker->index;
    int done = round * OPERATIONS_PER_ROUND;
    struct fid_mr *region;
    if (fi_mr_reg(window->pair.receiver.domain, &slot, sizeof slot, REMOTE_ACCESS, 0, key, 0,
                  &region, NULL) != 0)
        return false;
    bool worked =
        fi_fetch_atomic(origin, &(uint64_t){1}, 1, NULL, &ticket, NULL, window->target, 0,
                        WINDOW_KEY, FI_UINT64, FI_SUM, worker) == 0 &&
        await_own(worker, done + 1) &&
        fi_write(origin, &ticket, sizeof ticket, NULL, window->target, 0, key, worker) == 0 &&
        await_own(worker, done + 2) &&
        fi_read(origin, &worker->tickets[round], sizeof ticket, NULL, window->target, 0, key,
                worker) == 0 &&
        await_own(worker, done + 3);
    return fi_close(&region->fid) == 0 && worked;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    for (int round = 0; round < ROUNDS && !worker->failed; round++)
        worker->failed = !do_round(worker, round);
    return NULL;
}

static void threads__take_each_ticket_once_while_regions_and_endpoints_come_and_go(void **state)
{
    enum { TICKETS = WORKERS * ROUNDS, OPERATIONS = TICKETS * OPERATIONS_PER_ROUND };
    struct window window;
    window_open(&window, (struct node_settings){.more_caps = FI_RMA_EVENT,
                                                .counted = FI_READ | FI_WRITE | REMOTE_ACCESS,
                                                .wait_object = FI_WAIT_UNSPEC});
    static struct worker workers[WORKERS];
    for (uint64_t i = 0; i < WORKERS; i++) {
        workers[i].window = &window;
        workers[i].index = i;
        assert_ok(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    }
    for (uint64_t step = 1; step <= 4; step++) {
        struct fid_ep *visitor = node_add_endpoint(&window.pair.receiver, 0);
        assert_ok(fi_cntr_wait(window.pair.sender.counter, step * OPERATIONS / 4, PATIENCE_MS));
        assert_ok(fi_close(&visitor->fid));
    }
    bool taken[TICKETS] = {false};
    for (int i = 0; i < WORKERS; i++) {
        assert_ok(pthread_join(workers[i].thread, NULL));
        assert_false(workers[i].failed);
        for (int round = 0; round < ROUNDS; round++) {
            assert_in_range(workers[i].tickets[round], 0, TICKETS - 1);
            assert_false(taken[workers[i].tickets[round]]);
            taken[workers[i].tickets[round]] = true;
        }
    }
    assert_int_equal(fi_cntr_read(window.pair.sender.counter), OPERATIONS);
    window_close(&window);
}

int main(void)
{
    harness_start(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads__take_each_ticket_once_while_regions_and_endpoints_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
