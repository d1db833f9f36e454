/* Congestion control: one instance for each connection, over all its paths. An algorithm turns
 * feedback into a window and a pacing rate. It knows nothing of packets or paths. */
#pragma once

#include "base/config.h"
#include "congestion/dcqcn.h"
#include "congestion/delay.h"
#include "congestion/timely.h"

/* What one acknowledgement revealed. */
struct congestion_feedback {
    uint64_t now_ns;
    uint64_t acked_bytes;
    uint64_t lost_bytes;
    uint64_t marked_packets;
    uint64_t round_trip_ns; /* the newest sample; 0 if there was none worth believing */
    uint64_t smoothed_round_trip_ns;
    uint64_t base_round_trip_ns;
    uint64_t size_delay_ns;  /* what the quickest full packet took beyond that */
    uint64_t queue_delay_ns; /* on the way out only: the median over recent samples and paths */
    bool limited;            /* the sender had more to send than this algorithm allowed */
};

struct congestion {
    const struct congestion_algorithm *algorithm;
    const struct config *config;
    double packet_bytes;
    double window_bytes;          /* may be less than a packet */
    double rate_bytes_per_second; /* 0 to pace by the window alone */
    union {
        struct delay_state delay;
        struct dcqcn_state dcqcn;
        struct timely_state timely;
    };
};

struct congestion_algorithm {
    void (*start)(struct congestion *congestion, uint64_t now_ns);
    void (*on_feedback)(struct congestion *congestion, const struct congestion_feedback *feedback);
    void (*on_sent)(struct congestion *congestion, uint64_t bytes, uint64_t now_ns); /* or NULL */
};

extern const struct congestion_algorithm CONGESTION_ALGORITHM_DELAY;
extern const struct congestion_algorithm CONGESTION_ALGORITHM_DCQCN;
extern const struct congestion_algorithm CONGESTION_ALGORITHM_TIMELY;

/* `config` names the algorithm and the link's rate, and must outlive it. */
void congestion_start(struct congestion *congestion, const struct config *config,
                      uint64_t packet_bytes, uint64_t now_ns);
