/* Messages that find no standing receive. A message takes one with its first piece and keeps it
 * until its last, so a tenant that finishes nothing could hold them all. A sweep sets aside what
 * waits, and each tenant then receives its own messages with a few receives of its own. */
#include "memory/node/state.h"

enum { MOST_SWEPT_AT_ONCE = 1024 };

/* The endpoint's memory credit bounds how many there are. */
struct swept {
    struct list link;
    uint64_t claim;
};

static void free_swept(struct memory_node *node, struct list *link)
{
    list_remove(link);
    pool_give(&node->mailbox.pool, CONTAINER_OF(link, struct swept, link), sizeof(struct swept));
}

static void receive_swept(struct memory_node *node, struct account *account)
{
    LIST_FOR_EACH (link, &account->swept) {
        if (account->receives == TENANT_RECEIVES ||
            mailbox_receive_claimed(&node->mailbox, CONTAINER_OF(link, struct swept, link)->claim,
                                    account) != SLEET_OK)
            return;
        account->receives++;
        free_swept(node, link);
    }
}

void sweep_on_received(struct memory_node *node, struct account *account)
{
    account->receives--;
    receive_swept(node, account);
}

void sweep_forget(struct memory_node *node, struct account *account)
{
    LIST_FOR_EACH (link, &account->swept)
        free_swept(node, link);
}

/* A claim cannot be given back, so all that can fail comes before it. */
static bool sweep_one(struct memory_node *node, message_peek *peek)
{
    void *owner = node->mailbox.conduit.owner;
    struct sleet_receive_request request = {
        .size = sizeof request, .ignore = UINT64_MAX, .channel = MEMORY_CHANNEL};
    struct sleet_completion found;
    struct account *account =
        peek(owner, &request, &found) == SLEET_OK ? account_of_peer(node, found.peer) : NULL;
    struct swept *swept = account ? pool_take(&node->mailbox.pool, sizeof *swept) : NULL;
    if (!swept)
        return false;
    list_append(&account->swept, &swept->link);
    request.peer = found.peer;
    request.flags = SLEET_CLAIM;
    if (peek(owner, &request, &found) != SLEET_OK) {
        free_swept(node, &swept->link);
        return false;
    }
    swept->claim = found.claim;
    receive_swept(node, account);
    return true;
}

bool memory_node_sweep(struct memory_node *node, message_peek *peek)
{
    size_t count = 0;
    while (count < MOST_SWEPT_AT_ONCE && sweep_one(node, peek))
        count++;
    return count;
}
