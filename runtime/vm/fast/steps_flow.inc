// Steps that jump, iterate, move values and change their types. Part of ges_run_fast.
// clang-format off
STEP(JUMP):
    JUMP(0);
STEP(TRUTH):
    if (GES_LIKELY(LEFT->header == GES_FORM_BOOLEAN)) {
        DECIDE(LEFT->as.integer != 0);
    }
    if (ges_truth_of(*LEFT) == GES_TRUTH_UNKNOWN) {
        TAKE_PLANNED_EDGE(2);
        RESUME();
    }
    DECIDE(ges_truth_of(*LEFT) == GES_TRUTH_TRUE);
STEP(IS_NOTHING):
    DECIDE(ges_is_nothing(*LEFT));

STEP(COUNT_UP_K):
    integer = step->constant.as.integer;
    goto count_up;
STEP(COUNT_UP):
    integer = SLOT(right)->integer;
count_up:
    GUARD(ges_subtract_exact(integer, SLOT(left)->integer, &integer) && integer != INT64_MAX)
    GUARD(!step->is_limited || vm->env.limits->max_range_items <= 0 || integer < vm->env.limits->max_range_items)
    SLOT(out)->counter.next = (uint64_t)SLOT(left)->integer;
    SLOT(out)->counter.left = integer < 0 ? 0 : integer + 1;
    GO_ON();
STEP(OPEN): {
    GUARD(LEFT->header == GES_FORM_LIST)
    ges_list *list = ges_list_of(*LEFT);
    ges_slot *cursor = SLOT(out);
    cursor->cursor.end = list->items + list->count;
    cursor->cursor.next = list->items;
    GO_ON();
}
STEP(OPEN_MAP):
    GUARD(ges_may_open_map(&vm->env, *LEFT))
    SLOT(out)->cursor.next = ges_map_of(*LEFT)->values;
    SLOT(out)->cursor.end = ges_map_of(*LEFT)->values + ges_map_of(*LEFT)->count;
    GO_ON();
STEP(LAST_KEY):
    left = &ges_shape_of(ges_map_of(*RIGHT))->keys[SLOT(left)->cursor.next - 1 - ges_map_of(*RIGHT)->values];
    LEND_VALUE(left);
STEP(ENTRY):
    GIVE_UNLESS_FAILED(ges_entry_of(HEAP, *LEFT, *RIGHT));
STEP(BUILDER):
    integer = step->form == GES_AS_COUNTER ? SLOT(left)->counter.left : SLOT(left)->cursor.end - SLOT(left)->cursor.next;
    GIVE_UNLESS_FAILED(ges_list_builder_for(&vm->env, integer));

#define COUNT_ON()                                                                                                     \
    do {                                                                                                               \
        ges_slot *counter = SLOT(left);                                                                                \
        if (GES_UNLIKELY(counter->counter.left == 0)) {                                                                \
            JUMP(0);                                                                                                   \
        }                                                                                                              \
        PAY_FOR_ROUND()                                                                                                \
        counter->counter.left--;                                                                                       \
        integer = (int64_t)counter->counter.next;                                                                      \
        counter->counter.next += (uint64_t)step->constant.as.integer;                                                  \
        GIVE_UNBOXED(integer);                                                                                         \
    } while (0)

#define FIND_NEXT_ITEM()                                                                                               \
    do {                                                                                                               \
        ges_slot *cursor = SLOT(left);                                                                                 \
        left = cursor->cursor.next;                                                                                    \
        if (GES_UNLIKELY(left == cursor->cursor.end)) {                                                                \
            JUMP(0);                                                                                                   \
        }                                                                                                              \
        PAY_FOR_ROUND()                                                                                                \
        cursor->cursor.next = (ges_value *)left + 1;                                                                   \
    } while (0)

STEP(JUMP_TO_COUNT):
    TAKE_EDGE(0);
    COUNT_ON();
STEP(NEXT_COUNT):
    COUNT_ON();
STEP(JUMP_TO_ITEM):
    TAKE_EDGE(0);
    FIND_NEXT_ITEM();
    LEND_VALUE(left);
STEP(NEXT_ITEM):
    FIND_NEXT_ITEM();
    LEND_VALUE(left);
STEP(JUMP_TO_TAKE):
    TAKE_EDGE(0);
    goto take_item;
take_item: STEP(TAKE_ITEM):
    FIND_NEXT_ITEM();
    if (ges_is_unique(*RIGHT)) {
        GIVE(ges_take((ges_value *)left));
    }
    // A snapshot must not show in what is copied later, so a pinned list is exchanged for one that can give its items.
    if (GES_UNLIKELY(ges_list_of(*RIGHT)->object.references == 1)) {
        integer = left - ges_list_of(*RIGHT)->items;
        if (!ges_make_changeable(HEAP, RIGHT)) {
            goto failed;
        }
        SLOT(left)->cursor.next = ges_list_of(*RIGHT)->items + integer + 1;
        SLOT(left)->cursor.end = ges_list_of(*RIGHT)->items + ges_list_of(*RIGHT)->count;
        GIVE(ges_take(&ges_list_of(*RIGHT)->items[integer]));
    }
    GIVE_COPY(left);
out_of_rounds:
    vm->env.loops_left = 0;
    (void)ges_charge_loop(&vm->env);
    goto failed;

STEP(SET_K):
    LEND_VALUE(CONSTANT);
STEP(SET_VALUE):
    LEND_VALUE(LEFT);
STEP(SET_INTEGER):
STEP(SET_REAL):
    SLOT(out)->integer = SLOT(left)->integer;
    GO_ON();
STEP(SET_VECTOR):
    TAKE_VECTOR(SLOT(left)->xyz);
    GIVE_VECTOR();
STEP(COPY):
    GIVE_COPY(LEFT);
STEP(COPY_K):
    GIVE_COPY(CONSTANT);

STEP(BOX_INTEGER):
    GIVE_INTEGER(SLOT(left)->integer);
#define NOTED_HEADER(form) ges_noted_header((uint8_t)(form), *ges_note_for(step))
STEP(BOX_REAL):
    GIVE_NUMBER(SLOT(left)->real, NOTED_HEADER(GES_FORM_FLOAT));
STEP(BOX_VECTOR):
    GIVE_SPATIAL(NOTED_HEADER(step->header), SLOT(left)->xyz[0], SLOT(left)->xyz[1], SLOT(left)->xyz[2]);
STEP(UNBOX_INTEGER):
    LEND_INTEGER(LEFT);
STEP(UNBOX_REAL):
    LEND_REAL(LEFT);
STEP(UNBOX_VECTOR):
    LEND_VECTOR(LEFT);
STEP(UNITS):
    ges_unbind_units(step);
    GO_ON();

// LEND_REAL and LEND_VECTOR come to these with a `left` that lacks the step's own header. Once a unit has been
// learnt, the step runs again.
lend_other_real:
    real_header = NOTED_HEADER(GES_FORM_FLOAT);
    if (left->header == real_header) {
        *ges_note_for(step) |= GES_BOUND;
        real = left->as.real;
        GIVE_UNBOXED(real);
    }
    if (GES_LIKELY(left->header == (real_header ^ 1))) {
        GUARD(ges_integer_is_bounded(left->as.integer))
        *ges_note_for(step) |= GES_BOUND;
        real = (double)left->as.integer;
        GIVE_UNBOXED(real);
    }
    GUARD(ges_bind_unit_at(vm, step, left->header))
    RESUME();
lend_other_vector:
    if (GES_LIKELY(left->header == NOTED_HEADER(step->header))) {
        *ges_note_for(step) |= GES_BOUND;
        TAKE_VECTOR(ges_xyz_of(*left));
        GIVE_VECTOR();
    }
    GUARD(ges_bind_unit_at(vm, step, left->header))
    RESUME();

#define PART_STEPS(steps)                                                                                              \
    steps(VALUE);                                                                                                      \
    steps(INTEGER);                                                                                                    \
    steps(REAL);                                                                                                       \
    steps(VECTOR)

#define FIND_MEMBER()                                                                                                  \
    if (GES_LIKELY(LEFT->header == step->member.header)) {                                                             \
        left = ges_cached_member(step, LEFT);                                                                          \
    } else {                                                                                                           \
        left = ges_find_uncached_member(step, *LEFT);                                                                  \
        GUARD(left != NULL)                                                                                            \
    }                                                                                                                  \
    (void)0

/// For a copy of MEMBER_INTEGER, which leaves the rest to the original.
#define LEND_CACHED_INTEGER()                                                                                          \
    if (GES_UNLIKELY(LEFT->header != step->member.header)) {                                                           \
        goto STEP(MEMBER_INTEGER);                                                                                     \
    }                                                                                                                  \
    LEND_INTEGER(ges_cached_member(step, LEFT))

#define FIND_ITEM(number)                                                                                              \
    if (GES_LIKELY(LEFT->header == GES_FORM_LIST) && GES_LIKELY((uint64_t)(number) - 1 < ges_list_of(*LEFT)->count)) { \
        left = &ges_list_of(*LEFT)->items[(number) - 1];                                                               \
    } else {                                                                                                           \
        GUARD(LEFT->header == GES_FORM_LIST || ges_is_nothing(*LEFT))                                                  \
        left = &ges_missing_part;                                                                                      \
    }                                                                                                                  \
    (void)0

#define MEMBER_STEP(type)                                                                                              \
    STEP(MEMBER_##type):                                                                                               \
        FIND_MEMBER();                                                                                                 \
        LEND_##type(left)
#define ITEM_STEPS(type)                                                                                               \
    STEP(ITEM_K_##type):                                                                                               \
        integer = step->constant.as.integer;                                                                           \
        goto item_##type;                                                                                              \
    STEP(ITEM_##type):                                                                                                 \
        integer = SLOT(right)->integer;                                                                                \
    item_##type:                                                                                                       \
        FIND_ITEM(integer);                                                                                            \
        LEND_##type(left)

PART_STEPS(MEMBER_STEP);
PART_STEPS(ITEM_STEPS);
STEP(KEY):
    if (GES_LIKELY(ges_is_map_and_name(LEFT, RIGHT))) {
        left = ges_map_probe(*LEFT, ges_string_of(*RIGHT));
        if (GES_LIKELY(left != NULL)) {
            if (GES_LIKELY(step->header == GES_FORM_INTEGER)) {
                LEND_INTEGER(left);
            }
            goto lend_found;
        }
    }
    left = ges_find_by_key(*LEFT, *RIGHT);
    GUARD(left != NULL)
lend_found:
    if (step->header == 0) {
        LEND_VALUE(left);
    }
    if (step->header == GES_FORM_INTEGER) {
        LEND_INTEGER(left);
    }
    if ((uint8_t)step->header == GES_FORM_FLOAT) {
        goto lend_other_real;
    }
    goto lend_other_vector;
STEP(LIST_LENGTH):
    GUARD(LEFT->header == GES_FORM_LIST)
    integer = ges_list_of(*LEFT)->count;
    GIVE_UNBOXED(integer);
