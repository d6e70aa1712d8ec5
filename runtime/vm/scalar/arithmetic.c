// The binary arithmetic opcodes, on numbers with their units, percentages, vectors, points and text.
//
// base/kernels.h has the sums themselves and base/units.h the units of their results. This file decides which of them
// the operands' kinds call for.
#include "base/units.h"
#include "vm/scalar/families.h"

/// A percentage is always finite, so `15% / 0` is the plain number.
static ges_value of_ratio(double ratio) {
    return isfinite(ratio) ? ges_of_percentage(ratio) : ges_of_number(ratio, GES_UNIT_NONE);
}

static bool refuses_percentage(ges_value left, ges_value right) {
    return (ges_is_percentage(right) && !ges_takes_percentages(ges_unit_of(left))) ||
           (ges_is_percentage(left) && !ges_takes_percentages(ges_unit_of(right)));
}

static bool both_exact(ges_value left, ges_value right) {
    return ges_is_exact(left) && ges_is_exact(right);
}

/// A percentage on the right changes a number by that part of itself. On the left it takes only another percentage.
static ges_value sum(ges_value left, ges_value right, bool subtract) {
    double base = ges_real_of(left);
    double change = subtract ? -ges_real_of(right) : ges_real_of(right);
    if (ges_is_percentage(right)) {
        return ges_is_percentage(left) ? of_ratio(base + change)
                                       : ges_of_number(ges_add_percentage(base, change), ges_unit_of(left));
    }
    ges_unit unit = ges_unit_of_sum(ges_unit_of(left), ges_unit_of(right));
    if (ges_is_percentage(left) || unit == GES_UNIT_CLASH) {
        return GES_NOTHING;
    }
    int64_t exact;
    if (both_exact(left, right) && (subtract ? ges_subtract_exact(ges_exact_of(left), ges_exact_of(right), &exact)
                                             : ges_add_exact(ges_exact_of(left), ges_exact_of(right), &exact))) {
        return ges_of_integer(exact, unit);
    }
    return ges_of_number(base + change, unit);
}

/// A percentage of a number is a number, and only one of a percentage stays a percentage.
static ges_value product(ges_value left, ges_value right) {
    ges_unit unit = ges_unit_of_product(ges_unit_of(left), ges_unit_of(right));
    int64_t exact;
    if (unit == GES_UNIT_CLASH) {
        return GES_NOTHING;
    }
    if (both_exact(left, right) && ges_multiply_exact(ges_exact_of(left), ges_exact_of(right), &exact)) {
        return ges_of_integer(exact, unit);
    }
    double real = ges_real_of(left) * ges_real_of(right);
    return ges_is_percentage(left) && ges_is_percentage(right) ? of_ratio(real) : ges_of_number(real, unit);
}

/// `/` has no exact form: it divides reals even for two integers.
static ges_value quotient(ges_value left, ges_value right, bool floored) {
    ges_unit unit = floored || ges_is_percentage(left) ? ges_unit_of_ratio(ges_unit_of(left), ges_unit_of(right))
                                                       : ges_unit_of_quotient(ges_unit_of(left), ges_unit_of(right));
    int64_t exact;
    if (unit == GES_UNIT_CLASH) {
        return GES_NOTHING;
    }
    if (floored) {
        return both_exact(left, right) && ges_div_exact(ges_exact_of(left), ges_exact_of(right), &exact)
                   ? ges_of_integer(exact, unit)
                   : ges_of_number(ges_div_real(ges_real_of(left), ges_real_of(right)), unit);
    }
    double real = ges_real_of(left) / ges_real_of(right);
    return ges_is_percentage(left) && !ges_is_percentage(right) ? of_ratio(real) : ges_of_number(real, unit);
}

/// `mod` if `floored`, else `rem`.
static ges_value residue(ges_value left, ges_value right, bool floored) {
    ges_unit unit = ges_unit_of_sum(ges_unit_of(left), ges_unit_of(right));
    int64_t exact;
    if (unit == GES_UNIT_CLASH) {
        return GES_NOTHING;
    }
    if (both_exact(left, right) && (floored ? ges_mod_exact(ges_exact_of(left), ges_exact_of(right), &exact)
                                            : ges_rem_exact(ges_exact_of(left), ges_exact_of(right), &exact))) {
        return ges_of_integer(exact, unit);
    }
    double dividend = ges_real_of(left);
    double divisor = ges_real_of(right);
    return ges_of_number(floored ? ges_mod_real(dividend, divisor) : ges_rem_real(dividend, divisor), unit);
}

static ges_value power(ges_value left, ges_value right) {
    double exponent = ges_real_of(right);
    ges_unit unit = ges_unit_of_power(ges_unit_of(left), exponent);
    int64_t exact;
    if (ges_unit_of(right) != GES_UNIT_NONE || unit == GES_UNIT_CLASH) {
        return GES_NOTHING;
    }
    // A large integer stays exact, even when the exponent is `100%`.
    if (unit != GES_UNIT_NONE && exponent == 1) {
        return left;
    }
    if (both_exact(left, right) && ges_power_exact(ges_exact_of(left), ges_exact_of(right), &exact)) {
        return ges_of_integer(exact, unit);
    }
    return ges_of_number(ges_pow(ges_real_of(left), exponent), unit);
}

static ges_value calculate(uint8_t opcode, ges_value left, ges_value right) {
    switch (opcode) {
    case GES_OP_ADD:
    case GES_OP_SUBTRACT: return sum(left, right, opcode == GES_OP_SUBTRACT);
    case GES_OP_MULTIPLY: return product(left, right);
    case GES_OP_DIVIDE: return quotient(left, right, false);
    case GES_OP_POWER: return power(left, right);
    case GES_OP_INTEGER_DIVIDE: return quotient(left, right, true);
    default: return residue(left, right, opcode == GES_OP_MODULO);
    }
}

/// A vector moves a vector or point, and two points differ by a vector.
static ges_value spatial_sum(ges_heap *heap, ges_value left, ges_value right, bool subtract) {
    bool moves = ges_form_of(right) == GES_FORM_VECTOR;
    bool measures = subtract && ges_form_of(left) == GES_FORM_POINT && ges_form_of(right) == GES_FORM_POINT;
    if (!ges_is_spatial(left) || !(moves || measures) || ges_unit_of(left) != ges_unit_of(right)) {
        return GES_NOTHING;
    }
    const double *a = ges_xyz_of(left);
    const double *b = ges_xyz_of(right);
    double sign = subtract ? -1 : 1;
    return ges_of_spatial(heap, moves ? left.header : GES_HEADER(GES_FORM_VECTOR, ges_unit_of(left)),
                          a[0] + sign * b[0], a[1] + sign * b[1], a[2] + sign * b[2]);
}

/// Only a vector scales, and only by a finite factor.
static ges_value scaled(ges_heap *heap, ges_value vector, ges_value scalar, bool divide) {
    ges_unit unit = divide ? ges_unit_of_quotient(ges_unit_of(vector), ges_unit_of(scalar))
                           : ges_unit_of_product(ges_unit_of(vector), ges_unit_of(scalar));
    if (ges_form_of(vector) != GES_FORM_VECTOR || !ges_is_numeric(scalar) || unit == GES_UNIT_CLASH ||
        refuses_percentage(vector, scalar)) {
        return GES_NOTHING;
    }
    double by = ges_real_of(scalar);
    if (isinf(by) || (divide && by == 0)) {
        return GES_NOTHING;
    }
    const double *xyz = ges_xyz_of(vector);
    uint64_t header = GES_HEADER(GES_FORM_VECTOR, unit);
    return divide ? ges_of_spatial(heap, header, xyz[0] / by, xyz[1] / by, xyz[2] / by)
                  : ges_of_spatial(heap, header, xyz[0] * by, xyz[1] * by, xyz[2] * by);
}

static ges_value calculate_spatial(ges_heap *heap, uint8_t opcode, ges_value left, ges_value right) {
    switch (opcode) {
    case GES_OP_ADD:
    case GES_OP_SUBTRACT: return spatial_sum(heap, left, right, opcode == GES_OP_SUBTRACT);
    case GES_OP_MULTIPLY:
        return ges_is_spatial(left) ? scaled(heap, left, right, false) : scaled(heap, right, left, false);
    case GES_OP_DIVIDE: return scaled(heap, left, right, true);
    default: return GES_NOTHING;
    }
}

/// One side of a concatenation as text. Texts and plain integers need no object of their own.
typedef struct piece {
    ges_text text;
    uint64_t scalars;
    ges_value formatted; ///< Owned.
    char digits[GES_NUMBER_TEXT_SIZE];
} piece;

GES_LOCAL_INLINE bool spell(ges_heap *heap, ges_value value, piece *spelled) {
    spelled->formatted = GES_NOTHING;
    if (value.header == GES_FORM_INTEGER) {
        spelled->text = (ges_text){spelled->digits, ges_format_int64(spelled->digits, value.as.integer)};
        spelled->scalars = spelled->text.length;
        return true;
    }
    if (value.header != GES_FORM_TEXT) {
        value = spelled->formatted = ges_to_text(heap, value);
        if (ges_is_nothing(value)) {
            return false;
        }
    }
    spelled->text = ges_text_of(value);
    spelled->scalars = ges_string_of(value)->scalars;
    return true;
}

static ges_value concatenation(ges_heap *heap, ges_value left, ges_value right) {
    piece head;
    piece tail;
    ges_string *joined = NULL;
    if (ges_is_nothing(left) || ges_is_nothing(right) || !spell(heap, left, &head)) {
        return GES_NOTHING;
    }
    if (spell(heap, right, &tail)) {
        joined = ges_string_new(heap, (uint64_t)head.text.length + tail.text.length, head.scalars + tail.scalars);
        if (joined != NULL) {
            memcpy(joined->bytes, head.text.data, head.text.length);
            memcpy(joined->bytes + head.text.length, tail.text.data, tail.text.length);
        }
    }
    ges_release(heap, head.formatted);
    ges_release(heap, tail.formatted);
    return ges_of_object(GES_FORM_TEXT, joined);
}

/// The meanings that come before the numeric one. False if none applies.
static bool overloaded(ges_env *env, uint8_t opcode, ges_value left, ges_value right, ges_value *result) {
    if (opcode == GES_OP_ADD && (left.header == GES_FORM_TEXT || right.header == GES_FORM_TEXT)) {
        *result = concatenation(env->heap, left, right);
        return true;
    }
    if ((opcode == GES_OP_ADD && ges_collection_add(env, left, right, result)) ||
        (opcode == GES_OP_SUBTRACT && ges_collection_subtract(env, left, right, result)) ||
        (opcode == GES_OP_MULTIPLY && ges_collection_multiply(env, left, right, result))) {
        return true;
    }
    if (ges_is_spatial(left) || ges_is_spatial(right)) {
        *result = calculate_spatial(env->heap, opcode, left, right);
        return true;
    }
    return false;
}

GES_FAMILY(ges_arithmetic_operation) {
    GES_ASSERT(count == 2);
    ges_value left = operands[0];
    ges_value right = operands[1];
    ges_value result;
    // Every other meaning needs an operand with an object, so two numbers skip them all.
    if ((ges_is_counted(left) || ges_is_counted(right)) && !ges_is_strict(instruction) &&
        overloaded(env, instruction->opcode, left, right, &result)) {
        return ges_within_depth(env->heap, result);
    }
    return ges_is_numeric(left) && ges_is_numeric(right) && !refuses_percentage(left, right)
               ? calculate(instruction->opcode, left, right)
               : GES_NOTHING;
}
