#include <openssl/evp.h>
#include <stdio.h>

#include "overlay/directory/etcd.h"
#include "overlay/measure/mesh.h"
#include "testing.h"
#include "wire/greeting.h"

CASE(a_gauge_counts_a_loss_only_when_it_is_overdue_and_takes_it_back)
{
    struct gauge gauge;
    gauge_init(&gauge, &(uint64_t){1});
    uint64_t ids[4];
    for (size_t index = 0; index < 4; index++)
        ids[index] = gauge_send(&gauge, SECOND);
    assert_true(gauge_answer(&gauge, ids[0], SECOND + 1000));
    assert_true(gauge_answer(&gauge, ids[1], SECOND + 3000));
    assert_true(gauge_answer(&gauge, ids[2], SECOND + 2000));
    assert_false(gauge_answer(&gauge, ids[2], SECOND + 9000));
    assert_false(gauge_answer(&gauge, ids[3] + 1, SECOND));
    struct reading early = gauge_read(&gauge, SECOND + MILLISECOND);
    assert_true(early.pending == 1 && early.lost == 0);
    assert_true(early.floor_ns == 1000 && early.quality.delay_ns == 2000);
    assert_int_equal(early.quality.jitter_ns, 1500);
    assert_true(gauge_read(&gauge, 2 * SECOND).quality.loss == 0.25);
    assert_true(gauge_answer(&gauge, ids[3], 3 * SECOND));
    assert_int_equal(gauge_read(&gauge, 3 * SECOND).lost, 0);
}

CASE(an_answer_from_before_the_window_is_not_taken_for_a_later_probe)
{
    struct gauge gauge;
    gauge_init(&gauge, &(uint64_t){1});
    uint64_t first = gauge_send(&gauge, 0);
    for (int count = 0; count < GAUGE_WINDOW; count++)
        gauge_send(&gauge, 1);
    assert_false(gauge_answer(&gauge, first, 2));
    assert_true(gauge_answer(&gauge, first + 1, 2));
}

CASE(a_page_of_links_has_these_bytes_and_no_cut_of_it_is_read)
{
    struct link link = {{host_from_text("192.0.2.1"), 7534}, {2 * MILLISECOND, 5000, 1}};
    uint8_t bytes[LINK_PAGE_BYTES];
    size_t length = link_page_write(&(struct link_page){3, 1, {link}}, 9, bytes);
    assert_bytes(bytes, length,
                 "53 01 0003 0000000000000009 00000000000000000000ffffc0000201 1d6e"
                 "000007d0 00000005 ffff");
    struct answer answer;
    REQUIRE(answer_read(bytes, length, NULL, &answer));
    assert_true(answer.kind == ANSWER_LINKS && answer.id == 9 && answer.page.next_page == 3);
    assert_true(quality_is_dead(&answer.page.links[0].quality));
    assert_int_equal(answer.page.links[0].quality.delay_ns, 2 * MILLISECOND);
    while (length--)
        assert_false(answer_read(bytes, length, NULL, &answer));
}

CASE(a_query_shorter_than_its_answer_is_not_read)
{
    struct derived_keys keys;
    key_derive(&(struct key){{1}}, &keys);
    struct probe query = {
        .kind = PROBE_LINKS, .id = 7, .page = 2, .destination = {host_from_text("192.0.2.1"), 1}};
    uint8_t packet[MAX_PROBE_BYTES];
    struct reader whole = reader_over(packet, probe_write(&query, &keys, 1, packet));
    struct srou header;
    assert_true(srou_read(&whole, &header) == SROU_SOUND && srou_verify(&header, &keys.seal));
    struct reader cut = reader_over(whole.at, reader_left(&whole) - 1);
    uint64_t id;
    uint16_t page;
    assert_false(link_query_read(&cut, &id, &page));
    assert_true(link_query_read(&whole, &id, &page) && id == 7 && page == 2);
}

CASE(a_challenge_counts_only_with_the_right_seal)
{
    struct derived_keys ours, theirs;
    key_derive(&(struct key){{1}}, &ours);
    key_derive(&(struct key){{2}}, &theirs);
    struct greeting challenge = {.type = PACKET_CHALLENGE,
                                 .receiver_connection_id = 5,
                                 .packet_limit_bytes = BASE_PACKET_BYTES,
                                 .sender = {.endpoint_id = 1, .port = 1}};
    uint8_t packet[MAX_GREETING_BYTES];
    struct answer answer;
    size_t length = greeting_write(packet, &challenge);
    assert_true(answer_read(packet, length, &ours, &answer) && answer.kind == ANSWER_WRONG_KEY);
    challenge.seal = (struct seal){.present = true, .key_id = ours.id, .key = &ours.seal};
    length = greeting_write(packet, &challenge);
    assert_false(answer_read(packet, length, &theirs, &answer));
    assert_true(answer_read(packet, length, &ours, &answer));
    assert_true(answer.kind == ANSWER_GREETING && answer.id == 5);
}

static void count_probe(void *counts, const struct probe *probe)
{
    ((unsigned *)counts)[probe->destination.port - 1]++;
}

CASE(a_full_mesh_is_probed_evenly_at_a_fixed_rate_and_described_in_pages)
{
    static struct mesh mesh;
    struct node_list list = {0};
    for (int port = 1; port <= MAX_NODES; port++)
        assert_true(node_list_add(&list, &(struct address){host_from_text("192.0.2.1"), port}));
    assert_false(node_list_add(&list, &(struct address){.port = 1}));
    mesh_set_nodes(&mesh, &list, &list.nodes[0]);
    unsigned counts[MAX_NODES] = {0}, described = 0;
    for (uint64_t now_ns = 0; now_ns < SECOND * 3 * (MAX_NODES - 1) / MESH_PROBES_PER_SECOND;)
        now_ns = mesh_tick(&mesh, now_ns, &(struct probe_sink){count_probe, counts});
    for (size_t index = 0; index < MAX_NODES; index++)
        assert_int_equal(counts[index], index ? 3 : 0);
    struct link_page page = {0};
    do {
        mesh_describe(&mesh, page.next_page, &page);
        for (size_t index = 0; index < page.count; index++)
            assert_int_equal(page.links[index].far_end.port, 2 + described++);
    } while (page.next_page);
    assert_int_equal(described, MAX_NODES - 1);
}

CASE(a_file_reads_the_same_however_it_was_saved)
{
    static const char *const TEXTS[] = {
        "192.0.2.1\n[2001:db8::a]:9\n",
        "\xef\xbb\xbf# relays\r\n\r\n 192.0.2.1:7534\t# west\r\n[2001:DB8::A]:9",
        "192.0.2.1\r[2001:db8::a]:9\r192.0.2.1\r",
    };
    for (size_t index = 0; index < ARRAY_LENGTH(TEXTS); index++) {
        struct node_list list;
        REQUIRE(node_list_parse(TEXTS[index], strlen(TEXTS[index]), &list, NULL));
        assert_true(list.count == 2 && list.nodes[0].port == 7534 && list.nodes[1].port == 9);
        assert_host(&list.nodes[0].host, "192.0.2.1");
        assert_host(&list.nodes[1].host, "2001:db8::a");
    }
}

static void assert_rejected(const char *text, size_t length, const char *reason)
{
    struct node_list list;
    struct sleet_error error;
    assert_false(node_list_parse(text, length, &list, &error));
    assert_contains(error.reason, reason);
    assert_null(strstr(error.reason, "5ec2e7"));
}

#define ASSERT_REJECTED(text, reason) assert_rejected(text, sizeof(text) - 1, reason)

CASE(a_wrong_file_is_named_by_line_and_cause)
{
    ASSERT_REJECTED("\r\n192.0.2.1,192.0.2.2", "line 2: write one HOST");
    ASSERT_REJECTED("\xff\xfe"
                    "1\0",
                    "line 1: this is not UTF-8");
    ASSERT_REJECTED("192.0.2.1:70000", "up to 65535");
    ASSERT_REJECTED("224.0.0.1", "not one host");
    ASSERT_REJECTED("2001:db8::1", "needs brackets");
    ASSERT_REJECTED("direct", "always tried");
    ASSERT_REJECTED("sleet-key-1:5ec2e7", "this is a key");
    char text[(MAX_NODES + 1) * 16];
    size_t length = 0;
    for (int port = 1; port <= MAX_NODES + 1; port++)
        length += (size_t)sprintf(text + length, "192.0.2.1:%d\n", port);
    assert_rejected(text, length, "line 257: there may be at most 256");
}

static size_t nodes_in_entry(const char *key, bool allows_loopback)
{
    char encoded[256], text[512];
    EVP_EncodeBlock((uint8_t *)encoded, (const uint8_t *)key, (int)strlen(key));
    snprintf(text, sizeof text, "{\"header\":{},\"kvs\":[{\"key\":\"%s\"}]}", encoded);
    struct etcd_listing listing;
    assert_true(etcd_listing_parse(text, strlen(text), allows_loopback, &listing));
    assert_int_equal(listing.list.count + listing.ignored, 1);
    return listing.list.count;
}

CASE(etcd_cannot_name_what_is_no_node)
{
    static const char *const WRONG[] = {ETCD_PREFIX "localhost:7534", ETCD_PREFIX "127.0.0.1:7534",
                                        ETCD_PREFIX "169.254.0.9:80", ETCD_PREFIX "[fe80::1]:7534",
                                        ETCD_PREFIX "224.0.0.1:7534", ETCD_PREFIX "0.0.0.0:7534",
                                        ETCD_PREFIX "255.0.1.2:7534", ETCD_PREFIX "192.0.2.1:0",
                                        ETCD_PREFIX "192.0.2.1",      ETCD_PREFIX "[:1",
                                        ETCD_PREFIX ":7534",          "/other/192.0.2.1:7534"};
    for (size_t index = 0; index < ARRAY_LENGTH(WRONG); index++)
        assert_int_equal(nodes_in_entry(WRONG[index], false), 0);
    assert_int_equal(nodes_in_entry(ETCD_PREFIX "[64:ff9b::169.254.0.9]:80", false), 0);
    assert_int_equal(nodes_in_entry(ETCD_PREFIX "0.1.2.3:7534", false), 0);
    assert_int_equal(nodes_in_entry(ETCD_PREFIX "192.0.2.1:7534", false), 1);
    assert_int_equal(nodes_in_entry(ETCD_PREFIX "[2001:db8::1]:7534", false), 1);
    assert_int_equal(nodes_in_entry(ETCD_PREFIX "127.0.0.1:7534", true), 1);
    assert_false(etcd_listing_parse("{}", 2, true, &(struct etcd_listing){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gauge_counts_a_loss_only_when_it_is_overdue_and_takes_it_back),
        cmocka_unit_test(an_answer_from_before_the_window_is_not_taken_for_a_later_probe),
        cmocka_unit_test(a_page_of_links_has_these_bytes_and_no_cut_of_it_is_read),
        cmocka_unit_test(a_query_shorter_than_its_answer_is_not_read),
        cmocka_unit_test(a_challenge_counts_only_with_the_right_seal),
        cmocka_unit_test(a_full_mesh_is_probed_evenly_at_a_fixed_rate_and_described_in_pages),
        cmocka_unit_test(a_file_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_wrong_file_is_named_by_line_and_cause),
        cmocka_unit_test(etcd_cannot_name_what_is_no_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
