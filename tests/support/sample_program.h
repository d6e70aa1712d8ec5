// A small valid program that tests alter, encode and read back.
#ifndef GES_TESTS_SAMPLE_PROGRAM_H
#define GES_TESTS_SAMPLE_PROGRAM_H

#include "base/names.h"
#include "program/program.h"
#include "support/check.h"

/// The sample's strings, lists and bindings.
enum {
    S_MODULE,
    S_START,
    S_VALUE,
    S_BLANK,
    S_TWICE,
    S_ITEM,
    S_READY,
    S_DONE,
    S_EXTENSION,
    S_UNIT,
    S_RANGE,
    S_VALUE_AGAIN,
    S_PROSE,
    SAMPLE_STRINGS
};
enum {
    L_EMPTY,
    L_VALUE,  ///< `value`, or r2.
    L_BLANK,  ///< `_`, or r3.
    L_BLANKS, ///< `_, _`, or r3 twice.
    L_R0,
    L_R0_R1,
    L_SHAPE,    ///< `Done, value`.
    L_REPEATED, ///< `value, value`, as two different strings.
    L_PROSE,
    L_FAR, ///< No such string or register.
    SAMPLE_LISTS
};
enum {
    B_START,
    B_TWICE,
    B_ITEM,
    B_READY,
    B_DONE,
    B_EXTENSION,
    B_UNIT,
    SAMPLE_BINDINGS
};

/// Addresses. The function, record and predicate each return their one argument. The handler has four registers.
enum {
    AT_TWICE = 0,
    AT_ITEM = 2,
    AT_READY = 4,
    AT_START = 6,
    AT_BODY = 7
};

#define SAMPLE_SOURCE "on Start(value) {\r\n\tlet a be '\xC3\xA9' + value\r}\n"

typedef struct sample {
    ges_image image;
    ges_text strings[SAMPLE_STRINGS + 16];
    ges_index_list lists[SAMPLE_LISTS + 4];
    ges_binding bindings[SAMPLE_BINDINGS + 4];
    ges_instruction code[64];
    ges_debug_symbol symbols[16];
    uint32_t line_starts[4];
    ges_mapped_source mapped[2];
    ges_mapping mappings[2];
    ges_archived_source archived[2];
    ges_opaque_section opaque[2];
} sample;

#define OP(name, destination, x, y) \
    { GES_OP_##name, 0, (destination), (uint16_t)(x), (y), 0 }
#define WIDE_OP(name, flags, destination, x, y, payload) \
    { GES_OP_##name, (flags), (destination), (x), (y), (payload) }
/// An array of instructions and its length, as two arguments.
#define CODE(...) \
    (const ges_instruction[]){__VA_ARGS__}, sizeof((ges_instruction[]){__VA_ARGS__}) / sizeof(ges_instruction)

/// Starts a sample with only the required sections, whose handler runs `body` and returns.
void sample_start(sample *program, const ges_instruction *body, size_t count);
/// Starts one with every kind of section. Its handler is a LoadText and an Add, of which only the Add is unmapped.
void sample_start_full(sample *program);

ges_buffer encoded(const ges_image *image);
/// Encodes and reads an image that must be valid.
ges_program *accepted(const ges_image *image);
/// Reads bytes that must be refused for a reason.
ges_diagnostic *refused_bytes(const void *bytes, size_t size, const ges_read_options *options, ges_format_error error);
void assert_refused(const ges_image *image, ges_format_error error, int64_t section_type, int64_t entry_index);

void assert_mentions(const char *text, const char *part);
/// A writer that takes nothing.
bool write_nowhere(void *user, const void *bytes, size_t length);

#endif
