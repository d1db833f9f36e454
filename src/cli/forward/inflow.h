/* One direction of a stream at its receiver: puts DATA in order, holds what the socket does not
 * take, and decides how much more may come. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "cli/forward/budget.h"
#include "cli/forward/protocol.h"

struct inflow {
    struct budget *budget;
    struct pool *pool;
    struct map early;  /* pieces beyond a gap, by position */
    struct list ready; /* pieces in order, which wait for the socket */
    /* Positions: written <= arrived <= limit <= written + window_bytes. */
    uint64_t written, arrived, limit;
    uint64_t furthest;     /* where the last of all the pieces ends */
    uint64_t held;         /* the positions that the pieces take up */
    uint64_t window_bytes; /* taken from the budget */
};

enum inflow_result { INFLOW_TAKEN, INFLOW_VIOLATION, INFLOW_NO_MEMORY };

void inflow_init(struct inflow *inflow, struct budget *budget, struct pool *pool, uint64_t seed);
void inflow_free(struct inflow *inflow);

/* Copies a DATA frame. */
MUST_CHECK enum inflow_result inflow_add(struct inflow *inflow, const struct frame *frame);

/* Writes what is in order until the socket is full. Returns 0, or an errno: EAGAIN if it is. */
int inflow_write(struct inflow *inflow, int socket);

/* Raises `limit`, and returns true, if that is worth a message. */
bool inflow_extend(struct inflow *inflow);
