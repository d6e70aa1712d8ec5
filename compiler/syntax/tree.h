// The tree that the compiler works on, which derive/ makes from what was written. Every construct is one node type with
// a list of children, so that a pass handles only the kinds it cares about. The parser enforces the language's nesting
// limits, so passes may recurse over it.
#ifndef GES_COMPILER_TREE_H
#define GES_COMPILER_TREE_H

#include "core/compilation.h"

typedef enum ges_literal_kind {
    GES_LITERAL_NOTHING,
    GES_LITERAL_FALSE,
    GES_LITERAL_TRUE,
    GES_LITERAL_INTEGER,
    GES_LITERAL_FLOAT,
    GES_LITERAL_PERCENTAGE,
    GES_LITERAL_TEXT,
    GES_LITERAL_TAG
} ges_literal_kind;

typedef struct ges_literal {
    ges_literal_kind kind;
    uint8_t unit;
    bool decimal; ///< Written with a decimal point, which makes `random` draw fractions even if it is whole.
    union {
        int64_t integer;
        double real;
        ges_atom *text;
    };
} ges_literal;

/// What a `:Name` stands for.
typedef enum ges_type_form {
    GES_TYPE_FORM_ABSENT,
    GES_TYPE_FORM_NOTHING,
    GES_TYPE_FORM_BOOLEAN,
    GES_TYPE_FORM_NUMBER,
    GES_TYPE_FORM_PERCENTAGE,
    GES_TYPE_FORM_VECTOR,
    GES_TYPE_FORM_POINT,
    GES_TYPE_FORM_SERIES,
    GES_TYPE_FORM_RANGE,
    GES_TYPE_FORM_MESSAGE,
    GES_TYPE_FORM_HANDLER,
    GES_TYPE_FORM_TAG,
    GES_TYPE_FORM_TEXT,
    GES_TYPE_FORM_LIST,
    GES_TYPE_FORM_MAP,
    GES_TYPE_FORM_BYTES,
    GES_TYPE_FORM_DICE,
    GES_TYPE_FORM_RECORD, ///< `:Record`, which constructs data but is no type.
    GES_TYPE_FORM_QUANTITY,
    GES_TYPE_FORM_UNKNOWN_QUANTITY, ///< `:Quantity` with what is no unit.
    GES_TYPE_FORM_CUSTOM
} ges_type_form;

typedef struct ges_type_reference {
    ges_type_form form;
    uint8_t unit;
    ges_atom *name; ///< The type's name, or the unit's for a quantity.
} ges_type_reference;

/// What the checker knows about a value before it runs; see check/types.h.
typedef struct ges_static_type {
    uint16_t possible;
    bool converted;       ///< It comes from `as :Number`, at most through integer arithmetic.
    bool may_be_list;     ///< Never wrongly false, unlike `possible`, which trusts a record's declared field types.
    bool doubtful;        ///< It depends on text with a syntax error, so the rest may be wrong.
    const ges_ast *shape; ///< The record declaration or handler literal that it is known to come from.
} ges_static_type;

/// The comments list the fields that a kind uses, then its children.
typedef enum ges_ast_kind {
    // Declarations.
    GES_AST_CONSTANT,  ///< name, literal.
    GES_AST_RECORD,    ///< name. FIELD...
    GES_AST_FIELD,     ///< name, label unless computed, type. [TYPE | minimum, maximum] [default | computation]
    GES_AST_PREDICATE, ///< name. BINDERS, body
    GES_AST_FUNCTION,  ///< name. BINDERS, body
    GES_AST_HANDLER,   ///< name. BINDERS, required GROUP of tags and GROUPs of alternatives, excluded GROUP, BLOCK
    GES_AST_BINDERS,   ///< BINDER...
    GES_AST_BINDER,    ///< name; label and type for a parameter.
    GES_AST_GROUP,     ///< Any children; it only holds them together.

    // Statements. Any expression is one too.
    GES_AST_BLOCK, ///< statement...
    GES_AST_LET,   ///< name. value
    GES_AST_IF,    ///< (GROUP of conditions and LET, BLOCK)..., [BLOCK]
    GES_AST_FOR,   ///< source, BINDERS, BLOCK

    // Inline assembly.
    GES_AST_ASM,         ///< exported BINDERS, temporary BINDERS, (INSTRUCTION | LABEL | SEND)...
    GES_AST_INSTRUCTION, ///< name. operand...
    GES_AST_LABEL,       ///< name.
    GES_AST_TYPE, ///< type. For a list's elements also immediate, a bound or 0, and op, how a count must compare.

    // Expressions.
    GES_AST_LITERAL,         ///< literal.
    GES_AST_NAME,            ///< name.
    GES_AST_CONSTANT_NAME,   ///< name.
    GES_AST_OPERATION,       ///< op, immediate. One child for each register that the opcode reads.
    GES_AST_EXTREMUM,        ///< op. value...
    GES_AST_BETWEEN,         ///< value, lower, upper
    GES_AST_CHOICE,          ///< (condition, value)..., fallback
    GES_AST_CAST,            ///< type. value
    GES_AST_TYPE_TEST,       ///< type. value
    GES_AST_MEMBER,          ///< name. object
    GES_AST_INDEX,           ///< object, key
    GES_AST_LIST,            ///< item...
    GES_AST_MAP,             ///< labelled value...
    GES_AST_CALL,            ///< name. argument...
    GES_AST_PREDICATE_TEST,  ///< name. [value]
    GES_AST_EXTENSION,       ///< name. argument...
    GES_AST_CONSTRUCTOR,     ///< type; immediate, an external constructor or first component. argument...
    GES_AST_MESSAGE,         ///< name. argument...
    GES_AST_HANDLER_LITERAL, ///< name. BINDER...
    GES_AST_SEND,            ///< immediate, GES_FLAG_REPEAT or 0. [delay [name]] GROUP of tags, message
    GES_AST_CANCEL,          ///< immediate, its mode. [name]
    GES_AST_RANGE,           ///< from, to, [step]
    GES_AST_RANDOM,          ///< from, to
    GES_AST_SEEDED,          ///< seed, value or BLOCK
    GES_AST_DICE_ROLL,       ///< count LITERAL, sides LITERAL
    GES_AST_SERIES,          ///< immediate.
    GES_AST_PATTERN,         ///< op, pattern, immediate. source, [face]
    GES_AST_COMBINED,        ///< mode. source...
    GES_AST_GENERATOR,       ///< source, BINDERS, [condition], projection
    GES_AST_SELECTOR,        ///< selector. source, then what the selector takes.
    GES_AST_LAMBDA,          ///< [accumulator BINDER] BINDERS, body...

    /// A declaration, a statement or a value with a syntax error. The BINDERs, statements and expressions that are
    /// sound in it, except in a declaration.
    GES_AST_ERROR
} ges_ast_kind;

/// The selectors that need a loop, at least after `:filter` or `:select`. The others are OPERATION nodes.
typedef enum ges_selector {
    GES_SELECTOR_FILTER,   ///< LAMBDA
    GES_SELECTOR_SELECT,   ///< LAMBDA
    GES_SELECTOR_ANY,      ///< LAMBDA
    GES_SELECTOR_ALL,      ///< LAMBDA
    GES_SELECTOR_COUNT,    ///< op. [LAMBDA]
    GES_SELECTOR_FIRST,    ///< op. [LAMBDA]
    GES_SELECTOR_LAST,     ///< op. [LAMBDA]
    GES_SELECTOR_SINGLE,   ///< op. [LAMBDA]
    GES_SELECTOR_SUM,      ///< [LAMBDA]
    GES_SELECTOR_AVERAGE,  ///< [LAMBDA]
    GES_SELECTOR_EXTREME,  ///< op, the comparison that wins. LAMBDA
    GES_SELECTOR_MAP,      ///< LAMBDA with a key and perhaps a value
    GES_SELECTOR_DISTINCT, ///< LAMBDA
    GES_SELECTOR_GROUP,    ///< LAMBDA
    GES_SELECTOR_ORDER,    ///< op, which finishes the builder. LAMBDA
    GES_SELECTOR_WEIGHTED, ///< immediate. LAMBDA
    GES_SELECTOR_FOLD,     ///< seed, LAMBDA
    GES_SELECTOR_REDUCE,   ///< LAMBDA
    GES_SELECTOR_FOREACH,  ///< LAMBDA
    GES_SELECTOR_MATCH     ///< GROUP of labelled values and GROUPs
} ges_selector;

enum {
    GES_AST_PARENTHESIZED = 1 << 0,
    GES_AST_REVERSED = 1 << 1,      ///< OPERATION: the opcode takes the two operands in the opposite order.
    GES_AST_PUBLISH = 1 << 2,       ///< SEND.
    GES_AST_DELAYED = 1 << 3,       ///< SEND.
    GES_AST_NO_RESULT = 1 << 4,     ///< SEND: the statement form, which has opcodes of its own.
    GES_AST_CLAMPED = 1 << 5,       ///< FIELD.
    GES_AST_COMPUTED = 1 << 6,      ///< FIELD.
    GES_AST_WHOLE_MESSAGE = 1 << 7, ///< HANDLER: the `as name` form.
    GES_AST_AS_PREDICATE = 1 << 8,  ///< EXTENSION: called through `is`.
    GES_AST_BAD_NAME = 1 << 9,      ///< ASM or one of its BINDERs: the name is taken, which lowering reports.
    GES_AST_UNMAPPED = 1 << 10,     ///< Its instructions get no place in the source map.
    GES_AST_DEFAULTED = 1 << 11,    ///< FIELD.
    GES_AST_STRICT = 1 << 12,       ///< OPERATION: `parse strict`.
    GES_AST_DOUBTFUL = 1 << 13 ///< NAME or CALL: an earlier, broken statement may have been meant to bind the name.
};

struct ges_ast {
    ges_ast_kind kind;
    uint16_t flags;
    ges_opcode_id op;
    union {
        ges_selector selector;
        uint8_t mode;     ///< An iterator mode.
        uint16_t pattern; ///< A pattern kind.
    };
    uint32_t count;       ///< Of children.
    uint32_t label_start; ///< Where the label of an argument or entry is written. Otherwise 0.
    uint32_t note;        ///< For the analysis alone.
    int64_t immediate;
    ges_source_span span;
    ges_atom *name;
    ges_atom *label; ///< As an argument, parameter or map entry. Null for a position.
    ges_literal literal;
    ges_type_reference type;
    ges_ast *first;
    ges_ast *last;
    ges_ast *next;

    // Added by later passes.
    ges_static_type known;
    ges_ast *target;         ///< What a name refers to: its BINDER, LET, FIELD or ASM, or the declaration it calls.
    const ges_atom *hint;    ///< A near name, for a name that refers to nothing.
    ges_ast *partner;        ///< The FIELD that a constructor's argument sets, and while it is lowered, the reverse.
    ges_ir_routine *routine; ///< Of a record, predicate, function or handler.
    ges_register *storage;   ///< Of anything that a name can refer to, and of an operand once it is evaluated.
};

static inline ges_ast *ges_second(const ges_ast *node) {
    GES_ASSERT(node->first != NULL);
    return node->first->next;
}

static inline ges_ast *ges_third(const ges_ast *node) {
    return node->first->next->next;
}

/// An argument or entry together with its label.
static inline ges_source_span ges_labelled_span(const ges_ast *node) {
    return (ges_source_span){node->span.source, node->label_start != 0 ? node->label_start : node->span.start,
                             node->span.end};
}

/// A SEND's GROUP of tags, which comes before its message.
static inline ges_ast *ges_tags_of(const ges_ast *send) {
    return send->count == 2 ? send->first : send->count == 3 ? ges_second(send) : ges_third(send);
}

/// Whether a node is a combined source whose items are rows, with a column for each of its sources.
static inline bool ges_yields_rows(const ges_ast *node) {
    return node->kind == GES_AST_COMBINED &&
           (node->mode == GES_ITERATOR_CARTESIAN || node->mode == GES_ITERATOR_LOCKSTEP);
}

/// A SEND's timer name, or null.
static inline ges_ast *ges_timer_name_of(const ges_ast *send) {
    return send->count == 4 ? ges_second(send) : NULL;
}

static inline bool ges_literal_is_numeric(const ges_literal *literal) {
    return literal->kind >= GES_LITERAL_INTEGER && literal->kind <= GES_LITERAL_PERCENTAGE;
}

/// Whether `node` is a literal integer without a unit between `minimum` and `maximum`.
static inline bool ges_is_integer_between(const ges_ast *node, int64_t minimum, int64_t maximum) {
    return node->kind == GES_AST_LITERAL && node->literal.kind == GES_LITERAL_INTEGER &&
           node->literal.unit == GES_UNIT_NONE && node->literal.integer >= minimum && node->literal.integer <= maximum;
}

/// Puts a minus before a numeric literal.
void ges_literal_negate(ges_literal *literal);

#define GES_UNKNOWN_UNIT_MESSAGE "Expected 'none' or an unscaled unit such as 'm/s' but found '" GES_NAME "'."

/// The name of a form from GES_TYPE_FORM_NOTHING to GES_TYPE_FORM_RECORD, as source spells it.
const char *ges_built_in_type_name(ges_type_form form);

/// The name of a built-in type as opcodes and diagnostics spell it, or the custom type's own.
const char *ges_type_symbol(const ges_type_reference *type);

/// The GES_TYPE_* of a form from GES_TYPE_FORM_NOTHING to GES_TYPE_FORM_DICE.
unsigned ges_type_operand(ges_type_form form);

/// `name(label,_)`, with the labels of the children of `list`.
ges_atom *ges_signature_atom(ges_compilation *c, const ges_atom *name, const ges_ast *list);
/// The label of an argument or parameter, which is `_` for a position.
ges_atom *ges_label_of(ges_compilation *c, const ges_ast *node);

#endif
