/// Compiled programs: reading, writing, dumping and inspecting `.gesb` files.
#ifndef GES_PROGRAM_H
#define GES_PROGRAM_H

#include "ges/bytecode.h"

GES_BEGIN_DECLARATIONS

/// An immutable, validated program. Any number of hosts and threads may share it.
typedef struct ges_program ges_program;

/// The first four bytes of a `.gesb` file.
#define GES_FILE_MAGIC "GESB"
/// The format version that this release writes.
#define GES_FILE_VERSION 1
/// The bytes before a file's first section.
#define GES_FILE_HEADER_SIZE 16
/// The bytes before a section's payload.
#define GES_SECTION_HEADER_SIZE 12
/// An absent id, list or address in a binding.
#define GES_NO_INDEX 0xFFFF

/// The sections of a file.
typedef int32_t ges_section_type;
enum {
    GES_SECTION_METADATA = 0x01,
    GES_SECTION_STRINGS = 0x02,
    GES_SECTION_LISTS = 0x03,
    GES_SECTION_BINDINGS = 0x04,
    GES_SECTION_CODE = 0x10,
    GES_SECTION_DEBUG_SYMBOLS = 0x20,
    GES_SECTION_SOURCE_MAP = 0x21,
    GES_SECTION_SOURCE_ARCHIVE = 0x22,
    GES_SECTION_BUILD_METADATA = 0x30
};

/// The bits of a section's flags.
enum {
    GES_SECTION_REQUIRED = 0x01,
    GES_SECTION_COMPRESSION_MASK = 0xF0
};

/// Which optional sections a reader keeps.
typedef int32_t ges_retention;
enum {
    GES_RETAIN_ALL = 0,    ///< All, even those that it does not know.
    GES_RETAIN_KNOWN = 1,  ///< The debug, source and build sections.
    GES_RETAIN_RUNTIME = 2 ///< None. Run-time errors then have no source location.
};

/// How to read a file. A file past any maximum is refused before memory is taken for it.
typedef struct ges_read_options {
    uint32_t struct_size;
    ges_retention retention;
    const ges_allocator *allocator;
    uint64_t max_file_bytes;           ///< 64 MiB by default.
    uint64_t max_sections;             ///< 256.
    uint64_t max_source_archive_bytes; ///< 32 MiB.
    uint64_t max_opaque_bytes;         ///< 16 MiB.
    uint64_t max_instructions;         ///< 65,535, as are the next three.
    uint64_t max_bindings;
    uint64_t max_strings;
    uint64_t max_lists;
} ges_read_options;

/// Fills `struct_size` bytes with the defaults. C and C++ call ges_default_read_options instead.
GES_API void ges_read_options_init(ges_read_options *options, size_t struct_size);
/// The default options.
static inline ges_read_options ges_default_read_options(void) {
    ges_read_options options;
    ges_read_options_init(&options, sizeof options);
    return options;
}

/// Reads and fully validates a file from any origin. The bytes are copied. `options` is optional.
/// A bad file gives GES_ERROR_FORMAT, and a diagnostic with its `format_error` and place.
GES_API ges_status ges_program_read(const void *bytes, size_t size, const ges_read_options *options,
                                    ges_program **program, ges_diagnostic **error);
/// Makes a borrowed program the caller's own, without copying it.
GES_API ges_program *ges_program_keep(const ges_program *program);
/// Releases a program. Hosts that loaded it keep it alive.
GES_API void ges_program_release(ges_program *program);
/// Repeats the checks that every program has passed already.
GES_API ges_status ges_program_validate(const ges_program *program, ges_diagnostic **error);

/// The size of the program's canonical file.
GES_API size_t ges_program_encoded_size(const ges_program *program);
/// Writes the canonical file whole, or nothing and GES_ERROR_CAPACITY. `written` is optional.
GES_API ges_status ges_program_encode(const ges_program *program, void *destination, size_t capacity, size_t *written);
/// Writes the canonical file to a writer.
GES_API ges_status ges_program_write(const ges_program *program, ges_write_fn write, void *user);

/// The flags of ges_program_dump.
enum {
    GES_DUMP_ADDRESSES = 1 ///< Starts each instruction with its address.
};

/// The most bytes that ges_program_dump gives. Every instruction of a small file can quote the same long text.
#define GES_MAX_DUMP_BYTES (256 * 1024 * 1024)

/// Writes the program as GESA, the language's assembler listing. Past GES_MAX_DUMP_BYTES it stops with GES_ERROR_LIMIT.
GES_API ges_status ges_program_dump(const ges_program *program, uint32_t flags, ges_write_fn write, void *user);
/// Writes the steps that a host would translate the program to. It is for people, and may change in any release. The
/// program's imports need not exist. Fails with GES_ERROR_LINK if no host could load it, and is bounded like the above.
GES_API ges_status ges_program_dump_steps(const ges_program *program, ges_write_fn write, void *user);

/// A program's metadata and the sizes of its tables.
typedef struct ges_program_info {
    uint32_t struct_size;
    uint32_t format_version;
    const char *module_name;
    uint64_t program_version;
    uint32_t required_registers;
    uint32_t required_call_depth;
    uint8_t content_hash[32]; ///< The SHA-256 of the five required sections. A save tells an edited program by it.
    size_t string_count;
    size_t list_count;
    size_t binding_count;
    size_t instruction_count;
    size_t symbol_count;
    size_t mapped_source_count;
    size_t mapping_count;
    size_t archived_source_count;
    size_t opaque_section_count;
    bool has_debug_symbols;
    bool has_source_map;
    bool has_source_archive;
    ges_text compiler_id; ///< `data` is NULL without build metadata.
    ges_text compiler_version;
} ges_program_info;

/// Borrowed indexes of strings or registers.
typedef struct ges_index_list {
    const uint16_t *items;
    size_t count;
} ges_index_list;

/// What a binding declares or imports.
typedef int32_t ges_binding_kind;
enum {
    GES_BINDING_MESSAGE_HANDLER = 0x10,
    GES_BINDING_MESSAGE_NAME_HANDLER = 0x11,
    GES_BINDING_FUNCTION = 0x12,
    GES_BINDING_PREDICATE = 0x13,
    GES_BINDING_EXTENSION_CALL = 0x20,
    GES_BINDING_OUTBOUND_MESSAGE = 0x21,
    GES_BINDING_RECORD = 0x30,
    GES_BINDING_EXTERNAL_TYPE = 0x31
};

/// A handler, callable, record, outbound message or import.
typedef struct ges_binding {
    uint32_t struct_size;
    ges_binding_kind kind;
    uint16_t id;
    uint16_t name;      ///< A string.
    uint16_t arguments; ///< A list of strings or GES_NO_INDEX, as are the next two.
    uint16_t required_tags;
    uint16_t excluded_tags;
    uint16_t entry; ///< An address, or GES_NO_INDEX.
    uint16_t required_registers;
    uint16_t required_call_depth;
    bool has_tag_alternatives;
    uint16_t tag_alternatives; ///< If so, a list with each group's number of tags and then those strings.
} ges_binding;

/// What a debug symbol names.
typedef int32_t ges_debug_symbol_kind;
enum {
    GES_DEBUG_PARAMETER = 1,
    GES_DEBUG_LOCAL = 2
};

/// The name of a register within a stretch of code.
typedef struct ges_debug_symbol {
    uint32_t struct_size;
    ges_debug_symbol_kind kind;
    ges_text name;
    uint32_t register_index;
    uint32_t code_start;
    uint32_t code_length;
} ges_debug_symbol;

/// A source that the source map refers to. Its index is its id.
typedef struct ges_mapped_source {
    uint32_t struct_size;
    uint32_t byte_length;
    ges_text name;
    uint8_t sha256[32];
    const uint32_t *line_starts; ///< Byte offsets.
    size_t line_count;
} ges_mapped_source;

/// The bytes of source that a stretch of code came from.
typedef struct ges_mapping {
    uint32_t struct_size;
    uint32_t code_start;
    uint32_t code_length;
    uint32_t source_id;
    uint32_t source_start;
    uint32_t source_length;
} ges_mapping;

/// A source stored in the program.
typedef struct ges_archived_source {
    uint32_t struct_size;
    uint32_t source_id;
    ges_text name;
    ges_text text;
} ges_archived_source;

/// An optional section that this release does not know.
typedef struct ges_opaque_section {
    uint32_t struct_size;
    uint16_t type;
    uint16_t flags;
    uint16_t version;
    uint32_t ordinal; ///< Its position among the file's sections.
    const uint8_t *payload;
    size_t size;
} ges_opaque_section;

// Views of a program's tables. Indexes count from 0, and one past the end gives GES_ERROR_ARGUMENT.

/// Reads the metadata and table sizes.
GES_API ges_status ges_program_describe(const ges_program *program, ges_program_info *info);
/// Reads a string constant.
GES_API ges_status ges_program_string(const ges_program *program, size_t index, ges_text *string);
/// Reads an index list. GES_NO_INDEX gives an empty one.
GES_API ges_status ges_program_list(const ges_program *program, size_t index, ges_index_list *list);
/// Reads a binding.
GES_API ges_status ges_program_binding(const ges_program *program, size_t index, ges_binding *binding);
/// Reads an instruction.
GES_API ges_status ges_program_instruction(const ges_program *program, size_t address, ges_instruction *instruction);
/// Reads a debug symbol.
GES_API ges_status ges_program_symbol(const ges_program *program, size_t index, ges_debug_symbol *symbol);
/// Reads a source of the source map.
GES_API ges_status ges_program_mapped_source(const ges_program *program, size_t index, ges_mapped_source *source);
/// Reads an entry of the source map.
GES_API ges_status ges_program_mapping(const ges_program *program, size_t index, ges_mapping *mapping);
/// Reads a stored source.
GES_API ges_status ges_program_archived_source(const ges_program *program, size_t index, ges_archived_source *source);
/// Reads a retained unknown section.
GES_API ges_status ges_program_opaque_section(const ges_program *program, size_t index, ges_opaque_section *section);

/// Finds where an instruction came from, as far as the program's sections tell. One that the source map skips gets the
/// place of a neighbour in its routine. Without the source archive, columns count bytes. The strings are borrowed from
/// the program, and `line_text` has no NUL after it. A line or name of more than 1,024 bytes is left out.
GES_API ges_status ges_program_locate(const ges_program *program, size_t address, ges_location *location);

GES_END_DECLARATIONS

#endif
