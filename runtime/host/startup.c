// Initialization: of the first programs together, and of later ones in their turn. What an initialization sends is
// staged. It has its place in the queue at once, but is discarded on failure and reaches the sink only on success.
#include "host/host.h"

bool ges_instance_initialization(ges_instance *instance, ges_delivery *delivery) {
    const ges_registrant *registrant = &instance->registrant;
    ges_heap *heap = registrant->host->heap;
    const ges_recipient *any = NULL;
    *delivery =
        (ges_delivery){.owner = registrant->order, .flags = GES_DELIVERY_INITIALIZATION | GES_DELIVERY_FROM_ENGINE};
    for (size_t index = 0; index < registrant->recipient_count; index++) {
        any = registrant->recipients[index].topic == NULL ? &registrant->recipients[index] : any;
    }
    if (any == NULL) {
        return true;
    }
    ges_route *route = ges_route_new(heap, NULL, 0);
    if (route == NULL) {
        return false;
    }
    delivery->message = ges_message_new(heap, any->script->signature);
    if (delivery->message == NULL) {
        ges_route_release(heap, route);
        return false;
    }
    route->initialized = instance;
    instance->registrant.captures++;
    delivery->route = route;
    return true;
}

void ges_host_begin_initialization(ges_host *host) {
    host->dispatch.initializing = host->dispatch.delivery.route->initialized;
    if (host->stage == 0) {
        host->stages += host->stages == UINT32_MAX ? 2 : 1;
        host->stage = host->stages;
    }
}

void ges_host_commit_stage(ges_host *host) {
    ges_queue *queue = &host->queue;
    host->stage = 0;
    for (size_t index = 0; index < queue->publication_count; index++) {
        const ges_delivery *staged = &queue->publications[index];
        (void)ges_host_release_publication(host, staged->message, (staged->flags & GES_DELIVERY_TAKEN) != 0,
                                           staged->id);
    }
    ges_queue_drop_publications(queue, host->heap);
}

static void add_counters(ges_counters *total, const ges_counters *after, const ges_counters *before) {
    total->executed += after->executed - before->executed;
    total->processed += after->processed - before->processed;
    total->emitted += after->emitted - before->emitted;
    total->published += after->published - before->published;
}

/// ges_host_deliver, with the work also counted for the instance.
static bool initialize(ges_host *host) {
    ges_outcome *start = &host->dispatch.initializing->start;
    ges_counters before = host->run.counters;
    bool ended = ges_host_deliver(host);
    add_counters(&start->counters, &host->run.counters, &before);
    start->counters.processed = ended;
    return ended;
}

bool ges_host_initialize_late(ges_host *host) {
    ges_instance *instance = host->dispatch.initializing;
    if (!initialize(host)) {
        return false;
    }
    if (instance->start.state == GES_RUN_PENDING) {
        instance->start.state = GES_RUN_COMPLETED;
        ges_host_commit_stage(host);
    } else {
        ges_host_cancel(host, instance, GES_PARTING_FAILED, NULL);
    }
    ges_host_end_dispatch(host);
    return true;
}

bool ges_host_initialize_now(ges_host *host, const ges_delivery *delivery) {
    // The last pump's result is still on loan, and its message may be waiting between two handlers.
    ges_outcome run = host->run;
    ges_dispatch dispatch = host->dispatch;
    ges_value earlier_state = ges_retain(host->state);
    host->run = (ges_outcome){0};
    host->dispatch = (ges_dispatch){.delivery = *delivery};
    ges_host_begin_initialization(host);
    ges_outcome *start = &host->dispatch.initializing->start;
    host->budget = GES_UNLIMITED;
    do {
        host->stop = false;
    } while (!initialize(host));
    if (start->state == GES_RUN_PENDING) {
        ges_outcome_take_notes(start, &host->allocator, &host->run);
        ges_release(host->heap, earlier_state);
    } else {
        ges_host_set_state(host, earlier_state);
    }
    ges_host_end_dispatch(host);
    ges_outcome_clear(&host->run);
    host->run = run;
    host->dispatch = dispatch;
    return start->state == GES_RUN_PENDING;
}

/// Runs the queued initializations, which come before all that they send. Gives the first failure, or NULL.
static const ges_outcome *initialize_group(ges_host *host) {
    ges_queue *queue = &host->queue;
    ges_queue_unpark(queue, host->heap);
    while (queue->count != 0 && (ges_queue_at(queue, 0)->flags & GES_DELIVERY_INITIALIZATION) != 0) {
        ges_delivery delivery = *ges_queue_take(queue, host->heap);
        const ges_outcome *start = &delivery.route->initialized->start;
        bool succeeded = ges_host_initialize_now(host, &delivery);
        add_counters(&host->start.counters, &start->counters, &(ges_counters){0, 0, 0, 0});
        if (!succeeded) {
            return start;
        }
        ges_outcome_take_notes(&host->start, &host->allocator, start);
    }
    return NULL;
}

static void start_group(ges_host *host) {
    host->activity = GES_ACTIVITY_HOST;
    const ges_outcome *failure = initialize_group(host);
    for (ges_registrant *registrant = host->first_registrant; registrant != NULL; registrant = registrant->next) {
        ges_outcome *start = registrant->is_instance ? &((ges_instance *)registrant)->start : NULL;
        if (start != NULL && failure != NULL) {
            ges_outcome_share(start, &host->allocator, failure);
            (void)ges_registrant_detach(registrant);
        } else if (start != NULL && start->state == GES_RUN_PENDING) {
            start->state = GES_RUN_COMPLETED;
        }
    }
    if (failure != NULL) {
        ges_outcome_share(&host->start, &host->allocator, failure);
        host->activity = GES_ACTIVITY_SEALED;
        ges_host_discard_all(host);
    } else {
        host->start.state = GES_RUN_COMPLETED;
        host->ready = true;
        ges_host_commit_stage(host);
        ges_outcome_take_notes(&host->start, &host->allocator, &host->run);
    }
    host->activity = GES_ACTIVITY_NONE;
    ges_host_tidy(host);
}

ges_status ges_host_start(ges_host *host, ges_run_result *result) {
    if (host == NULL || !GES_IS_ABSENT_OR_WHOLE(result)) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity != GES_ACTIVITY_NONE) {
        ges_outcome_give(&(ges_outcome){0}, result);
        return GES_ERROR_STATE;
    }
    if (host->start.state == GES_RUN_PENDING) {
        GES_COMPUTE(host->heap, start_group(host));
    }
    ges_outcome_give(&host->start, result);
    return host->ready ? GES_OK : host->start.out_of_memory ? GES_ERROR_MEMORY : GES_ERROR_START;
}
