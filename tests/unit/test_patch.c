// Saves that are restored into a patched game, reloads of a running one, and the orphans of both.
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "support/files.h"
#include "support/world.h"

enum {
    SECOND = 1000000,
    MOST_PARTS = 4
};

#define ORPHANED "!" GES_CODE_RUNTIME_ORPHANED_MESSAGE

/// Each part is `name.ges|source`, a source of `test.ges`, or the signature of a native handler after a `+`.
typedef const char *parts[MOST_PARTS];

static ges_program *compile(const char *part) {
    char name[32] = "test.ges";
    const char *bar = strchr(part, '|');
    if (bar != NULL) {
        snprintf(name, sizeof name, "%.*s", (int)(bar - part), part);
    }
    ges_program *program;
    assert_ok(ges_compile_string(name, bar != NULL ? bar + 1 : part, &program, NULL));
    return program;
}

static ges_status note_native(void *w, ges_context *context, const ges_message *message) {
    (void)context, (void)message;
    world_note(w, "native");
    return GES_OK;
}

static ges_status pause_after(world *w, ges_context *context) {
    (void)context;
    ges_host_request_pause(w->host);
    return GES_OK;
}

/// `instance` is optional.
static void add(world *w, const char *part, ges_instance **instance) {
    if (part[0] == '+') {
        assert_ok(ges_host_on(w->host, part + 1, note_native, w));
        return;
    }
    ges_program *program = compile(part);
    assert_ok(ges_host_load(w->host, program, 0, instance, NULL));
    ges_program_release(program);
}

/// `first` is optional, and gets the handle of the first part.
static void build(world *w, const parts game, ges_instance **first) {
    world_prepare(w);
    w->hook = pause_after;
    world_create(w);
    for (size_t index = 0; index < MOST_PARTS && game[index] != NULL; index++) {
        add(w, game[index], index == 0 ? first : NULL);
    }
}

static void begin(world *w) {
    assert_ok(ges_host_start(w->host, NULL));
    world_send(w, "Go()");
    world_run(w);
    w->log.length = 0;
}

static void start(world *w, const parts game, ges_instance **first) {
    build(w, game, first);
    begin(w);
}

static ges_buffer save_and_close(world *w) {
    ges_buffer bytes = GES_INIT(ges_buffer);
    assert_ok(ges_host_save(w->host, NULL, ges_buffer_write, &bytes, NULL));
    world_close(w);
    return bytes;
}

/// Saves a game that has had `Go`, and restores it into another.
static ges_status patch(world *w, const parts before, const parts after) {
    start(w, before, NULL);
    ges_buffer bytes = save_and_close(w);
    build(w, after, NULL);
    ges_status status = ges_host_restore(w->host, bytes.data, bytes.length, NULL, NULL);
    ges_buffer_release(&bytes);
    return status;
}

static void reload(ges_instance *instance, const char *part) {
    ges_program *program = compile(part);
    assert_ok(ges_instance_reload(instance, program, NULL));
    ges_program_release(program);
}

static uint64_t hash_of(const world *w) {
    uint64_t hash;
    assert_ok(ges_host_state_hash(w->host, NULL, &hash));
    return hash;
}

#define INIT(who) "on initialization { emit Out('init " who "') }\n"
#define HEAR(who) "on Hit(n) { emit Out('" who "', n) }\n"
#define CLOCK "module clock\non Go { emit after 1s Hit(n: 1) with #a }"
#define OWN(name, who) INIT(who) "on Go { emit after 1s " name " } on " name " { emit Out('" who "') }"
#define HALT(who) "on Go { emit Out('" who "'); let stop be :test.hook() }\n"
#define AGAIN(who) "on Go { emit Out('" who "') }\n"

/// A log of NULL means that the save is refused.
static const struct {
    parts before;
    parts after;
    const char *log;
} cases[] = {
    // Modules and signatures.
    {{CLOCK, "module a\n" INIT("a") HEAR("old")}, {CLOCK, "module a\n" INIT("a") HEAR("new")}, "new,1"},
    {{CLOCK, "module a\n" HEAR("a")}, {"module b\n" INIT("b") HEAR("b"), CLOCK, "module a\n" HEAR("a")}, "init b a,1"},
    {{CLOCK, "module a\n" HEAR("a"), "module b\n" HEAR("b")},
     {"module b\n" HEAR("b"), "module a\n" HEAR("a")},
     "b,1 a,1"},
    {{CLOCK, "module a\n" HEAR("a"), "module b\n" HEAR("b")}, {CLOCK, "module b\n" HEAR("b")}, "b,1"},
    {{CLOCK, "module a\n" HEAR("a")}, {CLOCK, "module b\n" HEAR("b")}, ORPHANED},
    {{CLOCK, "module a\n" HEAR("a")}, {CLOCK, "module a\non Hit(m) { emit Out(m) }"}, ORPHANED},
    {{CLOCK, "module a\n" HEAR("a")}, {CLOCK, "module a\non Hit as m { emit Out(m.name) }"}, "Hit"},
    {{CLOCK, "module a\n" HEAR("a")}, {CLOCK, "module a\non Hit(n) without #a { emit Out(n) }"}, ORPHANED},
    {{CLOCK, "module a\non Hit(n) without #a { }", "+Hit"}, {CLOCK, "module a\n" HEAR("a")}, "a,1"},
    {{CLOCK, "module a\n" HEAR("a")}, {CLOCK, "module a\non undeliverable as m { emit Out(m.name) }"}, "Hit"},
    // Instances of one module pair in order, whichever of them was edited.
    {{"module a\non Go { emit after 1s named #t Hit(n: 1) } on Hit(n) { emit Out(cancel #t) }", "module a\n" INIT("b")},
     {"module a\n" INIT("c") HEAR("c"), "module a\n" INIT("d") HEAR("d"), "module a\n" INIT("e") HEAR("e")},
     "init e c,1"},
    {{CLOCK, "module a\n" INIT("a") HEAR("a")},
     {CLOCK, "module a\n" INIT("a") HEAR("a"), "module a\n" INIT("a") HEAR("a")},
     "init a a,1"},
    // Native handlers.
    {{CLOCK, "+Hit(n)"}, {"+Hit", "+Other", "+Hit(n)", CLOCK}, "native"},
    {{CLOCK, "+Hit(n)"}, {CLOCK, "+Hit"}, ORPHANED},
    // Publications, and the repeating timers of a program that is there or gone.
    {{"module a\non Go { publish after 1s Hit(n: 1) }" HEAR("a")}, {"module a\non Go { }"}, ">Hit " ORPHANED},
    {{"module a\non Go { emit every 1s named #t Hit(n: 1) }" HEAR("a")}, {"module a\n" HEAR("b")}, "b,1 b,1"},
    {{"module a\non Go { emit every 1s named #t Hit(n: 1) }" HEAR("a")}, {"module a\non Go { }"}, ORPHANED},
    {{"module a\non Go { emit every 1s named #t Hit(n: 1) }"}, {"module a\non Go { }"}, ""},
    {{"module a\non Go { emit every 1s named #t Hit(n: 1) }", "module b\n" HEAR("b")}, {"module b\n" HEAR("b")}, "b,1"},
    // A message that only some have had reaches each of the others once, in whatever order they are now.
    {{"module a\n" HALT("a"), "module b\n" AGAIN("b"), "module c\n" AGAIN("c")},
     {"module c\n" AGAIN("c"), "module a\n" AGAIN("a2"), "module d\n" AGAIN("d"), "module b\n" AGAIN("b")},
     "a c b"},
    {{"module a\n" HALT("a") AGAIN("b")}, {"module a\n" HEAR("x") AGAIN("a2") AGAIN("b2")}, "a b2"},
    // Programs without a module name.
    {{OWN("A", "old")}, {OWN("A", "new")}, "new"},
    {{"old.ges|" OWN("A", "old")}, {"new.ges|" OWN("A", "new")}, "new"},
    {{OWN("A", "a"), OWN("B", "b")}, {OWN("C", "c"), OWN("B", "b2"), OWN("A", "a2")}, "init c a2 b2"},
    {{"a.ges|" HEAR("a"), CLOCK}, {"a.ges|module a\n" INIT("a") HEAR("a2"), CLOCK}, "a2,1"},
    {{"a.ges|" INIT("a") HEAR("a"), CLOCK}, {"a.ges|" INIT("a") "on Struck(n) { }", CLOCK}, ORPHANED},
    {{"a.ges|" INIT("a") HEAR("a"), CLOCK}, {"b.ges|" INIT("b") HEAR("b"), CLOCK}, "init b " ORPHANED},
    // Other games.
    {{"module a\n" OWN("A", "a")}, {"module b\n" OWN("A", "a")}, NULL},
    {{"a.ges|" OWN("A", "a")}, {"b.ges|" OWN("B", "b")}, NULL},
    {{HEAR("a"), "+Go"}, {OWN("B", "b"), "+Go"}, NULL},
    {{HEAR("a"), "+Go"}, {"+Go"}, NULL},
};

static void follows_the_rule(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        world w;
        ges_status status = patch(&w, cases[index].before, cases[index].after);
        for (int round = 0; round < 3 && status == GES_OK; round++) {
            world_wait(&w, round != 0 ? SECOND : 0);
        }
        const char *log = w.log.length != 0 ? w.log.data : "";
        if (cases[index].log != NULL ? status != GES_OK || strcmp(log, cases[index].log) != 0
                                     : status != GES_ERROR_FORMAT || ges_host_is_ready(w.host)) {
            fail_msg("Case %d gave status %d and the log '%s'.", (int)index, status, log);
        }
        assert_false(ges_host_restore_was_exact(w.host));
        world_close(&w);
    }
}

/// Like `patch`, but takes a snapshot, exchanges all the programs in the running host, and rewinds.
static void patch_and_rewind(world *w, const parts before, const parts after) {
    ges_instance *instances[MOST_PARTS] = {NULL};
    ges_snapshot *snapshot = NULL;
    build(w, (parts){NULL}, NULL);
    for (size_t index = 0; index < MOST_PARTS && before[index] != NULL; index++) {
        add(w, before[index], &instances[index]);
    }
    begin(w);
    assert_ok(ges_host_snapshot(w->host, &snapshot));
    for (size_t index = 0; index < MOST_PARTS && before[index] != NULL; index++) {
        assert_ok(ges_instance_unload(instances[index]));
        ges_instance_release(instances[index]);
    }
    for (size_t index = 0; index < MOST_PARTS && after[index] != NULL; index++) {
        add(w, after[index], NULL);
    }
    // A warm rewind calls no allocator, whatever it has to pair.
    size_t calls = 0;
    for (int round = 0; round < 3; round++) {
        calls = w->memory.allocations;
        assert_ok(ges_host_rewind(w->host, snapshot, NULL));
    }
    assert_int_equal(w->memory.allocations, calls);
    ges_snapshot_release(snapshot);
}

/// A program that is loaded again comes later in the order of dispatch, which must not give it a message twice.
static void a_rewind_goes_on_where_a_message_had_come_to(void **state) {
    (void)state;
    const parts game = {"module a\n" AGAIN("a"), "module b\n" HALT("b") AGAIN("c"), "module d\n" AGAIN("d")};
    world w;
    patch_and_rewind(&w, game, game);
    world_run(&w);
    assert_log(&w, "a b c d");
    world_close(&w);
}

static bool has_native(const parts game) {
    bool found = false;
    for (size_t index = 0; index < MOST_PARTS && game[index] != NULL; index++) {
        found |= game[index][0] == '+';
    }
    return found;
}

static void a_rewind_follows_the_same_rule(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(cases) && cases[index].log != NULL; index++) {
        if (has_native(cases[index].before)) {
            continue;
        }
        world w;
        patch_and_rewind(&w, cases[index].before, cases[index].after);
        for (int round = 0; round < 3; round++) {
            world_wait(&w, round != 0 ? SECOND : 0);
        }
        const char *log = w.log.length != 0 ? w.log.data : "";
        if (strcmp(log, cases[index].log) != 0) {
            fail_msg("Case %d gave the log '%s'.", (int)index, log);
        }
        world_close(&w);
    }
}

/// A patched host is as good as any: what it saves restores exactly, and a failed restore leaves it alone.
static void saves_again_and_survives_each_failed_allocation(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(cases) && cases[index].log != NULL; index++) {
        world w;
        start(&w, cases[index].before, NULL);
        ges_buffer bytes = save_and_close(&w);
        start(&w, cases[index].after, NULL);
        uint64_t hash = hash_of(&w);
        ges_status status = GES_ERROR_MEMORY;
        for (size_t attempt = 1; status != GES_OK; attempt++) {
            assert_true(status == GES_ERROR_MEMORY && hash_of(&w) == hash);
            w.memory.fail_at = w.memory.allocations + attempt;
            status = ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL);
            w.memory.fail_at = 0;
        }
        hash = hash_of(&w);
        ges_buffer_release(&bytes);
        bytes = save_and_close(&w);
        build(&w, cases[index].after, NULL);
        assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
        assert_true(ges_host_restore_was_exact(w.host) && hash_of(&w) == hash);
        ges_buffer_release(&bytes);
        world_close(&w);
    }
}

static void rolls_back_past_a_handler_that_was_unsubscribed(void **state) {
    (void)state;
    world w;
    ges_subscription *once;
    ges_buffer bytes = GES_INIT(ges_buffer);
    const ges_handler door = {.struct_size = sizeof door, .signature = "Hit(n)", .handle = note_native, .user = &w};
    world_open(&w, NULL);
    assert_ok(ges_host_subscribe(w.host, &door, &once));
    world_load(&w, CLOCK, 0, NULL);
    world_send(&w, "Go()");
    world_run(&w);
    assert_ok(ges_host_save(w.host, NULL, ges_buffer_write, &bytes, NULL));
    world_wait(&w, SECOND);
    assert_true(ges_subscription_unsubscribe(once));
    for (int round = 0; round < 2; round++) {
        assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
        world_wait(&w, SECOND);
        assert_ok(ges_host_subscribe(w.host, &door, NULL));
    }
    assert_log(&w, "native " ORPHANED " native");
    ges_subscription_release(once);
    ges_buffer_release(&bytes);
    world_close(&w);
}

/// The save is made after `steps` of the late program's two initialization handlers.
static void assert_late_start(int steps, const char *today, const char *log) {
    world w;
    start(&w, (parts){CLOCK}, NULL);
    world_load(&w,
               "module late\non initialization { publish Hello; emit Out(1); let stop be :test.hook() }\n"
               "on initialization { emit Out(2); let stop be :test.hook() }",
               0, NULL);
    for (int step = 0; step < steps; step++) {
        world_run(&w);
    }
    ges_buffer bytes = save_and_close(&w);
    build(&w, (parts){CLOCK, today}, NULL);
    assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_log(&w, log);
    ges_buffer_release(&bytes);
    world_close(&w);
}

static void finishes_an_initialization_with_the_program_of_today(void **state) {
    (void)state;
    assert_late_start(0, "module late\n" INIT("a") INIT("b"), "init a init b");
    assert_late_start(0, "module late\n" HEAR("a"), "");
    assert_late_start(0, NULL, "");
    assert_late_start(1, "module late\n" HEAR("a") INIT("a") INIT("b"), ">Hello 1 init b");
    assert_late_start(1, NULL, ">Hello 1");
}

static void starts_a_program_again_that_failed_and_was_mended(void **state) {
    (void)state;
    world w;
    ges_instance *failed;
    start(&w, (parts){CLOCK}, NULL);
    world_load(&w, "module late\non initialization { let a be :test.fail() }", 0, &failed);
    assert_int_equal(world_run(&w), GES_RUN_ERROR);
    ges_buffer bytes = GES_INIT(ges_buffer);
    assert_ok(ges_host_save(w.host, NULL, ges_buffer_write, &bytes, NULL));
    ges_instance_release(failed);
    world_close(&w);
    build(&w, (parts){CLOCK, "module late\n" INIT("late")}, NULL);
    assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
    world_run(&w);
    assert_log(&w, "init late");
    ges_buffer_release(&bytes);
    world_close(&w);
}

/// Sends `Hit(n)` on as `Struck(n)`, but leaves number 4, drops 5 and sends 6 to nobody.
static bool rename_hit(void *w, const ges_timer_info *orphan, ges_message **successor) {
    char word[64];
    ges_value n = ges_message_argument(orphan->message, 0);
    const char *name = ges_value_text(orphan->name).data;
    snprintf(word, sizeof word, "%d:%s:%d/%d", (int)ges_value_integer(n), name != NULL ? name : "",
             (int)(orphan->delay / 1000), (int)(orphan->period / 1000));
    world_note(w, word);
    if (ges_value_integer(n) != 4 && ges_value_integer(n) != 5) {
        ges_signature *signature;
        ges_heap *heap = ges_host_heap(((world *)w)->host);
        assert_ok(ges_signature_parse(heap, ges_value_integer(n) != 6 ? "Struck(n)" : "Typo(n)", &signature));
        assert_ok(ges_message_create(heap, signature, &n, 1, successor));
        ges_signature_release(signature);
    }
    return ges_value_integer(n) != 4;
}

static void sends_orphans_on_in_their_places(void **state) {
    (void)state;
    const char *after = "module a\non Struck(n) { emit Out(n) } on Stop { emit Out(cancel #beat, cancel #fuse) }\n"
                        "on undeliverable as m { emit Out(m.name) }";
    for (int reloads = 0; reloads < 2; reloads++) {
        world w;
        ges_instance *instance;
        start(&w,
              (parts){"module a\non Go { emit every 1s named #beat Hit(n: 2); emit after 9s named #fuse Hit(n: 3)\n"
                      "  for n from 4 to 7 { emit after n * 0.2s + 0.3s Hit(n: n) } }" HEAR("old")},
              &instance);
        world_wait(&w, SECOND / 4);
        world_send(&w, "Hit(n)");
        if (reloads) {
            reload(instance, after);
            ges_instance_release(instance);
        } else {
            ges_instance_release(instance);
            ges_buffer bytes = save_and_close(&w);
            build(&w, (parts){after}, NULL);
            assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
            ges_buffer_release(&bytes);
        }
        assert_ok(ges_host_orphans(w.host, rename_hit, &w));
        assert_log(&w, "1::0/0 2:beat:750/1000 4::850/0 5::1050/0 6::1250/0 7::1450/0 3:fuse:8750/0");
        world_wait(&w, 3 * SECOND / 4 - 1);
        assert_log(&w, "1");
        world_wait(&w, 1);
        world_wait(&w, SECOND);
        world_send(&w, "Stop()");
        assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
        assert_log(&w, "2 Hit Typo 7 2 true,true");
        world_close(&w);
    }
}

static void reloads_all_or_nothing(void **state) {
    (void)state;
    world w;
    ges_instance *instance;
    start(&w, (parts){OWN("A", "old")}, &instance);
    uint64_t hash = hash_of(&w);
    ges_program *program = compile("on A { let a be :no.such() }");
    assert_int_equal(ges_instance_reload(instance, program, NULL), GES_ERROR_LINK);
    ges_program_release(program);
    program = compile(OWN("A", "new"));
    ges_status status = GES_ERROR_MEMORY;
    for (size_t attempt = 1; status != GES_OK; attempt++) {
        assert_true(status == GES_ERROR_MEMORY && hash_of(&w) == hash);
        w.memory.fail_at = w.memory.allocations + attempt;
        status = ges_instance_reload(instance, program, NULL);
        w.memory.fail_at = 0;
    }
    ges_program_release(program);
    assert_int_equal(world_wait(&w, SECOND - 1), GES_RUN_WAITING);
    assert_int_equal(world_wait(&w, 1), GES_RUN_COMPLETED);
    assert_log(&w, "new");
    ges_instance_release(instance);
    world_close(&w);
}

static void reloads_between_two_handlers_of_one_message(void **state) {
    (void)state;
    world w;
    ges_instance *instance;
    start(&w, (parts){HALT("a") AGAIN("b"), "+Go"}, &instance);
    reload(instance, HEAR("x") HEAR("y") AGAIN("a2") AGAIN("b2"));
    world_run(&w);
    assert_log(&w, "native a b2");
    ges_instance_release(instance);
    world_close(&w);
}

// A small tower defence, with waves that arm themselves, towers on repeating timers and a mod.
#define DEFENCE(odds, impact)                                                                                       \
    "module defence\n"                                                                                              \
    "on initialization { emit Wave(n: 1); for t from 1 to 3 { emit every 0.25s named ('t' + t) Aim(t: t) } }\n"     \
    "on Wave(n) { for c from 1 to 6 { emit after c * 0.3s Spawn(c: n * 10 + c) }; emit after 2s Wave(n: n + 1) }\n" \
    "on Spawn(c) { emit Spawned(c: c) }\n"                                                                          \
    "on Aim(t) { emit after 0.3s " impact "(t: t, power: random from 1 to 100) }\n"                                 \
    "on " impact "(t, power) { if power > " odds " { emit Out('kill', t) } }"
#define FROST "module frost\non Spawned(c) { emit after 0.5s Chill(c: c) } on Chill(c) { let slow be c }"

static void play_frames(world *w, int count) {
    for (int frame = 0; frame < count; frame++) {
        assert_ok(ges_host_advance_clock(w->host, 16667));
        assert_ok(ges_host_execute_frame(w->host, 12, NULL));
        assert_ok(ges_host_finish_handler(w->host, NULL));
    }
}

static void a_reload_of_the_same_scripts_does_not_show(void **state) {
    (void)state;
    world plain;
    world reloaded;
    ges_instance *instance;
    start(&plain, (parts){DEFENCE("80", "Impact"), FROST, "+Spawned"}, NULL);
    start(&reloaded, (parts){DEFENCE("80", "Impact"), FROST, "+Spawned"}, &instance);
    for (int frame = 0; frame < 300; frame++) {
        play_frames(&plain, 1);
        play_frames(&reloaded, 1);
        reload(instance, DEFENCE("80", "Impact"));
        assert_int_equal(hash_of(&reloaded), hash_of(&plain));
    }
    assert_non_null(strstr(plain.log.data, "kill"));
    assert_log(&reloaded, plain.log.data);
    ges_instance_release(instance);
    world_close(&plain);
    world_close(&reloaded);
}

static bool drop(void *count, const ges_timer_info *orphan, ges_message **successor) {
    (void)orphan, (void)successor;
    ++*(int *)count;
    return true;
}

static void a_defence_goes_on_after_each_patch(void **state) {
    (void)state;
    static const struct {
        parts game;
        int orphans;
        bool kills_alike;
    } patches[] = {{{DEFENCE("80", "Impact"), FROST}, 0, true},
                   {{DEFENCE("40", "Impact"), FROST}, 0, false},
                   {{DEFENCE("80", "Strike"), FROST}, 3, false},
                   {{"module extra\non Wave(n) { }", DEFENCE("80", "Impact"), FROST}, 0, true},
                   {{DEFENCE("80", "Impact")}, 2, true},
                   {{"+Achievement(name)", DEFENCE("80", "Impact"), FROST}, 0, true}};
    world first;
    ges_buffer bytes = GES_INIT(ges_buffer);
    start(&first, patches[0].game, NULL);
    play_frames(&first, 200);
    assert_ok(ges_host_save(first.host, NULL, ges_buffer_write, &bytes, NULL));
    uint64_t pending = ges_host_pending_messages(first.host);
    first.log.length = 0;
    play_frames(&first, 200);
    for (size_t index = 0; index < GES_COUNT_OF(patches); index++) {
        world w;
        int orphans = 0;
        build(&w, patches[index].game, NULL);
        assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
        assert_int_equal(ges_host_restore_was_exact(w.host), index == 0);
        assert_int_equal(ges_host_pending_messages(w.host), pending);
        assert_ok(ges_host_orphans(w.host, drop, &orphans));
        assert_int_equal(orphans, patches[index].orphans);
        play_frames(&w, 200);
        assert_true(strstr(w.log.data, "kill") != NULL && strchr(w.log.data, '!') == NULL);
        assert_true(!patches[index].kills_alike || strcmp(w.log.data, first.log.data) == 0);
        world_close(&w);
    }
    ges_buffer_release(&bytes);
    world_close(&first);
}

/// The timers `Hit(1)` and `Hit(3)` are for the program `odd`, and `Hit(2)` is for `even`.
static void restores_version_1_into_a_patched_game(void **state) {
    (void)state;
    ges_buffer bytes = GES_INIT(ges_buffer);
    assert_true(read_whole_file(GES_SOURCE_DIR "/tests/fixtures/saves/version1-routes.save", &bytes));
    world w;
    build(&w,
          (parts){"module more\n" INIT("more") "on Hit(_ n) { emit Out('more') }",
                  "module odd\n" INIT("odd") "on Other { } on Hit(_ n) { emit Out('edited', n) }"},
          NULL);
    assert_ok(ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL));
    world_run(&w);
    world_wait(&w, 3 * SECOND);
    assert_log(&w, "init more " ORPHANED " edited,1 edited,3");
    ges_buffer_release(&bytes);
    world_close(&w);
}

/// Changes each byte of a save in several ways under a true checksum, and restores it into a running game.
static void forge(ges_buffer bytes, const parts game) {
    for (size_t offset = 16; offset < bytes.length - 8; offset++) {
        const char original = bytes.data[offset];
        const int values[] = {0, 255, original + 1, original - 1, original ^ 4, original ^ 64};
        world w;
        start(&w, game, NULL);
        for (size_t index = 0; index < GES_COUNT_OF(values); index++) {
            uint64_t hash = hash_of(&w);
            bytes.data[offset] = (char)values[index];
            uint64_t checksum = ges_hash_bytes(bytes.data, bytes.length - 8);
            for (size_t place = 0; place < 8; place++) {
                bytes.data[bytes.length - 8 + place] = (char)(uint8_t)(checksum >> (8 * place));
            }
            ges_status status = ges_host_restore(w.host, bytes.data, bytes.length, NULL, NULL);
            assert_true(status == GES_OK || (status == GES_ERROR_FORMAT && hash_of(&w) == hash));
            (void)ges_host_advance_clock(w.host, 2 * SECOND);
            world_run(&w);
        }
        world_close(&w);
        bytes.data[offset] = original;
    }
    ges_buffer_release(&bytes);
}

static void refuses_or_runs_any_forged_save(void **state) {
    (void)state;
    world w;
    start(&w,
          (parts){
              "module a\non initialization { emit every 1s named #t Hit(n: 1); publish after 1s Hit(n: 2) }" HALT("a"),
              HEAR("b") AGAIN("b"), "+Hit", CLOCK},
          NULL);
    forge(save_and_close(&w), (parts){AGAIN("b2") HEAR("b2"), "module a\n" AGAIN("a2"), "module new\n" INIT("new")});
    ges_buffer old = GES_INIT(ges_buffer);
    assert_true(read_whole_file(GES_SOURCE_DIR "/tests/fixtures/saves/version1.save", &old));
    forge(old, (parts){"module saved\non Tick as m { emit Out(m.name) } on Tick(count) { emit Out(count) }"});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_rule),
        cmocka_unit_test(a_rewind_goes_on_where_a_message_had_come_to),
        cmocka_unit_test(a_rewind_follows_the_same_rule),
        cmocka_unit_test(saves_again_and_survives_each_failed_allocation),
        cmocka_unit_test(rolls_back_past_a_handler_that_was_unsubscribed),
        cmocka_unit_test(finishes_an_initialization_with_the_program_of_today),
        cmocka_unit_test(starts_a_program_again_that_failed_and_was_mended),
        cmocka_unit_test(sends_orphans_on_in_their_places),
        cmocka_unit_test(reloads_all_or_nothing),
        cmocka_unit_test(reloads_between_two_handlers_of_one_message),
        cmocka_unit_test(a_reload_of_the_same_scripts_does_not_show),
        cmocka_unit_test(a_defence_goes_on_after_each_patch),
        cmocka_unit_test(restores_version_1_into_a_patched_game),
        cmocka_unit_test(refuses_or_runs_any_forged_save),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
