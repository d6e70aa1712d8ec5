// Rewinding: all that could fail is made first, and then the queue is rewritten where it lies.
#include "host/enqueue.h"
#include "host/named.h"
#include "host/snapshot/snapshot.h"
#include "value/intern.h"

enum {
    KNOWN_OWNERS = 16
};

typedef struct known_owner {
    uint64_t past;
    uint64_t today;
    ges_registrant *registrant; ///< NULL if it has gone.
} known_owner;

/// A place in the schedule whose message has changed. Either may be NULL.
typedef struct exchange {
    ges_message *coming;
    ges_message *going;
} exchange;

typedef struct rewinding {
    ges_host *host;
    ges_heap *heap;
    const ges_snapshot *snapshot;
    bool is_patched;               ///< The registrants are not as they were.
    int64_t shift;                 ///< How far a clock that cannot go back has moved.
    ges_free_object *spare_timers; ///< Objects that are in use, but only as links of this list. So are the next.
    ges_free_object *spare_named;
    exchange *exchanges; ///< Scratch memory, with room for every place.
    ges_queue newcomers; ///< The initializations of the programs that the snapshot does not know.
    const ges_past_name *next_name;
    known_owner owners[KNOWN_OWNERS];
} rewinding;

GES_LOCAL_INLINE void give_spare(ges_free_object **spares, void *object) {
    ((ges_free_object *)object)->next = *spares;
    *spares = object;
}

GES_LOCAL_INLINE void *take_spare(ges_free_object **spares) {
    ges_free_object *spare = *spares;
    GES_ASSERT(spare != NULL);
    *spares = spare->next; // NOLINT(clang-analyzer-core.NullDereference): make_room has counted them.
    return spare;
}

static void make_spares(ges_heap *heap, ges_free_object **spares, size_t have, size_t needed, size_t bytes) {
    for (void *object; have < needed && (object = ges_object_new(heap, bytes, 0)) != NULL; have++) {
        give_spare(spares, object);
    }
}

static void free_spares(ges_heap *heap, ges_free_object **spares) {
    while (*spares != NULL) {
        ges_object_recycle(heap, take_spare(spares));
    }
}

/// Owned, or NULL after a latched failure. One whose topic or instance has gone is the empty one.
static ges_route *find_route(const rewinding *self, const ges_past_route *past) {
    ges_host *host = self->host;
    ges_registrant *initialized =
        past->initialized != 0 ? ges_roster_find(self->snapshot, past->initialized)->today : NULL;
    if (initialized != NULL) {
        ges_route *route = ges_route_new(self->heap, NULL, 0);
        if (route != NULL) {
            route->initialized = (ges_instance *)initialized;
            initialized->captures++;
        }
        return route;
    }
    ges_topic *topic = past->named != NULL ? ges_topic_find(host, ges_text_of(ges_signature_of(past->named)->name))
                       : past->epoch != 0  ? host->router.fallback
                                           : NULL;
    if (topic == NULL) {
        return ges_route_retain(host->router.nobody);
    }
    ges_route *known = ges_route_at(ges_tree_from(topic->routes, past->epoch));
    return known != NULL && ges_route_epoch(known) == past->epoch ? ges_route_retain(known)
                                                                  : ges_route_new(self->heap, topic, past->epoch);
}

static void make_room(rewinding *self) {
    const ges_snapshot *snapshot = self->snapshot;
    ges_queue *queue = &self->host->queue;
    size_t unnamed = queue->timers.count;
    for (size_t place = 0; queue->named_count != 0 && place < queue->timers.count; place++) {
        unnamed -= ges_named_timer_of(&ges_schedule_at(&queue->timers, place)->delivery) != NULL;
    }
    make_spares(self->heap, &self->spare_timers, unnamed, snapshot->unnamed_timer_count, GES_TIMER_BYTES);
    make_spares(self->heap, &self->spare_named, 0, snapshot->names.count, GES_NAMED_TIMER_BYTES);
    self->exchanges = ges_scratch_new(self->heap, unnamed > snapshot->timer_count ? unnamed : snapshot->timer_count,
                                      sizeof(exchange));
    (void)ges_queue_reserve_all(queue, self->heap, snapshot->deliveries.count + self->newcomers.count,
                                snapshot->timer_count + 2 * snapshot->names.count, snapshot->publication_count);
}

static void prepare_newcomers(rewinding *self) {
    for (ges_registrant *each = self->host->first_registrant; each != NULL; each = each->next) {
        ges_delivery initialization;
        if (each->is_instance && each->attached && ges_roster_partner(self->snapshot, each) == NULL &&
            ges_queue_reserve(&self->newcomers, self->heap) &&
            ges_instance_initialization((ges_instance *)each, &initialization) && initialization.message != NULL) {
            *ges_queue_append(&self->newcomers, self->heap) = initialization;
        }
    }
}

/// Whatever comes of it, `release` must follow.
static void prepare(rewinding *self) {
    const ges_snapshot *snapshot = self->snapshot;
    self->is_patched = !ges_roster_is_current(snapshot, self->host);
    if (self->is_patched && ges_roster_pair(snapshot, self->host)) {
        prepare_newcomers(self);
    }
    for (size_t index = 0; index < snapshot->routes.count; index++) {
        snapshot->routes.items[index].today = find_route(self, &snapshot->routes.items[index]);
    }
    for (size_t index = 0; index < snapshot->cascades.count; index++) {
        ges_past_cascade *past = &snapshot->cascades.items[index];
        if ((past->today = ges_cascade_new(self->heap)) != NULL) {
            past->today->length = past->length;
        }
    }
    make_room(self);
}

static void release(rewinding *self) {
    const ges_snapshot *snapshot = self->snapshot;
    for (size_t index = 0; index < snapshot->routes.count; index++) {
        if (snapshot->routes.items[index].today != NULL) {
            ges_route_release(self->heap, snapshot->routes.items[index].today);
        }
    }
    for (size_t index = 0; index < snapshot->cascades.count; index++) {
        ges_cascade_release(self->heap, snapshot->cascades.items[index].today);
    }
    ges_scratch_free(self->heap, self->exchanges);
    free_spares(self->heap, &self->spare_timers);
    free_spares(self->heap, &self->spare_named);
    if (self->is_patched) {
        ges_queue_close(&self->newcomers, self->heap);
        ges_roster_abandon(self->host);
    }
}

static GES_NOINLINE void look_up_owner(const rewinding *self, known_owner *known, uint64_t order) {
    const ges_past_registrant *past = ges_roster_find(self->snapshot, order);
    ges_registrant *today = past != NULL ? past->today : NULL;
    *known = (known_owner){order, today != NULL ? today->order : order, today};
}

/// Fills a delivery, but leaves its message for the caller to retain. Returns its owner, or NULL.
GES_LOCAL_INLINE ges_registrant *fill(rewinding *self, ges_delivery *delivery, const ges_past_delivery *past) {
    const ges_snapshot *snapshot = self->snapshot;
    known_owner *owner = &self->owners[past->owner % KNOWN_OWNERS];
    if (GES_UNLIKELY(owner->past != past->owner)) {
        look_up_owner(self, owner, past->owner);
    }
    const ges_past_route *route = &snapshot->routes.items[past->route];
    *delivery = (ges_delivery){.message = past->message,
                               .route = ges_route_retain(route->today),
                               .owner = owner->today,
                               .flags = past->flags,
                               .stage = past->stage,
                               .id = past->id};
    if (GES_UNLIKELY(past->cascade != 0)) {
        delivery->cascade = snapshot->cascades.items[past->cascade - 1].today;
        delivery->cascade->object.references++;
    }
    if (GES_UNLIKELY(route->today->topic == NULL) && route->epoch != 0) {
        delivery->flags |= GES_DELIVERY_ORPHAN;
    }
    return owner->registrant;
}

GES_LOCAL_INLINE int64_t deadline_of(const rewinding *self, const ges_past_delivery *past) {
    return past->deadline < INT64_MAX - self->shift ? past->deadline + self->shift : INT64_MAX;
}

/// A timer that is nowhere yet. Nothing could end one that repeats without a holder, so that fires once more.
static ges_named_timer *make_named(rewinding *self, const ges_past_delivery *past, ges_registrant **owner) {
    ges_queue *queue = &self->host->queue;
    const ges_past_name *name = self->next_name++;
    ges_named_timer *named = take_spare(&self->spare_named);
    *named = (ges_named_timer){.timer = {.object = named->timer.object},
                               .name = name->name,
                               .deadline = deadline_of(self, past),
                               .order = past->order};
    *owner = fill(self, &named->timer.delivery, past);
    queue->named_count++;
    queue->timer_objects++;
    if (name->is_held && *owner != NULL && (*owner)->attached) {
        named->period = name->period;
        ges_named_assign(queue, named, *owner);
    } else if (name->period != 0 && named->timer.delivery.route->topic == NULL) {
        named->timer.delivery.flags |= GES_DELIVERY_ORPHAN;
    }
    return named;
}

static bool always(void *user, ges_delivery *delivery) {
    (void)user;
    (void)delivery;
    return true;
}

/// Releases all but the unnamed timers, which stay in the schedule in no order, and without keepers.
static void clear_queue(ges_host *host) {
    ges_queue *queue = &host->queue;
    ges_host_abandon_handler(host);
    ges_host_end_dispatch(host);
    ges_queue_unpark(queue, host->heap);
    ges_queue_filter_ring(queue, host->heap, always, NULL);
    ges_queue_drop_publications(queue, host->heap);
    if (queue->firing != NULL) {
        ges_named_free(queue, host->heap, queue->firing);
    }
    queue->names = NULL;
    queue->name_count = 0;
    for (size_t place = queue->timers.count; queue->named_count != 0 && place-- != 0;) {
        ges_named_timer *named = ges_named_timer_of(&ges_schedule_at(&queue->timers, place)->delivery);
        if (named != NULL) {
            named->holder = NULL;
            queue->timers.timers[place] = queue->timers.timers[--queue->timers.count];
            ges_queue_drop_removed(queue, host->heap, &named->timer);
        }
    }
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        for (size_t index = 0; index < each->recipient_count; index++) {
            ges_link_move_all(&each->recipients[index].kept, &queue->unkept);
        }
    }
}

/// Whether a timer differs from a past one in no more than its message and its plain numbers.
GES_LOCAL_INLINE bool is_alike(const rewinding *self, const ges_timer *timer, const ges_past_delivery *past) {
    const ges_delivery *delivery = &timer->delivery;
    return delivery->route == self->snapshot->routes.items[past->route].today && delivery->route->topic != NULL &&
           delivery->owner == past->owner && delivery->flags == past->flags && !self->is_patched;
}

/// Makes a spare of an unnamed timer, and gives its message.
static ges_message *empty_timer(rewinding *self, ges_timer *timer) {
    ges_message *message = timer->delivery.message;
    GES_ASSERT(timer->delivery.cascade == NULL);
    ges_route_release(self->heap, timer->delivery.route);
    ges_link_leave(&timer->sent);
    ges_link_leave(&timer->kept);
    give_spare(&self->spare_timers, timer);
    return message;
}

/// A timer with its delivery, and in its lists.
static ges_timer *make_timer(rewinding *self, const ges_past_delivery *past) {
    ges_timer *timer;
    ges_registrant *sender;
    if ((past->flags & GES_DELIVERY_NAMED) != 0) {
        timer = &make_named(self, past, &sender)->timer;
    } else {
        timer = take_spare(&self->spare_timers);
        sender = fill(self, &timer->delivery, past);
    }
    timer->sent.place = NULL;
    ges_link_push(&self->host->queue.unkept, &timer->kept);
    if (sender != NULL) {
        ges_link_push(&sender->timers, &timer->sent);
    }
    return timer;
}

/// Gives each place of the schedule its past content, in the object that lies there if it can. Most places are as they
/// were, and their messages are not even looked at. Returns the end of the exchanges for the others.
static exchange *rewrite_timers(rewinding *self, const ges_past_delivery *past) {
    ges_queue *queue = &self->host->queue;
    void **timers = queue->timers.timers;
    size_t old_count = queue->timers.count;
    size_t count = self->snapshot->timer_count;
    exchange *next = self->exchanges;
    for (size_t place = count; place < old_count; place++) {
        *next++ = (exchange){NULL, empty_timer(self, timers[place])};
    }
    for (size_t place = 0; place < count; place++, past++) {
        if (place + GES_LOOK_AHEAD < old_count) {
            ges_prefetch_timer(timers[place + GES_LOOK_AHEAD]);
        }
        ges_timer *timer = timers[place];
        if (GES_LIKELY(place < old_count && is_alike(self, timer, past))) {
            *next = (exchange){past->message, timer->delivery.message};
            next += past->message != timer->delivery.message;
            timer->delivery.message = past->message;
            timer->delivery.id = past->id;
            timer->delivery.stage = past->stage;
        } else {
            *next++ = (exchange){past->message, place < old_count ? empty_timer(self, timer) : NULL};
            timers[place] = timer = make_timer(self, past);
        }
        timer->deadline = deadline_of(self, past);
        timer->order = past->order;
        timer->place = place;
    }
    queue->timers.count = queue->aside_count = count;
    queue->timer_objects = queue->timer_objects - old_count + self->snapshot->unnamed_timer_count;
    self->heap->room += ((int64_t)old_count - (int64_t)count) * GES_DELIVERY_BYTES;
    return next;
}

/// All come before any goes, so that a message which has only moved does not die in between.
static void exchange_messages(ges_heap *heap, const exchange *first, const exchange *end) {
    for (const exchange *each = first; each != end; each++) {
        if (end - each > GES_LOOK_AHEAD) {
            GES_PREFETCH(each[GES_LOOK_AHEAD].coming);
            GES_PREFETCH(each[GES_LOOK_AHEAD].going);
        }
        if (GES_LIKELY(each->coming != NULL)) {
            ges_retain_pinned(heap, &each->coming->object);
        }
    }
    for (const exchange *each = first; each != end; each++) {
        if (GES_LIKELY(each->going != NULL)) {
            ges_release(heap, ges_of_message(each->going));
        }
    }
}

static void rewrite_queue(rewinding *self) {
    const ges_snapshot *snapshot = self->snapshot;
    ges_host *host = self->host;
    ges_queue *queue = &host->queue;
    const ges_past_delivery *past = snapshot->deliveries.items;
    for (size_t index = 0; index < snapshot->deliveries.count - snapshot->timer_count; index++) {
        ges_retain_pinned(self->heap, &past[index].message->object);
    }
    for (size_t index = 0; index < snapshot->names.count; index++) {
        ges_retain_pinned(self->heap, &snapshot->names.items[index].name->object);
    }
    clear_queue(host);
    ges_registrant *owner;
    ges_delivery delivery;
    if (snapshot->has_current) {
        (void)fill(self, &host->dispatch.delivery, past++);
        host->dispatch.initializing = host->dispatch.delivery.route->initialized;
    }
    if (snapshot->has_firing) {
        queue->firing = make_named(self, past++, &owner);
        queue->firing->timer.deadline = GES_FIRING;
    }
    for (size_t left = snapshot->queued_count; left != 0; left--, past++) {
        if ((past->flags & GES_DELIVERY_NAMED) != 0) {
            delivery = ges_stand_in_for(make_named(self, past, &owner));
        } else {
            (void)fill(self, &delivery, past);
        }
        *ges_queue_append(queue, self->heap) = delivery;
    }
    for (size_t left = snapshot->publication_count; left != 0; left--, past++) {
        (void)fill(self, &delivery, past);
        ges_queue_stage_publication(queue, self->heap, &delivery);
    }
    exchange_messages(self->heap, self->exchanges, rewrite_timers(self, past));
    queue->timers_made = snapshot->timers_made;
    queue->sure_places = 0;
}

static void rewind_starts(const rewinding *self) {
    for (ges_registrant *each = self->host->first_registrant; each != NULL; each = each->next) {
        if (!each->is_instance || each->captures == 0) {
            continue;
        }
        const ges_past_registrant *past = ges_roster_partner(self->snapshot, each);
        ges_outcome *start = &((ges_instance *)each)->start;
        if (past == NULL && !each->attached) {
            ges_outcome_cancel(start);
            continue;
        }
        if (past == NULL || past->is_starting || start->state != GES_RUN_COMPLETED) {
            ges_outcome_clear(start);
        }
        if (past != NULL) {
            start->state = past->is_starting ? GES_RUN_PENDING : GES_RUN_COMPLETED;
            start->counters = past->start_counters;
        }
    }
}

/// Sends a message whose recipients have all gone to `undeliverable`, or has it reported in its turn. True if it is to
/// be dropped, as only an initialization is.
static bool settle_orphan(void *user, ges_delivery *delivery) {
    ges_host *host = user;
    if ((delivery->flags & GES_DELIVERY_INITIALIZATION) != 0) {
        return delivery->route->initialized == NULL;
    }
    const ges_named_timer *named = ges_named_timer_of(delivery);
    if (delivery->route->topic != NULL ? ges_delivery_find_recipient(delivery) != NULL
                                       : (delivery->flags & GES_DELIVERY_ORPHAN) == 0) {
        return false;
    }
    const ges_message *message = delivery->message;
    ges_route *fallback = ges_topic_route(host, host->router.fallback);
    ges_heap_clear_failure(host->heap);
    bool falls_back = fallback != NULL && ges_route_find(fallback, ges_signature_of(message), message->tags, 0) != NULL;
    ges_delivery_reroute(host->heap, delivery, falls_back ? fallback : host->router.nobody);
    // The sink still gets a publication, and a repeating timer finds its recipients each time that it falls due.
    bool is_lost = !falls_back && (delivery->flags & GES_DELIVERY_PUBLISH) == 0 &&
                   (named == NULL || named->period == 0 || named->timer.deadline < 0);
    delivery->flags = (delivery->flags & ~(uint32_t)GES_DELIVERY_ORPHAN) | (is_lost ? GES_DELIVERY_ORPHAN : 0);
    return false;
}

static void follow_patch(rewinding *self) {
    ges_host *host = self->host;
    ges_roster_commit(self->snapshot, host);
    if (host->dispatch.initializing == NULL) {
        ges_host_discard_stage(host);
    }
    ges_queue_filter(&host->queue, self->heap, settle_orphan, host);
    while (self->newcomers.count != 0) {
        ges_delivery initialization = *ges_queue_take(&self->newcomers, self->heap);
        initialization.id = ges_host_number_send(host);
        initialization.route->initialized->start.state = GES_RUN_PENDING;
        *ges_queue_append(&host->queue, self->heap) = initialization;
    }
}

static void commit(rewinding *self) {
    const ges_snapshot *snapshot = self->snapshot;
    ges_host *host = self->host;
    int64_t now = host->manual_clock ? snapshot->now : ges_host_now(host);
    self->shift = now > snapshot->now ? now - snapshot->now : 0;
    self->next_name = snapshot->names.items;
    host->manual_time = host->manual_clock ? now : 0;
    host->sends = snapshot->sends;
    host->stage = snapshot->stage;
    host->stages = snapshot->stages;
    rewrite_queue(self);
    if (!ges_is_nothing(snapshot->state)) {
        ges_retain_pinned(self->heap, snapshot->state.as.object);
    }
    ges_host_set_state(host, snapshot->state);
    ges_intern_revived(self->heap);
    rewind_starts(self);
    if (self->is_patched) {
        follow_patch(self);
    }
    if (host->dispatch.delivery.message != NULL) {
        ges_dispatch_seek(&host->dispatch, snapshot->resumption);
    }
    host->random.state = snapshot->random;
    host->idle_since = ges_host_has_work(host) ? GES_NOT_IDLE : now - snapshot->idle_span;
    host->start.state = GES_RUN_COMPLETED;
    host->start.counters = snapshot->start_counters;
    host->ready = true;
}

/// Keeps the living registrants from retiring while they are between their old spans and their new, or lets them.
static void hold_registrants(ges_host *host, bool holds) {
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        if (each->captures != 0 && holds) {
            each->captures++;
        } else if (each->captures != 0) {
            ges_registrant_uncapture(each);
        }
    }
}

ges_status ges_host_rewind(ges_host *host, const ges_snapshot *snapshot, bool *exact) {
    if (exact != NULL) {
        *exact = false;
    }
    if (host == NULL || snapshot == NULL || snapshot->moment.heap != host->heap) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity != GES_ACTIVITY_NONE || ges_host_has_failed(host)) {
        return GES_ERROR_STATE;
    }
    host->activity = GES_ACTIVITY_SEALED;
    rewinding self = {.host = host, .heap = host->heap, .snapshot = snapshot};
    hold_registrants(host, true);
    prepare(&self);
    ges_status status = ges_heap_status(host->heap, NULL);
    if (status == GES_OK) {
        if (exact != NULL) {
            *exact = !self.is_patched || ges_roster_is_exact(snapshot, host);
        }
        commit(&self);
    }
    release(&self);
    hold_registrants(host, false);
    host->activity = GES_ACTIVITY_NONE;
    ges_host_tidy(host);
    return status;
}
