// The tables that follow from the lists of units.h, and finding a unit by its spelling.
#include "base/units.h"

#define ENTRY(left, right, result) [GES_UNIT_##left][GES_UNIT_##right] = (GES_UNIT_##result + 1),
#define PRODUCTS(left, right, product) ENTRY(left, right, product) ENTRY(right, left, product)
#define QUOTIENTS(left, right, product) ENTRY(product, left, right) ENTRY(product, right, left)
#define KEEPS(id, name, symbol) ENTRY(NONE, id, id)
#define CANCELS(id, name, symbol) ENTRY(id, id, NONE)

// clang-format off
const ges_derivations ges_unit_products = {
    GES_UNITS(KEEPS) GES_UNIT_PRODUCTS(PRODUCTS) ENTRY(METER, METER, SQUARE_METER)};
const ges_derivations ges_unit_quotients = {
    GES_UNITS(CANCELS) GES_UNIT_PRODUCTS(QUOTIENTS) ENTRY(SQUARE_METER, METER, METER)};
// clang-format on

typedef struct spelling {
    char text[GES_SUFFIX_SIZE];
    ges_suffix suffix;
} spelling;

#define SPELLING(text, unit, factor, exponent) {{text}, {sizeof(text) - 1, GES_UNIT_##unit, factor, exponent}},
#define ALIAS(text, unit) SPELLING(text, unit, 1, 0)
#define SYMBOL(id, name, symbol) ALIAS(symbol, id)

static const spelling SPELLINGS[] = {GES_UNITS(SYMBOL) GES_UNIT_ALIASES(ALIAS) GES_UNIT_SPELLINGS(SPELLING)};

/// How many of the spellings, from the first, also name a type.
#define ITS_UNIT(text, unit) GES_UNIT_##unit,
#define TYPE_NAME_COUNT (GES_UNIT_COUNT + sizeof(uint8_t[]){GES_UNIT_ALIASES(ITS_UNIT)})

static const spelling LONG_NAMES[] = {ALIAS("none", NONE) ALIAS("degree", DEGREE) ALIAS("meter", METER)
                                          ALIAS("second", SECOND) ALIAS("degree/s", DEGREE_PER_SECOND)};

static bool starts_with(ges_text text, const spelling *candidate) {
    size_t end = candidate->suffix.length;
    return end <= text.length && memcmp(text.data, candidate->text, end) == 0 &&
           (end == text.length || !ges_is_alphanumeric(candidate->text[end - 1]) ||
            !(ges_is_alphanumeric(text.data[end]) || text.data[end] == '_'));
}

/// Most numbers have no suffix, and this spares them the search.
static bool may_start_suffix(char byte) {
    return (uint8_t)byte >= 0x80 || ges_is_lower(byte) || ges_is_upper(byte) || byte == '%' || byte == '/';
}

ges_suffix ges_find_suffix(ges_text text) {
    ges_suffix found = SPELLINGS[GES_UNIT_NONE].suffix;
    if (text.length == 0 || !may_start_suffix(text.data[0])) {
        return found;
    }
    for (const spelling *next = SPELLINGS; next < SPELLINGS + GES_COUNT_OF(SPELLINGS); next++) {
        if (next->text[0] == text.data[0] && next->suffix.length > found.length && starts_with(text, next)) {
            found = next->suffix;
        }
    }
    return found;
}

static bool find_among(const spelling *spellings, size_t count, ges_text name, ges_unit *unit) {
    for (const spelling *next = spellings; next < spellings + count; next++) {
        if (ges_text_equal(name, (ges_text){next->text, next->suffix.length})) {
            *unit = next->suffix.unit;
            return true;
        }
    }
    return false;
}

bool ges_find_quantity(ges_text name, ges_unit *unit) {
    return find_among(SPELLINGS, TYPE_NAME_COUNT, name, unit) ||
           find_among(LONG_NAMES, GES_COUNT_OF(LONG_NAMES), name, unit);
}
