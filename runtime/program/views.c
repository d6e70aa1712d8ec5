// The public views of a program's tables.
#include <string.h>

#include "program/program.h"

/// The image of no program, whose tables are all empty.
static const ges_image *image_of(const ges_program *program) {
    static const ges_image nothing = {0};
    return program != NULL ? &program->image : &nothing;
}

/// Copies an entry of a table, or zeros if there is none.
static ges_status copy_entry(const void *table, size_t count, size_t index, void *entry, size_t size) {
    if (entry == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    if (index >= count) {
        memset(entry, 0, size);
        return GES_ERROR_ARGUMENT;
    }
    memcpy(entry, (const char *)table + index * size, size);
    return GES_OK;
}

/// The same for an entry that starts with its `struct_size`.
static ges_status fill_entry(const void *table, size_t count, size_t index, void *entry, size_t size) {
    uint32_t *struct_size = entry;
    if (entry == NULL || *struct_size < size) {
        return GES_ERROR_ARGUMENT;
    }
    uint32_t their_size = *struct_size;
    memset(entry, 0, their_size);
    ges_status status = copy_entry(table, count, index, entry, size);
    *struct_size = their_size;
    return status;
}

ges_status ges_program_describe(const ges_program *program, ges_program_info *info) {
    if (program == NULL) {
        return fill_entry(NULL, 0, 0, info, sizeof *info);
    }
    const ges_image *image = &program->image;
    ges_program_info found = {.format_version = GES_FILE_VERSION,
                              .module_name = image->strings[image->module_name].data,
                              .program_version = image->program_version,
                              .required_registers = image->required_registers,
                              .required_call_depth = image->required_call_depth,
                              .string_count = image->string_count,
                              .list_count = image->list_count,
                              .binding_count = image->binding_count,
                              .instruction_count = image->instruction_count,
                              .symbol_count = image->symbol_count,
                              .mapped_source_count = image->mapped_source_count,
                              .mapping_count = image->mapping_count,
                              .archived_source_count = image->archived_source_count,
                              .opaque_section_count = image->opaque_section_count,
                              .has_debug_symbols = image->has_debug_symbols,
                              .has_source_map = image->has_source_map,
                              .has_source_archive = image->has_source_archive,
                              .compiler_id = image->compiler_id,
                              .compiler_version = image->compiler_version};
    memcpy(found.content_hash, program->content_hash, sizeof found.content_hash);
    return fill_entry(&found, 1, 0, info, sizeof *info);
}

ges_status ges_program_string(const ges_program *program, size_t index, ges_text *string) {
    const ges_image *image = image_of(program);
    return copy_entry(image->strings, image->string_count, index, string, sizeof *string);
}

ges_status ges_program_list(const ges_program *program, size_t index, ges_index_list *list) {
    const ges_image *image = image_of(program);
    ges_status status = copy_entry(image->lists, image->list_count, index, list, sizeof *list);
    return index == GES_NO_INDEX && program != NULL && list != NULL ? GES_OK : status;
}

ges_status ges_program_binding(const ges_program *program, size_t index, ges_binding *binding) {
    // The struct of release 0.1.0 ends before the tag alternatives.
    if (binding == NULL || binding->struct_size < offsetof(ges_binding, has_tag_alternatives)) {
        return GES_ERROR_ARGUMENT;
    }
    const ges_image *image = image_of(program);
    bool exists = index < image->binding_count;
    return fill_entry(exists ? &image->bindings[index] : NULL, exists, 0, binding,
                      binding->struct_size < sizeof *binding ? binding->struct_size : sizeof *binding);
}

ges_status ges_program_instruction(const ges_program *program, size_t address, ges_instruction *instruction) {
    const ges_image *image = image_of(program);
    return copy_entry(image->code, image->instruction_count, address, instruction, sizeof *instruction);
}

ges_status ges_program_symbol(const ges_program *program, size_t index, ges_debug_symbol *symbol) {
    const ges_image *image = image_of(program);
    return fill_entry(image->symbols, image->symbol_count, index, symbol, sizeof *symbol);
}

ges_status ges_program_mapped_source(const ges_program *program, size_t index, ges_mapped_source *source) {
    const ges_image *image = image_of(program);
    return fill_entry(image->mapped_sources, image->mapped_source_count, index, source, sizeof *source);
}

ges_status ges_program_mapping(const ges_program *program, size_t index, ges_mapping *mapping) {
    const ges_image *image = image_of(program);
    return fill_entry(image->mappings, image->mapping_count, index, mapping, sizeof *mapping);
}

ges_status ges_program_archived_source(const ges_program *program, size_t index, ges_archived_source *source) {
    const ges_image *image = image_of(program);
    return fill_entry(image->archived_sources, image->archived_source_count, index, source, sizeof *source);
}

ges_status ges_program_opaque_section(const ges_program *program, size_t index, ges_opaque_section *section) {
    const ges_image *image = image_of(program);
    return fill_entry(image->opaque_sections, image->opaque_section_count, index, section, sizeof *section);
}
