/* What the checks of one-sided communication share. */
#pragma once

#include <stdint.h>

#include "checks.h"

struct window {
    MPI_Win handle;
    void *memory;
    bool owns_memory;
};

/* Zeroed, with displacements in bytes. In a check's first round the memory is the program's own,
 * and in its second MPI allocates it. `only_operation` is NULL, or the name of the one operation
 * that will update it: in the second round that is promised to MPI, which can
 * then leave single elements to the network's atomics. */
struct window open_window(size_t bytes, const char *only_operation);
void close_window(struct window *window);

/* Ends every rank's passive epochs, and lets each read its own memory. */
void settle(const struct window *window);

/* These add to the totals that the rank prints at the end, for comparison with Sleet's counters. */
void put(const struct window *window, int target, size_t offset, const void *from, int bytes);
void get(const struct window *window, int target, size_t offset, void *to, int bytes);
void count_operation(int target, int bytes);
void count_update(int target); /* of one element, in a window with an `only_operation` */

/* Requires that the ranks hold each number below `count` times `ranks` exactly once. */
void require_distinct_tickets(const int64_t *tickets, int count);
