// Recognising a literal within the language's fixed limits: scalars, lists and maps.
//
// Recognition only writes a recipe. No constructor runs until the whole text is known to be a literal, so a text that
// goes wrong near its end has no effects.
#include "vm/literal/reader.h"
#include "vm/scalar/families.h"

enum {
    MAX_DEPTH = 64,
    MAX_ITEMS = 65536,
    WORK_PER_ITEM = 4
};

static bool within(ges_heap *heap, uint32_t amount, const char *name, uint32_t limit) {
    if (amount > limit) {
        ges_fail_limit(heap, name, limit);
        return false;
    }
    return true;
}

static bool enter(ges_literal_reader *reader) {
    return within(reader->heap, ++reader->depth, "MaxLiteralDepth", MAX_DEPTH);
}

static bool count_item(ges_literal_reader *reader) {
    return within(reader->heap, ++reader->items, "MaxLiteralItems", MAX_ITEMS) &&
           ges_charge(reader->heap, WORK_PER_ITEM);
}

bool ges_literal_keep(ges_literal_reader *reader, ges_list **parts, ges_value part) {
    return !ges_is_nothing(part) && ges_list_push(reader->heap, parts, part);
}

bool ges_literal_plan(ges_literal_reader *reader, ges_recipe_action action, uint32_t count, ges_value operand) {
    if (ges_failed(reader->heap) || !ges_list_push(reader->heap, &reader->recipe, ges_recipe_code(action, count))) {
        ges_release(reader->heap, operand);
        return false;
    }
    return ges_list_push(reader->heap, &reader->recipe, operand);
}

ges_value ges_literal_read_items(ges_literal_reader *reader, char closer, ges_literal_item_fn read_item) {
    ges_list *parts = enter(reader) ? ges_list_new(reader->heap, 0) : NULL;
    bool matches = parts != NULL;
    if (matches && *reader->next != closer) {
        do {
            matches = count_item(reader) && read_item(reader, &parts);
        } while (matches && ges_literal_accept(reader, ','));
    }
    reader->depth--;
    if (matches && ges_literal_accept(reader, closer)) {
        return ges_of_list(parts);
    }
    ges_release(reader->heap, ges_of_list(parts));
    return GES_NOTHING;
}

/// A list has nothing to remember of an item but that it was there.
bool ges_literal_read_item(ges_literal_reader *reader, ges_list **marks) {
    return ges_literal_read_value(reader) && ges_literal_keep(reader, marks, ges_of_boolean(true));
}

static bool read_entry(ges_literal_reader *reader, ges_list **keys) {
    ges_value key;
    if (ges_is_lower(*reader->next)) {
        ges_text name = ges_literal_word(reader->next);
        ges_literal_advance(reader, name.length);
        key = ges_of_string(reader->heap, GES_FORM_TEXT, name);
    } else {
        key = ges_literal_read_quoted(reader);
    }
    if (!ges_literal_keep(reader, keys, key) || !ges_literal_accept(reader, ':')) {
        return false;
    }
    // A key without a value, as in `[flying:]`, is true.
    bool is_flag = *reader->next == ',' || *reader->next == ']';
    return is_flag ? ges_literal_plan(reader, GES_RECIPE_VALUE, 0, ges_of_boolean(true))
                   : ges_literal_read_value(reader);
}

/// Reads what follows an opening bracket.
static bool read_list_or_map(ges_literal_reader *reader) {
    // A colon is that of the empty map, unless a type's name follows it.
    bool is_empty_map = reader->next[0] == ':' && !ges_is_upper(reader->next[1]);
    if (is_empty_map && (!ges_literal_accept(reader, ':') || *reader->next != ']')) {
        return false;
    }
    bool is_map = is_empty_map || ges_literal_at_key(reader);
    ges_value parts = ges_literal_read_items(reader, ']', is_map ? read_entry : ges_literal_read_item);
    return !ges_is_nothing(parts) &&
           ges_literal_plan(reader, is_map ? GES_RECIPE_MAP : GES_RECIPE_LIST, ges_list_of(parts)->count, parts);
}

static bool read_keyword(ges_literal_reader *reader, ges_value *value) {
    ges_text word = ges_literal_word(reader->next);
    ges_literal_advance(reader, word.length);
    *value = ges_text_is(word, "nothing") ? GES_NOTHING : ges_of_boolean(ges_text_is(word, "true"));
    return ges_text_is(word, "nothing") || ges_text_is(word, "true") || ges_text_is(word, "false");
}

static bool read_scalar(ges_literal_reader *reader, ges_value *value) {
    char first = *reader->next;
    if (first == '"' || first == '\'' || first == '#') {
        *value = first == '#' ? ges_literal_read_tag(reader) : ges_literal_read_quoted(reader);
        return !ges_is_nothing(*value);
    }
    return ges_is_lower(first) ? read_keyword(reader, value) : ges_literal_read_number(reader, value);
}

bool ges_literal_read_value(ges_literal_reader *reader) {
    if (ges_literal_accept(reader, '[')) {
        return read_list_or_map(reader);
    }
    if (*reader->next == ':') {
        return ges_literal_read_typed(reader);
    }
    ges_value scalar;
    return read_scalar(reader, &scalar) && ges_literal_plan(reader, GES_RECIPE_VALUE, 0, scalar);
}

ges_value ges_recipe_literal(ges_heap *heap, const ges_program *program, ges_value text) {
    const ges_string *string = ges_string_of(text);
    if (!within(heap, string->scalars, "MaxLiteralInputScalars", GES_MAX_LITERAL_SCALARS) ||
        !ges_charge_reading(heap, text)) {
        return GES_NOTHING;
    }
    ges_literal_reader reader = {heap, program, string->bytes,        string->bytes + string->length,
                                 0,    0,       ges_list_new(heap, 2)};
    GES_ASSERT(*reader.end == '\0');
    ges_literal_advance(&reader, 0);
    if (reader.recipe != NULL && ges_literal_read_value(&reader) && reader.next == reader.end) {
        GES_ASSERT(reader.depth == 0 && reader.recipe->count % 2 == 0);
        return ges_of_list(reader.recipe);
    }
    ges_release(heap, ges_of_list(reader.recipe));
    return GES_NOTHING;
}
