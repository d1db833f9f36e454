/* The UDP driver. All peers share its sockets. The first ones listen, one for each interface, and
 * carry nearly all that comes in. The side sockets are there to send from other ports; answers come
 * to them only in handshakes and through firewalls. */
#pragma once

#include "base/counters.h"
#include "io/placement.h"
#include "io/resolve.h"

#include <sys/socket.h>

enum {
    UDP_RECEIVE_BATCH = 32,
    UDP_RECEIVE_BUFFER_BYTES = 65536 + 64, /* the odd size spreads the buffers over cache sets */
    UDP_CONTROL_BYTES = 160,
};

struct udp_socket {
    int descriptor;
    int family;
    uint32_t drops; /* the kernel's running total */
    bool segments;  /* GSO works */
};

/* A connected socket on the same port as a side socket. */
struct udp_twin {
    struct udp_socket socket;
    struct address destination;
    struct address candidate; /* where the side socket itself has been sending */
    uint8_t repeats;
    bool open;
};

struct udp_receive_slot {
    union socket_address source;
    struct iovec buffer;
    _Alignas(struct cmsghdr) uint8_t control[UDP_CONTROL_BYTES];
};

struct udp {
    struct udp_socket sockets[MAX_SOCKETS];
    uint8_t socket_count;
    uint8_t listening_count;
    int side_epoll; /* readable when a side socket is */
    struct udp_twin twins[MAX_SOCKETS];
    uint64_t socket_buffer_bytes;
    bool offload;
    uint8_t traffic_class; /* whose mark the sockets give unless a send names another */
    unsigned batch_limit;
    unsigned bare_reads_left;
    uint8_t *buffers;
    struct udp_receive_slot slots[UDP_RECEIVE_BATCH];
    struct mmsghdr messages[UDP_RECEIVE_BATCH];
};

/* The bytes stay valid until the next receive. */
struct udp_batch {
    struct arrival arrivals[UDP_RECEIVE_BATCH];
    size_t count;
    uint64_t now_ns; /* if count is not 0 */
    uint64_t drops;  /* by this socket, since the last batch */
    bool full;       /* more may be waiting */
};

/* Opens the sockets, and completes `placement->local` except for its secret. */
int udp_open(struct udp *udp, const struct config *config, struct placement *placement,
             struct sleet_error *error);
void udp_close(struct udp *udp);

/* `expect_one` is for a caller that has only just found the socket empty: it is quicker, and reads
 * one datagram at most. */
void udp_receive(struct udp *udp, uint8_t socket, bool expect_one, struct udp_batch *batch);

/* A bit for each side socket that has something, to pass to udp_receive(). */
uint64_t udp_ready_side_sockets(const struct udp *udp);

/* What the kernel refuses is counted, and recovered like any other loss. */
void udp_send(struct udp *udp, const struct burst *bursts, size_t count, struct counters *counters);

/* ---- Within the driver ---- */

/* The class's DSCP with ECT(0), for IPv4's type of service and IPv6's traffic class. */
int udp_mark_of(uint8_t traffic_class);

/* False, with errno set, if the kernel refuses. */
bool udp_socket_create(const struct udp *udp, struct udp_socket *created, int family);

/* The connected descriptor to send this burst on, or -1. */
int udp_twin_for(struct udp *udp, const struct burst *burst);
void udp_twin_drop(struct udp *udp, uint8_t socket);

/* Leaves the epoll set alone, which a forked child shares with its parent. */
void udp_twin_close(struct udp_twin *twin);
