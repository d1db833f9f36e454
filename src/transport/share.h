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
    uint64_t hungry_period; /* the last one in which a sender had more to send */
    double lag_bytes;       /* behind the best-served tenant, for each unit of weight */
};

struct share {
    uint32_t weight;
    uint32_t backlogged_count;
    double limit_rate; /* 0 for none */
    struct meter meters[DIRECTION_COUNT];
};

/* The search, in one direction, for the rate that each unit of weight should get. */
struct division {
    struct list meters;
    uint64_t period;
    uint64_t period_start_ns;
    uint64_t period_bytes;
    double round_trip_ns; /* typical of its traffic */
    double level;         /* that rate; 0 while nobody is held */
    double last_rate;     /* of all tenants, in the period before */
    double step_rate;     /* what the last change of level should have added to that */
    double growth;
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
    bool tells_pace;
};

struct connection;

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
