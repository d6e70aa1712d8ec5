// Statements, conditions and sends.
#include "analysis/analyzer.h"
#include "check/types.h"

enum {
    MOST_TRIED_TAGS = 64
};

/// The verdict on a node's use, which is apart from that on the node itself.
static const ges_ast *use_of(ges_analyzer *a, const ges_ast *node) {
    return ges_verdict_on(a, node, node);
}

void ges_check_truth(ges_analyzer *a, const ges_ast *node, const ges_inferred *type) {
    const uint32_t has_truth = GES_IS_BOOLEAN | GES_IS_PERCENTAGE | GES_IS_MEASURED;
    // Most conditions are plainly boolean, and need no verdict of their own.
    if (type == &ges_no_value || ges_is_only(node->known, GES_MAY_TRUTH)) {
        return;
    }
    const ges_ast *use = use_of(a, node);
    bool spells_truth = (type->kinds & GES_IS_TEXT) != 0 &&
                        ges_find_member(type, GES_IS_TEXT, ges_atom_of_string(a->c, "true")) != NULL;
    if (ges_fails_unless(a, use, (type->kinds & has_truth) != 0 || spells_truth)) {
        ges_blame_caller(a, use,
                         ges_fail(a, use, GES_CODE_ANALYSIS_NOT_A_CONDITION,
                                  "Expected a condition but found %.110s; compare it, or test it with 'has value'.",
                                  ges_describe(a, type)),
                         node, GES_BLAME_IF_ALONE);
    }
}

/// Gives each name that a condition tests for a record or external type that type, or any type again.
static void narrow(ges_analyzer *a, const ges_ast *condition, bool holds) {
    if (condition->kind == GES_AST_OPERATION && condition->op == GES_OP_AND) {
        narrow(a, condition->first, holds);
        narrow(a, condition->last, holds);
    } else if (condition->kind == GES_AST_TYPE_TEST && condition->type.form == GES_TYPE_FORM_CUSTOM &&
               condition->first->kind == GES_AST_NAME && condition->first->target != NULL) {
        const ges_inferred *type = holds ? ges_custom_type(a, condition->type.name, GES_ANY_UNIT) : &ges_anything;
        ges_note_of(a, condition->first->target)->value = type;
    }
}

void ges_assume(ges_analyzer *a, const ges_ast *condition) {
    ges_check_truth(a, condition, ges_infer(a, condition));
    narrow(a, condition, true);
}

void ges_stop_assuming(ges_analyzer *a, const ges_ast *condition) {
    narrow(a, condition, false);
}

static void infer_if(ges_analyzer *a, const ges_ast *node) {
    const ges_ast *arm = node->first;
    a->guards++;
    for (; arm != NULL && arm->kind == GES_AST_GROUP; arm = arm->next->next) {
        for (const ges_ast *check = arm->first; check != NULL; check = check->next) {
            (check->kind == GES_AST_LET ? ges_infer_statement : ges_assume)(a, check);
        }
        ges_infer_statement(a, arm->next);
        for (const ges_ast *check = arm->first; check != NULL; check = check->next) {
            ges_stop_assuming(a, check);
        }
    }
    if (arm != NULL) {
        ges_infer_statement(a, arm);
    }
    a->guards--;
}

static void infer_expression_statement(ges_analyzer *a, const ges_ast *node) {
    uint32_t effects = a->effects;
    bool compares = node->kind == GES_AST_OPERATION && node->op == GES_OP_EQUAL;
    if (compares) {
        a->argument_count = ges_infer_arguments(a, node);
    } else {
        (void)ges_infer(a, node);
    }
    if (node->kind == GES_AST_SEND || !ges_fails_unless(a, use_of(a, node), a->effects != effects && !compares)) {
        return;
    }
    bool is_message = node->kind == GES_AST_MESSAGE || node->kind == GES_AST_HANDLER_LITERAL;
    ges_fail(a, use_of(a, node), GES_CODE_ANALYSIS_NO_EFFECT, "Expected a statement with an effect but found %s.",
             compares     ? "a comparison; nothing can be assigned, so send a message or bind a new name with 'let'"
             : is_message ? "a message that is not sent; write 'emit' before it"
                          : "a value that is not used");
}

void ges_infer_statement(ges_analyzer *a, const ges_ast *node) {
    a->depth++;
    switch (node->kind) {
    case GES_AST_BLOCK:
        for (const ges_ast *statement = node->first; statement != NULL; statement = statement->next) {
            ges_infer_statement(a, statement);
        }
        break;
    case GES_AST_LET: ges_bind_value(a, node, ges_infer(a, node->first)); break;
    case GES_AST_IF: infer_if(a, node); break;
    case GES_AST_FOR:
        ges_bind_items(a, ges_second(node), node->first,
                       ges_iterate_type(a, node, node->first, ges_infer(a, node->first)));
        a->guards++;
        ges_infer_statement(a, node->last);
        a->guards--;
        break;
    default: infer_expression_statement(a, node); break;
    }
    a->depth--;
}

/// `left` counts down the tags of the filter that may still be tried. Any further one may fit.
static bool may_have_tag(const ges_inferred *tags, const ges_ast *entry, size_t *left) {
    if (*left == 0) {
        return true;
    }
    --*left;
    if (entry->kind == GES_AST_LITERAL) {
        return tags->any_word != 0 || ges_find_member(tags, GES_IS_TAG, entry->literal.text) != NULL ||
               ges_find_member(tags, GES_IS_TEXT, entry->literal.text) != NULL;
    }
    const ges_ast *alternative = entry->first;
    while (alternative != NULL && !may_have_tag(tags, alternative, left)) {
        alternative = alternative->next;
    }
    return alternative != NULL;
}

static void deliver(ges_analyzer *a, const ges_ast *message, const ges_ast *handler, size_t first,
                    const ges_inferred *tags) {
    size_t left = MOST_TRIED_TAGS;
    for (const ges_ast *entry = ges_second(handler)->first; entry != NULL && left != 0; entry = entry->next) {
        if (!may_have_tag(tags, entry, &left)) {
            return;
        }
    }
    size_t copy = a->argument_count;
    for (size_t i = first; i < copy; i++) {
        // Where the engine may send it too, it may bring other tags and texts.
        ges_push_argument(a, a->knows_events ? a->arguments[i] : ges_without_words(a, a->arguments[i]));
    }
    // A handler that refuses some tags may never get this message, so it can blame no sender.
    (void)ges_call_routine(a, handler, copy, ges_third(handler)->count == 0 && left != 0 ? message : NULL);
}

static void attach(ges_analyzer *a, ges_channel *channel, const ges_inferred *tags) {
    channel->has_any_tag |= tags->any_word != 0;
    for (size_t i = 0; i < tags->count; i++) {
        ges_learn(a, &channel->tags, tags->members[i].name);
    }
}

const ges_inferred *ges_infer_message(ges_analyzer *a, const ges_ast *node, const ges_inferred *tags) {
    size_t first = ges_infer_arguments(a, node);
    const ges_channel *channel = ges_channel_of(a, ges_signature_atom(a->c, node->name, node));
    if (channel->command != NULL) {
        (void)ges_judge_arguments(a, node, channel->command, first);
    }
    for (size_t i = 0; channel->handlers.count <= GES_MOST_FOLLOWED_HANDLERS && i < channel->handlers.count; i++) {
        uint32_t effects = a->effects;
        deliver(a, node, channel->handlers.items[i], first, tags);
        a->effects = effects;
    }
    a->argument_count = first;
    return ges_plain(a, GES_IS_MESSAGE);
}

/// The words that a value after `with` can attach.
static const ges_inferred *tags_in(ges_analyzer *a, const ges_inferred *type) {
    const ges_inferred *words = ges_only(a, type, GES_IS_WORD);
    if ((type->kinds & ~(uint32_t)(GES_IS_WORD | GES_IS_LIST)) != 0) {
        return ges_plain(a, GES_IS_WORD);
    }
    return type->item != NULL ? ges_either(a, words, tags_in(a, type->item)) : words;
}

static void check_delay(ges_analyzer *a, const ges_ast *delay) {
    const ges_inferred *type = ges_infer(a, delay);
    // The checker reports what it can see itself.
    if (type == &ges_no_value || (delay->known.possible & GES_MAY_SECONDS) == 0) {
        return;
    }
    const ges_ast *use = use_of(a, delay);
    if (ges_fails_unless(a, use, (type->kinds & GES_IS_NUMBER) != 0 && (type->units >> GES_UNIT_SECOND & 1) != 0)) {
        ges_blame_caller(a, use,
                         ges_fail(a, use, GES_CODE_ANALYSIS_WRONG_ARGUMENT,
                                  "Expected a delay in seconds but found %.110s.", ges_describe(a, type)),
                         delay, GES_BLAME_IF_ODD);
    }
}

const ges_inferred *ges_infer_send(ges_analyzer *a, const ges_ast *node) {
    const ges_ast *part = node->first;
    if ((node->flags & GES_AST_DELAYED) != 0) {
        check_delay(a, part);
        part = part->next;
    }
    for (; part->kind != GES_AST_GROUP; part = part->next) {
        (void)ges_infer(a, part);
    }
    const ges_inferred *tags = &ges_no_value;
    for (const ges_ast *tag = part->first; tag != NULL; tag = tag->next) {
        tags = ges_either(a, tags, tags_in(a, ges_infer(a, tag)));
    }
    const ges_ast *message = node->last;
    if (message->kind == GES_AST_MESSAGE) {
        attach(a, ges_channel_of(a, message->name), tags);
        // Another handler may pass the message on with other tags.
        (void)ges_infer_message(a, message, a->forwards ? &ges_anything : tags);
    } else {
        attach(a, &a->forwarded, tags);
        const ges_inferred *type = ges_infer(a, message);
        if (type != &ges_no_value &&
            ges_fails_unless(a, node, (type->kinds & (GES_IS_MESSAGE | GES_IS_HANDLER)) != 0)) {
            ges_fail(a, node, GES_CODE_ANALYSIS_WRONG_ARGUMENT, "Expected a message to send but found %.110s.",
                     ges_describe(a, type));
        }
    }
    a->effects++;
    return ges_plain(a, GES_IS_BOOLEAN);
}
