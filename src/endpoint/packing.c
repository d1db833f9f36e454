/* Deciding which outgoing operations wait to share a packet. */
#include "endpoint/endpoint.h"

/* With this much queued, more company gains nothing. */
static const uint64_t MOST_HELD_BYTES = 48 * KIBIBYTE;

/* A program that only sends still needs its acknowledgements read. */
static const uint64_t LONGEST_UNATTENDED_NS = 50 * MICROSECOND;

/* A program that sends a few messages and then computes would have them wait for the helper. Each
 * time that happens more of a run goes at once, and with time fewer again. */
enum { MOST_SENDS_AT_ONCE = 64 };
static const uint64_t PACKING_MEMORY_NS = 20 * MILLISECOND;

void packing_note_stranded(sleet_endpoint *endpoint)
{
    endpoint->packing.sends_at_once =
        min_u64(endpoint->packing.sends_at_once * 4, MOST_SENDS_AT_ONCE);
    endpoint->packing.changed_ns = endpoint->engine.transport.now_ns;
}

static bool should_hold(sleet_endpoint *endpoint, uint32_t flags, const struct send_run *run)
{
    struct packing *packing = &endpoint->packing;
    uint64_t now_ns = endpoint->engine.transport.now_ns;
    if (packing->sends_at_once > 1 && now_ns - packing->changed_ns > PACKING_MEMORY_NS) {
        packing->sends_at_once /= 2;
        packing->changed_ns = now_ns;
    }
    return (flags & SLEET_MORE || run->sends > packing->sends_at_once) &&
           run->unsent_bytes < MOST_HELD_BYTES;
}

static void attend_if_neglected(sleet_endpoint *endpoint)
{
    uint64_t attended_ns = atomic_load_explicit(&endpoint->attended_ns, memory_order_relaxed);
    if (excess(endpoint->engine.transport.now_ns, attended_ns) > LONGEST_UNATTENDED_NS)
        progress_attend(endpoint);
}

void packing_choose_way(sleet_endpoint *endpoint, sleet_peer peer)
{
    /* Reading the clock is a tenth of a message's way to a neighbour, so there it comes after. */
    endpoint->packing.posts_to_neighbour = engine_is_neighbour(&endpoint->engine, peer);
    if (!endpoint->packing.posts_to_neighbour)
        progress_read_clock(endpoint);
}

int packing_enter(sleet_endpoint *endpoint, sleet_peer peer)
{
    int status = endpoint_lock(endpoint);
    if (status == SLEET_OK)
        packing_choose_way(endpoint, peer);
    return status;
}

KEPT_APART static void catch_up(sleet_endpoint *endpoint)
{
    progress_read_clock(endpoint);
    progress_flush(endpoint);
    attend_if_neglected(endpoint);
}

void packing_leave_for_neighbour(sleet_endpoint *endpoint)
{
    if (endpoint->glances_left)
        endpoint->glances_left--;
    else
        catch_up(endpoint);
    endpoint->just_delivered = false;
    endpoint_leave(endpoint);
}

int packing_leave(sleet_endpoint *endpoint, int status, uint32_t flags, const struct send_run *run)
{
    if (endpoint->packing.posts_to_neighbour) {
        packing_leave_for_neighbour(endpoint);
        return status;
    }
    if (status == SLEET_OK && should_hold(endpoint, flags, run)) {
        endpoint->packing.holding = true;
    } else {
        progress_flush(endpoint);
        endpoint->just_delivered = false;
    }
    attend_if_neglected(endpoint);
    endpoint_leave(endpoint);
    return status;
}
