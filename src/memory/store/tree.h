/* An intrusive AVL tree. Keys are unique, and an empty tree is a null root. */
#pragma once

#include "base/basics.h"

struct tree_node {
    struct tree_node *children[2]; /* before, after */
    int height;
};

/* As strcmp(), of a key and a node's key. */
typedef int tree_order(const void *key, const struct tree_node *node);

/* These two return the new root. The key must be absent for the one, and present for the other. */
MUST_CHECK struct tree_node *tree_insert(struct tree_node *root, tree_order *order, const void *key,
                                         struct tree_node *node);
MUST_CHECK struct tree_node *tree_remove(struct tree_node *root, tree_order *order,
                                         const void *key);

/* The first node that is not before `key`, or that is after it; or NULL. */
struct tree_node *tree_seek(struct tree_node *root, tree_order *order, const void *key, bool after);
