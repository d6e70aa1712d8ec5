// Constant folding, with the runtime's own arithmetic so that a folded value is always the computed one.
#include <math.h>

#include "optimize/optimize.h"
#include "program/opcode_table.h"
#include "syntax/tree.h"

#define MAX_FOLDED_OPERANDS (GES_WORD_COUNT - 1)
/// Longer texts are joined at run time, or a few constants could spell a vast one.
#define MAX_FOLDED_TEXT 256

typedef struct folder {
    ges_compilation *c;
    ges_heap *heap;
} folder;

static ges_status to_value(const folder *f, const ges_literal *literal, ges_value *value) {
    switch (literal->kind) {
    case GES_LITERAL_NOTHING: *value = ges_nothing(); break;
    case GES_LITERAL_FALSE:
    case GES_LITERAL_TRUE: *value = ges_boolean(literal->kind == GES_LITERAL_TRUE); break;
    case GES_LITERAL_INTEGER: *value = ges_integer_in(literal->integer, literal->unit); break;
    case GES_LITERAL_FLOAT: *value = ges_number_in(literal->real, literal->unit); break;
    case GES_LITERAL_PERCENTAGE: *value = ges_percentage(literal->real); break;
    default:
        if (literal->text->length > MAX_FOLDED_TEXT) {
            return GES_ERROR_LIMIT;
        }
        return literal->kind == GES_LITERAL_TAG
                   ? ges_make_tag(f->heap, literal->text->text, value)
                   : ges_make_text(f->heap, literal->text->text, literal->text->length, value);
    }
    return GES_OK;
}

/// Returns false for a value that no literal spells.
static bool to_literal(const folder *f, ges_value value, ges_literal *literal) {
    *literal = (ges_literal){.kind = GES_LITERAL_NOTHING, .unit = (uint8_t)ges_value_unit(value)};
    ges_kind kind = ges_value_kind(value);
    if (kind == GES_KIND_BOOLEAN) {
        literal->kind = ges_value_boolean(value) ? GES_LITERAL_TRUE : GES_LITERAL_FALSE;
    } else if (kind == GES_KIND_INTEGER) {
        literal->kind = GES_LITERAL_INTEGER;
        literal->integer = ges_value_integer(value);
    } else if (kind == GES_KIND_FLOAT || kind == GES_KIND_PERCENTAGE) {
        literal->kind = kind == GES_KIND_FLOAT ? GES_LITERAL_FLOAT : GES_LITERAL_PERCENTAGE;
        literal->real = ges_value_number(value);
    } else if (kind == GES_KIND_TEXT || kind == GES_KIND_TAG) {
        ges_text text = ges_value_text(value);
        literal->kind = kind == GES_KIND_TEXT ? GES_LITERAL_TEXT : GES_LITERAL_TAG;
        literal->text = ges_atom_of(f->c, text.length == 0 ? "" : text.data, text.length);
    } else {
        return kind == GES_KIND_NOTHING;
    }
    return true;
}

static bool evaluate(const folder *f, ges_instruction instruction, const ges_literal *operands, size_t count,
                     ges_literal *result) {
    ges_value values[MAX_FOLDED_OPERANDS] = {{0}};
    ges_value value = ges_nothing();
    ges_status status = GES_OK;
    for (size_t i = 0; i < count && status == GES_OK; i++) {
        status = to_value(f, &operands[i], &values[i]);
    }
    if (status == GES_OK) {
        status = ges_value_operate(f->heap, instruction, values, count, &value);
    }
    f->c->out_of_memory |= status == GES_ERROR_MEMORY;
    bool folded = status == GES_OK && to_literal(f, value, result);
    ges_value_release(value);
    for (size_t i = 0; i < count; i++) {
        ges_value_release(values[i]);
    }
    return folded;
}

static bool is_exact_power(const ges_literal *operands, const ges_literal *result) {
    const double largest_exact = 9007199254740992.0;
    return operands[0].kind == GES_LITERAL_INTEGER && operands[1].kind == GES_LITERAL_INTEGER &&
           operands[1].integer >= 0 && result->kind == GES_LITERAL_INTEGER &&
           fabs((double)result->integer) <= largest_exact;
}

/// The instruction that a node would run, or Nop if it is not one to fold.
static ges_instruction instruction_for(const ges_ast *node) {
    ges_instruction instruction = {.opcode = GES_OP_NOP};
    bool cast = node->kind == GES_AST_CAST;
    if (node->kind == GES_AST_OPERATION || node->kind == GES_AST_EXTREMUM) {
        // As in the reference compiler, a minus before a percentage stays an instruction.
        bool kept =
            node->op == GES_OP_NEGATE && node->first != NULL && node->first->literal.kind == GES_LITERAL_PERCENTAGE;
        instruction.opcode =
            ges_opcode_has(node->op, GES_TRAIT_FOLDS) && !kept && (node->kind == GES_AST_OPERATION || node->count == 2)
                ? node->op
                : GES_OP_NOP;
    } else if (node->type.form == GES_TYPE_FORM_NUMBER) {
        instruction.opcode = cast ? GES_OP_CAST_NUMERIC : GES_OP_CHECK_NUMERIC;
    } else if (node->type.form <= GES_TYPE_FORM_DICE) {
        instruction.opcode = cast ? GES_OP_CAST : GES_OP_CHECK_TYPE;
        instruction.y = (uint16_t)ges_type_operand(node->type.form);
    }
    return instruction;
}

static void become(ges_ast *node, ges_literal literal) {
    node->kind = GES_AST_LITERAL;
    node->literal = literal;
    node->first = node->last = NULL;
    node->count = 0;
}

static void fold_operation(const folder *f, ges_ast *node) {
    ges_instruction instruction = instruction_for(node);
    if (instruction.opcode == GES_OP_NOP) {
        return;
    }
    ges_literal operands[MAX_FOLDED_OPERANDS] = {{.kind = GES_LITERAL_NOTHING}};
    size_t count = 0;
    for (const ges_ast *child = node->first; child != NULL; child = child->next) {
        GES_ASSERT(child->kind == GES_AST_LITERAL && count < MAX_FOLDED_OPERANDS);
        operands[count++] = child->literal;
    }
    ges_literal result;
    if (evaluate(f, instruction, operands, count, &result) &&
        (instruction.opcode != GES_OP_POWER || is_exact_power(operands, &result))) {
        result.decimal = instruction.opcode == GES_OP_NEGATE && operands[0].decimal;
        become(node, result);
    }
}

/// Within `asm` nothing is folded, but a signed number is one literal.
static void fold_signs(ges_ast *node) {
    if (node->kind == GES_AST_OPERATION && node->op == GES_OP_NEGATE && node->first->kind == GES_AST_LITERAL &&
        node->first->name == NULL && ges_literal_is_numeric(&node->first->literal)) {
        become(node, node->first->literal);
        ges_literal_negate(&node->literal);
    }
    for (ges_ast *child = node->first; child != NULL; child = child->next) {
        fold_signs(child);
    }
}

/// Tells whether the node is constant: a literal, or a list or map of constants.
static bool fold(const folder *f, ges_ast *node) {
    ges_arena_read_ahead(node);
    if (node->kind == GES_AST_ASM) {
        fold_signs(node);
        return false;
    }
    bool constant = true;
    bool literals = true;
    for (ges_ast *child = node->first; child != NULL; child = child->next) {
        constant &= fold(f, child);
        literals &= child->kind == GES_AST_LITERAL;
    }
    ges_ast_kind kind = node->kind;
    if (constant && (kind == GES_AST_LIST || kind == GES_AST_MAP)) {
        // The reference compiler maps only the collection itself, not the items of a constant one. A large table is
        // mapped whole, so that an error names the row.
        for (ges_ast *child = node->first; child != NULL && !f->c->frugal; child = child->next) {
            child->flags |= GES_AST_UNMAPPED;
        }
        return true;
    }
    if (literals &&
        (kind == GES_AST_OPERATION || kind == GES_AST_EXTREMUM || kind == GES_AST_CAST || kind == GES_AST_TYPE_TEST)) {
        fold_operation(f, node);
    }
    return node->kind == GES_AST_LITERAL;
}

void ges_fold_constants(ges_compilation *c) {
    folder f = {c, NULL};
    if (ges_heap_create(c->allocator, &f.heap) != GES_OK) {
        c->out_of_memory = true;
        return;
    }
    for (uint32_t i = 0; i < c->source_count; i++) {
        fold(&f, c->sources[i].declarations);
    }
    ges_heap_release(f.heap);
}
