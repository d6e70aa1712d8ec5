// A program's life: reading, sharing and writing it.
#include "program/program.h"

#include <string.h>

#include "base/atomic.h"
#include "program/decode.h"
#include "program/migration.h"
#include "program/validate.h"

#define MEBIBYTE (UINT64_C(1) << 20)

void ges_read_options_init(ges_read_options *options, size_t struct_size) {
    const ges_read_options defaults = {.struct_size = sizeof defaults,
                                       .retention = GES_RETAIN_ALL,
                                       .max_file_bytes = 64 * MEBIBYTE,
                                       .max_sections = 256,
                                       .max_source_archive_bytes = 32 * MEBIBYTE,
                                       .max_opaque_bytes = 16 * MEBIBYTE,
                                       .max_instructions = UINT16_MAX,
                                       .max_bindings = UINT16_MAX,
                                       .max_strings = UINT16_MAX,
                                       .max_lists = UINT16_MAX};
    ges_fill_struct(options, struct_size, &defaults, sizeof defaults);
}

ges_status ges_program_read(const void *bytes, size_t size, const ges_read_options *options, ges_program **program,
                            ges_diagnostic **error) {
    GES_CLEAR(program);
    GES_CLEAR(error);
    if (program == NULL || (bytes == NULL && size != 0) || !GES_IS_ABSENT_OR_WHOLE(options)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_read_options settings = options != NULL ? *options : ges_default_read_options();
    ges_arena arena = {0};
    if (settings.retention < GES_RETAIN_ALL || settings.retention > GES_RETAIN_RUNTIME ||
        !ges_allocator_resolve(settings.allocator, &arena.allocator)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_arena scratch = {.allocator = arena.allocator};
    ges_refusal refusal = {0};
    ges_program draft = {.references = 1};
    ges_decoder decoder = {.file = bytes,
                           .end = size,
                           .options = &settings,
                           .image = &draft.image,
                           .arena = &arena,
                           .scratch = &scratch,
                           .refusal = &refusal};
    bool is_decoded = ges_decode_file(&decoder);
    if (is_decoded) {
        // The hash is of the file as it came, which is what the saves of its own release hold.
        ges_hash_required_sections(&decoder, draft.content_hash);
        ges_migrate_code((ges_instruction *)draft.image.code, draft.image.instruction_count);
    }
    if (is_decoded && ges_validate(&draft, &arena, &scratch, &refusal)) {
        *program = GES_ARENA_NEW(&arena, ges_program, 1);
    }
    ges_arena_release(&scratch);
    if (*program == NULL) {
        ges_arena_release(&arena);
        return ges_report_refusal(&refusal, &arena.allocator, error);
    }
    draft.arena = arena;
    **program = draft;
    return GES_OK;
}

ges_program *ges_program_keep(const ges_program *program) {
    ges_program *kept = (ges_program *)program;
    if (kept != NULL) {
        ges_atomic_retain(&kept->references);
    }
    return kept;
}

void ges_program_release(ges_program *program) {
    if (program != NULL && ges_atomic_release(&program->references)) {
        if (program->plan != NULL) {
            ges_arena_release(program->plan);
        }
        if (program->code != NULL) {
            ges_arena_release(program->code);
        }
        ges_arena_release(&program->arena);
    }
}

ges_status ges_program_validate(const ges_program *program, ges_diagnostic **error) {
    GES_CLEAR(error);
    if (program == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    // Other threads may be reading the program, so the findings go to a copy.
    ges_program copy = {.image = program->image};
    ges_arena scratch = {.allocator = program->arena.allocator};
    ges_refusal refusal = {0};
    bool valid = ges_validate(&copy, &scratch, &scratch, &refusal);
    ges_arena_release(&scratch);
    return valid ? GES_OK : ges_report_refusal(&refusal, &scratch.allocator, error);
}

size_t ges_program_encoded_size(const ges_program *program) {
    ges_output output;
    ges_output_begin(&output, NULL, NULL);
    if (program != NULL) {
        ges_image_put_file(&program->image, &output);
    }
    return (size_t)output.total;
}

ges_status ges_program_write(const ges_program *program, ges_write_fn write, void *user) {
    if (program == NULL || write == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_output output;
    ges_output_begin(&output, write, user);
    ges_image_put_file(&program->image, &output);
    return ges_output_end(&output);
}

static bool write_to_memory(void *user, const void *bytes, size_t length) {
    char **next = user;
    memcpy(*next, bytes, length);
    *next += length;
    return true;
}

ges_status ges_program_encode(const ges_program *program, void *destination, size_t capacity, size_t *written) {
    GES_CLEAR(written);
    if (program == NULL || (destination == NULL && capacity != 0)) {
        return GES_ERROR_ARGUMENT;
    }
    size_t size = ges_program_encoded_size(program);
    if (capacity < size) {
        return GES_ERROR_CAPACITY;
    }
    if (written != NULL) {
        *written = size;
    }
    char *next = destination;
    return ges_program_write(program, write_to_memory, &next);
}
