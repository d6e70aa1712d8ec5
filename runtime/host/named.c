#include "host/named.h"

#include "base/hash.h"

_Static_assert(sizeof(ges_named_timer) <= GES_NAMED_TIMER_BYTES, "A named timer must fit what it is counted as.");

enum {
    SEARCH_WORK = 16 ///< For a way through a tree or a heap that may be far larger than the caches.
};

ges_named_timer *ges_named_new(ges_queue *queue, ges_heap *heap, const ges_delivery *delivery, ges_string *name,
                               int64_t period) {
    queue->named_count++;
    ges_named_timer *named =
        ges_queue_reserve_timer(queue, heap) ? ges_object_new(heap, GES_NAMED_TIMER_BYTES, 0) : NULL;
    if (named == NULL) {
        queue->named_count--;
        ges_delivery_release(heap, delivery);
        return NULL;
    }
    *named = (ges_named_timer){.timer = {.object = named->timer.object, .delivery = *delivery},
                               .name = name,
                               .period = period,
                               .order = queue->timers_made++};
    named->timer.delivery.flags |= GES_DELIVERY_NAMED;
    name->object.references++;
    queue->timer_objects++;
    return named;
}

static void empty(ges_queue *queue, ges_heap *heap, ges_named_timer *named) {
    ges_named_assign(queue, named, NULL);
    queue->named_count--;
    queue->firing = queue->firing != named ? queue->firing : NULL;
    ges_delivery_release(heap, &named->timer.delivery);
    ges_release(heap, ges_of_object(GES_FORM_TEXT, named->name));
}

void ges_named_free(ges_queue *queue, ges_heap *heap, ges_named_timer *named) {
    if (named->timer.deadline == GES_CANCELLED) {
        queue->cancelled_count--;
        queue->aside_count++;
        heap->room -= GES_NAMED_TIMER_BYTES + GES_DELIVERY_BYTES;
    } else {
        empty(queue, heap, named);
    }
    queue->timer_objects--;
    ges_object_destroy(heap, &named->timer.object);
}

void ges_named_schedule(ges_queue *queue, ges_heap *heap, ges_named_timer *named, int64_t deadline,
                        ges_registrant *sender) {
    ges_queue_set_aside(queue, &queue->timers, &named->timer, deadline);
    named->deadline = deadline;
    named->order = named->timer.order;
    if (sender != NULL) {
        ges_link_push(&sender->timers, &named->timer.sent);
    }
    heap->room -= GES_DELIVERY_BYTES;
}

void ges_named_remove(ges_queue *queue, ges_heap *heap, ges_named_timer *named) {
    ges_timer *timer = &named->timer;
    if (timer->deadline == GES_FIRING) {
        ges_named_free(queue, heap, named);
    } else if (timer->deadline != GES_QUEUED) {
        ges_schedule_remove(timer->deadline == GES_PARKED ? &queue->parked : &queue->timers, timer);
        ges_queue_drop_removed(queue, heap, timer);
    } else {
        empty(queue, heap, named);
        timer->deadline = GES_CANCELLED;
        queue->aside_count--;
        heap->room += GES_NAMED_TIMER_BYTES + GES_DELIVERY_BYTES;
        // What does not count as bytes must not outgrow what does.
        if (++queue->cancelled_count > queue->count / 2) {
            ges_queue_sweep(queue, heap);
        }
    }
}

static ges_tree_key key_of(const ges_registrant *holder, const ges_string *name) {
    return (ges_tree_key){(uintptr_t)holder, ges_hash_bytes(name->bytes, name->length)};
}

void ges_named_assign(ges_queue *queue, ges_named_timer *named, ges_registrant *holder) {
    if (named->holder != NULL) {
        ges_tree_remove(&queue->names, &named->node);
        queue->name_count--;
    }
    named->holder = holder;
    if (holder != NULL) {
        named->node = (ges_tree_node){.key = key_of(holder, named->name), .reach = 1};
        ges_tree_insert(&queue->names, &named->node);
        queue->name_count++;
    }
}

typedef struct search {
    ges_heap *heap;
    const ges_string *name;
    ges_named_timer *found;
} search;

// Every name with the same hash is paid for, since addresses decide which comes first.
static bool compare_name(void *user, ges_tree_node *node) {
    search *self = user;
    ges_named_timer *named = GES_OWNER_OF(ges_named_timer, node, node);
    (void)ges_charge(self->heap, SEARCH_WORK + self->name->length / 16);
    self->found = ges_string_equal(named->name, self->name) ? named : self->found;
    return false;
}

ges_named_timer *ges_named_find(const ges_queue *queue, ges_heap *heap, const ges_registrant *holder,
                                const ges_string *name) {
    search self = {heap, name, NULL};
    ges_tree_key key = key_of(holder, name);
    (void)ges_charge(heap, SEARCH_WORK + name->length / 16);
    (void)ges_tree_search(queue->names,
                          &(ges_tree_query){.low = key, .high = key, .visit = compare_name, .user = &self});
    return self.found;
}

static bool list_one(void *end, ges_tree_node *node) {
    *(*(void ***)end)++ = GES_OWNER_OF(ges_named_timer, node, node);
    return false;
}

size_t ges_named_list(ges_queue *queue, const ges_registrant *holder, void ***list) {
    if (queue->names == NULL) {
        *list = NULL;
        return 0;
    }
    void **end = *list = queue->timers.timers + queue->timers.count;
    ges_tree_query query = {.low = {(uintptr_t)holder, 0},
                            .high = {holder != NULL ? (uintptr_t)holder : UINT64_MAX, UINT64_MAX},
                            .visit = list_one,
                            .user = (void *)&end};
    (void)ges_tree_search(queue->names, &query);
    return (size_t)(end - *list);
}
