// Pending messages that wait outside the ring, where each can be found and taken out by itself.
#ifndef GES_HOST_TIMER_H
#define GES_HOST_TIMER_H

#include "host/delivery.h"

/// What a ges_timer counts against the byte limit, on every platform.
#define GES_TIMER_BYTES 112

/// The deadlines of timers that are not delayed. Only a named one can have the last three.
enum {
    GES_PARKED = -1,   ///< A queued message that is only parked. See queue.h.
    GES_QUEUED = -2,   ///< Its stand-in is in the ring.
    GES_FIRING = -3,   ///< Its message is the current one.
    GES_CANCELLED = -4 ///< It holds nothing, but its stand-in is still in the ring.
};

/// An object of the host's heap.
typedef struct ges_timer {
    ges_object object;
    ges_delivery delivery;
    int64_t deadline;
    uint64_t order;
    size_t place;  ///< In its schedule.
    ges_link sent; ///< Among the timers of the instance that sent it.
    ges_link kept; ///< Among the messages that one of its recipients keeps, or those that none does yet. See cancel.c.
} ges_timer;

/// A binary heap, by deadline and then by order.
typedef struct ges_schedule {
    void **timers; ///< Of ges_timer.
    size_t count;
    size_t capacity;
} ges_schedule;

GES_INLINE ges_timer *ges_schedule_at(const ges_schedule *schedule, size_t place) {
    return schedule->timers[place];
}

/// There must be room.
void ges_schedule_add(ges_schedule *schedule, ges_timer *timer);
/// Leaves the timer in the place that this frees, at `count`.
void ges_schedule_remove(ges_schedule *schedule, ges_timer *timer);
/// Puts the timers in the order in which they will become due.
void ges_schedule_sort(ges_schedule *schedule);
/// Puts the timers that were removed since there were `count` in that order, in the places that they freed.
void ges_schedule_sort_removed(ges_schedule *schedule, size_t count);

#endif
