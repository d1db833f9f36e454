#include "overlay/measure/gauge.h"

#include <stdlib.h>

enum { DELAY_SAMPLES = 32, LOSSES_OF_THE_DEAD = 8 };

static const uint64_t FIRST_PATIENCE_NS = SECOND;
static const uint64_t LEAST_PATIENCE_NS = 100 * MILLISECOND;

void gauge_init(struct gauge *gauge, uint64_t *seed)
{
    *gauge = (struct gauge){.first_id = scramble(++*seed), .least_ns = NEVER};
}

uint64_t gauge_send(struct gauge *gauge, uint64_t now_ns)
{
    gauge->samples[gauge->sent % GAUGE_WINDOW] = (struct gauge_sample){now_ns, NEVER};
    return gauge->first_id + gauge->sent++;
}

bool gauge_knows(const struct gauge *gauge, uint64_t id)
{
    uint64_t number = id - gauge->first_id;
    return number < gauge->sent && gauge->sent - number <= GAUGE_WINDOW;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return max_u64(a, b) - min_u64(a, b);
}

bool gauge_answer(struct gauge *gauge, uint64_t id, uint64_t now_ns)
{
    struct gauge_sample *sample = &gauge->samples[(id - gauge->first_id) % GAUGE_WINDOW];
    if (!gauge_knows(gauge, id) || sample->delay_ns != NEVER)
        return false;
    uint64_t delay_ns = sample->delay_ns = excess(now_ns, sample->sent_ns);
    if (gauge->answered++)
        gauge->change_sum_ns += distance(delay_ns, gauge->last_ns);
    gauge->last_ns = delay_ns;
    gauge->least_ns = min_u64(gauge->least_ns, delay_ns);
    gauge->most_ns = max_u64(gauge->most_ns, delay_ns);
    gauge->delay_sum_ns += delay_ns;
    return true;
}

static int compare_times(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static void read_delays(struct reading *reading, uint64_t *delays_ns, size_t count)
{
    uint64_t change_sum_ns = 0;
    for (size_t index = 1; index < count; index++)
        change_sum_ns += distance(delays_ns[index], delays_ns[index - 1]);
    qsort(delays_ns, count, sizeof *delays_ns, compare_times);
    reading->floor_ns = delays_ns[0];
    reading->quality.delay_ns = delays_ns[count / 2];
    reading->quality.jitter_ns = change_sum_ns / max_u64(count - 1, 1);
}

struct reading gauge_read(const struct gauge *gauge, uint64_t now_ns)
{
    uint64_t patience_ns =
        gauge->answered ? LEAST_PATIENCE_NS + 2 * gauge->last_ns : FIRST_PATIENCE_NS;
    struct reading reading = {.quality = QUALITY_DEAD};
    uint64_t delays_ns[DELAY_SAMPLES];
    size_t count = 0;
    unsigned latest_losses = 0;
    for (uint64_t number = gauge->sent; number-- > excess(gauge->sent, GAUGE_WINDOW);) {
        const struct gauge_sample *sample = &gauge->samples[number % GAUGE_WINDOW];
        bool answered = sample->delay_ns != NEVER;
        if (!answered && excess(now_ns, sample->sent_ns) < patience_ns) {
            reading.pending++;
            continue;
        }
        reading.settled++;
        if (!answered) {
            reading.lost++;
            reading.lately_lost += reading.settled <= GAUGE_SHORT_WINDOW;
            reading.last_loss_ns = max_u64(reading.last_loss_ns, sample->sent_ns);
            latest_losses += count == 0;
        } else if (count < DELAY_SAMPLES) {
            delays_ns[count++] = sample->delay_ns;
        }
    }
    if (count && latest_losses < LOSSES_OF_THE_DEAD) {
        read_delays(&reading, delays_ns, count);
        reading.quality.loss = (double)reading.lost / reading.settled;
    }
    return reading;
}
