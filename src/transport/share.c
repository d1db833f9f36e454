/* A tenant's share, and the connections that belong to it. */
#include "transport/connection.h"

void shares_init(struct shares *shares)
{
    for (size_t traffic_class = 0; traffic_class < CLASS_COUNT; traffic_class++)
        list_init(&shares->ready[traffic_class]);
    for (size_t direction = 0; direction < DIRECTION_COUNT; direction++)
        list_init(&shares->divisions[direction].meters);
    share_init(&shares->keyless);
}

void share_init(struct share *share)
{
    *share = (struct share){.weight = 1};
    for (size_t direction = 0; direction < DIRECTION_COUNT; direction++) {
        list_init(&share->meters[direction].link);
        share->meters[direction].census = 1;
        share->meters[direction].share = share;
    }
}

void share_set(struct shares *shares, struct share *share, uint32_t weight,
               uint64_t limit_bits_per_second)
{
    if (share->backlogged_count)
        shares->backlogged_weight += (uint64_t)weight - share->weight;
    share->weight = weight;
    share->limit_rate = (double)limit_bits_per_second / 8 / SECOND;
    for (size_t direction = 0; direction < DIRECTION_COUNT; direction++)
        share->meters[direction].allowed_rate = share->limit_rate;
    shares->metering |= limit_bits_per_second != 0;
}

void share_retire(struct shares *shares, struct share *share)
{
    for (size_t direction = 0; direction < DIRECTION_COUNT; direction++)
        list_remove(&share->meters[direction].link);
    if (shares->sole == share)
        shares->sole = NULL;
}

void share_join(struct connection *connection, struct share *share, uint64_t asked_class)
{
    struct shares *shares = &connection->transport->shares;
    if (share)
        connection->member.share = share;
    if (asked_class != CLASS_DEFAULT && asked_class < CLASS_COUNT)
        connection->member.traffic_class = (uint8_t)asked_class;
    shares->metering |= shares->sole && shares->sole != connection->member.share;
    shares->sole = connection->member.share;
}

/* A sender that obeys is never this far in debt, apart from its first window. */
static const double MOST_DEBT_NS = 250.0 * MILLISECOND;

bool share_refuses(struct connection *connection)
{
    const struct meter *meter = &connection->member.share->meters[INBOUND];
    double since_ns = (double)(connection_now_ns(connection) - meter->charged_ns);
    return meter->allowed_rate > 0 &&
           meter->debt_bytes > meter->allowed_rate * (MOST_DEBT_NS + since_ns) +
                                   (double)connection->transport->local.receive_room_bytes;
}
