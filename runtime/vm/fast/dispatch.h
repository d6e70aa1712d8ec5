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

#define GIVE_INTEGER(integer) GIVE(ges_of_integer((integer), GES_UNIT_NONE))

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

// clang-format off
/// The two kinds of a test. `otherwise` decides the cases other than plain integers, from `left` and `right`.
#define TEST_STEPS(name, operand, is_integer, relation, otherwise)                                                     \
    STEP(name): left = LEFT;                                                                                          \
    right = (operand);                                                                                                 \
    if (GES_LIKELY(ges_are_integers(left, right))) {                                                                   \
        DECIDE(left->as.integer relation right->as.integer);                                                           \
    }                                                                                                                  \
    goto otherwise;                                                                                                    \
    STEP(name##_END): if (GES_LIKELY(is_integer(operand))) {                                                          \
        DECIDE(running relation(operand)->as.integer);                                                                 \
    }                                                                                                                  \
    goto spill_and_unchain

/// The four kinds of an integer operation. `compute(left, right, &result)` is false on overflow.
#define CHAINED_STEPS(name, operand, is_integer, compute, otherwise)                                                   \
    STEP(name): left = LEFT;                                                                                          \
    right = (operand);                                                                                                 \
    if (GES_LIKELY(ges_are_integers(left, right) && compute(left->as.integer, right->as.integer, &integer))) {         \
        GIVE_INTEGER(integer);                                                                                         \
    }                                                                                                                  \
    goto otherwise;                                                                                                    \
    STEP(name##_BEGIN): if (GES_LIKELY(IS_INTEGER(LEFT) && is_integer(operand) &&                                     \
                                        compute(LEFT->as.integer, (operand)->as.integer, &running))) {                 \
        GO_ON();                                                                                                       \
    }                                                                                                                  \
    goto unchain;                                                                                                      \
    STEP(name##_CONTINUE): if (GES_LIKELY(is_integer(operand) && compute(running, (operand)->as.integer, &integer))) { \
        running = integer;                                                                                             \
        GO_ON();                                                                                                       \
    }                                                                                                                  \
    goto spill_and_unchain;                                                                                            \
    STEP(name##_END): if (GES_LIKELY(is_integer(operand) && compute(running, (operand)->as.integer, &integer))) {     \
        GIVE_INTEGER(integer);                                                                                         \
    }                                                                                                                  \
    goto spill_and_unchain

// clang-format on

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
