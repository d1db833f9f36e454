#include "overlay/measure/choice.h"

#include <math.h>

#define FOR_EACH_CANDIDATE(name, choice)                                                        \
    for (__auto_type name = (choice)->candidates; name < (choice)->candidates + MAX_CANDIDATES; \
         name++)

static const double JOIN_RATIO = 1.25, LEAVE_RATIO = 1.5;
static const double JOIN_MARGIN_NS = 2 * MILLISECOND, LEAVE_MARGIN_NS = 3 * MILLISECOND;
static const uint64_t JOIN_AFTER_NS = 2 * SECOND, LEAVE_AFTER_NS = 300 * MILLISECOND;
static const uint64_t SHORTEST_BAR_NS = 10 * SECOND, LONGEST_BAR_NS = 640 * SECOND;

/* The square root of a count of chance events has a standard deviation of a half. This is three. */
static const double ROOT_DOUBT = 1.5;

static bool is_alive(const struct candidate *candidate)
{
    return candidate->present && !quality_is_dead(&candidate->reading.quality);
}

static double doubted_loss(unsigned lost, unsigned settled, double doubt)
{
    double root = max_double(sqrt(lost) + doubt, 0);
    return min_double(root * root / settled, 0.99);
}

/* The short window shows a sudden loss sooner, and the long one a slight loss more surely. */
static uint64_t unqueued_cost_ns(const struct reading *reading, double doubt)
{
    double loss = max_double(doubted_loss(reading->lost, reading->settled, doubt),
                             doubted_loss(reading->lately_lost, GAUGE_SHORT_WINDOW, doubt));
    return quality_cost_ns(&(struct quality){.delay_ns = reading->floor_ns, .loss = loss});
}

uint64_t candidate_worst_cost_ns(const struct candidate *candidate)
{
    struct quality quality = candidate->reading.quality;
    if (is_alive(candidate))
        quality.loss =
            doubted_loss(candidate->reading.lost, candidate->reading.settled, ROOT_DOUBT);
    return quality_cost_ns(&quality);
}

static double cost_ns(const struct candidate *candidate)
{
    return (double)quality_cost_ns(&candidate->reading.quality);
}

/* A chosen route is judged by its least delay, or its own traffic's queue would drive it out. */
static bool is_outclassed(const struct candidate *chosen, const struct candidate *rival)
{
    if (!is_alive(chosen))
        return true;
    const struct reading *reading = &chosen->reading;
    return (double)unqueued_cost_ns(reading, 0) > LEAVE_RATIO * cost_ns(rival) + LEAVE_MARGIN_NS &&
           unqueued_cost_ns(reading, -ROOT_DOUBT) > candidate_worst_cost_ns(rival);
}

static bool is_barred(const struct choice *choice, const struct route *route, uint64_t now_ns)
{
    for (const struct bar *bar = choice->bars; bar < choice->bars + MAX_BARS; bar++)
        if (now_ns < bar->until_ns && route_equals(&bar->route, route))
            return true;
    return false;
}

static void bar_route(struct choice *choice, const struct route *route, uint64_t now_ns)
{
    struct bar *place = choice->bars;
    uint64_t length_ns = SHORTEST_BAR_NS;
    for (struct bar *bar = choice->bars; bar < choice->bars + MAX_BARS; bar++) {
        if (bar->length_ns && route_equals(&bar->route, route)) {
            place = bar;
            if (now_ns < bar->until_ns + LONGEST_BAR_NS)
                length_ns = min_u64(2 * bar->length_ns, LONGEST_BAR_NS);
            break;
        }
        if (bar->until_ns < place->until_ns)
            place = bar;
    }
    *place = (struct bar){*route, now_ns + length_ns, length_ns};
}

static bool has_lasted(struct candidate *candidate, bool holds, uint64_t time_ns, uint64_t now_ns)
{
    if (!holds || !candidate->turning_ns)
        candidate->turning_ns = holds ? now_ns : 0;
    return holds && now_ns - candidate->turning_ns >= time_ns;
}

static void turn(struct candidate *candidate)
{
    candidate->chosen = !candidate->chosen;
    candidate->turning_ns = 0;
}

/* A barred rival counts only against a dead route. */
static bool deserves_to_leave(const struct choice *choice, const struct candidate *chosen,
                              uint64_t now_ns)
{
    FOR_EACH_CANDIDATE(rival, choice)
    {
        if (rival != chosen && is_alive(rival) && is_outclassed(chosen, rival) &&
            (rival->chosen || !is_alive(chosen) || !is_barred(choice, &rival->route, now_ns)))
            return true;
    }
    return false;
}

static bool share_a_relay(const struct route *first, const struct route *second)
{
    for (size_t i = 0; i < first->count; i++)
        for (size_t j = 0; j < second->count; j++)
            if (address_equals(&first->segments[i], &second->segments[j]))
                return true;
    return false;
}

static bool deserves_to_join(const struct choice *choice, const struct candidate *newcomer,
                             uint64_t now_ns)
{
    size_t count = 0;
    FOR_EACH_CANDIDATE(chosen, choice)
    {
        if (chosen->chosen &&
            (++count == MAX_CHOSEN || share_a_relay(&chosen->route, &newcomer->route) ||
             cost_ns(newcomer) > JOIN_RATIO * cost_ns(chosen) + JOIN_MARGIN_NS))
            return false;
    }
    return is_alive(newcomer) && !is_barred(choice, &newcomer->route, now_ns);
}

/* Lists the living, the best first. */
static size_t rank(struct choice *choice, struct candidate *ranked[MAX_CANDIDATES])
{
    size_t count = 0;
    FOR_EACH_CANDIDATE(candidate, choice)
    {
        if (!is_alive(candidate)) {
            candidate->turning_ns = candidate->chosen ? candidate->turning_ns : 0;
            continue;
        }
        size_t place = count++;
        uint64_t worst_ns = candidate_worst_cost_ns(candidate);
        for (; place && candidate_worst_cost_ns(ranked[place - 1]) > worst_ns; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = candidate;
    }
    return count;
}

void choice_update(struct choice *choice, uint64_t now_ns)
{
    bool is_empty = true;
    FOR_EACH_CANDIDATE(candidate, choice)
    {
        if (candidate->chosen && has_lasted(candidate, deserves_to_leave(choice, candidate, now_ns),
                                            LEAVE_AFTER_NS, now_ns)) {
            turn(candidate);
            bar_route(choice, &candidate->route, now_ns);
        }
        is_empty &= !candidate->chosen;
    }
    struct candidate *ranked[MAX_CANDIDATES];
    size_t count = rank(choice, ranked);
    bool any_joined = false;
    for (size_t index = 0; index < count; index++) {
        struct candidate *candidate = ranked[index];
        if (candidate->chosen)
            continue;
        bool is_known = is_empty || candidate->reading.settled >= SAMPLES_TO_JOIN;
        if (has_lasted(candidate, is_known && deserves_to_join(choice, candidate, now_ns),
                       is_empty ? 0 : JOIN_AFTER_NS, now_ns)) {
            turn(candidate);
            any_joined = true;
        }
    }
    if (is_empty && !any_joined && count)
        turn(ranked[0]); /* a barred route is better than none */
}

void choice_list(const struct choice *choice, struct route_list *list)
{
    list->count = 0;
    FOR_EACH_CANDIDATE(candidate, choice)
    {
        if (candidate->chosen)
            list->routes[list->count++] = candidate->route;
    }
}
