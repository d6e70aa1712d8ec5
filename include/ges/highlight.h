/// Syntax highlighting of GES source and GESA listings, for editors, consoles and terminals.
///
/// This is the library `ges-highlight`, which links neither the runtime nor the compiler. It accepts any bytes and
/// proves nothing about them: unfinished or invalid source is no error. It allocates nothing, keeps nothing between
/// calls and takes time in proportion to the text, so any thread may call it at any time.
#ifndef GES_HIGHLIGHT_H
#define GES_HIGHLIGHT_H

#include "ges/base.h"

GES_BEGIN_DECLARATIONS

/// What a text is written in.
typedef int32_t ges_syntax_language;
enum {
    GES_LANGUAGE_GES = 0, ///< Script source.
    GES_LANGUAGE_GESA = 1 ///< A listing, as ges_program_dump writes it.
};

/// What a span is, whatever the theme. Later releases may add kinds. A word that is also a common name counts only
/// within its phrase on one line: `value` is an identifier, and `has value` a keyword.
typedef int32_t ges_syntax_kind;
enum {
    GES_SYNTAX_PLAIN = 0,      ///< Spaces, line endings and whatever is not recognised.
    GES_SYNTAX_KEYWORD = 1,    ///< Also word operators, `true`, `false`, `nothing` and directives.
    GES_SYNTAX_BUILTIN = 2,    ///< An intrinsic, a selector or an opcode.
    GES_SYNTAX_IDENTIFIER = 3, ///< A binding, field, key or argument label.
    GES_SYNTAX_MESSAGE = 4,
    GES_SYNTAX_TYPE = 5,
    GES_SYNTAX_TAG = 6,
    GES_SYNTAX_CONSTANT = 7, ///< `$name`, or a mathematical constant.
    GES_SYNTAX_NUMBER = 8,   ///< With its unit.
    GES_SYNTAX_STRING = 9,   ///< With its quotes and escapes.
    GES_SYNTAX_COMMENT = 10,
    GES_SYNTAX_SYMBOL = 11,   ///< Operator signs and punctuation.
    GES_SYNTAX_FUNCTION = 12, ///< A function, predicate or extension.
    GES_SYNTAX_MODULE = 13,
    GES_SYNTAX_LABEL = 14, ///< A jump target, or a listing's name for a table entry.
    GES_SYNTAX_REGISTER = 15
};

/// A kind's name (`Plain`, `Keyword`), or NULL if there is no such kind.
GES_API const char *ges_syntax_kind_name(ges_syntax_kind kind);

/// The most scopes that a span can have.
#define GES_MAX_HIGHLIGHT_SCOPES 8

/// A stretch of text with one meaning. It is never empty, and never splits a character or goes past a line ending.
/// Theme it by its kind, or by its scopes, which are those of the grammars in editors/syntaxes.
typedef struct ges_highlight_span {
    uint32_t struct_size;
    ges_syntax_kind kind;
    size_t start;  ///< In bytes, from the start of the text that was passed.
    size_t length; ///< In bytes.
    size_t scope_count;
    const char *scopes[GES_MAX_HIGHLIGHT_SCOPES]; ///< TextMate scopes from the language's inwards, in static storage.
} ges_highlight_span;

/// Takes the next span. Returning false stops the highlighting with GES_ERROR_WRITE.
typedef bool (*ges_span_fn)(void *user, const ges_highlight_span *span);

/// What is still open between two lines, passed by copy. Its field is private, and not to be stored across releases.
typedef struct ges_highlight_state {
    uint64_t bits;
} ges_highlight_state;

/// The state before a document's first line.
GES_API ges_highlight_state ges_highlight_initial_state(ges_syntax_language language);
/// Whether the same lines would have the same spans after either state.
GES_API bool ges_highlight_state_equal(ges_highlight_state left, ges_highlight_state right);

/// How to highlight. One may serve any number of documents and threads.
typedef struct ges_highlighter {
    uint32_t struct_size;
    ges_syntax_language language;
    size_t max_length; ///< The most bytes that one call accepts, which bounds its time. Positive; 262,144 by default.
} ges_highlighter;

/// Fills `struct_size` bytes with the defaults, for GES. C and C++ call ges_default_highlighter instead.
GES_API void ges_highlighter_init(ges_highlighter *highlighter, size_t struct_size);
/// The default highlighter of a language.
static inline ges_highlighter ges_default_highlighter(ges_syntax_language language) {
    ges_highlighter highlighter;
    ges_highlighter_init(&highlighter, sizeof highlighter);
    highlighter.language = language;
    return highlighter;
}

/// Gives `take` the spans of a document, in order. Together they cover every byte once. `take` is optional, and so is
/// `end`, which receives the state after the last line.
///
/// A text longer than `max_length` gives GES_ERROR_LIMIT and no spans: show it plain. Any failure leaves `end` alone.
GES_API ges_status ges_highlight(const ges_highlighter *highlighter, ges_text text, ges_span_fn take, void *user,
                                 ges_highlight_state *end);

/// The same for one line, with or without its LF, CR or CRLF. It advances `state` from the line before to this one.
/// An editor keeps each line's state. After an edit, it goes on from the line before until a state comes out as it was.
///
/// A line ending anywhere else in the line, or the state of another language, gives GES_ERROR_ARGUMENT and no spans.
/// Any failure leaves `state` alone.
GES_API ges_status ges_highlight_line(const ges_highlighter *highlighter, ges_text line, ges_span_fn take, void *user,
                                      ges_highlight_state *state);

/// A terminal's foreground colour as its SGR code: 30 to 37, 39, 90 to 97, or GES_ANSI_NO_COLOR.
typedef int32_t ges_ansi_color;
enum {
    GES_ANSI_NO_COLOR = 0
};

/// A kind's colour in the default palette.
GES_API ges_ansi_color ges_ansi_default_color(ges_syntax_kind kind);

/// How to write for a terminal. Start it from GES_INIT. Wherever the API takes one, NULL means those defaults.
typedef struct ges_ansi_style {
    uint32_t struct_size;
    /// Keeps every byte of the text. Otherwise whatever could drive a terminal or disguise the text is spelt out
    /// (`\u{1B}`, or `\xFF` for a byte that is not UTF-8) and a lone CR becomes LF. Tabs, LF and CRLF always stay.
    bool verbatim;
    void *user;
    /// Chooses a span's colour in place of the default palette. Optional.
    ges_ansi_color (*color)(void *user, const ges_highlight_span *span);
} ges_ansi_style;

/// Writes a text in the colours of its spans. Neighbours of one colour share an escape sequence, the colour is reset
/// afterwards, and text outside the spans has none. With no spans, this only makes a text safe to show.
///
/// Spans that are empty, overlap, are out of order, pass the text's end or split a character give GES_ERROR_ARGUMENT
/// before anything is written. So does a colour that is not one, but there the output so far stands.
GES_API ges_status ges_write_ansi(ges_text text, const ges_highlight_span *spans, size_t count,
                                  const ges_ansi_style *style, ges_write_fn write, void *user);

/// ges_highlight and ges_write_ansi in one pass, with no spans to store.
GES_API ges_status ges_highlight_ansi(const ges_highlighter *highlighter, ges_text text, const ges_ansi_style *style,
                                      ges_write_fn write, void *user);

GES_END_DECLARATIONS

#endif
