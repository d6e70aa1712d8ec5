// Snapshots: a rewind gives what the host had, keeping one shows nowhere, and handlers that changed lose nothing.
#include <string.h>

#include "base/attributes.h"
#include "base/hash.h"
#include "support/heap_checker.h"
#include "support/seeded.h"
#include "support/world.h"

enum {
    FRAME = 100000,
    RING = 8
};

static const char GAME[] =
    "module game\n"
    "on initialization {\n"
    "  emit after 0.3s Beat(count: 1, bag: []) with #steady\n"
    "  emit Drift(n: 1, now: [:], past: [:])\n"
    "  emit every 0.9s named #pulse Pulse()\n"
    "  emit Grow(n: 1, world: [log: 'a', units: [[hp: 1], [hp: 2]], at: :Vector(1, 2, 3)], table: [:], trail: [])\n"
    "}\n"
    "on Beat(count, bag) matching #steady {\n"
    "  let load be [count, 'beat ' + count, :Vector(count, 1, 2)]\n"
    "  let odd be :Range(1, 2)[:map n by 'key' + (count + n) mod 5 => :test.blob(count)]\n"
    "  emit after 0.2s Beat(count: count + 1, bag: bag + odd when count mod 6 > 0 otherwise []) with #steady\n"
    "  emit after (random from 0.1s to 2s) Out(load, [twice: [load, load]], bag[:count])\n"
    "  publish after 1s Echo(count)\n"
    "  emit Chain(left: 5)\n"
    "}\n"
    // All of these change in place.
    "on Grow(n, world, table, trail) {\n"
    "  let units be world.units[:select unit => unit | [hp: unit.hp + n]]\n"
    "  let next be world | [units: units, log: world.log + n mod 10, at: world.at * 2 - :Vector(1, 1, n)]\n"
    "  let fresh be [n][:map k by 'k' + k mod 45 => [k]]\n"
    "  emit after 0.15s Grow(n: n + 1, world: next, table: table | fresh, trail: trail + n)\n"
    "}\n"
    // These tables share their keys, until one gains or loses a key.
    "on Drift(n, now, past) {\n"
    "  let next be past - ('k' + n mod 7) when n mod 23 = 0 otherwise now | ['k' + n mod 7][:map k by k => [n]]\n"
    "  let older be now when n mod 3 > 0 otherwise past | [n][:map k by 'p' + k mod 2 => k]\n"
    "  emit after 0.1s Drift(n: n + 1, now: next, past: older)\n"
    "}\n"
    "on Chain(left) { if left > 0 { emit Chain(left: left - 1) } }\n"
    "on Chain(left) { if left = 2 { emit Out(random from 1 to 99) } }\n"
    "on Pulse() { emit after (random from 0s to 3s) named ('fuse ' + (random from 1 to 4)) Chain(left: 2) }\n"
    "on Pulse() { emit Out(cancel ('fuse ' + (random from 1 to 4))) }\n";

/// All that a frame shows.
typedef struct trace {
    uint64_t hash;
    uint64_t bytes;
    uint64_t pending;
    uint64_t executed;
    uint64_t last_id;
    char log[1024];
} trace;

static void note_id(void *self, const ges_timer_info *timer) {
    (void)timer;
    *(uint64_t *)((world *)self)->subject = ges_host_send_id(((world *)self)->host);
}

static ges_status encode(void *user, ges_value value, ges_write_fn write, void *write_user) {
    (void)user;
    uint8_t id = (uint8_t)ges_value_payload(value);
    return write(write_user, &id, 1) ? GES_OK : GES_ERROR_WRITE;
}

static const ges_external_codec CODEC = {sizeof CODEC, NULL, encode, NULL};

static trace look(world *self) {
    trace seen = {.bytes = ges_host_memory_used(self->host), .pending = ges_host_pending_messages(self->host)};
    assert_ok(ges_host_state_hash(self->host, &CODEC, &seen.hash));
    return seen;
}

/// The small budget leaves messages queued, and one between two of its handlers.
static trace play_frame(world *self, int64_t budget) {
    uint64_t last_id = 0;
    self->subject = &last_id;
    self->log.length = 0;
    assert_ok(ges_host_advance_clock(self->host, FRAME));
    assert_ok(ges_host_execute_frame(self->host, budget, &self->result));
    uint64_t executed = self->result.executed_opcodes;
    assert_ok(ges_host_finish_handler(self->host, &self->result));
    trace seen = look(self);
    seen.executed = executed;
    seen.last_id = last_id;
    assert_true(self->log.length < sizeof seen.log);
    memcpy(seen.log, self->log.length != 0 ? self->log.data : "", self->log.length);
    self->subject = NULL;
    return seen;
}

static void assert_same(const trace *actual, const trace *expected) {
    assert_string_equal(actual->log, expected->log);
    assert_int_equal(actual->hash, expected->hash);
    assert_int_equal(actual->bytes, expected->bytes);
    assert_int_equal(actual->pending, expected->pending);
    assert_int_equal(actual->executed, expected->executed);
    assert_int_equal(actual->last_id, expected->last_id);
}

static void open_game(world *self, int64_t most_bytes) {
    static uint64_t ignored;
    world_prepare(self);
    self->limits.max_memory_bytes = most_bytes;
    self->observer.message_scheduled = note_id;
    self->subject = &ignored;
    world_start(self, GAME);
}

static ges_snapshot *snapshot_of(const world *self) {
    ges_snapshot *snapshot = NULL;
    assert_ok(ges_host_snapshot(self->host, &snapshot));
    return snapshot;
}

/// Returns whether it was exact.
static bool go_back(world *self, const ges_snapshot *snapshot) {
    bool exact;
    assert_ok(ges_host_rewind(self->host, snapshot, &exact));
    assert_heap_sound(self->host, ENGINE_MAY_HOLD);
    self->log.length = 0;
    return exact;
}

static void a_host_that_rolls_back_at_random_plays_like_one_without_snapshots(void **state) {
    (void)state;
    enum {
        FRAMES = 120
    };
    static trace expected[FRAMES];
    static const int64_t BUDGETS[] = {100000, 150, 71, 100000, 100000};
    static const int64_t SPARE_BYTES[] = {0, 0, 0, 5000, 8000};
    for (size_t round = 0; round < GES_COUNT_OF(BUDGETS); round++) {
        world self;
        bool was_limited = false;
        // Timers may fill half of the limit.
        int64_t most_bytes = SPARE_BYTES[round] != 0 ? ((int64_t)expected[0].bytes + SPARE_BYTES[round]) * 2 : 0;
        open_game(&self, most_bytes);
        for (size_t frame = 0; frame < FRAMES; frame++) {
            expected[frame] = play_frame(&self, BUDGETS[round]);
            was_limited |= strstr(expected[frame].log, "^MaxMemoryBytes") != NULL;
        }
        assert_int_equal(was_limited, most_bytes != 0);
        world_close(&self);

        ges_generator generator = seeded((int64_t)round);
        ges_snapshot *ring[RING] = {NULL};
        open_game(&self, most_bytes);
        ges_snapshot *first = snapshot_of(&self);
        for (size_t frame = 0, reached = 0; frame < FRAMES; frame++) {
            trace seen = play_frame(&self, BUDGETS[round]);
            assert_same(&seen, &expected[frame]);
            assert_ok(ges_host_snapshot(self.host, &ring[frame % RING]));
            reached = frame > reached ? frame : reached;
            // This goes forwards too, to a frame that has been rolled back.
            while (reached >= RING && ges_generator_next(&generator) % 5 == 0) {
                frame = reached - (size_t)(ges_generator_next(&generator) % RING);
                assert_true(go_back(&self, ring[frame % RING]));
                assert_heap_sound(self.host, ENGINE_HOLDS_NOTHING);
                assert_int_equal(look(&self).hash, expected[frame].hash);
                assert_int_equal(look(&self).bytes, expected[frame].bytes);
            }
        }
        // The old snapshot has not kept what came after it.
        assert_in_range(self.live_blobs, 0, 60);
        assert_true(go_back(&self, first));
        trace again = play_frame(&self, BUDGETS[round]);
        assert_same(&again, &expected[0]);
        for (size_t slot = 0; slot < RING; slot++) {
            ges_snapshot_release(ring[slot]);
        }
        ges_snapshot_release(first);
        assert_heap_sound(self.host, ENGINE_HOLDS_NOTHING);
        world_close(&self);
    }
}

static void a_warm_ring_calls_no_allocator(void **state) {
    (void)state;
    world self;
    ges_snapshot *ring[RING] = {NULL};
    world_open(&self, "on Go { for n from 1 to 300 { emit after (n * 0.01s) Step(unit: [id: n, at: 'a' + n]) } }\n"
                      "on Go { emit every 0.2s named #beat Step2() }\n on Step2 { }\n"
                      "on Step(unit) { emit after 3s Step(unit: [id: unit.id + 1, at: 'b' + unit.id mod 9]) }");
    assert_true(world_send(&self, "Go()"));
    size_t calls = 0;
    for (size_t frame = 0; frame < 200; frame++) {
        (void)world_wait(&self, FRAME);
        assert_ok(ges_host_snapshot(self.host, &ring[frame % RING]));
        if (frame >= RING) {
            assert_ok(ges_host_rewind(self.host, ring[(frame + 1) % RING], NULL));
            assert_ok(ges_host_rewind(self.host, ring[frame % RING], NULL));
        }
        calls = frame == 80 ? self.memory.allocations + self.memory.deallocations : calls;
    }
    assert_int_equal(self.memory.allocations + self.memory.deallocations, calls);
    assert_ok(ges_host_destroy(self.host));
    self.host = NULL;
    for (size_t slot = 0; slot < RING; slot++) {
        ges_snapshot_release(ring[slot]);
    }
    world_close(&self);
}

static void a_payload_is_released_once_when_nothing_can_bring_it_back(void **state) {
    (void)state;
    world self;
    world_open(&self, "on Go(n) { emit after 1s Use(:test.blob(n)) }\n on Use(_ blob) { emit Out(blob.id) }");
    ges_snapshot *before = snapshot_of(&self);
    assert_true(world_send(&self, "Go(n)"));
    (void)world_run(&self);
    ges_snapshot *during = snapshot_of(&self);
    for (int round = 0; round < 3; round++) {
        (void)world_wait(&self, 1000000);
        assert_log(&self, "1");
        assert_int_equal(self.live_blobs, 1);
        assert_true(go_back(&self, during));
    }
    assert_true(go_back(&self, before));
    assert_int_equal(self.live_blobs, 1);
    ges_snapshot_release(during);
    assert_int_equal(self.live_blobs, 0);
    ges_snapshot_release(before);
    world_close(&self);
}

static ges_status keep_argument(void *kept, ges_context *context, const ges_message *message) {
    *(ges_value *)kept = ges_nothing();
    return ges_value_keep(ges_host_heap(ges_context_host(context)), ges_message_argument(message, 0), kept);
}

static ges_status give_away(void *kept, ges_call *call, const ges_value *arguments, size_t count) {
    (void)arguments;
    (void)count;
    ges_status status = ges_call_return(call, *(ges_value *)kept);
    ges_value_release(*(ges_value *)kept);
    return status;
}

static bool find_giver(void *kept, const ges_import *import, ges_extension *extension) {
    (void)import;
    extension->call = give_away;
    extension->user = kept;
    return true;
}

/// The script comes to hold the only reference to a value of the snapshot, and changes it in place.
static void a_change_in_place_neither_reaches_a_snapshot_nor_costs_more(void **state) {
    (void)state;
    static const char *const SOURCES[][2] = {
        {"on Go(n) { emit after 1s Keep(:Range(1, 9 + n) as :List) }\n on Use { emit after 1s Out(:a.take() + 7) }",
         "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 7]"},
        {"on Go(n) { emit after 1s Keep('ab' + n) }\n on Use { emit after 1s Out(:a.take() + 'c') }", "ab1c"},
        {"on Go(n) { emit after 1s Keep(:Vector(n, 2, 3)) }\n"
         "on Use { emit after 1s Out([1, 2][:fold v be :a.take(), i => v * 2].x) }",
         "4"}};
    for (size_t index = 0; index < GES_COUNT_OF(SOURCES); index++) {
        world self;
        ges_value kept;
        const ges_registry registry = {sizeof registry, &kept, .find_extension = find_giver};
        world_prepare(&self);
        self.config.registry = &registry;
        world_start(&self, SOURCES[index][0]);
        assert_ok(ges_host_on(self.host, "Keep", keep_argument, &kept));
        ges_snapshot *snapshot = NULL;
        uint64_t bytes = 0;
        for (int round = 0; round < 4; round++) {
            if (round < 2) {
                assert_true(world_send(&self, "Go(n)"));
                (void)world_run(&self);
            }
            assert_ok(round == 0   ? GES_OK
                      : round == 1 ? ges_host_snapshot(self.host, &snapshot)
                                   : ges_host_rewind(self.host, snapshot, NULL));
            (void)world_wait(&self, 1000000);
            assert_true(world_send(&self, "Use()"));
            (void)world_run(&self);
            bytes = round == 0 ? ges_host_memory_used(self.host) : bytes;
            assert_int_equal(ges_host_memory_used(self.host), bytes);
            (void)world_wait(&self, 1000000);
            assert_log(&self, SOURCES[index][1]);
        }
        ges_snapshot_release(snapshot);
        world_close(&self);
    }
}

static void what_the_engine_holds_stays_valid(void **state) {
    (void)state;
    world self;
    ges_signature *early;
    ges_signature *late;
    ges_value value;
    world_open(&self, "on Go(v) { emit after 1s Out(v) }\n on Late(v) { emit Out(v) }");
    ges_heap *heap = ges_host_heap(self.host);
    assert_ok(ges_signature_parse(heap, "Go(v)", &early));
    assert_ok(ges_host_send(self.host, early, (ges_value[]){ges_integer(5)}, 1, NULL));
    ges_snapshot *snapshot = snapshot_of(&self);
    assert_ok(ges_signature_parse(heap, "Late(v)", &late));
    assert_ok(ges_value_parse(heap, "[a: ['b']]", 10, &value));
    assert_ok(ges_host_call(self.host, early, &value, 1, NULL));
    assert_true(go_back(&self, snapshot));
    assert_ok(ges_host_call(self.host, late, &value, 1, NULL));
    assert_ok(ges_host_call(self.host, early, (ges_value[]){ges_integer(6)}, 1, NULL));
    (void)world_wait(&self, 1000000);
    assert_log(&self, "[a: [\"b\"]] 5 6");
    ges_signature_release(early);
    ges_signature_release(late);
    ges_value_release(value);
    ges_snapshot_release(snapshot);
    world_close(&self);
}

static ges_status note_user(void *self, ges_context *context, const ges_message *message) {
    (void)context;
    world_note(self, ges_message_name(message));
    return GES_OK;
}

static ges_subscription *subscribe(world *self, const char *signature) {
    const ges_handler handler = {sizeof handler, .signature = signature, .handle = note_user, .user = self};
    ges_subscription *subscription;
    assert_ok(ges_host_subscribe(self->host, &handler, &subscription));
    return subscription;
}

static void drop(ges_subscription *subscription) {
    assert_true(ges_subscription_unsubscribe(subscription));
    ges_subscription_release(subscription);
}

static void native_handlers_are_known_by_their_signatures(void **state) {
    (void)state;
    world self;
    world_open(&self, "on Go { emit after 1s Door() }");
    ges_subscription *door = subscribe(&self, "Door()");
    assert_true(world_send(&self, "Go()"));
    (void)world_run(&self);
    ges_snapshot *snapshot = snapshot_of(&self);
    uint64_t hash = look(&self).hash;

    // One that is unsubscribed still gets what was sent before.
    drop(door);
    assert_false(go_back(&self, snapshot));
    (void)world_wait(&self, 1000000);
    assert_log(&self, "Door");

    assert_false(go_back(&self, snapshot));
    assert_int_equal(world_wait(&self, 1000000), GES_RUN_ERROR);
    assert_log(&self, "!" GES_CODE_RUNTIME_ORPHANED_MESSAGE);

    // A new one with other labels is no heir, and was not there when the message was sent.
    ges_subscription *any = subscribe(&self, "Door");
    ges_subscription *fallback = subscribe(&self, "undeliverable");
    assert_false(go_back(&self, snapshot));
    assert_int_equal(world_wait(&self, 1000000), GES_RUN_COMPLETED);
    assert_log(&self, "Door");
    drop(any);
    drop(fallback);

    door = subscribe(&self, "Door()");
    assert_true(go_back(&self, snapshot));
    assert_int_equal(look(&self).hash, hash);
    assert_int_equal(world_wait(&self, 1000000), GES_RUN_COMPLETED);
    assert_log(&self, "Door");
    ges_subscription_release(door);
    ges_snapshot_release(snapshot);
    world_close(&self);
}

#define MOD(word)                                                                            \
    "module mod\n on initialization { emit Out('start')\n emit every 1s named #t Tick() }\n" \
    "on Tick { emit Out('" word "') }"

static void programs_are_known_by_their_modules(void **state) {
    (void)state;
    world self;
    ges_instance *mod;
    world_open(&self, NULL);
    ges_snapshot *before = snapshot_of(&self);
    world_load(&self, MOD("old"), 0, &mod);
    ges_snapshot *starting = snapshot_of(&self);
    (void)world_run(&self);
    ges_snapshot *running = snapshot_of(&self);

    for (int round = 0; round < 2; round++) {
        assert_int_equal(go_back(&self, round == 0 ? before : starting), round == 1);
        assert_ok(ges_instance_start_result(mod, &self.result));
        assert_int_equal(self.result.state, GES_RUN_PENDING);
        (void)world_run(&self);
        (void)world_wait(&self, 1000000);
        assert_log(&self, "start old");
    }

    ges_program *edited = world_compile(MOD("new"));
    assert_ok(ges_instance_replace(mod, edited, NULL));
    ges_program_release(edited);
    assert_false(go_back(&self, running));
    (void)world_wait(&self, 1000000);
    (void)world_wait(&self, 1000000);
    assert_log(&self, "new new");

    assert_ok(ges_instance_unload(mod));
    ges_instance_release(mod);
    assert_false(go_back(&self, starting));
    assert_true(ges_host_is_idle(self.host));
    assert_false(go_back(&self, running));
    assert_int_equal(world_wait(&self, 1000000), GES_RUN_ERROR);
    assert_log(&self, "!" GES_CODE_RUNTIME_ORPHANED_MESSAGE);
    assert_true(ges_host_is_idle(self.host));

    world_load(&self, MOD("old"), 0, NULL);
    assert_true(go_back(&self, running));
    (void)world_wait(&self, 1000000);
    (void)world_wait(&self, 1000000);
    assert_log(&self, "old old");
    ges_snapshot_release(before);
    ges_snapshot_release(starting);
    ges_snapshot_release(running);
    world_close(&self);
}

static bool list_orphan(void *self, const ges_timer_info *orphan, ges_message **successor) {
    (void)successor;
    world_note(self, ges_message_name(orphan->message));
    return false;
}

static void a_rewind_across_a_reload_keeps_the_new_code_and_lists_its_orphans(void **state) {
    (void)state;
    world self;
    ges_instance *game;
    world_open(&self, NULL);
    world_load(&self,
               "on initialization { emit after 1s Kept()\n emit after 2s Gone()\n emit every 3s named #t Beat() }\n"
               "on Kept { emit Out('old') }\n on Gone { }\n on Beat { }",
               0, &game);
    (void)world_run(&self);
    ges_snapshot *snapshot = snapshot_of(&self);
    ges_program *edited = world_compile("on initialization { emit Out('again') }\n on Kept { emit Out('new') }");
    assert_ok(ges_instance_reload(game, edited, NULL));
    for (int round = 0; round < 2; round++) {
        assert_false(go_back(&self, snapshot));
        assert_ok(ges_host_orphans(self.host, list_orphan, &self));
        (void)world_wait(&self, 1000000);
        assert_log(&self, "Gone Beat new");
    }
    ges_program_release(edited);
    ges_instance_release(game);
    ges_snapshot_release(snapshot);
    world_close(&self);
}

static void a_rewind_takes_no_new_handler_for_an_old_one_of_another_name(void **state) {
    (void)state;
    assert_int_equal((uint32_t)ges_hash_bytes("Mbftoa", 6), (uint32_t)ges_hash_bytes("Mlmcma", 6));
    world self;
    ges_instance *game;
    world_open(&self, NULL);
    world_load(&self, "on Mbftoa { }", 0, &game);
    world_load(&self, "on initialization { emit after 1s Mlmcma() }\n on Mlmcma { emit Out('old') }", 0, NULL);
    (void)world_run(&self);
    ges_snapshot *snapshot = snapshot_of(&self);
    ges_program *edited = world_compile("on Mbftoa { }\n on Mlmcma { emit Out('new') }");
    assert_ok(ges_instance_reload(game, edited, NULL));
    assert_false(go_back(&self, snapshot));
    (void)world_wait(&self, 1000000);
    assert_log(&self, "old");
    ges_program_release(edited);
    ges_instance_release(game);
    ges_snapshot_release(snapshot);
    world_close(&self);
}

static void a_snapshot_outlasts_a_pause_a_restore_and_a_reset(void **state) {
    (void)state;
    world self;
    ges_buffer save = GES_INIT(ges_buffer);
    open_game(&self, 0);
    assert_ok(ges_host_save(self.host, NULL, ges_buffer_write, &save, NULL));
    for (int frame = 0; frame < 12; frame++) {
        (void)play_frame(&self, 90);
    }
    ges_snapshot *snapshot = snapshot_of(&self);
    trace expected = play_frame(&self, 90);
    uint64_t ignored;
    for (int round = 0; round < 3; round++) {
        self.subject = &ignored;
        if (round == 0) {
            assert_ok(ges_host_advance_clock(self.host, 10 * FRAME));
            while (!ges_host_is_in_handler(self.host)) {
                assert_ok(ges_host_execute_frame(self.host, 3, NULL));
            }
            assert_int_equal(ges_host_snapshot(self.host, &snapshot), GES_ERROR_STATE);
        } else {
            assert_ok(round == 1 ? ges_host_restore(self.host, save.data, save.length, NULL, NULL)
                                 : ges_host_reset(self.host));
        }
        assert_true(go_back(&self, snapshot));
        trace seen = play_frame(&self, 90);
        assert_same(&seen, &expected);
    }
    world other;
    world_open(&other, NULL);
    assert_int_equal(ges_host_rewind(other.host, snapshot, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_host_snapshot(other.host, &snapshot), GES_ERROR_ARGUMENT);
    world_close(&other);
    ges_buffer_release(&save);
    ges_snapshot_release(snapshot);
    world_close(&self);
}

static int64_t read_clock(void *now) {
    return *(const int64_t *)now;
}

static void on_a_clock_that_cannot_go_back_timers_keep_their_delays(void **state) {
    (void)state;
    world self;
    int64_t now = 50;
    int64_t delay;
    const ges_clock clock = {sizeof clock, &now, read_clock, NULL};
    world_prepare(&self);
    self.config.manual_clock = false;
    self.config.clock = &clock;
    world_start(&self, "on initialization { emit after 1s Out(1) }");
    now += 400000;
    ges_snapshot *snapshot = snapshot_of(&self);
    now += 9000000;
    assert_true(go_back(&self, snapshot));
    assert_true(ges_host_next_message_delay(self.host, &delay));
    assert_int_equal(delay, 600000);
    ges_snapshot_release(snapshot);
    world_close(&self);
}

static void *refuse(void *user, size_t size) {
    counting_allocator *memory = user;
    return memory->fail_at != 0 && memory->allocations + 1 >= memory->fail_at && (memory->failed = true)
               ? NULL
               : memory->allocator.allocate(user, size);
}

static void without_memory_the_host_stays_as_it_was(void **state) {
    (void)state;
    for (size_t granted = 0, failures = 1; failures != 0; granted++) {
        world self;
        world_prepare(&self);
        ges_allocator allocator = self.memory.allocator;
        allocator.allocate = refuse;
        self.config.allocator = &allocator;
        world_start(&self, "on Go { for n from 1 to 400 { emit after 1s named ('t' + n) Out([n, 'a' + n]) } }");
        assert_true(world_send(&self, "Go()"));
        (void)world_run(&self);
        uint64_t hash = look(&self).hash;
        ges_snapshot *snapshot = NULL;
        self.memory.fail_at = self.memory.allocations + 1 + granted;
        ges_status status = ges_host_snapshot(self.host, &snapshot);
        assert_int_equal(snapshot == NULL, status != GES_OK);
        failures = status != GES_OK;
        self.memory.fail_at = 0;
        assert_int_equal(look(&self).hash, hash);
        assert_heap_sound(self.host, ENGINE_HOLDS_NOTHING);

        assert_ok(ges_host_snapshot(self.host, &snapshot));
        world_load(&self, MOD("late"), 0, NULL);
        (void)world_run(&self);
        hash = look(&self).hash;
        self.memory.fail_at = self.memory.allocations + 1 + granted;
        status = ges_host_rewind(self.host, snapshot, NULL);
        assert_true(status == GES_ERROR_MEMORY || granted != 0);
        failures += status != GES_OK;
        self.memory.fail_at = 0;
        assert_int_equal(look(&self).hash == hash, status != GES_OK);
        assert_heap_sound(self.host, ENGINE_HOLDS_NOTHING);
        ges_snapshot_release(snapshot);
        world_close(&self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_that_rolls_back_at_random_plays_like_one_without_snapshots),
        cmocka_unit_test(a_warm_ring_calls_no_allocator),
        cmocka_unit_test(a_payload_is_released_once_when_nothing_can_bring_it_back),
        cmocka_unit_test(a_change_in_place_neither_reaches_a_snapshot_nor_costs_more),
        cmocka_unit_test(what_the_engine_holds_stays_valid),
        cmocka_unit_test(native_handlers_are_known_by_their_signatures),
        cmocka_unit_test(programs_are_known_by_their_modules),
        cmocka_unit_test(a_rewind_across_a_reload_keeps_the_new_code_and_lists_its_orphans),
        cmocka_unit_test(a_rewind_takes_no_new_handler_for_an_old_one_of_another_name),
        cmocka_unit_test(a_snapshot_outlasts_a_pause_a_restore_and_a_reset),
        cmocka_unit_test(on_a_clock_that_cannot_go_back_timers_keep_their_delays),
        cmocka_unit_test(without_memory_the_host_stays_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
