// Restoring: the whole state is read and checked beside the host's own, and then takes its place, which cannot fail.
#include "base/hash.h"
#include "base/output.h"
#include "host/save/restoration.h"
#include "host/save/state.h"

enum {
    /// Checking a save may take this much work for each byte, and a fixed amount more. See ges_heap.
    WORK_FOR_EACH_BYTE = 64,
    SPARE_WORK = 1 << 28
};

static void check_frame(ges_restoration *self, size_t size) {
    ges_save_reader *reader = &self->reader;
    const uint8_t *bytes = reader->bytes;
    size_t magic_size = size < GES_SAVE_VERSION_OFFSET ? size : GES_SAVE_VERSION_OFFSET;
    bool has_header = size >= GES_SAVE_HEADER_BYTES + GES_SAVE_CHECKSUM_BYTES;
    self->version = has_header ? (uint32_t)ges_get_little(bytes + GES_SAVE_VERSION_OFFSET, 4) : GES_SAVE_VERSION;
    if (size == 0 || memcmp(bytes, GES_SAVE_MAGIC, magic_size) != 0) {
        ges_refuse_save(reader, GES_CODE_SAVE_NOT_A_SAVE, "This is not a save%s.", size == 0 ? ": it is empty" : "");
    } else if (self->version == 0 || self->version > GES_SAVE_VERSION) {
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

static void load_clock(ges_restoration *self) {
    ges_save_reader *reader = &self->reader;
    bool was_manual = ges_load_count(reader, 1) != 0;
    int64_t time = (int64_t)ges_load_count(reader, INT64_MAX);
    self->now = was_manual && reader->host->manual_clock ? time : self->now;
    self->idle_span = (int64_t)ges_load_count(reader, INT64_MAX);
}

static void load_random(ges_restoration *self) {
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

/// Early builds of format 2 also wrote the error of a start that succeeded. Nothing else here can begin as its code
/// does.
static void skip_stray_error(ges_save_reader *reader) {
    static const char PREFIX[] = "runtime.";
    if (reader->end - reader->offset >= sizeof PREFIX &&
        memcmp(reader->bytes + reader->offset + 1, PREFIX, sizeof PREFIX - 1) == 0) {
        ges_outcome stray = {0};
        load_failure(reader, &stray, false);
        ges_outcome_clear(&stray);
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
    } else {
        skip_stray_error(reader);
    }
}

static void load_registrant(ges_restoration *self, ges_saved_registrant *saved) {
    ges_save_reader *reader = &self->reader;
    saved->is_instance = ges_load_count(reader, 1) != 0;
    saved->standing = (ges_standing)ges_load_count(reader, GES_STANDING_ATTACHED);
    saved->priority = (int32_t)(uint32_t)ges_load_fixed(reader, 4);
    const char *name = ges_load_string(reader);
    const uint8_t *digest = ges_load_bytes(reader, ges_digest_size(saved->is_instance));
    if (ges_expect(reader, name != NULL, "a program or handler")) {
        ges_identify_module(&saved->identity, name);
        memcpy(saved->identity.digest, digest, ges_digest_size(saved->is_instance));
    }
    if (saved->is_instance) {
        saved->identity.source = self->version != 1 ? ges_load_fixed(reader, 8) : 0;
        load_start(reader, saved);
    }
}

/// Reads them, and all that the save tells of their handlers.
static void load_registrants(ges_restoration *self) {
    enum {
        LEAST_BYTES = 16
    };
    ges_save_reader *reader = &self->reader;
    size_t count = (size_t)ges_load_count(reader, (reader->end - reader->offset) / LEAST_BYTES);
    self->registrant_capacity = count;
    for (ges_registrant *each = reader->host->first_registrant; each != NULL; each = each->next) {
        each->position = SIZE_MAX;
        self->registrant_capacity++;
    }
    self->registrants = ges_load_array(reader, self->registrant_capacity, sizeof *self->registrants);
    self->saved_count = self->registrant_count = self->registrants != NULL ? count : 0;
    for (size_t index = 0; index < self->saved_count; index++) {
        load_registrant(self, &self->registrants[index]);
    }
    for (size_t index = 0; index < self->saved_count && self->version != 1; index++) {
        if (self->registrants[index].standing != GES_STANDING_RETIRED) {
            ges_load_handlers(self, &self->registrants[index]);
        }
    }
    if (self->version == 1) {
        ges_survey_listed_messages(self);
    }
}

/// Lists an attached registrant that the save does not know. A program initializes before any queued message is
/// delivered, since an orphan may be sent on to it.
static void add_newcomer(ges_restoration *self, ges_registrant *ours) {
    ges_heap *heap = self->reader.heap;
    ges_saved_registrant *added = &self->registrants[self->registrant_count++];
    *added = (ges_saved_registrant){.is_instance = ours->is_instance, .standing = GES_STANDING_ATTACHED, .ours = ours};
    ours->holds++;
    ges_delivery initialization;
    if (ours->is_instance && ges_queue_reserve(&self->queue, heap) &&
        ges_instance_initialization((ges_instance *)ours, &initialization) && initialization.message != NULL) {
        added->start.state = GES_RUN_PENDING;
        added->has_initialization = true;
        initialization.id = self->reader.host->is_watched ? ++self->sends : 0;
        *ges_queue_append(&self->queue, heap) = initialization;
    }
}

static void match(ges_restoration *self) {
    ges_save_reader *reader = &self->reader;
    self->is_exact = ges_match_registrants(reader, self->registrants, self->saved_count, self->version != 1);
    for (size_t index = 0; index < self->saved_count && !ges_failed(self->reader.heap); index++) {
        ges_saved_registrant *saved = &self->registrants[index];
        if (saved->ours != NULL) {
            saved->ours->position = index;
        }
        if (ges_lives_on(saved) && self->version != 1) {
            ges_inherit_saved_spans(self, saved);
        }
    }
    ges_check_lists(self);
    for (ges_registrant *each = reader->host->first_registrant; each != NULL && !ges_failed(self->reader.heap);
         each = each->next) {
        if (each->attached && each->position == SIZE_MAX) {
            add_newcomer(self, each);
        }
    }
}

static void load_state(ges_restoration *self) {
    ges_save_reader *reader = &self->reader;
    load_clock(self);
    load_random(self);
    load_counters(reader, &self->start_counters);
    load_registrants(self);
    self->sends = self->version != 1 ? ges_load_count(reader, GES_UNLIMITED) : 0;
    if (!ges_failed(self->reader.heap)) {
        match(self);
    }
    ges_load_pending(self);
    self->state = self->version > 1 ? ges_load_state_map(reader) : GES_NOTHING;
    for (size_t index = 0; index < self->registrant_count; index++) {
        const ges_saved_registrant *saved = &self->registrants[index];
        (void)ges_expect(reader, saved->start.state != GES_RUN_PENDING || saved->has_initialization,
                         "an instance's state");
    }
    (void)ges_expect(reader, reader->offset == reader->end, "its size");
}

/// Gives a registrant that is in no route the standing and the spans that were read for it.
static void commit_spans(ges_host *host, const ges_saved_registrant *saved) {
    ges_registrant *ours = saved->ours;
    ours->attached = saved->standing == GES_STANDING_ATTACHED;
    ours->captures += ours->attached;
    for (size_t index = 0; index < ours->recipient_count; index++) {
        ges_recipient *recipient = &ours->recipients[index];
        ges_link *earliest_first = NULL;
        recipient->restart = saved->restarts != NULL ? saved->restarts[index] : 0;
        ges_link_move_all(&recipient->unused_spans, &earliest_first);
        while (earliest_first != NULL) {
            ges_span_enter(host, ges_span_at(ges_link_pop(&earliest_first)));
        }
    }
}

static void commit_registrants(ges_restoration *self, ges_host *host) {
    host->router.epoch = self->last_epoch;
    host->router.stamp += GES_STAMP_STEP;
    // Those that the save needs are captured meanwhile, or losing their old spans would retire them.
    for (size_t index = 0; index < self->registrant_count; index++) {
        if (ges_lives_on(&self->registrants[index])) {
            self->registrants[index].ours->captures++;
        }
    }
    // Whatever the save does not list has just lost its pending messages.
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        (void)ges_registrant_detach(each);
        for (size_t index = 0; index < each->recipient_count; index++) {
            (void)ges_recipient_erase(host, &each->recipients[index]);
        }
        if (each->is_instance) {
            ges_outcome_cancel(&((ges_instance *)each)->start);
        }
    }
    for (size_t index = 0; index < self->registrant_count; index++) {
        ges_saved_registrant *saved = &self->registrants[index];
        if (ges_lives_on(saved)) {
            commit_spans(host, saved);
            ges_registrant_uncapture(saved->ours);
        }
        if (saved->is_instance && saved->ours != NULL) {
            GES_SWAP(ges_outcome, saved->start, ((ges_instance *)saved->ours)->start);
        }
    }
}

/// Leaves the host's old state in `self`, to be released with the rest.
static void commit(ges_restoration *self, ges_host *host) {
    GES_ASSERT(!ges_failed(self->reader.heap) && host->activity == GES_ACTIVITY_SEALED);
    commit_registrants(self, host);
    ges_queue_swap(&self->queue, &host->queue);
    GES_SWAP(ges_dispatch, self->dispatch, host->dispatch);
    if (host->dispatch.delivery.message != NULL) {
        ges_dispatch_seek(&host->dispatch, self->resumption);
    }
    GES_SWAP(ges_value, self->state, host->state);
    host->sends = self->sends;
    host->stages = GES_RESTORED_STAGE;
    host->stage = host->dispatch.initializing != NULL ? GES_RESTORED_STAGE : 0;
    host->manual_time = host->manual_clock ? self->now : 0;
    ges_host_resume_idling(host, self->now - self->idle_span);
    host->random.state = self->random;
    ges_outcome_clear(&host->start);
    host->start.counters = self->start_counters;
    host->ready = true;
    host->was_exact = self->is_exact;
    if (!self->is_exact) {
        ges_host_find_orphans(host);
    }
}

static void release_registrant(ges_host *host, ges_saved_registrant *saved) {
    size_t count = saved->ours != NULL ? saved->ours->recipient_count : 0;
    for (size_t index = 0; index < count; index++) {
        ges_spans_free(host->heap, &saved->ours->recipients[index].unused_spans);
    }
    ges_deallocate(&host->allocator, saved->restarts, count * sizeof *saved->restarts);
    ges_deallocate(&host->allocator, saved->handlers, saved->handler_capacity * sizeof *saved->handlers);
    ges_deallocate(&host->allocator, saved->by_id, saved->handler_count * sizeof *saved->by_id);
    ges_outcome_clear(&saved->start);
    ges_registrant_release(saved->ours);
}

static void release(ges_restoration *self, ges_host *host) {
    if (self->dispatch.delivery.message != NULL) {
        ges_delivery_release(host->heap, &self->dispatch.delivery);
    }
    ges_queue_close(&self->queue, host->heap);
    ges_release(host->heap, self->state);
    for (size_t index = 0; index < self->cascade_count; index++) {
        ges_cascade_release(host->heap, self->cascades[index]);
    }
    ges_deallocate(&host->allocator, self->cascades, self->cascade_capacity * sizeof(ges_cascade *));
    ges_lists_close(self);
    for (size_t index = 0; index < self->registrant_count; index++) {
        release_registrant(host, &self->registrants[index]);
    }
    ges_deallocate(&host->allocator, self->registrants, self->registrant_capacity * sizeof *self->registrants);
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
    GES_CLEAR(error);
    ges_status status = bytes != NULL || size == 0 ? ges_check_between_handlers(host, codec) : GES_ERROR_ARGUMENT;
    if (status != GES_OK || (codec != NULL && codec->decode == NULL)) {
        return status != GES_OK ? status : GES_ERROR_ARGUMENT;
    }
    if (ges_host_has_failed(host)) {
        return GES_ERROR_STATE;
    }
    host->activity = GES_ACTIVITY_SEALED;
    ges_restoration self = {.reader = {.host = host, .heap = host->heap, .codec = codec, .bytes = bytes},
                            .now = ges_host_now(host),
                            .last_epoch = host->router.epoch + 2,
                            .resumption = GES_LAST_RANK};
    check_frame(&self, size);
    if (!ges_failed(host->heap)) {
        ges_heap_meter(host->heap, false, host->heap->ceiling, SPARE_WORK + (int64_t)size * WORK_FOR_EACH_BYTE);
        GES_COMPUTE(host->heap, load_state(&self));
        ges_heap_stop_meter(host->heap);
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

bool ges_host_restore_was_exact(const ges_host *host) {
    return host != NULL && host->was_exact;
}
