// The vocabulary that the steps of ges_run_fast are written in. It uses that function's variables and labels.
#ifndef GES_VM_FAST_DISPATCH_H
#define GES_VM_FAST_DISPATCH_H

#if defined(__GNUC__) && !defined(GES_NO_COMPUTED_GOTO) && !defined(__wasm__)
#define COMPUTED_GOTO 1
#pragma GCC diagnostic ignored "-Wpedantic"
#define STEP(name) step_##name
#define DISPATCH() goto * step->code
#else
#define COMPUTED_GOTO 0
#define STEP(name) case GES_STEP_##name
#define DISPATCH() goto dispatch
#endif

/// Not a variable, which would take a machine register from those that every step needs.
#define HEAP (vm->env.heap)
#define REGISTER(offset) ((ges_value *)(void *)((char *)registers + (offset)))
#define LEFT REGISTER(step->left)
#define RIGHT REGISTER(step->right)
#define CONSTANT (&step->constant)
#define OP (&step->node->op)

#define GO_ON()     \
    do {            \
        step++;     \
        DISPATCH(); \
    } while (0)

/// Ends a step with an owned result.
#define GIVE(value)                                    \
    do {                                               \
        ges_store(HEAP, REGISTER(step->out), (value)); \
        GO_ON();                                       \
    } while (0)

/// Like GIVE, for steps whose register seldom holds an object.
#define GIVE_SCALAR(value)                           \
    do {                                             \
        ges_value scalar = (value);                  \
        ges_value *target = REGISTER(step->out);     \
        if (GES_UNLIKELY(ges_is_counted(*target))) { \
            ges_store(HEAP, target, scalar);         \
        } else {                                     \
            *target = scalar;                        \
        }                                            \
        GO_ON();                                     \
    } while (0)

#define GIVE_INTEGER(integer) GIVE_SCALAR(ges_of_integer((integer), GES_UNIT_NONE))

/// The jump keeps compilers from selecting the form without a branch, which would make each result wait for the check.
#define GIVE_REAL(value)                                                                               \
    do {                                                                                               \
        real = (value);                                                                                \
        if (GES_UNLIKELY(!ges_real_fits_chain(real) || !islessgreater((double)(int64_t)real, real))) { \
            goto give_any_real;                                                                        \
        }                                                                                              \
        GIVE_SCALAR(((ges_value){GES_FORM_FLOAT, {.real = real}}));                                    \
    } while (0)

/// Ends a step that may have latched a failure.
#define GO_ON_UNLESS_FAILED()                 \
    do {                                      \
        if (GES_UNLIKELY(ges_failed(HEAP))) { \
            goto failed;                      \
        }                                     \
        GO_ON();                              \
    } while (0)

#define GIVE_UNLESS_FAILED(value)                    \
    do {                                             \
        vm->step = step;                             \
        ges_value given = (value);                   \
        ges_store(HEAP, REGISTER(step->out), given); \
        GO_ON_UNLESS_FAILED();                       \
    } while (0)

#define GIVE_SPATIAL(header, x, y, z)                                                               \
    do {                                                                                            \
        if (GES_UNLIKELY(!ges_store_spatial(HEAP, REGISTER(step->out), (header), (x), (y), (z)))) { \
            goto failed;                                                                            \
        }                                                                                           \
        GO_ON();                                                                                    \
    } while (0)

#define TAKE_EDGE(outcome)                                                              \
    do {                                                                                \
        fuel += step->with.edges[outcome].refund;                                       \
        step = (ges_step *)(void *)((char *)step + step->with.edges[outcome].distance); \
        if (GES_UNLIKELY(fuel < 0)) {                                                   \
            goto out_of_fuel;                                                           \
        }                                                                               \
    } while (0)

#define JUMP(outcome)       \
    do {                    \
        TAKE_EDGE(outcome); \
        DISPATCH();         \
    } while (0)

#define CONCLUDE(outcome)                                                                         \
    do {                                                                                          \
        if (step->out != GES_NO_OUTPUT) {                                                         \
            ges_store(HEAP, REGISTER(step->out), ges_of_boolean(((outcome) ^ step->detail) & 1)); \
        }                                                                                         \
        JUMP(outcome);                                                                            \
    } while (0)

/// Ends a test. Each outcome has its own dispatch, for the processor to predict on its own.
#define DECIDE(condition) \
    do {                  \
        if (condition) {  \
            CONCLUDE(1);  \
        }                 \
        CONCLUDE(0);      \
    } while (0)

#define IS_INTEGER(value) ((value)->header == GES_FORM_INTEGER)
/// A chained step's constant is known to be an integer.
#define ALWAYS(value) true

/// A chain of reals keeps its bits in `running` too: no floating-point register survives the calls in other steps.
#define RUNNING_REAL ges_binary64_from_bits((uint64_t)running)
#define GO_ON_WITH_REAL(real)                       \
    do {                                            \
        running = (int64_t)ges_binary64_bits(real); \
        GO_ON();                                    \
    } while (0)

// clang-format off
/// A test, alone and at the end of a chain of integers. `otherwise` decides the other cases, from `left` and `right`.
#define TEST_STEPS(name, operand, is_integer, relation, otherwise)                                                     \
    STEP(name): left = LEFT;                                                                                           \
    right = (operand);                                                                                                 \
    if (GES_LIKELY(ges_are_integers(left, right))) {                                                                   \
        DECIDE(left->as.integer relation right->as.integer);                                                           \
    }                                                                                                                  \
    goto otherwise;                                                                                                    \
    STEP(name##_END): if (GES_LIKELY(is_integer(operand))) {                                                           \
        DECIDE(running relation(operand)->as.integer);                                                                 \
    }                                                                                                                  \
    goto integer_chain_broke

#define ORDER_STEPS(name, operand, is_integer, relation, otherwise)                                                    \
    TEST_STEPS(name, operand, is_integer, relation, otherwise);                                                        \
    STEP(name##_REAL_END): if (GES_LIKELY(ges_read_real((operand), &second_real))) {                                   \
        DECIDE(RUNNING_REAL relation second_real);                                                                     \
    }                                                                                                                  \
    goto real_chain_broke

/// An operation, alone and in a chain of integers. `compute(left, right, &result)` is false on overflow.
#define INTEGER_STEPS(name, operand, is_integer, compute, otherwise)                                                   \
    STEP(name): left = LEFT;                                                                                           \
    right = (operand);                                                                                                 \
    if (GES_LIKELY(ges_are_integers(left, right) && compute(left->as.integer, right->as.integer, &integer))) {         \
        GIVE_INTEGER(integer);                                                                                         \
    }                                                                                                                  \
    otherwise;                                                                                                         \
    STEP(name##_BEGIN): if (GES_LIKELY(IS_INTEGER(LEFT) && is_integer(operand) &&                                      \
                                        compute(LEFT->as.integer, (operand)->as.integer, &running))) {                 \
        GO_ON();                                                                                                       \
    }                                                                                                                  \
    goto integer_chain_refused;                                                                                        \
    STEP(name##_CONTINUE): if (GES_LIKELY(is_integer(operand) && compute(running, (operand)->as.integer, &integer))) { \
        running = integer;                                                                                             \
        GO_ON();                                                                                                       \
    }                                                                                                                  \
    goto integer_chain_broke;                                                                                          \
    STEP(name##_END): if (GES_LIKELY(is_integer(operand) && compute(running, (operand)->as.integer, &integer))) {      \
        GIVE_INTEGER(integer);                                                                                         \
    }                                                                                                                  \
    goto integer_chain_broke

/// An operation in a chain of reals.
#define REAL_STEPS(name, operand, operation)                                                                           \
    STEP(name##_REAL_BEGIN): if (GES_LIKELY(ges_read_real(LEFT, &real) && ges_read_real((operand), &second_real) &&    \
                                             ges_real_fits_chain(operation(real, second_real)))) {                     \
        GO_ON_WITH_REAL(operation(real, second_real));                                                                 \
    }                                                                                                                  \
    goto unchain;                                                                                                      \
    STEP(name##_REAL_CONTINUE): if (GES_LIKELY(ges_read_real((operand), &second_real) &&                               \
                                                ges_real_fits_chain(operation(RUNNING_REAL, second_real)))) {          \
        GO_ON_WITH_REAL(operation(RUNNING_REAL, second_real));                                                         \
    }                                                                                                                  \
    goto real_chain_broke;                                                                                             \
    STEP(name##_REAL_END): if (GES_LIKELY(ges_read_real((operand), &second_real) &&                                    \
                                           ges_real_fits_chain(operation(RUNNING_REAL, second_real)))) {               \
        GIVE_REAL(operation(RUNNING_REAL, second_real));                                                               \
    }                                                                                                                  \
    goto real_chain_broke

/// Ends a plain step whose operands are not integers with an exact result.
#define REAL_OR(operation, otherwise)                                                                                  \
    if (ges_read_real(left, &real) && ges_read_real(right, &second_real)) {                                            \
        GIVE_REAL(operation(real, second_real));                                                                       \
    }                                                                                                                  \
    goto otherwise

/// An operation that gives no exact result, alone and in a chain.
#define INEXACT_STEPS(name, operand, operation, otherwise)                                                             \
    STEP(name): left = LEFT;                                                                                           \
    right = (operand);                                                                                                 \
    REAL_OR(operation, otherwise);                                                                                     \
    REAL_STEPS(name, operand, operation)

#define NUMBER_STEPS(name, operand, is_integer, compute, operation, otherwise)                                         \
    INTEGER_STEPS(name, operand, is_integer, compute, REAL_OR(operation, otherwise));                                  \
    REAL_STEPS(name, operand, operation)
// clang-format on

#define SUM(first, second) ((first) + (second))
#define DIFFERENCE(first, second) ((first) - (second))
#define PRODUCT(first, second) ((first) * (second))
#define RATIO(first, second) ((first) / (second))
// For the steps whose left operand is their op's second.
#define DIFFERENCE_FROM(first, second) ((second) - (first))
#define RATIO_INTO(first, second) ((second) / ((first) + 0.0)) // A running value may be negative zero.
#define EXACT_DIFFERENCE_FROM(first, second, result) ges_subtract_exact((second), (first), (result))
#define QUOTIENT(dividend, divisor, result) ges_quotient_by_constant(step, (dividend), (result))
#define MODULUS(dividend, divisor, result) ges_modulo_by_constant(step, (dividend), (result))

/// Advances one of the two simple iterators, and leaves the loop limit to the general path.
#define ADVANCE()                                                                                         \
    do {                                                                                                  \
        left = LEFT;                                                                                      \
        if (left->header == GES_FORM_ARRAY_ITERATOR) {                                                    \
            ges_array_iterator *array = left->as.object;                                                  \
            if (GES_UNLIKELY(array->next == array->end)) {                                                \
                goto exhausted;                                                                           \
            }                                                                                             \
            if (GES_LIKELY(vm->env.loops_left != 0)) {                                                    \
                vm->env.loops_left--;                                                                     \
                GIVE(ges_retain(((const ges_container *)array->source.as.object)->slots[array->next++])); \
            }                                                                                             \
        } else if (left->header == GES_FORM_RANGE_ITERATOR) {                                             \
            ges_range_iterator *range = left->as.object;                                                  \
            if (GES_UNLIKELY(range->left == 0)) {                                                         \
                goto exhausted;                                                                           \
            }                                                                                             \
            if (GES_LIKELY(vm->env.loops_left != 0)) {                                                    \
                vm->env.loops_left--;                                                                     \
                range->left--;                                                                            \
                integer = (int64_t)range->next;                                                           \
                range->next += range->step;                                                               \
                GIVE_INTEGER(integer);                                                                    \
            }                                                                                             \
        }                                                                                                 \
        goto perform_or_jump;                                                                             \
    } while (0)

#endif
