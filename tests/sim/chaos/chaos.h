/* The chaos checker: one seed draws a network, a workload and a schedule of faults, and a ledger
 * holds the core to what its headers promise. docs/testing.md lists the checks.
 *
 * Draw at most one random number in an expression, so that a seed means the same run whatever the
 * compiler. */
#pragma once

#include "sim/network.h"
#include "sim/random.h"
#include "transport/tenant.h"

enum {
    MOST_HOSTS = 5,
    MOST_PROCESSES = 64,
    MOST_MESSAGES = 2048,
    MOST_RECEIVES = 3 * MOST_MESSAGES,
    MOST_MESSAGE_BYTES = 5 << 20,
    MOST_ACCESSES = 2048,
    MOST_REGIONS = 256,
    MOST_FLUSHES = 256,
    OPERATION_BYTES = 640, /* what the engine may spend on one, with the pool's rounding */
    GUARD_BYTES = 16,
    UNWRITTEN = 0xa5,
    /* A region starts with tallies that all its atomics add to. */
    TALLIES = SLEET_MAX_ATOMIC_BYTES / sizeof(uint64_t),
    /* A tag is a message's index, and under it a group that several messages share. */
    TAG_GROUP_BITS = 8,
    NO_HOST = MOST_HOSTS,
};

#define PICK(world, choices) ((choices)[random_below(&(world)->random, ARRAY_LENGTH(choices))])

struct request {
    uint64_t seed;
    uint64_t failing_allocation; /* each process's allocation of this number fails; 0 for none */
    bool small;                  /* few and short messages, so that a sweep can cover them */
    bool trace;
};

/* How a process refers to the endpoint on another host. */
enum naming { BY_NAME, BY_ADDRESS, BY_LAST_ADDRESS, BY_ANY_MEANS, NAMING_COUNT };

struct acquaintance {
    enum naming naming;
    sleet_peer added;
    const struct process *named; /* if `added` means that one process */
    sleet_peer learned;          /* from a message of its */
};

/* One life of an endpoint on a host. */
struct process {
    struct world *world;
    uint32_t host;
    uint64_t started_ns;
    uint64_t close_by_ns; /* 0 unless it is closing */
    bool ended;
    bool delivered_everything; /* by its own account, when it closed */
    struct acquaintance knows[MOST_HOSTS];
    size_t starting_bytes; /* of its pool */
    uint64_t sends;
    uint64_t failed_sends;
    uint64_t receives;
    uint64_t failed_receives;
    uint64_t accesses;
    uint64_t failed_accesses;
    uint64_t flushes_under_way;
    uint64_t allowed_bytes; /* of the engine's memory, for operations that have not completed */
    struct posting *last_posting;
};

/* What a fence or a flush sees of a send, an access or a flush. Each of those starts with one. */
struct posting {
    struct posting *previous; /* of the same process */
    sleet_peer peer;
    uint32_t to_host;
    uint32_t flags;
    enum sleet_operation operation;
    bool accepted;
    bool completed;
    int status;
};

struct message {
    struct posting posting;
    struct process *sender;
    const struct process *named;

    struct sleet_send_request request;
    uint8_t *buffer;
    const struct receive_record *taken_by;
    bool left_behind; /* it had arrived, or may have, at an endpoint that then ended */
};

static inline bool are_ordered_together(const struct message *one, const struct message *other)
{
    return one->request.flags & other->request.flags & SLEET_ORDERED &&
           one->sender == other->sender && one->request.peer == other->request.peer;
}

struct receive_record {
    struct process *owner;
    uint32_t from_host; /* or NO_HOST */
    uint64_t stamp;     /* the order of posting, or of claiming */
    struct sleet_receive_request request;
    const struct message *promised;     /* by a peek */
    const struct receive_record *whole; /* the SLEET_MANY receive that this is a part of */
    uint64_t offset;                    /* in that one's buffer */
    uint64_t length;
    bool posted;
    bool canceled;
    bool completed;
};

/* After its tallies, each write and read has a slot of its own. */
struct region_record {
    struct process *owner;
    struct sleet_region request;
    uint64_t key;
    uint8_t *memory; /* a copy, once it is gone */
    size_t used_bytes;
    bool gone; /* deregistered, or its process has ended */
};

/* A write, a read or an atomic. */
struct access {
    struct posting posting;
    struct process *sender;
    struct region_record *region;
    uint64_t key;
    uint64_t offset; /* as the request has it */
    size_t slot;     /* from the start of the region */
    size_t length;
    uint8_t *buffer; /* NULL for an atomic that does not fetch */
    uint64_t ticket; /* the first tally, as an atomic found it */
    int refusal;     /* what is wrong with it; SLEET_OK for nothing */
    bool is_strict;  /* it was posted when nothing could fail any more */
    bool noticed;
};

struct flush_record {
    struct posting posting;
    struct process *sender;
};

struct machine {
    struct sim_host_setup setup;
    struct process *process; /* NULL while it is down */
    const struct process *last_process;
    struct region_record *last_region;
    uint64_t disrupted_until_ns; /* when it last came back from closing or crashing; or NEVER */
    bool has_closed;
};

struct world {
    struct request request;
    struct random random;
    struct sim_setup setup;
    struct sim_network *network;
    struct machine machines[MOST_HOSTS];

    uint64_t storm_ns; /* how long the workload and the faults last */
    uint64_t timeout_ns;
    uint64_t step_gap_ns;
    uint64_t bytes_left;
    uint32_t channels;
    double ordered_share;
    double receive_share; /* of the steps; with few, messages pile up */
    double large_share;
    double remote_share; /* of the steps that do not receive */
    double fence_share;
    bool keyed;
    bool encrypted; /* between any two hosts */
    uint8_t epoch_bits;
    bool floods;
    bool has_restarts;
    bool has_outages; /* the timeout is short, and faults may outlast it */

    bool has_forged;
    bool healed;
    bool draining;
    bool strict; /* whatever went wrong has had time to show, so nothing may fail any more */
    bool ran_out_of_memory;
    uint64_t last_stamp;

    size_t process_count;
    size_t message_count;
    size_t receive_count;
    size_t region_count;
    size_t access_count;
    size_t flush_count;
    struct process processes[MOST_PROCESSES];
    struct message messages[MOST_MESSAGES];
    struct receive_record receives[MOST_RECEIVES];
    struct region_record regions[MOST_REGIONS];
    struct access accesses[MOST_ACCESSES];
    struct flush_record flushes[MOST_FLUSHES];
};

static inline bool chance(struct world *world, double probability)
{
    return random_chance(&world->random, probability);
}

static inline uint64_t below(struct world *world, uint64_t limit)
{
    return random_below(&world->random, limit);
}

static inline uint64_t now_ns(const struct world *world)
{
    return sim_now_ns(world->network);
}

static inline struct engine *engine_of(const struct process *process)
{
    return sim_engine(process->world->network, process->host);
}

static inline const struct engine *inspect(const struct process *process)
{
    return sim_inspect(process->world->network, process->host);
}

static inline bool is_behind_gateway(const struct world *world, uint32_t host)
{
    return world->machines[host].setup.gateway != SIM_NO_GATEWAY;
}

/* ---- run.c ---- */

struct result {
    uint64_t digest;
    bool ran_out_of_memory;
};

/* Exits with status 1 at the first check that fails. */
struct result run_seed(struct request request);

__attribute__((format(printf, 2, 3))) void trace(const struct world *world, const char *format,
                                                 ...);
__attribute__((format(printf, 2, 3), noreturn)) void violation(const struct world *world,
                                                               const char *format, ...);

#define REQUIRE(world, condition, ...) ((condition) ? (void)0 : violation(world, __VA_ARGS__))

/* ---- draw.c ---- */

void draw_world(struct world *world);
uint64_t draw_message_length(struct world *world);

/* ---- processes.c ---- */

void process_start(struct world *world, uint32_t host);
void process_crash(struct process *process);
void process_close(struct process *process);

/* By the engine's counters, since a quiet operation does not report success. */
bool process_has_postings_under_way(const struct process *process);

/* The host's process, if it can make calls now. */
struct process *process_ready(const struct world *world, uint32_t host);

bool process_names_host(const struct process *process, sleet_peer peer, uint32_t host);

/* A handle for the host, or SLEET_ANY_PEER if the process can have none now. */
sleet_peer process_peer(struct process *process, uint32_t host, const struct process **named);
void process_forget_peer(struct process *process, uint32_t host);

/* ---- faults.c ---- */

void faults_schedule(struct world *world);

/* ---- workload.c ---- */

void workload_start(struct world *world);
void workload_send(struct process *process, uint32_t to_host, uint64_t length);

/* Posts a receive for every message that waits for one. */
void workload_take_unexpected(struct process *process);
void workload_cancel(struct receive_record *receive);

/* ---- remote_workload.c ---- */

void remote_take_step(struct process *process, uint32_t to_host);

/* A write, a read and an atomic with nothing wrong, and a flush. */
void remote_use_each_kind(struct process *process, uint32_t to_host);

/* ---- content.c ---- */

/* Bytes for the longest message or region, which differ with the index. */
const uint8_t *content_at(size_t index);
uint8_t *allocate(const struct world *world, size_t bytes);
bool is_unwritten(const uint8_t *bytes, size_t length);

/* ---- regions.c ---- */

/* NULL when the ledger is full, or the engine is out of memory. */
struct region_record *region_register(struct process *owner, struct sleet_region request);
void region_deregister(struct region_record *region);

/* After these and a deregistration, any touch of the memory is a crash. */
void regions_end_with(const struct process *owner);
void regions_thin_out(struct world *world);

/* What its slots hold until they are written. */
const uint8_t *region_content(const struct region_record *region);
void regions_audit(const struct world *world);
void regions_free(struct world *world);

/* ---- accesses.c ---- */

const uint8_t *access_content(const struct access *access);
void access_post(struct access *access, bool fetches);
void access_complete(struct access *access, const struct sleet_completion *completion);
void access_on_notice(struct process *owner, const struct sleet_completion *notice);

/* For a quiet one that must have succeeded by now. */
void access_settle(struct access *access);
void accesses_settle_quiet(const struct process *process);

/* ---- postings.c ---- */

void posting_accept(struct process *sender, struct posting *posting);

/* It has had an effect, so every fence up to it must have seen all before it complete. */
void posting_audit_fences(const struct world *world, const struct posting *posting);
void flush_post(struct process *sender, uint32_t to_host);
void flush_complete(struct flush_record *flush, const struct sleet_completion *completion);

/* ---- parts.c ---- */

/* Returns the plain receive that a completion is for: `whole`, or a part of it if it has
 * SLEET_MANY. */
struct receive_record *parts_split(struct receive_record *whole,
                                   const struct sleet_completion *completion);

/* No later ordered message of the sender's may have completed into the same buffer. */
void parts_audit_turn(const struct receive_record *part, const struct message *message);

/* Its process ends, and with it the messages that are whole but wait for their turn to complete. */
void parts_note_left_behind(const struct receive_record *whole);

/* ---- ledger.c ---- */

/* Both return the record to post, or NULL when the ledger is full. */
struct message *ledger_add_message(struct process *sender, struct sleet_send_request request);
struct receive_record *ledger_add_receive(struct process *owner, uint32_t from_host,
                                          struct sleet_receive_request request);
void ledger_post_send(struct message *message);
void ledger_post_receive(struct receive_record *receive);

/* The message that a peek or a receive describes, checked against what was sent. */
struct message *ledger_identify(const struct receive_record *receive,
                                const struct sleet_completion *completion);
void ledger_on_completion(void *context, uint32_t host, const struct sleet_completion *completion);
void ledger_settle_quiet_receives(struct process *process);
void ledger_note_left_behind(struct process *process);
void ledger_free(struct world *world);

/* ---- audit.c ---- */

/* `sender` posted the send or the access that it concerns, and is NULL if there is none. */
void audit_failure(struct process *process, uint32_t peer_host, int status,
                   const struct process *sender);
void audit_match(const struct message *message);
void audit_memory(const struct process *process);
void audit_cancel(const struct receive_record *receive);
void audit_delivery(const struct world *world);
void audit_order(const struct world *world);
