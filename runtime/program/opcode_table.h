// What each opcode's operands mean. The validator, dumper, assembler and linker all read this one table.
#ifndef GES_PROGRAM_OPCODE_TABLE_H
#define GES_PROGRAM_OPCODE_TABLE_H

#include "base/attributes.h"
#include "ges/program.h"

typedef enum ges_role {
    GES_ROLE_NONE,
    GES_ROLE_WRITE,         ///< A register that is written.
    GES_ROLE_READ,          ///< A register with an ordinary value.
    GES_ROLE_SEQUENCE,      ///< A register with an ordinary value, or an iterator to consume.
    GES_ROLE_ITERATOR,      ///< A register with an iterator.
    GES_ROLE_BUILDER,       ///< A register with a builder of the opcode's family.
    GES_ROLE_WRITE_LIST,    ///< A list of registers that are written.
    GES_ROLE_READ_LIST,     ///< A list of registers: arguments, or an iterator's sources.
    GES_ROLE_TAG_LIST,      ///< A list of registers with tags.
    GES_ROLE_NAME_LIST,     ///< A list of strings: labels.
    GES_ROLE_KEY_LIST,      ///< A list of strings: map keys.
    GES_ROLE_SHAPE_LIST,    ///< A list of strings: a message name, then its labels.
    GES_ROLE_STRING,        ///< Any string.
    GES_ROLE_TAG_NAME,      ///< A string that names a tag.
    GES_ROLE_TYPE_NAME,     ///< A string that names a record or external type.
    GES_ROLE_TARGET,        ///< An address in the same routine.
    GES_ROLE_ENTRY,         ///< The address of a routine.
    GES_ROLE_OUTBOUND,      ///< The id of an outbound message binding.
    GES_ROLE_EXTENSION,     ///< The id of an extension binding.
    GES_ROLE_RECORD,        ///< The id of a record binding.
    GES_ROLE_EXTERNAL_TYPE, ///< The id of an external type binding.
    GES_ROLE_SIGNED,        ///< An int16.
    GES_ROLE_UNSIGNED,      ///< A uint16.
    GES_ROLE_TYPE_KIND,
    GES_ROLE_SERIES_KIND,
    GES_ROLE_PATTERN_KIND,
    GES_ROLE_INT64,  ///< The whole payload.
    GES_ROLE_FLOAT64 ///< The whole payload.
} ges_role;

enum {
    GES_TRAIT_UNIT = 1 << 0,           ///< Takes a unit.
    GES_TRAIT_PREDICATE = 1 << 1,      ///< Takes GES_FLAG_PREDICATE.
    GES_TRAIT_NUMERIC = 1 << 2,        ///< Takes GES_FLAG_NUMERIC.
    GES_TRAIT_SEND = 1 << 3,           ///< Takes GES_FLAG_WITH_TAGS and GES_FLAG_INDIRECT.
    GES_TRAIT_ITERATOR_MODE = 1 << 4,  ///< Takes an iterator mode.
    GES_TRAIT_COMPONENTS = 1 << 5,     ///< Takes GES_FLAG_COMPONENTS.
    GES_TRAIT_STAGES = 1 << 6,         ///< Stages one value.
    GES_TRAIT_TAKES_STAGE = 1 << 7,    ///< Consumes the staged values.
    GES_TRAIT_MAKES_INTERNAL = 1 << 8, ///< Writes an iterator or builder.
    GES_TRAIT_NO_FALLTHROUGH = 1 << 9  ///< Never goes on to the next instruction.
};

/// An instruction's 16-bit words, in the order of ges_roles.
enum {
    GES_WORD_DESTINATION,
    GES_WORD_X,
    GES_WORD_Y,
    GES_WORD_A,
    GES_WORD_B,
    GES_WORD_C,
    GES_WORD_D,
    GES_WORD_COUNT
};

typedef struct ges_roles {
    uint8_t of[GES_WORD_COUNT]; ///< A ges_role for each word.
} ges_roles;

typedef struct ges_opcode_info {
    uint16_t name_offset; ///< For ges_name_of_opcode. 0 for an undefined opcode.
    uint16_t traits;
    ges_roles roles;
} ges_opcode_info;

const ges_opcode_info *ges_opcode_info_of(uint8_t opcode);
/// NULL for an undefined opcode.
const char *ges_name_of_opcode(uint8_t opcode);
/// The name of a type, pattern or series in an operand of that role. NULL for an undefined number.
const char *ges_name_of_kind(int role, uint16_t number);
/// The roles of one instruction's words, given its flags, iterator mode, pattern kind or split mode.
ges_roles ges_roles_of(const ges_instruction *instruction);

GES_FAST_INLINE uint16_t ges_word_of(const ges_instruction *instruction, int word) {
    switch (word) {
    case GES_WORD_DESTINATION: return instruction->destination;
    case GES_WORD_X: return instruction->x;
    case GES_WORD_Y: return instruction->y;
    default: return (uint16_t)(instruction->payload >> (16 * (word - GES_WORD_A)));
    }
}

GES_INLINE bool ges_role_reads_register(int role) {
    return role >= GES_ROLE_READ && role <= GES_ROLE_BUILDER;
}

GES_INLINE bool ges_role_is_register_list(int role) {
    return role >= GES_ROLE_WRITE_LIST && role <= GES_ROLE_TAG_LIST;
}

GES_INLINE bool ges_role_is_string_list(int role) {
    return role >= GES_ROLE_NAME_LIST && role <= GES_ROLE_SHAPE_LIST;
}

GES_INLINE bool ges_role_is_string(int role) {
    return role >= GES_ROLE_STRING && role <= GES_ROLE_TYPE_NAME;
}

GES_INLINE bool ges_role_is_binding(int role) {
    return role >= GES_ROLE_OUTBOUND && role <= GES_ROLE_EXTERNAL_TYPE;
}

GES_INLINE bool ges_role_is_kind(int role) {
    return role >= GES_ROLE_TYPE_KIND && role <= GES_ROLE_PATTERN_KIND;
}

/// The kind of binding that an operand names.
GES_INLINE ges_binding_kind ges_role_binding_kind(int role) {
    switch (role) {
    case GES_ROLE_OUTBOUND: return GES_BINDING_OUTBOUND_MESSAGE;
    case GES_ROLE_EXTENSION: return GES_BINDING_EXTENSION_CALL;
    case GES_ROLE_RECORD: return GES_BINDING_RECORD;
    default: return GES_BINDING_EXTERNAL_TYPE;
    }
}

GES_INLINE bool ges_has_trait(const ges_instruction *instruction, unsigned traits) {
    return (ges_opcode_info_of(instruction->opcode)->traits & traits) != 0;
}

#endif
