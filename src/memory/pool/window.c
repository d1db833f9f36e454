/* Moves a value's bytes through a fixed window of stripes: reads run ahead of the program and
 * writes behind it, on all the nodes at once, and neither by more than the window.
 *
 * Every stripe below a draft's length is in the window, or on its node with its present length.
 * That holds because a draft grows only by writes at its end; a gap is written as zeros. */
#include "memory/pool/state.h"

#include "base/error.h"
#include "memory/pool/locate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct slot *slot_of(sleet_value *value, uint64_t stripe)
{
    return &value->slots[stripe % WINDOW_STRIPES];
}

static int post(sleet_value *value, struct slot *slot, enum slot_state state,
                struct sleet_error *error)
{
    struct layout *layout = &value->layout;
    struct transfer *transfer = &slot->transfer;
    if (!layout_place(layout, slot->stripe, &transfer->place))
        return locate_explain_loss(layout, transfer->place.node, value->stage != VALUE_DRAFT,
                                   error);
    slot->state = state;
    transfer_post(transfer, layout->site.memory,
                  state == SLOT_LOADING ? SLEET_STEP_READ : SLEET_STEP_WRITE, slot->record,
                  layout_stripe_length(layout, slot->stripe) + STRIPE_OVERHEAD_BYTES);
    return SLEET_OK;
}

static int start_storing(sleet_value *value, struct slot *slot, struct sleet_error *error)
{
    struct layout *layout = &value->layout;
    stripe_seal(slot->record, layout_stripe_length(layout, slot->stripe),
                layout->manifest.generation.nonce, slot->stripe);
    return post(value, slot, SLOT_STORING, error);
}

static int judge_transfer(sleet_value *value, const struct slot *slot, struct sleet_error *error)
{
    struct layout *layout = &value->layout;
    size_t node = slot->transfer.place.node;
    int status = site_note(&layout->site, node, slot->transfer.chain.status);
    if (status == SLEET_ERROR_NO_REGION)
        return locate_explain_loss(layout, node, value->stage != VALUE_DRAFT, error);
    if (status < 0)
        return error_set(error, status, "%s", slot->transfer.reason.reason);
    if (slot->state == SLOT_STORING ||
        stripe_is_right(slot->record, layout_stripe_length(layout, slot->stripe),
                        layout->manifest.generation.nonce, slot->stripe))
        return SLEET_OK;
    return error_set(
        error, SLEET_ERROR_DAMAGED,
        "the value is damaged on %s: the stripe at byte %" PRIu64 " fails its checksum",
        layout->site.nodes.at[node].address, slot->stripe * layout->manifest.stripe_bytes);
}

/* Waits for the slot's transfer, if it has one. A failure leaves it empty. */
static int settle(sleet_value *value, struct slot *slot, struct sleet_error *error)
{
    if (slot->state != SLOT_LOADING && slot->state != SLOT_STORING)
        return SLEET_OK;
    transfer_finish(&slot->transfer, value->layout.site.memory);
    int status = judge_transfer(value, slot, error);
    slot->state = status < 0 ? SLOT_EMPTY : SLOT_CLEAN;
    return status;
}

/* Gives the stripe its slot, which is empty unless it had it already. */
static int claim(sleet_value *value, uint64_t stripe, struct sleet_error *error)
{
    struct slot *slot = slot_of(value, stripe);
    if (slot->record && slot->stripe == stripe)
        return SLEET_OK;
    int status = slot->state == SLOT_DIRTY ? start_storing(value, slot, error) : SLEET_OK;
    if (status == SLEET_OK && slot->state == SLOT_STORING)
        status = settle(value, slot, error);
    if (status < 0)
        return status;
    /* What was read ahead in vain may have failed, and nobody needs to know. */
    transfer_finish(&slot->transfer, value->layout.site.memory);
    slot->state = SLOT_EMPTY;
    slot->stripe = stripe;
    if (!slot->record)
        slot->record = malloc(value->layout.manifest.stripe_bytes + STRIPE_OVERHEAD_BYTES);
    return slot->record ? SLEET_OK : error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
}

static int start_loading(sleet_value *value, uint64_t stripe, struct sleet_error *error)
{
    struct slot *slot = slot_of(value, stripe);
    int status = claim(value, stripe, error);
    if (status == SLEET_OK && slot->state == SLOT_EMPTY)
        status = post(value, slot, SLOT_LOADING, error);
    return status;
}

int window_read(sleet_value *value, uint64_t offset, uint8_t *buffer, size_t length,
                struct sleet_error *error)
{
    const struct manifest *manifest = &value->layout.manifest;
    /* A read that goes on from the one before is likely to be followed by another. */
    uint64_t wanted_end = offset == value->read_end ? manifest->length : offset + length;
    uint64_t ahead = offset / manifest->stripe_bytes;
    value->read_end = offset + length;
    while (length) {
        uint64_t stripe = offset / manifest->stripe_bytes;
        struct slot *slot = slot_of(value, stripe);
        int status = SLEET_OK;
        while (status == SLEET_OK && ahead < stripe + WINDOW_STRIPES &&
               ahead * manifest->stripe_bytes < wanted_end)
            status = start_loading(value, ahead++, error);
        if (status == SLEET_OK)
            status = settle(value, slot, error);
        if (status < 0)
            return status;
        size_t within = offset % manifest->stripe_bytes;
        size_t piece = min_u64(length, manifest->stripe_bytes - within);
        memcpy(buffer, slot->record + STRIPE_HEADER_BYTES + within, piece);
        offset += piece;
        buffer += piece;
        length -= piece;
        keeper_renew_if_due(value->pool);
    }
    return SLEET_OK;
}

/* Writes within one stripe, from no further than the draft's end. NULL `bytes` are zeros. */
static int write_piece(sleet_value *value, uint64_t offset, const uint8_t *bytes, size_t length,
                       struct sleet_error *error)
{
    struct layout *layout = &value->layout;
    uint64_t stripe = offset / layout->manifest.stripe_bytes;
    size_t within = offset % layout->manifest.stripe_bytes;
    struct slot *slot = slot_of(value, stripe);
    bool keeps_some = within || length < layout_stripe_length(layout, stripe);
    int status = keeps_some ? start_loading(value, stripe, error) : claim(value, stripe, error);
    if (status == SLEET_OK)
        status = settle(value, slot, error);
    if (status < 0)
        return status;
    uint8_t *target = slot->record + STRIPE_HEADER_BYTES + within;
    if (bytes)
        memcpy(target, bytes, length);
    else
        memset(target, 0, length);
    slot->state = SLOT_DIRTY;
    layout->manifest.length = max_u64(layout->manifest.length, offset + length);
    if (!layout_place(layout, stripe, &slot->transfer.place))
        status = layout_grow(layout, stripe, error);
    if (status == SLEET_OK && within + length == layout->manifest.stripe_bytes)
        status = start_storing(value, slot, error);
    return status;
}

static int write_run(sleet_value *value, uint64_t offset, const uint8_t *bytes, uint64_t length,
                     struct sleet_error *error)
{
    uint64_t stripe_bytes = value->layout.manifest.stripe_bytes;
    int status = SLEET_OK;
    for (uint64_t done = 0, piece; status == SLEET_OK && done < length; done += piece) {
        piece = min_u64(length - done, stripe_bytes - (offset + done) % stripe_bytes);
        status = write_piece(value, offset + done, bytes ? bytes + done : NULL, piece, error);
        keeper_renew_if_due(value->pool);
    }
    return status;
}

int window_write(sleet_value *value, uint64_t offset, const uint8_t *buffer, size_t length,
                 struct sleet_error *error)
{
    uint64_t end = value->layout.manifest.length;
    int status = length ? write_run(value, end, NULL, excess(offset, end), error) : SLEET_OK;
    return status < 0 ? status : write_run(value, offset, buffer, length, error);
}

int window_drain(sleet_value *value, struct sleet_error *error)
{
    int status = SLEET_OK;
    for (size_t i = 0; status == SLEET_OK && i < WINDOW_STRIPES; i++)
        if (value->slots[i].state == SLOT_DIRTY)
            status = start_storing(value, &value->slots[i], error);
    for (size_t i = 0; status == SLEET_OK && i < WINDOW_STRIPES; i++)
        if (value->slots[i].state == SLOT_STORING)
            status = settle(value, &value->slots[i], error);
    return status;
}

void window_release(sleet_value *value)
{
    struct site *site = &value->layout.site;
    for (struct slot *slot = value->slots; slot < value->slots + WINDOW_STRIPES; slot++) {
        site_note(site, slot->transfer.place.node, transfer_finish(&slot->transfer, site->memory));
        free(slot->record);
    }
}
