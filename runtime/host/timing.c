// The life of a named timer: armed, replaced, cancelled, fired and armed again, and what becomes of it with its sender.
#include "base/sort.h"
#include "host/enqueue.h"
#include "host/named.h"

enum {
    REMOVAL_WORK = 16
};

/// A firing whose handlers have begun is not discarded, so it ends without a word.
static void discard(ges_host *host, ges_named_timer *named) {
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    if (named->timer.deadline != GES_FIRING) {
        ges_host_observe_discard(host, &named->timer.delivery);
    }
    ges_named_remove(&host->queue, host->heap, named);
    host->activity = outer;
}

static void schedule(ges_host *host, ges_named_timer *named, int64_t deadline, ges_registrant *sender) {
    ges_named_schedule(&host->queue, host->heap, named, deadline, sender);
    named->timer.delivery.id = ges_host_number_send(host);
    ges_host_observe_schedule(host, &named->timer.delivery, deadline, sender);
}

/// Whether the limits allow one more timer, in the place of `old` if that is not NULL. Otherwise stops the handler.
static bool may_arm(ges_host *host, const ges_named_timer *old) {
    const ges_queue *queue = &host->queue;
    int64_t most_names = host->limits.max_named_timers;
    if ((old == NULL || old->timer.deadline == GES_FIRING) && ges_queue_pending(queue) >= host->most_pending) {
        ges_host_report_refusal(host, GES_FULL, true);
    } else if (old == NULL && most_names > 0 && queue->name_count >= (uint64_t)most_names) {
        ges_fail_limit(host->heap, "MaxNamedTimers", most_names);
    } else if (host->timer_ceiling - ges_heap_used(host->heap) <
               (old == NULL ? GES_NAMED_TIMER_BYTES + GES_DELIVERY_BYTES : 0)) {
        ges_fail_bytes(host->heap);
    }
    return !ges_failed(host->heap);
}

/// A timer without a delay could arm itself for ever, so it counts in the cascade like any message sent at once.
static bool join_cascade(ges_host *host, ges_delivery *delivery) {
    ges_cascade **cascade = &host->dispatch.delivery.cascade;
    if (*cascade == NULL && (*cascade = ges_cascade_new(host->heap)) == NULL) {
        return false;
    }
    if ((*cascade)->length >= host->longest_cascade) {
        ges_host_report_refusal(host, GES_ENDLESS, true);
        return false;
    }
    (*cascade)->length++;
    (*cascade)->object.references++;
    delivery->cascade = *cascade;
    return true;
}

static bool arm(ges_host *host, ges_message *message, unsigned how, int64_t delay, ges_string *name) {
    ges_registrant *sender = host->dispatch.running->registrant;
    bool publishes = (how & GES_SEND_PUBLISH) != 0;
    bool repeats = (how & GES_SEND_REPEAT) != 0;
    int64_t deadline;
    // Nothing could end a detached instance's repeating timer.
    if ((repeats && !sender->attached) || !ges_host_find_deadline(host, delay, &deadline)) {
        return false;
    }
    ges_named_timer *old = ges_named_find(&host->queue, host->heap, sender, name);
    ges_route *route = host->router.nobody;
    bool is_kept = repeats || ges_host_address(host, message, &route) == GES_ADMITTED || publishes;
    if (ges_failed(host->heap) || (is_kept && !may_arm(host, old))) {
        return false;
    }
    // The pump looks after its horizon only while there are named timers.
    host->horizon = host->queue.named_count != 0 ? host->horizon : INT64_MAX;
    ges_named_timer *named = NULL;
    if (is_kept) {
        uint32_t flags = (how & GES_ORIGIN_BITS) | (publishes ? GES_DELIVERY_PUBLISH : 0);
        ges_delivery delivery = ges_delivery_capture(message, route, flags, host->stage);
        delivery.owner = sender->order;
        named = ges_named_new(&host->queue, host->heap, &delivery, name, repeats ? delay : 0);
        if (named == NULL) {
            return false;
        }
        if (delay == 0 && !join_cascade(host, &named->timer.delivery)) {
            ges_named_free(&host->queue, host->heap, named);
            return false;
        }
    }
    if (old != NULL) {
        discard(host, old);
    }
    if (is_kept) {
        ges_named_assign(&host->queue, named, sender->attached ? sender : NULL);
        schedule(host, named, deadline, sender);
    }
    if (!repeats) {
        ++*(publishes ? &host->run.counters.published : &host->run.counters.emitted);
    }
    if (!repeats && !publishes) {
        ges_host_observe_emit(host, message, is_kept, is_kept ? named->timer.delivery.id : 0);
    }
    return true;
}

bool ges_host_script_arm(ges_vm *vm, ges_message *message, unsigned how, int64_t delay, ges_string *name) {
    ges_host *host = (ges_host *)vm;
    bool is_sent = arm(host, message, how, delay, name);
    ges_release(host->heap, ges_of_message(message));
    return is_sent;
}

static bool is_due_earlier(const void *first, const void *second) {
    const ges_named_timer *left = first;
    const ges_named_timer *right = second;
    return left->deadline != right->deadline ? left->deadline < right->deadline : left->order < right->order;
}

static bool was_sent_earlier(const void *first, const void *second) {
    uint64_t left = ((const ges_timer *)first)->delivery.id;
    uint64_t right = ((const ges_timer *)second)->delivery.id;
    return left != right ? left < right : is_due_earlier(first, second);
}

static size_t list_in_order(ges_host *host, const ges_registrant *holder, bool (*precedes)(const void *, const void *),
                            void ***list) {
    size_t count = ges_named_list(&host->queue, holder, list);
    ges_sort_pointers(*list, count, precedes);
    return count;
}

/// Those that are due go first, and then the delayed ones as they would have fallen due.
static size_t cancel_many(ges_host *host, ges_registrant *sender, bool takes_unnamed) {
    ges_queue *queue = &host->queue;
    size_t delayed = queue->timers.count;
    size_t due = 0;
    void **list;
    size_t count = list_in_order(host, sender, was_sent_earlier, &list);
    for (size_t index = 0; index < count; index++) {
        ges_timer *timer = list[index];
        if (timer->deadline < 0) {
            discard(host, list[index]);
            due++;
        } else {
            ges_link_leave(&timer->sent);
            ges_schedule_remove(&queue->timers, timer);
        }
    }
    while (takes_unnamed && sender->timers != NULL) {
        ges_schedule_remove(&queue->timers, GES_OWNER_OF(ges_timer, sent, ges_link_pop(&sender->timers)));
    }
    ges_schedule_sort_removed(&queue->timers, delayed);
    for (size_t place = queue->timers.count; place < delayed; place++) {
        ges_timer *timer = ges_schedule_at(&queue->timers, place);
        ges_host_observe_discard(host, &timer->delivery);
        ges_queue_drop_removed(queue, host->heap, timer);
    }
    return due + delayed - queue->timers.count;
}

bool ges_host_script_cancel(ges_vm *vm, unsigned mode, const ges_string *name) {
    ges_host *host = (ges_host *)vm;
    ges_registrant *sender = host->dispatch.running->registrant;
    if (mode == GES_CANCEL_ONE) {
        ges_named_timer *named = ges_named_find(&host->queue, host->heap, sender, name);
        if (named != NULL) {
            discard(host, named);
        }
        return named != NULL;
    }
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    size_t count = cancel_many(host, sender, mode == GES_CANCEL_ALL);
    host->activity = outer;
    // A limit on one instruction's work must not make a game's timers impossible to cancel, and arming them was paid
    // for.
    host->heap->frame_work -= (int64_t)count * REMOVAL_WORK;
    return count != 0;
}

/// Gives a repeating timer the recipients of this moment. True if there are any.
static bool address(ges_host *host, ges_delivery *delivery) {
    ges_route *route;
    ges_admission answer = ges_host_address(host, delivery->message, &route);
    if (answer == GES_FAILED) {
        ges_heap_clear_failure(host->heap);
        ges_host_note_error(host, GES_CODE_RUNTIME_OUT_OF_MEMORY, GES_OUT_OF_MEMORY_MESSAGE);
        return false;
    }
    host->heap->frame_work -=
        (int64_t)(ges_is_nothing(delivery->message->tags) ? 0 : ges_filter_work(delivery->message, route->topic));
    ges_delivery_reroute(host->heap, delivery, route);
    return answer == GES_ADMITTED;
}

static void repeat(ges_host *host, ges_named_timer *named, int64_t now) {
    int64_t deadline;
    if (named->period == 0 || !ges_add_exact(now, named->period, &deadline)) {
        ges_named_free(&host->queue, host->heap, named);
        return;
    }
    host->queue.firing = NULL;
    schedule(host, named, deadline, named->holder);
    // On a clock that runs by itself, a period shorter than its handlers would keep the pump from ever ending.
    if (!host->manual_clock && deadline <= host->horizon) {
        host->horizon = deadline - 1;
    }
}

void ges_host_fire(ges_host *host, ges_named_timer *named, int64_t now) {
    ges_queue *queue = &host->queue;
    ges_delivery *delivery = &named->timer.delivery;
    bool publishes = (delivery->flags & GES_DELIVERY_PUBLISH) != 0;
    bool repeats = named->period != 0;
    bool is_wanted = repeats ? address(host, delivery) : !publishes || ges_delivery_find_recipient(delivery) != NULL;
    ges_schedule_remove(&queue->timers, &named->timer);
    ges_queue_take_aside(queue, host->heap, &named->timer);
    bool is_orphan = (delivery->flags & GES_DELIVERY_ORPHAN) != 0;
    if (is_wanted || is_orphan) {
        *ges_queue_append(queue, host->heap) = ges_stand_in_for(named);
    } else {
        named->timer.deadline = GES_FIRING;
        queue->firing = named;
        queue->sure_places = 0;
    }
    if (publishes) {
        // The sink may detach the sender, which ends the timer.
        ges_value message = ges_retain(ges_of_message(delivery->message));
        host->run.counters.published += repeats;
        (void)ges_host_release_publication(host, message.as.object, is_wanted, delivery->id);
        ges_release(host->heap, message);
    } else if (repeats && is_wanted) {
        host->run.counters.emitted++;
        ges_host_observe_emit(host, delivery->message, true, delivery->id);
    } else if (repeats && !is_orphan) {
        ges_host_observe_discard(host, delivery);
    }
    if (queue->firing != NULL) {
        repeat(host, queue->firing, now);
    }
}

void ges_host_begin_firing(ges_host *host, ges_delivery *entry) {
    ges_named_timer *named = ges_named_timer_behind(entry);
    ges_delivery *kept = &named->timer.delivery;
    uint32_t flags = kept->flags & (GES_DELIVERY_ORPHAN | GES_ORIGIN_BITS);
    *entry = (ges_delivery){kept->message, kept->route, kept->cascade, 0, flags, 0, kept->id};
    kept->message->object.references++;
    kept->route = ges_route_retain(host->router.nobody);
    kept->cascade = NULL;
    kept->flags &= ~(uint32_t)GES_DELIVERY_ORPHAN;
    named->timer.deadline = GES_FIRING;
    if (named->period == 0) {
        ges_named_free(&host->queue, host->heap, named);
    } else {
        host->queue.firing = named;
        host->queue.sure_places = 0;
    }
}

void ges_host_end_firing(ges_host *host) {
    if (host->queue.firing != NULL && host->dispatch.delivery.message == NULL) {
        repeat(host, host->queue.firing, ges_host_now(host));
    }
}

void ges_host_release_names(ges_host *host, const ges_registrant *holder) {
    void **list;
    size_t count = list_in_order(host, holder, is_due_earlier, &list);
    for (size_t index = 0; index < count; index++) {
        ges_named_timer *named = list[index];
        if (named->period != 0 && named->timer.deadline != GES_QUEUED && named->timer.deadline != GES_PARKED) {
            discard(host, named);
        } else {
            named->period = 0;
            ges_named_assign(&host->queue, named, NULL);
        }
    }
}

void ges_host_pass_names(ges_host *host, const ges_registrant *from, ges_registrant *to) {
    void **list;
    size_t count = list_in_order(host, from, is_due_earlier, &list);
    for (size_t index = 0; index < count; index++) {
        ges_named_timer *named = list[index];
        ges_named_timer *old = ges_named_find(&host->queue, host->heap, to, named->name);
        if (old != NULL) {
            discard(host, old);
        }
        ges_named_assign(&host->queue, named, to);
    }
}

ges_status ges_host_pending_timers(ges_host *host, ges_timer_fn visit, void *user) {
    if (host == NULL || visit == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity == GES_ACTIVITY_SEALED) {
        return GES_ERROR_STATE;
    }
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    int64_t now = ges_host_now(host);
    void **list;
    size_t count = list_in_order(host, NULL, is_due_earlier, &list);
    for (size_t index = 0; index < count; index++) {
        const ges_named_timer *named = list[index];
        ges_timer_info info = ges_timer_info_of(&named->timer.delivery, named->deadline, now, named->holder);
        GES_CALL_ENGINE(host->heap, visit(user, &info));
    }
    host->activity = outer;
    return GES_OK;
}
