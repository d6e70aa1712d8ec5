// The fast path's form of a routine: threaded steps, with small callees inlined. See docs/architecture.md.
//
// The budget is paid in advance. Entering at some point pays for all the original instructions from there to the
// routine's end; a jump forwards gets back what it skips, and a jump backwards pays for what it repeats. Straight-line
// code therefore never counts, and the exact count is known at every step. When the budget cannot pay, the stepper
// takes over at the head of the loop, where the registers are as the original code would have left them.
#ifndef GES_VM_FAST_STEP_H
#define GES_VM_FAST_STEP_H

#include "base/assert.h"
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
    /// Compilers turn `a * b` into a choice between Cartesian and Multiply. This node is that whole choice, when `a` is
    /// not a list. Its address is the first check's, where the stepper takes over otherwise.
    uint8_t is_product : 1;
    uint32_t cost_after; ///< The original instructions after this one, to the routine's end.
    const ges_site *site;
} ges_node;

/// Whether a node's result flows on to the next step of its chain, and is not stored.
GES_INLINE bool ges_runs_on(const ges_node *node) {
    return node->place == GES_CHAIN_BEGIN || node->place == GES_CHAIN_CONTINUE;
}

/// The traits of steps.def. A step that meets a case it does not cover also runs its node's op.
enum {
    GES_USES_OUT = 1 << 0,
    GES_USES_LEFT = 1 << 1,
    GES_USES_RIGHT = 1 << 2,
    GES_USES_CONSTANT = 1 << 3,
    GES_USES_OP = 1 << 4,    ///< Takes its operands as its node's op names them.
    GES_IS_JUMP = 1 << 5,    ///< Has one edge.
    GES_IS_TEST = 1 << 6,    ///< Has two edges, for false and for true.
    GES_IS_FINAL = 1 << 7,   ///< Never goes on to the next step.
    GES_IS_SURE = 1 << 8,    ///< Cannot fail or fall back, so it needs no node.
    GES_IS_SWAPPED = 1 << 9, ///< Its left operand is its op's second.
    GES_IS_UNARY = GES_USES_OUT | GES_USES_LEFT,
    GES_IS_BINARY = GES_IS_UNARY | GES_USES_RIGHT,
    GES_IS_BINARY_K = GES_IS_UNARY | GES_USES_CONSTANT
};

// The places that a step can take in a chain. In a HELD one, its right operand is the value that was held last.
// clang-format off
#define GES_LINKS_NONE(X, type, name)
#define GES_LINKS_FIRST(X, type, name) X(type, name, BEGIN)
#define GES_LINKS_LAST(X, type, name) X(type, name, END)
#define GES_LINKS_FIRST_OR_LAST(X, type, name) X(type, name, BEGIN) X(type, name, END)
#define GES_LINKS_ANYWHERE(X, type, name) X(type, name, BEGIN) X(type, name, CONTINUE) X(type, name, END)
#define GES_LINKS_LAST_HOLDING(X, type, name) X(type, name, END) X(type, name, HELD_END)
#define GES_LINKS_LATER_HOLDING(X, type, name) X(type, name, CONTINUE) X(type, name, HELD_CONTINUE) GES_LINKS_LAST_HOLDING(X, type, name)
#define GES_LINKS_HOLDING(X, type, name) X(type, name, BEGIN) GES_LINKS_LATER_HOLDING(X, type, name)

// To list every kind, define GES_KIND(name), include steps.def with GES_KINDS_OF_ROW, and add GES_LEARNT_KINDS.
#define GES_LINK(type, name, place) GES_KIND(type##_##name##_##place)
#define GES_KINDS_OF_ROW(name, traits, integers, reals) GES_KIND(name) GES_LINKS_OF_ROW(name, traits, integers, reals)
#if GES_HAS_CHAINS
#define GES_LINKS_OF_ROW(name, traits, integers, reals) GES_LINKS_##integers(GES_LINK, INTEGER, name) GES_LINKS_##reals(GES_LINK, REAL, name)
/// LEARN heads a chain of reals that has not seen its operands' units yet. The others are what it may then choose:
/// _FRACTION is _K for a constant that is not whole, CHANGE adds or subtracts a percentage, and AXIS is a vector's MEMBER.
#define GES_LEARNT_KINDS GES_KIND(LEARN) GES_KIND(REAL_AXIS_BEGIN) GES_LINKS_ANYWHERE(GES_LINK, REAL, CHANGE) \
    GES_LINKS_ANYWHERE(GES_LINK, REAL, ADD_FRACTION) GES_LINKS_ANYWHERE(GES_LINK, REAL, MULTIPLY_FRACTION)
#else
#define GES_LINKS_OF_ROW(name, traits, integers, reals)
#define GES_LEARNT_KINDS
#endif
// clang-format on

/// The rows come first, which keeps the tables by row small. NOP also stands for "no kind", and so fills their gaps.
typedef enum ges_step_kind {
#define GES_KIND(name) GES_STEP_##name,
#define GES_STEP(name, traits, integers, reals) GES_KIND(name)
#include "vm/fast/steps.def"
#define GES_STEP GES_LINKS_OF_ROW
#include "vm/fast/steps.def"
    GES_LEARNT_KINDS GES_STEP_KIND_COUNT
#undef GES_KIND
} ges_step_kind;

_Static_assert(GES_STEP_NOP == 0, "NOP must be the first row of steps.def");

typedef struct ges_edge {
    int32_t distance; ///< In bytes.
    int32_t refund;   ///< The budget that taking it gives back. Negative for a loop.
} ges_edge;

/// An `emit` with more is a SEND step.
#define GES_MOST_EMIT_ARGUMENTS 8

/// A test's `out` if nothing reads the comparison's result.
#define GES_NO_OUTPUT UINT16_MAX

/// One cache line on a 64-bit machine. steps.def says which fields of the unions each kind has.
typedef struct ges_step {
    const void *code; ///< The kind's label, with computed goto.
    uint16_t out;     ///< Registers, as byte offsets.
    uint16_t left;
    union {
        uint16_t right;
        uint16_t index; ///< From 0.
        uint16_t field; ///< Of the external type in `with.external`.
        uint16_t argument_count;
    };
    /// In a chain of reals, the header of a float with the right unit: for what the step begins or ends with, and for
    /// its right operand.
    uint16_t own_header;
    uint16_t right_header;
    uint16_t kind;
    uint8_t plain; ///< The kind that it has outside a chain, which is its row of steps.def.
    union {
        bool is_inverted; ///< The result that a test stores is the opposite of its outcome.
        uint8_t orders;   ///< A comparison's results for less, equal and greater, from bit 0 up.
        uint8_t axis;     ///< What the member's name means for a vector or point. 3 or more if nothing.
        uint8_t form;     ///< To check for, or to make.
        uint8_t unit;
    };
    uint16_t resume; ///< At an entry, its address.
    union {
        ges_value constant; ///< Borrowed from the module.
        struct {
            uint64_t header; ///< Still the constant's own, so that the step can become plain again.
            double value;
        } real; ///< `constant` while in a chain of reals.
        struct {
            uint64_t header; ///< Of maps with the shape that the step last found its member in.
            size_t offset;   ///< Of the member in their values, in bytes.
        } member;
        struct {
            uint64_t header;  ///< What a value's header must be, once it has...
            uint64_t ignored; ///< ...these bits set.
        } pass;
        uint64_t record_header; ///< Of the last record that had the type.
        unsigned truth_table;   ///< The results for two booleans, by `left * 2 + right` from bit 0 up.
        ges_signature *signature;
    };
    union {
        ges_edge edges[2]; ///< By outcome. A plain jump has only the first.
        struct {
            uint64_t multiplier;
            uint32_t shift;
        } reciprocal; ///< Of `constant`.
        struct {
            uint64_t header;
            uint64_t serial;
        } external; ///< Of external values whose member is `field`, or else of maps without the member.
        ges_rounding rounding;
        double addend; ///< The constant, negated for a subtraction.
        ges_real_fn function;
        uint16_t arguments[GES_MOST_EMIT_ARGUMENTS]; ///< Registers, as byte offsets.
    } with;
    const ges_node *node; ///< May be NULL for a kind that GES_IS_SURE.
} ges_step;

/// The traits of a step's row.
unsigned ges_traits_of(const ges_step *step);

GES_INLINE unsigned ges_edge_count(const ges_step *step) {
    return (ges_traits_of(step) & GES_IS_TEST) != 0 ? 2 : (ges_traits_of(step) & GES_IS_JUMP) != 0;
}

GES_INLINE ges_step *ges_edge_target(const ges_step *step, unsigned edge) {
    return (ges_step *)(void *)((char *)step + step->with.edges[edge].distance);
}

/// Finds each op's last uses and, if `fast`, translates the code into steps. False if memory runs out.
bool ges_optimize_module(ges_module *module, bool fast);
/// Sets each step's `code` from its kind.
void ges_thread_steps(ges_step *steps, size_t count);

typedef struct ges_fast_result {
    int64_t budget_left;
    bool ended; ///< The handler has returned or failed. Otherwise it goes on at `vm->step`, or else `vm->address`.
} ges_fast_result;

/// Runs from a step, with `fuel` the budget that is left after paying in advance.
ges_fast_result ges_run_fast(ges_vm *vm, ges_step *step, int64_t fuel);

// What the loop leaves to calls.c.

// These two do the stepper's work for a call or return, if the fast path can go on after it with `budget` left. They
// return where, or else do nothing and return NULL.

const ges_fast_entry *ges_call_fast(ges_vm *vm, const ges_node *call, int64_t budget);
const ges_fast_entry *ges_return_fast(ges_vm *vm, const ges_node *ending, int64_t budget);

/// Lets the stepper take over just before a node, with the frames of the calls that were inlined around it.
void ges_leave_at(ges_vm *vm, const ges_node *node);

// The kinds that make up chains, and how a chain adapts to the values that it meets: chains.c.

/// The kind that does the work of `plain` at a place in a chain, or NOP.
ges_step_kind ges_link_kind(unsigned plain, ges_chain_type type, ges_chain_place place, bool takes_held);
/// Turns the plain steps from a head on into the quickest of `types`, which has a bit for each ges_chain_type.
void ges_start_chain(ges_step *head, unsigned types);
/// Adapts the chain around a step that has met a value it cannot handle, and returns its head, to start over from.
GES_COLD ges_step *ges_adapt_chain(ges_step *step, const ges_value *registers);

#endif
