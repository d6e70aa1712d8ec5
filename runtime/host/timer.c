// The binary heap that orders timers and parked messages.
#include "host/timer.h"

#include "base/sort.h"

_Static_assert(sizeof(ges_timer) <= GES_TIMER_BYTES, "A timer must fit what it is counted as.");

GES_LOCAL_INLINE bool is_earlier(const ges_timer *first, const ges_timer *second) {
    return first->deadline != second->deadline ? first->deadline < second->deadline : first->order < second->order;
}

GES_LOCAL_INLINE void put(void **timers, size_t place, ges_timer *timer) {
    timers[place] = timer;
    timer->place = place;
}

/// Puts a timer at or above a vacant place.
GES_LOCAL_INLINE void raise_timer(void **timers, size_t place, ges_timer *timer) {
    for (; place != 0 && is_earlier(timer, timers[(place - 1) / 2]); place = (place - 1) / 2) {
        put(timers, place, timers[(place - 1) / 2]);
    }
    put(timers, place, timer);
}

void ges_schedule_add(ges_schedule *schedule, ges_timer *timer) {
    raise_timer(schedule->timers, schedule->count++, timer);
}

// The vacancy sinks to the bottom unchecked, since the last timer mostly belongs there.
void ges_schedule_remove(ges_schedule *schedule, ges_timer *timer) {
    void **timers = schedule->timers;
    size_t count = --schedule->count;
    size_t place = timer->place;
    if (place == count) {
        return;
    }
    for (size_t child = place * 2 + 1; child < count; child = place * 2 + 1) {
        child += child + 1 < count && is_earlier(timers[child + 1], timers[child]);
        put(timers, place, timers[child]);
        place = child;
    }
    raise_timer(timers, place, timers[count]);
    timers[count] = timer;
}

static bool precedes(const void *first, const void *second) {
    return is_earlier(first, second);
}

// An ascending array is a valid heap.
void ges_schedule_sort(ges_schedule *schedule) {
    ges_sort_pointers(schedule->timers, schedule->count, precedes);
    for (size_t place = 0; place < schedule->count; place++) {
        ges_schedule_at(schedule, place)->place = place;
    }
}

void ges_schedule_sort_removed(ges_schedule *schedule, size_t count) {
    if (count != schedule->count) {
        ges_sort_pointers(schedule->timers + schedule->count, count - schedule->count, precedes);
    }
}
