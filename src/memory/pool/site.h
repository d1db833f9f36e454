/* A site is where one name lives: the pool's nodes as they answered just now, and which of them is
 * the name's home. Every request about a region goes through it, so that a node which has been lost
 * is waited for only once. Nodes are given by their index. */
#pragma once

#include "memory/pool/format.h"

/* The nodes as the user listed them, resolved. */
struct address_list {
    size_t count;
    char at[SLEET_MAX_POOL_NODES][SLEET_ADDRESS_TEXT_BYTES];
};

struct site {
    sleet_memory *memory;
    struct pool_nodes nodes;
    uint64_t lost_nodes; /* a bit for each */
    uint64_t fingerprint;
    struct name_digest digest;
    size_t home;
};

/* A part, and where it is. */
struct holding {
    struct part part;
    size_t node;
    struct sleet_handle handle;
};

int address_list_parse(const char *text, struct address_list *list, struct sleet_error *error);

/* Asks each node who it is. The site then still needs a name. */
int site_call(struct site *site, sleet_memory *memory, const struct address_list *addresses,
              struct sleet_error *error);
void site_choose_name(struct site *site, struct name_digest digest);

/* `generation` may be NULL for a kind that has none. */
struct part site_part(const struct site *site, enum part_kind kind,
                      const struct generation *generation);

/* Returns `status`, and remembers if it means that the node is lost. */
int site_note(struct site *site, size_t node, int status);

/* Whether the node now answers as another store than it did. */
bool site_node_has_restarted(struct site *site, size_t node);

/* Fails if the node has restarted since the site was called, even with its file. */
int site_check_running(struct site *site, size_t node, struct sleet_error *error);

int site_look_up(struct site *site, size_t node, const struct part *part, struct holding *found,
                 struct sleet_error *error);
int site_look_up_head(struct site *site, struct holding *head, struct sleet_error *error);

/* A region that has gone already is no failure. */
int site_free(struct site *site, const struct holding *holding, struct sleet_error *error);
int site_flush(struct site *site, const struct holding *holding, struct sleet_error *error);

/* Fails as manifest_read() does, or as a read. */
int site_read_manifest(struct site *site, const struct holding *holding, struct manifest *manifest,
                       struct sleet_error *error);
