// The seeds are saves of one fixed world. An input is restored into that world, or into one of its patched editions.
#include <string.h>

#include "base/hash.h"
#include "fuzz.h"
#include "host/save/format.h"
#include "support/counting_allocator.h"
#include "support/heap_checker.h"
#include "support/transcript.h"

static const char *const SCRIPTS[] = {
    "module first\n"
    "on initialization { emit after 9s Late(value: 1) }\n"
    "on Hold(value) { emit after 1s Use(value: value, both: [value, value]) with #held\n"
    "  emit after 3s Late(value: [:Disc(radius: 2m), :Poly(points: [:Point(0, 0), :Point(2, 0), :Point(1, 3)])])\n"
    "  :state.set('held', value); :state.set('he', [value, :state.get('data')]); :state.add(7, 1)\n"
    "  publish after 2s Late(value: :Crate(range: random from 1 to 9)) }\n"
    "on Use(value, both) { emit Out(value as :Text, value = both[1], value[:count], value[1], value.hp, both[:sort "
    "ascending],\n"
    "  both[:distinct], value[:take first 2], value[:last], value + value, value as :List, value as :Map, -value)\n"
    "  for item in value[:take first 3] { emit Out(item) }\n"
    "  emit value }",
    "on initialization { emit Late(value: 2); emit every 3s named #beat Late(value: 3)\n"
    "  publish after 0s named 'soon' Late(value: 4) }\n"
    "on Late as message { emit Out(message) }\n"
    "on undeliverable as message { let seen be message }",
    // The same two after an edit, and a mod.
    "module first\n"
    "on Use(value, both) without #held { emit value }\n"
    "on Hold as message { emit after 1s named #held Use(value: message, both: []) }",
    "on Late(value) matching #new { emit Out(value) }\n"
    "on undeliverable as message { emit Out(message) }\n"
    "on Late as message matching #new { }",
    "module mod\n"
    "on initialization { publish Late(value: 4) }\n"
    "on Use(value, both) { emit Out(both) }"};

/// The scripts of each edition in the order of loading, up to a -1. The seeds are of the first.
static const int EDITIONS[][4] = {{0, 1, -1}, {0, 1, -1}, {2, 3, -1}, {1, 4, 0, -1}, {3, 0, -1}, {4, 2, -1}};

typedef struct world {
    counting_allocator memory;
    ges_buffer log;
    ges_host *host;
    ges_instance *last;
} world;

static const ges_program *program_at(int index) {
    static ges_program *programs[GES_COUNT_OF(SCRIPTS)];
    if (programs[index] == NULL) {
        programs[index] = engine_program(SCRIPTS[index]);
    }
    return programs[index];
}

static ges_status draw(void *user, ges_context *context, const ges_message *message) {
    (void)user;
    (void)ges_random_number(ges_context_random(context), 0, 1);
    (void)ges_value_write_json(ges_message_value(message), write_and_forget, NULL, NULL);
    return GES_OK;
}

static void open_world(world *self, const int *edition) {
    static const double SEQUENCE[] = {1, 2, 3};
    counting_allocator_start(&self->memory, 0);
    self->log = (ges_buffer)GES_INIT(ges_buffer);
    ges_observer observer = transcript_observer(&self->log);
    ges_limits limits;
    ges_host_config config = engine_config(&limits);
    limits.max_processed_events_per_run = 8;
    config.allocator = &self->memory.allocator;
    config.observer = &observer;
    config.random_sequence = SEQUENCE;
    config.random_sequence_count = GES_COUNT_OF(SEQUENCE);
    assert_ok(ges_host_create(&config, &self->host));
    static const char DATA[] = "[at: :Point(1m, 2m), kinds: [#a, 'b']]";
    ges_value data;
    assert_ok(ges_value_parse(NULL, DATA, sizeof DATA - 1, &data));
    assert_ok(ges_host_mount(self->host, ges_text_from("data"), data));
    ges_value_release(data);
    assert_ok(ges_host_load(self->host, program_at(*edition++), 1, NULL, NULL));
    assert_ok(ges_host_on(self->host, "Use", draw, NULL));
    for (; *edition >= 0; edition++) {
        assert_ok(ges_host_load(self->host, program_at(*edition), 0, edition[1] < 0 ? &self->last : NULL, NULL));
    }
}

static void close_world(world *self) {
    assert_heap_sound(self->host, ENGINE_HOLDS_NOTHING);
    assert_ok(ges_host_destroy(self->host));
    ges_instance_release(self->last);
    ges_buffer_release(&self->log);
    assert_int_equal(self->memory.live_bytes, 0);
    assert_int_equal(engine_crates(), 0);
}

static uint64_t hash_of(const world *self) {
    uint64_t hash;
    assert_ok(ges_host_state_hash(self->host, engine_codec(), &hash));
    return hash;
}

static void put_u64(char *place, uint64_t value) {
    for (size_t index = 0; index < sizeof value; index++) {
        place[index] = (char)(uint8_t)(value >> (8 * index));
    }
}

/// Leaves, drops and sends on orphans in turn.
static bool adopt(void *count, const ges_timer_info *orphan, ges_message **successor) {
    size_t turn = (*(size_t *)count)++ % 3;
    if (turn == 2) {
        (void)ges_message_with_tags(NULL, orphan->message, (const char *const[]){"new"}, 1, successor);
    }
    return turn != 0;
}

static void run_restored(world *self) {
    ges_buffer save = GES_INIT(ges_buffer);
    uint64_t hash = hash_of(self);
    assert_ok(ges_host_save(self->host, engine_codec(), ges_buffer_write, &save, NULL));
    ges_status status = ges_host_restore(self->host, save.data, save.length, engine_codec(), NULL);
    assert_true(status == GES_OK || status == GES_ERROR_LIMIT);
    assert_int_equal(hash_of(self), hash);
    assert_true(status != GES_OK || ges_host_restore_was_exact(self->host));
    ges_buffer_release(&save);
    size_t orphans = 0;
    assert_ok(ges_host_orphans(self->host, adopt, &orphans));
    status = ges_instance_reload(self->last, program_at(orphans % 2 != 0 ? 1 : 3), NULL);
    assert_true(status == GES_OK || status == GES_ERROR_STATE);
    for (int frames = 0; frames < 3; frames++) {
        assert_ok(ges_host_execute_frame(self->host, 400, NULL));
        assert_heap_sound(self->host, ENGINE_HOLDS_NOTHING);
        (void)ges_host_advance_clock(self->host, 1500000);
    }
    assert_ok(ges_instance_unload(self->last));
}

void fuzz_save(const uint8_t *data, size_t size) {
    ges_buffer save = GES_INIT(ges_buffer);
    assert_true(ges_buffer_write(&save, data, size));
    if (size >= GES_SAVE_HEADER_BYTES + GES_SAVE_CHECKSUM_BYTES) {
        size_t end = size - GES_SAVE_CHECKSUM_BYTES;
        put_u64(save.data + GES_SAVE_SIZE_OFFSET, size);
        put_u64(save.data + end, ges_hash_bytes(save.data, end));
    }
    world self;
    // The checksum has just been replaced, so its last byte is free to choose.
    open_world(&self, EDITIONS[size != 0 ? data[size - 1] % GES_COUNT_OF(EDITIONS) : 0]);
    bool started = size % 2 == 0 && ges_host_start(self.host, NULL) == GES_OK;
    uint64_t before = started ? hash_of(&self) : 0;
    ges_diagnostic *error;
    ges_status status = ges_host_restore(self.host, save.data, size, size % 3 != 0 ? engine_codec() : NULL, &error);
    ges_buffer_release(&save);
    if (status == GES_OK) {
        run_restored(&self);
    } else {
        assert_true(status == GES_ERROR_FORMAT || status == GES_ERROR_FAULT || status == GES_ERROR_LIMIT);
        if (status != GES_ERROR_LIMIT || error != NULL) {
            finish_diagnostic(error);
        }
        assert_int_equal(ges_host_is_ready(self.host), started);
        assert_int_equal(started ? hash_of(&self) : 0, before);
    }
    close_world(&self);
}

void make_save_seeds(take_seed_fn take, void *user) {
    size_t count;
    const ges_value *values = engine_values(&count);
    ges_signature *hold;
    assert_ok(ges_signature_parse(NULL, "Hold(value)", &hold));
    for (size_t index = 0; index < count * 2; index++) {
        world self;
        ges_buffer save = GES_INIT(ges_buffer);
        open_world(&self, EDITIONS[0]);
        assert_ok(ges_host_start(self.host, NULL));
        assert_ok(ges_host_send(self.host, hold, &values[index / 2], 1, NULL));
        if (index % 2 != 0) {
            assert_ok(ges_host_run_to_completion(self.host, NULL));
        }
        if (index % 5 == 0) {
            assert_true(ges_instance_detach(self.last));
        }
        assert_ok(ges_host_save(self.host, index % 2 != 0 ? engine_codec() : NULL, ges_buffer_write, &save, NULL));
        close_world(&self);
        take(user, "save", save.data, save.length);
        ges_buffer_release(&save);
    }
    ges_signature_release(hold);
}
