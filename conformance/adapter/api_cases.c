// The kinds that call the API with no program: externalTypeApi, valueApi and messageApi.
#include <stdlib.h>
#include <string.h>

#include "wire.h"

/// An optional input, or NULL if it is absent or null.
static const json_t *given(const json_t *api, const char *key) {
    const json_t *input = json_object_get(api, key);
    return json_is_null(input) ? NULL : input;
}

json_t *ges_observe_external_types(ges_case *test) {
    const json_t *names = json_object_get(json_object_get(test->request, "api"), "typeNames");
    size_t count = json_array_size(names);
    ges_type **types = ges_case_allocate(test, count, sizeof(ges_type *));
    if (types == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        ges_type_definition type = GES_INIT(ges_type_definition);
        type.name = ges_case_name(json_array_get(names, i));
        ges_case_check(test, ges_type_create(&type, NULL, &types[i]), "defining a type");
    }
    ges_catalog_definition definition = GES_INIT(ges_catalog_definition);
    definition.types = (const ges_type *const *)types;
    definition.type_count = count;
    ges_catalog *catalog = NULL;
    json_t *result = NULL;
    ges_status status = ges_catalog_create(&definition, NULL, &catalog);
    if (status == GES_ERROR_DUPLICATE) {
        result = json_pack("{ss}", "error", "duplicateTypeName");
    } else if (ges_case_check(test, status, "building the catalog")) {
        result = json_pack("{sI}", "typeCount", (json_int_t)ges_catalog_describe(catalog)->type_count);
    }
    ges_catalog_release(catalog);
    for (size_t i = 0; i < count; i++) {
        ges_type_release(types[i]);
    }
    free(types);
    return json_pack("{ss so}", "status", "ok", "externalType", result);
}

static bool are_equal(ges_case *test, ges_value left, ges_value right) {
    bool equal = false;
    ges_case_check(test, ges_value_equal(left, right, &equal), "comparing");
    return equal;
}

static void add_comparison(ges_case *test, json_t *result, const char *equal_key, const char *hash_key, ges_value left,
                           ges_value right) {
    json_object_set_new(result, equal_key, json_boolean(are_equal(test, left, right)));
    json_object_set_new(result, hash_key, json_boolean(ges_value_hash(left) == ges_value_hash(right)));
}

static ges_value require_value(ges_case *test, const json_t *form, bool scribble) {
    ges_value value;
    ges_case_check(test, ges_wire_read_value(form, scribble, &value), "making a value");
    return value;
}

static json_t *observe_literal(ges_case *test, const json_t *literal) {
    const json_t *text = json_object_get(literal, "text");
    ges_value value;
    const char *limit_name;
    int64_t limit;
    ges_status status =
        ges_value_parse_literal(NULL, (ges_text){json_string_value(text), json_string_length(text)},
                                strcmp(ges_case_field(literal, "mode"), "strict") == 0, &value, &limit_name, &limit);
    if (status != GES_ERROR_FORMAT && status != GES_ERROR_LIMIT) {
        ges_case_check(test, status, "parsing a literal");
    }
    json_t *result =
        json_pack("{so? so?}", "value", status == GES_OK ? ges_wire_value(test, value) : NULL, "limit",
                  limit_name != NULL ? json_pack("{ss sI}", "name", limit_name, "limit", (json_int_t)limit) : NULL);
    ges_value_release(value);
    return json_pack("{ss so}", "status", "ok", "literal", result);
}

json_t *ges_observe_value(ges_case *test) {
    const json_t *api = json_object_get(test->request, "api");
    if (given(api, "access") != NULL) {
        return ges_observe_access(test);
    }
    if (given(api, "literal") != NULL) {
        return observe_literal(test, given(api, "literal"));
    }
    ges_value value = require_value(test, given(api, "value"), ges_case_flag(api, "mutateSourceAfterCreate"));
    json_t *result =
        json_pack("{so sb sb sb sb sb sI ss? sn sn sn}", "normalized", ges_wire_value(test, value), "isNumeric",
                  ges_value_is_numeric(value), "hasValue", ges_value_has_value(value), "isNothing",
                  ges_value_kind(value) == GES_KIND_NOTHING, "hasUnit", ges_value_unit(value) != GES_UNIT_NONE,
                  "asBoolean", ges_value_boolean(value), "length", (json_int_t)ges_value_length(value),
                  "customTypeName", ges_value_type_name(value), "equal", "equalHash", "notEqual");
    if (given(api, "equalTo") != NULL) {
        ges_value other = require_value(test, given(api, "equalTo"), false);
        add_comparison(test, result, "equal", "equalHash", value, other);
        ges_value_release(other);
    }
    if (given(api, "notEqualTo") != NULL) {
        ges_value other = require_value(test, given(api, "notEqualTo"), false);
        json_object_set_new(result, "notEqual", json_boolean(!are_equal(test, value, other)));
        ges_value_release(other);
    }
    ges_value_release(value);
    return json_pack("{ss so}", "status", "ok", "value", result);
}

static ges_status read_signature(const json_t *form, ges_signature **signature) {
    return ges_wire_read_signature(ges_case_field(form, "name"), json_object_get(form, "parameters"), signature);
}

/// Why the API refused a message, in the protocol's words.
static const char *rejection(const json_t *message) {
    const json_t *arguments = json_object_get(message, "args");
    const char *code = "invalidMessage";
    json_t *seen = json_object();
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        ges_text label;
        if (ges_normalize_label(ges_case_field(json_array_get(arguments, i), "name"), &label) != GES_OK) {
            code = "invalidArgument";
            break;
        }
        json_t *key = json_stringn(label.data, label.length);
        if (json_object_get(seen, ges_case_name(key)) != NULL && strcmp(ges_case_name(key), "_") != 0) {
            code = "duplicateArgumentName";
        }
        json_object_set_new(seen, ges_case_name(key), key);
    }
    json_decref(seen);
    return code;
}

/// What a messageApi case has made so far.
typedef struct message_probe {
    ges_case *test;
    const json_t *api;
    ges_signature *signature;
    ges_message *message;
    ges_buffer json;
    ges_diagnostic *codec_error;
} message_probe;

static ges_status write_json(message_probe *probe) {
    probe->json.length = 0;
    return ges_message_write_json(probe->message, ges_buffer_write, &probe->json, &probe->codec_error);
}

static ges_status read_json(message_probe *probe, const char *json, size_t length) {
    ges_message_release(probe->message);
    probe->message = NULL;
    return ges_message_read_json(NULL, json, length, &probe->message, &probe->codec_error);
}

static bool is_json_mode(const json_t *api) {
    return given(api, "json") != NULL || given(api, "roundTripJson") != NULL;
}

/// Makes the signature and the message. Gives the code of a rejection, or NULL.
static const char *build_message(message_probe *probe) {
    const json_t *form = json_object_get(probe->api, "message");
    ges_text json = ges_case_text(given(probe->api, "json"));
    ges_status status = GES_OK;
    if (json_is_object(json_object_get(form, "args"))) {
        return "invalidArgumentsShape";
    }
    if (read_signature(given(probe->api, "signature"), &probe->signature) != GES_OK) {
        return "invalidMessage";
    }
    if (given(probe->api, "json") != NULL) {
        status = read_json(probe, json.data, json.length);
    } else if (ges_wire_read_message(form, &probe->message) != GES_OK) {
        return rejection(form);
    }
    if (status == GES_OK && ges_case_flag(probe->api, "roundTripJson")) {
        status = write_json(probe);
        status = status == GES_OK ? read_json(probe, probe->json.data, probe->json.length) : status;
    }
    if (status == GES_OK && is_json_mode(probe->api)) {
        status = write_json(probe);
    }
    if (status == GES_OK) {
        return NULL;
    }
    return probe->codec_error != NULL ? probe->codec_error->code : ges_status_message(status);
}

static void compare_signature(message_probe *probe, json_t *result, const char *input, const char *equal_key,
                              const char *hash_key) {
    ges_signature *other = NULL;
    if (given(probe->api, input) != NULL &&
        ges_case_check(probe->test, read_signature(given(probe->api, input), &other), input)) {
        add_comparison(probe->test, result, equal_key, hash_key, ges_signature_value(probe->signature),
                       ges_signature_value(other));
    }
    ges_signature_release(other);
}

static json_t *describe_message(message_probe *probe) {
    const json_t *api = probe->api;
    const ges_message *message = probe->message;
    json_t *result = json_pack(
        "{ss ss ss sb sI}", "name", ges_message_name(message), "signatureId", ges_signature_id(probe->signature),
        "messageSignatureId", ges_signature_id(ges_message_signature(message)), "matches",
        ges_signature_matches(probe->signature, message), "argumentCount", (json_int_t)ges_message_count(message));
    if (is_json_mode(api)) {
        json_object_set_new(result, "json", json_stringn(probe->json.data, probe->json.length));
    }
    if (!is_json_mode(api) || ges_case_flag(api, "includeNormalized")) {
        json_object_set_new(result, "normalized", ges_wire_message(probe->test, message));
    }
    compare_signature(probe, result, "compareSignature", "signatureEquals", "signatureHashEquals");
    compare_signature(probe, result, "compareHandler", "handlerEquals", "handlerHashEquals");
    ges_message *other = NULL;
    if (given(api, "compareMessage") != NULL &&
        ges_case_check(probe->test, ges_wire_read_message(given(api, "compareMessage"), &other), "compareMessage")) {
        add_comparison(probe->test, result, "messageEquals", "messageHashEquals", ges_message_value(message),
                       ges_message_value(other));
        ges_message_release(other);
    }
    if (given(api, "createArguments") != NULL) {
        bool made = ges_wire_bind(probe->signature, given(api, "createArguments"), &other) == GES_OK;
        json_object_set_new(result, "createdMessageSignatureId",
                            json_string(made ? ges_signature_id(ges_message_signature(other)) : "<null>"));
        ges_message_release(other);
    }
    return result;
}

json_t *ges_observe_message(ges_case *test) {
    message_probe probe = {.test = test, .api = json_object_get(test->request, "api"), .json = GES_INIT(ges_buffer)};
    const char *error = build_message(&probe);
    json_t *result = error != NULL ? json_pack("{ss}", "error", error) : describe_message(&probe);
    ges_diagnostic_release(probe.codec_error);
    ges_buffer_release(&probe.json);
    ges_message_release(probe.message);
    ges_signature_release(probe.signature);
    return json_pack("{ss so}", "status", "ok", "message", result);
}
