/* How an endpoint's traffic is shared out: its turns to send among classes, and its bytes among
 * tenants. docs/shares.md has the reasons.
 *
 * Rate limits and weights work through one lever, the pace: a rate that a connection's sender must
 * not exceed. We obey it when we send, and tell it to the peer with each acknowledgement. */
#pragma once

#include "base/config.h"
#include "base/list.h"

enum { CLASS_COUNT = CLASS_BULK + 1 };

enum direction { OUTBOUND, INBOUND, DIRECTION_COUNT };

/* One tenant's traffic in one direction. Rates are in bytes a nanosecond. */
struct meter {
    struct share *share;
    double allowed_rate; /* 0 for any */
    double debt_bytes;   /* moved beyond what that rate allowed; below zero, unused */
    uint64_t charged_ns;

    /* A census counts the connections that are moving bytes. */
    uint64_t census_ns;
    uint32_t connections; /* by the last one */
    uint32_t counted;     /* by this one, so far */
    uint32_t charges;
    uint16_t census;

    struct list link; /* in the division, while it is moving bytes */
    uint64_t period_bytes;
    uint64_t idle_ns; /* of this period: the time for which its senders had nothing more */
    uint64_t noted_ns;
    bool has_more;
    double used_rate;   /* in the last period */
    double usual_rate;  /* in the last few */
    double lag_periods; /* behind the best-served tenant */
    uint64_t hungry_until_period;
    uint64_t deprived_period; /* the last one */

    double content_rate; /* what it reached in the last trial that failed */
    uint64_t content_periods;
    uint64_t content_until_period;
};

struct share {
    uint32_t weight;
    uint32_t backlogged_count;
    double limit_rate; /* 0 for none */
    struct meter meters[DIRECTION_COUNT];
};

/* Where things stood before the level was lowered for a deprived tenant. */
struct trial {
    bool running;
    uint64_t first_period;
    double level;
    double total_rate;
    double held_rate;
};

/* The search, in one direction, for the rate that each unit of weight should get. */
struct division {
    struct list meters;
    uint64_t period;
    uint64_t period_start_ns;
    uint64_t noted_ns;
    uint64_t period_bytes;
    double round_trip_ns; /* typical of its traffic */
    uint64_t connections; /* that were moving bytes in the last period */
    double capacity_rate;
    double lag_unit_bytes;
    double level; /* that rate; 0 while nobody is held */
    double growth;
    struct trial trial;
};

struct shares {
    struct list ready[CLASS_COUNT]; /* connections that may have something to send */
    uint32_t turn;

    bool metering;            /* there is a limit, or a second tenant has connected */
    const struct share *sole; /* until then, the one that has */
    uint32_t backlogged_tenants;
    uint64_t backlogged_weight;
    struct share keyless;
    struct division divisions[DIRECTION_COUNT];
};

/* A connection's part in this. */
struct member {
    struct share *share;
    float own_pace;  /* in bytes a nanosecond; 0 for none */
    float told_pace; /* by the peer */
    uint16_t census[DIRECTION_COUNT];
    uint8_t traffic_class;
    bool tells_pace; /* from the first time on, so that the peer also hears when it ends */
    bool held;       /* it is a pace that the pacer waits for */
};

struct connection;
struct transport;

/* A cap of 0 is none. */
static inline double rate_capped(double rate, double cap)
{
    return cap > 0 ? min_double(rate, cap) : rate;
}

static inline bool shares_has_ready(const struct shares *shares)
{
    return !list_is_empty(&shares->ready[CLASS_DEFAULT]) ||
           !list_is_empty(&shares->ready[CLASS_LATENCY]) ||
           !list_is_empty(&shares->ready[CLASS_BULK]);
}

/* ---- share.c ---- */

void shares_init(struct shares *shares);

/* With a weight of 1 and no limit. It must not move afterwards. */
void share_init(struct share *share);

/* At any time. `weight` is at least 1; the limit is for each direction, and 0 means none. */
void share_set(struct shares *shares, struct share *share, uint32_t weight,
               uint64_t limit_bits_per_second);

/* Call it before freeing a share, once its connections have ended. */
void share_retire(struct shares *shares, struct share *share);

/* Call it as the connection opens. `share` is its tenant's, or NULL without one. `asked_class` is
 * what the caller's hello names; if that is the default or unknown, our own class stands. */
void share_join(struct connection *connection, struct share *share, uint64_t asked_class);

/* Whether the peer's tenant is so far beyond its pace that new pieces should be dropped. */
bool share_refuses(struct connection *connection);

/* ---- pace.c ---- */

/* Only while `metering`. */
void pace_charge(struct connection *connection, enum direction direction, uint64_t bytes,
                 bool has_more);

/* Takes off the debt what has been earned since the last time. */
void pace_settle(struct meter *meter, uint64_t now_ns);

/* In bytes a nanosecond; 0 for none. */
double pace_of(const struct connection *connection, enum direction direction);

/* ---- division.c ---- */

uint64_t division_period_ns(const struct transport *transport, enum direction direction);

/* Counts bytes toward the period, and returns its length. */
uint64_t division_note(struct connection *connection, enum direction direction, uint64_t bytes,
                       bool has_more);

/* ---- flight_credit.c ---- */

/* The part of the receiver's room that this connection's peer may fill. */
uint32_t flight_credit_of(const struct connection *connection);
