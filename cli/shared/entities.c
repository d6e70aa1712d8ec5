// The values of an engine that is not there.
#include "shared/entities.h"

#include <stdlib.h>
#include <string.h>

#include "shared/report.h"

typedef struct ges_cli_entity {
    const ges_type *type;
    ges_value *fields;
} entity;

static size_t field_count(const ges_type *type) {
    return ges_type_describe(type)->field_count;
}

/// The index of a field, or the number of fields.
static size_t find_field(const ges_type *type, ges_text name) {
    size_t index = 0;
    while (index < field_count(type) && (strlen(ges_type_describe(type)->fields[index].name) != name.length ||
                                         strcmp(ges_type_describe(type)->fields[index].name, name.data) != 0)) {
        index++;
    }
    return index;
}

/// Has one more than the type's fields, since a value that stores them needs an item.
static ges_value *new_fields(const ges_type *type) {
    return ges_cli_zeroed(field_count(type) + 1, sizeof(ges_value));
}

static void free_fields(const ges_type *type, ges_value *fields) {
    for (size_t i = 0; i < field_count(type); i++) {
        ges_value_release(fields[i]);
    }
    free(fields);
}

static ges_status set_field(ges_value *field, ges_value value) {
    ges_value_release(*field);
    return ges_value_keep(NULL, value, field);
}

static ges_status set_fields(ges_call *call, const ges_type *type, ges_value *fields, ges_value map) {
    const char *name = ges_type_describe(type)->name;
    if (ges_value_kind(map) != GES_KIND_MAP && ges_value_kind(map) != GES_KIND_RECORD) {
        return ges_cli_fail_call(call, GES_CLI_CODE_STAND_IN, "The fields of a ':%s' must be given as a map.", name);
    }
    ges_status status = GES_OK;
    ges_text key;
    ges_value value;
    for (size_t i = 0; status == GES_OK && ges_value_key(map, i, &key) && ges_value_item(map, i, &value); i++) {
        size_t index = find_field(type, key);
        status = index < field_count(type)
                     ? set_field(&fields[index], value)
                     : ges_cli_fail_call(call, GES_CLI_CODE_STAND_IN, "':%s' has no field '%s'.", name, key.data);
    }
    return status;
}

/// Frees the fields, and answers with a value that stores them unless `status` is a failure.
static ges_status return_stored(ges_call *call, const ges_type *type, ges_value *fields, ges_status status) {
    ges_value value = ges_nothing();
    if (status == GES_OK) {
        size_t count = field_count(type) != 0 ? field_count(type) : 1;
        status = ges_make_stored_external(ges_call_heap(call), type, fields, count, &value);
    }
    status = status == GES_OK ? ges_call_return(call, value) : status;
    ges_value_release(value);
    free_fields(type, fields);
    return status;
}

static ges_status construct(ges_cli_entities *entities, size_t index, ges_call *call, const ges_value *arguments,
                            size_t count) {
    const ges_type *type = ges_call_type(call);
    const ges_field *parameters = ges_type_describe(type)->constructors[index].parameters;
    ges_value *fields = new_fields(type);
    ges_status status =
        entities->construct(entities->user, call, ges_type_constructor_id(type, index), arguments, count);
    for (size_t i = 0; i < count && status == GES_OK; i++) {
        status = set_field(&fields[find_field(type, ges_text_from(parameters[i].name))], arguments[i]);
    }
    if (status == GES_OK && ges_value_kind(ges_call_result(call)) != GES_KIND_NOTHING) {
        status = set_fields(call, type, fields, ges_call_result(call));
    }
    return return_stored(call, type, fields, status);
}

// A constructor's callback is not told which one it is, so each place among a type's has its own.
#define PLACES(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DEFINE_CONSTRUCTOR(index)                                                                               \
    static ges_status construct_##index(void *user, ges_call *call, const ges_value *arguments, size_t count) { \
        return construct(user, index, call, arguments, count);                                                  \
    }
#define NAME_CONSTRUCTOR(index) construct_##index,
PLACES(DEFINE_CONSTRUCTOR)
static const ges_function_fn constructors_by_place[] = {PLACES(NAME_CONSTRUCTOR)};

static ges_status get_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    return ges_call_return(call, ((const ges_cli_entities *)user)->items[payload].fields[field]);
}

ges_status ges_cli_entity_type(ges_cli_entities *entities, const ges_type *described, ges_type **type) {
    ges_type_definition definition = *ges_type_describe(described);
    ges_constructor *constructors = ges_cli_zeroed(definition.constructor_count, sizeof *constructors);
    for (size_t i = 0; i < definition.constructor_count; i++) {
        constructors[i] = definition.constructors[i];
        constructors[i].construct = i < GES_CLI_COUNT(constructors_by_place) ? constructors_by_place[i] : NULL;
    }
    definition.constructors = constructors;
    definition.user = entities;
    definition.get_field = definition.constructor_count == 0 ? get_field : NULL;
    ges_status status = ges_type_create(&definition, NULL, type);
    free(constructors);
    return status;
}

static ges_status find_type(const ges_cli_entities *entities, ges_call *call, ges_value name, const ges_type **type) {
    const char *text = ges_value_kind(name) == GES_KIND_TEXT ? ges_value_text(name).data : "";
    *type = ges_catalog_find_type(entities->catalog, text);
    if (*type == NULL || ges_type_describe(*type)->user != entities) {
        return ges_cli_fail_call(call, GES_CLI_CODE_STAND_IN, "The catalog has no type with the name '%s'.", text);
    }
    return GES_OK;
}

static ges_status call_create(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    ges_cli_entities *entities = user;
    const ges_type *type;
    ges_status status = find_type(entities, call, arguments[0], &type);
    if (status != GES_OK) {
        return status;
    }
    ges_value *fields = new_fields(type);
    status = set_fields(call, type, fields, arguments[1]);
    if (status != GES_OK || ges_type_describe(type)->get_field == NULL) {
        return return_stored(call, type, fields, status);
    }
    if ((entities->count & (entities->count - 1)) == 0) {
        entities->items = ges_cli_resize(entities->items, entities->count * 2 + 1, sizeof(entity));
    }
    entities->items[entities->count] = (entity){type, fields};
    return ges_call_return_external(call, type, entities->count++);
}

static ges_status call_change(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    const ges_cli_entities *entities = user;
    const ges_type *type = ges_value_type(arguments[0]);
    if (type == NULL || ges_type_describe(type)->get_field != get_field) {
        return ges_cli_fail_call(call, GES_CLI_CODE_STAND_IN,
                                 "Only a value of a catalog's type without constructors can change.");
    }
    ges_status status = set_fields(call, type, entities->items[ges_value_payload(arguments[0])].fields, arguments[1]);
    return status == GES_OK ? ges_call_return(call, arguments[0]) : status;
}

static ges_status call_all(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    const ges_cli_entities *entities = user;
    const ges_type *type;
    ges_status status = find_type(entities, call, arguments[0], &type);
    status = status == GES_OK ? ges_call_charge(call, entities->count) : status;
    if (status != GES_OK) {
        return status;
    }
    ges_value *handles = ges_cli_zeroed(entities->count, sizeof *handles);
    size_t found = 0;
    for (size_t i = 0; i < entities->count; i++) {
        if (entities->items[i].type == type) {
            handles[found++] = ges_external(type, i);
        }
    }
    ges_value list;
    status = ges_make_list(ges_call_heap(call), handles, found, &list);
    status = status == GES_OK ? ges_call_return(call, list) : status;
    ges_value_release(list);
    free(handles);
    return status;
}

void ges_cli_entity_functions(ges_cli_entities *entities, ges_extension functions[GES_CLI_ENTITY_FUNCTIONS]) {
    functions[0] = (ges_extension){sizeof *functions, "standIn.create(_, _)", call_create, entities, NULL};
    functions[1] = (ges_extension){sizeof *functions, "standIn.change(_, _)", call_change, entities, NULL};
    functions[2] = (ges_extension){sizeof *functions, "standIn.all(_)", call_all, entities, NULL};
}

void ges_cli_entities_release(ges_cli_entities *entities) {
    for (size_t i = 0; i < entities->count; i++) {
        free_fields(entities->items[i].type, entities->items[i].fields);
    }
    free(entities->items);
}
