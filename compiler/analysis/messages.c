// Messages that nothing handles, handlers that nothing reaches, and filters that nothing passes. Where the catalog does
// not list the engine's side, only a near miss is sure.
#include <string.h>

#include "analysis/analyzer.h"

enum {
    MOST_COMPARED_SIGNATURES = 16,
    MOST_COMPARED_LABELS = 32
};

typedef struct label_list {
    const ges_atom *names[MOST_COMPARED_LABELS];
    size_t count;
} label_list;

static const ges_ast *arguments_of(const ges_ast *node) {
    return node->kind == GES_AST_HANDLER ? node->first : node;
}

static label_list labels_of(ges_analyzer *a, const ges_endpoint *endpoint) {
    GES_ASSERT(endpoint->signature != NULL);
    label_list labels = {.count = 0};
    const char *next = strchr(endpoint->signature->text, '(');
    while (next != NULL && next[0] != ')' && next[1] != ')' && labels.count < MOST_COMPARED_LABELS) {
        size_t length = strcspn(++next, ",)");
        labels.names[labels.count++] = ges_atom_of(a->c, next, length);
        next += length;
    }
    return labels;
}

/// Whether the labels are the same but for their order, or for typos.
static bool resemble(const label_list *written, const label_list *meant) {
    for (size_t i = 0; i < written->count; i++) {
        size_t match = 0;
        while (match < meant->count && written->names[i] != meant->names[match] &&
               !ges_is_typo(written->names[i], meant->names[match])) {
            match++;
        }
        if (match == meant->count) {
            return false;
        }
    }
    return written->count == meant->count;
}

static void report_labels(ges_analyzer *a, const ges_endpoint *own, const ges_endpoint *other) {
    label_list written = labels_of(a, own);
    label_list meant = labels_of(a, other);
    size_t same = 0;
    const ges_ast *argument = arguments_of(own->node)->first;
    for (; same < written.count && same < meant.count && written.names[same] == meant.names[same]; same++) {
        argument = argument->next;
    }
    bool lacks_one = written.count < meant.count || argument == NULL;
    ges_problem *problem = ges_warn(
        a, GES_CODE_ANALYSIS_WRONG_LABELS, lacks_one ? ges_name_span(a, own->node) : ges_labelled_span(argument),
        "Expected the labels of '%.140s', which is %s, but found '%.140s'.", other->signature->text,
        own->node->kind == GES_AST_HANDLER ? "sent" : "handled", own->signature->text);
    ges_about(problem, GES_SYMBOL_MESSAGE, own->name->text);
    if (!lacks_one && written.count == meant.count && same < meant.count) {
        bool is_elsewhere = false;
        for (size_t i = 0; i < meant.count; i++) {
            is_elsewhere |= meant.names[i] == written.names[same];
        }
        problem->hint = is_elsewhere || ges_atom_is(meant.names[same], "_") ? NULL : meant.names[same];
        problem->symbol = problem->hint != NULL ? written.names[same]->text : problem->symbol;
    }
}

static void check_labels(ges_analyzer *a, const ges_endpoint *own, const ges_endpoint *others, bool is_sure) {
    label_list written = labels_of(a, own);
    const ges_endpoint *other = others;
    for (int tried = 0; other != NULL && tried < MOST_COMPARED_SIGNATURES; other = other->next, tried++) {
        label_list meant = labels_of(a, other);
        if (resemble(&written, &meant)) {
            report_labels(a, own, other);
            return;
        }
    }
    if (is_sure) {
        report_labels(a, own, others);
    }
}

/// The `ges` command is the other side of these.
static bool is_built_in(const ges_atom *name) {
    static const char *const names[] = {"initialization", "undeliverable", "Main",
                                        "ConsoleOut",     "ConsoleErr",    "ErrorCode"};
    for (size_t i = 0; i < GES_COUNT_OF(names); i++) {
        if (ges_atom_is(name, names[i])) {
            return true;
        }
    }
    return false;
}

/// `ges test` starts the handlers of a test script.
static bool is_test(const ges_analyzer *a, const ges_ast *handler) {
    static const char ending[] = ".test.ges";
    const char *file = a->c->sources[handler->span.source].name;
    return strncmp(handler->name->text, "Test", 4) == 0 && strlen(file) >= strlen(ending) &&
           strcmp(file + strlen(file) - strlen(ending), ending) == 0;
}

/// Whether the other side has a message of that name with this one's labels.
static bool has_same_labels(ges_analyzer *a, const ges_endpoint *own, const ges_atom *name, bool is_handler) {
    if (own->signature == NULL || (!is_handler && ges_channel_of(a, name)->has_catch_all)) {
        return true;
    }
    const ges_channel *channel = ges_channel_of(a, ges_signature_atom(a->c, name, arguments_of(own->node)));
    return is_handler ? channel->is_sent : channel->is_received;
}

/// Tells whether the endpoint has another side.
static bool check_endpoint(ges_analyzer *a, const ges_endpoint *own) {
    bool is_handler = own->node->kind == GES_AST_HANDLER;
    const ges_channel *topic = ges_channel_of(a, own->name);
    const ges_channel *channel = own->signature != NULL ? ges_channel_of(a, own->signature) : NULL;
    bool is_met = is_handler ? (channel != NULL ? channel->is_sent : topic->senders != NULL)
                             : topic->has_catch_all || (channel != NULL && channel->is_received);
    if (is_met || is_built_in(own->name) || (is_handler && is_test(a, own->node))) {
        return is_met;
    }
    // What is published may be for the sink alone, and a message value may be mere data.
    bool is_sure = is_handler ? a->knows_events && !(a->parses && a->forwards)
                              : a->knows_commands && own->send != NULL && (own->send->flags & GES_AST_PUBLISH) == 0;
    is_sure &= a->is_whole;
    const ges_endpoint *others = is_handler ? topic->senders : topic->receivers;
    if (others != NULL && own->signature != NULL) {
        check_labels(a, own, others,
                     is_sure ||
                         (!is_handler && a->is_whole && a->knows_commands && own->node->kind == GES_AST_MESSAGE));
        return false;
    }
    ges_vocabulary *names = is_handler ? &a->sent_names : &a->received_names;
    const ges_atom *meant = (is_sure ? ges_nearest_in : ges_meant_word)(a, names, own->name);
    if (is_sure || (meant != NULL && has_same_labels(a, own, meant, is_handler))) {
        ges_problem *problem = ges_warn(
            a, is_handler ? GES_CODE_ANALYSIS_UNREACHED_HANDLER : GES_CODE_ANALYSIS_UNHANDLED_MESSAGE,
            ges_name_span(a, own->node), "Expected a message that %s but found '" GES_NAME "'.",
            is_handler ? "a script or an event of the catalog sends" : "a handler or a command of the catalog takes",
            own->name->text);
        ges_about(problem, is_handler ? GES_SYMBOL_HANDLER : GES_SYMBOL_MESSAGE, own->name->text)->hint = meant;
    }
    return false;
}

static void check_filter(ges_analyzer *a, ges_channel *topic, const ges_ast *entry) {
    for (const ges_ast *child = entry->first; child != NULL; child = child->next) {
        check_filter(a, topic, child);
    }
    const ges_atom *tag = entry->kind == GES_AST_LITERAL ? entry->literal.text : NULL;
    if (tag == NULL || ges_knows(a, &topic->tags, tag) || ges_knows(a, &a->forwarded.tags, tag)) {
        return;
    }
    bool is_sure = a->is_whole && a->knows_events && !topic->has_any_tag && !a->forwarded.has_any_tag;
    const ges_atom *meant = (is_sure ? ges_nearest_in : ges_meant_word)(a, &topic->tags, tag);
    if (is_sure || meant != NULL) {
        ges_problem *problem = ges_warn(a, GES_CODE_ANALYSIS_UNKNOWN_TAG, entry->span,
                                        "Expected a tag that this message can have but found '#" GES_NAME
                                        "', which is never attached to it.",
                                        tag->text);
        ges_about(problem, GES_SYMBOL_UNKNOWN, tag->text)->hint = meant;
    }
}

void ges_check_messages(ges_analyzer *a) {
    for (size_t i = 0; i < a->endpoints.count && !a->c->out_of_memory; i++) {
        const ges_endpoint *own = a->endpoints.items[i];
        if (check_endpoint(a, own) && own->node->kind == GES_AST_HANDLER) {
            check_filter(a, ges_channel_of(a, own->name), ges_second(own->node));
            check_filter(a, ges_channel_of(a, own->name), ges_third(own->node));
        }
    }
}
