#include "wire.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ges/geometry.h"

// The adapter never calls setlocale, so the C library reads and writes numbers as the protocol spells them.

ges_status ges_wire_read_integer(const json_t *string, int64_t *integer) {
    const char *text = ges_case_name(string);
    char *end = NULL;
    errno = 0;
    *integer = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0' ? GES_OK : GES_ERROR_FORMAT;
}

ges_status ges_wire_read_real(const json_t *string, double *real) {
    const char *text = ges_case_name(string);
    char *end = NULL;
    *real = strtod(text, &end);
    return end != text && *end == '\0' ? GES_OK : GES_ERROR_FORMAT;
}

static const char *const coordinate_keys[3] = {"x", "y", "z"};
static const char *const range_keys[3] = {"from", "to", "step"};

static ges_status read_three_reals(const json_t *form, const char *const keys[3], double reals[3]) {
    ges_status status = GES_OK;
    for (size_t i = 0; i < 3 && status == GES_OK; i++) {
        status = ges_wire_read_real(json_object_get(form, keys[i]), &reals[i]);
    }
    return status;
}

static ges_status read_integer_range(const json_t *form, ges_value *value) {
    int64_t bounds[3];
    for (size_t i = 0; i < 3; i++) {
        if (ges_wire_read_integer(json_object_get(form, range_keys[i]), &bounds[i]) != GES_OK) {
            return GES_ERROR_FORMAT;
        }
    }
    return ges_make_integer_range(NULL, bounds[0], bounds[1], bounds[2], value);
}

static ges_status read_dice(const json_t *forms, bool scribble, ges_value *value) {
    size_t count = json_array_size(forms);
    int32_t *rolls = calloc(count + 1, sizeof *rolls);
    if (rolls == NULL) {
        return GES_ERROR_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        rolls[i] = (int32_t)json_integer_value(json_array_get(forms, i));
    }
    ges_status status = ges_make_dice(NULL, rolls, count, value);
    if (scribble) {
        *(volatile int32_t *)rolls = INT32_MAX;
    }
    free(rolls);
    return status;
}

static ges_status read_bytes(const json_t *digits, ges_value *value) {
    ges_value text;
    ges_status status = ges_make_text(NULL, json_string_value(digits), json_string_length(digits), &text);
    if (status == GES_OK) {
        status =
            ges_value_operate(NULL, (ges_instruction){.opcode = GES_OP_CAST, .y = GES_TYPE_BYTES}, &text, 1, value);
    }
    ges_value_release(text);
    return status == GES_OK && ges_value_kind(*value) != GES_KIND_BYTES ? GES_ERROR_FORMAT : status;
}

typedef struct value_array {
    ges_value *items;
    size_t count;
} value_array;

/// Reads values, or the values inside entries or arguments. The array needs releasing even after a failure.
static ges_status read_values(const json_t *forms, value_array *array) {
    array->count = 0;
    array->items = calloc(json_array_size(forms) + 1, sizeof *array->items);
    ges_status status = array->items != NULL ? GES_OK : GES_ERROR_MEMORY;
    while (status == GES_OK && array->count < json_array_size(forms)) {
        const json_t *form = json_array_get(forms, array->count);
        form = json_object_get(form, "type") != NULL ? form : json_object_get(form, "value");
        status = ges_wire_read_value(form, false, &array->items[array->count++]);
    }
    return status;
}

static void release_values(value_array *array, bool scribble) {
    for (size_t i = 0; i < array->count; i++) {
        ges_value_release(array->items[i]);
    }
    if (scribble && array->items != NULL) {
        *(volatile ges_value *)array->items = ges_integer(-1);
    }
    free(array->items);
}

static ges_status read_list(const json_t *forms, bool scribble, ges_value *value) {
    value_array array;
    ges_status status = read_values(forms, &array);
    if (status == GES_OK) {
        status = ges_make_list(NULL, array.items, array.count, value);
    }
    release_values(&array, scribble);
    return status;
}

static ges_status read_entries(const char *type_name, const json_t *entries, bool scribble, ges_value *value) {
    ges_text *keys = calloc(json_array_size(entries) + 1, sizeof *keys);
    if (keys == NULL) {
        return GES_ERROR_MEMORY;
    }
    for (size_t i = 0; i < json_array_size(entries); i++) {
        keys[i] = ges_case_text(json_object_get(json_array_get(entries, i), "key"));
    }
    value_array array;
    ges_status status = read_values(entries, &array);
    if (status == GES_OK) {
        status = strcmp(type_name, "Map") == 0
                     ? ges_make_map(NULL, keys, array.items, array.count, value)
                     : ges_make_record(NULL, type_name, keys, array.items, array.count, value);
    }
    if (scribble) {
        *(volatile ges_text *)keys = ges_text_from("overwritten");
    }
    release_values(&array, scribble);
    free(keys);
    return status;
}

static bool is_type(const json_t *form, const char *type) {
    return ges_case_field_is(form, "type", type);
}

static const ges_catalog *figure_catalog;

void ges_wire_use_catalog(const ges_catalog *catalog) {
    figure_catalog = catalog;
}

static bool read_xyz(const json_t *form, ges_xyz *point) {
    double reals[3] = {0};
    bool valid = read_three_reals(form, coordinate_keys, reals) == GES_OK;
    *point = (ges_xyz){reals[0], reals[1], reals[2]};
    return valid;
}

static ges_status read_figure(const json_t *form, ges_unit unit, ges_value *value) {
    const json_t *outline = json_object_get(form, "points");
    ges_xyz *points = calloc(json_array_size(outline) + 2, sizeof *points);
    if (points == NULL) {
        return GES_ERROR_MEMORY;
    }
    ges_figure figure;
    bool valid = true;
    if (is_type(form, ":Box")) {
        valid = read_xyz(json_object_get(form, "lower"), &points[0]) &&
                read_xyz(json_object_get(form, "upper"), &points[1]);
        figure = ges_box(points[0], points[1]);
    } else if (is_type(form, ":Disc")) {
        double radius = 0;
        valid = read_xyz(json_object_get(form, "center"), &points[0]) &&
                ges_wire_read_real(json_object_get(form, "radius"), &radius) == GES_OK;
        figure = ges_disc(points[0], radius);
    } else {
        for (size_t i = 0; valid && i < json_array_size(outline); i++) {
            valid = read_xyz(json_array_get(outline, i), &points[i]);
        }
        figure = ges_poly(points, json_array_size(outline));
    }
    ges_status status = valid ? ges_make_figure(NULL, figure_catalog, &figure, unit, value) : GES_ERROR_FORMAT;
    free(points);
    return status;
}

/// Reads the kinds that can have a unit, or gives GES_ERROR_FORMAT.
static ges_status read_measure(const json_t *form, ges_value *value) {
    const char *unit_name = ges_case_field(form, "unit");
    ges_unit unit = GES_UNIT_NONE;
    if (*unit_name != '\0' && !ges_unit_parse(ges_text_from(unit_name + (*unit_name == ':')), &unit)) {
        return GES_ERROR_FORMAT;
    }
    if (is_type(form, ":Box") || is_type(form, ":Poly") || is_type(form, ":Disc")) {
        return read_figure(form, unit, value);
    }
    const json_t *content = json_object_get(form, "value");
    int64_t integer = 0;
    double reals[3];
    if ((is_type(form, ":Number.int64") || is_type(form, ":Quantity.int64")) &&
        ges_wire_read_integer(content, &integer) == GES_OK) {
        *value = ges_integer_in(integer, unit);
        return GES_OK;
    }
    if ((is_type(form, ":Number.binary64") || is_type(form, ":Quantity.binary64")) &&
        ges_wire_read_real(content, &reals[0]) == GES_OK) {
        *value = ges_number_in(reals[0], unit);
        return GES_OK;
    }
    if ((is_type(form, ":Vector") || is_type(form, ":Point")) &&
        read_three_reals(form, coordinate_keys, reals) == GES_OK) {
        return (is_type(form, ":Vector") ? ges_make_vector : ges_make_point)(NULL, reals[0], reals[1], reals[2], unit,
                                                                             value);
    }
    return GES_ERROR_FORMAT;
}

ges_status ges_wire_read_value(const json_t *form, bool scribble, ges_value *value) {
    const char *type = ges_case_field(form, "type");
    const json_t *content = json_object_get(form, "value");
    double reals[3];
    *value = ges_nothing();
    if (is_type(form, ":Nothing")) {
        return GES_OK;
    }
    if (*type == ':' && json_is_array(json_object_get(form, "entries"))) {
        return read_entries(type + 1, json_object_get(form, "entries"), scribble, value);
    }
    if (is_type(form, ":Boolean")) {
        *value = ges_boolean(ges_case_field_is(form, "value", "true"));
        return GES_OK;
    }
    if (is_type(form, ":Text")) {
        return ges_make_text(NULL, ges_case_text(content).data, ges_case_text(content).length, value);
    }
    if (is_type(form, ":Tag")) {
        return ges_make_tag(NULL, ges_case_name(content), value);
    }
    if (is_type(form, ":Percentage") && ges_wire_read_real(content, &reals[0]) == GES_OK) {
        *value = ges_percentage(reals[0]);
        return GES_OK;
    }
    if (is_type(form, ":Range.int64")) {
        return read_integer_range(form, value);
    }
    if (is_type(form, ":Range.binary64") && read_three_reals(form, range_keys, reals) == GES_OK) {
        return ges_make_float_range(NULL, reals[0], reals[1], reals[2], value);
    }
    if (is_type(form, ":Bytes")) {
        return read_bytes(json_object_get(form, "value"), value);
    }
    if (is_type(form, ":Dice")) {
        return read_dice(json_object_get(form, "rolls"), scribble, value);
    }
    if (is_type(form, ":List")) {
        return read_list(json_object_get(form, "items"), scribble, value);
    }
    if (is_type(form, ":Message")) {
        ges_message *message = NULL;
        ges_status status = ges_wire_read_message(json_object_get(form, "message"), &message);
        if (status == GES_OK) {
            status = ges_value_keep(NULL, ges_message_value(message), value);
        }
        ges_message_release(message);
        return status;
    }
    return read_measure(form, value);
}

/// The strings of an array, or the names of its objects. The caller frees the result.
static const char **read_names(const json_t *forms) {
    const char **names = calloc(json_array_size(forms) + 1, sizeof *names);
    for (size_t i = 0; names != NULL && i < json_array_size(forms); i++) {
        const json_t *form = json_array_get(forms, i);
        names[i] = json_is_object(form) ? ges_case_field(form, "name") : ges_case_name(form);
    }
    return names;
}

ges_status ges_wire_read_signature(const char *name, const json_t *labels, ges_signature **signature) {
    const char **names = read_names(labels);
    *signature = NULL;
    ges_status status =
        names != NULL ? ges_signature_create(NULL, name, names, json_array_size(labels), signature) : GES_ERROR_MEMORY;
    free(names);
    return status;
}

ges_status ges_wire_bind(const ges_signature *signature, const json_t *arguments, ges_message **message) {
    value_array array;
    *message = NULL;
    ges_status status = read_values(arguments, &array);
    if (status == GES_OK) {
        status = ges_message_create(NULL, signature, array.items, array.count, message);
    }
    release_values(&array, false);
    return status;
}

ges_status ges_wire_add_tags(const json_t *tags, ges_message **message) {
    if (json_array_size(tags) == 0) {
        return GES_OK;
    }
    const char **names = read_names(tags);
    ges_message *untagged = *message;
    *message = NULL;
    ges_status status =
        names != NULL ? ges_message_with_tags(NULL, untagged, names, json_array_size(tags), message) : GES_ERROR_MEMORY;
    ges_message_release(untagged);
    free(names);
    return status;
}

ges_status ges_wire_read_message(const json_t *form, ges_message **message) {
    const json_t *arguments = json_object_get(form, "args");
    ges_signature *signature = NULL;
    *message = NULL;
    ges_status status = ges_wire_read_signature(ges_case_field(form, "name"), arguments, &signature);
    if (status == GES_OK) {
        status = ges_wire_bind(signature, arguments, message);
    }
    ges_signature_release(signature);
    return status == GES_OK ? ges_wire_add_tags(json_object_get(form, "tags"), message) : status;
}

json_t *ges_wire_integer(int64_t integer) {
    return json_sprintf("%" PRId64, integer);
}

json_t *ges_wire_real(double real) {
    if (isfinite(real)) {
        return json_sprintf("%.17g", real);
    }
    return json_string(isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
}

static json_t *typed(const char *type, const char *key, json_t *content) {
    return json_pack("{ss so}", "type", type, key, content);
}

static json_t *with_unit(json_t *form, ges_unit unit) {
    if (unit != GES_UNIT_NONE) {
        json_object_set_new(form, "unit", json_sprintf(":%s", ges_unit_name(unit)));
    }
    return form;
}

static json_t *write_three_reals(const char *type, const char *const keys[3], const double reals[3]) {
    return json_pack("{ss so so so}", "type", type, keys[0], ges_wire_real(reals[0]), keys[1], ges_wire_real(reals[1]),
                     keys[2], ges_wire_real(reals[2]));
}

static json_t *write_items(ges_case *test, ges_value value) {
    json_t *items = json_array();
    ges_value item;
    for (size_t i = 0; ges_value_item(value, i, &item); i++) {
        json_array_append_new(items, ges_value_kind(value) == GES_KIND_DICE ? json_integer(ges_value_integer(item))
                                                                            : ges_wire_value(test, item));
    }
    return items;
}

static json_t *write_entries(ges_case *test, const char *type_name, ges_value value) {
    ges_value map = ges_nothing();
    ges_diagnostic *error = NULL;
    ges_status status = ges_value_to_map(NULL, value, &map, &error);
    ges_case_check_diagnosed(test, status, "reading fields", error);
    json_t *entries = json_array();
    ges_text key;
    ges_value item;
    for (size_t i = 0; ges_value_key(map, i, &key) && ges_value_item(map, i, &item); i++) {
        json_array_append_new(entries,
                              json_pack("{ss% so}", "key", key.data, key.length, "value", ges_wire_value(test, item)));
    }
    ges_value_release(map);
    return json_pack("{ss+ so}", "type", ":", type_name, "entries", entries);
}

static json_t *write_point(ges_xyz point) {
    return write_three_reals(":Point", coordinate_keys, (const double[]){point.x, point.y, point.z});
}

static json_t *write_figure(const ges_figure *figure) {
    if (figure->kind == GES_FIGURE_BOX) {
        return json_pack("{ss so so}", "type", ":Box", "lower", write_point(figure->lower), "upper",
                         write_point(figure->upper));
    }
    if (figure->kind == GES_FIGURE_DISC) {
        return json_pack("{ss so so}", "type", ":Disc", "center", write_point(figure->center), "radius",
                         ges_wire_real(figure->radius));
    }
    json_t *points = json_array();
    ges_xyz point;
    for (size_t i = 0; ges_figure_point(figure, i, &point); i++) {
        json_array_append_new(points, write_point(point));
    }
    return typed(":Poly", "points", points);
}

/// Whether protocol 0.4 can spell a value, leaving its items aside.
static bool has_first_form(ges_value value) {
    const char *type_name = ges_value_type_name(value);
    return ges_value_kind(value) <= GES_KIND_MESSAGE && ges_value_unit(value) <= GES_UNIT_SECOND &&
           (type_name == NULL || strchr(type_name, '_') == NULL);
}

static json_t *write_bytes(ges_value value) {
    ges_buffer digits = GES_INIT(ges_buffer);
    for (size_t i = 0; i < 2 * ges_value_length(value); i++) {
        unsigned byte = ges_value_bytes(value)[i / 2];
        ges_buffer_write(&digits, &"0123456789abcdef"[i % 2 == 0 ? byte >> 4 : byte & 15], 1);
    }
    json_t *form = typed(":Bytes", "value", json_stringn(digits.length != 0 ? digits.data : "", digits.length));
    ges_buffer_release(&digits);
    return form;
}

/// A value that protocol 0.4 has no form for would abort the whole run. As a record of its text, it is one mismatch.
static json_t *write_stand_in(ges_case *test, ges_value value) {
    ges_buffer text = GES_INIT(ges_buffer);
    ges_case_check(test, ges_value_write(value, ges_buffer_write, &text), "writing a value");
    json_t *form = typed(
        ":Later", "entries",
        json_pack("[{ss so}]", "key", "text", "value", typed(":Text", "value", json_stringn(text.data, text.length))));
    ges_buffer_release(&text);
    return form;
}

json_t *ges_wire_value(ges_case *test, ges_value value) {
    if (!test->variant->later && !has_first_form(value)) {
        return write_stand_in(test, value);
    }
    ges_kind kind = ges_value_kind(value);
    ges_unit unit = ges_value_unit(value);
    ges_text text = ges_value_text(value);
    ges_figure figure;
    if (kind == GES_KIND_EXTERNAL && ges_value_figure(value, &figure, &unit)) {
        return with_unit(write_figure(&figure), unit);
    }
    double reals[3];
    int64_t bounds[3];
    switch (kind) {
    case GES_KIND_NOTHING: return json_pack("{ss}", "type", ":Nothing");
    case GES_KIND_BOOLEAN: return typed(":Boolean", "value", json_string(ges_value_boolean(value) ? "true" : "false"));
    case GES_KIND_INTEGER:
        return with_unit(typed(unit == GES_UNIT_NONE ? ":Number.int64" : ":Quantity.int64", "value",
                               ges_wire_integer(ges_value_integer(value))),
                         unit);
    case GES_KIND_FLOAT:
        return with_unit(typed(unit == GES_UNIT_NONE ? ":Number.binary64" : ":Quantity.binary64", "value",
                               ges_wire_real(ges_value_number(value))),
                         unit);
    case GES_KIND_PERCENTAGE: return typed(":Percentage", "value", ges_wire_real(ges_value_number(value)));
    case GES_KIND_TEXT: return typed(":Text", "value", json_stringn(text.data, text.length));
    case GES_KIND_TAG: return typed(":Tag", "value", json_stringn(text.data, text.length));
    case GES_KIND_VECTOR:
    case GES_KIND_POINT:
        ges_value_coordinates(value, reals);
        return with_unit(write_three_reals(kind == GES_KIND_VECTOR ? ":Vector" : ":Point", coordinate_keys, reals),
                         unit);
    case GES_KIND_INTEGER_RANGE:
        ges_value_integer_range(value, bounds);
        return json_pack("{ss so so so}", "type", ":Range.int64", "from", ges_wire_integer(bounds[0]), "to",
                         ges_wire_integer(bounds[1]), "step", ges_wire_integer(bounds[2]));
    case GES_KIND_FLOAT_RANGE:
        ges_value_float_range(value, reals);
        return write_three_reals(":Range.binary64", range_keys, reals);
    case GES_KIND_BYTES: return write_bytes(value);
    case GES_KIND_DICE: return typed(":Dice", "rolls", write_items(test, value));
    case GES_KIND_LIST: return typed(":List", "items", write_items(test, value));
    case GES_KIND_MAP: return write_entries(test, "Map", value);
    case GES_KIND_RECORD:
    case GES_KIND_EXTERNAL: return write_entries(test, ges_value_type_name(value), value);
    case GES_KIND_MESSAGE: return typed(":Message", "message", ges_wire_message(test, ges_value_message(value)));
    default: ges_case_fail(test, "the protocol has no form for this kind", ges_kind_name(kind)); return json_null();
    }
}

json_t *ges_wire_message(ges_case *test, const ges_message *message) {
    json_t *arguments = json_array();
    json_t *tags = json_array();
    for (size_t i = 0; i < ges_message_count(message); i++) {
        json_array_append_new(arguments,
                              json_pack("{ss so}", "name", ges_signature_label(ges_message_signature(message), i),
                                        "value", ges_wire_value(test, ges_message_argument(message, i))));
    }
    for (size_t i = 0; i < ges_message_tag_count(message); i++) {
        json_array_append_new(tags, json_string(ges_message_tag(message, i)));
    }
    return json_pack("{ss so so}", "name", ges_message_name(message), "args", arguments, "tags", tags);
}

static json_t *position(uint32_t number) {
    return number != 0 ? json_integer(number) : json_null();
}

json_t *ges_wire_diagnostic(const ges_diagnostic *diagnostic) {
    static const ges_location nowhere = GES_INIT(ges_location);
    const ges_location *place = diagnostic->location != NULL ? diagnostic->location : &nowhere;
    const char *symbol_kind =
        diagnostic->symbol_kind != GES_SYMBOL_UNKNOWN ? ges_symbol_kind_name(diagnostic->symbol_kind) : NULL;
    return json_pack("{ss ss ss? ss? ss? so so so so ss? ss?}", "phase", ges_phase_name(diagnostic->phase), "code",
                     diagnostic->code, "symbol", diagnostic->symbol, "symbolKind", symbol_kind, "sourceName",
                     place->source_name, "line", position(place->line), "column", position(place->column), "endLine",
                     position(place->end_line), "endColumn", position(place->end_column), "programName",
                     diagnostic->program_name, "handlerName", diagnostic->handler_name);
}

json_t *ges_wire_diagnostics(const ges_diagnostic *first) {
    json_t *forms = json_array();
    for (const ges_diagnostic *diagnostic = first; diagnostic != NULL; diagnostic = diagnostic->next) {
        json_array_append_new(forms, ges_wire_diagnostic(diagnostic));
    }
    return forms;
}
