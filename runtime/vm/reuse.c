// The ops that change a map, and those that move a part out of a container which is done with it.
#include "heap/pin.h"
#include "value/table.h"
#include "vm/collection/collection.h"
#include "vm/perform.h"

void ges_empty_registers(ges_heap *heap, ges_value *registers, uint64_t mask) {
    for (; mask != 0; mask >>= 1, registers++) {
        if ((mask & 1) != 0 && ges_is_counted(*registers)) {
            ges_release(heap, ges_take(registers));
        }
    }
}

ges_value ges_perform_set_key(ges_vm *vm, const ges_op *op, ges_value *registers) {
    ges_heap *heap = vm->env.heap;
    ges_value key = ges_copy_of(&registers[op->reads[1]]);
    ges_value value = ges_copy_of(&registers[op->reads[2]]);
    ges_value *map = &registers[op->reads[0]];
    bool is_text = ges_is_string(key);
    // As in a map builder, Nothing and the empty text are no keys.
    if (GES_UNLIKELY(!is_text) && !ges_is_nothing(key)) {
        key = ges_to_text(heap, key);
    }
    ges_value result = GES_NOTHING;
    if (GES_LIKELY(ges_form_of(*map) == GES_FORM_MAP) && !ges_failed(heap)) {
        result = op->takes_first && op->reads[0] != op->reads[2] ? ges_take(map) : ges_retain(*map);
        if (GES_LIKELY(is_text ? ges_string_of(key)->length != 0 : !ges_is_nothing(key))) {
            result = ges_map_with(heap, result, key, value);
        }
    }
    if (GES_UNLIKELY(!is_text)) {
        ges_release(heap, key);
    }
    return result;
}

ges_value ges_perform_update(ges_vm *vm, const ges_op *op, ges_value *registers) {
    ges_value *map = &registers[op->reads[0]];
    if (ges_form_of(*map) != GES_FORM_MAP) {
        return GES_NOTHING;
    }
    bool takes = op->takes_first;
    for (unsigned index = 0; index < op->list_count; index++) {
        vm->operands[op->link.layout.slots[index]] = ges_copy_of(&registers[op->list[index]]);
        takes &= op->list[index] != op->reads[0];
    }
    return ges_map_updated(vm->env.heap, takes ? ges_take(map) : ges_retain(*map), op->link.layout.shape, vm->operands);
}

static ges_container *container_of(ges_value value) {
    return value.as.object;
}

static bool holds(ges_value value, const ges_container *container) {
    return ges_is_counted(value) && value.as.object == container;
}

/// Whether one of the registers that an op lists is its container's parent, and has no other holder.
static bool is_own_parent(const ges_op *op, unsigned index, ges_value value) {
    return index == 0 && op->lists_parent && ges_is_map(value) && container_of(value)->object.references == 1;
}

/// The references to a container that are the op's own registers', or the parent's that it lists.
static uint32_t known_references(const ges_op *op, const ges_value *registers, uint16_t subject) {
    uint32_t known = 1;
    for (unsigned index = 0; index + op->lists_key < op->list_count; index++) {
        ges_value other = registers[op->list[index]];
        bool is_new = op->list[index] != subject;
        for (unsigned earlier = 0; earlier < index; earlier++) {
            is_new &= op->list[earlier] != op->list[index];
        }
        known += is_new && (index == 0 && op->lists_parent ? is_own_parent(op, index, other)
                                                           : holds(other, container_of(registers[subject])));
    }
    return known;
}

/// Exchanges a pinned container for a copy, in all the places that known_references has counted.
static GES_COLD bool unpin_everywhere(ges_heap *heap, const ges_op *op, ges_value *registers, ges_value *whole) {
    ges_value *places[1 + GES_MOST_SHARERS];
    unsigned count = 0;
    for (unsigned index = 0; index + op->lists_key < op->list_count && container_of(*whole)->object.references > 1;
         index++) {
        ges_value *place = &registers[op->list[index]];
        if (is_own_parent(op, index, *place)) {
            if (!ges_unpin(heap, place)) {
                return false;
            }
            place = ges_map_of(*place)->values;
            while (!holds(*place, container_of(*whole))) {
                place++;
            }
        }
        if (place != whole && holds(*place, container_of(*whole))) {
            ges_release(heap, ges_take(place));
            places[count++] = place;
        }
    }
    bool succeeded = ges_unpin(heap, whole);
    while (count != 0) {
        *places[--count] = ges_retain(*whole);
    }
    return succeeded;
}

static ges_value key_of(const ges_op *op, const ges_value *registers) {
    return op->action == GES_ACTION_MEMBER ? op->link.constant : registers[op->reads[0]];
}

static bool is_same_key(ges_value key, ges_value other) {
    return ges_is_string(other) && ges_string_equal(ges_string_of(key), ges_string_of(other));
}

ges_value ges_take_from(ges_heap *heap, const ges_op *op, ges_value *registers, ges_value *place) {
    uint16_t subject = op->reads[ges_subject_of(op)];
    ges_value *whole = &registers[subject];
    if (!ges_is_counted(*place) ||
        container_of(*whole)->object.references != known_references(op, registers, subject) ||
        (op->lists_key && !is_same_key(key_of(op, registers), registers[op->list[op->list_count - 1]]))) {
        return ges_retain(*place);
    }
    ptrdiff_t slot = place - container_of(*whole)->slots;
    bool is_free =
        (container_of(*whole)->object.flags & GES_OBJECT_PINNED) == 0 || unpin_everywhere(heap, op, registers, whole);
    return is_free ? ges_take(&container_of(*whole)->slots[slot]) : GES_NOTHING;
}

bool ges_take_part(ges_heap *heap, const ges_op *op, ges_value *registers, ges_value *part) {
    ges_value whole = registers[op->reads[ges_subject_of(op)]];
    ges_value key = key_of(op, registers);
    ges_value *place;
    if (op->instruction.opcode == GES_OP_INDEX_ACCESS) {
        if (whole.header != GES_FORM_LIST) {
            return false;
        }
        uint32_t index = op->instruction.x - 1U;
        place = index < ges_list_of(whole)->count ? &ges_list_of(whole)->items[index] : NULL;
    } else if (ges_is_map(whole) && ges_is_string(key) && ges_string_of(key)->length - 1 < GES_FREE_NAME_BYTES - 1) {
        place = ges_map_search(whole, ges_string_of(key));
    } else {
        return false;
    }
    *part = place != NULL ? ges_take_from(heap, op, registers, place) : GES_NOTHING;
    return true;
}

void ges_take_item(ges_heap *heap, ges_value iterator, ges_value item) {
    ges_array_iterator *array = iterator.as.object;
    if (iterator.header != GES_FORM_ARRAY_ITERATOR || !ges_is_counted(item) ||
        ((const ges_object *)array->source.as.object)->references != 1) {
        return;
    }
    const ges_value *slots = ((const ges_container *)array->source.as.object)->slots;
    ptrdiff_t next = array->next.at - slots;
    ptrdiff_t end = array->end.at - slots;
    bool is_free = ges_unpin(heap, &array->source);
    ges_container *source = array->source.as.object;
    array->next.at = source->slots + next;
    array->end.at = source->slots + end;
    if (is_free) {
        ges_release(heap, ges_take(&source->slots[next - 1]));
    }
}
