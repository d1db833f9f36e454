/* TIMELY (Mittal and others, SIGCOMM 2015), as "ECN or Delay" (CoNEXT 2016) restates it. For one
 * round-trip sample in each 16 KB, and at most one in a least round trip, the first that applies:
 *
 *   below T_low       rate += step
 *   above T_high      rate *= 1 - beta (1 - T_high / sample)
 *   gradient <= 0     rate += step, or five steps after five falling samples in a row
 *   gradient > 0      rate *= 1 - beta gradient
 *
 * The gradient is the smoothed change between samples, over the least round trip. The last rule can
 * ask for a negative rate, so no sample cuts by more than half.
 *
 * The paper has pause frames and so no loss. Here a buffer may overflow before the delay reaches
 * T_high, and a full buffer has no gradient. So a loss halves the rate, once in a round trip. It
 * stops at one step: below that, finding out which paths are dead would take many seconds. */
#include "congestion/rate.h"

enum { SAMPLE_BYTES = 16000, FALLING_SAMPLES_TO_HURRY = 5, HURRIED_STEPS = 5, HIGH_OVER_LOW = 10 };

static const double DEEPEST_CUT = 0.5;
static const double MOST_PACKET_TIMES = 16; /* four links, each with a quarter of our rate */
static const double PAPER_BITS_PER_SECOND = 10e9;
static const uint64_t PAPER_LEAST_ROUND_TRIP_NS = 20 * MICROSECOND;
static const uint64_t PAPER_LOW_NS = 50 * MICROSECOND;

struct thresholds {
    double least_ns;
    double low_ns;
    double high_ns;
};

/* Each switch receives all of a packet before it sends it on. The bound keeps out a queue that
 * never drained. */
static double full_packet_round_trip_ns(const struct congestion *congestion,
                                        const struct congestion_feedback *feedback)
{
    double packet_ns = congestion->packet_bytes / rate_of_link(congestion->config) * SECOND;
    return (double)feedback->base_round_trip_ns +
           min_double((double)feedback->size_delay_ns, MOST_PACKET_TIMES * packet_ns);
}

/* Propagation and the hosts' jitter do not shrink on a faster link. If T_low did not allow for
 * them, an empty network would look congested. */
static struct thresholds find_thresholds(const struct congestion *congestion,
                                         const struct congestion_feedback *feedback)
{
    const struct config *config = congestion->config;
    double least_ns = rate_scale_ns(config, PAPER_LEAST_ROUND_TRIP_NS, PAPER_BITS_PER_SECOND);
    double margin_ns = rate_scale_ns(config, PAPER_LOW_NS, PAPER_BITS_PER_SECOND) - least_ns;
    least_ns = max_double(least_ns, full_packet_round_trip_ns(congestion, feedback));
    double low_ns = config->timely_low_ns
                        ? (double)config->timely_low_ns
                        : least_ns + max_double(margin_ns, (double)config->jitter_ns);
    double high_ns =
        config->timely_high_ns ? (double)config->timely_high_ns : HIGH_OVER_LOW * low_ns;
    return (struct thresholds){least_ns, min_double(low_ns, high_ns), high_ns};
}

static void note_sample(struct timely_state *state, double alpha, uint64_t round_trip_ns)
{
    uint64_t previous_ns = state->previous_round_trip_ns;
    double change_ns = previous_ns ? (double)round_trip_ns - (double)previous_ns : 0;
    state->previous_round_trip_ns = round_trip_ns;
    state->difference_ns = (1 - alpha) * state->difference_ns + alpha * change_ns;
    state->falling_samples = change_ns < 0 ? saturate_u32(state->falling_samples + UINT64_C(1)) : 0;
}

static double next_rate(const struct congestion *congestion,
                        const struct congestion_feedback *feedback)
{
    const struct config *config = congestion->config;
    const struct timely_state *state = &congestion->timely;
    struct thresholds thresholds = find_thresholds(congestion, feedback);
    double sample_ns = (double)feedback->round_trip_ns;
    double gradient = state->difference_ns / thresholds.least_ns;
    double rate = congestion->rate_bytes_per_second;
    double step = rate_step(config, config->timely_step_bits_per_second);
    if (sample_ns < thresholds.low_ns)
        return rate + step;
    if (sample_ns > thresholds.high_ns)
        return rate * (1 - config->timely_beta * (1 - thresholds.high_ns / sample_ns));
    if (gradient <= 0)
        return rate +
               step * (state->falling_samples >= FALLING_SAMPLES_TO_HURRY ? HURRIED_STEPS : 1);
    return rate * (1 - config->timely_beta * gradient);
}

static bool is_time_to_sample(const struct congestion *congestion,
                              const struct congestion_feedback *feedback)
{
    const struct timely_state *state = &congestion->timely;
    return feedback->round_trip_ns && state->unsampled_bytes >= SAMPLE_BYTES &&
           (double)(feedback->now_ns - state->sampled_ns) >=
               find_thresholds(congestion, feedback).least_ns;
}

static void start(struct congestion *congestion, uint64_t now_ns)
{
    (void)now_ns;
    rate_start(congestion);
    congestion->timely = (struct timely_state){0};
}

static void on_feedback(struct congestion *congestion, const struct congestion_feedback *feedback)
{
    struct timely_state *state = &congestion->timely;
    double least_rate = DEEPEST_CUT * congestion->rate_bytes_per_second;
    state->unsampled_bytes += feedback->acked_bytes;
    if (is_time_to_sample(congestion, feedback)) {
        state->sampled_ns = feedback->now_ns;
        state->unsampled_bytes %= SAMPLE_BYTES;
        note_sample(state, congestion->config->timely_alpha, feedback->round_trip_ns);
        rate_set(congestion, max_double(next_rate(congestion, feedback), least_rate));
    }
    if (feedback->lost_bytes && feedback->now_ns >= state->ignore_loss_until_ns) {
        state->ignore_loss_until_ns = feedback->now_ns + feedback->smoothed_round_trip_ns;
        const struct config *config = congestion->config;
        double step = rate_step(config, config->timely_step_bits_per_second);
        rate_set(congestion,
                 max_double(least_rate, min_double(step, congestion->rate_bytes_per_second)));
    }
}

const struct congestion_algorithm CONGESTION_ALGORITHM_TIMELY = {
    .start = start,
    .on_feedback = on_feedback,
};
