// The columns of ges/opcodes.def, and how to look them up. Whatever the runtime and the compiler know about a class of
// opcodes, they know from here.
#ifndef GES_PROGRAM_OPCODE_TABLE_H
#define GES_PROGRAM_OPCODE_TABLE_H

#include <string.h>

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
    GES_TRAIT_NONE = 0,
    GES_TRAIT_UNIT = 1 << 0,           ///< Takes a unit.
    GES_TRAIT_PREDICATE = 1 << 1,      ///< Takes GES_FLAG_PREDICATE.
    GES_TRAIT_NUMERIC = 1 << 2,        ///< Takes GES_FLAG_NUMERIC.
    GES_TRAIT_SEND = 1 << 3,           ///< Takes GES_FLAG_WITH_TAGS and GES_FLAG_INDIRECT.
    GES_TRAIT_ITERATOR_MODE = 1 << 4,  ///< Takes an iterator mode.
    GES_TRAIT_COMPONENTS = 1 << 5,     ///< Takes GES_FLAG_COMPONENTS.
    GES_TRAIT_STAGES = 1 << 6,         ///< Stages one value.
    GES_TRAIT_TAKES_STAGE = 1 << 7,    ///< Consumes the staged values.
    GES_TRAIT_MAKES_INTERNAL = 1 << 8, ///< Writes an iterator or builder.
    GES_TRAIT_NO_FALLTHROUGH = 1 << 9, ///< Never goes on to the next instruction.
    /// May be removed if its result is unused: it neither sends, calls nor draws, and reads no field of an external
    /// value, which would run the engine's code.
    GES_TRAIT_PURE = 1 << 10,
    /// The compiler may compute it from constants. Logarithms, exponentials and trigonometry stay for run time, where
    /// another runtime may round them differently.
    GES_TRAIT_FOLDS = 1 << 11,
    GES_TRAIT_NEEDS_HOST = 1 << 12, ///< An operation that ges_value_operate cannot run.
    GES_TRAIT_DELAYS = 1 << 13,     ///< A send with a delay in word B.
    GES_TRAIT_NO_ASM = 1 << 14,     ///< Only the compiler may write it.
    GES_TRAIT_RESERVES = 1 << 15,   ///< Its unused words, flags and unit must be zero. Most opcodes ignore them.
    GES_TRAIT_NO_UNIT = 1 << 16,    ///< Refuses a unit, though it ignores unused words.
    GES_TRAIT_STRICT = 1 << 17,     ///< Takes GES_FLAG_STRICT.
    GES_TRAIT_NAMES = 1 << 18       ///< A delayed send with a name after its delay. Takes GES_FLAG_REPEAT.
};

typedef enum ges_family {
    GES_FAMILY_NONE, ///< An undefined opcode.
    GES_FAMILY_FLOW,
    GES_FAMILY_EMIT,
    GES_FAMILY_PUBLISH,
    GES_FAMILY_CAST,
    GES_FAMILY_CHECK,
    GES_FAMILY_ACCESS,
    GES_FAMILY_LOAD,
    GES_FAMILY_CREATION,
    GES_FAMILY_LOGIC,
    GES_FAMILY_COMPARISON,
    GES_FAMILY_ARITHMETIC,
    GES_FAMILY_ROUNDING,
    GES_FAMILY_MATHS,
    GES_FAMILY_NAVIGATION,
    GES_FAMILY_RANDOM,
    GES_FAMILY_COLLECTION,
    GES_FAMILY_ITERATOR,
    // The builders come last, so that ges_internal_of can number them.
    GES_FAMILY_LIST_BUILDER,
    GES_FAMILY_MAP_BUILDER,
    GES_FAMILY_DISTINCT_BUILDER,
    GES_FAMILY_GROUP_BUILDER,
    GES_FAMILY_ORDER_BUILDER
} ges_family;

/// What the compiler may assume about a result. Any of them may also be Nothing.
typedef enum ges_result {
    GES_RESULT_ANY, ///< Nothing is known, or there is no result.
    GES_RESULT_TRUTH,
    GES_RESULT_WHOLE,   ///< An integer without a unit.
    GES_RESULT_ROUNDED, ///< An integer with its operand's unit.
    GES_RESULT_PLAIN,   ///< A number without a unit.
    GES_RESULT_DEGREES,
    GES_RESULT_OBJECT,     ///< Neither a number, a boolean nor a list.
    GES_RESULT_COLLECTION, ///< The same, or a list.
    GES_RESULT_OPERAND,    ///< One of the operands.
    GES_RESULT_REAL,       ///< A number that may have an operand's unit, or an object if an operand is one.
    GES_RESULT_EXACT,      ///< As REAL, but integers give an integer.
    GES_RESULT_LENGTH,     ///< As REAL, and a vector gives a number of any unit.
    GES_RESULT_ABSOLUTE,   ///< As EXACT, and a vector gives a number of any unit.
    GES_RESULT_SUM,        ///< As EXACT, or a list if either operand is one.
    GES_RESULT_PRODUCT,    ///< As EXACT with any derived unit, or a list if both operands are.
    GES_RESULT_QUOTIENT    ///< As REAL with any derived unit.
} ges_result;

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
    uint8_t count;              ///< No word from here on has one.
} ges_roles;

typedef struct ges_opcode_info {
    uint32_t traits;
    uint16_t name_offset; ///< For ges_name_of_opcode. 0 for an undefined opcode.
    uint8_t family;       ///< A ges_family.
    uint8_t result;       ///< A ges_result.
    ges_roles roles;
} ges_opcode_info;

extern const ges_opcode_info ges_info_by_opcode[UINT8_MAX + 1];

GES_INLINE const ges_opcode_info *ges_opcode_info_of(uint8_t opcode) {
    return &ges_info_by_opcode[opcode];
}

/// NULL for an undefined opcode.
const char *ges_name_of_opcode(uint8_t opcode);
/// The name of a type, pattern or series in an operand of that role. NULL for an undefined number.
const char *ges_name_of_kind(int role, uint16_t number);
/// The roles of one instruction's words, given its flags, iterator mode, pattern kind or other mode.
ges_roles ges_roles_of(const ges_instruction *instruction);

/// The words lie one after another, except that a big-endian machine has the payload's in reverse.
GES_INLINE uint16_t ges_word_of(const ges_instruction *instruction, int word) {
    const uint16_t one = 1;
    bool is_reversed = *(const char *)&one == 0 && word >= GES_WORD_A;
    ptrdiff_t place = is_reversed ? GES_WORD_A + GES_WORD_D - word : word;
    uint16_t found;
    memcpy(&found, (const char *)instruction + offsetof(ges_instruction, destination) + 2 * place, sizeof found);
    return found;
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

/// Whether an opcode has any of these traits.
GES_INLINE bool ges_opcode_has(uint8_t opcode, unsigned traits) {
    return (ges_opcode_info_of(opcode)->traits & traits) != 0;
}

GES_INLINE bool ges_has_trait(const ges_instruction *instruction, unsigned traits) {
    return ges_opcode_has(instruction->opcode, traits);
}

GES_INLINE ges_family ges_family_of(uint8_t opcode) {
    return (ges_family)ges_opcode_info_of(opcode)->family;
}

/// The internal value that an opcode makes or takes, as one bit: the lowest for an iterator, or one for each builder.
GES_INLINE unsigned ges_internal_of(uint8_t opcode) {
    ges_family family = ges_family_of(opcode);
    return family >= GES_FAMILY_LIST_BUILDER ? 2U << (family - GES_FAMILY_LIST_BUILDER) : 1U;
}

#endif
