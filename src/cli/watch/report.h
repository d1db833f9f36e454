/* One endpoint's report as a viewer holds it, and the rates between two reports. Any process of the
 * user can pose as an endpoint, so nothing in a report is trusted. */
#pragma once

#include "endpoint/watch_format.h"
#include "wire/route_list.h"

/* Over the time between two reports. Each is NAN if it is not known. */
struct flow {
    double sent_bits_per_second;
    double received_bits_per_second;
    double loss; /* the share of the packets that were sent */
};

struct path_view {
    struct watch_path facts;
    struct route route;
    struct flow flow;
};

/* Paths are most of a large report, so they stay as they came until they are shown. */
struct peer_view {
    struct watch_peer facts;
    struct flow flow;
    struct reader paths;
    struct reader earlier_paths;
    double seconds; /* since the earlier report, or NAN */
};

enum { MAX_REPORT_COUNTERS = 1024, MAX_PEER_PATHS = 64 };

/* All zeros is an empty one. */
struct report_view {
    uint8_t *records;
    struct watch_endpoint facts;
    struct flow flow;
    struct watch_counter *counters; /* their names are lower-case words with '_' between them */
    size_t counter_count;
    struct peer_view *peers;
    size_t peer_count;
};

/* Takes `records` over, which came from malloc(). False if they make no sense or memory is short,
 * and then the view is empty. */
bool report_view_parse(struct report_view *view, uint8_t *records, size_t length);

/* Works out the flows. `earlier` must last as long as paths are listed. */
void report_view_compare(struct report_view *view, const struct report_view *earlier);
void report_view_free(struct report_view *view);

/* Returns how many there are. */
size_t peer_view_paths(const struct peer_view *peer, struct path_view paths[MAX_PEER_PATHS]);

const char *peer_state_word(const struct watch_peer *peer);
const char *path_state_word(const struct watch_path *path);
