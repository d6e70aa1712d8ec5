// Everything that takes a list of arguments: calls, constructors and sends.
#include "lower/lowering.h"

static void stage_children(ges_lowering *l, ges_ast *parent) {
    ges_prepare_stage(l, parent->first, NULL);
    ges_stage(l, parent->first, NULL);
}

/// BindHandler has no labels, so only here, where the handler is known, can a wrong one be noticed.
static bool has_foreign_label(const ges_ast *call) {
    const ges_ast *handler = call->target == NULL ? NULL : call->target->known.shape;
    if (handler == NULL || handler->kind != GES_AST_HANDLER_LITERAL) {
        return false;
    }
    const ges_ast *parameter = handler->first;
    for (const ges_ast *argument = call->first; argument != NULL && parameter != NULL; argument = argument->next) {
        if (argument->label != NULL && argument->label != parameter->label) {
            return true;
        }
        parameter = parameter->next;
    }
    return false;
}

static void lower_binding(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_register *handler = ges_storage_of(l, node);
    ges_lower_children(l, node);
    if (has_foreign_label(node) && !l->in_asm) {
        ges_emit_with(l, GES_OP_LOAD_NOTHING, result, NULL, NULL);
        return;
    }
    ges_emit_with(l, GES_OP_BIND_HANDLER, result, handler, NULL);
    ges_put_values(l, node);
}

void ges_lower_call(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_ir_routine *callee = node->target == NULL ? NULL : node->target->routine;
    if (callee == NULL) {
        lower_binding(l, node, result);
        return;
    }
    stage_children(l, node);
    ges_ir_step *step = ges_emit_with(l, GES_OP_CALL, result, NULL, NULL);
    step->flags = callee->kind == GES_ROUTINE_PREDICATE ? GES_FLAG_PREDICATE : 0;
    step->callee = callee;
    ges_put_entry(l, callee);
}

void ges_lower_extension(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_lower_children(l, node);
    ges_ir_step *step = ges_emit_with(l, GES_OP_CALL_EXTERNAL, result, NULL, NULL);
    step->flags = (node->flags & GES_AST_AS_PREDICATE) != 0 ? GES_FLAG_PREDICATE : 0;
    ges_put_import(l, GES_IMPORT_EXTENSION, node->name, node);
    ges_put_values(l, node);
}

static void lower_record(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_prepare_stage(l, node->first, NULL);
    for (ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
        argument->partner->partner = argument;
    }
    for (ges_ast **input = node->target->routine->inputs; *input != NULL; input++) {
        if ((*input)->partner != NULL) {
            ges_stage(l, (*input)->partner, (*input)->partner->next);
            (*input)->partner = NULL;
        } else {
            ges_emit(l, GES_OP_STAGE_NOTHING);
        }
    }
    ges_emit_with(l, GES_OP_CREATE_RECORD, result, NULL, NULL)->callee = node->target->routine;
    ges_put_number(l, node->target->routine->id);
}

/// The arguments run in the order written, and are then passed in the constructor's own.
static void lower_external(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_prepare_stage(l, node->first, NULL);
    for (ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
        argument->label->field = argument;
    }
    const ges_type_definition *type = ges_type_describe(ges_catalog_find_type(l->c->catalog, node->type.name->text));
    const ges_constructor *constructor = &type->constructors[node->immediate];
    ges_ast **link = &node->first;
    for (size_t i = 0; i < constructor->parameter_count; i++) {
        node->last = ges_atom_of_string(l->c, constructor->parameters[i].name)->field;
        if (node->last == NULL) {
            break;
        }
        *link = node->last;
        link = &node->last->next;
    }
    *link = NULL;
    ges_stage(l, node->first, NULL);
    ges_emit_with(l, GES_OP_CREATE_EXTERNAL_TYPE, result, NULL, NULL);
    ges_put_import(l, GES_IMPORT_CONSTRUCTOR, node->type.name, node);
    ges_put_labels(l, NULL, node->first, NULL);
}

void ges_lower_constructor(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_type_form form = node->type.form;
    if (form == GES_TYPE_FORM_CUSTOM) {
        (node->target != NULL ? lower_record : lower_external)(l, node, result);
    } else if (form == GES_TYPE_FORM_VECTOR || form == GES_TYPE_FORM_POINT) {
        stage_children(l, node);
        ges_emit_with(l, form == GES_TYPE_FORM_VECTOR ? GES_OP_CREATE_VECTOR : GES_OP_CREATE_POINT, result, NULL, NULL);
        ges_put_count(l, node->immediate);
    } else {
        ges_lower_children(l, node);
        ges_emit_with(l, GES_OP_CONSTRUCT_DATA, result, NULL, NULL);
        ges_put_text(l, ges_atom_of_string(l->c, ges_type_symbol(&node->type)));
        ges_put_values(l, node);
        ges_put_labels(l, NULL, node->first, NULL);
    }
}

static void emit_send_statement(ges_lowering *l, const ges_send *send, ges_register *indirect) {
    static const ges_opcode_id ops[2][2][2] = {
        {{GES_OP_EMIT_MESSAGE, GES_OP_EMIT_MESSAGE_WITH_TAGS},
         {GES_OP_EMIT_MESSAGE_VALUE, GES_OP_EMIT_MESSAGE_VALUE_WITH_TAGS}},
        {{GES_OP_PUBLISH_MESSAGE, GES_OP_PUBLISH_MESSAGE_WITH_TAGS},
         {GES_OP_PUBLISH_MESSAGE_VALUE, GES_OP_PUBLISH_MESSAGE_VALUE_WITH_TAGS}}};
    ges_emit_with(l, ops[send->publish][indirect != NULL][send->tags != NULL], NULL, indirect, NULL);
    if (indirect == NULL) {
        ges_put_import(l, GES_IMPORT_MESSAGE, send->message->name, send->message);
    }
    if (send->tags != NULL) {
        ges_put_values(l, send->tags);
    }
    if (indirect == NULL) {
        ges_put_values(l, send->message);
    }
}

static void emit_send_expression(ges_lowering *l, const ges_send *send, ges_register *indirect, ges_register *delay,
                                 ges_register *name) {
    static const ges_opcode_id ops[2][3] = {{GES_OP_EMIT_INSTANT, GES_OP_EMIT_AFTER, GES_OP_EMIT_NAMED},
                                            {GES_OP_PUBLISH_INSTANT, GES_OP_PUBLISH_AFTER, GES_OP_PUBLISH_NAMED}};
    ges_ir_step *step =
        ges_emit_with(l, ops[send->publish][(delay != NULL) + (name != NULL)], send->result, indirect, NULL);
    step->flags = (uint8_t)((indirect != NULL ? GES_FLAG_INDIRECT : 0) | (send->tags != NULL ? GES_FLAG_WITH_TAGS : 0) |
                            (send->repeats ? GES_FLAG_REPEAT : 0));
    if (indirect == NULL) {
        ges_put_import(l, GES_IMPORT_MESSAGE, send->message->name, send->message);
        ges_put_values(l, send->message);
    } else {
        ges_put_number(l, 0);
    }
    if (send->tags != NULL) {
        ges_put_values(l, send->tags);
    } else {
        ges_put_number(l, 0);
    }
    if (delay != NULL) {
        ges_put_read(l, delay);
    }
    if (name != NULL) {
        ges_put_read(l, name);
    }
}

void ges_lower_send_parts(ges_lowering *l, const ges_send *send) {
    GES_ASSERT(send->message != NULL);
    ges_register *delay = send->delay == NULL ? NULL : ges_lower_value(l, send->delay);
    ges_register *name = send->name == NULL ? NULL : ges_lower_value(l, send->name);
    if (send->tags != NULL) {
        ges_lower_children(l, send->tags);
    }
    ges_register *indirect = NULL;
    if (send->message->kind == GES_AST_MESSAGE) {
        ges_lower_children(l, send->message);
    } else {
        indirect = ges_lower_value(l, send->message);
    }
    if (send->result == NULL) {
        emit_send_statement(l, send, indirect);
    } else {
        emit_send_expression(l, send, indirect, delay, name);
    }
}

ges_send ges_send_of(const ges_ast *node) {
    ges_ast *tags = ges_tags_of(node);
    return (ges_send){.publish = (node->flags & GES_AST_PUBLISH) != 0,
                      .delay = (node->flags & GES_AST_DELAYED) != 0 ? node->first : NULL,
                      .tags = tags->count > 0 ? tags : NULL,
                      .message = node->last,
                      .name = ges_timer_name_of(node),
                      .repeats = node->immediate != 0};
}

void ges_lower_send(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_send send = ges_send_of(node);
    send.result = send.delay != NULL && result == NULL ? ges_temporary(l) : result;
    ges_lower_send_parts(l, &send);
}

void ges_lower_cancel(ges_lowering *l, int64_t mode, ges_ast *name, ges_register *result) {
    ges_emit_with(l, GES_OP_CANCEL_TIMERS, result, mode == GES_CANCEL_ONE ? ges_lower_value(l, name) : NULL, NULL);
    if (mode != GES_CANCEL_ONE) {
        ges_put_number(l, 0);
        ges_put_number(l, (uint64_t)mode);
    }
}
