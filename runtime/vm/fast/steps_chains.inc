// The steps of chains, which step.h describes. Part of ges_run_fast.
//
// A running real is exactly the value that the script would have, and never NaN. Where two whole numbers could meet, the
// result must also be below 2^53, or it might be a rounded one where the script's is exact.
// clang-format off
#define EXPECT(condition)                                                                                              \
    if (GES_UNLIKELY(!(condition))) {                                                                                  \
        goto adapt_chain;                                                                                              \
    }

#define GO_ON_IN_CHAIN()                                                                                               \
    step++;                                                                                                            \
    DISPATCH()

#define HOLD(chain) ((chain).held_before = (chain).held, (chain).held = (chain).running)
#define TAKE_HELD(chain) ((chain).held = (chain).held_before)

#define BEGIN_INTEGERS(value)                                                                                          \
    EXPECT(IS_INTEGER(value))                                                                                          \
    HOLD(integers);                                                                                                    \
    integers.running = (value)->as.integer

#define BEGIN_REALS(value)                                                                                             \
    HOLD(reals);                                                                                                       \
    EXPECT(ges_read_real((value), step->own_header, &reals.running))

STEP(LEARN):
adapt_chain:
    step = ges_adapt_chain(step, registers);
    RESUME();

// `succeeds` updates the running value.
#define INTEGER_LATER_LINKS(name, succeeds)                                                                            \
    STEP(INTEGER_##name##_CONTINUE):                                                                                   \
        EXPECT(succeeds)                                                                                               \
        GO_ON_IN_CHAIN();                                                                                              \
    STEP(INTEGER_##name##_END):                                                                                        \
        EXPECT(succeeds)                                                                                               \
        GIVE_INTEGER(integers.running)
#define INTEGER_LINKS(name, succeeds)                                                                                  \
    STEP(INTEGER_##name##_BEGIN):                                                                                      \
        BEGIN_INTEGERS(LEFT);                                                                                          \
        goto integer_##name;                                                                                           \
    integer_##name: INTEGER_LATER_LINKS(name, succeeds)

#define COMPUTE(operation, operand) operation(integers.running, operand, &integers.running)
#define INTEGER_LINKS_FROM_FRAME(name, operation)                                                                      \
    INTEGER_LINKS(name, IS_INTEGER(RIGHT) && COMPUTE(operation, RIGHT->as.integer))
#define INTEGER_LINKS_AND_K(name, operation)                                                                           \
    INTEGER_LINKS_FROM_FRAME(name, operation);                                                                         \
    INTEGER_LINKS(name##_K, COMPUTE(operation, step->constant.as.integer))

#define INTEGER_HELD_LINKS(name, operation)                                                                            \
    STEP(INTEGER_##name##_HELD_CONTINUE):                                                                              \
        EXPECT(COMPUTE(operation, integers.held))                                                                      \
        TAKE_HELD(integers);                                                                                           \
        GO_ON_IN_CHAIN();                                                                                              \
    STEP(INTEGER_##name##_HELD_END):                                                                                   \
        EXPECT(COMPUTE(operation, integers.held))                                                                      \
        GIVE_INTEGER(integers.running)

INTEGER_LINKS_AND_K(ADD, ges_add_exact);
INTEGER_HELD_LINKS(ADD, ges_add_exact);
INTEGER_LINKS_AND_K(SUBTRACT, ges_subtract_exact);
INTEGER_LATER_LINKS(SUBTRACT_FROM, IS_INTEGER(RIGHT) && COMPUTE(EXACT_DIFFERENCE_FROM, RIGHT->as.integer));
INTEGER_LINKS(SUBTRACT_FROM_K, COMPUTE(EXACT_DIFFERENCE_FROM, step->constant.as.integer));
INTEGER_HELD_LINKS(SUBTRACT_FROM, EXACT_DIFFERENCE_FROM);
INTEGER_LINKS_AND_K(MULTIPLY, ges_multiply_exact);
INTEGER_HELD_LINKS(MULTIPLY, ges_multiply_exact);
INTEGER_LINKS_AND_K(MINIMUM, EXACT_LESSER);
INTEGER_LINKS_AND_K(MAXIMUM, EXACT_GREATER);
INTEGER_LINKS_FROM_FRAME(MODULO, MODULO_BY_POSITIVE);
INTEGER_LINKS(MODULO_K, COMPUTE(MODULO_BY_CONSTANT, 0));
INTEGER_LINKS_FROM_FRAME(QUOTIENT, QUOTIENT_BY_POSITIVE);
INTEGER_LINKS(QUOTIENT_K, COMPUTE(QUOTIENT_BY_CONSTANT, 0));
INTEGER_LINKS(NEGATE, ges_negate_exact(integers.running, &integers.running));
INTEGER_LINKS(ABSOLUTE, ges_abs_exact(integers.running, &integers.running));
INTEGER_LINKS(SQUARE, COMPUTE(ges_multiply_exact, integers.running));

end_reals:
    EXPECT(ges_real_fits_chain(reals.running))
    real = reals.running;
    real_header = step->own_header;
    goto give_fitting_number;

// `is_ready` comes first, and may read an operand. `is_sure` is about the result.
#define REAL_LINKS(name, is_ready, result, is_sure)                                                                    \
    STEP(REAL_##name##_BEGIN):                                                                                         \
        BEGIN_REALS(LEFT);                                                                                             \
        goto real_##name;                                                                                              \
    real_##name: REAL_LATER_LINKS(name, is_ready, result, is_sure)
#define REAL_LATER_LINKS(name, is_ready, result, is_sure)                                                              \
    STEP(REAL_##name##_CONTINUE):                                                                                      \
        EXPECT(is_ready)                                                                                               \
        reals.running = (result);                                                                                      \
        EXPECT(is_sure)                                                                                                \
        GO_ON_IN_CHAIN();                                                                                              \
    STEP(REAL_##name##_END):                                                                                           \
        EXPECT(is_ready)                                                                                               \
        reals.running = (result);                                                                                      \
        goto end_reals

#define FITS ges_real_fits_chain(reals.running)
#define READ_RIGHT ges_read_real(RIGHT, step->right_header, &second_real)
#define REAL_LINKS_AND_K(name, operation, is_sure, is_sure_with_constant)                                              \
    REAL_LINKS(name, READ_RIGHT, operation(reals.running, second_real), is_sure);                                      \
    REAL_LINKS(name##_K, true, operation(reals.running, step->real.value), is_sure_with_constant)

#define REAL_HELD_LINKS(name, operation)                                                                               \
    STEP(REAL_##name##_HELD_CONTINUE):                                                                                 \
        reals.running = operation(reals.running, reals.held);                                                          \
        TAKE_HELD(reals);                                                                                              \
        EXPECT(FITS)                                                                                                   \
        GO_ON_IN_CHAIN();                                                                                              \
    STEP(REAL_##name##_HELD_END):                                                                                      \
        reals.running = operation(reals.running, reals.held);                                                          \
        goto end_reals

REAL_LINKS_AND_K(ADD, SUM, FITS, FITS);
REAL_HELD_LINKS(ADD, SUM);
REAL_LINKS_AND_K(SUBTRACT, DIFFERENCE, FITS, FITS);
REAL_LATER_LINKS(SUBTRACT_FROM, READ_RIGHT, second_real - reals.running, FITS);
REAL_LINKS(SUBTRACT_FROM_K, true, step->real.value - reals.running, FITS);
REAL_HELD_LINKS(SUBTRACT_FROM, DIFFERENCE_FROM);
REAL_LINKS_AND_K(MULTIPLY, PRODUCT, FITS, FITS);
REAL_HELD_LINKS(MULTIPLY, PRODUCT);
REAL_LINKS_AND_K(DIVIDE, RATIO, !isnan(reals.running), true);
REAL_LATER_LINKS(DIVIDE_INTO, READ_RIGHT, RATIO_INTO(reals.running, second_real), !isnan(reals.running));
REAL_LINKS(DIVIDE_INTO_K, true, RATIO_INTO(reals.running, step->real.value), true);
REAL_HELD_LINKS(DIVIDE_INTO, RATIO_INTO);
REAL_LINKS_AND_K(MINIMUM, GES_LESSER, true, true);
REAL_LINKS_AND_K(MAXIMUM, GES_GREATER, true, true);
REAL_LINKS(ADD_FRACTION, true, reals.running + step->with.addend, true);
REAL_LINKS(MULTIPLY_FRACTION, true, reals.running * step->real.value, true);
REAL_LINKS(CHANGE, true, ges_add_percentage(reals.running, step->with.addend), !isnan(reals.running));
REAL_LINKS(NEGATE, true, -reals.running, true);
REAL_LINKS(ABSOLUTE, true, fabs(reals.running), true);
REAL_LINKS(SQUARE, true, reals.running * reals.running, FITS);
REAL_LINKS(ROOT, reals.running >= 0, sqrt(reals.running), true);
REAL_LINKS(ROUND, FITS, (double)ges_round(step->with.rounding, reals.running), true);

STEP(REAL_FUNCTION_BEGIN):
    BEGIN_REALS(LEFT);
    goto real_function;
STEP(REAL_FUNCTION_CONTINUE):
real_function: {
    // Only these two copies live through the call, so that all other steps keep the originals in machine registers.
    volatile double kept[] = {reals.held, reals.held_before};
    reals.running = step->with.function(ges_without_negative_zero(reals.running));
    reals.held = kept[0];
    reals.held_before = kept[1];
    FORGET_INTEGERS();
    EXPECT(!isnan(reals.running))
    GO_ON_IN_CHAIN();
}
STEP(REAL_FUNCTION_END):
    reals.running = step->with.function(ges_without_negative_zero(reals.running));
    goto end_reals;

// Steps that begin with a part of a collection.

#define PART_LINKS(name, is_there, part)                                                                               \
    STEP(INTEGER_##name##_BEGIN):                                                                                      \
        EXPECT(is_there)                                                                                               \
        BEGIN_INTEGERS(part);                                                                                          \
        GO_ON_IN_CHAIN();                                                                                              \
    STEP(REAL_##name##_BEGIN):                                                                                         \
        EXPECT(is_there)                                                                                               \
        BEGIN_REALS(part);                                                                                             \
        GO_ON_IN_CHAIN()

PART_LINKS(MEMBER, LEFT->header == step->member.header, ges_cached_member(step, LEFT));
PART_LINKS(INDEX, (left = ges_list_item(LEFT, step->index)) != NULL, left);
PART_LINKS(PROPERTY, (left = ges_item_numbered(RIGHT, LEFT)) != NULL, left);
STEP(REAL_AXIS_BEGIN):
    EXPECT(LEFT->header == step->right_header)
    HOLD(reals);
    reals.running = ges_xyz_of(*LEFT)[step->axis];
    GO_ON_IN_CHAIN();

// Steps that only end a chain.

STEP(INTEGER_PROPERTY_END):
    left = ges_list_item(RIGHT, (uint64_t)integers.running - 1);
    if (GES_LIKELY(left != NULL)) {
        GIVE_COPY(left);
    }
    EXPECT(RIGHT->header == GES_FORM_LIST)
    GIVE(GES_NOTHING);
STEP(INTEGER_ACCUMULATE_END):
    if (GES_LIKELY(IS_TRUE(LEFT) && IS_INTEGER(RIGHT) && ges_add_exact(RIGHT->as.integer, integers.running, &integer))) {
        RIGHT->as.integer = integer;
        JUMP(0);
    }
    GIVE_INTEGER(integers.running);
STEP(REAL_ACCUMULATE_END):
    if (GES_LIKELY(IS_TRUE(LEFT) && ges_add_to_total(RIGHT, step->own_header, reals.running))) {
        JUMP(0);
    }
    goto end_reals;

#define INTEGER_TEST_LINKS(name, relation)                                                                             \
    STEP(INTEGER_##name##_END):                                                                                        \
        EXPECT(IS_INTEGER(RIGHT))                                                                                      \
        DECIDE(integers.running relation RIGHT->as.integer);                                                           \
    STEP(INTEGER_##name##_K_END):                                                                                      \
        DECIDE(integers.running relation step->constant.as.integer);                                                   \
    STEP(INTEGER_##name##_HELD_END):                                                                                   \
        DECIDE(integers.running relation integers.held)

#define REAL_TEST_LINKS(name, relation)                                                                                \
    STEP(REAL_##name##_END):                                                                                           \
        EXPECT(READ_RIGHT)                                                                                             \
        DECIDE(reals.running relation second_real);                                                                    \
    STEP(REAL_##name##_K_END):                                                                                         \
        DECIDE(reals.running relation step->real.value);                                                         \
    STEP(REAL_##name##_HELD_END):                                                                                      \
        DECIDE(reals.running relation reals.held)

INTEGER_TEST_LINKS(TEST_LESS, <);
INTEGER_TEST_LINKS(TEST_GREATER, >);
INTEGER_TEST_LINKS(TEST_EQUAL, ==);
REAL_TEST_LINKS(TEST_LESS, <);
REAL_TEST_LINKS(TEST_GREATER, >);
