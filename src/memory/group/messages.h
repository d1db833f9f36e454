/* What the members of a group say to each other. Each reader returns false for what is malformed.
 */
#pragma once

#include "base/address.h"
#include "memory/group/call.h"

enum { GROUP_VERSION = 1 };

enum group_channel {
    CHANNEL_JOIN,     /* the tag is an enum join_tag */
    CHANNEL_NOTICE,   /* the tag is 0 */
    CHANNEL_EXCHANGE, /* the tag is the call's number */
    CHANNEL_BLOCKS,   /* the tag names the call, the move and the lane; the bytes are a block */
};

/* A roster is the struct sleet_name of each rank. */
enum join_tag { TAG_APPLICATION = 0x67726f7570, TAG_ROSTER };

/* ---- From a caller to rank 0 ---- */

struct application {
    uint16_t version; /* the rest are read only if it is ours */
    uint16_t rank;
    uint16_t size;
    bool gives_up; /* its wait is over, and it asks who is missing */
    struct identity identity;
};

enum { APPLICATION_BYTES = 7 + SLEET_NAME_BYTES };

void application_write(uint8_t bytes[APPLICATION_BYTES], const struct application *application);
MUST_CHECK bool application_read(const uint8_t *bytes, size_t length,
                                 struct application *application);

/* ---- Why a group has failed ---- */

enum cause {
    CAUSE_LOST = 1,      /* `detail` is the negated status of an operation with the member */
    CAUSE_MALFORMED = 2, /* the member sent what no member may */
    CAUSE_ABSENT = 3,    /* `detail` members never came, and `rank` is the first */
    CAUSE_TAKEN = 4,     /* the member has the rank that a caller asked for */
    CAUSE_SIZE = 5,      /* rank 0 has `detail` members, and a caller does not */
    CAUSE_VERSION = 6,   /* rank 0 has version `detail`, and a caller does not */
};

struct notice {
    uint64_t call_number; /* the first call that fails; the join is call 0 */
    uint16_t cause;
    uint16_t detail;
    uint16_t sender;
    uint16_t rank;
    struct address address; /* of that rank */
};

enum { NOTICE_BYTES = 18 + HOST_BYTES };

void notice_write(uint8_t bytes[NOTICE_BYTES], const struct notice *notice);
MUST_CHECK bool notice_read(const uint8_t *bytes, size_t length, struct notice *notice);

/* ---- The head of a message of the exchange ---- */

struct claim {
    struct terms terms;
    uint16_t rank;
};

/* The call of some of the members. If they differ, `dissent` has a kind, and is another call. */
struct ballot {
    struct claim first;
    struct claim dissent;
};

enum { BALLOT_BYTES = 32 };

void ballot_write(uint8_t bytes[BALLOT_BYTES], const struct ballot *ballot);
MUST_CHECK bool ballot_read(const uint8_t *bytes, size_t length, uint32_t size,
                            struct ballot *ballot);
