/* An endpoint joins the engine to its sockets, under one lock. Whichever thread holds the lock does
 * the work: the application's while it polls or waits, and the helper's when it has gone away. */
#pragma once

#include "endpoint/watch.h"
#include "io/shared_memory.h"
#include "io/udp.h"
#include "ops/engine.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    /* Small packets are gathered up to this much. More would wait in the batch, and the wait
     * would be taken for queueing in the network. */
    SEND_BATCH_BYTES = 1024,
    SEND_BATCH_BURSTS = 32,
    /* The shared-memory driver is watched along with the side sockets, under this number. */
    NEIGHBOURS_INDEX = MAX_SOCKETS,
};

struct sleet_options {
    struct config config;
};

struct helper {
    pthread_t thread;
    int wake_descriptor;
    atomic_bool stopping;
    /* These two are 0 and false while it naps between looks at the application. */
    uint64_t asleep_until_ns;
    bool watches_sockets;
};

/* What tells sleeping application threads, and the user's epoll, that there is something to do. */
struct readiness {
    int event_descriptor;
    bool signalled;
    unsigned waiters;
    uint64_t waiter_until_ns;
    int epoll_descriptor; /* these two are -1 until sleet_descriptor() */
    int timer_descriptor;
    uint64_t timer_due_ns;
};

/* Sends that follow one another wait for the next poll, to share packets. */
struct packing {
    uint64_t sends_at_once; /* how many of a run do not wait */
    uint64_t changed_ns;
    bool holding;
    bool posts_to_neighbour;
};

struct scheduler_times {
    pthread_t thread;
    uint64_t ran_ns;
    uint64_t waited_ns;
};

/* Whether the polling thread is short of a processor, and whether it is only spinning. */
struct crowding {
    _Atomic uint64_t until_ns; /* the machine counts as crowded until then */
    struct scheduler_times times;
    uint64_t sampled_ns;
    uint64_t polled_ns;
    uint64_t traffic_ns;
    uint64_t awake_until_ns;
    uint64_t polls;
    bool queued_last_time;
    bool spinning_pays;
};

struct sleet_endpoint {
    pthread_mutex_t lock;
    unsigned fork_count; /* of the process that opened it */
    bool ipv4_only;
    _Atomic uint64_t attended_ns; /* when the application last read the sockets; NEVER in a wait */
    uint64_t traffic_ns;          /* when anything last came or went */
    uint64_t packet_ns;           /* the same, of packets */
    uint64_t sockets_read_ns;
    uint64_t found_empty_ns;
    uint64_t side_check_due_ns;
    uint64_t side_busy_until_ns;
    uint64_t timers_put_off_since_ns;
    bool just_delivered;
    unsigned glances_left; /* polls that may look at shared memory and nothing else */
    struct packing packing;
    struct crowding crowding;
    struct helper helper;
    struct readiness readiness;
    struct watch watch;
    struct engine engine;
    struct shared_memory shared_memory;
    struct udp udp;
    _Alignas(64) uint8_t send_buffer[SEND_BATCH_BYTES + MAX_BURST_BYTES];
};

/* ---- endpoint.c ---- */

/* Takes the lock. Fails in a forked child. */
MUST_CHECK int endpoint_lock(sleet_endpoint *endpoint);

/* The same, and tells the engine the time. */
MUST_CHECK int endpoint_enter(sleet_endpoint *endpoint);

/* Wakes whoever must know of what has changed, and drops the lock. */
void endpoint_leave(sleet_endpoint *endpoint);

/* ---- options.c ---- */

/* `options` (or none), completed from the environment. */
int options_resolve(const sleet_options *options, struct config *config, struct sleet_error *error);

/* ---- progress.c ---- */

/* Tells the engine the time. The next poll is no glance, so that it finds what this call leaves. */
void progress_read_clock(sleet_endpoint *endpoint);

/* Lets the engine act on what has changed, unless the flush that catches up will. */
void progress_settle(sleet_endpoint *endpoint);

/* One round of reading, timers and sending. Returns whether anything came in. */
bool progress_round(sleet_endpoint *endpoint);

/* The same for an application's thread, which keeps the helper away. */
void progress_attend(sleet_endpoint *endpoint);

/* Serves neighbours without a look at the sockets or the clock. Only while there are glances left.
 */
void progress_glance(sleet_endpoint *endpoint);
void progress_flush(sleet_endpoint *endpoint);

/* When the next round is needed even if nothing arrives. */
uint64_t progress_due_ns(const sleet_endpoint *endpoint);

/* The same, for a thread that is about to sleep on the sockets: neighbours will now wake it. */
uint64_t progress_prepare_sleep(sleet_endpoint *endpoint);

/* Without the lock: sleeps until `until_ns`, or until `descriptor` or, if asked, a socket is ready.
 * `descriptor` may be -1. */
void progress_sleep(const sleet_endpoint *endpoint, int descriptor, bool on_sockets,
                    uint64_t until_ns);

/* The same for the helper, whom a viewer can wake too. Returns whether one has. */
bool progress_sleep_as_helper(const sleet_endpoint *endpoint, bool on_sockets, uint64_t until_ns);

/* ---- report.c ---- */

/* What to do about a status that a completion can have, or NULL. */
const char *status_next_step(int status);

/* ---- tenants.c ---- */

/* Gives tenant 0 the key of the `key-file` option, if there is one. Call it before the helper
 * starts. */
int tenants_start(sleet_endpoint *endpoint, struct sleet_error *error);

/* Returns the status of a call about this tenant, with a reason if it is a failure. */
int tenants_explain(int status, sleet_tenant tenant, struct sleet_error *error);

/* ---- teardown.c ---- */

/* Makes the program's exit, and its forks, wait for calls into libcrypto's global state. */
void teardown_guard_libcrypto(void);

/* ---- routes.c ---- */

/* Reads the `via` option. Call it once the endpoint has its key, and before the helper starts. */
int routes_start(sleet_endpoint *endpoint, struct sleet_error *error);

/* Says where the route to this peer ended, if its last call failed on one. Needs the lock. */
bool routes_explain(const sleet_endpoint *endpoint, sleet_peer peer, char text[SLEET_REASON_BYTES]);

/* ---- helper.c ---- */

int helper_start(sleet_endpoint *endpoint, struct sleet_error *error);
void helper_stop(sleet_endpoint *endpoint);
void helper_wake(sleet_endpoint *endpoint);

/* Wakes it if it would sleep through something that is due. */
void helper_remind(sleet_endpoint *endpoint);

/* ---- readiness.c ---- */

void readiness_update(sleet_endpoint *endpoint);

/* ---- crowding.c ---- */

/* Whether this thread last polled another endpoint. Call it in each poll. */
bool crowding_takes_turns(const sleet_endpoint *endpoint);

/* Whether this thread has lately queued for a processor. */
bool crowding_is_crowded(sleet_endpoint *endpoint);

/* Call it after each poll that is no glance. Returns how long that poll should now nap; nearly
 * always 0. */
uint64_t crowding_nap_ns(sleet_endpoint *endpoint, bool had_completions);

/* ---- packing.c ---- */

/* These two take the place of endpoint_enter() and endpoint_leave() in a call that posts an
 * outgoing operation, which then goes at once or waits for company. The second returns `status`,
 * and reads `run` only if that is SLEET_OK. */
MUST_CHECK int packing_enter(sleet_endpoint *endpoint, sleet_peer peer);
int packing_leave(sleet_endpoint *endpoint, int status, uint32_t flags, const struct send_run *run);

/* The part of packing_enter() that follows the lock, and the leave for a post to a neighbour. */
void packing_choose_way(sleet_endpoint *endpoint, sleet_peer peer);
void packing_leave_for_neighbour(sleet_endpoint *endpoint);

/* The helper found sends that were waiting for a poll that did not come. */
void packing_note_stranded(sleet_endpoint *endpoint);
