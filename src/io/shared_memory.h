/* The shared-memory driver. It finds out which peers are neighbours, and gives the core a shortcut
 * to each.
 *
 * An endpoint listens on an abstract Unix socket that is named after its ID. Such names belong to
 * one network namespace, and the kernel says which user is at the other end: together that is "one
 * host". The memory has no name and passes only over that socket, so nothing outlives the two
 * processes. The socket then stays open, to wake a sleeper and to tell of a death.
 *
 * Whatever fails here leaves the peer on UDP. */
#pragma once

#include "transport/shortcut.h"

enum neighbour_state { NEIGHBOUR_OFFERED, NEIGHBOUR_ACCEPTED, NEIGHBOUR_ATTACHED };

struct neighbour {
    struct shortcut shortcut;
    enum neighbour_state state;
    int socket;
    uint64_t endpoint_id;
    uint64_t local_id;  /* of the connection */
    struct ring *rings; /* two: the caller's, then the listener's */
};

struct shared_memory {
    struct shortcut_set set;
    struct transport *transport; /* NULL while the driver is off */
    int listener;
    int epoll; /* readable when shared_memory_attend() has something to do */
    int board_descriptor;
    struct neighbour *neighbours[BOARD_SLOTS];
};

/* Starts from a zeroed struct, which is a driver that is off. False leaves it so. */
bool shared_memory_open(struct shared_memory *driver, struct transport *transport);

/* After the core has been destroyed. */
void shared_memory_close(struct shared_memory *driver);

/* Only closes descriptors, and disturbs nothing that a forked child shares with its parent. */
void shared_memory_close_descriptors(const struct shared_memory *driver);

/* Takes offers, answers and wake-ups. Before it acts on a hang-up, it calls `catch_up`, because a
 * neighbour that closed in order has said so in a packet. */
void shared_memory_attend(struct shared_memory *driver, void (*catch_up)(void *argument),
                          void *argument);

/* ---- Within the driver ---- */

/* Memory of a size that can no longer change. -1 if there is none. */
int segment_create(size_t bytes);

/* NULL unless it has that size for good: a peer that could shrink it could crash us. */
void *segment_map(int descriptor, size_t bytes);
void segment_unmap(void *memory, size_t bytes);

/* A listening socket, or -1. */
int rendezvous_listen(uint64_t endpoint_id);

/* A socket that is connected to our own user, or -1. */
int rendezvous_call(uint64_t endpoint_id);

/* -1 also for a caller who is another user, and then `*more` stays true. */
int rendezvous_accept(int listener, bool *more);

enum { LETTER_VERSION = 1, LETTER_DESCRIPTORS = 2 };

/* The caller's offer, with its board and the rings; and the listener's answer, with its board. */
struct letter {
    uint32_t version;
    uint32_t slot;
    uint64_t endpoint_id; /* the caller's, whose connection this must be */
    uint64_t connection_id;
    uint64_t stamp_origin;
};

bool letter_send(int socket, const struct letter *letter, const int *descriptors, size_t count);

/* The caller closes the descriptors that are not -1, whatever this returns. */
bool letter_receive(int socket, struct letter *letter, int descriptors[LETTER_DESCRIPTORS]);
