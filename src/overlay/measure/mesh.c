#include "overlay/measure/mesh.h"

static const uint64_t SHORTEST_ROUND_NS = 200 * MILLISECOND;

size_t mesh_find(const struct mesh *mesh, const struct address *address)
{
    size_t index = 0;
    while (index < MAX_NODES &&
           !(mesh->nodes[index].listed && address_equals(&mesh->nodes[index].address, address)))
        index++;
    return index;
}

void mesh_set_nodes(struct mesh *mesh, const struct node_list *list, const struct address *excluded)
{
    for (struct mesh_node *node = mesh->nodes; node < mesh->nodes + MAX_NODES; node++) {
        if (node->listed && !node_list_has(list, &node->address)) {
            node->listed = false;
            mesh->count--;
        }
    }
    struct mesh_node *vacant = mesh->nodes;
    for (const struct address *address = list->nodes; address < list->nodes + list->count;
         address++) {
        if (address_equals(address, excluded) || mesh_find(mesh, address) < MAX_NODES)
            continue;
        while (vacant->listed)
            vacant++;
        *vacant = (struct mesh_node){.listed = true, .address = *address, .quality = QUALITY_DEAD};
        gauge_init(&vacant->gauge, &mesh->seed);
        mesh->count++;
    }
}

uint64_t mesh_tick(struct mesh *mesh, uint64_t now_ns, const struct probe_sink *sink)
{
    if (!mesh->count)
        return NEVER;
    if (now_ns < mesh->due_ns)
        return mesh->due_ns;
    while (!mesh->nodes[mesh->turn % MAX_NODES].listed)
        mesh->turn++;
    struct mesh_node *node = &mesh->nodes[mesh->turn++ % MAX_NODES];
    node->quality = gauge_read(&node->gauge, now_ns).quality;
    /* Newcomers are met at the full rate, which lets a client start soon. */
    uint64_t gap_ns = node->gauge.sent ? SHORTEST_ROUND_NS / mesh->count : 0;
    mesh->due_ns = now_ns + max_u64(gap_ns, SECOND / MESH_PROBES_PER_SECOND);
    sink->send(sink->context, &(struct probe){.kind = mesh->kind,
                                              .id = gauge_send(&node->gauge, now_ns),
                                              .destination = node->address});
    return mesh->due_ns;
}

void mesh_take_answer(struct mesh *mesh, const struct answer *answer, uint64_t now_ns)
{
    if (answer->kind == ANSWER_REPORT && answer->report.reason != REPORT_SEEN)
        return;
    for (struct mesh_node *node = mesh->nodes; node < mesh->nodes + MAX_NODES; node++)
        if (node->listed && gauge_answer(&node->gauge, answer->id, now_ns))
            node->quality = gauge_read(&node->gauge, now_ns).quality;
}

void mesh_describe(const struct mesh *mesh, uint16_t page_number, struct link_page *page)
{
    size_t first = (size_t)page_number * LINKS_PER_PAGE, seen = 0;
    page->count = 0;
    page->next_page = first + LINKS_PER_PAGE < mesh->count ? page_number + 1 : 0;
    for (const struct mesh_node *node = mesh->nodes; node < mesh->nodes + MAX_NODES; node++)
        if (node->listed && seen++ >= first && page->count < LINKS_PER_PAGE)
            page->links[page->count++] = (struct link){node->address, node->quality};
}
