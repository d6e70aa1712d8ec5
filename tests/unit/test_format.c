// The formatter's style, and what it promises for any script.
#include <string.h>

#include "base/attributes.h"
#include "support/check.h"
#include "support/compiling.h"
#include "support/counting_allocator.h"
#include "support/format_checks.h"
#include "support/script_generator.h"
#include "support/small_stack.h"

static ges_status format(const char *text, const ges_formatter *formatter, ges_buffer *out, ges_diagnostic **errors) {
    const ges_source source = {sizeof source, "test.ges", ges_text_from(text)};
    return ges_format_source(&source, formatter, ges_buffer_write, out, errors);
}

/// Each case is a text and its formatted form, or null if that is the same.
static void assert_cases(uint32_t line_width, const char *const (*cases)[2], size_t count) {
    const ges_formatter formatter = {sizeof formatter, line_width, NULL};
    for (size_t i = 0; i < count; i++) {
        ges_buffer out = GES_INIT(ges_buffer);
        assert_ok(format(cases[i][0], &formatter, &out, NULL));
        assert_string_equal(out.data, cases[i][cases[i][1] != NULL]);
        ges_buffer_release(&out);
        for (uint32_t width = 1; width < 60; width += 7) {
            assert_formats_faithfully(ges_text_from(cases[i][0]), width, NULL);
        }
    }
}

static void spaces_follow_the_manual(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", NULL},
        {" ;\n\n", ""},
        {"module a.b;constant $c be - 1", "module a.b\n\nconstant $c be -1\n"},
        {"on  A ( a,_ b as :Number )matching #a|#b,#c{emit B ( a:a+b*-2 )with #t}",
         "on A(a, _ b as :Number) matching #a | #b, #c { emit B(a: a + b * -2) with #t }\n"},
        {"function f(x)be[ x . a [ 1 ] ,[ : ],[a:,b : 2x],floor (x),not(x),! x,:a.b (x),roll dice 3d6]",
         "function f(x) be [x.a[1], [:], [a:, b: 2x], floor(x), not (x), !x, :a.b(x), roll dice 3d6]\n"},
        {"record :R as{a : :List( :Tag )max 2;_ b: :Quantity( m/s )default 1}",
         "record :R as { a: :List(:Tag) max 2, _ b: :Quantity(m/s) default 1 }\n"},
        {"on A{let x be 1;;x\n\n\n\nx}on B{\n\n}", "on A {\n    let x be 1\n    x\n\n    x\n}\n\non B {}\n"},
        {"function f(a)be asm{.register t;l:Move f,a}",
         "function f(a) be asm {\n    .register t\n    l:\n    Move f, a\n}\n"},
    };
    assert_cases(0, cases, GES_COUNT_OF(cases));
}

static void long_lines_break_from_the_outside_in(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"function first(a) be second(a, a, a + 1, a)", "function first(a) be\n    second(a, a, a + 1, a)\n"},
        {"on A { emit Spawn(kind: #goblin, at: [x: 1, y: 2], hp: 10) }",
         "on A {\n    emit Spawn(\n        kind: #goblin,\n        at: [x: 1, y: 2],\n        hp: 10\n    )\n}\n"},
        {"function f(a) be a | [first: a.first + 1, second: a.second]",
         "function f(a) be a | [\n    first: a.first + 1,\n    second: a.second\n]\n"},
        {"function f(a) be #dead when a <= 0, #hurt when a < 5, otherwise #well",
         "function f(a) be\n    #dead when a <= 0,\n    #hurt when a < 5,\n    otherwise #well\n"},
        {"function f(a) be a[:filter u where u.hp > 0 :select u => u.name]",
         "function f(a) be a[\n    :filter u where u.hp > 0\n    :select u => u.name\n]\n"},
        {"function f(a) be a[:sum unit => unit.health + unit.shield]",
         "function f(a) be a[:sum unit =>\n    unit.health + unit.shield\n]\n"},
        {"function f() be [1000, 2000, 3000, 4000, 5000, 6000, 7000]",
         "function f() be [\n    1000, 2000, 3000, 4000, 5000, 6000,\n    7000\n]\n"},
        {"on A(a) { if a.first > 1000 and a.second > 1000 and a.third { a } else a }",
         "on A(a) {\n    if a.first > 1000 and\n            a.second > 1000 and\n            a.third {\n"
         "        a\n    } else\n        a\n}\n"},
        // A character counts as one, however many bytes it has.
        {"function f() be '\xC3\xA9\xC3\xA9\xC3\xA9\xC3\xA9' + '1234567890123'\n", NULL},
    };
    assert_cases(40, cases, GES_COUNT_OF(cases));
}

static void what_the_author_opened_stays_open(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"on A {\n    emit B\n}\n", NULL},
        {"on A(a) {\n    if a\n        emit B\n}\n", NULL},
        {"function f() be [\n    1, 0,\n    0, 1\n]\n", NULL},
        {"function f(a) be 1 when a,\notherwise 2", "function f(a) be\n    1 when a,\n    otherwise 2\n"},
        {"record :R as {\na: :Tag, b: :Tag }", "record :R as {\n    a: :Tag\n    b: :Tag\n}\n"},
    };
    assert_cases(0, cases, GES_COUNT_OF(cases));
}

static void comments_stay_where_they_were(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"\n//a \t\n\n\n  // b", "//a\n\n// b\n"},
        {"constant $a be 1// a\nconstant $bcd be 2     // b\n\nconstant $e be 3   // c",
         "constant $a be 1   // a\nconstant $bcd be 2 // b\n\nconstant $e be 3 // c\n"},
        {"constant $a be 1\n// a\non A { // b\n// c\nemit B(1 // d\n, 2);// e\n\n// f\n}",
         "constant $a be 1\n\n// a\non A { // b\n    // c\n    emit B(\n        1, // d\n        2\n    ) // e\n\n"
         "    // f\n}\n"},
        {"on A(a) {\n    if a {\n        a\n    }\n    // a\n    else {\n        // b\n    }\n}\n", NULL},
    };
    assert_cases(0, cases, GES_COUNT_OF(cases));
}

static void line_ends_and_the_mark_stay(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"\xEF\xBB\xBF//a\r\non A{\r\n'b\nc'}", "\xEF\xBB\xBF//a\r\non A {\r\n    'b\nc'\r\n}\r\n"},
        {"on A{\r1\n2}", "on A {\r    1\r    2\r}\r"},
        {"\xEF\xBB\xBF", NULL},
    };
    assert_cases(0, cases, GES_COUNT_OF(cases));
}

static void layout_that_has_a_meaning_stays(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"on A(a) { a; -a; (a) }", "on A(a) {\n    a;\n    -a\n    (a)\n}\n"},
        {"function f() be [2m \xC2\xB2, 2m\xC2\xB2, 2m / 1, :a.b -1, :a.b - 1, 1 as :Quantity(m^2 / s)]\n", NULL},
        {"record :R as {\n    a: :Number default 1,\n    mod: :Number\n}\n", NULL},
        {"function  f(strict) be parse \n  strict\nfunction  g() be 1",
         "function  f(strict) be parse\n  strict\nfunction g() be 1\n"},
        {"on A(random) { random; from 1 to 2 }\n", NULL},
    };
    assert_cases(0, cases, GES_COUNT_OF(cases));
}

static void generated_scripts_keep_their_bytecode(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < 40; seed++) {
        ges_buffer script = GES_INIT(ges_buffer);
        generate_script(seed, &script);
        assert_formats_faithfully((ges_text){script.data, script.length}, seed * 3, NULL);
        ges_buffer_release(&script);
    }
}

static bool refuse(void *user, const void *bytes, size_t length) {
    (void)user;
    (void)bytes;
    (void)length;
    return false;
}

static void a_failure_writes_nothing(void **state) {
    (void)state;
    ges_buffer out = GES_INIT(ges_buffer);
    ges_diagnostic *errors = NULL;
    assert_int_equal(format("on A {}\non B { ? }", NULL, &out, &errors), GES_ERROR_COMPILE);
    assert_int_equal(errors->location->line, 2);
    assert_string_equal(errors->location->source_name, "test.ges");
    ges_diagnostic_release(errors);
    const ges_formatter cut_short = {sizeof(uint32_t), 0, NULL};
    const ges_source source = {sizeof source, NULL, {NULL, 0}};
    assert_int_equal(format("", &cut_short, &out, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_format_source(NULL, NULL, ges_buffer_write, &out, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_format_source(&source, NULL, NULL, NULL, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_format_source(&source, NULL, refuse, NULL, NULL), GES_ERROR_WRITE);
    assert_int_equal(out.length, 0);
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    counting_allocator counter = {.failed = true};
    const ges_formatter formatter = {sizeof formatter, 20, &counter.allocator};
    for (size_t fail_at = 1; counter.failed; fail_at++) {
        ges_buffer out = GES_INIT(ges_buffer);
        counting_allocator_start(&counter, fail_at);
        ges_status status =
            format("on A(a) { emit B([a, a + 1]) // c\n} on B(random) { random; from 1 to 2 }", &formatter, &out, NULL);
        assert_int_equal(status, counter.failed ? GES_ERROR_MEMORY : GES_OK);
        assert_int_equal(out.length == 0, counter.failed);
        assert_int_equal(counter.live_bytes, 0);
        ges_buffer_release(&out);
    }
}

static void *format_deeply(void *text) {
    ges_buffer out = GES_INIT(ges_buffer);
    ges_status status = format(text, NULL, &out, NULL);
    ges_buffer_release(&out);
    return status == GES_OK ? text : NULL;
}

static void the_deepest_script_fits_a_small_stack(void **state) {
    (void)state;
    ges_buffer script = GES_INIT(ges_buffer);
    compiling_repeat(&script, "on A(a) {", 1);
    compiling_repeat(&script, "if a {", 32);
    compiling_repeat(&script, "a[:select b@ => ", 31);
    compiling_repeat(&script, "1", 1);
    compiling_repeat(&script, "]", 31);
    compiling_repeat(&script, "}", 33);
    assert_non_null(run_on_small_stack(format_deeply, script.data));
    ges_buffer_release(&script);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spaces_follow_the_manual),
        cmocka_unit_test(long_lines_break_from_the_outside_in),
        cmocka_unit_test(what_the_author_opened_stays_open),
        cmocka_unit_test(comments_stay_where_they_were),
        cmocka_unit_test(line_ends_and_the_mark_stay),
        cmocka_unit_test(layout_that_has_a_meaning_stays),
        cmocka_unit_test(generated_scripts_keep_their_bytecode),
        cmocka_unit_test(a_failure_writes_nothing),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(the_deepest_script_fits_a_small_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
