/* Each operation has a buffer of its exact size, which is freed as it completes. So the sanitizer
 * sees a byte that is written out of place or too late. */
#include "world.h"

#include <stdlib.h>

size_t size_from(uint8_t code)
{
    return code < 64 ? code : (8U + code % 8) << (3 + (code - 64) / 16);
}

static enum side side_from(struct reader *step)
{
    return read_u8(step) % 2 ? GUEST : HOST;
}

/* NULL if too many are under way. */
static struct task *begin_task(struct world *world, enum side side, size_t length)
{
    for (struct task *task = world->tasks; task < world->tasks + MOST_TASKS; task++) {
        if (task->buffer)
            continue;
        *task = (struct task){calloc(1, max_u64(length, 1)), length, side, false};
        CHECK(task->buffer);
        return task;
    }
    return NULL;
}

static void end_task(struct task *task)
{
    free(task->buffer);
    task->buffer = NULL;
}

static void note_posted(struct task *task, int status, bool must_complete)
{
    task->must_complete = must_complete;
    if (status != SLEET_OK)
        end_task(task);
}

void program_send(struct world *world, struct reader *step)
{
    enum side side = side_from(step);
    struct task *task = begin_task(world, side, size_from(read_u8(step)));
    if (!task)
        return;
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = world->peers[side],
                                         .buffer = task->buffer,
                                         .length = task->length,
                                         .context = task};
    request.tag = read_u8(step);
    request.flags = read_u16(step);
    request.channel = read_u8(step);
    int status = engine_post_send(&world->engines[side], &request, &(struct send_run){0});
    note_posted(task, status, !(request.flags & SLEET_QUIET));
}

void program_receive(struct world *world, struct reader *step)
{
    enum side side = side_from(step);
    struct task *task = begin_task(world, side, size_from(read_u8(step)));
    if (!task)
        return;
    struct sleet_receive_request request = {
        .size = sizeof request, .buffer = task->buffer, .length = task->length, .context = task};
    request.tag = read_u8(step);
    request.flags = read_u16(step);
    request.channel = read_u8(step);
    request.ignore = (uint64_t)(int64_t)(int8_t)read_u8(step);
    request.peer = read_u8(step) % 2 ? world->peers[side] : SLEET_ANY_PEER;
    request.least_room = read_u8(step);
    struct engine *engine = &world->engines[side];
    struct sleet_completion found;
    if (request.flags & SLEET_CLAIM && engine_peek(engine, &request, &found) == SLEET_OK) {
        request.flags = 0;
        request.claim = found.claim;
    }
    note_posted(task, engine_post_receive(engine, &request), false);
}

static int post_atomic(struct engine *engine, const struct sleet_write_request *like,
                       struct task *task, struct reader *step)
{
    struct sleet_atomic_request request = {.size = sizeof request,
                                           .peer = like->peer,
                                           .key = like->key,
                                           .offset = like->offset,
                                           .operands = task->buffer,
                                           .comparands = task->buffer,
                                           .context = task,
                                           .flags = like->flags};
    request.function = read_u8(step);
    request.type = read_u8(step);
    request.result = read_u8(step) % 2 ? task->buffer : NULL;
    request.count = task->length / max_u64(element_bytes(request.type), 1);
    return engine_post_atomic(engine, &request, &(struct send_run){0});
}

void program_access(struct world *world, struct reader *step)
{
    enum side side = side_from(step);
    struct task *task = begin_task(world, side, size_from(read_u8(step)));
    if (!task)
        return;
    struct engine *engine = &world->engines[side];
    uint8_t kind = read_u8(step) % 4;
    struct sleet_write_request write = {.size = sizeof write,
                                        .peer = world->peers[side],
                                        .buffer = task->buffer,
                                        .length = task->length,
                                        .context = task};
    write.key = read_u8(step);
    write.offset = read_u16(step);
    write.flags = read_u8(step);
    struct sleet_read_request read = {sizeof read,  write.peer,   write.key,
                                      write.offset, task->buffer, task->length,
                                      task,         write.flags,  0};
    int status;
    if (kind == 0)
        status = engine_post_write(engine, &write, &(struct send_run){0});
    else if (kind == 1)
        status = engine_post_read(engine, &read, &(struct send_run){0});
    else if (kind == 2)
        status = post_atomic(engine, &write, task, step);
    else
        status = engine_flush(engine, write.peer, task);
    note_posted(task, status, !(write.flags & SLEET_QUIET));
}

static void add_peer(struct world *world, enum side side, bool by_name)
{
    struct identity other = world->engines[side == HOST ? GUEST : HOST].transport.local.identity;
    other.endpoint_id = by_name ? other.endpoint_id : 0;
    sleet_peer peer;
    if (engine_peer_add(&world->engines[side], &other, &peer) == SLEET_OK)
        world->peers[side] = peer;
}

void program_manage(struct world *world, struct reader *step)
{
    enum side side = side_from(step);
    struct engine *engine = &world->engines[side];
    uint8_t kind = read_u8(step);
    uint8_t value = read_u8(step);
    switch (kind % 10) {
    case 0:
        world_deregister(world, value % REGION_COUNT);
        break;
    case 1:
        engine_cancel(engine, &world->tasks[value % MOST_TASKS]);
        break;
    case 2:
        engine->pool.takes_until_failure = value;
        break;
    case 3:
        tenant_set_share(&engine->transport, 0, 1 + read_u8(step),
                         value ? UINT64_C(100000) << value % 32 : 0);
        break;
    case 4:
        engine_peer_remove(engine, world->peers[side]);
        break;
    case 5:
        add_peer(world, side, value % 2);
        break;
    case 6:
        world_restart_guest(world);
        break;
    case 7:
        engine_begin_close(engine);
        world->host_is_closing |= side == HOST;
        break;
    case 8:
        engine_tenant_revoke(engine, 0);
        break;
    default:
        transport_note_socket_drops(&engine->transport, value);
        engine_peer_query(engine, world->peers[side], &(struct sleet_peer_status){0});
    }
}

void program_take_completions(struct world *world, enum side side)
{
    for (struct sleet_completion done; engine_read_completions(&world->engines[side], &done, 1);) {
        struct task *task = done.context;
        if (done.flags & SLEET_NOTICE)
            CHECK(done.tag != REGION_FOREIGN && done.offset + done.length <= REGION_BYTES);
        if (!task)
            continue;
        CHECK(task->buffer && task->side == side);
        CHECK(done.length + (done.operation == SLEET_RECEIVE ? done.offset : 0) <= task->length);
        if (!(done.flags & SLEET_MORE))
            end_task(task);
    }
}

void program_forget(struct world *world, enum side side)
{
    for (struct task *task = world->tasks; task < world->tasks + MOST_TASKS; task++)
        if (task->side == side)
            end_task(task);
}
