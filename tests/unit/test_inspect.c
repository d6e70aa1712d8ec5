// Inspectors: attaching to a live host, stopping, and reading frames and registers.
#include <string.h>

#include "support/world.h"

static const char SCRIPT[] = "function grown(_ items) be items | [3]\n"
                             "on Go(n) {\n"
                             "    let first be [n, 2]\n"
                             "    let second be first | [n]\n"
                             "    for item in grown(second) emit Out(item)\n"
                             "}\n";

typedef struct watcher {
    ges_verdict verdict;
    uint32_t stop_line; ///< Stops once, at the first instruction there.
    bool stops_always;
    bool has_stopped;
    uint64_t instructions;
    uint64_t starts;
    uint64_t sends;
    uint64_t hidden; ///< Registers that held something of the machine's own.
} watcher;

static uint32_t line_of(const ges_stack_frame *frame) {
    ges_location place = GES_INIT(ges_location);
    assert_ok(ges_program_locate(frame->program, frame->address, &place));
    return place.line;
}

static ges_verdict watch(void *user, const ges_host *host, const ges_stack_frame *frame) {
    watcher *self = user;
    if ((self->stops_always && !self->has_stopped) || line_of(frame) == self->stop_line) {
        self->stop_line = 0;
        self->has_stopped = true;
        return GES_VERDICT_STOP;
    }
    self->has_stopped = false;
    self->instructions++;
    self->starts += frame->is_start;
    self->sends += frame->sends != NULL && frame->arguments.count == 1;
    for (size_t index = 0; index < frame->register_count; index++) {
        ges_value value;
        self->hidden += !ges_host_register(host, 0, index, &value);
    }
    assert_int_equal(ges_host_inspect((ges_host *)host, NULL, NULL), GES_ERROR_STATE);
    return self->verdict;
}

static ges_value variable(const ges_host *host, size_t level, const char *name) {
    ges_stack_frame frame = GES_INIT(ges_stack_frame);
    ges_debug_symbol symbol = GES_INIT(ges_debug_symbol);
    ges_value value = ges_nothing();
    assert_ok(ges_host_frame(host, level, &frame));
    for (size_t index = 0; ges_program_symbol(frame.program, index, &symbol) == GES_OK; index++) {
        if (strcmp(symbol.name.data, name) == 0) {
            assert_true(ges_host_register(host, level, symbol.register_index, &value));
        }
    }
    return value;
}

static void call_go(world *w) {
    ges_signature *go;
    ges_value one = ges_integer(1);
    assert_ok(ges_signature_parse(ges_host_heap(w->host), "Go(n)", &go));
    assert_ok(ges_host_call(w->host, go, &one, 1, &w->result));
    ges_signature_release(go);
}

static void an_inspector_comes_and_goes_and_changes_no_result(void **state) {
    (void)state;
    world w;
    world_open(&w, SCRIPT);
    call_go(&w);
    assert_log(&w, "1 2 1 3");
    uint64_t executed = w.result.executed_opcodes;
    for (ges_verdict verdict = GES_VERDICT_RUN; verdict <= GES_VERDICT_RUN_AND_KEEP; verdict++) {
        watcher seen = {.verdict = verdict};
        assert_ok(ges_host_inspect(w.host, watch, &seen));
        world_load(&w, "on Other { emit Out(0) }", 0, NULL);
        call_go(&w);
        assert_log(&w, "1 2 1 3");
        assert_int_equal(w.result.executed_opcodes, executed);
        assert_true(seen.starts == 1 && seen.sends == 4 && seen.hidden > 0);
        assert_ok(ges_host_inspect(w.host, NULL, NULL));
        call_go(&w);
        assert_log(&w, "1 2 1 3");
        assert_int_equal(seen.instructions, executed);
    }
    world_close(&w);
}

static void a_stopped_script_shows_its_frames_and_kept_variables(void **state) {
    (void)state;
    world w;
    world_open(&w, SCRIPT);
    call_go(&w);
    assert_log(&w, "1 2 1 3");
    watcher seen = {.verdict = GES_VERDICT_RUN_AND_KEEP, .stop_line = 1};
    assert_ok(ges_host_inspect(w.host, watch, &seen));
    call_go(&w);
    assert_int_equal(w.result.state, GES_RUN_PAUSED);
    ges_stack_frame frame = GES_INIT(ges_stack_frame);
    assert_ok(ges_host_frame(w.host, 0, &frame));
    assert_true(frame.callers == 1 && line_of(&frame) == 1 && !frame.is_start);
    assert_string_equal(ges_message_name(frame.message), "Go");
    assert_ptr_equal(ges_instance_program(frame.instance), frame.program);
    assert_ok(ges_host_frame(w.host, 1, &frame));
    assert_true(frame.callers == 0 && line_of(&frame) == 5 && frame.results.count == 1);
    assert_int_equal(ges_host_frame(w.host, 2, &frame), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_value_length(variable(w.host, 0, "items")), 3);
    assert_int_equal(ges_value_length(variable(w.host, 1, "first")), 2);
    assert_int_equal(ges_value_length(variable(w.host, 1, "second")), 3);
    ges_value value;
    assert_false(ges_host_register(w.host, 0, 1000, &value) || ges_host_register(w.host, 2, 0, &value));

    assert_ok(ges_host_inspect(w.host, NULL, NULL));
    assert_int_equal(ges_host_frame(w.host, 0, &frame), GES_ERROR_STATE);
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_log(&w, "1 2 1 3");
    world_close(&w);
}

static void a_script_can_stop_before_every_instruction(void **state) {
    (void)state;
    world w;
    world_open(&w, SCRIPT);
    watcher seen = {.stops_always = true};
    assert_ok(ges_host_inspect(w.host, watch, &seen));
    assert_true(world_send(&w, "Go(n)"));
    uint64_t stops = 0;
    while (world_run(&w) == GES_RUN_PAUSED) {
        assert_int_equal(w.result.executed_opcodes, stops++ != 0);
    }
    assert_true(stops > 10 && stops == seen.instructions && seen.starts == 1);
    assert_log(&w, "1 2 1 3");
    world_close(&w);
}

static void an_initialization_runs_whole(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    world_create(&w);
    watcher seen = {.stops_always = true};
    assert_ok(ges_host_inspect(w.host, watch, &seen));
    world_load(&w, "on initialization { emit Out(7) }", 0, NULL);
    assert_ok(ges_host_start(w.host, NULL));
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_log(&w, "7");
    assert_true(seen.instructions > 0);
    world_close(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_inspector_comes_and_goes_and_changes_no_result),
                                       cmocka_unit_test(a_stopped_script_shows_its_frames_and_kept_variables),
                                       cmocka_unit_test(a_script_can_stop_before_every_instruction),
                                       cmocka_unit_test(an_initialization_runs_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
