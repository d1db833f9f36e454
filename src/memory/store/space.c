#include "memory/store/space.h"

static int order_gaps(const void *key, const struct tree_node *node)
{
    const struct extent *a = key, *b = CONTAINER_OF(node, struct extent, by_gap);
    if (a->gap_bytes != b->gap_bytes)
        return a->gap_bytes < b->gap_bytes ? -1 : 1;
    return (a->range.end > b->range.end) - (a->range.end < b->range.end);
}

static void set_gap(struct space *space, struct extent *extent, uint64_t bytes)
{
    if (extent->gap_bytes)
        space->gaps = tree_remove(space->gaps, order_gaps, extent);
    extent->gap_bytes = bytes;
    if (bytes)
        space->gaps = tree_insert(space->gaps, order_gaps, extent, &extent->by_gap);
}

static void insert_after(struct space *space, struct extent *before, struct extent *extent)
{
    uint64_t gap_end = before->range.end + before->gap_bytes;
    list_append(before->neighbours.next, &extent->neighbours);
    set_gap(space, before, extent->range.start - before->range.end);
    extent->gap_bytes = 0;
    set_gap(space, extent, gap_end - extent->range.end);
}

static struct extent *extent_before(const struct extent *extent)
{
    return CONTAINER_OF(extent->neighbours.previous, struct extent, neighbours);
}

void space_init(struct space *space, struct range whole)
{
    *space = (struct space){.first.range = {0, whole.start}};
    list_init(&space->first.neighbours);
    set_gap(space, &space->first, range_bytes(whole));
}

bool space_place(struct space *space, struct extent *extent, uint64_t bytes)
{
    struct tree_node *found =
        tree_seek(space->gaps, order_gaps, &(struct extent){.gap_bytes = bytes}, false);
    if (!found)
        return false;
    struct extent *before = CONTAINER_OF(found, struct extent, by_gap);
    extent->range = (struct range){before->range.end, before->range.end + bytes};
    insert_after(space, before, extent);
    return true;
}

bool space_append(struct space *space, struct extent *extent)
{
    struct extent *last = extent_before(&space->first);
    if (extent->range.start < last->range.end ||
        extent->range.end > last->range.end + last->gap_bytes)
        return false;
    insert_after(space, last, extent);
    return true;
}

struct extent *space_remove(struct space *space, struct extent *extent)
{
    struct extent *before = extent_before(extent);
    uint64_t gap_end = extent->range.end + extent->gap_bytes;
    set_gap(space, extent, 0);
    list_remove(&extent->neighbours);
    set_gap(space, before, gap_end - before->range.end);
    return before;
}
