// Questions about a program's bindings that several commands ask.
#include "shared/bindings.h"

#include <string.h>

#include "shared/text.h"

ges_program_info ges_cli_describe(const ges_program *program) {
    ges_program_info info = GES_INIT(ges_program_info);
    ges_program_describe(program, &info);
    return info;
}

static ges_text string_at(const ges_program *program, size_t index) {
    ges_text string = {NULL, 0};
    ges_program_string(program, index, &string);
    return string;
}

static bool string_is(const ges_program *program, size_t index, const char *expected) {
    ges_text string = string_at(program, index);
    return string.length == strlen(expected) && ges_cli_starts_with(string, expected);
}

static ges_index_list list_at(const ges_program *program, size_t index) {
    ges_index_list list = {NULL, 0};
    ges_program_list(program, index, &list);
    return list;
}

bool ges_cli_is_handler(const ges_binding *binding) {
    return binding->kind == GES_BINDING_MESSAGE_HANDLER || binding->kind == GES_BINDING_MESSAGE_NAME_HANDLER;
}

bool ges_cli_is_subscriber(const ges_program *program, const ges_binding *binding) {
    return ges_cli_is_handler(binding) && !string_is(program, binding->name, "initialization");
}

size_t ges_cli_count_handlers(const ges_program *program, bool with_initialization) {
    size_t count = 0;
    ges_binding binding = GES_INIT(ges_binding);
    for (size_t i = 0; ges_program_binding(program, i, &binding) == GES_OK; i++) {
        count += with_initialization ? ges_cli_is_handler(&binding) : ges_cli_is_subscriber(program, &binding);
    }
    return count;
}

bool ges_cli_handles_main(const ges_program *program) {
    ges_binding binding = GES_INIT(ges_binding);
    for (size_t i = 0; ges_program_binding(program, i, &binding) == GES_OK; i++) {
        ges_index_list labels = list_at(program, binding.arguments);
        bool takes_args = binding.kind == GES_BINDING_MESSAGE_NAME_HANDLER ||
                          (labels.count == 1 && string_is(program, labels.items[0], "args"));
        if (ges_cli_is_handler(&binding) && string_is(program, binding.name, "Main") && takes_args &&
            list_at(program, binding.required_tags).count == 0 && !binding.has_tag_alternatives) {
            return true;
        }
    }
    return false;
}

bool ges_cli_handles_undeliverable(const ges_program *program) {
    ges_binding binding = GES_INIT(ges_binding);
    for (size_t i = 0; ges_program_binding(program, i, &binding) == GES_OK; i++) {
        if (ges_cli_is_handler(&binding) && string_is(program, binding.name, "undeliverable")) {
            return true;
        }
    }
    return false;
}

static void put_strings(ges_buffer *buffer, const ges_program *program, size_t index, const char *before_first,
                        const char *between) {
    ges_index_list list = list_at(program, index);
    for (size_t i = 0; i < list.count; i++) {
        ges_cli_put(buffer, i == 0 ? before_first : between);
        ges_cli_put_escaped(buffer, string_at(program, list.items[i]));
    }
}

static void put_alternatives(ges_buffer *buffer, const ges_program *program, const ges_binding *binding) {
    ges_index_list groups = list_at(program, binding->has_tag_alternatives ? binding->tag_alternatives : GES_NO_INDEX);
    for (size_t start = 0; start < groups.count; start += 1U + groups.items[start]) {
        const char *lead = start == 0 && list_at(program, binding->required_tags).count == 0 ? " matching #" : ", #";
        for (size_t i = 1; i <= groups.items[start]; i++) {
            ges_cli_put(buffer, i == 1 ? lead : " | #");
            ges_cli_put_escaped(buffer, string_at(program, groups.items[start + i]));
        }
    }
}

void ges_cli_put_binding(ges_buffer *buffer, const ges_program *program, const ges_binding *binding) {
    ges_cli_put_escaped(buffer, string_at(program, binding->name));
    if (binding->kind == GES_BINDING_MESSAGE_NAME_HANDLER) {
        ges_cli_put(buffer, "(...) [name-only]");
    } else {
        ges_cli_put(buffer, "(");
        put_strings(buffer, program, binding->arguments, "", ",");
        ges_cli_put(buffer, binding->kind == GES_BINDING_MESSAGE_HANDLER ? ") [signature]" : ")");
    }
    if (ges_cli_is_handler(binding)) {
        put_strings(buffer, program, binding->required_tags, " matching #", ", #");
        put_alternatives(buffer, program, binding);
        put_strings(buffer, program, binding->excluded_tags, " without #", ", #");
    }
}
