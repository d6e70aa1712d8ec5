#include "environment.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ges/geometry.h"
#include "wire.h"

// Extensions. A status that no ges_call_fail declared is an unexpected failure.

static double number_or_nan(ges_value value) {
    return ges_value_is_numeric(value) ? ges_value_number(value) : NAN;
}

static ges_status math_floor(ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    return ges_call_return(call, ges_number_in(floor(number_or_nan(arguments[0])), ges_value_unit(arguments[0])));
}

static ges_status math_max(ges_call *call, const ges_value *arguments, size_t count) {
    ges_value largest = count > 0 ? arguments[0] : ges_nothing();
    for (size_t i = 1; i < count; i++) {
        int32_t order = 0;
        if (ges_value_compare(arguments[i], largest, &order) && order > 0) {
            largest = arguments[i];
        }
    }
    return ges_call_return(call, largest);
}

static ges_status shortest_turn(ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    double turn = fmod(number_or_nan(arguments[1]) - number_or_nan(arguments[0]) + 540, 360) - 180;
    return ges_call_return(call, ges_number_in(turn, GES_UNIT_DEGREE));
}

static ges_status is_north(ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    double angle = fmod(fmod(number_or_nan(arguments[0]), 360) + 360, 360);
    return ges_call_return(call, ges_boolean(angle <= 45 || angle >= 315));
}

static ges_status vector_sum(ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    double xyz[3];
    if (ges_value_kind(arguments[0]) != GES_KIND_VECTOR || !ges_value_coordinates(arguments[0], xyz)) {
        return GES_OK;
    }
    return ges_call_return(call, ges_number_in(xyz[0] + xyz[1] + xyz[2], ges_value_unit(arguments[0])));
}

/// `test.echo(_)` and `test.truth()`.
static ges_status echo_or_true(ges_call *call, const ges_value *arguments, size_t count) {
    return ges_call_return(call, count > 0 ? arguments[0] : ges_boolean(true));
}

static ges_status notify(ges_call *call, const ges_value *arguments, size_t count) {
    ges_signature *effect = NULL;
    ges_status status = ges_signature_parse(ges_call_heap(call), "Effect(value)", &effect);
    if (status == GES_OK) {
        status = ges_context_send(ges_call_context(call), effect, arguments, count, NULL);
    }
    ges_signature_release(effect);
    return status == GES_OK ? ges_call_return(call, arguments[0]) : status;
}

/// Passes a codec's error on as a declared fault.
static ges_status declare_codec_error(ges_call *call, ges_status status, ges_diagnostic *error) {
    if (status == GES_ERROR_FORMAT && error != NULL) {
        status = ges_call_fail(call, error->code, error->message);
    }
    ges_diagnostic_release(error);
    return status;
}

static ges_status to_json(ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    ges_buffer json = GES_INIT(ges_buffer);
    ges_diagnostic *error = NULL;
    ges_status status = ges_value_write_json(arguments[0], ges_buffer_write, &json, &error);
    if (status == GES_OK) {
        status = ges_call_return_text(call, json.data, json.length);
    }
    ges_buffer_release(&json);
    return declare_codec_error(call, status, error);
}

static ges_status from_json(ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    if (ges_value_kind(arguments[0]) != GES_KIND_TEXT) {
        return GES_OK;
    }
    ges_text json = ges_value_text(arguments[0]);
    ges_value value = ges_nothing();
    ges_diagnostic *error = NULL;
    ges_status status = ges_value_read_json(ges_call_heap(call), json.data, json.length, &value, &error);
    if (status == GES_OK) {
        status = ges_call_return(call, value);
    }
    ges_value_release(value);
    return declare_codec_error(call, status, error);
}

enum {
    ANY_COUNT = -1
};

typedef struct test_extension {
    const char *name;
    const char *function;
    const char *labels[2]; ///< NULL accepts any label.
    /// NULL for the ones that only fail.
    ges_status (*run)(ges_call *call, const ges_value *arguments, size_t count);
    int count;
    bool declares_fault;
    bool leaves_random_scope;
} test_extension;

static const test_extension test_extensions[] = {
    {"math", "floor", {"_"}, math_floor, 1, false, false},
    {"math", "max", {"_"}, math_max, ANY_COUNT, false, false},
    {"nav", "shortestTurn", {"from", "to"}, shortest_turn, 2, false, false},
    {"nav", "isNorth", {NULL}, is_north, 1, false, false},
    {"test", "vectorSum", {"_"}, vector_sum, 1, false, false},
    {"test", "echo", {"_"}, echo_or_true, 1, false, false},
    {"test", "truth", {NULL}, echo_or_true, 0, false, false},
    {"test", "notify", {"_"}, notify, 1, false, false},
    {"test", "toJson", {"_"}, to_json, 1, false, false},
    {"test", "fromJson", {"_"}, from_json, 1, false, false},
    {"test", "fail", {NULL}, NULL, 0, false, false},
    {"test", "declaredFault", {NULL}, NULL, 0, true, false},
    {"test", "failWithRandomScope", {NULL}, NULL, 0, false, true},
    {"test", "declaredFaultWithRandomScope", {NULL}, NULL, 0, true, true},
};

static ges_status call_extension(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    const test_extension *extension = user;
    if (extension->run != NULL) {
        return extension->run(call, arguments, count);
    }
    if (extension->leaves_random_scope) {
        ges_random *random = ges_context_random(ges_call_context(call));
        ges_random_push_seed(random, 7);
        ges_random_integer(random, 1, 100);
    }
    return extension->declares_fault ? ges_call_fail(call, "test.declaredFault", "The test asked for a fault.")
                                     : GES_ERROR_STATE;
}

static bool provides(const test_extension *extension, const ges_import *import) {
    if (strcmp(extension->name, import->name) != 0 || strcmp(extension->function, import->function) != 0 ||
        (extension->count != ANY_COUNT && (size_t)extension->count != import->label_count)) {
        return false;
    }
    for (size_t i = 0; i < import->label_count; i++) {
        const char *label = extension->labels[extension->count == ANY_COUNT ? 0 : i];
        if (label != NULL && strcmp(label, import->labels[i]) != 0) {
            return false;
        }
    }
    return true;
}

static bool find_extension(void *user, const ges_import *import, ges_extension *extension) {
    // The geometry functions stay, even where a host is not given the catalog.
    const ges_extension *listed = ges_catalog_find_extension(((const ges_environment *)user)->catalog, import->id);
    if (listed != NULL) {
        extension->call = listed->call;
        extension->user = listed->user;
        return true;
    }
    for (size_t i = 0; i < GES_COUNT_OF(test_extensions); i++) {
        if (provides(&test_extensions[i], import)) {
            extension->call = call_extension;
            extension->user = (void *)&test_extensions[i];
            return true;
        }
    }
    return false;
}

// External types. A payload points to one of these.

typedef struct test_object {
    ges_value arguments; ///< The constructor's, as a list.
    int64_t reads;
} test_object;

static test_object *object_of(uint64_t payload) {
    return (test_object *)(uintptr_t)payload;
}

static ges_value *stored_list(uint64_t payload) {
    return &object_of(payload)->arguments;
}

static ges_value stored(uint64_t payload, size_t index) {
    ges_value item = ges_nothing();
    ges_value_item(*stored_list(payload), index, &item);
    return item;
}

static void release_stored(void *user, uint64_t payload) {
    (void)user;
    ges_value_release(*stored_list(payload));
    free(object_of(payload));
}

/// Answers with an external value that takes over `list`.
static ges_status return_stored(ges_call *call, const ges_type *type, ges_value list, int64_t reads) {
    test_object *payload = malloc(sizeof *payload);
    if (payload == NULL) {
        ges_value_release(list);
        return GES_ERROR_MEMORY;
    }
    *payload = (test_object){list, reads};
    ges_status status = ges_call_return_external(call, type, (uintptr_t)payload);
    if (status != GES_OK) {
        release_stored(NULL, (uintptr_t)payload);
    }
    return status;
}

static ges_status construct(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    ges_value list;
    ges_status status = ges_make_list(ges_call_heap(call), arguments, count, &list);
    return status == GES_OK ? return_stored(call, ges_call_type(call), list, 0) : status;
}

static ges_status get_aim_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    if (field < ges_value_length(*stored_list(payload))) {
        return ges_call_return(call, stored(payload, field));
    }
    double sum = number_or_nan(stored(payload, 0)) + number_or_nan(stored(payload, 1));
    return ges_call_return(call, ges_number(trunc(sum + number_or_nan(stored(payload, 2)))));
}

static ges_status get_spatial_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    switch (field) {
    case 2: return ges_call_return_vector(call, 1, 2, 3, GES_UNIT_METER);
    case 3: return ges_call_return_point(call, 4, 5, 6, GES_UNIT_SECOND);
    default: return ges_call_return(call, stored(payload, field));
    }
}

static bool says(ges_value value, const char *word) {
    ges_text text = ges_value_text(value);
    return text.length == strlen(word) && memcmp(text.data, word, text.length) == 0;
}

static ges_status fail_probe(ges_call *call, bool declared, const char *symbol, ges_value context) {
    ges_fault fault = GES_INIT(ges_fault);
    fault.code = "test.callbackFault";
    fault.message = "The probe was asked to fail.";
    fault.symbol = symbol;
    fault.program_name = says(context, "program") || says(context, "both") ? "reported.program" : NULL;
    fault.handler_name = says(context, "handler") || says(context, "both") ? "Reported()" : NULL;
    return declared ? ges_call_fail_with(call, &fault) : GES_ERROR_STATE;
}

static ges_status construct_probe(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    ges_value failure = arguments[0];
    ges_value context = arguments[1];
    if (!says(context, "none") && !says(context, "program") && !says(context, "handler") && !says(context, "both")) {
        return GES_OK;
    }
    if (says(failure, "constructorUnexpected") || says(failure, "constructorDeclared")) {
        return fail_probe(call, says(failure, "constructorDeclared"), "CallbackProbe", context);
    }
    if (says(failure, "fieldUnexpected") || says(failure, "fieldDeclared")) {
        return construct(user, call, arguments, count);
    }
    return GES_OK;
}

static ges_status get_probe_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    if (field < ges_value_length(*stored_list(payload))) {
        return ges_call_return(call, stored(payload, field));
    }
    return fail_probe(call, says(stored(payload, 0), "fieldDeclared"), "CallbackProbe.value", stored(payload, 1));
}

static ges_status get_stored_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    return ges_call_return(call, stored(payload, field));
}

static ges_status get_read_probe_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    switch (field) {
    case 1: return ges_call_return(call, ges_integer(++object_of(payload)->reads));
    case 2: return ges_value_boolean(stored(payload, 0)) ? GES_ERROR_STATE : ges_call_return(call, ges_integer(0));
    default: return get_stored_field(user, call, payload, field);
    }
}

/// Each answer differs from the field's declared type on purpose.
static ges_status get_declared_probe_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    switch (field) {
    case 1: return ges_call_return(call, ges_integer(3));
    case 2: return ges_call_return_vector(call, 1, 2, 3, GES_UNIT_SECOND);
    case 3: return ges_call_return(call, ges_number(0.5));
    case 4: return ges_call_return_tag(call, "gun");
    case 5: return ges_call_return_text(call, "turret", strlen("turret"));
    case 6: return ges_call_return(call, ges_integer(1));
    default: return get_stored_field(user, call, payload, field);
    }
}

/// A type whose one constructor takes its first fields.
typedef struct test_type {
    const char *name;
    ges_field fields[7];
    size_t field_count;
    size_t parameter_count;
    ges_function_fn construct;
    ges_status (*get_field)(void *user, ges_call *call, uint64_t payload, size_t field);
} test_type;

#define FIELD(name, type, unit) \
    { sizeof(ges_field), name, type, GES_UNIT_##unit }

static const test_type test_types[] = {
    {"Aim",
     {FIELD("bearing", "Number", DEGREE), FIELD("range", "Number", METER), FIELD("steps", "Number", METER),
      FIELD("direction", "Vector", METER), FIELD("checksum", "Number", NONE)},
     5,
     4,
     construct,
     get_aim_field},
    {"CallbackProbe",
     {FIELD("failure", "Text", NONE), FIELD("context", "Text", NONE), FIELD("value", "Number", NONE)},
     3,
     2,
     construct_probe,
     get_probe_field},
    {"SpatialProbe",
     {FIELD("vector", "Vector", NONE), FIELD("point", "Point", NONE), FIELD("storedVector", "Vector", NONE),
      FIELD("storedPoint", "Point", NONE)},
     4,
     2,
     construct,
     get_spatial_field},
    {"ReadProbe",
     {FIELD("failOther", "Boolean", NONE), FIELD("count", "Number", NONE), FIELD("other", "Number", NONE)},
     3,
     1,
     construct,
     get_read_probe_field},
    {"OptionalProbe",
     {FIELD("mount", "Tag", NONE), FIELD("label", "Text", NONE), FIELD("armed", "Boolean", NONE),
      FIELD("share", "Percentage", NONE), FIELD("power", "Number", WATT), FIELD("stall", "Tag", NONE)},
     6,
     5,
     construct,
     get_stored_field},
    {"DeclaredProbe",
     {FIELD("name", "Text", NONE), FIELD("power", "Number", WATT), FIELD("heading", "Vector", METER),
      FIELD("ratio", "Percentage", NONE), FIELD("label", "Text", NONE), FIELD("kind", "Tag", NONE),
      FIELD("ready", "Boolean", NONE)},
     7,
     1,
     construct,
     get_declared_probe_field},
};

enum {
    FIRST_PROTOCOL_TYPES = 3
};

static const test_type mismatch_type = {"Mismatch",      {FIELD("value", "Number", NONE)}, 1, 1, construct,
                                        get_stored_field};

static ges_status create_type(const test_type *described, ges_type **type) {
    ges_constructor constructor = {sizeof constructor, described->fields, described->parameter_count,
                                   described->construct};
    ges_type_definition definition = GES_INIT(ges_type_definition);
    definition.name = described->name;
    definition.fields = described->fields;
    definition.field_count = described->field_count;
    definition.constructors = &constructor;
    definition.constructor_count = 1;
    definition.get_field = described->get_field;
    definition.release_payload = release_stored;
    return ges_type_create(&definition, NULL, type);
}

static const ges_type *find_mismatch(void *user, const ges_import *import, size_t *constructor) {
    (void)import;
    *constructor = 0;
    return ((const ges_environment *)user)->mismatch;
}

static ges_status encode_external(void *user, ges_value value, ges_write_fn write, void *write_user) {
    (void)user;
    const test_object *object = object_of(ges_value_payload(value));
    return write(write_user, &object->reads, sizeof object->reads)
               ? ges_value_write_json(object->arguments, write, write_user, NULL)
               : GES_ERROR_WRITE;
}

static ges_status decode_external(void *user, ges_call *call, const char *type_name, const void *bytes, size_t size) {
    const ges_environment *environment = user;
    ges_value list;
    int64_t reads = 0;
    memcpy(&reads, bytes, sizeof reads);
    ges_status status =
        ges_value_read_json(ges_call_heap(call), (const char *)bytes + sizeof reads, size - sizeof reads, &list, NULL);
    return status == GES_OK ? return_stored(call, ges_catalog_find_type(environment->catalog, type_name), list, reads)
                            : status;
}

ges_status ges_environment_open(ges_environment *environment, bool later) {
    *environment = (ges_environment){
        .extensions = {sizeof(ges_registry), environment, find_extension, NULL, NULL},
        .mismatched = {sizeof(ges_registry), environment, find_extension, find_mismatch, NULL},
        .codec = {sizeof(ges_external_codec), environment, encode_external, decode_external},
    };
    ges_type *types[GES_COUNT_OF(test_types)] = {NULL};
    ges_status status = create_type(&mismatch_type, &environment->mismatch);
    for (size_t i = 0; i < GES_COUNT_OF(types) && status == GES_OK; i++) {
        status = create_type(&test_types[i], &types[i]);
    }
    if (status == GES_OK) {
        ges_catalog_definition definition = GES_INIT(ges_catalog_definition);
        definition.types = (const ges_type *const *)types;
        definition.type_count = later ? GES_COUNT_OF(types) : FIRST_PROTOCOL_TYPES;
        definition.open_extensions = true;
        status = (later ? ges_geometry_catalog : ges_catalog_create)(&definition, NULL, &environment->catalog);
        ges_wire_use_catalog(environment->catalog);
    }
    for (size_t i = 0; i < GES_COUNT_OF(types); i++) {
        ges_type_release(types[i]);
    }
    return status;
}

void ges_environment_close(ges_environment *environment) {
    ges_catalog_release(environment->catalog);
    ges_type_release(environment->mismatch);
}
