/* A relay's sockets: a listening one for each worker, all on one port, and side ones that only
 * send. */
#pragma once

#include "io/udp.h"
#include "overlay/relay/pipeline.h"

enum { MAX_WORKERS = 64, RELAY_RECEIVE_BATCH = 64 };

struct relay_sockets {
    struct udp_socket listening[MAX_WORKERS];
    size_t listening_count;
    struct udp_socket side[MAX_SOCKETS];
    uint8_t side_count;
    struct address address; /* as bound */
};

/* `shared` is the socket of an endpoint that listens on `address` already. The packets that
 * are not for a relay go on reaching it. */
int relay_sockets_open(struct relay_sockets *sockets, const struct config *config,
                       const struct address *address, size_t workers, int shared,
                       struct sleet_error *error);
void relay_sockets_close(struct relay_sockets *sockets);

/* One worker's view of them. */
struct relay_port {
    const struct relay_sockets *sockets;
    struct udp_socket listening;
    unsigned batch_limit;
    struct relay_datagram datagrams[RELAY_RECEIVE_BATCH];
    struct udp_receive_slot slots[RELAY_RECEIVE_BATCH];
    struct mmsghdr messages[RELAY_RECEIVE_BATCH];
    uint8_t buffers[RELAY_RECEIVE_BATCH][UDP_RECEIVE_BUFFER_BYTES];
};

void relay_port_init(struct relay_port *port, const struct relay_sockets *sockets, size_t worker);

/* Fills `datagrams` with what is waiting, and returns their number. Adds to `drops`. */
size_t relay_port_receive(struct relay_port *port, uint64_t *drops);

/* The pipeline's `transmit`, given a `struct relay_port`. */
void relay_port_transmit(void *context, struct relay_send *sends, size_t count);
