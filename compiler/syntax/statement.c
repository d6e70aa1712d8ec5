// Blocks, statements and `asm` blocks.
#include "syntax/parser.h"

static bool parse_statement(ges_parser *p);

static bool ends_statement(const ges_token *token) {
    return token->after_break || token->kind == GES_TOKEN_SEMICOLON || token->kind == GES_TOKEN_CLOSE_BRACE ||
           token->kind == GES_TOKEN_END;
}

/// Whether a declaration starts in the first column, which shows that a brace is missing. Upstream reads on, and takes
/// every later declaration for a broken statement.
static bool starts_declaration(const ges_parser *p, const ges_token *token) {
    if (!token->after_break || !ges_is_declaration_word(token->kind) || token[-1].kind == GES_TOKEN_SPLIT) {
        return false;
    }
    char before = p->c->sources[p->source].text[token->start - 1];
    return !p->c->portable && (before == '\n' || before == '\r');
}

/// The token after the statement that starts at `first` and failed at the next token, and any brackets that it opened.
static const ges_token *after_statement(const ges_parser *p, const ges_token *first) {
    int braces = 0;
    int brackets = 0;
    const ges_token *token = first;
    for (; token->kind != GES_TOKEN_END; token++) {
        ges_token_kind kind = token->kind;
        // An unclosed bracket must not swallow the statements after it.
        bool keyword = kind == GES_TOKEN_LET || kind == GES_TOKEN_IF || kind == GES_TOKEN_FOR ||
                       kind == GES_TOKEN_EMIT || kind == GES_TOKEN_PUBLISH || kind == GES_TOKEN_CLOSE_BRACE ||
                       kind == GES_TOKEN_SEMICOLON;
        bool ends = braces == 0 && (brackets <= 0 || keyword) && ends_statement(token) && kind != GES_TOKEN_ELSE;
        if (token >= p->token && token > first && (ends || starts_declaration(p, token))) {
            break;
        }
        braces += (kind == GES_TOKEN_OPEN_BRACE) - (kind == GES_TOKEN_CLOSE_BRACE);
        brackets += (kind == GES_TOKEN_OPEN_PAREN || kind == GES_TOKEN_OPEN_BRACKET) -
                    (kind == GES_TOKEN_CLOSE_PAREN || kind == GES_TOKEN_CLOSE_BRACKET);
    }
    return token;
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

/// A BLOCK of what `parse` reads, which goes on after each error.
static bool parse_lines(ges_parser *p, ges_reader *parse) {
    const ges_cst *block = ges_cst_begin(p, GES_NODE_BLOCK);
    if (!ges_expect_token(p, GES_TOKEN_OPEN_BRACE)) {
        return false;
    }
    while (!ges_at(p, GES_TOKEN_CLOSE_BRACE) && !ges_at(p, GES_TOKEN_END)) {
        const ges_token *first = p->token;
        if (ges_accept(p, GES_TOKEN_SEMICOLON)) {
            continue;
        }
        if (starts_declaration(p, first)) {
            bool reported = p->unclosed == first;
            p->unclosed = first;
            return !reported && ges_expected(p, "'}' before the next declaration");
        }
        p->phrase = (ges_phrase){0};
        bool parsed = parse(p);
        if (p->stopped || p->c->out_of_memory) {
            return false;
        }
        if (parsed && (ends_statement(p->token) || block->last->kind == GES_NODE_LABEL)) {
            continue;
        }
        if (parsed) {
            report_trailing_token(p, first);
            ges_cst_wrap(p, GES_NODE_ERROR);
        }
        ges_recover(p, block, after_statement(p, first));
    }
    return ges_close(p, (ges_phrase){0}, GES_TOKEN_CLOSE_BRACE) && ges_cst_end(p);
}

bool ges_parse_block(ges_parser *p) {
    return parse_lines(p, parse_statement);
}

static bool parse_asm_operand(ges_parser *p) {
    return ges_at_type(p->token) && p->token[2].kind != GES_TOKEN_OPEN_PAREN ? ges_parse_type(p)
                                                                             : ges_parse_expression(p);
}

static bool parse_asm_send_operand(ges_parser *p) {
    return ges_at(p, GES_TOKEN_UPPER_NAME) ? ges_parse_message(p) : parse_asm_operand(p);
}

static bool parse_asm_instruction(ges_parser *p) {
    // Only LoadHandler reads `Name(a, b)` as a signature; everywhere else it is a message with two arguments.
    ges_reader *parse_operand = ges_atom_is(p->token->atom, "LoadHandler") ? parse_asm_operand : parse_asm_send_operand;
    ges_cst_begin(p, GES_NODE_INSTRUCTION);
    ges_take_name(p);
    return (ends_statement(p->token) || ges_parse_all(p, GES_TOKEN_COMMA, parse_operand)) && ges_cst_end(p);
}

static bool parse_asm_code(ges_parser *p) {
    if (ges_at(p, GES_TOKEN_EMIT) || ges_at(p, GES_TOKEN_PUBLISH)) {
        return ges_parse_send(p, true);
    }
    if (ges_at(p, GES_TOKEN_UPPER_NAME)) {
        return parse_asm_instruction(p);
    }
    if (!ges_is_name(p->token) || p->token[1].kind != GES_TOKEN_COLON) {
        return ges_expected(p, "an instruction or a label");
    }
    ges_cst_begin(p, GES_NODE_LABEL)->name = p->token;
    p->token += 2;
    return ges_cst_end(p);
}

static bool parse_asm_line(ges_parser *p) {
    bool exports = ges_at(p, GES_TOKEN_LET);
    if (!exports && !ges_at_pair(p, GES_TOKEN_PERIOD, GES_TOKEN_REGISTER)) {
        bool parsed = parse_asm_code(p);
        p->asm_has_code |= parsed;
        return parsed;
    }
    if (p->asm_has_code) {
        return ges_expected(p, "an instruction, since declarations come first,");
    }
    if (exports && p->asm_has_result) {
        return ges_expected(p, "'.register' or an instruction, since this block has only its one result,");
    }
    ges_cst_begin(p, GES_NODE_CLAUSE);
    p->token += exports ? 1 : 2;
    return ges_parse_binders(p) && ges_cst_end(p);
}

static bool parse_asm_or_expression(ges_parser *p, bool has_result) {
    if (!ges_at_pair(p, GES_TOKEN_ASM, GES_TOKEN_OPEN_BRACE)) {
        return ges_parse_expression(p);
    }
    ges_cst_begin(p, GES_NODE_ASM);
    p->token++;
    p->asm_has_result = has_result;
    p->asm_has_code = false;
    return parse_lines(p, parse_asm_line) && ges_cst_end(p);
}

bool ges_parse_value(ges_parser *p) {
    return parse_asm_or_expression(p, true);
}

static bool parse_let(ges_parser *p, ges_reader *parse_value) {
    ges_cst_begin(p, GES_NODE_LET);
    return ges_expect_name(p, ges_is_name(++p->token), "a lowercase name") &&
           ges_parse_after(p, GES_TOKEN_BE, parse_value) && ges_cst_end(p);
}

/// Reads, one level deeper, a block or else what `parse` reads.
static bool parse_body(ges_parser *p, ges_reader *parse) {
    if (p->statement_depth == GES_MAX_NESTING) {
        return ges_too_deep(p, ges_tokens_span(p, p->token, p->token), "statements");
    }
    p->statement_depth++;
    bool parsed = ges_at(p, GES_TOKEN_OPEN_BRACE) ? ges_parse_block(p) : parse(p);
    p->statement_depth--;
    return parsed;
}

static bool parse_checks(ges_parser *p) {
    do {
        if (!(ges_at(p, GES_TOKEN_LET) ? parse_let(p, ges_parse_expression) : ges_parse_expression(p))) {
            return false;
        }
    } while (ges_accept(p, GES_TOKEN_SEMICOLON) && !ges_at(p, GES_TOKEN_OPEN_BRACE));
    return true;
}

/// A chain of `else if` is one node, so its length is no nesting and costs no stack.
static bool parse_if(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_IF);
    bool checked = true;
    do {
        checked = ges_at(p, GES_TOKEN_IF);
        if ((checked && !ges_parse_clause(p, GES_TOKEN_IF, parse_checks)) || !parse_body(p, parse_statement)) {
            return false;
        }
    } while (checked && ges_accept(p, GES_TOKEN_ELSE));
    return ges_cst_end(p);
}

/// One clause, from its `for` or `and`. The clauses after it are its body.
static bool parse_for(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_FOR);
    p->token++;
    p->phrase.loop_source = true;
    bool parsed = ges_parse_binders(p) && ges_parse_loop_source(p);
    p->phrase.loop_source = false;
    return parsed && parse_body(p, ges_at(p, GES_TOKEN_AND) ? parse_for : parse_statement) && ges_cst_end(p);
}

static bool parse_seeded(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_SEEDED_BODY);
    p->token += 2;
    return ges_parse_juxtaposed(p, ges_parse_expression) && parse_body(p, parse_statement) && ges_cst_end(p);
}

static bool parse_statement(ges_parser *p) {
    switch (p->token->kind) {
    case GES_TOKEN_EMIT:
    case GES_TOKEN_PUBLISH: return ges_parse_send(p, true);
    case GES_TOKEN_LET: return parse_let(p, ges_parse_value);
    case GES_TOKEN_IF: return parse_if(p);
    case GES_TOKEN_FOR: return parse_for(p);
    default:
        return ges_at_pair(p, GES_TOKEN_RANDOM, GES_TOKEN_WITH) ? parse_seeded(p) : parse_asm_or_expression(p, false);
    }
}
