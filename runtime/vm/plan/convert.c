// Gives a value in the type that its reader needs. What has been converted once is remembered.
#include "base/kernels.h"
#include "vm/plan/planner.h"

bool ges_is_unboxed(const ges_known *value) {
    return value->type == GES_AS_INTEGER || value->type == GES_AS_REAL || value->type == GES_AS_VECTOR;
}

ges_plan_type ges_type_for(ges_guess header) {
    return header == GES_FORM_INTEGER ? GES_AS_INTEGER : ges_guesses_spatial(header) ? GES_AS_VECTOR : GES_AS_REAL;
}

static ges_known *unboxed_already(const ges_plan_state *state, const ges_known *value) {
    for (uint32_t index = 0; index < state->fact_count; index++) {
        const ges_fact *fact = &state->facts[index];
        if (fact->subject == value && fact->op == GES_PLAN_NONE) {
            return fact->result;
        }
    }
    return NULL;
}

ges_guess ges_header_expected(ges_planner *planner, const ges_known *value) {
    if (value->type == GES_AS_CONSTANT) {
        return ges_is_nothing(value->constant) ? GES_GUESS_OTHER : value->guess;
    }
    const ges_known *unboxed = value->type == GES_AS_VALUE ? unboxed_already(planner->state, value) : NULL;
    // An integer that has been needed as a REAL is still an integer.
    ges_guess guess = unboxed != NULL && value->guess != GES_FORM_INTEGER ? unboxed->header : value->guess;
    if (guess <= UINT16_MAX && ges_unit_guessed(guess) == GES_SOME_UNIT) {
        const ges_op *op = planner->node->op;
        return ges_open_header(planner, (ges_form)(uint8_t)guess,
                               op->read_count != 0 && value == ges_held_in(planner, op->reads[0]));
    }
    return guess == GES_GUESS_NONE ? GES_GUESS_OPEN : ges_settled_header(planner, guess);
}

static bool constant_fits(ges_value constant, ges_guess header) {
    if (constant.header == header) {
        return ges_is_number(constant);
    }
    return ges_form_of(constant) == GES_FORM_INTEGER && (constant.header | 1) == header &&
           ges_is_within((double)constant.as.integer, GES_REAL_BOUND);
}

static ges_known *convert(ges_planner *planner, ges_plan_kind kind, ges_known *value, ges_guess header) {
    ges_plan_type type = ges_type_for(header);
    ges_known *known = ges_reuse_fact(planner, value, GES_KEY_OF_TYPE + type);
    if (known != NULL && (uint8_t)known->header == (uint8_t)header &&
        ges_unite_units(planner, ges_unit_guessed(known->header), ges_unit_guessed(header))) {
        return known;
    }
    uint32_t exit = ges_exit_for_guard(planner);
    ges_draft *draft = ges_draft_action(planner, kind, type);
    draft->action.exit = exit;
    draft->action.header = (uint16_t)header;
    draft->action.left = ges_read_cell(value);
    ges_known *result = ges_give(planner, draft, ges_new_known(planner, type, header));
    ges_remember(planner, (ges_fact){value, result, GES_KEY_OF_TYPE + type, GES_PLAN_NONE});
    return result;
}

ges_known *ges_unboxed(ges_planner *planner, ges_known *value, ges_guess header) {
    if (ges_is_unboxed(value) || value->type == GES_AS_CONSTANT) {
        (void)ges_unite_headers(planner, value->guess, header);
        value->header = (uint16_t)ges_settled_header(planner, value->header);
    }
    header = ges_settled_header(planner, header);
    if (value->type == GES_AS_CONSTANT ? constant_fits(value->constant, header)
                                       : ges_is_unboxed(value) && value->header == header) {
        return value;
    }
    if (ges_is_unboxed(value) && (value->header | 1) == GES_FORM_FLOAT && (header | 1) == GES_FORM_FLOAT) {
        return convert(planner, GES_DO_CONVERT, value, header);
    }
    // A part that has only just been read can as well be unboxed by the action that reads it.
    ges_plan_action *writer = value->epoch == planner->state->epoch ? &value->writer->action : NULL;
    if (value->type == GES_AS_VALUE && writer != NULL &&
        (writer->kind == GES_DO_MEMBER || writer->kind == GES_DO_ITEM || writer->kind == GES_DO_KEY)) {
        value->type = writer->type = (uint8_t)ges_type_for(header);
        value->guess = value->header = writer->header = (uint16_t)header;
        value->owner = NULL;
        return value;
    }
    return convert(planner, GES_DO_UNBOX, ges_in_cell(planner, ges_boxed(planner, value), GES_AS_VALUE), header);
}

static ges_known *give_owned(ges_planner *planner, ges_draft *draft, ges_guess guess) {
    ges_known *value = ges_new_known(planner, GES_AS_VALUE, 0);
    value->is_owned = true;
    value->guess = guess;
    return ges_give(planner, draft, value);
}

static ges_known *make(ges_planner *planner, ges_known *whole) {
    ges_known *parts[GES_MOST_UNMADE_FIELDS];
    for (unsigned index = 0; index < whole->count; index++) {
        parts[index] = whole->parts[index];
    }
    ges_draft *draft = ges_draft_op(planner, GES_DO_PERFORM, whole->op, parts, whole->count);
    draft->action.record = whole->record;
    ges_known *made = give_owned(planner, draft, planner->guesses.results[whole->op]);
    ges_replace(planner, whole, made);
    return made;
}

ges_known *ges_boxed(ges_planner *planner, ges_known *value) {
    if (ges_is_unboxed(value)) {
        ges_draft *draft = ges_draft_action(planner, GES_DO_BOX, (ges_plan_type)value->type);
        draft->action.header = value->header;
        draft->action.left = ges_read_cell(value);
        return give_owned(planner, draft, value->header);
    }
    if (value->type == GES_AS_ENTRY) {
        ges_draft *draft = ges_draft_action(planner, GES_DO_ENTRY, GES_AS_VALUE);
        draft->action.left = ges_read_cell(value->parts[0]);
        draft->action.right = ges_read_cell(value->parts[1]);
        ges_known *made = give_owned(planner, draft, value->guess);
        ges_replace(planner, value, made);
        return made;
    }
    if (value->type == GES_AS_COUNTER || value->type == GES_AS_CURSOR) {
        // No compiler uses the iterator of a loop for anything else.
        planner->gave_up = true;
        return &planner->truths[GES_NOTHING_EDGE];
    }
    return value->type == GES_AS_MAP || value->type == GES_AS_RANGE ? make(planner, value) : value;
}

ges_known *ges_owned_copy(ges_planner *planner, ges_known *value) {
    ges_draft *draft = ges_draft_action(planner, GES_DO_COPY, GES_AS_VALUE);
    draft->action.left = ges_read_operand(draft, value, GES_AS_VALUE);
    return give_owned(planner, draft, value->guess);
}

ges_known *ges_in_cell(ges_planner *planner, ges_known *value, ges_plan_type type) {
    if (value->type != GES_AS_CONSTANT) {
        return value;
    }
    ges_known *loaded = ges_reuse_fact(planner, value, GES_KEY_OF_TYPE + type);
    if (loaded != NULL) {
        return loaded;
    }
    if (type == GES_AS_VALUE && !ges_has_spare_slots(planner)) {
        return ges_owned_copy(planner, value);
    }
    ges_draft *draft = ges_draft_action(planner, GES_DO_SET, type);
    draft->action.left = ges_read_operand(draft, value, type);
    loaded = ges_give(planner, draft, ges_new_known(planner, type, value->guess | (type == GES_AS_REAL)));
    loaded->guess = type == GES_AS_VALUE ? value->guess : loaded->guess;
    // In a loop the next round finds it there. A percentage that is loaded as a REAL is no longer itself.
    if (planner->loop != NULL && (type == GES_AS_VALUE || ges_is_number(value->constant))) {
        ges_remember(planner, (ges_fact){value, loaded, GES_KEY_OF_TYPE + type, GES_PLAN_NONE});
    }
    return loaded;
}

unsigned ges_field_count(const ges_planner *planner, const ges_known *value) {
    if (value->type != GES_AS_CONSTANT || !ges_is_map(value->constant)) {
        return value->type == GES_AS_MAP ? value->count : 0;
    }
    unsigned count = planner->module->program->frames[value->op].staged;
    return count <= GES_MOST_UNMADE_FIELDS && count == ges_map_of(value->constant)->count ? count : 0;
}

ges_known *ges_field_of(ges_planner *planner, const ges_known *value, unsigned index) {
    if (value->type == GES_AS_MAP) {
        return value->parts[index];
    }
    // The fields of a constant literal are staged just before it.
    uint32_t stage = value->op - ges_field_count(planner, value) + index;
    return ges_new_constant(planner, planner->module->ops[stage].link.constant, stage);
}
