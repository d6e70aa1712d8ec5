// Growing a text, Bytes or a list in place, or shortening a list, when the only reference to it is about to die. One
// that no longer fits its size class moves. Classes widen geometrically, so that keeps a fold linear without spare
// room.
#include "vm/perform.h"

#include "base/number_text.h"
#include "heap/pin.h"
#include "value/keys.h"
#include "vm/collection/collection.h"

enum {
    MOVED_ITEMS_PER_WORK = 8 ///< Moving an item touches no count.
};

/// `right` may be `*left` itself, which must then stay as it is.
GES_LOCAL_INLINE bool may_change(ges_heap *heap, const ges_op *op, ges_value *left, const ges_value *right) {
    const ges_object *object = left->as.object;
    return op->takes_first && object->references == 1 && (object->flags & GES_OBJECT_INTERNED) == 0 &&
           !(ges_is_counted(*right) && right->as.object == object) && ges_make_changeable(heap, left);
}

static ges_value join(ges_heap *heap, bool in_place, ges_value *left, ges_text tail, uint32_t tail_scalars) {
    ges_string *joined = ges_string_of(*left);
    uint32_t start = joined->length;
    uint64_t length = (uint64_t)start + tail.length;
    uint64_t scalars = (uint64_t)joined->scalars + tail_scalars;
    if (in_place && ges_string_size(length, scalars) <= ges_capacity_of(&joined->object)) {
        if (GES_UNLIKELY(ges_needs_marks(length, scalars)) && !ges_needs_marks(start, joined->scalars)) {
            *ges_mark_count_of(joined) = 0;
        }
        (void)ges_charge_bytes(heap, tail.length);
        (void)ges_take(left);
        joined->bytes[length] = '\0';
        joined->length = (uint32_t)length;
        joined->scalars = (uint32_t)scalars;
        joined->hash = 0;
    } else {
        joined = ges_string_new(heap, length, scalars);
        if (GES_UNLIKELY(joined == NULL)) {
            return GES_NOTHING;
        }
        ges_copy_bytes(joined->bytes, ges_string_of(*left)->bytes, start);
    }
    ges_copy_bytes(joined->bytes + start, tail.data, tail.length);
    return (ges_value){GES_FORM_TEXT, {.object = joined}};
}

/// The same for a result that is shorter than a prefix, as most computed keys are.
static ges_value join_short(ges_heap *heap, bool in_place, ges_value *left, uint64_t tail, uint32_t length,
                            uint32_t scalars) {
    const ges_string *head = ges_string_of(*left);
    ges_string *joined = in_place ? ges_string_of(ges_take(left)) : ges_string_new(heap, 0, 0);
    if (GES_LIKELY(joined != NULL)) {
        ges_set_prefix(joined, ges_string_prefix(head) | tail >> 8 * head->length, head->length + length);
        joined->scalars = head->scalars + scalars;
        joined->hash = 0;
    }
    return ges_of_object(GES_FORM_TEXT, joined);
}

static GES_NOINLINE ges_value join_string(ges_heap *heap, bool in_place, ges_value *left, const ges_string *tail) {
    return ges_string_of(*left)->length + tail->length < GES_PREFIX_BYTES
               ? join_short(heap, in_place, left, ges_string_prefix(tail), tail->length, tail->scalars)
               : join(heap, in_place, left, (ges_text){tail->bytes, tail->length}, tail->scalars);
}

static GES_NOINLINE ges_value join_converted(ges_heap *heap, bool in_place, ges_value *left, ges_value right) {
    if (ges_has_few_digits(right) && ges_string_of(*left)->length < GES_PREFIX_BYTES) {
        uint32_t length;
        uint64_t digits = ges_digits_prefix(right, &length);
        if (ges_string_of(*left)->length + length < GES_PREFIX_BYTES) {
            return join_short(heap, in_place, left, digits, length, length);
        }
    }
    if (right.header == GES_FORM_INTEGER) {
        char digits[GES_NUMBER_TEXT_SIZE];
        size_t length = ges_format_int64(digits, right.as.integer);
        return join(heap, in_place, left, (ges_text){digits, length}, (uint32_t)length);
    }
    ges_value text = ges_to_text(heap, right);
    ges_value joined =
        ges_is_nothing(text) ? text : join(heap, in_place, left, ges_text_of(text), ges_string_of(text)->scalars);
    ges_release(heap, text);
    return joined;
}

ges_value ges_append_text(ges_heap *heap, const ges_op *add, ges_value *left, const ges_value *right) {
    bool in_place = may_change(heap, add, left, right);
    return right->header == GES_FORM_TEXT ? join_string(heap, in_place, left, ges_string_of(*right))
                                          : join_converted(heap, in_place, left, *right);
}

/// Adds items to the list in `*left`, which it takes if it may change it.
static ges_value append_items(ges_heap *heap, bool in_place, ges_value *left, const ges_value *items, uint32_t count) {
    ges_list *list = ges_list_of(*left);
    uint64_t needed = (uint64_t)list->count + count;
    if (in_place) {
        (void)ges_take(left);
        if (!ges_charge(heap, count / 2) ||
            (needed > ges_list_capacity(list) && !ges_list_resize(heap, &list, needed))) {
            return ges_of_list(list);
        }
    } else if ((list = ges_list_new(heap, needed)) != NULL) {
        ges_list_put_all(list, ges_list_of(*left)->items, ges_list_of(*left)->count);
    } else {
        return GES_NOTHING;
    }
    ges_list_put_all(list, items, count);
    if (!in_place) {
        return ges_within_depth(heap, ges_of_list(list));
    }
    ges_parts_changed(heap, ges_of_list(list), list->count - count, count);
    return ges_of_list(list);
}

ges_value ges_append_item(ges_heap *heap, const ges_op *op, ges_value *left, const ges_value *item) {
    static const ges_value NOTHING = {0, {0}};
    return append_items(heap, may_change(heap, op, left, item), left,
                        GES_IS_PRIVATE_FORM(ges_form_of(*item)) ? &NOTHING : item, 1);
}

ges_value ges_perform_append(ges_vm *vm, const ges_op *op, ges_value *registers) {
    ges_heap *heap = vm->env.heap;
    ges_value *left = &registers[op->reads[0]];
    const ges_value *item = &registers[op->reads[1]];
    if (left->header == GES_FORM_LIST) {
        return ges_append_item(heap, op, left, item);
    }
    if (ges_form_of(*left) == GES_FORM_MAP && ges_is_string(*item)) {
        return ges_map_with_flags(heap, op->takes_first ? ges_take(left) : ges_retain(*left), (ges_key_span){item, 1});
    }
    ges_value list = ges_create_list(heap, item, 1);
    ges_value result = ges_unless_failed(heap, ges_union(&vm->env, *left, list));
    ges_release(heap, list);
    return result;
}

/// Takes the list in `*left`, and removes `count` items from `first` on.
static ges_value cut_items(ges_heap *heap, ges_value *left, uint32_t first, uint32_t count) {
    ges_list *list = ges_list_of(ges_take(left));
    uint32_t moved = list->count - first - count;
    if (ges_charge(heap, count + moved / MOVED_ITEMS_PER_WORK)) {
        for (uint32_t index = first; index < first + count; index++) {
            ges_release(heap, list->items[index]);
        }
        if (moved != 0) {
            memmove(list->items + first, list->items + first + count, moved * sizeof *list->items);
        }
        list->count -= count;
        if (ges_list_is_loose(list)) {
            (void)ges_list_resize(heap, &list, 0);
        }
        ges_parts_changed(heap, ges_of_list(list), 0, 0);
    }
    return ges_unless_failed(heap, ges_of_list(list));
}

static ges_value slice(ges_heap *heap, const ges_instruction *instruction, ges_value *left) {
    uint32_t length = ges_list_of(*left)->count;
    uint32_t amount = instruction->y > INT16_MAX ? 0 : instruction->y < length ? instruction->y : length;
    bool takes = instruction->opcode == GES_OP_TAKE_FIRST || instruction->opcode == GES_OP_TAKE_LAST;
    bool cuts_front = instruction->opcode == GES_OP_DROP_FIRST || instruction->opcode == GES_OP_TAKE_LAST;
    uint32_t count = takes ? length - amount : amount;
    return cut_items(heap, left, cuts_front ? 0 : length - count, count);
}

/// False if they must move to the next size class.
static bool append_bytes(ges_heap *heap, ges_bytes *head, const ges_bytes *tail) {
    if (offsetof(ges_bytes, data) + head->count + tail->count > ges_capacity_of(&head->object)) {
        return false;
    }
    (void)ges_charge_bytes(heap, tail->count);
    memcpy(head->data + head->count, tail->data, tail->count);
    head->count += tail->count;
    return true;
}

static GES_NOINLINE ges_value operate(ges_vm *vm, const ges_op *op, const ges_value *left, const ges_value *right) {
    return op->link.operation(&vm->env, &op->instruction, (const ges_value[]){*left, *right}, op->read_count);
}

static GES_NOINLINE ges_value remove_item(ges_heap *heap, ges_value *left, ges_value item) {
    int64_t index = ges_find_item(heap, ges_list_of(*left)->items, ges_list_of(*left)->count, item);
    return index >= 0 ? cut_items(heap, left, (uint32_t)index, 1) : ges_unless_failed(heap, ges_take(left));
}

static ges_value change_list(ges_vm *vm, const ges_op *op, ges_value *left, const ges_value *right) {
    ges_heap *heap = vm->env.heap;
    switch (op->instruction.opcode) {
    case GES_OP_ADD:
        return ges_adds_item(op, left, right) ? ges_append_item(heap, op, left, right) : operate(vm, op, left, right);
    case GES_OP_UNION:
        return right->header == GES_FORM_LIST ? append_items(heap, may_change(heap, op, left, right), left,
                                                             ges_list_of(*right)->items, ges_list_of(*right)->count)
                                              : operate(vm, op, left, right);
    case GES_OP_SUBTRACT:
        return !ges_is_list_or_dice(*right) && ges_form_of(*right) != GES_FORM_MAP && may_change(heap, op, left, right)
                   ? remove_item(heap, left, *right)
                   : operate(vm, op, left, right);
    default:
        return may_change(heap, op, left, &GES_NOTHING) ? slice(heap, &op->instruction, left)
                                                        : operate(vm, op, left, right);
    }
}

static GES_NOINLINE ges_value add(ges_vm *vm, const ges_op *op, ges_value *left, const ges_value *right) {
    ges_heap *heap = vm->env.heap;
    if (ges_joins_text(op, left, right)) {
        return ges_append_text(heap, op, left, right);
    }
    if (right->header == GES_FORM_TEXT && left->header == GES_FORM_INTEGER) {
        ges_value head = ges_to_text(heap, *left);
        ges_value joined = ges_is_nothing(head) ? head : join_string(heap, true, &head, ges_string_of(*right));
        ges_release(heap, head);
        return joined;
    }
    bool fits = left->header == GES_FORM_BYTES && right->header == GES_FORM_BYTES &&
                may_change(heap, op, left, right) && append_bytes(heap, ges_bytes_of(*left), ges_bytes_of(*right));
    return fits ? ges_take(left) : operate(vm, op, left, right);
}

ges_value ges_perform_change(ges_vm *vm, const ges_op *op, ges_value *registers) {
    ges_value *left = &registers[op->reads[0]];
    const ges_value *right = &registers[op->reads[1]];
    uint8_t opcode = op->instruction.opcode;
    if (ges_op_has_flag(op, GES_FLAG_NUMERIC)) {
        return operate(vm, op, left, right);
    }
    if (left->header == GES_FORM_LIST) {
        return change_list(vm, op, left, right);
    }
    if (opcode == GES_OP_ADD) {
        return add(vm, op, left, right);
    }
    if (ges_form_of(*left) != GES_FORM_MAP || op->read_count != 2 || !op->takes_first || left == right) {
        return operate(vm, op, left, right);
    }
    unsigned mode = opcode == GES_OP_UNION ? GES_ITERATOR_UNION : GES_ITERATOR_DIFFERENCE;
    return ges_combine_map(vm->env.heap, mode, ges_take(left), *right);
}
