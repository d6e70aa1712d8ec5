// Appends steps and their operands to the routine being lowered.
#include "base/binary64.h"
#include "lower/lowering.h"

/// Tidying removes some steps, so only far more than a program can hold stops the lowering early.
#define MAX_STEPS (4 * GES_FORMAT_LIMIT)

/// Gives null once the compilation has failed. The callers then use a spare or do nothing, so that no lowering
/// function has to test for failure.
static void *allocate(ges_lowering *l, size_t size) {
    return ges_compilation_failed(l->c) ? NULL : ges_compilation_allocate(l->c, 1, size);
}

ges_register *ges_temporary(ges_lowering *l) {
    ges_register *reg = allocate(l, sizeof *reg);
    return reg != NULL ? reg : &l->spare_register;
}

ges_register *ges_named_register(ges_lowering *l, ges_ast *binder, ges_atom *name) {
    binder->storage = ges_temporary(l);
    if (binder->storage != &l->spare_register) {
        binder->storage->name = name;
        *l->next_named = binder->storage;
        l->next_named = &binder->storage->next_named;
    }
    return binder->storage;
}

static ges_ir_step *new_step(ges_lowering *l) {
    ges_ir_step *step = allocate(l, sizeof *step);
    return step != NULL ? step : &l->spare_step;
}

ges_ir_step *ges_new_label(ges_lowering *l) {
    ges_ir_step *label = new_step(l);
    label->is_label = true;
    return label;
}

void ges_place(ges_lowering *l, ges_ir_step *label) {
    if (!ges_compilation_failed(l->c)) {
        GES_ASSERT(label->previous == NULL && label != l->last); // Each is placed once.
        *(l->last != NULL ? &l->last->next : &l->routine->steps) = label;
        label->previous = l->last;
        l->last = label;
    }
}

ges_ir_step *ges_emit(ges_lowering *l, ges_opcode_id op) {
    GES_ASSERT(!l->list || ges_compilation_failed(l->c));
    if (++l->step_count == MAX_STEPS) {
        ges_complain_of_size(l->c, l->origin->span, "instructions");
    }
    ges_ir_step *step = new_step(l);
    step->op = op;
    step->span = l->origin->span;
    step->mapped = (l->origin->flags & GES_AST_UNMAPPED) == 0;
    step->verbatim = l->in_asm;
    ges_place(l, step);
    l->next_operand = &step->operands;
    l->word = -1;
    return step;
}

/// Moves to the next word that the opcode's row in opcodes.def gives a role, so callers list operands and never words.
static void advance(ges_lowering *l) {
    const ges_roles *roles = &ges_opcode_info_of(l->last->op)->roles;
    do {
        l->word++;
    } while (l->word < GES_WORD_D && roles->of[l->word] == GES_ROLE_NONE);
}

static void put(ges_lowering *l, ges_operand value) {
    ges_operand *operand = allocate(l, sizeof *operand);
    if (operand == NULL) {
        return;
    }
    if (!l->list) {
        advance(l);
    }
    GES_ASSERT(l->word >= 0 && l->word < GES_WORD_COUNT);
    *operand = value;
    operand->word = (uint8_t)l->word;
    *l->next_operand = operand;
    l->next_operand = &operand->next;
}

void ges_begin_list(ges_lowering *l) {
    if (!ges_compilation_failed(l->c)) {
        advance(l);
    }
    l->list = true;
}

void ges_end_list(ges_lowering *l) {
    l->list = false;
}

void ges_put_number(ges_lowering *l, uint64_t number) {
    put(l, (ges_operand){GES_OPERAND_NUMBER, .number = number});
}

void ges_put_read(ges_lowering *l, ges_register *reg) {
    reg->reads++;
    put(l, (ges_operand){GES_OPERAND_READ, .reg = reg});
}

void ges_put_write(ges_lowering *l, ges_register *reg) {
    reg->writes++;
    put(l, (ges_operand){GES_OPERAND_WRITE, .reg = reg});
}

void ges_put_text(ges_lowering *l, ges_atom *text) {
    put(l, (ges_operand){GES_OPERAND_TEXT, .text = text});
}

void ges_put_label(ges_lowering *l, ges_ir_step *label) {
    put(l, (ges_operand){GES_OPERAND_LABEL, .label = label});
}

void ges_put_entry(ges_lowering *l, const ges_ir_routine *routine) {
    put(l, (ges_operand){GES_OPERAND_ENTRY, .routine = routine});
}

void ges_put_values(ges_lowering *l, const ges_ast *parent) {
    ges_begin_list(l);
    for (const ges_ast *child = parent->first; child != NULL; child = child->next) {
        ges_put_read(l, child->storage);
    }
    ges_end_list(l);
}

void ges_put_labels(ges_lowering *l, ges_atom *name, const ges_ast *first, const ges_ast *end) {
    ges_begin_list(l);
    if (name != NULL) {
        ges_put_text(l, name);
    }
    for (const ges_ast *node = first; node != end; node = node->next) {
        ges_put_text(l, ges_label_of(l->c, node));
    }
    ges_end_list(l);
}

void ges_put_count(ges_lowering *l, int64_t count) {
    if (count > INT16_MAX) {
        ges_complain(l->c, GES_CODE_COMPILE_NUMERIC_LIMIT_EXCEEDED, l->origin->span,
                     "Expected a count of at most %d but found %lld.", INT16_MAX, (long long)count);
    }
    ges_put_number(l, (uint16_t)count);
}

void ges_put_import(ges_lowering *l, ges_import_kind kind, ges_atom *name, const ges_ast *use) {
    ges_compilation *c = l->c;
    // A message and an external type may have the same signature.
    const ges_atom *signature = ges_signature_atom(c, name, use);
    ges_buffer *bytes = ges_scratch_begin(c);
    ges_buffer_write(bytes, &(uint8_t){(uint8_t)kind}, 1);
    ges_buffer_write(bytes, signature->text, signature->length);
    ges_atom *key = ges_scratch_atom(c);
    if (key->import == NULL) {
        key->import = allocate(l, sizeof *key->import);
        if (key->import == NULL) {
            return;
        }
        *key->import = (ges_import_entry){name, use, c->imports[kind].count++, NULL};
        *(c->imports[kind].last != NULL ? &c->imports[kind].last->next : &c->imports[kind].first) = key->import;
        c->imports[kind].last = key->import;
    }
    ges_put_number(l, key->import->id);
}

ges_ir_step *ges_emit_with(ges_lowering *l, ges_opcode_id op, ges_register *result, ges_register *x, ges_register *y) {
    ges_ir_step *step = ges_emit(l, op);
    if (result != NULL) {
        ges_put_write(l, result);
    }
    if (x != NULL) {
        ges_put_read(l, x);
    }
    if (y != NULL) {
        ges_put_read(l, y);
    }
    return step;
}

ges_register *ges_compute(ges_lowering *l, ges_opcode_id op, ges_register *x, ges_register *y) {
    ges_register *result = ges_temporary(l);
    ges_emit_with(l, op, result, x, y);
    return result;
}

void ges_jump_if(ges_lowering *l, ges_opcode_id op, ges_register *condition, ges_ir_step *label) {
    ges_emit_with(l, op, NULL, condition, NULL);
    ges_put_label(l, label);
}

void ges_jump(ges_lowering *l, ges_ir_step *label) {
    ges_jump_if(l, GES_OP_JUMP, NULL, label);
}

void ges_jump_on_type(ges_lowering *l, ges_opcode_id op, ges_register *value, unsigned type, ges_ir_step *label) {
    ges_register *matches = ges_compute(l, GES_OP_CHECK_TYPE, value, NULL);
    ges_put_number(l, type);
    ges_jump_if(l, op, matches, label);
}

void ges_require_type(ges_lowering *l, ges_register *value, const unsigned *types, ges_ir_step *otherwise) {
    ges_ir_step *accepted = ges_new_label(l);
    for (; types[1] != 0; types++) {
        ges_jump_on_type(l, GES_OP_JUMP_IF_TRUE, value, *types, accepted);
    }
    ges_jump_on_type(l, GES_OP_JUMP_IF_FALSE, value, *types, otherwise);
    ges_place(l, accepted);
}

void ges_end_with_fallback(ges_lowering *l, ges_ir_step *refused, ges_ir_step *end, ges_opcode_id load,
                           ges_register *result) {
    ges_jump(l, end);
    ges_place(l, refused);
    ges_emit_with(l, load, result, NULL, NULL);
    ges_place(l, end);
}

void ges_load(ges_lowering *l, ges_register *result, const ges_literal *literal) {
    static const ges_opcode_id ops[][2] = {
        [GES_LITERAL_NOTHING] = {GES_OP_LOAD_NOTHING, GES_OP_STAGE_NOTHING},
        [GES_LITERAL_FALSE] = {GES_OP_LOAD_FALSE, GES_OP_STAGE_FALSE},
        [GES_LITERAL_TRUE] = {GES_OP_LOAD_TRUE, GES_OP_STAGE_TRUE},
        [GES_LITERAL_INTEGER] = {GES_OP_LOAD_INTEGER, GES_OP_STAGE_INTEGER},
        [GES_LITERAL_FLOAT] = {GES_OP_LOAD_FLOAT, GES_OP_STAGE_FLOAT},
        [GES_LITERAL_PERCENTAGE] = {GES_OP_LOAD_PERCENTAGE, GES_OP_STAGE_PERCENTAGE},
        [GES_LITERAL_TEXT] = {GES_OP_LOAD_TEXT, GES_OP_STAGE_TEXT},
        [GES_LITERAL_TAG] = {GES_OP_LOAD_TAG, GES_OP_STAGE_TAG},
    };
    ges_emit_with(l, ops[literal->kind][result == NULL], result, NULL, NULL)->flags = literal->unit;
    if (literal->kind == GES_LITERAL_INTEGER) {
        ges_put_number(l, (uint64_t)literal->integer);
    } else if (ges_literal_is_numeric(literal)) {
        ges_put_number(l, ges_binary64_bits(literal->real));
    } else if (literal->kind >= GES_LITERAL_TEXT) {
        ges_put_text(l, literal->text);
    }
}

ges_register *ges_load_integer(ges_lowering *l, ges_register *result, int64_t value) {
    ges_load(l, result, &(ges_literal){.kind = GES_LITERAL_INTEGER, .integer = value});
    return result;
}
