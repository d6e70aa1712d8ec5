// Saving, restoring and hashing a host.
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "support/seeded.h"
#include "support/world.h"

enum {
    SECOND = 1000000
};

#define FIXTURES GES_SOURCE_DIR "/tests/fixtures/saves/"

static ges_status encode(void *user, ges_value value, ges_write_fn write, void *write_user) {
    (void)user;
    uint8_t id = (uint8_t)ges_value_payload(value);
    return id != 0 && write(write_user, &id, 1) ? GES_OK : GES_ERROR_WRITE;
}

static ges_status decode(void *user, ges_call *call, const char *type_name, const void *bytes, size_t size) {
    world *w = user;
    const ges_type *type = ges_catalog_find_type(w->catalog, type_name);
    if (type == NULL || size != 1) {
        return GES_ERROR_FORMAT;
    }
    ges_status status = ges_call_return_external(call, type, *(const uint8_t *)bytes);
    w->live_blobs += status == GES_OK && strcmp(type_name, "Blob") == 0;
    return status;
}

static ges_external_codec codec_of(world *w) {
    return (ges_external_codec){sizeof(ges_external_codec), w, encode, decode};
}

static ges_buffer save(const world *w, const ges_external_codec *codec) {
    ges_buffer bytes = GES_INIT(ges_buffer);
    assert_ok(ges_host_save(w->host, codec, ges_buffer_write, &bytes, NULL));
    return bytes;
}

static uint64_t hash_of(world *w) {
    ges_external_codec codec = codec_of(w);
    uint64_t hash;
    assert_ok(ges_host_state_hash(w->host, w->live_blobs != 0 ? &codec : NULL, &hash));
    return hash;
}

static void assert_refused(world *w, const void *bytes, size_t size, const char *code) {
    ges_diagnostic *error;
    assert_int_equal(ges_host_restore(w->host, bytes, size, NULL, &error), GES_ERROR_FORMAT);
    assert_string_equal(error->code, code);
    ges_diagnostic_release(error);
}

static ges_buffer read_fixture(const char *path) {
    ges_buffer bytes = GES_INIT(ges_buffer);
    char piece[512];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    for (size_t size; (size = fread(piece, 1, sizeof piece, file)) != 0;) {
        assert_true(ges_buffer_write(&bytes, piece, size));
    }
    assert_int_equal(fclose(file), 0);
    return bytes;
}

static ges_status pause_after(world *w, ges_context *context) {
    (void)context;
    ges_host_request_pause(w->host);
    return GES_OK;
}

/// A game with every kind of pending thing: the fixture's program, one that is detached, one that fails to start, and
/// one that starts late.
typedef struct game {
    world w;
    ges_instance *instances[4];
} game;

static ges_program *programs[4];

static void build_game(game *self, size_t loads) {
    world_prepare(&self->w);
    self->w.limits.max_loop_iterations = 100;
    self->w.hook = pause_after;
    world_create(&self->w);
    memset(self->instances, 0, sizeof self->instances);
    for (size_t index = 0; index < loads; index++) {
        assert_ok(ges_host_load(self->w.host, programs[index], (int32_t)index, &self->instances[index], NULL));
    }
}

static void play_opening(game *self) {
    world *w = &self->w;
    build_game(self, 2);
    assert_ok(ges_host_start(w->host, NULL));
    world_send(w, "Pack()");
    assert_int_equal(world_wait(w, 123), GES_RUN_WAITING);
    assert_ok(ges_host_load(w->host, programs[2], 2, &self->instances[2], NULL));
    assert_ok(ges_host_load(w->host, programs[3], 3, &self->instances[3], NULL));
    world_send(w, "Tick(count)");
    world_send_tagged(w, "Odd(a)", "lost");
    assert_true(ges_instance_detach(self->instances[1]));
    w->log.length = 0;
}

static void close_game(game *self) {
    for (size_t index = 0; index < 4; index++) {
        ges_instance_release(self->instances[index]);
    }
    world_close(&self->w);
}

/// Runs one handler, or else lets time pass. False at the end of the game.
static bool play_step(world *w) {
    assert_ok(ges_host_execute_frame(w->host, 1, &w->result));
    assert_ok(ges_host_finish_handler(w->host, &w->result));
    assert_ok(ges_host_advance_clock(w->host, w->result.state == GES_RUN_WAITING ? SECOND / 2 : 0));
    return !ges_host_is_idle(w->host);
}

static void play_steps(world *w, int steps) {
    for (int step = 0; step < steps && play_step(w); step++) {
    }
}

static void goes_on_alike_from_between_any_two_handlers(void **state) {
    (void)state;
    bool playing = true;
    for (int steps = 0; playing; steps++) {
        game first;
        game second;
        play_opening(&first);
        play_steps(&first.w, steps);
        playing = !ges_host_is_idle(first.w.host);
        first.w.log.length = 0;
        ges_buffer bytes = save(&first.w, NULL);
        build_game(&second, 4);
        assert_ok(ges_host_restore(second.w.host, bytes.data, bytes.length, NULL, NULL));
        ges_buffer again = save(&second.w, NULL);
        assert_int_equal(hash_of(&second.w), hash_of(&first.w));
        assert_in_range(again.length, 1, bytes.length);
        while (play_step(&first.w) + play_step(&second.w) > 0) {
            assert_int_equal(hash_of(&second.w), hash_of(&first.w));
        }
        assert_log(&second.w, first.w.log.length != 0 ? first.w.log.data : "");
        ges_run_result start = GES_INIT(ges_run_result);
        assert_ok(ges_instance_start_result(second.instances[2], &start));
        assert_string_equal(start.limit->name, "MaxLoopIterations");
        assert_string_equal(start.diagnostic->code, GES_CODE_RUNTIME_INITIALIZATION_LIMIT_REACHED);
        assert_false(ges_instance_is_attached(second.instances[1]));
        assert_true(playing || steps > 10);
        ges_buffer_release(&bytes);
        ges_buffer_release(&again);
        close_game(&first);
        close_game(&second);
    }
}

/// The timers alternate between two lists of handlers, of which one has only a detached program's.
static void opens_the_routes_of_version_1(void **state) {
    (void)state;
    ges_buffer bytes = read_fixture(FIXTURES "version1-routes.save");
    world w;
    world_open(&w,
               "module clock\non Odd { emit after 1s Hit(1); emit after 3s Hit(3) } on Even { emit after 2s Hit(2) }");
    world_load(&w, "module odd\non Hit(_ n) { emit Out('odd', n) }", 0, NULL);
    world_load(&w, "module even\non Hit as m { emit Out('even') }", 0, NULL);
    for (int version = 1; version <= GES_SAVE_VERSION; version++) {
        assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
        bytes.length = 0;
        assert_ok(ges_host_save(w.host, NULL, ges_buffer_write, &bytes, NULL));
    }
    world_send(&w, "Hit(_)");
    world_wait(&w, 3000000);
    assert_log(&w, "even odd,1 even odd,3");
    ges_buffer_release(&bytes);
    world_close(&w);
}

static void opens_the_save_of_version_1(void **state) {
    (void)state;
    ges_buffer bytes = read_fixture(FIXTURES "version1.save");
    ges_buffer expected = read_fixture(FIXTURES "version1.expected");
    game g;
    build_game(&g, 1);
    assert_ok(ges_host_restore(g.w.host, bytes.data, bytes.length, NULL, NULL));
    play_steps(&g.w, 1000);
    assert_true(ges_buffer_write(&g.w.log, "\n", 1));
    assert_log(&g.w, expected.data);
    close_game(&g);
    ges_buffer_release(&bytes);
    ges_buffer_release(&expected);
}

static void opens_the_save_of_version_2(void **state) {
    (void)state;
    ges_buffer file = read_fixture(FIXTURES "version2.gesb");
    ges_buffer bytes = read_fixture(FIXTURES "version2.save");
    ges_buffer expected = read_fixture(FIXTURES "version2.expected");
    ges_program *program;
    ges_value score;
    world w;
    world_open(&w, NULL);
    assert_ok(ges_program_read(file.data, file.length, NULL, &program, NULL));
    assert_ok(ges_host_load(w.host, program, 0, NULL, NULL));
    world_load(&w, "on Tick(count) { emit Out('mod', count) }", 0, NULL);
    assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
    assert_ok(ges_host_read_state(w.host, NULL, ges_text_from("score"), &score));
    assert_int_equal(ges_value_integer(score), 5350);
    for (int step = 0; step < 8; step++) {
        world_wait(&w, SECOND / 2);
    }
    assert_true(ges_host_is_idle(w.host) && ges_buffer_write(&w.log, "\n", 1));
    assert_log(&w, expected.data);
    world_close(&w);
    ges_program_release(program);
    ges_buffer_release(&file);
    ges_buffer_release(&bytes);
    ges_buffer_release(&expected);
}

static void rolls_a_host_back(void **state) {
    (void)state;
    const double sequence[] = {1, 2, 3};
    world w;
    ges_instance *instance;
    int64_t span;
    world_prepare(&w);
    w.config.random_sequence = sequence;
    w.config.random_sequence_count = 3;
    world_start(&w, NULL);
    world_load(&w, "on Go { emit Out(random 1 to 9, random 1 to 9) }", 0, &instance);
    world_send(&w, "Go()");
    world_run(&w);
    world_wait(&w, 40);
    ges_buffer bytes = save(&w, NULL);
    uint64_t hash = hash_of(&w);
    for (int round = 0; round < 2; round++) {
        w.log.length = 0;
        world_send(&w, "Go()");
        world_wait(&w, 5);
        assert_memory_equal(w.log.data, "3,", 2);
        world_send(&w, "Go()");
        assert_true(ges_instance_detach(instance));
        assert_int_not_equal(hash_of(&w), hash);
        assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
        assert_int_equal(hash_of(&w), hash);
        assert_true(ges_host_idle_duration(w.host, &span) && span == 40);
    }
    ges_instance_release(instance);
    world_close(&w);

    world_open(&w, "on Go { emit Out(random 1 to 9, random 1 to 9) }");
    assert_refused(&w, bytes.data, bytes.length, GES_CODE_SAVE_MISMATCH);
    ges_buffer_release(&bytes);
    world_close(&w);
}

static void tells_that_programs_or_handlers_differ(void **state) {
    (void)state;
    ges_handler handler = {.struct_size = sizeof handler,
                           .signature = "Go",
                           .handle = world_run_hook,
                           .required_tags = (const char *const[]){"a"}};
    ges_buffer bytes = GES_INIT(ges_buffer);
    for (int flaw = 0; flaw <= 6; flaw++) {
        world w;
        world_open(&w, flaw == 1 ? "on Extra { }" : NULL);
        world_load(&w, flaw == 2 ? "on Go { emit Out(2) }" : "on Go { emit Out(1) }", flaw == 3, NULL);
        handler.required_tag_count = flaw != 4;
        for (int count = flaw == 5 ? 0 : flaw == 6 ? 2 : 1; count != 0; count--) {
            assert_ok(ges_host_subscribe(w.host, &handler, NULL));
        }
        if (flaw == 0) {
            bytes = save(&w, NULL);
        }
        assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
        assert_int_equal(ges_host_restore_was_exact(w.host), flaw == 0);
        world_close(&w);
    }
    ges_buffer_release(&bytes);
}

static void pairs_twins_when_one_has_retired(void **state) {
    (void)state;
    const char *source = "on Go { emit Out(1) }";
    world retired;
    world single;
    ges_instance *gone;
    world_open(&retired, NULL);
    world_load(&retired, source, 0, &gone);
    world_load(&retired, source, 0, NULL);
    assert_true(ges_instance_detach(gone));
    world_send(&retired, "Go()");
    world_open(&single, source);
    ges_buffer bytes = save(&retired, NULL);
    assert_ok(ges_host_restore(single.host, bytes.data, bytes.length, NULL, NULL));
    assert_int_equal(hash_of(&single), hash_of(&retired));
    ges_buffer_release(&bytes);
    bytes = save(&single, NULL);
    assert_ok(ges_host_restore(retired.host, bytes.data, bytes.length, NULL, NULL));
    world_run(&retired);
    assert_log(&retired, "1");
    ges_buffer_release(&bytes);
    ges_instance_release(gone);
    world_close(&retired);
    world_close(&single);
}

static void unsubscribes_what_the_saved_host_had_unsubscribed(void **state) {
    (void)state;
    const ges_handler handler = {.struct_size = sizeof handler, .signature = "Go", .handle = world_run_hook};
    world worlds[2];
    ges_subscription *subscriptions[2];
    for (size_t index = 0; index < 2; index++) {
        world_open(&worlds[index], NULL);
        assert_ok(ges_host_subscribe(worlds[index].host, &handler, &subscriptions[index]));
    }
    assert_true(ges_subscription_unsubscribe(subscriptions[0]));
    ges_buffer bytes = save(&worlds[0], NULL);
    assert_ok(ges_host_restore(worlds[1].host, bytes.data, bytes.length, NULL, NULL));
    ges_buffer_release(&bytes);
    for (size_t index = 0; index < 2; index++) {
        assert_false(ges_subscription_is_subscribed(subscriptions[index]) || world_send(&worlds[index], "Go()"));
        ges_subscription_release(subscriptions[index]);
        world_close(&worlds[index]);
    }
}

static uint64_t hash_after(const char *signature, size_t *save_size) {
    world w;
    world_open(&w, "function widen(_ value) be :List[:select item from 1 to 1000 => value]\n"
                   "on Shared(n) { let a be ['x' + n, [k: n]]; emit after 1s Out([a, a]) }\n"
                   "on Copied(n) { emit after 1s Out([['x' + n, [k: n]], ['x' + n, [k: n]]]) }\n"
                   "on Other(n) { emit after 1s Out([['x' + n, [k: n]], ['x' + n, [k: n + 1]]]) }\n"
                   "on Wide { emit after 1s Out(:Range(1, 6)[:fold acc be 1, item => widen(acc)]) }\n"
                   "on Deep { emit after 1s Out(:Range(1, 9000)[:fold acc be 1, item => [[[acc]]]]) }");
    ges_buffer empty = save(&w, NULL);
    world_send(&w, signature);
    assert_int_equal(world_run(&w), GES_RUN_WAITING);
    uint64_t hash = hash_of(&w);
    uint64_t used = ges_host_memory_used(w.host);
    ges_buffer bytes = save(&w, NULL);
    assert_ok(ges_host_restore(w.host, empty.data, empty.length, NULL, NULL));
    assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
    assert_int_equal(hash_of(&w), hash);
    assert_in_range(ges_host_memory_used(w.host), 1, used);
    *save_size = bytes.length;
    ges_buffer_release(&empty);
    ges_buffer_release(&bytes);
    world_close(&w);
    return hash;
}

static void keeps_sharing_in_the_save_but_not_in_the_hash(void **state) {
    (void)state;
    size_t shared;
    size_t size;
    assert_int_equal(hash_after("Shared(n)", &shared), hash_after("Copied(n)", &size));
    assert_in_range(shared, 1, size - 1);
    assert_int_not_equal(hash_after("Shared(n)", &size), hash_after("Other(n)", &size));
    (void)hash_after("Wide()", &size);
    assert_in_range(size, 1, 32 * 1024);
    (void)hash_after("Deep()", &size);
}

static void keeps_the_kind_and_unit_of_each_use_of_an_object(void **state) {
    (void)state;
    world w;
    world_open(&w, "on Go(n) { let v be :Vector(n, 0, 0); let t be 'x' + n\n"
                   "  emit after 1s Out(v as :Point, v, v as :Quantity(m), t as :Tag, t) }");
    world_send(&w, "Go(n)");
    world_run(&w);
    ges_buffer bytes = save(&w, NULL);
    assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
    world_wait(&w, SECOND);
    assert_log(&w, ":Point(x: 1, y: 0, z: 0),:Vector(x: 1, y: 0, z: 0),:Vector(x: 1m, y: 0m, z: 0m),#x1,x1");
    ges_buffer_release(&bytes);
    world_close(&w);
}

static void stores_external_values_through_a_codec(void **state) {
    (void)state;
    const char *source = "on Go(n) { let b be :test.blob(n); emit after 1s Show(b, b, :test.unit(5)) }\n"
                         "on Bad { emit after 1s Show(:test.unit(0), 0, 0) }\n"
                         "on Show(_ a, _ b, _ c) { emit Out(a.id, b.id, c.id) }";
    world first;
    world second;
    ges_diagnostic *error;
    ges_buffer bytes = GES_INIT(ges_buffer);
    world_open(&first, source);
    world_open(&second, source);
    ges_external_codec codec = codec_of(&second);
    world_send(&first, "Go(n)");
    world_run(&first);
    assert_int_equal(ges_host_save(first.host, NULL, ges_buffer_write, &bytes, &error), GES_ERROR_FAULT);
    assert_string_equal(error->code, GES_CODE_SAVE_EXTERNAL_VALUE);
    assert_int_equal(bytes.length, 0);
    ges_diagnostic_release(error);
    bytes = save(&first, &codec);
    assert_refused(&second, bytes.data, bytes.length, GES_CODE_SAVE_EXTERNAL_VALUE);
    assert_ok(ges_host_restore(second.host, bytes.data, bytes.length, &codec, NULL));
    assert_int_equal(second.live_blobs, 1);
    assert_int_equal(hash_of(&first), hash_of(&second));
    world_wait(&second, SECOND);
    assert_log(&second, "1,1,5");

    world_send(&second, "Bad()");
    world_run(&second);
    assert_int_equal(ges_host_save(second.host, &codec, ges_buffer_write, &bytes, NULL), GES_ERROR_FAULT);
    codec = (ges_external_codec)GES_INIT(ges_external_codec);
    assert_int_equal(ges_host_save(second.host, &codec, ges_buffer_write, &bytes, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_host_restore(second.host, bytes.data, bytes.length, &codec, NULL), GES_ERROR_ARGUMENT);
    ges_buffer_release(&bytes);
    world_close(&first);
    world_close(&second);
}

static void needs_a_host_between_handlers(void **state) {
    (void)state;
    ges_buffer bytes = {.struct_size = sizeof bytes, .failed = true};
    world w;
    world_prepare(&w);
    world_create(&w);
    assert_int_equal(ges_host_save(w.host, NULL, ges_buffer_write, &bytes, NULL), GES_ERROR_STATE);
    world_load(&w, "on Go { emit Out(1) }", 0, NULL);
    assert_ok(ges_host_start(w.host, NULL));
    assert_int_equal(ges_host_save(w.host, NULL, ges_buffer_write, &bytes, NULL), GES_ERROR_WRITE);
    world_send(&w, "Go()");
    assert_ok(ges_host_execute_frame(w.host, 1, NULL));
    assert_int_equal(ges_host_save(w.host, NULL, ges_buffer_write, &bytes, NULL), GES_ERROR_STATE);
    assert_int_equal(ges_host_restore(w.host, "", 0, NULL, NULL), GES_ERROR_STATE);
    world_close(&w);
}

/// A save of the game between two of the late program's initialization handlers.
static ges_buffer save_of_game(void) {
    game g;
    play_opening(&g);
    play_steps(&g.w, 2);
    ges_buffer bytes = save(&g.w, NULL);
    close_game(&g);
    return bytes;
}

static void says_why_it_refuses_a_file(void **state) {
    (void)state;
    ges_buffer bytes = save_of_game();
    game g;
    build_game(&g, 4);
    assert_refused(&g.w, NULL, 0, GES_CODE_SAVE_NOT_A_SAVE);
    for (size_t size = 1; size < bytes.length; size++) {
        assert_refused(&g.w, bytes.data, size, GES_CODE_SAVE_TRUNCATED);
    }
    assert_refused(&g.w, bytes.data, bytes.length + 1, GES_CODE_SAVE_DAMAGED);
    for (size_t offset = 0; offset < bytes.length; offset += offset == 7 ? 9 : 1) {
        bytes.data[offset] ^= 2;
        assert_refused(&g.w, bytes.data, bytes.length,
                       offset < 4   ? GES_CODE_SAVE_NOT_A_SAVE
                       : offset < 8 ? GES_CODE_SAVE_UNSUPPORTED_VERSION
                                    : GES_CODE_SAVE_DAMAGED);
        bytes.data[offset] ^= 2;
    }
    assert_false(ges_host_is_ready(g.w.host));
    close_game(&g);
    ges_buffer_release(&bytes);
}

/// Gives a changed save the checksum that it would have had.
static void reseal(ges_buffer *bytes) {
    uint64_t checksum = ges_hash_bytes(bytes->data, bytes->length - 8);
    for (size_t index = 0; index < 8; index++) {
        bytes->data[bytes->length - 8 + index] = (char)(uint8_t)(checksum >> (8 * index));
    }
}

static void refuses_or_runs_any_crafted_save(void **state) {
    (void)state;
    ges_generator generator = seeded(1);
    ges_buffer bytes = save_of_game();
    size_t accepted = 0;
    game g;
    build_game(&g, 4);
    assert_int_equal(ges_host_start(g.w.host, NULL), GES_ERROR_START);
    assert_int_equal(ges_host_restore(g.w.host, bytes.data, bytes.length, NULL, NULL), GES_ERROR_STATE);
    close_game(&g);
    for (size_t offset = 16; offset < bytes.length - 8; offset++) {
        const char original = bytes.data[offset];
        const int values[] = {0, 255, original + 1, original - 1, (int)ges_generator_integer(&generator, 1, 23)};
        play_opening(&g);
        for (size_t index = 0; index < 5; index++) {
            uint64_t hash = hash_of(&g.w);
            bytes.data[offset] = (char)values[index];
            reseal(&bytes);
            ges_status status = ges_host_restore(g.w.host, bytes.data, bytes.length, NULL, NULL);
            assert_true(status == GES_OK || (status == GES_ERROR_FORMAT && hash_of(&g.w) == hash));
            accepted += status == GES_OK;
        }
        play_steps(&g.w, 100);
        close_game(&g);
        bytes.data[offset] = original;
    }
    assert_in_range(accepted, bytes.length / 2, bytes.length * 4);
    ges_buffer_release(&bytes);
}

static void survives_each_failed_allocation(void **state) {
    (void)state;
    ges_buffer bytes = save_of_game();
    game g;
    play_opening(&g);
    ges_buffer opening = save(&g.w, NULL);
    assert_ok(ges_host_restore(g.w.host, bytes.data, bytes.length, NULL, NULL));
    uint64_t restored_hash = hash_of(&g.w);
    close_game(&g);
    size_t reported = 0;
    bool failed = true;
    for (size_t attempt = 1; failed; attempt++) {
        ges_buffer copy = GES_INIT(ges_buffer);
        play_opening(&g);
        uint64_t hash = hash_of(&g.w);
        g.w.memory.fail_at = g.w.memory.allocations + attempt;
        ges_status saved = ges_host_save(g.w.host, NULL, ges_buffer_write, &copy, NULL);
        assert_true(saved == GES_OK || (saved == GES_ERROR_MEMORY && copy.length == 0));
        ges_status restored = ges_host_restore(g.w.host, bytes.data, bytes.length, NULL, NULL);
        assert_true(restored == GES_OK || restored == GES_ERROR_MEMORY);
        failed = g.w.memory.failed;
        g.w.memory.fail_at = 0;
        // The pools ask again after a refusal, so a call may succeed in spite of one. Its result must then be right.
        assert_true(failed || (saved == GES_OK && restored == GES_OK));
        assert_true(saved != GES_OK ||
                    (copy.length == opening.length && memcmp(copy.data, opening.data, copy.length) == 0));
        assert_int_equal(hash_of(&g.w), restored == GES_OK ? restored_hash : hash);
        reported += saved != GES_OK || restored != GES_OK;
        ges_buffer_release(&copy);
        close_game(&g);
    }
    assert_true(reported > 0);
    ges_buffer_release(&opening);
    ges_buffer_release(&bytes);
}

static void keep_message(void *w, const ges_message *message, const char *signature_id) {
    (void)signature_id;
    if (((world *)w)->subject == NULL) {
        assert_ok(ges_message_keep(NULL, message, (ges_message **)&((world *)w)->subject));
    }
}

static void saves_the_initialization_message_as_a_value(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.observer.dispatch_started = keep_message;
    world_start(&w, "on initialization { } on undeliverable as m { emit Out(m.signature) }");
    assert_ok(ges_host_receive(w.host, w.subject, NULL));
    ges_buffer bytes = save(&w, NULL);
    assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
    world_run(&w);
    assert_log(&w, "initialization()");
    ges_buffer_release(&bytes);
    ges_message_release(w.subject);
    world_close(&w);
}

static void restores_after_an_initialization_that_dropped_a_send(void **state) {
    (void)state;
    world w;
    world_open(&w, "on initialization { emit after ([1][2]) Out(1); emit after 1s Out(2) }");
    assert_log(&w, "!runtime.invalidDelay");
    ges_buffer bytes = save(&w, NULL);
    assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
    (void)world_wait(&w, 1000000);
    assert_log(&w, "2");
    ges_buffer_release(&bytes);
    bytes = read_fixture(FIXTURES "version2-stray-error.save");
    assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
    (void)world_wait(&w, 1000000);
    assert_log(&w, "2");
    ges_buffer_release(&bytes);
    world_close(&w);
}

static int make_programs(void **state) {
    (void)state;
    ges_buffer file = read_fixture(FIXTURES "version1.gesb");
    assert_ok(ges_program_read(file.data, file.length, NULL, &programs[0], NULL));
    ges_buffer_release(&file);
    programs[1] = world_compile("on Tick(count) { emit Out('detached', count) } on Tick as m { publish Seen }");
    programs[2] = world_compile("on initialization { emit Out('leak'); for i from 1 to 101 { } } on Tick(count) { }");
    programs[3] = world_compile("on initialization { emit Out('late'); publish Hello; emit after 1s Out(1) }\n"
                                "on initialization { publish Tick(count: 2) }\n"
                                "on Tick(count) without #beat { emit Out(random 1 to 1000) }");
    return 0;
}

static int release_programs(void **state) {
    (void)state;
    for (size_t index = 0; index < 4; index++) {
        ges_program_release(programs[index]);
    }
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(goes_on_alike_from_between_any_two_handlers),
        cmocka_unit_test(opens_the_save_of_version_1),
        cmocka_unit_test(opens_the_routes_of_version_1),
        cmocka_unit_test(opens_the_save_of_version_2),
        cmocka_unit_test(rolls_a_host_back),
        cmocka_unit_test(tells_that_programs_or_handlers_differ),
        cmocka_unit_test(pairs_twins_when_one_has_retired),
        cmocka_unit_test(unsubscribes_what_the_saved_host_had_unsubscribed),
        cmocka_unit_test(keeps_sharing_in_the_save_but_not_in_the_hash),
        cmocka_unit_test(keeps_the_kind_and_unit_of_each_use_of_an_object),
        cmocka_unit_test(stores_external_values_through_a_codec),
        cmocka_unit_test(needs_a_host_between_handlers),
        cmocka_unit_test(says_why_it_refuses_a_file),
        cmocka_unit_test(refuses_or_runs_any_crafted_save),
        cmocka_unit_test(survives_each_failed_allocation),
        cmocka_unit_test(saves_the_initialization_message_as_a_value),
        cmocka_unit_test(restores_after_an_initialization_that_dropped_a_send),
    };
    return cmocka_run_group_tests(tests, make_programs, release_programs);
}
