// Steps that read and make collections, and reach the engine. Part of ges_run_fast.
// clang-format off
// A step remembers one shape that has the member, and one external type or else one shape that lacks it.
STEP(MEMBER):
    if (GES_LIKELY(LEFT->header == step->member.header)) {
        GIVE_PART(ges_cached_member(step, LEFT));
    }
    if (GES_LIKELY(LEFT->header == step->with.external.header)) {
        ges_value object = ges_copy_of(LEFT);
        ges_heap *heap = HEAP;
        if (GES_LIKELY(ges_is_quick_to_ask(heap, step, object))) {
            GIVE_UNLESS_FAILED(ges_ask_for_field(heap, step, object));
        }
        if (ges_is_map(object)) {
            GIVE(GES_NOTHING);
        }
        if (ges_has_cached_field(step, ges_type_of(object))) {
            GIVE_UNLESS_FAILED(ges_external_field(heap, object, step->field));
        }
    }
    if (ges_is_spatial(*LEFT) && step->axis < 3) {
        GIVE_NUMBER(ges_xyz_of(*LEFT)[step->axis], GES_HEADER(GES_FORM_FLOAT, ges_unit_in(LEFT)));
    }
    GIVE_UNLESS_FAILED(ges_read_uncached_member(vm, step, *LEFT));
STEP(CHECK):
    GIVE(ges_of_boolean(ges_form_of(*LEFT) == step->form));
STEP(DEFAULT):
    if (ges_is_nothing(*LEFT)) {
        GIVE_COPY(RIGHT);
    }
    if (!ges_is_counted(*LEFT) || ges_is_filled(LEFT)) {
        GIVE_COPY(LEFT);
    }
    goto operate;
STEP(IS_EMPTY):
    GIVE(ges_of_boolean((ges_is_filled(LEFT) || ges_has_value(*LEFT)) != step->form));
STEP(PROPERTY):
    if (GES_LIKELY(ges_is_map_and_name(RIGHT, LEFT))) {
        left = ges_map_lookup(*RIGHT, ges_string_of(*LEFT));
        if (GES_UNLIKELY(left == NULL)) {
            GIVE(GES_NOTHING);
        }
        GIVE_COPY(left);
    }
read_item:
    left = ges_item_numbered(RIGHT, LEFT);
    if (left != NULL) {
        GIVE_COPY(left);
    }
    if (ges_is_string(*RIGHT) && IS_INTEGER(LEFT) && LEFT->as.integer > 0) {
        GIVE_UNLESS_FAILED(ges_string_scalar_at(HEAP, ges_string_of(*RIGHT), LEFT->as.integer - 1));
    }
    goto operate;
STEP(TAKE_PROPERTY):
    if (!ges_is_map_and_name(RIGHT, LEFT) || ges_string_of(*LEFT)->length == 0) {
        goto read_item;
    }
    left = ges_map_search(*RIGHT, ges_string_of(*LEFT));
    if (left == NULL) {
        GIVE(GES_NOTHING);
    }
    right = RIGHT;
    goto take_part;
STEP(TAKE_MEMBER):
    if (GES_UNLIKELY(LEFT->header != step->member.header) && !ges_cache_member(step, *LEFT)) {
        goto perform;
    }
    left = ges_cached_member(step, LEFT);
    right = LEFT;
take_part:
    if (ges_is_counted(*left) && ges_is_unique(*right) && !OP->lists_key) {
        GIVE(ges_take((ges_value *)left));
    }
    GIVE_UNLESS_FAILED(ges_take_from(HEAP, OP, cells, (ges_value *)left));
STEP(COUNT):
    if (LEFT->header == GES_FORM_LIST || ges_is_map(*LEFT)) {
        GIVE_INTEGER(ges_list_of(*LEFT)->count);
    }
    if (ges_is_string(*LEFT)) {
        GIVE_INTEGER(ges_string_of(*LEFT)->scalars);
    }
    goto operate;
STEP(NEXT):
    left = LEFT;
    if (left->header == GES_FORM_RANGE_ITERATOR) {
        ges_range_iterator *range = left->as.object;
        if (GES_UNLIKELY(range->left == 0)) {
            JUMP(0);
        }
        PAY_FOR_ROUND()
        range->left--;
        integer = (int64_t)range->next;
        range->next += range->step;
        GIVE_INTEGER(integer);
    }
    if (left->header == GES_FORM_ARRAY_ITERATOR) {
        ges_array_iterator *array = left->as.object;
        left = array->next.at;
        if (GES_UNLIKELY(left == array->end.at)) {
            JUMP(0);
        }
        PAY_FOR_ROUND()
        array->next.at = left + 1;
        GIVE_PART(left);
    }
    if (left->header == GES_FORM_OTHER_ITERATOR) {
        vm->step = step;
        // The iterator may use its last item again, once that has no other holder.
        ges_store(HEAP, OUT, GES_NOTHING);
        if (GES_LIKELY(ges_compound_next(&vm->env, *left, OUT))) {
            GO_ON_UNLESS_FAILED();
        }
        integer = 0;
        goto take_edge_unless_failed;
    }
    goto perform_or_jump;
STEP(NEXT_COMPONENTS): {
    vm->step = step;
    bool advanced = ges_iterator_next_components(&vm->env, *LEFT, vm->operands, OP->output_count);
    for (size_t index = OP->output_count; index-- != 0;) {
        ges_store(HEAP, &cells[OP->outputs[index]], ges_copy_of(&vm->operands[index]));
    }
    if (GES_LIKELY(advanced)) {
        GO_ON_UNLESS_FAILED();
    }
    integer = 0;
    goto take_edge_unless_failed;
}
STEP(PASS):
    if (GES_UNLIKELY((LEFT->header | step->pass.ignored) != step->pass.header)) {
        if ((uint8_t)step->pass.header == GES_FORM_TEXT) {
            GIVE_UNLESS_FAILED(ges_to_text(HEAP, *LEFT));
        }
        if (OP->action == GES_ACTION_OPERATE) {
            goto operate;
        }
        goto perform;
    }
    GIVE_COPY(LEFT);
STEP(PASS_CUSTOM):
    GUARD(LEFT->header == step->record_header || ges_cache_custom_type(HEAP, step, *LEFT))
    GIVE_COPY(LEFT);
STEP(SPREAD):
    GUARD(ges_spread_fields(vm, step, cells))
    GO_ON();
STEP(CONTAINS):
    GIVE_UNLESS_FAILED(ges_contains(&vm->env, *LEFT, *RIGHT));
STEP(LIST_BEGIN):
    GIVE_UNLESS_FAILED(ges_list_builder_new(&vm->env));
STEP(LIST_ADD): {
    ges_value *place = ges_builder_place(LEFT);
    if (GES_LIKELY(place != NULL)) {
        *place = ges_retain(ges_copy_of(RIGHT));
        GO_ON();
    }
    goto operate;
}
STEP(LIST_ADD_TAKEN): {
    ges_value *place = ges_builder_place(LEFT);
    if (GES_LIKELY(place != NULL)) {
        ges_value *source = RIGHT;
        *place = ges_copy_of(source);
        *source = GES_NOTHING;
        GO_ON();
    }
    vm->step = step;
    (void)ges_list_builder_add(&vm->env, *LEFT, *RIGHT);
    ges_store(HEAP, RIGHT, GES_NOTHING);
    GO_ON_UNLESS_FAILED();
}
STEP(LIST_FINISH):
    GIVE_UNLESS_FAILED(ges_within_depth(HEAP, ges_list_builder_finish(HEAP, *LEFT)));
STEP(MAKE_MAP):
    if (GES_LIKELY(step->is_simple)) {
        const ges_op *op = OP;
        ges_shape *shape = op->link.layout.shape;
        vm->step = step;
        ges_map *map = ges_map_new(HEAP, shape);
        if (GES_UNLIKELY(map == NULL)) {
            goto failed;
        }
        map->count = step->argument_count;
        for (size_t index = step->argument_count; index-- != 0;) {
            map->values[index] = ges_retain(ges_copy_of(CELL(step->with.arguments[index])));
        }
        GIVE(((ges_value){(uint64_t)shape->map_header.as.integer, {.object = map}}));
    }
    GIVE_UNLESS_FAILED(ges_perform_map(HEAP, OP, cells));
STEP(MAKE_LIST):
    GIVE_UNLESS_FAILED(ges_perform_list(HEAP, OP, cells));
STEP(APPEND):
    if (GES_LIKELY(step->may_change && ges_has_room_in_place(LEFT, RIGHT))) {
        ges_list_put(ges_list_of(*LEFT), ges_retain(ges_copy_of(RIGHT)));
        GIVE_CHANGED();
    }
    GIVE_UNLESS_FAILED(ges_perform_append(vm, OP, cells));
STEP(UPDATE):
    if (GES_UNLIKELY(LEFT->header != step->member.header)) {
        ges_cache_changes(step, *LEFT);
    } else if (GES_LIKELY(step->may_change) && GES_LIKELY(ges_is_unique(*LEFT))) {
        ges_make_cached_changes(HEAP, step, cells, *LEFT);
        GIVE_CHANGED();
    } else if (!step->may_change || ges_map_of(*LEFT)->object.references != 1) {
        GIVE_UNLESS_FAILED(ges_copy_with_changes(HEAP, step, cells));
    }
    GIVE_UNLESS_FAILED(ges_perform_update(vm, OP, cells));
STEP(ONLY_ITEM):
    PAY_FOR_ROUND()
    GO_ON();
STEP(SET_KEY):
    if (GES_LIKELY(step->may_change) && GES_LIKELY(ges_form_of(*LEFT) == GES_FORM_MAP) &&
        GES_LIKELY(ges_is_unique(*LEFT)) && GES_LIKELY(ges_is_string(*RIGHT)) &&
        GES_LIKELY(ges_string_of(*RIGHT)->length - 1 < GES_FREE_NAME_BYTES - 1)) {
        ges_value *place = ges_map_lookup(*LEFT, ges_string_of(*RIGHT));
        if (GES_LIKELY(place != NULL)) {
            ges_store(HEAP, place, ges_retain(ges_copy_of(CELL(step->third))));
            GIVE_CHANGED();
        }
    }
    GIVE_UNLESS_FAILED(ges_perform_set_key(vm, OP, cells));
STEP(EXTENSION):
    GIVE_UNLESS_FAILED(ges_perform_extension(vm, OP, cells));
STEP(EMIT): {
    size_t count = step->argument_count;
    ges_message *message = ges_message_with_room(HEAP, step->signature, count);
    if (GES_UNLIKELY(message == NULL)) {
        goto failed;
    }
    message->count = (uint32_t)count;
    message->is_plain = true;
    // Of several arguments from one register, the first is the one that may be handed over.
    while (count-- != 0) {
        ges_value *source = CELL(step->with.arguments[count]);
        given = message->arguments[count] = ges_copy_of(source);
        if (GES_UNLIKELY(ges_is_counted(given))) {
            message->is_plain = false;
            if ((step->handed >> count & 1) != 0) {
                *source = GES_NOTHING;
            } else {
                (void)ges_retain(given);
            }
        }
    }
    vm->step = step;
    if (GES_UNLIKELY(!vm->emit(vm, message, step->origin))) {
        goto failed;
    }
    if (GES_UNLIKELY(HEAP->overdrawn)) {
        goto failed_or_overdrawn;
    }
    GO_ON();
}
STEP(SEND): {
    vm->step = step;
    bool accepted = ges_perform_send(vm, OP, cells);
    if (OP->writes) {
        ges_store(HEAP, OUT, ges_of_boolean(accepted));
    }
    GO_ON_UNLESS_FAILED();
}
