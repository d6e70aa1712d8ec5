// A record's constructor, which gives each field its default, its type and its bounds.
#include "lower/lowering.h"

/// Replaces a left-out argument with a value, or with an empty list if that is null.
static void lower_default(ges_lowering *l, ges_register *field, ges_ast *value) {
    ges_ir_step *given = ges_new_label(l);
    ges_jump_on_type(l, GES_OP_JUMP_IF_FALSE, field, GES_TYPE_NOTHING, given);
    if (value != NULL) {
        ges_emit_with(l, GES_OP_MOVE, field, ges_lower_value(l, value), NULL);
    } else {
        ges_emit_with(l, GES_OP_CREATE_LIST, field, NULL, NULL);
    }
    ges_place(l, given);
}

/// A field of the type `:List(T)` while its list is being made.
typedef struct typed_list {
    const ges_type_reference *element;
    ges_register *builder;
    ges_ir_step *refused; ///< Where the field becomes Nothing.
} typed_list;

static ges_register *cast_element(ges_lowering *l, const typed_list *list, ges_register *value, ges_ir_step *failed) {
    ges_register *element = ges_temporary(l);
    ges_lower_cast(l, list->element, element, value);
    ges_jump_if(l, GES_OP_JUMP_IF_NOTHING, element, failed);
    return element;
}

static ges_register *next_item(ges_lowering *l, ges_register *iterator, ges_ir_step *next, ges_ir_step *done) {
    ges_place(l, next);
    ges_register *item = ges_compute(l, GES_OP_ITERATOR_NEXT, iterator, NULL);
    ges_put_label(l, done);
    return item;
}

static void add_elements(ges_lowering *l, const typed_list *list, ges_register *given) {
    ges_ir_step *next = ges_new_label(l);
    ges_ir_step *failed = ges_new_label(l);
    ges_ir_step *done = ges_new_label(l);
    ges_register *iterator = ges_compute(l, GES_OP_ITERATOR_CREATE, given, NULL);
    ges_register *element = cast_element(l, list, next_item(l, iterator, next, done), failed);
    ges_emit_with(l, GES_OP_LIST_BUILDER_ADD, NULL, list->builder, element);
    ges_close_loop(l, iterator, next, failed);
    ges_close_loop(l, iterator, list->refused, done);
}

/// The fill element is evaluated once, and only for a list that is short.
static void add_fill(ges_lowering *l, const typed_list *list, ges_ast *fill, ges_register *count, ges_register *bound) {
    ges_ir_step *next = ges_new_label(l);
    ges_ir_step *done = ges_new_label(l);
    ges_ir_step *full = ges_new_label(l);
    ges_jump_if(l, GES_OP_JUMP_IF_NOT_TRUE, ges_compute(l, GES_OP_LESS, count, bound), full);
    ges_register *element = cast_element(l, list, ges_lower_value(l, fill), list->refused);
    ges_register *first = ges_compute(l, GES_OP_ADD, count, ges_load_integer(l, ges_temporary(l), 1));
    ges_register *iterator = ges_compute(l, GES_OP_CREATE_RANGE_ITERATOR, first, bound);
    next_item(l, iterator, next, done);
    ges_emit_with(l, GES_OP_LIST_BUILDER_ADD, NULL, list->builder, element);
    ges_close_loop(l, iterator, next, done);
    ges_place(l, full);
}

static void lower_typed_list(ges_lowering *l, ges_ast *field, ges_register *value, ges_ast *fill) {
    const ges_ast *form = field->first;
    typed_list list = {&form->type, NULL, ges_new_label(l)};
    ges_jump_if(l, GES_OP_JUMP_IF_NOTHING, value, list.refused);
    ges_lower_cast(l, &field->type, field->storage, value);
    ges_register *count = NULL;
    ges_register *bound = NULL;
    if (form->immediate != 0) {
        count = ges_compute(l, GES_OP_COUNT, field->storage, NULL);
        bound = ges_load_integer(l, ges_temporary(l), form->immediate);
        ges_register *fits = ges_compute(l, fill != NULL ? GES_OP_LESS_OR_EQUAL : form->op, count, bound);
        ges_jump_if(l, GES_OP_JUMP_IF_NOT_TRUE, fits, list.refused);
    }
    list.builder = ges_compute(l, GES_OP_LIST_BUILDER_CREATE, NULL, NULL);
    add_elements(l, &list, field->storage);
    if (fill != NULL) {
        add_fill(l, &list, fill, count, bound);
    }
    ges_emit_with(l, GES_OP_LIST_BUILDER_FINISH, field->storage, list.builder, NULL);
    ges_end_with_fallback(l, list.refused, ges_new_label(l), GES_OP_LOAD_NOTHING, field->storage);
}

static void lower_field(ges_lowering *l, ges_ast *field) {
    bool is_typed_list = field->count > 0 && field->first->kind == GES_AST_TYPE;
    ges_register *value = field->storage;
    ges_ast *fill = NULL;
    if ((field->flags & GES_AST_COMPUTED) != 0) {
        field->storage = ges_named_register(l, field, field->name);
        value = ges_lower_value(l, field->last);
    } else if ((field->flags & GES_AST_DEFAULTED) != 0) {
        fill = is_typed_list && field->first->op == GES_OP_EQUAL ? field->last : NULL;
        lower_default(l, value, fill == NULL ? field->last : NULL);
    }
    if (is_typed_list) {
        lower_typed_list(l, field, value, fill);
        return;
    }
    ges_lower_cast(l, &field->type, field->storage, value);
    if ((field->flags & GES_AST_CLAMPED) != 0) {
        ges_register *minimum = ges_lower_value(l, field->first);
        ges_register *maximum = ges_lower_value(l, ges_second(field));
        ges_register *clamped = ges_compute(l, GES_OP_CLAMP, field->storage, minimum);
        ges_put_read(l, maximum);
        ges_lower_cast(l, &field->type, field->storage, clamped);
    }
}

ges_register *ges_lower_record(ges_lowering *l, const ges_ast *record) {
    for (ges_ast **input = l->routine->inputs; *input != NULL; input++) {
        ges_named_register(l, *input, ges_label_of(l->c, *input));
        l->routine->parameter_count++;
    }
    for (ges_ast *field = record->first; field != NULL; field = field->next) {
        l->origin = field;
        lower_field(l, field);
    }
    l->origin = record;
    for (const ges_ast *field = record->first; field != NULL; field = field->next) {
        ges_emit_with(l, GES_OP_STAGE_REGISTER, NULL, field->storage, NULL);
    }
    ges_register *fields = ges_compute(l, GES_OP_CREATE_MAP, NULL, NULL);
    ges_begin_list(l);
    for (const ges_ast *field = record->first; field != NULL; field = field->next) {
        ges_put_text(l, field->name);
    }
    ges_end_list(l);
    ges_register *value = ges_compute(l, GES_OP_CREATE_RECORD_VALUE, fields, NULL);
    ges_put_text(l, record->name);
    return value;
}
