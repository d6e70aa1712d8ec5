// Time: from the system, from the engine's callback, or advanced by hand.
#include "host/host.h"
#include "host/named.h"

enum {
    PROMOTION_WORK = 16 ///< For taking a timer out of a heap that may be far larger than the caches.
};

int64_t ges_host_now(ges_host *host) {
    if (host->manual_clock) {
        return host->manual_time;
    }
    if (host->clock.elapsed_microseconds == NULL) {
        return ges_platform_time();
    }
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    int64_t now;
    GES_CALL_ENGINE(host->heap, now = host->clock.elapsed_microseconds(host->clock.user));
    host->activity = outer;
    return now > 0 ? now : 0;
}

static bool uses_system_clock(const ges_host *host) {
    return !host->manual_clock && host->clock.elapsed_microseconds == NULL;
}

void ges_host_fall_idle_exactly(ges_host *host) {
    host->exact_idle_starts -= uses_system_clock(host);
    host->idle_since = ges_host_now(host);
    host->idleness = GES_IDLE;
}

static int64_t recent_time(void) {
    ges_stamp stamp = {0};
    ges_platform_stamp(&stamp);
    return ges_stamp_time(&stamp);
}

bool ges_host_find_deadline(ges_host *host, int64_t delay, int64_t *deadline) {
    bool fits = ges_add_exact(ges_host_now(host), delay, deadline);
    if (!fits) {
        ges_host_note_drop(&host->vm.env, GES_CODE_RUNTIME_INVALID_DELAY,
                           "The message was not sent, because its delay ends past the end of the clock.");
    }
    return fits;
}

/// A delayed publication goes out as it falls due, and takes a place in the ring only if something here wants it,
/// or to be reported as an orphan.
static void release_due_publication(ges_host *host, ges_delivery *due) {
    ges_value message = ges_retain(ges_of_message(due->message));
    bool is_wanted = ges_delivery_find_recipient(due) != NULL;
    bool is_taken = is_wanted || (due->flags & GES_DELIVERY_TAKEN) != 0;
    if (is_wanted || (due->flags & GES_DELIVERY_ORPHAN) != 0) {
        due->flags &= GES_DELIVERY_ORPHAN | GES_ORIGIN_BITS;
        *ges_queue_append(&host->queue, host->heap) = *due;
    } else {
        ges_delivery_release(host->heap, due);
    }
    (void)ges_host_release_publication(host, message.as.object, is_taken, due->id);
    ges_release(host->heap, message);
}

static int64_t next_deadline(const ges_host *host) {
    return ges_schedule_at(&host->queue.timers, 0)->deadline;
}

static void promote_earliest(ges_host *host, int64_t now) {
    ges_queue *queue = &host->queue;
    ges_named_timer *named = ges_named_timer_of(&ges_schedule_at(&queue->timers, 0)->delivery);
    if (named != NULL) {
        ges_host_fire(host, named, now);
        return;
    }
    ges_delivery due = ges_queue_take_timer(queue, host->heap);
    if ((due.flags & GES_DELIVERY_PUBLISH) != 0) {
        release_due_publication(host, &due);
    } else {
        *ges_queue_append(queue, host->heap) = due;
    }
}

GES_LOCAL_INLINE void promote_due(ges_host *host, int64_t horizon) {
    ges_queue *queue = &host->queue;
    // This runs between any two messages, so a deadline that is far off is not worth reading the exact time for.
    if (queue->timers.count == 0 ||
        (uses_system_clock(host) && recent_time() < next_deadline(host) - GES_RECENT_TIME_LAG)) {
        return;
    }
    for (int64_t now = host->manual_clock ? host->manual_time : ges_host_now(host);
         queue->timers.count != 0 && next_deadline(host) <= (now < horizon ? now : horizon);) {
        promote_earliest(host, now);
        // The frame ends here, so no handler's message gets ahead of the timers that are left.
        if ((host->heap->frame_work -= PROMOTION_WORK) < 0) {
            host->stop = true;
            return;
        }
    }
}

static GES_NOINLINE void promote_with_names(ges_host *host) {
    ges_queue *queue = &host->queue;
    uint64_t processed = host->run.counters.processed;
    host->horizon = processed > host->horizon_age ? host->horizon : INT64_MAX;
    host->horizon_age = processed;
    ges_host_end_firing(host);
    promote_due(host, host->horizon);
    for (ges_named_timer *first;
         queue->count != 0 && (first = ges_named_timer_behind(ges_queue_at(queue, 0))) != NULL;) {
        if (first->timer.deadline == GES_CANCELLED) {
            (void)ges_queue_take(queue, host->heap);
            ges_named_free(queue, host->heap, first);
        } else if (!host->stop && processed != host->most_processed) {
            ges_host_begin_firing(host, ges_queue_at(queue, 0));
        } else {
            return;
        }
    }
}

void ges_host_promote(ges_host *host) {
    ges_queue *queue = &host->queue;
    if (GES_UNLIKELY(queue->parked.count != 0)) {
        ges_queue_unpark(queue, host->heap);
    }
    if ((queue->named_count | queue->cancelled_count) != 0) {
        promote_with_names(host);
    } else {
        promote_due(host, INT64_MAX);
    }
}

ges_status ges_host_advance_clock(ges_host *host, int64_t microseconds) {
    if (host == NULL || microseconds < 0) {
        return GES_ERROR_ARGUMENT;
    }
    if (!host->manual_clock || host->activity == GES_ACTIVITY_SEALED) {
        return GES_ERROR_STATE;
    }
    if (microseconds > INT64_MAX - host->manual_time) {
        return GES_ERROR_LIMIT;
    }
    host->manual_time += microseconds;
    return GES_OK;
}

static bool give_span(bool present, int64_t span, int64_t *microseconds) {
    if (microseconds != NULL) {
        *microseconds = span > 0 ? span : 0;
    }
    return present;
}

bool ges_host_next_message_delay(const ges_host *host, int64_t *microseconds) {
    bool present = host != NULL && host->queue.timers.count != 0;
    return give_span(present, present ? next_deadline(host) - ges_host_now((ges_host *)host) : 0, microseconds);
}

bool ges_host_idle_duration(const ges_host *host, int64_t *microseconds) {
    if (host != NULL) {
        ((ges_host *)host)->exact_idle_starts = GES_EXACT_IDLE_STARTS;
    }
    bool present = host != NULL && host->activity == GES_ACTIVITY_NONE && host->idleness != GES_BUSY;
    return give_span(present, present ? ges_host_idle_span(host, ges_host_now((ges_host *)host)) : 0, microseconds);
}

int64_t ges_host_idle_span(const ges_host *host, int64_t now) {
    int64_t since = host->idleness == GES_IDLE_ROUGHLY ? ges_stamp_time(&host->idle_stamp)
                    : host->idleness == GES_IDLE       ? host->idle_since
                                                       : now;
    // A restored phase may have begun before the clock did.
    int64_t span;
    return !ges_subtract_exact(now, since, &span) ? INT64_MAX : span > 0 ? span : 0;
}
