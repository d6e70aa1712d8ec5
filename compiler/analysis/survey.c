// One walk over the program, the catalog and the game's other programs, which notes the messages and words of each.
#include <string.h>

#include "analysis/analyzer.h"

ges_channel *ges_channel_of(ges_analyzer *a, const ges_atom *key) {
    void **slot = ges_analyzer_slot(a, &a->memos.channels, (uintptr_t)key);
    if (*slot == NULL) {
        *slot = GES_NEW(a, ges_channel);
    }
    return *slot != NULL ? *slot : &a->spare_channel;
}

static bool is_own(const ges_analyzer *a, const ges_ast *node) {
    return node != NULL && node->span.source < a->own_sources;
}

static void add_endpoint(ges_analyzer *a, ges_endpoint draft, bool sends) {
    ges_channel *topic = ges_channel_of(a, draft.name);
    ges_endpoint *endpoint = GES_NEW(a, ges_endpoint);
    if (endpoint == NULL) {
        return;
    }
    ges_endpoint **list = sends ? &topic->senders : &topic->receivers;
    if (*list == NULL) {
        ges_learn(a, sends ? &a->sent_names : &a->received_names, draft.name);
    }
    *endpoint = draft;
    if (is_own(a, draft.node)) {
        ges_push(a, &a->endpoints, endpoint);
    }
    ges_channel *channel = draft.signature != NULL ? ges_channel_of(a, draft.signature) : NULL;
    topic->has_catch_all |= channel == NULL;
    // One endpoint stands for all that have its signature.
    if (channel == NULL || !(sends ? channel->is_sent : channel->is_received)) {
        endpoint->next = *list;
        *list = endpoint;
    }
    if (channel == NULL) {
        return;
    }
    *(sends ? &channel->is_sent : &channel->is_received) = true;
    if (draft.node == NULL) {
        channel->command = sends ? channel->command : draft.declaration;
    } else if (sends) {
        channel->is_sent_here = true;
        channel->has_unseen_sender |= !is_own(a, draft.node) || draft.node->kind == GES_AST_HANDLER_LITERAL;
    } else if (is_own(a, draft.node)) {
        ges_push(a, &channel->handlers, draft.node);
    }
}

static void survey_catalog(ges_analyzer *a) {
    const ges_catalog_definition *catalog = ges_catalog_describe(a->c->catalog);
    for (size_t i = 0; catalog != NULL && i < catalog->type_count; i++) {
        ges_learn(a, &a->type_names, ges_atom_of_string(a->c, ges_type_describe(catalog->types[i])->name));
    }
    for (size_t i = 0; catalog != NULL && i < catalog->declaration_count; i++) {
        const ges_declaration *declaration = &catalog->declarations[i];
        if (declaration->kind != GES_DECLARATION_EVENT && declaration->kind != GES_DECLARATION_COMMAND) {
            continue;
        }
        const ges_endpoint endpoint = {.declaration = declaration,
                                       .name = ges_atom_of_string(a->c, declaration->name),
                                       .signature = ges_atom_of_string(a->c, declaration->signature)};
        add_endpoint(a, endpoint, declaration->kind == GES_DECLARATION_EVENT);
        for (size_t tag = 0; tag < declaration->tag_count; tag++) {
            const ges_atom *name = ges_atom_of_string(a->c, declaration->tags[tag].name);
            ges_note_word(a, GES_WORDS_TAG, name, NULL, false);
            ges_learn(a, &ges_channel_of(a, endpoint.name)->tags, name);
        }
    }
}

/// Marks a value that the script can do without, and those that it is read from.
static void mark_optional(const ges_ast *node) {
    while (node != NULL && (node->note & GES_NOTE_OPTIONAL) == 0) {
        ges_set_note_bit(node, GES_NOTE_OPTIONAL);
        bool passes_on = node->kind == GES_AST_MEMBER || node->kind == GES_AST_INDEX || node->kind == GES_AST_LET ||
                         node->kind == GES_AST_CAST;
        node = node->kind == GES_AST_NAME ? node->target : passes_on ? node->first : NULL;
    }
}

static bool is_word(const ges_ast *node) {
    return node != NULL && node->kind == GES_AST_LITERAL && node->literal.kind >= GES_LITERAL_TEXT;
}

static void survey(ges_analyzer *a, const ges_ast *node, bool is_tested);

static void survey_from(ges_analyzer *a, const ges_ast *node, bool is_tested) {
    for (; node != NULL; node = node->next) {
        survey(a, node, is_tested);
    }
}

static void survey_message(ges_analyzer *a, const ges_ast *node, const ges_ast *send) {
    const ges_endpoint endpoint = {
        .node = node, .send = send, .name = node->name, .signature = ges_signature_atom(a->c, node->name, node)};
    add_endpoint(a, endpoint, true);
    survey_from(a, node->first, false);
}

static void survey_send(ges_analyzer *a, const ges_ast *node) {
    const ges_ast *name = ges_timer_name_of(node);
    bool is_written = node->last->kind == GES_AST_MESSAGE;
    if (is_own(a, node)) {
        a->forwards |= !is_written;
        a->computes_timer_names |= name != NULL && !is_word(name);
    }
    for (const ges_ast *part = node->first; part != node->last; part = part->next) {
        if (part == name && is_word(name)) {
            if (is_own(a, node)) {
                ges_note_word(a, GES_WORDS_TIMER, name->literal.text, name, false);
            }
            continue;
        }
        survey(a, part, false);
        // The types of another program are not inferred, so only its literal tags are known.
        for (const ges_ast *tag = part->first; part->kind == GES_AST_GROUP && !is_own(a, node) && tag != NULL;
             tag = tag->next) {
            ges_channel *channel = is_written ? ges_channel_of(a, node->last->name) : &a->forwarded;
            channel->has_any_tag |= !is_word(tag);
            if (is_word(tag)) {
                ges_learn(a, &channel->tags, tag->literal.text);
            }
        }
    }
    if (is_written) {
        survey_message(a, node->last, node);
    } else {
        survey(a, node->last, false);
    }
}

static void survey_handler(ges_analyzer *a, const ges_ast *node) {
    bool is_whole = (node->flags & GES_AST_WHOLE_MESSAGE) != 0;
    const ges_endpoint endpoint = {.node = node,
                                   .name = node->name,
                                   .signature = is_whole ? NULL : ges_signature_atom(a->c, node->name, node->first)};
    add_endpoint(a, endpoint, false);
    for (const ges_ast *part = node->first; part != NULL; part = part->next) {
        survey(a, part, part->kind == GES_AST_GROUP);
    }
}

static void survey_operation(ges_analyzer *a, const ges_ast *node) {
    ges_opcode_id op = node->op;
    if (op == GES_OP_DEFAULT || op == GES_OP_HAS_VALUE || op == GES_OP_IS_EMPTY) {
        mark_optional(node->first);
    }
    a->parses |= op == GES_OP_PARSE_LITERAL;
    survey_from(a, node->first, op == GES_OP_EQUAL || op == GES_OP_NOT_EQUAL || op == GES_OP_CONTAINS);
}

/// The state library's functions take a key first.
static void survey_extension(ges_analyzer *a, const ges_ast *node) {
    const ges_ast *key = node->first;
    if (strncmp(node->name->text, "state.", 6) == 0 && is_word(key)) {
        bool reads = ges_atom_is(node->name, "state.get") || ges_atom_is(node->name, "state.has") ||
                     ges_atom_is(node->name, "state.remove");
        ges_note_word(a, GES_WORDS_STATE_KEY, key->literal.text, key, reads);
        key = key->next;
    }
    survey_from(a, key, false);
}

static void survey(ges_analyzer *a, const ges_ast *node, bool is_tested) {
    ges_arena_read_ahead(node);
    switch (node->kind) {
    case GES_AST_LITERAL:
    case GES_AST_CONSTANT:
        // A constant's tag counts where it is declared, and as made, since any use may make it.
        if (node->literal.kind == GES_LITERAL_TAG && (node->name == NULL || node->kind == GES_AST_CONSTANT)) {
            ges_note_word(a, GES_WORDS_TAG, node->literal.text, node, is_tested);
        }
        return;
    case GES_AST_HANDLER: survey_handler(a, node); return;
    case GES_AST_SEND: survey_send(a, node); return;
    case GES_AST_MESSAGE:
    case GES_AST_HANDLER_LITERAL: survey_message(a, node, NULL); return;
    case GES_AST_OPERATION: survey_operation(a, node); return;
    case GES_AST_EXTENSION: survey_extension(a, node); return;
    case GES_AST_CANCEL:
        if (is_word(node->first)) {
            if (is_own(a, node)) {
                ges_note_word(a, GES_WORDS_TIMER, node->first->literal.text, node->first, true);
                ges_push(a, &a->cancels, node->first);
            }
            return;
        }
        break;
    case GES_AST_ASM: a->computes_timer_names = a->forwards = a->forwarded.has_any_tag = true; break;
    case GES_AST_RECORD: ges_learn(a, &a->type_names, node->name); break;
    case GES_AST_GROUP:
        for (const ges_ast *check = node->first; check != NULL; check = check->next) {
            mark_optional(check->kind == GES_AST_LET ? check : NULL);
        }
        break;
    case GES_AST_TYPE_TEST: mark_optional(node->first); break;
    default: break;
    }
    if (node->type.form == GES_TYPE_FORM_CUSTOM && is_own(a, node) &&
        (node->kind == GES_AST_CAST || node->kind == GES_AST_TYPE_TEST || node->kind == GES_AST_BINDER)) {
        ges_push(a, &a->type_uses, node);
    }
    bool is_pattern = node->kind == GES_AST_SELECTOR && node->selector == GES_SELECTOR_MATCH;
    for (const ges_ast *child = node->first; child != NULL; child = child->next) {
        survey(a, child,
               is_pattern ? child == node->last
                          : is_tested && (node->kind == GES_AST_LIST || node->kind == GES_AST_GROUP));
    }
}

void ges_survey(ges_analyzer *a) {
    for (uint32_t i = 0; i < a->c->source_count; i++) {
        if (a->c->sources[i].declarations != NULL) {
            survey(a, a->c->sources[i].declarations, false);
        }
    }
    survey_catalog(a);
}
