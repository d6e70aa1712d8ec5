// The grammar of numeric text, and the choice between int64 and binary64.
#include "base/number_text.h"

#include <stdbool.h>

#include "base/binary64.h"
#include "base/decimal_rounding.h"
#include "base/names.h"

/// A written exponent stops growing here, further than the digits of any text in memory could bring it back.
#define EXPONENT_CEILING INT64_C(100000000000000000)

typedef struct scanner {
    const char *at;
    const char *end;
    bool underscores; ///< Whether `_` may still separate digits: it never mixes with commas.
    ges_long_decimal decimal;
} scanner;

/// The character `offset` places ahead, or NUL past the end.
static char peek(const scanner *scan, size_t offset) {
    if (offset < (size_t)(scan->end - scan->at)) {
        return scan->at[offset];
    }
    return '\0';
}

static bool accept_word(scanner *scan, const char *word) {
    size_t length = 0;
    for (; word[length] != '\0'; length++) {
        if (peek(scan, length) != word[length]) {
            return false;
        }
    }
    scan->at += length;
    return true;
}

/// Takes `separator` only when a digit follows it.
static bool accept_before_digit(scanner *scan, char separator) {
    if (peek(scan, 0) != separator || !ges_is_digit(peek(scan, 1))) {
        return false;
    }
    scan->at++;
    return true;
}

/// Takes an optional sign and tells whether it was a minus.
static bool accept_sign(scanner *scan) {
    char sign = peek(scan, 0);
    scan->at += sign == '+' || sign == '-';
    return sign == '-';
}

/// After a digit: whether another follows, stepping over one underscore.
static bool digits_continue(scanner *scan) {
    return ges_is_digit(peek(scan, 0)) || (scan->underscores && accept_before_digit(scan, '_'));
}

/// Appends a run of at least one digit to the decimal and returns their number.
static int64_t scan_digits(scanner *scan) {
    ges_long_decimal *decimal = &scan->decimal;
    int64_t count = 0;
    do {
        unsigned digit = (unsigned)(*scan->at++ - '0');
        if (decimal->leading < GES_FULL_LEADING_DIGITS) {
            decimal->leading = decimal->leading * 10 + digit;
            decimal->rest = scan->at;
        } else {
            decimal->exponent++;
            decimal->truncated = decimal->truncated || digit != 0;
        }
        count++;
    } while (digits_continue(scan));
    decimal->end = scan->at;
    return count;
}

/// Scans the digits before the point. Fails on malformed thousands groups.
static bool scan_whole_part(scanner *scan, bool commas) {
    const char *start = scan->at;
    int64_t count = scan_digits(scan);
    if (!commas || count > 3 || scan->at - start != count) {
        return true;
    }
    while (accept_before_digit(scan, ',')) {
        scan->underscores = false;
        if (scan_digits(scan) != 3) {
            return false;
        }
    }
    return true;
}

/// Scans an exponent if a complete one follows, and returns it or zero.
static int64_t scan_exponent(scanner *scan) {
    const char *start = scan->at;
    if (peek(scan, 0) != 'e' && peek(scan, 0) != 'E') {
        return 0;
    }
    scan->at++;
    bool negative = accept_sign(scan);
    if (!ges_is_digit(peek(scan, 0))) {
        scan->at = start;
        return 0;
    }
    int64_t exponent = 0;
    do {
        if (exponent < EXPONENT_CEILING) {
            exponent = exponent * 10 + (*scan->at - '0');
        }
        scan->at++;
    } while (digits_continue(scan));
    return negative ? -exponent : exponent;
}

/// Takes any suffix and applies its power of ten. Returns the factor that remains.
static unsigned scan_suffix(scanner *scan, ges_scanned_number *number) {
    ges_suffix suffix = ges_find_suffix((ges_text){scan->at, (size_t)(scan->end - scan->at)});
    scan->at += suffix.length;
    number->unit = suffix.unit;
    number->is_percentage = suffix.length != 0 && suffix.unit == GES_UNIT_NONE;
    scan->decimal.exponent += suffix.exponent;
    return suffix.factor;
}

/// Gives the decimal's int64 if it is exactly one.
static bool exact_integer(const ges_long_decimal *decimal, bool negative, int64_t *integer) {
    uint64_t magnitude = decimal->leading;
    int64_t exponent = magnitude == 0 ? 0 : decimal->exponent;
    for (; exponent < 0 && magnitude % 10 == 0; exponent++) {
        magnitude /= 10;
    }
    for (; exponent > 0 && magnitude < GES_FULL_LEADING_DIGITS; exponent--) {
        magnitude *= 10;
    }
    if (decimal->truncated || exponent != 0 || magnitude > (uint64_t)INT64_MAX + negative) {
        return false;
    }
    *integer = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

static void store_value(const ges_long_decimal *decimal, bool negative, ges_scanned_number *number) {
    if (!exact_integer(decimal, negative, &number->integer)) {
        double magnitude = ges_round_decimal(decimal);
        number->real = negative ? -magnitude : magnitude;
        if (!ges_binary64_is_int64(number->real)) {
            number->kind = GES_SCANNED_FLOAT;
            return;
        }
        number->integer = (int64_t)number->real;
    }
    number->kind = GES_SCANNED_INTEGER;
    number->real = (double)number->integer;
}

/// Out of line, so that other numbers do without the room for its digits.
static GES_NOINLINE void store_product(ges_long_decimal decimal, unsigned factor, bool negative,
                                       ges_scanned_number *number) {
    ges_scaled_digits digits;
    ges_scale_decimal(&decimal, factor, digits);
    store_value(&decimal, negative, number);
}

static ges_scanned_number invalid_number(void) {
    return (ges_scanned_number){.kind = GES_SCANNED_INVALID};
}

/// Scans the digits after `0x`. They are an exact int64 or no number, and take no suffix.
static ges_scanned_number scan_hexadecimal(scanner *scan, const char *start, bool negative) {
    uint64_t magnitude = 0;
    do {
        if (ges_hex_digit(peek(scan, 0)) < 0 || magnitude >> 60 != 0) {
            return invalid_number();
        }
        magnitude = magnitude << 4 | (unsigned)ges_hex_digit(*scan->at++);
    } while (ges_hex_digit(peek(scan, 0)) >= 0 || accept_word(scan, "_"));
    if (magnitude > (uint64_t)INT64_MAX + negative) {
        return invalid_number();
    }
    int64_t integer = (int64_t)(negative ? 0 - magnitude : magnitude);
    return (ges_scanned_number){
        .kind = GES_SCANNED_INTEGER, .integer = integer, .real = (double)integer, .length = (size_t)(scan->at - start)};
}

static ges_scanned_number scan_token(const char *text, size_t length, bool commas) {
    ges_scanned_number number = invalid_number();
    if (length == 0) {
        return number;
    }
    scanner scan = {text, text + length, true, {0, 0, text, text, false}};
    bool negative = accept_sign(&scan);
    if (accept_word(&scan, "0x")) {
        return scan_hexadecimal(&scan, text, negative);
    }
    if (ges_is_digit(peek(&scan, 0))) {
        if (!scan_whole_part(&scan, commas)) {
            return number;
        }
        int64_t places = accept_before_digit(&scan, '.') ? scan_digits(&scan) : 0;
        int64_t written = scan_exponent(&scan);
        scan.decimal.exponent += written - places;
        unsigned factor = scan_suffix(&scan, &number);
        if (factor == 1) {
            store_value(&scan.decimal, negative, &number);
        } else {
            store_product(scan.decimal, factor, negative, &number);
        }
    } else if (accept_word(&scan, "Infinity")) {
        number.kind = GES_SCANNED_FLOAT;
        number.real = ges_binary64_from_bits(GES_BINARY64_INFINITY | (negative ? GES_BINARY64_SIGN : 0));
        (void)scan_suffix(&scan, &number);
    } else if (scan.at == text && accept_word(&scan, "NaN")) {
        number.kind = GES_SCANNED_NAN;
        number.real = ges_binary64_from_bits(GES_BINARY64_NAN);
        (void)scan_suffix(&scan, &number);
    } else {
        return number;
    }
    number.length = (size_t)(scan.at - text);
    return number;
}

ges_scanned_number ges_scan_number(const char *text, size_t length) {
    return scan_token(text, length, false);
}

ges_scanned_number ges_parse_number(const char *text, size_t length) {
    if (length == 0) {
        return invalid_number();
    }
    // Most text is a few plain digits.
    size_t at = 0;
    int64_t integer = 0;
    for (; at < length && at < GES_LEADING_DIGITS - 1 && ges_is_digit(text[at]); at++) {
        integer = integer * 10 + (text[at] - '0');
    }
    if (at == length) {
        return (ges_scanned_number){GES_SCANNED_INTEGER, GES_UNIT_NONE, false, integer, (double)integer, length};
    }

    ges_text token = ges_text_trim((ges_text){text, length});
    ges_scanned_number number = scan_token(token.data, token.length, true);
    if (number.kind == GES_SCANNED_INVALID || number.length != token.length) {
        return invalid_number();
    }
    number.length = length;
    return number;
}
