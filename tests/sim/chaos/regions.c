/* The memory behind regions, and what it must hold when all is over. */
#include "chaos.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

static ptrdiff_t index_of(const struct region_record *region)
{
    return region - region->owner->world->regions;
}

const uint8_t *region_content(const struct region_record *region)
{
    return content_at(MOST_MESSAGES + MOST_ACCESSES + (size_t)index_of(region));
}

static void make_untouchable(struct region_record *region)
{
    const struct world *world = region->owner->world;
    size_t length = region->request.length;
    region->memory = memcpy(allocate(world, length), region->memory, length);
    region->gone = true;
    REQUIRE(world, mprotect(region->request.buffer, length, PROT_NONE) == 0,
            "the checker cannot protect memory");
}

struct region_record *region_register(struct process *owner, struct sleet_region request)
{
    struct world *world = owner->world;
    if (world->region_count == MOST_REGIONS)
        return NULL;
    struct region_record *region = &world->regions[world->region_count++];
    request.context = region;
    request.buffer = mmap(NULL, request.length, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    REQUIRE(world, request.buffer != MAP_FAILED, "the checker is out of memory");
    *region =
        (struct region_record){owner, request, 0, request.buffer, SLEET_MAX_ATOMIC_BYTES, false};
    memcpy(region->memory + region->used_bytes, region_content(region) + region->used_bytes,
           request.length - region->used_bytes);
    int status = engine_region_register(engine_of(owner), &request, &region->key);
    trace(world, "host %u registers region %td: %zu bytes, flags %#x, status %d", owner->host,
          index_of(region), request.length, request.flags, status);
    if (status != SLEET_OK) {
        audit_failure(owner, owner->host, status, NULL);
        make_untouchable(region);
        return NULL;
    }
    owner->allowed_bytes += OPERATION_BYTES;
    return region;
}

void region_deregister(struct region_record *region)
{
    struct process *owner = region->owner;
    if (region->gone || !process_ready(owner->world, owner->host))
        return;
    trace(owner->world, "host %u deregisters region %td", owner->host, index_of(region));
    int status = engine_region_deregister(engine_of(owner), region->key);
    REQUIRE(owner->world, status == SLEET_OK, "deregistering gave status %d", status);
    make_untouchable(region);
}

void regions_end_with(const struct process *owner)
{
    struct world *world = owner->world;
    for (size_t index = 0; index < world->region_count; index++)
        if (world->regions[index].owner == owner && !world->regions[index].gone)
            make_untouchable(&world->regions[index]);
}

/* The last few are left for the closes to free. */
void regions_thin_out(struct world *world)
{
    for (size_t index = 0; index + 2 < world->region_count; index++)
        region_deregister(&world->regions[index]);
}

static bool has_succeeded(const struct access *access)
{
    return access->posting.completed && access->posting.status == SLEET_OK;
}

/* For an atomic, to be refused is to have done nothing. A write may have been cut off. */
static bool is_in_doubt(const struct access *access)
{
    int status = access->posting.status;
    return access->posting.accepted && !access->refusal && !has_succeeded(access) &&
           status != SLEET_ERROR_UNREACHABLE && status != SLEET_ERROR_PEER_REFUSED &&
           (status != SLEET_ERROR_NO_REGION || access->posting.operation == SLEET_WRITE);
}

/* The owner put the first bytes back after each write that succeeded. This does it for the rest. */
static void undo_partial_write(const struct access *access)
{
    uint8_t *slot = access->region->memory + access->slot;
    const uint8_t *first = region_content(access->region) + access->slot;
    const uint8_t *written = access_content(access);
    for (size_t offset = 0; offset < access->length; offset++)
        slot[offset] = slot[offset] == written[offset] ? first[offset] : slot[offset];
}

static void audit_access(const struct world *world, const struct access *access)
{
    const struct region_record *region = access->region;
    ptrdiff_t index = access - world->accesses;
    enum sleet_operation operation = access->posting.operation;
    bool has_notice =
        access->posting.flags & SLEET_DATA || region->request.flags & SLEET_REGION_WATCHED;
    /* The owner learns that a read has succeeded only from an acknowledgement. */
    bool may_lack_notice = operation == SLEET_READ && !access->is_strict;
    REQUIRE(world, !has_succeeded(access) || !has_notice || access->noticed || may_lack_notice,
            "access %td succeeded without its notice", index);
    REQUIRE(world, !access->noticed || has_succeeded(access) || is_in_doubt(access),
            "access %td was refused and has a notice", index);
    if (operation == SLEET_WRITE && is_in_doubt(access))
        undo_partial_write(access);
    if (operation != SLEET_WRITE && access->buffer && access->posting.completed)
        REQUIRE(world, is_unwritten(access->buffer, access->length),
                "the buffer of access %td was written after its completion", index);
}

static void audit_tickets(const struct world *world, const struct access *later)
{
    for (const struct access *earlier = world->accesses; earlier < later; earlier++) {
        if (earlier->region != later->region || earlier->posting.operation != SLEET_ATOMIC ||
            !earlier->buffer || !has_succeeded(earlier))
            continue;
        bool in_order = earlier->posting.flags & later->posting.flags & SLEET_ORDERED &&
                        earlier->sender == later->sender &&
                        earlier->posting.peer == later->posting.peer;
        REQUIRE(world, earlier->ticket != later->ticket, "atomics %td and %td fetched one value",
                earlier - world->accesses, later - world->accesses);
        REQUIRE(world, !in_order || earlier->ticket < later->ticket,
                "ordered atomic %td took effect before atomic %td", later - world->accesses,
                earlier - world->accesses);
    }
}

/* An atomic adds i + 1 to each tally i that it reaches. */
static void audit_tallies(const struct world *world, const struct region_record *region)
{
    uint32_t sure[TALLIES + 1] = {0}; /* by the number of tallies that they reach */
    uint32_t doubtful[TALLIES + 1] = {0};
    for (const struct access *access = world->accesses;
         access < world->accesses + world->access_count; access++) {
        if (access->region != region || access->posting.operation != SLEET_ATOMIC)
            continue;
        bool is_sure = has_succeeded(access) || access->noticed;
        sure[access->length / sizeof(uint64_t)] += is_sure;
        doubtful[access->length / sizeof(uint64_t)] += !is_sure && is_in_doubt(access);
        if (access->buffer && has_succeeded(access))
            audit_tickets(world, access);
    }
    const uint64_t *tallies = (const void *)region->memory;
    uint64_t further = 0;
    for (size_t reach = TALLIES; reach; reach--) {
        uint64_t times = tallies[reach - 1] / reach - further;
        REQUIRE(world,
                tallies[reach - 1] % reach == 0 && times >= sure[reach] &&
                    times <= sure[reach] + doubtful[reach],
                "in region %td, atomics of %zu elements took effect %" PRId64
                " times: %u succeeded and %u are in doubt",
                index_of(region), reach, (int64_t)times, sure[reach], doubtful[reach]);
        further += times;
    }
}

void regions_audit(const struct world *world)
{
    for (size_t index = 0; index < world->access_count; index++)
        audit_access(world, &world->accesses[index]);
    for (size_t index = 0; index < world->region_count; index++) {
        const struct region_record *region = &world->regions[index];
        size_t start = SLEET_MAX_ATOMIC_BYTES;
        REQUIRE(world,
                memcmp(region->memory + start, region_content(region) + start,
                       region->request.length - start) == 0,
                "region %zu was written wrongly, late, or in spite of a refusal", index);
        audit_tallies(world, region);
    }
}

void regions_free(struct world *world)
{
    for (size_t index = 0; index < world->region_count; index++) {
        munmap(world->regions[index].request.buffer, world->regions[index].request.length);
        free(world->regions[index].memory);
    }
    for (size_t index = 0; index < world->access_count; index++)
        free(world->accesses[index].buffer);
}
