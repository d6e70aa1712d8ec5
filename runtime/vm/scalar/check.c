// The script's `is`, `has value` and `empty`.
#include <math.h>

#include "base/names.h"
#include "program/migration.h"
#include "vm/scalar/families.h"

bool ges_has_type(ges_value value, unsigned type) {
    return ges_facts_of(value)->type == (int)type;
}

bool ges_had_type(ges_value value, unsigned type) {
    return type == GES_TYPE_FLOAT ? ges_is_number(value)
                                  : ges_form_of(value) == GES_FORM_RECORD || ges_is_external(value);
}

static bool is_finite_number(ges_value value, bool whole) {
    return ges_is_numeric(value) && isfinite(ges_real_of(value)) &&
           (trunc(ges_real_of(value)) == ges_real_of(value)) == whole;
}

static bool check(const ges_instruction *instruction, ges_value value) {
    switch (instruction->opcode) {
    case GES_OP_CHECK_TYPE:
        return ges_has_old_meaning(instruction) ? ges_had_type(value, instruction->y)
                                                : ges_has_type(value, instruction->y);
    case GES_OP_CHECK_UNIT:
        return (ges_is_number(value) || ges_is_spatial(value)) &&
               ges_unit_of(value) == (instruction->unit_and_flags & GES_FLAG_UNIT_MASK);
    case GES_OP_CHECK_NUMERIC:
        return ges_has_old_meaning(instruction) ? ges_had_type(value, instruction->y) : ges_is_numeric(value);
    case GES_OP_CHECK_INTEGER: return is_finite_number(value, true);
    case GES_OP_CHECK_FRACTIONAL: return is_finite_number(value, false);
    case GES_OP_HAS_VALUE: return ges_has_value(value);
    default: return !ges_has_value(value);
    }
}

GES_FAMILY(ges_check_operation) {
    (void)env;
    (void)count;
    return ges_of_boolean(check(instruction, operands[0]));
}

/// Types are told apart by name, so that a record from another program or from a save passes too.
bool ges_is_custom_type(ges_heap *heap, ges_value value, ges_value type_name) {
    if (!ges_charge_name(heap, ges_text_of(type_name))) {
        return false;
    }
    if (ges_form_of(value) == GES_FORM_RECORD) {
        return ges_string_equal(ges_string_of(ges_shape_of(ges_map_of(value))->type_name), ges_string_of(type_name));
    }
    return ges_is_external(value) && ges_text_is(ges_text_of(type_name), ges_value_type_name(value));
}
