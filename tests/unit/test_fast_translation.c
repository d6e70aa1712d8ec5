// Pins what each script of tests/steps is translated to, so that no optimisation can be lost unnoticed. After a change
// that is meant, run this with GES_WRITE_STEPS=1 and read the difference.
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "host/host.h"
#include "support/check.h"
#include "support/compiling.h"
#include "support/counting_allocator.h"
#include "support/seeded.h"
#include "support/world.h"
#include "vm/fast/step.h"
#include "vm/plan/plan.h"

static ges_buffer contents_of(const char *path) {
    ges_buffer contents = GES_INIT(ges_buffer);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char block[4096];
    size_t length = fread(block, 1, sizeof block, file);
    assert_true(feof(file) && ges_buffer_write(&contents, block, length));
    assert_int_equal(fclose(file), 0);
    return contents;
}

static void check_listing(const char *script_path) {
    ges_buffer script = contents_of(script_path);
    ges_program *program = compiling_program(script.data);
    ges_buffer listing = GES_INIT(ges_buffer);
    assert_ok(ges_program_dump_steps(program, ges_buffer_write, &listing));
    char path[1024];
    (void)snprintf(path, sizeof path, "%.*s.steps", (int)(strlen(script_path) - strlen(".ges")), script_path);
    if (setting("GES_WRITE_STEPS", 0) != 0) {
        FILE *file = fopen(path, "wb");
        assert_true(file != NULL && fputs(listing.data, file) >= 0 && fclose(file) == 0);
    }
    ges_buffer expected = contents_of(path);
    if (expected.data == NULL || strcmp(listing.data, expected.data) != 0) {
        (void)fputs(listing.data, stderr);
        fail_msg("The steps above are not those of %s", path);
    }
    ges_buffer_release(&expected);
    ges_buffer_release(&listing);
    ges_buffer_release(&script);
    ges_program_release(program);
}

static void scripts_become_their_recorded_steps(void **state) {
    (void)state;
    glob_t scripts;
    assert_int_equal(glob(GES_SOURCE_DIR "/tests/steps/*.ges", 0, NULL, &scripts), 0);
    for (size_t index = 0; index < scripts.gl_pathc; index++) {
        check_listing(scripts.gl_pathv[index]);
    }
    globfree(&scripts);
}

static void listing_survives_each_failed_allocation(void **state) {
    (void)state;
    ges_program *compiled = compiling_program("on Go(a) { emit Out(a + 1, [1, 'x'], :test.echo(a)) }");
    ges_buffer file = GES_INIT(ges_buffer);
    assert_ok(ges_program_write(compiled, ges_buffer_write, &file));
    size_t refusals = 0;
    ges_status status = GES_ERROR_MEMORY;
    for (size_t failing = 1; status != GES_OK; failing++) {
        counting_allocator memory;
        counting_allocator_start(&memory, failing);
        ges_program *program = NULL;
        ges_buffer listing = GES_INIT(ges_buffer);
        ges_read_options options = ges_default_read_options();
        options.allocator = &memory.allocator;
        status = ges_program_read(file.data, file.length, &options, &program, NULL);
        if (status == GES_OK) {
            status = ges_program_dump_steps(program, ges_buffer_write, &listing);
            refusals += status != GES_OK;
        }
        assert_true(status == GES_OK || status == GES_ERROR_MEMORY);
        ges_buffer_release(&listing);
        ges_program_release(program);
        assert_int_equal(memory.live_bytes, 0);
    }
    assert_true(refusals > 3);
    ges_buffer_release(&file);
    ges_program_release(compiled);
}

static const ges_module *module_of(world *self, const char *source) {
    world_open(self, source);
    return ((const ges_instance *)self->host->last_registrant)->module;
}

static void appending_one_item_makes_no_list_for_it(void **state) {
    (void)state;
    world self;
    const ges_module *module = module_of(&self, "on Go(list, item) { emit Out(list | [item]) }");
    size_t appends = 0;
    for (size_t index = 0; index < module->program->image.instruction_count; index++) {
        appends += module->ops[index].action == GES_ACTION_APPEND;
    }
    assert_int_equal(appends, 1);
    world_close(&self);
}

/// No listing shows the pairs of pairs.h. A step that leads one has other code than the same kind has elsewhere.
static void a_step_runs_on_into_its_follower(void **state) {
    (void)state;
    world self;
    const ges_module *module =
        module_of(&self, "on Go { for i from 1 to 9 { emit Out((i * 3 + 1) mod 7, (i * 5 + 2) * 7) } }");
    bool is_paired = false;
    for (size_t first = 0; first < module->plan->action_count; first++) {
        for (size_t second = 0; second < first; second++) {
            is_paired |= module->steps[first].kind == module->steps[second].kind &&
                         module->steps[first].code != module->steps[second].code;
        }
    }
    // Without computed goto there is no code, and there are no pairs.
    assert_int_equal(is_paired, module->steps[0].code != NULL);
    world_close(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scripts_become_their_recorded_steps),
                                       cmocka_unit_test(appending_one_item_makes_no_list_for_it),
                                       cmocka_unit_test(a_step_runs_on_into_its_follower),
                                       cmocka_unit_test(listing_survives_each_failed_allocation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
