// Chooses the spaces, and the places where a line may break. Outside brackets a line break can end a statement, so
// there it comes only after an operator, a comma or `be`, or before a word that cannot start a statement.
#include "joints.h"

enum {
    TIGHT = 0,
    SPACE = GES_PIECE_SPACED,
    SOFT = GES_PIECE_BREAKS,
    LINE = GES_PIECE_SPACED | GES_PIECE_BREAKS,
    HARD = GES_PIECE_FORCED,
    OUTSIDE = GES_PIECE_OUTSIDE,
    HANG = GES_JOINT_HANGS,
    LONGEST_PLAIN_ITEM = 24
};

static bool left_is(const ges_joint *j, const char *token) {
    return ges_spells(j->source, j->left, token);
}

static bool right_is(const ges_joint *j, const char *token) {
    return ges_spells(j->source, j->right, token);
}

/// `node`, or the first sibling after it that is no leaf.
static const ges_syntax_node *skip_leaves(const ges_syntax_node *node) {
    while (node != NULL && ges_is_leaf(node)) {
        node = node->next;
    }
    return node;
}

/// The last child that is no leaf, or null.
static const ges_syntax_node *last_part(const ges_syntax_node *node) {
    const ges_syntax_node *last = NULL;
    for (const ges_syntax_node *part = skip_leaves(node->first); part != NULL; part = skip_leaves(part->next)) {
        last = part;
    }
    return last;
}

/// Whether a node opens a list or map almost at once, as `[1, 2]`, `key: [1, 2]` and `old | [key: 1]` do.
static bool is_collection(const ges_syntax_node *node) {
    if (node->kind == GES_NODE_LABELLED && last_part(node) != NULL) {
        node = last_part(node);
    }
    if (node->kind == GES_NODE_BINARY && node->first->kind == GES_NODE_REFERENCE) {
        node = last_part(node);
    }
    return (node->kind == GES_NODE_LIST || node->kind == GES_NODE_MAP || node->kind == GES_NODE_PATTERN) &&
           skip_leaves(node->first) != NULL;
}

/// Whether a node can start on one line and break inside its brackets.
static bool has_brackets(const ges_syntax_node *node) {
    switch (node->kind) {
    case GES_NODE_CALL:
    case GES_NODE_BUILT_IN_CALL:
    case GES_NODE_CONSTRUCTOR:
    case GES_NODE_EXTENSION:
    case GES_NODE_GENERATOR:
    case GES_NODE_MESSAGE:
    case GES_NODE_PARENTHESES:
    case GES_NODE_SEND:
    case GES_NODE_SUBSCRIPT: return true;
    case GES_NODE_BINARY: return node->first->kind == GES_NODE_REFERENCE && has_brackets(last_part(node));
    case GES_NODE_CAST:
    case GES_NODE_MEMBER: return has_brackets(node->first);
    default: return is_collection(node);
    }
}

static unsigned hang_before(const ges_syntax_node *value) {
    return HANG | (has_brackets(value) ? GES_PIECE_HUGS : 0);
}

/// A short literal or name.
static bool is_plain(const ges_syntax_node *node) {
    const ges_syntax_node *value = node->kind == GES_NODE_PREFIX ? last_part(node) : node;
    return value->end - value->start <= LONGEST_PLAIN_ITEM &&
           (value->kind == GES_NODE_LITERAL || value->kind == GES_NODE_REFERENCE);
}

/// Whether the author ended the line after a bracket, which asks for it to stay open.
static bool is_left_open(ges_text source, const ges_syntax_node *opening) {
    const ges_syntax_node *next = ges_skip_trivia(opening->next);
    size_t length = next->start - opening->end;
    return memchr(source.data + opening->end, '\n', length) != NULL ||
           memchr(source.data + opening->end, '\r', length) != NULL;
}

/// For brackets with one selector, or those of a generator, which end in `lambda`.
static ges_bracket_style around_body(const ges_syntax_node *lambda) {
    return is_collection(last_part(lambda)) ? GES_BRACKETS_CLOSED : GES_BRACKETS_BODY;
}

static ges_bracket_style around_selector(const ges_syntax_node *selector) {
    const ges_syntax_node *first = skip_leaves(selector->first);
    const ges_syntax_node *last = last_part(selector);
    if (last != NULL && last->kind == GES_NODE_LAMBDA) {
        bool is_only = first == last || (first->kind == GES_NODE_LITERAL && skip_leaves(first->next) == last);
        return is_only ? around_body(last) : GES_BRACKETS_EXPANDED;
    }
    return first == last ? GES_BRACKETS_CLOSED : GES_BRACKETS_EXPANDED;
}

ges_bracket_style ges_choose_brackets(ges_text source, const ges_syntax_node *opening) {
    const ges_syntax_node *parent = opening->parent;
    const ges_syntax_node *first = NULL;
    size_t count = 0;
    bool all_plain = true;
    for (const ges_syntax_node *item = opening->next; !ges_spells(source, item, ")") && !ges_spells(source, item, "]");
         item = item->next) {
        if (!ges_is_leaf(item)) {
            first = count++ == 0 ? item : first;
            all_plain = all_plain && is_plain(item);
        }
    }
    if (first == NULL || parent->kind == GES_NODE_ELEMENT_TYPE) {
        return GES_BRACKETS_CLOSED;
    }
    if (!is_left_open(source, opening)) {
        if (parent->kind == GES_NODE_GENERATOR) {
            return around_body(last_part(parent));
        }
        if (count == 1 && first->kind == GES_NODE_SELECTOR) {
            return around_selector(first);
        }
        if (count == 1 && (first->kind == GES_NODE_KEY || first->kind == GES_NODE_PARAMETER || is_plain(first) ||
                           (is_collection(first) && parent->kind != GES_NODE_LIST))) {
            return GES_BRACKETS_CLOSED;
        }
    }
    return all_plain ? GES_BRACKETS_FILLED : GES_BRACKETS_EXPANDED;
}

/// Operators of one class have one precedence. Zero for those that form no chain.
static int chain_class(ges_text source, const ges_syntax_node *binary) {
    static const char *const classes[][3] = {{"or"}, {"and"}, {"xor"},    {"+", "-"}, {"*", "/", "div"},
                                             {"|"},  {"&"},   {"default"}};
    const ges_syntax_node *sign = ges_skip_trivia(binary->first->next);
    for (int row = 0; row < (int)(sizeof classes / sizeof classes[0]); row++) {
        for (int i = 0; i < 3 && classes[row][i] != NULL; i++) {
            if (ges_spells(source, sign, classes[row][i])) {
                return row + 1;
            }
        }
    }
    return 0;
}

bool ges_continues_chain(ges_text source, const ges_syntax_node *binary) {
    const ges_syntax_node *parent = binary->parent;
    return parent->kind == GES_NODE_BINARY && parent->first == binary && chain_class(source, binary) != 0 &&
           chain_class(source, binary) == chain_class(source, parent);
}

static unsigned as_written(const ges_joint *j) {
    return j->left->end == j->right->start ? TIGHT : SPACE;
}

/// A break that the author made stays.
static unsigned kept(const ges_joint *j, unsigned otherwise) {
    return j->was_broken ? HARD : otherwise;
}

static unsigned in_braces(const ges_joint *j) {
    const ges_syntax_node *parent = j->left->parent;
    bool opens = left_is(j, "{");
    if (right_is(j, "}")) {
        return OUTSIDE | (opens ? TIGHT : LINE);
    }
    if (opens) {
        return parent->parent->kind == GES_NODE_ASM ? HARD : kept(j, LINE);
    }
    if (parent->kind == GES_NODE_BLOCK) {
        return HARD;
    }
    return j->left->kind == GES_NODE_FIELD ? LINE | GES_PIECE_COMMA : LINE;
}

static unsigned in_brackets(const ges_joint *j) {
    bool is_open = j->brackets == GES_BRACKETS_EXPANDED || j->brackets == GES_BRACKETS_FILLED;
    if (right_is(j, ")") || right_is(j, "]")) {
        return OUTSIDE | (j->brackets == GES_BRACKETS_CLOSED ? TIGHT : SOFT);
    }
    if (left_is(j, "(") || left_is(j, "[")) {
        return is_open ? kept(j, SOFT) : TIGHT;
    }
    if (j->left->parent->kind == GES_NODE_GENERATOR) {
        if (j->right->kind != GES_NODE_CLAUSE) {
            return left_is(j, ":") ? TIGHT : SPACE;
        }
        return is_open ? LINE : ges_spells(j->source, j->right->first, "where") ? HANG : SPACE;
    }
    return j->brackets == GES_BRACKETS_FILLED && !j->was_broken ? HANG : LINE;
}

static unsigned in_binary(const ges_joint *j) {
    if (ges_is_leaf(j->right)) {
        return SPACE;
    }
    if (!ges_is_leaf(j->left)) {
        return TIGHT;
    }
    if (left_is(j, "and") || left_is(j, "or") || left_is(j, "xor")) {
        return LINE;
    }
    return is_collection(j->right) ? SPACE : hang_before(j->right);
}

/// Between the parts of `if`, `for` and `random with`.
static unsigned in_control(const ges_joint *j) {
    if (right_is(j, "else")) {
        return OUTSIDE | (j->left->kind == GES_NODE_BLOCK ? SPACE : kept(j, LINE));
    }
    bool is_body =
        j->right->kind != GES_NODE_CLAUSE && (j->left->parent->kind == GES_NODE_IF || j->right->next == NULL);
    return is_body && !ges_spells(j->source, j->right->first, "and") ? kept(j, LINE) : SPACE;
}

static unsigned before_body(const ges_joint *j) {
    if (is_collection(j->right)) {
        return SPACE;
    }
    return j->in_body_brackets ? LINE : hang_before(j->right);
}

static unsigned in_clause(const ges_joint *j) {
    if (left_is(j, ".")) {
        return TIGHT;
    }
    if (j->left->parent->parent->kind == GES_NODE_GENERATOR && j->left->kind == GES_NODE_SYMBOL) {
        return j->in_body_brackets ? before_body(j) : SPACE;
    }
    return left_is(j, ";") ? LINE : left_is(j, ",") && j->right->kind != GES_NODE_BINDER ? HANG : SPACE;
}

static unsigned after_prefix(const ges_joint *j) {
    char next = j->source.data[j->right->start];
    if (j->left->kind == GES_NODE_SYMBOL) {
        return next == '-' ? SPACE : TIGHT;
    }
    // `floor(x)` reads as a call, and binds like one.
    const ges_syntax_node *parent = j->left->parent;
    return parent->kind == GES_NODE_INTRINSIC && j->left == parent->first && next == '(' && !left_is(j, "clamp")
               ? TIGHT
               : SPACE;
}

static unsigned in_type(const ges_joint *j) {
    // The spaces in a unit decide how it is cut into tokens.
    bool in_unit = j->left->start > j->left->parent->first->end && !left_is(j, "(") && !right_is(j, ")");
    return in_unit ? as_written(j) : TIGHT;
}

static unsigned by_parent(const ges_joint *j) {
    const ges_syntax_node *parent = j->left->parent;
    switch (parent->kind) {
    case GES_NODE_MEMBER:
    case GES_NODE_EXTENSION_NAME: return TIGHT;
    case GES_NODE_MODULE: return j->left == parent->first ? SPACE : TIGHT;
    case GES_NODE_CONSTANT: return j->left->kind == GES_NODE_SYMBOL ? TIGHT : SPACE;
    case GES_NODE_SELECTOR: return left_is(j, ":") ? TIGHT : left_is(j, ",") ? HANG : SPACE;
    case GES_NODE_FIELD:
        return j->right->kind == GES_NODE_ELEMENT_TYPE ? TIGHT : j->right->kind == GES_NODE_CLAUSE ? HANG : SPACE;
    case GES_NODE_RECORD: return j->right->kind == GES_NODE_FIELD || right_is(j, "}") ? in_braces(j) : SPACE;
    case GES_NODE_BLOCK: return in_braces(j);
    case GES_NODE_HANDLER:
    case GES_NODE_SEND: return j->right->kind == GES_NODE_CLAUSE && j->left != parent->first ? HANG : SPACE;
    case GES_NODE_PREDICATE:
    case GES_NODE_FUNCTION:
    case GES_NODE_LET: return left_is(j, "be") && j->right->kind != GES_NODE_ASM ? hang_before(j->right) : SPACE;
    case GES_NODE_IF:
    case GES_NODE_FOR:
    case GES_NODE_SEEDED_BODY: return in_control(j);
    case GES_NODE_CLAUSE: return in_clause(j);
    case GES_NODE_LABELLED: return has_brackets(j->right) || j->right->kind == GES_NODE_LITERAL ? SPACE : HANG;
    case GES_NODE_LAMBDA: return j->right->next == NULL ? before_body(j) : SPACE;
    case GES_NODE_CHOICE: return left_is(j, "or") ? SPACE : kept(j, LINE);
    case GES_NODE_BRANCH: return ges_is_leaf(j->right) ? HANG : SPACE;
    case GES_NODE_BINARY: return in_binary(j);
    case GES_NODE_EXTREMUM: return left_is(j, "and") ? hang_before(j->right) : SPACE;
    case GES_NODE_PREFIX:
    case GES_NODE_INTRINSIC: return after_prefix(j);
    // `2m²` is an area and `2m ²` a square. `3 d 6` cannot be joined either.
    case GES_NODE_POSTFIX: return j->right->kind == GES_NODE_SYMBOL ? as_written(j) : SPACE;
    case GES_NODE_DICE_ROLL: return j->left->kind == GES_NODE_LITERAL ? as_written(j) : SPACE;
    default: return SPACE;
    }
}

unsigned ges_choose_joint(const ges_joint *j) {
    if (j->left->parent->kind == GES_NODE_TYPE) {
        return in_type(j);
    }
    if (right_is(j, ",") || right_is(j, ";") || right_is(j, ":") || right_is(j, "(") || right_is(j, "[")) {
        return right_is(j, ":") && j->brackets != GES_BRACKETS_NONE ? in_brackets(j) : TIGHT;
    }
    if (j->right->kind == GES_NODE_BLOCK || right_is(j, "{")) {
        return SPACE | OUTSIDE;
    }
    return j->brackets != GES_BRACKETS_NONE ? in_brackets(j) : by_parent(j);
}
