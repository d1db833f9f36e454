/* The whole core of one endpoint: peers, messages, remote memory and completions, over a transport.
 * It does no I/O and takes no lock. A driver runs it in rounds:
 *
 *     engine_set_time()
 *     transport_receive()      for what has arrived
 *     transport_run_timers()
 *     engine_settle()          also after any other engine_*() call that changes something
 *     transport_produce()      until it is false
 *
 * and then waits for a packet or for transport_deadline_ns(). */
#pragma once

#include "sleet/remote.h"
#include "transport/transport.h"

struct peer_table {
    struct peer_slot *slots;
    uint32_t capacity;
    uint32_t used;
    uint32_t first_free;
    uint32_t last_free;
    uint32_t free_count;
};

struct engine {
    struct config config;
    struct counters counters;
    struct pool pool;

    struct peer_table peers;
    struct peer *self;
    struct list unsettled;

    struct list completed;
    struct list posted; /* every unmatched receive, oldest first */
    struct list posted_for_any[SLEET_CHANNELS];
    struct list unexpected[SLEET_CHANNELS];
    struct map claimed;
    uint64_t last_stamp;
    struct map regions;
    uint64_t coverage_secret;

    uint64_t promised_bytes; /* memory credit that peers hold, or have spent on messages we hold */
    struct list short_of_credit;

    uint32_t send_run; /* the caller raises it to end every run of sends */
    bool lost_a_send_while_closing;
    struct transport transport;
};

/* `engine` must not move afterwards. */
int engine_init(struct engine *engine, const struct config *config, const struct local_setup *local,
                uint64_t now_ns);
void engine_destroy(struct engine *engine);

static inline void engine_set_time(struct engine *engine, uint64_t now_ns)
{
    engine->transport.now_ns = max_u64(engine->transport.now_ns, now_ns);
}

/* Does what the calls and events since the last time have made due. */
void engine_settle(struct engine *engine);

/* Each connection closes once its sends are done. */
void engine_begin_close(struct engine *engine);
bool engine_is_closed(const struct engine *engine);
bool engine_delivered_everything(const struct engine *engine);

/* The rest are as their namesakes in sleet.h and remote.h. */

int engine_tenant_add_peer(struct engine *engine, sleet_tenant tenant,
                           const struct identity *identity, sleet_peer *handle);

static inline int engine_peer_add(struct engine *engine, const struct identity *identity,
                                  sleet_peer *handle)
{
    return engine_tenant_add_peer(engine, 0, identity, handle);
}

int engine_peer_remove(struct engine *engine, sleet_peer handle);
int engine_peer_query(struct engine *engine, sleet_peer handle, struct sleet_peer_status *status);

/* The contact that a handle leads to, or NULL. */
struct contact *engine_contact(const struct engine *engine, sleet_peer handle);

/* Works for a while after the peer has gone, too. */
bool engine_peer_address(const struct engine *engine, sleet_peer handle, struct address *address);

/* Whether what is posted to this peer goes through shared memory, and so needs no clock. */
bool engine_is_neighbour(const struct engine *engine, sleet_peer handle);

/* The quick way for a short message to a neighbour. False, with nothing done, if the request is
 * any other or would have to wait: engine_post_send() then takes it. */
MUST_CHECK bool engine_send_at_once(struct engine *engine,
                                    const struct sleet_send_request *request);

/* For a caller that decides whether a send should wait for company. */
struct send_run {
    uint64_t sends;        /* to this peer in quick succession, this one included */
    uint64_t unsent_bytes; /* to this peer */
};

int engine_post_send(struct engine *engine, const struct sleet_send_request *request,
                     struct send_run *run);
int engine_post_write(struct engine *engine, const struct sleet_write_request *request,
                      struct send_run *run);
int engine_post_read(struct engine *engine, const struct sleet_read_request *request,
                     struct send_run *run);
int engine_post_atomic(struct engine *engine, const struct sleet_atomic_request *request,
                       struct send_run *run);
int engine_flush(struct engine *engine, sleet_peer peer, void *context);
int engine_region_register(struct engine *engine, const struct sleet_region *given, uint64_t *key);
int engine_region_deregister(struct engine *engine, uint64_t key);
int engine_post_receive(struct engine *engine, const struct sleet_receive_request *request);
int engine_peek(struct engine *engine, const struct sleet_receive_request *request,
                struct sleet_completion *found);
int engine_cancel(struct engine *engine, void *context);
size_t engine_read_completions(struct engine *engine, struct sleet_completion *completions,
                               size_t capacity);

static inline bool engine_has_completions(const struct engine *engine)
{
    return !list_is_empty(&engine->completed);
}
