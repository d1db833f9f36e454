/* Finds the routes to one destination. It measures a few whole routes at a time, lets the atlas
 * replace the worst of them, and has the choice pick among them. It does no I/O, and reads no
 * clock.
 */
#pragma once

#include "overlay/measure/atlas.h"
#include "overlay/measure/choice.h"

enum { SCOUT_PROBES_PER_SECOND = 50 * MAX_CANDIDATES };

struct scout {
    struct address destination;
    struct route_list routes; /* the outcome; empty until a route has answered */
    uint64_t changes;         /* of `routes` */
    bool has_wrong_key;       /* the destination's latest answer said so */

    struct choice choice;
    struct trial {
        struct gauge gauge;
        uint64_t begun_ns, probed_ns;
    } trials[MAX_CANDIDATES]; /* one for each of the choice's candidates */
    uint64_t seed;
    uint64_t first_answer_ns, alert_until_ns;
    uint64_t review_due_ns, recruit_due_ns;
    struct atlas atlas;
};

/* `seed` must be hard to guess. Returns NULL without memory; free() releases it. */
struct scout *scout_new(const struct address *destination, uint64_t seed);
void scout_set_nodes(struct scout *scout, const struct node_list *list);

/* Returns when to call again. */
uint64_t scout_tick(struct scout *scout, uint64_t now_ns, const struct probe_sink *sink);
void scout_take_answer(struct scout *scout, const struct answer *answer, uint64_t now_ns);
