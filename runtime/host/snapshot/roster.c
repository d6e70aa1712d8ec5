// Who a snapshot's messages were for, and who gets them today.
//
// Epochs only grow, so a rewound message keeps its epoch, and each registrant gets back the spans of the one that it is
// paired with. That is itself if it is still there, and otherwise the one that a restore would choose among
// those that came since. A paired registrant's `position` is its partner's index.
#include <string.h>

#include "base/sort.h"
#include "host/snapshot/snapshot.h"

#define UNPAIRED SIZE_MAX

static uint32_t signature_key(const ges_recipient *recipient) {
    return recipient->signature != NULL ? recipient->signature->hash : 0;
}

static ges_past_span describe(const ges_recipient *recipient, ges_link *link) {
    const ges_span *span = ges_span_at(link);
    return (ges_past_span){ges_span_from(span),    ges_span_until(span),     recipient->restart,
                           recipient->topic->hash, signature_key(recipient), link == recipient->spans};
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
                                  .identity = ges_identity_of(each),
                                  .is_instance = each->is_instance,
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

static bool is_edited(const ges_past_registrant *past, const ges_registrant *today) {
    return today->is_instance && memcmp(((const ges_instance *)today)->program->content_hash, past->identity.digest,
                                        sizeof past->identity.digest) != 0;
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
            today->priority != past->priority || is_edited(past, today)) {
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
            const ges_span *span = ges_span_at(link);
            const ges_past_span *old = next != past->end_span ? &snapshot->spans.items[next++] : NULL;
            if (old == NULL || old->from != ges_span_from(span) || old->until != ges_span_until(span) ||
                old->restart != today->recipients[index].restart) {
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

static bool has_lower_key(const ges_past_span *left, const ges_past_span *right) {
    return left->topic != right->topic ? left->topic < right->topic : left->signature < right->signature;
}

/// Orders the latest spans of one registrant.
static bool precedes(const void *first, const void *second) {
    return has_lower_key(first, second) || (!has_lower_key(second, first) && first < second);
}

static void sort_handlers(const ges_snapshot *snapshot, void **room) {
    for (size_t index = 0; index < snapshot->registrants.count; index++) {
        ges_past_registrant *past = &snapshot->registrants.items[index];
        past->handlers = room;
        for (size_t span = past->first_span; span < past->end_span; span++) {
            if (snapshot->spans.items[span].is_latest) {
                *room++ = &snapshot->spans.items[span];
            }
        }
        past->handler_count = (size_t)(room - past->handlers);
        ges_sort_pointers(past->handlers, past->handler_count, precedes);
    }
}

static bool lies_before(const void *past, size_t place, const void *key) {
    return has_lower_key(((const ges_past_registrant *)past)->handlers[place], key);
}

/// The latest span of the first handler of a topic whose signature's key is at least this, or NULL.
static const ges_past_span *find_handler(const ges_past_registrant *past, const ges_topic *topic, uint32_t signature) {
    ges_past_span key = {.topic = topic->hash, .signature = signature};
    size_t place = ges_count_before(past, past->handler_count, lies_before, &key);
    const ges_past_span *span = place < past->handler_count ? past->handlers[place] : NULL;
    return span != NULL && span->topic == key.topic ? span : NULL;
}

/// A program's handlers of one name come and go together, so any of them will do.
static const ges_past_span *find_predecessor(const ges_snapshot *snapshot, const ges_recipient *recipient) {
    const ges_past_registrant *past = ges_roster_partner(snapshot, recipient->registrant);
    return past != NULL ? find_handler(past, recipient->topic, 0) : NULL;
}

static bool had_handler(const ges_matcher *self, const ges_candidate *theirs, const ges_recipient *ours) {
    (void)self;
    const ges_past_span *span = find_handler(theirs->past, ours->topic, signature_key(ours));
    return span != NULL && span->signature == signature_key(ours);
}

/// Whether some have gone, and others have come that could take their places.
static bool has_turnover(const ges_snapshot *snapshot, const ges_host *host) {
    bool has_lost = false;
    bool has_gained = false;
    for (size_t index = 0; index < snapshot->registrants.count; index++) {
        has_lost |= snapshot->registrants.items[index].is_alive && snapshot->registrants.items[index].today == NULL;
    }
    for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        has_gained |= each->attached && each->position == UNPAIRED;
    }
    return has_lost && has_gained;
}

/// A rewind neither retires nor revives anyone, so the retired take no part: they are their own partners.
static void list_candidates(ges_matcher *matcher, const ges_snapshot *snapshot, const ges_host *host) {
    ges_candidate *next = matcher->candidates;
    for (ges_past_registrant *each = snapshot->registrants.items; next != matcher->candidates + matcher->past_count;
         each++, next++) {
        *next = (ges_candidate){.past = each,
                                .is_instance = each->is_instance,
                                .is_needed = true,
                                .priority = each->priority,
                                .handler_count = each->handler_count,
                                .identity = each->identity,
                                .partner = each->is_alive ? NULL : next};
    }
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next, next++) {
        *next = ges_candidate_of(each);
        if (each->position != UNPAIRED) {
            next->partner = &matcher->candidates[each->position];
            next->partner->partner = next;
            matcher->has_common_program |= each->is_instance && each->captures != 0;
        } else if (!each->attached) {
            next->partner = next;
        }
    }
}

/// Pairs the attached registrants that came since with those that have gone.
static bool pair_successors(const ges_snapshot *snapshot, const ges_host *host) {
    ges_matcher matcher = {.heap = host->heap,
                           .had_handler = had_handler,
                           .knows_handlers = true,
                           .past_count = snapshot->registrants.count,
                           .count = snapshot->registrants.count};
    for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        matcher.count++;
    }
    matcher.candidates = ges_scratch_new(host->heap, matcher.count, sizeof(ges_candidate) + sizeof(void *));
    if (matcher.candidates == NULL) {
        return false;
    }
    matcher.sorted = (void **)(void *)(matcher.candidates + matcher.count);
    list_candidates(&matcher, snapshot, host);
    ges_pair_patched(&matcher);
    for (size_t index = matcher.past_count; index < matcher.count; index++) {
        const ges_candidate *ours = &matcher.candidates[index];
        if (ours->partner != NULL && ours->partner != ours) {
            pair(snapshot, ours->partner->past, ours->ours);
        }
    }
    ges_scratch_free(host->heap, matcher.candidates);
    return true;
}

/// The span of the same handler before this one, or NULL.
static const ges_past_span *earlier_span(const ges_snapshot *snapshot, const ges_past_span *span) {
    return span + 1 != snapshot->spans.items + snapshot->spans.count && !span[1].is_latest ? span + 1 : NULL;
}

/// Whether a handler of its topic has yet to get the current message. `served` counts down those of its registrant that
/// have had it, which in an edited program are the first ones.
static bool awaits(const ges_snapshot *snapshot, const ges_recipient *recipient, const ges_past_delivery *current,
                   size_t served[2]) {
    uint64_t epoch = snapshot->routes.items[current->route].epoch;
    const ges_past_span *span = find_predecessor(snapshot, recipient);
    while (span != NULL && span->from > epoch) {
        span = earlier_span(snapshot, span);
    }
    bool is_by_name = recipient->signature == NULL;
    if (span == NULL || span->until <= epoch ||
        !(is_by_name || ges_signature_equal(recipient->signature, ges_signature_of(current->message)))) {
        return false;
    }
    uint64_t order = ges_roster_partner(snapshot, recipient->registrant)->order;
    if (epoch < span->restart && (current->owner == order || current->owner == GES_UNKNOWN_OWNER)) {
        return false;
    }
    bool was_served = served[is_by_name] != 0;
    served[is_by_name] -= was_served;
    return !was_served;
}

/// Leaves them among its unused ones, earliest first. `resumed` is NULL unless the message is of its topic.
static void make_spans(const ges_snapshot *snapshot, ges_recipient *recipient, const ges_past_delivery *resumed,
                       size_t served[2]) {
    const ges_host *host = recipient->registrant->host;
    const ges_past_span *latest = find_predecessor(snapshot, recipient);
    bool is_attached = recipient->registrant->attached;
    bool goes_on = is_attached && latest != NULL && latest->until == GES_STILL_ATTACHED && resumed == NULL;
    uint64_t gap = ges_resumption_epoch(host);
    if (is_attached && !goes_on) {
        (void)ges_span_new(host->heap, &recipient->unused_spans, recipient, gap + 1, GES_STILL_ATTACHED);
    }
    if (resumed != NULL && awaits(snapshot, recipient, resumed, served)) {
        (void)ges_span_new(host->heap, &recipient->unused_spans, recipient, gap, gap + 1);
    }
    for (const ges_past_span *span = latest; span != NULL; span = earlier_span(snapshot, span)) {
        (void)ges_span_new(host->heap, &recipient->unused_spans, recipient, span->from,
                           span->until == GES_STILL_ATTACHED && !goes_on ? gap : span->until);
    }
}

bool ges_roster_pair(const ges_snapshot *snapshot, const ges_host *host, void **room) {
    sort_handlers(snapshot, room);
    return !has_turnover(snapshot, host) || pair_successors(snapshot, host);
}

void ges_roster_make_spans(const ges_snapshot *snapshot, const ges_host *host, const ges_past_delivery *resumed) {
    const ges_topic *topic = resumed != NULL ? snapshot->routes.items[resumed->route].today->topic : NULL;
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        const ges_past_registrant *past = ges_roster_partner(snapshot, each);
        size_t served[2] = {0, 0};
        if (resumed != NULL && past != NULL && past->order == snapshot->resumption.order) {
            memcpy(served, snapshot->served, sizeof served);
        } else if (resumed != NULL && past != NULL &&
                   ges_rank_precedes((ges_rank){past->priority, past->order, 0}, snapshot->resumption)) {
            served[0] = served[1] = SIZE_MAX;
        }
        for (size_t index = 0; index < each->recipient_count; index++) {
            ges_recipient *recipient = &each->recipients[index];
            if (recipient->topic != NULL) {
                make_spans(snapshot, recipient, recipient->topic == topic ? resumed : NULL, served);
            }
        }
    }
}

void ges_roster_commit(const ges_snapshot *snapshot, ges_host *host) {
    host->router.epoch = ges_resumption_epoch(host);
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        for (size_t index = 0; index < each->recipient_count; index++) {
            ges_recipient *recipient = &each->recipients[index];
            if (recipient->topic == NULL) {
                continue;
            }
            const ges_past_span *old = find_predecessor(snapshot, recipient);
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
