#include "congestion/congestion.h"

static const double FIRST_WINDOW_BYTES = 32768;
static const double MOST_WINDOW_BYTES = 256.0 * MEBIBYTE;
static const double LEAST_WINDOW_PACKETS = 1.0 / 16;
static const double GAIN = 0.5;
static const double QUEUE_SHARE_BYTES = 32768;
static const double MOST_QUEUE_SHARE = 0.85;

static void start(struct congestion *congestion, uint64_t now_ns)
{
    (void)now_ns;
    congestion->window_bytes = max_double(FIRST_WINDOW_BYTES, 4 * congestion->packet_bytes);
}

static void on_feedback(struct congestion *congestion, const struct congestion_feedback *feedback)
{
    struct delay_state *state = &congestion->delay;
    double window = congestion->window_bytes;
    double packet = congestion->packet_bytes;
    double acked = (double)feedback->acked_bytes;
    double lost = (double)feedback->lost_bytes;
    double base = (double)feedback->base_round_trip_ns;
    double delay = (double)feedback->queue_delay_ns;
    double target = base / 2 + (double)congestion->config->jitter_ns;
    state->loss_share = (state->loss_share * 128 * packet + lost) / (128 * packet + acked + lost);
    if (feedback->marked_packets)
        state->marked_ns = feedback->now_ns;

    double share = MOST_QUEUE_SHARE * QUEUE_SHARE_BYTES / (QUEUE_SHARE_BYTES + window);
    double change = clamp_double(GAIN * ((base + target) / (base + delay) - 1 + share), -0.5, 1);
    bool overflowing = state->loss_share > (delay > target / 2 ? 0.04 : 0.25);
    bool marked = state->marked_ns && feedback->now_ns - state->marked_ns < 32 * feedback->smoothed_round_trip_ns;
    if (overflowing || marked)
        change = min_double(change, min_double(packet / window, 0.125));
    if (change > 0 && !feedback->limited)
        change = 0;
    if (feedback->round_trip_ns)
        window += change * min_double(acked, window);
    window -= min_double(((overflowing ? lost : 0) + (double)feedback->marked_packets * packet / 2), window * 0.3);
    congestion->window_bytes = clamp_double(window, LEAST_WINDOW_PACKETS * packet, MOST_WINDOW_BYTES);
}

const struct congestion_algorithm CONGESTION_ALGORITHM_DELAY = {start, on_feedback, NULL};
