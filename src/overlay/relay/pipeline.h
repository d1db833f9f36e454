/* One worker's way from datagrams received to datagrams to send. It does no I/O and reads no clock.
 *
 * Packets with one header and one sender form a run, and runs form a vector. Each stage handles the
 * whole vector before the next begins, and decides once for each run. No payload is copied. */
#pragma once

#include "overlay/relay/counters.h"
#include "overlay/relay/rules.h"

#include <sys/uio.h>

enum {
    VECTOR_PACKETS = 512, /* and as many replies, at most */
    VECTOR_RUNS = 64,
    MAX_SEND_PACKETS = 64, /* the kernel's limits on a burst */
    MAX_SEND_BYTES = 65507,
    MAX_QUERY_BYTES = 1472,
    REPLY_SPACE_BYTES = 64 * 1024,
    LISTENING_PORT = 0, /* side ports count from 1 */
};

/* One packet, or several that the kernel merged. */
struct relay_datagram {
    const uint8_t *bytes;
    size_t length;
    size_t packet_bytes; /* of each but the last */
    struct address from;
    struct host local;     /* the address of ours that it came to */
    uint8_t traffic_class; /* DSCP and ECN */
    uint64_t waited_ns;    /* in the socket */
};

enum send_outcome { SEND_DONE, SEND_UNROUTABLE, SEND_DROPPED };

/* Packets for one address, all of `packet_bytes` but perhaps the last. */
struct relay_send {
    struct address to;
    uint8_t port;      /* which of ours it leaves from */
    struct host local; /* and, with LISTENING_PORT, from which address */
    uint8_t traffic_class;
    struct iovec *parts; /* two for each packet: its header and its payload */
    size_t packets;
    size_t packet_bytes;
    size_t bytes;
    enum send_outcome outcome; /* for `transmit` to set */
    struct run *run;           /* NULL for a reply of the relay's own */
};

struct pipeline_setup {
    struct address listen;
    uint8_t side_ports;
    bool forwards; /* otherwise it only reports and answers */
    uint64_t seed;
    void (*transmit)(void *context, struct relay_send *sends, size_t count);
    void *transmit_context;
    /* May be NULL. As `answer` in cli/node/service.h. */
    size_t (*answer)(void *context, const uint8_t *query, size_t length, uint8_t *reply);
    void *answer_context;
};

/* ---- Within the pipeline ---- */

struct packet {
    const uint8_t *bytes;
    size_t length;
    struct packet *next;
};

struct run {
    struct packet *first, **end;
    size_t packets; /* 0 once a stage has finished with it */
    size_t arrived_header_bytes;
    struct address from;
    struct host local;
    uint8_t traffic_class;
    struct srou route; /* `next` stays at this relay */
    const struct relay_tenant *tenant;
    bool rewritten; /* the token must be minted again */
    uint8_t onward; /* the segment after this relay's names */
    struct function *functions[MAX_SEGMENTS];
    uint8_t function_count;
    struct relay_send way; /* what its sends have in common */
    uint8_t header[MAX_SROU_BYTES];
};

struct send_list {
    struct relay_send sends[VECTOR_PACKETS];
    size_t count;
    struct iovec parts[2 * VECTOR_PACKETS];
    size_t part_count;
};

/* All zeros but for `setup`, at first. */
struct pipeline {
    struct pipeline_setup setup;
    struct relay_counters counters;
    const struct relay_rules *rules;
    uint64_t now_ns;
    uint64_t queue_since_ns; /* since when every packet has waited; 0 if the last did not */
    struct packet packets[VECTOR_PACKETS];
    size_t packet_count;
    struct run runs[VECTOR_RUNS];
    size_t run_count;
    struct send_list forwards, replies;
    uint8_t reply_space[REPLY_SPACE_BYTES];
    size_t reply_bytes;
};

/* Has called `transmit` with all that is to be sent by the time that it returns. */
void pipeline_run(struct pipeline *pipeline, const struct relay_rules *rules,
                  const struct relay_datagram *datagrams, size_t count, uint64_t now_ns);
