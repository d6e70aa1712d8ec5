// Growing the queue, and moving its entries between the ring, the timers and the parked ones.
#include "host/queue.h"

#include "host/named.h"

extern inline void ges_delivery_release(ges_heap *heap, const ges_delivery *delivery);

enum {
    FIRST_RING_CAPACITY = 16
};

static bool latch_unless(bool reserved, ges_heap *heap) {
    if (!reserved) {
        ges_fail_memory(heap);
    }
    return reserved;
}

static bool grow_ring(ges_queue *queue, const ges_allocator *allocator) {
    size_t capacity = queue->capacity != 0 ? queue->capacity * 2 : FIRST_RING_CAPACITY;
    ges_delivery *ring = capacity <= SIZE_MAX / sizeof *ring ? ges_allocate(allocator, capacity * sizeof *ring) : NULL;
    if (ring == NULL) {
        return false;
    }
    for (size_t index = 0; index < queue->count; index++) {
        ring[index] = *ges_queue_at(queue, index);
    }
    ges_deallocate(allocator, queue->ring, queue->capacity * sizeof *ring);
    queue->ring = ring;
    queue->capacity = capacity;
    queue->end = ring + capacity;
    queue->first = ring;
    queue->vacant = ring + queue->count;
    return true;
}

bool ges_queue_reserve(ges_queue *queue, ges_heap *heap) {
    return ges_queue_claims(queue) < queue->capacity || latch_unless(grow_ring(queue, &heap->allocator), heap);
}

// Each named timer may come back to the schedule, and ges_named_list needs a place for each beyond that.
bool ges_queue_reserve_timer(ges_queue *queue, ges_heap *heap) {
    size_t needed = queue->timers.count + 1 + 2 * queue->named_count;
    return ges_queue_reserve(queue, heap) &&
           latch_unless(GES_RESERVE(&heap->allocator, queue->timers.timers, queue->timers.capacity, needed), heap);
}

bool ges_queue_reserve_publication(ges_queue *queue, ges_heap *heap) {
    size_t needed = queue->publication_count + 1;
    return latch_unless(GES_RESERVE(&heap->allocator, queue->publications, queue->publication_capacity, needed), heap);
}

bool ges_queue_reserve_all(ges_queue *queue, ges_heap *heap, size_t entries, size_t timers, size_t publications) {
    const ges_allocator *allocator = &heap->allocator;
    bool reserved = GES_RESERVE(allocator, queue->timers.timers, queue->timers.capacity, timers) &&
                    GES_RESERVE(allocator, queue->publications, queue->publication_capacity, publications);
    while (reserved && queue->capacity < entries) {
        reserved = grow_ring(queue, allocator);
    }
    return latch_unless(reserved, heap);
}

void ges_queue_set_aside(ges_queue *queue, ges_schedule *schedule, ges_timer *timer, int64_t deadline) {
    timer->deadline = deadline;
    timer->order = queue->timers_made++;
    timer->sent.place = NULL;
    ges_link_push(&queue->unkept, &timer->kept);
    ges_schedule_add(schedule, timer);
    queue->aside_count++;
    queue->sure_places -= queue->sure_places != 0;
}

static ges_timer *set_aside(ges_queue *queue, ges_heap *heap, ges_schedule *schedule, int64_t deadline) {
    ges_timer *timer = ges_granules_new(heap, GES_TIMER_BYTES / 16, 0);
    if (timer != NULL) {
        queue->timer_objects++;
        ges_queue_set_aside(queue, schedule, timer, deadline);
    }
    return timer;
}

GES_LOCAL_INLINE void take_aside(ges_queue *queue, ges_heap *heap, ges_timer *timer) {
    ges_link_leave(&timer->sent);
    ges_link_leave(&timer->kept);
    queue->aside_count--;
    heap->room += GES_DELIVERY_BYTES;
}

void ges_queue_take_aside(ges_queue *queue, ges_heap *heap, ges_timer *timer) {
    take_aside(queue, heap, timer);
}

/// Frees a timer without a name that has left its schedule, and gives its delivery.
GES_LOCAL_INLINE ges_delivery dissolve(ges_queue *queue, ges_heap *heap, ges_timer *timer) {
    ges_delivery delivery = timer->delivery;
    take_aside(queue, heap, timer);
    queue->timer_objects--;
    heap->room -= timer->deadline == GES_PARKED ? GES_TIMER_BYTES : 0;
    ges_object_recycle(heap, &timer->object);
    return delivery;
}

ges_delivery *ges_queue_schedule(ges_queue *queue, ges_heap *heap, int64_t deadline, ges_registrant *sender) {
    ges_timer *timer = set_aside(queue, heap, &queue->timers, deadline);
    if (timer == NULL) {
        return NULL;
    }
    if (sender != NULL) {
        ges_link_push(&sender->timers, &timer->sent);
    }
    heap->room -= GES_DELIVERY_BYTES;
    return &timer->delivery;
}

void ges_queue_stage_publication(ges_queue *queue, ges_heap *heap, const ges_delivery *delivery) {
    queue->publications[queue->publication_count++] = *delivery;
    heap->room -= GES_DELIVERY_BYTES;
}

ges_delivery ges_queue_take_timer(ges_queue *queue, ges_heap *heap) {
    ges_timer *earliest = ges_schedule_at(&queue->timers, 0);
    ges_schedule_remove(&queue->timers, earliest);
    return dissolve(queue, heap, earliest);
}

void ges_queue_drop_removed(ges_queue *queue, ges_heap *heap, ges_timer *timer) {
    ges_named_timer *named = ges_named_timer_of(&timer->delivery);
    if (named != NULL) {
        ges_queue_take_aside(queue, heap, timer);
        ges_named_free(queue, heap, named);
        return;
    }
    ges_delivery delivery = dissolve(queue, heap, timer);
    ges_delivery_release(heap, &delivery);
}

// A parked entry counts as it did in the ring, so that parking does not show.
bool ges_queue_park(ges_queue *queue, ges_heap *heap) {
    ges_schedule *parked = &queue->parked;
    if (!GES_RESERVE(&heap->allocator, parked->timers, parked->capacity, parked->count + queue->count)) {
        return false;
    }
    ges_queue_sweep(queue, heap);
    while (queue->count != 0) {
        ges_named_timer *named = ges_named_timer_behind(ges_queue_at(queue, 0));
        if (named != NULL) {
            (void)ges_queue_take(queue, heap);
            heap->room -= GES_DELIVERY_BYTES;
            ges_queue_set_aside(queue, parked, &named->timer, GES_PARKED);
            continue;
        }
        ges_timer *timer = set_aside(queue, heap, parked, GES_PARKED);
        if (timer == NULL) {
            ges_heap_clear_failure(heap);
            return false;
        }
        timer->delivery = *ges_queue_take(queue, heap);
        heap->room += GES_TIMER_BYTES - GES_DELIVERY_BYTES;
    }
    return true;
}

static ges_delivery unparked(ges_queue *queue, ges_heap *heap, ges_timer *timer) {
    ges_named_timer *named = ges_named_timer_of(&timer->delivery);
    if (named == NULL) {
        return dissolve(queue, heap, timer);
    }
    ges_queue_take_aside(queue, heap, timer);
    return ges_stand_in_for(named);
}

void ges_queue_unpark(ges_queue *queue, ges_heap *heap) {
    ges_schedule_sort(&queue->parked);
    while (queue->parked.count != 0) {
        queue->first = ges_queue_at(queue, queue->capacity - 1);
        queue->count++;
        *queue->first = unparked(queue, heap, ges_schedule_at(&queue->parked, --queue->parked.count));
        heap->room -= GES_DELIVERY_BYTES;
    }
}

// Releasing a message may run a payload's hook, and the host is sealed against what that might do to the queue.
void ges_queue_filter_ring(ges_queue *queue, ges_heap *heap, ges_delivery_test is_dropped, void *user) {
    size_t kept = 0;
    for (size_t index = 0; index < queue->count; index++) {
        ges_delivery *delivery = ges_queue_at(queue, index);
        ges_named_timer *named = ges_named_timer_behind(delivery);
        if (named != NULL && (named->timer.deadline == GES_CANCELLED || is_dropped(user, &named->timer.delivery))) {
            heap->room += GES_DELIVERY_BYTES;
            ges_named_free(queue, heap, named);
        } else if (named == NULL && is_dropped(user, delivery)) {
            heap->room += GES_DELIVERY_BYTES;
            ges_delivery_release(heap, delivery);
        } else {
            *ges_queue_at(queue, kept++) = *delivery;
        }
    }
    queue->vacant = kept != queue->count ? ges_queue_at(queue, kept) : queue->vacant;
    queue->count = kept;
}

static bool never(void *user, ges_delivery *delivery) {
    (void)user;
    (void)delivery;
    return false;
}

void ges_queue_sweep(ges_queue *queue, ges_heap *heap) {
    if (queue->cancelled_count != 0) {
        ges_queue_filter_ring(queue, heap, never, NULL);
    }
}

void ges_queue_filter(ges_queue *queue, ges_heap *heap, ges_delivery_test is_dropped, void *user) {
    ges_queue_unpark(queue, heap);
    ges_queue_filter_ring(queue, heap, is_dropped, user);
    ges_schedule *timers = &queue->timers;
    ges_schedule_sort(timers);
    size_t count = timers->count;
    timers->count = 0;
    for (size_t place = 0; place < count; place++) {
        ges_timer *timer = ges_schedule_at(timers, place);
        if (is_dropped(user, &timer->delivery)) {
            ges_queue_drop_removed(queue, heap, timer);
        } else {
            ges_schedule_add(timers, timer);
        }
    }
}

static void claim_unkept(ges_queue *queue) {
    if (queue->unkept != NULL) {
        queue->unkept->place = &queue->unkept;
    }
}

void ges_queue_swap(ges_queue *first, ges_queue *second) {
    ges_queue swapped = *first;
    *first = *second;
    *second = swapped;
    claim_unkept(first);
    claim_unkept(second);
}

void ges_queue_drop_publications(ges_queue *queue, ges_heap *heap) {
    while (queue->publication_count != 0) {
        heap->room += GES_DELIVERY_BYTES;
        ges_delivery_release(heap, &queue->publications[--queue->publication_count]);
    }
}

static bool always(void *user, ges_delivery *delivery) {
    (void)user;
    (void)delivery;
    return true;
}

void ges_queue_close(ges_queue *queue, ges_heap *heap) {
    if (ges_queue_claims(queue) != 0) {
        ges_queue_filter(queue, heap, always, NULL);
    }
    if (queue->firing != NULL) {
        ges_named_free(queue, heap, queue->firing);
    }
    ges_queue_drop_publications(queue, heap);
    ges_deallocate(&heap->allocator, queue->ring, queue->capacity * sizeof *queue->ring);
    ges_deallocate(&heap->allocator, queue->timers.timers, queue->timers.capacity * sizeof(void *));
    ges_deallocate(&heap->allocator, queue->parked.timers, queue->parked.capacity * sizeof(void *));
    ges_deallocate(&heap->allocator, queue->publications, queue->publication_capacity * sizeof *queue->publications);
    *queue = (ges_queue){0};
}
