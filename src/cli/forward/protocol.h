/* The messages between a forwarder and a node. docs/forward.md specifies them. */
#pragma once

#include "base/basics.h"

#include <sleet/sleet.h>

enum {
    FORWARD_VERSION = 1,
    FORWARD_CHANNEL = 1,
    LONGEST_HOST = 253,
    LONGEST_REASON = 200,
    LONGEST_CONTROL_BYTES = 6 + LONGEST_HOST,
    LONGEST_DATA_BYTES = 65536,
    /* A DATA message takes up this many positions more than it has bytes, so that a window bounds
     * the memory of tiny ones too. */
    DATA_OVERHEAD = 128,
};

/* A tag is the service's 16 bits, a kind's 8 and a stream's 40. */
#define FORWARD_TAG (UINT64_C(0x4657) << 48)
#define STREAM_MASK ((UINT64_C(1) << 40) - 1)

enum frame_kind {
    FRAME_OPENED = 0x01,
    FRAME_DATA = 0x02,
    FRAME_CREDIT = 0x03,
    FRAME_END = 0x04,
    FRAME_RESET = 0x05,
    FRAME_OPEN = 0x20,
    FRAME_KNOCK = 0x40,
    FRAME_WATCH = 0x41, /* never sent: a receive for it fails when the connection does */

    /* The bits of a kind that vary among those about an open stream, and among those and OPEN. */
    STREAM_KINDS = 0x1f,
    LINK_KINDS = 0x3f,
};

enum reset_cause {
    CAUSE_SOCKET = 0, /* the TCP program reset its connection, which is no fault of ours */
    CAUSE_PROTOCOL = 1,
    CAUSE_VERSION = 2,
    CAUSE_LIMIT = 3,
    CAUSE_NOT_ALLOWED = 4,
    CAUSE_LOOKUP = 5,
    CAUSE_CONNECT = 6,
    CAUSE_STOPPING = 7,
    CAUSE_CONNECTION = 8,
};

struct target {
    char host[LONGEST_HOST + 1]; /* a name or an address, without brackets */
    uint16_t port;
};

struct frame {
    uint8_t kind;
    uint64_t stream;
    uint64_t number;      /* a position, a limit on positions, or OPEN's version */
    const uint8_t *bytes; /* DATA's, which stay in the message */
    size_t length;
    union {
        struct {
            uint32_t window;
            struct target target;
        };
        struct {
            uint8_t cause;
            char reason[LONGEST_REASON + 1]; /* printable ASCII, once read */
        };
    };
};

static inline uint64_t frame_tag(uint8_t kind, uint64_t stream)
{
    return FORWARD_TAG | (uint64_t)kind << 40 | stream;
}

static inline uint8_t frame_kind_of(uint64_t tag)
{
    return (uint8_t)(tag >> 40);
}

/* The `ignore` of a receive for any stream, and for kinds that differ in these bits. */
static inline uint64_t frame_ignore(uint8_t kind_bits)
{
    return (uint64_t)kind_bits << 40 | STREAM_MASK;
}

bool target_host_is_valid(const char *host, size_t length);

enum { TARGET_TEXT_BYTES = LONGEST_HOST + sizeof "[]:65535" };
void target_format(const struct target *target, char text[TARGET_TEXT_BYTES]);

/* False for a malformed message, of which only the kind, stream and number are then set. The body
 * of an unknown kind, or of an OPEN of another version, is not looked at. */
MUST_CHECK bool frame_read(uint64_t tag, uint64_t number, const void *body, size_t length,
                           struct frame *frame);

/* Writes the body of any kind but DATA, and returns its length. */
size_t frame_write(const struct frame *frame, uint8_t body[LONGEST_CONTROL_BYTES]);
