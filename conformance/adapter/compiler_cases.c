// The four kinds that only compile.
#include "wire.h"

typedef json_t *(*program_view)(ges_case *test, const ges_program *program);

/// Answers with the compiler's errors, or with a view of the program under `key`.
static json_t *observe_program(ges_case *test, const char *key, program_view view) {
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    json_t *observation = NULL;
    ges_status status = ges_case_compile(test, NULL, NULL, 0, &program, &errors);
    if (status == GES_ERROR_COMPILE && errors != NULL) {
        observation = json_pack("{ss so}", "status", "compileError", "diagnostics", ges_wire_diagnostics(errors));
    } else if (ges_case_check(test, status, "compile")) {
        observation = view != NULL ? json_pack("{ss so}", "status", "ok", key, view(test, program))
                                   : json_pack("{ss}", "status", "ok");
    }
    ges_diagnostic_release(errors);
    ges_program_release(program);
    return observation;
}

static void increment(json_t *counts, const char *key) {
    json_object_set_new(counts, key, json_integer(json_integer_value(json_object_get(counts, key)) + 1));
}

static json_t *count_opcodes(ges_case *test, const ges_program *program) {
    (void)test;
    json_t *counts = json_object();
    ges_instruction instruction;
    for (size_t address = 0; ges_program_instruction(program, address, &instruction) == GES_OK; address++) {
        increment(counts, ges_opcode_name(instruction.opcode));
    }
    return counts;
}

static json_t *signature_id(const ges_program *program, const ges_binding *binding) {
    ges_buffer id = GES_INIT(ges_buffer);
    ges_text text = {"", 0};
    ges_index_list labels = {NULL, 0};
    ges_program_string(program, binding->name, &text);
    ges_program_list(program, binding->arguments, &labels);
    ges_buffer_write(&id, text.data, text.length);
    ges_buffer_write(&id, "(", 1);
    for (size_t i = 0; i < labels.count; i++) {
        ges_program_string(program, labels.items[i], &text);
        ges_buffer_write(&id, ",", i > 0);
        ges_buffer_write(&id, text.data, text.length);
    }
    ges_buffer_write(&id, ")", 1);
    json_t *string = json_stringn(id.data, id.length);
    ges_buffer_release(&id);
    return string;
}

static json_t *find_definition(json_t *definitions, const char *name) {
    for (size_t i = 0; i < json_array_size(definitions); i++) {
        if (ges_case_field_is(json_array_get(definitions, i), "name", name)) {
            return json_array_get(definitions, i);
        }
    }
    json_array_append_new(definitions, json_pack("{ss si s[]}", "name", name, "count", 0, "signatureIds"));
    return json_array_get(definitions, json_array_size(definitions) - 1);
}

static json_t *describe_handlers(ges_case *test, const ges_program *program) {
    ges_program_info info = GES_INIT(ges_program_info);
    ges_case_check(test, ges_program_describe(program, &info), "describe");
    json_t *definitions = json_array();
    json_t *resources = json_array();
    ges_binding binding = GES_INIT(ges_binding);
    for (size_t i = 0; ges_program_binding(program, i, &binding) == GES_OK; i++) {
        if (binding.kind != GES_BINDING_MESSAGE_HANDLER && binding.kind != GES_BINDING_MESSAGE_NAME_HANDLER) {
            continue;
        }
        ges_text name = {"", 0};
        ges_program_string(program, binding.name, &name);
        json_t *id = signature_id(program, &binding);
        json_t *definition = find_definition(definitions, name.data);
        increment(definition, "count");
        json_array_append(json_object_get(definition, "signatureIds"), id);
        json_array_append_new(resources, json_pack("{ss so si si}", "name", name.data, "signatureId", id,
                                                   "requiredRegisterCount", (int)binding.required_registers,
                                                   "requiredCallStackDepth", (int)binding.required_call_depth));
    }
    return json_pack("{s{si si} so so}", "programResources", "requiredRegisterCount", (int)info.required_registers,
                     "requiredCallStackDepth", (int)info.required_call_depth, "messageDefinitions", definitions,
                     "handlerResources", resources);
}

json_t *ges_observe_compile_error(ges_case *test) {
    return observe_program(test, NULL, NULL);
}

json_t *ges_observe_snapshot(ges_case *test) {
    return observe_program(test, "dump", ges_case_dump);
}

json_t *ges_observe_opcodes(ges_case *test) {
    return observe_program(test, "opcodes", count_opcodes);
}

json_t *ges_observe_metadata(ges_case *test) {
    return observe_program(test, "metadata", describe_handlers);
}
