// Computes an expression in a host of its own, from copies of the variables, so that it cannot change the game.
#include <stdlib.h>
#include <string.h>

#include "debug/debugger.h"
#include "ges/host_state.h"

#define QUESTION "Debug_Question"
#define ANSWER "Debug_Answer"
#define CODE_SIDE_EFFECT "debug.sideEffect"

typedef struct evaluation {
    ges_debugger *debugger;
    ges_host *game;
    const char *part;
    ges_buffer arguments; ///< Borrowed values.
    ges_buffer signature;
    ges_value result;
} evaluation;

// The engine's place

static ges_status refuse_call(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)arguments;
    (void)count;
    return ges_call_fail(call, CODE_SIDE_EFFECT,
                         "The debugger calls nothing of the engine's but :state.get, since it could change the game.");
}

static ges_status read_state(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    const evaluation *self = user;
    ges_value value;
    ges_status status = ges_host_read_state(self->game, self->part, ges_value_text(arguments[0]), &value);
    return status == GES_OK ? ges_call_return(call, value) : status;
}

static bool find_extension(void *user, const ges_import *import, ges_extension *extension) {
    extension->call = strcmp(import->id, "state.get(_)") == 0 ? read_state : refuse_call;
    extension->user = user;
    return true;
}

/// A type of the same name and fields, whose constructors refuse.
static ges_type *imitate(const ges_type *type) {
    const ges_type_definition *real = ges_type_describe(type);
    ges_constructor *constructors = calloc(real->constructor_count + 1, sizeof *constructors);
    ges_type *made = NULL;
    for (size_t i = 0; constructors != NULL && i < real->constructor_count; i++) {
        constructors[i] = real->constructors[i];
        constructors[i].construct = refuse_call;
    }
    const ges_type_definition definition = {.struct_size = sizeof definition,
                                            .name = real->name,
                                            .fields = real->fields,
                                            .field_count = real->field_count,
                                            .constructors = constructors,
                                            .constructor_count = real->constructor_count};
    (void)ges_type_create(&definition, NULL, &made);
    free(constructors);
    return made;
}

static ges_status make_catalog(const ges_host *game, ges_catalog **catalog) {
    const ges_catalog_definition *real = ges_catalog_describe(ges_host_catalog(game));
    size_t count = real != NULL ? real->type_count : 0;
    ges_type **types = calloc(count + 1, sizeof(ges_type *));
    if (types == NULL) {
        return GES_ERROR_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        types[i] = imitate(real->types[i]);
    }
    const ges_catalog_definition definition = {.struct_size = sizeof definition,
                                               .types = (const ges_type *const *)types,
                                               .type_count = count,
                                               .open_extensions = true};
    ges_status status = ges_catalog_create(&definition, NULL, catalog);
    for (size_t i = 0; i < count; i++) {
        ges_type_release(types[i]);
    }
    free((void *)types);
    return status;
}

// The program

/// Writes a handler that takes the variables which the expression may mention.
static ges_buffer write_handler(evaluation *self, ges_text expression, const ges_buffer *variables) {
    ges_buffer source = GES_EMPTY;
    ges_debug_put(&source, "on " QUESTION "(");
    ges_debug_put(&self->signature, QUESTION "(");
    for (size_t i = 0; i < GES_COUNT(ges_entry, *variables); i++) {
        const ges_entry *variable = &GES_ITEMS(ges_entry, *variables)[i];
        const char *name = ges_debug_text(variable->name).data;
        if (variable->remark == NULL && strstr(expression.data, name) != NULL) {
            ges_debug_put(&source, self->arguments.length > 0 ? ", _ `" : "_ `");
            ges_debug_put(&source, name);
            ges_debug_put(&source, "`");
            ges_debug_put(&self->signature, self->arguments.length > 0 ? ",_" : "_");
            ges_buffer_write(&self->arguments, &variable->value, sizeof variable->value);
        }
    }
    ges_debug_put(&self->signature, ")");
    ges_debug_put(&source, ") { emit " ANSWER "((\n");
    ges_buffer_write(&source, expression.data, expression.length);
    ges_debug_put(&source, "\n)) }\n");
    return source;
}

/// Compiles the handler with the program's constants, records, functions and predicates.
static ges_status compile(ges_formula *formula, const ges_catalog *catalog, ges_diagnostic **error) {
    ges_buffer definitions = GES_EMPTY;
    ges_debug_put(&definitions, "\n");
    for (size_t i = 0; i < formula->chart->source_count; i++) {
        const ges_chart_source *source = &formula->chart->sources[i];
        for (const ges_syntax_node *node = source->tree != NULL ? source->tree->root->first : NULL; node != NULL;
             node = node->next) {
            if (node->kind >= GES_NODE_CONSTANT && node->kind <= GES_NODE_FUNCTION) {
                ges_buffer_write(&definitions, source->text.data + node->start, node->end - node->start);
                ges_debug_put(&definitions, "\n");
            }
        }
    }
    const ges_source sources[] = {{sizeof(ges_source), NULL, {definitions.data, definitions.length}},
                                  {sizeof(ges_source), NULL, {formula->source.data, formula->source.length}}};
    ges_compile_options options = ges_default_compile_options();
    options.debug_info = GES_DEBUG_NONE;
    options.catalog = catalog;
    ges_status status = ges_compile(sources, 2, &options, &formula->program, error);
    ges_buffer_release(&definitions);
    return status;
}

void ges_formula_release(ges_formula *formula) {
    ges_buffer_release(&formula->source);
    ges_program_release(formula->program);
    formula->program = NULL;
}

// Running

static ges_status on_answer(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    evaluation *self = user;
    ges_value_release(self->result);
    bool is_kept = ges_debug_copy(self->debugger, ges_message_argument(message, 0), GES_LARGE_COPY, &self->result);
    return is_kept ? GES_OK : GES_ERROR_MEMORY;
}

static ges_status run(evaluation *self, const ges_program *program, const ges_catalog *catalog,
                      ges_diagnostic **error) {
    const ges_registry registry = {sizeof registry, self, find_extension, NULL, NULL};
    ges_limits limits = ges_default_limits();
    limits.max_register_values = ges_host_limits(self->game)->max_register_values;
    limits.max_call_depth = ges_host_limits(self->game)->max_call_depth + 1;
    ges_host_config config = ges_lockstep_config(1);
    config.catalog = catalog;
    config.registry = &registry;
    config.limits = &limits;
    config.plain_stepper = true;
    ges_host *host = NULL;
    ges_signature *signature = NULL;
    ges_run_result result = GES_INIT(ges_run_result);
    ges_status status = ges_host_create(&config, &host);
    status = status == GES_OK ? ges_host_on(host, ANSWER, on_answer, self) : status;
    status = status == GES_OK ? ges_host_load(host, program, 0, NULL, error) : status;
    status = status == GES_OK ? ges_host_start(host, NULL) : status;
    status = status == GES_OK ? ges_signature_parse(NULL, self->signature.data, &signature) : status;
    status = status == GES_OK ? ges_host_call(host, signature, GES_ITEMS(ges_value, self->arguments),
                                              GES_COUNT(ges_value, self->arguments), &result)
                              : status;
    if (result.diagnostic != NULL || result.limit != NULL) {
        (void)ges_diagnostic_keep(result.limit != NULL ? result.limit->diagnostic : result.diagnostic, NULL, error);
        status = GES_ERROR_FAULT;
    }
    ges_signature_release(signature);
    ges_host_destroy(host);
    return status;
}

json_t *ges_debug_compute(ges_debugger *self, ges_formula *formula, const ges_chart *chart, ges_text expression,
                          const ges_buffer *variables, const char *part, ges_value *result) {
    ges_host *game = ges_debug_game(self)->host;
    evaluation job = {self, game, part, GES_EMPTY, GES_EMPTY, ges_nothing()};
    ges_buffer source = write_handler(&job, expression, variables);
    if (source.failed || formula->program == NULL || formula->chart != chart ||
        strcmp(source.data, formula->source.data) != 0) {
        ges_formula_release(formula);
        *formula = (ges_formula){chart, source, NULL};
    } else {
        ges_buffer_release(&source);
    }
    ges_diagnostic *problem = NULL;
    ges_catalog *catalog = NULL;
    ges_status status = formula->source.failed ? GES_ERROR_MEMORY : make_catalog(game, &catalog);
    status = status == GES_OK && formula->program == NULL ? compile(formula, catalog, &problem) : status;
    status = status == GES_OK ? run(&job, formula->program, catalog, &problem) : status;
    const char *reason = problem != NULL ? problem->message : ges_status_message(status);
    json_t *error = status != GES_OK ? ges_debug_string(ges_text_from(reason)) : NULL;
    *result = job.result;
    ges_diagnostic_release(problem);
    ges_catalog_release(catalog);
    ges_buffer_release(&job.arguments);
    ges_buffer_release(&job.signature);
    return error;
}

json_t *ges_debug_evaluate(ges_debugger *self, json_t *arguments, json_t **error) {
    const ges_stopped_frame *frame = ges_debug_frame(self, arguments);
    if (frame == NULL || frame->variables == 0) {
        return ges_debug_refuse(error, "There is no such frame.");
    }
    ges_formula formula = {0};
    ges_entry entry = {0};
    *error = ges_debug_compute(self, &formula, frame->chart, ges_debug_text(json_object_get(arguments, "expression")),
                               &GES_ITEMS(ges_handle, self->handles)[frame->variables - 1].entries,
                               json_string_value(self->part), &entry.value);
    json_t *body = *error == NULL ? ges_debug_show(self, &entry, "result") : NULL;
    ges_value_release(entry.value);
    ges_formula_release(&formula);
    return body;
}
