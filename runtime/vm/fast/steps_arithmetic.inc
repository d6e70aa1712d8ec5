// Steps that compute with numbers, vectors and points. Part of ges_run_fast.
//
// Each step does plain integers at once. For anything else it sets `left` and `right` and goes to its operation's label,
// which all the forms of that operation share, and which ends in the general path.
// clang-format off
#define INTEGER_STEP(name, operand, compute, otherwise)                                                                \
    STEP(name):                                                                                                        \
        left = LEFT;                                                                                                   \
        right = (operand);                                                                                             \
        if (GES_LIKELY(ges_are_integers(left, right) && compute(left->as.integer, right->as.integer, &integer))) {     \
            GIVE_INTEGER(integer);                                                                                     \
        }                                                                                                              \
        goto otherwise

#define GENERAL_STEP(name, first, second, label)                                                                       \
    STEP(name):                                                                                                        \
        left = (first);                                                                                                \
        right = (second);                                                                                              \
        goto label

INTEGER_STEP(ADD, RIGHT, ges_add_exact, add);
INTEGER_STEP(ADD_K, CONSTANT, ges_add_exact, add);
INTEGER_STEP(SUBTRACT, RIGHT, ges_subtract_exact, subtract);
INTEGER_STEP(SUBTRACT_K, CONSTANT, ges_subtract_exact, subtract);
INTEGER_STEP(SUBTRACT_FROM, RIGHT, EXACT_DIFFERENCE_FROM, subtract_from);
INTEGER_STEP(SUBTRACT_FROM_K, CONSTANT, EXACT_DIFFERENCE_FROM, subtract_from);
INTEGER_STEP(MULTIPLY, RIGHT, ges_multiply_exact, multiply);
INTEGER_STEP(MULTIPLY_K, CONSTANT, ges_multiply_exact, multiply);
INTEGER_STEP(MODULO, RIGHT, MODULO_BY_POSITIVE, perform_binary);
INTEGER_STEP(MODULO_K, CONSTANT, MODULO_BY_CONSTANT, perform_binary);
INTEGER_STEP(QUOTIENT, RIGHT, QUOTIENT_BY_POSITIVE, perform_binary);
INTEGER_STEP(QUOTIENT_K, CONSTANT, QUOTIENT_BY_CONSTANT, perform_binary);
GENERAL_STEP(DIVIDE, LEFT, RIGHT, divide);
GENERAL_STEP(DIVIDE_K, LEFT, CONSTANT, divide);
GENERAL_STEP(DIVIDE_INTO, RIGHT, LEFT, divide);
GENERAL_STEP(DIVIDE_INTO_K, CONSTANT, LEFT, divide);
GENERAL_STEP(MINIMUM, LEFT, RIGHT, minimum);
GENERAL_STEP(MINIMUM_K, LEFT, CONSTANT, minimum);
GENERAL_STEP(MAXIMUM, LEFT, RIGHT, maximum);
GENERAL_STEP(MAXIMUM_K, LEFT, CONSTANT, maximum);

// Stores `real` with the unit of `real_header`, as an integer if it is whole.
give_number:
    if (GES_UNLIKELY(!ges_real_fits_chain(real))) {
        GIVE(ges_of_number(real, (ges_unit)(real_header >> 8)));
    }
#if GES_HAS_CHAINS
give_fitting_number:
#endif
    // Two stores keep compilers from selecting the form without a branch, which would make each result wait for it.
    integer = (int64_t)real;
    if (GES_UNLIKELY(!ges_has_fraction(real))) {
        GIVE(((ges_value){real_header ^ 1, {integer}}));
    }
    GIVE(((ges_value){real_header, {.real = real}}));
add:
    if (ges_are_like_numbers(left, right)) {
        if (ges_are_both_exact(left, right) && ges_add_exact(left->as.integer, right->as.integer, &integer)) {
            GIVE(((ges_value){left->header, {integer}}));
        }
        GIVE_NUMBER(ges_number_as_real(left) + ges_number_as_real(right), left->header | 1);
    }
    if (right == CONSTANT && ges_is_number_and_percentage(left, right)) {
        goto change;
    }
    if (right == CONSTANT) {
        goto perform_binary;
    }
    // The step may have exchanged the operands, which only numbers allow.
    left = &registers[OP->reads[0]];
    right = &registers[OP->reads[1]];
    if (ges_joins_text(OP, left, right)) {
        GIVE_UNLESS_FAILED(ges_append_text(HEAP, OP, (ges_value *)left, right));
    }
    if (ges_can_move(OP, left, right)) {
        const double *first = ges_xyz_of(*left);
        const double *second = ges_xyz_of(*right);
        GIVE_SPATIAL(left->header, first[0] + second[0], first[1] + second[1], first[2] + second[2]);
    }
    if (ges_is_number_and_percentage(left, right)) {
    change:
        GIVE_NUMBER(ges_add_percentage(ges_number_as_real(left), right->as.real), left->header | 1);
    }
    goto operate_on_many;
subtract_from:
    left = right;
    right = LEFT;
subtract:
    if (ges_are_like_numbers(left, right)) {
        if (ges_are_both_exact(left, right) && ges_subtract_exact(left->as.integer, right->as.integer, &integer)) {
            GIVE(((ges_value){left->header, {integer}}));
        }
        GIVE_NUMBER(ges_number_as_real(left) - ges_number_as_real(right), left->header | 1);
    }
    if (ges_is_number_and_percentage(left, right)) {
        GIVE_NUMBER(ges_add_percentage(ges_number_as_real(left), -right->as.real), left->header | 1);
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
    if (!ges_is_plain_number(right) && ges_is_number(*left)) {
        const ges_value *other = left;
        left = right;
        right = other;
    }
    if (ges_scaled_header(ges_unit_products, left, right, &real_header)) {
        double factor = ges_number_as_real(right);
        if (ges_is_number(*left)) {
            if (ges_are_both_exact(left, right) && ges_multiply_exact(left->as.integer, right->as.integer, &integer)) {
                GIVE(((ges_value){real_header, {integer}}));
            }
            GIVE_NUMBER(ges_number_as_real(left) * factor, real_header | 1);
        }
        if (ges_can_scale(OP, left, factor)) {
            const double *xyz = ges_xyz_of(*left);
            GIVE_SPATIAL(real_header, xyz[0] * factor, xyz[1] * factor, xyz[2] * factor);
        }
        if (ges_is_number_and_percentage(right, left)) {
            GIVE_NUMBER(left->as.real * factor, right->header | 1);
        }
    }
    if (step->node->is_product && registers[OP->reads[0]].header == GES_FORM_LIST) {
        goto leave;
    }
    goto perform_binary;
divide:
    if (ges_scaled_header(ges_unit_quotients, left, right, &real_header)) {
        double divisor = ges_number_as_real(right);
        if (ges_is_number(*left)) {
            GIVE_NUMBER(ges_number_as_real(left) / divisor, real_header | 1);
        }
        if (ges_can_scale(OP, left, divisor) && divisor != 0) {
            const double *xyz = ges_xyz_of(*left);
            GIVE_SPATIAL(real_header, xyz[0] / divisor, xyz[1] / divisor, xyz[2] / divisor);
        }
    }
    goto perform_binary;
STEP(ACCUMULATE):
    if (GES_LIKELY(IS_TRUE(LEFT))) {
        ges_value *total = RIGHT;
        if (ges_are_integers(total, OUT) && ges_add_exact(total->as.integer, OUT->as.integer, &integer)) {
            total->as.integer = integer;
            JUMP(0);
        }
        if (ges_is_number(*total) && ges_read_real(OUT, total->header | 1, &second_real) &&
            ges_add_to_total(total, total->header | 1, second_real)) {
            JUMP(0);
        }
    }
    GO_ON();
STEP(REMAINDER):
    if (GES_LIKELY(ges_are_integers(LEFT, RIGHT) && RIGHT->as.integer > 0 &&
                   ges_rem_exact(LEFT->as.integer, RIGHT->as.integer, &integer))) {
        GIVE_INTEGER(integer);
    }
    goto operate;
// These two powers are one basic operation in ges_pow.
STEP(SQUARE):
    if (ges_read_base(LEFT, 2, &real, &real_header) && ges_real_fits_chain(real * real)) {
        GIVE_NUMBER(real * real, real_header);
    }
    goto perform_with_constant;
STEP(ROOT):
    if (ges_read_base(LEFT, 0.5, &real, &real_header) && real >= 0) {
        GIVE_NUMBER(sqrt(real), real_header);
    }
    goto perform_with_constant;
minimum:
    if (ges_rank_as_ordered(left, right)) {
        GIVE(ges_copy_of(ges_order_numbers(left, right) <= 0 ? left : right));
    }
    goto perform_binary;
maximum:
    if (ges_rank_as_ordered(left, right)) {
        GIVE(ges_copy_of(ges_order_numbers(left, right) >= 0 ? left : right));
    }
    goto perform_binary;
STEP(CLAMP):
    right = &registers[OP->reads[2]];
    if (ges_are_integers(LEFT, RIGHT) && IS_INTEGER(right) && RIGHT->as.integer <= right->as.integer) {
        GIVE_INTEGER(GES_CLAMPED(LEFT->as.integer, RIGHT->as.integer, right->as.integer));
    }
    left = LEFT;
    if (ges_are_like_numbers(left, RIGHT) && ges_are_like_numbers(left, right) && ges_order_numbers(RIGHT, right) <= 0) {
        GIVE(ges_copy_of(ges_order_numbers(left, RIGHT) < 0 ? RIGHT : ges_order_numbers(left, right) > 0 ? right : left));
    }
    goto operate_on_many;
STEP(ABSOLUTE):
    if (ges_is_number(*LEFT) && LEFT->as.integer >= 0) { // A float's sign is the same bit.
        GIVE(ges_copy_of(LEFT));
    }
    goto negate;
STEP(NEGATE):
negate:
    left = LEFT;
    if (ges_form_of(*left) == GES_FORM_INTEGER && ges_negate_exact(left->as.integer, &integer)) {
        GIVE(((ges_value){left->header, {integer}}));
    }
    // Of all floats, only 2^63 turns into an integer.
    if (ges_form_of(*left) == GES_FORM_FLOAT && GES_LIKELY(ges_real_fits_chain(left->as.real))) {
        GIVE(((ges_value){left->header, {.real = -left->as.real}}));
    }
    goto operate;
STEP(ROUND):
    if (ges_form_of(*LEFT) == GES_FORM_FLOAT && GES_LIKELY(ges_real_fits_chain(LEFT->as.real))) {
        GIVE(((ges_value){LEFT->header ^ 1, {ges_round(step->with.rounding, LEFT->as.real)}}));
    }
    if (ges_form_of(*LEFT) == GES_FORM_INTEGER) {
        GIVE(ges_copy_of(LEFT));
    }
    goto operate;
STEP(FUNCTION):
    goto operate;
STEP(DOT):
    if (LEFT->header == RIGHT->header && ges_is_spatial(*LEFT)) {
        const double *first = ges_xyz_of(*LEFT);
        const double *second = ges_xyz_of(*RIGHT);
        GIVE_NUMBER(ges_dot_product(first, second), GES_FORM_FLOAT);
    }
    goto operate;
STEP(MAKE_SPATIAL): {
    const ges_value *x = &registers[OP->list[0]];
    const ges_value *y = &registers[OP->list[1]];
    const ges_value *z = OP->list_count == 3 ? &registers[OP->list[2]] : NULL;
    if (ges_are_like_numbers(x, y) && (z == NULL || ges_are_like_numbers(x, z))) {
        GIVE_SPATIAL(GES_HEADER(step->form, ges_unit_in(x)),
                     ges_number_as_real(x), ges_number_as_real(y), z != NULL ? ges_number_as_real(z) : 0);
    }
    goto operate_on_many;
}
