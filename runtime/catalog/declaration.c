// Taking a declaration apart, for the reader and for an engine's own tables alike.
#include "catalog/declaration.h"

#include "value/external.h"
#include "value/keys.h"
#include "value/spelling.h"

enum {
    DEEPEST_LIST = 8
};

typedef struct declaration_parser {
    ges_arena *arena;
    ges_declaration *declaration;
    const char *name_start; ///< What the declaration's column refers to.
    ges_flaw *flaw;
} declaration_parser;

const char *ges_declaration_word(ges_declaration_kind kind) {
    static const char *const words[] = {NULL, "type", "field", "extension", "event", "command"};
    return words[kind];
}

static bool ends_word(char character) {
    return character == ' ' || character == '\t' || character == '(';
}

ges_text ges_take_word(ges_text *rest) {
    ges_text word = {rest->data, 0};
    while (word.length < rest->length && !ends_word(word.data[word.length])) {
        word.length++;
    }
    *rest = ges_text_trim((ges_text){word.data + word.length, rest->length - word.length});
    return word;
}

static bool expect(ges_flaw *flaw, bool condition, ges_text culprit, const char *message) {
    if (!condition) {
        *flaw = (ges_flaw){message, culprit};
    }
    return condition;
}

static const char *copy(ges_arena *arena, ges_text text) {
    return ges_arena_text(arena, text.data, text.length);
}

bool ges_parse_part_type(ges_arena *arena, ges_text spelling, ges_declared_part *part, ges_flaw *flaw) {
    ges_text rest = ges_text_trim(spelling);
    ges_text word = ges_take_word(&rest);
    ges_text type;
    while (ges_normalize_type_name(word, &type) && ges_text_is(type, "List") && part->list_depth < DEEPEST_LIST) {
        ges_text items = rest;
        if (!ges_text_is(ges_take_word(&items), "of")) {
            break;
        }
        part->list_depth++;
        rest = items;
        word = ges_take_word(&rest);
    }
    if (!expect(flaw, ges_normalize_type_name(word, &type), word, "Expected a type such as 'Number'.")) {
        return false;
    }
    part->type = copy(arena, type);
    part->same_unit = ges_text_is(rest, "same");
    if (part->type == NULL || part->same_unit) {
        return part->type != NULL;
    }
    ges_conversion conversion;
    return expect(flaw, ges_unit_parse(rest, &part->unit), rest, "Expected a unit such as 'meter' or 'second'.") &&
           expect(flaw, ges_conversion_for(&(ges_field){sizeof(ges_field), "", part->type, part->unit}, &conversion),
                  rest, "Only Number, Vector and Point have a unit.");
}

static ges_declared_part part_named(const declaration_parser *self, ges_text name) {
    uint32_t column = self->declaration->column;
    return (ges_declared_part){.struct_size = sizeof(ges_declared_part),
                               .name = copy(self->arena, name),
                               .column = column != 0 ? column + (uint32_t)(name.data - self->name_start) : 0};
}

static size_t count_items(ges_text items) {
    size_t count = 0;
    for (; items.data != NULL; count++) {
        (void)ges_text_take(&items, ',');
    }
    return count;
}

char *ges_copy_text(char *out, ges_text text) {
    memcpy(out, text.data, text.length);
    return out + text.length;
}

static bool has_no_repeat(const declaration_parser *self, const ges_text *labels, size_t count) {
    ges_key *keys = GES_ARENA_NEW(self->arena, ges_key, 2 * count);
    if (keys == NULL) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        keys[index] = ges_key_from(labels[index], index);
    }
    ges_keys_sort(keys, count);
    for (size_t index = 1; index < count; index++) {
        ges_text label = labels[keys[index].index];
        if (!expect(self->flaw, ges_text_is(label, "_") || !ges_key_repeats(keys, index), label,
                    "This parameter appears twice.")) {
            return false;
        }
    }
    return true;
}

/// Reads `label: Type unit, ...`, whose data is NULL if there are none, and makes the signature.
static bool parse_parameters(const declaration_parser *self, ges_text name, ges_text items) {
    ges_declaration *declaration = self->declaration;
    size_t count = count_items(items);
    ges_declared_part *parameters = GES_ARENA_NEW(self->arena, ges_declared_part, count);
    ges_text *labels = GES_ARENA_NEW(self->arena, ges_text, count);
    char *out = GES_ARENA_NEW(self->arena, char, name.length + items.length + sizeof "()");
    if (parameters == NULL || labels == NULL || out == NULL) {
        return false;
    }
    declaration->signature = out;
    declaration->parameters = parameters;
    declaration->parameter_count = count;
    out = ges_copy_text(ges_copy_text(out, name), GES_LITERAL("("));
    for (size_t index = 0; index < count; index++) {
        ges_text type = ges_text_take(&items, ',');
        ges_text label = labels[index] = ges_text_take(&type, ':');
        parameters[index] = part_named(self, label);
        if (!expect(self->flaw, ges_text_is(label, "_") || ges_is_lower_name(label), label,
                    "Expected a label such as 'target', or '_', in the signature.") ||
            (type.data != NULL && !ges_parse_part_type(self->arena, type, &parameters[index], self->flaw))) {
            return false;
        }
        out = ges_copy_text(ges_copy_text(out, ges_text_from(index != 0 ? "," : "")), label);
    }
    *out = ')';
    return declaration->kind == GES_DECLARATION_EXTENSION || has_no_repeat(self, labels, count);
}

static bool parse_tags(const declaration_parser *self, ges_text items) {
    size_t count = count_items(items);
    ges_declared_part *tags = GES_ARENA_NEW(self->arena, ges_declared_part, count);
    for (size_t index = 0; tags != NULL && index < count; index++) {
        ges_text spelling = ges_text_take(&items, ',');
        ges_text name;
        if (!expect(self->flaw, ges_normalize_tag(spelling, &name) && name.length + 1 == spelling.length, spelling,
                    "Expected a tag such as '#fire'.")) {
            return false;
        }
        tags[index] = part_named(self, name);
    }
    self->declaration->tags = tags;
    self->declaration->tag_count = count;
    return tags != NULL;
}

static bool parse_result(const declaration_parser *self, ges_text type) {
    ges_declared_part *result = GES_ARENA_NEW(self->arena, ges_declared_part, 1);
    if (result == NULL) {
        return false;
    }
    result->struct_size = sizeof *result;
    self->declaration->result = result;
    return ges_parse_part_type(self->arena, type, result, self->flaw);
}

/// What follows the name and the parameters.
static bool parse_ending(const declaration_parser *self, ges_text rest) {
    ges_declaration_kind kind = self->declaration->kind;
    if (rest.length == 0) {
        return expect(self->flaw, kind != GES_DECLARATION_FIELD, rest,
                      "Expected ':' and a type after the field's name.");
    }
    if (kind == GES_DECLARATION_EXTENSION || kind == GES_DECLARATION_FIELD) {
        return expect(self->flaw, rest.data[0] == ':', rest, "Expected ':' and a type, or the end of the signature.") &&
               parse_result(self, (ges_text){rest.data + 1, rest.length - 1});
    }
    ges_text word = ges_take_word(&rest);
    return expect(self->flaw, kind == GES_DECLARATION_EVENT, word, "Expected the end of the line.") &&
           expect(self->flaw, ges_text_is(word, "with"), word, "Expected 'with' and tags, or the end of the line.") &&
           parse_tags(self, rest);
}

static bool is_well_named(const declaration_parser *self, ges_text name) {
    ges_text last = name;
    ges_text first = ges_text_take(&last, '.');
    switch (self->declaration->kind) {
    case GES_DECLARATION_EXTENSION:
        return expect(self->flaw, ges_is_lower_name(first) && ges_is_lower_name(last), name,
                      "Expected a signature such as 'nav.turn(from, to)'.");
    case GES_DECLARATION_FIELD:
        return expect(self->flaw, ges_is_upper_name(first) && ges_is_lower_name(last), name,
                      "Expected a field such as 'Unit.hp'.");
    default: return expect(self->flaw, ges_is_upper_name(name), name, "Expected a name such as 'Hit'.");
    }
}

bool ges_parse_declaration(ges_arena *arena, ges_text rest, ges_declaration *declaration, ges_flaw *flaw) {
    rest = ges_text_trim(rest);
    ges_text name = {rest.data, 0};
    while (name.length < rest.length && !ends_word(name.data[name.length]) && name.data[name.length] != ':') {
        name.length++;
    }
    rest = ges_text_trim((ges_text){name.data + name.length, rest.length - name.length});
    const declaration_parser self = {arena, declaration, name.data, flaw};
    if (!is_well_named(&self, name)) {
        return false;
    }
    declaration->name = declaration->signature = copy(arena, name);
    ges_text items = {NULL, 0};
    bool has_labels = declaration->kind >= GES_DECLARATION_EXTENSION && rest.length != 0 && rest.data[0] == '(';
    if (has_labels) {
        const char *end = memchr(rest.data, ')', rest.length);
        if (!expect(flaw, end != NULL, rest, "Expected ')' at the end of the signature.")) {
            return false;
        }
        size_t length = (size_t)(end - rest.data) + 1;
        ges_text head;
        (void)ges_split_parentheses((ges_text){rest.data, length}, &head, &items);
        rest = ges_text_trim((ges_text){end + 1, rest.length - length});
    }
    // As in a script, `Tick` is `Tick()`.
    bool is_message = declaration->kind >= GES_DECLARATION_EVENT;
    return (!(has_labels || is_message) || parse_parameters(&self, name, items)) && parse_ending(&self, rest) &&
           !arena->failed;
}

bool ges_needs_version_2(const ges_declaration *declaration) {
    if (declaration->kind == GES_DECLARATION_FIELD) {
        return declaration->result->list_depth != 0 || declaration->result->same_unit;
    }
    bool typed = declaration->kind >= GES_DECLARATION_EVENT || declaration->result != NULL;
    for (size_t index = 0; index < declaration->parameter_count; index++) {
        typed |= declaration->parameters[index].type != NULL;
    }
    return typed;
}
