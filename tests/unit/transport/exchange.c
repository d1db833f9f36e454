#include "transport/exchange.h"

#include "testing.h"

/* One message of each form: whole, in pieces, unexpected, and pulled. */
static const size_t LENGTHS[MESSAGES] = {0, 40, 3000, 2500, SLEET_MAX_EAGER_BYTES + 3000};
enum { UNEXPECTED = 3 };

static uint8_t payload[SLEET_MAX_EAGER_BYTES + 3000];
static uint8_t *buffers[MESSAGES];
struct packet recorded[MOST_PACKETS];
struct side_setup exchange_setup;

struct pair *run_up_to(size_t index)
{
    struct pair *pair = pair_open_with(exchange_setup, exchange_setup);
    if (!payload[0])
        draw_bytes(&(uint64_t){1}, payload, sizeof payload);
    for (size_t message = MESSAGES; message--;) {
        free(buffers[message]);
        buffers[message] = calloc(max_u64(LENGTHS[message], 1), 1);
        if (message != UNEXPECTED)
            pair_receive(pair, buffers[message], LENGTHS[message], message);
        pair_send(pair, payload, LENGTHS[message], message,
                  message % 2 ? SLEET_ORDERED | SLEET_DATA : 0);
    }
    pair_collect(pair);
    while ((pair->delivered < index || pair->delivered == pair->sent) &&
           pair_step(pair, 20 * MILLISECOND))
        continue;
    return pair;
}

void run_to_the_end(struct pair *pair)
{
    pair_run(pair);
    pair_receive(pair, buffers[UNEXPECTED], LENGTHS[UNEXPECTED], UNEXPECTED);
    pair_run(pair);
}

void finish_intact(struct pair *pair)
{
    run_to_the_end(pair);
    for (enum side side = CLIENT; side <= SERVER; side++) {
        size_t failures;
        assert_int_equal(pair_take_completions(pair, side, &failures), MESSAGES);
        assert_int_equal(failures, 0);
        assert_int_equal(pair->engines[side].counters.connections_opened, 1);
    }
    for (size_t message = 0; message < MESSAGES; message++)
        assert_memory_equal(buffers[message], payload, LENGTHS[message]);
    pair_close(pair);
}

size_t record_exchange(void)
{
    struct pair *pair = run_up_to(MOST_PACKETS);
    size_t count = pair->sent;
    assert_in_range(count, 50, MOST_PACKETS / 2);
    memcpy(recorded, pair->log, count * sizeof *recorded);
    finish_intact(pair);
    return count;
}

uint64_t drops(const struct counters *counters)
{
    return counters->dropped_malformed + counters->dropped_corrupt + counters->dropped_stale +
           counters->dropped_duplicate + counters->dropped_no_room + counters->dropped_forged;
}

void assert_dropped(struct pair *pair, const struct packet *packet, size_t counter_offset)
{
    const struct counters *counters = &pair->engines[packet->to].counters;
    const uint64_t *counter = (const void *)((const char *)counters + counter_offset);
    uint64_t before = *counter;
    uint64_t drops_before = drops(counters);
    pair_inject(pair, packet);
    assert_int_equal(*counter, before + 1);
    assert_int_equal(drops(counters), drops_before + 1);
}

struct packet intercept(struct pair *pair)
{
    REQUIRE(pair->delivered < pair->sent);
    return pair->log[pair->delivered++];
}

bool has_frames(const struct packet *packet)
{
    return packet->bytes[0] & PACKET_FRAMES;
}
