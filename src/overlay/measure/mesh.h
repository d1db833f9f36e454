/* The links from one place to every node. It probes them in turn, at a rate that stops growing with
 * their number. It does no I/O. */
#pragma once

#include "overlay/directory/node_list.h"
#include "overlay/measure/gauge.h"
#include "overlay/measure/probe.h"

enum { MESH_PROBES_PER_SECOND = 100 };

/* A node keeps its place for as long as it is listed. */
struct mesh_node {
    bool listed;
    struct address address;
    struct gauge gauge;
    struct quality quality; /* as of its latest probe or answer */
};

struct mesh {
    enum probe_kind kind;
    uint64_t seed;
    size_t count;
    size_t turn;
    uint64_t due_ns;
    struct mesh_node nodes[MAX_NODES];
};

/* `excluded` is left out of the list. */
void mesh_set_nodes(struct mesh *mesh, const struct node_list *list,
                    const struct address *excluded);

/* MAX_NODES if it is not listed. */
size_t mesh_find(const struct mesh *mesh, const struct address *address);

/* Returns when to call again. */
uint64_t mesh_tick(struct mesh *mesh, uint64_t now_ns, const struct probe_sink *sink);
void mesh_take_answer(struct mesh *mesh, const struct answer *answer, uint64_t now_ns);

void mesh_describe(const struct mesh *mesh, uint16_t page_number, struct link_page *page);
