// The tokens of a literal.
#include "base/utf8.h"
#include "vm/literal/reader.h"
#include "vm/scalar/families.h"

static const char *after_space(const char *place) {
    while (*place == ' ' || *place == '\t' || *place == '\n' || *place == '\r') {
        place++;
    }
    return place;
}

void ges_literal_advance(ges_literal_reader *reader, size_t length) {
    GES_ASSERT(length <= (size_t)(reader->end - reader->next));
    reader->next = after_space(reader->next + length);
}

bool ges_literal_accept(ges_literal_reader *reader, char character) {
    if (*reader->next != character) {
        return false;
    }
    ges_literal_advance(reader, 1);
    return true;
}

ges_text ges_literal_word(const char *start) {
    ges_text word = {start, 0};
    while (ges_is_alphanumeric(start[word.length]) || (start[word.length] == '_' && ges_is_upper(*start))) {
        word.length++;
    }
    return word;
}

bool ges_literal_read_number(ges_literal_reader *reader, ges_value *number) {
    ges_scanned_number scanned = ges_scan_number(reader->next, (size_t)(reader->end - reader->next));
    (void)ges_charge_rounding(reader->heap, scanned);
    *number = ges_scanned_value(scanned);
    ges_literal_advance(reader, scanned.length);
    return scanned.kind != GES_SCANNED_INVALID;
}

ges_value ges_literal_read_tag(ges_literal_reader *reader) {
    if (reader->next[0] != '#' || !ges_is_lower(reader->next[1])) {
        return GES_NOTHING;
    }
    ges_text name = ges_literal_word(reader->next + 1);
    ges_literal_advance(reader, 1 + name.length);
    return ges_of_string(reader->heap, GES_FORM_TAG, name);
}

/// The closing quote of the text that is next, or NULL. Counts the doubled quotes before it.
static const char *closing_quote(const ges_literal_reader *reader, size_t *doubled) {
    char quote = *reader->next;
    *doubled = 0;
    if (quote != '"' && quote != '\'') {
        return NULL;
    }
    // A text may hold NUL, so this is the one loop that must watch for the end.
    for (const char *place = reader->next + 1; place < reader->end; place++) {
        if (*place == quote) {
            if (place[1] != quote) {
                return place;
            }
            place++;
            ++*doubled;
        }
    }
    return NULL;
}

ges_value ges_literal_read_quoted(ges_literal_reader *reader) {
    size_t doubled;
    const char *last = closing_quote(reader, &doubled);
    if (last == NULL) {
        return GES_NOTHING;
    }
    const char *content = reader->next + 1;
    size_t length = (size_t)(last - content);
    ges_string *text = ges_string_new(reader->heap, length - doubled, ges_utf8_count(content, length) - doubled);
    for (size_t index = 0; text != NULL && index < text->length; index++) {
        text->bytes[index] = *content;
        // A doubled quote stands for one.
        content += *content == *last ? 2 : 1;
    }
    ges_literal_advance(reader, length + 2);
    return ges_of_object(GES_FORM_TEXT, text);
}

ges_text ges_literal_read_label(ges_literal_reader *reader) {
    ges_text name = *reader->next == '_' ? (ges_text){reader->next, 1} : ges_literal_word(reader->next);
    const char *colon = after_space(reader->next + name.length);
    if (!(ges_is_lower(*reader->next) || *reader->next == '_') || *colon != ':') {
        return GES_LITERAL("");
    }
    reader->next = after_space(colon + 1);
    return name;
}

bool ges_literal_at_key(const ges_literal_reader *reader) {
    if (ges_is_lower(*reader->next)) {
        return *after_space(reader->next + ges_literal_word(reader->next).length) == ':';
    }
    size_t doubled;
    const char *last = closing_quote(reader, &doubled);
    return last != NULL && *after_space(last + 1) == ':';
}
