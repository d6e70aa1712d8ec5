// Builds the concrete syntax tree as the parser reads.
#include "syntax/parser.h"

/// The compiler needs each declaration only until it has derived it, so a source costs the nodes of its largest.
static ges_cst *new_node(ges_parser *p) {
    ges_cst *node = p->unused;
    if (node == NULL) {
        return ges_compilation_allocate(p->c, 1, sizeof *node);
    }
    p->unused = node->next;
    if (node->first != NULL) {
        node->last->next = p->unused;
        p->unused = node->first;
    }
    return node;
}

static ges_cst *open_spare(ges_parser *p) {
    p->stopped = true;
    p->spare = (ges_cst){.start = p->token, .end = p->token, .parent = &p->spare, .last = &p->spare};
    return p->open = &p->spare;
}

static ges_cst opened(ges_node_kind kind, const ges_token *start, ges_cst *parent) {
    bool is_level = kind >= GES_NODE_LITERAL && kind != GES_NODE_SUBSCRIPT;
    return (ges_cst){.kind = (uint8_t)kind, .levels = is_level, .start = start, .parent = parent};
}

ges_cst *ges_cst_begin(ges_parser *p, ges_node_kind kind) {
    ges_cst *parent = p->open;
    ges_cst *node = p->c->out_of_memory ? NULL : new_node(p);
    if (node == NULL) {
        return open_spare(p);
    }
    *node = opened(kind, p->token, parent);
    *(parent->last != NULL ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    return p->open = node;
}

/// The last node moves out of its place, so that its sibling and its parent point at the new one.
ges_cst *ges_cst_wrap(ges_parser *p, ges_node_kind kind) {
    ges_cst *node = p->open->last;
    ges_cst *moved = p->c->out_of_memory ? NULL : new_node(p);
    if (moved == NULL) {
        return open_spare(p);
    }
    *moved = *node;
    *node = opened(kind, moved->start, p->open);
    node->first = node->last = moved;
    return p->open = node;
}

/// A key or a selector nests all that stands before it.
static bool report_depth(ges_parser *p, const ges_cst *node) {
    const ges_cst *whole = node->kind == GES_NODE_KEY || node->kind == GES_NODE_SELECTOR ? node->parent : node;
    return ges_too_deep(p, ges_tokens_span(p, whole->start, p->token - 1), "expressions");
}

bool ges_cst_fits(ges_parser *p) {
    const ges_cst *node = p->open;
    if (node->last == NULL || node->last->depth < GES_MAX_NESTING) {
        return true;
    }
    if (node->kind == GES_NODE_BRANCH || (node->kind == GES_NODE_CLAUSE && node->levels == 0)) {
        node = node->parent;
    }
    return node->levels == 0 || report_depth(p, node);
}

bool ges_cst_end(ges_parser *p) {
    ges_cst *node = p->open;
    uint8_t depth = node->depth;
    for (const ges_cst *child = node->first; child != NULL; child = child->next) {
        depth = child->depth > depth ? child->depth : depth;
    }
    node->depth = (uint8_t)(depth + node->levels);
    if (node->depth > GES_MAX_NESTING) {
        return report_depth(p, node);
    }
    node->end = p->token;
    p->open = node->parent;
    return !p->stopped;
}

void ges_take_name(ges_parser *p) {
    p->open->name = p->token++;
}

bool ges_expect_name(ges_parser *p, bool fits, const char *wanted) {
    if (!fits) {
        return ges_expected(p, wanted);
    }
    ges_take_name(p);
    return true;
}

bool ges_take_node(ges_parser *p, ges_node_kind kind, int count) {
    ges_cst_begin(p, kind);
    p->token += count;
    return ges_cst_end(p);
}

void ges_recover(ges_parser *p, const ges_cst *container, const ges_token *resume) {
    GES_ASSERT(resume >= p->token);
    if (p->open->kind != GES_NODE_ERROR) {
        ges_cst_begin(p, GES_NODE_ERROR);
    }
    p->token = resume;
    for (; p->open != container && !p->c->out_of_memory; p->open = p->open->parent) {
        p->open->end = resume;
        p->open->broken = true;
        p->open->depth = 0;
    }
}
