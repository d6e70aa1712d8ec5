// What the parser's files share. A function that reads a construct adds its node to the one that is open, and returns
// false once it has reported an error. Its nodes then stay open until `ges_recover` closes them.
#ifndef GES_COMPILER_PARSER_H
#define GES_COMPILER_PARSER_H

#include "syntax/cst.h"

#define GES_MAX_NESTING 32

typedef bool ges_reader(ges_parser *p);

/// From the loosest binding to the tightest.
typedef enum ges_precedence {
    GES_PRECEDENCE_NONE,
    GES_PRECEDENCE_IMPLICATION,
    GES_PRECEDENCE_DEFAULT,
    GES_PRECEDENCE_UNION,
    GES_PRECEDENCE_INTERSECTION,
    GES_PRECEDENCE_ZIP,
    GES_PRECEDENCE_OR,
    GES_PRECEDENCE_XOR,
    GES_PRECEDENCE_AND,
    GES_PRECEDENCE_EQUALITY,
    GES_PRECEDENCE_MEMBERSHIP,
    GES_PRECEDENCE_TYPE,
    GES_PRECEDENCE_RELATION,
    GES_PRECEDENCE_SUM,
    GES_PRECEDENCE_PRODUCT
} ges_precedence;

// Tokens (parser.c).

static inline bool ges_at(const ges_parser *p, ges_token_kind kind) {
    return p->token->kind == kind;
}

/// The last token is GES_TOKEN_END, so there is always one after a token that matched.
static inline bool ges_at_pair(const ges_parser *p, ges_token_kind first, ges_token_kind second) {
    GES_ASSERT(first != GES_TOKEN_END);
    return p->token[0].kind == first && p->token[1].kind == second;
}

static inline bool ges_accept(ges_parser *p, ges_token_kind kind) {
    bool found = ges_at(p, kind);
    p->token += found;
    return found;
}

bool ges_accept_pair(ges_parser *p, ges_token_kind first, ges_token_kind second);
bool ges_expect_token(ges_parser *p, ges_token_kind kind);
/// Whether a line break that counts comes before `token`.
bool ges_starts_line(const ges_parser *p, const ges_token *token);
bool ges_is_name(const ges_token *token);
/// Whether `token` can be a label, a field or a key.
bool ges_is_label_word(const ges_token *token);
/// Reads an opening bracket that is known to be next, and returns the phrase for `ges_close` to restore.
ges_phrase ges_open(ges_parser *p);
bool ges_close(ges_parser *p, ges_phrase outer, ges_token_kind bracket);

// Errors (parser.c). These return false.

/// Reports that the next token is not `wanted`.
bool ges_expected(ges_parser *p, const char *wanted);
/// The same, suggesting the nearest of `words`, which ends with GES_TOKEN_END.
bool ges_expected_word(ges_parser *p, const char *wanted, const ges_token_kind *words);
/// Reports the tokens from `first` to the last one read.
bool ges_syntax_error(ges_parser *p, const ges_token *first, const char *message);
bool ges_too_deep(ges_parser *p, ges_source_span span, const char *what);

const ges_atom *ges_nearest_word(ges_parser *p, const ges_token *token, const ges_token_kind *words);

// Nodes (cst.c).

/// Opens a node at the next token. Never null.
ges_cst *ges_cst_begin(ges_parser *p, ges_node_kind kind);
/// Opens a node around the one that was read last. Never null.
ges_cst *ges_cst_wrap(ges_parser *p, ges_node_kind kind);
/// Checks the nesting limit with the child that was read last, before any later error in the open node.
bool ges_cst_fits(ges_parser *p);
/// Closes the open node after the last token read, and checks the nesting limit.
bool ges_cst_end(ges_parser *p);
/// Reads the next token as the name of the open node.
void ges_take_name(ges_parser *p);
/// The same if that token `fits`. Otherwise reports that it is not `wanted`.
bool ges_expect_name(ges_parser *p, bool fits, const char *wanted);
/// Reads the next `count` tokens as a whole node.
bool ges_take_node(ges_parser *p, ges_node_kind kind, int count);
/// After an error, skips to `resume` in an ERROR node, and closes all that is open inside `container`.
void ges_recover(ges_parser *p, const ges_cst *container, const ges_token *resume);

// Sequences (parser.c).

/// Reads `word`, and then what `parse` reads.
bool ges_parse_after(ges_parser *p, ges_token_kind word, ges_reader *parse);
/// The same as a CLAUSE.
bool ges_parse_clause(ges_parser *p, ges_token_kind word, ges_reader *parse);
/// One or more of what `parse` reads, with `separator` between them.
bool ges_parse_all(ges_parser *p, ges_token_kind separator, ges_reader *parse);
/// A bracketed, comma-separated and possibly empty list. The opening bracket is next.
bool ges_parse_bracketed(ges_parser *p, ges_reader *parse);
bool ges_parse_binder(ges_parser *p);
bool ges_parse_binders(ges_parser *p);

// Operators (expression.c).

/// Every recursion of the expression parser passes through here, so the C stack stays as shallow as the tree.
bool ges_parse_nested(ges_parser *p, ges_reader *parse);
bool ges_parse_expression(ges_parser *p);
/// An operand of a phrase that uses `and` as its separator.
bool ges_parse_and_operand(ges_parser *p);
bool ges_parse_sum(ges_parser *p);
bool ges_parse_unary(ges_parser *p);
/// What `parse` reads, where another expression follows directly: a seed, a delay or a timer's name.
bool ges_parse_juxtaposed(ges_parser *p, ges_reader *parse);
/// Whether `token`, on this line, would start an operand.
bool ges_starts_operand(const ges_parser *p, const ges_token *token);
/// The same after something that may also stand alone. In `:clock.now - start` the spaces show a subtraction.
bool ges_starts_bare_argument(const ges_parser *p, const ges_token *token);
/// Reads an `and` that does not start a loop clause.
bool ges_accept_and(ges_parser *p);

// Phrases that start with a word (phrase.c).

/// The intrinsic or other phrase that starts at the next token, or else a primary.
bool ges_parse_phrase(ges_parser *p);
/// Whether this name before `(` starts a phrase, so that a callable of that name could never be called.
bool ges_is_phrase_word(const ges_token *token);
bool ges_parse_range(ges_parser *p);
/// `emit` or `publish`. The statement form takes whole expressions, has no result and is no level of nesting.
bool ges_parse_send(ges_parser *p, bool statement);

// Operands (primary.c and literal.c).

bool ges_parse_primary(ges_parser *p);
bool ges_parse_message(ges_parser *p);
bool ges_at_type(const ges_token *token);
bool ges_at_extension(const ges_token *token);
bool ges_parse_extension_name(ges_parser *p);
/// `label: value`, where `parse` reads the value.
bool ges_parse_labelled(ges_parser *p, ges_reader *parse);
bool ges_parse_type(ges_parser *p);
bool ges_starts_literal(const ges_token *token);
bool ges_parse_literal(ges_parser *p);
/// Whether a literal whole number from `minimum` to `maximum` is next.
bool ges_at_whole_number(const ges_parser *p, int64_t minimum, int64_t maximum);
/// A literal whole number from 1 up to `maximum`.
bool ges_parse_count(ges_parser *p, int64_t maximum);

// Members, lookups and selectors (selector.c).

/// Reads the suffixes of the node that was read last.
bool ges_parse_suffixes(ges_parser *p);
bool ges_at_combined_source(const ges_token *bracket);
bool ges_parse_combined_source(ges_parser *p);
/// The brackets of a GENERATOR.
bool ges_parse_generator(ges_parser *p);
/// `in collection` or `from ... to ...`.
bool ges_parse_loop_source(ges_parser *p);

// Statements (statement.c).

bool ges_parse_block(ges_parser *p);
/// The value of a `let`, a callable or a computed field: an expression or an `asm` block.
bool ges_parse_value(ges_parser *p);

#endif
