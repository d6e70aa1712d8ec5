// Strict structural equality.
//
// Two graphs with shared parts can stand for far more pairs than they have objects. Once a walk grows long, it joins
// the objects that it compares into classes and skips any pair within one. Joining before the answer is known is sound,
// since the first difference ends the whole walk.
#include "base/names.h"
#include "heap/memo.h"
#include "heap/stack.h"
#include "value/external.h"
#include "value/make.h"
#include "value/table.h"
#include "value/walk.h"

enum {
    SHORT_WALK = 2048, ///< Work done before anything is remembered.
    MEMO_WORK = 8,     ///< For looking two objects up in a table that may be far larger than the caches.
    SMALL_LEVELS = 2,
    SMALL_LEAF = 16 ///< Work that is cheaper to repeat than to remember.
};

typedef struct slot_pairs {
    ges_wide_pointer left;
    ges_wide_pointer right;
    uint64_t count;
} slot_pairs;

typedef struct comparison {
    ges_heap *heap;
    uint64_t work;
    ges_memo classes; ///< From an object to another of its class, and so on to the one that stands for it.
} comparison;

typedef enum verdict {
    DIFFERENT,
    SAME,
    UNDECIDED ///< The objects must be read, at a cost that depends on their size.
} verdict;

GES_LOCAL_INLINE verdict same_if(bool same) {
    return same ? SAME : DIFFERENT;
}

GES_LOCAL_INLINE verdict undecided_if(bool possible) {
    return possible ? UNDECIDED : DIFFERENT;
}

/// Compares all that takes constant time.
GES_LOCAL_INLINE verdict glance(ges_value left, ges_value right) {
    if (left.header != right.header && !(ges_is_map(left) && ges_form_of(left) == ges_form_of(right))) {
        return DIFFERENT;
    }
    if (!ges_is_counted(left)) {
        return same_if(left.as.integer == right.as.integer || ges_is_nothing(left));
    }
    if (left.as.object == right.as.object && !ges_are_table_keys(left)) {
        return SAME;
    }
    // Numbers are canonical, so equal ones have equal bits.
    const ges_object *left_object = left.as.object;
    const ges_object *right_object = right.as.object;
    switch (ges_layout_of(left)) {
    case GES_LAYOUT_SPATIAL: return same_if(memcmp(left_object + 1, right_object + 1, 3 * sizeof(uint64_t)) == 0);
    case GES_LAYOUT_RANGE: return same_if(memcmp(left_object + 1, right_object + 1, 4 * sizeof(uint64_t)) == 0);
    case GES_LAYOUT_BOX:
        return same_if(ges_type_of(left) == ges_type_of(right) && ges_payload_of(left) == ges_payload_of(right));
    case GES_LAYOUT_STRING: return undecided_if(ges_string_of(left)->length == ges_string_of(right)->length);
    case GES_LAYOUT_BYTES: return undecided_if(ges_bytes_of(left)->count == ges_bytes_of(right)->count);
    case GES_LAYOUT_DICE: return undecided_if(ges_dice_of(left)->count == ges_dice_of(right)->count);
    case GES_LAYOUT_NAMES:
    case GES_LAYOUT_FIELDS:
    case GES_LAYOUT_LIST:
    case GES_LAYOUT_MAP:
    case GES_LAYOUT_MESSAGE:
        return undecided_if(((const ges_container *)left.as.object)->count ==
                            ((const ges_container *)right.as.object)->count);
    case GES_LAYOUT_WORD:
    case GES_LAYOUT_OPAQUE: break;
    }
    return DIFFERENT;
}

/// The bytes that decide for a text, tag, Bytes, dice or signature. For a value with slots to compare, `data` is NULL.
GES_LOCAL_INLINE ges_text content_of(ges_value value) {
    if (value.header == GES_FORM_HANDLER) {
        return ges_text_of(((const ges_signature *)value.as.object)->id);
    }
    switch (ges_layout_of(value)) {
    case GES_LAYOUT_STRING:
    case GES_LAYOUT_BYTES: return ges_raw_bytes_of(value);
    case GES_LAYOUT_DICE:
        return (ges_text){(const char *)ges_dice_of(value)->rolls, ges_dice_of(value)->count * sizeof(int32_t)};
    case GES_LAYOUT_SPATIAL:
    case GES_LAYOUT_RANGE:
    case GES_LAYOUT_LIST:
    case GES_LAYOUT_MAP:
    case GES_LAYOUTS_WITHOUT_ITEMS: break;
    }
    return (ges_text){NULL, 0};
}

/// The object that stands for a class. Each look-up halves the path to it, as in any union-find.
static const void *class_of(comparison *self, const void *object) {
    for (const void *parent; (parent = ges_memo_get(&self->classes, object)) != NULL;) {
        const void *grandparent = ges_memo_get(&self->classes, parent);
        if (grandparent == NULL) {
            return parent;
        }
        (void)ges_memo_put(self->heap, &self->classes, object, grandparent);
        object = grandparent;
    }
    return object;
}

/// SAME if two objects are of one class already, else joins them. DIFFERENT on failure.
static verdict join(comparison *self, ges_value left, ges_value right) {
    // Whether tables share their keys must not show, and it changes the counts of those texts.
    if (ges_are_table_keys(left) || ges_are_table_keys(right) ||
        !(ges_is_string(left) || ges_may_recur(left.as.object) || ges_may_recur(right.as.object))) {
        return UNDECIDED;
    }
    if (!ges_charge(self->heap, MEMO_WORK)) {
        return DIFFERENT;
    }
    const void *left_class = class_of(self, left.as.object);
    const void *right_class = class_of(self, right.as.object);
    if (left_class == right_class) {
        return SAME;
    }
    return undecided_if(ges_memo_put(self->heap, &self->classes, left_class, right_class));
}

static slot_pairs slots_of(const ges_container *left, const ges_container *right, unsigned skipped) {
    GES_ASSERT((left->object.flags & right->object.flags & GES_OBJECT_CONTAINER) != 0 && left->count == right->count);
    unsigned fields = left->object.flags >> GES_OBJECT_FIELDS_SHIFT;
    return (slot_pairs){{left->slots + skipped}, {right->slots + skipped}, (uint64_t)left->count + fields - skipped};
}

/// Looks into two objects that a glance left undecided. If they stay so, `slots` decide.
static verdict look_into(comparison *self, ges_value left, ges_value right, slot_pairs *slots) {
    ges_text content = content_of(left);
    uint64_t work = content.data != NULL ? content.length / 16 : ((const ges_container *)left.as.object)->count;
    if (self->work > SHORT_WALK && (content.data == NULL || work > SMALL_LEAF)) {
        verdict known = join(self, left, right);
        if (known != UNDECIDED) {
            return known;
        }
    }
    self->work += work + 1;
    if (content.data != NULL) {
        return same_if(ges_charge(self->heap, work) && ges_text_equal(content, content_of(right)));
    }
    if (left.header != GES_FORM_SHAPE) {
        *slots = slots_of(left.as.object, right.as.object, 0);
        return undecided_if(ges_order_entries(self->heap, left) && ges_order_entries(self->heap, right));
    }
    // A shape's other named slot is its serial, which is no part of its content.
    const ges_shape *left_shape = left.as.object;
    const ges_shape *right_shape = right.as.object;
    verdict names =
        left_shape->hash == right_shape->hash ? glance(left_shape->type_name, right_shape->type_name) : DIFFERENT;
    if (names == UNDECIDED) {
        names = look_into(self, left_shape->type_name, right_shape->type_name, slots);
    }
    *slots = slots_of(left.as.object, right.as.object, GES_SHAPE_FIELDS);
    return undecided_if(names == SAME);
}

static GES_NOINLINE bool walk(ges_heap *heap, ges_value left, ges_value right) {
    comparison self;
    self.heap = heap;
    self.work = 0;
    ges_memo_begin(&self.classes);
    slot_pairs first_frames[32];
    ges_stack stack = GES_STACK_IN(first_frames);
    slot_pairs slots = {{&left}, {&right}, 1};
    bool equal = true;
    while (equal && (slots.count != 0 || stack.count != 0)) {
        if (slots.count == 0) {
            slots = *GES_STACK_TOP(&stack, slot_pairs);
            stack.count--;
        }
        ges_value left_slot = *slots.left.at++;
        ges_value right_slot = *slots.right.at++;
        slots.count--;
        verdict outcome = ges_charge(heap, 1) ? glance(left_slot, right_slot) : DIFFERENT;
        slot_pairs inner;
        if (outcome == UNDECIDED && (outcome = look_into(&self, left_slot, right_slot, &inner)) == UNDECIDED) {
            slot_pairs *rest = slots.count != 0 ? GES_STACK_PUSH(heap, &stack, slot_pairs) : &slots;
            if (rest == NULL) {
                outcome = DIFFERENT;
            } else {
                *rest = slots;
                slots = inner;
            }
        }
        equal = outcome != DIFFERENT;
    }
    ges_stack_end(heap, &stack);
    ges_memo_end(heap, &self.classes);
    return equal;
}

/// Decides for small lists, and small maps of one shape, that hold little but numbers and short texts.
static verdict compare_small(ges_heap *heap, ges_value left, ges_value right, unsigned levels) {
    const ges_container *first = left.as.object;
    const ges_container *second = right.as.object;
    if (left.header != right.header) {
        return UNDECIDED;
    }
    if (ges_is_string(left) && ges_string_of(left)->length < SMALL_LEAF) {
        return same_if(ges_string_equal(left.as.object, right.as.object));
    }
    bool has_shape = ges_is_map(left) && !ges_is_table(left) && first->slots[0].as.object == second->slots[0].as.object;
    if (!(left.header == GES_FORM_LIST || has_shape) || levels == 0 || first->count > SMALL_LEAF) {
        return UNDECIDED;
    }
    verdict outcome = same_if(first->count == second->count && ges_charge(heap, first->count));
    for (uint32_t slot = has_shape; slot != first->count + has_shape && outcome == SAME; slot++) {
        ges_value one = first->slots[slot];
        ges_value other = second->slots[slot];
        if (!ges_is_counted(one)) {
            outcome =
                same_if(one.header == other.header && (one.as.integer == other.as.integer || ges_is_nothing(one)));
        } else if (one.header != other.header || one.as.object != other.as.object) {
            outcome = compare_small(heap, one, other, levels - 1);
        }
    }
    return outcome;
}

bool ges_equal(ges_heap *heap, ges_value left, ges_value right) {
    verdict outcome = glance(left, right);
    if (outcome != UNDECIDED) {
        return outcome == SAME;
    }
    ges_text content = content_of(left);
    if (content.data != NULL) {
        return (heap == NULL || ges_charge_bytes(heap, content.length)) && ges_text_equal(content, content_of(right));
    }
    outcome = compare_small(heap, left, right, SMALL_LEVELS);
    return outcome == UNDECIDED ? walk(heap, left, right) : outcome == SAME;
}
