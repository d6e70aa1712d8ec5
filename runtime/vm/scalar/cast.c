// The script's `as`, to the types that have no parts.
#include <math.h>

#include "base/names.h"
#include "program/migration.h"
#include "vm/scalar/families.h"

/// The number that a token stands for, which for a percentage is its ratio.
static ges_value number_scanned(ges_scanned_number scanned) {
    switch (scanned.kind) {
    case GES_SCANNED_INTEGER: return ges_of_integer(scanned.integer, scanned.unit);
    case GES_SCANNED_FLOAT: return ges_of_number(scanned.real, scanned.unit);
    default: return GES_NOTHING;
    }
}

static ges_value percentage_of(ges_value value) {
    return ges_is_numeric(value) && ges_unit_of(value) == GES_UNIT_NONE && isfinite(ges_real_of(value))
               ? ges_of_percentage(ges_real_of(value))
               : GES_NOTHING;
}

ges_value ges_scanned_value(ges_scanned_number scanned) {
    ges_value number = number_scanned(scanned);
    return scanned.is_percentage ? percentage_of(number) : number;
}

ges_value ges_cast_to_number(ges_heap *heap, ges_value value) {
    if (ges_is_numeric(value)) {
        return ges_number_of(value);
    }
    if (value.header == GES_FORM_TEXT && ges_charge_reading(heap, value)) {
        ges_scanned_number scanned = ges_parse_number(ges_string_of(value)->bytes, ges_string_of(value)->length);
        return ges_charge_rounding(heap, scanned) ? number_scanned(scanned) : GES_NOTHING;
    }
    return ges_form_of(value) == GES_FORM_SERIES && ges_charge(heap, GES_SERIES_TERM_WORK) ? ges_series_term(value, 0)
                                                                                           : GES_NOTHING;
}

ges_value ges_cast_to_unit(ges_value value, ges_unit unit) {
    ges_unit present = ges_unit_of(value);
    // A cast gives a unit or takes it away, and never converts between two.
    bool conflicts = unit != present && unit != GES_UNIT_NONE && present != GES_UNIT_NONE;
    if (conflicts || !(ges_is_number(value) || ges_is_spatial(value))) {
        return GES_NOTHING;
    }
    // The unit is in the header, so a vector or point shares its object with the original.
    value.header = GES_HEADER(ges_form_of(value), unit);
    return ges_retain(value);
}

/// Only a number that is whole already: rounding has opcodes of its own.
static ges_value to_integer(ges_value value) {
    ges_value number = ges_is_numeric(value) ? ges_number_of(value) : GES_NOTHING;
    return ges_form_of(number) == GES_FORM_INTEGER ? number : GES_NOTHING;
}

static ges_value truth_tag(ges_heap *heap, bool truth) {
    return ges_of_string(heap, GES_FORM_TAG, truth ? GES_LITERAL("true") : GES_LITERAL("false"));
}

/// A tag shares the object of the text that it is cast from.
static ges_value to_tag(ges_heap *heap, ges_value value) {
    if (value.header == GES_FORM_BOOLEAN) {
        return truth_tag(heap, value.as.integer != 0);
    }
    if (!ges_is_string(value) || !ges_charge_reading(heap, value)) {
        return GES_NOTHING;
    }
    ges_text name = ges_text_of(value);
    if (ges_text_is(name, "True") || ges_text_is(name, "False")) {
        return truth_tag(heap, name.data[0] == 'T');
    }
    return ges_is_lower_name(name) ? ges_retain(ges_of_object(GES_FORM_TAG, value.as.object)) : GES_NOTHING;
}

ges_value ges_cast(ges_env *env, ges_value value, unsigned type) {
    ges_heap *heap = env->heap;
    switch (type) {
    case GES_TYPE_BOOLEAN: return ges_of_boolean(ges_truth_of(value) == GES_TRUTH_TRUE);
    case GES_TYPE_INTEGER: return to_integer(value);
    case GES_TYPE_FLOAT: return ges_is_numeric(value) ? ges_number_of(value) : GES_NOTHING;
    case GES_TYPE_PERCENTAGE:
        if (ges_is_percentage(value)) {
            return value;
        }
        return percentage_of(value.header == GES_FORM_TEXT ? ges_cast_to_number(heap, value) : value);
    case GES_TYPE_TEXT: return ges_to_text(heap, value);
    case GES_TYPE_TAG: return to_tag(heap, value);
    case GES_TYPE_VECTOR: return ges_cast_to_spatial(heap, value, GES_FORM_VECTOR);
    case GES_TYPE_POINT: return ges_cast_to_spatial(heap, value, GES_FORM_POINT);
    case GES_TYPE_BYTES: return ges_to_bytes(heap, value);
    case GES_TYPE_DICE: return ges_cast_to_dice(heap, value);
    case GES_TYPE_LIST: return ges_cast_to_list(env, value);
    case GES_TYPE_MAP: return ges_within_depth(heap, ges_cast_to_map(heap, value));
    default: return ges_has_type(value, type) ? ges_retain(value) : GES_NOTHING;
    }
}

/// A cast to Integer or Custom in a file of release 0.1.0.
static ges_value old_cast(ges_heap *heap, ges_value value, unsigned type) {
    if (type == GES_TYPE_CUSTOM) {
        return ges_had_type(value, type) ? ges_retain(value) : GES_NOTHING;
    }
    ges_value number = ges_cast_to_number(heap, value);
    return ges_form_of(number) == GES_FORM_FLOAT ? ges_of_integer(ges_saturate(number.as.real), ges_unit_of(number))
                                                 : number;
}

GES_FAMILY(ges_cast_operation) {
    (void)count;
    ges_value value = operands[0];
    switch (instruction->opcode) {
    case GES_OP_CAST:
        return ges_has_old_meaning(instruction) ? old_cast(env->heap, value, instruction->y)
                                                : ges_cast(env, value, instruction->y);
    case GES_OP_CAST_UNIT: return ges_cast_to_unit(value, instruction->unit_and_flags & GES_FLAG_UNIT_MASK);
    case GES_OP_CAST_NUMERIC: return ges_cast_to_number(env->heap, value);
    default: return ges_is_strict(instruction) ? ges_numeric_view(value) : ges_retain(value);
    }
}
