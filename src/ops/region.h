/* Registered memory, and peers' operations on it. */
#pragma once

#include "ops/state.h"

struct region {
    uint8_t *bytes;
    uint64_t length;
    uint64_t origin;
    uint64_t key;
    void *context;
    uint32_t flags;
    sleet_tenant tenant;
    struct list users; /* accesses that will touch the memory again */
};

/* Where a request leads. */
struct target {
    struct region *region; /* NULL if it is refused */
    uint8_t *memory;
    uint8_t outcome;
};

/* ---- region.c ---- */

uint8_t region_rights_needed(const struct message_header *request);
struct target region_locate(const struct peer *peer, const struct message_header *request);
void region_destroy_all(struct engine *engine);

/* ---- access.c ---- */

enum verdict access_on_piece(struct peer *peer, const struct message_header *request,
                             const struct piece_frame *piece);
void access_on_result_delivered(struct transport_message *message);
void access_on_notice_read(struct operation *notice);

/* Does our own operation on our own memory, and returns its status. */
int access_from_self(struct peer *self, const struct message_header *request,
                     const uint8_t *payload, uint8_t *result);
void access_revoke_all(struct region *region);
void access_drop_all(struct peer *peer);
