// Debug symbols, the source map and archive, and build metadata.
#include "base/names.h"
#include "base/sha256.h"
#include "base/utf8.h"
#include "program/ordering.h"
#include "program/validate.h"

static bool is_within(uint32_t start, uint32_t length, size_t size) {
    return start <= size && length <= size - start;
}

static bool check_symbol(ges_validator *validator, const ges_debug_symbol *symbol) {
    const ges_program *program = validator->program;
    ges_refusal *refusal = validator->refusal;
    size_t code_size = program->image.instruction_count;
    if ((symbol->kind != GES_DEBUG_PARAMETER && symbol->kind != GES_DEBUG_LOCAL) || symbol->name.length == 0) {
        return GES_REFUSE(refusal, INVALID_DEBUG_SYMBOL, "A debug symbol lacks a name or a known kind.");
    }
    if (symbol->code_start >= code_size || !is_within(symbol->code_start, symbol->code_length, code_size)) {
        return GES_REFUSE(refusal, INVALID_DEBUG_SYMBOL, "The debug symbol '%.60s' reaches past the end of the code.",
                          symbol->name.data);
    }
    size_t routine = validator->routine_of[symbol->code_start];
    return (routine < program->routine_count && symbol->register_index < program->routines[routine].largest_frame) ||
           GES_REFUSE(refusal, INVALID_DEBUG_SYMBOL,
                      "The debug symbol '%.60s' names register %lu, which its routine does not have.",
                      symbol->name.data, (unsigned long)symbol->register_index);
}

static bool is_sound_source(const ges_mapped_source *source) {
    for (size_t line = 1; line < source->line_count; line++) {
        if (source->line_starts[line] <= source->line_starts[line - 1] ||
            source->line_starts[line] > source->byte_length) {
            return false;
        }
    }
    return source->name.length != 0 && source->line_count != 0 && source->line_starts[0] == 0;
}

static bool check_source_map(const ges_image *image, ges_refusal *refusal) {
    for (size_t index = 0; index < image->mapped_source_count; index++) {
        ges_refusal_visit(refusal, GES_SECTION_SOURCE_MAP, (int64_t)index);
        if (!is_sound_source(&image->mapped_sources[index])) {
            return GES_REFUSE(refusal, INVALID_SOURCE_MAP, "A mapped source lacks a name or has impossible lines.");
        }
    }
    uint32_t covered = 0;
    for (size_t index = 0; index < image->mapping_count; index++) {
        const ges_mapping *mapping = &image->mappings[index];
        ges_refusal_visit(refusal, GES_SECTION_SOURCE_MAP, (int64_t)index);
        if (mapping->code_start < covered ||
            !is_within(mapping->code_start, mapping->code_length, image->instruction_count)) {
            return GES_REFUSE(refusal, INVALID_SOURCE_MAP, "A source mapping is out of order or outside the code.");
        }
        if (mapping->source_id >= image->mapped_source_count ||
            !is_within(mapping->source_start, mapping->source_length,
                       image->mapped_sources[mapping->source_id].byte_length)) {
            return GES_REFUSE(refusal, INVALID_SOURCE_MAP, "A source mapping lies outside the sources.");
        }
        covered = mapping->code_start + mapping->code_length;
    }
    return true;
}

static int order_source_ids(const void *context, uint32_t left, uint32_t right) {
    const ges_archived_source *sources = context;
    return ges_order_of(sources[left].source_id, sources[right].source_id);
}

static bool check_source_archive(ges_validator *validator) {
    const ges_image *image = validator->image;
    const uint32_t *firsts =
        ges_first_equals(validator->scratch, image->archived_source_count, order_source_ids, image->archived_sources);
    for (size_t index = 0; firsts != NULL && index < image->archived_source_count; index++) {
        ges_refusal_visit(validator->refusal, GES_SECTION_SOURCE_ARCHIVE, (int64_t)index);
        if (firsts[index] != index || image->archived_sources[index].name.length == 0) {
            return GES_REFUSE(validator->refusal, INVALID_SOURCE_ARCHIVE,
                              "An archived source lacks a name or repeats another's id.");
        }
    }
    return firsts != NULL;
}

static bool has_lines_of(const ges_mapped_source *source, ges_text text) {
    size_t line = 1;
    for (size_t offset = 0; offset < text.length; offset++) {
        // The NUL after the text makes it safe to look one byte ahead.
        unsigned char byte = (unsigned char)text.data[offset];
        if (byte <= '\r' && (byte == '\n' || (byte == '\r' && text.data[offset + 1] != '\n'))) {
            if (line == source->line_count || source->line_starts[line++] != offset + 1) {
                return false;
            }
        }
    }
    return line == source->line_count;
}

static bool describes(const ges_mapped_source *mapped, const ges_archived_source *archived) {
    uint8_t hash[GES_SHA256_SIZE];
    ges_sha256(archived->text.data, archived->text.length, hash);
    return ges_text_equal(mapped->name, archived->name) && mapped->byte_length == archived->text.length &&
           memcmp(hash, mapped->sha256, sizeof hash) == 0 && has_lines_of(mapped, archived->text);
}

static bool match_map_to_archive(ges_validator *validator) {
    const ges_image *image = validator->image;
    ges_refusal *refusal = validator->refusal;
    ges_refusal_visit(refusal, GES_SECTION_SOURCE_ARCHIVE, -1);
    if (image->archived_source_count != image->mapped_source_count) {
        return GES_REFUSE(refusal, SOURCE_METADATA_MISMATCH, "The source map has %zu sources, and the archive %zu.",
                          image->mapped_source_count, image->archived_source_count);
    }
    ges_mapped_text *texts = GES_ARENA_NEW(validator->arena, ges_mapped_text, image->mapped_source_count);
    if (texts == NULL) {
        return false;
    }
    for (size_t index = 0; index < image->archived_source_count; index++) {
        const ges_archived_source *source = &image->archived_sources[index];
        ges_refusal_visit(refusal, GES_SECTION_SOURCE_ARCHIVE, (int64_t)index);
        if (source->source_id >= image->mapped_source_count ||
            !describes(&image->mapped_sources[source->source_id], source)) {
            return GES_REFUSE(refusal, SOURCE_METADATA_MISMATCH,
                              "The archived source '%.100s' is not the one that the source map describes.",
                              source->name.data);
        }
        uint32_t *marks = GES_ARENA_NEW(validator->arena, uint32_t, ges_utf8_mark_count(source->text.length));
        if (marks == NULL) {
            return false;
        }
        ges_utf8_set_marks(source->text.data, source->text.length, marks);
        texts[source->source_id] = (ges_mapped_text){source->text.data, marks};
    }
    for (size_t index = 0; index < image->mapping_count; index++) {
        const ges_mapping *mapping = &image->mappings[index];
        const char *start = texts[mapping->source_id].bytes + mapping->source_start;
        ges_refusal_visit(refusal, GES_SECTION_SOURCE_MAP, (int64_t)index);
        if (ges_utf8_is_continuation(start[0]) || ges_utf8_is_continuation(start[mapping->source_length])) {
            return GES_REFUSE(refusal, INVALID_SOURCE_MAP, "A source mapping starts or ends within a character.");
        }
    }
    validator->program->mapped_texts = texts;
    return true;
}

bool ges_validate_debug_sections(ges_validator *validator) {
    const ges_image *image = validator->image;
    for (size_t index = 0; index < image->symbol_count; index++) {
        ges_refusal_visit(validator->refusal, GES_SECTION_DEBUG_SYMBOLS, (int64_t)index);
        if (!check_symbol(validator, &image->symbols[index])) {
            return false;
        }
    }
    if (!check_source_map(image, validator->refusal) || !check_source_archive(validator) ||
        (image->has_source_map && image->has_source_archive && !match_map_to_archive(validator))) {
        return false;
    }
    ges_refusal_visit(validator->refusal, GES_SECTION_BUILD_METADATA, -1);
    return image->compiler_id.data == NULL || (image->compiler_id.length != 0 && image->compiler_version.length != 0) ||
           GES_REFUSE(validator->refusal, INVALID_PROGRAM, "The build metadata lacks the compiler's name or version.");
}
