// The vocabulary of generated code. It is not for games, and may change in any release. Each part does what the
// interpreter's step does, to the same guards, so that both leave a plan at the same places.
#ifndef GES_NATIVE_CODE_H
#define GES_NATIVE_CODE_H

#include <ges/native/kernels.h>
#include <ges/native/table.h>

#if (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "GES must be built without any part of fast-math."
#endif
_Static_assert(sizeof 0.5 == sizeof(double), "GES needs constants of double precision");

#if defined(__clang__) && (defined(__x86_64__) || defined(__i386__))
// Clang has no macro for the parts of fast-math.
#pragma float_control(precise, on)
#pragma STDC FP_CONTRACT OFF
#elif defined(__clang__)
#pragma clang fp reassociate(off)
#elif defined(__GNUC__) && defined(__OPTIMIZE__)
// Copying a value through a vector register just after its halves were stored would stall the processor.
#pragma GCC optimize("no-tree-slp-vectorize")
#endif

#ifndef GES_NATIVE_NAME
#define GES_NATIVE_NAME ges_native_program
#ifdef _WIN32
#define GES_EXPORTED __declspec(dllexport)
#elif defined(__GNUC__)
#define GES_EXPORTED __attribute__((visibility("default")))
#endif
#endif
#ifndef GES_EXPORTED
#define GES_EXPORTED
#endif
GES_EXPORTED extern const struct ges_native_code GES_NATIVE_NAME;

#if defined(__GNUC__) || defined(__clang__)
#define GES_UNUSED __attribute__((unused))
#else
#define GES_UNUSED
#endif
#if defined(__GNUC__) && !defined(__clang__)
#define GES_SELDOM __attribute__((cold, unused))
#else
#define GES_SELDOM GES_UNUSED
#endif
// At the nine in ten of a plain hint, code after a dozen guards would count as cold.
#ifdef __has_builtin
#if __has_builtin(__builtin_expect_with_probability)
#define GES_SURELY(condition) __builtin_expect_with_probability(!!(condition), 1, 0.9999)
#endif
#endif
#ifndef GES_SURELY
#define GES_SURELY GES_LIKELY
#endif
#define GES_HARDLY(condition) (!GES_SURELY(!(condition)))

#define GES_PART static GES_UNUSED GES_PART_INLINE
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define GES_PART_INLINE inline __attribute__((always_inline))
#else
#define GES_PART_INLINE inline
#endif

// What slots hold. Each lies in its cells as it does here.
typedef int64_t ges_integer_slot;
typedef double ges_real_slot;
typedef ges_native_cell ges_value_slot;
typedef struct ges_vector_slot {
    double x, y, z;
} ges_vector_slot;
typedef struct ges_counter_slot {
    uint64_t next;
    int64_t left;
} ges_counter_slot;
typedef struct ges_cursor_slot {
    ges_native_item *next, *end;
} ges_cursor_slot;

// The frame of a function.

#define GES_FUNCTION(name)                                                                             \
    static ges_native_stop name(GES_UNUSED ges_native_machine *machine, GES_UNUSED ges_native_cell *c, \
                                GES_UNUSED ges_native_step *steps, int64_t fuel, uint32_t at,          \
                                GES_UNUSED const ges_native_table *table)
/// A function that `pays` for rounds keeps what is left of them at hand.
#define GES_TEMPORARIES(pays)                                                      \
    const bool has_rounds = pays;                                                  \
    GES_UNUSED int64_t rounds = machine->loops_left;                               \
    GES_UNUSED int64_t integer = 0;                                                \
    GES_UNUSED double real = 0, other = 0;                                         \
    GES_UNUSED ges_vector_slot vector = {0, 0, 0};                                 \
    GES_UNUSED ges_native_cell value = {0, 0}, operands[GES_NATIVE_MOST_OPERANDS]; \
    GES_UNUSED ges_native_item *part = NULL;                                       \
    GES_UNUSED ges_native_container *made = NULL;                                  \
    uint32_t outcome = GES_NATIVE_GO_ON
#define GES_LEND_ROUNDS (void)(has_rounds ? machine->loops_left = rounds : 0)
#define GES_SLOT(type, name, cell) GES_UNUSED ges_##type##_slot name = {0}

// As whole words, which compilers know to be no list's length or vector's component.
#define GES_SAVE(type, slot, cell) GES_SAVE_##type(slot, c[cell], c[(cell) + 1])
#define GES_SAVE_integer(slot, low, high) (low).header = (uint64_t)(slot)
#define GES_SAVE_real(slot, low, high) (low).header = ges_binary64_bits(slot)
#define GES_SAVE_value(slot, low, high) GES_COPY(low, slot)
#define GES_SAVE_vector(slot, low, high)                                                  \
    (low).header = ges_binary64_bits((slot).x), (low).bits = ges_binary64_bits((slot).y), \
    (high).header = ges_binary64_bits((slot).z)
#define GES_SAVE_counter(slot, low, high) (low).header = (slot).next, (low).bits = (uint64_t)(slot).left
#define GES_SAVE_cursor(slot, low, high) \
    memcpy(&(low), &(slot).next, sizeof(void *)), memcpy((char *)&(low) + sizeof(void *), &(slot).end, sizeof(void *))

#define GES_LOAD(type, slot, cell) GES_LOAD_##type(slot, c[cell], c[(cell) + 1])
#define GES_LOAD_integer(slot, low, high) (slot) = (int64_t)(low).header
#define GES_LOAD_real(slot, low, high) (slot) = ges_binary64_from_bits((low).header)
#define GES_LOAD_value(slot, low, high) GES_COPY(slot, low)
#define GES_LOAD_vector(slot, low, high)                                                          \
    (slot) = GES_VECTOR(ges_binary64_from_bits((low).header), ges_binary64_from_bits((low).bits), \
                        ges_binary64_from_bits((high).header))
#define GES_LOAD_counter(slot, low, high) (slot).next = (low).header, (slot).left = (int64_t)(low).bits
#define GES_LOAD_cursor(slot, low, high) \
    memcpy(&(slot).next, &(low), sizeof(void *)), memcpy(&(slot).end, (char *)&(low) + sizeof(void *), sizeof(void *))

#define GES_STOP(action, why)       \
    do {                            \
        at = (action);              \
        outcome = GES_NATIVE_##why; \
        goto stop;                  \
    } while (0)

#define GES_GUARD(condition, exit)  \
    if (GES_HARDLY(!(condition))) { \
        goto exit;                  \
    }

// GCC would join the test of an overflow to the next guard's, and keep the flag in a register until then.
#if defined(__GNUC__) && !defined(__clang__)
#define GES_EXACT(condition, exit)  \
    if (GES_HARDLY(!(condition))) { \
        __asm__ volatile("");       \
        goto exit;                  \
    }
#else
#define GES_EXACT GES_GUARD
#endif

#define GES_CALL(call) (GES_LEND_ROUNDS, call, rounds = machine->loops_left)
/// After a call, whether the interpreter must see to a failure or to overdrawn work.
#define GES_IS_TROUBLED (((uint32_t)machine->heap->failure.kind | machine->heap->overdrawn) != 0)

/// Has the runtime run an action's step, and leaves the outcome to its caller.
#define GES_STEP(action, kind) (GES_CALL(outcome = table->steps[kind](machine, &steps[action], c)), outcome)
#define GES_STOP_AFTER(action) \
    do {                       \
        at = (action);         \
        goto stop;             \
    } while (0)
#define GES_PERFORM(action, kind)                  \
    if (GES_HARDLY(GES_STEP(action, kind) != 0)) { \
        GES_STOP_AFTER(action);                    \
    }

#define GES_PAY_FOR_ROUND(action)        \
    if (GES_HARDLY(--rounds < 0)) {      \
        GES_STOP(action, OUT_OF_ROUNDS); \
    }

// Numbers.

#define GES_REAL(bits) ges_binary64_from_bits(UINT64_C(bits))
#define GES_VALUE(header, bits) ((ges_native_cell){(header), (uint64_t)(bits)})

/// Keeps a result from being fused with what follows, which a pragma cannot do under every flag.
GES_PART double ges_rounded(double real) {
#if defined(__GNUC__) && defined(__SSE2_MATH__)
    __asm__("" : "+x"(real));
#elif defined(__GNUC__) && defined(__aarch64__)
    __asm__("" : "+w"(real));
#else
    volatile double stored = real;
    real = stored;
#endif
    return real;
}

/// Of a number that is not negative. C's own would bring a call along, to set errno.
GES_PART double ges_root(double real) {
#if defined(__GNUC__) && defined(__SSE2_MATH__) && !defined(__AVX__)
    __asm__("sqrtsd %0, %0" : "+x"(real));
    return real;
#else
    return sqrt(real);
#endif
}

GES_PART bool ges_bounded(double real) {
    // The exponent and the top of the fraction, since a constant of 64 bits would take up a machine register.
    return (uint32_t)(ges_binary64_bits(real) >> 31) < (uint32_t)(ges_binary64_bits(0x1p53) >> 31);
}

GES_PART bool ges_bounded_integer(int64_t integer) {
    return (uint64_t)integer + (UINT64_C(1) << 53) < UINT64_C(1) << 54;
}

GES_PART bool ges_same_reals(double left, double right) {
    return left == right ||
           (ges_nearly_equal(left, right) && !(ges_binary64_is_int64(left) && ges_binary64_is_int64(right)));
}

GES_PART int64_t ges_floor(double real) {
    return (int64_t)real - (real < (double)(int64_t)real);
}

/// What is left of a number in bounds that is not negative. A remainder is always exact, and so is this sum.
GES_PART double ges_rest_of(double dividend, uint32_t divisor) {
    int64_t whole = (int64_t)dividend;
    return (double)(int64_t)((uint64_t)whole % divisor) + (dividend - (double)whole);
}

// Division by a positive number. Most dividends are not negative and need no correction, and many are short.
#define GES_DIVISION(name, operator)                                               \
    GES_PART int64_t ges_##name##_by_constant(int64_t dividend, int64_t divisor) { \
        int64_t result = 0;                                                        \
        if (GES_SURELY(dividend >= 0)) {                                           \
            return (int64_t)((uint64_t)dividend operator(uint64_t) divisor);       \
        }                                                                          \
        (void)ges_##name##_exact(dividend, divisor, &result);                      \
        return result;                                                             \
    }                                                                              \
    GES_PART int64_t ges_##name##_by_positive(int64_t dividend, int64_t divisor) { \
        int64_t result = 0;                                                        \
        if (GES_SURELY(((uint64_t)dividend | (uint64_t)divisor) <= UINT32_MAX)) {  \
            return (uint32_t)dividend operator(uint32_t) divisor;                  \
        }                                                                          \
        (void)ges_##name##_exact(dividend, divisor, &result);                      \
        return result;                                                             \
    }
GES_DIVISION(div, /)
GES_DIVISION(mod, %)
GES_DIVISION(rem, %)

GES_PART bool ges_finite_vector(ges_vector_slot vector) {
    return vector.x * 0 * vector.y * vector.z >= 0;
}

#define GES_VECTOR(x, y, z) ((ges_vector_slot){(x), (y), (z)})
#define GES_COMBINED(left, operator, right) \
    GES_VECTOR((left).x operator(right).x, (left).y operator(right).y, (left).z operator(right).z)
#define GES_SCALED(left, operator, by)                                                 \
    GES_VECTOR(ges_rounded((left).x operator(by)), ges_rounded((left).y operator(by)), \
               ges_rounded((left).z operator(by)))
#define GES_DOT(left, right) \
    (ges_rounded((left).x * (right).x) + ges_rounded((left).y * (right).y) + ges_rounded((left).z * (right).z))

#include <ges/native/boxed.h>

#endif
