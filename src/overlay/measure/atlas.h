/* What a client knows of the nodes: its own links to them, and theirs to one another. From that it
 * proposes routes to try. A node's word is only a hint, since no route is chosen before the client
 * has measured all of it. It does no I/O. */
#pragma once

#include "overlay/measure/mesh.h"

enum { ATLAS_QUERIES_PER_SECOND = 10, MAX_PROPOSALS = 2 * MAX_NODES };

/* In the same place as in the mesh. */
struct atlas_node {
    struct address address; /* whose row and column of `links` these are */
    uint64_t query_id, asked_ns;
    uint16_t page;
    uint64_t taken_ns[2]; /* as the last relay, of one and of two */
    struct quality links[MAX_NODES];
};

struct atlas {
    struct mesh mesh;
    uint64_t query_due_ns;
    struct atlas_node nodes[MAX_NODES];
};

/* `atlas` must be all zeros. */
void atlas_init(struct atlas *atlas, uint64_t seed);
void atlas_set_nodes(struct atlas *atlas, const struct node_list *list,
                     const struct address *excluded);

/* Returns when to call again. */
uint64_t atlas_tick(struct atlas *atlas, uint64_t now_ns, const struct probe_sink *sink);
void atlas_take_answer(struct atlas *atlas, const struct answer *answer, uint64_t now_ns);

/* A route of one relay or two, by their places. */
struct proposal {
    size_t first, last;
    uint64_t cost_ns;     /* as far as the last relay */
    uint64_t previous_ns; /* when it was last taken */
};

/* Those that have waited longest come first, and of those the nearest. Returns their number. */
size_t atlas_propose(struct atlas *atlas, struct proposal proposals[MAX_PROPOSALS]);
struct route atlas_take(struct atlas *atlas, const struct proposal *proposal, uint64_t now_ns);

bool atlas_lists_all_of(const struct atlas *atlas, const struct route *route);
