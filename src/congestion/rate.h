/* What the rate-based algorithms share: how their published parameters scale to the link. */
#pragma once

#include "congestion/congestion.h"

/* In bytes a second. A driver that cannot tell the link's rate gets 10 Gbit/s. */
static inline double rate_of_link(const struct config *config)
{
    return (config->link_bits_per_second ? (double)config->link_bits_per_second : 10e9) / 8;
}

/* The time in which this link carries what a paper's link carries in `paper_ns`. Scaling times like
 * this keeps the paper's queues, in bytes. */
static inline double rate_scale_ns(const struct config *config, uint64_t paper_ns,
                                   double paper_bits_per_second)
{
    return (double)paper_ns * paper_bits_per_second / 8 / rate_of_link(config);
}

/* The additive increase in bytes a second. Both papers use a thousandth of their link. */
static inline double rate_step(const struct config *config, uint64_t chosen_bits_per_second)
{
    return chosen_bits_per_second ? (double)chosen_bits_per_second / 8
                                  : rate_of_link(config) / 1000;
}

/* The floor keeps feedback coming, without which no rate could rise again. */
static inline void rate_set(struct congestion *congestion, double bytes_per_second)
{
    double link = rate_of_link(congestion->config);
    congestion->rate_bytes_per_second = clamp_double(bytes_per_second, link / 10000, link);
}

/* At the link's rate, and with a window so large that only the receiver's credit can close it. */
static inline void rate_start(struct congestion *congestion)
{
    congestion->window_bytes = 1024.0 * MEBIBYTE;
    congestion->rate_bytes_per_second = rate_of_link(congestion->config);
}
