// The validator, in passes that each rely on those before. What they prove is all that the VM knows about a file.
// Strings and lists are examined once each, however many instructions share them, and nothing here recurses.
#ifndef GES_PROGRAM_VALIDATE_H
#define GES_PROGRAM_VALIDATE_H

#include "program/opcode_table.h"
#include "program/program.h"
#include "program/refusal.h"

/// The grammars that a string fits.
enum {
    GES_FITS_LOWER_NAME = 1 << 0,
    GES_FITS_UPPER_NAME = 1 << 1,
    GES_FITS_LABEL = 1 << 2, ///< A lower name or `_`.
    GES_FITS_EXTENSION = 1 << 3
};

typedef struct ges_list_facts {
    uint32_t bound;     ///< One more than the largest item.
    bool distinct;      ///< No number appears twice.
    uint8_t fit;        ///< The GES_FITS_* that all items share, if they are all strings.
    bool is_labels;     ///< A message's labels: only `_` repeats.
    bool is_shape;      ///< A message's name, then its labels.
    bool is_tag_groups; ///< One or more groups of tag alternatives, each with two different tags or more.
} ges_list_facts;

typedef struct ges_validator {
    ges_program *program; ///< Receives what is proved.
    const ges_image *image;
    ges_arena *arena; ///< For what the program receives.
    ges_arena *scratch;
    ges_refusal *refusal;

    const uint32_t *first_string; ///< For each string, the first with the same text.
    uint8_t *string_fit;
    ges_list_facts *lists;
    const ges_binding **record_named; ///< For each first string, the record of that name or NULL.
    ges_roles *roles;                 ///< For each instruction.
    ges_routine *routines;
    const uint16_t *routine_of;
    const uint32_t *callees_first; ///< Every routine's index, after those of the routines that it calls.
} ges_validator;

/// The argument count of a routine until its first binding or call settles it.
#define GES_NOT_COUNTED UINT32_MAX

/// Checks the program's image, and fills in the rest of the program from `arena`.
bool ges_validate(ges_program *program, ges_arena *arena, ges_arena *scratch, ges_refusal *refusal);

/// Kinds, names, ids and entries. Fills `record_named` and the program's indexes of bindings.
bool ges_validate_bindings(ges_validator *validator);
/// Everything about an instruction that does not depend on its frame. Fills `roles`.
bool ges_validate_operands(ges_validator *validator);
/// Divides the code into routines, whose calls must form no cycle. Fills `routines`, `routine_of` and `callees_first`.
bool ges_validate_calls(ges_validator *validator);
/// Follows each routine's frame. Fills the frames and the argument counts.
bool ges_validate_frames(ges_validator *validator);
/// That no iterator or builder is used as a value.
bool ges_validate_escapes(ges_validator *validator);
/// That handlers declare all that they need.
bool ges_validate_resources(ges_validator *validator);
/// The optional sections.
bool ges_validate_debug_sections(ges_validator *validator);

/// Refuses the file for the instruction at an address, as an expression that is false. The reason follows the
/// instruction's address and name.
#define GES_REFUSE_INSTRUCTION(validator, address, error, ...) \
    (ges_record_bad_instruction((validator), (address), GES_FORMAT_##error, __VA_ARGS__), false)
void ges_record_bad_instruction(ges_validator *validator, size_t address, ges_format_error error, const char *format,
                                ...) GES_PRINTF(4, 5);

/// Whether a routine can start at an address.
GES_INLINE bool ges_is_entry(const ges_image *image, size_t address) {
    return address < image->instruction_count && image->code[address].opcode == GES_OP_REGISTER_LOCALS &&
           image->code[address].x <= INT16_MAX;
}

#define GES_NO_TARGET SIZE_MAX

/// Where an instruction may jump, or GES_NO_TARGET.
GES_INLINE size_t ges_jump_target(const ges_validator *validator, size_t address) {
    return validator->roles[address].of[GES_WORD_Y] == GES_ROLE_TARGET ? validator->image->code[address].y
                                                                       : GES_NO_TARGET;
}

/// The entry address of the routine that an instruction may call, or GES_NO_TARGET.
size_t ges_call_target(const ges_validator *validator, size_t address);

#endif
