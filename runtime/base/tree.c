// A treap whose weights are hashes of the addresses, so that a node need not store one.
#include "base/tree.h"

#include "base/hash.h"

static uint64_t weight_of(const ges_tree_node *node) {
    return ges_hash_word(0, (uintptr_t)node);
}

static bool is_less(ges_tree_key first, ges_tree_key second) {
    return first.major != second.major ? first.major < second.major : first.minor < second.minor;
}

static bool side_for(const ges_tree_node *parent, const ges_tree_node *node) {
    return is_less(parent->key, node->key) || (!is_less(node->key, parent->key) && (uintptr_t)parent < (uintptr_t)node);
}

static void measure(ges_tree_node *node) {
    node->most_reach = node->reach;
    for (size_t side = 0; side < 2; side++) {
        if (node->sides[side] != NULL && node->sides[side]->most_reach > node->most_reach) {
            node->most_reach = node->sides[side]->most_reach;
        }
    }
}

/// Puts a node's child in its place.
static void lift(ges_tree_node **place, bool side) {
    ges_tree_node *parent = *place;
    ges_tree_node *child = parent->sides[side];
    parent->sides[side] = child->sides[!side];
    child->sides[!side] = parent;
    measure(parent);
    *place = child;
}

void ges_tree_insert(ges_tree_node **root, ges_tree_node *node) {
    if (*root == NULL) {
        node->sides[0] = node->sides[1] = NULL;
        *root = node;
    } else {
        bool side = side_for(*root, node);
        ges_tree_insert(&(*root)->sides[side], node);
        if ((*root)->sides[side] == node && weight_of(node) > weight_of(*root)) {
            lift(root, side);
        }
    }
    measure(*root);
}

void ges_tree_remove(ges_tree_node **root, ges_tree_node *node) {
    if (*root == node) {
        if (node->sides[0] == NULL || node->sides[1] == NULL) {
            *root = node->sides[node->sides[0] == NULL];
            return;
        }
        lift(root, weight_of(node->sides[1]) > weight_of(node->sides[0]));
    }
    ges_tree_remove(&(*root)->sides[side_for(*root, node)], node);
    measure(*root);
}

static bool ends_at(ges_tree_node *node, const ges_tree_query *query) {
    return node->reach > query->beyond && (query->visit == NULL || query->visit(query->user, node));
}

ges_tree_node *ges_tree_search(ges_tree_node *root, const ges_tree_query *query) {
    while (root != NULL && root->most_reach > query->beyond) {
        bool is_low = is_less(root->key, query->low);
        if (is_low || is_less(query->high, root->key)) {
            root = root->sides[is_low];
            continue;
        }
        if (query->is_unordered && ends_at(root, query)) {
            return root;
        }
        ges_tree_node *found = root->sides[0] != NULL ? ges_tree_search(root->sides[0], query) : NULL;
        if (found != NULL || (!query->is_unordered && ends_at(root, query))) {
            return found != NULL ? found : root;
        }
        root = root->sides[1];
    }
    return NULL;
}

static ges_tree_node *neighbour(ges_tree_node *root, uint64_t major, bool wants_less) {
    ges_tree_node *found = NULL;
    while (root != NULL) {
        bool is_below = root->key.major < major;
        found = is_below == wants_less ? root : found;
        root = root->sides[is_below];
    }
    return found;
}

ges_tree_node *ges_tree_from(ges_tree_node *root, uint64_t major) {
    return neighbour(root, major, false);
}

ges_tree_node *ges_tree_before(ges_tree_node *root, uint64_t major) {
    return neighbour(root, major, true);
}
