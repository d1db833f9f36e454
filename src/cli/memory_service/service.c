/* Joins a store and a memory node to the endpoint and the tenants of `sleet node`. */
#include "cli/memory_service/service.h"

#include "cli/failure.h"
#include "cli/memory_service/plugins.h"
#include "cli/units.h"
#include "cli/values.h"
#include "io/clock.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { COMPLETIONS_AT_ONCE = 64 };

/* From one sweep, and one look at whether to stop, to the next. */
enum { SHORTEST_ROUND_MS = 1, LONGEST_ROUND_MS = 100 };

static struct {
    const char *memory, *file, *quota, *plugins[MAX_FLAG_REPEATS + 1];
} given;

static uint64_t capacity_bytes, default_quota_bytes;

struct service {
    const struct node *node;
    struct plugins plugins;

    pthread_mutex_t lock; /* for the rest, against a reload and those who ask for counters */
    struct store *store;
    struct memory_node *memory_node;
    struct node_tenant *tenants; /* in order of number */
    size_t tenant_count;
    bool told_of_failure;
};

static bool wanted(void)
{
    return given.memory || given.file || given.quota || given.plugins[0];
}

static uint64_t machine_bytes(void)
{
    struct sysinfo machine;
    return sysinfo(&machine) == 0
               ? ((uint64_t)machine.totalram + machine.totalswap) * machine.mem_unit
               : UINT64_MAX;
}

static int check(void)
{
    if (!given.memory)
        return fail_usage("--memory-file, --quota and --plugin need --memory SIZE");
    int code = value_read_size("--memory", given.memory, "4KiB", "16TiB", &capacity_bytes);
    default_quota_bytes = capacity_bytes;
    if (code == EXIT_OK)
        code = value_read_size("--quota", given.quota, "0", "1024TiB", &default_quota_bytes);
    if (code != EXIT_OK)
        return code;
    if (!given.file && capacity_bytes > machine_bytes())
        return fail_usage("this machine has %s with its swap: give a smaller --memory, or a "
                          "--memory-file",
                          units_size(machine_bytes()).text);
    return EXIT_OK;
}

static void detach_absent(struct service *service, const struct node_tenant *tenants, size_t count)
{
    size_t place = 0;
    for (size_t index = 0; index < service->tenant_count; index++) {
        sleet_tenant number = service->tenants[index].number;
        while (place < count && tenants[place].number < number)
            place++;
        if (place < count && tenants[place].number == number)
            continue;
        memory_node_forget_tenant(service->memory_node, number);
        store_detach(service->store, number);
    }
}

static int follow_tenants(void *state)
{
    struct service *service = state;
    size_t count;
    struct node_tenant *tenants = node_list_tenants(service->node, &count);
    if (!tenants)
        return fail("cannot give tenants their memory: out of memory");
    int code = EXIT_OK;
    pthread_mutex_lock(&service->lock);
    detach_absent(service, tenants, count);
    for (const struct node_tenant *tenant = tenants; tenant < tenants + count; tenant++) {
        int status = store_attach(service->store, tenant->number, tenant->key_id,
                                  tenant->has_quota ? tenant->quota_bytes : default_quota_bytes);
        if (status < 0)
            code = fail("cannot give %s its memory: %s", tenant->name, sleet_status_text(status));
    }
    free(service->tenants);
    service->tenants = tenants;
    service->tenant_count = count;
    pthread_mutex_unlock(&service->lock);
    return code;
}

static bool allows(void *context, sleet_tenant tenant, const struct host *host)
{
    const struct service *service = context;
    return node_allows(service->node, tenant, host);
}

static int open_parts(struct service *service)
{
    struct conduit conduit = conduit_of_endpoint(service->node->endpoint);
    uint64_t seeds[2];
    if (getentropy(seeds, sizeof seeds) < 0)
        return fail("cannot get random bytes: %s", strerror(errno));
    struct store_setup store_setup = {capacity_bytes, given.file, seeds[0]};
    struct sleet_error error;
    if (store_open(&store_setup, conduit, &service->store, &error) < 0)
        return fail("%s", error.reason);
    uint64_t used_bytes = store_usage(service->store).used_bytes;
    if (used_bytes > capacity_bytes)
        fail("the memory file holds %s, which is more than --memory; it is all kept, but nothing "
             "new fits until some is freed",
             units_size(used_bytes).text);
    struct memory_node_setup setup = {.conduit = conduit,
                                      .store = service->store,
                                      .seed = seeds[1],
                                      .allows = allows,
                                      .context = service};
    int status = memory_node_create(&setup, &service->memory_node);
    return status < 0 ? fail("cannot serve memory: %s", sleet_status_text(status)) : EXIT_OK;
}

static int start(const struct node *node, void **state)
{
    struct service *service = calloc(1, sizeof *service);
    if (!service)
        return fail("out of memory");
    *state = service;
    service->node = node;
    pthread_mutex_init(&service->lock, NULL);
    /* A limit on the size of files is then one more way for a disk to be full. */
    signal(SIGXFSZ, SIG_IGN);
    int code = plugins_load(&service->plugins, given.plugins);
    if (code == EXIT_OK)
        code = open_parts(service);
    if (code == EXIT_OK)
        code = plugins_install(&service->plugins, service->memory_node);
    return code == EXIT_OK ? follow_tenants(service) : code;
}

/* A tenant can ask for a notice with any write, and that has its rights in place of a channel. */
static bool is_for_memory(const struct sleet_completion *completion)
{
    return !(completion->flags & SLEET_NOTICE) && completion->channel == MEMORY_CHANNEL;
}

static bool complete(void *state, const struct sleet_completion *completion)
{
    struct service *service = state;
    if (!is_for_memory(completion))
        return false;
    pthread_mutex_lock(&service->lock);
    memory_node_complete(service->memory_node, completion);
    if (!service->told_of_failure && store_usage(service->store).file_failed) {
        service->told_of_failure = true;
        fail("cannot write to %s; allocating, renaming, freeing and flushing will fail until the "
             "node restarts",
             given.file);
    }
    pthread_mutex_unlock(&service->lock);
    return true;
}

static bool is_stopped(const struct node *node, int timeout_ms)
{
    return poll(&(struct pollfd){node->stop_descriptor, POLLIN, 0}, 1, timeout_ms) > 0;
}

/* One-sided reads and writes are served inside sleet_wait(), which spins while they keep coming.
 * It watches no descriptor of ours, so it is left now and then. */
static int serve_a_while(struct service *service, int duration_ms)
{
    uint64_t until_ns = monotonic_ns() + (uint64_t)duration_ms * MILLISECOND;
    int count;
    do {
        struct sleet_completion completions[COMPLETIONS_AT_ONCE];
        count = sleet_wait(service->node->endpoint, completions, ARRAY_LENGTH(completions),
                           duration_ms);
        for (int index = 0; index < count; index++)
            complete(service, &completions[index]);
    } while (count > 0 && monotonic_ns() < until_ns);
    return count < 0 ? fail("cannot serve memory: %s", sleet_status_text(count)) : EXIT_OK;
}

static int peek(void *endpoint, const struct sleet_receive_request *request,
                struct sleet_completion *found)
{
    return sleet_peek(endpoint, request, found);
}

/* Returns the length of the next round, which is short for as long as sweeps find messages. */
static int sweep(struct service *service, int round_ms)
{
    pthread_mutex_lock(&service->lock);
    bool found = memory_node_sweep(service->memory_node, peek);
    pthread_mutex_unlock(&service->lock);
    return found ? SHORTEST_ROUND_MS : (int)min_u64(2 * (uint64_t)round_ms, LONGEST_ROUND_MS);
}

static int run(void *state)
{
    struct service *service = state;
    bool is_guest = service->node->endpoint_users > 1;
    int code = EXIT_OK;
    for (int round_ms = LONGEST_ROUND_MS;
         code == EXIT_OK && !is_stopped(service->node, is_guest ? round_ms : 0);
         round_ms = sweep(service, round_ms))
        code = is_guest ? EXIT_OK : serve_a_while(service, round_ms);
    return code;
}

static json_t *count_tenants(const struct service *service)
{
    json_t *table = json_object();
    for (size_t index = 0; index < service->tenant_count; index++) {
        struct sleet_memory_status status;
        store_query(service->store, service->tenants[index].number, &status);
        json_object_set_new(table, service->tenants[index].name,
                            json_pack("{sIsIsI}", "quota_bytes", (json_int_t)status.quota_bytes,
                                      "used_bytes", (json_int_t)status.used_bytes, "regions",
                                      (json_int_t)status.regions));
    }
    return table;
}

static json_t *counters(void *state)
{
    struct service *service = state;
    pthread_mutex_lock(&service->lock);
    struct store_usage usage = store_usage(service->store);
    json_t *table = json_pack("{sIsIsIsi}", "capacity_bytes", (json_int_t)usage.capacity_bytes,
                              "used_bytes", (json_int_t)usage.used_bytes, "regions",
                              (json_int_t)usage.regions, "file_failed", usage.file_failed);
    const struct memory_node_counters *counts = memory_node_counters(service->memory_node);
#define ADD_COUNT(name, help) \
    json_object_set_new(table, #name, json_integer((json_int_t)counts->name));
    MEMORY_NODE_COUNTERS(ADD_COUNT)
#undef ADD_COUNT
    json_object_set_new(table, "tenants", count_tenants(service));
    pthread_mutex_unlock(&service->lock);
    return table;
}

static const struct service_counter DESCRIBED[] = {
    {"capacity_bytes", "Memory that the node keeps for regions", true},
    {"quota_bytes", "The most memory that a tenant's regions may take", true},
    {"used_bytes", "Memory that regions take", true},
    {"regions", "Regions that exist", true},
    {"file_failed", "1 once writing the memory file has failed", true},
#define DESCRIBE(name, help) {#name, help, false},
    MEMORY_NODE_COUNTERS(DESCRIBE)
#undef DESCRIBE
        {0},
};

static void stop(void *state)
{
    struct service *service = state;
    memory_node_destroy(service->memory_node);
    store_close(service->store);
    plugins_unload(&service->plugins);
    free(service->tenants);
    free(service);
}

static const struct flag FLAGS[] = {
    {"memory", "SIZE", "Keep this much memory for tenants' named regions", &given.memory},
    {"memory-file", "FILE", "Keep the regions in this file, so that they outlive a restart",
     &given.file},
    {"quota", "SIZE", "The most of it that one tenant may use (default all)", &given.quota},
    {"plugin", "FILE...", "Add the instructions of a shared object; may be repeated",
     given.plugins},
    {0},
};

const struct node_service memory_service = {
    .name = "memory",
    .flags = FLAGS,
    .needs_endpoint = true,
    .wanted = wanted,
    .check = check,
    .start = start,
    .run = run,
    .complete = complete,
    .reload = follow_tenants,
    .counters = counters,
    .described = DESCRIBED,
    .stop = stop,
};
