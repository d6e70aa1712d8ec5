// Handlers that send to each other for ever. The graph's nodes are signatures, and its edges the sends that a handler
// without a filter always makes at once. It is searched depth first, with the path kept in the channels.
#include "analysis/analyzer.h"

typedef struct ges_relay {
    const ges_ast *message;
    ges_channel *target;
    bool is_reported;
    struct ges_relay *next;
} ges_relay;

static void add_relays(ges_analyzer *a, ges_channel *source, const ges_ast *node) {
    if (node->kind == GES_AST_BLOCK) {
        for (const ges_ast *statement = node->first; statement != NULL; statement = statement->next) {
            add_relays(a, source, statement);
        }
    } else if (node->kind == GES_AST_LET || node->kind == GES_AST_SEEDED) {
        add_relays(a, source, node->last);
    } else if (node->kind == GES_AST_SEND && (node->flags & GES_AST_DELAYED) == 0 &&
               node->last->kind == GES_AST_MESSAGE) {
        ges_channel *target = ges_channel_of(a, ges_signature_atom(a->c, node->last->name, node->last));
        ges_relay *relay = target->handlers.count != 0 ? GES_NEW(a, ges_relay) : NULL;
        if (relay != NULL) {
            *relay = (ges_relay){node->last, target, false, source->relays};
            source->relays = relay;
        }
    }
}

/// Reports the sends on the path back from `last` to `first`, since any of them may be the one that lacks its delay.
static void report_cycle(ges_analyzer *a, const ges_channel *first, const ges_channel *last) {
    for (const ges_channel *channel = last; !channel->taken->is_reported; channel = channel->from) {
        const ges_ast *message = channel->taken->message;
        channel->taken->is_reported = true;
        ges_about(ges_warn(a, GES_CODE_ANALYSIS_ENDLESS_EXCHANGE, message->span,
                           "Expected a condition or a delay on the way from '" GES_NAME
                           "' back to this handler but found none, so the messages never end.",
                           message->name->text),
                  GES_SYMBOL_MESSAGE, message->name->text);
        if (channel == first) {
            break;
        }
    }
}

static void search_from(ges_analyzer *a, ges_channel *channel) {
    while (channel != NULL) {
        channel->is_entered = true;
        ges_relay *relay = channel->taken = channel->relays;
        if (relay == NULL) {
            channel->is_left = true;
            channel = channel->from;
            continue;
        }
        channel->relays = relay->next;
        if (!relay->target->is_entered) {
            relay->target->from = channel;
            channel = relay->target;
        } else if (!relay->target->is_left) {
            report_cycle(a, relay->target, channel);
        }
    }
}

void ges_check_exchanges(ges_analyzer *a) {
    ges_pointers sources = {NULL, 0, 0};
    for (size_t i = 0; i < a->endpoints.count; i++) {
        const ges_endpoint *own = a->endpoints.items[i];
        const ges_ast *handler = own->node;
        if (handler->kind == GES_AST_HANDLER && own->signature != NULL &&
            ges_second(handler)->count + ges_third(handler)->count == 0) {
            ges_channel *channel = ges_channel_of(a, own->signature);
            add_relays(a, channel, handler->last);
            ges_push(a, &sources, channel);
        }
    }
    for (size_t i = 0; i < sources.count && !a->c->out_of_memory; i++) {
        ges_channel *channel = sources.items[i];
        search_from(a, channel->is_entered ? NULL : channel);
    }
}
