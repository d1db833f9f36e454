/* What the tests of remote memory share. None of them polls the endpoint that holds a region,
 * unless it waits for a notice. */
#pragma once

#include "support.h"

#include <sleet/remote.h>

#define SIZED(type, ...) (&(struct type){.size = sizeof(struct type), __VA_ARGS__})
#define REGION(...) SIZED(sleet_region, __VA_ARGS__)

/* Requests for the whole of a `struct target`'s address: its client, peer and key. */
#define AT_TARGET(post, type, target, ...) \
    post(client_of(target),                \
         SIZED(type, .peer = (target).pair.peer, .key = (target).key, __VA_ARGS__))
#define WRITE(target, ...) AT_TARGET(sleet_post_write, sleet_write_request, target, __VA_ARGS__)
#define READ(target, ...) AT_TARGET(sleet_post_read, sleet_read_request, target, __VA_ARGS__)
#define ATOMIC(target, ...) AT_TARGET(sleet_post_atomic, sleet_atomic_request, target, __VA_ARGS__)
#define ADD(target, amount, ...)                                                       \
    ATOMIC(target, .operands = &(uint64_t){amount}, .count = 1, .function = SLEET_ADD, \
           .type = SLEET_UINT64, __VA_ARGS__)

enum { READ_WRITE = SLEET_REGION_READ | SLEET_REGION_WRITE };

/* A region of the pair's server. */
struct target {
    struct pair pair;
    uint8_t *memory;
    size_t length;
    uint64_t key;
};

/* The region is new zeroed memory, unless it names a buffer. */
struct target add_target(struct pair pair, const struct sleet_region *region);

/* A connected pair, and a zeroed region that can be read and written. */
struct target open_target(size_t length);

/* For the test to look at or change the region, and to post once it has. Both take the server's
 * lock under ThreadSanitizer, which does not always see the order that a packet gives. */
uint8_t *memory_of(struct target target);
sleet_endpoint *client_of(struct target target);
uint64_t word_at(struct target target, size_t offset);

/* Waits for the client's next completion, whatever it is. */
struct sleet_completion next_completion(struct target target);

/* Posts a send that cannot complete until release_send() receives it, which is quiet. */
void hold_send(struct pair pair);
void release_send(struct pair pair);
