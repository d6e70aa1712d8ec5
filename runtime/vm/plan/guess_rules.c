// The rules of guesses: what they contain, how they join, and what arithmetic and casts make of them.
#include "base/units.h"
#include "vm/plan/planner.h"

ges_guess ges_guess_inside(ges_guessed_collection collection, ges_guess item) {
    return (item & UINT16_MAX) | (item >> 16 << 2 | collection) << 16;
}

ges_guess ges_guess_of_item(ges_guess collection) {
    if (ges_collection_in(collection) != GES_IN_NOTHING) {
        return (collection & UINT16_MAX) | collection >> 18 << 16;
    }
    return ges_guesses_spatial(collection) ? GES_HEADER(GES_FORM_FLOAT, ges_unit_guessed(collection))
           : collection == GES_GUESS_NONE || collection == GES_GUESS_STRING ? collection
                                                                            : GES_GUESS_OPEN;
}

ges_guess ges_guess_of_component(ges_guess whole, unsigned index) {
    // An entry's key comes first, and items of several kinds are best guessed from their uses.
    ges_guess item = ges_guess_of_item(whole);
    return item == GES_GUESS_OTHER || (index == 0 && ges_collection_in(whole) == GES_IN_MAP) ? GES_GUESS_OPEN : item;
}

ges_guess ges_join_guesses(ges_guess first, ges_guess second) {
    if (first == second || first == GES_GUESS_NONE || second == GES_GUESS_NONE) {
        return first | second;
    }
    if (first == GES_GUESS_OPEN || second == GES_GUESS_OPEN) {
        ges_guess known = first == GES_GUESS_OPEN ? second : first;
        return known == GES_FORM_INTEGER ? GES_FORM_FLOAT : known;
    }
    if (ges_collection_in(first) != GES_IN_NOTHING && ges_collection_in(first) == ges_collection_in(second)) {
        return ges_guess_inside(ges_collection_in(first),
                                ges_join_guesses(ges_guess_of_item(first), ges_guess_of_item(second)));
    }
    if (ges_unit_guessed(first) == GES_SOME_UNIT || ges_unit_guessed(second) == GES_SOME_UNIT) {
        ges_guess common = first & second & GES_UNIT_BITS;
        first = (first & ~GES_UNIT_BITS) | common;
        second = (second & ~GES_UNIT_BITS) | common;
    }
    return first == second || (ges_guesses_number(first) && (first ^ second) == 1) ? first | second : GES_GUESS_OTHER;
}

ges_guess ges_guess_of_constant(ges_value constant) {
    if (ges_is_number(constant)) {
        return (ges_guess)constant.header | (ges_unit_of(constant) != GES_UNIT_NONE);
    }
    bool is_followed = ges_is_spatial(constant) || ges_is_nothing(constant) || constant.header == GES_FORM_PERCENTAGE ||
                       constant.header == GES_FORM_BOOLEAN;
    return is_followed ? (ges_guess)constant.header : ges_is_string(constant) ? GES_GUESS_STRING : GES_GUESS_OTHER;
}

ges_guess ges_guess_with_unit(ges_form form, ges_unit unit) {
    return unit != GES_UNIT_CLASH ? (ges_guess)GES_HEADER(form, unit) : GES_GUESS_OTHER;
}

static ges_guess of_spatial_arithmetic(uint8_t opcode, ges_guess left, ges_guess right) {
    ges_unit first = ges_unit_guessed(left);
    ges_unit second = ges_unit_guessed(right);
    bool scales = (uint8_t)left == GES_FORM_VECTOR && ges_guesses_number(right);
    bool moves = ges_guesses_spatial(left) && right == GES_HEADER(GES_FORM_VECTOR, first);
    switch (opcode) {
    case GES_OP_ADD: return moves ? left : GES_GUESS_OTHER;
    case GES_OP_SUBTRACT:
        return moves ? left : left == right ? ges_guess_with_unit(GES_FORM_VECTOR, first) : GES_GUESS_OTHER;
    case GES_OP_MULTIPLY:
        return ges_guesses_number(left) ? of_spatial_arithmetic(opcode, right, left)
               : scales                 ? ges_guess_with_unit(GES_FORM_VECTOR, ges_unit_of_product(first, second))
                                        : GES_GUESS_OTHER;
    case GES_OP_DIVIDE:
        return scales ? ges_guess_with_unit(GES_FORM_VECTOR, ges_unit_of_quotient(first, second)) : GES_GUESS_OTHER;
    default: return GES_GUESS_OTHER;
    }
}

ges_guess ges_guess_of_arithmetic(uint8_t opcode, ges_guess left, ges_guess right) {
    if (left > UINT16_MAX || right > UINT16_MAX) {
        return GES_GUESS_OTHER;
    }
    if (ges_guesses_spatial(left) || ges_guesses_spatial(right)) {
        return of_spatial_arithmetic(opcode, left, right);
    }
    if (left == GES_FORM_PERCENTAGE && opcode == GES_OP_MULTIPLY && ges_guesses_number(right)) {
        return ges_guess_of_arithmetic(opcode, right, left);
    }
    ges_unit first = ges_unit_guessed(left);
    ges_unit second = ges_unit_guessed(right);
    if (right == GES_FORM_PERCENTAGE && ges_guesses_number(left) && ges_takes_percentages(first) &&
        (opcode == GES_OP_MULTIPLY || opcode == GES_OP_ADD || opcode == GES_OP_SUBTRACT)) {
        return left | 1;
    }
    if (!ges_guesses_number(left) || !ges_guesses_number(right)) {
        return GES_GUESS_OTHER;
    }
    if (left == GES_FORM_INTEGER && right == GES_FORM_INTEGER && opcode != GES_OP_DIVIDE) {
        return GES_FORM_INTEGER;
    }
    return ges_guess_with_unit(GES_FORM_FLOAT, opcode == GES_OP_MULTIPLY         ? ges_unit_of_product(first, second)
                                               : opcode == GES_OP_DIVIDE         ? ges_unit_of_quotient(first, second)
                                               : opcode == GES_OP_INTEGER_DIVIDE ? ges_unit_of_ratio(first, second)
                                                                                 : ges_unit_of_sum(first, second));
}

ges_guess ges_guess_of_any_arithmetic(uint8_t opcode, ges_guess left, ges_guess right) {
    if (ges_collection_in(left) == GES_IN_LIST && opcode == GES_OP_ADD) {
        return ges_join_guesses(left, ges_guess_inside(GES_IN_LIST, right));
    }
    if (opcode == GES_OP_ADD && (left == GES_GUESS_STRING || right == GES_GUESS_STRING)) {
        return GES_GUESS_STRING;
    }
    if (ges_collection_in(left) != GES_IN_NOTHING || left == GES_GUESS_OTHER) {
        return left;
    }
    if (left == GES_GUESS_NONE || right == GES_GUESS_NONE) {
        return GES_GUESS_NONE;
    }
    if (left == GES_FORM_PERCENTAGE && (right == left || opcode != GES_OP_MULTIPLY)) {
        return left;
    }
    if (opcode != GES_OP_MIN && opcode != GES_OP_MAX) {
        left = left == GES_FORM_BOOLEAN ? GES_FORM_INTEGER : left;
        right = right == GES_FORM_BOOLEAN ? GES_FORM_INTEGER : right;
    }
    bool scales = opcode == GES_OP_MULTIPLY || opcode == GES_OP_DIVIDE;
    ges_guess known = ges_join_guesses(left, right);
    if (left == GES_GUESS_OPEN || right == GES_GUESS_OPEN) {
        // A factor does not show what it scales, nor what a factor makes of a vector's unit.
        return !scales                      ? known
               : ges_guesses_number(known)  ? GES_GUESS_OPEN
               : ges_guesses_spatial(known) ? known | GES_UNIT_BITS
                                            : known;
    }
    if (ges_unit_guessed(left) != GES_SOME_UNIT && ges_unit_guessed(right) != GES_SOME_UNIT) {
        return ges_guess_of_arithmetic(opcode, left, right);
    }
    ges_guess form = ges_guess_of_arithmetic(opcode, left & ~GES_UNIT_BITS, right & ~GES_UNIT_BITS);
    bool derives = scales || opcode == GES_OP_INTEGER_DIVIDE || right == GES_FORM_PERCENTAGE;
    return form == GES_GUESS_OTHER ? form : form | (derives ? GES_UNIT_BITS : left & right & GES_UNIT_BITS);
}

ges_guess ges_guess_of_cast(uint16_t type, ges_guess value, ges_guess number) {
    switch (type) {
    case GES_TYPE_BOOLEAN: return GES_FORM_BOOLEAN;
    case GES_TYPE_INTEGER:
    case GES_TYPE_FLOAT: return number;
    case GES_TYPE_PERCENTAGE: return GES_FORM_PERCENTAGE;
    case GES_TYPE_TAG:
    case GES_TYPE_TEXT: return GES_GUESS_STRING;
    case GES_TYPE_VECTOR:
    case GES_TYPE_POINT:
        return value == GES_GUESS_NONE ? value
                                       : (type == GES_TYPE_VECTOR ? GES_FORM_VECTOR : GES_FORM_POINT) |
                                             (ges_guesses_spatial(value) ? value & GES_UNIT_BITS : GES_UNIT_BITS);
    case GES_TYPE_LIST: return ges_guess_inside(GES_IN_LIST, ges_guess_of_item(value));
    case GES_TYPE_MAP:
    case GES_TYPE_RANGE: return value;
    default: return GES_GUESS_OTHER;
    }
}
