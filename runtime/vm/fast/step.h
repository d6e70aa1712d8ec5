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
#include "vm/scalar/families.h"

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

// A build for size does without chains, which take 15 KiB.
#ifdef GES_NO_CHAINS
#define GES_HAS_CHAINS 0
#else
#define GES_HAS_CHAINS 1
#endif

// A chain is a formula whose intermediate values stay in machine registers. A step that BEGINs reads its left operand
// from the frame, and holds the value that was running for a later step. The steps that CONTINUE store nothing, and the
// one that ENDs stores the only result. A chain that meets a value it cannot handle has therefore changed nothing, and
// starts over in a more general form: one of integers as one of reals, and that as plain steps. None turns back.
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

enum {
    GES_MOST_HELD = 2,
    GES_LONGEST_CHAIN = 32 ///< Bounds the work of starting over, which no limit counts.
};

/// An op with its registers relative to the outermost routine, and where it came from.
typedef struct ges_node {
    ges_op op;
    uint16_t address;
    uint8_t cost;           ///< The original instructions that it stands for.
    uint8_t place : 2;      ///< A ges_chain_place.
    uint8_t is_head : 1;    ///< The first of its chain.
    uint8_t takes_held : 1; ///< Its step's right operand is the value that was held last.
    uint32_t cost_after;    ///< The original instructions after this one, to the routine's end.
    const ges_site *site;
} ges_node;

// A name that ends in _K has its right operand in `constant`. _FROM and _INTO have their op's operands exchanged.
// A test decides a comparison and the jumps that hang on it in one step, or else does nothing and falls through to the
// steps that do the same one by one. ACCUMULATE likewise stands for a jump and the addition that it leads to.
// clang-format off
#define GES_PLAIN_STEPS(X)                                                                                             \
    X(NOP) X(PERFORM) X(PERFORM_OR_JUMP) X(OPERATE) X(OPERATE_ON_MANY) X(EXIT) X(CALL) X(RETURN)                       \
    X(LOAD) X(LOAD_COUNTED) X(COPY) X(MOVE) X(PASS) X(PASS_CUSTOM) X(CAST_UNIT)                                        \
    X(JUMP) X(JUMP_TO_NEXT) X(JUMP_IF_NOTHING) X(ITERATE) X(NEXT) X(TEST_TRUTH) X(TEST_LOGIC)                          \
    X(COMPARE) X(COMPARE_K) X(LOGIC) X(REMAINDER) X(CLAMP) X(DOT) X(CHECK) X(DEFAULT) X(COUNT) X(CONTAINS) X(LIST_ADD) \
    X(MAKE_LIST) X(MAKE_MAP) X(MAKE_SPATIAL) X(MAKE_RANGE) X(EXTENSION) X(EMIT) X(SEND)                                \
    /* The rest have forms for chains. */                                                                              \
    X(ADD) X(ADD_K) X(SUBTRACT) X(SUBTRACT_K) X(SUBTRACT_FROM) X(SUBTRACT_FROM_K) X(MULTIPLY) X(MULTIPLY_K)            \
    X(DIVIDE) X(DIVIDE_K) X(DIVIDE_INTO) X(DIVIDE_INTO_K) X(MODULO) X(MODULO_K) X(QUOTIENT) X(QUOTIENT_K)              \
    X(MINIMUM) X(MINIMUM_K) X(MAXIMUM) X(MAXIMUM_K) X(NEGATE) X(ABSOLUTE) X(ROUND) X(SQUARE) X(ROOT) X(FUNCTION)       \
    X(MEMBER) X(INDEX) X(PROPERTY) X(ACCUMULATE)                                                                       \
    X(TEST_LESS) X(TEST_LESS_K) X(TEST_GREATER) X(TEST_GREATER_K) X(TEST_EQUAL) X(TEST_EQUAL_K)

#define GES_LINKS(X, name) X(name##_BEGIN) X(name##_CONTINUE) X(name##_END)
#define GES_HELD_LINKS(X, name) X(name##_HELD_CONTINUE) X(name##_HELD_END)

#define GES_SHARED_LINKS(X, type)                                                                                      \
    GES_LINKS(X, type##_ADD) GES_LINKS(X, type##_ADD_K) GES_HELD_LINKS(X, type##_ADD)                                  \
    GES_LINKS(X, type##_SUBTRACT) GES_LINKS(X, type##_SUBTRACT_K)                                                      \
    GES_LINKS(X, type##_SUBTRACT_FROM) GES_LINKS(X, type##_SUBTRACT_FROM_K) GES_HELD_LINKS(X, type##_SUBTRACT_FROM)    \
    GES_LINKS(X, type##_MULTIPLY) GES_LINKS(X, type##_MULTIPLY_K) GES_HELD_LINKS(X, type##_MULTIPLY)                   \
    GES_LINKS(X, type##_MINIMUM) GES_LINKS(X, type##_MINIMUM_K)                                                        \
    GES_LINKS(X, type##_MAXIMUM) GES_LINKS(X, type##_MAXIMUM_K)                                                        \
    GES_LINKS(X, type##_NEGATE) GES_LINKS(X, type##_ABSOLUTE) GES_LINKS(X, type##_SQUARE)                              \
    X(type##_MEMBER_BEGIN) X(type##_INDEX_BEGIN) X(type##_PROPERTY_BEGIN) X(type##_ACCUMULATE_END)                     \
    X(type##_TEST_LESS_END) X(type##_TEST_LESS_K_END) X(type##_TEST_LESS_HELD_END)                                     \
    X(type##_TEST_GREATER_END) X(type##_TEST_GREATER_K_END) X(type##_TEST_GREATER_HELD_END)

#define GES_INTEGER_LINKS(X)                                                                                           \
    GES_SHARED_LINKS(X, INTEGER)                                                                                       \
    GES_LINKS(X, INTEGER_MODULO) GES_LINKS(X, INTEGER_MODULO_K)                                                        \
    GES_LINKS(X, INTEGER_QUOTIENT) GES_LINKS(X, INTEGER_QUOTIENT_K) X(INTEGER_PROPERTY_END)                            \
    X(INTEGER_TEST_EQUAL_END) X(INTEGER_TEST_EQUAL_K_END) X(INTEGER_TEST_EQUAL_HELD_END)

// _FRACTION is _K for a constant that is not whole, and _CHANGE adds or subtracts a percentage.
#define GES_REAL_LINKS(X)                                                                                              \
    GES_SHARED_LINKS(X, REAL)                                                                                          \
    GES_LINKS(X, REAL_ADD_FRACTION) GES_LINKS(X, REAL_MULTIPLY_FRACTION) GES_LINKS(X, REAL_CHANGE)                     \
    GES_LINKS(X, REAL_DIVIDE) GES_LINKS(X, REAL_DIVIDE_K)                                                              \
    GES_LINKS(X, REAL_DIVIDE_INTO) GES_LINKS(X, REAL_DIVIDE_INTO_K) GES_HELD_LINKS(X, REAL_DIVIDE_INTO)                \
    GES_LINKS(X, REAL_ROUND) GES_LINKS(X, REAL_ROOT) GES_LINKS(X, REAL_FUNCTION) X(REAL_AXIS_BEGIN)

#if GES_HAS_CHAINS
/// LEARN heads a chain of reals that has not seen its operands' units yet.
#define GES_STEPS(X) GES_PLAIN_STEPS(X) X(LEARN) GES_INTEGER_LINKS(X) GES_REAL_LINKS(X)
#else
#define GES_STEPS(X) GES_PLAIN_STEPS(X)
#endif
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
#define GES_MOST_EMIT_ARGUMENTS 8

/// A test's `out` if nothing reads the comparison's result.
#define GES_NO_OUTPUT UINT16_MAX

typedef struct ges_step {
    const void *code; ///< The kind's label, with computed goto.
    uint16_t out;     ///< Registers, as byte offsets.
    uint16_t left;
    uint16_t right;
    /// In a chain of reals, the header of a float with the right unit: for what the step begins or ends with, and for
    /// its right operand.
    uint16_t own_header;
    uint16_t right_header;
    uint16_t kind;
    uint8_t plain; ///< In a chain, the kind that it has outside one.
    /// For a test, 1 if the result to store is the opposite of its outcome. For COMPARE, the results for less, equal
    /// and greater from bit 0 up. For LOGIC, and shifted up by one for TEST_LOGIC, the results by `left * 2 + right`.
    /// For MEMBER, the axis of that name. For CHECK and MAKE_SPATIAL, a form. For CAST_UNIT, the unit.
    uint8_t detail;
    uint16_t resume;    ///< At the head of a loop, its address.
    ges_value constant; ///< In a chain of reals, a number's payload is a real whatever its header.
    union {
        ges_edge edges[2]; ///< By outcome. A plain jump has only the first.
        struct {
            uint64_t multiplier;
            uint32_t shift;
        } reciprocal; ///< Of `constant`.
        struct {
            uint64_t header;
            uint64_t serial;
        } external; ///< Of external values whose field is `right`, or else of maps without the member.
        struct {
            double up_above; ///< What truncation may leave over, either way, before the result moves.
            double down_below;
        } rounding;
        double addend; ///< The constant, negated for a subtraction.
        ges_real_fn function;
        /// Registers. `right` counts them and `constant` is the signature.
        uint16_t arguments[GES_MOST_EMIT_ARGUMENTS];
    } with;
    const ges_node *node;
} ges_step;

/// Sets each step's `code` from its kind.
void ges_thread_steps(ges_step *steps, size_t count);

#endif
