// Questions about the nodes of a syntax tree that has no error.
#ifndef GES_FORMAT_NODES_H
#define GES_FORMAT_NODES_H

#include <string.h>

#include "ges/syntax.h"

static inline bool ges_is_leaf(const ges_syntax_node *node) {
    return node->kind < GES_NODE_SOURCE;
}

static inline bool ges_is_trivia(const ges_syntax_node *node) {
    return node->kind == GES_NODE_SPACE || node->kind == GES_NODE_COMMENT;
}

/// `node`, or the first sibling after it that is neither a space nor a comment. Null if there is none.
static inline const ges_syntax_node *ges_skip_trivia(const ges_syntax_node *node) {
    while (node != NULL && ges_is_trivia(node)) {
        node = node->next;
    }
    return node;
}

/// Whether a node is this keyword or symbol. Accepts null.
static inline bool ges_spells(ges_text source, const ges_syntax_node *node, const char *token) {
    return node != NULL && (node->kind == GES_NODE_SYMBOL || node->kind == GES_NODE_KEYWORD) &&
           source.data[node->start] == token[0] && node->end - node->start == strlen(token) &&
           memcmp(source.data + node->start, token, strlen(token)) == 0;
}

/// Whether a node only parts declarations, statements or fields, as a line break does.
static inline bool ges_is_separator(ges_text source, const ges_syntax_node *node) {
    ges_node_kind parent = node->parent->kind;
    return (parent == GES_NODE_SOURCE || parent == GES_NODE_BLOCK || parent == GES_NODE_RECORD) &&
           (ges_spells(source, node, ";") || ges_spells(source, node, ","));
}

#endif
