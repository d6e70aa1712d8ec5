// Blocks, statements and `asm` blocks.
#include "syntax/parser.h"

static ges_ast *parse_statement(ges_parser *p);

static void skip_semicolons(ges_parser *p) {
    while (ges_accept(p, GES_TOKEN_SEMICOLON)) {
    }
}

static bool at_statement_end(const ges_parser *p) {
    return p->token->after_break || ges_at(p, GES_TOKEN_SEMICOLON) || ges_at(p, GES_TOKEN_CLOSE_BRACE) ||
           ges_at(p, GES_TOKEN_END);
}

/// Moves past the statement that starts at `first` and failed at the next token, and past any brackets it opened.
static void skip_statement(ges_parser *p, const ges_token *first) {
    const ges_token *failure = p->token;
    int braces = 0;
    int brackets = 0;
    for (p->token = first; !ges_at(p, GES_TOKEN_END); p->token++) {
        ges_token_kind kind = p->token->kind;
        // An unclosed bracket must not swallow the statements after it.
        bool keyword = kind == GES_TOKEN_LET || kind == GES_TOKEN_IF || kind == GES_TOKEN_FOR ||
                       kind == GES_TOKEN_EMIT || kind == GES_TOKEN_PUBLISH || kind == GES_TOKEN_CLOSE_BRACE ||
                       kind == GES_TOKEN_SEMICOLON;
        if (p->token >= failure && p->token > first && braces == 0 && (brackets <= 0 || keyword) &&
            at_statement_end(p) && kind != GES_TOKEN_ELSE) {
            return;
        }
        braces += (kind == GES_TOKEN_OPEN_BRACE) - (kind == GES_TOKEN_CLOSE_BRACE);
        brackets += (kind == GES_TOKEN_OPEN_PAREN || kind == GES_TOKEN_OPEN_BRACKET) -
                    (kind == GES_TOKEN_CLOSE_PAREN || kind == GES_TOKEN_CLOSE_BRACKET);
    }
}

/// Reports what follows a complete statement on its line, or the misspelt keyword that made it seem complete.
static void report_trailing_token(ges_parser *p, const ges_token *first) {
    static const ges_token_kind keywords[] = {GES_TOKEN_LET,     GES_TOKEN_IF,   GES_TOKEN_FOR, GES_TOKEN_EMIT,
                                              GES_TOKEN_PUBLISH, GES_TOKEN_ELSE, GES_TOKEN_END};
    const ges_problem *earlier = p->c->problems->last;
    ges_expected(p, "a line break or ';' after the statement");
    if (p->token == first + 1 && p->c->problems->last != earlier) {
        p->c->problems->last->hint = ges_nearest_word(p, first, keywords);
    }
}

/// Appends what `parse` reads until the closing brace, and goes on after each error. The opening brace is next.
static ges_ast *append_lines(ges_parser *p, ges_ast *block, bool (*parse)(ges_parser *, ges_ast *)) {
    if (block == NULL || !ges_expect_token(p, GES_TOKEN_OPEN_BRACE)) {
        return NULL;
    }
    for (skip_semicolons(p); !ges_at(p, GES_TOKEN_CLOSE_BRACE) && !ges_at(p, GES_TOKEN_END); skip_semicolons(p)) {
        const ges_token *first = p->token;
        p->phrase = (ges_phrase){0};
        bool parsed = parse(p, block);
        if (p->stopped || p->c->out_of_memory) {
            return NULL;
        }
        if (parsed && (at_statement_end(p) || (block->last->kind == GES_AST_LABEL))) {
            continue;
        }
        if (parsed) {
            report_trailing_token(p, first);
        }
        skip_statement(p, first);
    }
    return ges_close(p, (ges_phrase){0}, GES_TOKEN_CLOSE_BRACE, block);
}

static bool append_statement(ges_parser *p, ges_ast *block) {
    return ges_ast_append(p, block, parse_statement(p)) != NULL;
}

ges_ast *ges_parse_block(ges_parser *p) {
    return append_lines(p, ges_ast_new(p, GES_AST_BLOCK, p->token->start), append_statement);
}

static ges_ast *parse_asm_operand(ges_parser *p) {
    if (!ges_at_type(p->token) || ges_peek(p, 2)->kind == GES_TOKEN_OPEN_PAREN) {
        return ges_parse_expression(p);
    }
    ges_ast *node = ges_ast_new(p, GES_AST_TYPE, p->token->start);
    return node != NULL && ges_parse_type(p, &node->type) ? node : NULL;
}

static ges_ast *parse_asm_send_operand(ges_parser *p) {
    return ges_at(p, GES_TOKEN_UPPER_NAME) ? ges_parse_message(p) : parse_asm_operand(p);
}

static ges_ast *parse_asm_instruction(ges_parser *p) {
    ges_ast *node = ges_ast_named(p, GES_AST_INSTRUCTION, p->token->start);
    if (node == NULL || at_statement_end(p)) {
        return node;
    }
    // Only LoadHandler reads `Name(a, b)` as a signature; everywhere else it is a message with two arguments.
    bool handler = ges_atom_is(node->name, "LoadHandler");
    return ges_ast_append_all(p, node, GES_TOKEN_COMMA, handler ? parse_asm_operand : parse_asm_send_operand);
}

static bool append_asm_line(ges_parser *p, ges_ast *block) {
    bool exports = ges_at(p, GES_TOKEN_LET);
    if (exports || ges_at_pair(p, GES_TOKEN_PERIOD, GES_TOKEN_REGISTER)) {
        if (block->count > 2) {
            return ges_expected(p, "an instruction, since declarations come first,") != NULL;
        }
        if (exports && block->name != NULL) {
            return ges_expected(p, "'.register' or an instruction, since this block has only its one result,") != NULL;
        }
        p->token += exports ? 1 : 2;
        return ges_ast_append_all(p, exports ? block->first : ges_second(block), GES_TOKEN_COMMA, ges_parse_binder) !=
               NULL;
    }
    ges_ast *line = NULL;
    if (ges_at(p, GES_TOKEN_EMIT) || ges_at(p, GES_TOKEN_PUBLISH)) {
        line = ges_parse_send(p, true);
    } else if (ges_at(p, GES_TOKEN_UPPER_NAME)) {
        line = parse_asm_instruction(p);
    } else if (ges_is_name(p->token) && p->token[1].kind == GES_TOKEN_COLON) {
        line = ges_ast_named(p, GES_AST_LABEL, p->token->start);
        p->token++;
    } else {
        ges_expected(p, "an instruction or a label");
    }
    return ges_ast_append(p, block, line) != NULL;
}

static ges_ast *parse_asm(ges_parser *p, ges_atom *result) {
    uint32_t start = p->token++->start;
    ges_ast *block = ges_ast_new(p, GES_AST_ASM, start);
    block = ges_ast_append(p, block, ges_ast_new(p, GES_AST_BINDERS, start));
    block = ges_ast_append(p, block, ges_ast_new(p, GES_AST_BINDERS, start));
    if (block != NULL) {
        block->name = result;
    }
    return append_lines(p, block, append_asm_line);
}

ges_ast *ges_parse_value(ges_parser *p, ges_atom *name) {
    return ges_at_pair(p, GES_TOKEN_ASM, GES_TOKEN_OPEN_BRACE) ? parse_asm(p, name) : ges_parse_expression(p);
}

static ges_ast *parse_let(ges_parser *p, bool allow_asm) {
    uint32_t start = p->token++->start;
    ges_ast *node = ges_parse_binder(p);
    if (node == NULL || !ges_expect_token(p, GES_TOKEN_BE)) {
        return NULL;
    }
    node->kind = GES_AST_LET;
    node->span.start = start;
    return ges_ast_append(p, node, allow_asm ? ges_parse_value(p, node->name) : ges_parse_expression(p));
}

/// Reads, one level deeper, a braced block or whatever `parse` reads as the only statement of one.
static ges_ast *parse_nested_block(ges_parser *p, ges_ast *(*parse)(ges_parser *)) {
    if (p->statement_depth == GES_MAX_NESTING) {
        return ges_too_deep(p, ges_token_span(p, p->token), "statements");
    }
    p->statement_depth++;
    ges_ast *block = NULL;
    if (ges_at(p, GES_TOKEN_OPEN_BRACE)) {
        block = ges_parse_block(p);
    } else {
        block = ges_ast_new(p, GES_AST_BLOCK, p->token->start);
        block = ges_ast_append(p, block, parse(p));
    }
    p->statement_depth--;
    return block;
}

static ges_ast *parse_body(ges_parser *p) {
    return parse_nested_block(p, parse_statement);
}

/// Appends the checks and the body that follow an `if`.
static ges_ast *append_arm(ges_parser *p, ges_ast *node) {
    uint32_t start = p->token++->start;
    ges_ast *checks = ges_ast_new(p, GES_AST_GROUP, start);
    do {
        checks = ges_ast_append(p, checks, ges_at(p, GES_TOKEN_LET) ? parse_let(p, false) : ges_parse_expression(p));
    } while (checks != NULL && ges_accept(p, GES_TOKEN_SEMICOLON) && !ges_at(p, GES_TOKEN_OPEN_BRACE));
    node = ges_ast_append(p, node, checks);
    return node == NULL ? NULL : ges_ast_append(p, node, parse_body(p));
}

/// A chain of `else if` is one node, so its length is no nesting and costs no stack.
static ges_ast *parse_if(ges_parser *p) {
    ges_ast *node = append_arm(p, ges_ast_new(p, GES_AST_IF, p->token->start));
    while (node != NULL && ges_accept(p, GES_TOKEN_ELSE)) {
        if (!ges_at(p, GES_TOKEN_IF)) {
            return ges_ast_append(p, node, parse_body(p));
        }
        node = append_arm(p, node);
    }
    return node;
}

/// One clause, from its `for` or `and`. The clauses after it are its body.
static ges_ast *parse_for(ges_parser *p) {
    uint32_t start = p->token++->start;
    ges_ast *binders = ges_parse_binders(p);
    p->phrase.loop_source = true;
    ges_ast *source = binders == NULL ? NULL : ges_parse_loop_source(p);
    p->phrase.loop_source = false;
    ges_ast *node = ges_ast_append(p, ges_ast_append(p, ges_ast_new(p, GES_AST_FOR, start), source), binders);
    if (node == NULL) {
        return NULL;
    }
    return ges_ast_append(p, node, parse_nested_block(p, ges_at(p, GES_TOKEN_AND) ? parse_for : parse_statement));
}

static ges_ast *parse_seeded(ges_parser *p) {
    uint32_t start = p->token++->start;
    ges_ast *node = ges_ast_new(p, GES_AST_SEEDED, start);
    if (node == NULL) {
        return NULL;
    }
    node->flags |= GES_AST_NO_RESULT;
    node = ges_ast_append_after(p, node, GES_TOKEN_WITH, ges_parse_juxtaposed);
    return node == NULL ? NULL : ges_ast_append(p, node, parse_body(p));
}

static ges_ast *parse_statement(ges_parser *p) {
    switch (p->token->kind) {
    case GES_TOKEN_EMIT:
    case GES_TOKEN_PUBLISH: return ges_parse_send(p, true);
    case GES_TOKEN_LET: return parse_let(p, true);
    case GES_TOKEN_IF: return parse_if(p);
    case GES_TOKEN_FOR: return parse_for(p);
    default: return ges_at_pair(p, GES_TOKEN_RANDOM, GES_TOKEN_WITH) ? parse_seeded(p) : ges_parse_value(p, NULL);
    }
}
