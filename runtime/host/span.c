// The epochs for which handlers are attached.
#include "host/host.h"

ges_span *ges_span_new(ges_heap *heap, ges_link **list, ges_recipient *recipient, uint64_t from, uint64_t until) {
    ges_span *span = ges_object_new_uncharged(heap, sizeof *span, 0);
    if (span != NULL) {
        *span = (ges_span){.object = span->object, .recipient = recipient, .member = {{0, from}, until, 0, {0}}};
        ges_link_push(list, &span->link);
    }
    return span;
}

void ges_spans_free(ges_heap *heap, ges_link **list) {
    while (*list != NULL) {
        ges_object_destroy(heap, &ges_span_at(ges_link_pop(list))->object);
    }
}

/// Counts an attached recipient in its topic, or with a step of -1 out of it.
static void count_attached(const ges_recipient *recipient, int step) {
    recipient->topic->attached_count += (uint32_t)step;
    recipient->topic->filter_sizes[recipient->script != NULL] += (uint64_t)step * recipient->filter_size;
}

void ges_span_enter(ges_host *host, ges_span *span) {
    ges_recipient *recipient = span->recipient;
    ges_topic *topic = recipient->topic;
    if (ges_span_until(span) == GES_STILL_ATTACHED) {
        count_attached(recipient, 1);
    } else {
        const ges_tree_node *route = ges_tree_from(topic->routes, ges_span_from(span));
        if (route == NULL || route->key.major >= ges_span_until(span)) {
            ges_object_destroy(host->heap, &span->object);
            return;
        }
        span->departure.key = (ges_tree_key){ges_span_until(span), recipient->registrant->order};
        span->departure.reach = ges_span_from(span);
        ges_tree_insert(&topic->departures, &span->departure);
    }
    span->member.key.major = ges_recipient_index_key(recipient);
    topic->has_tag_index |= recipient->index_tag != NULL;
    ges_tree_insert(&topic->members, &span->member);
    ges_link_push(&recipient->spans, &span->link);
    topic->lineup_epoch = 0;
    recipient->registrant->captures++;
}

/// Undoes ges_span_enter, but leaves the capture for the caller to drop.
static void take_out(ges_span *span) {
    ges_topic *topic = span->recipient->topic;
    if (ges_span_until(span) == GES_STILL_ATTACHED) {
        count_attached(span->recipient, -1);
    } else {
        ges_tree_remove(&topic->departures, &span->departure);
    }
    ges_tree_remove(&topic->members, &span->member);
    ges_link_leave(&span->link);
    topic->lineup_epoch = 0;
}

void ges_span_erase(ges_host *host, ges_span *span) {
    take_out(span);
    ges_registrant_uncapture(span->recipient->registrant);
    ges_object_destroy(host->heap, &span->object);
}

/// Enters a span, which swallows the recipient's last if no route lies between them.
static void enter_joined(ges_host *host, ges_span *span) {
    const ges_recipient *recipient = span->recipient;
    ges_span *last = recipient->spans != NULL ? ges_span_at(recipient->spans) : NULL;
    const ges_tree_node *route = last != NULL ? ges_tree_from(recipient->topic->routes, ges_span_until(last)) : NULL;
    if (last != NULL && (route == NULL || route->key.major >= ges_span_from(span))) {
        span->member.key.minor = ges_span_from(last);
        ges_span_erase(host, last);
    }
    ges_span_enter(host, span);
}

void ges_recipient_attach(ges_host *host, ges_recipient *recipient) {
    if (recipient->topic != NULL) {
        ges_topic_change(host, recipient->topic);
        ges_span *span = ges_span_at(ges_link_pop(&recipient->unused_spans));
        span->member.key.minor = host->router.epoch;
        enter_joined(host, span);
    }
}

void ges_recipient_detach(ges_host *host, ges_recipient *recipient) {
    if (recipient->topic != NULL) {
        ges_topic_change(host, recipient->topic);
        ges_span *span = ges_span_at(recipient->spans);
        take_out(span);
        span->member.reach = host->router.epoch;
        ges_span_enter(host, span);
        ges_registrant_uncapture(recipient->registrant);
    }
}

bool ges_recipient_erase(ges_host *host, ges_recipient *recipient) {
    bool had_spans = recipient->spans != NULL;
    while (recipient->spans != NULL) {
        ges_span_erase(host, ges_span_at(recipient->spans));
    }
    return had_spans;
}

/// Uses the heir's `unused_spans`.
static void inherit_spans(ges_host *host, ges_recipient *heir, const ges_recipient *old) {
    ges_span *latest = ges_span_at(heir->spans);
    ges_link *inherited = NULL;
    take_out(latest);
    heir->restart = heir->restart != 0 ? heir->restart : old->restart;
    for (ges_link *link = old->spans; link != NULL && heir->unused_spans != NULL; link = link->next) {
        ges_span *copy = ges_span_at(ges_link_pop(&heir->unused_spans));
        copy->member.key.minor = ges_span_from(ges_span_at(link));
        copy->member.reach = ges_span_until(ges_span_at(link));
        ges_link_push(&inherited, &copy->link);
    }
    while (inherited != NULL) {
        ges_span_enter(host, ges_span_at(ges_link_pop(&inherited)));
    }
    enter_joined(host, latest);
    ges_registrant_uncapture(heir->registrant);
}

static void name_predecessors(const ges_registrant *old, bool is_named) {
    for (size_t index = 0; index < old->recipient_count; index++) {
        const ges_recipient *recipient = &old->recipients[index];
        if (recipient->spans != NULL) {
            recipient->topic->predecessor = is_named ? recipient : NULL;
        }
    }
}

bool ges_registrant_prepare_heir(ges_registrant *heir, const ges_registrant *old) {
    ges_heap *heap = heir->host->heap;
    name_predecessors(old, true);
    for (size_t index = 0; index < heir->recipient_count; index++) {
        ges_recipient *recipient = &heir->recipients[index];
        const ges_recipient *predecessor = recipient->topic != NULL ? recipient->topic->predecessor : NULL;
        for (const ges_link *link = predecessor != NULL ? predecessor->spans : NULL; link != NULL; link = link->next) {
            (void)ges_span_new(heap, &recipient->unused_spans, recipient, 0, GES_STILL_ATTACHED);
        }
    }
    name_predecessors(old, false);
    return ges_heap_status(heap, NULL) == GES_OK;
}

void ges_registrant_restart(ges_registrant *heir) {
    for (size_t index = 0; index < heir->recipient_count; index++) {
        ges_recipient *recipient = &heir->recipients[index];
        recipient->restart = recipient->spans != NULL ? ges_span_from(ges_span_at(recipient->spans)) : 0;
    }
}

void ges_registrant_succeed(ges_registrant *heir, const ges_registrant *old) {
    name_predecessors(old, true);
    for (size_t index = 0; index < heir->recipient_count; index++) {
        ges_recipient *recipient = &heir->recipients[index];
        if (recipient->topic != NULL && recipient->topic->predecessor != NULL) {
            inherit_spans(heir->host, recipient, recipient->topic->predecessor);
        }
        ges_spans_free(heir->host->heap, &recipient->unused_spans);
    }
    name_predecessors(old, false);
}
