// The functions of <ges/value.h> that make values.
#include "base/utf8.h"
#include "value/boundary.h"
#include "value/external.h"
#include "value/spelling.h"

ges_value ges_nothing(void) {
    return GES_NOTHING;
}

ges_value ges_boolean(bool value) {
    return ges_of_boolean(value);
}

_Static_assert((int)GES_FORM_INTEGER == GES_PRIVATE_INTEGER && (int)GES_FORM_FLOAT == GES_PRIVATE_FLOAT,
               "games are compiled with these numbers");

ges_value(ges_integer)(int64_t value) {
    return ges_of_integer(value, GES_UNIT_NONE);
}

/// What ges_of_number gives.
GES_LOCAL_INLINE ges_value number_in_any_mode(double real, ges_unit unit) {
    uint64_t bits = ges_binary64_bits(real);
    uint64_t magnitude = bits << 1;
    // From 1 up, this many bits come before the fraction.
    uint64_t shift = (magnitude >> (GES_BINARY64_FRACTION_BITS + 1)) - (GES_BINARY64_BIAS - 11);
    if (GES_LIKELY((shift < 64 && magnitude << shift != 0) || magnitude - 1 < (ges_binary64_bits(1) << 1) - 1)) {
        return (ges_value){GES_HEADER(GES_FORM_FLOAT, unit), {(int64_t)bits}};
    }
    if (magnitude < ges_binary64_bits(0x1p63) << 1 || bits == ges_binary64_bits(-0x1p63)) {
        // The volatile keeps the conversion from running ahead of the test: it may trap unless it is exact.
        volatile double whole = real;
        return ges_of_integer((int64_t)whole, unit);
    }
    return ges_is_nan_in_any_mode(real) ? GES_NOTHING : (ges_value){GES_HEADER(GES_FORM_FLOAT, unit), {(int64_t)bits}};
}

ges_value(ges_number)(double value) {
    return number_in_any_mode(value, GES_UNIT_NONE);
}

ges_value ges_integer_in(int64_t value, ges_unit unit) {
    return ges_is_unit(unit) ? ges_of_integer(value, unit) : GES_NOTHING;
}

ges_value ges_number_in(double value, ges_unit unit) {
    return ges_is_unit(unit) ? number_in_any_mode(value, unit) : GES_NOTHING;
}

ges_value ges_percentage(double ratio) {
    return ges_is_nan_in_any_mode(ratio) ? GES_NOTHING
                                         : (ges_value){GES_FORM_PERCENTAGE, {(int64_t)ges_canonical_bits(ratio)}};
}

ges_value ges_series_from(ges_series series, int64_t offset) {
    bool known = series == GES_SERIES_FIBONACCI || series == GES_SERIES_FACTORIAL;
    return known && offset >= 0 ? ges_of_series(series, offset) : GES_NOTHING;
}

static ges_status check_text(ges_text text) {
    if (!ges_is_array(text.data, text.length)) {
        return GES_ERROR_ARGUMENT;
    }
    if (text.length > GES_LARGEST_OBJECT_BYTES) {
        return GES_ERROR_LIMIT;
    }
    return ges_utf8_is_valid(text.data, text.length) ? GES_OK : GES_ERROR_ENCODING;
}

static ges_status make_string(ges_heap *heap, ges_form form, ges_text text, ges_value *value) {
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    return ges_hand_over(heap, ges_of_string(heap, form, text), value);
}

ges_status ges_make_text(ges_heap *heap, const char *bytes, size_t length, ges_value *value) {
    ges_text text = {bytes, length};
    ges_status status = value != NULL ? check_text(text) : GES_ERROR_ARGUMENT;
    return status == GES_OK ? make_string(heap, GES_FORM_TEXT, text, value) : ges_refuse(value, status);
}

ges_status ges_make_tag(ges_heap *heap, const char *name, ges_value *value) {
    ges_text bare;
    if (name == NULL || value == NULL) {
        return ges_refuse(value, GES_ERROR_ARGUMENT);
    }
    if (!ges_normalize_tag(ges_text_from(name), &bare) || bare.length == 0) {
        return ges_refuse(value, GES_ERROR_NAME);
    }
    return make_string(heap, GES_FORM_TAG, bare, value);
}

GES_LOCAL_INLINE ges_status make_spatial(ges_heap *heap, ges_form form, double x, double y, double z, ges_unit unit,
                                         ges_value *value) {
    if (GES_UNLIKELY(value == NULL || !ges_is_unit(unit))) {
        return ges_refuse(value, GES_ERROR_ARGUMENT);
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    return ges_hand_over(heap, ges_of_spatial_in_any_mode(heap, GES_HEADER(form, unit), x, y, z), value);
}

ges_status ges_make_vector(ges_heap *heap, double x, double y, double z, ges_unit unit, ges_value *value) {
    return make_spatial(heap, GES_FORM_VECTOR, x, y, z, unit, value);
}

ges_status ges_make_point(ges_heap *heap, double x, double y, double z, ges_unit unit, ges_value *value) {
    return make_spatial(heap, GES_FORM_POINT, x, y, z, unit, value);
}

ges_status ges_make_integer_range(ges_heap *heap, int64_t from, int64_t to, int64_t step, ges_value *value) {
    if (value == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    return ges_hand_over(heap, ges_of_integer_range(heap, from, to, step), value);
}

ges_status ges_make_float_range(ges_heap *heap, double from, double to, double step, ges_value *value) {
    if (value == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    ges_value made;
    GES_COMPUTE(heap, made = ges_of_float_range(heap, from, to, step));
    return ges_hand_over(heap, made, value);
}

ges_status ges_make_dice(ges_heap *heap, const int32_t *rolls, size_t count, ges_value *value) {
    bool valid = value != NULL && ges_is_array(rolls, count);
    for (size_t index = 0; valid && index < count; index++) {
        valid = rolls[index] > 0;
    }
    if (!valid) {
        return ges_refuse(value, GES_ERROR_ARGUMENT);
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    ges_dice *dice = ges_dice_new(heap, count);
    if (dice != NULL && count != 0) {
        memcpy(dice->rolls, rolls, count * sizeof *rolls);
        dice->count = (uint32_t)count;
    }
    return ges_hand_over(heap, ges_dice_finish(heap, dice), value);
}

ges_status ges_make_bytes(ges_heap *heap, const void *bytes, size_t count, ges_value *value) {
    if (value == NULL || !ges_is_array(bytes, count)) {
        return ges_refuse(value, GES_ERROR_ARGUMENT);
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    return ges_hand_over(heap, ges_of_bytes(heap, bytes, count), value);
}

static ges_list *adopted_list(ges_heap *heap, const ges_value *items, size_t count) {
    ges_list *list = ges_list_new(heap, count);
    if (list != NULL && ges_adopt_all(heap, items, count, list->items)) {
        list->count = (uint32_t)count;
    }
    return list;
}

ges_status ges_make_list(ges_heap *heap, const ges_value *items, size_t count, ges_value *value) {
    if (value == NULL || !ges_is_array(items, count)) {
        return ges_refuse(value, GES_ERROR_ARGUMENT);
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    return ges_hand_over(heap, ges_of_list(adopted_list(heap, items, count)), value);
}

/// A record, or a map if `type_name` is empty.
static ges_status make_entries(ges_heap *heap, ges_text type_name, const ges_text *keys, const ges_value *values,
                               size_t count, ges_value *value) {
    ges_status status =
        value != NULL && ges_is_array(keys, count) && ges_is_array(values, count) ? GES_OK : GES_ERROR_ARGUMENT;
    for (size_t index = 0; status == GES_OK && index < count; index++) {
        status = check_text(keys[index]);
    }
    if (status != GES_OK) {
        return ges_refuse(value, status);
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    ges_list *names = ges_list_new(heap, count);
    for (size_t index = 0; !ges_failed(heap) && index < count; index++) {
        ges_list_put(names, ges_of_string(heap, GES_FORM_TEXT, keys[index]));
    }
    return ges_hand_over(heap, ges_map_of_lists(heap, type_name, names, adopted_list(heap, values, count)), value);
}

ges_status ges_make_map(ges_heap *heap, const ges_text *keys, const ges_value *values, size_t count, ges_value *value) {
    return make_entries(heap, GES_LITERAL(""), keys, values, count, value);
}

ges_status ges_make_record(ges_heap *heap, const char *type_name, const ges_text *keys, const ges_value *values,
                           size_t count, ges_value *value) {
    ges_text name;
    if (!ges_normalize_type_name(ges_text_from(type_name), &name)) {
        return ges_refuse(value, type_name != NULL ? GES_ERROR_NAME : GES_ERROR_ARGUMENT);
    }
    return make_entries(heap, name, keys, values, count, value);
}

ges_status ges_value_keep(ges_heap *heap, ges_value value, ges_value *kept) {
    if (kept == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    return ges_hand_over(heap, ges_adopt(heap, value), kept);
}

ges_status ges_value_to_map(ges_heap *heap, ges_value value, ges_value *map, ges_diagnostic **error) {
    GES_CLEAR(error);
    if (map == NULL || (!ges_is_map(value) && !ges_is_external(value))) {
        return ges_refuse(map, map != NULL ? GES_OK : GES_ERROR_ARGUMENT);
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    ges_value made;
    GES_COMPUTE(heap, made = ges_is_map(value) ? ges_copy_into(heap, value) : ges_external_to_record(heap, value));
    if (ges_form_of(made) == GES_FORM_RECORD) {
        ges_value record = made;
        made = ges_map_retyped(heap, GES_NOTHING, ges_map_of(record));
        ges_drop(heap, record);
    }
    if (heap->failure.kind == GES_FAILURE_FAULT) {
        ges_drop(heap, made);
        return ges_refuse(map, ges_heap_status(heap, error));
    }
    return ges_hand_over(heap, made, map);
}
