#include "overlay/measure/scout.h"

#include <stdlib.h>

/* The direct route has the first place for good. */
enum { DIRECT = 0, MOST_REPLACED_AT_ONCE = 4 };

/* A loss on a chosen route raises an alert, during which evidence gathers quickly. */
static const uint64_t ALERT_INTERVAL_NS = SECOND * MAX_CANDIDATES / SCOUT_PROBES_PER_SECOND;
static const uint64_t CHOSEN_INTERVAL_NS = 40 * MILLISECOND;
static const uint64_t STANDBY_INTERVAL_NS = 200 * MILLISECOND;
static const uint64_t ALERT_NS = 2 * SECOND;

static const uint64_t REVIEW_INTERVAL_NS = 100 * MILLISECOND;
static const uint64_t RECRUIT_INTERVAL_NS = SECOND;
static const uint64_t FIRST_CHOICE_AFTER_NS = 300 * MILLISECOND;
static const uint64_t SHORTEST_TRIAL_NS = 5 * SECOND, SHORTEST_SILENT_TRIAL_NS = SECOND;

static void begin_trial(struct scout *scout, size_t place, const struct route *route,
                        uint64_t now_ns)
{
    scout->choice.candidates[place] =
        (struct candidate){.present = true, .route = *route, .reading.quality = QUALITY_DEAD};
    scout->trials[place] = (struct trial){.begun_ns = now_ns};
    gauge_init(&scout->trials[place].gauge, &scout->seed);
}

struct scout *scout_new(const struct address *destination, uint64_t seed)
{
    struct scout *scout = calloc(1, sizeof *scout);
    if (!scout)
        return NULL;
    scout->destination = *destination;
    scout->seed = seed;
    atlas_init(&scout->atlas, scramble(seed));
    begin_trial(scout, DIRECT, &(struct route){0}, 0);
    return scout;
}

void scout_set_nodes(struct scout *scout, const struct node_list *list)
{
    atlas_set_nodes(&scout->atlas, list, &scout->destination);
    for (size_t place = 0; place < MAX_CANDIDATES; place++)
        if (!atlas_lists_all_of(&scout->atlas, &scout->choice.candidates[place].route))
            scout->choice.candidates[place] = (struct candidate){0};
}

static bool is_on_trial(const struct scout *scout, const struct route *route)
{
    for (size_t place = 0; place < MAX_CANDIDATES; place++)
        if (scout->choice.candidates[place].present &&
            route_equals(&scout->choice.candidates[place].route, route))
            return true;
    return false;
}

/* An empty place, or that of the worst route which has had its chance; otherwise DIRECT. The best
 * of the spare routes stay, since the places on trial at once are few. */
static size_t find_room(const struct scout *scout, uint64_t now_ns)
{
    size_t worst = DIRECT, on_trial = 0;
    uint64_t worst_ns = 0;
    for (size_t place = DIRECT + 1; place < MAX_CANDIDATES; place++) {
        const struct candidate *candidate = &scout->choice.candidates[place];
        if (!candidate->present)
            return place;
        uint64_t cost_ns = candidate_worst_cost_ns(candidate);
        uint64_t age_ns = now_ns - scout->trials[place].begun_ns;
        if (age_ns < (cost_ns == NEVER ? SHORTEST_SILENT_TRIAL_NS : SHORTEST_TRIAL_NS)) {
            on_trial++;
        } else if (!candidate->chosen && cost_ns > worst_ns) {
            worst = place;
            worst_ns = cost_ns;
        }
    }
    return worst_ns == NEVER || on_trial < MOST_REPLACED_AT_ONCE ? worst : DIRECT;
}

static void recruit(struct scout *scout, uint64_t now_ns)
{
    size_t place = find_room(scout, now_ns);
    if (place == DIRECT)
        return;
    struct proposal proposals[MAX_PROPOSALS];
    size_t count = atlas_propose(&scout->atlas, proposals);
    for (size_t index = 0; index < count && place != DIRECT; index++) {
        struct route route = atlas_take(&scout->atlas, &proposals[index], now_ns);
        if (!is_on_trial(scout, &route)) {
            begin_trial(scout, place, &route, now_ns);
            place = find_room(scout, now_ns);
        }
    }
}

static void publish(struct scout *scout)
{
    struct route_list routes;
    choice_list(&scout->choice, &routes);
    bool same = routes.count == scout->routes.count;
    for (size_t index = 0; same && index < routes.count; index++)
        same = route_equals(&routes.routes[index], &scout->routes.routes[index]);
    if (same)
        return;
    scout->routes = routes;
    scout->changes++;
}

static void review(struct scout *scout, uint64_t now_ns)
{
    for (size_t place = 0; place < MAX_CANDIDATES; place++) {
        struct candidate *candidate = &scout->choice.candidates[place];
        if (!candidate->present)
            continue;
        candidate->reading = gauge_read(&scout->trials[place].gauge, now_ns);
        if (candidate->chosen && candidate->reading.lost)
            scout->alert_until_ns =
                max_u64(scout->alert_until_ns, candidate->reading.last_loss_ns + ALERT_NS);
    }
    if (scout->first_answer_ns && now_ns >= scout->first_answer_ns + FIRST_CHOICE_AFTER_NS) {
        choice_update(&scout->choice, now_ns);
        publish(scout);
    }
    if (now_ns >= scout->recruit_due_ns) {
        recruit(scout, now_ns);
        scout->recruit_due_ns = now_ns + (scout->routes.count ? RECRUIT_INTERVAL_NS : 0);
    }
}

static uint64_t probe_interval_ns(const struct scout *scout, size_t place, uint64_t now_ns)
{
    if (now_ns < scout->alert_until_ns)
        return ALERT_INTERVAL_NS;
    bool is_new = scout->trials[place].gauge.sent < SAMPLES_TO_JOIN;
    return is_new || scout->choice.candidates[place].chosen ? CHOSEN_INTERVAL_NS
                                                            : STANDBY_INTERVAL_NS;
}

uint64_t scout_tick(struct scout *scout, uint64_t now_ns, const struct probe_sink *sink)
{
    if (now_ns >= scout->review_due_ns) {
        review(scout, now_ns);
        scout->review_due_ns = now_ns + REVIEW_INTERVAL_NS;
    }
    uint64_t due_ns = min_u64(scout->review_due_ns, atlas_tick(&scout->atlas, now_ns, sink));
    for (size_t place = 0; place < MAX_CANDIDATES; place++) {
        const struct candidate *candidate = &scout->choice.candidates[place];
        struct trial *trial = &scout->trials[place];
        if (!candidate->present)
            continue;
        uint64_t interval_ns = probe_interval_ns(scout, place, now_ns);
        if (now_ns >= trial->probed_ns + interval_ns) {
            trial->probed_ns = now_ns;
            sink->send(sink->context, &(struct probe){.id = gauge_send(&trial->gauge, now_ns),
                                                      .route = candidate->route,
                                                      .destination = scout->destination});
        }
        due_ns = min_u64(due_ns, trial->probed_ns + interval_ns);
    }
    return due_ns;
}

void scout_take_answer(struct scout *scout, const struct answer *answer, uint64_t now_ns)
{
    for (size_t place = 0; place < MAX_CANDIDATES; place++) {
        struct gauge *gauge = &scout->trials[place].gauge;
        if (!gauge_knows(gauge, answer->id))
            continue;
        if (answer->kind == ANSWER_WRONG_KEY)
            scout->has_wrong_key = true;
        if (answer->kind == ANSWER_GREETING && gauge_answer(gauge, answer->id, now_ns)) {
            scout->has_wrong_key = false;
            scout->first_answer_ns = scout->first_answer_ns ? scout->first_answer_ns : now_ns;
        }
        return;
    }
    atlas_take_answer(&scout->atlas, answer, now_ns);
}
