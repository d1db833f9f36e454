/* A scout in virtual time, on a network that is a table of links. */
#pragma once

#include "overlay/measure/scout.h"

/* Places 0 and up are nodes. */
enum { CLIENT = MAX_NODES, SERVER, PLACES, MAX_ON_THE_WAY = 1024 };

struct world {
    struct scout *scout;
    uint64_t seed, now_ns, due_ns;
    size_t node_count;
    struct quality links[PLACES][PLACES];
    size_t liar; /* a node that calls all its links perfect, or CLIENT */
    uint64_t probes;
    size_t on_the_way;
    struct {
        uint64_t due_ns;
        struct answer answer;
    } answers[MAX_ON_THE_WAY];
};

/* Every link starts with this round trip, a tenth of it as jitter, and no loss. */
struct world *world_new(size_t node_count, uint64_t delay_ns, uint64_t seed);
void world_free(struct world *world);

void world_list_nodes(struct world *world, size_t count);
void world_set_link(struct world *world, size_t from, size_t to, uint64_t delay_ns, double loss);

/* Both return the time that has passed. */
uint64_t world_run(struct world *world, uint64_t time_ns);
uint64_t world_run_until_change(struct world *world, uint64_t longest_ns);

/* The chosen routes in alphabetical order, as in "0,1;2;direct". */
const char *world_routes(const struct world *world);
