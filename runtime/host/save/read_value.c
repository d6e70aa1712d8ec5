// Reading messages. Every value is made by the code that makes a script's, and must come out as the save had it.
#include "base/utf8.h"
#include "host/save/state.h"
#include "value/external.h"
#include "value/intern.h"
#include "value/keys.h"
#include "value/table.h"

static double load_real(ges_save_reader *reader) {
    return ges_binary64_from_bits(ges_load_fixed(reader, 8));
}

static ges_unit load_unit(ges_save_reader *reader) {
    return (ges_unit)ges_load_count(reader, GES_UNIT_COUNT - 1);
}

/// Refuses a value that its maker turned into another kind.
static ges_value expect_form(ges_save_reader *reader, ges_value value, ges_form form) {
    (void)ges_expect(reader, ges_form_of(value) == form, "a number");
    return value;
}

static ges_value load_word(ges_save_reader *reader, ges_saved_step step) {
    ges_unit unit = load_unit(reader);
    uint64_t word = ges_load_fixed(reader, 8);
    double real = ges_binary64_from_bits(word);
    switch (step) {
    case GES_SAVED_INTEGER: return ges_of_integer((int64_t)word, unit);
    case GES_SAVED_FLOAT: return expect_form(reader, ges_of_number(real, unit), GES_FORM_FLOAT);
    case GES_SAVED_SERIES: return expect_form(reader, ges_series_from(unit, (int64_t)word), GES_FORM_SERIES);
    default: return expect_form(reader, unit == 0 ? ges_of_percentage(real) : GES_NOTHING, GES_FORM_PERCENTAGE);
    }
}

static ges_value load_triple(ges_save_reader *reader, ges_form form) {
    if (form == GES_FORM_INTEGER_RANGE) {
        int64_t from = (int64_t)ges_load_fixed(reader, 8);
        int64_t to = (int64_t)ges_load_fixed(reader, 8);
        return ges_of_integer_range(reader->heap, from, to, (int64_t)ges_load_fixed(reader, 8));
    }
    double first = load_real(reader);
    double second = load_real(reader);
    double third = load_real(reader);
    return expect_form(reader,
                       form == GES_FORM_FLOAT_RANGE ? ges_of_float_range(reader->heap, first, second, third)
                                                    : ges_of_spatial(reader->heap, form, first, second, third),
                       form);
}

static ges_value load_text(ges_save_reader *reader) {
    size_t length = ges_load_length(reader);
    ges_text text = {(const char *)ges_load_bytes(reader, length), length};
    if (text.data == NULL || !ges_expect(reader, ges_utf8_is_valid(text.data, length), "a text")) {
        return GES_NOTHING;
    }
    return ges_of_string(reader->heap, GES_FORM_TEXT, text);
}

static ges_value load_binary(ges_save_reader *reader) {
    size_t count = ges_load_length(reader);
    const uint8_t *data = ges_load_bytes(reader, count);
    return data != NULL ? ges_of_bytes(reader->heap, data, count) : GES_NOTHING;
}

static ges_value load_dice(ges_save_reader *reader) {
    size_t count = ges_load_length(reader);
    ges_dice *dice = ges_dice_new(reader->heap, count);
    int32_t most = INT32_MAX;
    while (dice != NULL && dice->count < count && ges_expect(reader, most != 0, "a roll")) {
        most = (int32_t)ges_load_count(reader, (uint64_t)most);
        dice->rolls[dice->count++] = most;
    }
    (void)ges_expect(reader, most != 0, "a roll");
    return ges_dice_finish(reader->heap, dice);
}

static ges_value load_handler(ges_save_reader *reader) {
    ges_heap *heap = reader->heap;
    const char *id = ges_load_string(reader);
    if (!ges_expect(reader, id != NULL, "a signature") || id == NULL) {
        return GES_NOTHING;
    }
    // An observer is shown this message, and an engine may pass it on like any other.
    if (strcmp(id, "initialization()") == 0) {
        ges_value name = ges_of_string(heap, GES_FORM_TEXT, GES_LITERAL("initialization"));
        ges_value handler = !ges_failed(heap) ? ges_signature_from(heap, name, NULL, 0) : GES_NOTHING;
        ges_release(heap, name);
        return handler;
    }
    ges_signature *signature;
    ges_status status = ges_signature_parse(heap, id, &signature);
    if (status == GES_ERROR_MEMORY) {
        ges_fail_memory(heap);
    }
    (void)ges_expect(reader, status == GES_OK, "a signature");
    return ges_signature_value(signature);
}

static const char *load_type_name(ges_save_reader *reader) {
    const char *name = ges_load_string(reader);
    return ges_expect(reader, ges_is_upper_name(ges_text_from(name)), "a type's name") ? name : NULL;
}

static ges_value load_external(ges_save_reader *reader) {
    const char *name = load_type_name(reader);
    uint64_t payload = ges_load_fixed(reader, 8);
    const ges_catalog *catalog = reader->host->catalog;
    ges_value value =
        ges_external(name != NULL && catalog != NULL ? ges_catalog_find_type(catalog, name) : NULL, payload);
    if (ges_is_nothing(value)) {
        ges_refuse_save(reader, GES_CODE_SAVE_EXTERNAL_VALUE,
                        "The host's catalog has no type '%.200s' whose values are just their payload.", name);
    }
    return value;
}

static ges_value load_encoded_external(ges_save_reader *reader) {
    const ges_external_codec *codec = reader->codec;
    const char *name = load_type_name(reader);
    size_t size = ges_load_length(reader);
    const uint8_t *bytes = ges_load_bytes(reader, size);
    if (bytes == NULL || codec == NULL) {
        ges_refuse_save(reader, GES_CODE_SAVE_EXTERNAL_VALUE, "A value of the type '%.200s' needs a codec.", name);
        return GES_NOTHING;
    }
    ges_call call = {.heap = reader->heap};
    ges_status status;
    GES_CALL_ENGINE(reader->heap, status = codec->decode(codec->user, &call, name, bytes, size));
    return ges_call_finish(&call, status, GES_CODE_SAVE_EXTERNAL_VALUE, name);
}

/// Takes values off the stack, which stay readable until the next push. NULL if there are too few, or if one after the
/// first `named` is a shape.
static const ges_value *pop(ges_save_reader *reader, size_t named, size_t count) {
    ges_values *stack = &reader->stack;
    if (!ges_expect(reader, named <= stack->count && count <= stack->count - named, "a value's number of parts")) {
        return NULL;
    }
    stack->count -= named + count;
    const ges_value *values = stack->items + stack->count;
    bool are_values = true;
    for (size_t index = named; index < named + count; index++) {
        are_values = are_values && values[index].header != GES_FORM_SHAPE;
    }
    return ges_expect(reader, are_values, "a value's part") ? values : NULL;
}

/// Checks a name, which is paid for since a save may repeat a long one at little cost.
static bool is_text_that(ges_save_reader *reader, ges_value value, bool (*is_name)(ges_text)) {
    return value.header == GES_FORM_TEXT && ges_charge(reader->heap, ges_string_of(value)->length / 4) &&
           is_name(ges_text_of(value));
}

static ges_value load_tag(ges_save_reader *reader) {
    const ges_value *text = pop(reader, 0, 1);
    return text != NULL && ges_expect(reader, is_text_that(reader, *text, ges_is_lower_name), "a tag")
               ? ges_of_object(GES_FORM_TAG, text->as.object)
               : GES_NOTHING;
}

static ges_value load_spatial(ges_save_reader *reader, ges_form form) {
    ges_unit unit = load_unit(reader);
    const ges_value *coordinates = pop(reader, 0, 1);
    return coordinates != NULL && ges_expect(reader, coordinates->header == GES_FORM_VECTOR, "a vector or point")
               ? ges_of_object(GES_HEADER(form, unit), coordinates->as.object)
               : GES_NOTHING;
}

static bool is_next_key(ges_save_reader *reader, const ges_value *keys, size_t index) {
    if (keys[index].header != GES_FORM_TEXT || index == 0) {
        return keys[index].header == GES_FORM_TEXT;
    }
    ges_text before = ges_text_of(keys[index - 1]);
    ges_text key = ges_text_of(keys[index]);
    return ges_charge_bytes(reader->heap, before.length < key.length ? before.length : key.length) &&
           ges_text_compare(before, key) < 0;
}

static ges_value make_shape(ges_save_reader *reader, const ges_value *parts, size_t count) {
    bool valid = ges_is_nothing(parts[0]) || is_text_that(reader, parts[0], ges_is_upper_name);
    for (size_t index = 0; valid && index < count; index++) {
        valid = is_next_key(reader, parts + 1, index);
    }
    if (!ges_expect(reader, valid, "a map's shape")) {
        return GES_NOTHING;
    }
    return ges_shape_from_sorted(reader->heap, parts[0], parts + 1, count);
}

static ges_value make_map(ges_save_reader *reader, const ges_value *parts, size_t count) {
    ges_shape *shape = parts[0].as.object;
    ges_map *map = ges_expect(reader, parts[0].header == GES_FORM_SHAPE && shape->count == count, "a map")
                       ? ges_map_new(reader->heap, shape)
                       : NULL;
    while (map != NULL && map->count < count) {
        map->values[map->count] = ges_retain(parts[1 + map->count]);
        map->count++;
    }
    return ges_of_map(map);
}

static ges_value make_table(ges_save_reader *reader, const ges_value *parts, size_t count) {
    ges_value map = make_map(reader, parts, count);
    ges_value table =
        ges_expect(reader, ges_form_of(map) == GES_FORM_MAP, "a map") ? ges_table_from(reader->heap, map) : GES_NOTHING;
    ges_release(reader->heap, map);
    return table;
}

static bool are_tags(ges_heap *heap, ges_value tags) {
    if (tags.header != GES_FORM_LIST) {
        return ges_is_nothing(tags);
    }
    const ges_list *list = ges_list_of(tags);
    bool valid = list->count != 0 && ges_charge(heap, list->count);
    for (uint32_t index = 0; valid && index < list->count; index++) {
        valid = list->items[index].header == GES_FORM_TAG;
    }
    if (!valid || list->count == 1) {
        return valid;
    }
    ges_key_room room;
    const ges_key *sorted = ges_keys_of_strings(heap, &room, list->items, list->count);
    valid = sorted != NULL && ges_keys_repeated(sorted, list->count) == NULL;
    ges_scratch_free(heap, room.scratch);
    return valid;
}

static ges_value make_message(ges_save_reader *reader, const ges_value *parts, size_t count) {
    const ges_signature *signature = parts[0].as.object;
    bool valid = parts[0].header == GES_FORM_HANDLER && signature->count == count &&
                 signature->repeats.as.integer == 0 && are_tags(reader->heap, parts[1]);
    return ges_expect(reader, valid, "a message") ? ges_message_from(reader->heap, signature, parts + 2, parts[1])
                                                  : GES_NOTHING;
}

static ges_value load_container(ges_save_reader *reader, ges_saved_step step) {
    size_t count = (size_t)ges_load_count(reader, reader->stack.count);
    const ges_value *parts = pop(reader, step == GES_SAVED_LIST ? 0 : step == GES_SAVED_MESSAGE ? 2 : 1, count);
    if (parts == NULL) {
        return GES_NOTHING;
    }
    switch (step) {
    case GES_SAVED_LIST: return ges_list_from(reader->heap, parts, count);
    case GES_SAVED_SHAPE: return make_shape(reader, parts, count);
    case GES_SAVED_MAP: return make_map(reader, parts, count);
    case GES_SAVED_COMPUTED_MAP: return make_table(reader, parts, count);
    default: return make_message(reader, parts, count);
    }
}

static ges_value load_stored_external(ges_save_reader *reader) {
    ges_value list = load_container(reader, GES_SAVED_LIST);
    const char *name = load_type_name(reader);
    const ges_type *type = ges_catalog_find_type(reader->host->catalog, name);
    if (ges_type_can_store(type, (size_t)ges_length_of(list))) {
        return ges_of_stored_external(type, list);
    }
    ges_release(reader->heap, list);
    ges_refuse_save(reader, GES_CODE_SAVE_EXTERNAL_VALUE,
                    "The host's catalog has no type '%.200s' whose values store these fields.", name);
    return GES_NOTHING;
}

static ges_value load_repeat(ges_save_reader *reader) {
    uint64_t number = ges_load_count(reader, UINT64_MAX);
    return ges_expect(reader, number < reader->objects.count, "a repeated value") ? reader->objects.items[number]
                                                                                  : GES_NOTHING;
}

static ges_value load_mounted(ges_save_reader *reader) {
    const ges_value *value = pop(reader, 1, 0);
    return value != NULL ? ges_load_mounted(reader, *value) : GES_NOTHING;
}

/// The result is owned exactly if the step makes an object.
static ges_value run_step(ges_save_reader *reader, ges_saved_step step) {
    switch (step) {
    case GES_SAVED_FALSE:
    case GES_SAVED_TRUE: return ges_of_boolean(step == GES_SAVED_TRUE);
    case GES_SAVED_INTEGER:
    case GES_SAVED_FLOAT:
    case GES_SAVED_PERCENTAGE:
    case GES_SAVED_SERIES: return load_word(reader, step);
    case GES_SAVED_EXTERNAL: return load_external(reader);
    case GES_SAVED_REPEAT: return load_repeat(reader);
    case GES_SAVED_TAG: return load_tag(reader);
    case GES_SAVED_VECTOR: return load_spatial(reader, GES_FORM_VECTOR);
    case GES_SAVED_POINT: return load_spatial(reader, GES_FORM_POINT);
    case GES_SAVED_TEXT: return load_text(reader);
    case GES_SAVED_INTERNED_TEXT: return ges_intern(reader->heap, load_text(reader));
    case GES_SAVED_INTERNED_SHAPE: return ges_intern(reader->heap, load_container(reader, GES_SAVED_SHAPE));
    case GES_SAVED_COORDINATES: return load_triple(reader, GES_FORM_VECTOR);
    case GES_SAVED_INTEGER_RANGE: return load_triple(reader, GES_FORM_INTEGER_RANGE);
    case GES_SAVED_FLOAT_RANGE: return load_triple(reader, GES_FORM_FLOAT_RANGE);
    case GES_SAVED_BYTES: return load_binary(reader);
    case GES_SAVED_DICE: return load_dice(reader);
    case GES_SAVED_HANDLER: return load_handler(reader);
    case GES_SAVED_ENCODED_EXTERNAL: return load_encoded_external(reader);
    case GES_SAVED_STORED_EXTERNAL: return load_stored_external(reader);
    case GES_SAVED_MOUNTED: return load_mounted(reader);
    case GES_SAVED_LIST:
    case GES_SAVED_SHAPE:
    case GES_SAVED_MAP:
    case GES_SAVED_COMPUTED_MAP:
    case GES_SAVED_MESSAGE: return load_container(reader, step);
    case GES_SAVED_END:
    case GES_SAVED_NOTHING: break;
    }
    return GES_NOTHING;
}

/// Makes room for what one step may add. False after any failure.
static bool reserve_step(ges_save_reader *reader) {
    return GES_LOAD_RESERVE(reader, reader->stack.items, reader->stack.capacity, reader->stack.count) &&
           GES_LOAD_RESERVE(reader, reader->objects.items, reader->objects.capacity, reader->objects.count) &&
           !ges_failed(reader->heap);
}

ges_value ges_load_value(ges_save_reader *reader) {
    ges_values *stack = &reader->stack;
    while (reserve_step(reader)) {
        ges_saved_step step = (ges_saved_step)ges_load_count(reader, GES_LAST_SAVED_STEP);
        if (step == GES_SAVED_END) {
            break;
        }
        ges_value value = run_step(reader, step);
        stack->items[stack->count++] = value;
        // The stack borrows. Each object is owned once, by this list, however often it is repeated.
        if (step >= GES_SAVED_TEXT) {
            reader->objects.items[reader->objects.count++] = value;
        }
    }
    ges_value value = stack->count == 1 && !ges_failed(reader->heap) ? stack->items[0] : GES_NOTHING;
    stack->count = 0;
    return value;
}

void *ges_load_object(ges_save_reader *reader, unsigned form, const char *what) {
    ges_value value = ges_load_value(reader);
    return ges_expect(reader, value.header == form, what) ? value.as.object : NULL;
}
