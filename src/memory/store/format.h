/* The bytes of a memory file: two copies of a header, which points to a log of records.
 * docs/memory-nodes.md has the layout. */
#pragma once

#include "memory/store/arena.h"
#include "sleet/memory.h"
#include "wire/checksum.h"
#include "wire/cursor.h"

enum {
    MEMORY_FILE_VERSION = 1,
    HEADER_COPIES = 2,
    HEADER_BYTES = STORE_UNIT_BYTES,
    HEADERS_BYTES = HEADER_COPIES * HEADER_BYTES,
    FREE_RECORD_BYTES = 1 + 8 + CHECKSUM_BYTES,
    NAMELESS_RECORD_BYTES = FREE_RECORD_BYTES + 3 * 8 + 1, /* an allocation's, less its name */
    MAX_RECORD_BYTES = NAMELESS_RECORD_BYTES + SLEET_MAX_REGION_NAME_BYTES,
};

struct file_header {
    uint32_t version;
    uint64_t store_id;
    uint64_t sequence; /* the copy with the higher one counts */
    struct range log;  /* its room, which is empty in a new file */
    uint64_t log_bytes;
};

/* From worst to best. */
enum header_verdict { HEADER_FOREIGN, HEADER_DAMAGED, HEADER_SOUND };

void file_header_write(const struct file_header *header, uint8_t bytes[HEADER_BYTES]);

/* A sound header of another version has no other member. */
enum header_verdict file_header_read(const uint8_t bytes[HEADER_BYTES], struct file_header *header);

enum record_kind {
    RECORD_ALLOCATE = 1,
    RECORD_RENAME = 2, /* it also frees the owner's region that had the name */
    RECORD_FREE = 3,
};

struct log_record {
    uint8_t kind;
    uint64_t key;
    uint64_t key_id, offset, length; /* of an allocation */
    const char *name;                /* but not of a free */
};

/* Returns its length. */
size_t log_record_write(const struct log_record *record, uint8_t *bytes);

/* False if it is damaged. The record's name is put in `name`. */
MUST_CHECK bool log_record_read(struct reader *reader, struct log_record *record,
                                char name[SLEET_MAX_REGION_NAME_BYTES + 1]);
