/* The part of the random walk that goes through the calls of remote.h. */
#include "chaos.h"

enum { READ_WRITE = SLEET_REGION_READ | SLEET_REGION_WRITE, CALM_BYTES = 3000 };

/* The storm leaves the rest of each table for the calm. */
static bool has_room(const struct world *world)
{
    return world->region_count < MOST_REGIONS * 3 / 4 &&
           world->access_count < MOST_ACCESSES * 3 / 4 && world->flush_count < MOST_FLUSHES * 3 / 4;
}

static struct region_record *add_region(struct process *owner, size_t slot_bytes)
{
    static const uint32_t RIGHTS[] = {SLEET_REGION_READ, SLEET_REGION_WRITE};
    struct world *world = owner->world;
    struct sleet_region request = {.length = SLEET_MAX_ATOMIC_BYTES + slot_bytes + 1,
                                   .flags = READ_WRITE};
    request.length += below(world, world->healed ? 16 * CALM_BYTES : 300 * KIBIBYTE);
    request.origin = chance(world, 0.5) ? 0 : random_next(&world->random) / 2;
    request.key = world->region_count;
    if (!world->healed && chance(world, 0.1))
        request.flags = PICK(world, RIGHTS);
    request.flags |= chance(world, 0.2) ? SLEET_REGION_WATCHED : 0;
    request.flags |= chance(world, 0.2) ? SLEET_REGION_GIVEN_KEY : 0;
    return region_register(owner, request);
}

/* The host's newest region if that has room, and now and then even if it is gone. */
static struct region_record *choose_region(struct world *world, uint32_t host, size_t slot_bytes)
{
    struct region_record *region = world->machines[host].last_region;
    bool serves = region && slot_bytes < region->request.length - region->used_bytes;
    if (serves && (region->gone || (region->request.flags & READ_WRITE) != READ_WRITE))
        serves = !world->healed && chance(world, 0.6);
    if (serves)
        return region;
    struct process *owner = process_ready(world, host);
    return world->machines[host].last_region = owner ? add_region(owner, slot_bytes) : NULL;
}

static uint32_t draw_flags(struct world *world, const struct access *access)
{
    enum sleet_operation operation = access->posting.operation;
    uint32_t flags = chance(world, world->fence_share) ? SLEET_FENCE : 0;
    flags |= chance(world, 0.15) ? SLEET_QUIET : 0;
    flags |= operation != SLEET_READ && chance(world, 0.3) ? SLEET_DATA : 0;
    if (operation == SLEET_WRITE && access->length <= SLEET_MAX_COPY_BYTES && chance(world, 0.2))
        flags |= SLEET_COPY;
    if (operation == SLEET_ATOMIC && chance(world, world->ordered_share))
        flags |= SLEET_ORDERED;
    if (operation == SLEET_ATOMIC && access->region->request.flags & SLEET_REGION_WATCHED)
        flags |= SLEET_DATA;
    return flags;
}

/* Just one thing is wrong with it, so that only one status is right. */
static void spoil(struct world *world, struct access *access)
{
    const struct sleet_region *region = &access->region->request;
    double kind = random_fraction(&world->random);
    if (kind < 0.3) {
        access->key ^= bit(32 + below(world, 32));
        access->refusal = SLEET_ERROR_NO_REGION;
    } else if (kind < 0.7 && access->posting.operation == SLEET_ATOMIC) {
        access->offset += 1 + below(world, sizeof(uint64_t) - 1);
        bool fits = access->offset - region->origin + access->length <= region->length;
        access->refusal = fits ? SLEET_ERROR_MISALIGNED : SLEET_ERROR_OUT_OF_RANGE;
    } else {
        uint64_t just_past = (region->length - access->length) / 8 * 8 + 8;
        access->offset = region->origin + (chance(world, 0.5) ? just_past : -sizeof(uint64_t));
        access->refusal = SLEET_ERROR_OUT_OF_RANGE;
    }
}

static void use(struct process *sender, uint32_t to_host, enum sleet_operation operation,
                size_t length)
{
    struct world *world = sender->world;
    const struct process *named;
    sleet_peer peer = process_peer(sender, to_host, &named);
    size_t slot_bytes = operation == SLEET_ATOMIC ? 0 : length + 1;
    struct region_record *region = peer ? choose_region(world, to_host, slot_bytes) : NULL;
    if (!region)
        return;
    struct access *access = &world->accesses[world->access_count++];
    *access = (struct access){.posting = {.peer = peer, .to_host = to_host, .operation = operation},
                              .sender = sender,
                              .region = region,
                              .key = region->key,
                              .slot = slot_bytes ? region->used_bytes : 0,
                              .length = length,
                              .is_strict = world->strict};
    region->used_bytes += slot_bytes;
    access->offset = region->request.origin + access->slot;
    access->posting.flags = draw_flags(world, access);
    bool fetches = operation == SLEET_READ || (operation == SLEET_ATOMIC && chance(world, 0.7));
    uint32_t needed =
        (fetches ? SLEET_REGION_READ : 0) | (operation == SLEET_READ ? 0 : SLEET_REGION_WRITE);
    if (region->gone)
        access->refusal = SLEET_ERROR_NO_REGION;
    else if (needed & ~region->request.flags)
        access->refusal = SLEET_ERROR_DENIED;
    else if (!world->healed && chance(world, 0.08))
        spoil(world, access);
    access_post(access, fetches);
}

static size_t draw_tallies(struct world *world)
{
    uint64_t limit = chance(world, 0.7) ? 1 : bit(below(world, world->request.small ? 9 : 12));
    return (limit - below(world, limit)) * sizeof(uint64_t);
}

static void deregister(void *region)
{
    if (!((struct region_record *)region)->owner->world->healed)
        region_deregister(region);
}

void remote_take_step(struct process *process, uint32_t to_host)
{
    struct world *world = process->world;
    if (!has_room(world))
        return;
    double kind = random_fraction(&world->random);
    if (kind < 0.08)
        flush_post(process, to_host);
    else if (kind < 0.5)
        use(process, to_host, SLEET_ATOMIC, draw_tallies(world));
    else
        use(process, to_host, kind < 0.75 ? SLEET_WRITE : SLEET_READ, draw_message_length(world));
    /* Within a few round trips, so that it meets what is under way. */
    struct region_record *region = world->machines[to_host].last_region;
    if (region && chance(world, 0.04))
        sim_at(world->network, now_ns(world) + below(world, 40 * world->setup.link_delay_ns),
               deregister, region);
}

void remote_use_each_kind(struct process *process, uint32_t to_host)
{
    use(process, to_host, SLEET_WRITE, CALM_BYTES);
    use(process, to_host, SLEET_READ, CALM_BYTES);
    use(process, to_host, SLEET_ATOMIC, sizeof(uint64_t));
    flush_post(process, to_host);
}
