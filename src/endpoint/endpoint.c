/* Opening, closing and locking an endpoint. */
#include "endpoint/endpoint.h"

#include "base/error.h"
#include "io/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

/* Rises in each child, which is cheaper to check on every call than getpid(). */
static unsigned fork_count;

static void count_fork(void)
{
    fork_count++;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

int endpoint_lock(sleet_endpoint *endpoint)
{
    if (!endpoint)
        return SLEET_ERROR_INVALID;
    if (endpoint->fork_count != fork_count)
        return SLEET_ERROR_FORKED;
    pthread_mutex_lock(&endpoint->lock);
    return SLEET_OK;
}

int endpoint_enter(sleet_endpoint *endpoint)
{
    int status = endpoint_lock(endpoint);
    if (status == SLEET_OK)
        progress_read_clock(endpoint);
    return status;
}

void endpoint_leave(sleet_endpoint *endpoint)
{
    progress_settle(endpoint);
    readiness_update(endpoint);
    helper_remind(endpoint);
    if (atomic_load_explicit(&endpoint->watch.slice_wanted, memory_order_acquire))
        watch_fill_slice(&endpoint->watch, &endpoint->engine);
    pthread_mutex_unlock(&endpoint->lock);
}

static void close_descriptors(sleet_endpoint *endpoint)
{
    const int descriptors[] = {
        endpoint->helper.wake_descriptor, endpoint->readiness.event_descriptor,
        endpoint->readiness.epoll_descriptor, endpoint->readiness.timer_descriptor};
    for (size_t index = 0; index < ARRAY_LENGTH(descriptors); index++)
        if (descriptors[index] >= 0)
            close(descriptors[index]);
    watch_close_descriptors(&endpoint->watch);
    shared_memory_close_descriptors(&endpoint->shared_memory);
    udp_close(&endpoint->udp);
}

/* Without it, neighbours are reached by UDP like anyone else. */
static void start_shared_memory(sleet_endpoint *endpoint)
{
    struct shared_memory *driver = &endpoint->shared_memory;
    if (shared_memory_open(driver, &endpoint->engine.transport) &&
        epoll_ctl(endpoint->udp.side_epoll, EPOLL_CTL_ADD, driver->epoll,
                  &(struct epoll_event){EPOLLIN, {.u32 = NEIGHBOURS_INDEX}}) != 0)
        shared_memory_close(driver);
}

static void stop(sleet_endpoint *endpoint)
{
    engine_destroy(&endpoint->engine);
    shared_memory_close(&endpoint->shared_memory);
    free(endpoint->watch.slice);
}

static int start(sleet_endpoint *endpoint, const struct config *config, struct local_setup *local,
                 struct sleet_error *error)
{
    endpoint->watch = (struct watch){.file = -1, .doorbell = {-1, -1}, .due_ns = NEVER};
    endpoint->readiness.epoll_descriptor = -1;
    endpoint->readiness.timer_descriptor = -1;
    endpoint->readiness.event_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    endpoint->helper.wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (endpoint->readiness.event_descriptor < 0 || endpoint->helper.wake_descriptor < 0)
        return error_set(error, SLEET_ERROR_SYSTEM, "cannot create an eventfd: %s",
                         strerror(errno));
    if (getentropy(local->secret, sizeof local->secret) != 0)
        return error_set(error, SLEET_ERROR_SYSTEM, "cannot get random bytes: %s", strerror(errno));
    int status = engine_init(&endpoint->engine, config, local, monotonic_ns());
    wipe(local->secret, sizeof local->secret);
    if (status != SLEET_OK)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    endpoint->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    endpoint->fork_count = fork_count;
    endpoint->packing.sends_at_once = 1;
    if (config->shared_memory)
        start_shared_memory(endpoint);
    if (config->watch)
        watch_open(&endpoint->watch, &local->identity);
    status = tenants_start(endpoint, error);
    if (status == SLEET_OK)
        status = routes_start(endpoint, error);
    if (status == SLEET_OK)
        status = helper_start(endpoint, error);
    if (status != SLEET_OK)
        stop(endpoint);
    return status;
}

int sleet_open(const sleet_options *options, sleet_endpoint **endpoint, struct sleet_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (!endpoint)
        return error_set(error, SLEET_ERROR_INVALID, "sleet_open() needs a place for the endpoint");
    *endpoint = NULL;
    struct config config;
    struct placement placement;
    int status = options_resolve(options, &config, error);
    if (status == SLEET_OK)
        status = placement_choose(&config, &placement, error);
    if (status != SLEET_OK)
        return status;
    if (!config.link_bits_per_second)
        config.link_bits_per_second = placement.link_bits_per_second;

    config.wall_clock_offset_ns = clock_read_ns(CLOCK_REALTIME) - monotonic_ns();

    sleet_endpoint *opened = aligned_alloc(_Alignof(sleet_endpoint), sizeof *opened);
    if (!opened)
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    memset(opened, 0, offsetof(sleet_endpoint, send_buffer));
    status = udp_open(&opened->udp, &config, &placement, error);
    if (status == SLEET_OK) {
        opened->ipv4_only = placement.ipv4_only;
        status = start(opened, &config, &placement.local, error);
        if (status != SLEET_OK)
            close_descriptors(opened);
    }
    if (status == SLEET_OK)
        *endpoint = opened;
    else
        free(opened);
    return status;
}

/* The helper has stopped, so this thread is alone. */
static void linger(sleet_endpoint *endpoint)
{
    struct engine *engine = &endpoint->engine;
    engine_set_time(engine, monotonic_ns());
    uint64_t give_up_ns = engine->transport.now_ns + engine->config.linger_ns;
    engine_begin_close(engine);
    for (;;) {
        progress_round(endpoint);
        if (engine_is_closed(engine) || engine->transport.now_ns >= give_up_ns)
            return;
        progress_sleep(endpoint, -1, true, min_u64(progress_prepare_sleep(endpoint), give_up_ns));
        endpoint->side_check_due_ns = 0;
        engine_set_time(engine, monotonic_ns());
    }
}

int sleet_close(sleet_endpoint *endpoint)
{
    if (!endpoint)
        return SLEET_OK;
    if (endpoint->fork_count != fork_count) {
        /* The fork may have caught another thread in mid-change, so the memory stays untouched. */
        close_descriptors(endpoint);
        return SLEET_OK;
    }
    helper_stop(endpoint);
    linger(endpoint);
    int status =
        engine_delivered_everything(&endpoint->engine) ? SLEET_OK : SLEET_ERROR_UNDELIVERED;
    stop(endpoint);
    close_descriptors(endpoint);
    pthread_mutex_destroy(&endpoint->lock);
    free(endpoint);
    return status;
}
