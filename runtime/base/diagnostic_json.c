// Writing a diagnostic as a JSON object.
#include "base/diagnostic_json.h"

#include <stdio.h>
#include <string.h>

#include "base/diagnostic.h"
#include "base/display.h"
#include "base/utf8.h"

#define REPLACEMENT_CHARACTER 0xFFFD

typedef struct json_object {
    ges_output *output;
    bool has_members;
} json_object;

static json_object open_object(ges_output *output) {
    ges_put_char(output, '{');
    return (json_object){output, false};
}

static void put_key(json_object *object, const char *key) {
    ges_print(object->output, "%s\"%s\":", object->has_members ? "," : "", key);
    object->has_members = true;
}

/// Escapes more than JSON needs, since this too may end up on a terminal.
static void put_string(json_object *object, const char *key, const char *string) {
    if (string == NULL) {
        return;
    }
    put_key(object, key);
    ges_put_char(object->output, '"');
    for (const char *end = string + strlen(string); string < end;) {
        uint32_t scalar = 0;
        size_t size = ges_utf8_decode(string, (size_t)(end - string), &scalar);
        if (size == 0 || ges_is_unsafe_to_display(scalar)) {
            char escape[16];
            snprintf(escape, sizeof escape, "\\u%04x", size != 0 ? (unsigned)scalar : REPLACEMENT_CHARACTER);
            ges_put_string(object->output, escape);
        } else {
            ges_put_string(object->output, scalar == '"' || scalar == '\\' ? "\\" : "");
            ges_put(object->output, string, size);
        }
        string += size != 0 ? size : 1;
    }
    ges_put_char(object->output, '"');
}

/// A number below `least` is absent.
static void put_number(json_object *object, const char *key, int64_t number, int64_t least) {
    if (number >= least) {
        put_key(object, key);
        ges_put_integer(object->output, number);
    }
}

static void put_location(ges_output *output, const ges_location *location) {
    json_object object = open_object(output);
    put_string(&object, "sourceName", location->source_name);
    put_number(&object, "sourceId", location->source_id, 0);
    put_number(&object, "line", location->line, 1);
    put_number(&object, "column", location->column, 1);
    put_number(&object, "endLine", location->end_line, 1);
    put_number(&object, "endColumn", location->end_column, 1);
    put_string(&object, "moduleName", location->module_name);
    put_string(&object, "routine", location->routine);
    put_number(&object, "address", location->address, 0);
    ges_put_char(output, '}');
}

static void put_locations(json_object *object, const ges_location *location) {
    put_key(object, "location");
    put_location(object->output, location);
    if (location->caller == NULL) {
        return;
    }
    put_key(object, "callers");
    for (const ges_location *caller = location->caller; caller != NULL; caller = caller->caller) {
        ges_put_char(object->output, caller == location->caller ? '[' : ',');
        put_location(object->output, caller);
    }
    ges_put_char(object->output, ']');
}

void ges_put_diagnostic_json(ges_output *output, const ges_diagnostic *diagnostic) {
    json_object object = open_object(output);
    put_string(&object, "severity", ges_severity_of(diagnostic));
    put_string(&object, "phase", ges_phase_name(diagnostic->phase));
    put_string(&object, "code", diagnostic->code);
    put_string(&object, "message", diagnostic->message);
    put_string(&object, "symbol", diagnostic->symbol);
    put_string(&object, "symbolKind",
               diagnostic->symbol_kind != GES_SYMBOL_UNKNOWN ? ges_symbol_kind_name(diagnostic->symbol_kind) : NULL);
    put_string(&object, "suggestion", diagnostic->suggestion);
    put_string(&object, "programName", diagnostic->program_name);
    put_string(&object, "handlerName", diagnostic->handler_name);
    put_string(&object, "details", diagnostic->details);
    put_number(&object, "byteOffset", diagnostic->byte_offset, 0);
    put_number(&object, "sectionType", diagnostic->section_type, 0);
    put_number(&object, "entryIndex", diagnostic->entry_index, 0);
    if (diagnostic->location != NULL) {
        put_locations(&object, diagnostic->location);
    }
    ges_put_string(output, "}\n");
}
