/* What an endpoint and `sleet top` say to each other.
 *
 * An endpoint holds a memory file and a pipe, the doorbell. Neither has a name in a file system: a
 * viewer opens them under /proc/PID/fd, which the kernel allows only to the same user, and from any
 * network namespace. The viewer writes a byte to the doorbell, and the endpoint writes a report
 * into the file. Nobody waits for anybody: the head's `edition` is odd while a report is being
 * written, and a viewer that finds it changed after reading tries again.
 *
 * Both are on one host, so numbers are in its byte order. Within a version, records may grow at
 * their ends and new kinds may appear; a reader skips what it does not know. */
#pragma once

#include "base/address.h"

#define WATCH_FILE_NAME "sleet-watch"
#define WATCH_MAGIC "SleetTop"

enum {
    WATCH_VERSION = 1,
    WATCH_RECORDS_OFFSET = 4096,
    WATCH_MAX_RECORDS_BYTES = 256 << 20,
    /* Peers' traffic is counted for this long after the last report. */
    WATCH_LEASE_SECONDS = 15,
    WATCH_NO_RANK = -1,
};

/* The bytes for the doorbell. */
enum watch_request { WATCH_ASK_PEERS = 'r', WATCH_ASK_PATHS = 'p' };

enum watch_report_flag { WATCH_HAS_PATHS = 1, WATCH_CUT_SHORT = 2 };

/* Every version begins with the first three members. */
struct watch_head {
    char magic[8];
    uint32_t version;
    int32_t process; /* as it knows itself; a forked child holds the file too, but is not this */
    uint64_t doorbell_inode;
    int32_t doorbell_descriptor;
    int32_t rank;
    struct address address;
    uint16_t flags;  /* enum watch_report_flag */
    uint32_t slices; /* turns with the endpoint's lock that the report has taken so far */
    uint64_t edition;
    uint64_t records_bytes;
};

/* A report is the endpoint, its counters, and each peer with its paths after it. */
enum watch_kind {
    WATCH_ENDPOINT = 1,
    WATCH_COUNTER = 2,
    WATCH_PEER = 3,
    WATCH_PATH = 4,
    WATCH_RELAYS = 5, /* an array of struct address, for the path that follows */
};

/* Comes before each record, which need not be aligned. */
struct watch_label {
    uint16_t kind;
    uint16_t length;
};

struct watch_endpoint {
    uint64_t at_ns; /* all times are on the endpoint's monotonic clock */
    uint64_t memory_bytes;
};

struct watch_counter {
    uint64_t value;
    char name[48];
};

/* Totals since the peer's `since_ns`. */
struct watch_traffic {
    uint64_t bytes_sent;
    uint64_t packets_sent;
    uint64_t packets_lost;
};

enum watch_peer_state {
    WATCH_PEER_UNCONNECTED,
    WATCH_PEER_OPENING,
    WATCH_PEER_OPEN,
    WATCH_PEER_SILENT,
    WATCH_PEER_CLOSING,
    WATCH_PEER_LEFT,
};

/* Peers come in the order of their handles' low 32 bits. */
struct watch_peer {
    uint64_t handle;
    uint64_t at_ns;
    uint64_t since_ns; /* 0 if its traffic is not counted */
    struct watch_traffic traffic;
    uint64_t bytes_received;
    uint64_t round_trip_ns;
    uint64_t window_bytes;
    uint64_t in_flight_bytes;
    uint64_t queued_bytes;
    uint32_t tenant;
    uint16_t packet_bytes;
    struct address address;
    uint8_t state; /* enum watch_peer_state */
    uint8_t encrypted;
    uint8_t shares_memory;
    uint8_t paths;
    uint8_t paths_working;
    uint8_t paths_in_use;
    uint16_t spare;
};

/* A narrow path works, but carries smaller packets than another has. */
enum watch_path_state { WATCH_PATH_UP, WATCH_PATH_NARROW, WATCH_PATH_DOWN };

/* Paths come in the order of their indexes. */
struct watch_path {
    struct watch_traffic traffic;
    uint32_t round_trip_ns;
    uint32_t queue_delay_ns;
    uint32_t window_bytes; /* in flight on it, and what it has earned the right to send */
    uint16_t packet_bytes;
    uint16_t local_port;
    struct address destination;
    uint8_t index;
    uint8_t state; /* enum watch_path_state */
    uint32_t spare;
};

_Static_assert(sizeof(struct watch_head) == 72 && sizeof(struct watch_peer) == 120 &&
                   sizeof(struct watch_path) == 64,
               "the layout is fixed, and has no padding through which memory could leak");
