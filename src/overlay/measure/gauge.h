/* The fate of the probes on one path. It does no I/O, and reads no clock. */
#pragma once

#include "overlay/measure/quality.h"

enum { GAUGE_WINDOW = 128, GAUGE_SHORT_WINDOW = 48 };

struct gauge_sample {
    uint64_t sent_ns;
    uint64_t delay_ns; /* NEVER until it is answered */
};

struct gauge {
    uint64_t first_id;
    /* Since the start. */
    uint64_t sent, answered;
    uint64_t last_ns, least_ns, most_ns, delay_sum_ns;
    uint64_t change_sum_ns; /* of the differences between one answer's delay and the next's */
    struct gauge_sample samples[GAUGE_WINDOW];
};

/* Of the latest GAUGE_WINDOW probes. */
struct reading {
    struct quality quality; /* the delay is a median; dead if the latest probes are all lost */
    uint64_t floor_ns;      /* the least recent delay, which has the least queueing in it */
    unsigned settled, lost; /* a probe settles when it is answered or overdue */
    unsigned lately_lost;   /* of the latest GAUGE_SHORT_WINDOW that settled */
    unsigned pending;
    uint64_t last_loss_ns; /* when the latest lost probe was sent, or 0 */
};

/* Takes its IDs from `seed`, which it advances. Only they tie an answer to a probe. */
void gauge_init(struct gauge *gauge, uint64_t *seed);

/* Returns the ID for the probe. */
uint64_t gauge_send(struct gauge *gauge, uint64_t now_ns);

bool gauge_knows(const struct gauge *gauge, uint64_t id);

/* False for another gauge's ID, and for a repeat. A late answer takes a loss back. */
bool gauge_answer(struct gauge *gauge, uint64_t id, uint64_t now_ns);

struct reading gauge_read(const struct gauge *gauge, uint64_t now_ns);
