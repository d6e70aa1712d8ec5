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
    GES_FLAG_NUMERIC = 0x40,    ///< Arithmetic: only numeric operands count.
    GES_FLAG_WITH_TAGS = 0x40,  ///< Sends with a result: A is a list of tag registers.
    GES_FLAG_INDIRECT = 0x80,   ///< Sends with a result: X holds the message.
    GES_ITERATOR_MODE_SHIFT = 5 ///< Iterator creation: the top three bits are a GES_ITERATOR_* mode.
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

/// The opcodes.
enum {
    GES_OP_NOP = 0x00,
    GES_OP_REGISTER_LOCALS = 0x01,
    GES_OP_JUMP = 0x02,
    GES_OP_JUMP_IF_TRUE = 0x03,
    GES_OP_JUMP_IF_FALSE = 0x04,
    GES_OP_JUMP_IF_NOT_TRUE = 0x05,
    GES_OP_JUMP_IF_NOTHING = 0x06,
    GES_OP_CALL = 0x07,
    GES_OP_CREATE_SERIES = 0x08,
    GES_OP_CALL_EXTERNAL = 0x09,
    GES_OP_RETURN_VOID = 0x0A,
    GES_OP_RETURN_VALUE = 0x0B,
    GES_OP_EMIT_MESSAGE = 0x0C,
    GES_OP_EMIT_MESSAGE_WITH_TAGS = 0x0D,
    GES_OP_EMIT_MESSAGE_VALUE = 0x0E,
    GES_OP_EMIT_MESSAGE_VALUE_WITH_TAGS = 0x0F,
    GES_OP_PUBLISH_MESSAGE = 0x10,
    GES_OP_PUBLISH_MESSAGE_WITH_TAGS = 0x11,
    GES_OP_PUBLISH_MESSAGE_VALUE = 0x12,
    GES_OP_PUBLISH_MESSAGE_VALUE_WITH_TAGS = 0x13,
    GES_OP_CAST = 0x14,
    GES_OP_CAST_CUSTOM = 0x15,
    GES_OP_CAST_UNIT = 0x16,
    GES_OP_CAST_NUMERIC = 0x17,
    GES_OP_CHECK_TYPE = 0x18,
    GES_OP_CHECK_CUSTOM_TYPE = 0x19,
    GES_OP_CHECK_UNIT = 0x1A,
    GES_OP_CHECK_NUMERIC = 0x1B,
    GES_OP_CHECK_INTEGER = 0x1C,
    GES_OP_CHECK_FRACTIONAL = 0x1D,
    GES_OP_MOVE = 0x1E,
    GES_OP_MEMBER_ACCESS = 0x1F,
    GES_OP_INDEX_ACCESS = 0x20,
    GES_OP_PROPERTY_ACCESS = 0x21,
    GES_OP_BIND_HANDLER = 0x22,
    GES_OP_LOAD_NOTHING = 0x23,
    GES_OP_LOAD_TRUE = 0x24,
    GES_OP_LOAD_FALSE = 0x25,
    GES_OP_LOAD_INTEGER = 0x26,
    GES_OP_LOAD_FLOAT = 0x27,
    GES_OP_LOAD_PERCENTAGE = 0x28,
    GES_OP_LOAD_TEXT = 0x29,
    GES_OP_LOAD_TAG = 0x2A,
    GES_OP_LOAD_HANDLER = 0x2B,
    GES_OP_LOAD_MESSAGE = 0x2C,
    GES_OP_STAGE_REGISTER = 0x2D,
    GES_OP_STAGE_NOTHING = 0x2E,
    GES_OP_STAGE_TRUE = 0x2F,
    GES_OP_STAGE_FALSE = 0x30,
    GES_OP_STAGE_INTEGER = 0x31,
    GES_OP_STAGE_FLOAT = 0x32,
    GES_OP_STAGE_TEXT = 0x33,
    GES_OP_STAGE_TAG = 0x34,
    GES_OP_STAGE_PERCENTAGE = 0x35,
    GES_OP_CREATE_DICE = 0x36,
    GES_OP_CREATE_VECTOR = 0x37,
    GES_OP_CREATE_POINT = 0x38,
    GES_OP_CREATE_LIST = 0x39,
    GES_OP_CREATE_MAP = 0x3A,
    GES_OP_CREATE_RANGE = 0x3B,
    GES_OP_CREATE_RANGE_WITH_STEP = 0x3C,
    GES_OP_CREATE_RANGE_ITERATOR = 0x3D,
    GES_OP_CREATE_RANGE_ITERATOR_WITH_STEP = 0x3E,
    GES_OP_CREATE_RANGE_ITERATOR_SHORT = 0x3F,
    GES_OP_CREATE_RECORD = 0x40,
    GES_OP_CREATE_RECORD_VALUE = 0x41,
    GES_OP_CREATE_EXTERNAL_TYPE = 0x42,
    GES_OP_HAS_VALUE = 0x43,
    GES_OP_IS_EMPTY = 0x44,
    GES_OP_DEFAULT = 0x45,
    GES_OP_OR = 0x50,
    GES_OP_AND = 0x51,
    GES_OP_XOR = 0x52,
    GES_OP_IMPLIES = 0x53,
    GES_OP_NOT = 0x54,
    GES_OP_EQUAL = 0x55,
    GES_OP_NOT_EQUAL = 0x56,
    GES_OP_LESS = 0x57,
    GES_OP_GREATER = 0x58,
    GES_OP_LESS_OR_EQUAL = 0x59,
    GES_OP_GREATER_OR_EQUAL = 0x5A,
    GES_OP_ADD = 0x5B,
    GES_OP_SUBTRACT = 0x5C,
    GES_OP_MULTIPLY = 0x5D,
    GES_OP_DIVIDE = 0x5E,
    GES_OP_POWER = 0x5F,
    GES_OP_INTEGER_DIVIDE = 0x60,
    GES_OP_MODULO = 0x61,
    GES_OP_REMAINDER = 0x62,
    GES_OP_MIN = 0x63,
    GES_OP_MAX = 0x64,
    GES_OP_NEGATE = 0x65,
    GES_OP_ABS = 0x66,
    GES_OP_LOG_N = 0x67,
    GES_OP_CHANCE = 0x68,
    GES_OP_CLAMP = 0x69,
    GES_OP_RANDOM_TAKE = 0x6A,
    GES_OP_RANDOM_TAKE_FLOAT = 0x6B,
    GES_OP_RANDOM_PUSH = 0x6C,
    GES_OP_RANDOM_PUSH_CONSTANT = 0x6D,
    GES_OP_RANDOM_POP = 0x6E,
    GES_OP_TERM = 0x6F,
    GES_OP_EXP = 0x70,
    GES_OP_FLOOR = 0x71,
    GES_OP_CEIL = 0x72,
    GES_OP_TRUNCATE = 0x73,
    GES_OP_ROUND_HALF_EVEN = 0x74,
    GES_OP_ROUND_HALF_UP = 0x75,
    GES_OP_ROUND_HALF_DOWN = 0x76,
    GES_OP_DEGREE_TO_RADIANS = 0x77,
    GES_OP_DEGREE_FROM_RADIANS = 0x78,
    GES_OP_WRAP_DEGREE = 0x79,
    GES_OP_SIN = 0x7A,
    GES_OP_COS = 0x7B,
    GES_OP_TAN = 0x7C,
    GES_OP_ASIN = 0x7D,
    GES_OP_ACOS = 0x7E,
    GES_OP_ATAN = 0x7F,
    GES_OP_ATAN2 = 0x80,
    GES_OP_HYPOT_2D = 0x81,
    GES_OP_HYPOT_3D = 0x82,
    GES_OP_DISTANCE = 0x83,
    GES_OP_DISTANCE_2D = 0x84,
    GES_OP_DISTANCE_3D = 0x85,
    GES_OP_DISTANCE_SQUARED = 0x86,
    GES_OP_DISTANCE_SQUARED_2D = 0x87,
    GES_OP_DISTANCE_SQUARED_3D = 0x88,
    GES_OP_LENGTH_SQUARED = 0x89,
    GES_OP_LENGTH_SQUARED_2D = 0x8A,
    GES_OP_LENGTH_SQUARED_3D = 0x8B,
    GES_OP_NORMALIZE = 0x8C,
    GES_OP_NORMALIZE_2D = 0x8D,
    GES_OP_NORMALIZE_3D = 0x8E,
    GES_OP_DOT = 0x8F,
    GES_OP_DOT_2D = 0x90,
    GES_OP_DOT_3D = 0x91,
    GES_OP_CROSS = 0x92,
    GES_OP_CROSS_2D = 0x93,
    GES_OP_CROSS_3D = 0x94,
    GES_OP_ANGLE_BETWEEN = 0x95,
    GES_OP_ANGLE_BETWEEN_2D = 0x96,
    GES_OP_ANGLE_BETWEEN_3D = 0x97,
    GES_OP_TAKE_FIRST = 0xA0,
    GES_OP_DROP_FIRST = 0xA1,
    GES_OP_TAKE_LAST = 0xA2,
    GES_OP_DROP_LAST = 0xA3,
    GES_OP_TAKE_HIGHEST = 0xA4,
    GES_OP_TAKE_LOWEST = 0xA5,
    GES_OP_DROP_HIGHEST = 0xA6,
    GES_OP_DROP_LOWEST = 0xA7,
    GES_OP_ONE_RANDOM = 0xA8,
    GES_OP_TAKE_RANDOM = 0xA9,
    GES_OP_ONE_WEIGHTED = 0xAA,
    GES_OP_TAKE_WEIGHTED = 0xAB,
    GES_OP_COUNT = 0xAC,
    GES_OP_STARTS_WITH = 0xAD,
    GES_OP_ENDS_WITH = 0xAE,
    GES_OP_CONTAINS = 0xAF,
    GES_OP_CONTAINS_ANY = 0xB0,
    GES_OP_CONTAINS_ALL = 0xB1,
    GES_OP_HAS_ANY = 0xB2,
    GES_OP_HAS_ALL = 0xB3,
    GES_OP_CONTAINS_VALUE = 0xB4,
    GES_OP_UNION = 0xB5,
    GES_OP_INTERSECT = 0xB6,
    GES_OP_ZIP = 0xB7,
    GES_OP_KEYS_OF_MAP = 0xB8,
    GES_OP_VALUES_OF_MAP = 0xB9,
    GES_OP_ENTRIES_OF_MAP = 0xBA,
    GES_OP_FIRST = 0xBB,
    GES_OP_LAST = 0xBC,
    GES_OP_SINGLE = 0xBD,
    GES_OP_ITERATOR_CREATE = 0xBE,
    GES_OP_ITERATOR_CREATE_OR_JUMP = 0xBF,
    GES_OP_ITERATOR_NEXT = 0xC0,
    GES_OP_ITERATOR_CLOSE = 0xC1,
    GES_OP_DISTINCT = 0xC2,
    GES_OP_SORT_ASCENDING = 0xC3,
    GES_OP_SORT_DESCENDING = 0xC4,
    GES_OP_REVERSE = 0xC5,
    GES_OP_SHUFFLE = 0xC6,
    GES_OP_LIST_BUILDER_CREATE = 0xC7,
    GES_OP_LIST_BUILDER_ADD = 0xC8,
    GES_OP_LIST_BUILDER_FINISH = 0xC9,
    GES_OP_MAP_BUILDER_CREATE = 0xCA,
    GES_OP_MAP_BUILDER_ADD = 0xCB,
    GES_OP_MAP_BUILDER_FINISH = 0xCC,
    GES_OP_DISTINCT_BUILDER_CREATE = 0xCD,
    GES_OP_DISTINCT_BUILDER_ADD = 0xCE,
    GES_OP_DISTINCT_BUILDER_FINISH = 0xCF,
    GES_OP_GROUP_BUILDER_CREATE = 0xD0,
    GES_OP_GROUP_BUILDER_ADD = 0xD1,
    GES_OP_GROUP_BUILDER_FINISH = 0xD2,
    GES_OP_ORDER_BUILDER_CREATE = 0xD3,
    GES_OP_ORDER_BUILDER_ADD = 0xD4,
    GES_OP_ORDER_BUILDER_FINISH_ASCENDING = 0xD5,
    GES_OP_ORDER_BUILDER_FINISH_DESCENDING = 0xD6,
    GES_OP_HAS_PATTERN = 0xD7,
    GES_OP_TAKE_PATTERN = 0xD8,
    GES_OP_PARSE_LITERAL = 0xD9,
    GES_OP_EMIT_INSTANT = 0xDA,
    GES_OP_EMIT_AFTER = 0xDB,
    GES_OP_PUBLISH_INSTANT = 0xDC,
    GES_OP_PUBLISH_AFTER = 0xDD,
    GES_OP_CONSTRUCT_DATA = 0xDE,
    GES_OP_SPLIT_TEXT = 0xDF,
    GES_OP_CARTESIAN = 0xE0,
};

/// An opcode's name (`LoadInteger`), or NULL if there is no such opcode.
GES_API const char *ges_opcode_name(uint32_t opcode);

/// Computes what one instruction would give for these operands, exactly as a script does: arithmetic, comparisons,
/// built-in casts and checks, and operations on collections. The operands stand for the registers that the instruction
/// reads, in order, or for its staged values. An instruction that needs a program or a host (constants, calls, names,
/// iterators, random numbers, messages) gives GES_ERROR_ARGUMENT, and one past the default limits GES_ERROR_LIMIT.
GES_API ges_status ges_value_operate(ges_heap *heap, ges_instruction instruction, const ges_value *operands,
                                     size_t count, ges_value *result);

GES_END_DECLARATIONS

#endif
