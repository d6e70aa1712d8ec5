// Running one op within a frame, which the stepper and the fast path do alike.
#ifndef GES_VM_PERFORM_H
#define GES_VM_PERFORM_H

#include "vm/module.h"

/// Reads a value word by word, which is how it was probably just written.
GES_INLINE ges_value ges_copy_of(const ges_value *value) {
    return (ges_value){value->header, {value->as.integer}};
}

/// Puts an owned value in a register and drops what was there.
GES_FAST_INLINE void ges_store(ges_heap *heap, ges_value *target, ges_value value) {
    ges_value old = *target;
    *target = value;
    ges_release(heap, old);
}

/// Empties a register and returns its value.
GES_INLINE ges_value ges_take(ges_value *source) {
    ges_value value = *source;
    *source = GES_NOTHING;
    return value;
}

/// Runs any op that leaves the frame as it is. Returns whether its jump is taken. May latch a failure.
bool ges_perform(ges_vm *vm, const ges_op *op, ges_value *registers);

/// Whether a conditional jump is taken for a value.
bool ges_branch_is_taken(uint8_t opcode, ges_value condition);

// These give an op's owned result.
ges_value ges_perform_operation(ges_vm *vm, const ges_op *op, ges_value *registers);
ges_value ges_perform_list(ges_heap *heap, const ges_op *op, const ges_value *registers);
ges_value ges_perform_map(ges_heap *heap, const ges_op *op, const ges_value *registers);
ges_value ges_perform_extension(ges_vm *vm, const ges_op *op, const ges_value *registers);

/// The op's message without tags, or NULL after a failure. The validator has matched its arguments to its labels.
GES_FAST_INLINE ges_message *ges_perform_message(ges_heap *heap, const ges_op *op, const ges_value *registers) {
    ges_message *message = ges_message_with_room(heap, op->link.signature, op->list_count);
    if (GES_LIKELY(message != NULL)) {
        const uint16_t *list = op->list;
        size_t count = op->list_count;
        uint64_t headers = 0;
        for (size_t index = 0; index < count; index++) {
            const ges_value *argument = &registers[list[index]];
            headers |= message->arguments[index].header = argument->header;
            message->arguments[index].as = argument->as;
        }
        ges_message_hold_arguments(message, (uint32_t)count, headers);
    }
    return message;
}

/// Any send. Returns its result.
bool ges_perform_send(ges_vm *vm, const ges_op *op, const ges_value *registers);
/// Whether there was anything to cancel.
bool ges_perform_cancel(ges_vm *vm, const ges_op *op, const ges_value *registers);

// These see to what ownership.h has found.

ges_value ges_perform_update(ges_vm *vm, const ges_op *op, ges_value *registers);
ges_value ges_perform_append(ges_vm *vm, const ges_op *op, ges_value *registers);
ges_value ges_perform_set_key(ges_vm *vm, const ges_op *op, ges_value *registers);
/// Moves a value out of its place in the container of an op that `takes_part`, or else gives a reference to it.
ges_value ges_take_from(ges_heap *heap, const ges_op *op, ges_value *registers, ges_value *place);
/// Reads a member or item for an op that `takes_part`. False, with nothing done, for other operands.
bool ges_take_part(ges_heap *heap, const ges_op *op, ges_value *registers, ges_value *part);
/// Follows an advance of an op that `takes_part`, and has a list that only its iterator holds let go of the item.
void ges_take_item(ges_heap *heap, ges_value iterator, ges_value item);
/// Lets go of the objects in some of the first 64 registers.
void ges_empty_registers(ges_heap *heap, ges_value *registers, uint64_t mask);

/// Runs an op that ges_can_change_first. It changes a text, list or map in place if that may be taken and nothing else
/// holds it, which keeps a fold linear.
ges_value ges_perform_change(ges_vm *vm, const ges_op *op, ges_value *registers);

GES_INLINE bool ges_are_integers(const ges_value *left, const ges_value *right) {
    return left->header == GES_FORM_INTEGER && right->header == GES_FORM_INTEGER;
}

/// Whether two values are both texts or both tags, and short enough to compare without paying for it.
GES_INLINE bool ges_are_short_strings(const ges_value *left, const ges_value *right) {
    return left->header == right->header && ges_is_string(*left) && ges_string_of(*right)->length < 16;
}

/// Whether an Add has operands for ges_append_text.
GES_INLINE bool ges_joins_text(const ges_op *add, const ges_value *left, const ges_value *right) {
    return left->header == GES_FORM_TEXT && !ges_is_nothing(*right) && !ges_op_has_flag(add, GES_FLAG_NUMERIC);
}

ges_value ges_append_text(ges_heap *heap, const ges_op *add, ges_value *left, const ges_value *right);

/// Whether an Add has operands for ges_append_item.
GES_INLINE bool ges_adds_item(const ges_op *add, const ges_value *left, const ges_value *right) {
    return left->header == GES_FORM_LIST && right->header != GES_FORM_TEXT && !ges_is_nothing(*right) &&
           !GES_IS_PRIVATE_FORM(ges_form_of(*right)) && !ges_op_has_flag(add, GES_FLAG_NUMERIC);
}

/// The list in `*left` with one more item.
ges_value ges_append_item(ges_heap *heap, const ges_op *op, ges_value *left, const ges_value *item);

#endif
