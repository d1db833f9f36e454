/* The harness's regions, counters and sleeping threads. */
#include <time.h>
#include <unistd.h>

#include "harness.h"

enum { SETTLE_US = 20000 };

struct fid_mr *node_register(struct node *node, void *memory, size_t bytes, uint64_t access,
                             uint64_t key)
{
    struct fid_mr *region;
    assert_ok(fi_mr_reg(node->domain, memory, bytes, access, 0, key, 0, &region, NULL));
    return region;
}

struct fid_cntr *node_open_counter(struct node *node, enum fi_wait_obj wait_object)
{
    struct fid_cntr *counter;
    assert_ok(fi_cntr_open(node->domain, &(struct fi_cntr_attr){.wait_obj = wait_object}, &counter,
                           node));
    return counter;
}

void window_open(struct window *window, struct node_settings settings)
{
    settings.more_caps |= FI_RMA | FI_ATOMIC;
    pair_open(&window->pair, settings);
    window->origin = window->pair.sender.endpoint;
    window->cq = window->pair.sender.send_cq;
    window->target = window->pair.to_receiver;
    window->memory = calloc(1, WINDOW_BYTES);
    window->region = node_register(&window->pair.receiver, window->memory, WINDOW_BYTES,
                                   REMOTE_ACCESS, WINDOW_KEY);
    window->key = fi_mr_key(window->region);
}

void window_close(struct window *window)
{
    if (window->region)
        assert_ok(fi_close(&window->region->fid));
    pair_close(&window->pair);
    free(window->memory);
}

int window_set_up(void **state)
{
    static struct window window;
    window_open(&window, (struct node_settings){0});
    *state = &window;
    return 0;
}

int window_tear_down(void **state)
{
    window_close(*state);
    return 0;
}

const unsigned char *window_look(struct window *window)
{
    fi_cq_read(window->pair.receiver.send_cq, NULL, 0);
    return window->memory;
}

static void *sleep_in_call(void *argument)
{
    struct sleeper *sleeper = argument;
    sleeper->result = sleeper->call(sleeper);
    return NULL;
}

void sleeper_start(struct sleeper *sleeper)
{
    assert_ok(pthread_create(&sleeper->thread, NULL, sleep_in_call, sleeper));
    usleep(SETTLE_US);
}

ssize_t sleeper_join(struct sleeper *sleeper)
{
    struct timespec deadline = {.tv_sec = time(NULL) + PATIENCE_MS / 1000};
    assert_ok(pthread_timedjoin_np(sleeper->thread, NULL, &deadline));
    return sleeper->result;
}
