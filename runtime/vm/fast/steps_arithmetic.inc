// Steps that compute with boxed numbers, vectors and points. Part of ges_run_fast.
//
// Each does plain integers at once. For anything else it sets `left` and `right` and goes to its operation's label,
// which ends in the general path.
// clang-format off
#define OTHERWISE(operand, label)                                                                                      \
    FORGET_OPERANDS();                                                                                                 \
    left = LEFT;                                                                                                       \
    right = (operand);                                                                                                 \
    goto label
#define INTEGER_STEP(name, operand, compute, otherwise)                                                                \
    STEP(name):                                                                                                        \
        if (GES_LIKELY(IS_INTEGER(LEFT)) && GES_LIKELY(IS_INTEGER(operand)) &&                                         \
            GES_LIKELY(compute(LEFT->as.integer, (operand)->as.integer, &integer))) {                                  \
            GIVE_INTEGER(integer);                                                                                     \
        }                                                                                                              \
        OTHERWISE(operand, otherwise)
#define INTEGER_STEPS(name, compute, otherwise)                                                                        \
    INTEGER_STEP(name, RIGHT, compute, otherwise);                                                                     \
    INTEGER_STEP(name##_K, CONSTANT, compute, otherwise)

#define MODULO_BY_POSITIVE(dividend, divisor, result) ((divisor) > 0 && ges_mod_exact(dividend, divisor, result))
#define EXACT_LESSER(first, second, result) (*(result) = GES_LESSER(first, second), true)
#define EXACT_GREATER(first, second, result) (*(result) = GES_GREATER(first, second), true)
#define NEVER_EXACT(first, second, result) false

INTEGER_STEPS(ADD, ges_add_exact, add);
INTEGER_STEPS(SUBTRACT, ges_subtract_exact, subtract);
INTEGER_STEPS(MULTIPLY, ges_multiply_exact, multiply);
INTEGER_STEPS(DIVIDE, NEVER_EXACT, divide);
INTEGER_STEPS(MODULO, MODULO_BY_POSITIVE, modulo);
INTEGER_STEPS(QUOTIENT, NEVER_EXACT, quotient);
INTEGER_STEPS(POWER, NEVER_EXACT, power);
INTEGER_STEPS(MINIMUM, EXACT_LESSER, extreme);
INTEGER_STEPS(MAXIMUM, EXACT_GREATER, extreme);

// Stores `real` with the unit of `real_header`, as an integer if it is whole.
give_number:
    if (GES_UNLIKELY(!ges_is_bounded(real))) {
        GIVE(ges_of_number(real, (ges_unit)(real_header >> 8)));
    }
    // Two stores keep compilers from selecting the form without a branch, which would make each result wait for it.
    integer = (int64_t)real;
    if (GES_UNLIKELY(!ges_has_fraction(real))) {
        GIVE(((ges_value){real_header ^ 1, {integer}}));
    }
    GIVE(((ges_value){real_header, {.real = real}}));
give_integer:
    GIVE_INTEGER(integer);
give_spatial:
    if (GES_UNLIKELY(!ges_store_spatial(HEAP, OUT, real_header, real, real_y, real_z))) {
        goto failed;
    }
    GO_ON();
add:
    if (ges_are_like_floats(left, right)) {
        GIVE_NUMBER(left->as.real + right->as.real, left->header);
    }
    if (ges_are_like_numbers(left, right)) {
        if (ges_are_both_exact(left, right) && ges_add_exact(left->as.integer, right->as.integer, &integer)) {
            GIVE(((ges_value){left->header, {integer}}));
        }
        GIVE_NUMBER(ges_number_as_real(left) + ges_number_as_real(right), left->header | 1);
    }
    if (ges_joins_text(OP, left, right)) {
        GIVE_UNLESS_FAILED(ges_append_text(HEAP, OP, (ges_value *)left, right));
    }
    if (ges_adds_item(OP, left, right)) {
        if (OP->takes_first && HEAP->depth_limit == 0 && ges_has_room_in_place(left, right)) {
            ges_list_put(ges_list_of(*left), ges_retain(ges_copy_of(right)));
            GIVE_CHANGED();
        }
        GIVE_UNLESS_FAILED(ges_append_item(HEAP, OP, (ges_value *)left, right));
    }
    if (ges_can_move(OP, left, right)) {
        const double *first = ges_xyz_of(*left);
        const double *second = ges_xyz_of(*right);
        GIVE_SPATIAL(left->header, first[0] + second[0], first[1] + second[1], first[2] + second[2]);
    }
    if (ges_is_number_and_percentage(left, right)) {
        GIVE_NUMBER(ges_add_percentage(ges_number_as_real(left), right->as.real), left->header | 1);
    }
    if (ges_are_counts(left, right) && ges_add_exact(left->as.integer, right->as.integer, &integer)) {
        goto give_integer;
    }
    goto perform_binary;
subtract:
    if (ges_are_like_floats(left, right)) {
        GIVE_NUMBER(left->as.real - right->as.real, left->header);
    }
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
    if (left->header == GES_FORM_PERCENTAGE && right->header == GES_FORM_PERCENTAGE &&
        ges_is_bounded(left->as.real - right->as.real)) {
        // Neither is a negative zero, so nor is their difference.
        given = (ges_value){GES_FORM_PERCENTAGE, {.real = left->as.real - right->as.real}};
        vm->step = step;
        goto give_unless_failed;
    }
    if (right != CONSTANT) {
        goto change;
    }
    goto perform_binary;
multiply:
    if (ges_form_of(*left) == GES_FORM_FLOAT && ges_is_plain_number(right)) {
        GIVE_NUMBER(left->as.real * ges_number_as_real(right), left->header);
    }
    if (!ges_is_plain_number(right) && ges_is_number(*left)) {
        const ges_value *other = left;
        left = right;
        right = other;
    }
    if (ges_scaled_header(ges_unit_products, left, right, &real_header)) {
        double scale = ges_number_as_real(right);
        if (ges_is_number(*left)) {
            if (ges_are_both_exact(left, right) && ges_multiply_exact(left->as.integer, right->as.integer, &integer)) {
                GIVE(((ges_value){real_header, {integer}}));
            }
            GIVE_NUMBER(ges_number_as_real(left) * scale, real_header | 1);
        }
        if (ges_can_scale(OP, left, scale)) {
            const double *xyz = ges_xyz_of(*left);
            GIVE_SPATIAL(real_header, xyz[0] * scale, xyz[1] * scale, xyz[2] * scale);
        }
        if (ges_is_number_and_percentage(right, left)) {
            GIVE_NUMBER(left->as.real * scale, right->header | 1);
        }
    }
    if (ges_are_counts(left, right) && ges_multiply_exact(left->as.integer, right->as.integer, &integer)) {
        goto give_integer;
    }
    GUARD(!step->has_exit || LEFT->header != GES_FORM_LIST)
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
modulo:
    if (ges_are_like_numbers(left, right) && !ges_are_both_exact(left, right)) {
        GIVE_NUMBER(ges_mod_real(ges_number_as_real(left), ges_number_as_real(right)), left->header | 1);
    }
    goto perform_binary;
quotient:
    if (ges_are_integers(left, right) && right->as.integer > 0 &&
        ges_div_exact(left->as.integer, right->as.integer, &integer)) {
        goto give_integer;
    }
    goto perform_binary;
power:
    if (ges_is_plain_number(left) && ges_is_plain_number(right)) {
        if (ges_are_both_exact(left, right) && ges_power_exact(left->as.integer, right->as.integer, &integer)) {
            goto give_integer;
        }
        GIVE_NUMBER(ges_pow(ges_number_as_real(left), ges_number_as_real(right)), GES_FORM_FLOAT);
    }
    goto perform_binary;
extreme:
    if (ges_rank_as_ordered(left, right)) {
        // Numbers that tie are the same.
        GIVE(ges_copy_of(ges_is_less(left, right) == (OP->instruction.opcode == GES_OP_MIN) ? left : right));
    }
    goto perform_binary;
STEP(CLAMP):
    right = &cells[OP->reads[2]];
    if (ges_are_integers(LEFT, RIGHT) && IS_INTEGER(right) && RIGHT->as.integer <= right->as.integer) {
        GIVE_INTEGER(GES_CLAMPED(LEFT->as.integer, RIGHT->as.integer, right->as.integer));
    }
    left = LEFT;
    if (ges_are_like_numbers(left, RIGHT) && ges_are_like_numbers(left, right) && !ges_is_less(right, RIGHT)) {
        GIVE(ges_copy_of(ges_is_less(left, RIGHT) ? RIGHT : ges_is_less(right, left) ? right : left));
    }
    goto operate_on_many;
STEP(ABSOLUTE):
    if (ges_form_of(*LEFT) == GES_FORM_INTEGER && ges_abs_exact(LEFT->as.integer, &integer)) {
        GIVE(((ges_value){LEFT->header, {integer}}));
    }
    if (ges_form_of(*LEFT) == GES_FORM_FLOAT) {
        GIVE_NUMBER(fabs(LEFT->as.real), LEFT->header);
    }
    goto operate;
STEP(ROUND_BOXED):
    if (ges_form_of(*LEFT) == GES_FORM_FLOAT && GES_LIKELY(ges_is_bounded(LEFT->as.real))) {
        GIVE(((ges_value){LEFT->header ^ 1, {ges_round(step->with.rounding, LEFT->as.real)}}));
    }
    if (ges_form_of(*LEFT) == GES_FORM_INTEGER) {
        GIVE(ges_copy_of(LEFT));
    }
    goto operate;
STEP(MAKE_SPATIAL): {
    const ges_value *x = &cells[OP->list[0]];
    const ges_value *y = &cells[OP->list[1]];
    const ges_value *z = OP->list_count == 3 ? &cells[OP->list[2]] : NULL;
    if (ges_are_like_numbers(x, y) && (z == NULL || ges_are_like_numbers(x, z))) {
        GIVE_SPATIAL(GES_HEADER(step->form, ges_unit_in(x)),
                     ges_number_as_real(x), ges_number_as_real(y), z != NULL ? ges_number_as_real(z) : 0);
    }
    goto operate_on_many;
}

#define COMPARISON_STEP(name, operand, sign, otherwise)                                                                \
    STEP(name):                                                                                                        \
        if (GES_LIKELY(IS_INTEGER(LEFT)) && GES_LIKELY(IS_INTEGER(operand))) {                                         \
            DECIDE(LEFT->as.integer sign (operand)->as.integer);                                                       \
        }                                                                                                              \
        OTHERWISE(operand, otherwise)
#define COMPARISON_STEPS(name, sign, otherwise)                                                                        \
    COMPARISON_STEP(name, RIGHT, sign, otherwise);                                                                     \
    COMPARISON_STEP(name##_K, CONSTANT, sign, otherwise)

COMPARISON_STEPS(LESS, <, less);
COMPARISON_STEPS(GREATER, >, greater);
// Scripts compare tags more often than numbers that the plan has not unboxed.
#define EQUALITY_STEP(name, operand)                                                                                   \
    STEP(name):                                                                                                        \
        if (GES_LIKELY(ges_are_short_strings(LEFT, operand))) {                                                        \
            if (ges_differ_at_once(ges_string_of(*LEFT), ges_string_of(*(operand)))) {                                 \
                JUMP(0);                                                                                               \
            }                                                                                                          \
            if (GES_LIKELY(LEFT->as.object == (operand)->as.object)) {                                                 \
                JUMP(1);                                                                                               \
            }                                                                                                          \
        } else if (GES_LIKELY(ges_are_counts(LEFT, operand))) {                                                        \
            DECIDE(LEFT->as.integer == (operand)->as.integer);                                                         \
        }                                                                                                              \
        OTHERWISE(operand, equal)
EQUALITY_STEP(EQUAL, RIGHT);
EQUALITY_STEP(EQUAL_K, CONSTANT);
less:
    if (ges_are_like_numbers(left, right)) {
        DECIDE(ges_is_less(left, right));
    }
    goto compare;
greater:
    if (ges_are_like_numbers(left, right)) {
        DECIDE(ges_is_less(right, left));
    }
    goto compare;
equal:
    if (GES_LIKELY(ges_are_short_strings(left, right))) {
        DECIDE(ges_string_equal(ges_string_of(*left), ges_string_of(*right)));
    }
    if (ges_are_like_numbers(left, right)) {
        DECIDE(ges_numbers_equal(left, right));
    }
compare:
    vm->step = step;
    given = ges_comparison_operation(&vm->env, &OP->instruction, (const ges_value[]){*left, *right}, 2);
    integer = ges_is_nothing(given) ? 2 : given.as.integer;
    goto take_edge_unless_failed;
