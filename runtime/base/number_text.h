// Numbers to text and back, exactly, without the locale and with the same result on every platform.
#ifndef GES_BASE_NUMBER_TEXT_H
#define GES_BASE_NUMBER_TEXT_H

#include "base/units.h"

/// The room that every `ges_format_*` function here may use. What it writes leaves room for a suffix and NUL.
#define GES_NUMBER_TEXT_SIZE (28 + GES_SUFFIX_SIZE)

// Each of these writes into `out[GES_NUMBER_TEXT_SIZE]` and returns the length. None adds a NUL.

size_t ges_format_uint64(char *out, uint64_t value);
size_t ges_format_int64(char *out, int64_t value);

/// The canonical text of `as :Text`, GESA and JSON: the shortest digits that read back as `value`, with an exponent
/// below 0.0001 and from 1e16. For example `0` (either zero), `2`, `0.0001`, `1e-5`, `1.5e16`, `-Infinity`, `NaN`.
size_t ges_format_double(char *out, double value);

/// A finite ratio as a percentage, `%` included: 0.125 gives `12.5%`. Reading it back gives exactly the ratio, and
/// exactly its int64 if it has one.
size_t ges_format_percentage(char *out, double ratio);

/// The magnitude `digits * 10^exponent`.
typedef struct ges_decimal {
    uint64_t digits;
    int exponent;
} ges_decimal;

/// The decimal with the fewest digits that rounds to the finite `value`, and the nearest of those. The sign is ignored,
/// `digits` has no trailing zero, and zero is {0, 0}.
ges_decimal ges_shortest_decimal(double value);

typedef enum ges_scanned_kind {
    GES_SCANNED_INVALID, ///< Not a number. Every field is zero.
    GES_SCANNED_INTEGER, ///< Stored as int64: the decimal is one, or rounds to a binary64 that is one.
    GES_SCANNED_FLOAT,   ///< Any other number, the infinities included.
    GES_SCANNED_NAN      ///< The token `NaN`.
} ges_scanned_kind;

typedef struct ges_scanned_number {
    ges_scanned_kind kind;
    uint8_t unit;
    bool is_percentage; ///< The value is already the ratio: divided by 100 before its one rounding.
    int64_t integer;    ///< Set for GES_SCANNED_INTEGER.
    double real;        ///< The nearest binary64, for integers too. Never negative zero.
    size_t length;      ///< The bytes consumed.
} ges_scanned_number;

/// Reads all of `text` as `as :Number` does: optional spaces and tabs around one token with an optional sign, `_` or
/// thousands commas, fraction, exponent and suffix, or `Infinity`, `NaN` or a signed `0x` integer. Source literals and
/// JSON numbers are subsets of this grammar, so their readers find the token's end and call this for its value. Takes
/// linear time.
ges_scanned_number ges_parse_number(const char *text, size_t length);

/// Reads the longest such token at the very start of `text`, as `parse` does: a comma ends it. The caller judges what
/// follows, so `1.x` and `1__0` give 1 with a length of one.
ges_scanned_number ges_scan_number(const char *text, size_t length);

#endif
