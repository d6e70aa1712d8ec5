// The passes that take one routine from ops to steps. optimize.c runs them in the order in which they are declared
// here.
//
// They work on one array of drafts. Only expansion adds drafts. The later passes turn those that they remove into
// no-ops which keep their cost, so jumps and the count of original instructions need no repair.
#ifndef GES_VM_FAST_TRANSLATOR_H
#define GES_VM_FAST_TRANSLATOR_H

#include "vm/fast/step.h"

/// A routine with more registers is left to the stepper, which keeps the analysis linear.
enum {
    GES_MOST_TRANSLATED_REGISTERS = 1024
};

/// A node, and what is known of it only while translating.
typedef struct ges_draft {
    ges_node node;
    bool starts_block;
    bool is_entry; ///< The stepper may hand over here, and take over here if it is the head of a loop.
    bool is_join;  ///< A move that the arms of a choice can do for it.
    int8_t folded; ///< Which of `reads` is `constant` instead, or -1.
    uint8_t types; ///< At the head of a chain, a bit for each ges_chain_type that all its steps have.
    bool swapped;  ///< The step's left operand is the op's second.
    uint32_t step; ///< The first step at or after this node.
    ges_value constant;
} ges_draft;

/// What is known of a routine as a callee.
typedef struct ges_callee {
    bool is_analysed;      ///< If not, it is too large and stays with the stepper.
    bool examined;         ///< `inlined_size` is known.
    bool needed;           ///< Some call to it is not inlined.
    uint32_t inlined_size; ///< 0 if it cannot be inlined.
} ges_callee;

typedef struct ges_translator {
    ges_module *module;
    ges_callee *callees;       ///< One for each routine.
    const ges_routine **queue; ///< The routines that need steps of their own.
    size_t queued;
    size_t inlining_allowed; ///< The nodes that inlining may still add to the module.

    // The rest is about the current routine, and lies in `scratch`.
    ges_arena scratch;
    const ges_routine *routine;
    ges_draft *drafts;
    size_t count;
    size_t capacity;
    size_t words;   ///< In each set of registers.
    uint64_t *live; ///< For each node, the registers whose values it or a later one may read.
} ges_translator;

/// Asks for a routine to be translated, since some call to it is not inlined.
void ges_need_routine(ges_translator *translator, const ges_routine *routine);
/// Copies the routine's ops into `drafts`, with callees inlined if asked. False if memory runs out.
bool ges_expand(ges_translator *translator, bool inline_calls);
/// Fills `live` and each op's `takes_first`. False if memory runs out or the loops are too tangled to be worth it.
bool ges_find_liveness(ges_translator *translator);
/// Replaces reads of copies and constants within each block.
void ges_propagate(ges_translator *translator);
/// Turns what liveness shows to be needless into no-ops.
void ges_prune(ges_translator *translator);
/// Does the same for the moves in which choices end.
void ges_absorb_joining_moves(ges_translator *translator);
/// Gives the nodes of formulas their places in chains.
void ges_form_chains(ges_translator *translator);
/// Makes the steps and the module's entries for them. False if memory runs out.
bool ges_select_steps(ges_translator *translator);

// Checked builds run these between the passes.
#ifdef GES_CHECKED
void ges_verify_drafts(const ges_translator *translator);
void ges_verify_steps(const ges_translator *translator, const ges_step *steps, size_t count);
#else
#define ges_verify_drafts(translator) (void)0
#define ges_verify_steps(translator, steps, count) (void)0
#endif

// Which step does an op's work fastest: kinds.c.

GES_INLINE uint16_t ges_offset_of(uint16_t reg) {
    return (uint16_t)(reg * sizeof(ges_value));
}

/// The kind of an op's step, or of a comparison's test, if that may be part of a formula or steps.def lists it.
/// Otherwise NOP.
ges_step_kind ges_formula_kind(const ges_draft *draft);
/// A step with the draft's registers and folded constant, and no kind yet.
ges_step ges_step_with_operands(const ges_draft *draft);
/// The step for an op that does not jump.
ges_step ges_plain_step(const ges_draft *draft);
/// The test for a comparison or logic op, without its edges. False if there is none.
bool ges_test_step(const ges_draft *draft, ges_step *step);

/// A boolean that a register is known to hold at the start of an edge.
typedef struct ges_assumption {
    uint16_t reg;
    bool value;
    bool stored; ///< If not, the edge says whether the step must store it.
} ges_assumption;

/// Where an edge leads once the jumps and logic that are certain along it have been followed.
typedef struct ges_landing {
    size_t node;
    int32_t refund;
    bool needs_store;
    bool decided; ///< It passed a conditional jump.
} ges_landing;

/// Follows the edge from node `from` to node `to`.
ges_landing ges_follow_edge(const ges_translator *translator, size_t from, size_t to, const ges_assumption *assumptions,
                            unsigned count);

/// Makes a test for a node, with its edges. False if neither outcome decides a jump, so that it would gain nothing.
bool ges_plan_test(const ges_translator *translator, size_t index, ges_step *step);
/// If a node jumps on a flag to an addition onto a total, as every round of a sum but the first does, that addition.
/// Otherwise 0.
size_t ges_find_accumulation(const ges_translator *translator, size_t index);

/// The results of And, Or, Xor or Implies for two booleans, by `left * 2 + right` from bit 0 up. 0 for other ops.
unsigned ges_logic_table(const ges_op *op);

GES_INLINE bool ges_is_live_before(const ges_translator *translator, size_t node, unsigned reg) {
    return node < translator->count && (translator->live[node * translator->words + reg / 64] >> (reg % 64) & 1) != 0;
}

GES_FAST_INLINE bool ges_is_live_after(const ges_translator *translator, size_t node, unsigned reg) {
    const ges_op *op = &translator->drafts[node].node.op;
    return (ges_op_falls_through(op) && ges_is_live_before(translator, node + 1, reg)) ||
           (ges_op_may_jump(op) && ges_is_live_before(translator, node + (size_t)op->jump, reg));
}

/// Whether a register's value is dead once a node has read it.
GES_INLINE bool ges_is_last_use(const ges_translator *translator, size_t node, unsigned reg) {
    const ges_op *op = &translator->drafts[node].node.op;
    return (op->writes && op->out == reg) || !ges_is_live_after(translator, node, reg);
}

/// The next node in the same block that does something, or 0 if there is none.
GES_INLINE size_t ges_next_in_block(const ges_translator *translator, size_t node) {
    while (++node < translator->count && !translator->drafts[node].starts_block) {
        if (translator->drafts[node].node.op.action != GES_ACTION_NOP) {
            return node;
        }
    }
    return 0;
}

/// Whether the stepper may take over just before a node. It then needs every register as the original code left it.
GES_INLINE bool ges_may_leave_at(const ges_node *node) {
    return (ges_op_may_change_frame(&node->op) && node->op.action != GES_ACTION_RETURN) || node->is_product;
}

GES_INLINE bool ges_is_operation(const ges_op *op, uint8_t opcode) {
    return op->action == GES_ACTION_OPERATE && op->instruction.opcode == opcode;
}

GES_INLINE bool ges_is_comparison(const ges_op *op) {
    return op->action == GES_ACTION_OPERATE && ges_family_of(op->instruction.opcode) == GES_FAMILY_COMPARISON;
}

/// Whether a binary op has a step that takes its operands in the other order.
static inline bool ges_may_swap(const ges_op *op) {
    return ges_is_comparison(op) || ges_is_operation(op, GES_OP_ADD) || ges_is_operation(op, GES_OP_SUBTRACT) ||
           ges_is_operation(op, GES_OP_MULTIPLY) || ges_is_operation(op, GES_OP_DIVIDE) ||
           ges_is_operation(op, GES_OP_MIN) || ges_is_operation(op, GES_OP_MAX);
}

#endif
