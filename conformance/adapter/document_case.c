// The kind documentApi: reading a document, or making one of a value, and printing it.
#include <string.h>

#include "ges/documents.h"
#include "wire.h"

static json_t *describe_error(const ges_diagnostic *error) {
    static const struct {
        const char *name;
        int value;
    } limits[] = {{"MaxLiteralInputScalars", GES_DOCUMENT_PORTABLE_SCALARS},
                  {"MaxLiteralDepth", GES_DOCUMENT_MAX_DEPTH},
                  {"MaxLiteralItems", GES_DOCUMENT_PORTABLE_ITEMS},
                  {"MaxRangeItems", GES_DOCUMENT_MAX_RANGE_ITEMS}};
    json_t *form = json_pack("{ss sI sI}", "code", error->code + strlen("document."), "line",
                             (json_int_t)error->location->line, "column", (json_int_t)error->location->column);
    for (size_t i = 0; error->symbol != NULL && i < GES_COUNT_OF(limits); i++) {
        if (strcmp(error->symbol, limits[i].name) == 0) {
            json_object_set_new(form, "limitName", json_string(limits[i].name));
            json_object_set_new(form, "limit", json_integer(limits[i].value));
        }
    }
    return json_pack("{so}", "error", form);
}

static json_t *describe_schema(const ges_document *document) {
    ges_text file = ges_value_text(document->schema_file);
    if (ges_value_kind(document->root) == GES_KIND_RECORD) {
        return json_pack("{ss ss}", "kind", "type", "name", ges_value_type_name(document->root));
    }
    return file.length > 0 ? json_pack("{ss ss%}", "kind", "file", "name", file.data, file.length) : json_null();
}

static json_t *read_text(ges_case *test, ges_text text, const ges_document_options *options, ges_document *document) {
    ges_diagnostic *error;
    ges_status status = ges_document_read(NULL, text.data, text.length, options, document, &error);
    if (error != NULL) {
        json_t *result = describe_error(error);
        ges_diagnostic_release(error);
        return result;
    }
    ges_case_check(test, status, "reading the document");
    return json_pack("{so so}", "value", ges_wire_value(test, document->root), "schema", describe_schema(document));
}

/// False if there is no such value, or if the schema names a type other than the root's, which the API cannot say.
static bool build(ges_case *test, const json_t *api, ges_document *document) {
    const json_t *schema = json_object_get(api, "schema");
    ges_text name = ges_case_text(json_object_get(schema, "name"));
    if (ges_wire_read_value(json_object_get(api, "value"), false, &document->root) != GES_OK) {
        return false;
    }
    if (ges_case_field_is(schema, "kind", "file")) {
        ges_case_check(test, ges_make_text(NULL, name.data, name.length, &document->schema_file), "naming the schema");
    }
    const char *type = ges_value_type_name(document->root);
    return !ges_case_field_is(schema, "kind", "type") || (type != NULL && ges_case_field_is(schema, "name", type));
}

static ges_document_options read_options(const json_t *print) {
    ges_document_options options = ges_portable_document_options();
    const json_t *indentation = json_object_get(print, "indentation");
    const json_t *width = json_object_get(print, "lineWidth");
    options.indentation = indentation != NULL ? (uint32_t)json_integer_value(indentation) : options.indentation;
    options.line_width = width != NULL ? (uint32_t)json_integer_value(width) : options.line_width;
    options.prefixed_units = !json_is_false(json_object_get(print, "prefixedUnits"));
    return options;
}

static ges_status print_and_reread(ges_case *test, const ges_document *document, const ges_document_options *options,
                                   json_t *result) {
    ges_buffer buffer = GES_INIT(ges_buffer);
    ges_status status = ges_document_write(document, options, ges_buffer_write, &buffer);
    if (status == GES_OK) {
        ges_text text = {buffer.length > 0 ? buffer.data : "", buffer.length};
        ges_document again = GES_INIT(ges_document);
        json_object_set_new(result, "printed", json_stringn(text.data, text.length));
        json_object_set_new(result, "reread", read_text(test, text, options, &again));
        ges_document_release(&again);
    }
    ges_buffer_release(&buffer);
    return status;
}

json_t *ges_observe_document(ges_case *test) {
    const json_t *api = json_object_get(test->request, "api");
    const json_t *text = json_object_get(api, "text");
    const json_t *print = json_object_get(api, "print");
    const ges_document_options options = read_options(print);
    ges_document document = GES_INIT(ges_document);
    json_t *result = json_object();
    ges_status status = GES_OK;
    if (json_is_string(text)) {
        json_object_set_new(result, "read", read_text(test, ges_case_text(text), &options, &document));
    } else if (!build(test, api, &document)) {
        status = GES_ERROR_ARGUMENT;
    }
    if (status == GES_OK && json_is_object(print)) {
        status = print_and_reread(test, &document, &options, result);
    }
    if (status == GES_ERROR_ARGUMENT && !json_is_string(text)) {
        json_object_set_new(result, "rejected", json_true());
    } else {
        ges_case_check(test, status, "printing the document");
    }
    ges_document_release(&document);
    return json_pack("{ss so}", "status", "ok", "document", result);
}
