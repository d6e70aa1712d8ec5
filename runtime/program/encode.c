// The canonical form of a `.gesb` file.
#include "program/image.h"
#include "program/ordering.h"

extern inline ges_index_list ges_image_list(const ges_image *image, uint16_t index);

typedef void (*put_fn)(const ges_image *image, ges_output *output);

static void put_u16(ges_output *output, uint64_t value) {
    ges_put_little(output, value, 2);
}

static void put_u32(ges_output *output, uint64_t value) {
    ges_put_little(output, value, 4);
}

static void put_text(ges_output *output, ges_text text) {
    put_u32(output, text.length);
    ges_put(output, text.data, text.length);
}

static void put_texts(ges_output *output, const ges_text *texts, size_t count) {
    put_u32(output, count);
    for (size_t index = 0; index < count; index++) {
        put_text(output, texts[index]);
    }
}

static void put_metadata(const ges_image *image, ges_output *output) {
    put_u16(output, image->module_name);
    put_u16(output, image->required_registers);
    put_u16(output, image->required_call_depth);
    put_u16(output, 0);
    ges_put_little(output, image->program_version, 8);
}

static void put_strings(const ges_image *image, ges_output *output) {
    put_texts(output, image->strings, image->string_count);
}

static void put_lists(const ges_image *image, ges_output *output) {
    put_u32(output, image->list_count);
    for (size_t index = 0; index < image->list_count; index++) {
        ges_index_list list = image->lists[index];
        put_u32(output, list.count);
        for (size_t item = 0; item < list.count; item++) {
            put_u16(output, list.items[item]);
        }
    }
}

static void put_bindings(const ges_image *image, ges_output *output) {
    put_u32(output, image->binding_count);
    for (size_t index = 0; index < image->binding_count; index++) {
        const ges_binding *binding = &image->bindings[index];
        put_u16(output,
                (uint8_t)binding->kind | (binding->has_tag_alternatives ? GES_BINDING_HAS_ALTERNATIVES << 8 : 0U));
        put_u16(output, binding->id);
        put_u16(output, binding->name);
        put_u16(output, binding->arguments);
        put_u16(output, binding->required_tags);
        put_u16(output, binding->excluded_tags);
        put_u16(output, binding->entry);
        put_u16(output, binding->required_registers);
        put_u16(output, binding->required_call_depth);
        put_u16(output, binding->tag_alternatives);
    }
}

static void put_code(const ges_image *image, ges_output *output) {
    put_u32(output, image->instruction_count);
    for (size_t address = 0; address < image->instruction_count; address++) {
        const ges_instruction *instruction = &image->code[address];
        ges_put_little(output, instruction->opcode, 1);
        ges_put_little(output, instruction->unit_and_flags, 1);
        put_u16(output, instruction->destination);
        put_u16(output, instruction->x);
        put_u16(output, instruction->y);
        ges_put_little(output, instruction->payload, 8);
    }
}

static void put_symbols(const ges_image *image, ges_output *output) {
    put_texts(output, image->symbol_names, image->symbol_name_count);
    put_u32(output, image->symbol_count);
    for (size_t index = 0; index < image->symbol_count; index++) {
        const ges_debug_symbol *symbol = &image->symbols[index];
        put_u16(output, (uint8_t)symbol->kind);
        put_u16(output, symbol->register_index);
        put_u32(output, image->symbol_name_indexes[index]);
        put_u32(output, symbol->code_start);
        put_u32(output, symbol->code_length);
    }
}

static void put_source_map(const ges_image *image, ges_output *output) {
    put_u32(output, image->mapped_source_count);
    for (size_t index = 0; index < image->mapped_source_count; index++) {
        const ges_mapped_source *source = &image->mapped_sources[index];
        put_text(output, source->name);
        put_u32(output, source->byte_length);
        ges_put(output, source->sha256, sizeof source->sha256);
        put_u32(output, source->line_count);
        for (size_t line = 0; line < source->line_count; line++) {
            put_u32(output, source->line_starts[line]);
        }
    }
    put_u32(output, image->mapping_count);
    for (size_t index = 0; index < image->mapping_count; index++) {
        const ges_mapping *mapping = &image->mappings[index];
        put_u32(output, mapping->code_start);
        put_u32(output, mapping->code_length);
        put_u32(output, mapping->source_id);
        put_u32(output, mapping->source_start);
        put_u32(output, mapping->source_length);
    }
}

static void put_source_archive(const ges_image *image, ges_output *output) {
    put_u32(output, image->archived_source_count);
    for (size_t index = 0; index < image->archived_source_count; index++) {
        const ges_archived_source *source = &image->archived_sources[index];
        put_u32(output, source->source_id);
        put_text(output, source->name);
        put_text(output, source->text);
    }
}

static void put_build_metadata(const ges_image *image, ges_output *output) {
    put_text(output, image->compiler_id);
    put_text(output, image->compiler_version);
}

static uint64_t measure(const ges_image *image, put_fn put) {
    ges_output counter;
    ges_output_begin(&counter, NULL, NULL);
    put(image, &counter);
    return counter.total;
}

static void put_section_header(ges_output *output, unsigned type, unsigned flags, unsigned version, uint64_t size) {
    put_u16(output, type);
    put_u16(output, flags);
    put_u16(output, version);
    put_u16(output, 0);
    put_u32(output, size);
}

static void put_section(const ges_image *image, ges_output *output, unsigned type, unsigned flags, put_fn put) {
    // Output that is only being counted has no use for the true length.
    put_section_header(output, type, flags, 1, output->write != NULL ? measure(image, put) : 0);
    put(image, output);
}

static void put_sections(const ges_image *image, ges_output *output) {
    put_section(image, output, GES_SECTION_METADATA, GES_SECTION_REQUIRED, put_metadata);
    put_section(image, output, GES_SECTION_STRINGS, GES_SECTION_REQUIRED, put_strings);
    put_section(image, output, GES_SECTION_LISTS, GES_SECTION_REQUIRED, put_lists);
    put_section(image, output, GES_SECTION_BINDINGS, GES_SECTION_REQUIRED, put_bindings);
    put_section(image, output, GES_SECTION_CODE, GES_SECTION_REQUIRED, put_code);
    if (image->has_debug_symbols) {
        put_section(image, output, GES_SECTION_DEBUG_SYMBOLS, 0, put_symbols);
    }
    if (image->has_source_map) {
        put_section(image, output, GES_SECTION_SOURCE_MAP, 0, put_source_map);
    }
    if (image->has_source_archive) {
        put_section(image, output, GES_SECTION_SOURCE_ARCHIVE, 0, put_source_archive);
    }
    if (image->compiler_id.data != NULL) {
        put_section(image, output, GES_SECTION_BUILD_METADATA, 0, put_build_metadata);
    }
    for (size_t index = 0; index < image->opaque_section_count; index++) {
        const ges_opaque_section *section = &image->opaque_sections[index];
        put_section_header(output, section->type, section->flags, section->version, section->size);
        ges_put(output, section->payload, section->size);
    }
}

void ges_image_put_file(const ges_image *image, ges_output *output) {
    ges_put_string(output, GES_FILE_MAGIC);
    put_u16(output, GES_FILE_VERSION);
    put_u16(output, 0);
    put_u32(output, GES_FILE_HEADER_SIZE);
    put_u32(output, output->write != NULL ? GES_FILE_HEADER_SIZE + measure(image, put_sections) : 0);
    put_sections(image, output);
}

static int order_by_storage(const void *context, uint32_t left, uint32_t right) {
    const ges_debug_symbol *symbols = context;
    int order = ges_order_of((uintptr_t)symbols[left].name.data, (uintptr_t)symbols[right].name.data);
    return order != 0 ? order : ges_order_of(symbols[left].name.length, symbols[right].name.length);
}

/// Turns each item's first equal into the number of its group, counting groups as they appear. Returns their count.
static size_t number_groups(uint32_t *firsts, size_t count) {
    uint32_t groups = 0;
    for (size_t index = 0; index < count; index++) {
        firsts[index] = firsts[index] == index ? groups++ : firsts[firsts[index]];
    }
    return groups;
}

bool ges_image_pool_names(ges_image *image, ges_arena *arena, ges_arena *scratch) {
    // Symbols that share storage are grouped first, so that a long name is not compared once for each of them.
    size_t count = image->symbol_count;
    uint32_t *stored_as = ges_first_equals(scratch, count, order_by_storage, image->symbols);
    size_t stored_count = stored_as != NULL ? number_groups(stored_as, count) : 0;
    ges_text *stored = GES_ARENA_NEW(scratch, ges_text, stored_count);
    if (stored_as == NULL || stored == NULL) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        stored[stored_as[index]] = image->symbols[index].name;
    }
    uint32_t *pooled_as = ges_first_equals(scratch, stored_count, ges_order_texts, stored);
    size_t name_count = pooled_as != NULL ? number_groups(pooled_as, stored_count) : 0;
    ges_text *names = GES_ARENA_NEW(arena, ges_text, name_count);
    uint32_t *indexes = GES_ARENA_NEW(arena, uint32_t, count);
    if (pooled_as == NULL || names == NULL || indexes == NULL) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        indexes[index] = pooled_as[stored_as[index]];
        names[indexes[index]] = image->symbols[index].name;
    }
    image->symbol_names = names;
    image->symbol_name_count = name_count;
    image->symbol_name_indexes = indexes;
    return true;
}

ges_status ges_image_encode(const ges_image *image, const ges_allocator *allocator, ges_write_fn write, void *user) {
    ges_arena scratch = {0};
    if (!ges_allocator_resolve(allocator, &scratch.allocator)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_image pooled = *image;
    ges_status status = GES_ERROR_MEMORY;
    if (!image->has_debug_symbols || ges_image_pool_names(&pooled, &scratch, &scratch)) {
        ges_output output;
        ges_output_begin(&output, write, user);
        ges_image_put_file(&pooled, &output);
        status = ges_output_end(&output);
    }
    ges_arena_release(&scratch);
    return status;
}
