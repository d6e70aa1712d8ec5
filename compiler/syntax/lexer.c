// Cuts a source into tokens. Bad text becomes an illegal token that carries its reason, so the parser can report it
// with what it expected there.
#include "syntax/token.h"

#include <string.h>

#include "base/names.h"
#include "base/number_text.h"
#include "base/units.h"
#include "base/utf8.h"

typedef struct lexer {
    ges_compilation *c;
    const char *text;
    uint32_t length;
    uint32_t at;
    uint32_t source;
    size_t comment_capacity;
} lexer;

#define SPELLING(name, spelling) [GES_TOKEN_##name] = (spelling),
static const char *const spellings[GES_TOKEN_KIND_COUNT] = {
    GES_PUNCTUATION(SPELLING) GES_RESERVED_WORDS(SPELLING) GES_LABEL_WORDS(SPELLING) GES_CONTEXTUAL_WORDS(SPELLING)};
#undef SPELLING

/// Symbols that stand for another token.
static const struct {
    uint32_t scalar;
    ges_token_kind kind;
} aliases[] = {
    {'!', GES_TOKEN_NOT},         {'~', GES_TOKEN_NOT},        {0x00AC, GES_TOKEN_NOT},
    {0x00D7, GES_TOKEN_STAR},     {0x00B7, GES_TOKEN_STAR},    {0x22C5, GES_TOKEN_STAR},
    {0x00F7, GES_TOKEN_SLASH},    {0x2212, GES_TOKEN_MINUS},   {0x2264, GES_TOKEN_AT_MOST},
    {0x2265, GES_TOKEN_AT_LEAST}, {0x2260, GES_TOKEN_UNEQUAL}, {0x2227, GES_TOKEN_AND},
    {0x2228, GES_TOKEN_OR},       {0x2295, GES_TOKEN_XOR},     {0x2208, GES_TOKEN_IN},
    {0x2192, GES_TOKEN_IMPLIES},  {0x21D2, GES_TOKEN_IMPLIES}, {0x21A6, GES_TOKEN_ARROW},
    {0x221A, GES_TOKEN_SQRT},     {0x221B, GES_TOKEN_CBRT},    {0x221E, GES_TOKEN_INFINITY},
    {0x03C0, GES_TOKEN_PI},       {0x220F, GES_TOKEN_PI},      {0x2107, GES_TOKEN_E},
    {0x03C4, GES_TOKEN_TAU},
};

const char *ges_token_spelling(ges_token_kind kind) {
    return spellings[kind];
}

void ges_declare_words(ges_compilation *c) {
    for (int kind = GES_TOKEN_FIRST_WORD; kind < GES_TOKEN_KIND_COUNT; kind++) {
        ges_atom_of_string(c, spellings[kind])->word = (uint8_t)kind;
    }
}

/// The byte `ahead` of the position, or NUL beyond the end.
static char peek(const lexer *l, uint32_t ahead) {
    if (ahead >= l->length - l->at) {
        return '\0';
    }
    return l->text[l->at + ahead];
}

static void skip_while(lexer *l, bool (*matches)(char)) {
    while (matches(peek(l, 0))) {
        l->at++;
    }
}

static bool skip_string(lexer *l, const char *string) {
    if (peek(l, 0) != string[0]) {
        return false;
    }
    size_t length = strlen(string);
    if (length > l->length - l->at || memcmp(l->text + l->at, string, length) != 0) {
        return false;
    }
    l->at += (uint32_t)length;
    return true;
}

static void read_comment(lexer *l) {
    ges_unit_source *source = &l->c->sources[l->source];
    uint32_t start = l->at;
    while (l->at < l->length && !ges_is_line_break(l->text[l->at])) {
        l->at++;
    }
    if (GES_MAKE_ROOM(l->c, source->comments, l->comment_capacity, source->comment_count)) {
        source->comments[source->comment_count++] = (ges_source_span){l->source, start, l->at};
    }
}

/// Skips spaces, line breaks and comments, and tells whether there was a line break.
static bool skip_trivia(lexer *l) {
    bool line_break = false;
    for (;;) {
        char ch = peek(l, 0);
        if (ch == ' ' || ch == '\t' || ges_is_line_break(ch)) {
            line_break |= ges_is_line_break(ch);
            l->at++;
        } else if (ch == '/' && peek(l, 1) == '/') {
            read_comment(l);
        } else {
            return line_break;
        }
    }
}

/// Makes the rest of the word part of an illegal token.
static void reject(lexer *l, ges_token *token, const char *problem) {
    skip_while(l, ges_is_word_part);
    token->kind = GES_TOKEN_ILLEGAL;
    token->problem = problem;
}

/// Reads the letters and digits from the position on, which must be the whole word.
static void read_plain_name(lexer *l, ges_token *token, ges_token_kind kind) {
    uint32_t start = l->at;
    skip_while(l, ges_is_alphanumeric);
    if (peek(l, 0) == '_') {
        reject(l, token, "the name of a tag or constant has only letters and digits");
        return;
    }
    token->kind = kind;
    token->atom = ges_atom_of(l->c, l->text + start, l->at - start);
}

static void read_upper_name(lexer *l, ges_token *token) {
    skip_while(l, ges_is_word_part);
    ges_text name = {l->text + token->start, l->at - token->start};
    if (!ges_is_upper_name(name)) {
        reject(l, token, "a capital letter must follow each '_', as in 'Door_Open'");
        return;
    }
    token->kind = GES_TOKEN_UPPER_NAME;
    token->atom = ges_atom_of(l->c, name.data, name.length);
}

static void read_quoted_name(lexer *l, ges_token *token) {
    uint32_t start = ++l->at;
    uint32_t end = start;
    while (end < l->length && l->text[end] != '`' && !ges_is_line_break(l->text[end])) {
        end++;
    }
    bool closed = end < l->length && l->text[end] == '`';
    l->at = closed ? end + 1 : start;
    if (!closed || !ges_is_variable_name((ges_text){l->text + start, end - start})) {
        token->kind = GES_TOKEN_ILLEGAL;
        token->problem = closed ? "backticks hold one lowercase name" : "the name has no closing backtick";
        return;
    }
    token->kind = GES_TOKEN_NAME;
    token->atom = ges_atom_of(l->c, l->text + start, end - start);
    token->is_word = token->is_quoted = true;
}

static void read_word(lexer *l, ges_token *token) {
    skip_while(l, ges_is_alphanumeric);
    if (peek(l, 0) == '_' && peek(l, 1) == '0') {
        l->at += 2;
    } else if (peek(l, 0) == '_' && ges_is_digit(peek(l, 1))) {
        l->at++;
        skip_while(l, ges_is_digit);
    }
    if (ges_is_word_part(peek(l, 0))) {
        reject(l, token, "'_' may only start a final number without leading zeroes, as in 'hp_1'");
        return;
    }
    token->atom = ges_atom_of(l->c, l->text + token->start, l->at - token->start);
    token->kind = token->atom->word != 0 ? (ges_token_kind)token->atom->word : GES_TOKEN_NAME;
    token->is_word = true;
}

static void skip_digits(lexer *l) {
    while (ges_is_digit(peek(l, 0)) || (peek(l, 0) == '_' && ges_is_digit(peek(l, 1)))) {
        l->at++;
    }
}

static void read_hexadecimal(lexer *l, ges_token *token) {
    skip_while(l, ges_is_word_part);
    bool has_suffix = skip_string(l, "%") || skip_string(l, ges_token_spelling(GES_TOKEN_DEGREE_SIGN));
    if (has_suffix || ges_parse_number(l->text + token->start, l->at - token->start).kind != GES_SCANNED_INTEGER) {
        reject(l, token, "'0x' takes only hexadecimal digits, up to 0x7fff_ffff_ffff_ffff and without a unit");
    }
}

static void read_number(lexer *l, ges_token *token) {
    token->kind = GES_TOKEN_NUMBER;
    if (skip_string(l, "0x")) {
        read_hexadecimal(l, token);
        return;
    }
    skip_digits(l);
    if (peek(l, 0) == '.' && ges_is_digit(peek(l, 1))) {
        l->at++;
        skip_digits(l);
    }
    if (peek(l, 0) == '_') {
        reject(l, token, "'_' in a number must stand between two digits");
        return;
    }
    uint32_t suffix = ges_find_suffix((ges_text){l->text + l->at, l->length - l->at}).length;
    l->at += suffix;
    if (suffix != 0 && ges_is_word_part(peek(l, 0))) {
        reject(l, token, "a space or an operator must follow a unit");
    }
}

static void read_text(lexer *l, ges_token *token) {
    char quote = l->text[l->at++];
    ges_buffer *decoded = ges_scratch_begin(l->c);
    while (l->at < l->length) {
        char ch = l->text[l->at++];
        if (ch == quote) {
            if (peek(l, 0) != quote) {
                token->kind = GES_TOKEN_TEXT;
                token->atom = ges_scratch_atom(l->c);
                return;
            }
            l->at++;
        }
        ges_buffer_write(decoded, &ch, 1);
    }
    reject(l, token, "the text has no closing quote");
}

static void read_symbol(lexer *l, ges_token *token) {
    for (int kind = GES_TOKEN_IMPLIES; kind < GES_TOKEN_FIRST_WORD; kind++) {
        if (skip_string(l, spellings[kind])) {
            token->kind = (ges_token_kind)kind;
            if (kind == GES_TOKEN_UNDERSCORE && ges_is_word_part(peek(l, 0))) {
                reject(l, token, "a name starts with a letter");
            }
            return;
        }
    }
    uint32_t scalar = 0;
    l->at += (uint32_t)ges_utf8_decode(l->text + l->at, l->length - l->at, &scalar);
    for (size_t i = 0; i < GES_COUNT_OF(aliases); i++) {
        if (aliases[i].scalar == scalar) {
            token->kind = aliases[i].kind;
            return;
        }
    }
    token->kind = GES_TOKEN_ILLEGAL;
    if (scalar == '%') {
        token->problem = "'%' only ends a percentage; the operators are 'mod' and 'rem'";
    } else if (scalar < 0x80) {
        token->problem = "it has no meaning outside text and comments";
    } else {
        token->problem = "names, quotes and spaces must be ASCII";
    }
}

static void read_token(lexer *l, ges_token *token) {
    char ch = peek(l, 0);
    if (ges_is_lower(ch)) {
        read_word(l, token);
    } else if (ges_is_upper(ch)) {
        read_upper_name(l, token);
    } else if (ch == '`') {
        read_quoted_name(l, token);
    } else if (ges_is_digit(ch)) {
        read_number(l, token);
    } else if (ch == '\'' || ch == '"') {
        read_text(l, token);
    } else if (ch == '#' || ch == '$') {
        l->at++;
        if (ges_is_lower(peek(l, 0))) {
            read_plain_name(l, token, ch == '#' ? GES_TOKEN_TAG : GES_TOKEN_CONSTANT_NAME);
        } else {
            reject(l, token, "a lowercase letter must follow '#' and '$'; comments start with '//'");
        }
    } else {
        read_symbol(l, token);
    }
}

static bool check_encoding(const lexer *l, uint32_t source) {
    if (ges_looks_like_utf16(l->text, l->length)) {
        ges_complain(l->c, GES_CODE_PARSE_SYNTAX, (ges_source_span){source, 0, 0},
                     "Expected UTF-8 source but found UTF-16; save the file as UTF-8.");
        return false;
    }
    uint32_t valid = (uint32_t)ges_utf8_valid_length(l->text, l->length);
    if (valid < l->length) {
        ges_complain(
            l->c, GES_CODE_PARSE_SYNTAX, (ges_source_span){source, valid, valid},
            "Expected UTF-8 source but found the invalid byte 0x%02X, perhaps from Windows-1252 or Latin-1; save "
            "the file as UTF-8.",
            (unsigned)(uint8_t)l->text[valid]);
        return false;
    }
    return true;
}

bool ges_tokenize(ges_compilation *c, uint32_t source, ges_buffer *tokens) {
    lexer l = {c, c->sources[source].text, c->sources[source].length, 0, source, 0};
    bool readable = check_encoding(&l, source);
    ges_token token = {GES_TOKEN_ILLEGAL, .end = l.length};
    if (!readable) {
        ges_buffer_write(tokens, &token, sizeof token);
        l.at = l.length;
    }
    do {
        uint32_t previous_end = l.at;
        token = (ges_token){.kind = GES_TOKEN_END, .after_break = skip_trivia(&l)};
        token.after_space = l.at != previous_end;
        token.start = l.at;
        if (l.at < l.length) {
            read_token(&l, &token);
            c->token_count++;
        }
        token.end = l.at;
        GES_ASSERT(l.at <= l.length && (token.end > token.start || token.kind == GES_TOKEN_END));
        if (c->token_count > GES_MAX_SOURCE_TOKENS && token.kind != GES_TOKEN_END) {
            token = (ges_token){GES_TOKEN_ILLEGAL, .start = token.start, .end = token.end,
                                .problem = "the sources are too long for one program"};
            l.at = l.length;
        }
        ges_buffer_write(tokens, &token, sizeof token);
        c->out_of_memory |= tokens->failed || c->scratch.failed;
    } while (token.kind != GES_TOKEN_END && !c->out_of_memory);
    return readable;
}
