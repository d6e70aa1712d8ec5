// The payloads of the known sections.
#include <string.h>

#include "base/utf8.h"
#include "program/decode.h"

/// The fewest bytes that an entry takes.
enum {
    COUNTED_SIZE = 4,
    BINDING_SIZE = 20,
    INSTRUCTION_SIZE = 16,
    SYMBOL_SIZE = 16,
    MAPPED_SOURCE_SIZE = 44,
    MAPPING_SIZE = 20,
    ARCHIVED_SOURCE_SIZE = 12
};

/// Refuses the file at a byte, unless an earlier step has failed.
#define FAIL_AT(decoder, offset, ...)                                         \
    do {                                                                      \
        if (!(decoder)->failed) {                                             \
            (decoder)->refusal->byte_offset = (int64_t)(offset);              \
            (decoder)->failed = !GES_REFUSE((decoder)->refusal, __VA_ARGS__); \
        }                                                                     \
    } while (0)

static const char *section_name(const ges_decoder *decoder) {
    return ges_section_name((ges_section_type)decoder->refusal->section_type);
}

/// Whether the section still holds so many items.
static bool holds(ges_decoder *decoder, size_t count, size_t item_size) {
    if (count > (decoder->end - decoder->at) / item_size) {
        FAIL_AT(decoder, decoder->at, INVALID_PAYLOAD_LENGTH, "The %s section is too short for its contents.",
                section_name(decoder));
    }
    return !decoder->failed;
}

static const uint8_t *take_bytes(ges_decoder *decoder, size_t size) {
    // `holds` divides, which takes longer than all else here.
    if (decoder->failed || size > decoder->end - decoder->at) {
        (void)holds(decoder, size, 1);
        return NULL;
    }
    decoder->at += size;
    return decoder->file + decoder->at - size;
}

GES_INLINE uint16_t u16_at(const uint8_t *bytes) {
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

GES_INLINE uint32_t u32_at(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static uint8_t take_u8(ges_decoder *decoder) {
    const uint8_t *bytes = take_bytes(decoder, 1);
    return bytes != NULL ? *bytes : 0;
}

static uint16_t take_u16(ges_decoder *decoder) {
    const uint8_t *bytes = take_bytes(decoder, 2);
    return bytes != NULL ? u16_at(bytes) : 0;
}

static uint32_t take_u32(ges_decoder *decoder) {
    const uint8_t *bytes = take_bytes(decoder, 4);
    return bytes != NULL ? u32_at(bytes) : 0;
}

static void take_reserved(ges_decoder *decoder, size_t size) {
    if ((size == 1 ? take_u8(decoder) : take_u16(decoder)) != 0) {
        FAIL_AT(decoder, decoder->at - size, INVALID_SECTION_RESERVED,
                "A reserved field of the %s section is not zero.", section_name(decoder));
    }
}

static ges_text take_text(ges_decoder *decoder) {
    size_t length = take_u32(decoder);
    const char *bytes = (const char *)take_bytes(decoder, length);
    if (bytes == NULL) {
        return (ges_text){NULL, 0};
    }
    size_t valid = ges_utf8_valid_length(bytes, length);
    if (valid != length) {
        FAIL_AT(decoder, decoder->at - length + valid, INVALID_UTF8, "Text in the %s section is not valid UTF-8.",
                section_name(decoder));
        return (ges_text){NULL, 0};
    }
    ges_text text = {ges_arena_text(decoder->arena, bytes, length), length};
    decoder->failed = text.data == NULL;
    return text;
}

/// Reads a count and makes room for the entries, once it is sure that the section can hold them.
static void *take_array(ges_decoder *decoder, uint64_t limit, size_t encoded_size, size_t item_size, size_t *count) {
    size_t declared = take_u32(decoder);
    if (declared > limit) {
        FAIL_AT(decoder, decoder->at - COUNTED_SIZE, TOO_MANY_ENTRIES,
                "The %s section has %zu entries, past the limit of %llu.", section_name(decoder), declared,
                (unsigned long long)limit);
    }
    void *items = holds(decoder, declared, encoded_size) ? ges_arena_array(decoder->arena, declared, item_size) : NULL;
    decoder->failed = items == NULL;
    *count = items != NULL ? declared : 0;
    return items;
}
#define TAKE_ARRAY(decoder, type, limit, encoded_size, count) \
    ((type *)take_array((decoder), (limit), (encoded_size), sizeof(type), (count)))

/// The limit of a table that 16-bit operands index.
static uint64_t table_limit(uint64_t configured) {
    return configured < UINT16_MAX ? configured : UINT16_MAX;
}

/// The condition of a loop over entries, which also tells the refusal where it is.
static bool has_entry(ges_decoder *decoder, size_t index, size_t count) {
    if (decoder->failed) {
        return false;
    }
    decoder->refusal->entry_index = index < count ? (int64_t)index : -1;
    return index < count;
}

static const ges_text *take_texts(ges_decoder *decoder, uint64_t limit, size_t *count) {
    ges_text *texts = TAKE_ARRAY(decoder, ges_text, limit, COUNTED_SIZE, count);
    for (size_t index = 0; has_entry(decoder, index, *count); index++) {
        texts[index] = take_text(decoder);
    }
    return texts;
}

static void take_metadata(ges_decoder *decoder, ges_image *image) {
    image->module_name = take_u16(decoder);
    image->required_registers = take_u16(decoder);
    image->required_call_depth = take_u16(decoder);
    take_reserved(decoder, 2);
    const uint8_t *version = take_bytes(decoder, 8);
    image->program_version = version != NULL ? ges_get_little(version, 8) : 0;
}

static void take_lists(ges_decoder *decoder, ges_image *image) {
    uint64_t limit = table_limit(decoder->options->max_lists);
    ges_index_list *lists = TAKE_ARRAY(decoder, ges_index_list, limit, COUNTED_SIZE, &image->list_count);
    image->lists = lists;
    for (size_t index = 0; has_entry(decoder, index, image->list_count); index++) {
        uint16_t *items = TAKE_ARRAY(decoder, uint16_t, UINT32_MAX, 2, &lists[index].count);
        lists[index].items = items;
        for (size_t item = 0; item < lists[index].count; item++) {
            items[item] = take_u16(decoder);
        }
    }
}

static void take_bindings(ges_decoder *decoder, ges_image *image) {
    uint64_t limit = table_limit(decoder->options->max_bindings);
    ges_binding *bindings = TAKE_ARRAY(decoder, ges_binding, limit, BINDING_SIZE, &image->binding_count);
    image->bindings = bindings;
    for (size_t index = 0; has_entry(decoder, index, image->binding_count); index++) {
        ges_binding *binding = &bindings[index];
        binding->kind = take_u8(decoder);
        uint8_t flags = take_u8(decoder);
        if (flags > GES_BINDING_HAS_ALTERNATIVES) {
            FAIL_AT(decoder, decoder->at - 1, INVALID_SECTION_FLAGS, "A binding has the unknown flags 0x%02X.", flags);
        }
        binding->has_tag_alternatives = flags != 0;
        binding->id = take_u16(decoder);
        binding->name = take_u16(decoder);
        binding->arguments = take_u16(decoder);
        binding->required_tags = take_u16(decoder);
        binding->excluded_tags = take_u16(decoder);
        binding->entry = take_u16(decoder);
        binding->required_registers = take_u16(decoder);
        binding->required_call_depth = take_u16(decoder);
        if (binding->has_tag_alternatives) {
            binding->tag_alternatives = take_u16(decoder);
        } else {
            take_reserved(decoder, 2);
        }
    }
}

static void take_code(ges_decoder *decoder, ges_image *image) {
    uint64_t limit = table_limit(decoder->options->max_instructions);
    ges_instruction *code = TAKE_ARRAY(decoder, ges_instruction, limit, INSTRUCTION_SIZE, &image->instruction_count);
    image->code = code;
    const uint8_t *bytes = take_bytes(decoder, image->instruction_count * INSTRUCTION_SIZE);
    for (size_t address = 0; address < image->instruction_count; address++, bytes += INSTRUCTION_SIZE) {
        code[address] = (ges_instruction){.opcode = bytes[0],
                                          .unit_and_flags = bytes[1],
                                          .destination = u16_at(bytes + 2),
                                          .x = u16_at(bytes + 4),
                                          .y = u16_at(bytes + 6),
                                          .payload = u32_at(bytes + 8) | (uint64_t)u32_at(bytes + 12) << 32};
    }
}

static void take_symbols(ges_decoder *decoder, ges_image *image) {
    size_t name_count = 0;
    const ges_text *names = take_texts(decoder, UINT32_MAX, &name_count);
    ges_debug_symbol *symbols = TAKE_ARRAY(decoder, ges_debug_symbol, UINT32_MAX, SYMBOL_SIZE, &image->symbol_count);
    image->has_debug_symbols = true;
    image->symbols = symbols;
    for (size_t index = 0; has_entry(decoder, index, image->symbol_count); index++) {
        symbols[index].kind = take_u8(decoder);
        take_reserved(decoder, 1);
        symbols[index].register_index = take_u16(decoder);
        size_t name = take_u32(decoder);
        if (name >= name_count) {
            FAIL_AT(decoder, decoder->at - 4, INVALID_DEBUG_SYMBOL, "A debug symbol has name %zu, of only %zu.", name,
                    name_count);
            return;
        }
        symbols[index].name = names[name];
        symbols[index].code_start = take_u32(decoder);
        symbols[index].code_length = take_u32(decoder);
    }
    decoder->failed = decoder->failed || !ges_image_pool_names(image, decoder->arena, decoder->scratch);
}

static void take_mapped_source(ges_decoder *decoder, ges_mapped_source *source) {
    source->name = take_text(decoder);
    source->byte_length = take_u32(decoder);
    const uint8_t *hash = take_bytes(decoder, sizeof source->sha256);
    if (hash != NULL) {
        memcpy(source->sha256, hash, sizeof source->sha256);
    }
    uint32_t *starts = TAKE_ARRAY(decoder, uint32_t, UINT32_MAX, 4, &source->line_count);
    source->line_starts = starts;
    for (size_t line = 0; line < source->line_count; line++) {
        starts[line] = take_u32(decoder);
    }
}

static void take_source_map(ges_decoder *decoder, ges_image *image) {
    ges_mapped_source *sources =
        TAKE_ARRAY(decoder, ges_mapped_source, UINT32_MAX, MAPPED_SOURCE_SIZE, &image->mapped_source_count);
    image->has_source_map = true;
    image->mapped_sources = sources;
    for (size_t index = 0; has_entry(decoder, index, image->mapped_source_count); index++) {
        take_mapped_source(decoder, &sources[index]);
    }
    ges_mapping *mappings = TAKE_ARRAY(decoder, ges_mapping, UINT32_MAX, MAPPING_SIZE, &image->mapping_count);
    image->mappings = mappings;
    const uint8_t *bytes = take_bytes(decoder, image->mapping_count * MAPPING_SIZE);
    for (size_t index = 0; index < image->mapping_count; index++, bytes += MAPPING_SIZE) {
        mappings[index] = (ges_mapping){.code_start = u32_at(bytes),
                                        .code_length = u32_at(bytes + 4),
                                        .source_id = u32_at(bytes + 8),
                                        .source_start = u32_at(bytes + 12),
                                        .source_length = u32_at(bytes + 16)};
    }
}

static void take_source_archive(ges_decoder *decoder, ges_image *image) {
    if (decoder->end - decoder->at > decoder->options->max_source_archive_bytes) {
        FAIL_AT(decoder, decoder->at, READER_LIMIT_EXCEEDED,
                "The source archive is past the reader's limit of %llu bytes.",
                (unsigned long long)decoder->options->max_source_archive_bytes);
    }
    ges_archived_source *sources =
        TAKE_ARRAY(decoder, ges_archived_source, UINT32_MAX, ARCHIVED_SOURCE_SIZE, &image->archived_source_count);
    image->has_source_archive = true;
    image->archived_sources = sources;
    for (size_t index = 0; has_entry(decoder, index, image->archived_source_count); index++) {
        sources[index].source_id = take_u32(decoder);
        sources[index].name = take_text(decoder);
        sources[index].text = take_text(decoder);
    }
}

bool ges_decode_payload(ges_decoder *decoder, ges_section_type type) {
    ges_image *image = decoder->image;
    switch (type) {
    case GES_SECTION_METADATA: take_metadata(decoder, image); break;
    case GES_SECTION_STRINGS:
        image->strings = take_texts(decoder, table_limit(decoder->options->max_strings), &image->string_count);
        break;
    case GES_SECTION_LISTS: take_lists(decoder, image); break;
    case GES_SECTION_BINDINGS: take_bindings(decoder, image); break;
    case GES_SECTION_CODE: take_code(decoder, image); break;
    case GES_SECTION_DEBUG_SYMBOLS: take_symbols(decoder, image); break;
    case GES_SECTION_SOURCE_MAP: take_source_map(decoder, image); break;
    case GES_SECTION_SOURCE_ARCHIVE: take_source_archive(decoder, image); break;
    default:
        image->compiler_id = take_text(decoder);
        image->compiler_version = take_text(decoder);
        break;
    }
    if (decoder->at != decoder->end) {
        FAIL_AT(decoder, decoder->at, INVALID_PAYLOAD_LENGTH, "The %s section goes on past its contents.",
                section_name(decoder));
    }
    return !decoder->failed;
}
