/* Conversations between two engines, with and without a key. */
#include "formats.h"

#include "transport/session.h"

static void record_remote_memory(struct pair *pair)
{
    static uint64_t words[4] = {0, 0, 0x4141414141414141}, fetched;
    struct engine *client = &pair->engines[CLIENT];
    uint64_t key;
    struct sleet_region region = {.size = sizeof region,
                                  .buffer = words,
                                  .length = sizeof words,
                                  .key = 77,
                                  .flags = SLEET_REGION_READ | SLEET_REGION_WRITE |
                                           SLEET_REGION_GIVEN_KEY};
    assert_int_equal(engine_region_register(&pair->engines[SERVER], &region, &key), 0);

    struct sleet_write_request write = {.size = sizeof write,
                                        .peer = pair->server,
                                        .key = key,
                                        .offset = 8,
                                        .buffer = "written!",
                                        .length = 8};
    assert_int_equal(engine_post_write(client, &write, &(struct send_run){0}), 0);
    record_packets(pair, "'written!' goes to offset 8 of the region with the key 77");

    struct sleet_read_request read = {.size = sizeof read,
                                      .peer = pair->server,
                                      .key = key,
                                      .offset = 8,
                                      .buffer = &fetched,
                                      .length = 8};
    assert_int_equal(engine_post_read(client, &read, &(struct send_run){0}), 0);
    record_packets(pair, "It is read back");

    read.offset = sizeof words;
    assert_int_equal(engine_post_read(client, &read, &(struct send_run){0}), 0);
    record_packets(pair, "A read past the region's end is refused");

    struct sleet_atomic_request atomic = {.size = sizeof atomic,
                                          .peer = pair->server,
                                          .key = key,
                                          .offset = 16,
                                          .count = 1,
                                          .operands = "12345678",
                                          .result = &fetched,
                                          .function = SLEET_ADD,
                                          .type = SLEET_UINT64};
    assert_int_equal(engine_post_atomic(client, &atomic, &(struct send_run){0}), 0);
    record_packets(pair, "A fetch-and-add of 64 bits at offset 16, which held 'AAAAAAAA'");
}

static void record_close(struct pair *pair)
{
    engine_begin_close(&pair->engines[CLIENT]);
    record_packets(pair, "The caller closes");
    pair_close(pair);
}

static void record_plain(void)
{
    struct pair *pair = pair_open();
    record_messages(pair);
    pair_receive(pair, NULL, 0, 12);
    pair_send(pair, NULL, 0, 12, SLEET_MATCHED);
    record_packets(pair, "An empty message with the tag 12 waits for its match");
    record_remote_memory(pair);
    record_close(pair);
}

static struct pair *record_call(struct side_setup setup, const char *title)
{
    struct pair *pair = pair_open_with(setup, setup);
    pair_send(pair, "secret", 6, 1, 0);
    pair_collect(pair);
    puts("\n# The next caller's private key, without which nobody could read along");
    print_sample("ephemeral", pair_connection(pair, CLIENT)->session->noise.private_key,
                 CURVE_BYTES);
    record_packets(pair, title);
    return pair;
}

void record_connections(void)
{
    record_plain();
    record_close(record_call((struct side_setup){.key = 1, .only_admits = true},
                             "A call that is only admitted, and 'secret' with the tag 1"));

    struct side_setup setup = {.key = 1};
    struct pair *pair = record_call(setup, "An encrypted call, and 'secret' with the tag 1");
    setup.life++;
    pair_restart(pair, SERVER, setup);
    pair_send(pair, "late", 4, 2, 0);
    record_packets(pair, "The listener has restarted when 'late' comes, with the tag 2");
    pair_close(pair);
}
