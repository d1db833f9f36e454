/* What the core and a driver pass each other. */
#pragma once

#include "base/address.h"
#include "base/config.h"

enum {
    /* The limits of one GSO send on every kernel, in either address family. */
    MAX_BURST_BYTES = 65507 - 20,
    MAX_BURST_PACKETS = 64,
    SECRET_BYTES = 32,
};

/* Packets laid end to end, each `packet_bytes` long except perhaps the last. */
struct burst {
    uint8_t *bytes; /* the driver's, with room for MAX_BURST_BYTES */
    size_t length;
    size_t packet_bytes;
    struct address destination;
    uint8_t socket;
    uint8_t traffic_class;
    /* The core's own, for a burst that goes by relays. */
    uint8_t report_after;
    const struct course *course;
};

/* The same, as it came in. */
struct arrival {
    const uint8_t *bytes;
    size_t length;
    size_t packet_bytes; /* 0 if the driver does not know */
    uint64_t arrived_ns; /* at the host, which may be long before it was read */
    struct address source;
    const struct srou *route; /* the core's own: a driver leaves it NULL */
    uint8_t socket;
    bool marked;  /* ECN says congestion experienced */
    bool hurried; /* the program spins for it, and the driver will call transport_catch_up() */
};

/* What a driver tells the core about its sockets. With `bound`, socket i is on the identity's host
 * i % host_count, and each host's first socket has the identity's port. Otherwise all are on every
 * address, socket 0 has that port, and the one host is merely the best to tell others. */
struct local_setup {
    struct identity identity;
    bool bound;
    uint8_t socket_count;
    uint16_t socket_ports[MAX_SOCKETS];
    uint32_t mtu_bytes;
    uint32_t loopback_mtu_bytes;
    uint64_t receive_room_bytes;  /* what may wait unread without being dropped */
    uint8_t secret[SECRET_BYTES]; /* all of the core's randomness comes from this */
};
