// The life of an instance or a subscription, from attaching to retiring, and its tag filters.
#include "host/host.h"

/// What a registrant and each of its handlers count against the byte limit, on every platform.
enum {
    REGISTRANT_BYTES = 176,
    RECIPIENT_BYTES = 240
};

static size_t size_of_record(bool is_instance) {
    return is_instance ? sizeof(ges_instance) : sizeof(ges_subscription);
}

void *ges_registrant_new(ges_host *host, bool is_instance, int32_t priority, size_t recipient_count) {
    ges_registrant *registrant = ges_allocate_array(&host->allocator, 1, size_of_record(is_instance));
    ges_recipient *recipients =
        registrant != NULL ? ges_allocate_array(&host->allocator, recipient_count, sizeof *recipients) : NULL;
    if (recipients == NULL) {
        ges_deallocate(&host->allocator, registrant, size_of_record(is_instance));
        return NULL;
    }
    *registrant = (ges_registrant){.host = host,
                                   .previous = host->last_registrant,
                                   .allocator = host->allocator,
                                   .order = ++host->registrations,
                                   .priority = priority,
                                   .is_instance = is_instance,
                                   .captures = 1,
                                   .holds = 1,
                                   .recipients = recipients,
                                   .recipient_count = recipient_count};
    for (size_t index = 0; index < recipient_count; index++) {
        recipients[index].registrant = registrant;
    }
    *(host->last_registrant != NULL ? &host->last_registrant->next : &host->first_registrant) = registrant;
    host->last_registrant = registrant;
    ges_registrant_charge(registrant, REGISTRANT_BYTES + (int64_t)recipient_count * RECIPIENT_BYTES);
    return registrant;
}

void ges_registrant_charge(ges_registrant *registrant, int64_t bytes) {
    registrant->bytes += bytes;
    registrant->host->heap->room -= bytes;
}

bool ges_registrant_prepare(ges_registrant *registrant) {
    ges_heap *heap = registrant->host->heap;
    ges_recipient *recipients = registrant->recipients;
    for (size_t index = 0; index < registrant->recipient_count; index++) {
        ges_recipient *each = &recipients[index];
        if (each->topic != NULL && ges_span_new(heap, &each->unused_spans, each, 0, GES_STILL_ATTACHED) == NULL) {
            while (index-- != 0) {
                ges_spans_free(heap, &recipients[index].unused_spans);
            }
            (void)ges_heap_status(heap, NULL);
            return false;
        }
    }
    return true;
}

void ges_registrant_attach(ges_registrant *registrant) {
    registrant->attached = true;
    registrant->captures++;
    for (size_t index = 0; index < registrant->recipient_count; index++) {
        ges_recipient_attach(registrant->host, &registrant->recipients[index]);
    }
}

bool ges_registrant_detach(ges_registrant *registrant) {
    if (!registrant->attached) {
        return false;
    }
    registrant->attached = false;
    for (size_t index = 0; index < registrant->recipient_count; index++) {
        ges_recipient_detach(registrant->host, &registrant->recipients[index]);
    }
    ges_registrant_uncapture(registrant);
    return true;
}

bool ges_registrant_withdraw(ges_registrant *registrant) {
    ges_host *host = registrant != NULL ? registrant->host : NULL;
    if (host == NULL || host->activity == GES_ACTIVITY_SEALED || !ges_registrant_detach(registrant)) {
        return false;
    }
    ges_host_release_names(host, registrant);
    ges_host_tidy(host);
    return true;
}

void ges_registrant_uncapture(ges_registrant *registrant) {
    if (--registrant->captures == 0) {
        registrant->next_retiring = registrant->host->retiring;
        registrant->host->retiring = registrant;
    }
}

void ges_registrant_release(ges_registrant *registrant) {
    if (registrant == NULL || --registrant->holds != 0) {
        return;
    }
    ges_host *host = registrant->host;
    if (host != NULL) {
        *(registrant->previous != NULL ? &registrant->previous->next : &host->first_registrant) = registrant->next;
        *(registrant->next != NULL ? &registrant->next->previous : &host->last_registrant) = registrant->previous;
    }
    while (registrant->timers != NULL) {
        (void)ges_link_pop(&registrant->timers);
    }
    if (registrant->is_instance) {
        ges_instance *instance = (ges_instance *)registrant;
        ges_outcome_clear(&instance->start);
        ges_program_release(instance->program);
    }
    ges_allocator allocator = registrant->allocator;
    ges_deallocate(&allocator, registrant, size_of_record(registrant->is_instance));
}

static void retire_subscription(ges_heap *heap, const ges_subscription *subscription) {
    ges_release(heap, subscription->signature);
    ges_release(heap, subscription->required_tags);
    ges_release(heap, subscription->excluded_tags);
    if (subscription->destroy != NULL) {
        GES_CALL_ENGINE(heap, subscription->destroy(subscription->user));
    }
}

static void retire(ges_host *host, ges_registrant *registrant) {
    for (size_t index = 0; index < registrant->recipient_count; index++) {
        ges_topic_leave(host, &registrant->recipients[index]);
    }
    ges_registrant_charge(registrant, -registrant->bytes);
    ges_deallocate(&host->allocator, registrant->recipients,
                   registrant->recipient_count * sizeof *registrant->recipients);
    registrant->recipients = NULL;
    registrant->recipient_count = 0;
    if (registrant->is_instance) {
        ges_module_free(((ges_instance *)registrant)->module);
        ((ges_instance *)registrant)->module = NULL;
        ges_release(host->heap, ((ges_instance *)registrant)->part);
        ((ges_instance *)registrant)->part = GES_NOTHING;
    } else {
        retire_subscription(host->heap, (ges_subscription *)registrant);
    }
    ges_registrant_release(registrant);
}

void ges_host_retire(ges_host *host) {
    while (host->retiring != NULL) {
        ges_registrant *registrant = host->retiring;
        host->retiring = registrant->next_retiring;
        retire(host, registrant);
    }
}

static const ges_list *filter_of(ges_value tags) {
    return !ges_is_nothing(tags) && ges_list_of(tags)->count != 0 ? ges_list_of(tags) : NULL;
}

void ges_recipient_filter(ges_recipient *recipient, ges_value required_tags, ges_value excluded_tags) {
    recipient->required_tags = filter_of(required_tags);
    recipient->excluded_tags = filter_of(excluded_tags);
    recipient->filter_size = (recipient->required_tags != NULL ? recipient->required_tags->count : 0) +
                             (recipient->excluded_tags != NULL ? recipient->excluded_tags->count : 0);
    for (uint32_t index = 0; index < ges_length_of(required_tags); index++) {
        ges_value entry = ges_list_of(required_tags)->items[index];
        // That is at least one for each alternative.
        recipient->filter_size += entry.header == GES_FORM_TEXT ? ges_string_of(entry)->length / 2 : 0;
    }
}
