/* What TIMELY remembers. Its rules are in timely.c. */
#pragma once

#include "base/basics.h"

struct timely_state {
    double difference_ns; /* between successive samples, smoothed */
    uint64_t previous_round_trip_ns;
    uint64_t sampled_ns;
    uint64_t unsampled_bytes;
    uint64_t ignore_loss_until_ns;
    uint32_t falling_samples; /* in a row */
};
