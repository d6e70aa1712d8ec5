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
#define CELL(offset) ((ges_value *)(void *)((char *)cells + (offset)))
#define SLOT(operand) ((ges_slot *)(void *)((char *)cells + step->operand))
#define LEFT CELL(step->left)
#define RIGHT CELL(step->right)
#define OUT CELL(step->out)
#define CONSTANT (&step->constant)
#define OP (step->op)
#define ACTION ges_action_of(vm->handler->module, step)

// Most steps leave nothing in `integer` and `real`. Telling the compiler so lets it keep them in machine registers that
// calls overwrite, which on x86-64 are the only ones for reals.
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__))
#ifdef __x86_64__
// Left to choose, GCC may take another register here than elsewhere, and copy it in every step.
#define FORGET_INTEGER() __asm__ volatile("" : "=S"(integer))
#define FORGET_REAL(name) __asm__ volatile("" : "=x"(name))
#else
#define FORGET_INTEGER() __asm__ volatile("" : "=r"(integer))
#define FORGET_REAL(name) __asm__ volatile("" : "=w"(name))
#endif
#else
#define FORGET_INTEGER() (void)0
#define FORGET_REAL(name) (void)0
#endif
// Without this, compilers work out a step's pointers to its operands for its rarer cases, ahead of the common one.
#ifdef __GNUC__
#define FORGET_OPERANDS() __asm__("" : "+r"(step))
#else
#define FORGET_OPERANDS() (void)0
#endif
#define FORGET_YZ()      \
    FORGET_REAL(real_y); \
    FORGET_REAL(real_z)
#define KEEP_ONLY_integer() \
    FORGET_REAL(real);      \
    FORGET_YZ()
#define KEEP_ONLY_real() \
    FORGET_INTEGER();    \
    FORGET_YZ()

#define RESUME()             \
    do {                     \
        FORGET_INTEGER();    \
        KEEP_ONLY_integer(); \
        DISPATCH();          \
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

/// Ends a step that has changed its left operand in place.
#define GIVE_CHANGED()                               \
    do {                                             \
        if (GES_UNLIKELY(step->out != step->left)) { \
            goto move;                               \
        }                                            \
        GO_ON();                                     \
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

#define GIVE_SPATIAL(header, x, y, z) \
    do {                              \
        real_header = (header);       \
        real = (x);                   \
        real_y = (y);                 \
        real_z = (z);                 \
        goto give_spatial;            \
    } while (0)

#define GUARD(condition)              \
    if (GES_UNLIKELY(!(condition))) { \
        goto leave;                   \
    }

/// Ends a step with the result that is in `integer` or in `real`.
#define GIVE_UNBOXED(type)      \
    do {                        \
        SLOT(out)->type = type; \
        step++;                 \
        KEEP_ONLY_##type();     \
        DISPATCH();             \
    } while (0)

#define TAKE_VECTOR(xyz) (real = (xyz)[0], real_y = (xyz)[1], real_z = (xyz)[2])

/// Ends a step with the vector that is in `real`, `real_y` and `real_z`.
#define GIVE_VECTOR()                    \
    do {                                 \
        double *target = SLOT(out)->xyz; \
        target[0] = real;                \
        target[1] = real_y;              \
        target[2] = real_z;              \
        step++;                          \
        FORGET_INTEGER();                \
        DISPATCH();                      \
    } while (0)

// These end a step with a boxed value, borrowed or unboxed into its slot.
#define LEND_VALUE(source)          \
    do {                            \
        *OUT = ges_copy_of(source); \
        GO_ON();                    \
    } while (0)
#define LEND_INTEGER(source)                    \
    GUARD((source)->header == GES_FORM_INTEGER) \
    integer = (source)->as.integer;             \
    GIVE_UNBOXED(integer)
#define LEND_REAL(source)                               \
    if (GES_LIKELY((source)->header == step->header)) { \
        real = (source)->as.real;                       \
        GIVE_UNBOXED(real);                             \
    }                                                   \
    left = (source);                                    \
    goto lend_other_real
#define LEND_VECTOR(source)                           \
    left = (source);                                  \
    if (GES_UNLIKELY(left->header != step->header)) { \
        goto lend_other_vector;                       \
    }                                                 \
    TAKE_VECTOR(ges_xyz_of(*left));                   \
    GIVE_VECTOR()

/// Only a loop's edge can leave the fuel negative, and it leads to an entry.
#define FOLLOW(refund, target)        \
    do {                              \
        fuel += (refund);             \
        step = (target);              \
        if (GES_UNLIKELY(fuel < 0)) { \
            goto out_of_fuel;         \
        }                             \
    } while (0)

#define TAKE_EDGE(edge) \
    FOLLOW(step->with.edges[edge].refund, (ges_step *)(void *)((char *)step + step->with.edges[edge].distance))
#define TAKE_PLANNED_EDGE(edge) \
    FOLLOW(ACTION->edges[edge].refund, vm->handler->module->steps + ACTION->edges[edge].target)

#define JUMP(edge)       \
    do {                 \
        TAKE_EDGE(edge); \
        RESUME();        \
    } while (0)

/// Ends a test. Each outcome has its own dispatch, for the processor to predict on its own.
#define DECIDE(condition) \
    do {                  \
        if (condition) {  \
            JUMP(1);      \
        }                 \
        JUMP(0);          \
    } while (0)

#define IS_INTEGER(value) ((value)->header == GES_FORM_INTEGER)

#define PAY_FOR_ROUND()                           \
    if (GES_UNLIKELY(--vm->env.loops_left < 0)) { \
        goto out_of_rounds;                       \
    }

#endif
