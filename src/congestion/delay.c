/* The default congestion control: one window over all paths, steered by queueing delay.
 *
 * Each round trip moves the window halfway to where the queue would be on target. The target is the
 * hosts' jitter plus half the base round trip, stretched for small windows. So a flow with less
 * than its share tolerates more delay than the others and grows, which makes the shares equal with
 * no help from switches. The window may fall below a packet, and the pacer then spaces packets out.
 *
 * Loss with no queue is not congestion, unless there is a great deal of it. Loss behind a long
 * queue, and ECN marks, cut the window and make growth additive for a while.
 *
 * Long delays that keep vanishing by themselves come from a hop that is short of processor time,
 * and are added to the target.
 *
 * A queue that stays longer than any Sleet flow would make it belongs to a loss-based flow such as
 * TCP, which would starve us. The window then follows TCP's own rule, and steps back twice a second
 * to see whether the queue is still not ours. */
#include "congestion/congestion.h"

static const double FIRST_WINDOW_BYTES = 32768;
static const double MOST_FIRST_WINDOW_BYTES = 131072;
static const double MOST_WINDOW_BYTES = 256.0 * MEBIBYTE;
static const double LEAST_WINDOW_PACKETS = 1.0 / 16;

static const double GAIN = 0.5;
static const double OVERRUN_CHANGE = -0.25;
static const double LONG_QUEUE_JITTERS = 8;

/* The share of its window that a flow may keep queued beyond the target: this much for the smallest
 * windows, and half as much at HALF_QUEUE_SHARE_BYTES. */
static const double MOST_QUEUE_SHARE = 0.87;
static const double HALF_QUEUE_SHARE_BYTES = 32768;
static const double HALF_QUEUE_SHARE_PACKETS = 12; /* if that is more, as with jumbo frames */
static const double SMALL_WINDOW_BYTES = 16384;

static const double LOSS_CUT = 0.7; /* as CUBIC's */
static const double LOSS_MEMORY_PACKETS = 128;
static const double HEAVY_LOSS_WITH_QUEUE = 0.04;
static const double HEAVY_LOSS = 0.25;
static const double MOST_CAUTIOUS_GROWTH = 1.0 / 16;

enum {
    CAUTIOUS_ROUND_TRIPS = 64,
    MARKED_ROUND_TRIPS = 2,
    MARKED_JITTERS = 32,
    OVERRUN_ROUND_TRIPS = 6
};

static const double FALLING_QUEUE = 0.8;
static const double STEEPLY_FALLING_QUEUE = 0.5; /* more than a loss makes it fall */
static const uint64_t RIVAL_TERM_NS = 500 * MILLISECOND;

static const double STALL_MEMORY_NS = SECOND;
static const double STALL_ROUND_TRIPS = 2;
static const double BLAMELESS_PACKETS = 2;
static const double BELIEVED_STALLS = 3;
static const double STALL_GAIN = 0.25;
static const double MOST_FIRST_STALL_TARGETS = 16;

/* One acknowledgement's view, in the units that the rules use. */
struct view {
    const struct congestion_feedback *feedback;
    double acked_bytes; /* at most a window, which one packet can exceed */
    double base_ns;
    double delay_ns;
    double target_ns;
};

static void start(struct congestion *congestion, uint64_t now_ns)
{
    (void)now_ns;
    congestion->window_bytes = max_double(FIRST_WINDOW_BYTES, 4 * congestion->packet_bytes);
}

/* Until the window is first used, small messages show the bare round trip, and so what it takes to
 * fill the link. */
static void size_first_window(struct congestion *congestion, const struct view *view)
{
    const struct congestion_feedback *feedback = view->feedback;
    congestion->delay.has_sent_bulk =
        feedback->limited || (double)feedback->acked_bytes >= congestion->packet_bytes;
    if (congestion->delay.has_sent_bulk || !feedback->round_trip_ns)
        return;
    start(congestion, feedback->now_ns);
    double link_bytes =
        (double)congestion->config->link_bits_per_second / 8 * view->base_ns / SECOND;
    congestion->window_bytes =
        clamp_double(link_bytes, congestion->window_bytes, MOST_FIRST_WINDOW_BYTES);
}

/* Past this, even the smallest window shrinks. */
static bool is_overrun(const struct view *view)
{
    return (view->base_ns + view->delay_ns) * (1 - MOST_QUEUE_SHARE) >
           view->base_ns + view->target_ns;
}

static double additive_growth(const struct congestion *congestion)
{
    return min_double(congestion->packet_bytes / congestion->window_bytes, MOST_CAUTIOUS_GROWTH);
}

static void be_cautious(struct delay_state *state, const struct congestion_feedback *feedback,
                        uint64_t round_trips)
{
    uint64_t round_trip_ns = max_u64(feedback->smoothed_round_trip_ns, feedback->queue_delay_ns);
    state->cautious_until_ns =
        max_u64(state->cautious_until_ns, feedback->now_ns + round_trips * round_trip_ns);
}

/* Loss and marks show that the queues are real. */
static void forget_stalls(struct delay_state *state)
{
    state->stall_ns = 0;
    state->stalls = 0;
}

/* Losses within one round trip are one event. */
static void cut_for_loss(struct congestion *congestion, const struct congestion_feedback *feedback)
{
    struct delay_state *state = &congestion->delay;
    be_cautious(state, feedback, CAUTIOUS_ROUND_TRIPS);
    forget_stalls(state);
    if (feedback->now_ns - state->cut_ns < feedback->smoothed_round_trip_ns)
        return;
    state->cut_ns = feedback->now_ns;
    congestion->window_bytes *= LOSS_CUT;
}

static bool queue_is_long(const struct congestion *congestion, const struct view *view)
{
    return view->delay_ns >
           view->base_ns / 8 + LONG_QUEUE_JITTERS * (double)congestion->config->jitter_ns;
}

static bool loss_is_congestion(const struct congestion *congestion, const struct view *view)
{
    if (queue_is_long(congestion, view))
        return true;
    /* A shallow buffer or a policer overflows before there is much delay. */
    return congestion->delay.loss_share >
           (view->delay_ns > view->target_ns / 2 ? HEAVY_LOSS_WITH_QUEUE : HEAVY_LOSS);
}

/* A long queue that is gone a round trip later, though we kept sending, was no queue: a relay or a
 * virtual switch stood still, and sending less would not have shortened it. The end of an incast
 * looks the same, so it must happen often within one spell of sending. */
static void learn_of_stalls(struct congestion *congestion, const struct view *view)
{
    struct delay_state *state = &congestion->delay;
    const struct congestion_feedback *feedback = view->feedback;
    double elapsed_ns = (double)(feedback->now_ns - state->sampled_ns);
    double remembered = STALL_MEMORY_NS / (STALL_MEMORY_NS + elapsed_ns);
    bool has_gone = state->overrun_delay_ns > 0 && view->delay_ns <= view->target_ns &&
                    elapsed_ns < STALL_ROUND_TRIPS * (view->base_ns + state->overrun_delay_ns);
    state->stalls = feedback->limited ? state->stalls * remembered + has_gone : 0;
    state->stall_ns *= remembered;
    /* One wild sample, as from a machine that was paused, counts only for so much. */
    if (has_gone && state->stalls > BELIEVED_STALLS)
        state->stall_ns +=
            STALL_GAIN * clamp_double(state->overrun_delay_ns - state->stall_ns, 0,
                                      state->stall_ns + MOST_FIRST_STALL_TARGETS * view->target_ns);
    state->sampled_ns = feedback->now_ns;
    /* Our own packets that pile up on one slow path look like a stall too, so the first evidence
     * must come from a window that is too small for that. */
    bool counts = state->stalls > BELIEVED_STALLS ||
                  congestion->window_bytes < BLAMELESS_PACKETS * congestion->packet_bytes;
    state->overrun_delay_ns = counts && is_overrun(view) ? view->delay_ns : 0;
}

static void follow_delay(struct congestion *congestion, const struct view *view)
{
    struct delay_state *state = &congestion->delay;
    const struct congestion_feedback *feedback = view->feedback;
    double half_share_bytes =
        max_double(HALF_QUEUE_SHARE_BYTES, HALF_QUEUE_SHARE_PACKETS * congestion->packet_bytes);
    double queue_share =
        MOST_QUEUE_SHARE * half_share_bytes / (half_share_bytes + congestion->window_bytes);
    double on_target = (view->base_ns + view->target_ns) / (view->base_ns + view->delay_ns);
    double change = min_double(GAIN * (on_target + queue_share - 1), 1);
    if (is_overrun(view))
        change = min_double(change, OVERRUN_CHANGE);
    /* A small window behind a long queue is one of many, and the queue will be back after a lull.
     */
    if (queue_is_long(congestion, view) && congestion->window_bytes < SMALL_WINDOW_BYTES)
        be_cautious(state, feedback, CAUTIOUS_ROUND_TRIPS);
    if (feedback->now_ns < state->cautious_until_ns)
        change = min_double(change, additive_growth(congestion));
    /* A window that is not used has not been shown to fit. */
    if (feedback->round_trip_ns && (change < 0 || feedback->limited))
        congestion->window_bytes += change * view->acked_bytes;
    if (feedback->lost_bytes && loss_is_congestion(congestion, view))
        cut_for_loss(congestion, feedback);
}

static void watch_for_rival(struct congestion *congestion, const struct view *view)
{
    struct delay_state *state = &congestion->delay;
    uint64_t now_ns = view->feedback->now_ns;
    if (!is_overrun(view)) {
        state->overrun_since_ns = 0;
        state->rival_window_bytes *= 0.9;
    } else if (!state->overrun_since_ns || view->delay_ns < FALLING_QUEUE * state->peak_delay_ns) {
        /* A queue that falls as we shrink may yet be all ours. */
        state->overrun_since_ns = now_ns;
        state->peak_delay_ns = view->delay_ns;
    } else if (view->feedback->limited &&
               (double)(now_ns - state->overrun_since_ns) >
                   OVERRUN_ROUND_TRIPS * (view->base_ns + view->delay_ns) &&
               congestion->window_bytes < SMALL_WINDOW_BYTES) {
        state->rival_since_ns = now_ns;
        state->peak_delay_ns = view->delay_ns;
        congestion->window_bytes = max_double(congestion->window_bytes, state->rival_window_bytes);
    }
}

/* Sleet's flows must step back together, or each would take the others for rivals for ever. So they
 * go by the wall clock, and one whose clock is wrong follows when the queue falls steeply. */
static bool should_step_back(const struct congestion *congestion, const struct view *view)
{
    const struct delay_state *state = &congestion->delay;
    uint64_t offset_ns = congestion->config->wall_clock_offset_ns;
    return (view->feedback->now_ns + offset_ns) / RIVAL_TERM_NS !=
               (state->rival_since_ns + offset_ns) / RIVAL_TERM_NS ||
           view->delay_ns < STEEPLY_FALLING_QUEUE * state->peak_delay_ns;
}

static void compete(struct congestion *congestion, const struct view *view)
{
    struct delay_state *state = &congestion->delay;
    state->peak_delay_ns = max_double(state->peak_delay_ns, view->delay_ns);
    if (view->feedback->lost_bytes)
        cut_for_loss(congestion, view->feedback);
    else if (view->feedback->limited)
        congestion->window_bytes += additive_growth(congestion) * view->acked_bytes;
    if (should_step_back(congestion, view)) {
        state->rival_since_ns = 0;
        state->overrun_since_ns = 0;
        state->rival_window_bytes = congestion->window_bytes;
    }
}

/* As DCTCP does over a round trip: half a packet less for each that was marked. */
static void follow_marks(struct congestion *congestion, const struct congestion_feedback *feedback)
{
    double cut_bytes = (double)feedback->marked_packets * congestion->packet_bytes / 2;
    congestion->window_bytes -= min_double(cut_bytes, congestion->window_bytes * (1 - LOSS_CUT));
    forget_stalls(&congestion->delay);
    /* Marks can come with no queue, and then a few round trips are too short a memory. */
    uint64_t noise_round_trips = MARKED_JITTERS * congestion->config->jitter_ns /
                                 max_u64(feedback->smoothed_round_trip_ns, 1);
    be_cautious(&congestion->delay, feedback, max_u64(MARKED_ROUND_TRIPS, noise_round_trips));
}

static void on_feedback(struct congestion *congestion, const struct congestion_feedback *feedback)
{
    struct delay_state *state = &congestion->delay;
    struct view view = {
        .feedback = feedback,
        .acked_bytes = min_double((double)feedback->acked_bytes, congestion->window_bytes),
        .base_ns = (double)feedback->base_round_trip_ns,
        .delay_ns = (double)feedback->queue_delay_ns,
        .target_ns =
            (double)feedback->base_round_trip_ns / 2 + (double)congestion->config->jitter_ns,
    };
    double memory_bytes = LOSS_MEMORY_PACKETS * congestion->packet_bytes;
    state->loss_share = (state->loss_share * memory_bytes + (double)feedback->lost_bytes) /
                        (memory_bytes + (double)(feedback->acked_bytes + feedback->lost_bytes));
    if (!state->has_sent_bulk)
        size_first_window(congestion, &view);
    if (feedback->round_trip_ns)
        learn_of_stalls(congestion, &view);
    view.target_ns += state->stall_ns;
    if (state->rival_since_ns) {
        compete(congestion, &view);
    } else {
        follow_delay(congestion, &view);
        if (feedback->round_trip_ns)
            watch_for_rival(congestion, &view);
    }
    if (feedback->marked_packets)
        follow_marks(congestion, feedback);
    congestion->window_bytes =
        clamp_double(congestion->window_bytes, LEAST_WINDOW_PACKETS * congestion->packet_bytes,
                     MOST_WINDOW_BYTES);
}

const struct congestion_algorithm CONGESTION_ALGORITHM_DELAY = {start, on_feedback, NULL};
