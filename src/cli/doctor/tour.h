/* Tries each direction of each path to a peer, and finds the largest packet that it carries. */
#pragma once

#include "cli/doctor/echo.h"

/* Sleet sends from each of its ports to the one where its peer listens. That is a fixed port for a
 * server, and one of the kernel's choice for an MPI rank. */
enum direction { TO_LISTENING_PORT, TO_SIDE_PORT, FROM_PEER, DIRECTIONS };

/* One source port in one direction. Sizes are of UDP's payload. */
struct trial {
    uint32_t passed_bytes; /* the largest that arrived; 0 if none did */
    uint32_t failed_bytes; /* the smallest that never did; 0 if there is none */
    unsigned tries;        /* at the present size */
};

enum peer_kind {
    PEER_SILENT,
    PEER_ENDPOINT, /* it answers Sleet's hello, which shows only round trips of small packets */
    PEER_DOCTOR,
    PEER_LOST, /* a doctor that stopped answering */
};

struct tour {
    const struct echo_sockets *sockets;
    struct address peer;
    uint64_t patience_ns;

    enum peer_kind kind;
    int send_error;       /* the last errno of a first packet */
    struct echo greeting; /* a doctor's first answer */
    uint32_t top_bytes;   /* the largest payload that both interfaces take */
    struct trial trials[DIRECTIONS][MAX_SOCKETS];
    uint8_t trial_counts[DIRECTIONS];

    uint64_t session;
    /* Has made a round trip, and so serves the direction that is not on trial. */
    uint8_t good_socket;
    uint16_t fences_sent, fence_seen;
};

/* The first three members are set, and the rest zero. */
void tour_run(struct tour *tour);

/* What IP and UDP add to a payload. */
uint32_t tour_header_bytes(const struct tour *tour);
