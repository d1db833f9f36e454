#include "overlay/relay/relay.h"

#include "io/clock.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct worker {
    struct relay *relay;
    pthread_t thread;
    /* Over the rules and the counters. Each worker has its own, so that none waits for another. */
    pthread_mutex_t lock;
    atomic_bool wanted; /* another thread waits for the lock */
    struct pipeline pipeline;
    struct relay_port port;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct relay *relay = worker->relay;
    struct pollfd awaited[] = {{worker->port.listening.descriptor, POLLIN, 0},
                               {relay->stop_descriptor, POLLIN, 0}};
    while (!relay->stopping) {
        uint64_t drops = 0;
        size_t limit = worker->port.batch_limit;
        size_t count = relay_port_receive(&worker->port, &drops);
        /* A mutex is not fair, and a busy worker would take it again and again. */
        while (worker->wanted)
            sched_yield();
        pthread_mutex_lock(&worker->lock);
        worker->pipeline.counters.input_socket_drops += drops;
        pipeline_run(&worker->pipeline, &relay->rules, worker->port.datagrams, count,
                     monotonic_ns());
        pthread_mutex_unlock(&worker->lock);
        if (count < limit) {
            /* The socket was emptied, so whatever the packets waited for was no queue. */
            worker->pipeline.queue_since_ns = 0;
            poll(awaited, ARRAY_LENGTH(awaited), -1);
        }
    }
    return NULL;
}

static bool start_worker(struct relay *relay, const struct pipeline_setup *setup)
{
    struct worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return false;
    worker->relay = relay;
    worker->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    worker->pipeline.setup = *setup;
    worker->pipeline.setup.listen = relay->sockets.address;
    worker->pipeline.setup.side_ports = relay->sockets.side_count;
    worker->pipeline.setup.transmit = relay_port_transmit;
    worker->pipeline.setup.transmit_context = &worker->port;
    relay_port_init(&worker->port, &relay->sockets, relay->worker_count);
    int cause = pthread_create(&worker->thread, NULL, work, worker);
    if (cause) {
        free(worker);
        errno = cause;
        return false;
    }
    pthread_setname_np(worker->thread, "sleet-relay");
    relay->workers[relay->worker_count++] = worker;
    return true;
}

bool relay_start(struct relay *relay, const struct pipeline_setup *setup)
{
    relay->stop_descriptor = eventfd(0, EFD_CLOEXEC);
    bool started = relay->stop_descriptor >= 0;
    while (started && relay->worker_count < relay->sockets.listening_count)
        started = start_worker(relay, setup);
    return started;
}

static void hold(struct worker *worker)
{
    worker->wanted = true;
    pthread_mutex_lock(&worker->lock);
    worker->wanted = false;
}

void relay_swap_rules(struct relay *relay, struct relay_rules *rules)
{
    for (size_t index = 0; index < relay->worker_count; index++)
        hold(relay->workers[index]);
    struct relay_rules old = relay->rules;
    rules_inherit(rules, &old);
    relay->rules = *rules;
    *rules = old;
    for (size_t index = 0; index < relay->worker_count; index++)
        pthread_mutex_unlock(&relay->workers[index]->lock);
}

struct relay_counters relay_read_counters(struct relay *relay)
{
    struct relay_counters total = {0};
    for (size_t index = 0; index < relay->worker_count; index++) {
        struct worker *worker = relay->workers[index];
        hold(worker);
#define ADD_COUNTER(stage, name, help) \
    total.stage##_##name += worker->pipeline.counters.stage##_##name;
        RELAY_COUNTER_TABLE(ADD_COUNTER)
#undef ADD_COUNTER
        pthread_mutex_unlock(&worker->lock);
    }
    return total;
}

void relay_stop(struct relay *relay)
{
    relay->stopping = true;
    eventfd_write(relay->stop_descriptor, 1);
    for (size_t index = 0; index < relay->worker_count; index++)
        pthread_join(relay->workers[index]->thread, NULL);
    close(relay->stop_descriptor);
}

void relay_free(struct relay *relay)
{
    while (relay->worker_count)
        free(relay->workers[--relay->worker_count]);
    relay_sockets_close(&relay->sockets);
    rules_free(&relay->rules);
}
