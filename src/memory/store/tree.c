/* Each change notes the links that it follows on the way down, and balances them on the way up. */
#include "memory/store/tree.h"

/* An AVL tree of this height has more nodes than memory could hold. */
enum { MAX_HEIGHT = 80 };

struct trail {
    struct tree_node **links[MAX_HEIGHT];
    size_t count;
};

static int height_of(const struct tree_node *node)
{
    return node ? node->height : 0;
}

static void measure(struct tree_node *node)
{
    int before = height_of(node->children[0]), after = height_of(node->children[1]);
    node->height = 1 + (before > after ? before : after);
}

static struct tree_node *raise_child(struct tree_node *node, bool side)
{
    struct tree_node *child = node->children[side];
    node->children[side] = child->children[!side];
    child->children[!side] = node;
    measure(node);
    measure(child);
    return child;
}

static struct tree_node *balance(struct tree_node *node)
{
    bool side = height_of(node->children[1]) > height_of(node->children[0]);
    struct tree_node *taller = node->children[side];
    measure(node);
    if (!taller || taller->height < height_of(node->children[!side]) + 2)
        return node;
    struct tree_node *inner = taller->children[!side];
    if (inner && inner->height > height_of(taller->children[side]))
        node->children[side] = raise_child(taller, !side);
    return raise_child(node, side);
}

static struct tree_node **step_down(struct trail *trail, struct tree_node **link, bool side)
{
    trail->links[trail->count++] = link;
    return &(*link)->children[side];
}

/* The link that leads to the key's node, or the null one where it would be. */
static struct tree_node **descend(struct trail *trail, struct tree_node **link, tree_order *order,
                                  const void *key)
{
    trail->count = 0;
    for (int relation; *link && (relation = order(key, *link)) != 0;)
        link = step_down(trail, link, relation > 0);
    return link;
}

static void ascend(struct trail *trail)
{
    while (trail->count) {
        struct tree_node **link = trail->links[--trail->count];
        *link = balance(*link);
    }
}

struct tree_node *tree_insert(struct tree_node *root, tree_order *order, const void *key,
                              struct tree_node *node)
{
    struct trail trail;
    *node = (struct tree_node){.height = 1};
    *descend(&trail, &root, order, key) = node;
    ascend(&trail);
    return root;
}

static struct tree_node *take_first(struct tree_node **link)
{
    struct trail trail;
    trail.count = 0;
    while ((*link)->children[0])
        link = step_down(&trail, link, 0);
    struct tree_node *first = *link;
    *link = first->children[1];
    ascend(&trail);
    return first;
}

struct tree_node *tree_remove(struct tree_node *root, tree_order *order, const void *key)
{
    struct trail trail;
    struct tree_node **link = descend(&trail, &root, order, key), *node = *link;
    if (node && node->children[1]) {
        struct tree_node *next = take_first(&node->children[1]);
        *next = *node;
        *link = balance(next);
    } else if (node) {
        *link = node->children[0];
    }
    ascend(&trail);
    return root;
}

struct tree_node *tree_seek(struct tree_node *root, tree_order *order, const void *key, bool after)
{
    struct tree_node *found = NULL;
    while (root) {
        int relation = order(key, root);
        bool passed = relation > 0 || (relation == 0 && after);
        if (!passed)
            found = root;
        root = root->children[passed];
    }
    return found;
}
