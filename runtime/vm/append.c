// Growing a text, Bytes or a list in place, when the only reference to it is about to die. One that outgrows its size
// class moves to the next. Classes widen geometrically, so that keeps a fold linear without any spare room.
#include "vm/perform.h"

#include "base/number_text.h"
#include "heap/pin.h"
#include "vm/collection/collection.h"

/// `right` may be `*left` itself, which must then stay as it is.
GES_LOCAL_INLINE bool may_change(ges_heap *heap, const ges_op *op, ges_value *left, const ges_value *right) {
    const ges_object *object = left->as.object;
    return op->takes_first && object->references == 1 && (object->flags & GES_OBJECT_INTERNED) == 0 &&
           !(ges_is_counted(*right) && right->as.object == object) && ges_make_changeable(heap, left);
}

static ges_value join(ges_heap *heap, bool in_place, ges_value *left, ges_text tail, uint32_t tail_scalars) {
    const ges_string *head = ges_string_of(*left);
    uint64_t length = (uint64_t)head->length + tail.length;
    ges_string *joined = ges_string_of(*left);
    uint64_t scalars = (uint64_t)head->scalars + tail_scalars;
    if (in_place && ges_string_size(length, scalars) <= ges_capacity_of(&head->object)) {
        if (ges_needs_marks(length, scalars) && !ges_needs_marks(head->length, head->scalars)) {
            *ges_mark_count_of(head) = 0;
        }
        (void)ges_charge_bytes(heap, tail.length);
        (void)ges_take(left);
    } else {
        joined = ges_string_new(heap, length, scalars);
        if (joined == NULL) {
            return GES_NOTHING;
        }
        memcpy(joined->bytes, head->bytes, head->length);
    }
    memcpy(joined->bytes + head->length, tail.data, tail.length);
    joined->bytes[length] = '\0';
    joined->length = (uint32_t)length;
    joined->scalars = (uint32_t)scalars;
    joined->hash = 0;
    return ges_of_object(GES_FORM_TEXT, joined);
}

ges_value ges_append_text(ges_heap *heap, const ges_op *add, ges_value *left, const ges_value *right) {
    bool in_place = may_change(heap, add, left, right);
    char digits[GES_NUMBER_TEXT_SIZE];
    ges_value converted = GES_NOTHING;
    ges_text tail;
    uint32_t scalars;
    if (right->header == GES_FORM_INTEGER) {
        tail = (ges_text){digits, ges_format_int64(digits, right->as.integer)};
        scalars = (uint32_t)tail.length;
    } else {
        ges_value text = *right;
        if (text.header != GES_FORM_TEXT) {
            text = converted = ges_to_text(heap, text);
        }
        if (ges_is_nothing(text)) {
            return GES_NOTHING;
        }
        tail = ges_text_of(text);
        scalars = ges_string_of(text)->scalars;
    }
    ges_value joined = join(heap, in_place, left, tail, scalars);
    ges_release(heap, converted);
    return joined;
}

static ges_value append_items(ges_heap *heap, ges_value *left, const ges_value *items, uint32_t count) {
    ges_list *list = ges_list_of(ges_take(left));
    uint64_t needed = (uint64_t)list->count + count;
    if (ges_charge(heap, count) && (needed <= ges_list_capacity(list) || ges_list_resize(heap, &list, needed))) {
        ges_list_put_all(list, items, count);
        ges_parts_changed(heap, ges_of_list(list), list->count - count, count);
    }
    return ges_of_list(list);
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

bool ges_append(ges_heap *heap, const ges_op *op, ges_value *left, const ges_value *right, ges_value *result) {
    bool adds = op->instruction.opcode == GES_OP_ADD;
    bool unites = op->instruction.opcode == GES_OP_UNION;
    if (ges_form_of(*left) == GES_FORM_MAP && !adds && ges_op_may_reuse(op) && left != right) {
        *result = ges_combine_map(heap, unites ? GES_ITERATOR_UNION : GES_ITERATOR_DIFFERENCE, ges_take(left), *right);
        return true;
    }
    if (adds && ges_joins_text(op, left, right)) {
        *result = ges_append_text(heap, op, left, right);
        return true;
    }
    bool joins_bytes = adds && left->header == GES_FORM_BYTES && right->header == GES_FORM_BYTES;
    if ((left->header != GES_FORM_LIST && !joins_bytes) || ges_op_has_flag(op, GES_FLAG_NUMERIC) ||
        !may_change(heap, op, left, right)) {
        return false;
    }
    if (joins_bytes) {
        bool fits = append_bytes(heap, ges_bytes_of(*left), ges_bytes_of(*right));
        *result = fits ? ges_take(left) : GES_NOTHING;
        return fits;
    }
    if (adds && right->header != GES_FORM_TEXT && !ges_is_nothing(*right)) {
        *result = append_items(heap, left, right, 1);
        return true;
    }
    if (unites && right->header == GES_FORM_LIST) {
        *result = append_items(heap, left, ges_list_of(*right)->items, ges_list_of(*right)->count);
        return true;
    }
    return false;
}
