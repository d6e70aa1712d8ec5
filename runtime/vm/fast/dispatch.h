// The vocabulary that the steps of ges_run_fast are written in. It uses that function's variables and labels.
#ifndef GES_VM_FAST_DISPATCH_H
#define GES_VM_FAST_DISPATCH_H

#include "heap/work.h"
#include "vm/fast/step.h"

#if defined(__GNUC__) && !defined(GES_NO_COMPUTED_GOTO) && !defined(__wasm__)
#define COMPUTED_GOTO 1
#pragma GCC diagnostic ignored "-Wpedantic"
#define STEP(name) step_##name
#define GO_TO_STEP() goto * step->code
#else
#define COMPUTED_GOTO 0
#define STEP(name) case GES_STEP_##name
#define GO_TO_STEP() goto dispatch
#endif

#ifdef GES_CHECKED
#define DISPATCH()                        \
    if (vm->kinds_run != NULL) {          \
        vm->kinds_run[step->kind] = true; \
    }                                     \
    GO_TO_STEP()
#else
#define DISPATCH() GO_TO_STEP()
#endif

/// Not a variable, which would take a machine register from those that every step needs.
#define HEAP (vm->env.heap)
#define REGISTER(offset) ((ges_value *)(void *)((char *)registers + (offset)))
#define LEFT REGISTER(step->left)
#define RIGHT REGISTER(step->right)
#define CONSTANT (&step->constant)
#define OP (&step->node->op)

#define OUT REGISTER(step->out)

// Outside a chain its variables hold nothing. Telling the compiler so lets it keep them in machine registers that calls
// overwrite, which on x86-64 are the only ones for reals.
#if GES_HAS_CHAINS && defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__))
#ifdef __x86_64__
#define ANY_REAL "=x"
#else
#define ANY_REAL "=w"
#endif
#define FORGET_INTEGERS() __asm__ volatile("" : "=r"(integers.running), "=r"(integers.held), "=r"(integers.held_before))
#define FORGET_REALS() __asm__ volatile("" : ANY_REAL(reals.running), ANY_REAL(reals.held), ANY_REAL(reals.held_before))
#else
#define FORGET_INTEGERS() (void)0
#define FORGET_REALS() (void)0
#endif

#define RESUME()           \
    do {                   \
        FORGET_INTEGERS(); \
        FORGET_REALS();    \
        DISPATCH();        \
    } while (0)

#define GO_ON()   \
    do {          \
        step++;   \
        RESUME(); \
    } while (0)

/// Ends a step with an owned result.
#define GIVE(value)                                  \
    do {                                             \
        ges_value owned = (value);                   \
        ges_value *target = OUT;                     \
        if (GES_UNLIKELY(ges_is_counted(*target))) { \
            replaced = target->as.object;            \
            target->header = owned.header;           \
            target->as = owned.as;                   \
            goto release_replaced;                   \
        }                                            \
        target->header = owned.header;               \
        target->as = owned.as;                       \
        GO_ON();                                     \
    } while (0)

#define GIVE_COPY(source) GIVE(ges_retain(ges_copy_of(source)))
/// GIVE_COPY for a step that gives objects time after time, if it gives any.
#define GIVE_PART(source)                                                                                        \
    do {                                                                                                         \
        given = ges_copy_of(source);                                                                             \
        if (!ges_is_counted(given)) {                                                                            \
            GIVE(given);                                                                                         \
        }                                                                                                        \
        ((ges_object *)given.as.object)->references++;                                                           \
        ges_value old = ges_copy_of(OUT);                                                                        \
        *OUT = given;                                                                                            \
        if (GES_LIKELY(ges_is_counted(old)) && GES_UNLIKELY(--((ges_object *)old.as.object)->references == 0)) { \
            replaced = old.as.object;                                                                            \
            goto destroy_replaced;                                                                               \
        }                                                                                                        \
        GO_ON();                                                                                                 \
    } while (0)

#define GIVE_INTEGER(integer) GIVE(ges_of_integer((integer), GES_UNIT_NONE))

/// `header` is that of a float with the number's unit.
#define GIVE_NUMBER(value, header) \
    do {                           \
        real = (value);            \
        real_header = (header);    \
        goto give_number;          \
    } while (0)

/// Ends a step that may have latched a failure or overdrawn its work.
#define GO_ON_UNLESS_FAILED()                              \
    do {                                                   \
        if (GES_UNLIKELY(ges_failed_or_overdrawn(HEAP))) { \
            goto failed_or_overdrawn;                      \
        }                                                  \
        GO_ON();                                           \
    } while (0)

#define GIVE_UNLESS_FAILED(value) \
    do {                          \
        vm->step = step;          \
        given = (value);          \
        goto give_unless_failed;  \
    } while (0)

#define GIVE_SPATIAL(header, x, y, z)                                                               \
    do {                                                                                            \
        if (GES_UNLIKELY(!ges_store_spatial(HEAP, REGISTER(step->out), (header), (x), (y), (z)))) { \
            goto failed;                                                                            \
        }                                                                                           \
        GO_ON();                                                                                    \
    } while (0)

/// Only a loop's edge can leave the fuel negative, and it leads to an entry.
#define TAKE_EDGE(outcome)                        \
    do {                                          \
        fuel += step->with.edges[outcome].refund; \
        step = ges_edge_target(step, outcome);    \
        if (GES_UNLIKELY(fuel < 0)) {             \
            goto out_of_fuel;                     \
        }                                         \
    } while (0)

#define JUMP(outcome)       \
    do {                    \
        TAKE_EDGE(outcome); \
        RESUME();           \
    } while (0)

#define CONCLUDE(outcome)                                          \
    do {                                                           \
        if (step->out != GES_NO_OUTPUT) {                          \
            if (GES_UNLIKELY(ges_is_counted(*OUT))) {              \
                goto replace_by_outcome_##outcome;                 \
            }                                                      \
            *OUT = ges_of_boolean((outcome) != step->is_inverted); \
        }                                                          \
        JUMP(outcome);                                             \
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
#define IS_TRUE(value) ((value)->header == GES_FORM_BOOLEAN && (value)->as.integer != 0)

// Operations on integers, as `compute(left, right, &result)`, which is false if there is no such result.
#define EXACT_DIFFERENCE_FROM(first, second, result) ges_subtract_exact((second), (first), (result))
#define QUOTIENT_BY_POSITIVE(dividend, divisor, result) ((divisor) > 0 && ges_div_exact(dividend, divisor, result))
#define MODULO_BY_POSITIVE(dividend, divisor, result) ((divisor) > 0 && ges_mod_exact(dividend, divisor, result))
#define QUOTIENT_BY_CONSTANT(dividend, divisor, result) ges_quotient_by_constant(step, (dividend), (result))
#define MODULO_BY_CONSTANT(dividend, divisor, result) ges_modulo_by_constant(step, (dividend), (result))
#define EXACT_LESSER(first, second, result) (*(result) = GES_LESSER(first, second), true)
#define EXACT_GREATER(first, second, result) (*(result) = GES_GREATER(first, second), true)

// Operations on reals. _FROM and _INTO are for the steps whose left operand is their op's second.
#define SUM(first, second) ((first) + (second))
#define DIFFERENCE(first, second) ((first) - (second))
#define DIFFERENCE_FROM(first, second) ((second) - (first))
#define PRODUCT(first, second) ((first) * (second))
#define RATIO(first, second) ((first) / (second))
#define RATIO_INTO(first, second) ((second) / ((first) + 0.0)) // A running value may be negative zero.

#define PAY_FOR_ROUND()                           \
    if (GES_UNLIKELY(--vm->env.loops_left < 0)) { \
        goto out_of_rounds;                       \
    }

/// Advances one of the two simple iterators, and leaves the loop limit to the general path.
#define ADVANCE()                                                    \
    do {                                                             \
        left = LEFT;                                                 \
        if (left->header == GES_FORM_RANGE_ITERATOR) {               \
            ges_range_iterator *range = left->as.object;             \
            if (GES_UNLIKELY(range->left == 0)) {                    \
                goto exhausted;                                      \
            }                                                        \
            PAY_FOR_ROUND()                                          \
            range->left--;                                           \
            integer = (int64_t)range->next;                          \
            range->next += range->step;                              \
            GIVE_INTEGER(integer);                                   \
        }                                                            \
        if (GES_UNLIKELY(left->header != GES_FORM_ARRAY_ITERATOR)) { \
            goto perform_or_jump;                                    \
        }                                                            \
        ges_array_iterator *array = left->as.object;                 \
        left = array->next.at;                                       \
        if (GES_UNLIKELY(left == array->end.at)) {                   \
            goto exhausted;                                          \
        }                                                            \
        PAY_FOR_ROUND()                                              \
        array->next.at = left + 1;                                   \
        GIVE_PART(left);                                             \
    } while (0)

#endif
