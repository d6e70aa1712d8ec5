// From JSON tokens to values.
//
// The first problem or failure is remembered, and every step after it finds nothing to read. So the steps need no
// checks between them, and what they leave half made is released at the end. The depth limit bounds the recursion.
#include <math.h>

#include "base/number_text.h"
#include "ges/json.h"
#include "value/boundary.h"
#include "value/keys.h"
#include "value/spelling.h"
#include "json/base64.h"
#include "json/syntax.h"

typedef const ges_json_token *node;

typedef struct reader {
    ges_heap *heap;
    uint32_t visited;
    ges_json_document document;
} reader;

static bool stopped(const reader *self) {
    return self->document.problem.code != NULL || ges_failed(self->heap);
}

/// The name of the innermost property whose value is or holds a node.
static ges_text key_of(const reader *self, node target) {
    ges_text key = {NULL, 0};
    for (node at = self->document.tokens.items; at != target;) {
        bool is_object = at->kind == GES_JSON_OBJECT;
        at += 1 + is_object;
        while (at + at->span <= target) {
            at += at->span + is_object;
        }
        key = is_object ? ges_json_text(&self->document, at - 1) : key;
    }
    return key;
}

/// Notes a problem with a key, unless reading has stopped.
static void refuse(reader *self, node where, ges_text key, const char *message) {
    if (!stopped(self)) {
        (void)ges_json_refuse_key(&self->document.problem, GES_CODE_MESSAGE_INVALID_VALUE, message, where->offset, key);
    }
}

/// Notes a problem at a node unless a condition holds. Returns whether reading goes on.
static bool require(reader *self, bool condition, node where, const char *message) {
    if (!condition && !stopped(self)) {
        refuse(self, where, key_of(self, where), message);
    }
    return !stopped(self);
}

static bool is_kind(reader *self, node token, ges_json_kind kind, const char *message) {
    return !stopped(self) && require(self, token->kind == kind, token, message);
}

/// A property's value, or NULL once reading has stopped.
static node property(reader *self, node object, const char *name) {
    if (!is_kind(self, object, GES_JSON_OBJECT, "Expected an object.")) {
        return NULL;
    }
    for (node key = object + 1; key != object + object->span; key += 1 + key[1].span) {
        if (ges_text_is(ges_json_text(&self->document, key), name)) {
            return key + 1;
        }
    }
    refuse(self, object, ges_text_from(name), "An object lacks a property.");
    return NULL;
}

static bool is_listed(ges_text name, const char *list) {
    for (ges_text rest = ges_text_from(list); rest.data != NULL;) {
        if (ges_text_equal(ges_text_take(&rest, ','), name)) {
            return true;
        }
    }
    return false;
}

/// Checks that an object has no more properties than those in a list. They are distinct and each is looked up, so
/// their number shows whether one is unknown.
static bool has_properties(reader *self, node object, const char *list) {
    uint32_t count = 1;
    for (const char *next = list; *next != '\0'; next++) {
        count += *next == ',';
    }
    if (is_kind(self, object, GES_JSON_OBJECT, "Expected an object.") && object->length > count) {
        node key = object + 1;
        while (is_listed(ges_json_text(&self->document, key), list)) {
            key += 1 + key[1].span;
        }
        refuse(self, object, ges_json_text(&self->document, key), "An object has an unknown property.");
    }
    return !stopped(self);
}

static ges_text string_of(reader *self, node token) {
    bool is_string = is_kind(self, token, GES_JSON_STRING, "Expected a string.");
    return is_string ? ges_json_text(&self->document, token) : GES_LITERAL("");
}

static uint32_t length_of(reader *self, node array) {
    return is_kind(self, array, GES_JSON_ARRAY, "Expected an array.") ? array->length : 0;
}

/// Moves from NULL to an array's first item, and then on. False at the end and once reading has stopped.
static bool advance(const reader *self, node array, node *item) {
    if (stopped(self)) {
        return false;
    }
    *item = *item != NULL ? *item + (*item)->span : array + 1;
    return *item != array + array->span;
}

static ges_value number_of(reader *self, node token) {
    ges_text text = string_of(self, token);
    ges_scanned_number number = ges_parse_number(text.data, text.length);
    bool is_number = number.kind == GES_SCANNED_INTEGER || number.kind == GES_SCANNED_FLOAT;
    (void)require(self, is_number && number.unit == GES_UNIT_NONE && !number.is_percentage, token,
                  "Expected a number without a suffix.");
    return number.kind == GES_SCANNED_FLOAT ? ges_of_number(number.real, GES_UNIT_NONE)
                                            : ges_of_integer(number.integer, GES_UNIT_NONE);
}

static ges_value finite_of(reader *self, node token) {
    ges_value number = number_of(self, token);
    (void)require(self, isfinite(ges_real_of(number)), token, "Expected a finite number.");
    return number;
}

static int64_t integer_of(reader *self, node token, int64_t least, int64_t most, const char *message) {
    ges_value number = number_of(self, token);
    bool fits = number.header == GES_FORM_INTEGER && number.as.integer >= least && number.as.integer <= most;
    return require(self, fits, token, message) ? number.as.integer : least;
}

static ges_unit unit_of(reader *self, node object) {
    node token = property(self, object, "unit");
    ges_text suffix = string_of(self, token);
    ges_unit unit;
    bool is_suffix = ges_unit_parse(suffix, &unit) && ges_text_is(suffix, ges_unit_suffix(unit));
    (void)require(self, is_suffix, token, "Expected the suffix of a unit.");
    return unit;
}

static ges_value read_value(reader *self, node object, unsigned depth);

static ges_value read_spatial(reader *self, node object, ges_form form) {
    ges_unit unit = unit_of(self, object);
    double x = ges_real_of(number_of(self, property(self, object, "x")));
    double y = ges_real_of(number_of(self, property(self, object, "y")));
    double z = ges_real_of(number_of(self, property(self, object, "z")));
    return ges_of_spatial(self->heap, GES_HEADER(form, unit), x, y, z);
}

static ges_value read_range(reader *self, node object) {
    ges_value from = finite_of(self, property(self, object, "from"));
    ges_value to = finite_of(self, property(self, object, "to"));
    ges_value step = finite_of(self, property(self, object, "step"));
    if (ges_is_exact(from) && ges_is_exact(to) && ges_is_exact(step)) {
        return ges_of_integer_range(self->heap, from.as.integer, to.as.integer, step.as.integer);
    }
    return ges_of_float_range(self->heap, ges_real_of(from), ges_real_of(to), ges_real_of(step));
}

static ges_value read_series(reader *self, node object) {
    node token = property(self, object, "kind");
    ges_text kind = string_of(self, token);
    bool is_fibonacci = ges_text_is(kind, "fibonacci");
    if (!stopped(self) && !is_fibonacci && !ges_text_is(kind, "factorial")) {
        (void)ges_json_refuse(&self->document.problem, GES_CODE_MESSAGE_UNSUPPORTED_SERIES,
                              "Expected the series 'fibonacci' or 'factorial'.", token->offset);
    }
    int64_t offset = integer_of(self, property(self, object, "offset"), 0, INT64_MAX, "Expected an offset from 0.");
    return ges_of_series(is_fibonacci ? GES_SERIES_FIBONACCI : GES_SERIES_FACTORIAL, offset);
}

static ges_value read_dice(reader *self, node rolls) {
    ges_dice *dice = ges_dice_new(self->heap, length_of(self, rolls));
    for (node roll = NULL; advance(self, rolls, &roll);) {
        dice->rolls[dice->count++] = (int32_t)integer_of(self, roll, 1, INT32_MAX, "Expected a positive 32-bit roll.");
    }
    return ges_dice_finish(self->heap, dice);
}

static ges_value read_bytes(reader *self, node token) {
    ges_value bytes = ges_bytes_of_base64(self->heap, string_of(self, token));
    (void)require(self, !ges_is_nothing(bytes), token, "Expected padded standard Base64.");
    return bytes;
}

static ges_value read_list(reader *self, node items, unsigned depth) {
    ges_list *list = ges_list_new(self->heap, length_of(self, items));
    for (node item = NULL; advance(self, items, &item);) {
        ges_list_put(list, read_value(self, item, depth + 1));
    }
    return ges_of_list(list);
}

/// Names the key that appears twice among a map's entries, or the label among a message's arguments.
static void refuse_repeated(reader *self, node array, bool are_labels) {
    ges_key_room room;
    ges_key *keys = stopped(self) ? NULL : ges_keys_new(self->heap, &room, array->length);
    if (keys == NULL) {
        return;
    }
    uint32_t count = 0;
    for (node item = NULL; advance(self, array, &item);) {
        ges_text text = string_of(self, property(self, item, are_labels ? "name" : "key"));
        if (are_labels) {
            (void)ges_normalize_label_text(text, &text);
        }
        if (!are_labels || !ges_text_is(text, "_")) {
            keys[count++] = ges_key_from(text, 0);
        }
    }
    ges_keys_sort(keys, count);
    const ges_key *repeated = ges_keys_repeated(keys, count);
    refuse(self, array, (ges_text){repeated->bytes.data, repeated->length},
           are_labels ? "A label appears twice." : "A key appears twice.");
    ges_scratch_free(self->heap, room.scratch);
}

static ges_value read_entries(reader *self, ges_text type_name, node entries, unsigned depth) {
    uint32_t count = length_of(self, entries);
    ges_list *keys = ges_list_new(self->heap, count);
    ges_list *values = ges_list_new(self->heap, count);
    for (node entry = NULL; advance(self, entries, &entry);) {
        (void)has_properties(self, entry, "key,value");
        ges_list_put(keys, ges_of_string(self->heap, GES_FORM_TEXT, string_of(self, property(self, entry, "key"))));
        ges_list_put(values, read_value(self, property(self, entry, "value"), depth + 1));
    }
    ges_value map = ges_map_of_lists(self->heap, type_name, keys, values);
    if (ges_length_of(map) != count) {
        refuse_repeated(self, entries, false);
    }
    return map;
}

static ges_value read_record(reader *self, node object, unsigned depth) {
    node token = property(self, object, "name");
    ges_text name = string_of(self, token);
    (void)require(self, ges_is_upper_name(name), token, "Expected a type name.");
    return read_entries(self, name, property(self, object, "entries"), depth);
}

/// A list for ges_signature_of_list, with the object's name in it.
static ges_list *begin_names(reader *self, node object, uint32_t label_count) {
    node token = property(self, object, "name");
    ges_text name = ges_text_trim(string_of(self, token));
    (void)require(self, ges_is_upper_name(name), token, "Expected a message name.");
    ges_list *names = ges_list_new(self->heap, (uint64_t)label_count + 1);
    if (names != NULL) {
        ges_list_put(names, ges_of_string(self->heap, GES_FORM_TEXT, name));
    }
    return names;
}

static void add_label(reader *self, ges_list *names, node token) {
    ges_text label;
    (void)require(self, ges_normalize_label_text(string_of(self, token), &label), token, "Expected a label.");
    ges_list_put(names, ges_of_string(self->heap, GES_FORM_TEXT, label));
}

static ges_value read_handler(reader *self, node object) {
    node labels = property(self, object, "labels");
    ges_list *names = begin_names(self, object, length_of(self, labels));
    for (node label = NULL; advance(self, labels, &label);) {
        add_label(self, names, label);
    }
    return ges_signature_of_list(self->heap, names);
}

static ges_value read_tags(reader *self, node array) {
    ges_list *names = ges_list_new(self->heap, length_of(self, array));
    for (node tag = NULL; advance(self, array, &tag);) {
        ges_list_put(names, ges_of_string(self->heap, GES_FORM_TEXT, string_of(self, tag)));
    }
    ges_value tags = GES_NOTHING;
    if (!stopped(self)) {
        bool valid = ges_tags_from(self->heap, GES_NOTHING, names->items, names->count, &tags);
        (void)require(self, valid, array, "Expected tag names.");
    }
    ges_drop(self->heap, ges_of_list(names));
    return tags;
}

static bool visit(reader *self, node object, unsigned depth) {
    return !stopped(self) && ges_json_visit(&self->document.problem, &self->visited, depth, object->offset);
}

static ges_value read_message(reader *self, node object, unsigned depth) {
    if (!visit(self, object, depth) || !has_properties(self, object, "name,args,tags")) {
        return GES_NOTHING;
    }
    ges_heap *heap = self->heap;
    node array = property(self, object, "args");
    ges_list *names = begin_names(self, object, length_of(self, array));
    ges_list *arguments = ges_list_new(heap, length_of(self, array));
    for (node argument = NULL; advance(self, array, &argument);) {
        (void)has_properties(self, argument, "name,value");
        add_label(self, names, property(self, argument, "name"));
        ges_list_put(arguments, read_value(self, property(self, argument, "value"), depth + 1));
    }
    ges_value handler = ges_signature_of_list(heap, names);
    ges_value tags = read_tags(self, property(self, object, "tags"));
    const ges_signature *signature = handler.as.object;
    if (!stopped(self) && signature->repeats.as.integer != 0) {
        refuse_repeated(self, array, true);
    }
    ges_value message = stopped(self) ? GES_NOTHING : ges_message_from(heap, signature, arguments->items, tags);
    ges_drop(heap, tags);
    ges_drop(heap, handler);
    ges_drop(heap, ges_of_list(arguments));
    return message;
}

/// The types whose content is their `value`.
static ges_value read_payload(reader *self, node object, ges_form form, unsigned depth) {
    node token = property(self, object, "value");
    if (token == NULL) {
        return GES_NOTHING;
    }
    if (form == GES_FORM_BOOLEAN) {
        (void)require(self, token->kind == GES_JSON_TRUE || token->kind == GES_JSON_FALSE, token,
                      "Expected true or false.");
        return ges_of_boolean(token->kind == GES_JSON_TRUE);
    }
    if (form == GES_FORM_INTEGER) {
        ges_value number = number_of(self, token);
        number.header = GES_HEADER(ges_form_of(number), unit_of(self, object));
        return number;
    }
    if (form == GES_FORM_PERCENTAGE || form == GES_FORM_MESSAGE) {
        return form == GES_FORM_MESSAGE ? read_message(self, token, depth + 1)
                                        : ges_of_percentage(ges_real_of(finite_of(self, token)));
    }
    GES_ASSERT(form == GES_FORM_TEXT || form == GES_FORM_TAG);
    ges_text text = string_of(self, token);
    (void)require(self, form == GES_FORM_TEXT || ges_is_lower_name(text), token, "Expected a tag name without '#'.");
    return ges_of_string(self->heap, form, text);
}

/// The form that a value object's `type` names. Checks for unknown properties too.
static ges_form form_of(reader *self, node object) {
    node token = property(self, object, "type");
    const ges_form_names *named = ges_form_named(string_of(self, token));
    if (named == NULL) {
        (void)require(self, false, token, "Expected the name of a kind of value.");
    }
    return named != NULL && has_properties(self, object, named->json_properties) ? (ges_form)named->form
                                                                                 : GES_FORM_NOTHING;
}

static ges_value read_value(reader *self, node object, unsigned depth) {
    ges_form form = visit(self, object, depth) ? form_of(self, object) : GES_FORM_NOTHING;
    switch (form) {
    case GES_FORM_LIST: return read_list(self, property(self, object, "items"), depth);
    case GES_FORM_MAP: return read_entries(self, GES_LITERAL(""), property(self, object, "entries"), depth);
    case GES_FORM_RECORD: return read_record(self, object, depth);
    case GES_FORM_VECTOR:
    case GES_FORM_POINT: return read_spatial(self, object, form);
    case GES_FORM_BYTES: return read_bytes(self, property(self, object, "base64"));
    case GES_FORM_DICE: return read_dice(self, property(self, object, "rolls"));
    case GES_FORM_INTEGER_RANGE:
    case GES_FORM_FLOAT_RANGE: return read_range(self, object);
    case GES_FORM_SERIES: return read_series(self, object);
    case GES_FORM_HANDLER: return read_handler(self, object);
    case GES_FORM_BOOLEAN:
    case GES_FORM_INTEGER:
    case GES_FORM_FLOAT:
    case GES_FORM_PERCENTAGE:
    case GES_FORM_TEXT:
    case GES_FORM_TAG:
    case GES_FORM_MESSAGE: return read_payload(self, object, form, depth);
    case GES_FORM_EXTERNAL:
    case GES_FORM_STORED_EXTERNAL:
    case GES_FORM_OWNING_EXTERNAL:
    case GES_FORM_NOTHING:
    case GES_PRIVATE_FORMS: break;
    }
    return GES_NOTHING;
}

/// The version comes first, since a later one may have other properties.
static ges_value read_envelope(reader *self, node root, bool is_message) {
    node version = property(self, root, "version");
    if (is_kind(self, version, GES_JSON_INTEGER, "Expected an integer version.") &&
        !ges_text_is(ges_json_text(&self->document, version), "1")) {
        (void)ges_json_refuse(&self->document.problem, GES_CODE_MESSAGE_UNSUPPORTED_VERSION,
                              "This release reads only version 1.", version->offset);
    }
    (void)has_properties(self, root, is_message ? "version,message" : "version,value");
    return is_message ? read_message(self, property(self, root, "message"), 0)
                      : read_value(self, property(self, root, "value"), 0);
}

static ges_status read_document(ges_heap *heap, ges_text json, bool is_message, ges_value *value,
                                ges_diagnostic **error) {
    GES_CLEAR(error);
    if (value == NULL || !ges_is_array(json.data, json.length)) {
        return ges_refuse(value, GES_ERROR_ARGUMENT);
    }
    ges_heap storage;
    reader self;
    self.heap = heap = ges_heap_enter(heap, &storage);
    self.visited = 0;
    ges_value made;
    GES_COMPUTE(heap, made = read_envelope(&self, ges_json_parse(&self.document, heap, json), is_message));
    bool refused = self.document.problem.code != NULL && !ges_failed(heap);
    ges_status status = refused ? ges_json_report(&self.document.problem, &heap->allocator, error) : GES_OK;
    ges_json_end(&self.document);
    if (!refused) {
        return ges_hand_over(heap, made, value);
    }
    ges_drop(heap, made);
    return ges_refuse(value, status);
}

ges_status ges_value_read_json(ges_heap *heap, const char *json, size_t length, ges_value *value,
                               ges_diagnostic **error) {
    return read_document(heap, (ges_text){json, length}, false, value, error);
}

ges_status ges_message_read_json(ges_heap *heap, const char *json, size_t length, ges_message **message,
                                 ges_diagnostic **error) {
    ges_value made = GES_NOTHING;
    ges_status status = read_document(heap, (ges_text){json, length}, true, message != NULL ? &made : NULL, error);
    if (message != NULL) {
        *message = made.as.object;
    }
    return status;
}
