#include "overlay/measure/quality.h"

/* A loss costs more than the round trip that mends it, since it also shrinks the window. So 1% of
 * loss counts as 1 ms and a tenth of the round trip. */
static const double LOSS_COST_NS = 100 * MILLISECOND;
static const double LOSS_COST_ROUND_TRIPS = 10;

struct quality quality_join(const struct quality *first, const struct quality *second)
{
    return (struct quality){.delay_ns = first->delay_ns + second->delay_ns,
                            .jitter_ns = first->jitter_ns + second->jitter_ns,
                            .loss = 1 - (1 - first->loss) * (1 - second->loss)};
}

uint64_t quality_cost_ns(const struct quality *quality)
{
    if (quality_is_dead(quality))
        return NEVER;
    double loss_ns =
        quality->loss * (LOSS_COST_NS + LOSS_COST_ROUND_TRIPS * (double)quality->delay_ns);
    return quality->delay_ns + quality->jitter_ns + (uint64_t)loss_ns;
}
