// What the parser's files share. A function that returns a node returns null once it has reported an error, and every
// helper that takes a node passes that null on.
#ifndef GES_COMPILER_PARSER_H
#define GES_COMPILER_PARSER_H

#include "syntax/token.h"
#include "syntax/tree.h"

#define GES_MAX_NESTING 32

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

/// The phrase around an expression, where it changes how the expression ends. Brackets start afresh.
typedef struct ges_phrase {
    bool bracketed;   ///< Line breaks mean nothing.
    bool loop_source; ///< `and name in` starts the next loop clause.
    bool juxtaposed;  ///< Another expression follows directly, so `(` or `[` after a space starts that one.
} ges_phrase;

typedef struct ges_parser {
    ges_compilation *c;
    uint32_t source;
    const ges_token *token; ///< The next one to read.
    ges_phrase phrase;
    int expression_depth;
    int statement_depth;
    bool stopped; ///< Past a nesting limit: there is no recovery.
} ges_parser;

// Tokens (parser.c).

/// The token `ahead` of the next one, or the end.
const ges_token *ges_peek(const ges_parser *p, int ahead);
bool ges_at(const ges_parser *p, ges_token_kind kind);
bool ges_at_pair(const ges_parser *p, ges_token_kind first, ges_token_kind second);
bool ges_accept(ges_parser *p, ges_token_kind kind);
bool ges_accept_pair(ges_parser *p, ges_token_kind first, ges_token_kind second);
bool ges_expect_token(ges_parser *p, ges_token_kind kind);
/// Whether a line break that counts comes before `token`.
bool ges_starts_line(const ges_parser *p, const ges_token *token);
bool ges_is_name(const ges_token *token);
/// Whether `token` can be a label, a field or a key.
bool ges_is_label_word(const ges_token *token);
/// Reads an opening bracket that is known to be next, and returns the phrase for `ges_close` to restore.
ges_phrase ges_open(ges_parser *p);
/// Finishes `node` with the closing bracket.
ges_ast *ges_close(ges_parser *p, ges_phrase outer, ges_token_kind bracket, ges_ast *node);

/// Reports that the next token is not `wanted`. Returns null.
ges_ast *ges_expected(ges_parser *p, const char *wanted);
/// The same, suggesting the nearest of `words`, which ends with GES_TOKEN_END.
ges_ast *ges_expected_word(ges_parser *p, const char *wanted, const ges_token_kind *words);
const ges_atom *ges_nearest_word(ges_parser *p, const ges_token *token, const ges_token_kind *words);
ges_ast *ges_syntax_error(ges_parser *p, ges_source_span span, const char *message);
ges_ast *ges_too_deep(ges_parser *p, ges_source_span span, const char *what);
ges_source_span ges_token_span(const ges_parser *p, const ges_token *token);

// Nodes (parser.c).

/// A node that starts at `start` and for now ends with the last token read.
ges_ast *ges_ast_new(ges_parser *p, ges_ast_kind kind, uint32_t start);
/// A node named by the next token, which it reads.
ges_ast *ges_ast_named(ges_parser *p, ges_ast_kind kind, uint32_t start);
ges_ast *ges_ast_operation(ges_parser *p, ges_opcode_id op, uint32_t start, ges_ast *operand);
/// Adds a child, and extends the node to the last token read. Checks the nesting limit.
ges_ast *ges_ast_append(ges_parser *p, ges_ast *node, ges_ast *child);
/// Reads `separator` and then appends what `parse` reads.
ges_ast *ges_ast_append_after(ges_parser *p, ges_ast *node, ges_token_kind separator, ges_ast *(*parse)(ges_parser *));
/// Appends one or more of what `parse` reads, with `separator` between them.
ges_ast *ges_ast_append_all(ges_parser *p, ges_ast *node, ges_token_kind separator, ges_ast *(*parse)(ges_parser *));
/// Appends a bracketed, comma-separated and possibly empty list. The opening bracket is next.
ges_ast *ges_ast_append_bracketed(ges_parser *p, ges_ast *node, ges_ast *(*parse)(ges_parser *));
ges_ast *ges_parse_binder(ges_parser *p);
ges_ast *ges_parse_binders(ges_parser *p);

// Operators (expression.c).

/// Every recursion of the expression parser passes through here, so the C stack stays as shallow as the tree.
ges_ast *ges_parse_nested(ges_parser *p, ges_ast *(*parse)(ges_parser *));
ges_ast *ges_parse_expression(ges_parser *p);
/// An expression whose operators bind at least as tightly as `loosest`.
ges_ast *ges_parse_binary(ges_parser *p, ges_precedence loosest);
/// An operand of a phrase that uses `and` as its separator.
ges_ast *ges_parse_and_operand(ges_parser *p);
ges_ast *ges_parse_sum(ges_parser *p);
ges_ast *ges_parse_unary(ges_parser *p);
/// An expression that another follows directly: a seed or a delay.
ges_ast *ges_parse_juxtaposed(ges_parser *p);
/// Whether `token`, on this line, would start an operand.
bool ges_starts_operand(const ges_parser *p, const ges_token *token);
/// The same after something that may also stand alone. In `:clock.now - start` the spaces show a subtraction.
bool ges_starts_bare_argument(const ges_parser *p, const ges_token *token);
/// Reads an `and` that does not start a loop clause.
bool ges_accept_and(ges_parser *p);

// Phrases that start with a word (phrase.c).

/// Sets `*found` and parses the intrinsic or other phrase that starts at the next token, if one does.
ges_ast *ges_parse_phrase(ges_parser *p, bool *found);
/// Whether this name before `(` starts a phrase, so that a callable of that name could never be called.
bool ges_is_phrase_word(const ges_token *token);
ges_ast *ges_parse_range(ges_parser *p);
/// `emit` or `publish`. The statement form takes whole expressions and has no result.
ges_ast *ges_parse_send(ges_parser *p, bool statement);

// Operands (primary.c and literal.c).

ges_ast *ges_parse_primary(ges_parser *p);
ges_ast *ges_parse_message(ges_parser *p);
bool ges_at_type(const ges_token *token);
bool ges_at_extension(const ges_token *token);
/// `:namespace.name`, without arguments.
ges_ast *ges_parse_extension_name(ges_parser *p);
/// `label: value`, where `parse` reads the value.
ges_ast *ges_parse_labelled(ges_parser *p, ges_ast *(*parse)(ges_parser *));
bool ges_parse_type(ges_parser *p, ges_type_reference *type);
bool ges_starts_literal(const ges_token *token);
ges_ast *ges_parse_literal(ges_parser *p);
/// A literal that no token spells.
ges_ast *ges_implied_literal(ges_parser *p, ges_literal literal);
/// A literal whole number from 1 up to `maximum`.
ges_ast *ges_parse_count(ges_parser *p, int64_t maximum);
ges_ast *ges_parse_byte(ges_parser *p);

// Members, lookups and selectors (selector.c).

ges_ast *ges_parse_suffixes(ges_parser *p, ges_ast *node);
/// The same for a node whose parentheses start at `start`.
ges_ast *ges_parse_suffixes_from(ges_parser *p, uint32_t start, ges_ast *node);
bool ges_at_combined_source(const ges_token *bracket);
ges_ast *ges_parse_combined_source(ges_parser *p);
ges_ast *ges_parse_generator(ges_parser *p, uint32_t start);
/// `in collection` or `from ... to ...`. Only the second gives a RANGE without parentheses.
ges_ast *ges_parse_loop_source(ges_parser *p);

// Statements (statement.c).

ges_ast *ges_parse_block(ges_parser *p);
/// The value of a `let`, a callable or a computed field: an expression or an `asm` block, whose result is `name`.
ges_ast *ges_parse_value(ges_parser *p, ges_atom *name);

#endif
