// The GESA dumper: what its parts share. It takes time in proportion to the program and the listing.
#ifndef GES_PROGRAM_DUMP_H
#define GES_PROGRAM_DUMP_H

#include "program/opcode_table.h"
#include "program/program.h"

/// How the code first uses a list, which decides its label and how its items are shown.
typedef struct ges_list_view {
    const char *prefix; ///< NULL if no instruction uses it.
    uint8_t role;
} ges_list_view;

/// A register's stretch of the sorted symbols. Those that have begun form a heap at its start, shortest on top.
typedef struct ges_register_names {
    uint32_t first;
    uint32_t begun;
    uint32_t next;
    uint32_t end;
} ges_register_names;

typedef struct ges_dumper {
    const ges_program *program;
    const ges_image *image;
    ges_arena arena;
    ges_output output;

    const ges_text *string_labels;
    const ges_text *binding_labels;
    const ges_text *code_labels; ///< Empty where nothing refers to an instruction.
    const ges_list_view *list_views;

    uint32_t *symbols; ///< Ordered by register, then start.
    ges_register_names *registers;
    size_t register_count;
} ges_dumper;

/// The words of an instruction in the order that they are shown, with their roles.
typedef struct ges_shown_operands {
    uint8_t roles[GES_WORD_COUNT];
    uint16_t words[GES_WORD_COUNT];
} ges_shown_operands;

ges_shown_operands ges_shown_operands_of(const ges_instruction *instruction);

/// Names every string, list, binding and referenced instruction. False if memory runs out.
bool ges_dump_make_labels(ges_dumper *dumper);
/// Prepares ges_dump_register_name. False if memory runs out.
bool ges_dump_index_symbols(ges_dumper *dumper);
/// The narrowest symbol for a register at an address, or NULL. Addresses must not go down from call to call.
const ges_text *ges_dump_register_name(ges_dumper *dumper, size_t index, size_t address);

/// The instructions, with their labels and source lines.
void ges_dump_code(ges_dumper *dumper, uint32_t flags);

// Pieces of lines.

void ges_dump_text(ges_dumper *dumper, ges_text text);
void ges_dump_quoted(ges_dumper *dumper, ges_text text);
/// Pads to the column where directives and instructions start, from a line that has `length` bytes.
void ges_dump_indent(ges_dumper *dumper, size_t length);
/// A label at the start of a line, its colon and the padding.
void ges_dump_label(ges_dumper *dumper, ges_text label);
void ges_dump_list_label(ges_dumper *dumper, size_t list);
/// The strings of a list, quoted, with commas between.
void ges_dump_quoted_list(ges_dumper *dumper, ges_index_list list);
/// `Hit(amount) matching #fire`.
void ges_dump_signature(ges_dumper *dumper, const ges_binding *binding);

#endif
