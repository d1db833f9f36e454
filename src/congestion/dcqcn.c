/* DCQCN (Zhu and others, SIGCOMM 2015), as "ECN or Delay" (CoNEXT 2016) restates it.
 *
 *   on a notification     target = rate; rate *= 1 - alpha / 2; alpha = (1 - g) alpha + g
 *   an interval without   alpha *= 1 - g, and an increase
 *   a counter's bytes     an increase
 *   an increase           rate = (target + rate) / 2; after five of one kind the target first rises
 *                         by a step, and after five of both kinds by five steps
 *
 * The fluid model leaves out that last, hyper increase; its size is from the authors' ns-3 sample.
 *
 * Acknowledgements count marks, so the sender makes the notifications that the paper's receiver
 * would send. The paper has pause frames and so no loss. Here a loss counts as a mark, or nothing
 * would slow a sender behind a switch that does not mark.
 *
 * There are no timers: each call first does what has fallen due since the last. */
#include "congestion/rate.h"

enum {
    FAST_RECOVERY_EVENTS = 5,
    HYPER_STEPS = 5,
    /* Each event halves the rate's lag, so after this many it only follows the target. */
    SETTLING_EVENTS = 64,
};

static const double PAPER_BITS_PER_SECOND = 40e9;
static const uint64_t PAPER_INTERVAL_NS = 55 * MICROSECOND;
static const uint64_t PAPER_NOTIFICATION_GAP_NS = 50 * MICROSECOND;

static uint64_t interval_ns(const struct config *config)
{
    if (config->dcqcn_interval_ns)
        return config->dcqcn_interval_ns;
    return (uint64_t)rate_scale_ns(config, PAPER_INTERVAL_NS, PAPER_BITS_PER_SECOND);
}

/* The library does not link libm. */
static double power(double base, uint64_t exponent)
{
    double result = 1;
    for (; exponent; exponent /= 2) {
        if (exponent % 2)
            result *= base;
        base *= base;
    }
    return result;
}

static double target_step(const struct congestion *congestion)
{
    const struct dcqcn_state *state = &congestion->dcqcn;
    double step = rate_step(congestion->config, congestion->config->dcqcn_step_bits_per_second);
    bool by_timer = state->timer_events > FAST_RECOVERY_EVENTS;
    bool by_bytes = state->byte_events > FAST_RECOVERY_EVENTS;
    if (by_timer && by_bytes)
        return HYPER_STEPS * step;
    return by_timer || by_bytes ? step : 0;
}

static void raise_target(struct congestion *congestion, double bytes_per_second)
{
    double *target = &congestion->dcqcn.target_bytes_per_second;
    *target = min_double(*target + bytes_per_second, rate_of_link(congestion->config));
}

/* `kind` is the count of timer events or of byte events. A long pause takes no longer to replay
 * than a short one. */
static void increase(struct congestion *congestion, uint32_t *kind, uint64_t events)
{
    for (uint64_t event = 0; event < min_u64(events, SETTLING_EVENTS); event++) {
        *kind += *kind <= FAST_RECOVERY_EVENTS;
        raise_target(congestion, target_step(congestion));
        rate_set(congestion,
                 (congestion->dcqcn.target_bytes_per_second + congestion->rate_bytes_per_second) /
                     2);
    }
    double rest = (double)excess(events, SETTLING_EVENTS) * target_step(congestion);
    raise_target(congestion, rest);
    rate_set(congestion, congestion->rate_bytes_per_second + rest);
}

static void run_timer(struct congestion *congestion, uint64_t now_ns)
{
    struct dcqcn_state *state = &congestion->dcqcn;
    if (now_ns < state->timer_due_ns)
        return;
    uint64_t period_ns = interval_ns(congestion->config);
    uint64_t events = 1 + (now_ns - state->timer_due_ns) / period_ns;
    state->timer_due_ns += events * period_ns;
    state->alpha *= power(1 - congestion->config->dcqcn_gain, events);
    increase(congestion, &state->timer_events, events);
}

static void notify(struct congestion *congestion, uint64_t at_ns)
{
    double gain = congestion->config->dcqcn_gain;
    double alpha = congestion->dcqcn.alpha;
    uint64_t period_ns = interval_ns(congestion->config);
    congestion->dcqcn = (struct dcqcn_state){
        .target_bytes_per_second = congestion->rate_bytes_per_second,
        .alpha = (1 - gain) * alpha + gain,
        .quiet_until_ns = at_ns + period_ns * PAPER_NOTIFICATION_GAP_NS / PAPER_INTERVAL_NS,
        .timer_due_ns = at_ns + period_ns,
    };
    rate_set(congestion, congestion->rate_bytes_per_second * (1 - alpha / 2));
}

static void catch_up(struct congestion *congestion, uint64_t now_ns)
{
    const struct dcqcn_state *state = &congestion->dcqcn;
    if (state->notification_waits && now_ns >= state->quiet_until_ns)
        notify(congestion, state->quiet_until_ns);
    run_timer(congestion, now_ns);
}

static void start(struct congestion *congestion, uint64_t now_ns)
{
    (void)now_ns;
    rate_start(congestion);
    congestion->dcqcn = (struct dcqcn_state){
        .target_bytes_per_second = congestion->rate_bytes_per_second,
        .alpha = 1,
        .timer_due_ns = NEVER,
    };
}

static void on_feedback(struct congestion *congestion, const struct congestion_feedback *feedback)
{
    catch_up(congestion, feedback->now_ns);
    if (!feedback->marked_packets && !feedback->lost_bytes)
        return;
    if (feedback->now_ns < congestion->dcqcn.quiet_until_ns)
        congestion->dcqcn.notification_waits = true;
    else
        notify(congestion, feedback->now_ns);
}

static void on_sent(struct congestion *congestion, uint64_t bytes, uint64_t now_ns)
{
    struct dcqcn_state *state = &congestion->dcqcn;
    uint64_t counter_bytes = congestion->config->dcqcn_byte_counter;
    catch_up(congestion, now_ns);
    state->counted_bytes += bytes;
    if (state->counted_bytes < counter_bytes)
        return;
    increase(congestion, &state->byte_events, state->counted_bytes / counter_bytes);
    state->counted_bytes %= counter_bytes;
}

const struct congestion_algorithm CONGESTION_ALGORITHM_DCQCN = {
    .start = start,
    .on_feedback = on_feedback,
    .on_sent = on_sent,
};
