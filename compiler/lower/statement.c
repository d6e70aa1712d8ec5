// Statements, and the routines that hold them.
#include "lower/lowering.h"
#include "optimize/optimize.h"

static ges_register *lower_let(ges_lowering *l, ges_ast *node) {
    ges_register *local = ges_named_register(l, node, node->name);
    ges_lower_into(l, node->first, local);
    return local;
}

static void lower_arm(ges_lowering *l, ges_ast *checks, ges_ir_step *end) {
    ges_ir_step *otherwise = ges_new_label(l);
    for (ges_ast *check = checks->first; check != NULL; check = check->next) {
        if (check->kind == GES_AST_LET) {
            ges_jump_if(l, GES_OP_JUMP_IF_NOT_TRUE, ges_compute(l, GES_OP_HAS_VALUE, lower_let(l, check), NULL),
                        otherwise);
        } else {
            ges_lower_condition(l, check, otherwise);
        }
    }
    ges_lower_statement(l, checks->next);
    if (checks->next->next != NULL) {
        ges_jump(l, end);
    }
    ges_place(l, otherwise);
}

static void lower_if(ges_lowering *l, ges_ast *node) {
    ges_ir_step *end = ges_new_label(l);
    ges_ast *arm = node->first;
    for (; arm != NULL && arm->kind == GES_AST_GROUP; arm = arm->next->next) {
        // As in the reference compiler, an arm's jumps are mapped from its `if` to the end of the chain.
        arm->span.end = node->span.end;
        l->origin = arm;
        lower_arm(l, arm, end);
    }
    if (arm != NULL) {
        ges_lower_statement(l, arm);
    }
    ges_place(l, end);
}

void ges_lower_statement(ges_lowering *l, ges_ast *node) {
    const ges_ast *outer = l->origin;
    l->origin = node;
    switch (node->kind) {
    case GES_AST_BLOCK:
        for (ges_ast *child = node->first; child != NULL && !ges_compilation_failed(l->c); child = child->next) {
            ges_lower_statement(l, child);
        }
        break;
    case GES_AST_LET: lower_let(l, node); break;
    case GES_AST_IF: lower_if(l, node); break;
    case GES_AST_FOR: ges_lower_for(l, node); break;
    case GES_AST_SEND: ges_lower_send(l, node, NULL); break;
    case GES_AST_ASM: ges_lower_asm(l, node, NULL); break;
    case GES_AST_SEEDED:
        ges_push_seed(l, node->first);
        ges_lower_statement(l, node->last);
        ges_emit(l, GES_OP_RANDOM_POP);
        break;
    default: ges_lower_value(l, node); break;
    }
    l->origin = outer;
}

static void lower_parameters(ges_lowering *l, const ges_ast *declaration) {
    for (ges_ast *parameter = declaration->first->first; parameter != NULL; parameter = parameter->next) {
        ges_register *value = ges_named_register(l, parameter, parameter->name);
        l->routine->parameter_count++;
        if (parameter->type.form != GES_TYPE_FORM_ABSENT) {
            ges_lower_cast(l, &parameter->type, value, value);
        }
    }
}

static void lower_routine(ges_lowering *l, ges_ir_routine *routine) {
    ges_ast *declaration = routine->declaration;
    *l = (ges_lowering){.c = l->c,
                        .routine = routine,
                        .origin = declaration,
                        .step_count = l->step_count,
                        .next_named = &routine->named};
    // The count is known once the registers are allocated.
    ges_emit(l, GES_OP_REGISTER_LOCALS);
    ges_put_number(l, 0);
    ges_register *result = NULL;
    if (routine->kind == GES_ROUTINE_RECORD) {
        result = ges_lower_record(l, declaration);
    } else if (routine->kind == GES_ROUTINE_HANDLER) {
        lower_parameters(l, declaration);
        ges_lower_statement(l, declaration->last);
    } else {
        lower_parameters(l, declaration);
        result = ges_lower_value(l, declaration->last);
    }
    ges_emit_with(l, result != NULL ? GES_OP_RETURN_VALUE : GES_OP_RETURN_VOID, NULL, result, NULL);
    if (ges_compilation_failed(l->c)) {
        return;
    }
    // What an author wrote in `asm` stays as written, and may jump in ways that tidying does not expect.
    if (!l->has_asm) {
        ges_tidy_code(l->last);
    }
    ges_allocate_registers(l->c, routine, l->c->frugal && !l->has_asm);
}

void ges_lower(ges_compilation *c) {
    ges_lowering lowering = {.c = c};
    for (int turn = 0; turn < GES_ROUTINE_KIND_COUNT; turn++) {
        ges_ir_routine *routine = c->routines[ges_lowering_order(turn)].first;
        for (; routine != NULL && !ges_compilation_failed(c); routine = routine->next) {
            lower_routine(&lowering, routine);
        }
    }
    // Whatever followed the first problem may only be its consequence.
    if (c->reported.first != NULL) {
        c->reported.first->next = NULL;
    }
}
