/* How a route goes on from its last relay does not depend on how it got there. So for each node
 * only the straight way to it and the best way round need trying, and not every pair of nodes. */
#include "overlay/measure/atlas.h"

#include <stdlib.h>

static const uint64_t QUERY_INTERVAL_NS = SECOND;
static const uint64_t DETOUR_GAIN_NS = MILLISECOND;

void atlas_init(struct atlas *atlas, uint64_t seed)
{
    atlas->mesh.kind = PROBE_RELAY;
    atlas->mesh.seed = seed;
}

void atlas_set_nodes(struct atlas *atlas, const struct node_list *list,
                     const struct address *excluded)
{
    mesh_set_nodes(&atlas->mesh, list, excluded);
    for (size_t index = 0; index < MAX_NODES; index++) {
        const struct mesh_node *node = &atlas->mesh.nodes[index];
        if (!node->listed || address_equals(&atlas->nodes[index].address, &node->address))
            continue;
        atlas->nodes[index] = (struct atlas_node){.address = node->address};
        for (size_t other = 0; other < MAX_NODES; other++) {
            atlas->nodes[index].links[other] = QUALITY_DEAD;
            if (atlas->nodes[other].address.port)
                atlas->nodes[other].links[index] = QUALITY_DEAD;
        }
    }
}

static bool is_in_reach(const struct atlas *atlas, size_t index)
{
    const struct mesh_node *node = &atlas->mesh.nodes[index];
    return node->listed && !quality_is_dead(&node->quality);
}

static void ask_for_links(struct atlas *atlas, uint64_t now_ns, const struct probe_sink *sink)
{
    struct atlas_node *next = NULL;
    for (size_t index = 0; index < MAX_NODES; index++)
        if (is_in_reach(atlas, index) && (!next || atlas->nodes[index].asked_ns < next->asked_ns))
            next = &atlas->nodes[index];
    if (!next || (next->asked_ns && !next->page && now_ns - next->asked_ns < QUERY_INTERVAL_NS))
        return;
    /* The ID stays until it is answered, for a node that is further away than the next query. */
    if (!next->query_id)
        next->query_id = scramble(++atlas->mesh.seed);
    next->asked_ns = now_ns;
    atlas->query_due_ns = now_ns + SECOND / ATLAS_QUERIES_PER_SECOND;
    sink->send(sink->context, &(struct probe){.kind = PROBE_LINKS,
                                              .id = next->query_id,
                                              .destination = next->address,
                                              .page = next->page});
}

uint64_t atlas_tick(struct atlas *atlas, uint64_t now_ns, const struct probe_sink *sink)
{
    if (now_ns >= atlas->query_due_ns && atlas->mesh.count > 1)
        ask_for_links(atlas, now_ns, sink);
    return mesh_tick(&atlas->mesh, now_ns, sink);
}

/* A node cannot add to the list, so it cannot make us send anywhere else. */
static void take_links(const struct atlas *atlas, struct atlas_node *node,
                       const struct link_page *page)
{
    node->query_id = 0;
    node->page = page->next_page < MAX_NODES / LINKS_PER_PAGE ? page->next_page : 0;
    for (const struct link *link = page->links; link < page->links + page->count; link++) {
        size_t index = mesh_find(&atlas->mesh, &link->far_end);
        if (index < MAX_NODES)
            node->links[index] = link->quality;
    }
}

void atlas_take_answer(struct atlas *atlas, const struct answer *answer, uint64_t now_ns)
{
    if (answer->kind != ANSWER_LINKS) {
        mesh_take_answer(&atlas->mesh, answer, now_ns);
        return;
    }
    for (size_t index = 0; index < MAX_NODES && answer->id; index++)
        if (atlas->mesh.nodes[index].listed && atlas->nodes[index].query_id == answer->id)
            take_links(atlas, &atlas->nodes[index], &answer->page);
}

static uint64_t straight_cost_ns(const struct atlas *atlas, size_t last)
{
    return quality_cost_ns(&atlas->mesh.nodes[last].quality);
}

static uint64_t detour_cost_ns(const struct atlas *atlas, size_t first, size_t last)
{
    struct quality way =
        quality_join(&atlas->mesh.nodes[first].quality, &atlas->nodes[first].links[last]);
    return quality_cost_ns(&way);
}

/* A way to `last` that beats the straight one, or MAX_NODES. Chance picks among them, with the odds
 * on the best, so that a node which lies about its links or will not relay is not always picked. */
static size_t pick_first_relay(struct atlas *atlas, size_t last)
{
    size_t best = MAX_NODES;
    uint64_t best_ns = NEVER;
    for (size_t first = 0; first < MAX_NODES; first++) {
        if (first == last || !is_in_reach(atlas, first))
            continue;
        uint64_t cost_ns = detour_cost_ns(atlas, first, last);
        if (cost_ns >= excess(straight_cost_ns(atlas, last), DETOUR_GAIN_NS))
            continue;
        cost_ns = (cost_ns + DETOUR_GAIN_NS) * (1 + scramble(++atlas->mesh.seed) % 16);
        if (cost_ns < best_ns) {
            best = first;
            best_ns = cost_ns;
        }
    }
    return best;
}

static int compare_proposals(const void *left, const void *right)
{
    const struct proposal *a = left, *b = right;
    if (a->previous_ns != b->previous_ns)
        return a->previous_ns > b->previous_ns ? 1 : -1;
    return (a->cost_ns > b->cost_ns) - (a->cost_ns < b->cost_ns);
}

size_t atlas_propose(struct atlas *atlas, struct proposal proposals[MAX_PROPOSALS])
{
    size_t count = 0;
    for (size_t last = 0; last < MAX_NODES; last++) {
        if (!atlas->mesh.nodes[last].listed)
            continue;
        const uint64_t *taken_ns = atlas->nodes[last].taken_ns;
        if (is_in_reach(atlas, last))
            proposals[count++] =
                (struct proposal){last, last, straight_cost_ns(atlas, last), taken_ns[0]};
        size_t first = pick_first_relay(atlas, last);
        if (first < MAX_NODES)
            proposals[count++] =
                (struct proposal){first, last, detour_cost_ns(atlas, first, last), taken_ns[1]};
    }
    qsort(proposals, count, sizeof *proposals, compare_proposals);
    return count;
}

struct route atlas_take(struct atlas *atlas, const struct proposal *proposal, uint64_t now_ns)
{
    bool is_detour = proposal->first != proposal->last;
    atlas->nodes[proposal->last].taken_ns[is_detour] = now_ns;
    struct route route = {.count = 1 + is_detour};
    route.segments[0] = atlas->nodes[proposal->first].address;
    route.segments[is_detour] = atlas->nodes[proposal->last].address;
    return route;
}

bool atlas_lists_all_of(const struct atlas *atlas, const struct route *route)
{
    for (size_t index = 0; index < route->count; index++)
        if (mesh_find(&atlas->mesh, &route->segments[index]) == MAX_NODES)
            return false;
    return true;
}
