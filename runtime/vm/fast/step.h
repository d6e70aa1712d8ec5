// The fast path's form of a routine: threaded steps, with small callees inlined. See docs/architecture.md.
//
// The budget is paid in advance. Entering at some point pays for all the original instructions from there to the
// routine's end; a jump forwards gets back what it skips, and a jump backwards pays for what it repeats. Straight-line
// code therefore never counts, and the exact count is known at every step. When the budget cannot pay, the stepper
// takes over at the head of the loop, where the registers are as the original code would have left them.
#ifndef GES_VM_FAST_STEP_H
#define GES_VM_FAST_STEP_H

#include "vm/handler.h"
#include "vm/module.h"

/// A call that was inlined.
typedef struct ges_site {
    uint32_t call_address;
    uint32_t base;             ///< The callee's first register, relative to the outermost routine's.
    const uint16_t *arguments; ///< The registers that the callee's arguments are read from.
    uint32_t argument_count;
    const struct ges_site *caller;
} ges_site;

/// Compilers turn `a * b` into a choice between Cartesian and Multiply. A node of this cost is that whole choice, when
/// `a` is not a list. Its address is the first check's, where the stepper takes over otherwise.
#define GES_CHOSEN_PRODUCT_COST 3

/// An op with its registers relative to the outermost routine, and where it came from.
typedef struct ges_node {
    ges_op op;
    uint16_t address;
    uint16_t cost;       ///< The original instructions that it stands for.
    uint32_t cost_after; ///< The original instructions after this one, to the routine's end.
    const ges_site *site;
} ges_node;

// A chain of arithmetic passes its running value in a machine register: the step that BEGINs it reads its left operand
// from the frame, those that CONTINUE it touch neither, and the one that ENDs it stores. A chain of integers that meets
// anything else becomes a chain of reals, and one of those that meets anything but a plain number of moderate size
// turns into plain steps. Neither turns back.
typedef enum ges_chain_type {
    GES_CHAIN_OF_INTEGERS,
    GES_CHAIN_OF_REALS
} ges_chain_type;

typedef enum ges_chain_place {
    GES_CHAIN_OUTSIDE,
    GES_CHAIN_BEGIN,
    GES_CHAIN_CONTINUE,
    GES_CHAIN_END
} ges_chain_place;

#define GES_CHAINED_STEPS(X, name) X(name##_BEGIN) X(name##_CONTINUE) X(name##_END)
#define GES_INTEGER_STEPS(X, name) X(name) GES_CHAINED_STEPS(X, name)
#define GES_REAL_STEPS(X, name) X(name) GES_CHAINED_STEPS(X, name##_REAL)
#define GES_NUMBER_STEPS(X, name) GES_INTEGER_STEPS(X, name) GES_CHAINED_STEPS(X, name##_REAL)

// A test decides a comparison and the jumps that hang on it in one step, or else does nothing and falls through to the
// steps that do the same one by one. It can end a chain.
#define GES_TEST_STEPS(X, name) X(name) X(name##_END)
#define GES_ORDER_STEPS(X, name) GES_TEST_STEPS(X, name) X(name##_REAL_END)

// A name that ends in _K has its right operand in `constant`. _FROM and _INTO have their op's operands exchanged.
// clang-format off
#define GES_STEPS(X)                                                                                                   \
    X(NOP) X(PERFORM) X(PERFORM_OR_JUMP) X(OPERATE) X(EXIT) X(CALL) X(RETURN)                                          \
    X(LOAD) X(LOAD_COUNTED) X(COPY) X(MOVE) X(PASS) X(PASS_CUSTOM)                                                     \
    X(JUMP) X(JUMP_TO_NEXT) X(JUMP_IF_NOTHING) X(ITERATE) X(NEXT) X(TEST_TRUTH) X(TEST_LOGIC)                          \
    GES_ORDER_STEPS(X, TEST_LESS) GES_ORDER_STEPS(X, TEST_GREATER) GES_TEST_STEPS(X, TEST_EQUAL)                       \
    GES_ORDER_STEPS(X, TEST_LESS_K) GES_ORDER_STEPS(X, TEST_GREATER_K) GES_TEST_STEPS(X, TEST_EQUAL_K)                 \
    X(COMPARE) X(COMPARE_K) X(LOGIC)                                                                                   \
    GES_NUMBER_STEPS(X, ADD) GES_NUMBER_STEPS(X, ADD_K) GES_NUMBER_STEPS(X, SUBTRACT)                                  \
    GES_NUMBER_STEPS(X, SUBTRACT_K) GES_NUMBER_STEPS(X, MULTIPLY) GES_NUMBER_STEPS(X, MULTIPLY_K)                      \
    GES_INTEGER_STEPS(X, MODULO_K) GES_INTEGER_STEPS(X, QUOTIENT_K)                                                    \
    GES_NUMBER_STEPS(X, SUBTRACT_FROM) GES_NUMBER_STEPS(X, SUBTRACT_FROM_K)                                            \
    GES_REAL_STEPS(X, DIVIDE) GES_REAL_STEPS(X, DIVIDE_K)                                                              \
    GES_REAL_STEPS(X, DIVIDE_INTO) GES_REAL_STEPS(X, DIVIDE_INTO_K)                                                    \
    X(MEMBER) X(MEMBER_BEGIN) X(MEMBER_REAL_BEGIN)                                                                     \
    X(MODULO) X(QUOTIENT) X(POWER) X(MINIMUM) X(MAXIMUM) X(CLAMP) X(NEGATE) X(FLOOR) X(DOT)                            \
    X(CHECK) X(DEFAULT) X(INDEX) X(PROPERTY) X(COUNT) X(LIST_ADD) X(MAKE_MAP) X(MAKE_SPATIAL) X(EXTENSION) X(EMIT) X(SEND)
// clang-format on

typedef enum ges_step_kind {
#define GES_STEP_KIND(name) GES_STEP_##name,
    GES_STEPS(GES_STEP_KIND)
#undef GES_STEP_KIND
} ges_step_kind;

typedef struct ges_edge {
    int32_t distance; ///< In bytes.
    int32_t refund;   ///< Negative for a loop.
} ges_edge;

/// An `emit` with more is a SEND step.
#define GES_MOST_EMIT_ARGUMENTS 4

/// A test's `out` if nothing reads the comparison's result.
#define GES_NO_OUTPUT UINT32_MAX

typedef struct ges_step {
    const void *code; ///< The kind's label, with computed goto.
    uint32_t out;     ///< Registers, as byte offsets.
    uint32_t left;
    uint32_t right;
    uint8_t kind;
    /// For a test, 1 if the result to store is the opposite of its outcome. For COMPARE, the results for less, equal
    /// and greater from bit 0 up. For LOGIC, and shifted up by one for TEST_LOGIC, the results by `left * 2 + right`.
    /// For MEMBER, the axis of that name. For CHECK and MAKE_SPATIAL, a form. For NEGATE, 0 if it is Abs.
    uint8_t detail;
    uint16_t resume; ///< At the head of a loop, its address.
    ges_value constant;
    union {
        ges_edge edges[2]; ///< By outcome. A plain jump has only the first.
        struct {
            uint64_t multiplier;
            uint32_t shift;
        } reciprocal; ///< Of `constant`.
        struct {
            uint64_t header;
            uint64_t serial;
        } external; ///< The type whose field is `right`, or else the header of maps without the member.
        ges_operation operation;
        uint32_t
            arguments[GES_MOST_EMIT_ARGUMENTS]; ///< Registers. `right` counts them and `constant` is the signature.
    } with;
    const ges_node *node;
} ges_step;

/// Sets each step's `code` from its kind.
void ges_thread_steps(ges_step *steps, size_t count);

#endif
