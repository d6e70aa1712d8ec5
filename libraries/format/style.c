// Walks the tree, and adds its tokens and comments to the page with the groups around them.
#include "style.h"

#include "joints.h"

/// Where a node stands, as far as that changes how it breaks.
typedef enum place {
    ANYWHERE,
    ALONE,   ///< Nothing else is on its lines, so its operands or branches line up.
    IN_HEAD, ///< Before a body, from which a double indent sets it apart.
    IN_BODY_BRACKETS
} place;

typedef struct walker {
    ges_page *page;
    int breaks;       ///< The most line breaks in one space since the last token or comment.
    bool after_token; ///< The last thing added was no comment.
    bool after_block; ///< The last token was a closing brace.
    bool at_opening;  ///< It was an opening bracket or brace, or there is none yet.
} walker;

static bool spells(const walker *w, const ges_syntax_node *node, const char *token) {
    return ges_spells(w->page->source, node, token);
}

static int count_breaks(const walker *w, const ges_syntax_node *space) {
    const char *text = w->page->source.data;
    int count = 0;
    for (uint32_t at = space->start; at < space->end; at++) {
        count += text[at] == '\r' || (text[at] == '\n' && (at == space->start || text[at - 1] != '\r'));
    }
    return count;
}

static unsigned blank_line(const walker *w) {
    return w->breaks > 1 && !w->at_opening ? GES_PIECE_BLANK : 0;
}

static void add_trivia(walker *w, const ges_syntax_node *node) {
    if (node->kind == GES_NODE_SPACE) {
        int breaks = count_breaks(w, node);
        w->breaks = breaks > w->breaks ? breaks : w->breaks;
        return;
    }
    const char *text = w->page->source.data;
    uint32_t end = node->end;
    while (text[end - 1] == ' ' || text[end - 1] == '\t') {
        end--;
    }
    // Between the arms of an `if`, a comment stands under their keywords.
    unsigned depth = node->parent->kind == GES_NODE_IF && w->after_block ? GES_PIECE_OUTSIDE : 0;
    unsigned flags = w->breaks > 0 || !w->after_token ? GES_PIECE_FORCED | depth | blank_line(w) : 0;
    ges_page_add_text(w->page, GES_PIECE_COMMENT, flags, node->start, end);
    w->breaks = 0;
    w->after_token = false;
    w->at_opening = w->at_opening && flags == 0;
}

static void add_token(walker *w, const ges_syntax_node *token) {
    ges_page_add_text(w->page, GES_PIECE_TEXT, 0, token->start, token->end);
    w->breaks = 0;
    w->after_token = true;
    w->after_block = spells(w, token, "}");
    w->at_opening = spells(w, token, "(") || spells(w, token, "[") || spells(w, token, "{");
}

/// Whether a statement or a field that starts with this token could be taken for the rest of the line before.
static bool may_continue_line(const walker *w, const ges_syntax_node *token) {
    static const char *const words[] = {"-",   "\xE2\x88\x92", "is",  "when", "default",
                                        "div", "has",          "mod", "rem",  "zip"};
    ges_syntax_node as_word = *token;
    as_word.kind = token->kind == GES_NODE_NAME ? GES_NODE_KEYWORD : token->kind;
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        if (spells(w, &as_word, words[i])) {
            return true;
        }
    }
    return false;
}

/// Whether a node is a separator for which a line break can stand.
static bool is_needless(const walker *w, const ges_syntax_node *node, const ges_syntax_node *previous) {
    if (!ges_is_separator(w->page->source, node)) {
        return false;
    }
    const ges_syntax_node *next = ges_skip_trivia(node->next);
    while (next->first != NULL) {
        next = next->first;
    }
    return ges_is_leaf(previous) || !may_continue_line(w, next);
}

static place place_of(const walker *w, const ges_joint *joint, unsigned gap, place outer) {
    const ges_syntax_node *child = joint->right;
    ges_node_kind parent = child->parent->kind;
    bool leads_to_body = child->kind == GES_NODE_SELECTOR || child->kind == GES_NODE_LAMBDA ||
                         (child->kind == GES_NODE_CLAUSE && !spells(w, child->first, "where"));
    if (leads_to_body && (joint->brackets == GES_BRACKETS_BODY || outer == IN_BODY_BRACKETS)) {
        return IN_BODY_BRACKETS;
    }
    if (((parent == GES_NODE_IF || parent == GES_NODE_HANDLER) && child->kind == GES_NODE_CLAUSE) ||
        (parent == GES_NODE_FOR && child->next != NULL) || (parent == GES_NODE_CLAUSE && outer == IN_HEAD)) {
        return IN_HEAD;
    }
    bool is_value = parent != GES_NODE_BINARY && (gap & GES_JOINT_HANGS) != 0;
    return is_value || parent == GES_NODE_PARENTHESES || outer == IN_BODY_BRACKETS ? ALONE : ANYWHERE;
}

/// A block has no group, so that all those of one `if` break together. Nor has a further link of a chain.
static bool has_group(const walker *w, const ges_syntax_node *node, place where) {
    switch (node->kind) {
    case GES_NODE_BINARY: return !ges_continues_chain(w->page->source, node);
    case GES_NODE_FOR: return spells(w, node->first, "for");
    case GES_NODE_CLAUSE:
    case GES_NODE_SELECTOR: return where != IN_BODY_BRACKETS;
    case GES_NODE_ASM:
    case GES_NODE_BRANCH:
    case GES_NODE_CHOICE:
    case GES_NODE_EXTREMUM:
    case GES_NODE_FIELD:
    case GES_NODE_IF:
    case GES_NODE_INSTRUCTION:
    case GES_NODE_LABELLED:
    case GES_NODE_LET:
    case GES_NODE_SEEDED_BODY:
    case GES_NODE_SEND: return true;
    default: return false;
    }
}

static void add_node(walker *w, const ges_syntax_node *node, place where);

static void add_joint(const walker *w, unsigned gap) {
    if ((gap & GES_JOINT_HANGS) != 0) {
        ges_page_open(w->page, GES_PIECE_HANG, gap & ~GES_JOINT_HANGS, 0);
        return;
    }
    bool between_lines = (gap & (GES_PIECE_BREAKS | GES_PIECE_FORCED)) != 0 && (gap & GES_PIECE_OUTSIDE) == 0;
    ges_page_add_gap(w->page, gap | (between_lines ? blank_line(w) : 0));
}

/// Adds the right side of a joint. A bracket opens or closes a group.
static void add_child(walker *w, ges_joint *joint, place where) {
    const ges_syntax_node *child = joint->right;
    bool may_nest = child->parent->kind != GES_NODE_TYPE;
    if (may_nest && (spells(w, child, "(") || spells(w, child, "["))) {
        joint->brackets = ges_choose_brackets(w->page->source, child);
        ges_page_open(w->page, GES_PIECE_GROUP, 0, 1);
    }
    add_node(w, child, where);
    if (may_nest && (spells(w, child, ")") || spells(w, child, "]"))) {
        joint->brackets = GES_BRACKETS_NONE;
        ges_page_close(w->page);
    }
}

/// A comma stays with its item, even if a comment was between them. Returns the comma, or else the item.
static const ges_syntax_node *add_comma_after(walker *w, const ges_syntax_node *item) {
    const ges_syntax_node *next = ges_skip_trivia(item->next);
    if (!spells(w, next, ",") || ges_is_separator(w->page->source, next)) {
        return item;
    }
    add_token(w, next);
    return next;
}

static void add_children(walker *w, const ges_syntax_node *node, place where) {
    ges_joint joint = {.source = w->page->source, .in_body_brackets = where == IN_BODY_BRACKETS};
    bool hangs = false;
    for (const ges_syntax_node *child = node->first; child != NULL; child = child->next) {
        if (ges_is_trivia(child)) {
            add_trivia(w, child);
        } else if (child != joint.left && (joint.left == NULL || !is_needless(w, child, joint.left))) {
            joint.right = child;
            joint.was_broken = w->breaks > 0;
            unsigned gap = joint.left != NULL ? ges_choose_joint(&joint) : 0;
            add_joint(w, gap);
            hangs |= (gap & GES_JOINT_HANGS) != 0;
            add_child(w, &joint, place_of(w, &joint, gap, where));
            // A hang takes the words after it, and one part.
            if (hangs && !ges_is_leaf(child)) {
                ges_page_close(w->page);
                hangs = false;
            }
            joint.left = add_comma_after(w, child);
        }
    }
}

static void add_node(walker *w, const ges_syntax_node *node, place where) {
    if (ges_is_leaf(node)) {
        add_token(w, node);
        return;
    }
    bool grouped = has_group(w, node, where);
    if (grouped) {
        bool is_series = node->kind == GES_NODE_BINARY || node->kind == GES_NODE_CHOICE;
        ges_page_open(w->page, GES_PIECE_GROUP, is_series && where == ALONE ? GES_PIECE_ALIGNED : 0,
                      where == IN_HEAD ? 2 : 1);
    }
    add_children(w, node, where);
    if (grouped) {
        ges_page_close(w->page);
    }
}

/// Changes only the line ends, and the spaces before them.
static void add_as_written(walker *w, const ges_syntax_node *node) {
    for (const ges_syntax_node *child = node->first; child != NULL; child = child->next) {
        int breaks = child->kind == GES_NODE_SPACE ? count_breaks(w, child) : 0;
        uint32_t start = breaks > 0 ? child->end : child->start;
        while (breaks > 0 && (w->page->source.data[start - 1] == ' ' || w->page->source.data[start - 1] == '\t')) {
            start--;
        }
        if (breaks > 0) {
            ges_page_add_gap(w->page, GES_PIECE_FORCED | GES_PIECE_OUTSIDE | (breaks > 1 ? GES_PIECE_BLANK : 0));
        }
        if (ges_is_leaf(child)) {
            ges_page_add_text(w->page, GES_PIECE_TEXT, 0, start, child->end);
        }
        add_as_written(w, child);
    }
    *w = (walker){.page = w->page, .after_token = true};
}

/// Tells whether it is a handler or a record of several lines, which empty lines set apart.
static bool add_declaration(walker *w, const ges_syntax_node *node, bool as_written) {
    ges_page_open(w->page, GES_PIECE_GROUP, 0, 1);
    if (as_written) {
        add_as_written(w, node);
    } else {
        add_children(w, node, ANYWHERE);
    }
    return ges_page_close(w->page) > w->page->line_width &&
           (node->kind == GES_NODE_HANDLER || node->kind == GES_NODE_RECORD);
}

void ges_lay_out_declaration(ges_page *page, const ges_syntax_node *declaration) {
    walker w = {.page = page, .at_opening = true};
    add_declaration(&w, declaration, false);
}

/// Puts an empty line before the first line that starts at or after a piece.
static void set_apart(const ges_page *page, uint32_t index) {
    while (index < ges_page_count(page) && (ges_page_piece(page, index)->flags & GES_PIECE_FORCED) == 0) {
        index++;
    }
    if (index < ges_page_count(page)) {
        ges_page_piece(page, index)->flags |= GES_PIECE_BLANK;
    }
}

void ges_lay_out_source(ges_page *page, const ges_syntax_node *root, const char *as_written) {
    walker w = {.page = page, .at_opening = true};
    uint32_t after_previous = 0;
    bool previous_stands_apart = false;
    for (const ges_syntax_node *child = root->first; child != NULL; child = child->next) {
        if (ges_is_trivia(child)) {
            add_trivia(&w, child);
        } else if (!ges_is_leaf(child)) {
            ges_page_add_gap(page, GES_PIECE_FORCED | blank_line(&w));
            bool is_tall = add_declaration(&w, child, as_written != NULL && *as_written++ != 0);
            if (is_tall || previous_stands_apart) {
                set_apart(page, after_previous);
            }
            after_previous = ges_page_count(page);
            previous_stands_apart = is_tall || child->kind == GES_NODE_MODULE;
        }
    }
}
