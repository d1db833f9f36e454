/* A client's life, and the sorting of its completions. */
#include "memory/client/client.h"

#include <stdlib.h>

enum { STANDING_RECEIVES = 16 };

sleet_memory *client_create(const struct client_setup *setup)
{
    sleet_memory *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->setup = *setup;
    client->links.seed = setup->seed;
    client->window = FIRST_WINDOW;
    client->due_ns = NEVER;
    mailbox_init(&client->mailbox, setup->conduit, CHAIN_TAG, 0, STANDING_RECEIVES);
    struct list *lists[] = {&client->calls,    &client->posted,      &client->unsent,
                            &client->finished, &client->free_blocks, &client->waiting_blocks};
    for (size_t index = 0; index < ARRAY_LENGTH(lists); index++)
        list_init(lists[index]);
    for (size_t slot = 0; slot < CHAIN_SLOTS; slot++)
        list_append(&client->free_blocks, &client->blocks[slot].link);
    return client;
}

void client_leave(sleet_memory *client)
{
    for (size_t index = 0; index < client->links.capacity; index++)
        if (client->links.slots[index].value)
            link_close_session(client, client->links.slots[index].value);
}

static void free_link(void *link, void *pool)
{
    pool_give(pool, link, sizeof(struct link));
}

void client_destroy(sleet_memory *client)
{
    LIST_FOR_EACH (link, &client->posted)
        job_free(client, CONTAINER_OF(link, struct job, posted_link));
    map_drain(&client->links, &client->mailbox.pool, free_link, &client->mailbox.pool);
    mailbox_destroy(&client->mailbox);
    free(client);
}

static void on_message(sleet_memory *client, const struct sleet_completion *completion)
{
    bool is_standing = ((const struct parcel *)completion->context)->is_standing;
    struct parcel *parcel = mailbox_collect(&client->mailbox, completion);
    bool succeeded = completion->status == SLEET_OK;
    if (is_standing && succeeded)
        blocks_on_message(client, parcel);
    else if (!is_standing && completion->operation == SLEET_RECEIVE)
        call_on_answer(client, parcel, completion->status);
    else if (!is_standing && !succeeded && completion->tag == CHAIN_TAG)
        blocks_on_send_failed(client, parcel, completion->status);
    parcel_release(&client->mailbox, parcel);
}

void client_complete(sleet_memory *client, const struct sleet_completion *completion)
{
    if (completion->operation == SLEET_READ || completion->operation == SLEET_WRITE)
        job_on_one_sided(client, completion);
    else
        on_message(client, completion);
    blocks_fill_window(client);
}

void client_run_timers(sleet_memory *client)
{
    if (client->due_ns == NEVER)
        return;
    uint64_t now_ns = client_now_ns(client);
    if (now_ns < client->due_ns)
        return;
    client->due_ns = NEVER;
    calls_run_timers(client, now_ns);
    blocks_run_timers(client, now_ns);
    blocks_fill_window(client);
}

void client_work(sleet_memory *client, uint64_t until_ns)
{
    int status = client->setup.pump(client, min_u64(until_ns, client->due_ns));
    if (status == SLEET_OK)
        client_run_timers(client);
    else
        jobs_abandon(client, status);
}
