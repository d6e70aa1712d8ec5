// The language's ASCII name grammars, and small helpers for text views.
#ifndef GES_BASE_NAMES_H
#define GES_BASE_NAMES_H

#include <string.h>

#include "base/attributes.h"
#include "ges/base.h"

#define GES_LITERAL(string) ((ges_text){(string), sizeof(string) - 1})

static inline bool ges_is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline bool ges_is_lower(char character) {
    return character >= 'a' && character <= 'z';
}

static inline bool ges_is_upper(char character) {
    return character >= 'A' && character <= 'Z';
}

static inline bool ges_is_alphanumeric(char character) {
    return ges_is_lower(character) || ges_is_upper(character) || ges_is_digit(character);
}

static inline bool ges_is_line_break(char character) {
    return character == '\n' || character == '\r';
}

/// A letter, a digit or `_`.
static inline bool ges_is_word_part(char character) {
    return ges_is_alphanumeric(character) || character == '_';
}

/// The value of a hexadecimal digit in either case, or -1.
static inline int ges_hex_digit(char character) {
    if (ges_is_digit(character)) {
        return character - '0';
    }
    int lower = character | ('a' - 'A');
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

GES_FAST_INLINE bool ges_text_equal(ges_text left, ges_text right) {
    return left.length == right.length && (left.length == 0 || memcmp(left.data, right.data, left.length) == 0);
}

GES_FAST_INLINE bool ges_text_is(ges_text text, const char *string) {
    return ges_text_equal(text, (ges_text){string, strlen(string)});
}

/// Scalar order, which for UTF-8 is byte order: negative, zero or positive.
int ges_text_compare(ges_text left, ges_text right);
/// Without the spaces and tabs at either end.
ges_text ges_text_trim(ges_text text);

/// A tag, label, field, function or constant: `maxHp2`.
bool ges_is_lower_name(ges_text name);
/// A message or type: `Hit2`, or such segments joined as in `Door_Open`.
bool ges_is_upper_name(ges_text name);
/// A lower name with an optional number: `item_2`.
bool ges_is_variable_name(ges_text name);

#endif
