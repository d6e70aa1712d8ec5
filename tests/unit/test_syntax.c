// The public syntax tree, and checking what has syntax errors.
#include <stdio.h>
#include <string.h>

#include "base/attributes.h"
#include "support/check.h"
#include "support/compiling.h"
#include "support/counting_allocator.h"
#include "support/script_generator.h"
#include "support/small_stack.h"
#include "support/syntax_checks.h"

static ges_source source_of(const char *name, const char *text) {
    return (ges_source){sizeof(ges_source), name, ges_text_from(text)};
}

/// Writes each node as `{...}`, an error as `!{...}` and a name as `<name>`.
static void outline(const char *text, const ges_syntax_node *node, ges_buffer *out) {
    bool is_leaf = node->kind < GES_NODE_SOURCE;
    bool is_name = node->kind == GES_NODE_NAME;
    compiling_repeat(out, node->kind == GES_NODE_ERROR ? "!{" : is_name ? "<" : is_leaf ? "" : "{", 1);
    ges_buffer_write(out, text + node->start, is_leaf ? node->end - node->start : 0);
    for (const ges_syntax_node *child = node->first; child != NULL; child = child->next) {
        outline(text, child, out);
    }
    compiling_repeat(out, is_name ? ">" : is_leaf ? "" : "}", 1);
}

static void the_tree_records_what_was_written(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "{}"},
        {"// a\r\nmodule a.step // b", "{// a\r\n{module <a>.<step>} // b}"},
        {"function f(_ xs) be (xs)[:draw 1]", "{{function <f>({_ <xs>}) be {{({<xs>})}[{:draw {1}}]}}}"},
        {"function f(step) be from 1 to 2step step 3",
         "{{function <f>({<step>}) be {from {1} to {{2}{<step>}} step {3}}}}"},
        {"predicate p(a) be a is not empty", "{{predicate <p>({<a>}) be {{<a>} is not empty}}}"},
        {"on A { let x be a. // b\n; x }", "{{on <A> {{ {let <x> be {{<a>}.!{}}} // b\n; {<x>} }}}}"},
        {"on A { a b }", "{{on <A> {{ !{{<a>} <b>} }}}}"},
        {"on A(a b) {} on B {}", "{{on <A>({<a>} !{<b>) {}}} {on <B> {{}}}}"},
        {"on A {\non B {}", "{{on <A> {{!{}}}\n{on <B> {{}}}}"},
    };
    for (size_t i = 0; i < GES_COUNT_OF(cases); i++) {
        const ges_source source = source_of(NULL, cases[i][0]);
        ges_syntax_tree *tree = NULL;
        ges_buffer out = GES_INIT(ges_buffer);
        assert_ok(ges_syntax_parse(&source, NULL, &tree));
        outline(cases[i][0], tree->root, &out);
        assert_string_equal(out.data, cases[i][1]);
        ges_buffer_release(&out);
        ges_syntax_release(tree);
    }
}

static void any_bytes_are_kept(void **state) {
    (void)state;
    static const char ODD[] = "\xEF\xBB\xBF;// a\ron A {\r\n\t'b\n' \0 } // \xC3\xA9\n\xFF";
    for (size_t end = 0; end < sizeof ODD; end++) {
        for (size_t start = 0; start <= end; start++) {
            assert_lossless((ges_text){ODD + start, end - start});
        }
    }
    for (uint64_t seed = 0; seed < 10; seed++) {
        ges_buffer script = GES_INIT(ges_buffer);
        generate_script(seed, &script);
        for (size_t cut = 0; cut < script.length; cut += script.length / 16) {
            assert_lossless((ges_text){script.data, script.length - cut});
            assert_lossless((ges_text){script.data + cut, script.length - cut});
        }
        ges_buffer_release(&script);
    }
}

static void assert_errors(const char *first, const char *second, const char *expected) {
    const ges_source sources[] = {source_of("a", first), source_of("b", second)};
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    assert_int_equal(ges_compile(sources, 2, NULL, &program, &errors), GES_ERROR_COMPILE);
    char actual[512] = "";
    for (const ges_diagnostic *error = errors; error != NULL; error = error->next) {
        size_t used = strlen(actual);
        snprintf(actual + used, sizeof actual - used, "%s%s:%u %s", used != 0 ? ", " : "", error->location->source_name,
                 (unsigned)error->location->line, strchr(error->code, '.') + 1);
    }
    assert_string_equal(actual, expected);
    ges_diagnostic_release(errors);
}

static void a_syntax_error_hides_no_other(void **state) {
    (void)state;
    assert_errors("on A {\nlet x be 1 +;\nemit B(x, y)\n}\non B { f() }", "on C { ) }\non D { z }",
                  "a:2 syntax, b:1 syntax, a:3 unresolvedVariable, b:2 unresolvedVariable, a:5 missingCallable");
    assert_errors("on A {\nif true {\nemit B\n\non B { y }\nfunction f() be 1", "on C { f(1) }",
                  "a:5 syntax, a:5 unresolvedVariable, b:1 wrongFunctionArity");
    assert_errors("function f(a) be a +\non A { f() }", "", "a:2 syntax, a:2 wrongFunctionArity");
    assert_errors("on A { let x = y }\non B { y }", "", "a:1 syntax, a:2 unresolvedVariable");
    assert_errors("// \xE9", "on B { y }", "a:1 syntax, b:1 unresolvedVariable");
    assert_errors("function f() be ((((((((((((((((((((((((((((((((((1\non A { f(); y }", "",
                  "a:1 sourceNestingExceeded, a:2 unresolvedVariable");
}

static void a_syntax_error_causes_no_other(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"on A { let x = 1; emit B(x) }", ""},
        {"on A { lett x be 1; emit B(x); x(1) }", ""},
        {"on A { let x be 1 2; random with x { emit after x * 2 named x B } }", ""},
        {"on A { let n be ); for i from 1 to n random with i {} }", ""},
        {"on A { if true let x be 1; emit B(x) } }", ""},
        {"on A { asm { let a b; LoadTrue a }; emit B(a, b) }", ""},
        {"predicate p(a) be a != 1", "on B { if p(a: 1) and 1 is p {} }"},
        {"predicate p(a b) be true", "predicate q(a) be p(a: a) on B { if 1 is p {} }"},
        {"fucntion f(a) be 1", "on B { f(1) }"},
        {"f(a) be 1", "on B { f(1) }"},
        {"function f(a) be 1 function f(a b) be 2", "on B { f(a: 1, b: 2) }"},
        {"constant $c be 1 + 2", "on B { random with $c {} }"},
        {"record :R as { a :Boolean }", "record :S as { r: :R } predicate p(r as :R) be r.a on B { :R(a: true) }"},
        {"function g() be 'a function f() be 1", "on B { f() }"},
        {"function f() be 1 // \xE9", "on B { f() }"},
    };
    for (size_t i = 0; i < GES_COUNT_OF(cases); i++) {
        assert_errors(cases[i][0], cases[i][1], "a:1 syntax");
    }
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    ges_buffer script = GES_INIT(ges_buffer);
    compiling_repeat(&script, "on A(a) { let x be a[:select b => b + @ ?] // c\nemit B(x) }\nrecord :R@ {}\n", 40);
    const ges_source source = source_of(NULL, script.data);
    counting_allocator counter = {.failed = true};
    ges_compile_options options = ges_default_compile_options();
    options.allocator = &counter.allocator;
    for (size_t fail_at = 1; counter.failed; fail_at++) {
        ges_syntax_tree *tree = NULL;
        ges_program *program = NULL;
        counting_allocator_start(&counter, fail_at);
        ges_status status = ges_syntax_parse(&source, &counter.allocator, &tree);
        assert_int_equal(status, counter.failed ? GES_ERROR_MEMORY : GES_OK);
        if (status == GES_OK) {
            status = ges_compile(&source, 1, &options, &program, NULL);
            assert_int_equal(status, counter.failed ? GES_ERROR_MEMORY : GES_ERROR_COMPILE);
        }
        ges_syntax_release(tree);
        assert_int_equal(counter.live_bytes, 0);
    }
    ges_buffer_release(&script);
}

static void *parse_and_check(void *text) {
    const ges_source source = source_of(NULL, text);
    ges_syntax_tree *tree = NULL;
    ges_program *program = NULL;
    bool sound = ges_syntax_parse(&source, NULL, &tree) == GES_OK && tree->errors != NULL &&
                 ges_compile(&source, 1, NULL, &program, NULL) == GES_ERROR_COMPILE;
    ges_syntax_release(tree);
    return sound ? text : NULL;
}

static void the_deepest_broken_source_fits_a_small_stack(void **state) {
    (void)state;
    ges_buffer script = GES_INIT(ges_buffer);
    compiling_repeat(&script, "on A(a) {", 1);
    compiling_repeat(&script, "if a {", 32);
    compiling_repeat(&script, "a when a default a | a & a zip a or a xor a and a = a in a < a + a * a[:select b => ",
                     1000);
    assert_non_null(run_on_small_stack(parse_and_check, script.data));
    ges_buffer_release(&script);
}

static void bad_arguments_are_refused(void **state) {
    (void)state;
    ges_source source = source_of(NULL, "");
    ges_syntax_tree *tree = NULL;
    assert_int_equal(ges_syntax_parse(NULL, NULL, &tree), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_syntax_parse(&source, NULL, NULL), GES_ERROR_ARGUMENT);
    source.text.length = GES_MAX_SOURCE_BYTES + 1;
    assert_int_equal(ges_syntax_parse(&source, NULL, &tree), GES_ERROR_LIMIT);
    assert_null(tree);
    ges_syntax_release(NULL);
}

static void options_from_before_portable_diagnostics_work(void **state) {
    (void)state;
    const ges_source sources[] = {source_of("a", "?"), source_of("b", "?")};
    ges_compile_options options = ges_default_compile_options();
    options.portable_diagnostics = true;
    options.struct_size = offsetof(ges_compile_options, portable_diagnostics);
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    assert_int_equal(ges_compile(sources, 2, &options, &program, &errors), GES_ERROR_COMPILE);
    assert_non_null(errors->next);
    ges_diagnostic_release(errors);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_records_what_was_written),
        cmocka_unit_test(any_bytes_are_kept),
        cmocka_unit_test(a_syntax_error_hides_no_other),
        cmocka_unit_test(a_syntax_error_causes_no_other),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(the_deepest_broken_source_fits_a_small_stack),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(options_from_before_portable_diagnostics_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
