// Builds hosts whose imports lead to the libraries and to stand-ins.
#include "shared/engine.h"

#include <stdlib.h>
#include <string.h>

#include "ges/geometry.h"
#include "ges/state.h"
#include "shared/build.h"
#include "shared/entities.h"
#include "shared/files.h"
#include "shared/report.h"
#include "shared/stand_ins.h"

struct ges_cli_engine {
    const ges_cli_options *options;
    ges_catalog *described; ///< NULL without `--catalog`.
    ges_document *data;     ///< For each of the options'.
    ges_cli_stand_ins stand_ins;
};

/// What belongs to one host, and is freed with it.
typedef struct stage {
    const ges_cli_engine *engine;
    ges_registry outer; ///< The command's own.
    bool has_seed;
    int64_t seed;
    ges_catalog *common;
    ges_catalog *catalog; ///< That and the state, which the second host borrows from the first.
    ges_cli_entities entities;
    ges_cli_backstage backstage;
} stage;

/// An extension that a program has imported.
typedef struct import_site {
    stage *stage;
    char *id;
    char *function; ///< The id of its stand-in.
} import_site;

ges_cli_engine *ges_cli_engine_open(const ges_cli_options *options) {
    ges_cli_engine *engine = ges_cli_zeroed(1, sizeof *engine);
    engine->options = options;
    engine->data = ges_cli_zeroed(options->data_files.count, sizeof *engine->data);
    bool is_read = options->catalog == NULL || ges_cli_read_catalog(options, &engine->described);
    for (size_t i = 0; i < options->data_files.count; i++) {
        engine->data[i].struct_size = sizeof *engine->data;
        is_read = ges_cli_read_document(options, options->data_files.items[i], &engine->data[i]) && is_read;
    }
    if (!is_read) {
        ges_cli_engine_close(engine);
    }
    return is_read ? engine : NULL;
}

void ges_cli_engine_close(ges_cli_engine *engine) {
    if (engine == NULL) {
        return;
    }
    for (size_t i = 0; i < engine->options->data_files.count; i++) {
        ges_document_release(&engine->data[i]);
    }
    ges_cli_stand_ins_release(&engine->stand_ins);
    ges_catalog_release(engine->described);
    free(engine->data);
    free(engine);
}

ges_program *ges_cli_engine_compile(ges_cli_engine *engine, const ges_cli_list *files) {
    ges_program *program = ges_cli_compile_files(engine->options, files);
    if (program != NULL && engine->described != NULL &&
        !ges_cli_stand_ins_take(&engine->stand_ins, engine->options, files, program)) {
        ges_program_release(program);
        return NULL;
    }
    return program;
}

static ges_status call_stand_in(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    const import_site *site = user;
    const ges_cli_stand_ins *stand_ins = &site->stage->engine->stand_ins;
    size_t index = ges_cli_find_stand_in(stand_ins, site->function);
    if (index == stand_ins->ids.count) {
        return ges_cli_fail_call(call, GES_CLI_CODE_MISSING_STAND_IN,
                                 "':%s' has no stand-in. Define the function %s in a scenario.", site->id,
                                 site->function);
    }
    return ges_cli_run_stand_in(&site->stage->backstage, index, call, arguments, count);
}

static ges_status construct(void *user, ges_call *call, const char *constructor_id, const ges_value *arguments,
                            size_t count) {
    stage *self = user;
    char *function = ges_cli_format("new%s", constructor_id);
    size_t index = ges_cli_find_stand_in(&self->engine->stand_ins, function);
    free(function);
    return index != self->engine->stand_ins.ids.count
               ? ges_cli_run_stand_in(&self->backstage, index, call, arguments, count)
               : GES_OK;
}

/// A stand-in's `:state.*` runs as a call of the script that it answers, so that there is one map.
static ges_status call_state(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    const import_site *site = user;
    const ges_extension *real = ges_catalog_find_extension(site->stage->catalog, site->id);
    ges_call *caller = site->stage->backstage.caller;
    // The second host has the data too, which saves copying a table for each row.
    if (strcmp(site->id, "state.get(_)") == 0) {
        ges_status status = real->call(real->user, call, arguments, count);
        if (status != GES_OK || ges_value_kind(ges_call_result(call)) != GES_KIND_NOTHING) {
            return status;
        }
    }
    if (ges_call_context(caller) == NULL) {
        return ges_cli_fail_call(call, GES_CLI_CODE_STAND_IN, "A constructor cannot use the state.");
    }
    ges_status status = real->call(real->user, caller, arguments, count);
    site->stage->backstage.caller_status = status;
    return status == GES_OK ? ges_call_return(call, ges_call_result(caller)) : status;
}

static void free_site(void *user) {
    import_site *site = user;
    free(site->id);
    free(site->function);
    free(site);
}

static bool find_extension(void *user, const ges_import *import, ges_extension *extension) {
    stage *self = user;
    const ges_catalog *described = self->engine->described;
    if (self->outer.find_extension != NULL && self->outer.find_extension(self->outer.user, import, extension)) {
        return true;
    }
    bool is_state = ges_catalog_find_extension(self->catalog, import->id) != NULL;
    if (!is_state && (described == NULL || (!ges_catalog_describe(described)->open_extensions &&
                                            ges_catalog_find_extension(described, import->id) == NULL))) {
        return false;
    }
    const char *rest = strchr(import->id, '.') + 1;
    import_site *site = ges_cli_zeroed(1, sizeof *site);
    *site = (import_site){self, ges_cli_copy(import->id),
                          ges_cli_format("%s%c%s", import->name, *rest - 'a' + 'A', rest + 1)};
    extension->call = is_state ? call_state : call_stand_in;
    extension->user = site;
    extension->destroy = free_site;
    return true;
}

static bool mount_data(const ges_cli_engine *engine, ges_host *host) {
    const ges_cli_options *options = engine->options;
    for (size_t i = 0; i < options->data_files.count; i++) {
        const char *path = options->data_files.items[i];
        ges_status status = ges_host_mount(host, ges_text_from(options->data_names.items[i]), engine->data[i].root);
        if (status == GES_ERROR_LIMIT) {
            return ges_cli_fail(options, path, GES_CLI_CODE_LIMIT,
                                "The data does not fit into MaxMemoryBytes. --max-memory raises this limit.");
        }
        if (!ges_cli_check(options, path, status, NULL)) {
            return false;
        }
    }
    return true;
}

static ges_status create_second_host(void *user, ges_host **host) {
    stage *self = user;
    const ges_cli_options *options = self->engine->options;
    const ges_registry registry = {.struct_size = sizeof registry, .user = self, .find_extension = find_extension};
    // Its numbers are not those that the scripts draw.
    const ges_host_config config = {.struct_size = sizeof config,
                                    .manual_clock = true,
                                    .has_seed = self->has_seed,
                                    .seed = ~self->seed,
                                    .limits = &options->limits,
                                    .catalog = self->common,
                                    .registry = &registry};
    ges_status status = ges_host_create(&config, host);
    return status == GES_OK && !mount_data(self->engine, *host) ? GES_ERROR_MEMORY : status;
}

static void close_stage(void *user) {
    stage *self = user;
    ges_cli_backstage_close(&self->backstage);
    ges_cli_entities_release(&self->entities);
    ges_catalog_release(self->catalog);
    ges_catalog_release(self->common);
    free(self);
}

static ges_status make_catalogs(stage *self) {
    const ges_catalog *described = self->engine->described;
    size_t listed = described != NULL ? ges_catalog_describe(described)->type_count : 0;
    // A catalog that an engine wrote lists the geometry library's types, if it has that.
    bool lists_geometry = ges_catalog_find_extension(described, "geometry.bounds(_)") != NULL;
    ges_type **types = ges_cli_zeroed(listed, sizeof(ges_type *));
    ges_extension functions[GES_CLI_ENTITY_FUNCTIONS];
    ges_cli_entity_functions(&self->entities, functions);
    ges_catalog_definition own = {.struct_size = sizeof own,
                                  .types = (const ges_type *const *)types,
                                  .extensions = functions,
                                  .extension_count = described != NULL ? GES_CLI_COUNT(functions) : 0};
    ges_status status = GES_OK;
    for (size_t i = 0; i < listed && status == GES_OK; i++) {
        const ges_type *type = ges_catalog_describe(described)->types[i];
        if (!lists_geometry || !ges_cli_is_geometry_type(ges_type_describe(type)->name)) {
            status = ges_cli_entity_type(&self->entities, type, &types[own.type_count++]);
        }
    }
    status = status == GES_OK ? ges_geometry_catalog(&own, NULL, &self->common) : status;
    status = status == GES_ERROR_DUPLICATE ? ges_catalog_create(&own, NULL, &self->common) : status;
    for (size_t i = 0; i < own.type_count; i++) {
        ges_type_release(types[i]);
    }
    free((void *)types);
    self->entities.catalog = self->common;
    return status == GES_OK ? ges_state_catalog(self->common, NULL, &self->catalog) : status;
}

static ges_status on_command(void *user, ges_context *context, const ges_message *message) {
    (void)user;
    (void)context;
    (void)message;
    return GES_OK;
}

static ges_status accept_commands(const ges_catalog_definition *described, ges_host *host) {
    ges_status status = GES_OK;
    for (size_t i = 0; described != NULL && i < described->declaration_count && status == GES_OK; i++) {
        if (described->declarations[i].kind == GES_DECLARATION_COMMAND) {
            status = ges_host_on(host, described->declarations[i].signature, on_command, NULL);
        }
    }
    return status;
}

bool ges_cli_engine_create_host(ges_cli_engine *engine, const ges_host_config *config, ges_host **host) {
    stage *self = ges_cli_zeroed(1, sizeof *self);
    *self = (stage){.engine = engine,
                    .has_seed = config->has_seed,
                    .seed = config->seed,
                    .entities = {.construct = construct, .user = self},
                    .backstage = {.stand_ins = &engine->stand_ins, .create_host = create_second_host, .user = self}};
    if (config->registry != NULL) {
        self->outer = *config->registry;
    }
    ges_registry registry = {sizeof registry, self, find_extension, NULL, close_stage};
    ges_status status = make_catalogs(self);
    ges_host_config whole = *config;
    whole.catalog = self->catalog;
    whole.registry = &registry;
    *host = NULL;
    status = status == GES_OK ? ges_host_create(&whole, host) : status;
    if (status != GES_OK) {
        close_stage(self);
    }
    status = status == GES_OK ? accept_commands(ges_catalog_describe(engine->described), *host) : status;
    return ges_cli_check(engine->options, NULL, status, NULL) && mount_data(engine, *host);
}
