// Steps that compute with unboxed integers, reals and vectors. Part of ges_run_fast.
//
// Each leaves its result in `integer`, or from `real` on, as well as in its slot. The next may pick it up there.
// clang-format off
#define UNARY_STEPS(name, type, work)                                                                                  \
    STEP(name):                                                                                                        \
        type = SLOT(left)->type;                                                                                       \
        goto on_##name;                                                                                                \
    on_##name: STEP(name##_ON):                                                                                        \
        work

// `work` is a macro that takes the right operand.
#define BINARY_STEPS(name, type, work)                                                                                 \
    UNARY_STEPS(name, type, work(SLOT(right)->type));                                                                  \
    UNARY_STEPS(name##_K, type, work(step->constant.as.type))

// For steps that take too long to gain from a copy of their `work`, which finds the right operand in `factor`.
#define SLOW_STEPS(name, work)                                                                                         \
    UNARY_STEPS(name##_K, real, factor = step->constant.as.real; goto do_##name);                                      \
    UNARY_STEPS(name, real, factor = SLOT(right)->real);                                                               \
    do_##name:                                                                                                         \
        work

#define EXACT(condition)                                                                                               \
    GUARD(condition)                                                                                                   \
    GIVE_UNBOXED(integer)
#define SURE(type, result)                                                                                             \
    type = (result);                                                                                                   \
    GIVE_UNBOXED(type)
#define BOUNDED(result)                                                                                                \
    real = (result);                                                                                                   \
    GUARD(ges_is_bounded(real))                                                                                        \
    GIVE_UNBOXED(real)
#define OF_BOUNDED(work)                                                                                               \
    GUARD(ges_is_bounded(real))                                                                                        \
    work

#define DO_INTEGER_ADD(right) EXACT(ges_add_exact(integer, right, &integer))
BINARY_STEPS(INTEGER_ADD, integer, DO_INTEGER_ADD);
UNARY_STEPS(INTEGER_SUBTRACT, integer, EXACT(ges_subtract_exact(integer, SLOT(right)->integer, &integer)));
STEP(INTEGER_SUBTRACT_BY):
    EXACT(ges_subtract_exact(SLOT(left)->integer, integer, &integer));
#define DO_INTEGER_MULTIPLY(right) EXACT(ges_multiply_exact(integer, right, &integer))
BINARY_STEPS(INTEGER_MULTIPLY, integer, DO_INTEGER_MULTIPLY);
#define DIVISOR (SLOT(right)->integer)
UNARY_STEPS(INTEGER_QUOTIENT, integer, EXACT(DIVISOR > 0 && ges_div_exact(integer, DIVISOR, &integer)));
UNARY_STEPS(INTEGER_MODULO, integer, EXACT(DIVISOR > 0 && ges_mod_exact(integer, DIVISOR, &integer)));
UNARY_STEPS(INTEGER_REMAINDER, integer, EXACT(DIVISOR > 0 && ges_rem_exact(integer, DIVISOR, &integer)));
UNARY_STEPS(INTEGER_QUOTIENT_K, integer, SURE(integer, ges_quotient_by_constant(step, integer)));
UNARY_STEPS(INTEGER_MODULO_K, integer, SURE(integer, ges_modulo_by_constant(step, integer)));
UNARY_STEPS(INTEGER_REMAINDER_K, integer, SURE(integer, ges_remainder_by_constant(step, integer)));
#define DO_INTEGER_MINIMUM(right) SURE(integer, GES_LESSER(integer, right))
BINARY_STEPS(INTEGER_MINIMUM, integer, DO_INTEGER_MINIMUM);
#define DO_INTEGER_MAXIMUM(right) SURE(integer, GES_GREATER(integer, right))
BINARY_STEPS(INTEGER_MAXIMUM, integer, DO_INTEGER_MAXIMUM);
UNARY_STEPS(INTEGER_ABSOLUTE, integer, EXACT(ges_abs_exact(integer, &integer)));
#define DO_INTEGER_LESS(right) DECIDE(integer < (right))
BINARY_STEPS(INTEGER_LESS, integer, DO_INTEGER_LESS);
#define DO_INTEGER_GREATER(right) DECIDE(integer > (right))
BINARY_STEPS(INTEGER_GREATER, integer, DO_INTEGER_GREATER);
#define DO_INTEGER_EQUAL(right) DECIDE(integer == (right))
BINARY_STEPS(INTEGER_EQUAL, integer, DO_INTEGER_EQUAL);

UNARY_STEPS(TO_REAL, integer, GUARD(ges_integer_is_bounded(integer)) SURE(real, (double)integer));
UNARY_STEPS(TO_INTEGER, real, GUARD(ges_is_bounded(real) && !ges_has_fraction(real)) SURE(integer, (int64_t)real));

#define DO_REAL_ADD(right) BOUNDED(real + (right))
BINARY_STEPS(REAL_ADD, real, DO_REAL_ADD);
#define DO_REAL_SUBTRACT(right) BOUNDED(real - (right))
UNARY_STEPS(REAL_SUBTRACT, real, DO_REAL_SUBTRACT(SLOT(right)->real));
STEP(REAL_SUBTRACT_BY):
    BOUNDED(SLOT(left)->real - real);
#define DO_REAL_MULTIPLY(right) BOUNDED(real * (right))
BINARY_STEPS(REAL_MULTIPLY, real, DO_REAL_MULTIPLY);
#define DO_REAL_DIVIDE(right) BOUNDED(real / (right))
BINARY_STEPS(REAL_DIVIDE, real, DO_REAL_DIVIDE);
STEP(REAL_DIVIDE_BY):
    BOUNDED(SLOT(left)->real / real);
UNARY_STEPS(REAL_ADD_FRACTION, real, SURE(real, real + step->constant.as.real));
UNARY_STEPS(REAL_MULTIPLY_FRACTION, real, SURE(real, real * step->constant.as.real));
SLOW_STEPS(REAL_QUOTIENT, OF_BOUNDED(BOUNDED(ges_div_real(real, factor))));
SLOW_STEPS(REAL_REMAINDER, OF_BOUNDED(BOUNDED(ges_rem_real(real, factor))));
// What is taken from a dividend in bounds is exact, and so is what that leaves.
SLOW_STEPS(REAL_MODULO, OF_BOUNDED(BOUNDED(
    step->with.reciprocal.divisor != 0 && real >= 0
        ? real - (double)(ges_quotient_by_constant(step, (int64_t)real) * step->with.reciprocal.divisor)
        : ges_mod_real(real, factor))));
#define DO_REAL_MINIMUM(right) SURE(real, GES_LESSER(real, right))
BINARY_STEPS(REAL_MINIMUM, real, DO_REAL_MINIMUM);
#define DO_REAL_MAXIMUM(right) SURE(real, GES_GREATER(real, right))
BINARY_STEPS(REAL_MAXIMUM, real, DO_REAL_MAXIMUM);
UNARY_STEPS(REAL_ABSOLUTE, real, SURE(real, fabs(real)));
#define DO_REAL_LESS(right) DECIDE(real < (right))
BINARY_STEPS(REAL_LESS, real, DO_REAL_LESS);
#define DO_REAL_GREATER(right) DECIDE(real > (right))
BINARY_STEPS(REAL_GREATER, real, DO_REAL_GREATER);
SLOW_STEPS(REAL_EQUAL, DECIDE(ges_reals_equal(real, factor)));
UNARY_STEPS(ROOT, real, BOUNDED(sqrt(real)));
UNARY_STEPS(FUNCTION, real, BOUNDED(step->with.function(ges_without_negative_zero(real))));
UNARY_STEPS(ROUND, real, OF_BOUNDED(SURE(integer, ges_round(step->with.rounding, real))));
UNARY_STEPS(ROUND_HALF_EVEN, real, OF_BOUNDED(SURE(integer, ges_round_half_even(real))));

STEP(VECTOR):
    real = SLOT(left)->real;
    real_y = SLOT(right)->real;
    real_z = step->form != 0 ? SLOT(third)->real : 0;
    GIVE_VECTOR();
STEP(AXIS):
    SURE(real, SLOT(left)->xyz[step->axis]);

#define VECTOR_STEPS(name, work)                                                                                       \
    STEP(name):                                                                                                        \
        TAKE_VECTOR(SLOT(left)->xyz);                                                                                  \
        goto on_##name;                                                                                                \
    on_##name: STEP(name##_ON):                                                                                        \
        work
#define AT_HAND ((const double[]){real, real_y, real_z})
// An infinite component or NaN makes the product NaN.
#define GIVE_FINITE(x, y, z)                                                                                           \
    real = (x);                                                                                                        \
    real_y = (y);                                                                                                      \
    real_z = (z);                                                                                                      \
    GUARD(!step->has_exit || real * 0 * real_y * real_z >= 0)                                                          \
    GIVE_VECTOR()
#define COMBINED(first, operator, second)                                                                              \
    GIVE_FINITE((first)[0] operator(second)[0], (first)[1] operator(second)[1], (first)[2] operator(second)[2])
#define SCALING_STEPS(name)                                                                                            \
    VECTOR_STEPS(name, factor = SLOT(right)->real; goto scale_##name);                                                 \
    VECTOR_STEPS(name##_K, factor = step->constant.as.real; goto scale_##name);                                        \
    STEP(name##_BY):                                                                                                   \
        factor = real;                                                                                                 \
        TAKE_VECTOR(SLOT(left)->xyz);                                                                                  \
    scale_##name

VECTOR_STEPS(VECTOR_DOT, BOUNDED(ges_dot_product(AT_HAND, SLOT(right)->xyz)));
VECTOR_STEPS(VECTOR_SQUARE, BOUNDED(ges_dot_product(AT_HAND, AT_HAND)));
VECTOR_STEPS(VECTOR_ADD, COMBINED(AT_HAND, +, SLOT(right)->xyz));
VECTOR_STEPS(VECTOR_SUBTRACT, COMBINED(AT_HAND, -, SLOT(right)->xyz));
STEP(VECTOR_SUBTRACT_BY):
    COMBINED(SLOT(left)->xyz, -, AT_HAND);
SCALING_STEPS(VECTOR_MULTIPLY):
    GIVE_FINITE(real * factor, real_y * factor, real_z * factor);
SCALING_STEPS(VECTOR_DIVIDE):
    GUARD(ges_is_within(factor, INFINITY))
    GIVE_FINITE(real / factor, real_y / factor, real_z / factor);
