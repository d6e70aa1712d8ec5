// Resetting: all that is pending goes, as does the state, and the attached programs wait for another start.
#include "host/host.h"

/// False after a latched failure.
static bool queue_initializations(ges_host *host, ges_queue *queue) {
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        ges_delivery initialization;
        if (!each->is_instance || !each->attached) {
            continue;
        }
        if (!ges_queue_reserve(queue, host->heap) ||
            !ges_instance_initialization((ges_instance *)each, &initialization)) {
            return false;
        }
        if (initialization.message != NULL) {
            initialization.id = ges_host_number_send(host);
            *ges_queue_append(queue, host->heap) = initialization;
        }
    }
    return true;
}

static void await_start(ges_outcome *start) {
    ges_outcome_clear(start);
    start->state = GES_RUN_PENDING;
}

/// Leaves the old queue in `queue`.
static void start_over(ges_host *host, ges_queue *queue) {
    ges_host_abandon_handler(host);
    ges_host_end_dispatch(host);
    ges_queue_swap(queue, &host->queue);
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        if (each->is_instance) {
            (each->attached ? await_start : ges_outcome_cancel)(&((ges_instance *)each)->start);
        }
    }
    await_start(&host->start);
    host->ready = false;
    host->stage = 0;
    host->idleness = GES_BUSY;
    host->refusal.name = NULL;
    ges_host_set_state(host, GES_NOTHING);
}

ges_status ges_host_reset(ges_host *host) {
    if (host == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity != GES_ACTIVITY_NONE) {
        return GES_ERROR_STATE;
    }
    host->activity = GES_ACTIVITY_SEALED;
    // The new queue is made beside the old, so that a lack of memory changes nothing.
    ges_queue queue = {0};
    uint64_t sends = host->sends;
    ges_status status = queue_initializations(host, &queue) ? GES_OK : ges_heap_status(host->heap, NULL);
    if (status == GES_OK) {
        start_over(host, &queue);
    } else {
        host->sends = sends;
    }
    ges_queue_close(&queue, host->heap);
    if (status == GES_OK && host->observer.host_reset != NULL) {
        GES_CALL_ENGINE(host->heap, host->observer.host_reset(host->observer.user));
    }
    host->activity = GES_ACTIVITY_NONE;
    ges_host_tidy(host);
    return status;
}
