// The compiler under misuse, a small stack and sources at and past every limit.
#include <string.h>

#include "base/attributes.h"
#include "support/check.h"
#include "support/compiling.h"
#include "support/small_stack.h"

static void bad_arguments_are_refused(void **state) {
    (void)state;
    ges_program *program = NULL;
    const ges_source good = {sizeof good, "a", {"", 0}};
    assert_int_equal(ges_compile(&good, 1, NULL, NULL, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_compile(NULL, 1, NULL, &program, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_compile_string("a", NULL, &program, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_compile_string("\xFF", "", &program, NULL), GES_ERROR_ENCODING);
    assert_int_equal(ges_compile(&(ges_source){4, "a", {"", 0}}, 1, NULL, &program, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_compile(&(ges_source){sizeof good, "a", {NULL, 1}}, 1, NULL, &program, NULL),
                     GES_ERROR_ARGUMENT);
    assert_int_equal(
        ges_compile(&(ges_source){sizeof good, "a", {"", GES_MAX_SOURCE_BYTES + 1}}, 1, NULL, &program, NULL),
        GES_ERROR_LIMIT);
    ges_compile_options options = ges_default_compile_options();
    options.debug_info = GES_DEBUG_ALL + 1;
    assert_int_equal(ges_compile(&good, 1, &options, &program, NULL), GES_ERROR_ARGUMENT);
    options = (ges_compile_options){.struct_size = 4};
    assert_int_equal(ges_compile(&good, 1, &options, &program, NULL), GES_ERROR_ARGUMENT);
    assert_null(program);
}

/// A source made of parts, each repeated.
typedef struct part {
    const char *text;
    size_t count;
} part;

typedef struct job {
    const char *text;
    ges_status status;
    ges_program *program;
    ges_diagnostic *errors;
} job;

static void *run_job(void *argument) {
    job *work = argument;
    work->status = ges_compile_string("big.ges", work->text, &work->program, &work->errors);
    return NULL;
}

/// Compiles the parts, up to one without text, on a small stack. `code` is null if they should compile.
static void compile_on_small_stack(const part *parts, const char *code) {
    ges_buffer text = GES_INIT(ges_buffer);
    for (; parts->text != NULL; parts++) {
        compiling_repeat(&text, parts->text, parts->count);
    }
    job work = {.text = text.data};
    (void)run_on_small_stack(run_job, &work);
    const char *actual = work.errors != NULL ? work.errors->code : "none";
    if (strcmp(actual, code != NULL ? code : "none") != 0) {
        fail_msg("%.200s\ngave %s: %s", text.data, actual, work.errors != NULL ? work.errors->message : "");
    }
    assert_int_equal(work.status, code != NULL ? GES_ERROR_COMPILE : GES_OK);
    ges_program_release(work.program);
    ges_diagnostic_release(work.errors);
    ges_buffer_release(&text);
}

#define COMPILE(code, ...) compile_on_small_stack((const part[]){__VA_ARGS__, {NULL, 0}}, code)

static void expressions_nest_exactly_to_the_limit(void **state) {
    (void)state;
    static const char *const wrappers[][2] = {
        {"(", ")"},
        {"not ", ""},
        {"", " + x"},
        {"x ^ ", ""},
        {"x -> ", ""},
        {"", ".a"},
        {"", " as :Text"},
        {"[", "]"},
        {"[a: ", "]"},
        {"f(", ")"},
        {":a.b ", ""},
        {"abs ", ""},
        {"abs(", ")"},
        {":Text(", ")"},
        {"x[", "]"},
        {"", "[:reverse]"},
        {"", "[:filter v where true]"},
        {"", "[:choose 2 v where v]"},
        {"x[:sum v@ => ", "]"},
        {":List[:select v@ in x => ", "]"},
        {"[:zip x, ", "]"},
        {"emit ", ""},
        {"from 1 to ", ""},
        {"random 1 to ", ""},
        {"min of ", ""},
        {"M(a: ", ")"},
        {"random with 1 ", ""},
    };
    static const size_t depths[] = {31, 32, 2000};
    for (size_t i = 0; i < GES_COUNT_OF(wrappers) * GES_COUNT_OF(depths); i++) {
        const char *const *wrapper = wrappers[i / GES_COUNT_OF(depths)];
        size_t depth = depths[i % GES_COUNT_OF(depths)];
        COMPILE(depth < 32 ? NULL : GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, {"function f(_ v) be v\non A(x) {", 1},
                {"for i@ in x {", 32}, {"let y be ", 1}, {wrapper[0], depth}, {"x", 1}, {wrapper[1], depth}, {"}", 33});
    }
    static const char *const links[] = {" + x", ".a", "[:filter v where v]"};
    for (size_t i = 0; i < GES_COUNT_OF(links); i++) {
        COMPILE(GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, {"on A(x) { x", 1}, {links[i], 100000}, {"}", 1});
    }
    COMPILE(NULL, {"on A(x) { let y be x[:has ", 1}, {"[a: ", 30}, {"1", 1}, {"]", 31}, {"}", 1});
    COMPILE(GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, {"on A(x) { let y be x[:has ", 1}, {"[a: ", 31}, {"1", 1},
            {"]", 32}, {"}", 1});
    COMPILE(GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, {"on A(x) { x[:has ", 1}, {"[a: ", 100000});
    COMPILE(GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, {"on A(x) { ", 1}, {"if x ", 32},
            {"x -> x default x | x & x zip x or x xor x and x = x in x is at least x + x * (", 1000});
}

static void statements_nest_exactly_to_the_limit(void **state) {
    (void)state;
    static const char *const openers[] = {"if x ", "if x {} else if x ", "for i@ in x ", "random with 1 "};
    for (size_t i = 0; i < GES_COUNT_OF(openers); i++) {
        COMPILE(NULL, {"on A(x) { ", 1}, {openers[i], 32}, {"emit B }", 1});
        COMPILE(GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, {"on A(x) { ", 1}, {openers[i], 33}, {"emit B }", 1});
    }
    COMPILE(NULL, {"on A(x) { ", 1}, {"if x emit B else ", 20000}, {"emit C }", 1});
    COMPILE(GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, {"on A(x) { ", 1}, {"if x {} else { ", 33}, {"}", 34});
    COMPILE(GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, {"on A(x) { for i in x ", 1}, {"and i@ in x ", 100000},
            {"{} }", 1});
}

static void call_chains_need_no_stack(void **state) {
    (void)state;
    // Each function's body is finished by the next repetition, so that it calls the function declared after it.
    const part chain = {"f@()\nfunction f@() be ", 21000};
    COMPILE(NULL, {"on A { emit B(start()) }\nfunction start() be ", 1}, chain, {"1", 1});
    COMPILE(GES_CODE_COMPILE_CYCLIC_CALL_GRAPH, {"function start() be ", 1}, chain, {"start()", 1});
}

static void large_programs_compile_up_to_the_limits_of_the_format(void **state) {
    (void)state;
    const char *const exceeded = GES_CODE_COMPILE_NUMERIC_LIMIT_EXCEEDED;
    COMPILE(NULL, {"on A(x) {\n", 1}, {"let v@ be x + @\n", 30000}, {"}", 1});
    COMPILE(NULL, {"on A(x) { let y be [x", 1}, {", x.a@", 30000}, {"] }", 1});
    COMPILE(NULL, {"on A(x) { let y be ", 1}, {"@ when x, ", 20000}, {"otherwise 0 }", 1});
    COMPILE(NULL, {"on A(x) {", 1}, {"emit B\n", 65533}, {"}", 1});
    COMPILE(NULL, {"on A {", 1}, {"if false emit B\n", 30000}, {"}", 1});
    COMPILE(NULL, {";", GES_MAX_SOURCE_TOKENS});
    COMPILE(GES_CODE_PARSE_SYNTAX, {";", GES_MAX_SOURCE_TOKENS + 1});
    COMPILE(exceeded, {"on A(x) {", 1}, {"emit B\n", 65534}, {"}", 1});
    COMPILE(exceeded, {"on A(x) { [", 1}, {"1,", 300000}, {"1] }", 1});
    COMPILE(NULL, {"on A(x) {\n", 1}, {"let v@ be 1\n", 32768}, {"}", 1});
    COMPILE(exceeded, {"on A(x) {\n", 1}, {"let v@ be 1\n", 32768}, {"emit B(x", 1}, {", v@", 32768}, {") }", 1});
    COMPILE(exceeded, {"on A(x) {\n", 1}, {"emit B@(a@: x)\n", 33000}, {"}", 1});
    COMPILE(exceeded, {"on A(x", 1}, {", _ p@", 65535}, {") {}", 1});
    COMPILE(exceeded, {"on A { asm { .register r", 1}, {", r@", 8000}, {"\n", 1}, {"l@:\n", 8000}, {"} }", 1});
}

static void errors_are_reported_up_to_their_limit(void **state) {
    (void)state;
    ges_buffer text = GES_INIT(ges_buffer);
    compiling_repeat(&text, "on A {", 1);
    compiling_repeat(&text, "'é'; f();", 2 * GES_MAX_COMPILE_DIAGNOSTICS);
    compiling_repeat(&text, "}", 1);
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    assert_int_equal(compiling_try(text.data, &program, &errors), GES_ERROR_COMPILE);
    size_t count = 0;
    for (const ges_diagnostic *error = errors; error != NULL; error = error->next) {
        assert_int_equal(error->location->column, 12 + 9 * count++);
    }
    assert_int_equal(count, GES_MAX_COMPILE_DIAGNOSTICS);
    ges_diagnostic_release(errors);
    ges_buffer_release(&text);
}

static void suggestions_stop_among_very_many_similar_names(void **state) {
    (void)state;
    ges_buffer text = GES_INIT(ges_buffer);
    compiling_repeat(&text, "on A {", 1);
    compiling_repeat(&text, "let theSameLongBeginningForEveryOneOfTheseVeryManyLocalNames@ be 1\n", 30000);
    compiling_repeat(&text, "emit B(theSameLongBeginningForEveryOneOfTheseVeryManyLocalNamez10000)\n", 1000);
    compiling_repeat(&text, "}", 1);
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    assert_int_equal(compiling_try(text.data, &program, &errors), GES_ERROR_COMPILE);
    // The search goes from the newest name back, and gives up before it reaches the nearest.
    assert_non_null(errors->suggestion);
    assert_string_not_equal(errors->suggestion, "theSameLongBeginningForEveryOneOfTheseVeryManyLocalNames10000");
    ges_diagnostic_release(errors);
    ges_buffer_release(&text);
}

static void a_vast_name_is_cut_short_in_diagnostics(void **state) {
    (void)state;
    ges_buffer text = GES_INIT(ges_buffer);
    compiling_repeat(&text, "on A { ", 1);
    compiling_repeat(&text, "x", 100000);
    compiling_repeat(&text, " }", 1);
    ges_program *program = NULL;
    ges_diagnostic *error = NULL;
    assert_int_equal(compiling_try(text.data, &program, &error), GES_ERROR_COMPILE);
    assert_in_range(strlen(error->symbol) + strlen(error->message) + error->location->line_text.length, 100, 2000);
    ges_diagnostic_release(error);
    ges_buffer_release(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arguments_are_refused),

        cmocka_unit_test(expressions_nest_exactly_to_the_limit),
        cmocka_unit_test(statements_nest_exactly_to_the_limit),
        cmocka_unit_test(call_chains_need_no_stack),
        cmocka_unit_test(large_programs_compile_up_to_the_limits_of_the_format),
        cmocka_unit_test(errors_are_reported_up_to_their_limit),
        cmocka_unit_test(suggestions_stop_among_very_many_similar_names),
        cmocka_unit_test(a_vast_name_is_cut_short_in_diagnostics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
