// Writing a host's state, as a save or as a hash.
#include "host/save/writer.h"

static void save_counters(ges_save_writer *writer, const ges_counters *counters) {
    ges_save_count(writer, counters->executed);
    ges_save_count(writer, counters->processed);
    ges_save_count(writer, counters->emitted);
    ges_save_count(writer, counters->published);
}

static void save_clock(ges_save_writer *writer, const ges_host *host, int64_t now) {
    // Only a manual clock reads the same on two machines.
    if (host->manual_clock || !writer->hashing) {
        ges_save_fixed(writer, host->manual_clock, 1);
        ges_save_count(writer, (uint64_t)host->manual_time);
        ges_save_count(writer, host->idle_since != GES_NOT_IDLE ? (uint64_t)ges_host_idle_span(host, now) : 0);
    }
}

static void save_random(ges_save_writer *writer, const ges_random *random) {
    for (size_t index = 0; index < GES_COUNT_OF(random->state.generator.state); index++) {
        ges_save_fixed(writer, random->state.generator.state[index], 8);
    }
    size_t left = random->sequence_count - (size_t)random->state.sequence_position;
    ges_save_count(writer, left);
    ges_save_fixed(writer, ges_sequence_digest(random, left), 8);
}

static void save_start(ges_save_writer *writer, const ges_outcome *start) {
    ges_save_fixed(writer, (uint64_t)start->state, 1);
    save_counters(writer, &start->counters);
    // The wording may differ between releases.
    if (start->error == NULL || writer->hashing) {
        return;
    }
    bool is_limit = start->state == GES_RUN_LIMIT_REACHED;
    ges_save_string(writer, start->error->code);
    ges_save_string(writer, start->error->message);
    ges_save_string(writer, is_limit ? start->limit.name : start->error->symbol);
    ges_save_string(writer, start->error->program_name);
    ges_save_string(writer, start->error->handler_name);
    ges_save_fixed(writer, is_limit ? (uint64_t)start->limit.limit : 0, 8);
}

/// A retired registrant is listed only while the engine holds its handle, which must not show in the hash.
static bool is_saved(const ges_save_writer *writer, const ges_registrant *registrant) {
    return registrant->captures != 0 || !writer->hashing;
}

static void save_registrants(ges_save_writer *writer, const ges_host *host) {
    size_t count = 0;
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        each->position = count;
        count += is_saved(writer, each);
    }
    ges_save_count(writer, count);
    for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        if (!is_saved(writer, each)) {
            continue;
        }
        ges_identity identity = ges_identity_of(each);
        ges_save_fixed(writer, each->is_instance, 1);
        ges_save_fixed(writer, ges_standing_of(each), 1);
        ges_save_fixed(writer, (uint32_t)each->priority, 4);
        ges_save_string(writer, !writer->hashing ? identity.name : NULL);
        ges_save_bytes(writer, identity.digest, ges_digest_size(each->is_instance));
        if (each->is_instance) {
            save_start(writer, &((const ges_instance *)each)->start);
        }
    }
}

static void save_recipients(ges_save_writer *writer, const ges_route *route) {
    ges_save_count(writer, GES_SAVED_ROUTE_NEW);
    ges_save_count(writer, route->count);
    for (uint32_t index = 0; index < route->count; index++) {
        const ges_recipient *recipient = route->recipients[index];
        ges_save_count(writer, recipient->registrant->position);
        ges_save_count(writer, (uint64_t)(recipient - recipient->registrant->recipients));
    }
}

/// A route's note is its number in the save, or its hash.
static void save_route(ges_save_writer *writer, ges_route *route, uint64_t visit) {
    if (route->count == 0) {
        ges_save_count(writer, GES_SAVED_ROUTE_EMPTY);
        return;
    }
    bool is_new = route->visit != visit;
    if (is_new) {
        uint64_t outer_hash = writer->hash;
        writer->hash = 0;
        save_recipients(writer, route);
        route->visit = visit;
        route->note = writer->hashing ? writer->hash : GES_SAVED_ROUTE_FIRST + writer->route_count++;
        writer->hash = outer_hash;
    }
    if (!is_new || writer->hashing) {
        ges_save_count(writer, route->note);
    }
}

static void save_delivery(ges_save_writer *writer, const ges_host *host, const ges_delivery *delivery) {
    bool is_staged = host->stage != 0 && delivery->stage == host->stage;
    ges_save_fixed(writer, delivery->flags | (is_staged ? GES_SAVED_STAGED : 0), 1);
    if ((delivery->flags & GES_DELIVERY_INITIALIZATION) != 0) {
        ges_save_count(writer, ges_initialized_by(delivery)->registrant.position);
    } else if (!ges_failed(writer->heap)) {
        save_route(writer, delivery->routes[0], host->router.visits);
        save_route(writer, delivery->routes[1], host->router.visits);
        ges_save_message(writer, delivery->message);
    }
}

static void save_pending(ges_save_writer *writer, ges_host *host, int64_t now) {
    const ges_dispatch *dispatch = &host->dispatch;
    ges_queue *queue = &host->queue;
    host->router.visits++;
    ges_save_fixed(writer, dispatch->delivery.message != NULL, 1);
    if (dispatch->delivery.message != NULL) {
        save_delivery(writer, host, &dispatch->delivery);
        ges_save_count(writer, dispatch->next[0]);
        ges_save_count(writer, dispatch->next[1]);
    }
    ges_save_count(writer, queue->count);
    for (size_t index = 0; index < queue->count; index++) {
        save_delivery(writer, host, ges_queue_at(queue, index));
    }
    ges_queue_sort_timers(queue);
    ges_save_count(writer, queue->timer_count);
    for (size_t index = 0; index < queue->timer_count; index++) {
        const ges_timer *timer = &queue->timers[index];
        ges_save_count(writer, timer->deadline > now ? (uint64_t)(timer->deadline - now) : 0);
        save_delivery(writer, host, &timer->delivery);
    }
    ges_save_count(writer, queue->publication_count);
    for (size_t index = 0; index < queue->publication_count; index++) {
        save_delivery(writer, host, &queue->publications[index]);
    }
}

/// Walks the state into a writer that has its mode set.
static void save_state(ges_save_writer *writer, ges_host *host) {
    uint64_t first_marks[32];
    ges_save_frame first_frames[16];
    writer->marks = GES_STACK_IN(first_marks);
    writer->frames = GES_STACK_IN(first_frames);
    writer->encoded = (ges_buffer){.struct_size = sizeof(ges_buffer), .allocator = &host->allocator};
    ges_memo_begin(&writer->seen);
    int64_t now = ges_host_now(host);
    save_clock(writer, host, now);
    save_random(writer, &host->random);
    save_counters(writer, &host->start.counters);
    save_registrants(writer, host);
    save_pending(writer, host, now);
    ges_memo_end(host->heap, &writer->seen);
    ges_stack_end(host->heap, &writer->marks);
    ges_stack_end(host->heap, &writer->frames);
    writer->marks = writer->frames = (ges_stack){NULL, 0, 0, NULL};
    ges_buffer_release(&writer->encoded);
}

static ges_status check_writable(const ges_host *host, const ges_external_codec *codec) {
    ges_status status = ges_check_between_handlers(host, codec);
    if (status != GES_OK) {
        return status;
    }
    return codec != NULL && codec->encode == NULL ? GES_ERROR_ARGUMENT : host->ready ? GES_OK : GES_ERROR_STATE;
}

static void seal(ges_save_writer *writer) {
    ges_buffer *bytes = &writer->bytes;
    uint64_t size = (uint64_t)bytes->length + GES_SAVE_CHECKSUM_BYTES;
    for (size_t index = 0; index < sizeof size; index++) {
        bytes->data[GES_SAVE_SIZE_OFFSET + index] = (char)(uint8_t)(size >> (8 * index));
    }
    ges_save_fixed(writer, ges_hash_bytes(bytes->data, bytes->length), GES_SAVE_CHECKSUM_BYTES);
}

ges_status ges_host_save(ges_host *host, const ges_external_codec *codec, ges_write_fn write, void *user,
                         ges_diagnostic **error) {
    if (error != NULL) {
        *error = NULL;
    }
    ges_status status = write != NULL ? check_writable(host, codec) : GES_ERROR_ARGUMENT;
    if (status != GES_OK) {
        return status;
    }
    ges_save_writer writer = {.heap = host->heap,
                              .codec = codec,
                              .bytes = {.struct_size = sizeof(ges_buffer), .allocator = &host->allocator}};
    host->activity = GES_ACTIVITY_SEALED;
    ges_save_bytes(&writer, GES_SAVE_MAGIC, GES_SAVE_VERSION_OFFSET);
    ges_save_fixed(&writer, GES_SAVE_VERSION, 4);
    ges_save_fixed(&writer, 0, 8);
    save_state(&writer, host);
    if (!ges_failed(host->heap)) {
        seal(&writer);
    }
    status = ges_heap_status(host->heap, error);
    if (status == GES_OK && !write(user, writer.bytes.data, writer.bytes.length)) {
        status = GES_ERROR_WRITE;
    }
    ges_buffer_release(&writer.bytes);
    host->activity = GES_ACTIVITY_NONE;
    return status;
}

ges_status ges_host_state_hash(ges_host *host, const ges_external_codec *codec, uint64_t *hash) {
    if (hash == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    *hash = 0;
    ges_status status = check_writable(host, codec);
    if (status != GES_OK) {
        return status;
    }
    ges_save_writer writer = {.heap = host->heap, .codec = codec, .hashing = true};
    host->activity = GES_ACTIVITY_SEALED;
    save_state(&writer, host);
    host->activity = GES_ACTIVITY_NONE;
    status = ges_heap_status(host->heap, NULL);
    *hash = status == GES_OK ? writer.hash : 0;
    return status;
}
