// Pending messages: the ring of those that are due, the heap of those that are delayed, and the publications that wait
// for an initialization to succeed.
#ifndef GES_HOST_QUEUE_H
#define GES_HOST_QUEUE_H

#include "host/cascade.h"
#include "host/route.h"

/// What an entry counts against the byte limit, on every platform. A timer also reserves its place in the ring.
enum {
    GES_DELIVERY_BYTES = 32,
    GES_TIMER_BYTES = 48,
    GES_PLACE_BYTES = GES_DELIVERY_BYTES + sizeof(ges_cascade) ///< The most that queueing a message takes.
};

enum {
    GES_DELIVERY_FROM_ENGINE = 1,    ///< Sent from outside any callback, so its handlers may use all of the memory.
    GES_DELIVERY_PUBLISH = 2,        ///< A delayed publication, which reaches the sink when it falls due.
    GES_DELIVERY_INITIALIZATION = 4, ///< Its first route holds one instance's initialization handlers.
    GES_DELIVERY_TAKEN = 8           ///< A publication that the queue took as well.
};

/// A message with its captured recipients. It owns a reference to all that it points to.
typedef struct ges_delivery {
    ges_message *message;
    ges_route *routes[2]; ///< Indexed by a recipient's `by_name`.
    ges_cascade *cascade; ///< NULL for the event that begins one.
    uint32_t flags;
    uint32_t stage; ///< The initialization that sent it, whose failure discards it. Otherwise 0.
} ges_delivery;

typedef struct ges_timer {
    ges_delivery delivery;
    int64_t deadline;
    uint64_t order;
} ges_timer;

/// The ring has room for the timers too, so that becoming due cannot fail.
typedef struct ges_queue {
    ges_delivery *ring;
    size_t capacity;    ///< A power of two, or 0.
    size_t mask;        ///< One less.
    size_t sure_places; ///< So many entries fit the ring and the host's limit beside the timers.
    size_t head;
    size_t count;
    ges_timer *timers;
    size_t timer_count;
    size_t timer_capacity;
    uint64_t timers_made;
    ges_delivery *publications; ///< Their routes are empty.
    size_t publication_count;
    size_t publication_capacity;
} ges_queue;

GES_INLINE size_t ges_queue_pending(const ges_queue *queue) {
    return queue->count + queue->timer_count;
}

/// The entry at an index from the front.
GES_INLINE ges_delivery *ges_queue_at(const ges_queue *queue, size_t index) {
    return &queue->ring[(queue->head + index) & queue->mask];
}

/// The place for a new last entry, for which there must be room.
GES_INLINE ges_delivery *ges_queue_append(ges_queue *queue, ges_heap *heap) {
    ges_delivery *last = ges_queue_at(queue, queue->count);
    queue->count++;
    heap->room -= GES_DELIVERY_BYTES;
    return last;
}

/// Takes the first entry out. Its place stays readable until the next is added.
GES_INLINE ges_delivery *ges_queue_take(ges_queue *queue, ges_heap *heap) {
    ges_delivery *first = &queue->ring[queue->head];
    queue->head = (queue->head + 1) & queue->mask;
    queue->count--;
    heap->room += GES_DELIVERY_BYTES;
    return first;
}

GES_INLINE ges_value ges_of_message(const ges_message *message) {
    return (ges_value){GES_FORM_MESSAGE, {.object = (void *)message}};
}

/// Fills an entry with new references.
GES_INLINE void ges_delivery_capture(ges_delivery *entry, ges_message *message, ges_route *exact, ges_route *named,
                                     uint32_t flags, uint32_t stage) {
    message->object.references++;
    entry->message = message;
    entry->routes[0] = ges_route_retain(exact);
    entry->routes[1] = ges_route_retain(named);
    entry->cascade = NULL;
    entry->flags = flags;
    entry->stage = stage;
}

/// ges_release, with the usual end of a message inline: its last reference, no tags and no objects.
GES_INLINE void ges_message_drop(ges_heap *heap, ges_message *message) {
    if (GES_UNLIKELY(message->object.references != 1 || !message->is_plain)) {
        ges_release(heap, ges_of_message(message));
        return;
    }
    ges_object *signature = &ges_signature_of(message)->object;
    ges_object_recycle(heap, &message->object);
    if (GES_UNLIKELY(--signature->references == 0)) {
        ges_object_destroy(heap, signature);
    }
}

GES_FAST_INLINE void ges_delivery_release(ges_heap *heap, const ges_delivery *delivery) {
    ges_route_release(heap, delivery->routes[0]);
    ges_route_release(heap, delivery->routes[1]);
    ges_cascade_release(heap, delivery->cascade);
    ges_message_drop(heap, delivery->message);
}

/// Whether any captured recipient takes the message.
bool ges_delivery_is_wanted(const ges_delivery *delivery);

// These make room for one more, or latch the lack of memory.
bool ges_queue_reserve(ges_queue *queue, ges_heap *heap);
bool ges_queue_reserve_timer(ges_queue *queue, ges_heap *heap);
bool ges_queue_reserve_publication(ges_queue *queue, ges_heap *heap);

/// The place for a new timer, for which there must be room.
ges_delivery *ges_queue_schedule(ges_queue *queue, ges_heap *heap, int64_t deadline);
/// Takes over a delivery for which there is room.
void ges_queue_stage_publication(ges_queue *queue, ges_heap *heap, const ges_delivery *delivery);

/// Takes the earliest timer out. Its place in the ring is free until the next message is added.
ges_delivery ges_queue_take_timer(ges_queue *queue, ges_heap *heap);
/// Puts the timers in the order in which they will become due.
void ges_queue_sort_timers(ges_queue *queue);
/// Releases the queued and delayed entries that `is_dropped` picks, and keeps the order of the others.
void ges_queue_filter(ges_queue *queue, ges_heap *heap, bool (*is_dropped)(void *user, const ges_delivery *delivery),
                      void *user);
void ges_queue_drop_publications(ges_queue *queue, ges_heap *heap);
/// Releases every entry and the arrays, and leaves the queue empty.
void ges_queue_close(ges_queue *queue, ges_heap *heap);

#endif
