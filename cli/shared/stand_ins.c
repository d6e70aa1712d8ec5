// Writes a handler for each function of a scenario, and calls them in a host of their own.
#include "shared/stand_ins.h"

#include <stdlib.h>
#include <string.h>

#include "ges/save.h"
#include "shared/bindings.h"
#include "shared/build.h"
#include "shared/report.h"

#define ANSWER "StandIn_Answer"

/// Lists a function, and writes `on StandIn_Call0(_ a0) { emit StandIn_Answer(name(label: a0)) }`.
static void add_function(ges_cli_stand_ins *stand_ins, ges_buffer *source, const ges_program *scenario,
                         const ges_binding *function) {
    ges_buffer id = GES_INIT(ges_buffer);
    ges_buffer call = GES_INIT(ges_buffer);
    ges_index_list labels = {NULL, 0};
    ges_text name;
    ges_program_list(scenario, function->arguments, &labels);
    ges_program_string(scenario, function->name, &name);
    ges_cli_put_binding(&id, scenario, function);
    ges_cli_print(&call, "StandIn_Call%zu(", stand_ins->ids.count);
    ges_cli_print(source, "on %s", call.data);
    for (size_t i = 0; i < labels.count; i++) {
        ges_cli_put(&call, i != 0 ? ",_" : "_");
        ges_cli_print(source, "%s_ argument_%zu", i != 0 ? ", " : "", i);
    }
    ges_cli_print(source, ") { emit " ANSWER "(`%s`(", name.data);
    for (size_t i = 0; i < labels.count; i++) {
        ges_program_string(scenario, labels.items[i], &name);
        ges_cli_put(source, i != 0 ? ", " : "");
        if (strcmp(name.data, "_") != 0) {
            ges_cli_print(source, "`%s`: ", name.data);
        }
        ges_cli_print(source, "argument_%zu", i);
    }
    ges_cli_put(source, ")) }\n");
    ges_cli_list_add(&stand_ins->ids, ges_cli_copy(id.data));
    ges_cli_list_add(&stand_ins->calls, ges_cli_format("%s)", call.data));
    ges_buffer_release(&id);
    ges_buffer_release(&call);
}

bool ges_cli_stand_ins_take(ges_cli_stand_ins *stand_ins, const ges_cli_options *options, const ges_cli_list *files,
                            const ges_program *scenario) {
    ges_cli_stand_ins taken = {0};
    ges_buffer handlers = GES_INIT(ges_buffer);
    ges_binding binding = GES_INIT(ges_binding);
    for (size_t i = 0; ges_program_binding(scenario, i, &binding) == GES_OK; i++) {
        if (binding.kind == GES_BINDING_FUNCTION || binding.kind == GES_BINDING_PREDICATE) {
            add_function(&taken, &handlers, scenario, &binding);
        }
    }
    taken.program = taken.ids.count != 0 ? ges_cli_compile_with(options, files, handlers.data) : NULL;
    bool is_whole = taken.ids.count == 0 || taken.program != NULL;
    ges_buffer_release(&handlers);
    ges_cli_stand_ins_release(is_whole ? stand_ins : &taken);
    *stand_ins = is_whole ? taken : *stand_ins;
    return is_whole;
}

void ges_cli_stand_ins_release(ges_cli_stand_ins *stand_ins) {
    ges_program_release(stand_ins->program);
    ges_cli_list_release(&stand_ins->ids);
    ges_cli_list_release(&stand_ins->calls);
}

size_t ges_cli_find_stand_in(const ges_cli_stand_ins *stand_ins, const char *id) {
    size_t index = 0;
    while (index < stand_ins->ids.count && strcmp(stand_ins->ids.items[index], id) != 0) {
        index++;
    }
    return index;
}

void ges_cli_backstage_close(ges_cli_backstage *backstage) {
    ges_instance_release(backstage->instance);
    ges_host_destroy(backstage->host);
    backstage->instance = NULL;
    backstage->host = NULL;
}

static ges_status on_answer(void *backstage, ges_context *context, const ges_message *message) {
    (void)context;
    return ges_call_return(((ges_cli_backstage *)backstage)->caller, ges_message_argument(message, 0));
}

ges_status ges_cli_start_uninitialized(ges_host *host, const ges_program *program, ges_instance **instance,
                                       ges_diagnostic **error) {
    ges_program *empty = NULL;
    ges_status status = ges_compile_string(NULL, "", &empty, NULL);
    status = status == GES_OK ? ges_host_load(host, empty, 0, instance, NULL) : status;
    status = status == GES_OK ? ges_host_start(host, NULL) : status;
    ges_program_release(empty);
    return status == GES_OK ? ges_instance_reload(*instance, program, error) : status;
}

static ges_status open_backstage(ges_cli_backstage *backstage, ges_diagnostic **error) {
    ges_status status = backstage->create_host(backstage->user, &backstage->host);
    status = status == GES_OK ? ges_host_on(backstage->host, ANSWER, on_answer, backstage) : status;
    return status == GES_OK ? ges_cli_start_uninitialized(backstage->host, backstage->stand_ins->program,
                                                          &backstage->instance, error)
                            : status;
}

static ges_status pass_on(ges_call *call, const char *id, const ges_diagnostic *problem) {
    const ges_location *place = problem->location;
    if (place == NULL || place->source_name == NULL) {
        return ges_cli_fail_call(call, GES_CLI_CODE_STAND_IN, "The stand-in %s failed: %s", id, problem->message);
    }
    return ges_cli_fail_call(call, GES_CLI_CODE_STAND_IN, "The stand-in %s failed at %s(%lu,%lu): %s", id,
                             place->source_name, (unsigned long)place->line, (unsigned long)place->column,
                             problem->message);
}

static ges_status perform(ges_cli_backstage *backstage, size_t index, const ges_value *arguments, size_t count) {
    const char *id = backstage->stand_ins->ids.items[index];
    ges_call *call = backstage->caller;
    ges_signature *signature;
    ges_run_result result = GES_INIT(ges_run_result);
    ges_status status =
        ges_signature_parse(ges_host_heap(backstage->host), backstage->stand_ins->calls.items[index], &signature);
    status = status == GES_OK ? ges_host_call(backstage->host, signature, arguments, count, &result) : status;
    ges_signature_release(signature);
    status = status == GES_OK ? backstage->caller_status : status;
    // A script's limits cover what it has its stand-ins do.
    status = status == GES_OK ? ges_call_charge(call, result.executed_opcodes) : status;
    if (status == GES_OK && (result.diagnostic != NULL || result.limit != NULL)) {
        return pass_on(call, id, result.diagnostic != NULL ? result.diagnostic : result.limit->diagnostic);
    }
    if (status == GES_OK &&
        (result.emitted_messages + result.published_messages != 1 || !ges_host_is_idle(backstage->host))) {
        return ges_cli_fail_call(call, GES_CLI_CODE_STAND_IN, "The stand-in %s may answer, but not send messages.", id);
    }
    return status;
}

ges_status ges_cli_run_stand_in(ges_cli_backstage *backstage, size_t index, ges_call *call, const ges_value *arguments,
                                size_t count) {
    const char *id = backstage->stand_ins->ids.items[index];
    if (backstage->caller != NULL) {
        return ges_cli_fail_call(call, GES_CLI_CODE_STAND_IN, "Inside a stand-in, call the function %s itself.", id);
    }
    ges_diagnostic *error = NULL;
    ges_status status = GES_OK;
    if (ges_instance_program(backstage->instance) != backstage->stand_ins->program) {
        ges_cli_backstage_close(backstage);
        status = open_backstage(backstage, &error);
    }
    backstage->caller = call;
    backstage->caller_status = GES_OK;
    status = status == GES_OK ? perform(backstage, index, arguments, count)
             : error != NULL  ? pass_on(call, id, error)
                              : status;
    backstage->caller = NULL;
    ges_diagnostic_release(error);
    if (status != GES_OK) {
        ges_cli_backstage_close(backstage);
    }
    return status;
}
