// Cuts one line into spans. The rules built on this give the same scopes as the TextMate grammars in editors/.
#ifndef GES_HIGHLIGHT_SCANNER_H
#define GES_HIGHLIGHT_SCANNER_H

#include <string.h>

#include "ges/highlight.h"

/// A TextMate scope, and the kind that it stands for.
typedef struct ges_scope {
    const char *name;
    ges_syntax_kind kind;
    const struct ges_scope *outer; ///< The scope that this one only occurs in, if any.
} ges_scope;

/// A phrase as ges_scan_phrase takes it, and its scope.
typedef struct ges_phrase_rule {
    const char *phrase;
    const ges_scope *scope;
} ges_phrase_rule;

/// The bits of a ges_highlight_state.
enum {
    GES_SCAN_LISTING = 1 << 0,        ///< The document is GESA.
    GES_SCAN_SOURCE_SEGMENT = 1 << 1, ///< In the GES source that a listing embeds.
    GES_SCAN_ASM = 1 << 2,            ///< Between the braces of `asm`.
    GES_SCAN_OPERANDS = 1 << 3,       ///< Past an opcode or a directive.
    GES_SCAN_COMMENT = 1 << 4,        ///< In a listing's comment that quotes texts.
    GES_SCAN_SINGLE_QUOTES = 1 << 5,
    GES_SCAN_DOUBLE_QUOTES = 1 << 6,
    GES_SCAN_ALL = (1 << 7) - 1
};

typedef struct ges_scanner {
    const char *text;
    size_t at;
    size_t end; ///< Of the line, without its ending.
    uint32_t state;
    const char *embedding; ///< The scope of GES within GESA, or NULL.
    ges_span_fn take;
    void *user;
    bool stopped;
    ges_highlight_span span; ///< Held back while its neighbours have the same scopes.
} ges_scanner;

// These look at the line `ahead` bytes after the position. Those that measure return where the match ends, counted in
// the same way.

/// The byte there, or NUL beyond the line.
static inline char ges_scan_peek(const ges_scanner *s, size_t ahead) {
    if (ahead >= s->end - s->at) {
        return '\0';
    }
    return s->text[s->at + ahead];
}

// The language's names are ASCII, whatever the locale makes of <ctype.h>.

static inline bool ges_scan_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline bool ges_scan_is_lower(char byte) {
    return byte >= 'a' && byte <= 'z';
}

static inline bool ges_scan_is_upper(char byte) {
    return byte >= 'A' && byte <= 'Z';
}

static inline bool ges_scan_is_word_byte(char byte) {
    return ges_scan_is_lower(byte) || ges_scan_is_upper(byte) || ges_scan_is_digit(byte) || byte == '_';
}

/// Measures the bytes that `matches` accepts, of which there may be none.
size_t ges_scan_while(const ges_scanner *s, size_t ahead, bool (*matches)(char));
/// Measures letters, digits and underscores.
size_t ges_scan_word(const ges_scanner *s, size_t ahead);
/// Measures spaces and tabs.
size_t ges_scan_blanks(const ges_scanner *s, size_t ahead);
/// Measures exactly these bytes, or returns 0.
size_t ges_scan_literal(const ges_scanner *s, size_t ahead, const char *literal);
/// Measures a phrase at the position, or returns 0. In `at least|most`, the space stands for any spaces and tabs, and
/// the bar separates choices. A choice that ends as a word does must be the whole word.
size_t ges_scan_phrase(const ges_scanner *s, const char *phrase);

/// Gives the next bytes a scope, or none if it is NULL, and moves past them.
void ges_scan_emit(ges_scanner *s, size_t length, const ges_scope *scope);
/// The same, and tells whether there were any.
static inline bool ges_scan_accept(ges_scanner *s, size_t length, const ges_scope *scope) {
    ges_scan_emit(s, length, scope);
    return length > 0;
}
/// Emits the first rule's phrase that is at the position, if any is. The last rule has no phrase.
bool ges_scan_rules(ges_scanner *s, const ges_phrase_rule *rules);
/// Hands over the span that is held back.
void ges_scan_flush(ges_scanner *s);

/// Scans the rest of the line as GES. Returns the scope that is still open at its end, or NULL.
const ges_scope *ges_scan_script(ges_scanner *s);
/// The same for a whole line of GESA.
const ges_scope *ges_scan_listing(ges_scanner *s);

#endif
