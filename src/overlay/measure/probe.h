/* The packets that measure, and their answers. None leaves any state at the far end.
 * docs/measured-routes.md has the layouts. */
#pragma once

#include "overlay/measure/quality.h"
#include "wire/key.h"
#include "wire/packet.h"
#include "wire/route_list.h"

enum {
    PACKET_LINK_QUERY = 0x52,
    PACKET_LINK_STATE = 0x53,
    PACKET_RELAY_PROBE = 0x54,
    LINKS_PER_PAGE = 32,
    LINK_PAGE_BYTES = 12 + 28 * LINKS_PER_PAGE,
    MAX_PROBE_BYTES = BASE_PACKET_BYTES,
};

enum probe_kind {
    PROBE_HELLO, /* for an endpoint or a node */
    PROBE_RELAY, /* for a node, which answers only if it holds the key */
    PROBE_LINKS, /* asks a node for a page of its link state */
};

struct probe {
    enum probe_kind kind;
    uint64_t id;
    struct route route;
    struct address destination;
    uint8_t report_after; /* of a hello: the relay that is to report, from 1 */
    uint16_t page;        /* of a query */
};

struct link {
    struct address far_end;
    struct quality quality;
};

struct link_page {
    uint16_t next_page; /* 0 after the last */
    uint8_t count;
    struct link links[LINKS_PER_PAGE];
};

enum answer_kind {
    ANSWER_GREETING,
    ANSWER_NEEDS_KEY, /* to a hello with no key; it times the path as well as a greeting does */
    ANSWER_WRONG_KEY,
    ANSWER_REPORT,
    ANSWER_LINKS,
};

struct answer {
    enum answer_kind kind;
    uint64_t id;
    union {
        struct report report;
        struct link_page page;
    };
};

/* How the parts that do no I/O send. */
struct probe_sink {
    void (*send)(void *context, const struct probe *probe);
    void *context;
};

static inline const struct address *probe_first_hop(const struct probe *probe)
{
    return probe->route.count ? &probe->route.segments[0] : &probe->destination;
}

/* `keys` may be NULL only for a hello on the direct route. Returns the length. */
size_t probe_write(const struct probe *probe, const struct derived_keys *keys, uint16_t source_port,
                   uint8_t packet[MAX_PROBE_BYTES]);

MUST_CHECK bool answer_read(const uint8_t *packet, size_t length, const struct derived_keys *keys,
                            struct answer *answer);

/* ---- A node's side. A query is padded to LINK_PAGE_BYTES, so that no answer is longer ---- */

MUST_CHECK bool link_query_read(struct reader *reader, uint64_t *id, uint16_t *page);
size_t link_page_write(const struct link_page *page, uint64_t id, uint8_t bytes[LINK_PAGE_BYTES]);
