/* Spreads a tenant's allowed rate over its connections. Each gets an even part, scaled down by the
 * tenant's debt or up by what it has left unused. Since no debt is forgiven, the total comes out
 * right however unevenly the connections use their parts. */
#include "transport/connection.h"

/* A debt of this much time and these packets for each connection cuts the pace to a quarter. Less
 * would correct more quickly than the senders hear of it. */
static const double SCALE_PERIODS = 0.5;
static const double SCALE_PACKETS = 8;

/* A census lasts a period, and until the mean connection has been seen this often. */
enum { CHARGES_FOR_EACH_COUNTED = 8 };

static double connection_count(const struct meter *meter)
{
    return (double)max_u64(max_u64(meter->connections, meter->counted), 1);
}

static void count(struct meter *meter, uint16_t *counted_in, uint64_t now_ns, uint64_t period_ns)
{
    if (++meter->charges > CHARGES_FOR_EACH_COUNTED * meter->counted &&
        now_ns - meter->census_ns > period_ns) {
        meter->connections = meter->counted;
        meter->counted = 0;
        meter->charges = 0;
        meter->census_ns = now_ns;
        meter->census++;
    }
    meter->counted += *counted_in != meter->census;
    *counted_in = meter->census;
}

static double scale_bytes(const struct connection *connection, const struct meter *meter,
                          uint64_t period_ns)
{
    return meter->allowed_rate * SCALE_PERIODS * (double)period_ns +
           connection_count(meter) * SCALE_PACKETS * connection->paths.proven_bytes;
}

void pace_settle(struct meter *meter, uint64_t now_ns)
{
    double earned_bytes = meter->allowed_rate * (double)(now_ns - meter->charged_ns);
    meter->debt_bytes = meter->allowed_rate > 0 ? meter->debt_bytes - earned_bytes : 0;
    meter->charged_ns = now_ns;
}

/* A power of two from the square root of `value`, which is at least 1, up to twice that. */
static double rough_root(double value)
{
    return (double)bit((65 - (uint64_t)__builtin_clzll((uint64_t)value)) / 2);
}

void pace_charge(struct connection *connection, enum direction direction, uint64_t bytes,
                 bool has_more)
{
    struct share *share = connection->member.share;
    struct meter *meter = &share->meters[direction];
    uint64_t now_ns = connection_now_ns(connection);
    uint64_t period_ns = division_note(connection, direction, bytes, has_more);
    count(meter, &connection->member.census[direction], now_ns, period_ns);
    pace_settle(meter, now_ns);
    if (meter->allowed_rate <= 0)
        return;
    /* Enough stays unused for one connection to take the whole rate, and no more. */
    double most_unused_bytes =
        rough_root(connection_count(meter)) * scale_bytes(connection, meter, period_ns);
    meter->debt_bytes = max_double(meter->debt_bytes, -most_unused_bytes) + (double)bytes;
}

double pace_of(const struct connection *connection, enum direction direction)
{
    const struct meter *meter = &connection->member.share->meters[direction];
    if (meter->allowed_rate <= 0)
        return 0;
    uint64_t period_ns = division_period_ns(connection->transport, direction);
    double debt = meter->debt_bytes / scale_bytes(connection, meter, period_ns);
    double factor = debt > 0 ? 1 / ((1 + debt) * (1 + debt)) : (1 - debt) * (1 - debt);
    return meter->allowed_rate * min_double(factor / connection_count(meter), 2);
}
