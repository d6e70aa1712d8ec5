// Compiles sources and reads .gesb files as the options ask.
#include "shared/build.h"

#include <stdlib.h>
#include <string.h>

#include "ges/geometry.h"
#include "ges/state.h"
#include "shared/analyze.h"
#include "shared/entities.h"
#include "shared/files.h"
#include "shared/paths.h"
#include "shared/project.h"
#include "shared/report.h"

bool ges_cli_is_binary(const char *path) {
    return ges_cli_has_extension(path, ".gesb");
}

bool ges_cli_read_catalog(const ges_cli_options *options, ges_catalog **catalog) {
    ges_buffer text = GES_INIT(ges_buffer);
    bool valid = ges_cli_read_text(options, options->catalog, &text);
    if (valid) {
        ges_diagnostic *error = NULL;
        ges_status status =
            ges_catalog_read(ges_cli_contents(&text).data, text.length, options->catalog, NULL, catalog, &error);
        valid = ges_cli_check(options, options->catalog, status, error);
    }
    ges_buffer_release(&text);
    return valid;
}

/// Compiles under names relative to the source root, and stays silent about errors.
static ges_status compile_under_logical_names(const ges_cli_options *options, const ges_source *sources, size_t count,
                                              const ges_compile_options *settings, ges_program **program) {
    ges_source *renamed = ges_cli_zeroed(count, sizeof *renamed);
    ges_cli_list names = {0};
    for (size_t i = 0; i < count; i++) {
        ges_cli_list_add(&names, ges_cli_relative_path(sources[i].name, options->source_root));
        renamed[i] = (ges_source){sizeof(ges_source), names.items[i], sources[i].text};
    }
    ges_status status = ges_compile(renamed, count, settings, program, NULL);
    ges_cli_list_release(&names);
    free(renamed);
    return status;
}

/// Diagnostics always name the paths as they were given, which an editor can open. So with a source root, the program
/// is compiled again under the names that it stores.
static ges_status compile_as_asked(const ges_cli_options *options, const ges_source *sources, size_t count,
                                   const ges_cli_sources *others, const ges_compile_options *settings,
                                   ges_program **program, ges_diagnostic **diagnostics) {
    *diagnostics = NULL;
    ges_status status = (options->command & (GES_CLI_CHECK | GES_CLI_COMPILE)) != 0
                            ? ges_cli_analyze(options, sources, count, others, settings, program, diagnostics)
                            : ges_compile(sources, count, settings, program, diagnostics);
    if (status == GES_OK && options->source_root != NULL) {
        ges_program_release(*program);
        status = compile_under_logical_names(options, sources, count, settings, program);
    }
    return status;
}

static void report_failure(const ges_cli_options *options, ges_status status, ges_diagnostic *errors) {
    if (status == GES_ERROR_ENCODING && errors == NULL) {
        ges_cli_fail(options, NULL, GES_CLI_CODE_ENCODING, "The path of a source file is not UTF-8. Rename it.");
    } else if (status == GES_ERROR_LIMIT && errors == NULL) {
        ges_cli_fail(options, NULL, GES_CLI_CODE_IO, "The sources have more than %d bytes.", GES_MAX_SOURCE_BYTES);
    } else {
        ges_cli_check(options, NULL, status, errors);
    }
}

bool ges_cli_is_geometry_type(const char *name) {
    return strcmp(name, "Box") == 0 || strcmp(name, "Poly") == 0 || strcmp(name, "Disc") == 0;
}

bool ges_cli_redefines_geometry(const ges_diagnostic *errors) {
    for (const ges_diagnostic *error = errors; error != NULL; error = error->next) {
        if (strcmp(error->code, GES_CODE_VALIDATE_DUPLICATE_TYPE) == 0 && error->symbol != NULL &&
            ges_cli_is_geometry_type(error->symbol)) {
            return true;
        }
    }
    return false;
}

static const char *const test_functions[] = {
#define GES_CLI_TEST_FUNCTION(function, signature) signature,
#include "shared/test_functions.def"
#undef GES_CLI_TEST_FUNCTION
};

static bool has_test_script(const ges_source *sources, size_t count) {
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        found = ges_cli_is_test_script(sources[i].name);
    }
    return found;
}

ges_catalog *ges_cli_extend_catalog(const ges_cli_options *options, const ges_catalog *engine, bool with_geometry,
                                    const ges_source *sources, size_t count) {
    bool is_test = has_test_script(sources, count);
    const ges_catalog_definition open = {.struct_size = sizeof open, .open_extensions = true};
    ges_catalog_definition own = engine != NULL ? *ges_catalog_describe(engine) : open;
    ges_extension *extensions = ges_cli_zeroed(
        own.extension_count + GES_CLI_ENTITY_FUNCTIONS + GES_CLI_COUNT(test_functions), sizeof *extensions);
    for (size_t i = 0; i < own.extension_count; i++) {
        extensions[i] = own.extensions[i];
    }
    own.extensions = extensions;
    // What ships to an engine cannot use the stand-ins' functions.
    if (options->command != GES_CLI_COMPILE) {
        ges_cli_entity_functions(NULL, extensions + own.extension_count);
        own.extension_count += GES_CLI_ENTITY_FUNCTIONS;
    }
    for (size_t i = 0; is_test && i < GES_CLI_COUNT(test_functions); i++) {
        extensions[own.extension_count++] =
            (ges_extension){.struct_size = sizeof *extensions, .signature = test_functions[i]};
    }
    ges_catalog *base = NULL;
    if (!with_geometry || ges_geometry_catalog(&own, NULL, &base) != GES_OK) {
        (void)ges_catalog_create(&own, NULL, &base);
    }
    ges_catalog *extended = NULL;
    (void)ges_state_catalog(base != NULL ? base : engine, NULL, &extended);
    ges_catalog_release(base);
    free(extensions);
    return extended;
}

static ges_program *compile(const ges_cli_options *options, const ges_source *sources, size_t count,
                            const ges_cli_sources *others) {
    ges_catalog *catalog = NULL;
    if (options->catalog != NULL && !ges_cli_read_catalog(options, &catalog)) {
        return NULL;
    }
    ges_catalog *extended = ges_cli_extend_catalog(options, catalog, true, sources, count);
    ges_compile_options settings = ges_default_compile_options();
    settings.debug_info = options->no_debug ? GES_DEBUG_NONE : GES_DEBUG_ALL;
    settings.program_version = options->program_version;
    settings.catalog = extended;
    ges_diagnostic *errors = NULL;
    ges_program *program = NULL;
    ges_status status = compile_as_asked(options, sources, count, others, &settings, &program, &errors);
    if (ges_cli_redefines_geometry(errors)) {
        ges_diagnostic_release(errors);
        ges_catalog_release(extended);
        extended = ges_cli_extend_catalog(options, catalog, false, sources, count);
        settings.catalog = extended;
        status = compile_as_asked(options, sources, count, others, &settings, &program, &errors);
    }
    if (status != GES_OK) {
        report_failure(options, status, errors);
    } else {
        ges_cli_report(options, NULL, errors);
        ges_diagnostic_release(errors);
    }
    ges_catalog_release(extended);
    ges_catalog_release(catalog);
    return program;
}

ges_program *ges_cli_compile_with(const ges_cli_options *options, const ges_cli_list *files, const char *generated) {
    ges_cli_list other_files = {0};
    ges_cli_sources sources;
    ges_cli_sources others;
    bool readable = ges_cli_read_sources(options, files, &sources);
    readable = ges_cli_expand(options, &options->others, &other_files) == GES_CLI_SUCCESS && readable;
    readable = ges_cli_read_sources(options, &other_files, &others) && readable;
    sources.items[files->count] = (ges_source){sizeof(ges_source), "<generated>", ges_text_from(generated)};
    ges_program *program =
        readable ? compile(options, sources.items, files->count + (generated != NULL), &others) : NULL;
    ges_cli_release_sources(&others);
    ges_cli_release_sources(&sources);
    ges_cli_list_release(&other_files);
    return program;
}

ges_program *ges_cli_compile_files(const ges_cli_options *options, const ges_cli_list *files) {
    return ges_cli_compile_with(options, files, NULL);
}

ges_program *ges_cli_compile_text(const ges_cli_options *options, const char *name, ges_text text) {
    ges_source source = {sizeof source, name, text};
    return ges_cli_check_encoding(options, name, text) ? compile(options, &source, 1, &(ges_cli_sources){NULL, NULL, 0})
                                                       : NULL;
}

ges_program *ges_cli_read_program(const ges_cli_options *options, const char *path) {
    ges_buffer bytes = GES_INIT(ges_buffer);
    ges_program *program = NULL;
    if (ges_cli_read_file(options, path, (size_t)ges_default_read_options().max_file_bytes, &bytes)) {
        ges_diagnostic *error = NULL;
        ges_status status = ges_program_read(ges_cli_contents(&bytes).data, bytes.length, NULL, &program, &error);
        ges_cli_check(options, path, status, error);
    }
    ges_buffer_release(&bytes);
    return program;
}
