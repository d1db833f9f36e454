#include "memory/store/arena.h"

#include "sleet/sleet.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPAN_PER_CAPACITY = 8 };

/* For the log of a small store. */
static const uint64_t SPARE_SPAN_BYTES = 4 * MEBIBYTE;

/* A store to a mapped file claims disk for the whole of its folio, which may be this large, and
 * raises SIGBUS if there is none. So such a block has no hole while any extent is in it. */
static const uint64_t BLOCK_BYTES = 2 * MEBIBYTE;

static struct range widen(struct range range, uint64_t unit)
{
    return (struct range){range.start / unit * unit, (range.end + unit - 1) / unit * unit};
}

/* The whole units within a range; an empty range within it if there is none. */
static struct range narrow(struct range range, uint64_t unit)
{
    uint64_t start = min_u64((range.start + unit - 1) / unit * unit, range.end);
    return (struct range){start, max_u64(range.end / unit * unit, start)};
}

static uint64_t page_bytes(void)
{
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

bool arena_map(struct arena *arena, uint64_t start, uint64_t capacity_bytes)
{
    int flags = arena->descriptor < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
    /* Addresses may be short, as they are under `ulimit -v` or strict overcommit. */
    for (uint64_t factor = SPAN_PER_CAPACITY; factor; factor /= 2) {
        uint64_t span = arena_round(arena->file_bytes + factor * capacity_bytes + SPARE_SPAN_BYTES);
        void *base = mmap(NULL, span, PROT_READ | PROT_WRITE, flags, arena->descriptor, 0);
        if (base == MAP_FAILED)
            continue;
        madvise(base, span, MADV_DONTDUMP);
        arena->base = base;
        arena->span_bytes = span;
        space_init(&arena->space, (struct range){start, span});
        return true;
    }
    return false;
}

void arena_unmap(struct arena *arena)
{
    if (arena->base)
        munmap(arena->base, arena->span_bytes);
}

static bool change_disk(const struct arena *arena, int mode, struct range range)
{
    while (range_bytes(range) &&
           fallocate(arena->descriptor, mode, (off_t)range.start, (off_t)range_bytes(range)) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

static bool punch(const struct arena *arena, struct range range)
{
    return change_disk(arena, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, range);
}

static bool claim_disk(struct arena *arena, struct range range)
{
    struct range blocks = widen(range, BLOCK_BYTES);
    arena->file_bytes = max_u64(arena->file_bytes, range.end);
    blocks.end = min_u64(blocks.end, arena->file_bytes);
    return change_disk(arena, 0, blocks);
}

/* A failure only leaves disk in use: an extent is cleared when it is taken. */
static bool release_gap(struct arena *arena, const struct extent *extent)
{
    struct range gap = {extent->range.end, extent->range.end + extent->gap_bytes};
    if (gap.end < arena->span_bytes)
        return punch(arena, narrow(gap, BLOCK_BYTES));
    arena->file_bytes = gap.start;
    return ftruncate(arena->descriptor, (off_t)gap.start) == 0;
}

static void release_pages(const struct arena *arena, struct range range)
{
    struct range pages = narrow(range, page_bytes());
    if (madvise(arena->base + pages.start, range_bytes(pages), MADV_DONTNEED) < 0)
        pages.end = pages.start;
    memset(arena->base + range.start, 0, pages.start - range.start);
    memset(arena->base + pages.end, 0, range.end - pages.end);
}

int arena_take(struct arena *arena, struct extent *extent, uint64_t bytes)
{
    if (!space_place(&arena->space, extent, arena_round(bytes)))
        return SLEET_ERROR_QUOTA;
    if (arena->descriptor < 0 || (punch(arena, extent->range) && claim_disk(arena, extent->range) &&
                                  arena_sync(arena, extent->range)))
        return SLEET_OK;
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    arena_give(arena, extent);
    return full ? SLEET_ERROR_QUOTA : SLEET_ERROR_SYSTEM;
}

void arena_give(struct arena *arena, struct extent *extent)
{
    const struct extent *before = space_remove(&arena->space, extent);
    if (arena->descriptor < 0)
        release_pages(arena, extent->range);
    else
        release_gap(arena, before);
}

static const struct extent *extent_after(const struct arena *arena, const struct extent *extent)
{
    const struct extent *next = CONTAINER_OF(extent->neighbours.next, struct extent, neighbours);
    return next == &arena->space.first ? NULL : next;
}

/* A full XFS refuses to claim even the disk that a file has already. */
static bool has_disk(const struct arena *arena, uint64_t bytes)
{
    struct stat about;
    return fstat(arena->descriptor, &about) == 0 && (uint64_t)about.st_blocks * S_BLKSIZE >= bytes;
}

bool arena_settle(struct arena *arena)
{
    /* This changes nothing, but tells now whether the file system can punch holes. */
    if (!punch(arena, (struct range){arena->file_bytes, arena->file_bytes + 1}))
        return false;
    const struct extent *first = &arena->space.first;
    for (const struct extent *extent = first; extent; extent = extent_after(arena, extent))
        if (!release_gap(arena, extent))
            return false;
    uint64_t needed_bytes = 0;
    struct range blocks = {0};
    int failure = 0;
    for (const struct extent *extent = first; extent; extent = extent_after(arena, extent)) {
        struct range own = widen(extent->range, BLOCK_BYTES);
        blocks =
            (struct range){max_u64(own.start, blocks.end), min_u64(own.end, arena->file_bytes)};
        needed_bytes += range_bytes(blocks);
        if (!failure && !change_disk(arena, 0, blocks))
            failure = errno;
    }
    bool settled = !failure || (failure == ENOSPC && has_disk(arena, needed_bytes));
    errno = failure;
    return settled;
}

bool arena_sync(const struct arena *arena, struct range range)
{
    range.start = widen(range, page_bytes()).start;
    return msync(arena->base + range.start, range_bytes(range), MS_SYNC) == 0;
}
