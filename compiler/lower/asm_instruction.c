// The instructions of inline assembly.
#include <math.h>
#include <string.h>

#include "base/binary64.h"
#include "base/names.h"
#include "check/types.h"
#include "core/suggest.h"
#include "lower/lowering.h"

/// The most operands of any instruction: a result and six sources.
#define MAX_OPERANDS GES_WORD_COUNT

/// One instruction being assembled.
typedef struct line {
    ges_lowering *l;
    const ges_ast *node;
    ges_opcode_id op;
    uint8_t flags;
    ges_ast *operands[MAX_OPERANDS + 1];
    uint32_t count;
} line;

static bool require(const line *in, bool condition, const char *expected) {
    if (!condition) {
        ges_complain(in->l->c, GES_CODE_COMPILE_INVALID_ASSEMBLY, in->node->span,
                     "Expected %s but found something else in this '" GES_NAME "'.", expected,
                     in->node->name != NULL ? in->node->name->text : "emit");
    }
    return condition;
}

static bool require_known(const line *in, const ges_ast *name) {
    if (name->target == NULL) {
        ges_problem *problem = ges_complain(
            in->l->c, GES_CODE_COMPILE_INVALID_ASSEMBLY, in->node->span,
            "Expected a declared register or a visible binding but found '" GES_NAME "'.", name->name->text);
        ges_about(problem, GES_SYMBOL_VARIABLE, name->name->text)->hint = name->hint;
    }
    return name->target != NULL;
}

/// A literal as written, rather than one that a constant stands for.
static bool is_literal(const ges_ast *node) {
    return node->kind == GES_AST_LITERAL && node->name == NULL;
}

static bool is_literal_of(const ges_ast *node, ges_literal_kind kind) {
    return is_literal(node) && node->literal.kind == kind;
}

static bool require_scalar(const line *in, const ges_ast *node) {
    return node->kind == GES_AST_NAME ? require_known(in, node)
                                      : require(in, is_literal(node), "a register or a literal");
}

static bool require_scalars(const line *in, const ges_ast *parent) {
    const ges_ast *child = parent->first;
    while (child != NULL && require_scalar(in, child)) {
        child = child->next;
    }
    return child == NULL;
}

static ges_register *writable(const line *in, const ges_ast *node) {
    bool owned = require(in, node->kind == GES_AST_NAME, "a register to write") && require_known(in, node) &&
                 require(in, node->target->storage->asm_number != 0,
                         "a register of this block to write, since others are read-only,");
    return owned ? node->target->storage : &in->l->spare_register;
}

/// The position among `names`, which ends with null, of a tag's name, or -1.
static int tag_among(const ges_ast *node, const char *const *names) {
    for (int i = 0; is_literal_of(node, GES_LITERAL_TAG) && names[i] != NULL; i++) {
        if (ges_atom_is(node->literal.text, names[i])) {
            return i;
        }
    }
    return -1;
}

// Sends.

static bool require_sendable(const line *in, const ges_send *send) {
    const ges_ast *message = send->message;
    return require(in, in->l->routine->kind == GES_ROUTINE_HANDLER, "no send outside a handler") &&
           (send->delay == NULL || require_scalar(in, send->delay)) &&
           (send->name == NULL || require_scalar(in, send->name)) &&
           (send->tags == NULL || require_scalars(in, send->tags)) &&
           (message->kind == GES_AST_MESSAGE ? require_scalars(in, message) : require_scalar(in, message));
}

void ges_assemble_send(ges_lowering *l, ges_ast *node) {
    const line in = {.l = l, .node = node};
    const ges_send send = ges_send_of(node);
    if (require_sendable(&in, &send)) {
        ges_lower_send(l, node, NULL);
    }
}

/// Here a tag is a mode, and never a timer's name.
static void assemble_cancel(const line *in) {
    static const char *const modes[] = {"named", "all", NULL};
    if (!require(in, in->count == 2, "a result, and a timer's name or a mode")) {
        return;
    }
    ges_ast *key = in->operands[1];
    ges_register *result = writable(in, in->operands[0]);
    int mode = tag_among(key, modes);
    if (require(in, mode >= 0 || !is_literal_of(key, GES_LITERAL_TAG), "the mode '#named' or '#all'") &&
        require_scalar(in, key)) {
        ges_lower_cancel(in->l, mode >= 0 ? GES_CANCEL_NAMED + mode : GES_CANCEL_ONE, key, result);
    }
}

static void assemble_send(const line *in) {
    const ges_opcode_info *info = ges_opcode_info_of(in->op);
    bool has_result = (info->traits & GES_TRAIT_SEND) != 0;
    bool delayed = (info->traits & GES_TRAIT_DELAYS) != 0;
    bool named = (info->traits & GES_TRAIT_NAMES) != 0;
    uint32_t at = (uint32_t)has_result + delayed + named;
    bool tagged = has_result ? in->count == at + 2 : memchr(info->roles.of, GES_ROLE_TAG_LIST, GES_WORD_COUNT) != NULL;
    if (!require(in, in->count == at + 1 + tagged, "the operands that this send takes")) {
        return;
    }
    ges_send send = {info->family == GES_FAMILY_PUBLISH,
                     has_result ? writable(in, in->operands[0]) : NULL,
                     delayed ? in->operands[1] : NULL,
                     tagged ? in->operands[at + 1] : NULL,
                     in->operands[at],
                     named ? in->operands[2] : NULL,
                     in->flags == GES_FLAG_REPEAT};
    bool direct = info->roles.of[GES_WORD_DESTINATION] == GES_ROLE_OUTBOUND;
    if (require(in, !tagged || send.tags->kind == GES_AST_LIST, "a list of tags") &&
        require(in, has_result || direct == (send.message->kind == GES_AST_MESSAGE),
                direct ? "a message" : "a register with a message") &&
        require_sendable(in, &send)) {
        ges_lower_send_parts(in->l, &send);
    }
}

// Instructions whose second operand is written as in ordinary source.

typedef struct symbolic_form {
    ges_opcode_id op;
    ges_ast_kind kind;
    const char *example;
} symbolic_form;

static const symbolic_form symbolic_forms[] = {
    {GES_OP_CALL, GES_AST_CALL, "a result and a call of a function or predicate"},
    {GES_OP_BIND_HANDLER, GES_AST_CALL, "a result and a call of a register with a handler"},
    {GES_OP_CALL_EXTERNAL, GES_AST_EXTENSION, "a result and ':namespace.function(...)'"},
    {GES_OP_CREATE_LIST, GES_AST_LIST, "a result and a list"},
    {GES_OP_CREATE_MAP, GES_AST_MAP, "a result and a map"},
    {GES_OP_CREATE_RECORD, GES_AST_CONSTRUCTOR, "a result and a record's constructor"},
    {GES_OP_CREATE_EXTERNAL_TYPE, GES_AST_CONSTRUCTOR, "a result and an external type's constructor"},
    {GES_OP_CREATE_VECTOR, GES_AST_CONSTRUCTOR, "a result and ':Vector(...)'"},
    {GES_OP_CREATE_POINT, GES_AST_CONSTRUCTOR, "a result and ':Point(...)'"},
    {GES_OP_CONSTRUCT_DATA, GES_AST_CONSTRUCTOR, "a result and a data constructor such as ':Range(1, 3)'"},
    {GES_OP_LOAD_HANDLER, GES_AST_HANDLER_LITERAL, "a result and a signature such as 'Done(value)'"},
    {GES_OP_LOAD_MESSAGE, GES_AST_MESSAGE, "a result and a message such as 'Done(value: 1)'"},
};

static void assemble_symbolic(const line *in, const symbolic_form *form) {
    if (!require(in, in->count == 2, form->example)) {
        return;
    }
    ges_ast *value = in->operands[1];
    if (value->kind == GES_AST_CAST &&
        (value->type.form == GES_TYPE_FORM_VECTOR || value->type.form == GES_TYPE_FORM_POINT)) {
        value->kind = GES_AST_CONSTRUCTOR; // Here its one argument is an x.
    }
    ges_register *result = writable(in, in->operands[0]);
    if (require(in, value->kind == form->kind, form->example) &&
        (form->op == GES_OP_LOAD_HANDLER || require_scalars(in, value))) {
        ges_lower_into(in->l, value, result);
        require(in, ges_compilation_failed(in->l->c) || in->l->last->op == in->op, form->example);
    }
}

// Instructions whose operands are the words of the opcode table, in order.

static bool take_unit(line *in, uint32_t words) {
    bool optional = in->op == GES_OP_LOAD_INTEGER || in->op == GES_OP_LOAD_FLOAT;
    if (in->count != words + 1) {
        in->flags = optional && in->count == words ? in->operands[1]->literal.unit : 0;
        return require(in, optional, "a result, a source and a unit such as '#m'");
    }
    const ges_ast *tag = in->operands[--in->count];
    uint8_t written = optional ? in->operands[1]->literal.unit : GES_UNIT_NONE;
    ges_unit unit = GES_UNIT_NONE;
    bool known = is_literal_of(tag, GES_LITERAL_TAG) && ges_unit_parse(ges_text_from(tag->literal.text->text), &unit);
    in->flags = (uint8_t)unit;
    return require(in, known && (written == GES_UNIT_NONE || written == unit),
                   "one unit, such as '#none', '#m' or '#meterPerSecond'");
}

/// Turns a final `#numeric`, `#strict`, unit or iterator mode into the instruction's flags.
static bool take_flags(line *in, uint32_t words) {
    static const char *const numeric[] = {"numeric", NULL};
    static const char *const strict[] = {"strict", NULL};
    static const char *const modes[] = {"normal",   "union",     "intersect", "difference",
                                        "lockstep", "cartesian", "entries",   NULL};
    unsigned traits = ges_opcode_info_of(in->op)->traits;
    if ((traits & GES_TRAIT_UNIT) != 0) {
        return take_unit(in, words);
    }
    if ((traits & GES_TRAIT_COMPONENTS) != 0 && in->count > 0 && in->operands[0]->kind == GES_AST_LIST) {
        in->flags = GES_FLAG_COMPONENTS;
    } else if ((traits & GES_TRAIT_NUMERIC) != 0 && in->count == words + 1) {
        in->flags = GES_FLAG_NUMERIC;
        return require(in, tag_among(in->operands[--in->count], numeric) == 0, "'#numeric' as the last operand");
    } else if ((traits & GES_TRAIT_STRICT) != 0 && in->count == words + 1) {
        in->flags = GES_FLAG_STRICT;
        return require(in, tag_among(in->operands[--in->count], strict) == 0, "'#strict' as the last operand");
    } else if ((traits & GES_TRAIT_ITERATOR_MODE) != 0 && in->count == words + 1) {
        int mode = tag_among(in->operands[--in->count], modes);
        in->flags = (uint8_t)((mode < 0 ? 0 : mode) << GES_ITERATOR_MODE_SHIFT);
        return require(in, mode >= 0, "an iterator mode such as '#cartesian'");
    }
    return true;
}

static const char *const pattern_names[] = {"countAny", "countFace", "fullHouse", "straight", NULL};

/// Puts operands that read better the other way round into the table's order, and tells how many words they fill.
static uint32_t arrange_operands(line *in, uint32_t words) {
    bool pattern = in->op == GES_OP_HAS_PATTERN || in->op == GES_OP_TAKE_PATTERN;
    if ((pattern || in->op == GES_OP_TAKE_WEIGHTED) && in->count >= 4 &&
        !is_literal_of(in->operands[2], GES_LITERAL_INTEGER)) {
        ges_ast *count = in->operands[3];
        in->operands[3] = in->operands[2];
        in->operands[2] = count;
    }
    if (pattern && in->count >= 4 &&
        GES_PATTERN_COUNT_ANY + tag_among(in->operands[3], pattern_names) != GES_PATTERN_COUNT_FACE) {
        return words - 1;
    }
    if (in->op == GES_OP_SPLIT_TEXT) {
        return in->count == 2 ? 2 : 3;
    }
    return words;
}

static void put_component_list(const line *in, const ges_ast *list) {
    const ges_ast *iterator = in->operands[1];
    uint32_t mark = ges_new_mark(in->l->c);
    require(in, list->count > 0, "at least one register for the components");
    ges_begin_list(in->l);
    for (const ges_ast *target = list->first; target != NULL; target = target->next) {
        ges_put_write(in->l, writable(in, target));
        if (target->kind == GES_AST_NAME) {
            require(in, target->name->mark != mark && target->name != iterator->name,
                    "different registers for the components and the iterator");
            target->name->mark = mark;
        }
    }
    ges_end_list(in->l);
}

static void put_integer(const line *in, const ges_ast *node, int64_t minimum, int64_t maximum, const char *expected) {
    if (require(in, is_literal(node) && ges_is_integer_between(node, minimum, maximum), expected)) {
        ges_put_number(in->l, (uint16_t)node->literal.integer);
    }
}

static void put_payload(const line *in, const ges_ast *node, ges_role role) {
    const ges_literal *literal = &node->literal;
    bool integer = is_literal_of(node, GES_LITERAL_INTEGER);
    bool fraction = is_literal_of(node, GES_LITERAL_FLOAT) ||
                    (in->op == GES_OP_LOAD_PERCENTAGE && is_literal_of(node, GES_LITERAL_PERCENTAGE));
    if (!require(in, literal->unit == GES_UNIT_NONE || literal->unit == in->flags, "a number without a unit")) {
        return;
    }
    if (role == GES_ROLE_INT64) {
        require(in, integer, "an integer");
        ges_put_number(in->l, (uint64_t)literal->integer);
    } else if (require(in, integer || fraction, "a number") &&
               require(in, in->op != GES_OP_LOAD_PERCENTAGE || integer || isfinite(literal->real), "a finite ratio")) {
        ges_put_number(in->l, ges_binary64_bits(integer ? (double)literal->integer : literal->real));
    }
}

static void put_string(const line *in, const ges_ast *node, ges_role role) {
    bool typed = role == GES_ROLE_TYPE_NAME && node->kind == GES_AST_TYPE && node->type.form == GES_TYPE_FORM_CUSTOM;
    if (!require(in, typed || is_literal_of(node, GES_LITERAL_TEXT) || is_literal_of(node, GES_LITERAL_TAG),
                 "a text or a tag")) {
        return;
    }
    ges_atom *text = typed ? node->type.name : node->literal.text;
    ges_text name = {text->text, text->length};
    require(in, role != GES_ROLE_TAG_NAME || ges_is_lower_name(name), "the name of a tag");
    require(in, role != GES_ROLE_TYPE_NAME || ges_is_upper_name(name), "the name of a type");
    ges_put_text(in->l, text);
    if (in->op == GES_OP_CAST_CUSTOM && text->record != NULL && !ges_compilation_failed(in->l->c)) {
        in->l->last->callee = text->record->routine;
    }
}

static void put_tag_choice(const line *in, const ges_ast *node, const char *const *names, int first,
                           const char *expected) {
    int position = tag_among(node, names);
    if (require(in, position >= 0, expected)) {
        ges_put_number(in->l, (uint64_t)first + (uint64_t)position);
    }
}

static void put_operand(const line *in, const ges_ast *node, ges_role role) {
    static const char *const series_names[] = {"fibonacci", "factorial", NULL};
    ges_lowering *l = in->l;
    switch (role) {
    case GES_ROLE_WRITE: ges_put_write(l, writable(in, node)); break;
    case GES_ROLE_WRITE_LIST: put_component_list(in, node); break;
    case GES_ROLE_READ_LIST: ges_put_values(l, node); break;
    case GES_ROLE_TARGET:
        if (require(in, node->kind == GES_AST_NAME && node->name->label != NULL, "a label of this block")) {
            ges_put_label(l, node->name->label);
        }
        break;
    case GES_ROLE_SIGNED: put_integer(in, node, INT16_MIN, INT16_MAX, "an integer from -32768 to 32767"); break;
    case GES_ROLE_UNSIGNED: put_integer(in, node, 0, UINT16_MAX, "an integer from 0 to 65535"); break;
    case GES_ROLE_INT64:
    case GES_ROLE_FLOAT64: put_payload(in, node, role); break;
    case GES_ROLE_STRING:
    case GES_ROLE_TAG_NAME:
    case GES_ROLE_TYPE_NAME: put_string(in, node, role); break;
    case GES_ROLE_TYPE_KIND:
        if (require(in, node->kind == GES_AST_TYPE && node->type.form <= GES_TYPE_FORM_DICE,
                    "a built-in type such as ':Text'")) {
            ges_put_number(l, ges_type_operand(node->type.form));
        }
        break;
    case GES_ROLE_SERIES_KIND:
        put_tag_choice(in, node, series_names, GES_SERIES_OPERAND_FIBONACCI, "'#fibonacci' or '#factorial'");
        break;
    case GES_ROLE_PATTERN_KIND:
        put_tag_choice(in, node, pattern_names, GES_PATTERN_COUNT_ANY,
                       "'#countAny', '#countFace', '#fullHouse' or '#straight'");
        break;
    default: ges_put_read(l, node->storage); break;
    }
}

/// A literal where a register is read is loaded before the instruction.
static bool load_sources(const line *in, ges_ast *node, ges_role role) {
    if (role == GES_ROLE_READ_LIST) {
        if (!require(in, node->kind == GES_AST_LIST && node->count >= 2, "a list of at least two sources") ||
            !require_scalars(in, node)) {
            return false;
        }
        ges_lower_children(in->l, node);
    } else if (ges_role_reads_register(role)) {
        if (!require_scalar(in, node)) {
            return false;
        }
        node->storage = ges_lower_value(in->l, node);
        node->storage->holds_truth = ges_is_only(node->known, GES_MAY_TRUTH);
    }
    return true;
}

/// Lists the roles of the words that an instruction uses, and returns how many there are.
static uint32_t list_roles(const line *in, ges_role roles[MAX_OPERANDS]) {
    ges_roles all =
        ges_roles_of(&(ges_instruction){.opcode = in->op,
                                        .unit_and_flags = in->flags,
                                        .payload = in->op == GES_OP_SPLIT_TEXT ? 0 : GES_PATTERN_COUNT_FACE});
    uint32_t count = 0;
    for (int word = 0; word < GES_WORD_COUNT; word++) {
        if (all.of[word] != GES_ROLE_NONE) {
            roles[count++] = (ges_role)all.of[word];
        }
    }
    return count;
}

static void assemble_direct(line *in) {
    ges_role roles[MAX_OPERANDS] = {GES_ROLE_NONE};
    if (!take_flags(in, list_roles(in, roles))) {
        return;
    }
    uint32_t words = arrange_operands(in, list_roles(in, roles));
    if (in->count != words) {
        ges_complain(in->l->c, GES_CODE_COMPILE_INVALID_ASSEMBLY, in->node->span,
                     "Expected %u operands for '%s' but found %u.", (unsigned)words, in->node->name->text,
                     (unsigned)in->count);
        return;
    }
    for (uint32_t i = 0; i < words; i++) {
        if (!load_sources(in, in->operands[i], roles[i])) {
            return;
        }
    }
    ges_emit(in->l, in->op)->flags = in->flags;
    for (uint32_t i = 0; i < words; i++) {
        put_operand(in, in->operands[i], roles[i]);
    }
    if (in->op == GES_OP_SPLIT_TEXT && words == 2) {
        ges_put_number(in->l, 0);
        ges_put_number(in->l, GES_SPLIT_ON_WHITESPACE);
    }
}

static bool find_opcode(line *in) {
    bool publishes_every = ges_atom_is(in->node->name, "PublishNamedEvery");
    if (publishes_every || ges_atom_is(in->node->name, "EmitNamedEvery")) {
        in->op = publishes_every ? GES_OP_PUBLISH_NAMED : GES_OP_EMIT_NAMED;
        in->flags = GES_FLAG_REPEAT;
        return true;
    }
    ges_suggestion suggestion = ges_suggestion_for(in->l->c, in->node->name);
    for (unsigned number = 0; number <= UINT8_MAX; number++) {
        const char *name = ges_name_of_opcode((ges_opcode_id)number);
        if (name != NULL && strcmp(name, in->node->name->text) == 0) {
            in->op = (ges_opcode_id)number;
            return true;
        }
    }
    for (unsigned number = 0; number <= UINT8_MAX; number++) {
        const char *name = ges_name_of_opcode((ges_opcode_id)number);
        ges_suggestion_consider(&suggestion, ges_atom_of_string(in->l->c, name != NULL ? name : ""));
    }
    ges_complain(in->l->c, GES_CODE_COMPILE_INVALID_ASSEMBLY, in->node->span,
                 "Expected the name of an instruction but found '" GES_NAME "'.", in->node->name->text)
        ->hint = suggestion.nearest;
    return false;
}

void ges_assemble_instruction(ges_lowering *l, const ges_ast *node) {
    line in = {.l = l, .node = node};
    if (!find_opcode(&in) || !require(&in, node->count <= MAX_OPERANDS, "fewer operands")) {
        return;
    }
    for (ges_ast *operand = node->first; operand != NULL; operand = operand->next) {
        in.operands[in.count++] = operand;
    }
    ges_opcode_id op = in.op;
    if (ges_opcode_has(op, GES_TRAIT_STAGES | GES_TRAIT_NO_ASM)) {
        ges_complain(l->c, GES_CODE_COMPILE_INVALID_ASSEMBLY, node->span,
                     "Expected an instruction that 'asm' allows but found '%s', which only the compiler may write.",
                     node->name->text);
        return;
    }
    if (ges_family_of(op) == GES_FAMILY_EMIT || ges_family_of(op) == GES_FAMILY_PUBLISH) {
        assemble_send(&in);
        return;
    }
    if (op == GES_OP_CANCEL_TIMERS) {
        assemble_cancel(&in);
        return;
    }
    for (size_t i = 0; i < GES_COUNT_OF(symbolic_forms); i++) {
        if (symbolic_forms[i].op == op) {
            assemble_symbolic(&in, &symbolic_forms[i]);
            return;
        }
    }
    assemble_direct(&in);
}
