// Pending messages: the ring of those that are due, the heap of those that are delayed, and the publications that wait
// for an initialization to succeed.
//
// Between two messages, the ring's entries may be *parked*: moved to a heap of their own, so that any can be taken out
// without moving the rest. They come before all that is in the ring, and go back to it before the next is delivered.
#ifndef GES_HOST_QUEUE_H
#define GES_HOST_QUEUE_H

#include "base/assert.h"
#include "host/timer.h"

/// What an entry counts against the byte limit, on every platform. A timer also reserves its place in the ring.
enum {
    GES_DELIVERY_BYTES = 32,
    GES_PLACE_BYTES = GES_DELIVERY_BYTES + sizeof(ges_cascade) ///< The most that queueing a message takes.
};

/// The ring has room for what is aside too, so that becoming due cannot fail.
typedef struct ges_queue {
    ges_delivery *ring;
    ges_delivery *end;    ///< Of the ring.
    ges_delivery *first;  ///< This and the next are pointers, since each message would wait for the sums on an index.
    ges_delivery *vacant; ///< The place after the last entry.
    size_t capacity;      ///< A power of two, or 0.
    size_t sure_places;   ///< So many entries fit the ring and the host's limit beside the timers.
    size_t count;
    size_t timer_objects; ///< Wherever they are. While there are any, the pump looks after them between messages.
    size_t aside_count;   ///< Of the next two together, less `cancelled_count`. It may wrap around.
    ges_schedule timers;
    ges_schedule parked;
    ges_link *unkept; ///< Of ges_timer: those without a keeper.
    uint64_t timers_made;
    ges_tree_node *names; ///< Of ges_named_timer: those with a holder.
    size_t name_count;
    size_t named_count;             ///< With or without a holder.
    size_t cancelled_count;         ///< Of the stand-ins in the ring.
    struct ges_named_timer *firing; ///< The repeating timer of the current message, or NULL.
    ges_delivery *publications;     ///< Their routes are empty.
    size_t publication_count;
    size_t publication_capacity;
} ges_queue;

GES_INLINE size_t ges_queue_pending(const ges_queue *queue) {
    return queue->count + queue->aside_count;
}

/// The places of the ring that are taken, or promised to a timer.
GES_INLINE size_t ges_queue_claims(const ges_queue *queue) {
    return ges_queue_pending(queue) + queue->cancelled_count + (queue->firing != NULL);
}

/// The entry at an index from the front.
GES_INLINE ges_delivery *ges_queue_at(const ges_queue *queue, size_t index) {
    return &queue->ring[((size_t)(queue->first - queue->ring) + index) & (queue->capacity - 1)];
}

/// Moves `first` or `vacant` on by one, and gives where it was.
GES_INLINE ges_delivery *ges_queue_advance(const ges_queue *queue, ges_delivery **cursor) {
    ges_delivery *place = *cursor;
    *cursor = GES_LIKELY(place + 1 != queue->end) ? place + 1 : queue->ring;
    return place;
}

/// The place for a new last entry, for which there must be room.
GES_INLINE ges_delivery *ges_queue_append(ges_queue *queue, ges_heap *heap) {
    GES_ASSERT(queue->count < queue->capacity && queue->vacant == ges_queue_at(queue, queue->count));
    queue->count++;
    heap->room -= GES_DELIVERY_BYTES;
    return ges_queue_advance(queue, &queue->vacant);
}

/// Takes the first entry out. Its place stays readable until the next is added.
GES_INLINE ges_delivery *ges_queue_take(ges_queue *queue, ges_heap *heap) {
    GES_ASSERT(queue->count != 0);
    queue->count--;
    heap->room += GES_DELIVERY_BYTES;
    return ges_queue_advance(queue, &queue->first);
}

// These make room for one more, or latch the lack of memory.
bool ges_queue_reserve(ges_queue *queue, ges_heap *heap);
bool ges_queue_reserve_timer(ges_queue *queue, ges_heap *heap);
bool ges_queue_reserve_publication(ges_queue *queue, ges_heap *heap);
/// The same for so many places in all: in the ring, in the schedule and among the publications.
bool ges_queue_reserve_all(ges_queue *queue, ges_heap *heap, size_t entries, size_t timers, size_t publications);

/// Adds a timer to a schedule that has room.
void ges_queue_set_aside(ges_queue *queue, ges_schedule *schedule, ges_timer *timer, int64_t deadline);
/// Forgets a timer that has left its schedule, and gives back the bytes of its place in the ring.
void ges_queue_take_aside(ges_queue *queue, ges_heap *heap, ges_timer *timer);
/// The place for a new timer, for which there must be room. `sender` may be NULL. NULL after a latched failure.
ges_delivery *ges_queue_schedule(ges_queue *queue, ges_heap *heap, int64_t deadline, ges_registrant *sender);
/// Takes over a delivery for which there is room.
void ges_queue_stage_publication(ges_queue *queue, ges_heap *heap, const ges_delivery *delivery);

/// Takes the earliest timer out, which has no name. Its place in the ring is free until the next message is added.
ges_delivery ges_queue_take_timer(ges_queue *queue, ges_heap *heap);
/// Releases a timer or a parked entry that has been removed from its schedule.
void ges_queue_drop_removed(ges_queue *queue, ges_heap *heap, ges_timer *timer);
/// Parks the ring's entries. False, with no failure latched, if there was no memory for all.
bool ges_queue_park(ges_queue *queue, ges_heap *heap);
void ges_queue_unpark(ges_queue *queue, ges_heap *heap);

typedef bool (*ges_delivery_test)(void *user, ges_delivery *delivery);
/// Releases the ring's entries that `is_dropped` picks, and keeps the order of the others.
void ges_queue_filter_ring(ges_queue *queue, ges_heap *heap, ges_delivery_test is_dropped, void *user);
/// Releases just the stand-ins of cancelled timers.
void ges_queue_sweep(ges_queue *queue, ges_heap *heap);
/// ges_queue_filter_ring for all that are queued or delayed, each in its turn.
void ges_queue_filter(ges_queue *queue, ges_heap *heap, ges_delivery_test is_dropped, void *user);
void ges_queue_swap(ges_queue *first, ges_queue *second);
void ges_queue_drop_publications(ges_queue *queue, ges_heap *heap);
/// Releases every entry and the arrays, and leaves the queue empty.
void ges_queue_close(ges_queue *queue, ges_heap *heap);

#endif
