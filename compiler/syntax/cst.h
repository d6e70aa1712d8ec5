// The concrete syntax tree, which records what was written, and the parser that makes it a declaration at a time. A
// node's tokens that are in none of its children are its own, and the gaps between tokens are spaces and comments.
// include/ges/syntax.h describes each kind.
#ifndef GES_COMPILER_CST_H
#define GES_COMPILER_CST_H

#include "ges/syntax.h"
#include "syntax/token.h"
#include "syntax/tree.h"

typedef struct ges_cst {
    uint8_t kind;     ///< A ges_node_kind.
    uint8_t levels;   ///< What it adds to the expression nesting, as the language counts it.
    uint8_t depth;    ///< That nesting, with its children.
    ges_opcode_id op; ///< What an operator or an intrinsic names.
    uint8_t form;     ///< A TYPE's ges_type_form, or the row of a BUILT_IN_CALL.
    uint8_t unit;     ///< Of a TYPE.
    bool broken;      ///< An ERROR, or cut short by one. A broken line leaves its BLOCK whole.
    bool has_head;    ///< A callable or a handler was read up to its body.
    const ges_token *start;
    const ges_token *end;   ///< After its last token.
    const ges_token *name;  ///< The token that names it or labels it, if any.
    struct ges_cst *parent; ///< Valid only while it is being read.
    struct ges_cst *first;
    struct ges_cst *last;
    struct ges_cst *next;
} ges_cst;

/// The phrase around an expression, where it changes how the expression ends. Brackets start afresh.
typedef struct ges_phrase {
    bool bracketed;   ///< Line breaks mean nothing.
    bool loop_source; ///< `and name in` starts the next loop clause.
    bool juxtaposed;  ///< Another expression follows directly, so `(` or `[` after a space starts that one.
} ges_phrase;

typedef struct ges_parser {
    ges_compilation *c;
    uint32_t source;
    ges_buffer tokens;
    const ges_token *token; ///< The next one to read.
    ges_cst root;           ///< Holds the current declaration.
    ges_cst *open;          ///< The innermost node that is being read.
    ges_cst *unused;        ///< Earlier declarations, whose nodes are used again.
    ges_cst spare;          ///< Stands for every node once memory has run out.
    ges_phrase phrase;
    int expression_depth;
    int statement_depth;
    const ges_token *unclosed; ///< The declaration at which a missing brace was reported.
    bool readable;             ///< The source is UTF-8. Otherwise it is one illegal token.
    bool past_start;
    bool stopped; ///< Past a nesting limit, or out of memory: the declaration is given up.
    bool asm_has_result;
    bool asm_has_code;
} ges_parser;

/// Cuts a source into tokens. `p->token` is then the first, unless memory ran out.
void ges_parser_begin(ges_parser *p, ges_compilation *c, uint32_t source);
/// Reads the next declaration or ERROR, and reports its syntax errors. It is valid until the next call. Null at the
/// end, and once memory has run out.
const ges_cst *ges_next_declaration(ges_parser *p);
void ges_parser_end(ges_parser *p);

static inline bool ges_cst_is_statement(const ges_cst *node) {
    return node->kind >= GES_NODE_BLOCK;
}

static inline ges_source_span ges_tokens_span(const ges_parser *p, const ges_token *first, const ges_token *last) {
    return (ges_source_span){p->source, first->start, last->end};
}

static inline ges_text ges_tokens_text(const ges_parser *p, const ges_token *first, const ges_token *last) {
    return (ges_text){p->c->sources[p->source].text + first->start, last->end - first->start};
}

// What both the parser and the derivation read from tokens.

bool ges_is_declaration_word(ges_token_kind kind);
ges_literal ges_read_literal(const ges_parser *p, const ges_token *token);
/// The sides of a die written as one word, `d6`, or zero.
int64_t ges_read_sides(const ges_token *token);
/// How many equal items a pattern word asks for, or zero.
int ges_pattern_count(ges_token_kind word);
/// Which arguments a BUILT_IN_CALL takes, for a message.
const char *ges_built_in_usage(const ges_cst *call);

typedef struct ges_selector_syntax {
    ges_token_kind word;
    bool (*parse)(ges_parser *p); ///< Reads what follows the word.
    ges_ast_kind kind;            ///< With the rest, what it means unless the derivation knows better.
    int detail;                   ///< The selector or, for a combined source, the iterator mode.
    ges_opcode_id op;
} ges_selector_syntax;

/// Null if the word starts no selector.
const ges_selector_syntax *ges_find_selector(const ges_token *word);

#endif
