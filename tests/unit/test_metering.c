// What the byte and work limits promise: the same count after a restore, a host that recovers from a refusing
// allocator, and frames whose work is in proportion to their budget.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/binary64.h"
#include "base/maths.h"
#include "support/seeded.h"
#include "support/world.h"

static void add(ges_buffer *text, const char *piece) {
    assert_true(ges_buffer_write(text, piece, strlen(piece)));
}

static void add_copies(ges_buffer *text, const char *piece, int count) {
    while (count-- != 0) {
        add(text, piece);
    }
}

static uint64_t below(ges_generator *generator, uint64_t count) {
    return ges_generator_next(generator) % count;
}

// clang-format off
/// Ways to make a value of `n`, a number, and `a` and `b`, which are earlier values.
static const char *const RECIPES[] = {
    "(from 1 to n)[:fold t be '', i => t + 'abcdefg']", "(from 1 to n)[:fold l be [], i => l + i]",
    "(from 1 to n)[:fold l be [a], i => l | [i, b]]", "(from 1 to n)[:select i => [id: i, hp: a]]",
    "(from 1 to n)[:filter i where i mod 3 = 0]", "(from 1 to n)[:select i => i mod 11][:distinct]",
    "(from 1 to n)[:group by i => 'k' + (i mod 5)]", "(from 1 to n)[:map i by 'k' + i => i]",
    "(from 1 to n)[:map i by 'k' + i => i][:keys]", "(from 1 to n)[:map i by 'k' + i => i][:entries]",
    "'constant'", "'con' + ('stant' + n)[:count]", "['constant', 'x' + n, (n as :Text)]", "parse('\"constant\"')",
    "parse('[id: 1, hp: [2, 3], other: Made(x: 1)]')", "parse(':Message(Other(value: 1) with #one)')",
    "[id: n, hp: 'constant'][:keys]", "('a b constant ' + n)[:split on ' ']", "Keep(a: a, b: n)", "Keep(a: n, b: 1).name",
    "Keep(a: n, b: 1).arguments", "Keep(a: n, b: 1).signature", "roll dice 30d6", ":Vector(n, 2, 3) as :Map",
    "(from 1 to n)[:fold m be [:], i => m | ['k' + i][:map k by k => a]]", "a | ['k' + n][:map k by k => [n]]",
    "(from 1 to n)[:fold m be (from 1 to 90)[:map i by 'k' + i => i], i => m - ('k' + i)]", "a - ('k' + n)",
    "a | [log: (a.log default []) | [n]]", "(from 1 to n)[:fold t be '', i => t + 'äöü']",
    "[(from 1 to n)[:map i by 'k' + i => i]][:select m => (from 1 to 9)[:select i => m | ['k1'][:map k by k => i]]]",
    "(from 1 to 7)[:fold l be [['x' + n][:map k by k => 0]], i => l | [l[:last] | ['x' + n][:map k by k => i]]]",
    "[a, b, a]", "a", "[id: a] | ['k' + n]", "((from 1 to n) as :List) - [2, 3]"};
// clang-format on

static void generate(ges_generator *generator, ges_buffer *script) {
    add(script, "on Tick { emit Keep(a: 1, b: 'constant') }\n"
                "on Keep(a, b) { let n be random from 1 to 90\n");
    for (int send = 0; send < 4; send++) {
        char line[400];
        (void)snprintf(line, sizeof line, "if chance 30%% { emit after %ds Keep(a: %s, b: %s) %s }\n", 1 + send,
                       RECIPES[below(generator, GES_COUNT_OF(RECIPES))],
                       RECIPES[below(generator, GES_COUNT_OF(RECIPES))],
                       below(generator, 3) == 0 ? "with #one, #one, [#two, 'k' + n, #two]" : "");
        add(script, line);
    }
    add(script, "}\n");
}

static void open_small(world *self, const char *source) {
    world_prepare(self);
    self->limits.max_memory_bytes = 200000;
    world_start(self, source);
}

static uint64_t play_frame(world *self) {
    uint64_t hash;
    (void)world_send(self, "Tick()");
    (void)world_wait(self, 1000000);
    assert_ok(ges_host_state_hash(self->host, NULL, &hash));
    return hash;
}

static void test_a_restore_changes_neither_the_count_nor_the_game(void **state) {
    (void)state;
    int limited = 0;
    for (int64_t seed = 1; seed <= 60; seed++) {
        ges_generator generator = seeded(seed);
        ges_buffer script = GES_INIT(ges_buffer);
        generate(&generator, &script);
        world worlds[2];
        world *steady = &worlds[0];
        world *restored = &worlds[1];
        open_small(steady, script.data);
        open_small(restored, script.data);
        for (int frame = 0; frame < 30; frame++) {
            assert_int_equal(play_frame(steady), play_frame(restored));
            if (below(&generator, 3) == 0) {
                ges_buffer save = GES_INIT(ges_buffer);
                assert_ok(ges_host_save(steady->host, NULL, ges_buffer_write, &save, NULL));
                if (below(&generator, 2) == 0) {
                    (void)play_frame(restored);
                } else {
                    world_close(restored);
                    open_small(restored, script.data);
                }
                assert_ok(ges_host_restore(restored->host, save.data, save.length, NULL, NULL));
                ges_buffer_release(&save);
            }
            if (ges_host_memory_used(steady->host) != ges_host_memory_used(restored->host)) {
                fail_msg("The counts differ in frame %d of:\n%s", frame, script.data);
            }
        }
        limited += steady->log.length != 0 && strstr(steady->log.data, "^MaxMemoryBytes") != NULL;
        world_close(steady);
        world_close(restored);
        ges_buffer_release(&script);
    }
    assert_true(limited >= 5);
}

typedef struct ceiling {
    size_t live;
    size_t most;
    size_t calls;
} ceiling;

static void *take(void *user, size_t size) {
    ceiling *self = user;
    self->calls++;
    if (self->live + size > self->most) {
        return NULL;
    }
    self->live += size;
    return malloc(size);
}

static void give(void *user, void *block, size_t size) {
    ((ceiling *)user)->live -= size;
    free(block);
}

static void test_a_host_recovers_from_a_refusing_allocator(void **state) {
    (void)state;
    static const char *const AFTERWARDS[] = {"Maps()", "Queue()", "Timers()", "Load"};
    for (size_t index = 0; index < GES_COUNT_OF(AFTERWARDS); index++) {
        ceiling memory = {0, 2 << 20, 0};
        const ges_allocator allocator = {sizeof allocator, &memory, take, give};
        world self;
        world_prepare(&self);
        self.config.allocator = &allocator;
        world_start(&self, "on Burst { emit Out((from 1 to 90000)[:fold l be [], i => [l, 'item ' + i]]) }\n"
                           "on Maps { emit Out((from 1 to 2000)[:select i => [a: i, b: i, c: i, d: i]][:count]) }\n"
                           "on Queue { for i from 1 to 4000 { emit Nop }; emit Out(2000) }\n"
                           "on Timers { for i from 1 to 4000 { emit after 1s Nop }; emit Out(2000) }\n"
                           "on Nop { }");
        assert_true(world_send(&self, "Burst()"));
        assert_int_equal(ges_host_run_to_completion(self.host, NULL), GES_ERROR_MEMORY);
        assert_log(&self, "!runtime.outOfMemory");
        if (strcmp(AFTERWARDS[index], "Load") == 0) {
            ges_buffer script = GES_INIT(ges_buffer);
            add_copies(&script, "on Other(x) { emit Out(x + 1) }\n", 100);
            world_load(&self, script.data, 0, NULL);
            ges_buffer_release(&script);
        }
        for (int round = 0; strcmp(AFTERWARDS[index], "Load") != 0 && round < 3; round++) {
            size_t calls = memory.calls;
            assert_true(world_send(&self, AFTERWARDS[index]));
            (void)world_run(&self);
            (void)world_wait(&self, 1000000);
            assert_log(&self, "2000");
            assert_true(round < 2 || memory.calls == calls);
        }
        world_close(&self);
        assert_int_equal(memory.live, 0);
    }
}

/// Each round fills another size class, and keeps one object in every hundred alive for good.
static void test_fragmented_pools_stay_small_and_stop_no_script(void **state) {
    (void)state;
    world self;
    world_prepare(&self);
    self.limits.max_memory_bytes = 4 << 20;
    world_start(&self, "on Go { emit Fill(pad: '', kept: []) }\n"
                       "on Fill(pad, kept) {\n"
                       "  let all be (from 1 to 2500000 div (pad[:count] + 64))[:select i => pad + i]\n"
                       "  let few be (from 1 to all[:count] step 100)[:select i => all[i]]\n"
                       "  if pad[:count] < 480 { emit Fill(pad: pad + '0123456789abcdef', kept: [few, kept]) }\n"
                       "  else { emit Out(1) } }");
    assert_true(world_send(&self, "Go()"));
    assert_int_equal(world_run(&self), GES_RUN_COMPLETED);
    assert_log(&self, "1");
    assert_true(self.memory.peak_bytes < (size_t)16 << 20);
    world_close(&self);
}

/// A text of 2^17 times 'a' goes to `Go(t)`. Searching it for 'ab' takes as many units of work.
static const char LONG_TEXT[] = "on Tick { emit Go(t: (from 1 to 17)[:fold t be 'a', i => t + t]) }\n";

typedef struct tally {
    int frames;
    uint64_t executed;
} tally;

static tally play_in_frames(const char *source, bool plain_stepper, int64_t pace, int64_t budget, const char *log) {
    world self;
    world_prepare(&self);
    self.config.plain_stepper = plain_stepper;
    self.limits.max_frame_work_per_opcode = pace;
    world_start(&self, source);
    assert_true(world_send(&self, "Tick()"));
    tally total = {0, 0};
    for (; !ges_host_is_idle(self.host); total.frames++) {
        assert_ok(ges_host_execute_frame(self.host, budget, &self.result));
        assert_true(self.result.executed_opcodes <= (uint64_t)budget);
        total.executed += self.result.executed_opcodes;
    }
    assert_log(&self, log);
    world_close(&self);
    return total;
}

static void test_a_frame_pauses_for_work_however_it_is_spread(void **state) {
    (void)state;
    static const struct {
        const char *start, *repeated, *end;
    } SPREADS[] = {
        {"", "on Go(t) { if 'ab' in t emit No }\n", "on Go(t) { emit Out(1) }"},
        {"on Go(t) {\n", "if 'ab' in t emit No\n", "emit Out(1) }"},
        {"function holds(_ t) be 'ab' in t\non Go(t) {\n", "if holds(t) emit No\n", "emit Out(1) }"},
        {"on Go(t) { for i from 1 to 60 { if 'ab' in t emit No }; emit Out(1) }", "", ""},
        {"on Look(t) { if 'ab' in t emit No }\non Go(t) {\n", "emit Look(t: t)\n", "emit Out(1) }"},
    };
    for (size_t index = 0; index < GES_COUNT_OF(SPREADS); index++) {
        ges_buffer script = GES_INIT(ges_buffer);
        add(&script, LONG_TEXT);
        add(&script, SPREADS[index].start);
        add_copies(&script, SPREADS[index].repeated, 60);
        add(&script, SPREADS[index].end);
        tally whole = play_in_frames(script.data, false, 0, 20000, "1");
        assert_int_equal(whole.frames, 1);
        for (int plain = 0; plain < 2; plain++) {
            // The share is 385,536 units, which the third search passes.
            tally paced = play_in_frames(script.data, plain, 16, 20000, "1");
            assert_in_range(paced.frames, 20, 22);
            assert_int_equal(paced.executed, whole.executed);
            assert_int_equal(play_in_frames(script.data, plain, 16, 7, "1").executed, whole.executed);
        }
        ges_buffer_release(&script);
    }
}

static void test_failures_and_filters_count_towards_a_frame(void **state) {
    (void)state;
    static const char *const HANDLERS[] = {"on Go without #late { }\n", "on Go { emit after -1s Go }\n"};
    for (size_t index = 0; index < GES_COUNT_OF(HANDLERS); index++) {
        ges_buffer script = GES_INIT(ges_buffer);
        add(&script, "on Tick { for i from 1 to 1000 { emit after 1s Go with #late } }\non Go { }\n");
        add_copies(&script, HANDLERS[index], index == 0 ? 500 : 5);
        world self;
        world_open(&self, script.data);
        assert_true(world_send(&self, "Tick()"));
        (void)world_run(&self);
        assert_ok(ges_host_advance_clock(self.host, 1000000));
        assert_ok(ges_host_execute_frame(self.host, 20000, &self.result));
        assert_true(self.result.executed_opcodes < 20000);
        assert_in_range(self.result.processed_messages, 300, 900);
        world_close(&self);
        ges_buffer_release(&script);
    }
}

static void test_timers_that_fall_due_together_are_spread_over_frames(void **state) {
    (void)state;
    world self;
    world_open(&self, "on Tick { for i from 1 to 10000 { emit after 1s Go(i: i) } }\n"
                      "on Go(i) { if i = 1 { emit Go(i: 0) }; if i mod 5000 = 0 { emit Out(i) } }");
    assert_true(world_send(&self, "Tick()"));
    (void)world_run(&self);
    assert_ok(ges_host_advance_clock(self.host, 1000000));
    assert_ok(ges_host_execute_frame(self.host, 100, &self.result));
    assert_int_equal(self.result.state, GES_RUN_PAUSED);
    assert_int_equal(self.result.executed_opcodes, 0);
    while (self.result.state == GES_RUN_PAUSED) {
        assert_ok(ges_host_execute_frame(self.host, 100, &self.result));
    }
    assert_log(&self, "5000 10000 0");
    world_close(&self);
}

static void test_large_jobs_give_their_answer_or_a_limit(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"((from 1 to 100000) as :List)[:shuffle][:sort ascending][100000 + zero]", "100000"},
        {"(((from 1 to 100000 + zero) as :List)[:shuffle] as :Dice)[:count]", "100000"},
        {"(roll dice 32767d32767)[:count]", "32767"},
        {"(from 1 to 60000)[:map i by 'key' + i => i][:count]", "60000"},
        {"(from 1 to 50000)[:fold t be '', i => t + 'abcdefghijklmnop'][:count]", "800000"},
        {"[(from 1 to 700) as :List][:select l => (l - l)[:sum x => x]][:count]", "1"},
        {"huge[:count]", "1000000000000000000"},
        {"huge[:reverse][:first]", "1000000000000000000"},
        {"huge[:drop first 2][:first]", "3"},
        {"huge as :List", "^MaxMemoryBytes"},
        {"huge[:shuffle]", "^MaxMemoryBytes"},
        {"huge[:select i => i]", "^MaxExecutionSteps"},
        {"huge starts with huge", "true"},
        {"huge[:contains all huge]", "^MaxLoopIterations"},
        {"(from 1 to 4294967297 + zero) as :List", "^MaxMemoryBytes"},
    };
    for (size_t index = 0; index < GES_COUNT_OF(CASES); index++) {
        char source[300];
        (void)snprintf(source, sizeof source,
                       "on Go(one) { let zero be one - 1; let huge be :Range(1, 1000000000000000000 + zero)\n"
                       "emit Out(%s) }",
                       CASES[index][0]);
        world self;
        world_open(&self, source);
        assert_true(world_send(&self, "Go(one)"));
        (void)world_run(&self);
        assert_log(&self, CASES[index][1]);
        world_close(&self);
    }
}

static void test_the_quick_remainder_is_exact(void **state) {
    (void)state;
    ges_generator generator = seeded(1);
    for (int round = 0; round < 20000; round++) {
        double dividend = ges_binary64_from_bits(ges_generator_next(&generator));
        // Every other divisor is shifted down, which gives subnormal ones of every length.
        double divisor =
            ges_binary64_from_bits(ges_generator_next(&generator) >> (round % 2 != 0 ? round / 2 % 64 : 0));
        if (isfinite(dividend) && isfinite(divisor) && divisor != 0) {
            assert_int_equal(ges_binary64_bits(ges_fmod(dividend, divisor)),
                             ges_binary64_bits(fmod(dividend, divisor)));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_restore_changes_neither_the_count_nor_the_game),
        cmocka_unit_test(test_a_host_recovers_from_a_refusing_allocator),
        cmocka_unit_test(test_fragmented_pools_stay_small_and_stop_no_script),
        cmocka_unit_test(test_a_frame_pauses_for_work_however_it_is_spread),
        cmocka_unit_test(test_failures_and_filters_count_towards_a_frame),
        cmocka_unit_test(test_timers_that_fall_due_together_are_spread_over_frames),
        cmocka_unit_test(test_large_jobs_give_their_answer_or_a_limit),
        cmocka_unit_test(test_the_quick_remainder_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
