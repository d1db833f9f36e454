/* `sleet perf --test allreduce`: every member runs the same sizes, and rank 0 reports. */
#pragma once

#include <sleet/group.h>
#include <stdbool.h>

struct allreduce_plan {
    uint64_t least_bytes; /* it doubles up to `most_bytes` */
    uint64_t most_bytes;
    uint64_t iterations;
    uint64_t wait_ns; /* for the members to join */
    uint32_t rank;
    uint32_t members;
    bool json;
};

/* Each of these returns an enum exit_code, and has printed why if that is not EXIT_OK. */

/* allreduce.c: joins, measures, and closes the group. */
int allreduce_measure(sleet_group *group, const struct allreduce_plan *plan);

/* members.c: runs one member of the group whose rank 0 is at `address`. */
int members_run_one(const sleet_options *options, const char *address,
                    const struct allreduce_plan *plan);

/* Runs them all on this host, each in a process. */
int members_run_all(const sleet_options *options, const struct allreduce_plan *plan);

/* Finds the rank and the number of members in flags, either of which may be NULL, or else in a
 * launcher's variables. `has_rank` is false if neither gives a rank. */
int members_read(const char *rank, const char *members, struct allreduce_plan *plan,
                 bool *has_rank);
