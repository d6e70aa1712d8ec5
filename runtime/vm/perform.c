// Runs each action that keeps the frame, for the stepper and for whatever the fast path leaves to it.
#include "vm/perform.h"

#include <stdio.h>

#include "base/assert.h"
#include "base/diagnostic.h"
#include "random/random.h"
#include "value/table.h"
#include "vm/collection/sequence.h"
#include "vm/extension.h"
#include "vm/iterator.h"

extern inline void ges_store(ges_heap *heap, ges_value *target, ges_value value);
extern inline ges_message *ges_perform_message(ges_heap *heap, const ges_op *op, const ges_value *registers);

/// Copies the registers of an op's list, borrowed.
GES_LOCAL_INLINE void gather_list(const ges_op *op, const ges_value *registers, ges_value *copies) {
    const uint16_t *list = op->list;
    for (size_t index = op->list_count; index-- != 0;) {
        copies[index] = ges_copy_of(&registers[list[index]]);
    }
}

/// Copies all of an op's operands into the machine's buffer, and returns how many there are.
GES_LOCAL_INLINE size_t gather(ges_vm *vm, const ges_op *op, const ges_value *registers) {
    ges_value *operands = vm->operands;
    size_t count = op->read_count;
    for (size_t index = 0; index < count; index++) {
        operands[index] = ges_copy_of(&registers[op->reads[index]]);
    }
    (void)ges_charge(vm->env.heap, op->list_count);
    gather_list(op, registers, operands + count);
    return count + op->list_count;
}

ges_value ges_perform_operation(ges_vm *vm, const ges_op *op, ges_value *registers) {
    ges_value result;
    if (GES_UNLIKELY(ges_can_change_first(op->instruction.opcode))) {
        return ges_perform_change(vm, op, registers);
    }
    GES_ASSERT(op->link.operation != NULL && op->link.operation == ges_operation_of(op->instruction.opcode));
    if (GES_UNLIKELY(op->takes_part)) {
        const ges_value operands[] = {registers[op->reads[0]], registers[op->reads[1]]};
        return ges_take_part(vm->env.heap, op, registers, &result)
                   ? result
                   : op->link.operation(&vm->env, &op->instruction, operands, GES_COUNT_OF(operands));
    }
    size_t count = gather(vm, op, registers);
    return op->link.operation(&vm->env, &op->instruction, vm->operands, count);
}

ges_value ges_perform_list(ges_heap *heap, const ges_op *op, const ges_value *registers) {
    size_t count = op->list_count;
    ges_list *list = ges_charge(heap, count) ? ges_list_new(heap, count) : NULL;
    if (GES_UNLIKELY(list == NULL)) {
        return GES_NOTHING;
    }
    list->count = (uint32_t)count;
    for (const uint16_t *sources = op->list; count-- != 0;) {
        list->items[count] = ges_storable(registers[sources[count]]);
    }
    return ges_within_depth(heap, (ges_value){GES_FORM_LIST, {.object = list}});
}

ges_value ges_perform_map(ges_heap *heap, const ges_op *op, const ges_value *registers) {
    ges_layout layout = op->link.layout;
    ges_map *map = ges_map_new(heap, layout.shape);
    if (GES_UNLIKELY(map == NULL)) {
        return GES_NOTHING;
    }
    map->count = layout.shape->count;
    if (GES_LIKELY(map->count == op->list_count)) {
        for (unsigned index = 0; index < op->list_count; index++) {
            map->values[layout.slots[index]] = ges_retain(registers[op->list[index]]);
        }
    } else {
        // A key is repeated, and its last value wins.
        (void)ges_charge(heap, op->list_count);
        for (unsigned index = 0; index < op->list_count; index++) {
            map->values[layout.slots[index]] = registers[op->list[index]];
        }
        for (uint32_t slot = 0; slot < map->count; slot++) {
            (void)ges_retain(map->values[slot]);
        }
    }
    return ges_within_depth(heap, (ges_value){(uint64_t)layout.shape->map_header.as.integer, {.object = map}});
}

static ges_value make_record(ges_heap *heap, const ges_op *op, ges_value fields) {
    if (!ges_is_map(fields)) {
        return GES_NOTHING;
    }
    ges_map *source = ges_map_of(fields);
    if (!ges_order_entries(heap, fields) || !ges_record_fits(op, ges_shape_of(source))) {
        return ges_map_retyped(heap, ges_of_object(GES_FORM_TEXT, op->link.record.type_name), source);
    }
    ges_map *record = ges_map_new(heap, op->link.record.shape);
    for (; record != NULL && record->count < source->count; record->count++) {
        record->values[record->count] = ges_retain(source->values[record->count]);
    }
    return ges_of_map(record);
}

ges_value ges_perform_extension(ges_vm *vm, const ges_op *op, const ges_value *registers) {
    if (GES_UNLIKELY(op->list_count > GES_NATIVE_MOST_OPERANDS)) {
        (void)ges_charge(vm->env.heap, op->list_count);
    }
    gather_list(op, registers, vm->operands);
    return ges_call_extension(vm, op, vm->operands);
}

static GES_COLD void report_wrong_type(ges_vm *vm, const ges_type *type) {
    char message[GES_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "The constructor of '%.200s' returned a value of another type.",
                   type->definition.name);
    vm->report_error(vm, GES_CODE_RUNTIME_INVALID_EXTERNAL_TYPE_BINDING, message);
}

static ges_value construct_external(ges_vm *vm, const ges_op *op, const ges_value *registers) {
    const uint16_t *order = op->link.constructor.order;
    if (order == NULL) {
        ges_fail_fault(vm->env.heap, GES_CODE_RUNTIME_INVALID_EXTERNAL_TYPE_BINDING,
                       "A constructor call has other labels than its import.");
        return GES_NOTHING;
    }
    for (unsigned parameter = 0; parameter < op->list_count; parameter++) {
        vm->operands[parameter] = registers[op->list[order[parameter]]];
    }
    const ges_linked_constructor *linked = op->link.constructor.linked;
    ges_value made = ges_external_construct(vm->env.heap, linked->type, linked->index, vm->operands);
    if (GES_UNLIKELY(!ges_is_nothing(made) && (!ges_is_external(made) || ges_type_of(made) != linked->type))) {
        ges_store(vm->env.heap, &made, GES_NOTHING);
        report_wrong_type(vm, linked->type);
    }
    return made;
}

static void push_random(ges_vm *vm, const ges_op *op, const ges_value *registers) {
    ges_value seed =
        op->read_count != 0 ? registers[op->reads[0]] : ges_of_integer((int64_t)op->instruction.payload, GES_UNIT_NONE);
    // A refused scope is latched as a limit.
    if (seed.header == GES_FORM_INTEGER) {
        (void)ges_random_push_seed(vm->env.random, seed.as.integer);
    } else {
        (void)ges_random_push(vm->env.random);
    }
}

static void pop_random(ges_vm *vm) {
    if (!ges_random_pop(vm->env.random)) {
        ges_fail_fault(vm->env.heap, GES_CODE_RUNTIME_RANDOM_STACK_UNDERFLOW,
                       "The handler closed a random scope that it had not opened.");
    }
}

static bool next_components(ges_vm *vm, const ges_op *op, ges_value *registers) {
    (void)ges_charge(vm->env.heap, op->output_count);
    bool advanced = ges_iterator_next_components(&vm->env, registers[op->reads[0]], vm->operands, op->output_count);
    for (unsigned index = 0; index < op->output_count; index++) {
        ges_store(vm->env.heap, &registers[op->outputs[index]], vm->operands[index]);
    }
    return advanced;
}

bool ges_branch_is_taken(uint8_t opcode, ges_value condition) {
    switch (opcode) {
    case GES_OP_JUMP_IF_TRUE: return ges_truth_of(condition) == GES_TRUTH_TRUE;
    case GES_OP_JUMP_IF_FALSE: return ges_truth_of(condition) == GES_TRUTH_FALSE;
    case GES_OP_JUMP_IF_NOT_TRUE: return ges_truth_of(condition) != GES_TRUTH_TRUE;
    default: GES_ASSERT(opcode == GES_OP_JUMP_IF_NOTHING); return ges_is_nothing(condition);
    }
}

bool ges_perform(ges_vm *vm, const ges_op *op, ges_value *registers) {
    ges_heap *heap = vm->env.heap;
    ges_value *first = &registers[op->reads[0]];
    ges_value result = GES_NOTHING;
    bool jumps = false;
    switch ((ges_action)op->action) {
    case GES_ACTION_CLEAR:
        (void)ges_charge(heap, op->output_count / 16U);
        for (unsigned index = 0; index < op->output_count; index++) {
            ges_store(heap, &registers[op->outputs[index]], GES_NOTHING);
        }
        break;
    case GES_ACTION_CONSTANT: result = ges_retain(op->link.constant); break;
    case GES_ACTION_MOVE: result = op->takes_first ? ges_take(first) : ges_retain(*first); break;
    case GES_ACTION_PREDICATE: result = ges_as_predicate(*first); break;
    case GES_ACTION_OPERATE: result = ges_perform_operation(vm, op, registers); break;
    case GES_ACTION_MEMBER:
        if (!op->takes_part || !ges_take_part(heap, op, registers, &result)) {
            result = ges_member(&vm->env, *first, op->link.constant);
        }
        break;
    case GES_ACTION_CHECK_CUSTOM:
        result = ges_of_boolean(ges_is_custom_type(vm->env.heap, *first, op->link.constant));
        break;
    case GES_ACTION_CONSTRUCT_DATA:
        result = ges_construct_data(&vm->env, *op->link.data.type, op->link.data.labels, vm->operands,
                                    gather(vm, op, registers));
        break;
    case GES_ACTION_MAKE_MAP: result = ges_perform_map(heap, op, registers); break;
    case GES_ACTION_UPDATE: result = ges_perform_update(vm, op, registers); break;
    case GES_ACTION_APPEND: result = ges_perform_append(vm, op, registers); break;
    case GES_ACTION_SET_KEY: result = ges_perform_set_key(vm, op, registers); break;
    case GES_ACTION_ONLY_ITEM:
        result = ges_charge_loop(&vm->env) && op->writes ? ges_storable(*first) : GES_NOTHING;
        break;
    case GES_ACTION_MAKE_RECORD: result = ges_within_depth(heap, make_record(heap, op, *first)); break;
    case GES_ACTION_MAKE_MESSAGE:
        result = ges_within_depth(heap, ges_of_object(GES_FORM_MESSAGE, ges_perform_message(heap, op, registers)));
        break;
    case GES_ACTION_EXTENSION: result = ges_perform_extension(vm, op, registers); break;
    case GES_ACTION_CONSTRUCT_EXTERNAL: result = construct_external(vm, op, registers); break;
    case GES_ACTION_SEND: result = ges_of_boolean(ges_perform_send(vm, op, registers)); break;
    case GES_ACTION_CANCEL: result = ges_of_boolean(ges_perform_cancel(vm, op, registers)); break;
    case GES_ACTION_RANDOM_PUSH: push_random(vm, op, registers); break;
    case GES_ACTION_RANDOM_POP: pop_random(vm); break;
    case GES_ACTION_JUMP: return true;
    case GES_ACTION_BRANCH: return ges_branch_is_taken(op->instruction.opcode, *first);
    case GES_ACTION_OPERATE_OR_JUMP:
        result = ges_perform_operation(vm, op, registers);
        jumps = ges_is_nothing(result);
        break;
    case GES_ACTION_NEXT:
        jumps = !ges_iterator_next(&vm->env, *first, &result);
        result = jumps ? GES_NOTHING : result;
        if (op->takes_part) {
            ges_take_item(heap, *first, result);
        }
        break;
    case GES_ACTION_NEXT_COMPONENTS: return !next_components(vm, op, registers);
    default: break;
    }
    if (op->writes) {
        ges_store(heap, &registers[op->out], result);
    }
    return jumps;
}
