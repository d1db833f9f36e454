/* A memory node's life, and the sorting of its completions. */
#include "memory/node/state.h"

#include "memory/protocol/request.h"
#include "wire/hash.h"

#include <stdlib.h>

static const uint64_t DEFAULT_TENANT_ROOM_BYTES = 128 * MEBIBYTE;

int memory_node_create(const struct memory_node_setup *setup, struct memory_node **node)
{
    struct memory_node *made = calloc(1, sizeof *made);
    *node = made;
    if (!made)
        return SLEET_ERROR_NO_MEMORY;
    made->setup = *setup;
    if (!setup->tenant_room_bytes)
        made->setup.tenant_room_bytes = DEFAULT_TENANT_ROOM_BYTES;
    made->instructions.seed = scramble(setup->seed);
    mailbox_init(&made->mailbox, setup->conduit, 0, UINT64_MAX, STANDING_RECEIVES);
    return mailbox_top_up(&made->mailbox);
}

/* Hashed, since clients see it and must not learn the seed. */
uint64_t node_draw_id(const struct memory_node *node, uint64_t number)
{
    uint8_t digest[HASH_BYTES];
    hash_pair(&node->setup.seed, sizeof node->setup.seed, &number, sizeof number, digest);
    struct reader reader = reader_over(digest, sizeof digest);
    return read_u64(&reader) | 1;
}

static void destroy_account(void *account, void *node)
{
    account_destroy(node, account);
}

void memory_node_destroy(struct memory_node *node)
{
    if (!node)
        return;
    map_drain(&node->accounts, &node->mailbox.pool, destroy_account, node);
    map_drain(&node->instructions, &node->mailbox.pool, NULL, NULL);
    mailbox_destroy(&node->mailbox);
    free(node);
}

int memory_node_add_instruction(struct memory_node *node,
                                const struct sleet_plugin_instruction *instruction)
{
    uint32_t code = plugin_code(instruction->name);
    if (map_get(&node->instructions, code))
        return SLEET_ERROR_EXISTS;
    return map_put(&node->instructions, &node->mailbox.pool, code, (void *)instruction)
               ? SLEET_OK
               : SLEET_ERROR_NO_MEMORY;
}

static void on_received(struct memory_node *node, const struct sleet_completion *completion,
                        struct parcel *parcel)
{
    if (parcel->payer)
        sweep_on_received(node, parcel->payer);
    node->counters.messages_malformed += completion->status == SLEET_ERROR_TRUNCATED;
    struct account *account =
        completion->status == SLEET_OK ? account_of_peer(node, completion->peer) : NULL;
    if (!account)
        return;
    bool is_sound = false;
    if (completion->tag == CHAIN_TAG)
        is_sound = visit_on_chain(node, account, completion->peer, parcel);
    else if ((completion->tag & ~TAG_NUMBER_MASK) == REQUEST_TAG)
        is_sound = catalogue_on_request(node, account, completion, parcel);
    node->counters.messages_malformed += !is_sound;
}

void memory_node_complete(struct memory_node *node, const struct sleet_completion *completion)
{
    struct parcel *parcel = mailbox_collect(&node->mailbox, completion);
    if (completion->operation == SLEET_RECEIVE) {
        on_received(node, completion, parcel);
    } else {
        account_on_sent(parcel);
        visit_on_sent(node, parcel, completion->status);
    }
    parcel_release(&node->mailbox, parcel);
    /* What fails for want of memory now is tried again with the next completion. */
    mailbox_top_up(&node->mailbox);
}

const struct memory_node_counters *memory_node_counters(const struct memory_node *node)
{
    return &node->counters;
}
