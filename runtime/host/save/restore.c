// Restoring: the whole state is read and checked beside the host's own, and then takes its place, which cannot fail.
#include "base/hash.h"
#include "base/names.h"
#include "base/output.h"
#include "host/save/reader.h"

enum {
    /// Checking a save may take this much work for each byte, and a fixed amount more. See ges_heap.
    WORK_FOR_EACH_BYTE = 64,
    SPARE_WORK = 1 << 28,
    /// What marks staged deliveries, as the queue that had other marks is gone.
    RESTORED_STAGE = 1
};

typedef struct restoration {
    ges_save_reader reader;
    int64_t now;
    int64_t idle_span;
    ges_random_state random;
    ges_counters start_counters;
    ges_saved_registrant *registrants;
    size_t registrant_count;
    ges_route **routes; ///< Owned, by their number.
    size_t route_count;
    size_t route_capacity;
    ges_dispatch dispatch;
    ges_queue queue;
} restoration;

static bool failed(const restoration *self) {
    return ges_failed(self->reader.heap);
}

static void check_frame(ges_save_reader *reader, size_t size) {
    const uint8_t *bytes = reader->bytes;
    size_t magic_size = size < GES_SAVE_VERSION_OFFSET ? size : GES_SAVE_VERSION_OFFSET;
    bool has_header = size >= GES_SAVE_HEADER_BYTES + GES_SAVE_CHECKSUM_BYTES;
    if (size == 0 || memcmp(bytes, GES_SAVE_MAGIC, magic_size) != 0) {
        ges_refuse_save(reader, GES_CODE_SAVE_NOT_A_SAVE, "This is not a save%s.", size == 0 ? ": it is empty" : "");
    } else if (has_header && ges_get_little(bytes + GES_SAVE_VERSION_OFFSET, 4) != GES_SAVE_VERSION) {
        ges_refuse_save(reader, GES_CODE_SAVE_UNSUPPORTED_VERSION, "The save's format is unknown to release %s.",
                        GES_VERSION);
    } else if (!has_header || ges_get_little(bytes + GES_SAVE_SIZE_OFFSET, 8) > size) {
        ges_refuse_save(reader, GES_CODE_SAVE_TRUNCATED, "The save is %s.", "cut short");
    } else if (ges_expect(reader, ges_get_little(bytes + GES_SAVE_SIZE_OFFSET, 8) == size, "its size")) {
        size_t end = size - GES_SAVE_CHECKSUM_BYTES;
        (void)ges_expect(reader, ges_get_little(bytes + end, 8) == ges_hash_bytes(bytes, end), "its checksum");
        reader->offset = GES_SAVE_HEADER_BYTES;
        reader->end = end;
    }
}

static void load_clock(restoration *self) {
    ges_save_reader *reader = &self->reader;
    bool was_manual = ges_load_count(reader, 1) != 0;
    int64_t time = (int64_t)ges_load_count(reader, INT64_MAX);
    self->now = was_manual && reader->host->manual_clock ? time : self->now;
    self->idle_span = (int64_t)ges_load_count(reader, INT64_MAX);
}

static void load_random(restoration *self) {
    ges_save_reader *reader = &self->reader;
    const ges_random *random = &reader->host->random;
    uint64_t any = 0;
    for (size_t index = 0; index < GES_COUNT_OF(self->random.generator.state); index++) {
        self->random.generator.state[index] = ges_load_fixed(reader, 8);
        any |= self->random.generator.state[index];
    }
    (void)ges_expect(reader, any != 0, "the random stream");
    uint64_t left = ges_load_count(reader, UINT64_MAX);
    uint64_t digest = ges_load_fixed(reader, 8);
    if (left > random->sequence_count || digest != ges_sequence_digest(random, (size_t)left)) {
        ges_refuse_save(reader, GES_CODE_SAVE_MISMATCH, "The host's %s is not the save's.", "random sequence");
    }
    self->random.sequence_position = random->sequence_count - left;
}

static void load_counters(ges_save_reader *reader, ges_counters *counters) {
    counters->executed = ges_load_count(reader, UINT64_MAX);
    counters->processed = ges_load_count(reader, UINT64_MAX);
    counters->emitted = ges_load_count(reader, UINT64_MAX);
    counters->published = ges_load_count(reader, UINT64_MAX);
}

static void load_failure(ges_save_reader *reader, ges_outcome *start, bool is_limit) {
    const ges_allocator *allocator = &reader->host->allocator;
    const char *code = ges_load_string(reader);
    ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_RUNTIME, code, ges_load_string(reader));
    draft.symbol = ges_load_string(reader);
    draft.program_name = ges_load_string(reader);
    draft.handler_name = ges_load_string(reader);
    ges_limit_event event = {sizeof event, NULL, (int64_t)ges_load_fixed(reader, 8), &draft};
    bool is_whole = code != NULL && draft.message != NULL && (!is_limit || draft.symbol != NULL);
    if (!ges_expect(reader, is_whole, "an instance's failure")) {
        return;
    }
    start->error = ges_diagnostic_copy(allocator, &draft);
    if (is_limit) {
        draft.code = GES_CODE_RUNTIME_LIMIT_REACHED;
        event.diagnostic = ges_diagnostic_copy(allocator, &draft);
        event.name = event.diagnostic != NULL ? event.diagnostic->symbol : NULL;
        start->limit = event;
    }
    if (start->error == NULL || event.diagnostic == NULL) {
        ges_fail_memory(reader->heap);
    }
}

static void load_start(ges_save_reader *reader, ges_saved_registrant *saved) {
    ges_run_state state = (ges_run_state)ges_load_count(reader, GES_RUN_PENDING);
    bool has_failed = state == GES_RUN_ERROR || state == GES_RUN_LIMIT_REACHED;
    bool is_retired = saved->standing == GES_STANDING_RETIRED;
    (void)ges_expect(reader, state == GES_RUN_COMPLETED || (is_retired ? has_failed : state == GES_RUN_PENDING),
                     "an instance's state");
    saved->start.state = state;
    load_counters(reader, &saved->start.counters);
    if (has_failed) {
        load_failure(reader, &saved->start, state == GES_RUN_LIMIT_REACHED);
    }
}

static void load_registrants(restoration *self) {
    enum {
        LEAST_BYTES = 16
    };
    ges_save_reader *reader = &self->reader;
    size_t count = (size_t)ges_load_count(reader, (reader->end - reader->offset) / LEAST_BYTES);
    self->registrants = ges_allocate_array(&reader->host->allocator, count, sizeof *self->registrants);
    if (self->registrants == NULL) {
        ges_fail_memory(reader->heap);
        return;
    }
    self->registrant_count = count;
    for (ges_saved_registrant *saved = self->registrants; saved != self->registrants + count; saved++) {
        saved->is_instance = ges_load_count(reader, 1) != 0;
        saved->standing = (ges_standing)ges_load_count(reader, GES_STANDING_ATTACHED);
        saved->priority = (int32_t)(uint32_t)ges_load_fixed(reader, 4);
        saved->name = ges_load_string(reader);
        saved->digest = ges_load_bytes(reader, ges_digest_size(saved->is_instance));
        (void)ges_expect(reader, saved->name != NULL, "a program or handler");
        if (saved->is_instance) {
            load_start(reader, saved);
        }
    }
    if (!failed(self)) {
        ges_match_registrants(reader, self->registrants, count);
    }
}

/// A registrant that is alive in the save, or NULL.
static ges_saved_registrant *load_living(restoration *self) {
    uint64_t position = ges_load_count(&self->reader, UINT64_MAX);
    bool is_living = position < self->registrant_count && self->registrants[position].standing != GES_STANDING_RETIRED;
    return ges_expect(&self->reader, is_living, "a recipient") ? &self->registrants[position] : NULL;
}

static void load_recipient(restoration *self, ges_route *route) {
    const ges_saved_registrant *saved = load_living(self);
    uint64_t index = ges_load_count(&self->reader, UINT64_MAX);
    if (saved == NULL || !ges_expect(&self->reader, index < saved->ours->recipient_count, "a recipient")) {
        return;
    }
    const ges_recipient *recipient = &saved->ours->recipients[index];
    const ges_recipient *before = route->count != 0 ? route->recipients[route->count - 1] : NULL;
    bool follows = before == NULL || (before->topic == recipient->topic && ges_recipient_precedes(before, recipient));
    if (ges_expect(&self->reader, recipient->topic != NULL && follows, "a recipient")) {
        ges_route_put(route, recipient);
    }
}

/// Borrowed, and the empty one after a failure.
static ges_route *load_route(restoration *self) {
    ges_save_reader *reader = &self->reader;
    ges_host *host = reader->host;
    uint64_t number = ges_load_count(reader, GES_SAVED_ROUTE_NEW + (uint64_t)self->route_count);
    if (number != GES_SAVED_ROUTE_NEW) {
        return number == GES_SAVED_ROUTE_EMPTY ? host->router.nobody : self->routes[number - GES_SAVED_ROUTE_FIRST];
    }
    size_t count = ges_load_length(reader);
    ges_route *route = GES_RESERVE(&host->allocator, self->routes, self->route_capacity, self->route_count + 1)
                           ? ges_route_new(reader->heap, count)
                           : NULL;
    if (route == NULL) {
        ges_fail_memory(reader->heap);
        return host->router.nobody;
    }
    self->routes[self->route_count++] = route;
    while (route->count < count && !failed(self)) {
        load_recipient(self, route);
    }
    return route;
}

/// Whether a route's handlers can take a message. A script's handler relies on the number of arguments.
static bool fits(ges_heap *heap, const ges_route *route, bool by_name, const ges_signature *signature) {
    if (route->count == 0) {
        return true;
    }
    ges_text key = ges_topic_key(route->recipients[0]->topic);
    return route->recipients[0]->by_name == by_name && ges_charge_bytes(heap, key.length) &&
           (ges_text_equal(key, ges_text_of(by_name ? signature->name : signature->id)) ||
            (by_name && ges_text_is(key, GES_UNDELIVERABLE)));
}

static bool load_initialization(restoration *self, ges_delivery *delivery) {
    ges_saved_registrant *saved = load_living(self);
    if (saved == NULL || !ges_expect(&self->reader, saved->start.state == GES_RUN_PENDING && !saved->has_initialization,
                                     "an initialization")) {
        return false;
    }
    saved->has_initialization = true;
    return ges_instance_initialization((ges_instance *)saved->ours, delivery) &&
           ges_expect(&self->reader, delivery->message != NULL, "an initialization");
}

/// Reads an owned delivery with no flags but those allowed. False, with nothing owned, after a failure.
static bool load_delivery(restoration *self, uint32_t allowed, ges_delivery *delivery) {
    ges_save_reader *reader = &self->reader;
    uint32_t flags = (uint32_t)ges_load_fixed(reader, 1);
    allowed |= self->dispatch.initializing != NULL ? GES_SAVED_STAGED : 0;
    if (!ges_expect(reader, (flags & ~allowed) == 0, "a delivery's flags")) {
        return false;
    }
    if ((flags & GES_DELIVERY_INITIALIZATION) != 0) {
        return load_initialization(self, delivery);
    }
    ges_route *exact = load_route(self);
    ges_route *named = load_route(self);
    ges_message *message = ges_load_message(reader);
    if (message == NULL || !ges_expect(reader,
                                       fits(reader->heap, exact, false, ges_signature_of(message)) &&
                                           fits(reader->heap, named, true, ges_signature_of(message)),
                                       "a message's route")) {
        return false;
    }
    ges_delivery_capture(delivery, message, exact, named, flags & ~(uint32_t)GES_SAVED_STAGED,
                         (flags & GES_SAVED_STAGED) != 0 ? RESTORED_STAGE : 0);
    return true;
}

static void load_dispatch(restoration *self) {
    ges_dispatch *dispatch = &self->dispatch;
    ges_delivery delivery;
    if (ges_load_count(&self->reader, 1) == 0 ||
        !load_delivery(self, GES_DELIVERY_FROM_ENGINE | GES_DELIVERY_INITIALIZATION, &delivery)) {
        return;
    }
    dispatch->delivery = delivery;
    dispatch->initializing = (delivery.flags & GES_DELIVERY_INITIALIZATION) != 0 ? ges_initialized_by(&delivery) : NULL;
    dispatch->next[0] = (uint32_t)ges_load_count(&self->reader, delivery.routes[0]->count);
    dispatch->next[1] = (uint32_t)ges_load_count(&self->reader, delivery.routes[1]->count);
}

/// Version 1 published a delayed message in its turn in the queue. The last entry is such a one: it keeps its place
/// for its recipients, and a timer that is due takes it to the sink.
static void split_publication(restoration *self) {
    ges_queue *queue = &self->queue;
    ges_heap *heap = self->reader.heap;
    if (ges_queue_reserve_timer(queue, heap)) {
        ges_delivery *queued = ges_queue_at(queue, queue->count - 1);
        ges_route *nobody = self->reader.host->router.nobody;
        queued->flags &= ~(uint32_t)GES_DELIVERY_PUBLISH;
        ges_delivery_capture(ges_queue_schedule(queue, heap, self->now), queued->message, nobody, nobody,
                             GES_DELIVERY_PUBLISH | (ges_delivery_is_wanted(queued) ? GES_DELIVERY_TAKEN : 0),
                             queued->stage);
    }
}

static void load_queue(restoration *self) {
    ges_save_reader *reader = &self->reader;
    ges_heap *heap = reader->heap;
    ges_queue *queue = &self->queue;
    ges_delivery delivery;
    uint32_t allowed = GES_DELIVERY_FROM_ENGINE | GES_DELIVERY_INITIALIZATION | GES_DELIVERY_PUBLISH;
    for (size_t left = ges_load_length(reader); left != 0 && !failed(self); left--) {
        if (ges_queue_reserve(queue, heap) && load_delivery(self, allowed, &delivery)) {
            *ges_queue_append(queue, heap) = delivery;
            if ((delivery.flags & GES_DELIVERY_PUBLISH) != 0) {
                split_publication(self);
            }
        }
    }
    for (size_t left = ges_load_length(reader); left != 0 && !failed(self); left--) {
        int64_t delay = (int64_t)ges_load_count(reader, INT64_MAX);
        if (ges_queue_reserve_timer(queue, heap) &&
            load_delivery(self, GES_DELIVERY_PUBLISH | GES_DELIVERY_TAKEN, &delivery)) {
            *ges_queue_schedule(queue, heap, delay < INT64_MAX - self->now ? self->now + delay : INT64_MAX) = delivery;
        }
    }
    for (size_t left = ges_load_length(reader); left != 0 && !failed(self); left--) {
        if (ges_expect(reader, self->dispatch.initializing != NULL, "a staged publication") &&
            ges_queue_reserve_publication(queue, heap) && load_delivery(self, GES_DELIVERY_TAKEN, &delivery)) {
            ges_queue_stage_publication(queue, heap, &delivery);
            (void)ges_expect(reader, delivery.routes[0]->count == 0 && delivery.routes[1]->count == 0,
                             "a staged publication");
        }
    }
}

static void load_state(restoration *self) {
    ges_save_reader *reader = &self->reader;
    load_clock(self);
    load_random(self);
    load_counters(reader, &self->start_counters);
    load_registrants(self);
    load_dispatch(self);
    load_queue(self);
    for (size_t index = 0; index < self->registrant_count; index++) {
        const ges_saved_registrant *saved = &self->registrants[index];
        (void)ges_expect(reader, saved->start.state != GES_RUN_PENDING || saved->has_initialization,
                         "an instance's state");
    }
    (void)ges_expect(reader, reader->offset == reader->end, "its size");
}

static void commit_registrants(restoration *self, const ges_host *host) {
    // Whatever the save does not list has just lost its pending messages.
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        if (each->is_instance) {
            ges_outcome_cancel(&((ges_instance *)each)->start);
        }
    }
    for (size_t index = 0; index < self->registrant_count; index++) {
        ges_saved_registrant *saved = &self->registrants[index];
        if (saved->ours == NULL) {
            continue;
        }
        if (saved->standing != GES_STANDING_ATTACHED) {
            (void)ges_registrant_detach(saved->ours);
        } else if (!saved->ours->attached) {
            ges_registrant_attach(saved->ours);
        }
        if (saved->is_instance) {
            GES_SWAP(ges_outcome, saved->start, ((ges_instance *)saved->ours)->start);
        }
    }
}

/// Leaves the host's old state in `self`, to be released with the rest.
static void commit(restoration *self, ges_host *host) {
    commit_registrants(self, host);
    GES_SWAP(ges_queue, self->queue, host->queue);
    GES_SWAP(ges_dispatch, self->dispatch, host->dispatch);
    host->stages = RESTORED_STAGE;
    host->stage = host->dispatch.initializing != NULL ? RESTORED_STAGE : 0;
    host->manual_time = host->manual_clock ? self->now : 0;
    host->idle_since = ges_host_has_work(host) ? GES_NOT_IDLE : self->now - self->idle_span;
    host->random.state = self->random;
    host->start = (ges_outcome){.state = GES_RUN_COMPLETED, .counters = self->start_counters};
    host->ready = true;
}

static void release(restoration *self, ges_host *host) {
    if (self->dispatch.delivery.message != NULL) {
        ges_delivery_release(host->heap, &self->dispatch.delivery);
    }
    ges_queue_close(&self->queue, host->heap);
    for (size_t index = 0; index < self->route_count; index++) {
        ges_route_release(host->heap, self->routes[index]);
    }
    for (size_t index = 0; index < self->registrant_count; index++) {
        ges_outcome_clear(&self->registrants[index].start);
        ges_registrant_release(self->registrants[index].ours);
    }
    ges_deallocate(&host->allocator, self->routes, self->route_capacity * sizeof *self->routes);
    ges_deallocate(&host->allocator, self->registrants, self->registrant_count * sizeof *self->registrants);
    ges_save_reader_close(&self->reader);
}

static ges_status status_of(ges_save_reader *reader, ges_diagnostic **error) {
    if (reader->heap->failure.kind == GES_FAILURE_LIMIT) {
        ges_heap_clear_failure(reader->heap);
        ges_refuse_save(reader, GES_CODE_SAVE_DAMAGED, "The save is damaged: %s.",
                        "its values are too costly to check");
    }
    ges_status status = ges_heap_status(reader->heap, error);
    return status == GES_ERROR_FAULT && reader->refused ? GES_ERROR_FORMAT : status;
}

ges_status ges_host_restore(ges_host *host, const void *bytes, size_t size, const ges_external_codec *codec,
                            ges_diagnostic **error) {
    if (error != NULL) {
        *error = NULL;
    }
    ges_status status = bytes != NULL || size == 0 ? ges_check_between_handlers(host, codec) : GES_ERROR_ARGUMENT;
    if (status != GES_OK || (codec != NULL && codec->decode == NULL)) {
        return status != GES_OK ? status : GES_ERROR_ARGUMENT;
    }
    if (ges_host_has_failed(host)) {
        return GES_ERROR_STATE;
    }
    host->activity = GES_ACTIVITY_SEALED;
    restoration self = {.reader = {.host = host, .heap = host->heap, .codec = codec, .bytes = bytes},
                        .now = ges_host_now(host)};
    check_frame(&self.reader, size);
    if (!failed(&self)) {
        ges_heap_meter(host->heap, false, GES_UNLIMITED, SPARE_WORK + (int64_t)size * WORK_FOR_EACH_BYTE);
        load_state(&self);
        ges_heap_meter(host->heap, false, GES_UNLIMITED, GES_UNLIMITED);
    }
    status = status_of(&self.reader, error);
    if (status == GES_OK) {
        commit(&self, host);
    }
    release(&self, host);
    host->activity = GES_ACTIVITY_NONE;
    ges_host_tidy(host);
    return status;
}
