// Large tables and long chains: they give the right values within the portable limits, and their errors have lines.
#include "host/host.h"
#include "support/check.h"
#include "support/compiling.h"

/// The caller releases the source: `piece` is repeated between the other two, with its number for each `@`.
static ges_buffer source_of(const char *before, const char *piece, size_t count, const char *after) {
    ges_buffer text = GES_INIT(ges_buffer);
    compiling_repeat(&text, before, 1);
    compiling_repeat(&text, piece, count);
    compiling_repeat(&text, after, 1);
    return text;
}

static ges_program_info describe(const char *text) {
    ges_program *program = compiling_program(text);
    ges_program_info info = GES_INIT(ges_program_info);
    assert_ok(ges_program_describe(program, &info));
    ges_program_release(program);
    return info;
}

static void assert_portable_output(const char *before, const char *piece, size_t count, const char *after,
                                   const char *expected) {
    ges_buffer text = source_of(before, piece, count, after);
    assert_in_range(describe(text.data).required_registers, 0, ges_portable_limits().max_register_values);
    compiling_assert_output(text.data, expected);
    ges_buffer_release(&text);
}

static void large_lists_keep_their_items_in_order(void **state) {
    (void)state;
    assert_portable_output(
        "function t() be [", "@, ", 20000,
        "nothing]\non initialization { let all be t()\n"
        "emit Out(all[:count], all[1], all[128], all[129], all[20000], all[:take first 20000][:sum]) }",
        "20001 0 127 128 19999 199990000");
    assert_portable_output("on initialization { let z be :test.echo(1)\nlet t be [",
                           "[id: @ + z, name: 'n@', kind: #k@, reach: @m, at: :Vector(@, 0, z)], ", 2000,
                           "[id: 0]]\nlet r be t[1500]\nemit Out(t[:sum v => v.id], r.name, r.kind, r.reach, r.at.x) }",
                           "2001000 n1499 #k1499 1499m 1499");
    assert_portable_output("record :Row as { id: :Number, twice: :Number computed by id * 2 }\n"
                           "on initialization { emit Out([",
                           ":Row(id: @), ", 2000, ":Row(id: 0)][:sum v => v.twice]) }", "3998000");
    assert_portable_output("on initialization { emit Out([", "[[@]], ", 1000, "[]][1000]) }", "[[999]]");
}

static void in_a_large_map_the_last_of_a_key_wins(void **state) {
    (void)state;
    assert_portable_output("on initialization { let m be [", "k@: [v: @], ", 5000,
                           "k1: nothing, k2: 7]\nemit Out(m[:count], m.k0.v, m.k1, m.k2, m.k4999.v) }",
                           "5000 0 nothing 7 4999");
}

static void items_are_evaluated_in_the_order_written(void **state) {
    (void)state;
    assert_portable_output("on initialization { let drawn be random with 1 [", "random 1 to 1000000, ", 599,
                           "random 1 to 1000000]\n"
                           "emit Out(drawn = (random with 1 :List[:select i from 1 to 600 => random 1 to 1000000])) }",
                           "true");
}

static void a_literal_is_whole_while_a_portable_host_can_load_it(void **state) {
    (void)state;
    // The prologue, the staged items, CreateList and the return, with one register for the list.
    ges_buffer text = source_of("on A { let t be [", "@, ", 510, "0] }");
    assert_int_equal(describe(text.data).required_registers, 512);
    assert_int_equal(describe(text.data).instruction_count, 511 + 3);
    ges_buffer_release(&text);
    assert_portable_output("on initialization { let t be [", "@, ", 511, "0]; emit Out(t[:count]) }", "512");
    // Neither routine is too large alone.
    ges_buffer callee = source_of("function f() be [", "@, ", 400, "0]\non initialization { let t be [");
    assert_portable_output(callee.data, "[@], ", 200, "f()]; emit Out(t[:last][400]) }", "399");
    ges_buffer_release(&callee);
}

static void long_chains_take_their_first_true_arm(void **state) {
    (void)state;
    const char *const start = "on initialization { for n in [0, 499, 500] { ";
    assert_portable_output(start, "if n <= @ emit Out(@)\nelse ", 500, "emit Out('none') } }", "0 499 none");
    assert_portable_output(start, "if let a be n - @; a = 0 { let b be a + @; emit Out(b) } else ", 500,
                           "if false {} } }", "0 499");
    assert_portable_output("on initialization { let n be :test.echo(1999); emit Out(", "[@] when n = @, ", 2000,
                           "otherwise 0) }", "[1999]");
}

static void locals_share_registers_but_last_through_loops(void **state) {
    (void)state;
    assert_portable_output("on initialization { let base be :test.echo(10)\nfor i from 1 to 2 { let sum be base + i\n",
                           "let a@ be i + @; for j@ in [a@] { if j@ = 1001 emit Out(j@ + i) }\n", 1000,
                           "emit Out(sum) } }", "11 1003 12");
}

static ges_host *host_with(const ges_limits *limits) {
    ges_host_config config = ges_lockstep_config(1);
    config.limits = limits;
    ges_host *host = NULL;
    assert_ok(ges_host_create(&config, &host));
    return host;
}

static void assert_refused_at(int32_t registers, int32_t depth, const char *code, uint32_t line) {
    ges_program *program = compiling_program("on Small {}\n"
                                             "record :Wide as { a: :List computed by [1, 2, 3, 4, 5, 6, 7, 8, 9] }\n"
                                             "function inner(_ m) be m as :Wide\n"
                                             "function outer() be inner([b: 1])\n"
                                             "on Large {\n"
                                             "    emit B(outer()) }");
    ges_limits limits = ges_default_limits();
    limits.max_register_values = registers;
    limits.max_call_depth = depth;
    ges_host *host = host_with(&limits);
    ges_diagnostic *error = NULL;
    assert_int_equal(ges_host_load(host, program, 0, NULL, &error), GES_ERROR_LINK);
    assert_string_equal(error->code, code);
    assert_int_equal(error->location->line, line);
    ges_diagnostic_release(error);
    assert_ok(ges_host_destroy(host));
    ges_program_release(program);
}

static void a_refusal_names_the_routine_or_the_call(void **state) {
    (void)state;
    assert_refused_at(8, 3, GES_CODE_LINK_REQUIRED_REGISTER_COUNT_EXCEEDED, 2);
    assert_refused_at(512, 0, GES_CODE_LINK_REQUIRED_CALL_STACK_DEPTH_EXCEEDED, 6);
    assert_refused_at(512, 1, GES_CODE_LINK_REQUIRED_CALL_STACK_DEPTH_EXCEEDED, 4);
    assert_refused_at(512, 2, GES_CODE_LINK_REQUIRED_CALL_STACK_DEPTH_EXCEEDED, 3);
}

static uint32_t line_of_stop(const ges_program *program, int32_t steps, bool stepper) {
    ges_limits limits = ges_default_limits();
    limits.max_execution_steps = steps;
    ges_host *host = host_with(&limits);
    host->vm.plain_stepper = stepper;
    assert_ok(ges_host_load(host, program, 0, NULL, NULL));
    ges_run_result result = GES_INIT(ges_run_result);
    assert_int_equal(ges_host_start(host, &result), GES_ERROR_START);
    const ges_location *place = result.limit->diagnostic->location;
    uint32_t line = place->line;
    for (; place != NULL; place = place->caller) {
        assert_int_not_equal(place->line, 0);
    }
    assert_ok(ges_host_destroy(host));
    return line;
}

static void the_step_limit_has_a_line_wherever_it_strikes(void **state) {
    (void)state;
    ges_program *program = compiling_program("on initialization { for n from 1 to 99 { let p be grid()[1].a } }\n"
                                             "\n"
                                             "function grid() be [[a: [1, 2], b: 'x'], [a: [], b: #y], 3m]");
    for (int32_t steps = 1; steps < 100; steps++) {
        uint32_t line = line_of_stop(program, steps, false);
        assert_true(line == 1 || line == 3);
        assert_int_equal(line_of_stop(program, steps, true), line);
    }
    ges_program_release(program);

    // After the prologue each row is a staged number and a CreateMap.
    ges_buffer text = source_of("on initialization { let t be [\n", "[a: @],\n", 600, "[:]] }");
    program = compiling_program(text.data);
    assert_int_equal(line_of_stop(program, 1 + 2 * 10, false), 12);
    ges_program_release(program);
    ges_buffer_release(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_lists_keep_their_items_in_order),
        cmocka_unit_test(in_a_large_map_the_last_of_a_key_wins),
        cmocka_unit_test(items_are_evaluated_in_the_order_written),
        cmocka_unit_test(a_literal_is_whole_while_a_portable_host_can_load_it),
        cmocka_unit_test(long_chains_take_their_first_true_arm),
        cmocka_unit_test(locals_share_registers_but_last_through_loops),
        cmocka_unit_test(a_refusal_names_the_routine_or_the_call),
        cmocka_unit_test(the_step_limit_has_a_line_wherever_it_strikes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
