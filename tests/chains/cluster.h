/* Memory nodes and their clients on a simulated network. The nodes are the first hosts. A client's
 * blocking calls run the simulation, so tests use the public API. */
#pragma once

#include "testing.h"

#include "memory/client/client.h"
#include "memory/node/node.h"
#include "sim/conduit.h"

enum { MOST_MACHINES = 40 };

struct machine {
    struct cluster *cluster;
    struct sim_conduit place;
    struct sim_host_setup setup;
    char address[ADDRESS_TEXT_BYTES];
    struct store *store;
    struct memory_node *node;
    sleet_memory *client;
};

struct cluster_setup {
    uint64_t seed;
    uint32_t nodes;
    uint32_t clients;           /* 0 means 1 */
    uint64_t capacity_bytes;    /* of each node; 0 means 64 MiB */
    uint64_t tenant_room_bytes; /* 0 for the default */
    uint64_t bits_per_second;   /* 0 means 100 Gbit/s */
    uint64_t timeout_ns;        /* 0 means 10 s */
    uint32_t mtu_bytes;         /* 0 means 1,500 */
};

struct cluster {
    struct cluster_setup setup;
    struct sim_network *network;
    struct machine machines[MOST_MACHINES];
    sleet_memory *client;            /* the first */
    const struct machine *forbidden; /* no node may send to it */
    struct sleet_error error;
};

struct cluster *cluster_start(struct cluster_setup setup);
void cluster_end(struct cluster *cluster);

void cluster_run_for(struct cluster *cluster, uint64_t duration_ns);

void cluster_kill(struct cluster *cluster, uint32_t node);

/* With `keeps_regions` as from a file. Its sessions and records are lost either way. */
void cluster_restart(struct cluster *cluster, uint32_t node, bool keeps_regions);

/* Ends the connection between two hosts at the first, as its timeout would. */
void cluster_break_connection(struct cluster *cluster, uint32_t host, uint32_t other);
void cluster_end_connection(struct cluster *cluster, uint32_t host, uint32_t other, int status);

struct sleet_handle cluster_allocate(struct cluster *cluster, uint32_t node, const char *name,
                                     uint64_t length);

/* The region's own memory. */
void *cluster_bytes(const struct cluster *cluster, uint32_t node,
                    const struct sleet_handle *handle);

/* Of all the nodes. */
#define CLUSTER_COUNT(cluster, counter) \
    cluster_count(cluster, offsetof(struct memory_node_counters, counter))
uint64_t cluster_count(const struct cluster *cluster, size_t offset);

#define CHAIN_OF(array, ...)                                                                     \
    (struct sleet_chain)                                                                         \
    {                                                                                            \
        .size = sizeof(struct sleet_chain), .steps = (array), .step_count = ARRAY_LENGTH(array), \
        __VA_ARGS__                                                                              \
    }

#define ON_CLUSTER(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
