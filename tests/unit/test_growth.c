// Changing what has one owner takes constant work, so ten times the changes cost about ten times as much.
#include <stdio.h>

#include "host/host.h"
#include "support/world.h"

typedef struct job {
    const char *start;  ///< The state `s` at first.
    const char *change; ///< The next state, in round `i` of `n`.
    const char *size;   ///< Must come to `n` in the end.
} job;

static const char SHARED[] = "record :Log as { log: :List, last: :Number }\n"
                             "function put(_ m, _ key, _ value) be m | [key][:map k by k => value]\n"
                             "function filed(_ m, _ key, _ item) be put(m, key, (m[key] default []) | [item])\n"
                             "function nested(_ m, _ a, _ b, _ v) be put(m, a, put(m[a], b, v))\n"
                             "function relogged(_ s, _ log) be s | [log: log]\n"
                             "function pushed(_ list, _ item) be list | [item]\n"
                             "function logged(_ s, _ i) be s | [log: pushed(s.log, i)]\n";

#define KEYS ":Range(1, n)[:map j by 'k' + j => 0]"

// clang-format off
static const job JOBS[] = {
    {KEYS, "s | [k1: s.k1 + 1]", "s.k1"},
    {"[:]", "s | ['k' + i][:map k by k => i]", "s[:count]"},
    {"[:]", "s | ['k' + i]", "s[:count]"},
    {"[:]", "s | ['a' + i, 'a1'][:map k by k => i]", "s[:count]"},
    {"[:]", "put(s, i, [i])", "s[:count]"},
    {KEYS, "s - ('k' + i)", "n - s[:count]"},
    {KEYS, "put(s - ('k' + i), 'new' + i, i)", "s[:keys][:count k where k starts with 'new']"},
    {"[log: [], sum: 0]", "[log: s.log | [i], sum: s.sum + i]", "s.log[:count]"},
    {"[log: [], sum: 0]", "[sum: s.log[:count], log: s.log + i]", "s.log[:count]"},
    {"[log: '', sum: 0]", "s | [log: s.log + 'ü']", "s.log[:count]"},
    {"[log: []]", "logged(s, i)", "s.log[:count]"},
    {"[log: []]", "logged(s, i) when i mod 2 = 0 otherwise s", "s.log[:count] * 2"},
    {"[log: []]", "s | [log: (s.log | [i]) when i mod 2 = 0 otherwise s.log]", "s.log[:count] * 2"},
    {"[seen: [:], last: 0]", "[seen: put(s.seen, i, true), last: i]", "s.seen[:count]"},
    {"[a: [log: [], c: 1]]", "s | [a: s.a | [log: s.a.log | [i]]]", "s.a.log[:count]"},
    {"[a: [log: [], c: 1], d: 2]", "[a: [log: s.a.log | [i], c: s.a.c], d: s.d]", "s.a.log[:count]"},
    {"[a: [b: [log: []]]]", "s | [a: s.a | [b: s.a.b | [log: s.a.b.log | [i]]]]", "s.a.b.log[:count]"},
    {"[:]", "s | ['k' + i mod 2][:map k by k => (s[k] default []) | [i]]", "s.k0[:count] * 2"},
    {"[k: [:]]", "s | [('k' + i)[1]][:map k by k => put(s[k], i, i)]", "s.k[:count]"},
    {"[[log: []], [log: []]]", "s[:select each => each | [log: each.log | [i]]]", "s[2].log[:count]"},
    {"[all: [[log: []]]]", "s | [all: s.all[:select each => logged(each, i)]]", "s.all[1].log[:count]"},
    {":Log(log: [], last: 0)", ":Log(log: s.log | [i], last: i)", "s.log[:count]"},
    {"[:]", "put(s, 'a', (s['a'] default []) | [i])", "s.a[:count]"},
    {"[:]", "put(s, 'k' + i mod 2, (s['k' + i mod 2] default []) | [i])", "s.k0[:count] * 2"},
    {"[:]", "filed(s, 'k' + i mod 2, i)", "s.k0[:count] * 2"},
    {"[bags: [:]]", "s | [bags: put(s.bags, 'a', (s.bags['a'] default []) | [i])]", "s.bags.a[:count]"},
    {"[k: [:]]", "nested(s, 'k', 'j' + i, i)", "s.k[:count]"},
    {"[k: " KEYS "]", "put(s, 'k', s['k'] - ('k' + i))", "n - s.k[:count]"},
    {"[k: [log: []]]", "put(s, 'k', logged(s['k'], i))", "s.k.log[:count]"},
    {"[log: []]", "relogged(s, s.log | [i])", "s.log[:count]"},
    {"[log: []]", "s | [log: s.log | [s.log[:count]]]", "s.log[:count]"},
    {"[[], 0]", "[s[1] | [i], s[2] + 1]", "s[1][:count]"},
    {"[pair: [[], 0], last: 0]", "[pair: [s.pair[1] | [i], s.pair[2]], last: i]", "s.pair[1][:count]"},
    {":Range(1, n) as :List", "s[:drop last 1]", "n - s[:count]"},
    {"[stack: []]", "s | [stack: (s.stack | [i, i])[:drop last 1]]", "s.stack[:count]"},
    {"[text: :Range(1, n)[:fold t be '', j => t + 'ü'], found: 0]",
     "s | [found: s.found + (1 when s.text[i] = 'ü' otherwise 0)]", "s.found"},
    {"[all: " KEYS ", sum: 0]", "s | [sum: s.sum + 1 + s.all[:first]]", "s.sum"}};
// clang-format on

typedef enum setting {
    FAST,
    STEPPED,
    DEPTH_LIMITED,
    SETTING_COUNT
} setting;

static ges_status add_work(world *self, ges_context *context) {
    (void)context;
    const ges_heap *heap = self->host->heap;
    *(int64_t *)self->subject += self->host->handler_work - heap->work_left - heap->work_reserve;
    return GES_OK;
}

/// Starts a job as one fold, or else with a message for each round, which `send` sends.
static void start(world *self, const job *task, int size, setting how, const char *send, int64_t *work) {
    char source[2000];
    if (send != NULL) {
        (void)snprintf(source, sizeof source,
                       "%son Go { let n be %d\nemit Round(s: %s, i: 1, n: n) }\n"
                       "on Round(s, i, n) { if i <= n { %s Round(s: %s, i: i + 1, n: n) } else { emit Out(%s) }\n"
                       "let done be :test.hook() }",
                       SHARED, size, task->start, send, task->change, task->size);
    } else {
        (void)snprintf(source, sizeof source,
                       "%sfunction grown(_ n) be :Range(1, n)[:fold s be %s, i => %s]\nfunction size(_ s, _ n) be %s\n"
                       "on Go { emit Out(size(grown(%d), %d))\nlet done be :test.hook() }",
                       SHARED, task->start, task->change, task->size, size, size);
    }
    world_prepare(self);
    self->config.plain_stepper = how == STEPPED;
    self->limits.max_value_depth = how == DEPTH_LIMITED ? 64 : 0;
    world_start(self, source);
    self->hook = add_work;
    self->subject = work;
    assert_true(world_send(self, "Go()"));
    (void)world_run(self);
}

static int64_t work_of(const job *task, int size, setting how, bool by_messages) {
    int64_t work = 0;
    world self;
    start(&self, task, size, how, by_messages ? "emit" : NULL, &work);
    char expected[16];
    (void)snprintf(expected, sizeof expected, "%d", size);
    assert_log(&self, expected);
    world_close(&self);
    return work;
}

static void assert_linear(bool by_messages, size_t count) {
    int failures = 0;
    for (const job *task = JOBS; task != JOBS + count; task++) {
        for (int how = 0; how < SETTING_COUNT; how++) {
            // Each round counts one, since some take no work. A new key pays a logarithm, for its place in the order.
            int64_t small = 300 + work_of(task, 300, (setting)how, by_messages);
            int64_t large = 3000 + work_of(task, 3000, (setting)how, by_messages);
            if (large > small * 14) {
                print_error("%s, in setting %d: %lld, then %lld\n", task->change, how, (long long)small,
                            (long long)large);
                failures++;
            }
        }
    }
    assert_int_equal(failures, 0);
}

static void a_fold_changes_its_accumulator_in_place(void **state) {
    (void)state;
    assert_linear(false, GES_COUNT_OF(JOBS));
}

/// The last job is left out, as each handler pays for the order of a table again.
static void a_handler_changes_its_arguments_in_place(void **state) {
    (void)state;
    assert_linear(true, GES_COUNT_OF(JOBS) - 1);
}

/// Each of these sorts tables or pins objects, which must change neither the work nor the bytes of what follows.
static void meddle(world *self, int round) {
    ges_snapshot *snapshot = NULL;
    ges_buffer save = GES_INIT(ges_buffer);
    int64_t work = *(int64_t *)self->subject;
    assert_ok(ges_host_snapshot(self->host, &snapshot));
    for (int ahead = 0; ahead < 3; ahead++) {
        (void)world_wait(self, 1000000);
    }
    assert_ok(ges_host_rewind(self->host, snapshot, NULL));
    if (round % 5 == 0) {
        assert_ok(ges_host_save(self->host, NULL, ges_buffer_write, &save, NULL));
    }
    if (round % 10 == 0) {
        assert_ok(ges_host_restore(self->host, save.data, save.length, NULL, NULL));
    }
    *(int64_t *)self->subject = work;
    self->log.length = 0;
    (void)world_wait(self, 1000000);
    ges_buffer_release(&save);
    ges_snapshot_release(snapshot);
}

static void snapshots_and_saves_change_no_count(void **state) {
    (void)state;
    for (const job *task = JOBS; task != JOBS + GES_COUNT_OF(JOBS); task++) {
        for (int how = 0; how < DEPTH_LIMITED; how++) {
            world worlds[2];
            int64_t work[2] = {0, 0};
            start(&worlds[0], task, 24, (setting)how, "emit after 1s", &work[0]);
            start(&worlds[1], task, 24, (setting)how, "emit after 1s", &work[1]);
            for (int round = 1; round <= 24; round++) {
                (void)world_wait(&worlds[0], 1000000);
                meddle(&worlds[1], round);
                if (work[0] != work[1] ||
                    ges_host_memory_used(worlds[0].host) != ges_host_memory_used(worlds[1].host)) {
                    fail_msg("%s differs in round %d of setting %d", task->change, round, how);
                }
            }
            assert_log(&worlds[1], "24");
            world_close(&worlds[0]);
            world_close(&worlds[1]);
        }
    }
}

static void only_the_last_recipient_takes_a_message_that_nothing_else_holds(void **state) {
    (void)state;
    world self;
    world_open(&self, "on Go { let held be Grow(list: [1] | [random from 2 to 2])\nemit held\nemit held\n"
                      "emit Grow(list: [1] | [random from 5 to 5]) }\n"
                      "on Grow(list) { emit Out((list | [3])[:count]) }\n"
                      "on Grow(list) { emit Out((list | [4, 5])[:count]) }");
    assert_true(world_send(&self, "Go()"));
    (void)world_run(&self);
    assert_log(&self, "3 4 3 4 3 4");
    world_close(&self);
}

/// A warm host makes no message for a call, which must not show in what lockstep depends on.
static void a_call_does_the_work_of_a_send(void **state) {
    (void)state;
    static ges_value items[1000];
    int64_t work[4] = {0};
    ges_value list;
    ges_signature *grow;
    world self;
    world_open(&self, "on Grow(list) { let longer be list | [1]\nlet done be :test.hook()\nemit Out(longer[:count]) }");
    self.hook = add_work;
    assert_ok(ges_make_list(NULL, items, GES_COUNT_OF(items), &list));
    assert_ok(ges_signature_parse(ges_host_heap(self.host), "Grow(list)", &grow));
    self.subject = &work[0];
    assert_ok(ges_host_send(self.host, grow, &list, 1, NULL));
    (void)world_run(&self);
    for (size_t round = 1; round < GES_COUNT_OF(work); round++) {
        self.subject = &work[round];
        assert_ok(ges_host_call(self.host, grow, &list, 1, NULL));
        assert_int_equal(work[round], work[0]);
    }
    ges_signature_release(grow);
    ges_value_release(list);
    world_close(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fold_changes_its_accumulator_in_place),
        cmocka_unit_test(a_handler_changes_its_arguments_in_place), cmocka_unit_test(a_call_does_the_work_of_a_send),
        cmocka_unit_test(snapshots_and_saves_change_no_count),
        cmocka_unit_test(only_the_last_recipient_takes_a_message_that_nothing_else_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
