/* The public calls: a real endpoint, and the loop that drives a group on it. */
#include "memory/group/group.h"

#include "base/error.h"
#include "endpoint/endpoint.h"
#include "io/clock.h"
#include "io/resolve.h"
#include "wire/name.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { COMPLETION_BATCH = 64 };

struct sleet_group {
    sleet_endpoint *endpoint; /* NULL once the group has failed */
    struct sleet_name name;
    struct group *machine;
    bool has_joined;
};

static int check_place(const char *address, struct group_setup *setup, struct sleet_error *error)
{
    if (setup->size < 1 || setup->size > SLEET_MAX_GROUP_MEMBERS)
        return error_set(error, setup->size ? SLEET_ERROR_LIMIT : SLEET_ERROR_INVALID,
                         "a group has from 1 to %d members, not %" PRIu32, SLEET_MAX_GROUP_MEMBERS,
                         setup->size);
    if (setup->rank >= setup->size)
        return error_set(error, SLEET_ERROR_INVALID,
                         "the ranks of %" PRIu32 " members are 0 to %" PRIu32 ", not %" PRIu32,
                         setup->size, setup->size - 1, setup->rank);
    if (setup->rank == 0)
        return resolve_address(address, &setup->leader, error);
    struct sleet_name name;
    int status = sleet_name_parse(address, &name, error);
    return status == SLEET_OK && !name_read(&name, &setup->leader) ? SLEET_ERROR_ADDRESS : status;
}

static int open_endpoint(const sleet_options *options, const struct group_setup *setup,
                         sleet_endpoint **endpoint, struct sleet_error *error)
{
    sleet_options own;
    int status = options_resolve(options, &own.config, error);
    if (status != SLEET_OK)
        return status;
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64 "ns", min_u64(own.config.linger_ns, GROUP_LINGER_NS));
    status = sleet_options_set(&own, "linger", text, error);
    /* Not on the host alone, since a host's own name often resolves to loopback there. */
    snprintf(text, sizeof text, ":%u", setup->leader.port);
    if (status == SLEET_OK && setup->rank == 0 && !*own.config.listen)
        status = sleet_options_set(&own, "listen", text, error);
    return status == SLEET_OK ? sleet_open(&own, endpoint, error) : status;
}

/* The join could only say that something had failed here, and not what is wrong with the address.
 */
static int check_leader(sleet_endpoint *endpoint, const struct identity *leader,
                        struct sleet_error *error)
{
    struct sleet_name name;
    sleet_peer peer;
    name_write(&name, leader);
    int status = sleet_peer_add_name(endpoint, &name, &peer, error);
    return status == SLEET_OK ? sleet_peer_remove(endpoint, peer) : status;
}

int sleet_group_open(const sleet_options *options, const char *address, uint32_t rank,
                     uint32_t members, sleet_group **group, struct sleet_error *error)
{
    if (group)
        *group = NULL;
    if (!address || !group)
        return error_set(
            error, SLEET_ERROR_INVALID,
            "sleet_group_open() needs the address of rank 0 and a place for the group");
    struct group_setup setup = {.rank = rank, .size = members};
    sleet_group opened = {0};
    int status = check_place(address, &setup, error);
    if (status == SLEET_OK)
        status = open_endpoint(options, &setup, &opened.endpoint, error);
    if (status == SLEET_OK && rank != 0)
        status = check_leader(opened.endpoint, &setup.leader, error);
    if (status != SLEET_OK) {
        sleet_close(opened.endpoint);
        return status;
    }
    sleet_endpoint_name(opened.endpoint, &opened.name);
    setup.conduit = conduit_of_endpoint(opened.endpoint);
    opened.machine = name_read(&opened.name, &setup.own) ? group_create(&setup) : NULL;
    *group = opened.machine ? malloc(sizeof opened) : NULL;
    if (!*group) {
        sleet_close(opened.endpoint);
        group_destroy(opened.machine);
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    }
    **group = opened;
    return SLEET_OK;
}

void sleet_group_name(const sleet_group *group, struct sleet_name *name)
{
    if (name)
        *name = group ? group->name : (struct sleet_name){0};
}

int sleet_group_lost_rank(const sleet_group *group)
{
    return group ? group_lost_rank(group->machine) : -1;
}

void sleet_group_close(sleet_group *group)
{
    if (!group)
        return;
    sleet_close(group->endpoint);
    group_destroy(group->machine);
    free(group);
}

/* Returns the number of completions, or a status. */
static int serve(sleet_group *group, int timeout_ms)
{
    struct sleet_completion completions[COMPLETION_BATCH];
    int count = sleet_wait(group->endpoint, completions, COMPLETION_BATCH, timeout_ms);
    for (int index = 0; index < count; index++)
        group_take(group->machine, &completions[index]);
    group_check_time(group->machine);
    return count;
}

static int timeout_ms_until(uint64_t deadline_ns)
{
    if (deadline_ns == NEVER)
        return -1;
    return (int)min_u64(excess(deadline_ns, monotonic_ns()) / MILLISECOND + 1, INT32_MAX);
}

static int finish(sleet_group *group, struct sleet_error *error)
{
    while (group_is_busy(group->machine))
        serve(group, timeout_ms_until(group_deadline_ns(group->machine)));
    if (group_has_failed(group->machine)) {
        sleet_close(group->endpoint);
        group->endpoint = NULL;
    }
    return group_outcome(group->machine, error);
}

/* News that came since the last call is read first, so that a failure is put down to its cause and
 * not to a member that has closed because of it. */
static int enter(sleet_group *group, bool needs_join, struct sleet_error *error)
{
    if (!group)
        return error_set(error, SLEET_ERROR_INVALID, "the group is NULL");
    if (!group->endpoint)
        return group_outcome(group->machine, error);
    if (group->has_joined != needs_join)
        return error_set(error, SLEET_ERROR_INVALID,
                         "call sleet_group_join() once, before any collective");
    int count;
    do
        count = serve(group, 0);
    while (count == COMPLETION_BATCH);
    return count < 0 ? error_set(error, count, "%s", sleet_status_text(count)) : SLEET_OK;
}

int sleet_group_join(sleet_group *group, int timeout_ms, struct sleet_error *error)
{
    int status = enter(group, false, error);
    if (status != SLEET_OK)
        return status;
    group->has_joined = true;
    group_start_join(group->machine, timeout_ms < 0 ? NEVER : (uint64_t)timeout_ms * MILLISECOND);
    return finish(group, error);
}

static int collect(sleet_group *group, struct terms terms, const void *input, void *output,
                   struct sleet_error *error)
{
    int status = enter(group, true, error);
    if (status != SLEET_OK)
        return status;
    group_start_call(group->machine, &(struct call){terms, input, output});
    return finish(group, error);
}

int sleet_group_allreduce(sleet_group *group, const void *input, void *output, size_t count,
                          unsigned type, unsigned function, struct sleet_error *error)
{
    return collect(group, (struct terms){count, CALL_ALLREDUCE, type, function, 0}, input, output,
                   error);
}

int sleet_group_reduce_scatter(sleet_group *group, const void *input, void *output, size_t count,
                               unsigned type, unsigned function, struct sleet_error *error)
{
    return collect(group, (struct terms){count, CALL_REDUCE_SCATTER, type, function, 0}, input,
                   output, error);
}

int sleet_group_allgather(sleet_group *group, const void *input, void *output, size_t count,
                          unsigned type, struct sleet_error *error)
{
    return collect(group, (struct terms){count, CALL_ALLGATHER, type, 0, 0}, input, output, error);
}

int sleet_group_broadcast(sleet_group *group, const void *input, void *output, size_t count,
                          unsigned type, uint32_t root, struct sleet_error *error)
{
    return collect(group, (struct terms){count, CALL_BROADCAST, type, 0, root}, input, output,
                   error);
}

int sleet_group_barrier(sleet_group *group, struct sleet_error *error)
{
    return collect(group, (struct terms){.kind = CALL_BARRIER}, NULL, NULL, error);
}
