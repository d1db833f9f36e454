#include "memory/protocol/mailbox.h"

#include "memory/protocol/chain_message.h"

void mailbox_init(struct mailbox *mailbox, struct conduit conduit, uint64_t tag, uint64_t ignore,
                  uint32_t standing_wanted)
{
    *mailbox = (struct mailbox){
        .conduit = conduit, .tag = tag, .ignore = ignore, .standing_wanted = standing_wanted};
    list_init(&mailbox->parcels);
}

static void free_parcel(struct mailbox *mailbox, struct parcel *parcel)
{
    list_remove(&parcel->link);
    pool_give(&mailbox->pool, parcel, sizeof *parcel + parcel->capacity);
}

void mailbox_destroy(struct mailbox *mailbox)
{
    LIST_FOR_EACH (link, &mailbox->parcels)
        free_parcel(mailbox, CONTAINER_OF(link, struct parcel, link));
    pool_drain(&mailbox->pool);
}

struct parcel *parcel_new(struct mailbox *mailbox, size_t length)
{
    struct parcel *parcel = pool_take(&mailbox->pool, sizeof *parcel + length);
    if (!parcel)
        return NULL;
    *parcel =
        (struct parcel){.capacity = (uint32_t)length, .length = (uint32_t)length, .holders = 1};
    list_append(&mailbox->parcels, &parcel->link);
    return parcel;
}

struct parcel *parcel_copy(struct mailbox *mailbox, const uint8_t *bytes, size_t length)
{
    struct parcel *parcel = parcel_new(mailbox, length);
    if (parcel)
        memcpy(parcel->bytes, bytes, length);
    return parcel;
}

struct parcel *parcel_keep(struct mailbox *mailbox, struct parcel *parcel)
{
    bool is_short = parcel->length < parcel->capacity / 4;
    struct parcel *copy = is_short ? parcel_copy(mailbox, parcel->bytes, parcel->length) : NULL;
    if (copy)
        return copy;
    parcel->holders++;
    return parcel;
}

void parcel_release(struct mailbox *mailbox, struct parcel *parcel)
{
    if (parcel && !--parcel->holders)
        free_parcel(mailbox, parcel);
}

/* `request` says which message. */
static int post_receive(struct mailbox *mailbox, struct parcel *parcel,
                        struct sleet_receive_request request)
{
    request.size = sizeof request;
    request.buffer = parcel->bytes;
    request.length = parcel->capacity;
    request.context = parcel;
    request.channel = MEMORY_CHANNEL;
    int status = CONDUIT_CALL(&mailbox->conduit, post_receive, &request);
    parcel->holders += status == SLEET_OK;
    return status;
}

int mailbox_receive(struct mailbox *mailbox, struct parcel *parcel, sleet_peer peer, uint64_t tag)
{
    return post_receive(mailbox, parcel, (struct sleet_receive_request){.peer = peer, .tag = tag});
}

int mailbox_receive_claimed(struct mailbox *mailbox, uint64_t claim, void *payer)
{
    struct parcel *parcel = parcel_new(mailbox, CHAIN_MOST_BYTES);
    if (!parcel)
        return SLEET_ERROR_NO_MEMORY;
    parcel->payer = payer;
    int status = post_receive(mailbox, parcel, (struct sleet_receive_request){.claim = claim});
    parcel_release(mailbox, parcel);
    return status;
}

/* Takes over the caller's hold. */
static int post_standing(struct mailbox *mailbox, struct parcel *parcel)
{
    parcel->is_standing = true;
    int status = post_receive(
        mailbox, parcel,
        (struct sleet_receive_request){.tag = mailbox->tag, .ignore = mailbox->ignore});
    mailbox->standing_count += status == SLEET_OK;
    parcel_release(mailbox, parcel);
    return status;
}

int mailbox_top_up(struct mailbox *mailbox)
{
    int status = SLEET_OK;
    while (status == SLEET_OK && mailbox->standing_count < mailbox->standing_wanted) {
        struct parcel *parcel = parcel_new(mailbox, CHAIN_MOST_BYTES);
        status = parcel ? post_standing(mailbox, parcel) : SLEET_ERROR_NO_MEMORY;
    }
    return status;
}

int mailbox_send(struct mailbox *mailbox, struct parcel *parcel, sleet_peer peer, uint64_t tag)
{
    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = peer,
                                         .buffer = parcel->bytes,
                                         .length = parcel->length,
                                         .tag = tag,
                                         .context = parcel,
                                         .channel = MEMORY_CHANNEL};
    int status = CONDUIT_CALL(&mailbox->conduit, post_send, &request);
    parcel->is_sending = status == SLEET_OK;
    parcel->holders += parcel->is_sending;
    return status;
}

struct parcel *mailbox_collect(struct mailbox *mailbox, const struct sleet_completion *completion)
{
    struct parcel *parcel = completion->context;
    if (completion->operation == SLEET_RECEIVE)
        parcel->length = (uint32_t)completion->length;
    mailbox->standing_count -= parcel->is_standing;
    parcel->is_standing = false;
    parcel->is_sending = false;
    return parcel;
}

uint64_t node_name_key(const struct sleet_name *name, uint64_t seed)
{
    uint64_t words[SLEET_NAME_BYTES / sizeof(uint64_t)];
    memcpy(words, name->bytes, sizeof words);
    for (size_t index = 0; index < ARRAY_LENGTH(words); index++)
        seed = scramble(seed ^ words[index]);
    return seed;
}
