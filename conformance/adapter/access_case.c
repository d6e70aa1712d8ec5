// The `access` form of valueApi: the ways to read a value's members, and how many getters each runs.
#include <string.h>

#include "wire.h"

/// An external value whose getters count their calls. The payload points to it.
typedef struct access_probe {
    const char *name;
    const char *fields[3];
    ges_unit unit;
    int64_t reads;
} access_probe;

static const access_probe probes[] = {
    {"counting", {"x"}, GES_UNIT_NONE, 0},     {"typed", {"power"}, GES_UNIT_WATT, 0},
    {"failing", {"x"}, GES_UNIT_NONE, 0},      {"faulting", {"x"}, GES_UNIT_NONE, 0},
    {"ordered", {"z", "a"}, GES_UNIT_NONE, 0}, {"sparse", {"c", "b", "a"}, GES_UNIT_NONE, 0},
};

static ges_status get_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    access_probe *probe = (access_probe *)(uintptr_t)payload;
    probe->reads++;
    if (strcmp(probe->name, "counting") == 0) {
        return ges_call_return(call, ges_integer(probe->reads));
    }
    if (strcmp(probe->name, "typed") == 0) {
        return ges_call_return(call, ges_integer(3));
    }
    if (strcmp(probe->name, "sparse") == 0) {
        return field == 1 ? GES_OK : ges_call_return(call, ges_integer((int64_t)field + 1));
    }
    if (strcmp(probe->name, "failing") == 0) {
        return GES_ERROR_STATE;
    }
    const char *code = strcmp(probe->name, "faulting") == 0 ? "probe.fault" : field == 0 ? "probe.z" : "probe.a";
    return ges_call_fail(call, code, "The probe was asked to fail.");
}

static ges_status create_probe(const char *name, access_probe *probe, ges_type **type) {
    size_t index = 0;
    while (index < GES_COUNT_OF(probes) && strcmp(probes[index].name, name) != 0) {
        index++;
    }
    if (index == GES_COUNT_OF(probes)) {
        return GES_ERROR_NAME;
    }
    *probe = probes[index];
    ges_field fields[GES_COUNT_OF(probe->fields)];
    size_t count = 0;
    for (; count < GES_COUNT_OF(fields) && probe->fields[count] != NULL; count++) {
        fields[count] = (ges_field){sizeof(ges_field), probe->fields[count], "Number", probe->unit};
    }
    ges_type_definition definition = {sizeof definition, "AccessProbe", fields, count, .get_field = get_field};
    return ges_type_create(&definition, NULL, type);
}

/// An entry or a coordinate, which is borrowed. No getter runs.
static ges_value member_of(ges_value value, ges_text name) {
    double xyz[3];
    if (ges_value_coordinates(value, xyz) && name.length == 1 && name.data[0] >= 'x' && name.data[0] <= 'z') {
        return ges_number_in(xyz[name.data[0] - 'x'], ges_value_unit(value));
    }
    ges_value found;
    return ges_value_find(value, name, &found) ? found : ges_nothing();
}

/// The form of a getter's failure. Releases the diagnostic.
static json_t *failure_of(ges_case *test, ges_status status, ges_diagnostic *error) {
    json_t *form = error != NULL ? json_pack("{ss}", "failure", error->code) : NULL;
    ges_case_check(test, form != NULL ? GES_OK : status, "reading a value");
    ges_diagnostic_release(error);
    return form;
}

static bool has_entries(ges_value value) {
    return ges_value_kind(value) == GES_KIND_MAP || ges_value_kind(value) == GES_KIND_RECORD;
}

static json_t *entries_of(ges_case *test, ges_value value) {
    json_t *form = has_entries(value) ? ges_wire_value(test, value) : NULL;
    json_t *entries = form != NULL ? json_incref(json_object_get(form, "entries")) : json_null();
    json_decref(form);
    return entries;
}

static json_t *read_field(ges_case *test, ges_value value, const char *name) {
    const ges_type_definition *type = ges_type_describe(ges_value_type(value));
    for (size_t i = 0; type != NULL && i < type->field_count; i++) {
        if (strcmp(type->fields[i].name, name) == 0) {
            ges_value field;
            ges_diagnostic *error = NULL;
            ges_status status = ges_value_field(NULL, value, i, &field, &error);
            json_t *form = status == GES_OK ? ges_wire_value(test, field) : failure_of(test, status, error);
            ges_value_release(field);
            return form;
        }
    }
    ges_value entry;
    return ges_value_find(value, ges_text_from(name), &entry) ? ges_wire_value(test, entry) : json_null();
}

static json_t *materialize(ges_case *test, ges_value value) {
    ges_value map;
    ges_diagnostic *error = NULL;
    ges_status status = ges_value_to_map(NULL, value, &map, &error);
    json_t *form = status == GES_OK ? entries_of(test, map) : failure_of(test, status, error);
    ges_value_release(map);
    return form;
}

static json_t *json_of(ges_case *test, ges_value value, bool in_message) {
    ges_buffer json = GES_INIT(ges_buffer);
    ges_diagnostic *error = NULL;
    ges_signature *done = NULL;
    ges_message *message = NULL;
    ges_status status = ges_signature_parse(NULL, "Done(value)", &done);
    status = status == GES_OK ? ges_message_create(NULL, done, &value, 1, &message) : status;
    if (status == GES_OK) {
        status = in_message ? ges_message_write_json(message, ges_buffer_write, &json, &error)
                            : ges_value_write_json(value, ges_buffer_write, &json, &error);
    }
    json_t *form = status == GES_OK ? json_stringn(json.data, json.length) : failure_of(test, status, error);
    ges_message_release(message);
    ges_signature_release(done);
    ges_buffer_release(&json);
    return form;
}

/// Reads in the protocol's order, which a counting getter shows.
static json_t *read_everything(ges_case *test, const json_t *access, ges_value value) {
    json_t *members = json_array();
    json_t *fields = json_array();
    json_t *maps = json_array();
    const json_t *paths = json_object_get(access, "members");
    for (size_t i = 0; i < json_array_size(paths); i++) {
        ges_value member = value;
        for (size_t link = 0; link < json_array_size(json_array_get(paths, i)); link++) {
            member = member_of(member, ges_case_text(json_array_get(json_array_get(paths, i), link)));
        }
        json_array_append_new(members, ges_wire_value(test, member));
    }
    const json_t *names = json_object_get(access, "readFields");
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_array_append_new(fields, read_field(test, value, ges_case_name(json_array_get(names, i))));
    }
    for (json_int_t i = 0; i < json_integer_value(json_object_get(access, "materialize")); i++) {
        json_array_append_new(maps, materialize(test, value));
    }
    json_t *json = ges_case_flag(access, "toJson") ? json_of(test, value, false) : json_null();
    json_t *message_json = ges_case_flag(access, "toMessageJson") ? json_of(test, value, true) : json_null();
    const ges_type_definition *type = ges_type_describe(ges_value_type(value));
    return json_pack("{sI so sb so so so so so}", "length",
                     (json_int_t)(type != NULL ? type->field_count : ges_value_length(value)), "members", members,
                     "asMapPresent", has_entries(value), "traversal", entries_of(test, value), "readFields", fields,
                     "materialized", maps, "json", json, "messageJson", message_json);
}

json_t *ges_observe_access(ges_case *test) {
    const json_t *access = json_object_get(json_object_get(test->request, "api"), "access");
    access_probe probe = {0};
    ges_type *type = NULL;
    ges_value value = ges_nothing();
    if (json_is_string(json_object_get(access, "external"))) {
        ges_case_check(test, create_probe(ges_case_field(access, "external"), &probe, &type), "making a probe");
        value = ges_external(type, (uintptr_t)&probe);
    } else {
        // There is one way to make a map, so `fromEntries` changes nothing.
        ges_case_check(test, ges_wire_read_value(json_object_get(access, "value"), false, &value), "making a value");
    }
    json_t *result = read_everything(test, access, value);
    json_object_set_new(result, "normalized", type != NULL ? json_null() : ges_wire_value(test, value));
    json_object_set_new(result, "hostObject", json_boolean(ges_value_payload(value) == (uintptr_t)&probe));
    json_object_set_new(result, "externalFieldReads", json_integer(probe.reads));
    ges_value_release(value);
    ges_type_release(type);
    return json_pack("{ss so}", "status", "ok", "access", result);
}
