// Plans the reading of members and items without counting references, and keeps maps, ranges and iterators from being
// made while nothing needs their objects.
#include "vm/plan/planner.h"
#include "vm/scalar/families.h"

enum {
    FURTHEST_LOOP = 32 ///< From the making of an iterator to its loop, in nodes.
};

static ges_known *operand(ges_planner *planner, unsigned index) {
    return ges_held_in(planner, planner->node->op->reads[index]);
}

static ges_known *integer_constant(ges_planner *planner, int64_t integer) {
    return ges_new_constant(planner, ges_of_integer(integer, GES_UNIT_NONE), GES_PLAN_NONE);
}

ges_draft *ges_draft_guard(ges_planner *planner, ges_plan_kind kind, ges_plan_type type, ges_known *left) {
    uint32_t exit = ges_exit_for_guard(planner);
    ges_draft *draft = ges_draft_action(planner, kind, type);
    draft->action.exit = exit;
    draft->action.left = ges_read_cell(left);
    return draft;
}

ges_known *ges_give_part(ges_planner *planner, ges_draft *draft, ges_known *whole, ges_guess guess) {
    ges_known *part = ges_new_known(planner, GES_AS_VALUE, 0);
    part->owner = whole->is_owned ? whole : whole->owner;
    part->guess = guess;
    return ges_give(planner, draft, part);
}

static ges_known *give_part(ges_planner *planner, ges_draft *draft, ges_known *whole) {
    return ges_give_part(planner, draft, whole, planner->guesses.results[ges_op_address(planner)]);
}

static bool is_boxed(const ges_known *value) {
    return value->type == GES_AS_VALUE || value->type == GES_AS_CONSTANT;
}

/// The index of a literal's field, or -1.
static int find_field(const ges_planner *planner, const ges_known *map, ges_text name) {
    const ges_image *image = &planner->module->program->image;
    ges_index_list keys = ges_image_list(image, planner->module->ops[map->op].instruction.x);
    for (unsigned index = 0; index < keys.count; index++) {
        ges_text key = image->strings[keys.items[index]];
        if (key.length == name.length && memcmp(key.data, name.data, key.length) == 0) {
            return (int)index;
        }
    }
    return -1;
}

static ges_known *plan_member(ges_planner *planner) {
    const ges_op *op = planner->node->op;
    ges_known *object = operand(planner, 0);
    ges_text name = ges_text_of(op->link.constant);
    ges_guess guess = ges_header_expected(planner, object);
    if (name.length >= GES_FREE_NAME_BYTES) {
        return NULL;
    }
    if (object->type == GES_AS_ENTRY) {
        return ges_part_of_entry(planner, object, name);
    }
    if (ges_field_count(planner, object) != 0) {
        int index = find_field(planner, object, name);
        ges_known *field =
            index >= 0 ? ges_field_of(planner, object, (unsigned)index) : &planner->truths[GES_NOTHING_EDGE];
        ges_forget_field(planner, object, field);
        return field;
    }
    ges_known *member = ges_reuse_fact(planner, object, op->instruction.x);
    if (member != NULL || !(ges_is_unboxed(object) ? ges_has_spare_slots(planner) : ges_is_worth_guessing(planner))) {
        return member;
    }
    if (ges_guesses_spatial(guess) && ges_axis_named(name) >= 0) {
        return ges_plan_typed(planner, GES_DO_AXIS, ges_guess_of_item(guess), ges_unboxed(planner, object, guess),
                              integer_constant(planner, ges_axis_named(name)));
    }
    // What the engine sends may be an external value, whose fields must be asked for each time.
    if (object->type != GES_AS_VALUE || ges_collection_in(guess) != GES_IN_MAP) {
        return NULL;
    }
    member = give_part(planner, ges_draft_guard(planner, GES_DO_MEMBER, GES_AS_VALUE, object), object);
    ges_remember(planner, (ges_fact){object, member, op->instruction.x, ges_op_address(planner)});
    return member;
}

static bool may_be_list(ges_planner *planner, const ges_known *value) {
    ges_guess guess = ges_header_expected(planner, value);
    return is_boxed(value) && (ges_collection_in(guess) == GES_IN_LIST || guess == GES_GUESS_OPEN);
}

static bool may_be_plain(ges_guess guess) {
    return ges_guesses_number(guess) &&
           (ges_unit_guessed(guess) == GES_UNIT_NONE || ges_has_open_unit((uint16_t)guess));
}

static ges_known *plan_item(ges_planner *planner, ges_known *list, ges_known *index) {
    ges_guess key = ges_header_expected(planner, index);
    bool is_list = ges_collection_in(ges_header_expected(planner, list)) == GES_IN_LIST;
    if (!may_be_list(planner, list) || !(may_be_plain(key) || (key == GES_GUESS_OPEN && is_list)) ||
        !(is_list && index->type == GES_AS_INTEGER ? ges_has_spare_slots(planner) : ges_is_worth_guessing(planner))) {
        return NULL;
    }
    index = ges_unboxed(planner, index, GES_FORM_INTEGER);
    list = ges_in_cell(planner, list, GES_AS_VALUE);
    uint32_t place = ges_key_of_result(planner, GES_DO_ITEM, index);
    ges_known *item = place != 0 ? ges_reuse_fact(planner, list, place) : NULL;
    if (item == NULL) {
        ges_draft *draft = ges_draft_guard(planner, GES_DO_ITEM, GES_AS_VALUE, list);
        draft->action.right = ges_read_operand(draft, index, GES_AS_INTEGER);
        item = give_part(planner, draft, list);
        if (place != 0) {
            ges_remember(planner, (ges_fact){list, item, place, ges_op_address(planner)});
        }
    }
    return item;
}

static ges_known *plan_key(ges_planner *planner, ges_known *map, ges_known *key) {
    if (!is_boxed(map) || !is_boxed(key) || !ges_is_worth_guessing(planner)) {
        return NULL;
    }
    map = ges_in_cell(planner, map, GES_AS_VALUE);
    key = ges_in_cell(planner, key, GES_AS_VALUE);
    ges_draft *draft = ges_draft_guard(planner, GES_DO_KEY, GES_AS_VALUE, map);
    draft->action.right = ges_read_cell(key);
    return give_part(planner, draft, map);
}

static ges_known *plan_count(ges_planner *planner) {
    ges_known *list = operand(planner, 0);
    if (list->type != GES_AS_VALUE || ges_collection_in(list->guess) != GES_IN_LIST ||
        !ges_is_worth_guessing(planner)) {
        return NULL;
    }
    return ges_give(planner, ges_draft_guard(planner, GES_DO_COUNT, GES_AS_INTEGER, list),
                    ges_new_known(planner, GES_AS_INTEGER, GES_FORM_INTEGER));
}

static ges_known *plan_end(ges_planner *planner) {
    ges_known *list = operand(planner, 0);
    ges_known *index = ges_collection_in(list->guess) != GES_IN_LIST ? NULL
                       : ges_opcode_at(planner->node) == GES_OP_LAST ? plan_count(planner)
                                                                     : integer_constant(planner, 1);
    return index != NULL ? plan_item(planner, list, index) : NULL;
}

/// A field of an unmade map may be unboxed, but has no parts of its own.
static ges_known *as_field(ges_planner *planner, uint16_t reg) {
    ges_known *value = ges_held_in(planner, reg);
    return ges_is_unboxed(value) ? value : ges_boxed(planner, value);
}

static ges_known *defer_map(ges_planner *planner) {
    const ges_op *op = planner->node->op;
    // MaxValueDepth strikes where a map is made.
    if (planner->module->heap->depth_limit != 0 || op->list_count == 0 || op->list_count > GES_MOST_UNMADE_FIELDS ||
        op->link.layout.shape->count != op->list_count) {
        return NULL;
    }
    ges_known *map = ges_new_whole(planner, GES_AS_MAP, op->list_count);
    map->op = ges_op_address(planner);
    for (unsigned index = 0; index < map->count; index++) {
        map->parts[index] = as_field(planner, op->list[index]);
    }
    return map;
}

/// An unmade map stays so if only fields that it has are set.
static ges_known *defer_update(ges_planner *planner) {
    const ges_op *op = planner->node->op;
    const ges_known *old = operand(planner, 0);
    if (old->type != GES_AS_MAP || old->record != GES_PLAN_NONE) {
        return NULL;
    }
    ges_known *map = ges_new_whole(planner, GES_AS_MAP, old->count);
    map->op = old->op;
    memcpy(map->parts, old->parts, map->count * sizeof(ges_known *));
    for (unsigned index = 0; index < op->list_count; index++) {
        int place = find_field(planner, map, ges_text_of(op->link.layout.shape->keys[op->link.layout.slots[index]]));
        if (place < 0) {
            return NULL;
        }
        map->parts[place] = as_field(planner, op->list[index]);
    }
    return map;
}

static ges_known *plan_record(ges_planner *planner) {
    ges_known *fields = operand(planner, 0);
    const ges_op *op = planner->node->op;
    if (fields->type == GES_AS_MAP && ges_record_fits(op, planner->module->ops[fields->op].link.layout.shape)) {
        ges_known *record = ges_new_whole(planner, GES_AS_MAP, fields->count);
        record->parts = fields->parts;
        record->op = fields->op;
        record->record = ges_op_address(planner);
        return record;
    }
    // A map that has only just been made, and that nothing else will see, can as well be made as the record.
    ges_plan_action *writer = fields->epoch == planner->state->epoch ? &fields->writer->action : NULL;
    if (writer == NULL || planner->module->heap->depth_limit != 0 || writer->kind != GES_DO_PERFORM ||
        writer->op_action != GES_ACTION_MAKE_MAP || writer->op + 1 != ges_op_address(planner) ||
        !ges_record_fits(op, planner->module->ops[writer->op].link.layout.shape) ||
        (op->out != op->reads[0] &&
         ges_has_bit(ges_live_at(planner, planner->node + 1), planner->node->base + op->reads[0]))) {
        return NULL;
    }
    writer->record = ges_op_address(planner);
    return fields;
}

static bool may_be_whole(ges_planner *planner, const ges_known *bound) {
    ges_guess guess = ges_header_expected(planner, bound);
    return guess == GES_FORM_INTEGER || guess == GES_GUESS_OPEN ||
           (may_be_plain(guess) && bound->type != GES_AS_CONSTANT);
}

static bool is_stride(const ges_known *step) {
    int64_t stride = step->constant.as.integer;
    return step->constant.header == GES_FORM_INTEGER && stride != 0 && stride != INT64_MIN;
}

static ges_known *defer_range(ges_planner *planner) {
    unsigned count = planner->node->op->read_count;
    if (!may_be_whole(planner, operand(planner, 0)) || !may_be_whole(planner, operand(planner, 1)) ||
        (count == 3 && !is_stride(operand(planner, 2))) || !ges_has_spare_slots(planner)) {
        return NULL;
    }
    ges_known *range = ges_new_whole(planner, GES_AS_RANGE, count);
    range->op = ges_op_address(planner);
    for (unsigned index = 0; index < range->count; index++) {
        range->parts[index] = ges_unboxed(planner, operand(planner, index), GES_FORM_INTEGER);
    }
    return range;
}

/// The op that is the first to read the iterator that the node makes, or NULL.
static const ges_op *loop_fed(const ges_planner *planner) {
    const ges_plan_node *end = planner->nodes.items + planner->nodes.count;
    for (const ges_plan_node *node = planner->node + 1; node < end && node < planner->node + FURTHEST_LOOP; node++) {
        for (unsigned index = 0; index < node->op->read_count; index++) {
            if (node->base + node->op->reads[index] == planner->node->out) {
                return node->op;
            }
        }
    }
    return NULL;
}

/// Where a range would end if it had as many terms, but in steps of one.
static ges_known *end_by_ones(ges_planner *planner, ges_known *const *bounds, int64_t stride) {
    ges_known *span =
        ges_plan_typed(planner, GES_DO_SUBTRACT, GES_FORM_INTEGER, bounds[stride > 0], bounds[stride < 0]);
    if (stride != -1) {
        span = ges_plan_typed(planner, GES_DO_QUOTIENT, GES_FORM_INTEGER, span,
                              integer_constant(planner, stride < 0 ? -stride : stride));
    }
    return ges_plan_typed(planner, GES_DO_ADD, GES_FORM_INTEGER, bounds[0], span);
}

static ges_known *count_up(ges_planner *planner, const ges_known *range) {
    if (range == NULL || range->count == 0) {
        return NULL;
    }
    int64_t stride = range->count == 3 ? range->parts[2]->constant.as.integer : 1;
    ges_known *end = stride == 1 ? range->parts[1] : end_by_ones(planner, range->parts, stride);
    ges_known *from = ges_in_cell(planner, range->parts[0], GES_AS_INTEGER);
    ges_draft *draft = ges_draft_guard(planner, GES_DO_COUNT_UP, GES_AS_COUNTER, from);
    draft->action.right = ges_read_operand(draft, end, GES_AS_INTEGER);
    ges_known *counter = ges_new_known(planner, GES_AS_COUNTER, GES_GUESS_OTHER);
    counter->constant.as.integer = stride;
    return ges_give(planner, draft, counter);
}

static ges_known *plan_iterator(ges_planner *planner) {
    const ges_op *op = planner->node->op;
    const ges_op *next = loop_fed(planner);
    if (next == NULL || !ges_has_spare_slots(planner)) {
        return NULL;
    }
    if (op->instruction.unit_and_flags >> GES_ITERATOR_MODE_SHIFT == GES_ITERATOR_ENTRIES &&
        (op->instruction.opcode == GES_OP_ITERATOR_CREATE ||
         op->instruction.opcode == GES_OP_ITERATOR_CREATE_OR_JUMP)) {
        return ges_open_entries(planner, next);
    }
    if (next->action != GES_ACTION_NEXT) {
        return NULL;
    }
    if (op->instruction.opcode == GES_OP_CREATE_RANGE_ITERATOR ||
        op->instruction.opcode == GES_OP_CREATE_RANGE_ITERATOR_WITH_STEP) {
        return count_up(planner, defer_range(planner));
    }
    if (op->instruction.opcode == GES_OP_CREATE_RANGE_ITERATOR_SHORT) {
        ges_known *bounds[] = {integer_constant(planner, (int16_t)op->instruction.x),
                               integer_constant(planner, (int16_t)op->instruction.y),
                               integer_constant(planner, (int16_t)ges_word_of(&op->instruction, GES_WORD_A))};
        return is_stride(bounds[2]) ? count_up(planner, &(ges_known){.count = 3, .parts = bounds}) : NULL;
    }
    ges_known *source = op->instruction.unit_and_flags == GES_ITERATOR_NORMAL ? operand(planner, 0) : NULL;
    if (source == NULL || !may_be_list(planner, source)) {
        return source != NULL && source->type == GES_AS_RANGE ? count_up(planner, source) : NULL;
    }
    if (next->takes_part && source->is_owned) {
        ges_release_dead(planner);
    }
    ges_known *cursor = ges_new_whole(planner, GES_AS_CURSOR, 1);
    cursor->parts[0] = ges_in_cell(planner, source, GES_AS_VALUE);
    return ges_give(planner, ges_draft_guard(planner, GES_DO_OPEN, GES_AS_CURSOR, cursor->parts[0]), cursor);
}

static ges_known *plan_next(ges_planner *planner) {
    ges_known *iterator = operand(planner, 0);
    if (iterator->type != GES_AS_COUNTER && iterator->type != GES_AS_CURSOR) {
        return NULL;
    }
    // A function's own guess covers all its callers, and this list's only the one at hand.
    ges_known *list = iterator->count != 0 ? iterator->parts[0] : NULL;
    ges_guess guess = list != NULL && ges_collection_in(list->guess) == GES_IN_LIST
                          ? ges_guess_of_item(list->guess)
                          : planner->guesses.results[ges_op_address(planner)];
    bool takes = list != NULL && ges_takes_item(planner, list, guess);
    ges_draft *draft = ges_draft_action(planner, GES_DO_NEXT, (ges_plan_type)iterator->type);
    draft->action.left = iterator->cell;
    ges_go_to(planner, ges_branch_off(planner, draft, 0), &planner->truths[GES_NOTHING_EDGE], planner->node->target);
    planner->state->exit = GES_PLAN_NONE;
    if (list == NULL) {
        draft->action.constant = iterator->constant;
        return ges_give(planner, draft, ges_new_known(planner, GES_AS_INTEGER, GES_FORM_INTEGER));
    }
    if (takes) {
        draft->action.takes_part = true;
        draft->action.right = list->cell;
        return ges_give(planner, draft, ges_new_owned(planner, guess));
    }
    return ges_give_part(planner, draft, list, guess);
}

/// Whether each round of a loop ends by adding an item to the builder in a register.
static bool always_adds(ges_planner *planner, const ges_plan_node *head, uint16_t builder) {
    const ges_plan_node *add = planner->nodes.items + head->loop_end - 2;
    bool adds = add > head && ges_opcode_at(add) == GES_OP_LIST_BUILDER_ADD && add->base + add->op->reads[0] == builder;
    planner->work_left -= (add - head) / 8;
    for (const ges_plan_node *node = head + 1; adds && node < add; node++) {
        adds = node->target == GES_PLAN_NONE ||
               (planner->nodes.items + node->target > head && planner->nodes.items + node->target <= add);
    }
    return adds;
}

/// A list whose length is known needs neither growing nor trimming.
static ges_known *plan_builder(ges_planner *planner) {
    const ges_plan_node *head = planner->node + 1;
    const ges_known *iterator =
        head->action == GES_ACTION_NEXT && head->loop_end != 0 && head->base + head->op->reads[0] != planner->node->out
            ? planner->state->registers[head->base + head->op->reads[0]]
            : NULL;
    if (iterator == NULL || (iterator->type != GES_AS_COUNTER && iterator->type != GES_AS_CURSOR) ||
        !always_adds(planner, head, planner->node->out)) {
        return NULL;
    }
    ges_draft *draft = ges_draft_action(planner, GES_DO_BUILDER, (ges_plan_type)iterator->type);
    draft->action.left = iterator->cell;
    planner->state->exit = GES_PLAN_NONE;
    return ges_give(planner, draft, ges_new_owned(planner, GES_GUESS_OTHER));
}

static ges_known *plan_operation(ges_planner *planner) {
    const ges_op *op = planner->node->op;
    switch (op->instruction.opcode) {
    case GES_OP_INDEX_ACCESS:
        return plan_item(planner, operand(planner, 0), integer_constant(planner, op->instruction.x));
    case GES_OP_PROPERTY_ACCESS:
        return (ges_collection_in(operand(planner, 1)->guess) == GES_IN_MAP ? plan_key : plan_item)(
            planner, operand(planner, 1), operand(planner, 0));
    case GES_OP_COUNT: return plan_count(planner);
    case GES_OP_FIRST:
    case GES_OP_LAST: return plan_end(planner);
    case GES_OP_LIST_BUILDER_CREATE: return plan_builder(planner);
    case GES_OP_CREATE_RANGE:
    case GES_OP_CREATE_RANGE_WITH_STEP: return defer_range(planner);
    case GES_OP_CREATE_RANGE_ITERATOR_WITH_STEP:
    case GES_OP_CREATE_RANGE_ITERATOR:
    case GES_OP_CREATE_RANGE_ITERATOR_SHORT:
    case GES_OP_ITERATOR_CREATE:
    case GES_OP_ITERATOR_CREATE_OR_JUMP: return plan_iterator(planner);
    default: return NULL;
    }
}

static ges_known *plan_cast(ges_planner *planner) {
    ges_known *value = operand(planner, 0);
    bool is_record = value->type == GES_AS_MAP && value->record != GES_PLAN_NONE && planner->node->out != GES_NO_CELL;
    return is_record && planner->module->ops[value->record].instruction.y == planner->node->op->instruction.y ? value
                                                                                                              : NULL;
}

bool ges_plan_data(ges_planner *planner) {
    ges_known *result = NULL;
    uint8_t action = planner->node->action;
    if ((action == GES_ACTION_NEXT || action == GES_ACTION_NEXT_COMPONENTS) && ges_plan_next_entry(planner)) {
        return true;
    }
    switch (planner->is_typed || action == GES_ACTION_MAKE_RECORD ? action : GES_ACTION_NOP) {
    case GES_ACTION_MEMBER: result = plan_member(planner); break;
    case GES_ACTION_MAKE_MAP: result = defer_map(planner); break;
    case GES_ACTION_UPDATE: result = defer_update(planner); break;
    case GES_ACTION_MAKE_RECORD: result = plan_record(planner); break;
    case GES_ACTION_CAST_CUSTOM: result = plan_cast(planner); break;
    case GES_ACTION_NEXT: result = plan_next(planner); break;
    case GES_ACTION_OPERATE:
    case GES_ACTION_OPERATE_OR_JUMP: result = plan_operation(planner); break;
    default: break;
    }
    if (result != NULL) {
        ges_go_to(planner, planner->state, result, planner->node->next);
    }
    return result != NULL;
}
