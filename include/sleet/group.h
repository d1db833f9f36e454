/* Collectives among processes: allreduce, reduce-scatter, allgather, broadcast and barrier. The
 * rules at the top of sleet.h hold here too, except that only one thread at a time may use a group.
 * A call that has an `error` describes any failure there. */
#ifndef SLEET_GROUP_H
#define SLEET_GROUP_H

#include "remote.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Groups ---- */

typedef struct sleet_group sleet_group;

enum { SLEET_MAX_GROUP_MEMBERS = 1024 };

/* Opens the endpoint of member `rank` of `members`, and sends nothing. `address` is rank 0's, as
 * "HOST:PORT". Rank 0 listens on that port unless the `listen` option is set; for port 0 it takes
 * any, which sleet_group_name() then tells. `options` may be NULL, and is not kept. */
int sleet_group_open(const sleet_options *options, const char *address, uint32_t rank,
                     uint32_t members, sleet_group **group, struct sleet_error *error);

/* The name of this member's endpoint. */
void sleet_group_name(const sleet_group *group, struct sleet_name *name);

/* Waits until all the members have come, in any order. A negative timeout never ends. Fails with
 * SLEET_ERROR_EXISTS if the rank is taken, SLEET_ERROR_MISMATCH if rank 0 has another number of
 * members, and SLEET_ERROR_UNREACHABLE if one has not come in time. */
int sleet_group_join(sleet_group *group, int timeout_ms, struct sleet_error *error);

/* The member that a failed group has lost, or that never came. Otherwise -1. */
int sleet_group_lost_rank(const sleet_group *group);

/* Leaves the group and frees it. The others finish the calls that this member has made, and fail in
 * the next. NULL is allowed. */
void sleet_group_close(sleet_group *group);

/* ---- Collectives ----
 *
 * All members make the same calls in the same order, and each call waits for them all, however late
 * they are. Once it returns, nothing touches its buffers. `count` is the elements of the whole
 * vector, and may be 0. `type` is an enum sleet_type. A reduction takes SLEET_FLOAT64, _FLOAT32,
 * _FLOAT16, _BFLOAT16, _INT32 or _INT64, and SLEET_ADD, _MULTIPLY, _MIN, _MAX or, for integers,
 * _XOR. The bits of its result depend on the inputs and their ranks, and on nothing else.
 *
 * SLEET_ERROR_INVALID means that the call has not counted. SLEET_ERROR_MISMATCH comes on every
 * member if their calls differ; no buffer has changed, and the group can go on. After any other
 * failure `output` is undefined, and every later call fails in the same way. */

/* The first element of a rank's part: count * rank / members. It ends where the next begins. */
size_t sleet_group_part(size_t count, uint32_t rank, uint32_t members);

/* `output` may be `input`. */
int sleet_group_allreduce(sleet_group *group, const void *input, void *output, size_t count,
                          unsigned type, unsigned function, struct sleet_error *error);

/* `output` gets this rank's part of the result. It may be that part of `input`. */
int sleet_group_reduce_scatter(sleet_group *group, const void *input, void *output, size_t count,
                               unsigned type, unsigned function, struct sleet_error *error);

/* `input` is this rank's part, and `output` gets them all. It may be that part of `output`. */
int sleet_group_allgather(sleet_group *group, const void *input, void *output, size_t count,
                          unsigned type, struct sleet_error *error);

/* Every `output` gets the root's `input`, which may be its `output`. No other `input` is used. */
int sleet_group_broadcast(sleet_group *group, const void *input, void *output, size_t count,
                          unsigned type, uint32_t root, struct sleet_error *error);

int sleet_group_barrier(sleet_group *group, struct sleet_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
