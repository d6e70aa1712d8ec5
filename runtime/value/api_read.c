// The functions of <ges/value.h> that read values.
#include "base/names.h"
#include "value/boundary.h"
#include "value/external.h"
#include "value/table.h"

#define NAME(id, name, symbol) [GES_UNIT_##id] = {name},
#define SYMBOL(id, name, symbol) [GES_UNIT_##id] = {symbol},

const char *ges_unit_name(ges_unit unit) {
    static const char names[GES_UNIT_COUNT][24] = {GES_UNITS(NAME)};
    return ges_is_unit(unit) ? names[unit] : NULL;
}

const char *ges_unit_suffix(ges_unit unit) {
    static const char suffixes[GES_UNIT_COUNT][GES_SUFFIX_SIZE] = {GES_UNITS(SYMBOL)};
    return ges_is_unit(unit) ? suffixes[unit] : NULL;
}

/// Stores a result if the caller asked for it. The readers below store zeros when they have no answer.
#define STORE(pointer, result)     \
    do {                           \
        if ((pointer) != NULL) {   \
            *(pointer) = (result); \
        }                          \
    } while (0)

bool ges_unit_parse(ges_text text, ges_unit *unit) {
    ges_unit found = GES_UNIT_NONE;
    bool is_text = ges_is_array(text.data, text.length);
    bool is_known = is_text && ges_find_quantity(text, &found);
    for (ges_unit candidate = 0; is_text && !is_known && ges_is_unit(candidate); candidate++) {
        is_known = ges_text_is(text, ges_unit_name(candidate));
        found = is_known ? candidate : GES_UNIT_NONE;
    }
    STORE(unit, found);
    return is_known;
}

ges_kind ges_value_kind(ges_value value) {
    return ges_facts_of(value)->kind;
}

ges_unit ges_value_unit(ges_value value) {
    return ges_unit_of(value);
}

bool ges_value_has_value(ges_value value) {
    return ges_has_value(value);
}

bool ges_value_is_numeric(ges_value value) {
    return ges_is_numeric(value);
}

bool ges_value_boolean(ges_value value) {
    if (GES_LIKELY(ges_form_of(value) == GES_FORM_BOOLEAN)) {
        return value.as.integer != 0;
    }
    ges_truth truth;
    GES_IN_STANDARD_MODE(truth = ges_truth_of(value));
    return truth == GES_TRUTH_TRUE;
}

static GES_NOINLINE int64_t as_integer(ges_value value) {
    if (ges_is_exact(value)) {
        return ges_exact_of(value);
    }
    volatile double real = ges_is_numeric(value) ? value.as.real : 0;
    volatile int64_t integer;
    GES_IN_STANDARD_MODE(integer = ges_saturate(real));
    return integer;
}

int64_t(ges_value_integer)(ges_value value) {
    return GES_LIKELY(ges_form_of(value) == GES_FORM_INTEGER) ? value.as.integer : as_integer(value);
}

static GES_COLD double rounded(int64_t large) {
    volatile int64_t integer = large;
    volatile double real;
    GES_IN_STANDARD_MODE(real = (double)integer);
    return real;
}

double(ges_value_number)(ges_value value) {
    if (GES_LIKELY(ges_form_of(value) == GES_FORM_FLOAT)) {
        return value.as.real;
    }
    if (!ges_is_exact(value)) {
        return ges_is_numeric(value) ? value.as.real : 0;
    }
    int64_t integer = ges_exact_of(value);
    return integer >= -(INT64_C(1) << 53) && integer <= INT64_C(1) << 53 ? (double)integer : rounded(integer);
}

ges_text ges_value_text(ges_value value) {
    return ges_is_string(value) ? ges_text_of(value) : GES_LITERAL("");
}

const uint8_t *ges_value_bytes(ges_value value) {
    return value.header == GES_FORM_BYTES ? ges_bytes_of(value)->data : NULL;
}

bool ges_value_coordinates(ges_value value, double xyz[3]) {
    static const double ZEROS[3] = {0, 0, 0};
    if (xyz != NULL) {
        const double *found = ges_is_spatial(value) ? ges_xyz_of(value) : ZEROS;
        xyz[0] = found[0];
        xyz[1] = found[1];
        xyz[2] = found[2];
    }
    return ges_is_spatial(value);
}

bool ges_value_integer_range(ges_value value, int64_t from_to_step[3]) {
    static const ges_integer_range zeros = {.length = 0};
    const ges_integer_range *range = value.header == GES_FORM_INTEGER_RANGE ? value.as.object : &zeros;
    if (from_to_step != NULL) {
        from_to_step[0] = range->from;
        from_to_step[1] = range->to;
        from_to_step[2] = range->step;
    }
    return range != &zeros;
}

bool ges_value_float_range(ges_value value, double from_to_step[3]) {
    static const ges_float_range zeros = {.length = 0};
    const ges_float_range *range = value.header == GES_FORM_FLOAT_RANGE ? value.as.object : &zeros;
    if (from_to_step != NULL) {
        from_to_step[0] = range->from;
        from_to_step[1] = range->to;
        from_to_step[2] = range->step;
    }
    return range != &zeros;
}

bool ges_value_series(ges_value value, ges_series *series, int64_t *offset) {
    bool is_series = ges_form_of(value) == GES_FORM_SERIES;
    STORE(series, is_series ? ges_series_of(value) : 0);
    STORE(offset, is_series ? value.as.integer : 0);
    return is_series;
}

const char *ges_value_type_name(ges_value value) {
    if (ges_form_of(value) == GES_FORM_RECORD) {
        return ges_string_of(ges_shape_of(ges_map_of(value))->type_name)->bytes;
    }
    return ges_is_external(value) ? ges_type_of(value)->definition.name : NULL;
}

size_t ges_value_length(ges_value value) {
    int64_t length = ges_length_of(value);
    return (size_t)(length < INT32_MAX ? length : INT32_MAX);
}

bool ges_value_item(ges_value value, size_t index, ges_value *item) {
    if (ges_form_of(value) == GES_FORM_STORED_EXTERNAL) {
        value.header = GES_FORM_LIST;
    }
    bool has_items = value.header == GES_FORM_LIST || value.header == GES_FORM_DICE || value.header == GES_FORM_BYTES ||
                     ges_is_map(value);
    if (!has_items || index >= (size_t)ges_length_of(value)) {
        STORE(item, GES_NOTHING);
        return false;
    }
    if (value.header == GES_FORM_DICE) {
        STORE(item, ges_of_integer(ges_dice_of(value)->rolls[index], GES_UNIT_NONE));
    } else if (value.header == GES_FORM_BYTES) {
        STORE(item, ges_of_integer(ges_bytes_of(value)->data[index], GES_UNIT_NONE));
    } else {
        ges_sort_entries(value);
        STORE(item, ges_is_map(value) ? ges_map_of(value)->values[index] : ges_list_of(value)->items[index]);
    }
    return true;
}

bool ges_value_key(ges_value value, size_t index, ges_text *key) {
    ges_sort_entries(value);
    bool exists = ges_is_map(value) && index < ges_map_of(value)->count;
    STORE(key, exists ? ges_text_of(ges_shape_of(ges_map_of(value))->keys[index]) : GES_LITERAL(""));
    return exists;
}

bool ges_value_find(ges_value value, ges_text key, ges_value *found) {
    bool searchable = ges_is_map(value) && ges_is_array(key.data, key.length);
    int32_t index = searchable ? ges_shape_find(ges_shape_of(ges_map_of(value)), key) : -1;
    STORE(found, index >= 0 ? ges_map_of(value)->values[index] : GES_NOTHING);
    return index >= 0;
}

ges_status ges_value_equal(ges_value left, ges_value right, bool *equal) {
    if (equal == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    if (!ges_has_parts(left)) {
        GES_IN_STANDARD_MODE(*equal = ges_equal(NULL, left, right));
        return GES_OK;
    }
    ges_loan loan;
    *equal = ges_equal(ges_loan_begin(&loan, left), left, right);
    return ges_loan_end(&loan, NULL);
}

uint64_t ges_value_hash(ges_value value) {
    uint64_t hash;
    GES_IN_STANDARD_MODE(hash = ges_hash(NULL, value));
    return hash;
}

bool ges_value_compare(ges_value left, ges_value right, int32_t *order) {
    int found = 0;
    bool ordered;
    GES_IN_STANDARD_MODE(ordered = ges_sort_order(left, right, &found));
    STORE(order, found);
    return ordered;
}
