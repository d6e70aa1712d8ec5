// The debug symbols, the source map and the source archive.
#include "base/sha256.h"
#include "core/code.h"
#include "emit/emit.h"

static bool ends_line(const ges_unit_source *source, uint32_t at) {
    const char *text = source->text;
    return text[at] == '\n' || (text[at] == '\r' && (at + 1 == source->length || text[at + 1] != '\n'));
}

ges_mapped_source ges_map_source(ges_compilation *c, const ges_unit_source *source) {
    size_t count = 1;
    for (uint32_t at = 0; at < source->length; at++) {
        count += ends_line(source, at);
    }
    uint32_t *starts = ges_compilation_allocate(c, count, sizeof *starts);
    size_t line = 1;
    for (uint32_t at = 0; starts != NULL && at < source->length; at++) {
        if (ends_line(source, at)) {
            starts[line++] = at + 1;
        }
    }
    return (ges_mapped_source){
        .name = ges_text_from(source->name), .byte_length = source->length, .line_starts = starts, .line_count = count};
}

/// Counts the symbols, and also stores them unless `symbols` is null.
static size_t list_symbols(const ges_compilation *c, ges_debug_symbol *symbols) {
    size_t count = 0;
    for (int turn = 0; turn < GES_ROUTINE_KIND_COUNT; turn++) {
        for (const ges_ir_routine *routine = c->routines[ges_lowering_order(turn)].first; routine != NULL;
             routine = routine->next) {
            for (const ges_register *reg = routine->named; reg != NULL; reg = reg->next_named, count++) {
                if (symbols != NULL) {
                    symbols[count] = (ges_debug_symbol){
                        .kind = reg->index < routine->parameter_count ? GES_DEBUG_PARAMETER : GES_DEBUG_LOCAL,
                        .name = {reg->name->text, reg->name->length},
                        .register_index = reg->index,
                        .code_start = routine->entry + reg->start,
                        .code_length = reg->reserved ? routine->length : reg->end + 1 - reg->start};
                }
            }
        }
    }
    return count;
}

static void add_symbols(ges_compilation *c, ges_image *image) {
    ges_debug_symbol *symbols = ges_compilation_allocate(c, list_symbols(c, NULL), sizeof *symbols);
    image->has_debug_symbols = true;
    image->symbols = symbols;
    image->symbol_count = list_symbols(c, symbols);
}

/// Neighbouring instructions with the same span share a mapping.
static void map_routine(const ges_ir_routine *routine, ges_mapping *mappings, size_t *count) {
    for (const ges_ir_step *step = routine->steps; step != NULL; step = step->next) {
        ges_arena_read_ahead(step);
        if (step->is_label || !step->mapped) {
            continue;
        }
        GES_ASSERT(step->span.start <= step->span.end);
        ges_mapping mapping = {.code_start = routine->entry + step->position,
                               .code_length = 1,
                               .source_id = step->span.source,
                               .source_start = step->span.start,
                               .source_length = step->span.end - step->span.start};
        ges_mapping *last = *count == 0 ? NULL : &mappings[*count - 1];
        if (last != NULL && last->code_start + last->code_length == mapping.code_start &&
            last->source_id == mapping.source_id && last->source_start == mapping.source_start &&
            last->source_length == mapping.source_length) {
            last->code_length++;
        } else {
            mappings[(*count)++] = mapping;
        }
    }
}

static void add_source_map(ges_compilation *c, ges_image *image) {
    ges_mapped_source *sources = ges_compilation_allocate(c, c->source_count, sizeof *sources);
    ges_mapping *mappings = ges_compilation_allocate(c, image->instruction_count, sizeof *mappings);
    if (sources == NULL || mappings == NULL) {
        return;
    }
    for (uint32_t i = 0; i < c->source_count; i++) {
        const ges_unit_source *source = &c->sources[i];
        sources[i] = ges_map_source(c, source);
        ges_sha256(source->text, source->length, sources[i].sha256);
    }
    for (const ges_ir_routine *routine = c->first_bound; routine != NULL; routine = routine->next_bound) {
        map_routine(routine, mappings, &image->mapping_count);
    }
    image->has_source_map = true;
    image->mapped_sources = sources;
    image->mapped_source_count = c->source_count;
    image->mappings = mappings;
}

static void add_source_archive(ges_compilation *c, ges_image *image) {
    ges_archived_source *sources = ges_compilation_allocate(c, c->source_count, sizeof *sources);
    for (uint32_t i = 0; sources != NULL && i < c->source_count; i++) {
        const ges_unit_source *source = &c->sources[i];
        sources[i] = (ges_archived_source){
            .source_id = i, .name = ges_text_from(source->name), .text = {source->text, source->length}};
    }
    image->has_source_archive = true;
    image->archived_sources = sources;
    image->archived_source_count = c->source_count;
}

void ges_add_debug_sections(ges_compilation *c, uint32_t flags, ges_image *image) {
    if ((flags & GES_DEBUG_SYMBOLS) != 0) {
        add_symbols(c, image);
    }
    if ((flags & GES_DEBUG_SOURCE_MAP) != 0) {
        add_source_map(c, image);
    }
    if ((flags & GES_DEBUG_SOURCE_ARCHIVE) != 0) {
        add_source_archive(c, image);
    }
}
