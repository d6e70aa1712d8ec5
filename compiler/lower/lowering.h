// What the files that turn the tree into steps share. The shapes of the code follow the reference compiler, so that
// both give the same program. Once the compilation has failed all of this does nothing, and nothing returns null.
#ifndef GES_COMPILER_LOWERING_H
#define GES_COMPILER_LOWERING_H

#include "lower/lower.h"
#include "syntax/tree.h"

typedef struct ges_lowering {
    ges_compilation *c;
    ges_ir_routine *routine;
    const ges_ast *origin; ///< What the next steps are attributed to.
    bool has_asm;
    bool in_asm;
    uint32_t step_count; ///< In the whole program.

    ges_ir_step *last;
    ges_operand **next_operand;
    int word;  ///< The last word of `last` that has its operand.
    bool list; ///< That word is taking the items of a list.
    ges_register **next_named;

    ges_ir_step spare_step;
    ges_register spare_register;
} ges_lowering;

// Steps (builder.c). After ges_emit, each ges_put_* fills the next word that the opcode uses.

ges_register *ges_temporary(ges_lowering *l);
/// Gives a binder the routine's next register.
ges_register *ges_named_register(ges_lowering *l, ges_ast *binder, ges_atom *name);
ges_ir_step *ges_new_label(ges_lowering *l);
void ges_place(ges_lowering *l, ges_ir_step *label);
ges_ir_step *ges_emit(ges_lowering *l, ges_opcode_id op);
void ges_put_number(ges_lowering *l, uint64_t number);
void ges_put_read(ges_lowering *l, ges_register *reg);
void ges_put_write(ges_lowering *l, ges_register *reg);
void ges_put_text(ges_lowering *l, ges_atom *text);
void ges_put_label(ges_lowering *l, ges_ir_step *label);
void ges_put_entry(ges_lowering *l, const ges_ir_routine *routine);
/// Makes the next word a list of whatever is put until ges_end_list.
void ges_begin_list(ges_lowering *l);
void ges_end_list(ges_lowering *l);
/// A list of the `storage` of each child.
void ges_put_values(ges_lowering *l, const ges_ast *parent);
/// A list of the labels of the nodes from `first` up to `end`, after `name` unless that is null.
void ges_put_labels(ges_lowering *l, ges_atom *name, const ges_ast *first, const ges_ast *end);
/// A count for a signed 16-bit word. Reports one that does not fit.
void ges_put_count(ges_lowering *l, int64_t count);
/// The id of the import with this name and the labels of the children of `use`.
void ges_put_import(ges_lowering *l, ges_import_kind kind, ges_atom *name, const ges_ast *use);

/// Starts an instruction that writes `result` and reads `x` and `y`, any of which may be null.
ges_ir_step *ges_emit_with(ges_lowering *l, ges_opcode_id op, ges_register *result, ges_register *x, ges_register *y);
/// The same into a new temporary.
ges_register *ges_compute(ges_lowering *l, ges_opcode_id op, ges_register *x, ges_register *y);
void ges_jump(ges_lowering *l, ges_ir_step *label);
void ges_jump_if(ges_lowering *l, ges_opcode_id op, ges_register *condition, ges_ir_step *label);
/// Jumps, by JumpIfTrue or JumpIfFalse, on whether a value is of a GES_TYPE_*.
void ges_jump_on_type(ges_lowering *l, ges_opcode_id op, ges_register *value, unsigned type, ges_ir_step *label);
/// Goes on if a value is of one of the types, whose list ends with zero, and jumps if not.
void ges_require_type(ges_lowering *l, ges_register *value, const unsigned *types, ges_ir_step *otherwise);
/// Ends a construct at `end`, after a way in from `refused` on which `load` gives the result.
void ges_end_with_fallback(ges_lowering *l, ges_ir_step *refused, ges_ir_step *end, ges_opcode_id load,
                           ges_register *result);
/// Loads a literal, or stages it if there is no `result`.
void ges_load(ges_lowering *l, ges_register *result, const ges_literal *literal);
ges_register *ges_load_integer(ges_lowering *l, ges_register *result, int64_t value);

// Expressions (expression.c).

/// Evaluates an expression, and returns a register that holds it and must not be written.
ges_register *ges_lower_value(ges_lowering *l, ges_ast *node);
/// Evaluates an expression into a register that it does not read.
void ges_lower_into(ges_lowering *l, ges_ast *node, ges_register *result);
/// Evaluates each child into its `storage`.
void ges_lower_children(ges_lowering *l, ges_ast *parent);
/// Jumps unless the condition is true.
void ges_lower_condition(ges_lowering *l, ges_ast *condition, ges_ir_step *otherwise);
void ges_lower_cast(ges_lowering *l, const ges_type_reference *type, ges_register *result, ges_register *value);
void ges_push_seed(ges_lowering *l, ges_ast *seed);
/// The register of what a NAME or CALL refers to. Reports a name that refers to nothing.
ges_register *ges_storage_of(ges_lowering *l, const ges_ast *use);

// Staged values, lists and maps (collection.c).

/// Evaluates the values from `first` up to `end`, since nothing may interrupt their staging. A literal needs no code.
void ges_prepare_stage(ges_lowering *l, ges_ast *first, const ges_ast *end);
void ges_stage(ges_lowering *l, const ges_ast *first, const ges_ast *end);
/// A LIST or a MAP.
void ges_lower_collection(ges_lowering *l, ges_ast *node, ges_register *result);

// Calls, constructors and messages (call.c).

void ges_lower_call(ges_lowering *l, ges_ast *node, ges_register *result);
void ges_lower_extension(ges_lowering *l, ges_ast *node, ges_register *result);
void ges_lower_constructor(ges_lowering *l, ges_ast *node, ges_register *result);

typedef struct ges_send {
    bool publish;
    ges_register *result; ///< Null for the statement form.
    ges_ast *delay;
    ges_ast *tags; ///< Its children are the tags. Null without a tag clause.
    ges_ast *message;
    ges_ast *name; ///< Of its timer, or null.
    bool repeats;
} ges_send;

/// The parts of a SEND node, without a result.
ges_send ges_send_of(const ges_ast *node);
/// `mode` is a GES_CANCEL_*, of which only the first has a name.
void ges_lower_cancel(ges_lowering *l, int64_t mode, ges_ast *name, ges_register *result);
void ges_lower_send_parts(ges_lowering *l, const ges_send *send);
/// `result` is null if it is not wanted.
void ges_lower_send(ges_lowering *l, ges_ast *node, ges_register *result);

// Loops (loop.c and pipeline.c).

/// Whether a loop over `source` reads its parts directly, without making the collection first.
bool ges_is_streamed(const ges_ast *source);
/// Evaluates a loop's source: its children if it is streamed, and otherwise itself into its `storage`.
void ges_lower_source(ges_lowering *l, ges_ast *source, bool streamed);
/// Makes the iterator over an evaluated source. Without `invalid`, a source that has no items is an empty one.
ges_register *ges_open_iterator(ges_lowering *l, const ges_ast *source, bool streamed, ges_ir_step *invalid);
/// Jumps to `onward`, and closes an iterator at `exit`.
void ges_close_loop(ges_lowering *l, ges_register *iterator, ges_ir_step *onward, ges_ir_step *exit);
void ges_lower_for(ges_lowering *l, ges_ast *node);
void ges_lower_generator(ges_lowering *l, ges_ast *node, ges_register *result);
/// A SELECTOR or a COMBINED.
void ges_lower_pipeline(ges_lowering *l, ges_ast *node, ges_register *result);

// Statements (statement.c).

void ges_lower_statement(ges_lowering *l, ges_ast *node);

// Records (record.c).

/// The body of a record's constructor. Returns the register with the record.
ges_register *ges_lower_record(ges_lowering *l, const ges_ast *record);

// Registers (registers.c).

/// Numbers a routine's steps and registers, and sets its `length` and `frame_size`. With `share_locals` a local
/// gives up its register after its last use, which is not safe across the jumps of an `asm` block.
void ges_allocate_registers(ges_compilation *c, ges_ir_routine *routine, bool share_locals);

// Inline assembly (asm_block.c, asm_instruction.c and asm_flow.c).

/// `result` is null for a block that is a statement.
void ges_lower_asm(ges_lowering *l, ges_ast *block, ges_register *result);
/// A send that is written as a statement.
void ges_assemble_send(ges_lowering *l, ges_ast *node);
void ges_assemble_instruction(ges_lowering *l, const ges_ast *node);

typedef struct ges_asm_shape {
    const ges_ast *block;
    ges_ir_step *start; ///< A label before the block's first step. Its last step is the lowering's.
    ges_register **registers;
    uint32_t register_count;
    uint32_t output_count; ///< The outputs are the first registers.
    uint32_t label_count;
    bool yields_truth; ///< The output has to be a boolean or Nothing.
} ges_asm_shape;

/// Checks that every path sets a register before reading it, closes its iterators, finishes its builders and balances
/// its random scopes.
void ges_check_asm_flow(ges_lowering *l, const ges_asm_shape *shape);

#endif
