// Lists and dice.
#include "value/keys.h"
#include "value/make.h"

extern inline ges_list *ges_list_new(ges_heap *heap, uint64_t capacity);
extern inline void ges_list_put(ges_list *list, ges_value item);
extern inline bool ges_list_push(ges_heap *heap, ges_list **list, ges_value item);
extern inline ges_value ges_of_list(ges_list *list);

enum {
    FEW_ITEMS = 8,
    FEW_ROLLS = 24
};

bool ges_list_resize(ges_heap *heap, ges_list **list, uint64_t capacity) {
    ges_list *old = *list;
    GES_ASSERT(ges_is_unique(ges_of_list(old)));
    ges_list *moved = ges_list_new(heap, capacity > old->count ? capacity : old->count);
    if (GES_UNLIKELY(moved == NULL)) {
        return false;
    }
    *list = moved;
    moved->count = old->count;
    if (old->count <= FEW_ITEMS) {
        (void)ges_copy_plain(moved->items, old->items, old->count);
    } else {
        memcpy(moved->items, old->items, old->count * sizeof(ges_value));
    }
    if (GES_UNLIKELY(heap->shared)) {
        old->count = 0;
        ges_value_release(ges_of_list(old));
    } else {
        ges_object_recycle(heap, &old->object);
    }
    return true;
}

bool ges_list_push_text(ges_heap *heap, ges_list **list, ges_text text) {
    ges_value item = ges_of_string(heap, GES_FORM_TEXT, text);
    return !ges_is_nothing(item) && ges_list_push(heap, list, item);
}

ges_value ges_list_from(ges_heap *heap, const ges_value *items, size_t count) {
    ges_list *list = ges_list_new(heap, count);
    if (list != NULL) {
        ges_hold_all(heap, items, count, list->items);
        list->count = (uint32_t)count;
    }
    return ges_of_list(list);
}

ges_dice *ges_dice_new(ges_heap *heap, uint64_t capacity) {
    uint64_t count = capacity < GES_LARGEST_OBJECT_BYTES ? capacity : GES_LARGEST_OBJECT_BYTES;
    ges_dice *dice = ges_object_new(heap, offsetof(ges_dice, rolls) + count * sizeof(int32_t), 0);
    if (dice != NULL) {
        dice->sum = 0;
        dice->count = 0;
    }
    return dice;
}

static void sort_few_rolls(int32_t *rolls, size_t count) {
    for (size_t next = 1; next < count; next++) {
        int32_t roll = rolls[next];
        size_t place = next;
        for (; place != 0 && rolls[place - 1] < roll; place--) {
            rolls[place] = rolls[place - 1];
        }
        rolls[place] = roll;
    }
}

/// Sinks a roll from `place` in a binary heap with the lowest roll on top.
static void sink(int32_t *rolls, size_t count, size_t place, int32_t roll) {
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && rolls[child + 1] < rolls[child];
        if (rolls[child] >= roll) {
            break;
        }
        rolls[place] = rolls[child];
    }
    rolls[place] = roll;
}

static void sort_many_rolls(int32_t *rolls, size_t count) {
    for (size_t place = count / 2; place-- != 0;) {
        sink(rolls, count, place, rolls[place]);
    }
    while (--count != 0) {
        int32_t last = rolls[count];
        rolls[count] = rolls[0];
        sink(rolls, count, 0, last);
    }
}

ges_value ges_dice_finish(ges_heap *heap, ges_dice *dice) {
    if (dice == NULL) {
        return GES_NOTHING;
    }
    GES_ASSERT(offsetof(ges_dice, rolls) + dice->count * sizeof(int32_t) <= ges_capacity_of(&dice->object));
    bool sorted = true;
    dice->sum = 0;
    for (uint32_t index = 0; index < dice->count; index++) {
        dice->sum += dice->rolls[index];
        sorted &= index == 0 || dice->rolls[index - 1] >= dice->rolls[index];
    }
    ges_value value = ges_of_object(GES_FORM_DICE, dice);
    if (!ges_charge(heap, sorted ? dice->count / 4 : ges_sort_work(dice->count, dice->count))) {
        ges_drop(heap, value);
        return GES_NOTHING;
    }
    if (!sorted) {
        (dice->count <= FEW_ROLLS ? sort_few_rolls : sort_many_rolls)(dice->rolls, dice->count);
    }
    return value;
}
