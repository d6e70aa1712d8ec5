// The tokens of GES source, and the lexer that finds them.
#ifndef GES_COMPILER_TOKEN_H
#define GES_COMPILER_TOKEN_H

#include "core/compilation.h"

// These lists are the one home of the language's words. tests/e2e/test_highlight.py fails if the highlighter or the
// TextMate grammar lacks one of them or has any other.

// clang-format off

// Words that can never name a binding.
#define GES_RESERVED_WORDS(X) \
    X(AND, "and") X(AS, "as") X(BE, "be") X(CONSTANT, "constant") X(ELSE, "else") X(EMIT, "emit") X(EMPTY, "empty") \
    X(FALSE, "false") X(FOR, "for") X(FUNCTION, "function") X(IF, "if") X(IN, "in") X(IS, "is") X(LET, "let") \
    X(MODULE, "module") X(NOT, "not") X(OF, "of") X(ON, "on") X(OR, "or") X(OTHERWISE, "otherwise") \
    X(PARSE, "parse") X(PREDICATE, "predicate") X(PUBLISH, "publish") X(RECORD, "record") X(TRUE, "true") \
    X(WHEN, "when") X(XOR, "xor") X(CANCEL, "cancel")

// Words that cannot name a binding either, but may be a label, a field or a key. The literals and then the intrinsics
// come last.
#define GES_LABEL_WORDS(X) \
    X(TO, "to") X(DEFAULT, "default") X(DIV, "div") X(HAS, "has") X(MOD, "mod") X(REM, "rem") X(WITH, "with") \
    X(NOTHING, "nothing") X(PI, "pi") X(E, "e") X(TAU, "tau") X(INFINITY, "infinity") X(ABS, "abs") X(ACOS, "acos") \
    X(ASIN, "asin") X(ATAN, "atan") X(CBRT, "cbrt") X(CEIL, "ceil") X(COS, "cos") X(DEG, "deg") X(EXP, "exp") \
    X(FLOOR, "floor") X(LN, "ln") X(RAD, "rad") X(SIN, "sin") X(SQRT, "sqrt") X(TAN, "tan") X(TRUNCATE, "truncate")

// Words that mean something in one phrase and are ordinary names elsewhere.
#define GES_CONTEXTUAL_WORDS(X) \
    X(A, "a") X(AFTER, "after") X(ALL, "all") X(ANGLE, "angle") X(ANY, "any") X(ASCENDING, "ascending") \
    X(ASM, "asm") X(AT, "at") X(ATAN2, "atan2") X(AVERAGE, "average") X(BETWEEN, "between") X(BY, "by") \
    X(CARTESIAN, "cartesian") X(CHANCE, "chance") X(CHOOSE, "choose") X(CLAMP, "clamp") X(CLAMPED, "clamped") \
    X(COMPUTED, "computed") X(CONTAINS, "contains") X(COUNT, "count") X(CROSS, "cross") X(DEGREE, "degree") \
    X(DESCENDING, "descending") X(DICE, "dice") X(DIFFERENCE, "difference") X(DISTANCE, "distance") \
    X(DISTINCT, "distinct") X(DOT, "dot") X(DOWN, "down") X(DRAW, "draw") X(DROP, "drop") X(ENDS, "ends") \
    X(ENTRIES, "entries") X(EVEN, "even") X(EXACTLY, "exactly") \
    X(FACTORIAL, "factorial") X(FIBONACCI, "fibonacci") X(FILTER, "filter") \
    X(FIRST, "first") X(FIVE, "five") X(FOLD, "fold") X(FOREACH, "foreach") X(FOUR, "four") \
    X(FRACTIONAL, "fractional") X(FROM, "from") X(FULL, "full") X(GROUP, "group") X(HALF, "half") \
    X(HIGHEST, "highest") X(HOUSE, "house") X(HYPOT, "hypot") X(INITIALIZATION, "initialization") \
    X(INTEGER, "integer") X(INTERSECT, "intersect") X(KEYS, "keys") X(KIND, "kind") X(LAST, "last") \
    X(LEAST, "least") X(LENGTH, "length") X(LESS, "less") X(LOCKSTEP, "lockstep") X(LOWEST, "lowest") X(MAP, "map") \
    X(MATCHING, "matching") X(MAX, "max") X(MIN, "min") X(MORE, "more") X(MOST, "most") X(NORMALIZE, "normalize") \
    X(NUMERIC, "numeric") X(ORDER, "order") X(PAIR, "pair") X(RANDOM, "random") X(REDUCE, "reduce") \
    X(REGISTER, "register") X(REVERSE, "reverse") X(ROLL, "roll") X(ROUND, "round") X(SELECT, "select") \
    X(SERIES, "series") X(SEVEN, "seven") X(SHUFFLE, "shuffle") X(SINGLE, "single") X(SIX, "six") X(SORT, "sort") \
    X(SPLIT, "split") X(SQUARED, "squared") X(STARTS, "starts") X(STEP, "step") X(STRAIGHT, "straight") \
    X(STRICT, "strict") \
    X(SUM, "sum") X(TAKE, "take") X(TERM, "term") X(THAN, "than") X(THEN, "then") X(THREE, "three") \
    X(UNDELIVERABLE, "undeliverable") X(UNION, "union") X(UP, "up") X(VALUE, "value") X(VALUES, "values") \
    X(WEIGHTED, "weighted") X(WHERE, "where") X(WHITESPACE, "whitespace") X(WITHOUT, "without") X(WRAP, "wrap") \
    X(ZIP, "zip") X(EVERY, "every") X(NAMED, "named")

// A longer spelling comes before its prefixes.
#define GES_PUNCTUATION(X) \
    X(IMPLIES, "->") X(ARROW, "=>") X(UNEQUAL, "<>") X(AT_MOST, "<=") X(AT_LEAST, ">=") X(OPEN_PAREN, "(") \
    X(CLOSE_PAREN, ")") X(OPEN_BRACKET, "[") X(CLOSE_BRACKET, "]") X(OPEN_BRACE, "{") X(CLOSE_BRACE, "}") \
    X(COMMA, ",") X(SEMICOLON, ";") X(COLON, ":") X(PERIOD, ".") X(PLUS, "+") X(MINUS, "-") X(STAR, "*") \
    X(SLASH, "/") X(CARET, "^") X(EQUAL, "=") X(BELOW, "<") X(ABOVE, ">") X(BAR, "|") X(AMPERSAND, "&") \
    X(UNDERSCORE, "_") X(SQUARE, "\xC2\xB2") X(CUBE, "\xC2\xB3") X(DEGREE_SIGN, "\xC2\xB0") \
    X(NOT_IN, "\xE2\x88\x89")

// clang-format on

typedef enum ges_token_kind {
    GES_TOKEN_END,
    GES_TOKEN_ILLEGAL,
    GES_TOKEN_NAME, ///< A lowercase word with no meaning of its own.
    GES_TOKEN_UPPER_NAME,
    GES_TOKEN_NUMBER,
    GES_TOKEN_TEXT,
    GES_TOKEN_TAG,
    GES_TOKEN_CONSTANT_NAME,
#define GES_TOKEN_ENUMERATOR(name, spelling) GES_TOKEN_##name,
    // clang-format off
    GES_PUNCTUATION(GES_TOKEN_ENUMERATOR)
    GES_RESERVED_WORDS(GES_TOKEN_ENUMERATOR)
    GES_LABEL_WORDS(GES_TOKEN_ENUMERATOR)
    GES_CONTEXTUAL_WORDS(GES_TOKEN_ENUMERATOR)
    GES_TOKEN_KIND_COUNT,
    // clang-format on
#undef GES_TOKEN_ENUMERATOR
    GES_TOKEN_FIRST_WORD = GES_TOKEN_AND,
    GES_TOKEN_FIRST_LABEL_WORD = GES_TOKEN_TO,
    GES_TOKEN_FIRST_INTRINSIC = GES_TOKEN_ABS,
    GES_TOKEN_FIRST_CONTEXTUAL_WORD = GES_TOKEN_A
} ges_token_kind;

_Static_assert(GES_TOKEN_KIND_COUNT <= UINT8_MAX + 1, "an atom keeps its word in a byte");

typedef struct ges_token {
    ges_token_kind kind;
    bool is_word;     ///< Spelt as a lowercase word, rather than as a symbol that stands for one.
    bool is_quoted;   ///< A word in backticks, which is a GES_TOKEN_NAME whatever it spells.
    bool after_space; ///< Anything at all separates it from the token before.
    bool after_break; ///< A line break separates it from the token before.
    uint32_t start;
    uint32_t end;
    union {
        ges_atom *atom;      ///< A word, a decoded text, or a tag or constant without its sigil.
        const char *problem; ///< What makes an illegal token illegal.
    };
} ges_token;

/// Marks the language's words among the compilation's atoms. Called once, before any source is read.
void ges_declare_words(ges_compilation *c);

/// How a word or a piece of punctuation is written.
const char *ges_token_spelling(ges_token_kind kind);

/// Appends the tokens of `source`, the last being GES_TOKEN_END, to `tokens`. Notes its comments. Returns false if
/// the source is not UTF-8, which it reports and makes one illegal token.
bool ges_tokenize(ges_compilation *c, uint32_t source, ges_buffer *tokens);

#endif
