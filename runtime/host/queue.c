#include "host/queue.h"

extern inline void ges_delivery_release(ges_heap *heap, const ges_delivery *delivery);

enum {
    FIRST_RING_CAPACITY = 16
};

bool ges_delivery_is_wanted(const ges_delivery *delivery) {
    return ges_route_accepts(delivery->routes[0], delivery->message) ||
           ges_route_accepts(delivery->routes[1], delivery->message);
}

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
    queue->mask = capacity - 1;
    queue->head = 0;
    return true;
}

bool ges_queue_reserve(ges_queue *queue, ges_heap *heap) {
    return ges_queue_pending(queue) < queue->capacity || latch_unless(grow_ring(queue, &heap->allocator), heap);
}

bool ges_queue_reserve_timer(ges_queue *queue, ges_heap *heap) {
    return ges_queue_reserve(queue, heap) &&
           latch_unless(GES_RESERVE(&heap->allocator, queue->timers, queue->timer_capacity, queue->timer_count + 1),
                        heap);
}

bool ges_queue_reserve_publication(ges_queue *queue, ges_heap *heap) {
    size_t needed = queue->publication_count + 1;
    return latch_unless(GES_RESERVE(&heap->allocator, queue->publications, queue->publication_capacity, needed), heap);
}

static bool is_earlier(const ges_timer *first, const ges_timer *second) {
    return first->deadline != second->deadline ? first->deadline < second->deadline : first->order < second->order;
}

/// Puts a timer at or below a vacant place of a heap of `count`.
static void sink_timer(ges_timer *timers, size_t count, size_t place, ges_timer timer) {
    for (size_t child = place * 2 + 1; child < count; child = place * 2 + 1) {
        child += child + 1 < count && is_earlier(&timers[child + 1], &timers[child]);
        if (!is_earlier(&timers[child], &timer)) {
            break;
        }
        timers[place] = timers[child];
        place = child;
    }
    timers[place] = timer;
}

/// Takes the earliest timer out of a heap, of which `count` are left.
static ges_timer take_timer(ges_timer *timers, size_t count) {
    ges_timer earliest = timers[0];
    sink_timer(timers, count, 0, timers[count]);
    return earliest;
}

ges_delivery *ges_queue_schedule(ges_queue *queue, ges_heap *heap, int64_t deadline) {
    ges_timer timer = {.deadline = deadline, .order = queue->timers_made++};
    size_t place = queue->timer_count++;
    for (; place != 0 && is_earlier(&timer, &queue->timers[(place - 1) / 2]); place = (place - 1) / 2) {
        queue->timers[place] = queue->timers[(place - 1) / 2];
    }
    queue->timers[place] = timer;
    queue->sure_places -= queue->sure_places != 0;
    heap->room -= GES_TIMER_BYTES + GES_DELIVERY_BYTES;
    return &queue->timers[place].delivery;
}

void ges_queue_stage_publication(ges_queue *queue, ges_heap *heap, const ges_delivery *delivery) {
    queue->publications[queue->publication_count++] = *delivery;
    heap->room -= GES_DELIVERY_BYTES;
}

ges_delivery ges_queue_take_timer(ges_queue *queue, ges_heap *heap) {
    heap->room += GES_TIMER_BYTES + GES_DELIVERY_BYTES;
    return take_timer(queue->timers, --queue->timer_count).delivery;
}

// An ascending array is a valid heap.
void ges_queue_sort_timers(ges_queue *queue) {
    ges_timer *timers = queue->timers;
    size_t count = queue->timer_count;
    size_t sorted = 1;
    while (sorted < count && is_earlier(&timers[sorted - 1], &timers[sorted])) {
        sorted++;
    }
    if (sorted >= count) {
        return;
    }
    for (size_t left = count - 1; left != 0; left--) {
        ges_timer earliest = take_timer(timers, left);
        timers[left] = earliest;
    }
    for (size_t index = 0; index < count / 2; index++) {
        ges_timer timer = timers[index];
        timers[index] = timers[count - 1 - index];
        timers[count - 1 - index] = timer;
    }
}

// Releasing a message may run a payload's hook, and the host is sealed against what that might do to the queue.
void ges_queue_filter(ges_queue *queue, ges_heap *heap, bool (*is_dropped)(void *user, const ges_delivery *delivery),
                      void *user) {
    size_t kept = 0;
    for (size_t index = 0; index < queue->count; index++) {
        const ges_delivery *delivery = ges_queue_at(queue, index);
        if (is_dropped(user, delivery)) {
            heap->room += GES_DELIVERY_BYTES;
            ges_delivery_release(heap, delivery);
        } else {
            *ges_queue_at(queue, kept++) = *delivery;
        }
    }
    queue->count = kept;

    kept = 0;
    for (size_t index = 0; index < queue->timer_count; index++) {
        if (is_dropped(user, &queue->timers[index].delivery)) {
            heap->room += GES_TIMER_BYTES + GES_DELIVERY_BYTES;
            ges_delivery_release(heap, &queue->timers[index].delivery);
        } else {
            queue->timers[kept++] = queue->timers[index];
        }
    }
    for (size_t place = kept != queue->timer_count ? kept / 2 : 0; place-- != 0;) {
        sink_timer(queue->timers, kept, place, queue->timers[place]);
    }
    queue->timer_count = kept;
}

void ges_queue_drop_publications(ges_queue *queue, ges_heap *heap) {
    while (queue->publication_count != 0) {
        heap->room += GES_DELIVERY_BYTES;
        ges_delivery_release(heap, &queue->publications[--queue->publication_count]);
    }
}

static bool always(void *user, const ges_delivery *delivery) {
    (void)user;
    (void)delivery;
    return true;
}

void ges_queue_close(ges_queue *queue, ges_heap *heap) {
    ges_queue_filter(queue, heap, always, NULL);
    ges_queue_drop_publications(queue, heap);
    ges_deallocate(&heap->allocator, queue->ring, queue->capacity * sizeof *queue->ring);
    ges_deallocate(&heap->allocator, queue->timers, queue->timer_capacity * sizeof *queue->timers);
    ges_deallocate(&heap->allocator, queue->publications, queue->publication_capacity * sizeof *queue->publications);
    *queue = (ges_queue){0};
}
