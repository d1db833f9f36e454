/* What DCQCN remembers. Its rules are in dcqcn.c. */
#pragma once

#include "base/basics.h"

struct dcqcn_state {
    double target_bytes_per_second; /* the paper's Rt; its Rc is the rate */
    double alpha;
    uint64_t quiet_until_ns; /* no notification comes before this */
    uint64_t timer_due_ns;   /* NEVER until the first notification */
    uint64_t counted_bytes;
    uint32_t timer_events; /* since the last notification, as is the next */
    uint32_t byte_events;
    bool notification_waits; /* for quiet_until_ns */
};
