/* Divides a bottleneck among tenants by weight, without knowing where it is or what it carries.
 *
 * Each period, what the tenants have lately moved is dealt out again with a little more. Each
 * is allowed its weight times one level, and extra while it lags behind the others. The little more
 * grows until the level holds nobody, or until a tenant is deprived: it has more to send, lags, and
 * does not use its allowance.
 *
 * Either the others crowd that tenant out, or it is slow for a reason of its own, and only a trial
 * tells which. The level falls by steps. If the total holds up, the tenant is taking what the
 * others give. If the total falls too, the level goes back, and for a while the tenant is taken to
 * be content with the rate that it reached. */
#include "transport/connection.h"

#include <float.h>

/* A period is long enough for windows to adapt, and for its bytes to give a steady rate. */
static const double PERIOD_JITTERS = 100;
static const double PERIOD_ROUND_TRIPS = 16;
static const double RATE_BASED_SLOWNESS = 32; /* DCQCN and TIMELY rise by tiny steps */
static const uint64_t LEAST_PERIOD_BYTES = 256 * KIBIBYTE;
static const uint64_t PERIOD_BYTES_FOR_EACH_CONNECTION = 32 * KIBIBYTE;
static const uint64_t LONGEST_PERIOD_NS = SECOND;
static const double ROUND_TRIP_MEMORY_BYTES = MEBIBYTE;

/* A period in which some process stood still must not lower what is dealt out in the next ones. */
static const double CAPACITY_RISE = 1.0 / 2;
static const double CAPACITY_FALL = 1.0 / 32;

static const double FIRST_GROWTH = 1.0 / 32;
static const double MOST_GROWTH = 4;
static const double TOLERANCE = 0.1;   /* the part of its due that a tenant may miss by chance */
static const double HELD_ABOVE = 0.75; /* of its due */
static const double MOST_STEP_OF_TOTAL = 1.0 / 8;
static const double MOST_STEP_OF_LEVEL = 0.5;

static const double DEEP_TRIAL_OF_TOTAL = 0.2;
static const double MOST_WASTED = 0.75; /* of what the held tenants gave */

/* A lag is made up at a rate that would clear it in this many periods, and kept for this many. */
static const double CATCH_UP_PERIODS = 16;
static const double MOST_LAG_PERIODS = 32;

enum {
    PAUSE_PERIODS = 2, /* that leave a tenant its place */
    DEEP_TRIAL_PERIODS = 3,
    LONGEST_TRIAL_PERIODS = 8,
    MOST_CONTENT_PERIODS = 64,
};

/* What one period showed. A level is a rate for each unit of weight. */
struct survey {
    double elapsed_ns;
    double total_rate;
    double top_level;      /* the most that a tenant used, apart from catching up */
    double contested_rate; /* of the tenants that could use a whole share */
    double contested_weight;
    bool contest_is_unfair; /* one of them is deprived */
    double held_rate;       /* of those among them that a lower level would slow */
    double shortfall_rate;  /* of the deprived */
};

static struct meter *meter_at(struct list *link)
{
    return CONTAINER_OF(link, struct meter, link);
}

/* The tenant's weight, with the extra for catching up. */
static double claim_of(const struct meter *meter)
{
    return meter->share->weight * (1 + meter->lag_periods / CATCH_UP_PERIODS);
}

static bool is_hungry(const struct division *division, const struct meter *meter)
{
    return division->period < meter->hungry_until_period;
}

static void note_idleness(struct meter *meter, uint64_t now_ns)
{
    meter->idle_ns += meter->has_more ? 0 : now_ns - meter->noted_ns;
    meter->noted_ns = now_ns;
}

static void measure(struct division *division, struct meter *meter, struct survey *survey)
{
    note_idleness(meter, division->noted_ns);
    if ((double)meter->idle_ns > survey->elapsed_ns / 2)
        meter->hungry_until_period = 0;
    else if (meter->period_bytes)
        meter->hungry_until_period = division->period + 1 + PAUSE_PERIODS;
    meter->used_rate = (double)meter->period_bytes / survey->elapsed_ns;
    meter->usual_rate += (meter->used_rate - meter->usual_rate) / 2;
    meter->content_rate = max_double(meter->content_rate, meter->usual_rate);
    meter->period_bytes = 0;
    meter->idle_ns = 0;
    division->connections += meter->connections;
    survey->total_rate += meter->used_rate;
    survey->top_level = max_double(survey->top_level, meter->used_rate / claim_of(meter));
}

/* Lags count from the best-served tenant, in what the top level has lately moved in a period. */
static void update_lags(struct division *division, const struct survey *survey)
{
    double old_bytes = division->lag_unit_bytes;
    double new_bytes = survey->top_level * survey->elapsed_ns;
    division->lag_unit_bytes = old_bytes > 0 ? old_bytes + (new_bytes - old_bytes) / 4 : new_bytes;
    double least_periods = DBL_MAX;
    LIST_FOR_EACH (link, &division->meters) {
        struct meter *meter = meter_at(link);
        double whole_rate = survey->top_level * meter->share->weight;
        double due_rate = rate_capped(whole_rate, meter->share->limit_rate);
        double missed_bytes =
            (due_rate - meter->used_rate) / meter->share->weight * survey->elapsed_ns;
        meter->lag_periods =
            (meter->lag_periods * old_bytes + missed_bytes) / division->lag_unit_bytes;
        /* A tenant that its limit holds is no measure for the others. */
        if (due_rate >= whole_rate)
            least_periods = min_double(least_periods, meter->lag_periods);
    }
    LIST_FOR_EACH (link, &division->meters) {
        struct meter *meter = meter_at(link);
        double lag_periods = meter->lag_periods - (least_periods < DBL_MAX ? least_periods : 0);
        meter->lag_periods =
            is_hungry(division, meter) ? clamp_double(lag_periods, 0, MOST_LAG_PERIODS) : 0;
    }
}

/* The most that the tenant is thought able to use. */
static double demand_of(const struct division *division, const struct meter *meter)
{
    if (!is_hungry(division, meter))
        return 0;
    bool is_content = division->period < meter->content_until_period;
    return rate_capped(is_content ? meter->content_rate : DBL_MAX, meter->share->limit_rate);
}

static void judge(const struct division *division, struct meter *meter, struct survey *survey)
{
    double due_rate = survey->top_level * claim_of(meter);
    /* Whatever a trial said, a tenant that can move its whole share is not slow. */
    if (meter->used_rate >= survey->top_level * meter->share->weight)
        meter->content_periods = meter->content_until_period = 0;
    double demand_rate = demand_of(division, meter);
    double shortfall_rate =
        min_double(due_rate - meter->used_rate, demand_rate - meter->usual_rate);
    bool is_deprived =
        meter->lag_periods > 1 && shortfall_rate > TOLERANCE * min_double(due_rate, demand_rate);
    if (is_deprived) {
        meter->deprived_period = division->period;
        survey->shortfall_rate += shortfall_rate;
    }
    if (max_double(demand_rate, meter->used_rate) < (1 - TOLERANCE) * due_rate)
        return;
    survey->contest_is_unfair |= is_deprived;
    survey->contested_rate += meter->used_rate;
    survey->contested_weight += claim_of(meter);
    survey->held_rate += meter->used_rate >= HELD_ABOVE * due_rate ? meter->used_rate : 0;
}

/* Each failure in a row doubles the wait for the next trial, since trials cost the others. */
static void give_verdict(struct division *division, bool failed)
{
    LIST_FOR_EACH (link, &division->meters) {
        struct meter *meter = meter_at(link);
        if (failed && meter->deprived_period + 1 >= division->period) {
            meter->content_periods = clamp_u64(2 * meter->content_periods, 1, MOST_CONTENT_PERIODS);
            meter->content_until_period = division->period + 1 + meter->content_periods;
            meter->content_rate = meter->usual_rate;
        } else if (!failed && meter->deprived_period >= division->trial.first_period &&
                   division->period >= meter->content_until_period) {
            meter->content_periods /= 2;
        }
    }
}

/* Ends the trial if it has run its course. Returns whether it has, and failed. */
static bool trial_fails(struct division *division, const struct survey *survey)
{
    struct trial *trial = &division->trial;
    trial->running &= division->level > 0;
    if (!trial->running)
        return false;
    double given_rate = trial->held_rate * (1 - division->level / trial->level);
    bool is_deep = given_rate >= DEEP_TRIAL_OF_TOTAL * trial->total_rate;
    trial->running = division->period - trial->first_period <
                     (is_deep ? DEEP_TRIAL_PERIODS : LONGEST_TRIAL_PERIODS);
    if (trial->running || given_rate < FIRST_GROWTH * trial->total_rate)
        return false;
    bool failed = trial->total_rate - survey->total_rate > MOST_WASTED * given_rate;
    give_verdict(division, failed);
    return failed;
}

/* Deals out what the bottleneck has lately carried, less what those who want little are using. */
static double even_level(const struct division *division, const struct survey *survey)
{
    double spare_rate = max_double(division->capacity_rate - survey->total_rate, 0);
    return (survey->contested_rate + spare_rate) / survey->contested_weight;
}

static void lower_level(struct division *division, const struct survey *survey)
{
    if (!division->trial.running)
        division->trial = (struct trial){true, division->period, survey->top_level,
                                         survey->total_rate, survey->held_rate};
    double step_rate = min_double(MOST_STEP_OF_TOTAL * survey->total_rate, survey->shortfall_rate);
    division->level =
        survey->top_level * (1 - min_double(step_rate / survey->held_rate, MOST_STEP_OF_LEVEL));
    /* Below that, a deprived tenant would be held too. */
    if (survey->contest_is_unfair)
        division->level = max_double(division->level, even_level(division, survey));
    division->growth = FIRST_GROWTH;
}

static void set_level(struct division *division, const struct survey *survey)
{
    if (trial_fails(division, survey)) {
        division->level = division->trial.level;
    } else if (survey->shortfall_rate > 0 && survey->held_rate > 0) {
        lower_level(division, survey);
    } else if (division->level > 0) {
        bool holds = division->growth <= MOST_GROWTH && survey->contested_weight > 0;
        division->level = holds ? even_level(division, survey) * (1 + division->growth) : 0;
        division->growth *= 2;
    }
}

static void allow(struct division *division, struct meter *meter)
{
    bool is_idle = meter->used_rate <= 0 && !is_hungry(division, meter);
    double share_rate = is_idle ? 0 : division->level * claim_of(meter);
    double limit_rate = meter->share->limit_rate;
    pace_settle(meter, division->noted_ns);
    meter->allowed_rate = share_rate > 0 ? rate_capped(share_rate, limit_rate) : limit_rate;
    /* What a tenant left of a loose allowance is no claim against one that is deprived. */
    if (share_rate > 0 && meter->allowed_rate >= share_rate && meter->lag_periods <= 0)
        meter->debt_bytes = max_double(meter->debt_bytes, 0);
    if (is_idle)
        list_remove(&meter->link);
}

/* Each tenant on the list has moved bytes lately, so this costs a constant for each charge. */
KEPT_APART static void end_period(struct division *division)
{
    struct survey survey = {.elapsed_ns = (double)(division->noted_ns - division->period_start_ns)};
    division->connections = 0;
    LIST_FOR_EACH (link, &division->meters)
        measure(division, meter_at(link), &survey);
    /* All of the period's bytes may have left with a tenant that was retired. */
    if (survey.total_rate > 0) {
        double change_rate = survey.total_rate - division->capacity_rate;
        division->capacity_rate += change_rate * (change_rate > 0 ? CAPACITY_RISE : CAPACITY_FALL);
        update_lags(division, &survey);
        LIST_FOR_EACH (link, &division->meters)
            judge(division, meter_at(link), &survey);
        set_level(division, &survey);
    }
    LIST_FOR_EACH (link, &division->meters)
        allow(division, meter_at(link));
    division->period++;
    division->period_start_ns = division->noted_ns;
    division->period_bytes = 0;
}

uint64_t division_period_ns(const struct transport *transport, enum direction direction)
{
    const struct config *config = transport->config;
    double period_ns =
        max_double(PERIOD_JITTERS * (double)config->jitter_ns,
                   PERIOD_ROUND_TRIPS * transport->shares.divisions[direction].round_trip_ns);
    if (config->congestion != CONGESTION_DELAY)
        period_ns *= RATE_BASED_SLOWNESS;
    return min_u64((uint64_t)period_ns, LONGEST_PERIOD_NS);
}

static void pass_time(struct division *division, uint64_t now_ns, uint64_t period_ns)
{
    /* A long silence, whether we stood still or nobody had anything, says nothing of rates. */
    uint64_t longest_gap_ns =
        max_u64(period_ns, division->noted_ns - division->period_start_ns) / 2;
    division->period_start_ns += excess(now_ns - division->noted_ns, longest_gap_ns);
    division->noted_ns = now_ns;
    uint64_t least_bytes =
        max_u64(LEAST_PERIOD_BYTES, division->connections * PERIOD_BYTES_FOR_EACH_CONNECTION);
    if (now_ns - division->period_start_ns >=
        (division->period_bytes < least_bytes ? LONGEST_PERIOD_NS : period_ns))
        end_period(division);
}

uint64_t division_note(struct connection *connection, enum direction direction, uint64_t bytes,
                       bool has_more)
{
    struct transport *transport = connection->transport;
    struct division *division = &transport->shares.divisions[direction];
    struct meter *meter = &connection->member.share->meters[direction];
    uint64_t period_ns = division_period_ns(transport, direction);
    pass_time(division, transport->now_ns, period_ns);
    if (!list_is_linked(&meter->link))
        list_append(&division->meters, &meter->link);
    note_idleness(meter, transport->now_ns);
    meter->has_more = has_more;
    meter->period_bytes += bytes;
    division->period_bytes += bytes;
    division->round_trip_ns += ((double)connection->round_trip.least_ns - division->round_trip_ns) *
                               ((double)bytes / ROUND_TRIP_MEMORY_BYTES);
    return period_ns;
}
