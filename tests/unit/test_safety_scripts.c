// Hostile scripts. Each ends at a limit that is reported by name, and its host then serves an ordinary message.
#include <stdio.h>
#include <string.h>

#include "base/attributes.h"
#include "support/compiling.h"
#include "support/files.h"
#include "support/world.h"

#define WORK "MaxHandlerWork"
#define BYTES "MaxMemoryBytes"

static const char ORDINARY[] = "on Ping(value) { emit Out('pong ' + [value, value + 1]) }";

/// Large values that take little work to make. `big(t, n)` repeats a text 2^n times.
static const char PRELUDE[] =
    "record :Unit as { hp: :Number }\n"
    "function big(_ t, _ n) be :Range(1, n)[:fold a be t, i => a + a]\n"
    "function graph(_ n) be :Range(1, n)[:fold a be [1], i => [a, a]]\n"
    "function numbers() be :Range(1, 1000) as :List\n"
    "function alike() be :Range(1, 20)[:select i => big('a', 12) + i]\n"
    "function buried() be :Range(1, 100)[:select i => :Range(1, 13)[:fold a be i, j => [a]]]\n";

/// A host with small limits, so that reaching them is quick.
static void prepare_small(world *self) {
    world_prepare(self);
    self->limits.max_memory_bytes = INT64_C(4) << 20;
    self->limits.max_handler_work = 200000;
    self->limits.max_cascade_messages = 100000;
}

/// Sends `Main(args)` and runs all that follows. Gives the name of the first limit, or "".
static const char *run_hostile(world *self, const char *source) {
    world_load(self, source, 0, NULL);
    world_load(self, ORDINARY, 0, NULL);
    assert_true(world_send(self, "Main(args)"));
    assert_int_not_equal(world_run(self), GES_RUN_PAUSED);
    return self->result.limit != NULL ? self->result.limit->name : "";
}

/// The hostile script stays loaded, and the ordinary message waits its turn behind all that it has queued.
static void serve_and_close(world *self) {
    assert_true(world_send(self, "Ping(value)"));
    do {
        self->log.length = 0;
        assert_int_not_equal(world_run(self), GES_RUN_ERROR);
    } while ((self->log.length == 0 || strstr(self->log.data, "pong") == NULL) && !ges_host_is_idle(self->host) &&
             self->result.state != GES_RUN_WAITING);
    assert_true(self->log.length != 0 && strstr(self->log.data, "pong [1, 2]") != NULL);
    assert_true(ges_host_memory_used(self->host) <= (uint64_t)self->limits.max_memory_bytes);
    world_close(self);
}

static void assert_stops(world *self, const char *main_body, const char *limit) {
    char source[2000];
    (void)snprintf(source, sizeof source, "%son Main(args) {\n%s\n}", PRELUDE, main_body);
    world_start(self, NULL);
    const char *reached = run_hostile(self, source);
    if (strcmp(reached, limit) != 0) {
        fail_msg("%s\nreached '%s', not %s", main_body, reached, limit);
    }
    assert_true(self->memory.peak_bytes < 4 * (uint64_t)self->limits.max_memory_bytes + (4 << 20));
    serve_and_close(self);
}

static void repeated_work_on_a_large_value_is_paid_for(void **state) {
    (void)state;
    // Two values, and a statement on them that takes far more than constant time.
    static const char *const cases[][3] = {
        {"big('a', 16)", "big('a', 16)", "x = y"},
        {"big('a', 16) as :Tag", "big('a', 16) as :Tag", "[x] = [y]"},
        {"big('a', 16)", "big('a', 8) + 'ba'", "y in x"},
        {"big('a', 16)", "big('a', 16)", "x starts with y"},
        {"big('a', 16)", "0", "x + 'b'"},
        {"big('a', 16)", "0", "x as :Tag"},
        {"big('1', 16)", "0", "x as :Number"},
        {"big(' ', 16)", "0", "parse x"},
        {"'[' + big('1,', 12) + ']'", "0", "parse x"},
        {"big('a', 12)", "0", "x as :List"},
        {"[big('\"', 12)]", "0", "x as :Text"},
        {"big('a', 16)", "[1, 2]", "y[:group by i => x]"},
        {"big('a', 16)", "[1, 2]", "y[:map i by x => i]"},
        {"big('a', 16)", "[1, 2]", "y[:distinct by i => x]"},
        {"alike()", "0", "x[:sort descending]"},
        {"alike()", "0", "x[:take highest 2]"},
        {"alike()[:map k by k => 1]", "big('a', 12) + 7", "x[y]"},
        {"alike()[:map k by k => 1]", "alike()[:map k by k => 2]", "x | y"},
        {"alike()[:map k by k => 1]", "alike()", "x - y"},
        {"alike()[:select k => k as :Tag]", "0", "emit Nobody with x"},
        {"graph(60)", "0", "emit Nobody with x"},
        {"graph(60)", "graph(60)", "x = y"},
        {"buried()", "0", "x[:distinct]"},
        {"buried()", "buried()", "x & y"},
        {"numbers()", "-1", "y in x"},
        {"numbers()", "numbers()", "x[:contains all y]"},
        {"numbers()", "0", "x[:shuffle]"},
        {"numbers()", "0", "x[:choose 900 at random]"},
        {"numbers()", "0", "x[:reverse]"},
        {"numbers()", "0", "x as :Dice"},
        {"numbers()", "numbers()", "x zip y"},
        {"0", "0", "roll dice 1000d6"},
        {":Range(0.5, 9223372036854775807)", ":Range(0.5, 4000000000000000000)", "x starts with y"},
        {":Range(1, 9223372036854775807)", "0", "x[:contains all x]"},
        {":Range(1, 9000)", "0", "x as :List"},
        {"parse ':Series(fibonacci, offset: 1400)'", "0", "x[:take first 70]"},
    };
    for (size_t index = 0; index < GES_COUNT_OF(cases) * 2; index++) {
        const char *const *parts = cases[index / 2];
        char body[400];
        (void)snprintf(body, sizeof body, "emit Go(%s, %s) }\non Go(_ x, _ y) { for n from 1 to 5000 { %s%s }",
                       parts[0], parts[1], strncmp(parts[2], "emit", 4) == 0 ? "" : "let z be ", parts[2]);
        world self;
        prepare_small(&self);
        self.config.plain_stepper = index % 2 != 0;
        assert_stops(&self, body, WORK);
    }
}

static void growth_ends_at_the_byte_limit(void **state) {
    (void)state;
    static const char *const bodies[] = {
        "emit Out(big('a', 70))", "emit Out(:Range(1, 70)[:fold a be [1], i => a | a])",
        "emit Out(:Range(1, 70)[:fold a be :Dice[1], i => a | a])", "emit Out(graph(60) as :Text)",
        "emit Out(:Range(1, 70)[:fold a be '\"', i => [a] as :Text])", "emit Out(big('a', 20) as :List)",
        "emit Grow([]) }\non Grow(_ x) { emit Grow(:Range(1, 1000)[:fold a be x, i => [a]])",
        "emit Flood }\non Flood { emit Flood\nemit Flood",
        "emit Flood }\non Flood { emit Flood\nfor i from 1 to 100 { emit after 3600s Flood }",
        // Each round fills another size class, and keeps one object in every block of it.
        ("emit Fill(1, []) }\non Fill(_ n, _ kept) { let piece be :Range(1, n)[:fold a be '', i => a + big('a', 4)]\n"
         "let all be :Range(1, 3000)[:select i => piece + i]\n"
         "emit Fill(n + 1, [kept, :Range(1, 3000, 40)[:select i => all[i]]])")};
    for (size_t index = 0; index < GES_COUNT_OF(bodies); index++) {
        world self;
        prepare_small(&self);
        self.limits.max_handler_work = 0;
        assert_stops(&self, bodies[index], BYTES);
    }
}

/// The byte and work limits do not rely on the specification's.
static void our_limits_hold_with_the_others_off(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"emit Out(:Range(1, 9223372036854775807) as :List)", BYTES},
        {"emit Out(:Range(1, 4000000000)[:shuffle])", BYTES},
        {"emit Out(:Range(1, 4000000000)[:select i => i])", BYTES},
        {"let x be :Range(1, 500) as :List\nemit Out(x * x)", BYTES},
        {"let x be :Range(1, 9223372036854775807)\nemit Out(x[:contains all x])", WORK},
        {"for i from 1 to 9223372036854775807 { emit Main(args: i) }", BYTES},
    };
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        world self;
        world_prepare(&self);
        self.limits = (ges_limits){sizeof(ges_limits), .max_processed_events_per_run = 64, .max_call_depth = 64,
                                   .max_memory_bytes = 1 << 20, .max_handler_work = 1000000};
        world_start(&self, ORDINARY);
        char source[200];
        ges_instance *hostile;
        (void)snprintf(source, sizeof source, "on Main(args) { %s }", cases[index][0]);
        world_load(&self, source, 0, &hostile);
        assert_true(world_send(&self, "Main(args)"));
        assert_int_equal(world_run(&self), GES_RUN_LIMIT_REACHED);
        assert_string_equal(self.result.limit->name, cases[index][1]);
        assert_ok(ges_instance_unload(hostile));
        ges_instance_release(hostile);
        serve_and_close(&self);
    }
}

typedef struct reports {
    size_t count;
    size_t bytes;
    uint32_t column;
} reports;

static bool count_bytes(void *total, const void *bytes, size_t length) {
    (void)bytes;
    *(size_t *)total += length;
    return true;
}

static void print_limit(void *user, const ges_limit_event *event) {
    reports *seen = user;
    seen->count++;
    seen->column = event->diagnostic->location->column;
    assert_string_equal(event->name, "MaxRangeItems");
    assert_null(event->diagnostic->location->line_text.data);
    assert_ok(ges_diagnostic_write(event->diagnostic, GES_DIAGNOSTIC_JSON, count_bytes, &seen->bytes));
}

/// MaxRangeItems does not end the handler. This would take minutes if each report walked its line or copied its names.
static void a_limit_reported_in_a_loop_ignores_the_size_of_its_source(void **state) {
    (void)state;
    enum {
        LENGTH = 1000000
    };
    ges_buffer source = GES_INIT(ges_buffer);
    compiling_repeat(&source, "module ", 1);
    compiling_repeat(&source, "m", LENGTH);
    compiling_repeat(&source, "\non Main(args) { let t be '", 1);
    compiling_repeat(&source, "\u00E9", LENGTH);
    compiling_repeat(&source, "'; for i from 1 to 9000 { for j from args to 20000 {} } }", 1);
    reports seen = {0};
    world self;
    world_prepare(&self);
    self.limits.max_range_items = 10000;
    self.observer = (ges_observer){sizeof(ges_observer), &seen, .limit_reached = print_limit};
    world_start(&self, NULL);
    assert_string_equal(run_hostile(&self, source.data), "MaxRangeItems");
    assert_int_equal(seen.count, 9000);
    assert_in_range(seen.bytes, 9000, 9000 * 1000);
    assert_in_range(seen.column, LENGTH + 50, LENGTH + 70);
    serve_and_close(&self);
    ges_buffer_release(&source);
}

/// The limits are for one handler, and a program can have thousands for one message. A frame's budget covers them all.
static void a_frame_ends_on_time_among_many_handlers(void **state) {
    (void)state;
    ges_buffer source = GES_INIT(ges_buffer);
    compiling_repeat(&source, "on Main(args) { for i from 1 to 9000 {} }\n", 3000);
    world self;
    world_open(&self, ORDINARY);
    ges_instance *hostile;
    world_load(&self, source.data, 0, &hostile);
    assert_true(world_send(&self, "Main(args)"));
    assert_ok(ges_host_execute_frame(self.host, 50000, &self.result));
    assert_int_equal(self.result.state, GES_RUN_PAUSED);
    assert_int_equal(self.result.executed_opcodes, 50000);
    assert_ok(ges_instance_unload(hostile));
    ges_instance_release(hostile);
    serve_and_close(&self);
    ges_buffer_release(&source);
}

/// All that an engine might do with a value that a script hands it.
static ges_status export_value(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    ges_message *kept;
    size_t bytes = 0;
    bool equal;
    assert_ok(ges_message_keep(NULL, message, &kept));
    assert_ok(ges_value_equal(ges_message_value(kept), ges_message_value(message), &equal));
    assert_true(equal);
    assert_int_equal(ges_value_hash(ges_message_value(kept)), ges_value_hash(ges_message_value(message)));
    world_note(user, ges_value_write(ges_message_value(kept), count_bytes, &bytes) == GES_OK ? "text" : "no-text");
    world_note(user, ges_message_write_json(kept, count_bytes, &bytes, NULL) == GES_OK ? "json" : "no-json");
    ges_message_release(kept);
    return GES_OK;
}

static void the_shared_collection_ends_as_it_should(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"deep-release", "", "text json"}, {"emit-fan-out", BYTES, NULL},
        {"huge-powers", "", NULL},         {"quadratic-opcodes", WORK, NULL},
        {"shared-equal", "", NULL},        {"shared-export", "", ">Done no-text no-json"},
        {"shared-text", BYTES, NULL},      {"text-doubling", BYTES, NULL}};
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        char path[1024];
        ges_buffer source = GES_INIT(ges_buffer);
        (void)snprintf(path, sizeof path, "%s/../shared/hostile/%s.ges", GES_SOURCE_DIR, cases[index][0]);
        if (!read_whole_file(path, &source)) {
            print_message("Skipped: ../shared/hostile is missing.\n");
            skip();
        }
        // The end-to-end tests run these under the default limits.
        world self;
        world_prepare(&self);
        self.limits.max_memory_bytes = (index == 0 ? INT64_C(32) : 4) << 20;
        self.limits.max_handler_work = 3000000;
        world_start(&self, NULL);
        assert_ok(ges_host_on(self.host, "ConsoleOut", export_value, &self));
        assert_string_equal(run_hostile(&self, source.data), cases[index][1]);
        if (cases[index][2] != NULL) {
            assert_log(&self, cases[index][2]);
        }
        serve_and_close(&self);
        ges_buffer_release(&source);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(repeated_work_on_a_large_value_is_paid_for),
                                       cmocka_unit_test(growth_ends_at_the_byte_limit),
                                       cmocka_unit_test(our_limits_hold_with_the_others_off),
                                       cmocka_unit_test(a_limit_reported_in_a_loop_ignores_the_size_of_its_source),
                                       cmocka_unit_test(a_frame_ends_on_time_among_many_handlers),
                                       cmocka_unit_test(the_shared_collection_ends_as_it_should)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
