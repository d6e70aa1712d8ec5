// The parser's tools: reading tokens, reporting errors and building nodes.
#include "syntax/parser.h"

#include <stdio.h>

#include "base/utf8.h"
#include "core/suggest.h"

#define SHOWN_TOKEN_BYTES 40

const ges_token *ges_peek(const ges_parser *p, int ahead) {
    const ges_token *token = p->token;
    for (; ahead > 0 && token->kind != GES_TOKEN_END; ahead--) {
        token++;
    }
    return token;
}

bool ges_at(const ges_parser *p, ges_token_kind kind) {
    return p->token->kind == kind;
}

/// The last token is GES_TOKEN_END, so there is always one after a token that matched.
bool ges_at_pair(const ges_parser *p, ges_token_kind first, ges_token_kind second) {
    GES_ASSERT(first != GES_TOKEN_END);
    return p->token[0].kind == first && p->token[1].kind == second;
}

bool ges_accept(ges_parser *p, ges_token_kind kind) {
    bool found = ges_at(p, kind);
    p->token += found;
    return found;
}

bool ges_accept_pair(ges_parser *p, ges_token_kind first, ges_token_kind second) {
    bool found = ges_at_pair(p, first, second);
    p->token += found ? 2 : 0;
    return found;
}

bool ges_expect_token(ges_parser *p, ges_token_kind kind) {
    if (ges_accept(p, kind)) {
        return true;
    }
    char wanted[24];
    (void)snprintf(wanted, sizeof wanted, "'%s'", ges_token_spelling(kind));
    ges_expected(p, wanted);
    return false;
}

bool ges_starts_line(const ges_parser *p, const ges_token *token) {
    return token->after_break && !p->phrase.bracketed;
}

bool ges_is_name(const ges_token *token) {
    return token->is_word && (token->kind == GES_TOKEN_NAME || token->kind >= GES_TOKEN_FIRST_CONTEXTUAL_WORD);
}

bool ges_is_label_word(const ges_token *token) {
    return token->is_word && (token->kind == GES_TOKEN_NAME || token->kind >= GES_TOKEN_FIRST_LABEL_WORD);
}

ges_phrase ges_open(ges_parser *p) {
    ges_phrase outer = p->phrase;
    p->phrase = (ges_phrase){.bracketed = true};
    p->token++;
    return outer;
}

ges_ast *ges_close(ges_parser *p, ges_phrase outer, ges_token_kind bracket, ges_ast *node) {
    if (node == NULL || !ges_expect_token(p, bracket)) {
        return NULL;
    }
    p->phrase = outer;
    node->span.end = p->token[-1].end;
    return node;
}

ges_source_span ges_token_span(const ges_parser *p, const ges_token *token) {
    return (ges_source_span){p->source, token->start, token->end};
}

ges_ast *ges_syntax_error(ges_parser *p, ges_source_span span, const char *message) {
    ges_complain(p->c, GES_CODE_PARSE_SYNTAX, span, "%s", message);
    return NULL;
}

ges_ast *ges_too_deep(ges_parser *p, ges_source_span span, const char *what) {
    ges_complain(p->c, GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, span,
                 "Expected at most %d levels of nested %s but found more; split this into smaller parts.",
                 GES_MAX_NESTING, what);
    p->stopped = true;
    return NULL;
}

/// Describes a token for a message, in a way that stays on one line and shows invisible characters.
static void describe(const ges_parser *p, const ges_token *token, char *out, size_t size) {
    const char *text = p->c->sources[p->source].text + token->start;
    uint32_t length = token->end - token->start;
    if (token->kind == GES_TOKEN_END) {
        (void)snprintf(out, size, "the end of the source");
    } else if (text[0] == '\'' || text[0] == '"') {
        (void)snprintf(out, size, "a text");
    } else if (token->kind == GES_TOKEN_ILLEGAL && (text[0] <= ' ' || (uint8_t)text[0] > '~')) {
        uint32_t scalar = 0;
        ges_utf8_decode(text, length, &scalar);
        (void)snprintf(out, size, "the character U+%04X", (unsigned)scalar);
    } else {
        bool reserved = token->is_word && !ges_is_name(token);
        int shown = (int)ges_utf8_valid_length(text, length < SHOWN_TOKEN_BYTES ? length : SHOWN_TOKEN_BYTES);
        (void)snprintf(out, size, "%s'%.*s%s'", reserved ? "the keyword " : "", shown, text,
                       (uint32_t)shown < length ? "..." : "");
    }
}

const ges_atom *ges_nearest_word(ges_parser *p, const ges_token *token, const ges_token_kind *words) {
    if (!token->is_word && token->kind != GES_TOKEN_UPPER_NAME) {
        return NULL;
    }
    ges_suggestion suggestion = ges_suggestion_for(p->c, token->atom);
    for (; *words != GES_TOKEN_END; words++) {
        ges_suggestion_consider(&suggestion, ges_atom_of_string(p->c, ges_token_spelling(*words)));
    }
    return suggestion.nearest;
}

/// What to write instead, if the next token is part of another language's symbol. Otherwise null.
static const char *advice_on_habit(const ges_parser *p) {
    static const struct {
        char symbol[3];
        const char *advice;
    } habits[] = {{"==", "equality is '='"},
                  {"!=", "inequality is '<>'"},
                  {"~=", "inequality is '<>'"},
                  {"&&", "write 'and' for '&&'"},
                  {"||", "write 'or' for '||'"},
                  {"**", "a power is '^'"},
                  {"+=", "a binding never changes; give the result a new name with 'let'"},
                  {"-=", "a binding never changes; give the result a new name with 'let'"},
                  {"/*", "comments start with '//'"}};
    const char *text = p->c->sources[p->source].text;
    uint32_t at = p->token->start;
    for (size_t i = 0; p->token->kind != GES_TOKEN_END && i < GES_COUNT_OF(habits); i++) {
        bool starts = at + 2 <= p->c->sources[p->source].length && memcmp(text + at, habits[i].symbol, 2) == 0;
        if (starts || (at != 0 && memcmp(text + at - 1, habits[i].symbol, 2) == 0)) {
            return habits[i].advice;
        }
    }
    return NULL;
}

ges_ast *ges_expected_word(ges_parser *p, const char *wanted, const ges_token_kind *words) {
    char found[SHOWN_TOKEN_BYTES + 24];
    describe(p, p->token, found, sizeof found);
    ges_source_span span = ges_token_span(p, p->token);
    const char *advice = ges_at(p, GES_TOKEN_ILLEGAL) ? p->token->problem : advice_on_habit(p);
    if (advice != NULL) {
        ges_complain(p->c, GES_CODE_PARSE_SYNTAX, span, "Expected %s but found %s: %s.", wanted, found, advice);
        return NULL;
    }
    ges_problem *problem = ges_complain(p->c, GES_CODE_PARSE_SYNTAX, span, "Expected %s but found %s.", wanted, found);
    if (words != NULL) {
        problem->hint = ges_nearest_word(p, p->token, words);
    }
    return NULL;
}

ges_ast *ges_expected(ges_parser *p, const char *wanted) {
    return ges_expected_word(p, wanted, NULL);
}

/// Whether the language counts a node of this kind as a level of expression nesting.
static bool adds_level(ges_ast_kind kind) {
    return kind >= GES_AST_LITERAL && kind != GES_AST_LAMBDA;
}

ges_ast *ges_ast_new(ges_parser *p, ges_ast_kind kind, uint32_t start) {
    ges_ast *node = ges_compilation_allocate(p->c, 1, sizeof *node);
    if (node != NULL) {
        node->kind = kind;
        node->depth = adds_level(kind);
        node->span = (ges_source_span){p->source, start, p->token[-1].end};
    }
    return node;
}

ges_ast *ges_ast_named(ges_parser *p, ges_ast_kind kind, uint32_t start) {
    ges_atom *name = p->token++->atom;
    ges_ast *node = ges_ast_new(p, kind, start);
    if (node != NULL) {
        node->name = name;
    }
    return node;
}

ges_ast *ges_ast_operation(ges_parser *p, ges_opcode_id op, uint32_t start, ges_ast *operand) {
    ges_ast *node = ges_ast_append(p, ges_ast_new(p, GES_AST_OPERATION, start), operand);
    if (node != NULL) {
        node->op = op;
    }
    return node;
}

ges_ast *ges_ast_append(ges_parser *p, ges_ast *node, ges_ast *child) {
    if (node == NULL || child == NULL) {
        return NULL;
    }
    GES_ASSERT(child != node && child != node->last);
    *(node->last != NULL ? &node->last->next : &node->first) = child;
    node->last = child;
    node->count++;
    node->span.end = p->token[-1].end;

    // Statements and the message of a send statement leave the expressions inside them their whole limit.
    bool resets = node->kind == GES_AST_BLOCK || (node->flags & GES_AST_NO_RESULT) != 0 || child->kind == GES_AST_BLOCK;
    int depth = child->depth + adds_level(node->kind);
    if (!resets && depth > node->depth) {
        node->depth = (uint8_t)depth;
    }
    return node->depth > GES_MAX_NESTING ? ges_too_deep(p, node->span, "expressions") : node;
}

ges_ast *ges_ast_append_after(ges_parser *p, ges_ast *node, ges_token_kind separator, ges_ast *(*parse)(ges_parser *)) {
    return node != NULL && ges_expect_token(p, separator) ? ges_ast_append(p, node, parse(p)) : NULL;
}

ges_ast *ges_ast_append_all(ges_parser *p, ges_ast *node, ges_token_kind separator, ges_ast *(*parse)(ges_parser *)) {
    while (node != NULL) {
        node = ges_ast_append(p, node, parse(p));
        if (node == NULL || !(separator == GES_TOKEN_AND ? ges_accept_and(p) : ges_accept(p, separator))) {
            break;
        }
    }
    return node;
}

ges_ast *ges_ast_append_bracketed(ges_parser *p, ges_ast *node, ges_ast *(*parse)(ges_parser *)) {
    bool round = ges_at(p, GES_TOKEN_OPEN_PAREN);
    ges_token_kind closing = round ? GES_TOKEN_CLOSE_PAREN : GES_TOKEN_CLOSE_BRACKET;
    ges_phrase outer = ges_open(p);
    if (!ges_at(p, closing)) {
        node = ges_ast_append_all(p, node, GES_TOKEN_COMMA, parse);
        if (node != NULL && !ges_at(p, closing)) {
            return ges_expected(p, round ? "',' or ')'" : "',' or ']'");
        }
    }
    return ges_close(p, outer, closing, node);
}

ges_ast *ges_parse_binder(ges_parser *p) {
    return ges_is_name(p->token) ? ges_ast_named(p, GES_AST_BINDER, p->token->start)
                                 : ges_expected(p, "a lowercase name");
}

ges_ast *ges_parse_binders(ges_parser *p) {
    return ges_ast_append_all(p, ges_ast_new(p, GES_AST_BINDERS, p->token->start), GES_TOKEN_COMMA, ges_parse_binder);
}
