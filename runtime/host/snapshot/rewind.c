// Rewinding: all that could fail is made first, and then the queue is rewritten where it lies.
#include "heap/memo.h"
#include "heap/stack.h"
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
    bool is_exact;                 ///< Their partners are alike in all that decides what happens.
    ges_route *resumption;         ///< Owned: a route of the current message's own, or NULL.
    int64_t shift;                 ///< How far a clock that cannot go back has moved.
    ges_free_object *spare_timers; ///< Objects that are in use, but only as links of this list. So are the next.
    ges_free_object *spare_named;
    exchange *exchanges; ///< Scratch memory, with room for all.
    void **handlers;     ///< Scratch memory for the roster.
    ges_stack newcomers; ///< Of ges_delivery, owned: the initializations of programs that the snapshot does not know.
    exchange *next_exchange;
    ges_memo leaving; ///< From each delayed named timer to itself, or to NULL if it stays.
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

/// Finds the named timers that can stay where they are in the tree of names, which saves most of the time that one
/// takes. Returns their number.
static size_t find_staying(rewinding *self) {
    const ges_snapshot *snapshot = self->snapshot;
    size_t count = 0;
    for (size_t index = 0; index < snapshot->names.count; index++) {
        ges_past_name *past = &snapshot->names.items[index];
        ges_named_timer *named = past->address != NULL ? ges_memo_get(&self->leaving, past->address) : NULL;
        bool stays = named != NULL && named->name == past->name && named->holder != NULL &&
                     named->holder->order == past->holder && !self->is_patched;
        past->today = stays && ges_memo_put(self->heap, &self->leaving, named, NULL) ? named : NULL;
        count += stays;
    }
    return count;
}

static void make_room(rewinding *self) {
    const ges_snapshot *snapshot = self->snapshot;
    ges_queue *queue = &self->host->queue;
    size_t unnamed = queue->timers.count;
    for (size_t place = 0; queue->named_count != 0 && place < queue->timers.count && !ges_failed(self->heap); place++) {
        ges_named_timer *named = ges_named_timer_of(&ges_schedule_at(&queue->timers, place)->delivery);
        unnamed -= named != NULL && ges_memo_put(self->heap, &self->leaving, named, named);
    }
    size_t staying = find_staying(self);
    size_t places = unnamed > snapshot->timer_count ? unnamed : snapshot->timer_count;
    make_spares(self->heap, &self->spare_timers, unnamed, snapshot->unnamed_timer_count, GES_TIMER_BYTES);
    make_spares(self->heap, &self->spare_named, staying, snapshot->names.count, GES_NAMED_TIMER_BYTES);
    self->next_exchange = self->exchanges = ges_scratch_new(self->heap, places + staying, sizeof(exchange));
    (void)ges_queue_reserve_all(queue, self->heap, snapshot->deliveries.count + self->newcomers.count,
                                snapshot->timer_count + 2 * snapshot->names.count, snapshot->publication_count);
}

static void prepare_newcomers(rewinding *self) {
    for (ges_registrant *each = self->host->first_registrant; each != NULL; each = each->next) {
        ges_delivery initialization;
        if (each->is_instance && each->attached && ges_roster_partner(self->snapshot, each) == NULL &&
            ges_instance_initialization((ges_instance *)each, &initialization) && initialization.message != NULL) {
            ges_delivery *place = GES_STACK_PUSH(self->heap, &self->newcomers, ges_delivery);
            if (place != NULL) {
                *place = initialization;
            } else {
                ges_delivery_release(self->heap, &initialization);
            }
        }
    }
}

/// After an inexact match the current message gets a route of its own, which holds just those that still await it.
static void prepare_spans(rewinding *self) {
    const ges_snapshot *snapshot = self->snapshot;
    const ges_past_delivery *resumed = snapshot->has_current && !self->is_exact ? snapshot->deliveries.items : NULL;
    ges_topic *topic = resumed != NULL ? snapshot->routes.items[resumed->route].today->topic : NULL;
    self->resumption = topic != NULL ? ges_route_new(self->heap, topic, ges_resumption_epoch(self->host)) : NULL;
    ges_roster_make_spans(snapshot, self->host, resumed);
}

/// Whatever comes of it, `release` must follow.
static void prepare(rewinding *self) {
    const ges_snapshot *snapshot = self->snapshot;
    self->is_patched = !ges_roster_is_current(snapshot, self->host);
    self->handlers = self->is_patched ? ges_scratch_new(self->heap, snapshot->spans.count, sizeof(void *)) : NULL;
    if (self->handlers != NULL && ges_roster_pair(snapshot, self->host, self->handlers)) {
        prepare_newcomers(self);
    }
    for (size_t index = 0; index < snapshot->routes.count; index++) {
        snapshot->routes.items[index].today = find_route(self, &snapshot->routes.items[index]);
    }
    self->is_exact = !self->is_patched || ges_roster_is_exact(snapshot, self->host);
    if (self->is_patched && !ges_failed(self->heap)) {
        prepare_spans(self);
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
    if (self->resumption != NULL) {
        ges_route_release(self->heap, self->resumption);
    }
    ges_scratch_free(self->heap, self->exchanges);
    ges_memo_end(self->heap, &self->leaving);
    free_spares(self->heap, &self->spare_timers);
    free_spares(self->heap, &self->spare_named);
    if (self->is_patched) {
        for (uint32_t index = 0; index < self->newcomers.count; index++) {
            ges_delivery_release(self->heap, (ges_delivery *)self->newcomers.items + index);
        }
        ges_stack_end(self->heap, &self->newcomers);
        ges_scratch_free(self->heap, (void *)self->handlers);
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

GES_LOCAL_INLINE int64_t deadline_of(const ges_past_delivery *past, int64_t shift) {
    return past->deadline < INT64_MAX - shift ? past->deadline + shift : INT64_MAX;
}

GES_LOCAL_INLINE void list_exchange(rewinding *self, ges_message *coming, ges_message *going) {
    *self->next_exchange++ = (exchange){coming, going}; // NOLINT(clang-analyzer-core.NullDereference): see make_room.
}

/// A timer that is nowhere yet. Nothing could end one that repeats without a holder, so that fires once more.
static ges_named_timer *make_named(rewinding *self, const ges_past_delivery *past, ges_registrant **owner) {
    ges_queue *queue = &self->host->queue;
    const ges_past_name *name = self->next_name++;
    ges_named_timer *named = name->today;
    if (named != NULL) {
        ges_route_release(self->heap, named->timer.delivery.route);
        ges_cascade_release(self->heap, named->timer.delivery.cascade);
        list_exchange(self, NULL, named->timer.delivery.message);
    } else {
        named = take_spare(&self->spare_named);
        *named = (ges_named_timer){.timer = {.object = named->timer.object}, .name = name->name};
        queue->named_count++;
        queue->timer_objects++;
    }
    named->deadline = deadline_of(past, self->shift);
    named->order = past->order;
    *owner = fill(self, &named->timer.delivery, past);
    if (named->holder == NULL && name->holder != 0 && *owner != NULL && (*owner)->attached) {
        ges_named_assign(queue, named, *owner);
    }
    named->period = named->holder != NULL ? name->period : 0;
    bool is_cut_short = named->period != name->period && named->timer.delivery.route->topic == NULL;
    if (self->is_patched && (name->is_heard || is_cut_short)) {
        named->timer.delivery.flags |= GES_DELIVERY_HEARD;
    }
    return named;
}

static bool always(void *user, ges_delivery *delivery) {
    (void)user;
    (void)delivery;
    return true;
}

/// Releases all but the named timers that stay, which are then nowhere, and the unnamed ones. Those are left in the
/// schedule in no order, and without keepers.
static void clear_queue(rewinding *self) {
    ges_host *host = self->host;
    ges_queue *queue = &host->queue;
    ges_host_abandon_handler(host);
    ges_host_end_dispatch(host);
    ges_queue_unpark(queue, host->heap);
    ges_queue_filter_ring(queue, host->heap, always, NULL);
    ges_queue_drop_publications(queue, host->heap);
    if (queue->firing != NULL) {
        ges_named_free(queue, host->heap, queue->firing);
    }
    for (size_t place = queue->timers.count; queue->named_count != 0 && place-- != 0;) {
        ges_named_timer *named = ges_named_timer_of(&ges_schedule_at(&queue->timers, place)->delivery);
        if (named == NULL) {
            continue;
        }
        queue->timers.timers[place] = queue->timers.timers[--queue->timers.count];
        ges_queue_take_aside(queue, host->heap, &named->timer);
        if (ges_memo_get(&self->leaving, named) != NULL) {
            ges_named_free(queue, host->heap, named);
        }
    }
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        for (size_t index = 0; index < each->recipient_count; index++) {
            ges_link_move_all(&each->recipients[index].kept, &queue->unkept);
        }
    }
}

/// Whether an unnamed timer can become a past one and stay in its lists. One without a topic may be in none for
/// keepers.
GES_LOCAL_INLINE bool is_alike(const ges_timer *timer, const ges_past_delivery *past) {
    return timer->delivery.owner == past->owner && (past->flags & GES_DELIVERY_NAMED) == 0 &&
           timer->delivery.route->topic != NULL;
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

GES_LOCAL_INLINE void put_in_place(ges_timer *timer, const ges_past_delivery *past, size_t place, int64_t shift) {
    timer->deadline = deadline_of(past, shift);
    timer->order = past->order;
    timer->place = place;
}

/// Rewrites timers from a place on for as long as they are like their past ones, and returns where it stopped. Most are
/// just as they were, and their messages are not even looked at.
static size_t rewrite_alike(rewinding *self, const ges_past_delivery *past, size_t place, size_t end) {
    void *const *timers = self->host->queue.timers.timers;
    const ges_past_route *routes = self->snapshot->routes.items;
    exchange *next = self->next_exchange;
    ges_heap *heap = self->heap;
    int64_t shift = self->shift;
    for (; place < end && is_alike(timers[place], &past[place]); place++) {
        ges_timer *timer = timers[place];
        if (place + GES_LOOK_AHEAD < end) {
            ges_prefetch_timer(timers[place + GES_LOOK_AHEAD]);
        }
        // Writing each is quicker than a branch that cannot be predicted.
        *next = (exchange){past[place].message, timer->delivery.message}; // NOLINT(clang-analyzer-core.NullDereference)
        next += next->coming != next->going;
        timer->delivery.message = past[place].message;
        ges_delivery_reroute(heap, &timer->delivery, routes[past[place].route].today);
        timer->delivery.flags = past[place].flags;
        timer->delivery.id = past[place].id;
        timer->delivery.stage = past[place].stage;
        put_in_place(timer, &past[place], place, shift);
    }
    self->next_exchange = next;
    return place;
}

/// Gives each place of the schedule its past content, in the object that lies there if it can.
static void rewrite_timers(rewinding *self, const ges_past_delivery *past) {
    ges_queue *queue = &self->host->queue;
    void **timers = queue->timers.timers;
    size_t old_count = queue->timers.count;
    size_t count = self->snapshot->timer_count;
    size_t comparable = self->is_patched ? 0 : old_count < count ? old_count : count;
    for (size_t place = count; place < old_count; place++) {
        list_exchange(self, NULL, empty_timer(self, timers[place]));
    }
    size_t place = 0;
    while (place < count) {
        place = rewrite_alike(self, past, place, comparable);
        if (place < count) {
            list_exchange(self, past[place].message, place < old_count ? empty_timer(self, timers[place]) : NULL);
            timers[place] = make_timer(self, &past[place]);
            put_in_place(timers[place], &past[place], place, self->shift);
            place++;
        }
    }
    queue->timers.count = queue->aside_count = count;
    queue->timer_objects = queue->timer_objects - old_count + self->snapshot->unnamed_timer_count;
    self->heap->room += ((int64_t)old_count - (int64_t)count) * GES_DELIVERY_BYTES;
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
        if (snapshot->names.items[index].today == NULL) {
            ges_retain_pinned(self->heap, &snapshot->names.items[index].name->object);
        }
    }
    clear_queue(self);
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
    rewrite_timers(self, past);
    exchange_messages(self->heap, self->exchanges, self->next_exchange);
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

static bool initializes_nobody(void *user, ges_delivery *delivery) {
    (void)user;
    return (delivery->flags & GES_DELIVERY_INITIALIZATION) != 0 && delivery->route->initialized == NULL;
}

static void follow_patch(rewinding *self) {
    ges_host *host = self->host;
    ges_roster_commit(self->snapshot, host);
    if (host->dispatch.initializing == NULL) {
        ges_host_discard_stage(host);
    }
    ges_queue_filter(&host->queue, self->heap, initializes_nobody, NULL);
    ges_host_find_orphans(host);
    for (uint32_t index = 0; index < self->newcomers.count; index++) {
        ges_delivery initialization = ((const ges_delivery *)self->newcomers.items)[index];
        initialization.id = ges_host_number_send(host);
        initialization.route->initialized->start.state = GES_RUN_PENDING;
        *ges_queue_append(&host->queue, self->heap) = initialization;
    }
    self->newcomers.count = 0;
}

/// Goes on with the current message where it had come to.
static void resume(const rewinding *self) {
    const ges_snapshot *snapshot = self->snapshot;
    ges_dispatch *dispatch = &self->host->dispatch;
    if (self->is_exact) {
        const ges_past_registrant *next = ges_roster_find(snapshot, snapshot->resumption.order);
        ges_dispatch_seek(dispatch, next != NULL ? ges_rank_of(&next->today->recipients[snapshot->resumption.index])
                                                 : GES_LAST_RANK);
        return;
    }
    if (self->resumption != NULL) {
        ges_delivery_reroute(self->heap, &dispatch->delivery, self->resumption);
    }
    ges_dispatch_line_up(dispatch);
    // An initialization has no spans, so its first handlers are passed over.
    for (size_t left = snapshot->served[1];
         dispatch->initializing != NULL && left != 0 && ges_dispatch_peek(dispatch) != NULL; left--) {
        dispatch->next++;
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
        resume(self);
    }
    host->random.state = snapshot->random;
    ges_host_resume_idling(host, now - snapshot->idle_span);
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
    GES_CLEAR(exact);
    if (host == NULL || snapshot == NULL || snapshot->moment.heap != host->heap) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity != GES_ACTIVITY_NONE || ges_host_has_failed(host)) {
        return GES_ERROR_STATE;
    }
    host->activity = GES_ACTIVITY_SEALED;
    ges_delivery first_newcomers[4];
    rewinding self = {
        .host = host, .heap = host->heap, .snapshot = snapshot, .newcomers = GES_STACK_IN(first_newcomers)};
    ges_memo_begin(&self.leaving);
    hold_registrants(host, true);
    prepare(&self);
    ges_status status = ges_heap_status(host->heap, NULL);
    if (status == GES_OK) {
        if (exact != NULL) {
            *exact = self.is_exact;
        }
        commit(&self);
    }
    release(&self);
    hold_registrants(host, false);
    host->activity = GES_ACTIVITY_NONE;
    ges_host_tidy(host);
    return status;
}
