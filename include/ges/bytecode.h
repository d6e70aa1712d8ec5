/// Instructions and their numeric identifiers, for tools that inspect programs.
#ifndef GES_BYTECODE_H
#define GES_BYTECODE_H

#include "ges/value.h"

GES_BEGIN_DECLARATIONS

/// One instruction, as the 16 bytes of the file hold it. The opcode decides what the words mean.
typedef struct ges_instruction {
    uint8_t opcode;
    uint8_t unit_and_flags;
    uint16_t destination;
    uint16_t x;
    uint16_t y;
    uint64_t payload; ///< An int64, the bits of a binary64, or the four words A to D from the lowest bits up.
} ges_instruction;

/// The bits of `unit_and_flags`. Which apply depends on the opcode.
enum {
    GES_FLAG_UNIT_MASK = 0x1F,
    GES_FLAG_PREDICATE = 0x20,  ///< Calls: the result becomes a boolean or Nothing.
    GES_FLAG_COMPONENTS = 0x20, ///< IteratorNext: `destination` is a list of registers.
    GES_FLAG_REPEAT = 0x20,     ///< Named sends: `every`, not `after`.
    GES_FLAG_NUMERIC = 0x40,    ///< Arithmetic: only numeric operands count.
    GES_FLAG_STRICT = 0x40,     ///< ParseLiteral: text that is no literal gives Nothing.
    GES_FLAG_WITH_TAGS = 0x40,  ///< Sends with a result: A is a list of tag registers.
    GES_FLAG_INDIRECT = 0x80,   ///< Sends with a result: X holds the message.
    GES_ITERATOR_MODE_SHIFT = 5 ///< Iterator creation: the top three bits are a GES_ITERATOR_* mode.
};

/// Which of its instance's timers CancelTimers removes.
enum {
    GES_CANCEL_ONE = 0,
    GES_CANCEL_NAMED = 1,
    GES_CANCEL_ALL = 2
};

/// How an iterator combines its sources.
enum {
    GES_ITERATOR_NORMAL = 0,
    GES_ITERATOR_UNION = 1,
    GES_ITERATOR_INTERSECT = 2,
    GES_ITERATOR_DIFFERENCE = 3,
    GES_ITERATOR_LOCKSTEP = 4,
    GES_ITERATOR_CARTESIAN = 5,
    GES_ITERATOR_ENTRIES = 6
};

/// The type operand of Cast and CheckType.
enum {
    GES_TYPE_NOTHING = 0x00,
    GES_TYPE_BOOLEAN = 0x02,
    GES_TYPE_INTEGER = 0x03, ///< A number stored as an integer. Cast neither rounds nor reads text.
    GES_TYPE_FLOAT = 0x04,   ///< A number stored as a fraction. Cast takes any numeric value, but does not read text.
    GES_TYPE_PERCENTAGE = 0x05,
    GES_TYPE_TAG = 0x06,
    GES_TYPE_TEXT = 0x07,
    GES_TYPE_VECTOR = 0x08,
    GES_TYPE_POINT = 0x09,
    GES_TYPE_RANGE = 0x0A,
    GES_TYPE_BYTES = 0x0B,
    GES_TYPE_HANDLER = 0x10,
    GES_TYPE_MESSAGE = 0x11,
    GES_TYPE_LIST = 0x20,
    GES_TYPE_DICE = 0x21,
    GES_TYPE_MAP = 0x22, ///< Also a record or an external value.
    GES_TYPE_SERIES = 0x31,

    // These are valid operands, but no value has such a type.
    GES_TYPE_LIST_BUILDER = 0x23,
    GES_TYPE_MAP_BUILDER = 0x24,
    GES_TYPE_DISTINCT_BUILDER = 0x25,
    GES_TYPE_GROUP_BUILDER = 0x26,
    GES_TYPE_ORDER_BUILDER = 0x27,
    GES_TYPE_ITERATOR = 0x30,
    GES_TYPE_CUSTOM = 0xFF
};

/// The pattern operand of HasPattern and TakePattern.
enum {
    GES_PATTERN_COUNT_ANY = 0,
    GES_PATTERN_COUNT_FACE = 1,
    GES_PATTERN_FULL_HOUSE = 2,
    GES_PATTERN_STRAIGHT = 3
};

/// The operand of CreateSeries.
enum {
    GES_SERIES_OPERAND_FIBONACCI = 1,
    GES_SERIES_OPERAND_FACTORIAL = 2
};

/// The opcodes, such as GES_OP_LOAD_INTEGER. opcodes.def gives the meaning of each.
enum {
/// Makes one constant from each row.
#define GES_OPCODE(number, constant, ...) GES_OP_##constant = (number),
#include "ges/opcodes.def"
#undef GES_OPCODE
};

/// An opcode's name (`LoadInteger`), or NULL if there is no such opcode.
GES_API const char *ges_opcode_name(uint32_t opcode);

/// Computes what one instruction would give for these operands, exactly as a script does: arithmetic, comparisons,
/// built-in casts and checks, and operations on collections. The operands stand for the registers that the instruction
/// reads, in order, or for its staged values. An instruction that needs a program or a host (constants, calls, names,
/// iterators, random numbers, messages) gives GES_ERROR_ARGUMENT, and one past the default limits GES_ERROR_LIMIT.
GES_API ges_status ges_value_operate(ges_heap *heap, ges_instruction instruction, const ges_value *operands,
                                     size_t count, ges_value *result);

/// How the components of CreateVector and CreatePoint start. Only a positional first one may be a vector or point.
enum {
    GES_SPATIAL_POSITIONAL = 0,
    GES_SPATIAL_LABELLED_Y = 1,
    GES_SPATIAL_LABELLED_Z = 2,
    GES_SPATIAL_LABELLED_X = 3
};

GES_END_DECLARATIONS

#endif
