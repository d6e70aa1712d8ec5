// Walks statements and expressions with their scopes.
#include "check/checker.h"
#include "check/types.h"

static void check_from(ges_checker *k, ges_ast *node) {
    for (; node != NULL; node = node->next) {
        ges_check_node(k, node);
    }
}

static void check_scoped(ges_checker *k, ges_ast *block) {
    ges_scope_enter(k);
    check_from(k, block->first);
    ges_scope_leave(k);
}

static void declare_all(ges_checker *k, const ges_ast *construct, ges_ast *binders, ges_static_type item) {
    for (ges_ast *binder = binders->first; binder != NULL; binder = binder->next) {
        binder->known = binders->count == 1 ? item : ges_unknown_type();
        ges_declare(k, binder, construct);
    }
}

static void check_let(ges_checker *k, ges_ast *node) {
    ges_check_node(k, node->first);
    node->known = node->first->known;
    // The `let` reports a name that is taken, so its block need not.
    node->first->flags &= (uint16_t)~GES_AST_BAD_NAME;
    ges_declare(k, node, node);
}

static void check_if(ges_checker *k, ges_ast *node) {
    ges_ast *arm = node->first;
    for (; arm != NULL && arm->kind == GES_AST_GROUP; arm = arm->next->next) {
        ges_scope_enter(k);
        check_from(k, arm->first);
        check_from(k, arm->next->first);
        ges_scope_leave(k);
    }
    if (arm != NULL) {
        check_scoped(k, arm);
    }
}

/// A `for` statement or a generated list.
static void check_loop(ges_checker *k, ges_ast *node) {
    ges_check_node(k, node->first);
    ges_scope_enter(k);
    declare_all(k, node, ges_second(node), ges_item_type(node->first));
    check_from(k, ges_third(node));
    ges_scope_leave(k);
}

static void check_lambda(ges_checker *k, ges_ast *node) {
    ges_scope_enter(k);
    ges_ast *binders = node->first;
    if (binders->kind == GES_AST_BINDER) {
        binders->known = ges_unknown_type();
        ges_declare(k, binders, node);
        binders = binders->next;
    }
    declare_all(k, node, binders, ges_unknown_type());
    check_from(k, binders->next);
    ges_scope_leave(k);
}

static void bind_asm_name(ges_checker *k, ges_ast *binder) {
    binder->flags |= binder->name->local != NULL ? GES_AST_BAD_NAME : 0;
    binder->known = ges_unknown_type();
    ges_bind(k, binder);
}

static void check_asm(ges_checker *k, ges_ast *node) {
    for (ges_ast *exported = node->first->first; exported != NULL; exported = exported->next) {
        bind_asm_name(k, exported);
    }
    ges_scope_enter(k);
    if (node->name != NULL) {
        bind_asm_name(k, node);
    }
    for (ges_ast *temporary = ges_second(node)->first; temporary != NULL; temporary = temporary->next) {
        bind_asm_name(k, temporary);
    }
    k->in_asm = true;
    check_from(k, ges_third(node));
    k->in_asm = false;
    ges_scope_leave(k);
}

static void resolve_name(ges_checker *k, ges_ast *node) {
    if (node->name->local != NULL) {
        node->target = node->name->local->binder;
        return;
    }
    node->hint = ges_near_name(k, node->name, GES_NAMES_LOCAL);
    // Lowering reports an operand of `asm`, and a field that is computed too late.
    if (k->in_asm || (k->routine->kind == GES_ROUTINE_RECORD &&
                      ges_field_key(k->c, k->routine->declaration, node->name)->field != NULL)) {
        return;
    }
    const char *format = node->name->callable != NULL ? "Expected a value but found the callable '" GES_NAME
                                                        "' without its arguments in parentheses."
                                                      : "Expected a declared, visible name but found '" GES_NAME "'.";
    ges_problem *problem =
        ges_complain(k->c, GES_CODE_VALIDATE_UNRESOLVED_VARIABLE, node->span, format, node->name->text);
    ges_about_source(problem, GES_SYMBOL_VARIABLE, node->name->text)->hint = node->hint;
}

static void resolve_constant(ges_checker *k, ges_ast *node) {
    if (node->name->constant == NULL) {
        node->hint = ges_near_name(k, node->name, GES_NAMES_CONSTANT);
        return;
    }
    // It keeps its name, since `asm` takes literals but no constants.
    node->kind = GES_AST_LITERAL;
    node->literal = node->name->constant->literal;
}

/// Reports a value whose static type does not fit, unless a syntax error may be to blame.
static void require_type(ges_checker *k, const ges_ast *value, bool fits, const char *type, const char *message) {
    if (!fits && !value->known.doubtful) {
        ges_about(ges_complain(k->c, GES_CODE_VALIDATE_INVALID_TYPE_CONSTRUCTOR, value->span, "%s", message),
                  GES_SYMBOL_TYPE, type);
    }
}

static void check_seed(ges_checker *k, const ges_ast *seed) {
    require_type(k, seed, ges_is_seed(seed->known), "Number",
                 "Expected a seed that is an integer without a unit but found a value that may be something else; "
                 "write '(seed as :Number)'.");
}

static void check_delay(ges_checker *k, const ges_ast *delay) {
    bool fits = (delay->known.possible & GES_MAY_SECONDS) != 0 || ges_is_only(delay->known, GES_MAY_NOTHING);
    require_type(k, delay, fits, "Quantity",
                 "Expected a delay in seconds, such as '0.5s', but found a value that never has that unit.");
}

static bool is_string_form(ges_type_form form) {
    return form == GES_TYPE_FORM_ABSENT || form == GES_TYPE_FORM_TEXT || form == GES_TYPE_FORM_TAG;
}

/// Whether what may be a text by its static type is written as something else.
static bool is_other_object(const ges_ast *node) {
    if (node->kind == GES_AST_NAME && node->target != NULL) {
        node = node->target->kind == GES_AST_LET ? node->target->first : node->target;
    }
    switch (node->kind) {
    case GES_AST_BINDER:
    case GES_AST_CAST:
    case GES_AST_CONSTRUCTOR: return !is_string_form(node->type.form);
    case GES_AST_LIST:
    case GES_AST_MAP:
    case GES_AST_MESSAGE:
    case GES_AST_HANDLER_LITERAL:
    case GES_AST_RANGE:
    case GES_AST_DICE_ROLL:
    case GES_AST_SERIES:
    case GES_AST_GENERATOR: return true;
    default: return false;
    }
}

static void check_timer_name(ges_checker *k, const ges_ast *name) {
    bool may_be_text = (name->known.possible & GES_MAY_OTHER) != 0 && !is_other_object(name);
    require_type(k, name, may_be_text || ges_is_only(name->known, GES_MAY_NOTHING), "Text",
                 "Expected a text or a tag to name the timer but found a value that is never one.");
}

static void check_keys(ges_checker *k, const ges_ast *node) {
    for (const ges_ast *entry = node->first; entry != NULL; entry = entry->next) {
        ges_require_plain_name(k, entry->label, ges_labelled_span(entry), GES_SYMBOL_VARIABLE, entry->label);
    }
}

/// The rules of a node whose children share its scope, once they are checked.
static void check_rules(ges_checker *k, ges_ast *node) {
    switch (node->kind) {
    case GES_AST_NAME: resolve_name(k, node); break;
    case GES_AST_CONSTANT_NAME: resolve_constant(k, node); break;
    case GES_AST_CALL: ges_check_call(k, node); break;
    case GES_AST_PREDICATE_TEST: ges_check_predicate_test(k, node); break;
    case GES_AST_EXTENSION: ges_check_extension(k, node); break;
    case GES_AST_MESSAGE:
        ges_check_labels(k, node, GES_CODE_VALIDATE_DUPLICATE_PUBLISH_ARGUMENT, GES_SYMBOL_MESSAGE, node->name);
        break;
    case GES_AST_HANDLER_LITERAL:
        ges_check_labels(k, node, GES_CODE_VALIDATE_DUPLICATE_HANDLER_PARAMETER, GES_SYMBOL_HANDLER, node->name);
        break;
    case GES_AST_CONSTRUCTOR: ges_check_constructor(k, node); break;
    case GES_AST_MEMBER: ges_require_plain_name(k, node->name, node->span, GES_SYMBOL_VARIABLE, node->name); break;
    case GES_AST_MAP:
    case GES_AST_GROUP: check_keys(k, node); break;
    case GES_AST_CAST:
    case GES_AST_TYPE_TEST: ges_require_type_name(k, node); break;
    case GES_AST_SEEDED: check_seed(k, node->first); break;
    case GES_AST_SEND:
        ges_check_tags(k, ges_tags_of(node));
        if ((node->flags & GES_AST_DELAYED) != 0) {
            check_delay(k, node->first);
        }
        if (ges_timer_name_of(node) != NULL) {
            check_timer_name(k, ges_timer_name_of(node));
        }
        break;
    default: break;
    }
}

/// Resolves the names in what a syntax error left, for tools, and reports nothing.
static void check_error(ges_checker *k, ges_ast *node) {
    k->c->muted++;
    ges_scope_enter(k);
    for (ges_ast *part = node->first; part != NULL; part = part->next) {
        ges_check_node(k, part);
        if (part->kind == GES_AST_BINDER) {
            ges_bind(k, part);
        }
    }
    ges_scope_leave(k);
    k->c->muted--;
}

/// Whether text with a syntax error may have been meant to declare what a node names.
static bool names_doubtful(const ges_ast *node) {
    switch (node->kind) {
    case GES_AST_NAME: return (node->flags & GES_AST_DOUBTFUL) != 0 && node->name->local == NULL;
    case GES_AST_CALL:
        return node->name->doubtful || ((node->flags & GES_AST_DOUBTFUL) != 0 && node->name->callable == NULL);
    case GES_AST_CONSTANT_NAME:
    case GES_AST_PREDICATE_TEST: return node->name->doubtful;
    case GES_AST_CONSTRUCTOR: return node->type.form == GES_TYPE_FORM_CUSTOM && node->type.name->doubtful;
    default: return false;
    }
}

static bool depends_on_doubt(const ges_ast *node) {
    bool doubtful = node->kind == GES_AST_ERROR || (node->target != NULL && node->target->known.doubtful);
    for (const ges_ast *child = node->first; child != NULL; child = child->next) {
        doubtful |= child->known.doubtful;
    }
    return doubtful;
}

void ges_check_node(ges_checker *k, ges_ast *node) {
    bool doubtful = k->c->broken && names_doubtful(node);
    ges_arena_read_ahead(node);
    switch (node->kind) {
    case GES_AST_LET: check_let(k, node); return;
    case GES_AST_BLOCK: check_scoped(k, node); break;
    case GES_AST_IF: check_if(k, node); break;
    case GES_AST_FOR:
    case GES_AST_GENERATOR: check_loop(k, node); break;
    case GES_AST_LAMBDA: check_lambda(k, node); break;
    case GES_AST_ASM: check_asm(k, node); break;
    case GES_AST_ERROR: check_error(k, node); break;
    default:
        check_from(k, node->first);
        k->c->muted += doubtful;
        check_rules(k, node);
        k->c->muted -= doubtful;
        break;
    }
    node->known = ges_infer_type(k->c, node);
    node->known.doubtful |= doubtful || (k->c->broken && depends_on_doubt(node));
}
