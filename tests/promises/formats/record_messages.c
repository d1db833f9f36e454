/* The samples that every release has. */
#include "formats.h"

#include "cli/perf/protocol.h"
#include "wire/name.h"

/* The longer ones only repeat a header with more payload. */
enum { LONGEST_SAMPLE_BYTES = 400 };

void record_packets(struct pair *pair, const char *title)
{
    pair_run(pair);
    printf("\n# %s\n", title);
    for (const struct packet *packet = pair->log; packet < pair->log + pair->sent; packet++)
        if (packet->length <= LONGEST_SAMPLE_BYTES)
            print_sample(packet->to == SERVER ? "caller" : "listener", packet->bytes,
                         packet->length);
    pair->sent = pair->delivered = 0;
}

void record_messages(struct pair *pair)
{
    static char letters[SLEET_MAX_EAGER_BYTES + 20], buffer[sizeof letters];
    for (size_t index = 0; index < sizeof letters; index++)
        letters[index] = (char)('a' + index % 26);

    pair_receive(pair, buffer, sizeof buffer, 7);
    pair_send(pair, "hello", 5, 7, 0);
    record_packets(pair, "192.0.2.1 calls 192.0.2.2, and sends 'hello' with the tag 7");

    struct sleet_send_request request = {.size = sizeof request,
                                         .peer = pair->server,
                                         .tag = 8,
                                         .data = 99,
                                         .flags = SLEET_ORDERED | SLEET_DATA,
                                         .channel = 2};
    assert_int_equal(engine_post_send(&pair->engines[CLIENT], &request, &(struct send_run){0}), 0);
    record_packets(pair, "An empty, ordered message on channel 2, with the tag 8 and the data 99");

    pair_receive(pair, buffer, sizeof buffer, 9);
    pair_send(pair, letters, 1500, 9, 0);
    record_packets(pair, "The end of 1,500 letters with the tag 9");

    pair_send(pair, letters, sizeof letters, 10, 0);
    pair_run(pair);
    pair->sent = pair->delivered = 0;
    pair_receive(pair, buffer, sizeof buffer, 10);
    record_packets(pair, "A receive pulls the last 20 of 65,556 letters with the tag 10");

    pair_receive(pair, buffer, sizeof buffer, 11);
    pair_send(pair, "again", 5, 11, 0);
    pair_collect(pair);
    pair->delivered = pair->sent;
    record_packets(pair, "'again' with the tag 11 is lost, and resent");
}

void record_names(void)
{
    struct identity identity = {
        .endpoint_id = 0x1122334455667788,
        .hosts = {host_from_text("192.0.2.1"), host_from_text("2001:db8::1")},
        .host_count = 2,
        .port = 7533};
    struct sleet_name name;
    name_write(&name, &identity);
    puts("\n# Endpoint 1122334455667788, on port 7533 of 192.0.2.1 and 2001:db8::1");
    print_sample("name", &name, sizeof name);
}

static void print_json(json_t *message)
{
    char text[PERF_CONTROL_BYTES];
    print_sample("perf", text, json_dumpb(message, text, sizeof text, JSON_COMPACT));
    json_decref(message);
}

void record_perf_messages(void)
{
    puts("\n# sleet perf asks for 2 s of verified latency at 64 bytes; 1,000 messages arrive");
    print_json(perf_plan_encode(&(struct perf_plan){
        .test = PERF_LATENCY, .message_bytes = 64, .duration_ns = 2 * SECOND, .verify = true}));
    print_json(perf_result_encode(
        &(struct perf_result){.messages = 1000, .number_digest = 12345, .packets_resent = 3}));
}
