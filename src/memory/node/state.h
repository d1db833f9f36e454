/* What the parts of a memory node share. */
#pragma once

#include "base/map.h"
#include "memory/node/node.h"
#include "memory/protocol/chain_message.h"

enum { MOST_NEIGHBOURS = 1024, STANDING_RECEIVES = 64, TENANT_RECEIVES = 64 };

/* What one tenant has on the node, so that it can crowd out no other. */
struct account {
    struct map sessions;
    struct list sessions_by_use;
    struct map neighbours; /* the nodes that its chains have gone on to */
    struct list neighbours_by_use;
    struct list kept;  /* the records that have a parcel, oldest first */
    struct list swept; /* messages that wait for one of its own receives */
    uint32_t receives; /* of its own, that are under way */
    uint64_t record_bytes;
    uint64_t sending_bytes;
    sleet_tenant tenant;
};

/* One visit of a chain: a run of its steps on this node, and the message that left. */
struct record {
    struct record *next;
    struct list kept_link;
    struct session *session;
    struct parcel *parcel; /* NULL once it has been shed */
    uint8_t first_step;
    bool may_have_passed; /* the next node may have got the message */
};

struct session {
    struct list use_link;
    struct account *account;
    uint64_t id;
    sleet_peer client;
    struct slot {
        uint64_t sequence;
        struct record *records;
    } slots[CHAIN_SLOTS];
};

struct memory_node {
    struct memory_node_setup setup;
    struct memory_node_counters counters;
    struct mailbox mailbox;
    struct map accounts;
    struct map instructions;
};

/* ---- node.c ---- */

/* Random, never 0, and the same for the same number until the node restarts. */
uint64_t node_draw_id(const struct memory_node *node, uint64_t number);

/* ---- account.c ---- */

/* NULL if the peer has gone, or without memory. */
struct account *account_of_peer(struct memory_node *node, sleet_peer peer);

void account_destroy(struct memory_node *node, struct account *account);

bool account_takes_work(const struct memory_node *node, const struct account *account);

/* Fails with SLEET_ERROR_AGAIN if the account has no room at all. */
int account_send(struct memory_node *node, struct account *account, struct parcel *parcel,
                 sleet_peer peer, uint64_t tag);
void account_on_sent(const struct parcel *parcel);

/* The peer for another node, if the tenant may reach it. */
int account_reach(struct memory_node *node, struct account *account, const struct sleet_name *name,
                  sleet_peer *peer);

/* ---- sweep.c ---- */

/* One of the account's own receives has ended. */
void sweep_on_received(struct memory_node *node, struct account *account);
void sweep_forget(struct memory_node *node, struct account *account);

/* ---- session.c ---- */

/* Finding a session counts as a use of it. */
struct session *session_find(struct account *account, uint64_t id);
struct session *session_open(struct memory_node *node, struct account *account);
void session_close(struct memory_node *node, struct session *session);

/* Moves a slot on to a chain's sequence. False if the slot is past it. */
bool session_admit(struct memory_node *node, struct session *session,
                   const struct chain_header *header);

/* These two are for the visit that begins at the header's `next_step`. */
struct record *record_find(const struct session *session, const struct chain_header *header);
struct record *record_new(struct memory_node *node, struct session *session,
                          const struct chain_header *header);

/* Takes over the caller's hold on `parcel`, which may be NULL. */
void record_set_parcel(struct memory_node *node, struct record *record, struct parcel *parcel);

/* Brings the account's records back within its room, sparing this session. */
void records_make_room(struct memory_node *node, const struct session *spared);

/* ---- catalogue.c ---- */

MUST_CHECK bool catalogue_on_request(struct memory_node *node, struct account *account,
                                     const struct sleet_completion *completion,
                                     struct parcel *parcel);

/* ---- visit.c ---- */

MUST_CHECK bool visit_on_chain(struct memory_node *node, struct account *account, sleet_peer sender,
                               struct parcel *parcel);
void visit_on_sent(struct memory_node *node, const struct parcel *parcel, int status);

/* ---- execute.c ---- */

/* Runs the steps from `next_step` until one is another node's, and leaves the result in `message`
 * and, but for its header and length, in `bytes`. */
void execute_visit(struct memory_node *node, sleet_tenant tenant, struct chain_message *message,
                   uint8_t *bytes);
