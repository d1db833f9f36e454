#include "provider/access.h"

#include "provider/peers.h"

/* An access with its lists made flat. */
struct plan {
    const struct provider_access *access;
    sleet_peer peer;
    struct provider_flat sources;
    struct provider_flat comparands;
    struct provider_flat results;
    size_t length;
    size_t part_count; /* the segments that it reaches */
    void *context;     /* for Sleet */
    uint32_t flags;    /* Sleet's, for the operation as a whole */
};

static bool is_atomic(const struct provider_access *access)
{
    return access->kind & FI_ATOMIC;
}

static bool has_sources(const struct provider_access *access)
{
    return is_atomic(access) ? access->arithmetic.function != SLEET_LOAD
                             : (access->kind & FI_WRITE) != 0;
}

/* Sleet may refuse to copy, and a refusal of the second part would come too late. */
static bool copies_in_sleet(const struct provider_access *access)
{
    return (access->flags & FI_INJECT) && access->segment_count == 1;
}

/* ---- Planning ---- */

static int flatten_lists(struct plan *plan)
{
    const struct provider_access *access = plan->access;
    size_t most_bytes =
        is_atomic(access) ? SLEET_MAX_ATOMIC_BYTES : provider_most_bytes(access->flags);
    bool keeps = !is_atomic(access) && (access->flags & FI_INJECT) && !copies_in_sleet(access);
    int result = 0;
    if (has_sources(access))
        result =
            provider_flatten(access->sources, keeps ? PROVIDER_FOR_KEEPING : PROVIDER_FOR_SENDING,
                             most_bytes, &plan->sources);
    if (result == 0 && access->comparands.count > 0)
        result = provider_flatten(access->comparands, PROVIDER_FOR_SENDING, most_bytes,
                                  &plan->comparands);
    if (result == 0 && (access->kind & FI_READ))
        result =
            provider_flatten(access->results, PROVIDER_FOR_RECEIVING, most_bytes, &plan->results);
    return result;
}

static int measure(struct plan *plan)
{
    const struct provider_access *access = plan->access;
    plan->length = has_sources(access) ? plan->sources.length : plan->results.length;
    if (((access->kind & FI_READ) && plan->results.length < plan->length) ||
        (access->arithmetic.function >= SLEET_SWAP_IF_EQUAL &&
         plan->comparands.length < plan->length) ||
        access->segment_count > PROVIDER_LIST_LIMIT)
        return -FI_EINVAL;
    size_t left = plan->length;
    while (plan->part_count < access->segment_count) {
        size_t room = access->segments[plan->part_count++].len;
        if (room >= left)
            return 0;
        left -= room;
    }
    return -FI_EINVAL;
}

/* Hands over the staging that must last until the completion. An atomic's operands need not. */
static struct provider_staging *take_lasting_staging(struct plan *plan)
{
    struct provider_flat *flat =
        plan->access->kind == (FI_RMA | FI_WRITE) ? &plan->sources : &plan->results;
    struct provider_staging *staging = flat->staging;
    flat->staging = NULL;
    return staging;
}

/* ---- Posting ---- */

struct part {
    const struct fi_rma_iov *segment;
    size_t start; /* in the flat lists */
    size_t length;
    uint32_t flags;
};

static void *place_in(const struct provider_flat *flat, const struct part *part)
{
    return flat->buffer ? (char *)flat->buffer + part->start : NULL;
}

/* The members that Sleet's three requests share. */
#define REQUEST_FOR(plan, part)                                                \
    .size = sizeof request, .peer = (plan)->peer, .key = (part)->segment->key, \
    .offset = (part)->segment->addr, .context = (plan)->context

/* These return an enum sleet_status. */
static int post_write(sleet_endpoint *sleet, const struct plan *plan, const struct part *part)
{
    struct sleet_write_request request = {
        REQUEST_FOR(plan, part),
        .buffer = place_in(&plan->sources, part),
        .length = part->length,
        .data = plan->access->data,
        .flags = part->flags | (copies_in_sleet(plan->access) ? SLEET_COPY : 0),
    };
    return sleet_post_write(sleet, &request);
}

static int post_read(sleet_endpoint *sleet, const struct plan *plan, const struct part *part)
{
    struct sleet_read_request request = {
        REQUEST_FOR(plan, part),
        .buffer = place_in(&plan->results, part),
        .length = part->length,
        .flags = part->flags,
    };
    return sleet_post_read(sleet, &request);
}

static int post_atomic(sleet_endpoint *sleet, const struct plan *plan, const struct part *part)
{
    const struct provider_access *access = plan->access;
    struct sleet_atomic_request request = {
        REQUEST_FOR(plan, part),
        .operands = place_in(&plan->sources, part),
        .comparands = place_in(&plan->comparands, part),
        .result = place_in(&plan->results, part),
        .count = part->length / access->arithmetic.element_bytes,
        .data = access->data,
        .flags = part->flags | SLEET_ORDERED,
        .function = (uint16_t)access->arithmetic.function,
        .type = (uint16_t)access->arithmetic.type,
    };
    return sleet_post_atomic(sleet, &request);
}

static int post_part(sleet_endpoint *sleet, const struct plan *plan, const struct part *part)
{
    if (is_atomic(plan->access))
        return post_atomic(sleet, plan, part);
    return plan->access->kind & FI_WRITE ? post_write(sleet, plan, part)
                                         : post_read(sleet, plan, part);
}

/* The first part carries the fence, and the last the data. That must not be heard of before the
 * other parts are in place, and only atomics keep their order without a fence. */
static uint32_t flags_of_part(const struct plan *plan, bool is_first, bool is_last)
{
    uint32_t flags = is_first ? plan->flags : plan->flags & ~(uint32_t)SLEET_FENCE;
    if (!is_last)
        return (flags & ~(uint32_t)SLEET_DATA) | SLEET_MORE;
    return !is_first && (flags & SLEET_DATA) && !is_atomic(plan->access) ? flags | SLEET_FENCE
                                                                         : flags;
}

/* Once Sleet has accepted a part, a refusal can only be told in the completion. */
static int post_parts(struct provider_endpoint *endpoint, const struct plan *plan,
                      struct provider_operation *record)
{
    size_t start = 0;
    for (size_t index = 0; index < plan->part_count; index++) {
        const struct fi_rma_iov *segment = &plan->access->segments[index];
        size_t left = plan->length - start;
        struct part part = {segment, start, min_u64(segment->len, left),
                            flags_of_part(plan, start == 0, index + 1 == plan->part_count)};
        if (part.length == 0 && left > 0)
            continue;
        int status = post_part(endpoint->sleet, plan, &part);
        if (provider_should_retry(endpoint, status))
            status = post_part(endpoint->sleet, plan, &part);
        if (start == 0 && status != SLEET_OK)
            return status;
        if (status != SLEET_OK) {
            record->status_so_far = status;
            break;
        }
        if (start > 0)
            record->parts_left++;
        start += part.length;
    }
    return SLEET_OK;
}

static int carry_out(struct provider_endpoint *endpoint, struct plan *plan)
{
    const struct provider_access *access = plan->access;
    struct provider_posting posting = {
        .context = access->context,
        .kind = access->kind,
        .silent = provider_is_silent(&endpoint->transmit, access->flags),
        /* Sleet's completion does not say whether an atomic fetched. */
        .needs_record = plan->part_count > 1 || access->kind == (FI_ATOMIC | FI_READ),
        .staging = take_lasting_staging(plan),
    };
    plan->flags = provider_transmit_flags(access->flags);
    int result = provider_posting_begin(endpoint, &posting, &plan->context, &plan->flags);
    if (result != 0)
        return result;
    return provider_posting_end(endpoint, &posting, post_parts(endpoint, plan, posting.record));
}

ssize_t provider_access_post(struct fid_ep *handle, const struct provider_access *access)
{
    struct provider_endpoint *endpoint = (struct provider_endpoint *)handle;
    struct plan plan = {.access = access};
    provider_domain_lock(endpoint->domain);
    int result = provider_check_call(endpoint, &endpoint->transmit,
                                     access->flags & ~PROVIDER_TRANSMIT_CALL_FLAGS);
    if (result == 0)
        result = provider_peer_find(endpoint, access->peer, &plan.peer);
    if (result == 0)
        result = flatten_lists(&plan);
    if (result == 0)
        result = measure(&plan);
    if (result == 0)
        result = carry_out(endpoint, &plan);
    provider_domain_unlock(endpoint->domain);
    free(plan.sources.staging);
    free(plan.comparands.staging);
    free(plan.results.staging);
    return result;
}
