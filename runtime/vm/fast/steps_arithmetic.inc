// Steps that compute with numbers, vectors and points. Part of ges_run_fast.
// clang-format off
NUMBER_STEPS(ADD, RIGHT, IS_INTEGER, ges_add_exact, SUM, add);
NUMBER_STEPS(ADD_K, CONSTANT, ALWAYS, ges_add_exact, SUM, add);
NUMBER_STEPS(SUBTRACT, RIGHT, IS_INTEGER, ges_subtract_exact, DIFFERENCE, subtract);
NUMBER_STEPS(SUBTRACT_K, CONSTANT, ALWAYS, ges_subtract_exact, DIFFERENCE, subtract);
NUMBER_STEPS(SUBTRACT_FROM, RIGHT, IS_INTEGER, EXACT_DIFFERENCE_FROM, DIFFERENCE_FROM, subtract_from);
NUMBER_STEPS(SUBTRACT_FROM_K, CONSTANT, ALWAYS, EXACT_DIFFERENCE_FROM, DIFFERENCE_FROM, subtract_from);
NUMBER_STEPS(MULTIPLY, RIGHT, IS_INTEGER, ges_multiply_exact, PRODUCT, multiply);
NUMBER_STEPS(MULTIPLY_K, CONSTANT, ALWAYS, ges_multiply_exact, PRODUCT, multiply);
INTEGER_STEPS(MODULO_K, CONSTANT, ALWAYS, MODULUS, goto perform_binary);
INTEGER_STEPS(QUOTIENT_K, CONSTANT, ALWAYS, QUOTIENT, goto perform_binary);
INEXACT_STEPS(DIVIDE, RIGHT, RATIO, divide);
INEXACT_STEPS(DIVIDE_K, CONSTANT, RATIO, divide);
INEXACT_STEPS(DIVIDE_INTO, RIGHT, RATIO_INTO, divide_into);
INEXACT_STEPS(DIVIDE_INTO_K, CONSTANT, RATIO_INTO, divide_into);
give_any_real:
    GIVE_SCALAR(ges_of_number(real, GES_UNIT_NONE));
add:
    if (ges_are_like_numbers(left, right)) {
        if (ges_are_both_exact(left, right) && ges_add_exact(left->as.integer, right->as.integer, &integer)) {
            GIVE(ges_of_integer(integer, ges_unit_in(left)));
        }
        GIVE(ges_of_number(ges_number_as_real(left) + ges_number_as_real(right), ges_unit_in(left)));
    }
    if (right == CONSTANT) {
        goto perform_binary;
    }
    // The step may have exchanged the operands, which only numbers allow.
    left = &registers[OP->reads[0]];
    right = &registers[OP->reads[1]];
    if (ges_can_move(OP, left, right)) {
        const double *first = ges_xyz_of(*left);
        const double *second = ges_xyz_of(*right);
        GIVE_SPATIAL(left->header, first[0] + second[0], first[1] + second[1], first[2] + second[2]);
    }
    if (ges_is_number(*left) && right->header == GES_FORM_PERCENTAGE) {
        GIVE(ges_changed_by(left, right->as.real));
    }
    {
        ges_value joined;
        if (ges_append(HEAP, OP, &registers[OP->reads[0]], *right, &joined)) {
            GIVE_UNLESS_FAILED(joined);
        }
    }
    goto perform;
subtract_from:
    left = right;
    right = LEFT;
subtract:
    if (ges_are_like_numbers(left, right)) {
        if (ges_are_both_exact(left, right) && ges_subtract_exact(left->as.integer, right->as.integer, &integer)) {
            GIVE(ges_of_integer(integer, ges_unit_in(left)));
        }
        GIVE(ges_of_number(ges_number_as_real(left) - ges_number_as_real(right), ges_unit_in(left)));
    }
    if (ges_is_number(*left) && right->header == GES_FORM_PERCENTAGE) {
        GIVE(ges_changed_by(left, -right->as.real));
    }
    // Two points differ by a vector.
    if (ges_can_move(OP, left, right) ||
        (left->header == right->header && ges_is_spatial(*left) && !ges_op_has_flag(OP, GES_FLAG_NUMERIC))) {
        const double *first = ges_xyz_of(*left);
        const double *second = ges_xyz_of(*right);
        GIVE_SPATIAL(left->header == right->header ? GES_HEADER(GES_FORM_VECTOR, ges_unit_in(left)) : left->header,
                     first[0] - second[0], first[1] - second[1], first[2] - second[2]);
    }
    goto perform_binary;
multiply:
    if (!ges_is_plain_number(right)) {
        const ges_value *other = left;
        left = right;
        right = other;
    }
    if (ges_is_plain_number(right)) {
        double factor = ges_number_as_real(right);
        if (ges_is_number(*left)) {
            if (ges_are_both_exact(left, right) && ges_multiply_exact(left->as.integer, right->as.integer, &integer)) {
                GIVE(ges_of_integer(integer, ges_unit_in(left)));
            }
            GIVE(ges_of_number(ges_number_as_real(left) * factor, ges_unit_in(left)));
        }
        if (left->header == GES_FORM_PERCENTAGE) {
            GIVE(ges_of_number(left->as.real * factor, GES_UNIT_NONE));
        }
        if (ges_can_scale(OP, left, factor)) {
            const double *xyz = ges_xyz_of(*left);
            GIVE_SPATIAL(left->header, xyz[0] * factor, xyz[1] * factor, xyz[2] * factor);
        }
    }
    if (step->node->cost == GES_CHOSEN_PRODUCT_COST && registers[OP->reads[0]].header == GES_FORM_LIST) {
        goto leave;
    }
    goto perform_binary;
divide_into:
    left = right;
    right = LEFT;
divide:
    if (ges_is_plain_number(right)) {
        double divisor = ges_number_as_real(right);
        if (ges_is_number(*left)) {
            GIVE(ges_of_number(ges_number_as_real(left) / divisor, ges_unit_in(left)));
        }
        if (ges_can_scale(OP, left, divisor) && divisor != 0) {
            const double *xyz = ges_xyz_of(*left);
            GIVE_SPATIAL(left->header, xyz[0] / divisor, xyz[1] / divisor, xyz[2] / divisor);
        }
    }
    goto perform_binary;
STEP(MODULO):
    // For these, `mod` and `rem` agree.
    if (GES_LIKELY(ges_are_integers(LEFT, RIGHT) && LEFT->as.integer >= 0 && RIGHT->as.integer > 0)) {
        GIVE_INTEGER((int64_t)((uint64_t)LEFT->as.integer % (uint64_t)RIGHT->as.integer));
    }
    goto operate;
STEP(QUOTIENT):
    if (GES_LIKELY(ges_are_integers(LEFT, RIGHT) && LEFT->as.integer >= 0 && RIGHT->as.integer > 0)) {
        GIVE_INTEGER((int64_t)((uint64_t)LEFT->as.integer / (uint64_t)RIGHT->as.integer));
    }
    goto operate;
STEP(POWER):
    // The two exponents for which ges_pow is one basic operation.
    if (ges_read_real(LEFT, &real) && ges_read_real(RIGHT, &second_real)) {
        if (second_real == 0.5 && real >= 0) {
            GIVE_REAL(sqrt(real));
        }
        if (second_real == 2 && ges_real_fits_chain(real * real)) {
            GIVE_REAL(real * real);
        }
    }
    goto operate;
STEP(MINIMUM):
    if (ges_rank_as_ordered(LEFT, RIGHT)) {
        GIVE(ges_copy_of(ges_order_numbers(LEFT, RIGHT) <= 0 ? LEFT : RIGHT));
    }
    goto operate;
STEP(MAXIMUM):
    if (ges_rank_as_ordered(LEFT, RIGHT)) {
        GIVE(ges_copy_of(ges_order_numbers(LEFT, RIGHT) >= 0 ? LEFT : RIGHT));
    }
    goto operate;
STEP(CLAMP):
    left = LEFT;
    right = &registers[OP->reads[2]];
    if (ges_are_like_numbers(left, RIGHT) && ges_are_like_numbers(left, right) && ges_order_numbers(RIGHT, right) <= 0) {
        GIVE(ges_copy_of(ges_order_numbers(left, RIGHT) < 0 ? RIGHT : ges_order_numbers(left, right) > 0 ? right : left));
    }
    goto operate;
STEP(NEGATE):
    left = LEFT;
    if (ges_form_of(*left) == GES_FORM_INTEGER && left->as.integer != INT64_MIN) {
        integer = step->detail != 0 || left->as.integer < 0 ? -left->as.integer : left->as.integer;
        GIVE(ges_of_integer(integer, ges_unit_in(left)));
    }
    if (ges_form_of(*left) == GES_FORM_FLOAT) {
        // Of all floats, only 2^63 turns into an integer.
        real = step->detail != 0 ? -left->as.real : fabs(left->as.real);
        if (GES_LIKELY(ges_real_fits_chain(real))) {
            GIVE_SCALAR(((ges_value){left->header, {.real = real}}));
        }
    }
    goto operate;
STEP(FLOOR):
    if (LEFT->header == GES_FORM_FLOAT && fabs(LEFT->as.real) < 0x1p62) {
        // A float is never whole here.
        GIVE_INTEGER((int64_t)LEFT->as.real - (LEFT->as.real < 0));
    }
    goto operate;
STEP(DOT):
    if (LEFT->header == GES_FORM_VECTOR && RIGHT->header == GES_FORM_VECTOR) {
        const double *first = ges_xyz_of(*LEFT);
        const double *second = ges_xyz_of(*RIGHT);
        GIVE(ges_of_number(first[0] * second[0] + first[1] * second[1] + first[2] * second[2], GES_UNIT_NONE));
    }
    goto operate;
STEP(MAKE_SPATIAL): {
    const ges_value *x = &registers[OP->list[0]];
    const ges_value *y = &registers[OP->list[1]];
    const ges_value *z = OP->list_count == 3 ? &registers[OP->list[2]] : NULL;
    if (ges_are_like_numbers(x, y) && (z == NULL || ges_are_like_numbers(x, z))) {
        GIVE_SPATIAL(GES_HEADER(step->detail, ges_unit_in(x)),
                     ges_number_as_real(x), ges_number_as_real(y), z != NULL ? ges_number_as_real(z) : 0);
    }
    goto perform;
}
