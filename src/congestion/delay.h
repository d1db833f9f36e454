/* The state of the default congestion control. */
#pragma once

#include "base/basics.h"

struct delay_state {
    double loss_share;          /* of recent packets */
    uint64_t cautious_until_ns; /* growth is additive until then */
    uint64_t cut_ns;            /* when loss last cut the window */
    uint64_t overrun_since_ns;  /* the queue has been longer than Sleet's flows would make it */
    uint64_t rival_since_ns;    /* 0 unless it is competing with a loss-based flow */
    double peak_delay_ns;       /* when the overrun began; the longest, while competing */
    double rival_window_bytes;  /* to resume with, if the rival is still there */
    double stall_ns;            /* the delay that is put down to a hop that stands still */
    double stalls;              /* about how many the last second had */
    double overrun_delay_ns;    /* of the last sample; 0 if it was no overrun */
    uint64_t sampled_ns;
    bool has_sent_bulk;
};
