// A file's header and section headers, and which sections are kept.
#include <string.h>

#include "base/sha256.h"
#include "base/utf8.h"
#include "program/decode.h"

/// The fields of the file's header, and of a section's, by their offsets.
enum {
    MAGIC_SIZE = 4,
    FILE_VERSION_AT = 4,
    FILE_FLAGS_AT = 6,
    HEADER_SIZE_AT = 8,
    FILE_SIZE_AT = 12,
    SECTION_FLAGS_AT = 2,
    SECTION_VERSION_AT = 4,
    SECTION_RESERVED_AT = 6,
    SECTION_LENGTH_AT = 8
};

/// What the walk over the sections remembers.
typedef struct section_tally {
    uint64_t seen; ///< A bit for each known type.
    uint64_t opaque_bytes;
    ges_opaque_section *opaque;
    size_t opaque_count;
    size_t opaque_capacity;
} section_tally;

const char *ges_section_name(ges_section_type type) {
    switch (type) {
    case GES_SECTION_METADATA: return "metadata";
    case GES_SECTION_STRINGS: return "string";
    case GES_SECTION_LISTS: return "list";
    case GES_SECTION_BINDINGS: return "binding";
    case GES_SECTION_CODE: return "code";
    case GES_SECTION_DEBUG_SYMBOLS: return "debug symbol";
    case GES_SECTION_SOURCE_MAP: return "source map";
    case GES_SECTION_SOURCE_ARCHIVE: return "source archive";
    case GES_SECTION_BUILD_METADATA: return "build metadata";
    default: return NULL;
    }
}

static bool is_runtime_section(ges_section_type type) {
    return type <= GES_SECTION_CODE && ges_section_name(type) != NULL;
}

/// Reads a field of the header at `at`, which is then where any error lies.
static unsigned long field(ges_decoder *decoder, size_t offset, size_t size) {
    decoder->refusal->byte_offset = (int64_t)(decoder->at + offset);
    return (unsigned long)ges_get_little(decoder->file + decoder->at + offset, size);
}

static bool looks_like_text(const uint8_t *bytes, size_t size) {
    size_t sample = size < 256 ? size : 256;
    for (size_t index = 0; index < sample; index++) {
        if (bytes[index] < ' ' && bytes[index] != '\t' && bytes[index] != '\n' && bytes[index] != '\r') {
            return false;
        }
    }
    // The sample may end within a character.
    return ges_utf8_valid_length((const char *)bytes, sample) + (sample < size ? 3 : 0) >= sample;
}

static bool check_magic(ges_decoder *decoder) {
    ges_refusal *refusal = decoder->refusal;
    size_t size = decoder->end;
    refusal->byte_offset = 0;
    if (size == 0) {
        return GES_REFUSE(refusal, INVALID_MAGIC, "The file is empty.");
    }
    if (memcmp(decoder->file, GES_FILE_MAGIC, size < MAGIC_SIZE ? size : MAGIC_SIZE) != 0) {
        return GES_REFUSE(refusal, INVALID_MAGIC, "%s",
                          looks_like_text(decoder->file, size)
                              ? "This looks like source text, not a compiled program. Compile it first."
                              : "This is not a compiled program: it does not start with 'GESB'.");
    }
    if (size < GES_FILE_HEADER_SIZE) {
        return GES_REFUSE(refusal, INVALID_HEADER_SIZE, "The file is truncated: it ends within its header.");
    }
    return true;
}

static bool check_file_header(ges_decoder *decoder) {
    ges_refusal *refusal = decoder->refusal;
    unsigned long version = field(decoder, FILE_VERSION_AT, 2);
    if (version != GES_FILE_VERSION) {
        return GES_REFUSE(refusal, UNSUPPORTED_FORMAT_VERSION,
                          "The file has %s format version, %lu; this release reads version %d.",
                          version > GES_FILE_VERSION ? "a newer" : "an unknown", version, GES_FILE_VERSION);
    }
    if (field(decoder, FILE_FLAGS_AT, 2) != 0) {
        return GES_REFUSE(refusal, INVALID_HEADER_FLAGS, "The file's header sets reserved flags.");
    }
    if (field(decoder, HEADER_SIZE_AT, 4) != GES_FILE_HEADER_SIZE) {
        return GES_REFUSE(refusal, INVALID_HEADER_SIZE, "The file's header does not give its size as %d bytes.",
                          GES_FILE_HEADER_SIZE);
    }
    unsigned long declared = field(decoder, FILE_SIZE_AT, 4);
    if (declared != decoder->end) {
        return GES_REFUSE(refusal, FILE_SIZE_MISMATCH, "The file %s: it has %zu bytes, but its header says %lu.",
                          declared > decoder->end ? "is truncated" : "goes on past its end", decoder->end, declared);
    }
    decoder->at = GES_FILE_HEADER_SIZE;
    return true;
}

static bool read_section_header(ges_decoder *decoder, ges_opaque_section *section) {
    ges_refusal *refusal = decoder->refusal;
    if (decoder->end - decoder->at < GES_SECTION_HEADER_SIZE) {
        return GES_REFUSE(refusal, TRUNCATED_SECTION_HEADER, "The file is truncated within a section's header.");
    }
    section->type = (uint16_t)field(decoder, 0, 2);
    refusal->section_type = section->type;
    if (section->type == 0 || section->type == UINT16_MAX) {
        return GES_REFUSE(refusal, INVALID_SECTION_TYPE, "No section can have the type 0x%04X.", section->type);
    }
    section->flags = (uint16_t)field(decoder, SECTION_FLAGS_AT, 2);
    if ((section->flags & ~(GES_SECTION_REQUIRED | GES_SECTION_COMPRESSION_MASK)) != 0) {
        return GES_REFUSE(refusal, INVALID_SECTION_FLAGS, "A section sets reserved flags.");
    }
    section->version = (uint16_t)field(decoder, SECTION_VERSION_AT, 2);
    if (field(decoder, SECTION_RESERVED_AT, 2) != 0) {
        return GES_REFUSE(refusal, INVALID_SECTION_RESERVED, "A section's reserved field is not zero.");
    }
    section->size = field(decoder, SECTION_LENGTH_AT, 4);
    if (section->size > INT32_MAX) {
        return GES_REFUSE(refusal, SECTION_TOO_LARGE, "A section claims to hold %zu bytes.", section->size);
    }
    size_t left = decoder->end - decoder->at - GES_SECTION_HEADER_SIZE;
    if (section->size > left) {
        return GES_REFUSE(refusal, TRUNCATED_SECTION_PAYLOAD,
                          "The file is truncated: a section of %zu bytes ends after %zu.", section->size, left);
    }
    section->payload = decoder->file + decoder->at + GES_SECTION_HEADER_SIZE;
    return true;
}

/// Checks a section's header against what the format says of its type.
static bool check_section_kind(ges_decoder *decoder, const ges_opaque_section *section, section_tally *tally) {
    ges_refusal *refusal = decoder->refusal;
    const char *name = ges_section_name(section->type);
    bool required = (section->flags & GES_SECTION_REQUIRED) != 0;
    refusal->byte_offset = (int64_t)decoder->at;
    if (name == NULL) {
        return !required || GES_REFUSE(refusal, UNKNOWN_REQUIRED_SECTION,
                                       "The file needs section 0x%04X, which this release does not know. It may come "
                                       "from a newer compiler.",
                                       section->type);
    }
    uint64_t bit = UINT64_C(1) << section->type;
    if ((tally->seen & bit) != 0) {
        return GES_REFUSE(refusal, DUPLICATE_SECTION, "The file has a second %s section.", name);
    }
    tally->seen |= bit;
    if ((field(decoder, SECTION_FLAGS_AT, 2) & GES_SECTION_COMPRESSION_MASK) != 0 && required) {
        return GES_REFUSE(refusal, UNSUPPORTED_COMPRESSION, "The %s section is compressed, which is not supported.",
                          name);
    }
    if (required != is_runtime_section(section->type)) {
        return GES_REFUSE(refusal, INVALID_SECTION_FLAGS, "The %s section must be marked as %s.", name,
                          required ? "optional" : "required");
    }
    if (field(decoder, SECTION_VERSION_AT, 2) != 1 && required) {
        return GES_REFUSE(refusal, UNSUPPORTED_SECTION_VERSION,
                          "The %s section has version %u, but this release reads version 1. The file may come from a "
                          "newer compiler.",
                          name, section->version);
    }
    return true;
}

static bool keep_opaque(ges_decoder *decoder, ges_opaque_section section, section_tally *tally) {
    ges_image *image = decoder->image;
    tally->opaque_bytes += section.size;
    if (tally->opaque_bytes > decoder->options->max_opaque_bytes) {
        return GES_REFUSE(decoder->refusal, READER_LIMIT_EXCEEDED,
                          "The file's unknown sections are past the reader's limit of %llu bytes.",
                          (unsigned long long)decoder->options->max_opaque_bytes);
    }
    section.payload = (const uint8_t *)ges_arena_text(decoder->arena, (const char *)section.payload, section.size);
    if (section.payload == NULL || !ges_arena_reserve(decoder->arena, &tally->opaque, &tally->opaque_capacity,
                                                      tally->opaque_count + 1, sizeof section)) {
        return false;
    }
    tally->opaque[tally->opaque_count++] = section;
    image->opaque_section_count = tally->opaque_count;
    image->opaque_sections = tally->opaque;
    return true;
}

/// Decodes a section, keeps it as it is, or skips it.
static bool take_section(ges_decoder *decoder, const ges_opaque_section *section, section_tally *tally) {
    ges_retention retention = decoder->options->retention;
    decoder->refusal->byte_offset = (int64_t)decoder->at;
    if (ges_section_name(section->type) == NULL || section->version != 1 ||
        (section->flags & GES_SECTION_COMPRESSION_MASK) != 0) {
        return retention != GES_RETAIN_ALL || keep_opaque(decoder, *section, tally);
    }
    if (is_runtime_section(section->type)) {
        decoder->required[section->type] = decoder->file + decoder->at;
    } else if (retention == GES_RETAIN_RUNTIME) {
        return true;
    }
    ges_decoder payload = *decoder;
    payload.at += GES_SECTION_HEADER_SIZE;
    payload.end = payload.at + section->size;
    return ges_decode_payload(&payload, section->type);
}

static bool take_sections(ges_decoder *decoder) {
    ges_refusal *refusal = decoder->refusal;
    section_tally tally = {0};
    for (uint32_t ordinal = 0; decoder->at < decoder->end; ordinal++) {
        ges_opaque_section section = {.ordinal = ordinal};
        ges_refusal_visit(refusal, -1, -1);
        refusal->byte_offset = (int64_t)decoder->at;
        if (ordinal >= decoder->options->max_sections) {
            return GES_REFUSE(refusal, TOO_MANY_SECTIONS, "The file is past the reader's limit of %lu sections.",
                              (unsigned long)ordinal);
        }
        if (!read_section_header(decoder, &section) || !check_section_kind(decoder, &section, &tally) ||
            !take_section(decoder, &section, &tally)) {
            return false;
        }
        decoder->at += GES_SECTION_HEADER_SIZE + section.size;
    }
    for (ges_section_type type = GES_SECTION_METADATA; type <= GES_SECTION_CODE; type++) {
        ges_refusal_visit(refusal, type, -1);
        if (is_runtime_section(type) && (tally.seen >> type & 1) == 0) {
            return GES_REFUSE(refusal, MISSING_REQUIRED_SECTION, "The file has no %s section.", ges_section_name(type));
        }
    }
    return true;
}

bool ges_decode_file(ges_decoder *decoder) {
    ges_refusal_visit(decoder->refusal, -1, -1);
    if (decoder->end > decoder->options->max_file_bytes) {
        return GES_REFUSE(decoder->refusal, FILE_TOO_LARGE, "The file has %zu bytes, past the reader's limit of %llu.",
                          decoder->end, (unsigned long long)decoder->options->max_file_bytes);
    }
    return check_magic(decoder) && check_file_header(decoder) && take_sections(decoder);
}

void ges_hash_required_sections(const ges_decoder *decoder, uint8_t hash[32]) {
    ges_sha256_state state;
    ges_sha256_init(&state);
    for (size_t type = 0; type < GES_COUNT_OF(decoder->required); type++) {
        const uint8_t *header = decoder->required[type];
        if (header != NULL) {
            ges_sha256_update(&state, header,
                              GES_SECTION_HEADER_SIZE + (size_t)ges_get_little(header + SECTION_LENGTH_AT, 4));
        }
    }
    ges_sha256_finish(&state, hash);
}
