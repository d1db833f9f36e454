/* An MPI program that knows nothing of Sleet, and checks what MPI promises. Every rank runs each
 * check, and the number of ranks is even. */
#pragma once

#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { SMALL_BYTES = 24, MEDIUM_BYTES = 40000, LARGE_BYTES = 1024 * 1024 + 5 };

extern int rank;
extern int ranks;

/* Ranks work in pairs, and take turns to be the sender. */
extern int partner;
extern bool is_sender;
extern int check_round; /* 0, then 1 */

/* What this rank did to other ranks' windows in ways that an MPI should hand to the network. */
extern atomic_size_t one_sided_bytes;
extern atomic_size_t one_sided_operations;

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
__attribute__((noreturn)) void give_up(const char *file, int line, const char *condition);

/* A message's bytes follow from its seed. */
unsigned char *new_buffer(size_t bytes);
unsigned char *new_message(size_t bytes, int seed);
void fill(unsigned char *message, size_t bytes, int seed);
void require_contents(const unsigned char *message, size_t bytes, int seed);

/* Also adds to the total that the rank prints at the end, for comparison with Sleet's counters. */
void verify(const unsigned char *message, size_t bytes, int seed);

/* These two use the tag as the seed. */
void send_message(int to, int tag, int bytes);
void receive_message(int from, int tag, int bytes);

int byte_count(const MPI_Status *status);

/* These two go through a file, with no call to MPI. */
void signal_partner(void);
void await_partner(void);

void check_order(void);
void check_any_source(void);
void check_probe(void);
void check_matched_probe(void);
void check_cancel(void);
void check_truncation(void);
void check_synchronous_send(void);
void check_self_send(void);
void check_communicators(void);
void check_large_unexpected(void);
void check_computing_sender(void);
void check_fork(void);
void check_collectives(void);
void check_fence(void);
void check_post_and_start(void);
void check_exclusive_lock(void);
void check_flush(void);
void check_strided_requests(void);
void check_dynamic_window(void);
void check_computing_target(void);
void check_accumulate(void);
void check_mixed_accumulates(void);
void check_fetch_and_op(void);
void check_compare_and_swap(void);
void check_threaded_messages(void);
void check_threaded_window(void);
