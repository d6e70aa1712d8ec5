// Writing a host's state, as a save or as a hash.
#include "host/save/state.h"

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
        ges_save_count(writer, (uint64_t)ges_host_idle_span(host, now));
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
    bool is_limit = start->state == GES_RUN_LIMIT_REACHED;
    // A start that succeeded may have an error too, which is not saved. The wording may differ between releases.
    if ((!is_limit && start->state != GES_RUN_ERROR) || start->error == NULL || writer->hashing) {
        return;
    }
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

/// A program's module, or a native handler's dispatch id.
static const char *name_of(const ges_registrant *registrant) {
    if (registrant->is_instance) {
        return ges_program_name(((const ges_instance *)registrant)->program);
    }
    return registrant->recipients != NULL ? registrant->recipients->dispatch_id : "";
}

static void save_registrant(ges_save_writer *writer, const ges_registrant *registrant) {
    ges_identity identity = ges_identity_of(registrant);
    ges_save_fixed(writer, registrant->is_instance, 1);
    ges_save_fixed(writer, ges_standing_of(registrant), 1);
    ges_save_fixed(writer, (uint32_t)registrant->priority, 4);
    ges_save_string(writer, !writer->hashing ? name_of(registrant) : NULL);
    ges_save_bytes(writer, identity.digest, ges_digest_size(registrant->is_instance));
    if (registrant->is_instance) {
        ges_save_fixed(writer, !writer->hashing ? identity.source : 0, 8);
        save_start(writer, &((const ges_instance *)registrant)->start);
    }
}

/// Writes them, and lists them in the writer by their positions.
static void save_registrants(ges_save_writer *writer, const ges_host *host) {
    size_t count = 0;
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        each->position = count;
        count += is_saved(writer, each);
    }
    ges_save_count(writer, count);
    writer->registrants = ges_scratch_new(host->heap, count, sizeof(uint64_t));
    for (ges_registrant *each = host->first_registrant; each != NULL && writer->registrants != NULL;
         each = each->next) {
        if (is_saved(writer, each)) {
            writer->registrants[writer->registrant_count++] = each;
            save_registrant(writer, each);
        }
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
    ges_save_find_mounted(writer, host);
    int64_t now = ges_host_now(host);
    save_clock(writer, host, now);
    save_random(writer, &host->random);
    save_counters(writer, &host->start.counters);
    save_registrants(writer, host);
    ges_save_handlers(writer, host);
    ges_save_pending(writer, host, now);
    ges_save_state_map(writer, host);
    if (writer->registrants != NULL) {
        ges_scratch_free(host->heap, writer->registrants);
    }
    ges_memo_end(host->heap, &writer->seen);
    ges_memo_end(host->heap, &writer->mounted);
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
    GES_CLEAR(error);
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
    GES_COMPUTE(host->heap, save_state(&writer, host));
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
    GES_COMPUTE(host->heap, save_state(&writer, host));
    host->activity = GES_ACTIVITY_NONE;
    status = ges_heap_status(host->heap, NULL);
    *hash = status == GES_OK ? writer.hash : 0;
    return status;
}
