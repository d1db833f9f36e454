/* A relay's pipeline with no sockets: packets are handed in, and what it would send is kept. */
#pragma once

#include "cli/node/config.h"
#include "overlay/relay/pipeline.h"
#include "testing.h"

#define RELAY "192.0.2.1:7534"
#define CLIENT "198.51.100.1:4000"
#define SERVER "203.0.113.1:5000"

enum { CARGO_BYTES = 100, MOST_SENT = 2048 };

struct sent {
    struct relay_send send; /* the one that it was part of */
    struct srou header;
    const uint8_t *payload; /* where the pipeline pointed */
    uint8_t bytes[CARGO_BYTES];
    size_t payload_bytes;
};

extern struct bench {
    struct pipeline pipeline;
    struct node_config config;
    uint64_t now_ns;
    uint64_t waited_ns;
    enum send_outcome outcome; /* of what is forwarded */
    size_t tenant;             /* who sends: 0 for the first in the file */
    struct sent sent[MOST_SENT];
    size_t count;
} bench;

/* Starts afresh. Each tenant of the file gets a key of its own. */
void bench_open(const char *config);
int bench_close(void **state);
#define BENCH_TEST(name) cmocka_unit_test_teardown(name, bench_close)

const struct hmac_key *seal(void);
struct address address_of(const char *text);

/* As a sender makes it, from segments with spaces between them. */
struct srou header_of(const char *segments);

/* Each forgets what was sent before. A NULL payload is CARGO_BYTES of ordinary data. */
void deliver(const char *from, const struct srou *header, const void *payload, size_t length);
void deliver_datagrams(const struct relay_datagram *datagrams, size_t count);
void deliver_along(const char *segments);

void assert_address(const struct address *address, const char *text);

/* The first packet sent has a good token and these segments, and went to `to`. */
void assert_sent(const char *to, const char *segments);

/* Nothing was sent but this report to the client. */
void assert_refused(enum report_reason reason, const char *subject);
