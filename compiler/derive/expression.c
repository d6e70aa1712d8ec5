// Expressions. What the language defines by other constructs, such as `is not` and `sqrt`, becomes those.
#include "derive/deriver.h"

ges_ast *ges_ast_between(ges_deriver *d, ges_ast_kind kind, const ges_token *first, const ges_token *last) {
    ges_ast *node = ges_compilation_allocate(d->c, 1, sizeof *node);
    if (node == NULL) {
        return &d->spare;
    }
    node->kind = kind;
    node->span = ges_tokens_span(&d->parser, first, last);
    return node;
}

ges_ast *ges_ast_from(ges_deriver *d, ges_ast_kind kind, const ges_cst *written) {
    ges_ast *node = ges_ast_between(d, kind, written->start, written->end - 1);
    node->name = written->name != NULL ? written->name->atom : NULL;
    return node;
}

ges_ast *ges_ast_append(ges_deriver *d, ges_ast *node, ges_ast *child) {
    if (!d->c->out_of_memory) {
        *(node->last != NULL ? &node->last->next : &node->first) = child;
        node->last = child;
        node->count++;
    }
    return node;
}

ges_ast *ges_append_expressions(ges_deriver *d, ges_ast *node, const ges_cst *child) {
    for (; child != NULL; child = child->next) {
        ges_ast_append(d, node, ges_derive_expression(d, child));
    }
    return node;
}

static ges_ast *with_children(ges_deriver *d, ges_ast_kind kind, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, kind, written);
    node->op = written->op;
    return ges_append_expressions(d, node, written->first);
}

static ges_atom *atom_of_tokens(ges_deriver *d, const ges_token *first, const ges_token *last) {
    ges_text text = ges_tokens_text(&d->parser, first, last);
    return ges_atom_of(d->c, text.data, text.length);
}

ges_type_reference ges_derive_type(ges_deriver *d, const ges_cst *type) {
    ges_type_reference reference = {(ges_type_form)type->form, type->unit,
                                    type->name != NULL ? type->name->atom : NULL};
    if (type->form == GES_TYPE_FORM_QUANTITY || type->form == GES_TYPE_FORM_UNKNOWN_QUANTITY) {
        reference.name = atom_of_tokens(d, type->start + 3, type->end - 2);
    }
    return reference;
}

/// A literal at the last token of `written`, which may only imply it.
static ges_ast *literal_at_end(ges_deriver *d, const ges_cst *written, ges_literal literal) {
    ges_ast *node = ges_ast_between(d, GES_AST_LITERAL, written->end - 1, written->end - 1);
    node->literal = literal;
    return node;
}

static ges_literal integer(int64_t value) {
    return (ges_literal){.kind = GES_LITERAL_INTEGER, .integer = value};
}

static ges_ast *negation(ges_deriver *d, const ges_cst *written, ges_ast *operand) {
    ges_ast *node = ges_ast_between(d, GES_AST_OPERATION, written->start, written->end - 1);
    node->op = GES_OP_NOT;
    return ges_ast_append(d, node, operand);
}

static ges_ast *derive_operation(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = with_children(d, GES_AST_OPERATION, written);
    if (written->kind == GES_NODE_BINARY) {
        bool negated = written->first->end->kind == GES_TOKEN_NOT_IN;
        return negated ? negation(d, written, node) : node;
    }
    if (written->op == GES_OP_PARSE_LITERAL && written->first->start != written->start + 1) {
        node->flags |= GES_AST_STRICT;
    } else if (written->op == GES_OP_POWER && written->kind == GES_NODE_POSTFIX) {
        ges_ast_append(d, node, literal_at_end(d, written, integer(written->end[-1].kind == GES_TOKEN_SQUARE ? 2 : 3)));
    } else if (written->op == GES_OP_POWER) {
        double exponent = written->start->kind == GES_TOKEN_SQRT ? 0.5 : 1.0 / 3.0;
        ges_ast_append(d, node, literal_at_end(d, written, (ges_literal){.kind = GES_LITERAL_FLOAT, .real = exponent}));
    } else if (written->kind == GES_NODE_BUILT_IN_CALL) {
        node->name = ges_atom_of_string(d->c, ges_built_in_usage(written));
    }
    return node;
}

static ges_ast *derive_typed(ges_deriver *d, ges_ast_kind kind, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, kind, written);
    node->type = ges_derive_type(d, written->last);
    return ges_ast_append(d, node, ges_derive_expression(d, written->first));
}

static ges_ast *new_extension(ges_deriver *d, const ges_cst *written, const ges_cst *name) {
    ges_ast *node = ges_ast_from(d, GES_AST_EXTENSION, written);
    node->name = atom_of_tokens(d, name->start + 1, name->end - 1);
    return node;
}

static ges_ast *derive_test(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = NULL;
    if (written->name != NULL) {
        node = with_children(d, GES_AST_PREDICATE_TEST, written);
    } else if (written->op != GES_OP_NOP) {
        node = with_children(d, GES_AST_OPERATION, written);
    } else if (written->last->kind == GES_NODE_TYPE) {
        node = derive_typed(d, GES_AST_TYPE_TEST, written);
    } else if (written->last->kind == GES_NODE_EXTENSION_NAME) {
        node = ges_ast_append(d, new_extension(d, written, written->last), ges_derive_expression(d, written->first));
        node->flags |= GES_AST_AS_PREDICATE;
    } else {
        node = with_children(d, GES_AST_BETWEEN, written);
    }
    const ges_token *is = written->first != NULL ? written->first->end : written->start;
    return is[1].kind == GES_TOKEN_NOT ? negation(d, written, node) : node;
}

static ges_ast *derive_choice(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, GES_AST_CHOICE, written);
    for (const ges_cst *branch = written->first; branch != NULL; branch = branch->next) {
        if (branch->first->start == branch->start) {
            ges_ast *value = ges_derive_expression(d, branch->first);
            ges_ast_append(d, ges_append_expressions(d, node, branch->last), value);
        } else {
            ges_append_expressions(d, node, branch->first);
        }
    }
    return node;
}

static ges_ast *derive_labelled(ges_deriver *d, const ges_cst *written) {
    ges_ast *value = written->first != NULL ? ges_derive_expression(d, written->first)
                                            : literal_at_end(d, written, (ges_literal){.kind = GES_LITERAL_TRUE});
    value->label = written->name->atom;
    value->label_start = written->name->start;
    return value;
}

static ges_ast *derive_name(ges_deriver *d, ges_ast_kind kind, const ges_cst *written) {
    ges_ast *node = with_children(d, kind, written);
    if (d->doubt != 0 && written->name->atom->mark == d->doubt) {
        node->flags |= GES_AST_DOUBTFUL;
    }
    return node;
}

static ges_ast *derive_handler_parameter(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, GES_AST_BINDER, written);
    node->span.start = written->end[-1].start;
    node->label = written->name == written->start ? node->name : NULL;
    return node;
}

/// In `:Series(...)` the bare words `fibonacci` and `factorial` are texts.
static ges_ast *derive_series_argument(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = ges_derive_expression(d, written);
    if (!d->c->out_of_memory && node->kind == GES_AST_NAME && !written->end[-1].is_quoted &&
        (node->name->word == GES_TOKEN_FIBONACCI || node->name->word == GES_TOKEN_FACTORIAL)) {
        node->kind = GES_AST_LITERAL;
        node->literal = (ges_literal){.kind = GES_LITERAL_TEXT, .text = node->name};
        node->name = NULL;
    }
    return node;
}

static ges_ast *derive_constructor(ges_deriver *d, const ges_cst *written) {
    // `:Dice[1, 2]` and `:Bytes[1, 2]` are casts of a list.
    bool listed = written->end[-1].kind == GES_TOKEN_CLOSE_BRACKET;
    ges_ast *node = ges_ast_from(d, listed ? GES_AST_CAST : GES_AST_CONSTRUCTOR, written);
    node->type = ges_derive_type(d, written->first);
    if (listed) {
        ges_ast *numbers = ges_ast_from(d, GES_AST_LIST, written);
        return ges_ast_append(d, node, ges_append_expressions(d, numbers, written->first->next));
    }
    for (const ges_cst *argument = written->first->next; argument != NULL; argument = argument->next) {
        if (argument->kind == GES_NODE_CLAUSE) {
            // The tags of `:Message(Name with tags)` are a second argument.
            ges_ast *tags = ges_ast_between(d, GES_AST_LIST, argument->start + 1, argument->end - 1);
            ges_ast_append(d, node, ges_append_expressions(d, tags, argument->first));
        } else {
            bool series = written->first->form == GES_TYPE_FORM_SERIES;
            ges_ast_append(d, node, series ? derive_series_argument(d, argument) : ges_derive_expression(d, argument));
        }
    }
    return node;
}

static ges_ast *derive_generator(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, GES_AST_GENERATOR, written);
    const ges_cst *child = written->first->next;
    ges_ast *binders = ges_derive_binders(d, &child);
    ges_ast_append(d, ges_ast_append(d, node, ges_derive_expression(d, child)), binders);
    for (child = child->next; child != NULL; child = child->next) {
        ges_append_expressions(d, node, child->first);
    }
    return node;
}

static ges_ast *derive_send(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, GES_AST_SEND, written);
    const ges_cst *message = written->first;
    node->flags = (uint16_t)((written->start->kind == GES_TOKEN_PUBLISH ? GES_AST_PUBLISH : 0) |
                             (written->levels == 0 ? GES_AST_NO_RESULT : 0));
    for (; message->kind == GES_NODE_CLAUSE; message = message->next) {
        node->flags |= GES_AST_DELAYED;
        node->immediate |= message->start->kind == GES_TOKEN_EVERY ? GES_FLAG_REPEAT : 0;
        ges_append_expressions(d, node, message->first);
    }
    const ges_cst *with = message->next;
    ges_ast *tags = ges_ast_between(d, GES_AST_GROUP, written->start, with != NULL ? with->end - 1 : written->start);
    ges_ast *sent = ges_derive_expression(d, message);
    ges_append_expressions(d, tags, with != NULL ? with->first : NULL);
    return ges_ast_append(d, ges_ast_append(d, node, tags), sent);
}

/// The kinds that have a number or a child that only their last word implies.
static ges_ast *derive_by_last_word(ges_deriver *d, ges_ast_kind kind, const ges_cst *written) {
    ges_ast *node = with_children(d, kind, written);
    const ges_token *word = written->end - 1;
    if (kind == GES_AST_SERIES) {
        node->immediate =
            word->kind == GES_TOKEN_FIBONACCI ? GES_SERIES_OPERAND_FIBONACCI : GES_SERIES_OPERAND_FACTORIAL;
    } else if (kind == GES_AST_CANCEL) {
        int several = word->kind == GES_TOKEN_NAMED ? GES_CANCEL_NAMED : GES_CANCEL_ALL;
        node->immediate = written->first != NULL ? GES_CANCEL_ONE : several;
    } else if (written->first == written->last) {
        ges_ast_append(d, node, literal_at_end(d, written, integer(ges_read_sides(word))));
    }
    return node;
}

ges_ast *ges_derive_expression(ges_deriver *d, const ges_cst *written) {
    GES_ASSERT(!written->broken);
    ges_ast *node = NULL;
    switch (written->kind) {
    case GES_NODE_LITERAL: return literal_at_end(d, written, ges_read_literal(&d->parser, written->start));
    case GES_NODE_REFERENCE:
        return derive_name(d, written->name->kind == GES_TOKEN_CONSTANT_NAME ? GES_AST_CONSTANT_NAME : GES_AST_NAME,
                           written);
    case GES_NODE_CALL: return derive_name(d, GES_AST_CALL, written);
    case GES_NODE_PARENTHESES:
        node = ges_derive_expression(d, written->first);
        node->flags |= GES_AST_PARENTHESIZED;
        return node;
    case GES_NODE_TYPE:
        node = ges_ast_between(d, GES_AST_TYPE, written->start, written->end - 1);
        node->type = ges_derive_type(d, written);
        return node;
    case GES_NODE_LABELLED: return derive_labelled(d, written);
    case GES_NODE_PARAMETER: return derive_handler_parameter(d, written);
    case GES_NODE_CAST: return derive_typed(d, GES_AST_CAST, written);
    case GES_NODE_TEST: return derive_test(d, written);
    case GES_NODE_CHOICE: return derive_choice(d, written);
    case GES_NODE_SUBSCRIPT: return ges_derive_subscript(d, written);
    case GES_NODE_EXTENSION:
        return ges_append_expressions(d, new_extension(d, written, written->first), written->first->next);
    case GES_NODE_CONSTRUCTOR: return derive_constructor(d, written);
    case GES_NODE_GENERATOR: return derive_generator(d, written);
    case GES_NODE_SEND: return derive_send(d, written);
    case GES_NODE_CANCEL: return derive_by_last_word(d, GES_AST_CANCEL, written);
    case GES_NODE_DICE_ROLL: return derive_by_last_word(d, GES_AST_DICE_ROLL, written);
    case GES_NODE_SERIES: return derive_by_last_word(d, GES_AST_SERIES, written);
    case GES_NODE_MEMBER: return with_children(d, GES_AST_MEMBER, written);
    case GES_NODE_LIST: return with_children(d, GES_AST_LIST, written);
    case GES_NODE_MAP: return with_children(d, GES_AST_MAP, written);
    case GES_NODE_PATTERN: return with_children(d, GES_AST_GROUP, written);
    case GES_NODE_EXTREMUM: return with_children(d, GES_AST_EXTREMUM, written);
    case GES_NODE_MESSAGE: return with_children(d, GES_AST_MESSAGE, written);
    case GES_NODE_HANDLER_VALUE: return with_children(d, GES_AST_HANDLER_LITERAL, written);
    case GES_NODE_RANGE: return with_children(d, GES_AST_RANGE, written);
    case GES_NODE_RANDOM: return with_children(d, GES_AST_RANDOM, written);
    case GES_NODE_SEEDED: return with_children(d, GES_AST_SEEDED, written);
    default: GES_ASSERT(written->op != GES_OP_NOP || written->kind == GES_NODE_BUILT_IN_CALL); break;
    }
    return derive_operation(d, written);
}
