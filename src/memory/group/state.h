/* A group's insides. Every call begins with an exchange, which checks that the members agree and
 * carries a small vector whole. A large one then moves in blocks, round a ring or by halving. */
#pragma once

#include "memory/group/group.h"
#include "memory/group/messages.h"
#include "memory/kernel/kernel.h"

/* These decide who sends what to whom, so a change to one needs a new GROUP_VERSION. */
enum {
    SMALL_BYTES = 32768,
    LANES = 16,
    LEAST_BLOCK_BYTES = 16384,
    MOST_BLOCK_BYTES = SLEET_MAX_EAGER_BYTES,
    LEAST_HALVING_MEMBERS = 8,
    MOST_HALVING_PART_BYTES = 65536,
    MOST_UNEVEN_HALVING_PART_BYTES = 12288,
};

enum { MOST_TURNS = 12, EXCHANGE_BYTES = BALLOT_BYTES + SMALL_BYTES };
_Static_assert(SLEET_MAX_GROUP_MEMBERS <= 1 << (MOST_TURNS - 2), "a turn for each doubling");

/* How long a member that is about to fail waits for others to hear why, or to say why. */
#define GRACE_NS SECOND

enum phase {
    PHASE_NEW,
    PHASE_GATHERING, /* not all members have come */
    PHASE_IDLE,
    PHASE_EXCHANGE,
    PHASE_BLOCKS,
    PHASE_WARNING, /* it has failed, and is telling the others */
    PHASE_FAILED,
};

/* The context of each operation is the member at its other end, or NULL if that is a stranger. */
struct member {
    sleet_peer peer; /* 0 until it has come */
    struct address address;
    int ending; /* why nothing more will come from it, or SLEET_OK */
    bool watched;
    uint8_t notice[NOTICE_BYTES];
};

/* What a message of the exchange says. */
struct tally {
    uint8_t *bytes; /* a ballot, and then the vector if the members that it covers have one */
    size_t length;
};

struct turn {
    uint32_t partner;
    bool sends;
    bool receives;
    struct tally own; /* of the members that this one has heard of before the turn */
    struct tally heard;
};

struct exchange {
    struct turn turns[MOST_TURNS + 1]; /* the one after the last has the result */
    uint32_t turn_count;
    uint32_t turns_begun;
    uint32_t turns_done;
};

struct lane {
    uint64_t sends_posted;
    uint64_t receives_posted;
    uint64_t receives_done;
    bool sending[2]; /* for even and odd moves */
    uint8_t *slots[2];
};

enum place { NOWHERE, IN_INPUT, IN_SLOT, IN_OUTPUT };

/* The send or the receive of one move. A block that comes into a slot lacks this member's share. */
struct hop {
    enum place place; /* NOWHERE if the move has none */
    enum place share; /* these two are for a receive into a slot */
    enum place sum;
    uint32_t neighbour;
    struct span span;
};

typedef struct hop hop_finder(const struct group *group, const struct lane *lane, uint64_t move,
                              bool sends);

struct lanes {
    struct lane at[LANES];
    uint32_t count;
    uint32_t done;
    hop_finder *hop_of;
    uint64_t rounds;        /* in each, a lane has one block of each part */
    uint64_t moves;         /* of each lane */
    uint64_t output_offset; /* where in the whole vector the output begins */
};

/* Partial results go by rank, which fixes the order of a sum. Copies go by address, which in most
 * networks keeps a host's and a rack's members together, and most hops off the spines. */
enum order { BY_RANK, BY_ADDRESS };

struct ring {
    uint16_t by_address[SLEET_MAX_GROUP_MEMBERS]; /* the ranks */
    uint32_t own_place;                           /* among those */
};

struct gathering {
    uint32_t present;
    bool applied; /* rank 0 has our application */
    bool gave_up;
    struct sleet_name *roster; /* by rank */
    struct notice refusal;     /* the last that rank 0 gave, if it has a cause */
    uint8_t application[APPLICATION_BYTES];
};

struct group {
    struct group_setup setup;
    struct member *members;
    uint8_t *scratch;
    enum phase phase;
    uint64_t deadline_ns;

    uint64_t call_number;
    struct call call;
    kernel *reduce;
    uint32_t sends; /* of this call, that have not completed */
    int status;
    struct sleet_error error;

    struct notice failure; /* if it has a cause, the call that it names fails, or has failed */
    uint32_t warnings;     /* that have not been delivered */
    uint8_t stray_notice[NOTICE_BYTES];

    struct gathering gathering;
    struct exchange exchange;
    struct lanes lanes;
    struct ring ring;
};

static inline uint32_t rank_of(const struct group *group, const struct member *member)
{
    return (uint32_t)(member - group->members);
}

/* The ranks below this take part in the doubling. */
static inline uint32_t core_of(uint32_t size)
{
    return UINT32_C(1) << (31 - __builtin_clz(size));
}

/* ---- group.c ---- */

/* The members have all come. */
void group_begin(struct group *group);

/* ---- join.c ---- */

void join_take(struct group *group, const struct sleet_completion *completion);
void join_on_deadline(struct group *group);

/* ---- links.c ---- */

enum { ANYBODY = SLEET_MAX_GROUP_MEMBERS }; /* as the rank to receive from */

/* An operation that cannot be posted fails the group. */
void link_receive(struct group *group, uint32_t rank, uint32_t channel, uint64_t tag, void *buffer,
                  size_t length);
void link_send(struct group *group, uint32_t rank, uint32_t channel, uint64_t tag,
               const void *buffer, size_t length);

/* Whether such an operation did its job. If not, the group has failed. */
bool link_succeeded(struct group *group, const struct sleet_completion *completion);

/* Keeps a receive posted for the member's notice, which also makes its death known. */
void link_watch(struct group *group, uint32_t rank);
void link_listen_for_notices(struct group *group);
void link_take_notice(struct group *group, const struct sleet_completion *completion);

/* ---- failure.c ---- */

/* For a failure that this member has found, of which it tells all the others. */
void failure_declare(struct group *group, enum cause cause, uint32_t rank, unsigned detail);

static inline void failure_lose(struct group *group, uint32_t rank, int status)
{
    failure_declare(group, CAUSE_LOST, rank, (unsigned)-status);
}

/* Fails the group if the call under way is one that another member's notice has doomed. */
void failure_heed(struct group *group);

/* Returns the status of posting it. */
int failure_send(struct group *group, sleet_peer peer, const struct notice *notice,
                 struct member *member);
void failure_on_warning_done(struct group *group);

/* ---- exchange.c ---- */

/* Plans the turns, and returns the bytes of scratch memory that exchange_place() needs. */
size_t exchange_plan(struct exchange *exchange, uint32_t rank, uint32_t size);
void exchange_place(struct exchange *exchange, uint8_t *scratch);
void exchange_start(struct group *group);
void exchange_take(struct group *group, const struct sleet_completion *completion);

/* Once the turns are done: reports a disagreement, or gives a small vector to the caller. */
int exchange_finish(struct group *group);

/* ---- lanes.c ---- */

enum { LANES_SCRATCH_BYTES = 2 * LANES * MOST_BLOCK_BYTES };

void lanes_start(struct group *group, uint8_t *scratch);
void lanes_take(struct group *group, const struct sleet_completion *completion);

/* The lane's block of `whole` in that round. */
struct span lane_block(const struct group *group, const struct lane *lane, struct span whole,
                       uint64_t round);

/* ---- ring.c ---- */

/* Once the roster is full. It also watches the neighbours. */
void ring_arrange(struct group *group);

/* The moves of one round. */
uint64_t ring_steps(const struct group *group);
hop_finder ring_hop, ring_broadcast_hop;

/* ---- halving.c ---- */

bool halving_suits(const struct terms *terms, uint32_t size);
uint64_t halving_steps(const struct group *group);
hop_finder halving_hop;
