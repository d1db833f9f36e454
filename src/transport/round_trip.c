#include "transport/round_trip.h"

/* Two quartz clocks drift apart by less than one part in this many. */
enum { DRIFT_DIVISOR = 5000 };

void round_trip_start(struct round_trip *round_trip, uint64_t guess_ns)
{
    struct estimate guess = {guess_ns, guess_ns / 2};
    *round_trip = (struct round_trip){
        .network = guess, .response = guess, .least_ns = guess_ns, .latest_ns = guess_ns};
}

/* RFC 6298's averages, except that one wild sample, as from a stall, counts only for so much. */
static void estimate_add(struct estimate *estimate, uint64_t sample_ns)
{
    sample_ns = min_u64(sample_ns, 4 * (estimate->smoothed_ns + estimate->variation_ns) + 8);
    uint64_t error_ns =
        excess(sample_ns, estimate->smoothed_ns) + excess(estimate->smoothed_ns, sample_ns);
    estimate->variation_ns = (3 * estimate->variation_ns + error_ns) / 4;
    estimate->smoothed_ns = max_u64((7 * estimate->smoothed_ns + sample_ns) / 8, 1);
}

/* The clocks are not synchronized, so the one-way time is known only up to an offset, which drifts.
 * But queueing on the way out is at least zero and at most that of the whole round trip, and
 * holding it between the two keeps the base right. In between, the base sinks as fast as clocks can
 * drift: an error then shows as too much delay, which is the safe side. */
static uint64_t outbound_delay_ns(struct round_trip *round_trip, const struct timing_sample *sample,
                                  uint64_t elapsed_ns)
{
    int64_t above_base =
        (int64_t)(sample->outbound - round_trip->outbound_base + elapsed_ns / DRIFT_DIVISOR);
    uint64_t delay_ns =
        above_base < 0 ? 0
                       : min_u64((uint64_t)above_base, sample->network_ns - round_trip->least_ns);
    round_trip->outbound_base = sample->outbound - delay_ns;
    return delay_ns;
}

uint64_t round_trip_add(struct round_trip *round_trip, const struct timing_sample *sample,
                        uint64_t now_ns)
{
    uint64_t elapsed_ns = now_ns - round_trip->sampled_ns;
    if (!round_trip->sampled_ns) {
        round_trip->network = (struct estimate){sample->network_ns, sample->network_ns / 2};
        round_trip->response = round_trip->network;
    } else if (elapsed_ns > SECOND) {
        /* After a pause none of the delay is our own queue, so the route may have grown longer. */
        round_trip->least_ns *= 2;
    }
    round_trip->sampled_ns = now_ns;
    round_trip->latest_ns = sample->network_ns;
    round_trip->least_ns = min_u64(round_trip->least_ns, sample->network_ns);
    if (sample->packet_bytes > round_trip->large_bytes ||
        (sample->packet_bytes == round_trip->large_bytes &&
         sample->network_ns < round_trip->least_large_ns)) {
        round_trip->large_bytes = sample->packet_bytes;
        round_trip->least_large_ns = saturate_u32(sample->network_ns);
    }
    estimate_add(&round_trip->network, sample->network_ns);
    estimate_add(&round_trip->response, sample->network_ns + sample->held_ns);

    uint64_t delay_ns = outbound_delay_ns(round_trip, sample, elapsed_ns);
    round_trip->newest = (round_trip->newest + 1) % RECENT_DELAYS;
    round_trip->recent_at_ns[round_trip->newest] = now_ns;
    round_trip->recent_delay_ns[round_trip->newest] = saturate_u32(delay_ns);
    return delay_ns;
}

uint64_t round_trip_queue_delay_ns(const struct round_trip *round_trip)
{
    uint32_t sorted[RECENT_DELAYS];
    size_t count = 0;
    for (size_t index = 0; index < RECENT_DELAYS; index++) {
        if (round_trip->sampled_ns - round_trip->recent_at_ns[index] >
            round_trip->network.smoothed_ns)
            continue;
        size_t place = count++;
        for (; place && sorted[place - 1] > round_trip->recent_delay_ns[index]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = round_trip->recent_delay_ns[index];
    }
    return count ? sorted[(count - 1) / 2] : 0;
}

uint64_t round_trip_size_delay_ns(const struct round_trip *round_trip)
{
    return excess(round_trip->least_large_ns, round_trip->least_ns);
}
