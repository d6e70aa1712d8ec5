// A table of external types, extension functions and declarations.
#include "base/atomic.h"
#include "catalog/declaration.h"
#include "value/boundary.h"
#include "value/external.h"
#include "value/keys.h"
#include "value/spelling.h"

struct ges_catalog {
    uint32_t references; ///< Atomic.
    ges_arena arena;     ///< Holds all of it.
    ges_catalog_definition definition;
    const ges_key *type_names;
    const ges_key *signatures;
    struct {
        const ges_key *signatures; ///< Their indexes are into all the declarations.
        size_t count;
    } declared[GES_DECLARATION_COMMAND + 1];
};

static ges_status copy_types(ges_catalog *catalog, const ges_type *const *given, size_t count) {
    const ges_type **types = GES_ARENA_NEW(&catalog->arena, const ges_type *, count);
    const char **names = GES_ARENA_NEW(&catalog->arena, const char *, count);
    if (types == NULL || names == NULL) {
        return GES_ERROR_MEMORY;
    }
    for (size_t index = 0; index < count; index++) {
        if (given[index] == NULL) {
            return GES_ERROR_ARGUMENT;
        }
        types[index] = given[index];
        names[index] = given[index]->definition.name;
    }
    ges_status status;
    catalog->definition.types = types;
    catalog->type_names = ges_index_names(&catalog->arena, names, sizeof *names, count, &status);
    return status;
}

static ges_status parse(ges_catalog *catalog, ges_text rest, ges_declaration *declaration) {
    ges_flaw flaw;
    bool parsed = ges_parse_declaration(&catalog->arena, rest, declaration, &flaw);
    return parsed ? GES_OK : catalog->arena.failed ? GES_ERROR_MEMORY : GES_ERROR_NAME;
}

static ges_status copy_declaration(ges_catalog *catalog, const ges_declaration *given, ges_declaration *copy) {
    if (given->text == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    *copy = (ges_declaration){.struct_size = sizeof *copy,
                              .text = ges_arena_text(&catalog->arena, given->text, strlen(given->text)),
                              .line = given->line,
                              .column = given->column};
    ges_text rest = ges_text_trim(ges_text_from(given->text));
    ges_text word = ges_take_word(&rest);
    for (copy->kind = GES_DECLARATION_TYPE; copy->kind <= GES_DECLARATION_COMMAND; copy->kind++) {
        if (ges_text_is(word, ges_declaration_word(copy->kind))) {
            return parse(catalog, rest, copy);
        }
    }
    return GES_ERROR_NAME;
}

/// Makes the signature canonical, and a declaration of any types in it.
static ges_status copy_signature(ges_catalog *catalog, const char **signature, ges_declaration *declarations) {
    static const char word[] = "extension ";
    ges_text spelling = ges_text_from(*signature);
    ges_declaration declaration = {.struct_size = sizeof declaration, .kind = GES_DECLARATION_EXTENSION};
    ges_status status = *signature != NULL ? parse(catalog, spelling, &declaration) : GES_ERROR_ARGUMENT;
    *signature = declaration.signature;
    if (status != GES_OK || !ges_needs_version_2(&declaration)) {
        return status;
    }
    char *text = GES_ARENA_NEW(&catalog->arena, char, sizeof word + spelling.length);
    if (text == NULL) {
        return GES_ERROR_MEMORY;
    }
    (void)ges_copy_text(ges_copy_text(text, GES_LITERAL(word)), spelling);
    declaration.text = text;
    declarations[catalog->definition.declaration_count++] = declaration;
    return GES_OK;
}

static ges_status copy_extensions(ges_catalog *catalog, const ges_extension *given, size_t count,
                                  ges_declaration *declarations) {
    ges_extension *extensions = GES_ARENA_NEW(&catalog->arena, ges_extension, count);
    ges_status status = extensions != NULL ? GES_OK : GES_ERROR_MEMORY;
    for (size_t index = 0; status == GES_OK && index < count; index++) {
        ges_extension *extension = &extensions[index];
        *extension = *GES_ELEMENT(ges_extension, given, index);
        extension->struct_size = sizeof *extension;
        status = copy_signature(catalog, &extension->signature, declarations);
    }
    if (status == GES_OK) {
        catalog->definition.extensions = extensions;
        catalog->signatures = ges_index_names(&catalog->arena, count != 0 ? &extensions->signature : NULL,
                                              sizeof *extensions, count, &status);
    }
    return status;
}

static bool has_subject(const ges_catalog *catalog, const ges_declaration *declaration) {
    ges_text rest = ges_text_from(declaration->signature);
    if (declaration->kind >= GES_DECLARATION_EXTENSION) {
        return declaration->kind != GES_DECLARATION_EXTENSION ||
               ges_keys_find(catalog->signatures, catalog->definition.extension_count, rest) != NULL;
    }
    const ges_key *key = ges_keys_find(catalog->type_names, catalog->definition.type_count, ges_text_take(&rest, '.'));
    if (key == NULL || declaration->kind == GES_DECLARATION_TYPE) {
        return key != NULL;
    }
    // It may only add to what the field itself says.
    const ges_type *type = catalog->definition.types[key->index];
    const ges_declared_part *part = declaration->result;
    int32_t index = ges_type_find_field(type, rest);
    const ges_field *field = index >= 0 ? &type->definition.fields[index] : NULL;
    return field != NULL && strcmp(field->type, part->list_depth != 0 ? "List" : part->type) == 0 &&
           (part->list_depth != 0 || field->unit == part->unit);
}

static ges_status index_declarations(ges_catalog *catalog, ges_declaration_kind kind) {
    const ges_catalog_definition *definition = &catalog->definition;
    ges_key *keys = GES_ARENA_NEW(&catalog->arena, ges_key, 2 * definition->declaration_count);
    size_t count = 0;
    if (keys == NULL) {
        return GES_ERROR_MEMORY;
    }
    for (size_t index = 0; index < definition->declaration_count; index++) {
        const ges_declaration *declaration = &definition->declarations[index];
        if (declaration->kind == kind) {
            if (!has_subject(catalog, declaration)) {
                return GES_ERROR_ARGUMENT;
            }
            keys[count++] = ges_key_from(ges_text_from(declaration->signature), index);
        }
    }
    ges_keys_sort(keys, count);
    catalog->declared[kind].signatures = keys;
    catalog->declared[kind].count = count;
    return ges_keys_repeated(keys, count) == NULL ? GES_OK : GES_ERROR_DUPLICATE;
}

static ges_status copy_tables(ges_catalog *catalog, const ges_catalog_definition *given) {
    ges_declaration *declarations =
        GES_ARENA_NEW(&catalog->arena, ges_declaration, given->declaration_count + given->extension_count);
    catalog->definition.declarations = declarations;
    ges_status status = declarations != NULL ? copy_types(catalog, given->types, given->type_count) : GES_ERROR_MEMORY;
    for (size_t index = 0; status == GES_OK && index < given->declaration_count; index++) {
        status =
            copy_declaration(catalog, GES_ELEMENT(ges_declaration, given->declarations, index), &declarations[index]);
    }
    if (status == GES_OK) {
        status = copy_extensions(catalog, given->extensions, given->extension_count, declarations);
    }
    for (ges_declaration_kind kind = GES_DECLARATION_TYPE; status == GES_OK && kind <= GES_DECLARATION_COMMAND;
         kind++) {
        status = index_declarations(catalog, kind);
    }
    return status;
}

ges_status ges_catalog_create(const ges_catalog_definition *definition, const ges_allocator *allocator,
                              ges_catalog **catalog) {
    ges_arena arena = {.failed = false};
    GES_CLEAR(catalog);
    if (catalog == NULL || definition == NULL ||
        definition->struct_size < offsetof(ges_catalog_definition, declarations)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_catalog_definition given = {0};
    memcpy(&given, definition,
           GES_IS_WHOLE(definition) ? sizeof given : offsetof(ges_catalog_definition, declarations));
    if (!ges_is_array(given.types, given.type_count) ||
        (given.extension_count != 0 && !GES_IS_WHOLE(given.extensions)) ||
        (given.declaration_count != 0 && !GES_IS_WHOLE(given.declarations)) ||
        !ges_allocator_resolve(allocator, &arena.allocator)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_catalog *made = GES_ARENA_NEW(&arena, ges_catalog, 1);
    if (made == NULL) {
        return GES_ERROR_MEMORY;
    }
    *made = (ges_catalog){.references = 1, .arena = arena, .definition = given};
    made->definition.struct_size = sizeof made->definition;
    ges_status status = copy_tables(made, &given);
    if (status != GES_OK) {
        ges_arena_release(&made->arena);
        return status;
    }
    // Only now, so that a failure has nothing to undo but the arena.
    for (size_t index = 0; index < definition->type_count; index++) {
        (void)ges_type_retain(definition->types[index]);
    }
    *catalog = made;
    return GES_OK;
}

ges_catalog *ges_catalog_keep(const ges_catalog *catalog) {
    if (catalog != NULL) {
        GES_ASSERT(ges_atomic_load(&catalog->references) != 0);
        ges_atomic_retain(&((ges_catalog *)catalog)->references);
    }
    return (ges_catalog *)catalog;
}

void ges_catalog_release(ges_catalog *catalog) {
    if (catalog == NULL || !ges_atomic_release(&catalog->references)) {
        return;
    }
    for (size_t index = 0; index < catalog->definition.extension_count; index++) {
        const ges_extension *extension = &catalog->definition.extensions[index];
        if (extension->destroy != NULL) {
            extension->destroy(extension->user);
        }
    }
    for (size_t index = 0; index < catalog->definition.type_count; index++) {
        ges_type_release((ges_type *)catalog->definition.types[index]);
    }
    ges_arena_release(&catalog->arena);
}

const ges_catalog_definition *ges_catalog_describe(const ges_catalog *catalog) {
    return catalog != NULL ? &catalog->definition : NULL;
}

const ges_type *ges_catalog_find_type(const ges_catalog *catalog, const char *name) {
    ges_text bare;
    if (catalog == NULL || !ges_normalize_type_name(ges_text_from(name), &bare)) {
        return NULL;
    }
    const ges_key *key = ges_keys_find(catalog->type_names, catalog->definition.type_count, bare);
    return key != NULL ? catalog->definition.types[key->index] : NULL;
}

const ges_extension *ges_catalog_find_extension(const ges_catalog *catalog, const char *signature) {
    if (catalog == NULL) {
        return NULL;
    }
    size_t count = catalog->definition.extension_count;
    ges_text text = ges_text_from(signature);
    const ges_key *key = ges_keys_find(catalog->signatures, count, text);
    // An extension that was given without labels takes any.
    if (key == NULL) {
        key = ges_keys_find(catalog->signatures, count, ges_text_take(&text, '('));
    }
    return key != NULL ? &catalog->definition.extensions[key->index] : NULL;
}

const ges_declaration *ges_find_declaration(const ges_catalog *catalog, ges_declaration_kind kind, ges_text signature) {
    const ges_key *key = ges_keys_find(catalog->declared[kind].signatures, catalog->declared[kind].count, signature);
    return key != NULL ? &catalog->definition.declarations[key->index] : NULL;
}
