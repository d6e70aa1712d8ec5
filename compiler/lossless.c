// The public syntax tree: the concrete one, with a leaf for each token, comment and space.
#include <string.h>

#include "report.h"
#include "sources.h"
#include "syntax/cst.h"

typedef struct owned_tree {
    ges_syntax_tree tree;
    ges_diagnostic *errors;
    ges_arena arena; ///< Holds the tree itself too.
} owned_tree;

typedef struct builder {
    ges_arena arena;
    const ges_unit_source *source;
    uint32_t mark_length; ///< Of the byte order mark, which the compiler's offsets leave out.
    uint32_t at;          ///< Where the last leaf ends, in the compiler's offsets.
    uint32_t comment;     ///< The next one.
    const ges_token *token;
    ges_syntax_node *parent;
    ges_syntax_node *previous; ///< The parent's last child so far.
    ges_syntax_node spare;     ///< Stands for every node once memory has run out.
} builder;

static ges_syntax_node *add_node(builder *b, ges_node_kind kind) {
    ges_syntax_node *node = b->arena.failed ? NULL : GES_ARENA_NEW(&b->arena, ges_syntax_node, 1);
    node = node != NULL ? node : &b->spare;
    *node =
        (ges_syntax_node){sizeof *node, kind, b->at + b->mark_length, b->at + b->mark_length, b->parent, NULL, NULL};
    *(b->previous != NULL ? &b->previous->next : &b->parent->first) = node;
    return b->previous = node;
}

static void add_leaf(builder *b, ges_node_kind kind, uint32_t end) {
    if (end > b->at) {
        add_node(b, kind)->end = end + b->mark_length;
        b->at = end;
    }
}

/// Adds what comes before the next token.
static void add_trivia(builder *b) {
    const ges_unit_source *source = b->source;
    uint32_t end = b->token->start;
    for (; b->comment < source->comment_count && source->comments[b->comment].start < end; b->comment++) {
        add_leaf(b, GES_NODE_SPACE, source->comments[b->comment].start);
        add_leaf(b, GES_NODE_COMMENT, source->comments[b->comment].end);
    }
    uint32_t spaces_end = b->at;
    while (spaces_end < end && source->text[spaces_end] != '\0' &&
           strchr(" \t\r\n", source->text[spaces_end]) != NULL) {
        spaces_end++;
    }
    add_leaf(b, GES_NODE_SPACE, spaces_end);
    // The lexer leaves what follows the limit on tokens unread.
    add_leaf(b, GES_NODE_ILLEGAL, end);
}

static ges_node_kind leaf_kind(const ges_token *token, const ges_cst *owner) {
    switch (token->kind) {
    case GES_TOKEN_ILLEGAL: return GES_NODE_ILLEGAL;
    case GES_TOKEN_NUMBER: return GES_NODE_NUMBER;
    case GES_TOKEN_TEXT: return GES_NODE_TEXT;
    case GES_TOKEN_TAG: return GES_NODE_TAG;
    case GES_TOKEN_NAME:
    case GES_TOKEN_UPPER_NAME:
    case GES_TOKEN_CONSTANT_NAME: return owner->kind == GES_NODE_DICE_ROLL ? GES_NODE_KEYWORD : GES_NODE_NAME;
    default: break;
    }
    if (!token->is_word) {
        return GES_NODE_SYMBOL;
    }
    bool is_path = owner->kind == GES_NODE_MODULE || owner->kind == GES_NODE_EXTENSION_NAME;
    return token == owner->name || (is_path && token != owner->start) ? GES_NODE_NAME : GES_NODE_KEYWORD;
}

static void add_tokens(builder *b, const ges_token *end, const ges_cst *owner) {
    for (; b->token < end; b->token++) {
        add_trivia(b);
        add_leaf(b, leaf_kind(b->token, owner), b->token->end);
    }
}

static void add_tree(builder *b, const ges_cst *written, const ges_cst *owner) {
    add_tokens(b, written->start, owner);
    if (written->end > written->start) {
        add_trivia(b);
    }
    ges_syntax_node *parent = b->parent;
    ges_syntax_node *node = add_node(b, written->kind);
    b->parent = node;
    b->previous = NULL;
    for (const ges_cst *child = written->first; child != NULL; child = child->next) {
        add_tree(b, child, written);
    }
    add_tokens(b, written->end, written);
    node->end = b->at + b->mark_length;
    b->parent = parent;
    b->previous = node;
}

static void add_source(builder *b, ges_compilation *c) {
    if (b->mark_length != 0) {
        add_node(b, GES_NODE_SPACE)->start = 0;
    }
    ges_parser p;
    ges_parser_begin(&p, c, 0);
    b->token = p.token;
    for (const ges_cst *written = NULL; (written = ges_next_declaration(&p)) != NULL;) {
        add_tree(b, written, &p.root);
    }
    if (!c->out_of_memory) {
        add_tokens(b, p.token, &p.root);
        add_trivia(b);
    }
    ges_parser_end(&p);
}

static ges_status build(ges_compilation *c, size_t length, ges_syntax_tree **tree) {
    builder b = {.arena = {.allocator = *c->allocator}, .source = c->sources};
    owned_tree *owned = GES_ARENA_NEW(&b.arena, owned_tree, 1);
    ges_syntax_node *root = GES_ARENA_NEW(&b.arena, ges_syntax_node, 1);
    if (!b.arena.failed && !c->out_of_memory) {
        *root = (ges_syntax_node){.struct_size = sizeof *root, .kind = GES_NODE_SOURCE, .end = (uint32_t)length};
        b.parent = root;
        b.mark_length = root->end - b.source->length;
        add_source(&b, c);
    }
    if (b.arena.failed || c->out_of_memory || ges_export_problems(c, &owned->errors) == GES_ERROR_MEMORY) {
        ges_arena_release(&b.arena);
        return GES_ERROR_MEMORY;
    }
    owned->tree = (ges_syntax_tree){sizeof owned->tree, root, owned->errors};
    owned->arena = b.arena;
    *tree = &owned->tree;
    return GES_OK;
}

ges_status ges_syntax_parse(const ges_source *source, const ges_allocator *allocator, ges_syntax_tree **tree) {
    GES_CLEAR(tree);
    ges_allocator resolved;
    if (tree == NULL || !ges_allocator_resolve(allocator, &resolved)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_status status = ges_accept_sources(source, 1);
    if (status != GES_OK) {
        return status;
    }
    ges_compilation c;
    ges_compilation_begin(&c, &resolved, NULL);
    ges_take_sources(&c, source, 1);
    status = build(&c, source->text.length, tree);
    ges_compilation_end(&c);
    return status;
}

void ges_syntax_release(ges_syntax_tree *tree) {
    if (tree != NULL) {
        owned_tree *owned = (owned_tree *)tree;
        ges_diagnostic_release(owned->errors);
        ges_arena_release(&owned->arena);
    }
}
