// Groups of tag alternatives, and names with underscores, from the source to listings, native handlers and saves.
#include <string.h>

#include "base/attributes.h"
#include "support/compiling.h"
#include "support/world.h"

static void assert_lists(const char *source, const char *part) {
    ges_program *program = world_compile(source);
    ges_buffer listing = GES_INIT(ges_buffer);
    assert_ok(ges_program_dump(program, 0, ges_buffer_write, &listing));
    if (strstr(listing.data, part) == NULL) {
        fail_msg("%s is not in\n%s", part, listing.data);
    }
    ges_buffer_release(&listing);
    ges_program_release(program);
}

static void the_compiler_keeps_only_the_groups_that_matter(void **state) {
    (void)state;
    assert_lists("on A matching #a | #b | #c, #b | #a | #b, #r | #r, #a | #b matching #r | #x, #x | #y without #z {}",
                 " requiredTags=[T_r] tagAlternatives=[[T_b, T_a], [T_x, T_y]] excludedTags=[T_z] "
                 "// \"A() matching #r, #b | #a, #x | #y without #z\"\n");
    assert_lists("on A as m matching #a | #b {}",
                 " tagAlternatives=[[T_a, T_b]] // \"A as message matching #a | #b\"\n");
    assert_lists("on A matching #a | #b, #a {}", " requiredTags=[T_a] // \"A() matching #a\"\n");
}

static void many_handlers_and_many_groups_each_get_their_own(void **state) {
    (void)state;
    ges_buffer source = GES_INIT(ges_buffer);
    compiling_repeat(&source, "on Hit matching #a@ | #b@ { emit Out(@) }\n", 100);
    compiling_repeat(&source, "on Hit matching #b7 | #c", 1);
    compiling_repeat(&source, ", #c | #d@", 1000);
    compiling_repeat(&source, " { emit Out('all') }", 1);
    world w;
    world_open(&w, source.data);
    ges_buffer_release(&source);
    assert_true(world_send_tagged(&w, "Hit()", "b7"));
    assert_true(world_send_tagged(&w, "Hit()", "a70"));
    assert_true(world_send_tagged(&w, "Hit()", "c"));
    assert_false(world_send_tagged(&w, "Hit()", "b"));
    assert_false(world_send(&w, "Hit()"));
    world_run(&w);
    assert_log(&w, "7 70 all");
    world_close(&w);
}

static ges_status note_tag(void *self, ges_context *context, const ges_message *message) {
    (void)context;
    world_note(self, ges_message_tag(message, 0));
    return GES_OK;
}

static ges_status subscribe(world *w, const char *required, const char *excluded) {
    ges_handler handler = {.struct_size = sizeof handler,
                           .signature = "Door_Open",
                           .handle = note_tag,
                           .user = w,
                           .required_tags = &required,
                           .required_tag_count = 1,
                           .excluded_tags = &excluded,
                           .excluded_tag_count = 1};
    return ges_host_subscribe(w->host, &handler, NULL);
}

static void a_native_handler_spells_them_as_a_script_does(void **state) {
    (void)state;
    static const char *const flawed[] = {"|", "a|", "|a", "a||b", "a|B", "a b|c"};
    world w;
    world_open(&w, NULL);
    for (size_t index = 0; index < GES_COUNT_OF(flawed); index++) {
        assert_int_equal(subscribe(&w, flawed[index], "z"), GES_ERROR_NAME);
    }
    assert_int_equal(subscribe(&w, "a", "y|z"), GES_ERROR_NAME);
    assert_ok(subscribe(&w, "#fire | ice|#z", "z"));
    assert_true(world_send_tagged(&w, "Door_Open()", "ice"));
    assert_true(world_send_tagged(&w, "Door_Open(a)", "fire"));
    assert_false(world_send_tagged(&w, "Door_Open()", "z"));
    assert_false(world_send_tagged(&w, "Door_Open()", "fir"));
    world_run(&w);
    assert_log(&w, "ice fire");
    world_close(&w);
}

static void a_save_knows_a_handler_by_them(void **state) {
    (void)state;
    static const char source[] = "record :Door_Key as { id: :Number default 4 }\n"
                                 "on Go { emit after 1s Door_Open(key: :Door_Key()) with #b }\n"
                                 "on Door_Open(key) matching #b | #c { emit Out(key is :Door_Key, key.id) }";
    world w;
    ges_buffer save = GES_INIT(ges_buffer);
    world_open(&w, source);
    assert_ok(subscribe(&w, "a|b", "z"));
    assert_true(world_send(&w, "Go()"));
    world_run(&w);
    assert_ok(ges_host_save(w.host, NULL, ges_buffer_write, &save, NULL));
    world_close(&w);

    world_open(&w, source);
    assert_ok(subscribe(&w, "#a | #b", "z"));
    assert_ok(ges_host_restore(w.host, save.data, save.length, NULL, NULL));
    assert_true(ges_host_restore_was_exact(w.host));
    world_wait(&w, 1000000);
    assert_log(&w, "b true,4");
    world_close(&w);

    world_open(&w, source);
    assert_ok(subscribe(&w, "b|c", "z"));
    assert_ok(ges_host_restore(w.host, save.data, save.length, NULL, NULL));
    assert_false(ges_host_restore_was_exact(w.host));
    world_wait(&w, 1000000);
    assert_log(&w, "true,4");
    world_close(&w);
    ges_buffer_release(&save);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_compiler_keeps_only_the_groups_that_matter),
        cmocka_unit_test(many_handlers_and_many_groups_each_get_their_own),
        cmocka_unit_test(a_native_handler_spells_them_as_a_script_does),
        cmocka_unit_test(a_save_knows_a_handler_by_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
