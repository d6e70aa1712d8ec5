// Infers the static type of each kind of expression from those of its children.
#include "check/types.h"

#include "base/units.h"
#include "check/checker.h"
#include "program/opcode_table.h"

#define MAY_UNIT (GES_MAY_SECONDS | GES_MAY_OTHER_UNIT)
#define MAY_PLAIN (GES_MAY_INTEGER | GES_MAY_FRACTION | GES_MAY_NOTHING)

static ges_static_type scalar(unsigned possible) {
    return (ges_static_type){.possible = (uint16_t)possible};
}

static ges_static_type collection(void) {
    return (ges_static_type){.possible = GES_MAY_OTHER | GES_MAY_NOTHING, .may_be_list = true};
}

ges_static_type ges_unknown_type(void) {
    return (ges_static_type){.possible = GES_MAY_ANYTHING, .may_be_list = true};
}

static ges_static_type either(ges_static_type a, ges_static_type b) {
    bool converted = (a.converted || b.converted) && ges_is_seed(a) && ges_is_seed(b);
    return (ges_static_type){(uint16_t)(a.possible | b.possible), converted, a.may_be_list || b.may_be_list,
                             a.doubtful || b.doubtful, a.shape == b.shape ? a.shape : NULL};
}

static unsigned unit_kinds(uint8_t unit, unsigned without_unit) {
    if (unit == GES_UNIT_NONE) {
        return without_unit;
    }
    return unit == GES_UNIT_SECOND ? GES_MAY_SECONDS : GES_MAY_OTHER_UNIT;
}

static ges_static_type literal_type(const ges_literal *literal) {
    switch (literal->kind) {
    case GES_LITERAL_NOTHING: return scalar(GES_MAY_NOTHING);
    case GES_LITERAL_FALSE:
    case GES_LITERAL_TRUE: return scalar(GES_MAY_BOOLEAN);
    case GES_LITERAL_INTEGER: return scalar(unit_kinds(literal->unit, GES_MAY_INTEGER));
    case GES_LITERAL_FLOAT:
    case GES_LITERAL_PERCENTAGE: return scalar(unit_kinds(literal->unit, GES_MAY_FRACTION));
    default: return scalar(GES_MAY_OTHER);
    }
}

ges_static_type ges_cast_type(const ges_type_reference *type, ges_static_type source) {
    ges_static_type result = scalar(GES_MAY_OTHER | GES_MAY_NOTHING);
    switch (type->form) {
    case GES_TYPE_FORM_ABSENT: return source;
    case GES_TYPE_FORM_NOTHING: return scalar(GES_MAY_NOTHING);
    case GES_TYPE_FORM_BOOLEAN: return scalar(GES_MAY_BOOLEAN);
    case GES_TYPE_FORM_PERCENTAGE: return scalar(GES_MAY_FRACTION | GES_MAY_NOTHING);
    case GES_TYPE_FORM_LIST: return collection();
    case GES_TYPE_FORM_QUANTITY: return scalar(unit_kinds(type->unit, MAY_PLAIN) | result.possible);
    case GES_TYPE_FORM_UNKNOWN_QUANTITY: return ges_unknown_type();
    case GES_TYPE_FORM_NUMBER:
        // Text can carry any unit.
        result = scalar(MAY_PLAIN | ((source.possible & GES_MAY_OTHER) != 0 ? MAY_UNIT : source.possible & MAY_UNIT));
        result.converted = true;
        break;
    case GES_TYPE_FORM_HANDLER: result.shape = source.shape; break;
    case GES_TYPE_FORM_CUSTOM:
        result.shape = type->name->record;
        result.doubtful = type->name->doubtful;
        break;
    default: break;
    }
    return result;
}

static ges_static_type either_child(const ges_ast *node) {
    ges_static_type type = scalar(0);
    for (const ges_ast *child = node->first; child != NULL; child = child->next) {
        type = child == node->first ? child->known : either(type, child->known);
    }
    return type;
}

/// A number that may carry the unit of any operand, or one of the operands' other kinds.
static ges_static_type arithmetic(const ges_ast *node, bool keeps_integers) {
    ges_static_type operands = either_child(node);
    if (keeps_integers && ges_is_only(operands, GES_MAY_INTEGER | GES_MAY_NOTHING)) {
        return scalar(GES_MAY_INTEGER | GES_MAY_NOTHING);
    }
    unsigned possible = MAY_PLAIN | (operands.possible & (MAY_UNIT | GES_MAY_OTHER));
    // The length of a vector has the vector's unit.
    int result = node->kind == GES_AST_OPERATION ? ges_opcode_info_of(node->op)->result : GES_RESULT_ANY;
    bool measures = result == GES_RESULT_ABSOLUTE || result == GES_RESULT_LENGTH;
    ges_static_type type = scalar(measures && (possible & GES_MAY_OTHER) != 0 ? possible | MAY_UNIT : possible);
    type.converted = keeps_integers && operands.converted;
    return type;
}

/// What a product or quotient may derive, beside its operands' units. No product of two units is a time, and only a
/// divisor in another unit can give one.
static unsigned derived_units(const ges_ast *node, bool divides) {
    unsigned right = node->last->known.possible & MAY_UNIT;
    bool derives = right != 0 && (divides || (node->first->known.possible & MAY_UNIT) != 0);
    return (derives ? GES_MAY_OTHER_UNIT : 0U) | (divides && (right & GES_MAY_OTHER_UNIT) != 0 ? GES_MAY_SECONDS : 0U);
}

/// Rounding states a conversion, so its result can be a seed unless it is sure to have a unit.
static ges_static_type rounded_type(ges_static_type operand) {
    unsigned units = operand.possible & MAY_UNIT;
    bool has_unit = units != 0 && ges_is_only(operand, MAY_UNIT | GES_MAY_NOTHING);
    ges_static_type type = scalar((has_unit ? 0U : GES_MAY_INTEGER) | GES_MAY_NOTHING | units);
    type.converted = units != 0 && !has_unit;
    return type;
}

static ges_static_type operation_type(const ges_ast *node) {
    ges_static_type type;
    switch ((ges_result)ges_opcode_info_of(node->op)->result) {
    case GES_RESULT_SUM:
        type = arithmetic(node, true);
        type.may_be_list = either_child(node).may_be_list;
        return type;
    case GES_RESULT_PRODUCT:
        type = arithmetic(node, true);
        type.may_be_list = node->first->known.may_be_list && node->last->known.may_be_list;
        type.possible |= (uint16_t)derived_units(node, false);
        return type;
    case GES_RESULT_QUOTIENT:
        type = arithmetic(node, false);
        type.possible |= (uint16_t)derived_units(node, true);
        return type;
    case GES_RESULT_ROUNDED: return rounded_type(node->first->known);
    case GES_RESULT_EXACT:
    case GES_RESULT_ABSOLUTE: return arithmetic(node, true);
    case GES_RESULT_REAL:
    case GES_RESULT_LENGTH: return arithmetic(node, false);
    case GES_RESULT_OPERAND: return either_child(node);
    case GES_RESULT_TRUTH: return scalar(GES_MAY_TRUTH);
    case GES_RESULT_WHOLE: return scalar(GES_MAY_INTEGER | GES_MAY_NOTHING);
    case GES_RESULT_PLAIN: return scalar(MAY_PLAIN);
    case GES_RESULT_DEGREES: return scalar(GES_MAY_OTHER_UNIT | GES_MAY_NOTHING);
    case GES_RESULT_OBJECT: return scalar(GES_MAY_OTHER | GES_MAY_NOTHING);
    case GES_RESULT_COLLECTION: return collection();
    case GES_RESULT_ANY: break;
    }
    return ges_unknown_type();
}

static ges_static_type selector_type(const ges_ast *node) {
    switch (node->selector) {
    case GES_SELECTOR_ANY:
    case GES_SELECTOR_ALL:
    case GES_SELECTOR_MATCH: return scalar(GES_MAY_TRUTH);
    case GES_SELECTOR_COUNT: return scalar(GES_MAY_INTEGER | GES_MAY_NOTHING);
    case GES_SELECTOR_SUM:
    case GES_SELECTOR_AVERAGE: return scalar(MAY_PLAIN | MAY_UNIT);
    case GES_SELECTOR_FOREACH: return scalar(GES_MAY_NOTHING);
    case GES_SELECTOR_FOLD: {
        ges_static_type type = either(ges_second(node)->known, node->last->last->known);
        type.possible |= GES_MAY_NOTHING;
        return type;
    }
    case GES_SELECTOR_FILTER:
    case GES_SELECTOR_SELECT:
    case GES_SELECTOR_MAP:
    case GES_SELECTOR_DISTINCT:
    case GES_SELECTOR_GROUP:
    case GES_SELECTOR_ORDER: return collection();
    default: return ges_unknown_type();
    }
}

static ges_static_type choice_type(const ges_ast *node) {
    ges_static_type type = node->last->known;
    for (const ges_ast *condition = node->first; condition != node->last; condition = condition->next->next) {
        type = either(type, condition->next->known);
    }
    return type;
}

static ges_static_type member_type(ges_compilation *c, const ges_ast *node) {
    const ges_ast *record = node->first->known.shape;
    const ges_ast *field =
        record != NULL && record->kind == GES_AST_RECORD ? ges_field_key(c, record, node->name)->field : NULL;
    if (field == NULL) {
        return ges_unknown_type();
    }
    // `:Record("Name", map)` can forge a record with any fields.
    ges_static_type type = ges_cast_type(&field->type, ges_unknown_type());
    type.possible |= GES_MAY_NOTHING;
    type.may_be_list = true;
    return type;
}

static ges_static_type constructed_type(const ges_ast *node) {
    // `:Number(value, "s")` has the unit that it spells.
    const ges_ast *unit = node->type.form == GES_TYPE_FORM_NUMBER && node->count == 2 ? node->last : NULL;
    ges_unit named = GES_UNIT_NONE;
    bool spelt = unit != NULL && (unit->label == NULL || ges_atom_is(unit->label, "unit")) &&
                 unit->kind == GES_AST_LITERAL && unit->literal.kind == GES_LITERAL_TEXT &&
                 ges_find_quantity((ges_text){unit->literal.text->text, unit->literal.text->length}, &named);
    const ges_type_reference quantity = {GES_TYPE_FORM_QUANTITY, (uint8_t)named, NULL};
    return ges_cast_type(spelt ? &quantity : &node->type, ges_unknown_type());
}

static ges_static_type target_type(const ges_ast *node) {
    const ges_ast *target = node->target;
    if (target == NULL) {
        return ges_unknown_type();
    }
    if (node->kind == GES_AST_CALL && target->routine == NULL) {
        return scalar(GES_MAY_OTHER | GES_MAY_NOTHING); // A message from a handler value.
    }
    return target->known;
}

ges_static_type ges_item_type(const ges_ast *source) {
    if (source->kind != GES_AST_RANGE) {
        return ges_unknown_type();
    }
    ges_static_type bounds = either_child(source);
    ges_static_type type =
        scalar(ges_is_only(bounds, GES_MAY_INTEGER | GES_MAY_NOTHING) ? GES_MAY_INTEGER : MAY_PLAIN | MAY_UNIT);
    type.converted = bounds.converted;
    type.doubtful = bounds.doubtful;
    return type;
}

ges_static_type ges_infer_type(ges_compilation *c, const ges_ast *node) {
    ges_static_type type = scalar(GES_MAY_OTHER | GES_MAY_NOTHING);
    switch (node->kind) {
    case GES_AST_LITERAL: return literal_type(&node->literal);
    case GES_AST_NAME:
    case GES_AST_CONSTANT_NAME:
    case GES_AST_CALL: return target_type(node);
    case GES_AST_OPERATION: return operation_type(node);
    case GES_AST_EXTREMUM: return either(either_child(node), arithmetic(node, true));
    case GES_AST_RANDOM: return arithmetic(node, true);
    case GES_AST_CHOICE: return choice_type(node);
    case GES_AST_CAST: return ges_cast_type(&node->type, node->first->known);
    case GES_AST_CONSTRUCTOR: return constructed_type(node);
    case GES_AST_MEMBER: return member_type(c, node);
    case GES_AST_SEEDED: return node->last->known;
    case GES_AST_SELECTOR: return selector_type(node);
    case GES_AST_BETWEEN:
    case GES_AST_TYPE_TEST:
    case GES_AST_PREDICATE_TEST:
    case GES_AST_CANCEL:
    case GES_AST_SEND: return scalar(GES_MAY_TRUTH);
    case GES_AST_EXTENSION:
        return (node->flags & GES_AST_AS_PREDICATE) != 0 ? scalar(GES_MAY_TRUTH) : ges_unknown_type();
    case GES_AST_PATTERN: return operation_type(node);
    case GES_AST_LIST:
    case GES_AST_COMBINED:
    case GES_AST_GENERATOR: return collection();
    case GES_AST_HANDLER_LITERAL: type.shape = node; return type;
    case GES_AST_MAP:
    case GES_AST_MESSAGE:
    case GES_AST_RANGE:
    case GES_AST_DICE_ROLL:
    case GES_AST_SERIES: return type;
    default: return ges_unknown_type();
    }
}
