/* A memory node's protocol: clients' sessions, their requests about the catalogue, and chains. It
 * has no timer, and acts only when it is called. One thread uses a node. */
#pragma once

#include "memory/protocol/mailbox.h"
#include "memory/store/store.h"
#include "sleet/plugin.h"

#define MEMORY_NODE_COUNTERS(COUNTER)                                                   \
    COUNTER(sessions_opened, "Clients' sessions that were opened")                      \
    COUNTER(sessions_evicted, "Sessions that were ended to make room for others")       \
    COUNTER(requests, "Requests about sessions and the catalogue")                      \
    COUNTER(steps_run, "Steps of chains that took effect")                              \
    COUNTER(step_bytes, "Bytes of memory that those steps covered")                     \
    COUNTER(visits_replayed, "Retried chains whose steps here had already run")         \
    COUNTER(chains_forwarded, "Chains that were sent on to another node")               \
    COUNTER(chains_failed, "Chains that failed here, or on their way to the next node") \
    COUNTER(chains_returned, "Chains that were turned back for want of room")           \
    COUNTER(chains_stale, "Chains that were dropped because their client had moved on") \
    COUNTER(records_shed, "Records whose message was given up for want of room")        \
    COUNTER(messages_dropped, "Messages that were not sent for want of room")           \
    COUNTER(messages_malformed, "Messages that could not be decoded")

struct memory_node_counters {
#define MEMORY_NODE_COUNTER(name, help) uint64_t name;
    MEMORY_NODE_COUNTERS(MEMORY_NODE_COUNTER)
#undef MEMORY_NODE_COUNTER
};

struct memory_node_setup {
    struct conduit conduit;
    struct store *store;
    uint64_t seed; /* random */

    /* What one tenant's chains may hold on their way, and as much again in records; 0 for the
     * default. */
    uint64_t tenant_room_bytes;

    /* Whether a tenant's chains may be sent on to a host. NULL allows all. */
    bool (*allows)(void *context, sleet_tenant tenant, const struct host *host);
    void *context;
};

struct memory_node;

/* Posts its receives. If that fails, `*node` is still to be destroyed. */
int memory_node_create(const struct memory_node_setup *setup, struct memory_node **node);

/* Makes no call on the conduit: its endpoint must have closed. NULL is allowed. */
void memory_node_destroy(struct memory_node *node);

/* `instruction` must outlive the node. Fails with SLEET_ERROR_EXISTS if its name is taken. */
int memory_node_add_instruction(struct memory_node *node,
                                const struct sleet_plugin_instruction *instruction);

/* Ends the sessions of a tenant that was revoked. */
void memory_node_forget_tenant(struct memory_node *node, sleet_tenant tenant);

/* Takes each completion of MEMORY_CHANNEL. */
void memory_node_complete(struct memory_node *node, const struct sleet_completion *completion);

/* As sleet_peek(), on the conduit's owner. */
typedef int message_peek(void *owner, const struct sleet_receive_request *request,
                         struct sleet_completion *found);

/* Receives the messages that wait, and returns whether there were any. Call it now and then: while
 * one tenant holds all the standing receives, others' messages wait until that. */
bool memory_node_sweep(struct memory_node *node, message_peek *peek);

const struct memory_node_counters *memory_node_counters(const struct memory_node *node);
