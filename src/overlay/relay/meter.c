/* The function `meter`: counts each direction, and may hold each to a rate. */
#include "base/quantity.h"
#include "overlay/relay/function.h"
#include "overlay/relay/policer.h"
#include "sleet/tenant.h"

enum { PACKETS, BYTES, REPLY_PACKETS, REPLY_BYTES, DROPPED_OVER_RATE };

struct meter {
    uint64_t bits_per_second;
    struct policer directions[2];
};

static const char *configure(void *state, const char *setting, const char *value)
{
    struct meter *meter = state;
    if (strcmp(setting, "rate-limit") != 0)
        return "a meter's settings are type, tenants and rate-limit";
    if (!quantity_parse_rate(value, &meter->bits_per_second) ||
        meter->bits_per_second < SLEET_MIN_RATE_LIMIT)
        return "rate-limit must be 100kbit or more, written like 200mbit or 2.5gbit";
    return NULL;
}

static bool process(void *state, const struct function_packet *packet, uint64_t *counters)
{
    struct meter *meter = state;
    bool is_reply = packet->route->retraced;
    if (!policer_admit_bytes(&meter->directions[is_reply], meter->bits_per_second, packet->length,
                             packet->now_ns)) {
        counters[DROPPED_OVER_RATE]++;
        return false;
    }
    counters[is_reply ? REPLY_PACKETS : PACKETS]++;
    counters[is_reply ? REPLY_BYTES : BYTES] += packet->length;
    return true;
}

const struct function_kind METER_FUNCTION = {
    .name = "meter",
    .state_bytes = sizeof(struct meter),
    .counters = {"packets", "bytes", "reply_packets", "reply_bytes", "dropped_over_rate"},
    .configure = configure,
    .process = process,
};
