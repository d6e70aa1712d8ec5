// Prefixed units. The decimal point moves in the text, so there is no arithmetic to round, and the runtime decides
// which spellings exist by reading each candidate back.
#include "quantity.h"

#include "syntax.h"

typedef struct spelling {
    char text[96];
    size_t length;
} spelling;

/// A number's significant digits. It is `0.digits * 10^point`.
typedef struct decimal {
    bool is_negative;
    spelling digits;
    int point;
} decimal;

/// The candidates. A prefix stands for another power of ten before a square, and the tonne has a symbol of its own.
static const struct prefix {
    char text[2];
    bool replaces_symbol;
    int exponent;
} prefixes[] = {{"m", false, -3}, {"k", false, 3}, {"M", false, 6}, {"c", false, -4}, {"k", false, 6}, {"t", true, 3}};

static bool append(void *user, const void *bytes, size_t length) {
    spelling *self = user;
    if (length > sizeof self->text - self->length) {
        return false;
    }
    memcpy(self->text + self->length, bytes, length);
    self->length += length;
    return true;
}

/// False for zero, infinity and a number with an exponent, which keep their symbol.
static bool read_decimal(ges_text text, decimal *number) {
    *number = (decimal){.is_negative = text.data[0] == '-'};
    bool is_fraction = false;
    for (size_t index = number->is_negative; index < text.length; index++) {
        char character = text.data[index];
        if (character == '.') {
            is_fraction = true;
        } else if (!is_digit(character)) {
            return false;
        } else if (character == '0' && number->digits.length == 0) {
            number->point -= is_fraction;
        } else {
            append(&number->digits, &character, 1);
            number->point += !is_fraction;
        }
    }
    while (number->digits.length > 0 && number->digits.text[number->digits.length - 1] == '0') {
        number->digits.length--;
    }
    return number->digits.length > 0;
}

/// How many powers of ten lie between a number and those from 1 to 999.
static int distance(int point) {
    return point < 1 ? 1 - point : point > 3 ? point - 3 : 0;
}

static spelling with_prefix(const decimal *number, const struct prefix *prefix, const char *symbol) {
    spelling result = {.length = 0};
    int point = number->point - prefix->exponent;
    int count = (int)number->digits.length;
    append(&result, "-", number->is_negative);
    for (int index = point < 1 ? point - 1 : 0; index < count || index < point; index++) {
        append(&result, ".", index == point);
        append(&result, index >= 0 && index < count ? &number->digits.text[index] : "0", 1);
    }
    append(&result, prefix->text, 1);
    append(&result, symbol, prefix->replaces_symbol ? 0 : strlen(symbol));
    return result;
}

ges_status ges_document_write_quantity(ges_heap *heap, ges_value quantity, ges_write_fn write, void *user) {
    const char *symbol = ges_unit_suffix(ges_value_unit(quantity));
    spelling best = {.length = 0};
    decimal number;
    ges_status status = ges_value_write(quantity, append, &best);
    bool is_plain = status == GES_OK && read_decimal((ges_text){best.text, best.length - strlen(symbol)}, &number);
    int least = is_plain ? distance(number.point) : 0;
    for (size_t index = 0; status == GES_OK && least > 0 && index < sizeof prefixes / sizeof *prefixes; index++) {
        int candidate_distance = distance(number.point - prefixes[index].exponent);
        if (candidate_distance >= least) {
            continue;
        }
        spelling candidate = with_prefix(&number, &prefixes[index], symbol);
        ges_value again;
        bool is_exact = false;
        status = ges_value_parse(heap, candidate.text, candidate.length, &again);
        if (status == GES_OK) {
            status = ges_value_equal(quantity, again, &is_exact);
        }
        ges_value_release(again);
        if (is_exact) {
            best = candidate;
            least = candidate_distance;
        }
    }
    return status != GES_OK || write(user, best.text, best.length) ? status : GES_ERROR_WRITE;
}
