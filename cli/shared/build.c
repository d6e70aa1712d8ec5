// Compiles sources and reads .gesb files as the options ask.
#include "shared/build.h"

#include <stdlib.h>
#include <string.h>

#include "ges/geometry.h"
#include "shared/files.h"
#include "shared/paths.h"
#include "shared/report.h"

bool ges_cli_is_binary(const char *path) {
    return ges_cli_has_extension(path, ".gesb");
}

static bool read_catalog(const ges_cli_options *options, ges_catalog **catalog) {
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
static ges_program *compile_under_logical_names(const ges_cli_options *options, const ges_source *sources, size_t count,
                                                const ges_compile_options *settings) {
    ges_source *renamed = ges_cli_zeroed(count, sizeof *renamed);
    ges_cli_list names = {0};
    for (size_t i = 0; i < count; i++) {
        ges_cli_list_add(&names, ges_cli_relative_path(sources[i].name, options->source_root));
        renamed[i] = (ges_source){sizeof(ges_source), names.items[i], sources[i].text};
    }
    ges_program *program = NULL;
    ges_compile(renamed, count, settings, &program, NULL);
    ges_cli_list_release(&names);
    free(renamed);
    return program;
}

static ges_status compile_as_asked(const ges_cli_options *options, const ges_source *sources, size_t count,
                                   const ges_compile_options *settings, ges_program **program,
                                   ges_diagnostic **errors) {
    *errors = NULL;
    if (options->source_root == NULL) {
        return ges_compile(sources, count, settings, program, errors);
    }
    *program = compile_under_logical_names(options, sources, count, settings);
    if (*program != NULL) {
        return GES_OK;
    }
    // Errors always name the paths as they were given, which an editor can open, so a failure is compiled again.
    ges_status status = ges_compile(sources, count, settings, program, errors);
    ges_program_release(*program);
    *program = NULL;
    return status != GES_OK ? status : GES_ERROR_COMPILE;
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

/// Whether a compilation failed over a record that has the name of a geometry type.
static bool redefines_geometry(const ges_diagnostic *errors) {
    for (const ges_diagnostic *error = errors; error != NULL; error = error->next) {
        if (strcmp(error->code, GES_CODE_VALIDATE_DUPLICATE_TYPE) == 0 && error->symbol != NULL &&
            (strcmp(error->symbol, "Box") == 0 || strcmp(error->symbol, "Poly") == 0 ||
             strcmp(error->symbol, "Disc") == 0)) {
            return true;
        }
    }
    return false;
}

static ges_program *compile(const ges_cli_options *options, const ges_source *sources, size_t count) {
    ges_catalog *catalog = NULL;
    if (options->catalog != NULL && !read_catalog(options, &catalog)) {
        return NULL;
    }
    // An engine's catalog or a script that takes one of the geometry library's names goes without the library.
    const ges_catalog_definition open = {.struct_size = sizeof open, .open_extensions = true};
    ges_catalog *with_geometry = NULL;
    (void)ges_geometry_catalog(catalog != NULL ? ges_catalog_describe(catalog) : &open, NULL, &with_geometry);
    ges_compile_options settings = ges_default_compile_options();
    settings.debug_info = options->no_debug ? GES_DEBUG_NONE : GES_DEBUG_ALL;
    settings.program_version = options->program_version;
    settings.catalog = with_geometry != NULL ? with_geometry : catalog;
    ges_diagnostic *errors = NULL;
    ges_program *program = NULL;
    ges_status status = compile_as_asked(options, sources, count, &settings, &program, &errors);
    if (redefines_geometry(errors)) {
        ges_diagnostic_release(errors);
        settings.catalog = catalog;
        status = compile_as_asked(options, sources, count, &settings, &program, &errors);
    }
    if (status != GES_OK) {
        report_failure(options, status, errors);
    }
    ges_catalog_release(with_geometry);
    ges_catalog_release(catalog);
    return program;
}

ges_program *ges_cli_compile_files(const ges_cli_options *options, const ges_cli_list *files) {
    ges_buffer *texts = ges_cli_zeroed(files->count, sizeof *texts);
    ges_source *sources = ges_cli_zeroed(files->count, sizeof *sources);
    bool readable = true;
    for (size_t i = 0; i < files->count; i++) {
        texts[i].struct_size = sizeof *texts;
        readable = ges_cli_read_text(options, files->items[i], &texts[i]) && readable;
        sources[i] = (ges_source){sizeof(ges_source), files->items[i], ges_cli_contents(&texts[i])};
    }
    ges_program *program = readable ? compile(options, sources, files->count) : NULL;
    for (size_t i = 0; i < files->count; i++) {
        ges_buffer_release(&texts[i]);
    }
    free(texts);
    free(sources);
    return program;
}

ges_program *ges_cli_compile_text(const ges_cli_options *options, const char *name, ges_text text) {
    ges_source source = {sizeof source, name, text};
    return ges_cli_check_encoding(options, name, text) ? compile(options, &source, 1) : NULL;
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
