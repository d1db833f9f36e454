/* The messages that a memory node or its client holds, and the receives that it keeps posted. */
#pragma once

#include "base/list.h"
#include "base/pool.h"
#include "memory/conduit.h"

/* The channel that a node and its clients use. */
enum { MEMORY_CHANNEL = 2 };

/* One message. It is the context of its send or receive, and that operation is one of its holders.
 */
struct parcel {
    struct list link;
    void *subject; /* what its holders say that it belongs to */
    void *payer;   /* whose room its send or its receive takes */
    uint32_t capacity;
    uint32_t length;
    uint16_t holders;
    bool is_standing; /* it is one of the receives that are always posted */
    bool is_sending;
    _Alignas(16) uint8_t bytes[];
};

struct mailbox {
    struct conduit conduit;
    struct pool pool;
    struct list parcels;
    uint64_t tag; /* of the standing receives */
    uint64_t ignore;
    uint32_t standing_wanted;
    uint32_t standing_count;
};

/* Posts nothing yet. `mailbox` must not move afterwards. */
void mailbox_init(struct mailbox *mailbox, struct conduit conduit, uint64_t tag, uint64_t ignore,
                  uint32_t standing_wanted);

/* Frees every parcel, and the pool's spare blocks. The endpoint must have closed. */
void mailbox_destroy(struct mailbox *mailbox);

/* Posts the standing receives that are missing. */
int mailbox_top_up(struct mailbox *mailbox);

/* Ends an operation. Its hold on the parcel passes to the caller. */
struct parcel *mailbox_collect(struct mailbox *mailbox, const struct sleet_completion *completion);

int mailbox_send(struct mailbox *mailbox, struct parcel *parcel, sleet_peer peer, uint64_t tag);
int mailbox_receive(struct mailbox *mailbox, struct parcel *parcel, sleet_peer peer, uint64_t tag);

/* Receives a message that a peek has set aside, as a standing receive would have. */
int mailbox_receive_claimed(struct mailbox *mailbox, uint64_t claim, void *payer);

/* These two give a parcel that the caller holds, or NULL. */
struct parcel *parcel_new(struct mailbox *mailbox, size_t length);
struct parcel *parcel_copy(struct mailbox *mailbox, const uint8_t *bytes, size_t length);

/* A further hold on the message. A short one is copied out, so that it does not tie up the room of
 * a long one. */
struct parcel *parcel_keep(struct mailbox *mailbox, struct parcel *parcel);

/* NULL is allowed. */
void parcel_release(struct mailbox *mailbox, struct parcel *parcel);

/* A key for a map of nodes. Peers choose names, so the seed is secret. */
uint64_t node_name_key(const struct sleet_name *name, uint64_t seed);
