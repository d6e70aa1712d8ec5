// The parser's tools: reading tokens and sequences, and reporting errors.
#include "syntax/parser.h"

#include <stdio.h>

#include "base/utf8.h"
#include "core/suggest.h"

#define SHOWN_TOKEN_BYTES 40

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
    return ges_expected(p, wanted);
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

bool ges_close(ges_parser *p, ges_phrase outer, ges_token_kind bracket) {
    p->phrase = outer;
    return ges_expect_token(p, bracket);
}

bool ges_syntax_error(ges_parser *p, const ges_token *first, const char *message) {
    ges_complain(p->c, GES_CODE_PARSE_SYNTAX, ges_tokens_span(p, first, p->token - 1), "%s", message);
    return false;
}

bool ges_too_deep(ges_parser *p, ges_source_span span, const char *what) {
    ges_complain(p->c, GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, span,
                 "Expected at most %d levels of nested %s but found more; split this into smaller parts.",
                 GES_MAX_NESTING, what);
    p->stopped = true;
    return false;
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

bool ges_expected_word(ges_parser *p, const char *wanted, const ges_token_kind *words) {
    char found[SHOWN_TOKEN_BYTES + 24];
    describe(p, p->token, found, sizeof found);
    ges_source_span span = ges_tokens_span(p, p->token, p->token);
    const char *advice = ges_at(p, GES_TOKEN_ILLEGAL) ? p->token->problem : advice_on_habit(p);
    if (advice != NULL) {
        ges_complain(p->c, GES_CODE_PARSE_SYNTAX, span, "Expected %s but found %s: %s.", wanted, found, advice);
        return false;
    }
    ges_problem *problem = ges_complain(p->c, GES_CODE_PARSE_SYNTAX, span, "Expected %s but found %s.", wanted, found);
    if (words != NULL) {
        problem->hint = ges_nearest_word(p, p->token, words);
    }
    return false;
}

bool ges_expected(ges_parser *p, const char *wanted) {
    return ges_expected_word(p, wanted, NULL);
}

bool ges_parse_after(ges_parser *p, ges_token_kind word, ges_reader *parse) {
    return ges_expect_token(p, word) && parse(p) && ges_cst_fits(p);
}

bool ges_parse_clause(ges_parser *p, ges_token_kind word, ges_reader *parse) {
    ges_cst_begin(p, GES_NODE_CLAUSE);
    return ges_parse_after(p, word, parse) && ges_cst_end(p);
}

bool ges_parse_all(ges_parser *p, ges_token_kind separator, ges_reader *parse) {
    do {
        if (!parse(p) || !ges_cst_fits(p)) {
            return false;
        }
    } while (separator == GES_TOKEN_AND ? ges_accept_and(p) : ges_accept(p, separator));
    return true;
}

bool ges_parse_bracketed(ges_parser *p, ges_reader *parse) {
    bool round = ges_at(p, GES_TOKEN_OPEN_PAREN);
    ges_token_kind closing = round ? GES_TOKEN_CLOSE_PAREN : GES_TOKEN_CLOSE_BRACKET;
    ges_phrase outer = ges_open(p);
    if (!ges_at(p, closing) && !ges_parse_all(p, GES_TOKEN_COMMA, parse)) {
        return false;
    }
    return ges_at(p, closing) ? ges_close(p, outer, closing) : ges_expected(p, round ? "',' or ')'" : "',' or ']'");
}

bool ges_parse_binder(ges_parser *p) {
    if (!ges_is_name(p->token)) {
        return ges_expected(p, "a lowercase name");
    }
    ges_cst_begin(p, GES_NODE_BINDER);
    ges_take_name(p);
    return ges_cst_end(p);
}

bool ges_parse_binders(ges_parser *p) {
    return ges_parse_all(p, GES_TOKEN_COMMA, ges_parse_binder);
}
