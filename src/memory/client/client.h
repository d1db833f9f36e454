/* A client of memory nodes. A posted chain is a job, which goes out as one or more blocks, each one
 * message in one slot. A link is the client's peer and session at one node. */
#pragma once

#include "base/map.h"
#include "memory/client/for_pool.h"
#include "memory/protocol/chain_message.h"
#include "memory/protocol/mailbox.h"
#include "memory/protocol/request.h"

/* A request that waits for its answer. */
struct call {
    struct list client_link; /* linked while it waits */
    struct link *link;
    struct parcel *answer;
    uint64_t due_ns;
    int status;
    struct reader body; /* after a success */
};

struct link {
    struct sleet_name name;
    sleet_peer peer;
    uint64_t session;      /* 0 for none */
    uint64_t session_time; /* the client's `ticks` when it was opened */
    uint64_t heard_ns;     /* when it last confirmed the session, or a block came through it */
    bool has_answered;
    struct call opening;
};

/* How a chain ended. */
struct ending {
    int status;
    uint8_t step;
    uint8_t steps_done;
    bool on_the_way; /* it failed between the step before and this one */
};

struct job {
    struct list client_link; /* among the unsent or the finished, or neither */
    struct list posted_link;
    struct sleet_chain *chain;
    struct ending ending;
    struct chain_header header; /* what all its blocks share */
    uint64_t slice_bytes;       /* 0 if it is one block */
    uint64_t next_offset;
    uint32_t blocks_under_way;
    bool was_repeated; /* as a one-sided read */
    bool is_finished;
    struct link *links[SLEET_MAX_STEPS];
    struct chain_step steps[];
};

enum block_state {
    BLOCK_FREE,
    BLOCK_WAITING, /* for sessions */
    BLOCK_FLYING,
    BLOCK_PARKED, /* a node has turned it back */
};

struct block {
    struct list link; /* among the free or the waiting, or neither */
    struct job *job;
    struct chain_header header;
    enum block_state state;
    struct parcel *parked;
    uint64_t started_ns;
    uint64_t due_ns;
    uint64_t launch_time; /* the client's `ticks` at its last launch */
    uint8_t steps_done;   /* as far as we have heard */
    uint8_t parked_step;
    uint8_t retries;
    uint8_t breaks; /* of a connection under it */
    uint8_t returns;
    bool is_uncertain; /* an attempt may be anywhere */
};

struct client_setup {
    struct conduit conduit;
    uint64_t seed;
    uint64_t timeout_ns;

    /* Hands client_complete() what completes, having waited for it until `until_ns` at the latest.
     * A failure means that nothing will ever complete, as in a forked child. */
    int (*pump)(sleet_memory *client, uint64_t until_ns);
};

struct sleet_memory {
    struct client_setup setup;
    struct mailbox mailbox;
    struct map links;
    struct list calls;
    struct list posted;
    struct list unsent;
    struct list finished;
    struct list free_blocks;
    struct list waiting_blocks;
    uint64_t ticks;  /* orders launches and new sessions, and numbers requests and blocks */
    uint64_t due_ns; /* no timer is due before */
    uint64_t progress_ns;
    uint64_t block_time_ns; /* smoothed, from launch to outcome */
    uint64_t cut_ns;
    size_t unfinished_jobs;
    uint32_t window; /* of blocks */
    uint32_t blocks_under_way;
    struct block blocks[CHAIN_SLOTS];
};

static inline uint64_t client_now_ns(const sleet_memory *client)
{
    return CONDUIT_CALL(&client->mailbox.conduit, now_ns);
}

/* ---- client.c ---- */

/* NULL without memory. */
sleet_memory *client_create(const struct client_setup *setup);

/* Tells the nodes that their sessions can go. */
void client_leave(sleet_memory *client);

/* The endpoint must have closed. */
void client_destroy(sleet_memory *client);

void client_complete(sleet_memory *client, const struct sleet_completion *completion);
void client_run_timers(sleet_memory *client);

/* One round of waiting, completions and timers. */
void client_work(sleet_memory *client, uint64_t until_ns);

/* ---- link.c ---- */

int link_find(sleet_memory *client, const struct sleet_name *name, struct link **link);

/* Opens or resumes it, unless that is under way. blocks_on_session() gets the result. */
int link_open_session(sleet_memory *client, struct link *link);
void link_close_session(sleet_memory *client, const struct link *link);

static inline bool call_is_waiting(const struct call *call)
{
    return list_is_linked(&call->client_link);
}

/* Once it no longer waits, it has its status, and `answer` is the caller's to release. */
void call_start(sleet_memory *client, struct call *call, struct link *link,
                const struct request *request);
void call_on_answer(sleet_memory *client, struct parcel *parcel, int status);
void calls_run_timers(sleet_memory *client, uint64_t now_ns);

/* ---- job.c ---- */

void job_free(sleet_memory *client, struct job *job);

/* The first failure stands, and no more blocks are sent. */
void job_fail(struct job *job, struct ending ending);

/* Sends no more of it. */
void job_cancel(sleet_memory *client, struct job *job);

/* Finishes it if nothing is left to send or to wait for. */
void job_settle(sleet_memory *client, struct job *job);

/* Ends every job that is not finished. The endpoint must never complete anything again. */
void jobs_abandon(sleet_memory *client, int status);

void job_on_one_sided(sleet_memory *client, const struct sleet_completion *completion);
int job_post(sleet_memory *client, struct sleet_chain *chain, struct job **posted,
             struct sleet_error *error);

/* Waits for it, and frees it. */
int job_await(sleet_memory *client, struct job *job, struct sleet_error *error);

/* ---- plan.c ---- */

/* Fills in a job from its chain, or says which step is wrong. */
struct ending job_plan(sleet_memory *client, struct job *job);

/* Whether it is a lone read or write, which needs no session, and no work of the node's program. */
bool chain_is_one_sided(const struct sleet_chain *chain);

/* ---- block.c ---- */

/* Sends blocks of the unsent jobs in turn, while the window has room. */
void blocks_fill_window(sleet_memory *client);

void blocks_on_message(sleet_memory *client, struct parcel *parcel);
void blocks_on_send_failed(sleet_memory *client, const struct parcel *parcel, int status);
void blocks_on_session(sleet_memory *client, const struct link *link, int status);
void blocks_run_timers(sleet_memory *client, uint64_t now_ns);
void blocks_abandon(sleet_memory *client, int status);

/* ---- window.c ---- */

enum { FIRST_WINDOW = 16 };

void window_on_done(sleet_memory *client, const struct block *block);
void window_on_returned(sleet_memory *client, const struct block *block);
uint64_t window_retry_delay_ns(const sleet_memory *client, const struct block *block);
uint64_t window_parking_ns(const sleet_memory *client, const struct block *block);

/* ---- explain.c ---- */

int explain_chain(const struct sleet_chain *chain, struct ending ending, struct sleet_error *error);

/* `name` may be NULL. */
int explain_request(enum verb verb, const char *action, const char *name,
                    const struct sleet_name *node, int status, struct sleet_error *error);
