// Reading a catalog's text form. See docs/catalog.md.
//
// Each piece is a view into the text, so its address is enough to locate an error.
#include <string.h>

#include "base/diagnostic.h"
#include "base/utf8.h"
#include "catalog/declaration.h"
#include "value/boundary.h"
#include "value/external.h"
#include "value/keys.h"
#include "value/spelling.h"

enum {
    LARGEST_CATALOG_BYTES = 16 * 1024 * 1024,
    MOST_COPIED_NAME_BYTES = 4 * LARGEST_CATALOG_BYTES
};

typedef struct pieces {
    ges_text *items;
    size_t count;
    size_t capacity;
} pieces;

typedef struct catalog_reader {
    ges_arena arena;
    ges_text text;
    ges_status status;
    const char *code;
    const char *message;
    ges_text culprit;

    int version; ///< 0 before the header.
    uint32_t line;
    const char *line_start;
    bool open_extensions;
    size_t copied_name_bytes;
    bool in_type; ///< The last of `type_names` is still collecting its lines.
    pieces fields;
    pieces constructors;
    pieces type_names;
    pieces declared_names; ///< Where each of `declarations` is.
    ges_declaration *declarations;
    size_t declaration_capacity;
    const ges_type **types;
    size_t type_count;
    size_t type_capacity;
} catalog_reader;

static bool going(const catalog_reader *self) {
    return self->status == GES_OK && !self->arena.failed;
}

/// Notes an error about a piece unless a condition holds. Returns whether reading goes on.
static bool require(catalog_reader *self, bool condition, ges_text culprit, const char *message) {
    if (!condition && going(self)) {
        self->status = GES_ERROR_FORMAT;
        self->message = message;
        self->culprit = culprit;
    }
    return going(self);
}

/// Fields and parameters each get a copy of a type's name, so a long one multiplies the size of the text.
static bool count_copied_name(catalog_reader *self, size_t length, ges_text culprit) {
    self->copied_name_bytes += length;
    return require(self, self->copied_name_bytes <= MOST_COPIED_NAME_BYTES, culprit,
                   "Type names may take at most 64 MiB, counted for each field and parameter.");
}

static void add_piece(catalog_reader *self, pieces *list, ges_text piece) {
    if (GES_ARENA_RESERVE(&self->arena, list->items, list->capacity, list->count + 1)) {
        list->items[list->count++] = piece;
    }
}

/// Sorts names, and reports the place of one that repeats. `names` may differ from `places` by its spelling.
static const ges_key *index_names(catalog_reader *self, const ges_text *names, const pieces *places,
                                  const char *message) {
    ges_key *keys = going(self) ? GES_ARENA_NEW(&self->arena, ges_key, 2 * places->count) : NULL;
    if (keys == NULL) {
        return NULL;
    }
    for (size_t index = 0; index < places->count; index++) {
        keys[index] = ges_key_from(names[index], index);
    }
    ges_keys_sort(keys, places->count);
    for (size_t index = 1; index < places->count; index++) {
        (void)require(self, !ges_key_repeats(keys, index), places->items[keys[index].index], message);
    }
    return keys;
}

/// Reads `name: Type unit`, and returns the name. If it has no colon, `field->type` stays NULL.
static ges_text read_field(catalog_reader *self, ges_text rest, ges_field *field) {
    ges_text name = ges_text_take(&rest, ':');
    *field = (ges_field){sizeof *field, ges_arena_text(&self->arena, name.data, name.length), NULL, GES_UNIT_NONE};
    if (!require(self, ges_is_lower_name(name), name, "Expected a field name such as 'maxHp'.") || rest.data == NULL) {
        return name;
    }
    ges_declared_part part = {0};
    ges_flaw flaw = {NULL, name};
    bool parsed = ges_parse_part_type(&self->arena, rest, &part, &flaw);
    if (require(self, parsed, flaw.culprit, flaw.message)) {
        field->type = part.list_depth != 0 ? "List" : part.type;
        field->unit = part.list_depth != 0 ? GES_UNIT_NONE : part.unit;
    }
    return name;
}

/// Reads `(name, name: Type)`. Returns its labels in one text, by which constructors are told apart.
static ges_text read_constructor(catalog_reader *self, ges_text line, const ges_field *fields, const ges_key *names,
                                 ges_constructor *constructor) {
    ges_text head;
    ges_text items;
    bool parenthesised = ges_split_parentheses(line, &head, &items) && head.length == 0;
    pieces labels = {NULL, 0, 0};
    while (require(self, parenthesised, line, "Expected parameters in parentheses.") && items.data != NULL) {
        add_piece(self, &labels, ges_text_take(&items, ','));
    }
    ges_field *parameters = GES_ARENA_NEW(&self->arena, ges_field, labels.count);
    char *id = GES_ARENA_NEW(&self->arena, char, line.length);
    char *end = id;
    for (size_t index = 0; index < labels.count && going(self); index++) {
        ges_text label = labels.items[index] = read_field(self, labels.items[index], &parameters[index]);
        const ges_key *field = ges_keys_find(names, self->fields.count, label);
        if (require(self, field != NULL, label, "A parameter must have the name of a field.") &&
            parameters[index].type == NULL && count_copied_name(self, strlen(fields[field->index].type), label)) {
            parameters[index] = fields[field->index];
        }
        end = ges_copy_text(ges_copy_text(end, label), GES_LITERAL(","));
    }
    (void)index_names(self, labels.items, &labels, "This parameter appears twice.");
    *constructor = (ges_constructor){sizeof *constructor, parameters, labels.count, NULL};
    return (ges_text){id, (size_t)(end - id)};
}

static void finish_type(catalog_reader *self) {
    if (!self->in_type || !going(self)) {
        return;
    }
    ges_field *fields = GES_ARENA_NEW(&self->arena, ges_field, self->fields.count);
    for (size_t index = 0; index < self->fields.count && going(self); index++) {
        self->fields.items[index] = read_field(self, self->fields.items[index], &fields[index]);
    }
    const ges_key *names = index_names(self, self->fields.items, &self->fields, "This field appears twice.");
    ges_constructor *constructors = GES_ARENA_NEW(&self->arena, ges_constructor, self->constructors.count);
    ges_text *ids = GES_ARENA_NEW(&self->arena, ges_text, self->constructors.count);
    for (size_t index = 0; index < self->constructors.count && going(self); index++) {
        ids[index] = read_constructor(self, self->constructors.items[index], fields, names, &constructors[index]);
    }
    (void)index_names(self, ids, &self->constructors, "This constructor appears twice.");
    ges_text name = self->type_names.items[self->type_count];
    ges_type_definition definition = {.struct_size = sizeof definition,
                                      .name = ges_arena_text(&self->arena, name.data, name.length),
                                      .fields = fields,
                                      .field_count = self->fields.count,
                                      .constructors = constructors,
                                      .constructor_count = self->constructors.count};
    if (going(self) && GES_ARENA_RESERVE(&self->arena, self->types, self->type_capacity, self->type_count + 1)) {
        ges_type *type;
        self->status = ges_type_create(&definition, &self->arena.allocator, &type);
        self->types[self->type_count++] = type;
    }
    self->in_type = false;
    self->fields.count = 0;
    self->constructors.count = 0;
}

static void read_header(catalog_reader *self, ges_text word, ges_text version) {
    self->version = ges_text_is(version, "1") ? 1 : 2;
    bool is_number = version.length != 0;
    for (size_t index = 0; index < version.length; index++) {
        is_number &= ges_is_digit(version.data[index]);
    }
    if (require(self, ges_text_is(word, "ges-catalog") && is_number, word, "A catalog starts with 'ges-catalog 2'.") &&
        !require(self, self->version == 1 || ges_text_is(version, "2"), version,
                 "This release reads only versions 1 and 2 of the catalog format.")) {
        self->code = GES_CODE_CATALOG_UNSUPPORTED_VERSION;
    }
}

/// Notes a line's declaration. A field's names its type too, and is free of flaws.
static void declare(catalog_reader *self, ges_declaration_kind kind, ges_text rest) {
    ges_text word = ges_text_from(ges_declaration_word(kind));
    ges_text owner = kind == GES_DECLARATION_FIELD ? self->type_names.items[self->type_count] : GES_LITERAL("");
    const ges_text parts[] = {word, GES_LITERAL(" "), owner, {".", owner.length != 0}, rest};
    char *text = GES_ARENA_NEW(&self->arena, char, word.length + owner.length + rest.length + sizeof " .");
    size_t count = self->declared_names.count;
    if (!going(self) || !GES_ARENA_RESERVE(&self->arena, self->declarations, self->declaration_capacity, count + 1)) {
        return;
    }
    char *out = text;
    for (size_t index = 0; index < GES_COUNT_OF(parts); index++) {
        out = ges_copy_text(out, parts[index]);
    }
    ges_declaration *declaration = &self->declarations[count];
    *declaration = (ges_declaration){.struct_size = sizeof *declaration,
                                     .kind = kind,
                                     .text = text,
                                     .line = self->line,
                                     .column = 1 + (uint32_t)(rest.data - self->line_start)};
    ges_flaw flaw = {NULL, rest};
    ges_text spelling = kind == GES_DECLARATION_FIELD ? ges_text_from(text + word.length) : rest;
    bool parsed = ges_parse_declaration(&self->arena, spelling, declaration, &flaw);
    if (require(self, parsed, kind == GES_DECLARATION_FIELD ? rest : flaw.culprit, flaw.message) &&
        require(self, self->version >= 2 || !ges_needs_version_2(declaration), rest,
                "This line needs 'ges-catalog 2' at the start of the catalog.")) {
        add_piece(self, &self->declared_names, rest);
    }
}

static void read_member(catalog_reader *self, ges_text word, ges_text rest) {
    bool is_field = ges_text_is(word, "field");
    if (require(self, self->in_type, word, "Fields and constructors belong below a 'type' line.") && is_field) {
        ges_field field;
        ges_text name = read_field(self, rest, &field);
        if (require(self, field.type != NULL, name, "Expected ':' and a type after the field's name.") &&
            count_copied_name(self, self->type_names.items[self->type_count].length, name)) {
            declare(self, GES_DECLARATION_FIELD, rest);
        }
    }
    add_piece(self, is_field ? &self->fields : &self->constructors, rest);
}

static void read_line(catalog_reader *self, ges_text rest) {
    ges_text word = ges_take_word(&rest);
    if (self->version == 0) {
        read_header(self, word, rest);
        return;
    }
    if (ges_text_is(word, "field") || ges_text_is(word, "constructor")) {
        read_member(self, word, rest);
        return;
    }
    finish_type(self);
    if (ges_text_is(word, "type")) {
        ges_text name;
        (void)require(self, ges_normalize_type_name(rest, &name), rest, "Expected a type name such as 'Unit'.");
        add_piece(self, &self->type_names, name);
        declare(self, GES_DECLARATION_TYPE, name);
        self->in_type = true;
    } else if (ges_text_is(word, "extension") && ges_text_is(rest, "*")) {
        self->open_extensions = true;
    } else {
        ges_declaration_kind kind = GES_DECLARATION_EXTENSION;
        while (kind <= GES_DECLARATION_COMMAND && !ges_text_is(word, ges_declaration_word(kind))) {
            kind++;
        }
        if (require(self, kind <= GES_DECLARATION_COMMAND, word,
                    "Expected 'type', 'field', 'constructor', 'extension', 'event' or 'command'.")) {
            declare(self, kind, rest);
        }
    }
}

/// Takes a line and its LF, CRLF or CR.
static ges_text take_line(ges_text *rest) {
    ges_text line = {rest->data, 0};
    while (line.length < rest->length && line.data[line.length] != '\n' && line.data[line.length] != '\r') {
        line.length++;
    }
    size_t taken = line.length + (line.length < rest->length);
    taken += taken < rest->length && line.data[taken - 1] == '\r' && line.data[taken] == '\n';
    *rest = (ges_text){line.data + taken, rest->length - taken};
    return line;
}

static ges_text without_comment(ges_text line) {
    for (size_t index = 1; index < line.length; index++) {
        if (line.data[index - 1] == '/' && line.data[index] == '/') {
            line.length = index - 1;
        }
    }
    return ges_text_trim(line);
}

static void read_lines(catalog_reader *self) {
    ges_text rest = self->text;
    ges_text start = {rest.data, 0};
    if (!require(self, rest.length <= LARGEST_CATALOG_BYTES, start, "A catalog may be at most 16 MiB long.") ||
        !require(self, !ges_looks_like_utf16(rest.data, rest.length), start,
                 "The catalog is UTF-16; save it as UTF-8.")) {
        return;
    }
    size_t valid = ges_utf8_valid_length(rest.data, rest.length);
    (void)require(self, valid == rest.length, (ges_text){rest.data + valid, 0},
                  "This byte is not valid UTF-8; save the catalog as UTF-8.");
    while (rest.length != 0 && going(self)) {
        self->line++;
        self->line_start = rest.data;
        ges_text line = without_comment(take_line(&rest));
        if (line.length != 0) {
            read_line(self, line);
        }
    }
    if (self->version == 0) {
        read_header(self, start, start);
    }
    finish_type(self);
}

static void refuse_repeats(catalog_reader *self, ges_declaration_kind kind, const char *message) {
    pieces places = {NULL, 0, 0};
    pieces signatures = {NULL, 0, 0};
    for (size_t index = 0; index < self->declared_names.count; index++) {
        if (self->declarations[index].kind == kind) {
            add_piece(self, &places, self->declared_names.items[index]);
            add_piece(self, &signatures, ges_text_from(self->declarations[index].signature));
        }
    }
    (void)index_names(self, signatures.items, &places, message);
}

static void make_catalog(catalog_reader *self, ges_catalog **catalog) {
    refuse_repeats(self, GES_DECLARATION_TYPE, "This type appears twice.");
    refuse_repeats(self, GES_DECLARATION_EXTENSION, "This extension appears twice.");
    refuse_repeats(self, GES_DECLARATION_EVENT, "This event appears twice.");
    refuse_repeats(self, GES_DECLARATION_COMMAND, "This command appears twice.");
    ges_extension *extensions = GES_ARENA_NEW(&self->arena, ges_extension, self->declared_names.count);
    size_t count = 0;
    for (size_t index = 0; index < self->declared_names.count && going(self); index++) {
        if (self->declarations[index].kind == GES_DECLARATION_EXTENSION) {
            extensions[count++] =
                (ges_extension){.struct_size = sizeof *extensions, .signature = self->declarations[index].signature};
        }
    }
    const ges_catalog_definition definition = {.struct_size = sizeof definition,
                                               .types = self->types,
                                               .type_count = self->type_count,
                                               .extensions = extensions,
                                               .extension_count = count,
                                               .open_extensions = self->open_extensions,
                                               .declarations = self->declarations,
                                               .declaration_count = self->declared_names.count};
    if (going(self)) {
        self->status = ges_catalog_create(&definition, &self->arena.allocator, catalog);
    }
}

static ges_status report(const catalog_reader *self, const char *text, const char *source_name,
                         ges_diagnostic **error) {
    ges_location location = ges_location_draft();
    ges_text rest = self->text;
    ges_text line;
    do {
        line = take_line(&rest);
        location.line++;
    } while (rest.length != 0 && rest.data <= self->culprit.data);
    location.source_name = source_name;
    location.end_line = location.line;
    location.column = 1 + (uint32_t)ges_utf8_count(line.data, (size_t)(self->culprit.data - line.data));
    location.end_column = location.column + (uint32_t)ges_utf8_count(self->culprit.data, self->culprit.length);
    location.line_text = line;
    ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_DECODE, self->code, self->message);
    draft.location = &location;
    draft.byte_offset = self->culprit.data - text;
    return ges_report(&self->arena.allocator, error, &draft, GES_ERROR_FORMAT);
}

ges_status ges_catalog_read(const char *text, size_t length, const char *source_name, const ges_allocator *allocator,
                            ges_catalog **catalog, ges_diagnostic **error) {
    catalog_reader self = {.code = GES_CODE_CATALOG_INVALID};
    GES_CLEAR(catalog);
    GES_CLEAR(error);
    if (catalog == NULL || !ges_is_array(text, length) || !ges_allocator_resolve(allocator, &self.arena.allocator)) {
        return GES_ERROR_ARGUMENT;
    }
    text = text != NULL ? text : "";
    size_t mark = ges_utf8_bom_length(text, length);
    self.text = (ges_text){text + mark, length - mark};
    read_lines(&self);
    make_catalog(&self, catalog);
    ges_status status = self.status;
    if (status == GES_ERROR_FORMAT) {
        status = report(&self, text, source_name, error);
    } else if (self.arena.failed) {
        status = GES_ERROR_MEMORY;
    }
    for (size_t index = 0; index < self.type_count; index++) {
        ges_type_release((ges_type *)self.types[index]);
    }
    ges_arena_release(&self.arena);
    return status;
}
