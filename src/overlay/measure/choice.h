/* Which of the measured routes carry the traffic. It does no I/O, and reads no clock.
 *
 * Three things keep it from flapping. A route joins when it is nearly as good as the best, but
 * leaves only when it is far worse, by more than chance explains. Either state of affairs must last
 * a while. And a route that has left is barred for a time, which doubles whenever it leaves again.
 */
#pragma once

#include "overlay/measure/gauge.h"
#include "wire/route_list.h"

enum {
    MAX_CHOSEN = 3,
    MAX_CANDIDATES = 12,
    MAX_BARS = 32,
    SAMPLES_TO_JOIN = 32,
};

struct candidate {
    bool present, chosen;
    struct route route;
    struct reading reading;
    uint64_t turning_ns; /* since when it has deserved to join or to leave; 0 if it does not */
};

struct bar {
    struct route route;
    uint64_t until_ns, length_ns;
};

/* All zeros is a choice with no candidates. The caller fills those in, and keeps them up. */
struct choice {
    struct candidate candidates[MAX_CANDIDATES];
    struct bar bars[MAX_BARS];
};

/* While no route works, those that were chosen stay. */
void choice_update(struct choice *choice, uint64_t now_ns);

void choice_list(const struct choice *choice, struct route_list *list);

/* The cost if the route's probes have been lucky, which is high until there are many. */
uint64_t candidate_worst_cost_ns(const struct candidate *candidate);
