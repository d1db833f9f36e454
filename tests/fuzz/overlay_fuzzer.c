/* What measured routes read: files of nodes, etcd's listings, queries, and answers to probes. */

#include "fuzz.h"
#include "overlay/directory/etcd.h"
#include "overlay/measure/probe.h"

enum parser { NODE_FILE, LISTING, QUERY, ANSWER, PARSER_COUNT };

static void check_list(const struct node_list *list)
{
    CHECK(list->count <= MAX_NODES);
    for (const struct address *node = list->nodes; node < list->nodes + list->count; node++)
        CHECK(node->port && host_is_unicast(&node->host) && !segment_is_name(node));
}

static void read_node_file(const char *text, size_t length)
{
    struct node_list list;
    struct sleet_error error;
    if (node_list_parse(text, length, &list, &error))
        check_list(&list);
    else
        CHECK(strncmp(error.reason, "line ", strlen("line ")) == 0);
}

static void read_listing(const char *text, size_t length)
{
    struct etcd_listing listing;
    if (!etcd_listing_parse(text, length, false, &listing))
        return;
    check_list(&listing.list);
    for (size_t index = 0; index < listing.list.count; index++)
        CHECK(!host_is_loopback(&listing.list.nodes[index].host) &&
              !host_is_link_local(&listing.list.nodes[index].host));
}

static void read_query(struct reader input)
{
    size_t length = reader_left(&input);
    uint64_t id;
    uint16_t page;
    CHECK(!link_query_read(&input, &id, &page) || length >= LINK_PAGE_BYTES);
}

static void read_answer(struct reader input)
{
    struct derived_keys keys;
    key_derive(&(struct key){{0}}, &keys);
    struct answer answer;
    if (!answer_read(input.at, reader_left(&input), &keys, &answer) || answer.kind != ANSWER_LINKS)
        return;
    CHECK(answer.page.count <= LINKS_PER_PAGE);
    for (size_t index = 0; index < answer.page.count; index++) {
        const struct quality *link = &answer.page.links[index].quality;
        struct quality twice = quality_join(link, link);
        CHECK(twice.loss >= 0 && twice.loss <= 1);
        CHECK(quality_cost_ns(&twice) >= quality_cost_ns(link));
    }
}

void fuzz_one(struct reader input)
{
    uint8_t parser = read_u8(&input) % PARSER_COUNT;
    /* None of etcd's may even be looked up. */
    fuzz_forbids_names = parser != NODE_FILE;
    if (parser == NODE_FILE)
        read_node_file((const char *)input.at, reader_left(&input));
    else if (parser == LISTING)
        read_listing((const char *)input.at, reader_left(&input));
    else if (parser == QUERY)
        read_query(input);
    else
        read_answer(input);
}

void fuzz_seeds(seed_taker *take)
{
    static const char FILE_TEXT[] = "\xef\xbb\xbf# nodes\r\n192.0.2.1\n[2001:db8::1]:7 # b\n";
    static const char LISTING_TEXT[] =
        "{\"header\":{},\"more\":true,\"kvs\":[{\"key\":\"L3NsZWV0L25vZGVzLzE5Mi4wLjIuMTo3\"}]}";
    fuzz_take_tagged(take, NODE_FILE, FILE_TEXT, strlen(FILE_TEXT));
    fuzz_take_tagged(take, LISTING, LISTING_TEXT, strlen(LISTING_TEXT));
    uint8_t bytes[LINK_PAGE_BYTES] = {PACKET_LINK_QUERY};
    fuzz_take_tagged(take, QUERY, bytes, sizeof bytes);
    fuzz_take_tagged(take, ANSWER, bytes,
                     link_page_write(&(struct link_page){.count = 2}, 1, bytes));
    report_write(&(struct report){.hop = 1}, bytes);
    fuzz_take_tagged(take, ANSWER, bytes, REPORT_BYTES);
}
