// The public entry points, which run the phases in order: syntax, check, optimize, lower and emit.
#include <string.h>

#include "base/float_mode.h"
#include "base/hash.h"
#include "base/names.h"
#include "base/utf8.h"
#include "check/check.h"
#include "emit/emit.h"
#include "lower/lower.h"
#include "optimize/optimize.h"
#include "report.h"
#include "syntax/token.h"
#include "syntax/tree.h"

#define COMPILER_ID "ges.compiler.c"
#define UNNAMED_SOURCE "<source>"

enum {
    BYTES_PER_SOURCE_BYTE = 48, ///< What compiling code without comments takes.
    MOST_EXPECTED_SOURCE_BYTES = 512 * 1024
};

void ges_compile_options_init(ges_compile_options *options, size_t struct_size) {
    const ges_compile_options defaults = {.struct_size = sizeof defaults, .debug_info = GES_DEBUG_ALL};
    if (options != NULL) {
        ges_fill_struct(options, struct_size, &defaults, sizeof defaults);
    }
}

static ges_status check_sources(const ges_source *sources, size_t count) {
    if (count > 0 && !GES_IS_WHOLE(sources)) {
        return GES_ERROR_ARGUMENT;
    }
    if (count > GES_MAX_SOURCE_BYTES) {
        return GES_ERROR_LIMIT;
    }
    size_t room = GES_MAX_SOURCE_BYTES;
    for (size_t i = 0; i < count; i++) {
        const ges_source *source = GES_ELEMENT(ges_source, sources, i);
        if (source->text.data == NULL && source->text.length > 0) {
            return GES_ERROR_ARGUMENT;
        }
        if (source->name != NULL && !ges_utf8_is_valid(source->name, strlen(source->name))) {
            return GES_ERROR_ENCODING;
        }
        if (source->text.length > room) {
            return GES_ERROR_LIMIT;
        }
        room -= source->text.length;
    }
    return GES_OK;
}

static void parse_sources(ges_compilation *c, const ges_source *sources, size_t count) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        ges_text text = GES_ELEMENT(ges_source, sources, i)->text;
        length += text.length;
        c->hash_seed = ges_hash_word(c->hash_seed, ges_hash_bytes(text.data != NULL ? text.data : "", text.length));
    }
    c->arena.expected =
        (length < MOST_EXPECTED_SOURCE_BYTES ? length : MOST_EXPECTED_SOURCE_BYTES) * BYTES_PER_SOURCE_BYTE;
    c->sources = ges_compilation_allocate(c, count, sizeof *c->sources);
    ges_declare_words(c);
    for (uint32_t i = 0; i < count && !ges_compilation_failed(c); i++) {
        const ges_source *given = GES_ELEMENT(ges_source, sources, i);
        ges_text text = given->text.data != NULL ? given->text : GES_LITERAL("");
        size_t mark = ges_utf8_bom_length(text.data, text.length);
        c->sources[i] =
            (ges_unit_source){.name = given->name != NULL && given->name[0] != '\0' ? given->name : UNNAMED_SOURCE,
                              .text = text.data + mark,
                              .length = (uint32_t)(text.length - mark)};
        c->source_count++;
        ges_parse_source(c, i);
    }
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

static void run_phases(ges_compilation *c, const ges_source *sources, size_t count) {
    static void (*const phases[])(ges_compilation *) = {ges_check, ges_fold_constants, ges_lower, ges_lay_out_routines};
    parse_sources(c, sources, count);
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

ges_status ges_compile(const ges_source *sources, size_t count, const ges_compile_options *options,
                       ges_program **program, ges_diagnostic **errors) {
    if (program != NULL) {
        *program = NULL;
    }
    if (errors != NULL) {
        *errors = NULL;
    }
    const ges_compile_options defaults = ges_default_compile_options();
    options = options != NULL ? options : &defaults;
    ges_allocator allocator;
    if (program == NULL || !GES_IS_WHOLE(options) || options->debug_info > GES_DEBUG_ALL ||
        !ges_allocator_resolve(options->allocator, &allocator)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_status status = check_sources(sources, count);
    if (status != GES_OK) {
        return status;
    }
    // Literals and folded constants must round alike whatever mode the engine's thread is in.
    ges_float_mode mode;
    ges_float_take(&mode);
    ges_compilation c;
    ges_compilation_begin(&c, &allocator, options->catalog);
    run_phases(&c, sources, count);
    if (c.crowded && !c.out_of_memory) {
        // The phases change the tree, so the second attempt starts from the source.
        ges_compilation_end(&c);
        ges_compilation_begin(&c, &allocator, options->catalog);
        c.frugal = true;
        run_phases(&c, sources, count);
    }
    status = finish(&c, options, program, errors);
    ges_compilation_end(&c);
    ges_float_give(&mode);
    return status;
}

ges_status ges_compile_string(const char *name, const char *text, ges_program **program, ges_diagnostic **errors) {
    const ges_source source = {sizeof source, name, ges_text_from(text)};
    return ges_compile(text != NULL ? &source : NULL, 1, NULL, program, errors);
}
