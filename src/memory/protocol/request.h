/* A client's requests about sessions and the catalogue, and a node's answers. A request's tag is
 * REQUEST_TAG plus a number, and its answer's is ANSWER_TAG plus the same. */
#pragma once

#include "sleet/memory.h"
#include "wire/cursor.h"

#define REQUEST_TAG UINT64_C(0x4d02000000000000)
#define ANSWER_TAG UINT64_C(0x4d03000000000000)
#define TAG_NUMBER_MASK UINT64_C(0x0000ffffffffffff)

enum { REQUEST_MOST_BYTES = 1024, ANSWER_MOST_BYTES = 16384 };

/* An answer is a status, and after a success what is named here. */
enum verb {
    VERB_OPEN_SESSION = 1,  /* `key` is one to resume, or 0. Gives the session */
    VERB_CLOSE_SESSION = 2, /* has no answer */
    VERB_ALLOCATE = 3,      /* `argument` is the length. Gives an entry */
    VERB_LOOK_UP = 4,       /* gives an entry */
    VERB_LIST = 5, /* gives entries with the prefix `name`, past `after`; none at the end */
    VERB_RENAME = 6,
    VERB_REPLACE = 7, /* a rename that frees the region whose key is `argument` */
    VERB_FREE = 8,    /* with a `name`, only if the region has it */
    VERB_FLUSH = 9,
    VERB_QUERY = 10, /* gives the members of struct sleet_memory_status */
};

typedef char region_name[SLEET_MAX_REGION_NAME_BYTES + 1];

struct request {
    uint64_t key;
    uint64_t argument;
    uint8_t verb;
    region_name name;
    region_name after;
};

struct entry {
    uint64_t key;
    uint64_t length;
    region_name name;
};

enum { ENTRY_MOST_BYTES = sizeof(struct entry) };

/* Bytes past the known fields are for later releases. */
MUST_CHECK bool request_read(struct reader *reader, struct request *request);
void request_write(struct writer *writer, const struct request *request);

MUST_CHECK bool entry_read(struct reader *reader, struct entry *entry);
void entry_write(struct writer *writer, uint64_t key, uint64_t length, const char *name);

static inline int answer_read_status(struct reader *reader)
{
    int status = -(int)read_u16(reader);
    return reader->failed ? SLEET_ERROR_UNSUPPORTED : status;
}

static inline void answer_write_status(struct writer *writer, int status)
{
    write_u16(writer, (uint16_t)-status);
}
