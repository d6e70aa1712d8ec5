// An ordered set of nodes that lie inside their owners, so that no operation allocates or fails.
//
// It is a treap. Addresses decide its shape, and the order of equal keys, so that no input can unbalance it. Each node
// knows the greatest `reach` below it, which makes it an interval tree.
#ifndef GES_BASE_TREE_H
#define GES_BASE_TREE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ges_tree_key {
    uint64_t major;
    uint64_t minor;
} ges_tree_key;

/// Its owner sets `key` and `reach`, and changes them only while it is in no tree.
typedef struct ges_tree_node {
    ges_tree_key key;
    uint64_t reach;
    uint64_t most_reach;
    struct ges_tree_node *sides[2];
} ges_tree_node;

/// The nodes with keys from `low` to `high` and a reach above `beyond`.
typedef struct ges_tree_query {
    ges_tree_key low;
    ges_tree_key high;
    uint64_t beyond;
    bool is_unordered;                              ///< Visits them in an order that favours no key.
    bool (*visit)(void *user, ges_tree_node *node); ///< True ends the search. NULL ends it at the first.
    void *user;
} ges_tree_query;

void ges_tree_insert(ges_tree_node **root, ges_tree_node *node);
void ges_tree_remove(ges_tree_node **root, ges_tree_node *node);
/// The node at which the search ended, or NULL.
ges_tree_node *ges_tree_search(ges_tree_node *root, const ges_tree_query *query);
/// The first node whose major key is at least `major`, or NULL.
ges_tree_node *ges_tree_from(ges_tree_node *root, uint64_t major);
/// The last node whose major key is less than `major`, or NULL.
ges_tree_node *ges_tree_before(ges_tree_node *root, uint64_t major);

#endif
