/// Immutable script values: making, reading, comparing and printing them.
#ifndef GES_VALUE_H
#define GES_VALUE_H

#include "ges/diagnostic.h"

GES_BEGIN_DECLARATIONS

/// A value of any kind, passed by copy. A zeroed one is Nothing. Its fields are private.
typedef struct ges_value {
    uint64_t header;
    union {
        int64_t integer;
        double real;
        void *object;
    } as;
} ges_value;

/// What a value is. Later releases may add kinds.
typedef int32_t ges_kind;
enum {
    GES_KIND_NOTHING = 0,
    GES_KIND_BOOLEAN = 1,
    GES_KIND_INTEGER = 2,
    GES_KIND_FLOAT = 3,
    GES_KIND_PERCENTAGE = 4,
    GES_KIND_TEXT = 5,
    GES_KIND_TAG = 6,
    GES_KIND_VECTOR = 7,
    GES_KIND_POINT = 8,
    GES_KIND_INTEGER_RANGE = 9,
    GES_KIND_FLOAT_RANGE = 10,
    GES_KIND_SERIES = 11,
    GES_KIND_DICE = 12,
    GES_KIND_LIST = 13,
    GES_KIND_MAP = 14,
    GES_KIND_RECORD = 15,
    GES_KIND_EXTERNAL = 16,
    GES_KIND_HANDLER = 17,
    GES_KIND_MESSAGE = 18,
    GES_KIND_BYTES = 19
};

/// The unit of a number, vector or point. The numbers are those of the bytecode.
typedef int32_t ges_unit;
enum {
    GES_UNIT_NONE = 0,
    GES_UNIT_DEGREE = 1,
    GES_UNIT_METER = 2,
    GES_UNIT_SECOND = 3,
    GES_UNIT_METER_PER_SECOND = 4,
    GES_UNIT_METER_PER_SECOND_SQUARED = 5,
    GES_UNIT_KILOGRAM = 6,
    GES_UNIT_NEWTON = 7,
    GES_UNIT_JOULE = 8,
    GES_UNIT_WATT = 9,
    GES_UNIT_VOLT = 10,
    GES_UNIT_AMPERE = 11,
    GES_UNIT_HERTZ = 12,
    GES_UNIT_SQUARE_METER = 13,
    GES_UNIT_CUBIC_METER = 14,
    GES_UNIT_WATT_PER_SQUARE_METER = 15,
    GES_UNIT_KELVIN = 16,
    GES_UNIT_DEGREE_PER_SECOND = 17,
    GES_UNIT_DECIBEL = 18,
    GES_UNIT_WATT_PER_KELVIN = 19,
    GES_UNIT_JOULE_PER_KELVIN = 20,
    GES_UNIT_PASCAL = 21,
    GES_UNIT_KILOGRAM_PER_CUBIC_METER = 22,
    GES_UNIT_JOULE_PER_KILOGRAM = 23,
    GES_UNIT_JOULE_PER_KILOGRAM_KELVIN = 24,
    GES_UNIT_NEWTON_METER = 25,
    GES_UNIT_KILOGRAM_SQUARE_METER = 26,
    GES_UNIT_DEGREE_PER_SECOND_SQUARED = 27,
    GES_UNIT_KILOGRAM_PER_SECOND = 28,
    GES_UNIT_OHM = 29,
    GES_UNIT_COULOMB = 30
};

/// The built-in series.
typedef int32_t ges_series;
enum {
    GES_SERIES_FIBONACCI = 1,
    GES_SERIES_FACTORIAL = 2
};

/// A kind as the language spells it (`Integer`, `List`), or NULL if there is no such kind.
GES_API const char *ges_kind_name(ges_kind kind);
/// A unit's name (`none`, `meter`, `meterPerSecond`), or NULL if there is no such unit.
GES_API const char *ges_unit_name(ges_unit unit);
/// A unit's suffix (empty, `m`, `m/s²`), or NULL if there is no such unit.
GES_API const char *ges_unit_suffix(ges_unit unit);
/// Finds the unit with a name or suffix, also in ASCII (`m/s^2`). False for any other text, such as the scaled `km`.
GES_API bool ges_unit_parse(ges_text text, ges_unit *unit);

/// Where values, signatures and messages are made. Every function that takes a heap accepts three sorts:
///
/// - NULL, or one from ges_heap_create. What is made there may be read and released on any thread.
/// - A host's pools, from ges_host_heap. Making things there calls no allocator once the host is warm, and sending them
///   to that host copies nothing. They count as part of the host: use them on one thread at a time with it.
///
/// Parts from another heap are copied in, so values of any origin can be mixed, and any of them may outlive its heap.
typedef struct ges_heap ges_heap;

/// Makes a thread-safe heap on an allocator.
GES_API ges_status ges_heap_create(const ges_allocator *allocator, ges_heap **heap);
/// Frees a heap from ges_heap_create. Its values live on.
GES_API void ges_heap_release(ges_heap *heap);

// These values take no memory, so releasing them is optional.

/// The absent value.
GES_API ges_value ges_nothing(void);
/// True or false.
GES_API ges_value ges_boolean(bool value);
/// An integer without a unit.
GES_API ges_value ges_integer(int64_t value);
/// A number without a unit. As in scripts, NaN gives Nothing and a whole number within int64 gives an integer.
GES_API ges_value ges_number(double value);
/// An integer with a unit. An unknown unit gives Nothing.
GES_API ges_value ges_integer_in(int64_t value, ges_unit unit);
/// A number with a unit. An unknown unit gives Nothing.
GES_API ges_value ges_number_in(double value, ges_unit unit);
/// A percentage from its ratio: 0.25 is 25%. NaN gives Nothing.
GES_API ges_value ges_percentage(double ratio);
/// A series from its term `offset` on. An unknown series or a negative offset gives Nothing.
GES_API ges_value ges_series_from(ges_series series, int64_t offset);

// These copy their input. Release the result with ges_value_release.

/// A text of `length` bytes of UTF-8.
GES_API ges_status ges_make_text(ges_heap *heap, const char *bytes, size_t length, ges_value *value);
/// A tag from its name, with or without the `#`.
GES_API ges_status ges_make_tag(ges_heap *heap, const char *name, ges_value *value);
/// A vector. A NaN component gives Nothing.
GES_API ges_status ges_make_vector(ges_heap *heap, double x, double y, double z, ges_unit unit, ges_value *value);
/// A point. A NaN component gives Nothing.
GES_API ges_status ges_make_point(ges_heap *heap, double x, double y, double z, ges_unit unit, ges_value *value);
/// An inclusive range of integers.
GES_API ges_status ges_make_integer_range(ges_heap *heap, int64_t from, int64_t to, int64_t step, ges_value *value);
/// An inclusive range of numbers. Three whole numbers give an integer range.
GES_API ges_status ges_make_float_range(ges_heap *heap, double from, double to, double step, ges_value *value);
/// Dice from their positive rolls.
GES_API ges_status ges_make_dice(ges_heap *heap, const int32_t *rolls, size_t count, ges_value *value);
/// Bytes: binary data that scripts can index, slice and join.
GES_API ges_status ges_make_bytes(ges_heap *heap, const void *bytes, size_t count, ges_value *value);
/// A list.
GES_API ges_status ges_make_list(ges_heap *heap, const ges_value *items, size_t count, ges_value *value);
/// A map. Its entries are sorted by key, and of two with one key the later wins.
GES_API ges_status ges_make_map(ges_heap *heap, const ges_text *keys, const ges_value *values, size_t count,
                                ges_value *value);
/// A record: a map with a type name such as `Unit`. No script constructor runs.
GES_API ges_status ges_make_record(ges_heap *heap, const char *type_name, const ges_text *keys, const ges_value *values,
                                   size_t count, ges_value *value);

/// Makes a borrowed value the caller's own, in `heap`. Parts that the value shares stay shared in the copy.
GES_API ges_status ges_value_keep(ges_heap *heap, ges_value value, ges_value *kept);
/// Releases a value that the caller made or kept.
GES_API void ges_value_release(ges_value value);

// Reading a value of another kind gives zero, empty text, NULL or false.

/// What the value is.
GES_API ges_kind ges_value_kind(ges_value value);
/// The unit of a number, vector or point.
GES_API ges_unit ges_value_unit(ges_value value);
/// The script's `has value`: false for Nothing and for empty text and collections.
GES_API bool ges_value_has_value(ges_value value);
/// The script's `is numeric`: true for numbers, percentages, booleans and dice.
GES_API bool ges_value_is_numeric(ges_value value);
/// The script's `as :Boolean`.
GES_API bool ges_value_boolean(ges_value value);
/// The numeric view, truncated towards zero and saturated.
GES_API int64_t ges_value_integer(ges_value value);
/// The numeric view: a number, a percentage's ratio, 0 or 1 for a boolean, the sum of dice.
GES_API double ges_value_number(ges_value value);
/// The content of a text, or the name of a tag.
GES_API ges_text ges_value_text(ges_value value);
/// The content of Bytes, of which there are ges_value_length.
GES_API const uint8_t *ges_value_bytes(ges_value value);
/// Reads the x, y and z of a vector or point.
GES_API bool ges_value_coordinates(ges_value value, double xyz[3]);
/// Reads the from, to and step of an integer range.
GES_API bool ges_value_integer_range(ges_value value, int64_t from_to_step[3]);
/// Reads the from, to and step of a float range.
GES_API bool ges_value_float_range(ges_value value, double from_to_step[3]);
/// Reads which series a value is, and its offset.
GES_API bool ges_value_series(ges_value value, ges_series *series, int64_t *offset);
/// The type name of a record or an external value.
GES_API const char *ges_value_type_name(ges_value value);
/// The number of items, entries, rolls, bytes, range terms or Unicode scalars, at most INT32_MAX.
GES_API size_t ges_value_length(ges_value value);
/// Reads the item of a list, dice or Bytes, or the value of a map or record, at an index from 0. False past the end.
GES_API bool ges_value_item(ges_value value, size_t index, ges_value *item);
/// Reads the key of a map or record at an index from 0, in key order. False past the end.
GES_API bool ges_value_key(ges_value value, size_t index, ges_text *key);
/// Looks a key up in a map or record. False if it is absent.
GES_API bool ges_value_find(ges_value value, ges_text key, ges_value *found);
/// The entries of a map or record, or the fields of an external value, as a map. Other kinds give Nothing.
/// Fails with GES_ERROR_FAULT if a getter does.
GES_API ges_status ges_value_to_map(ges_heap *heap, ges_value value, ges_value *map, ges_diagnostic **error);

/// Strict structural equality: the same kind, unit and content. Shared parts are compared once, which for a large
/// value takes memory from the allocator of `left`.
GES_API ges_status ges_value_equal(ges_value left, ges_value right, bool *equal);
/// A hash that equal values share, on every platform. It looks at a bounded part of the value.
GES_API uint64_t ges_value_hash(ges_value value);
/// The order of the script's `:sort`, as -1, 0 or 1. Returns false if the values have none, as with different units.
GES_API bool ges_value_compare(ges_value left, ges_value right, int32_t *order);

/// The most bytes that ges_value_write gives. A small value that shares its parts can stand for far more.
#define GES_MAX_WRITTEN_TEXT (16 * 1024 * 1024)

/// Writes the script's `as :Text` form. Past GES_MAX_WRITTEN_TEXT bytes it stops with GES_ERROR_LIMIT.
GES_API ges_status ges_value_write(ges_value value, ges_write_fn write, void *user);
/// The script's `parse`, without record constructors. Text that is no literal gives that text, or GES_ERROR_FORMAT if
/// `strict`. Past the language's bounds on a literal, which include 10,000 items made from ranges, it fails with
/// GES_ERROR_LIMIT and gives the bound's name, in static storage, and its value. Those two results are optional.
GES_API ges_status ges_value_parse_literal(ges_heap *heap, ges_text text, bool strict, ges_value *value,
                                           const char **limit_name, int64_t *limit);
/// ges_value_parse_literal that is not strict.
GES_API ges_status ges_value_parse(ges_heap *heap, const char *bytes, size_t length, ges_value *value);
/// A built-in constructor such as `:Range(from: 1, to: 9)`, as `parse` runs it: `type` is `Range`, and an argument
/// without a label has an empty one. Vectors and points have calls of their own. Arguments that do not suit the type
/// give Nothing. Fails with GES_ERROR_NAME for another type, GES_ERROR_ARGUMENT if the labels do not fit, and
/// GES_ERROR_LIMIT past the default limits.
GES_API ges_status ges_value_construct(ges_heap *heap, ges_text type, const ges_text *labels,
                                       const ges_value *arguments, size_t count, ges_value *value);

// A call would cost more than the work of four of the functions above, so macros do their usual case in place. The
// functions remain, for pointers and for other languages.

/// Private: the lowest byte of a number's header.
enum {
    GES_PRIVATE_INTEGER = 2,
    GES_PRIVATE_FLOAT = 3
};

/// Makes an integer without a call.
#define ges_integer(...) ges_private_integer(__VA_ARGS__)
static inline ges_value ges_private_integer(int64_t value) {
    ges_value made = {GES_PRIVATE_INTEGER, {value}};
    return made;
}

/// Makes a number with a fraction without a call. It looks only at bits, so the floating-point mode does not matter.
#define ges_number(...) ges_private_number(__VA_ARGS__)
static inline ges_value ges_private_number(double value) {
    union {
        double real;
        uint64_t bits;
    } number = {value};
    ges_value made = {GES_PRIVATE_FLOAT, {0}};
    made.as.real = value;
    uint64_t magnitude = number.bits << 1;
    // From 1 up, the exponent's 11 bits and those of the whole part come before the fraction.
    uint64_t whole_bits = (magnitude >> 53) - (1023 - 11);
    return whole_bits < 64 && magnitude << whole_bits != 0 ? made : (ges_number)(value);
}

/// Reads an integer without a call.
#define ges_value_integer(...) ges_private_value_integer(__VA_ARGS__)
static inline int64_t ges_private_value_integer(ges_value value) {
    return (value.header & 0xFF) == GES_PRIVATE_INTEGER ? value.as.integer : (ges_value_integer)(value);
}

/// Reads a float without a call.
#define ges_value_number(...) ges_private_value_number(__VA_ARGS__)
static inline double ges_private_value_number(ges_value value) {
    return (value.header & 0xFF) == GES_PRIVATE_FLOAT ? value.as.real : (ges_value_number)(value);
}

GES_END_DECLARATIONS

#endif
