/* What a memory node reads from its clients and from other nodes, and what a client reads back. The
 * input is a series of messages, which a conduit hands over with no network. */
#include "fuzz.h"

#include "memory/client/client.h"
#include "memory/node/node.h"

#include <stdlib.h>

enum { MOST_POSTED = 4096, REGION_BYTES = 4096, REGION_KEY = 1, FOREIGN_KEY = 2 };
enum { TO_CLIENT = 1, AS_REQUEST = 2, FAILS_SENDS = 4, KEEPS_SENDS = 8, LATER = 16 };

/* An endpoint that holds what is posted. */
struct desk {
    struct sleet_receive_request receives[MOST_POSTED];
    struct sleet_send_request sends[MOST_POSTED];
    size_t receive_count;
    size_t send_count;
    uint64_t last_key;
    uint64_t now_ns;
};

static struct desk node_desk, client_desk;

static uint64_t now_ns(void *desk)
{
    return ((struct desk *)desk)->now_ns;
}

static int peer_add(void *desk, sleet_tenant tenant, const struct identity *identity,
                    sleet_peer *peer)
{
    CHECK(desk && tenant == 0 && identity->host_count);
    *peer = 1;
    return SLEET_OK;
}

static int accept_number(void *desk, uint64_t number)
{
    CHECK(desk && number);
    return SLEET_OK;
}

static int peer_query(void *desk, sleet_peer peer, struct sleet_peer_status *status)
{
    status->tenant = 0;
    return accept_number(desk, peer);
}

static int post_send(void *owner, const struct sleet_send_request *request)
{
    struct desk *desk = owner;
    struct chain_message message;
    CHECK(request->tag != CHAIN_TAG || chain_read(request->buffer, request->length, &message));
    if (desk->send_count == MOST_POSTED)
        return SLEET_ERROR_NO_MEMORY;
    desk->sends[desk->send_count++] = *request;
    return SLEET_OK;
}

static int post_receive(void *owner, const struct sleet_receive_request *request)
{
    struct desk *desk = owner;
    if (desk->receive_count == MOST_POSTED)
        return SLEET_ERROR_NO_MEMORY;
    desk->receives[desk->receive_count++] = *request;
    return SLEET_OK;
}

static int cancel(void *desk, void *context)
{
    CHECK(desk && context);
    return SLEET_ERROR_NOT_FOUND;
}

static int region_register(void *desk, const struct sleet_region *region, uint64_t *key)
{
    CHECK(region->buffer || !region->length);
    *key = ++((struct desk *)desk)->last_key;
    return SLEET_OK;
}

static const struct conduit_calls DESK_CALLS = {.now_ns = now_ns,
                                                .peer_add = peer_add,
                                                .peer_remove = accept_number,
                                                .peer_query = peer_query,
                                                .post_send = post_send,
                                                .post_receive = post_receive,
                                                .cancel = cancel,
                                                .region_register = region_register,
                                                .region_deregister = accept_number};

static struct store *store;
static struct memory_node *node;
static sleet_memory *client;

static void complete(const struct desk *desk, struct sleet_completion completion)
{
    completion.peer = 1;
    if (desk == &node_desk)
        memory_node_complete(node, &completion);
    else
        client_complete(client, &completion);
}

static void deliver(struct desk *desk, uint64_t tag, const void *bytes, size_t length)
{
    for (size_t index = desk->receive_count; index--;) {
        struct sleet_receive_request receive = desk->receives[index];
        if ((receive.tag ^ tag) & ~receive.ignore || length > receive.length)
            continue;
        desk->receives[index] = desk->receives[--desk->receive_count];
        memcpy(receive.buffer, bytes, length);
        complete(desk, (struct sleet_completion){.context = receive.context,
                                                 .tag = tag,
                                                 .length = length,
                                                 .operation = SLEET_RECEIVE});
        return;
    }
}

/* Ends the desk's sends. If they succeed, `other` gets them, unless it is NULL. */
static void end_sends(struct desk *desk, struct desk *other, int status)
{
    for (size_t left = desk->send_count; left; left--) {
        struct sleet_send_request send = desk->sends[--desk->send_count];
        if (other && status == SLEET_OK)
            deliver(other, send.tag, send.buffer, send.length);
        complete(desk, (struct sleet_completion){.context = send.context,
                                                 .tag = send.tag,
                                                 .status = status,
                                                 .operation = SLEET_SEND});
    }
}

static int double_payload(struct sleet_plugin_call *call)
{
    call->payload_length *= 2;
    return (int)call->operand;
}

static const struct stored_region *open_node(void)
{
    static const struct sleet_plugin_instruction DOUBLE = {"", double_payload};
    struct conduit conduit = {&DESK_CALLS, &node_desk};
    const struct stored_region *region;
    CHECK(store_open(&(struct store_setup){.capacity_bytes = 128 * KIBIBYTE}, conduit, &store,
                     NULL) == SLEET_OK);
    for (sleet_tenant tenant = 0; tenant < 2; tenant++) {
        CHECK(store_attach(store, tenant, tenant, 96 * KIBIBYTE) == SLEET_OK);
        CHECK(store_allocate(store, tenant, "region", REGION_BYTES, &region) == SLEET_OK);
    }
    struct memory_node_setup setup = {conduit, store, .tenant_room_bytes = 8 * KIBIBYTE};
    CHECK(memory_node_create(&setup, &node) == SLEET_OK);
    CHECK(memory_node_add_instruction(node, &DOUBLE) == SLEET_OK);
    return region;
}

/* Leaves the client's first message on its desk, and both ends with a session. */
static void open_client(struct sleet_chain *chain)
{
    static struct sleet_handle handle = {.key = REGION_KEY, .length = REGION_BYTES};
    static struct sleet_step steps[] = {
        {&handle, 0, 64, .instruction = SLEET_STEP_READ},
        {&handle, 64, 64, .instruction = SLEET_STEP_UPDATE, SLEET_ADD, SLEET_FLOAT16},
        {&handle, 8, 8, 1, .instruction = SLEET_STEP_FETCH_ADD}};
    CHECK(sleet_name_parse("192.0.2.1:7534", &handle.node, NULL) == SLEET_OK);
    client =
        client_create(&(struct client_setup){{&DESK_CALLS, &client_desk}, .timeout_ns = SECOND});
    *chain =
        (struct sleet_chain){sizeof *chain, steps, ARRAY_LENGTH(steps), .output = malloc(64), 64};
    CHECK(client && sleet_chain_post(client, chain, NULL) == SLEET_OK);
    end_sends(&client_desk, &node_desk, SLEET_OK);
    end_sends(&node_desk, &client_desk, SLEET_OK);
    CHECK(client_desk.send_count == 1);
}

static void close_both(struct sleet_chain *chain)
{
    client_destroy(client);
    memory_node_destroy(node);
    store_close(store);
    free(chain->output);
    for (struct desk *desk = &node_desk; desk; desk = desk == &node_desk ? &client_desk : NULL)
        desk->receive_count = desk->send_count = desk->last_key = desk->now_ns = 0;
}

static void take_message(uint8_t choices, const uint8_t *bytes, size_t length)
{
    int status = choices & FAILS_SENDS ? SLEET_ERROR_PEER_RESET + (choices >> 6) : SLEET_OK;
    if (choices & TO_CLIENT)
        deliver(&client_desk, choices & AS_REQUEST ? ANSWER_TAG | client->ticks : CHAIN_TAG, bytes,
                length);
    else
        deliver(&node_desk, choices & AS_REQUEST ? REQUEST_TAG : CHAIN_TAG, bytes, length);
    if (!(choices & KEEPS_SENDS)) {
        end_sends(&node_desk, &client_desk, status);
        end_sends(&client_desk, NULL, status);
    }
    client_desk.now_ns += choices & LATER ? SECOND : 0;
    client_run_timers(client);
}

void fuzz_one(struct reader input)
{
    static const uint8_t ZEROS[REGION_BYTES];
    struct sleet_chain chain;
    const uint8_t *foreign_bytes = open_node()->bytes;
    open_client(&chain);
    while (reader_left(&input)) {
        uint8_t choices = read_u8(&input);
        size_t length = read_u16(&input);
        length = min_u64(length, reader_left(&input));
        take_message(choices, read_span(&input, length), length);
    }
    CHECK(store_find(store, 1, FOREIGN_KEY) && memcmp(foreign_bytes, ZEROS, sizeof ZEROS) == 0);
    CHECK(chain.output_length <= chain.output_room);
    close_both(&chain);
}

static void take_twice(seed_taker *take, uint8_t choices, const void *bytes, size_t length)
{
    uint8_t seed[1024];
    struct writer writer = writer_over(seed, sizeof seed);
    for (int copy = 0; copy < 2; copy++) {
        write_u8(&writer, choices);
        write_u16(&writer, length);
        write_bytes(&writer, bytes, length);
    }
    take(seed, (size_t)(writer.at - seed));
}

void fuzz_seeds(seed_taker *take)
{
    uint8_t bytes[400];
    struct sleet_chain chain;
    open_node();
    open_client(&chain);
    size_t length = client_desk.sends->length;
    memcpy(bytes, client_desk.sends->buffer, length);
    close_both(&chain);
    take_twice(take, 0, bytes, length);
    for (bytes[0] = CHAIN_RETURNED; bytes[0] <= CHAIN_BOUNCED; bytes[0]++)
        take_twice(take, TO_CLIENT | LATER, bytes, length);
    for (int verb = VERB_OPEN_SESSION; verb <= VERB_QUERY; verb++) {
        struct writer writer = writer_over(bytes, sizeof bytes);
        request_write(&writer, &(struct request){REGION_KEY, 100, (uint8_t)verb, "re", ""});
        take_twice(take, AS_REQUEST, bytes, (size_t)(writer.at - bytes));
    }
}
