// The public entry points, which run the phases in order: syntax, derive, check, optimize, lower and emit.
#include <string.h>

#include "base/names.h"
#include "check/check.h"
#include "compile.h"
#include "derive/derive.h"
#include "emit/emit.h"
#include "lower/lower.h"
#include "optimize/optimize.h"
#include "report.h"
#include "sources.h"

#define COMPILER_ID "ges.compiler.c"

void ges_compile_options_init(ges_compile_options *options, size_t struct_size) {
    const ges_compile_options defaults = {.struct_size = sizeof defaults, .debug_info = GES_DEBUG_ALL};
    ges_fill_struct(options, struct_size, &defaults, sizeof defaults);
}

/// Reading the file back validates it, so a program has passed the same checks wherever it came from.
static void read_back(ges_compilation *c, const ges_image *image, ges_program **program) {
    ges_buffer file = ges_compilation_buffer(c);
    ges_diagnostic *error = NULL;
    ges_status status = ges_image_encode(image, c->allocator, ges_buffer_write, &file);
    if (status == GES_OK) {
        ges_read_options options = ges_default_read_options();
        options.allocator = c->allocator;
        options.max_file_bytes = options.max_source_archive_bytes = UINT32_MAX;
        status = ges_program_read(file.data, file.length, &options, program, &error);
    }
    if (status == GES_ERROR_FORMAT && error != NULL) {
        ges_complain(c, GES_CODE_COMPILE_INVARIANT_VIOLATION, (ges_source_span){0, 0, 0},
                     "Expected the compiled program to be valid but found %s at entry %lld: %.200s", error->code,
                     (long long)error->entry_index, error->message);
    } else if (status != GES_OK) {
        c->out_of_memory = true;
    }
    ges_diagnostic_release(error);
    ges_buffer_release(&file);
}

static void emit_program(ges_compilation *c, const ges_compile_options *options, ges_program **program) {
    ges_image image = {.program_version = options->program_version};
    ges_build_image(c, &image);
    ges_add_debug_sections(c, options->debug_info, &image);
    image.compiler_id = GES_LITERAL(COMPILER_ID);
    image.compiler_version = GES_LITERAL(GES_VERSION);
    if (!ges_compilation_failed(c)) {
        read_back(c, &image, program);
    }
}

/// Parses and checks every source, whatever errors there are. The syntax errors come first.
static void read_sources(ges_compilation *c, const ges_source *sources, size_t count) {
    ges_take_sources(c, sources, count);
    for (uint32_t i = 0; i < c->source_count && !(c->portable && c->broken); i++) {
        ges_derive_source(c, i);
        c->broken = c->reported.first != NULL;
    }
    if (c->out_of_memory || (c->portable && c->broken)) {
        return;
    }
    ges_problem_list problems = {NULL, NULL};
    ges_problems_join(&problems, &c->reported);
    ges_check(c);
    ges_problems_join(&problems, &c->reported);
    c->reported = problems;
}

static void run_phases(ges_compilation *c, const ges_source *sources, size_t count, ges_check_observer observer) {
    static void (*const phases[])(ges_compilation *) = {ges_fold_constants, ges_lower, ges_lay_out_routines};
    read_sources(c, sources, count);
    if (observer.observe != NULL && !c->out_of_memory) {
        observer.observe(observer.user, c);
    }
    for (size_t i = 0; i < GES_COUNT_OF(phases) && !ges_compilation_failed(c); i++) {
        phases[i](c);
    }
}

static ges_status finish(ges_compilation *c, const ges_compile_options *options, ges_program **program,
                         ges_diagnostic **errors) {
    if (!ges_compilation_failed(c)) {
        emit_program(c, options, program);
    }
    if (c->out_of_memory) {
        return GES_ERROR_MEMORY;
    }
    if (c->reported.first == NULL) {
        return GES_OK;
    }
    return errors == NULL ? GES_ERROR_COMPILE : ges_export_problems(c, errors);
}

bool ges_read_compile_options(const ges_compile_options *given, ges_compile_options *options) {
    *options = ges_default_compile_options();
    if (given != NULL) {
        if (given->struct_size < offsetof(ges_compile_options, portable_diagnostics)) {
            return false;
        }
        memcpy(options, given, given->struct_size < sizeof *options ? given->struct_size : sizeof *options);
    }
    return options->debug_info <= GES_DEBUG_ALL;
}

ges_status ges_compile_observed(const ges_source *sources, size_t count, const ges_compile_options *options,
                                ges_check_observer observer, ges_program **program, ges_diagnostic **errors) {
    ges_allocator allocator;
    if (!ges_allocator_resolve(options->allocator, &allocator)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_status status = ges_accept_sources(sources, count);
    if (status != GES_OK) {
        return status;
    }
    ges_compilation c;
    ges_compilation_begin(&c, &allocator, options->catalog);
    c.portable = options->portable_diagnostics;
    run_phases(&c, sources, count, observer);
    if (c.crowded && !c.out_of_memory) {
        // The phases change the tree, so the second attempt starts from the source.
        ges_compilation_end(&c);
        ges_compilation_begin(&c, &allocator, options->catalog);
        c.frugal = true;
        run_phases(&c, sources, count, (ges_check_observer){NULL, NULL});
    }
    status = finish(&c, options, program, errors);
    ges_compilation_end(&c);
    return status;
}

ges_status ges_compile(const ges_source *sources, size_t count, const ges_compile_options *options,
                       ges_program **program, ges_diagnostic **errors) {
    GES_CLEAR(program);
    GES_CLEAR(errors);
    ges_compile_options filled;
    if (program == NULL || !ges_read_compile_options(options, &filled)) {
        return GES_ERROR_ARGUMENT;
    }
    return ges_compile_observed(sources, count, &filled, (ges_check_observer){NULL, NULL}, program, errors);
}

ges_status ges_compile_string(const char *name, const char *text, ges_program **program, ges_diagnostic **errors) {
    const ges_source source = {sizeof source, name, ges_text_from(text)};
    return ges_compile(text != NULL ? &source : NULL, 1, NULL, program, errors);
}
