// The values that name their type, such as `:Vector(1m, 2m)`, `:Dice[6, 1]` and `:Record("Hit", [damage: 5])`.
#include "ges/message.h"
#include "reader.h"

typedef struct form {
    const char *place; ///< Its colon.
    ges_text type;
    const char *opener;
    size_t first; ///< The index of its first part.
} form;

static ges_text place_of(const form *self) {
    return (ges_text){self->place, 1 + self->type.length};
}

static bool refuse(ges_document_reader *reader, const form *self, const char *message) {
    return ges_document_fail(reader, GES_CODE_DOCUMENT_INVALID_LITERAL, place_of(self), message);
}

static bool is_spatial(ges_text type) {
    return text_is(type, "Vector") || text_is(type, "Point");
}

bool ges_document_is_form(const ges_document_reader *reader, ges_text name) {
    ges_value made;
    ges_status status = ges_value_construct(reader->heap, name, NULL, NULL, 0, &made);
    ges_value_release(made);
    return status != GES_ERROR_NAME || is_spatial(name);
}

static void read_label(ges_document_reader *reader, ges_document_part *part) {
    const char *place = reader->next;
    if (is_lower(*place) && ges_document_at_key(reader)) {
        part->key = part->key_place = ges_document_read_word(reader);
    } else if (*place == '_') {
        reader->next++;
    } else {
        return;
    }
    ges_document_skip_line_trivia(reader);
    if (accept(reader, ':')) {
        ges_document_skip_trivia(reader);
    } else {
        reader->next = place;
    }
}

static bool read_argument(ges_document_reader *reader, ges_document_part *part) {
    read_label(reader, part);
    return ges_document_read_item(reader, part);
}

/// A series' kind may be a bare word.
static bool read_series_argument(ges_document_reader *reader, ges_document_part *part) {
    read_label(reader, part);
    ges_text word = ges_document_token(reader);
    if (!text_is(word, "fibonacci") && !text_is(word, "factorial")) {
        return ges_document_read_item(reader, part);
    }
    reader->next += word.length;
    return ges_document_check(reader, ges_make_text(reader->heap, word.data, word.length, &part->value));
}

static bool read_parameter(ges_document_reader *reader, ges_document_part *part) {
    part->place = ges_document_token(reader);
    reader->next += part->place.length;
    return part->place.length > 0 || ges_document_unexpected(reader, "Expected a label.");
}

static void spell(ges_document_reader *reader, ges_text text) {
    ges_buffer_write(&reader->spelling, text.data, text.length);
}

/// Spells the form's type and bracket, so that the runtime is given a literal without comments or line breaks.
static void spell_opening(ges_document_reader *reader, const form *self) {
    reader->spelling.length = 0;
    spell(reader, place_of(self));
    spell(reader, (ges_text){self->opener, 1});
}

static void spell_parts(ges_document_reader *reader, const form *self) {
    for (size_t index = self->first; index < part_count(reader); index++) {
        const ges_document_part *part = part_at(reader, index);
        spell(reader, (ges_text){",", index > self->first});
        if (part->key.data != NULL) {
            spell(reader, part->key);
            spell(reader, ges_text_from(": "));
        }
        spell(reader, part->place);
    }
}

static bool parse_spelling(ges_document_reader *reader, const form *self, const char *closing, const char *message,
                           ges_value *value) {
    spell(reader, ges_text_from(closing));
    return ges_document_parse(reader, (ges_text){reader->spelling.data, reader->spelling.length}, value) ||
           (reader->fault.status == GES_ERROR_FORMAT && refuse(reader, self, message));
}

/// Reads a form whose parts are plain numbers.
static bool read_numbers(ges_document_reader *reader, const form *self, ges_value *value) {
    bool is_bracketed = *self->opener == '[';
    if (!ges_document_read_nested(reader, self->place, self->opener,
                                  is_bracketed ? ges_document_read_item : read_argument) ||
        !ges_document_check_keys(reader, self->first)) {
        return false;
    }
    spell_opening(reader, self);
    spell_parts(reader, self);
    return is_bracketed ? parse_spelling(reader, self, "]", "These items do not suit the type.", value)
                        : parse_spelling(reader, self, ")",
                                         "Expected up to three numbers of one unit. Labels go on all or none, in the "
                                         "order x, y, z and without a gap.",
                                         value);
}

/// Counts what a form will make, or has made, towards a limit.
static bool charge(ges_document_reader *reader, uint64_t *total, size_t amount, ges_document_fault limit) {
    *total += amount;
    if (*total > limit.limit) {
        reader->unconstructed = limit;
    }
    return *total <= limit.limit;
}

/// Constructs a form from its parts. Only labels that do not fit end the reading: see `unconstructed`.
static bool construct(ges_document_reader *reader, const form *self, ges_value *value) {
    size_t count = part_count(reader) - self->first;
    ges_value source = count > 0 ? part_at(reader, self->first)->value : ges_nothing();
    ges_kind kind = ges_value_kind(source);
    if (reader->unconstructed.status == GES_OK && text_is(self->type, "List") &&
        (kind == GES_KIND_INTEGER_RANGE || kind == GES_KIND_FLOAT_RANGE)) {
        charge(reader, &reader->range_items, ges_value_length(source),
               ges_document_limit(place_of(self), "MaxRangeItems", GES_DOCUMENT_MAX_RANGE_ITEMS, "items from ranges"));
    }
    bool is_too_late = reader->unconstructed.status != GES_OK;
    for (size_t index = self->first; is_too_late && index < part_count(reader); index++) {
        ges_value_release(part_at(reader, index)->value);
        part_at(reader, index)->value = ges_nothing();
    }
    const ges_text *labels;
    const ges_value *arguments;
    if (!ges_document_gather(reader, self->first, &labels, &arguments)) {
        return false;
    }
    ges_status status = ges_value_construct(reader->heap, self->type, labels, arguments, count, value);
    if (status == GES_ERROR_ARGUMENT) {
        return refuse(reader, self, "The type does not take these arguments.");
    }
    if (status != GES_ERROR_LIMIT && !ges_document_check(reader, status)) {
        return false;
    }
    if (is_too_late) {
        return true;
    }
    // Conversions inside one another, as between lists and texts, could make gigabytes out of one line.
    ges_document_fault expansion = ges_document_limit(place_of(self), "MaxConvertedItems", reader->options.max_scalars,
                                                      "characters and items from conversions");
    ges_kind made = ges_value_kind(*value);
    bool is_range = made == GES_KIND_INTEGER_RANGE || made == GES_KIND_FLOAT_RANGE;
    if (status == GES_ERROR_LIMIT) {
        reader->unconstructed = expansion;
    } else if (made == GES_KIND_NOTHING && !text_is(self->type, "Nothing")) {
        reader->unconstructed = (ges_document_fault){.status = GES_ERROR_FORMAT,
                                                     .code = GES_CODE_DOCUMENT_INVALID_LITERAL,
                                                     .message = "These arguments make no value of the type.",
                                                     .place = place_of(self)};
    } else if (made != kind && !is_range) {
        charge(reader, &reader->converted, ges_value_length(*value), expansion);
    }
    return true;
}

static bool read_call(ges_document_reader *reader, const form *self, ges_value *value) {
    return ges_document_read_nested(reader, self->place, self->opener,
                                    text_is(self->type, "Series") ? read_series_argument : read_argument) &&
           ges_document_check_keys(reader, self->first) &&
           // The runtime's second argument is for the tags after `with`.
           (!text_is(self->type, "Message") || part_count(reader) == self->first + 1 ||
            refuse(reader, self, "Expected a message, such as :Message(Done(value: 1) with #ready).")) &&
           construct(reader, self, value);
}

/// Reads `Name(...)`, and gives its handler. The parts stay.
static bool read_signature(ges_document_reader *reader, const form *self, bool has_arguments, ges_value *handler) {
    static const char expected[] = "Expected a message's name and its labels in parentheses, such as Done(value).";
    ges_text name = ges_document_read_name(reader);
    ges_document_skip_trivia(reader);
    const char *opener = reader->next;
    if (!accept(reader, '(')) {
        return opener == reader->end ? ges_document_unexpected(reader, expected) : refuse(reader, self, expected);
    }
    if (!ges_document_read_nested(reader, self->place, opener, has_arguments ? read_argument : read_parameter) ||
        !ges_document_check_keys(reader, self->first)) {
        return false;
    }
    reader->spelling.length = 0;
    spell(reader, ges_text_from(":Handler("));
    spell(reader, name);
    spell(reader, ges_text_from("("));
    for (size_t index = self->first; index < part_count(reader); index++) {
        const ges_document_part *part = part_at(reader, index);
        spell(reader, (ges_text){",", index > self->first});
        spell(reader, !has_arguments ? part->place : part->key.data != NULL ? part->key : ges_text_from("_"));
    }
    return parse_spelling(reader, self, "))", expected, handler);
}

/// Replaces a handler with the message that has the parts as its arguments.
static bool bind(ges_document_reader *reader, const form *self, ges_value *value) {
    const ges_text *labels;
    const ges_value *arguments;
    ges_message *message = NULL;
    bool bound = ges_document_gather(reader, self->first, &labels, &arguments) &&
                 ges_document_check(reader, ges_message_create(reader->heap, ges_value_signature(*value), arguments,
                                                               part_count(reader) - self->first, &message));
    ges_document_drop(reader, self->first);
    ges_value_release(*value);
    *value = ges_nothing();
    bound = bound && ges_document_check(reader, ges_value_keep(reader->heap, ges_message_value(message), value));
    ges_message_release(message);
    return bound;
}

/// Reads what follows `with`, and replaces a message with one that has those tags.
static bool read_tags(ges_document_reader *reader, const form *self, ges_value *value) {
    ges_document_part arguments[2] = {{.value = *value}, {.value = ges_nothing()}};
    if (!ges_document_read_nested(reader, self->place, self->opener, ges_document_read_item) ||
        !(part_count(reader) > self->first || refuse(reader, self, "Expected a tag after 'with'.")) ||
        !ges_document_make_list(reader, self->first, &arguments[1].value)) {
        return false;
    }
    if (!ges_buffer_write(&reader->parts, arguments, sizeof arguments)) {
        ges_value_release(arguments[1].value);
        return ges_document_check(reader, GES_ERROR_MEMORY);
    }
    *value = ges_nothing();
    return construct(reader, self, value);
}

static bool read_handler_or_message(ges_document_reader *reader, const form *self, ges_value *value) {
    bool is_message = text_is(self->type, "Message");
    if (!read_signature(reader, self, is_message, value) || (is_message && !bind(reader, self, value))) {
        return false;
    }
    ges_document_skip_line_trivia(reader);
    bool has_comma = accept(reader, ',');
    ges_document_skip_trivia(reader);
    const char *place = reader->next;
    if (is_message && !has_comma && text_is(ges_document_read_name(reader), "with")) {
        return read_tags(reader, self, value);
    }
    reader->next = place;
    return accept(reader, ')') || ges_document_unexpected(reader, "Expected ')'.");
}

static bool read_arguments(ges_document_reader *reader, const form *self, ges_value *value) {
    if (*self->opener == '[' || is_spatial(self->type)) {
        return read_numbers(reader, self, value);
    }
    ges_document_skip_trivia(reader);
    bool has_signature =
        (text_is(self->type, "Handler") || text_is(self->type, "Message")) && is_upper(peek(reader, 0));
    return has_signature ? read_handler_or_message(reader, self, value) : read_call(reader, self, value);
}

bool ges_document_read_form(ges_document_reader *reader, ges_value *value) {
    form self = {.place = reader->next++, .first = part_count(reader)};
    self.type = ges_document_read_name(reader);
    if (self.type.length == 0 || !is_upper(self.type.data[0])) {
        return refuse(reader, &self, "Expected a type's name directly after the colon, as in :Vector(1, 2).");
    }
    if (!ges_document_is_form(reader, self.type)) {
        return ges_document_fail(reader, GES_CODE_DOCUMENT_UNKNOWN_TYPE, place_of(&self),
                                 "A document knows only the built-in types. Write a record as :Record(\"Name\", "
                                 "[field: value]).");
    }
    ges_document_skip_line_trivia(reader);
    self.opener = reader->next;
    bool takes_items = text_is(self.type, "Dice") || text_is(self.type, "Bytes");
    if (!accept(reader, '(') && !(takes_items && accept(reader, '['))) {
        return refuse(reader, &self, "Expected the type's arguments in parentheses.");
    }
    const char *outer = reader->opener;
    reader->opener = self.opener;
    bool read = read_arguments(reader, &self, value);
    reader->opener = outer;
    ges_document_drop(reader, self.first);
    return read;
}
