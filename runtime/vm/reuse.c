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

/// The references to a map that are the op's own registers', or the parent's that it lists.
static uint32_t known_references(const ges_op *op, const ges_value *registers, uint16_t subject) {
    const void *map = registers[subject].as.object;
    uint32_t known = 1;
    for (unsigned index = 0; index + op->lists_key < op->list_count; index++) {
        ges_value other = registers[op->list[index]];
        bool is_new = op->list[index] != subject && ges_is_map(other);
        for (unsigned earlier = 0; earlier < index; earlier++) {
            is_new &= op->list[earlier] != op->list[index];
        }
        known += is_new &&
                 (index == 0 && op->lists_parent ? ges_map_of(other)->object.references == 1 : other.as.object == map);
    }
    return known;
}

/// Exchanges a pinned map for a copy, in all the places that known_references has counted.
static GES_COLD bool unpin_everywhere(ges_heap *heap, const ges_op *op, ges_value *registers, ges_value *map) {
    ges_value *places[1 + GES_MOST_SHARERS];
    unsigned count = 0;
    for (unsigned index = 0; index + op->lists_key < op->list_count && ges_map_of(*map)->object.references > 1;
         index++) {
        ges_value *place = &registers[op->list[index]];
        if (index == 0 && op->lists_parent && ges_is_map(*place) && ges_map_of(*place)->object.references == 1) {
            if (!ges_unpin(heap, place)) {
                return false;
            }
            place = ges_map_of(*place)->values;
            while (!ges_is_map(*place) || place->as.object != map->as.object) {
                place++;
            }
        }
        if (place != map && ges_is_map(*place) && place->as.object == map->as.object) {
            ges_release(heap, ges_take(place));
            places[count++] = place;
        }
    }
    bool succeeded = ges_unpin(heap, map);
    while (count != 0) {
        *places[--count] = ges_retain(*map);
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
    ges_value *map = &registers[subject];
    if (!ges_is_counted(*place) || ges_map_of(*map)->object.references != known_references(op, registers, subject) ||
        (op->lists_key && !is_same_key(key_of(op, registers), registers[op->list[op->list_count - 1]]))) {
        return ges_retain(*place);
    }
    ptrdiff_t slot = place - ges_map_of(*map)->values;
    bool is_free =
        (ges_map_of(*map)->object.flags & GES_OBJECT_PINNED) == 0 || unpin_everywhere(heap, op, registers, map);
    return is_free ? ges_take(&ges_map_of(*map)->values[slot]) : GES_NOTHING;
}

bool ges_take_part(ges_heap *heap, const ges_op *op, ges_value *registers, ges_value *part) {
    const ges_value *map = &registers[op->reads[ges_subject_of(op)]];
    ges_value key = key_of(op, registers);
    if (!ges_is_map(*map) || !ges_is_string(key) || ges_string_of(key)->length - 1 >= GES_FREE_NAME_BYTES - 1) {
        return false;
    }
    ges_value *place = ges_map_search(*map, ges_string_of(key));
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
