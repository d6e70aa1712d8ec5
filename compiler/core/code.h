// A routine's code before it has addresses, register numbers and pools.
#ifndef GES_COMPILER_CODE_H
#define GES_COMPILER_CODE_H

#include "core/compilation.h"
#include "program/opcode_table.h"

/// The most instructions, strings, lists or bindings in a program, and the most registers and calls under a handler.
#define GES_FORMAT_LIMIT 65535U

/// The registers that a host with the portable limits has.
#define GES_PORTABLE_REGISTERS 512U

/// Word A of SplitText.
#define GES_SPLIT_ON_WHITESPACE 1

typedef struct ges_ir_step ges_ir_step;

struct ges_register {
    ges_atom *name; ///< Of a parameter or local. Null for a temporary.
    ges_register *next_named;
    ges_register *next; ///< In the allocator's lists.
    uint32_t index;
    uint32_t reads;
    uint32_t writes;
    bool reserved;       ///< It keeps its register for the whole routine.
    bool holds_truth;    ///< It is read by `asm`, and is known to be a boolean or Nothing.
    uint32_t asm_number; ///< Its place among the registers of the `asm` block being lowered, plus one.

    // Its life unless it is reserved, as positions in its routine. Position zero is the prologue, so it stands for
    // none.
    uint32_t start;
    uint32_t end;
};

typedef enum ges_operand_kind {
    GES_OPERAND_NUMBER,
    GES_OPERAND_READ,
    GES_OPERAND_WRITE,
    GES_OPERAND_TEXT,
    GES_OPERAND_LABEL,
    GES_OPERAND_ENTRY
} ges_operand_kind;

/// What goes into one word of an instruction, or one item of the list that the word stands for.
typedef struct ges_operand {
    ges_operand_kind kind;
    uint8_t word;
    union {
        uint64_t number;
        ges_register *reg;
        ges_atom *text;
        ges_ir_step *label;
        const ges_ir_routine *routine;
    };
    struct ges_operand *next;
} ges_operand;

/// An instruction, or a label between instructions.
struct ges_ir_step {
    ges_opcode_id op;
    uint8_t flags; ///< The instruction's unit and flags.
    bool is_label;
    bool mapped;   ///< It has a span.
    bool verbatim; ///< It comes from an `asm` block.
    ges_source_span span;
    ges_operand *operands;
    ges_ir_routine *callee; ///< The routine that it may run.
    uint32_t position;      ///< In its routine. A label has that of the instruction after it.
    ges_ir_step *previous;
    ges_ir_step *next;

    // For labels.
    ges_ir_step *landing;    ///< The instruction after it.
    ges_ir_step *outer_loop; ///< If it starts a loop, the label of the loop around that.
    uint32_t loop_end;       ///< The position of the last jump back to it, or zero.
    uint32_t asm_number;     ///< Its place among the labels of its `asm` block.
};

static inline bool ges_ir_step_has_trait(const ges_ir_step *step, unsigned trait) {
    return !step->is_label && (ges_opcode_info_of(step->op)->traits & trait) != 0;
}

/// The operand that holds where a step may jump to, or null.
static inline ges_operand *ges_ir_step_target(const ges_ir_step *step) {
    ges_operand *operand = step->operands;
    while (operand != NULL && operand->kind != GES_OPERAND_LABEL) {
        operand = operand->next;
    }
    return operand;
}

/// Reports that there are more of `what` than GES_FORMAT_LIMIT.
static inline void ges_complain_of_size(ges_compilation *c, ges_source_span span, const char *what) {
    ges_complain(c, GES_CODE_COMPILE_NUMERIC_LIMIT_EXCEEDED, span,
                 "Expected at most %u %s, as many as a program can hold, but found more.", GES_FORMAT_LIMIT, what);
}

/// The routines in the order in which they are lowered, which is also that of the debug symbols.
static inline ges_routine_kind ges_lowering_order(int turn) {
    return (ges_routine_kind)((turn + 1) % GES_ROUTINE_KIND_COUNT);
}

#endif
