// Who a snapshot's messages were for, and who gets them today.
//
// Epochs only grow, so a rewound message keeps its epoch, and each registrant gets back the spans of the one that it is
// paired with. That is itself if it is still there, and otherwise the first free one of the same module, or of the same
// signature and tags. A paired registrant's `position` is its partner's index.
#include <string.h>

#include "base/sort.h"
#include "host/snapshot/snapshot.h"

#define UNPAIRED SIZE_MAX

static uint64_t content_of(const ges_registrant *registrant) {
    uint64_t content = 0;
    if (registrant->is_instance) {
        memcpy(&content, ((const ges_instance *)registrant)->program->content_hash, sizeof content);
    }
    return content;
}

static uint64_t identity_of(const ges_registrant *registrant) {
    if (!registrant->is_instance) {
        return ((const ges_subscription *)registrant)->digest;
    }
    ges_text name = ges_text_from(ges_program_name(((const ges_instance *)registrant)->program));
    return ges_hash_bytes(name.data, name.length);
}

static ges_past_span describe(const ges_recipient *recipient, ges_link *link) {
    const ges_span *span = ges_span_at(link);
    return (ges_past_span){ges_span_from(span), ges_span_until(span), recipient->restart, recipient->topic->hash,
                           link == recipient->spans};
}

bool ges_roster_take(ges_snapshot *snapshot, const ges_host *host) {
    for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        size_t first_span = snapshot->spans.count;
        for (size_t index = 0; index < each->recipient_count; index++) {
            for (ges_link *link = each->recipients[index].spans; link != NULL; link = link->next) {
                if (!GES_SNAPSHOT_RESERVE(snapshot, spans, 1)) {
                    return false;
                }
                snapshot->spans.items[snapshot->spans.count++] = describe(&each->recipients[index], link);
            }
        }
        if (!GES_SNAPSHOT_RESERVE(snapshot, registrants, 1)) {
            return false;
        }
        const ges_outcome *start = each->is_instance ? &((const ges_instance *)each)->start : &(ges_outcome){0};
        snapshot->registrants.items[snapshot->registrants.count++] =
            (ges_past_registrant){.order = each->order,
                                  .identity = identity_of(each),
                                  .content = content_of(each),
                                  .priority = each->priority,
                                  .is_alive = each->captures != 0,
                                  .attached = each->attached,
                                  .is_starting = start->state == GES_RUN_PENDING,
                                  .start_counters = start->counters,
                                  .first_span = first_span,
                                  .end_span = snapshot->spans.count};
    }
    return true;
}

static bool is_older(const void *all, size_t index, const void *order) {
    return ((const ges_past_registrant *)all)[index].order < *(const uint64_t *)order;
}

const ges_past_registrant *ges_roster_find(const ges_snapshot *snapshot, uint64_t order) {
    const ges_past_registrant *all = snapshot->registrants.items;
    size_t low = ges_count_before(all, snapshot->registrants.count, is_older, &order);
    return low < snapshot->registrants.count && all[low].order == order ? &all[low] : NULL;
}

const ges_past_registrant *ges_roster_partner(const ges_snapshot *snapshot, const ges_registrant *registrant) {
    return registrant->position != UNPAIRED ? &snapshot->registrants.items[registrant->position] : NULL;
}

static void pair(const ges_snapshot *snapshot, ges_past_registrant *past, ges_registrant *today) {
    past->today = today;
    today->position = (size_t)(past - snapshot->registrants.items);
}

/// Pairs those that are still there. One that has retired since is left for another to stand in for.
static void pair_survivors(const ges_snapshot *snapshot, const ges_host *host) {
    ges_past_registrant *all = snapshot->registrants.items;
    size_t next = 0;
    for (size_t index = 0; index < snapshot->registrants.count; index++) {
        all[index].today = NULL;
    }
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        while (next < snapshot->registrants.count && all[next].order < each->order) {
            next++;
        }
        each->position = UNPAIRED;
        if (next < snapshot->registrants.count && all[next].order == each->order &&
            all[next].is_alive == (each->captures != 0)) {
            pair(snapshot, &all[next], each);
        }
    }
}

bool ges_roster_is_exact(const ges_snapshot *snapshot, const ges_host *host) {
    uint64_t last_order = 0;
    for (size_t index = 0; index < snapshot->registrants.count; index++) {
        const ges_past_registrant *past = &snapshot->registrants.items[index];
        const ges_registrant *today = past->today;
        if (!past->is_alive) {
            continue;
        }
        if (today == NULL || today->order < last_order || today->attached != past->attached ||
            today->priority != past->priority || content_of(today) != past->content) {
            return false;
        }
        last_order = today->order;
    }
    for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        if (each->attached && each->position == UNPAIRED) {
            return false;
        }
    }
    return true;
}

static bool has_spans_of(const ges_snapshot *snapshot, const ges_registrant *today) {
    const ges_past_registrant *past = ges_roster_partner(snapshot, today);
    if (past == NULL) {
        return today->captures == 0;
    }
    size_t next = past->first_span;
    for (size_t index = 0; index < today->recipient_count; index++) {
        for (ges_link *link = today->recipients[index].spans; link != NULL; link = link->next) {
            ges_past_span span = describe(&today->recipients[index], link);
            const ges_past_span *old = next != past->end_span ? &snapshot->spans.items[next++] : NULL;
            if (old == NULL || old->from != span.from || old->until != span.until || old->restart != span.restart) {
                return false;
            }
        }
    }
    return next == past->end_span;
}

bool ges_roster_is_current(const ges_snapshot *snapshot, const ges_host *host) {
    pair_survivors(snapshot, host);
    for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        if (!has_spans_of(snapshot, each)) {
            return false;
        }
    }
    return ges_roster_is_exact(snapshot, host);
}

static bool past_precedes(const void *first, const void *second) {
    const ges_past_registrant *left = first;
    const ges_past_registrant *right = second;
    return left->identity != right->identity ? left->identity < right->identity : left->order < right->order;
}

static bool today_precedes(const void *first, const void *second) {
    uint64_t left = identity_of(first);
    uint64_t right = identity_of(second);
    return left != right ? left < right
                         : ((const ges_registrant *)first)->order < ((const ges_registrant *)second)->order;
}

/// Pairs the attached registrants that came since with those that have gone.
static bool pair_successors(const ges_snapshot *snapshot, const ges_host *host) {
    size_t count = snapshot->registrants.count;
    for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        count++;
    }
    void **gone = ges_scratch_new(host->heap, count, sizeof(void *));
    if (gone == NULL) {
        return false;
    }
    size_t gone_count = 0;
    for (size_t index = 0; index < snapshot->registrants.count; index++) {
        ges_past_registrant *past = &snapshot->registrants.items[index];
        if (past->is_alive && past->today == NULL) {
            gone[gone_count++] = past;
        }
    }
    void **come = gone + gone_count;
    size_t come_count = 0;
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        if (each->attached && each->position == UNPAIRED) {
            come[come_count++] = each;
        }
    }
    ges_sort_pointers(gone, gone_count, past_precedes);
    ges_sort_pointers(come, come_count, today_precedes);
    for (size_t left = 0, right = 0; left < gone_count && right < come_count;) {
        uint64_t old = ((const ges_past_registrant *)gone[left])->identity;
        uint64_t fresh = identity_of(come[right]);
        if (old == fresh) {
            pair(snapshot, gone[left], come[right]);
        }
        left += old <= fresh;
        right += old >= fresh;
    }
    ges_scratch_free(host->heap, (void *)gone);
    return true;
}

/// The latest span of an old handler of the same topic, or NULL. The search goes on from the last one's `*next`, since
/// an edit leaves most handlers in their order.
static const ges_past_span *find_predecessor(const ges_snapshot *snapshot, const ges_recipient *recipient,
                                             size_t *next) {
    const ges_past_registrant *past = ges_roster_partner(snapshot, recipient->registrant);
    size_t count = past != NULL ? past->end_span - past->first_span : 0;
    for (size_t tries = 0; tries < count; tries++) {
        const ges_past_span *span = &snapshot->spans.items[past->first_span + (*next)++ % count];
        if (span->is_latest && span->topic_hash == recipient->topic->hash) {
            return span;
        }
    }
    return NULL;
}

/// Leaves them among its unused ones, earliest first.
static void make_spans(const ges_snapshot *snapshot, ges_recipient *recipient, const ges_past_span *latest) {
    const ges_host *host = recipient->registrant->host;
    bool is_attached = recipient->registrant->attached;
    uint64_t now = host->router.epoch + 1;
    if (is_attached && (latest == NULL || latest->until != GES_STILL_ATTACHED)) {
        (void)ges_span_new(host->heap, &recipient->unused_spans, recipient, now, GES_STILL_ATTACHED);
    }
    const ges_past_span *end = latest != NULL ? snapshot->spans.items + snapshot->spans.count : NULL;
    for (const ges_past_span *span = latest; span != end && (span == latest || !span->is_latest); span++) {
        (void)ges_span_new(host->heap, &recipient->unused_spans, recipient, span->from,
                           span->until == GES_STILL_ATTACHED && !is_attached ? now : span->until);
    }
}

bool ges_roster_pair(const ges_snapshot *snapshot, ges_host *host) {
    if (!pair_successors(snapshot, host)) {
        return false;
    }
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        for (size_t index = 0, next = 0; index < each->recipient_count; index++) {
            ges_recipient *recipient = &each->recipients[index];
            if (recipient->topic != NULL) {
                make_spans(snapshot, recipient, find_predecessor(snapshot, recipient, &next));
            }
        }
    }
    return !ges_failed(host->heap);
}

void ges_roster_commit(const ges_snapshot *snapshot, ges_host *host) {
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        for (size_t index = 0, next = 0; index < each->recipient_count; index++) {
            ges_recipient *recipient = &each->recipients[index];
            if (recipient->topic == NULL) {
                continue;
            }
            const ges_past_span *old = find_predecessor(snapshot, recipient, &next);
            ges_topic_change(host, recipient->topic);
            (void)ges_recipient_erase(host, recipient);
            recipient->restart = old != NULL ? old->restart : 0;
            while (recipient->unused_spans != NULL) {
                ges_span_enter(host, ges_span_at(ges_link_pop(&recipient->unused_spans)));
            }
        }
    }
}

void ges_roster_abandon(ges_host *host) {
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        for (size_t index = 0; index < each->recipient_count; index++) {
            ges_spans_free(host->heap, &each->recipients[index].unused_spans);
        }
    }
}
