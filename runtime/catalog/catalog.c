// A table of external types and extension functions.
#include "base/atomic.h"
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
};

static char *append(char *out, ges_text text) {
    memcpy(out, text.data, text.length);
    return out + text.length;
}

ges_status ges_canonical_extension(ges_arena *arena, ges_text spelling, const char **signature) {
    ges_text name;
    ges_text labels;
    bool has_labels = ges_split_parentheses(spelling, &name, &labels);
    if (!has_labels) {
        name = ges_text_trim(spelling);
    }
    ges_text function = name;
    ges_text space = ges_text_take(&function, '.');
    if (!ges_is_lower_name(space) || !ges_is_lower_name(function) ||
        space.length + 1 + function.length != name.length) {
        return GES_ERROR_NAME;
    }
    char *out = GES_ARENA_NEW(arena, char, spelling.length + 1);
    if (out == NULL) {
        return GES_ERROR_MEMORY;
    }
    *signature = out;
    out = append(out, name);
    if (has_labels) {
        *out++ = '(';
        while (labels.data != NULL) {
            ges_text label;
            if (!ges_take_label(&labels, &label)) {
                return GES_ERROR_NAME;
            }
            out = append(append(out, label), ges_text_from(labels.data != NULL ? "," : ""));
        }
        *out = ')';
    }
    return GES_OK;
}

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

static ges_status copy_extensions(ges_catalog *catalog, const ges_extension *given, size_t count) {
    ges_extension *extensions = GES_ARENA_NEW(&catalog->arena, ges_extension, count);
    ges_status status = extensions != NULL ? GES_OK : GES_ERROR_MEMORY;
    for (size_t index = 0; status == GES_OK && index < count; index++) {
        ges_extension *extension = &extensions[index];
        *extension = *GES_ELEMENT(ges_extension, given, index);
        extension->struct_size = sizeof *extension;
        status =
            extension->signature != NULL
                ? ges_canonical_extension(&catalog->arena, ges_text_from(extension->signature), &extension->signature)
                : GES_ERROR_ARGUMENT;
    }
    if (status == GES_OK) {
        catalog->definition.extensions = extensions;
        catalog->signatures = ges_index_names(&catalog->arena, count != 0 ? &extensions->signature : NULL,
                                              sizeof *extensions, count, &status);
    }
    return status;
}

ges_status ges_catalog_create(const ges_catalog_definition *definition, const ges_allocator *allocator,
                              ges_catalog **catalog) {
    ges_arena arena = {.failed = false};
    if (catalog != NULL) {
        *catalog = NULL;
    }
    if (catalog == NULL || !GES_IS_WHOLE(definition) || !ges_is_array(definition->types, definition->type_count) ||
        (definition->extension_count != 0 && !GES_IS_WHOLE(definition->extensions)) ||
        !ges_allocator_resolve(allocator, &arena.allocator)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_catalog *made = GES_ARENA_NEW(&arena, ges_catalog, 1);
    if (made == NULL) {
        return GES_ERROR_MEMORY;
    }
    *made = (ges_catalog){.references = 1, .arena = arena, .definition = *definition};
    made->definition.struct_size = sizeof made->definition;
    ges_status status = copy_types(made, definition->types, definition->type_count);
    if (status == GES_OK) {
        status = copy_extensions(made, definition->extensions, definition->extension_count);
    }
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

const ges_catalog *ges_catalog_retain(const ges_catalog *catalog) {
    if (catalog != NULL) {
        GES_ASSERT(ges_atomic_load(&catalog->references) != 0);
        ges_atomic_retain(&((ges_catalog *)catalog)->references);
    }
    return catalog;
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
