// Entries, items and their separators, and the lists and maps that they make.
#include "reader.h"

static void release_part(const ges_document_part *part) {
    ges_value_release(part->key_text);
    ges_value_release(part->value);
}

void ges_document_drop(ges_document_reader *reader, size_t first) {
    for (size_t index = first; index < part_count(reader); index++) {
        release_part(part_at(reader, index));
    }
    reader->parts.length = first * sizeof(ges_document_part);
}

/// A part is added even if it is wrong, since its key may be an earlier error.
static bool add_part(ges_document_reader *reader, ges_document_part_fn read_part) {
    if (reader->next == reader->end || is_one_of(*reader->next, ",])")) {
        return ges_document_unexpected(reader, "Expected an entry or a value.");
    }
    if (reader->items++ == reader->options.max_items) {
        reader->fault = ges_document_limit(ges_document_token(reader), "MaxLiteralItems", reader->options.max_items,
                                           "entries and items");
        return false;
    }
    ges_document_part part = {0};
    bool read = read_part(reader, &part);
    if (!ges_buffer_write(&reader->parts, &part, sizeof part)) {
        release_part(&part);
        return ges_document_check(reader, GES_ERROR_MEMORY);
    }
    return read;
}

static bool accept_closer(ges_document_reader *reader, char closer) {
    return closer == '\0' ? reader->next == reader->end : accept(reader, closer);
}

bool ges_document_read_parts(ges_document_reader *reader, char closer, ges_document_part_fn read_part) {
    size_t first = part_count(reader);
    bool read = true;
    ges_document_skip_trivia(reader);
    while (read && !accept_closer(reader, closer)) {
        read = add_part(reader, read_part);
        ges_document_skip_line_trivia(reader);
        bool has_comma = accept(reader, ',');
        bool is_separated = ges_document_skip_trivia(reader) || has_comma;
        if (read && !is_separated && reader->next < reader->end && (closer == '\0' || *reader->next != closer)) {
            read = ges_document_unexpected(reader, "Expected a comma or a line break.");
        }
    }
    // Keys are compared once their container ends, so a repeated one may lie before the error.
    if (!read && reader->fault.code != NULL) {
        (void)ges_document_check_keys(reader, first);
    }
    if (!read) {
        ges_document_drop(reader, first);
    }
    return read;
}

bool ges_document_read_nested(ges_document_reader *reader, const char *place, const char *opener,
                              ges_document_part_fn read_part) {
    if (reader->depth == GES_DOCUMENT_MAX_DEPTH) {
        reader->fault =
            ges_document_limit((ges_text){place, 1}, "MaxLiteralDepth", GES_DOCUMENT_MAX_DEPTH, "levels of nesting");
        return false;
    }
    const char *outer = reader->opener;
    reader->opener = opener;
    reader->depth++;
    bool read = ges_document_read_parts(reader, *opener == '[' ? ']' : ')', read_part);
    reader->depth--;
    reader->opener = outer;
    return read;
}

static void add_pair(ges_document_reader *reader, ges_text key, ges_value value) {
    ges_buffer_write(&reader->keys, &key, sizeof key);
    ges_buffer_write(&reader->values, &value, sizeof value);
}

static bool give_pairs(ges_document_reader *reader, const ges_text **keys, const ges_value **values) {
    *keys = (const ges_text *)(void *)reader->keys.data;
    *values = (const ges_value *)(void *)reader->values.data;
    reader->keys.length = reader->values.length = 0;
    return ges_document_check(reader, reader->keys.failed || reader->values.failed ? GES_ERROR_MEMORY : GES_OK);
}

bool ges_document_gather(ges_document_reader *reader, size_t first, const ges_text **keys, const ges_value **values) {
    for (size_t index = first; index < part_count(reader); index++) {
        add_pair(reader, part_at(reader, index)->key, part_at(reader, index)->value);
    }
    return give_pairs(reader, keys, values);
}

bool ges_document_check_keys(ges_document_reader *reader, size_t first) {
    // A map keeps the later of two keys, so one made backwards tells where each key first stands.
    size_t count = 0;
    for (size_t index = part_count(reader); index-- > first;) {
        if (part_at(reader, index)->key.data != NULL) {
            add_pair(reader, part_at(reader, index)->key, ges_integer((int64_t)index));
            count++;
        }
    }
    const ges_text *keys;
    const ges_value *indices;
    ges_value earliest;
    if (!give_pairs(reader, &keys, &indices) ||
        !ges_document_check(reader, ges_make_map(reader->heap, keys, indices, count, &earliest))) {
        return false;
    }
    bool distinct = true;
    for (size_t index = first; distinct && index < part_count(reader); index++) {
        const ges_document_part *part = part_at(reader, index);
        ges_value found;
        if (part->key.data != NULL && ges_value_find(earliest, part->key, &found) &&
            ges_value_integer(found) != (int64_t)index) {
            distinct = ges_document_fail(reader, GES_CODE_DOCUMENT_DUPLICATE_KEY, part->key_place,
                                         "This key is already used here.");
        }
    }
    ges_value_release(earliest);
    return distinct;
}

bool ges_document_make_map(ges_document_reader *reader, size_t first, const char *type_name, ges_value *map) {
    size_t count = part_count(reader) - first;
    const ges_text *keys;
    const ges_value *values;
    bool made = ges_document_gather(reader, first, &keys, &values) &&
                ges_document_check(reader, type_name != NULL
                                               ? ges_make_record(reader->heap, type_name, keys, values, count, map)
                                               : ges_make_map(reader->heap, keys, values, count, map)) &&
                (ges_value_length(*map) == count || ges_document_check_keys(reader, first));
    ges_document_drop(reader, first);
    return made;
}

bool ges_document_make_list(ges_document_reader *reader, size_t first, ges_value *list) {
    const ges_text *keys;
    const ges_value *values;
    bool made = ges_document_gather(reader, first, &keys, &values) &&
                ges_document_check(reader, ges_make_list(reader->heap, values, part_count(reader) - first, list));
    ges_document_drop(reader, first);
    return made;
}

static bool refuse_handle(ges_document_reader *reader) {
    return ges_document_fail_here(reader, GES_CODE_DOCUMENT_INVALID_HANDLE, "Handles are not supported.");
}

static bool read_key(ges_document_reader *reader, ges_document_part *part) {
    const char *place = reader->next;
    if (is_lower(*place)) {
        part->key = ges_document_read_word(reader);
    } else if (*place == '@') {
        return refuse_handle(reader);
    } else if (!is_one_of(*place, "'\"")) {
        return ges_document_fail_here(reader, GES_CODE_DOCUMENT_INVALID_KEY,
                                      "Expected a key, which starts with a lower-case letter or is in quotes. A value "
                                      "starts on the line of its key.");
    } else if (ges_document_read_quoted(reader, &part->key_text)) {
        part->key = ges_value_text(part->key_text);
    } else {
        return false;
    }
    part->key_place = since(reader, place);
    bool is_field = reader->opener == NULL && ges_value_has_value(reader->type_name);
    return !is_field || is_field_name(part->key) ||
           ges_document_fail(reader, GES_CODE_DOCUMENT_INVALID_KEY, part->key_place,
                             "A record's field is a lower-case letter and then letters and digits.");
}

bool ges_document_read_entry(ges_document_reader *reader, ges_document_part *part) {
    if (!read_key(reader, part)) {
        return false;
    }
    ges_document_skip_line_trivia(reader);
    if (!accept(reader, ':')) {
        return ges_document_fail_here(reader, GES_CODE_DOCUMENT_MISSING_COLON,
                                      "Expected ':' after the key. A key with more than letters and digits needs "
                                      "quotes.");
    }
    ges_document_skip_line_trivia(reader);
    if (reader->next == reader->end || is_one_of(*reader->next, "\r\n,])")) {
        part->value = ges_boolean(true);
        return true;
    }
    return ges_document_read_item(reader, part);
}

/// Skips the colon of `[:]`, which stands alone.
static bool accept_lone_colon(ges_document_reader *reader) {
    const char *place = reader->next;
    size_t comment_count = reader->comment_count;
    if (accept(reader, ':')) {
        ges_document_skip_trivia(reader);
        if (reader->next == reader->end || *reader->next == ']') {
            return true;
        }
    }
    reader->next = place;
    reader->comment_count = comment_count;
    return false;
}

static bool read_list_or_map(ges_document_reader *reader, ges_value *value) {
    const char *opener = reader->next++;
    size_t first = part_count(reader);
    ges_document_skip_trivia(reader);
    if (accept_lone_colon(reader) || ges_document_at_key(reader)) {
        return ges_document_read_nested(reader, opener, opener, ges_document_read_entry) &&
               ges_document_make_map(reader, first, NULL, value);
    }
    return ges_document_read_nested(reader, opener, opener, ges_document_read_item) &&
           ges_document_make_list(reader, first, value);
}

bool ges_document_read_item(ges_document_reader *reader, ges_document_part *part) {
    const char *place = reader->next;
    bool read;
    switch (peek(reader, 0)) {
    case '[': read = read_list_or_map(reader, &part->value); break;
    case ':': read = ges_document_read_form(reader, &part->value); break;
    case '\'':
    case '"': read = ges_document_read_quoted(reader, &part->value); break;
    case '@': read = refuse_handle(reader); break;
    default: read = ges_document_read_scalar(reader, &part->value); break;
    }
    part->place = since(reader, place);
    return read;
}
