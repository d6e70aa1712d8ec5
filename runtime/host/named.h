// Named timers in the queue.
//
// A named timer is one object for all of its life, so that repeating it cannot fail. Once it is due, the ring holds
// only a *stand-in* that points to it. Cancelling it there empties the timer and leaves the stand-in, which is swept
// away later and meanwhile counts neither as pending nor as bytes.
#ifndef GES_HOST_NAMED_H
#define GES_HOST_NAMED_H

#include "host/queue.h"

/// What a ges_named_timer counts against the byte limit, on every platform.
#define GES_NAMED_TIMER_BYTES 224

/// A timer whose delivery has GES_DELIVERY_NAMED. Its `deadline` also tells where it is: see timer.h.
typedef struct ges_named_timer {
    ges_timer timer;
    ges_tree_node node;     ///< In the queue's `names`, by its holder and the hash of its name.
    ges_registrant *holder; ///< The attached instance that can cancel it. NULL once the name is released.
    ges_string *name;       ///< Owned.
    int64_t period;         ///< 0 unless it repeats, which it does only while it has a holder.
    int64_t deadline;       ///< Of its current firing, wherever that is. So is the next.
    uint64_t order;
} ges_named_timer;

/// The named timer that a timer's delivery belongs to, or NULL.
GES_INLINE ges_named_timer *ges_named_timer_of(const ges_delivery *delivery) {
    return (delivery->flags & GES_DELIVERY_NAMED) != 0 ? GES_OWNER_OF(ges_named_timer, timer.delivery, delivery) : NULL;
}

/// Marks a timer as being in the ring, and gives its entry there.
GES_INLINE ges_delivery ges_stand_in_for(ges_named_timer *named) {
    named->timer.deadline = GES_QUEUED;
    return (ges_delivery){.message = (ges_message *)(void *)named, .flags = GES_DELIVERY_NAMED};
}

/// The named timer that an entry of the ring stands in for, or NULL.
GES_INLINE ges_named_timer *ges_named_timer_behind(const ges_delivery *entry) {
    return (entry->flags & GES_DELIVERY_NAMED) != 0 ? (ges_named_timer *)(void *)entry->message : NULL;
}

/// Makes a timer that is nowhere yet, with no holder, and room for it. It takes over the delivery and retains the name.
/// NULL after a latched failure.
ges_named_timer *ges_named_new(ges_queue *queue, ges_heap *heap, const ges_delivery *delivery, ges_string *name,
                               int64_t period);
/// Frees a timer that is nowhere, or firing.
void ges_named_free(ges_queue *queue, ges_heap *heap, ges_named_timer *named);
/// Puts a timer that is nowhere among the delayed ones. `sender` may be NULL.
void ges_named_schedule(ges_queue *queue, ges_heap *heap, ges_named_timer *named, int64_t deadline,
                        ges_registrant *sender);
/// Takes a timer away from wherever it is, and frees it.
void ges_named_remove(ges_queue *queue, ges_heap *heap, ges_named_timer *named);

/// Gives a timer another holder, or with NULL releases its name.
void ges_named_assign(ges_queue *queue, ges_named_timer *named, ges_registrant *holder);
/// A holder's timer of a name, or NULL. Pays for the search.
ges_named_timer *ges_named_find(const ges_queue *queue, ges_heap *heap, const ges_registrant *holder,
                                const ges_string *name);
/// Lists a holder's timers, or with NULL those of all, in no order. The list lies in the spare room of the schedule,
/// clear of all that removing these timers does there, and lasts until the next timer is added.
size_t ges_named_list(ges_queue *queue, const ges_registrant *holder, void ***list);

#endif
