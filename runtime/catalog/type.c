// Checking and copying the definition of an external type. All of a type lies in its own arena.
#include "base/hash.h"
#include "catalog/declaration.h"
#include "value/external.h"
#include "value/keys.h"
#include "value/spelling.h"

enum {
    TYPE_ALIGNMENT = 256
};

const ges_key *ges_index_names(ges_arena *arena, const char *const *names, size_t stride, size_t count,
                               ges_status *status) {
    ges_key *keys = ges_arena_array(arena, count, 2 * sizeof *keys);
    if (keys == NULL) {
        *status = GES_ERROR_MEMORY;
        return NULL;
    }
    for (size_t index = 0; index < count; index++) {
        const char *const *name = (const void *)((const char *)names + index * stride);
        keys[index] = ges_key_from(ges_text_from(*name), index);
    }
    ges_keys_sort(keys, count);
    *status = ges_keys_repeated(keys, count) == NULL ? GES_OK : GES_ERROR_DUPLICATE;
    return keys;
}

static ges_status copy_field(ges_type *type, const ges_field *given, ges_field *field, ges_conversion *conversion) {
    if (given->name == NULL || given->type == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_text owner = ges_text_from(type->definition.name);
    ges_text name = ges_text_trim(ges_text_from(given->name));
    ges_text type_name;
    if (!ges_is_lower_name(name) || !ges_normalize_type_name(ges_text_from(given->type), &type_name)) {
        return GES_ERROR_NAME;
    }
    *field = (ges_field){sizeof *field, ges_arena_text(&type->arena, name.data, name.length),
                         ges_arena_text(&type->arena, type_name.data, type_name.length), given->unit};
    char *symbol = GES_ARENA_NEW(&type->arena, char, owner.length + name.length + 2);
    if (field->name == NULL || field->type == NULL || symbol == NULL) {
        return GES_ERROR_MEMORY;
    }
    if (!ges_conversion_for(field, conversion)) {
        return GES_ERROR_ARGUMENT;
    }
    (void)ges_copy_text(ges_copy_text(ges_copy_text(symbol, owner), GES_LITERAL(".")), name);
    conversion->symbol = symbol;
    return GES_OK;
}

typedef struct field_table {
    const ges_field *fields;
    const ges_conversion *conversions;
    const ges_key *names;
} field_table;

static ges_status copy_fields(ges_type *type, const ges_field *given, size_t count, field_table *table) {
    if (count != 0 && !GES_IS_WHOLE(given)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_field *fields = GES_ARENA_NEW(&type->arena, ges_field, count);
    ges_conversion *conversions = GES_ARENA_NEW(&type->arena, ges_conversion, count);
    ges_status status = fields != NULL && conversions != NULL ? GES_OK : GES_ERROR_MEMORY;
    for (size_t index = 0; status == GES_OK && index < count; index++) {
        status = copy_field(type, GES_ELEMENT(ges_field, given, index), &fields[index], &conversions[index]);
    }
    if (status == GES_OK) {
        const ges_key *names =
            ges_index_names(&type->arena, count != 0 ? &fields->name : NULL, sizeof *fields, count, &status);
        *table = (field_table){fields, conversions, names};
    }
    return status;
}

static const char *constructor_id(ges_type *type, const ges_field *parameters, size_t count) {
    size_t size = strlen(type->definition.name) + sizeof "()";
    for (size_t index = 0; index < count; index++) {
        size += strlen(parameters[index].name) + 1;
    }
    char *id = GES_ARENA_NEW(&type->arena, char, size);
    if (id != NULL) {
        char *out = ges_copy_text(ges_copy_text(id, ges_text_from(type->definition.name)), GES_LITERAL("("));
        for (size_t index = 0; index < count; index++) {
            out = ges_copy_text(ges_copy_text(out, (ges_text){",", index != 0}), ges_text_from(parameters[index].name));
        }
        *out = ')';
    }
    return id;
}

static ges_status copy_constructors(ges_type *type, const ges_constructor *given, size_t count) {
    if (count != 0 && !GES_IS_WHOLE(given)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_constructor *constructors = GES_ARENA_NEW(&type->arena, ges_constructor, count);
    const ges_conversion **conversions = GES_ARENA_NEW(&type->arena, const ges_conversion *, count);
    const char **ids = GES_ARENA_NEW(&type->arena, const char *, count);
    if (constructors == NULL || conversions == NULL || ids == NULL) {
        return GES_ERROR_MEMORY;
    }
    ges_status status = GES_OK;
    for (size_t index = 0; index < count; index++) {
        const ges_constructor *source = GES_ELEMENT(ges_constructor, given, index);
        field_table parameters;
        status = copy_fields(type, source->parameters, source->parameter_count, &parameters);
        for (size_t parameter = 0; status == GES_OK && parameter < source->parameter_count; parameter++) {
            bool is_field = ges_type_find_field(type, ges_text_from(parameters.fields[parameter].name)) >= 0;
            status = is_field ? GES_OK : GES_ERROR_ARGUMENT;
        }
        if (status != GES_OK) {
            return status;
        }
        constructors[index] =
            (ges_constructor){sizeof *constructors, parameters.fields, source->parameter_count, source->construct};
        conversions[index] = parameters.conversions;
        ids[index] = constructor_id(type, parameters.fields, source->parameter_count);
        if (ids[index] == NULL) {
            return GES_ERROR_MEMORY;
        }
    }
    type->definition.constructors = constructors;
    type->parameter_conversions = conversions;
    type->constructor_ids = ids;
    (void)ges_index_names(&type->arena, ids, sizeof *ids, count, &status);
    return status;
}

static uint64_t hash_name(uint64_t hash, const char *name) {
    return ges_hash_word(hash, ges_hash_bytes(name, strlen(name)));
}

static ges_status fill_type(ges_type *type, const ges_type_definition *given, ges_text name) {
    ges_type_definition *definition = &type->definition;
    *definition = *given;
    definition->struct_size = sizeof *definition;
    definition->name = ges_arena_text(&type->arena, name.data, name.length);
    field_table table;
    ges_status status =
        definition->name != NULL ? copy_fields(type, given->fields, given->field_count, &table) : GES_ERROR_MEMORY;
    if (status != GES_OK) {
        return status;
    }
    definition->fields = table.fields;
    type->field_conversions = table.conversions;
    type->field_names = table.names;
    type->references = 1;
    type->serial = hash_name(0, definition->name);
    for (size_t index = 0; index < definition->field_count; index++) {
        const ges_field *field = &table.fields[index];
        type->serial =
            ges_hash_word(hash_name(hash_name(type->serial, field->name), field->type), (uint64_t)field->unit);
    }
    return copy_constructors(type, given->constructors, given->constructor_count);
}

ges_status ges_type_create(const ges_type_definition *definition, const ges_allocator *allocator, ges_type **type) {
    ges_arena arena = {.failed = false};
    GES_CLEAR(type);
    if (type == NULL || !GES_IS_WHOLE(definition) || definition->name == NULL ||
        !ges_allocator_resolve(allocator, &arena.allocator)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_text name;
    if (!ges_normalize_type_name(ges_text_from(definition->name), &name)) {
        return GES_ERROR_NAME;
    }
    char *memory = GES_ARENA_NEW(&arena, char, sizeof(ges_type) + TYPE_ALIGNMENT);
    if (memory == NULL) {
        return GES_ERROR_MEMORY;
    }
    ges_type *made = (ges_type *)(void *)(memory + (TYPE_ALIGNMENT - (uintptr_t)memory % TYPE_ALIGNMENT));
    made->arena = arena;
    ges_status status = fill_type(made, definition, name);
    if (status != GES_OK) {
        ges_arena_release(&made->arena);
        return status;
    }
    *type = made;
    return GES_OK;
}

const ges_type_definition *ges_type_describe(const ges_type *type) {
    return type != NULL ? &type->definition : NULL;
}

const char *ges_type_constructor_id(const ges_type *type, size_t index) {
    return type != NULL && index < type->definition.constructor_count ? type->constructor_ids[index] : NULL;
}

int32_t ges_type_find_field(const ges_type *type, ges_text name) {
    const ges_key *key = ges_keys_find(type->field_names, type->definition.field_count, name);
    return key != NULL ? (int32_t)key->index : -1;
}
