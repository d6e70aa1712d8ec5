// The registers and labels of an `asm` block.
#include "lower/lowering.h"

static void complain_of_name(ges_lowering *l, const ges_ast *node) {
    ges_about(ges_complain(l->c, GES_CODE_COMPILE_INVALID_ASSEMBLY, node->span,
                           "Expected a new name for a %s but found '" GES_NAME "', which is in use.",
                           node->kind == GES_AST_LABEL ? "label" : "register", node->name->text),
              GES_SYMBOL_VARIABLE, node->name->text);
}

/// The block's registers keep their place for the whole routine, since its jumps may lead anywhere.
static void own_register(ges_lowering *l, ges_asm_shape *shape, ges_ast *binder, ges_register *given) {
    if ((binder->flags & GES_AST_BAD_NAME) != 0) {
        complain_of_name(l, binder);
    }
    binder->storage = given != NULL ? given : ges_named_register(l, binder, binder->name);
    shape->registers[shape->register_count++] = binder->storage;
    binder->storage->asm_number = shape->register_count;
}

static void declare_registers(ges_lowering *l, ges_asm_shape *shape, ges_ast *block, ges_register *result) {
    if (result != NULL) {
        own_register(l, shape, block, result);
    }
    for (ges_ast *exported = block->first->first; exported != NULL; exported = exported->next) {
        own_register(l, shape, exported, NULL);
    }
    shape->output_count = shape->register_count;
    for (ges_ast *temporary = ges_second(block)->first; temporary != NULL; temporary = temporary->next) {
        own_register(l, shape, temporary, NULL);
    }
}

static void declare_labels(ges_lowering *l, ges_asm_shape *shape, const ges_ast *lines) {
    for (const ges_ast *line = lines; line != NULL; line = line->next) {
        if (line->kind != GES_AST_LABEL) {
            continue;
        }
        if (line->name->label != NULL) {
            complain_of_name(l, line);
        }
        line->name->label = ges_new_label(l);
        line->name->label->span = line->span;
        line->name->label->asm_number = shape->label_count++;
    }
}

void ges_lower_asm(ges_lowering *l, ges_ast *block, ges_register *result) {
    // The start counts as the first label.
    ges_asm_shape shape = {block, ges_new_label(l), .label_count = 1,
                           .yields_truth = l->routine->kind == GES_ROUTINE_PREDICATE};
    shape.registers = ges_compilation_allocate(l->c, (size_t)block->first->count + ges_second(block)->count + 1,
                                               sizeof(ges_register *));
    if (shape.registers == NULL) {
        return;
    }
    ges_ast *lines = ges_third(block);
    declare_registers(l, &shape, block, result);
    declare_labels(l, &shape, lines);
    ges_place(l, shape.start);
    l->has_asm = l->in_asm = true;
    for (ges_ast *line = lines; line != NULL && !ges_compilation_failed(l->c); line = line->next) {
        l->origin = line;
        if (line->kind == GES_AST_LABEL) {
            ges_place(l, line->name->label);
        } else if (line->kind == GES_AST_SEND) {
            ges_assemble_send(l, line);
        } else {
            ges_assemble_instruction(l, line);
        }
    }
    l->origin = block;
    l->in_asm = false;
    if (!ges_compilation_failed(l->c)) {
        ges_check_asm_flow(l, &shape);
    }
    for (const ges_ast *line = lines; line != NULL; line = line->next) {
        if (line->kind == GES_AST_LABEL) {
            line->name->label = NULL;
        }
    }
    for (uint32_t i = 0; i < shape.register_count; i++) {
        shape.registers[i]->asm_number = 0;
    }
}
