/* The nodes that a directory names, and their form in a file: a HOST[:PORT] on each line. */
#pragma once

#include "base/address.h"
#include "sleet/sleet.h"

enum { MAX_NODES = 256, MAX_NODE_FILE_BYTES = 65536 };

struct node_list {
    size_t count;
    struct address nodes[MAX_NODES];
};

bool node_list_has(const struct node_list *list, const struct address *node);

/* False if it is full. A node that is there already is not added again. */
bool node_list_add(struct node_list *list, const struct address *node);

/* A failure's reason begins "line N: ". It may block to resolve a host. */
bool node_list_parse(const char *text, size_t length, struct node_list *list,
                     struct sleet_error *error);
