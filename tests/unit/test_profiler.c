// The order of a profiler's callbacks.
#include <stdio.h>

#include "support/world.h"

static void note_phase(void *self, ges_profile_phase phase) {
    static const char *const NAMES[] = {"state", "budget", "slice", "fetch", "advance"};
    world_note(self, NAMES[phase]);
}

static void note_instruction(void *self, uint32_t address) {
    char word[16];
    (void)snprintf(word, sizeof word, "@%u", (unsigned)address);
    world_note(self, word);
}

static void note_end(void *self) {
    world_note(self, "end");
}

static void *note_load(void *self, const ges_program *program) {
    ges_program_info info = GES_INIT(ges_program_info);
    assert_ok(ges_program_describe(program, &info));
    world_note(self, info.module_name);
    return self;
}

static void start(world *self, ges_profiler *profiler, const char *source) {
    world_prepare(self);
    profiler->struct_size = sizeof *profiler;
    profiler->user = self;
    self->config.profiler = profiler;
    world_start(self, source);
    assert_true(world_send(self, "Go()"));
}

static void phases_surround_each_instruction_and_each_slice_ends(void **state) {
    (void)state;
    world self;
    ges_profiler profiler = {.program_loaded = note_load,
                             .phase_starting = note_phase,
                             .instruction_starting = note_instruction,
                             .slice_finished = note_end};
    start(&self, &profiler, "module timed\non Go { }");
    assert_log(&self, "timed");
    assert_ok(ges_host_execute_frame(self.host, 1, NULL));
    assert_log(&self, "state budget slice fetch @0 advance state budget slice end");
    assert_int_equal(world_run(&self), GES_RUN_COMPLETED);
    assert_log(&self, "state budget slice fetch @1 advance state end");
    world_close(&self);
}

static void addresses_are_those_of_the_bytecode_even_in_a_small_callee(void **state) {
    (void)state;
    world self;
    ges_profiler profiler = {.instruction_starting = note_instruction, .slice_finished = note_end};
    start(&self, &profiler, "function same(_ x) be x\non Go { emit Out(same(5)) }");
    assert_int_equal(world_run(&self), GES_RUN_COMPLETED);
    assert_log(&self, "@0 @1 @2 @5 @6 @3 @4 end 5");
    world_close(&self);
}

static void a_faulting_instruction_starts_but_does_not_complete(void **state) {
    (void)state;
    world self;
    ges_profiler profiler = {.instruction_starting = note_instruction, .slice_finished = note_end};
    start(&self, &profiler, "on Go { :test.fail() }");
    assert_int_equal(world_run(&self), GES_RUN_ERROR);
    assert_log(&self, "@0 @1 end !test.failed");
    assert_int_equal(self.result.executed_opcodes, 1);
    world_close(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(phases_surround_each_instruction_and_each_slice_ends),
        cmocka_unit_test(addresses_are_those_of_the_bytecode_even_in_a_small_callee),
        cmocka_unit_test(a_faulting_instruction_starts_but_does_not_complete),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
