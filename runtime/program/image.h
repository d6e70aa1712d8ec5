// A program's segments as plain data. The reader and the compiler fill one in; the encoder turns it into a file.
#ifndef GES_PROGRAM_IMAGE_H
#define GES_PROGRAM_IMAGE_H

#include "base/arena.h"
#include "base/output.h"
#include "ges/program.h"

/// The one flag of a binding in a file.
#define GES_BINDING_HAS_ALTERNATIVES 0x01U

/// Borrows all that it points to. The `struct_size` of its entries means nothing here.
typedef struct ges_image {
    uint16_t module_name; ///< A string.
    uint16_t required_registers;
    uint16_t required_call_depth;
    uint64_t program_version;

    const ges_text *strings;
    size_t string_count;
    const ges_index_list *lists;
    size_t list_count;
    const ges_binding *bindings;
    size_t binding_count;
    const ges_instruction *code;
    size_t instruction_count;

    bool has_debug_symbols;
    const ges_debug_symbol *symbols; ///< The encoder pools their names, in order of first use.
    size_t symbol_count;
    /// The name pool, and each symbol's place in it. ges_image_pool_names fills these; leave them zero.
    const ges_text *symbol_names;
    size_t symbol_name_count;
    const uint32_t *symbol_name_indexes;

    bool has_source_map;
    const ges_mapped_source *mapped_sources;
    size_t mapped_source_count;
    const ges_mapping *mappings;
    size_t mapping_count;

    bool has_source_archive;
    const ges_archived_source *archived_sources;
    size_t archived_source_count;

    ges_text compiler_id; ///< `data` is NULL without build metadata.
    ges_text compiler_version;

    const ges_opaque_section *opaque_sections;
    size_t opaque_section_count;
} ges_image;

/// Writes the canonical file, without validating it. Fails with GES_ERROR_WRITE or GES_ERROR_MEMORY.
ges_status ges_image_encode(const ges_image *image, const ges_allocator *allocator, ges_write_fn write, void *user);

/// Fills in the name pool of the debug symbols: without duplicates, in order of first use. False if memory runs out.
bool ges_image_pool_names(ges_image *image, ges_arena *arena, ges_arena *scratch);
/// Writes the canonical file of an image whose names are pooled.
void ges_image_put_file(const ges_image *image, ges_output *output);

/// A list by its index, where GES_NO_INDEX is the empty one.
GES_FAST_INLINE ges_index_list ges_image_list(const ges_image *image, uint16_t index) {
    return index < image->list_count ? image->lists[index] : (ges_index_list){NULL, 0};
}

/// A binding's groups of tag alternatives, for ges_take_tag_group.
static inline ges_index_list ges_image_tag_groups(const ges_image *image, const ges_binding *binding) {
    return ges_image_list(image, binding->has_tag_alternatives ? binding->tag_alternatives : GES_NO_INDEX);
}

/// Takes the strings of the first of some groups. False if no whole one is left.
static inline bool ges_take_tag_group(ges_index_list *groups, ges_index_list *group) {
    if (groups->count == 0 || groups->items[0] >= groups->count) {
        return false;
    }
    *group = (ges_index_list){groups->items + 1, groups->items[0]};
    groups->items += 1 + group->count;
    groups->count -= 1 + group->count;
    return true;
}

#endif
