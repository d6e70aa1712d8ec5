// The compiler under misuse, failing allocations, a small stack and sources at and past every limit.
#include <pthread.h>
#include <string.h>

#include "base/attributes.h"
#include "support/check.h"
#include "support/compiling.h"
#include "support/counting_allocator.h"

#define SMALL_STACK_BYTES (256 * 1024)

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

static void fail_each_allocation(const char *text, ges_status outcome) {
    const ges_source source = {sizeof source, "a", ges_text_from(text)};
    ges_catalog *catalog = compiling_catalog();
    counting_allocator counter = {.failed = true};
    for (size_t attempt = 1; counter.failed; attempt++) {
        counting_allocator_start(&counter, attempt);
        ges_compile_options options = ges_default_compile_options();
        options.allocator = &counter.allocator;
        options.catalog = catalog;
        ges_program *program = NULL;
        ges_diagnostic *errors = NULL;
        ges_status status = ges_compile(&source, 1, &options, &program, &errors);
        assert_int_equal(status, counter.failed ? GES_ERROR_MEMORY : outcome);
        assert_int_equal(program != NULL, status == GES_OK);
        assert_int_equal(errors != NULL, status == GES_ERROR_COMPILE);
        ges_program_release(program);
        ges_diagnostic_release(errors);
        assert_int_equal(counter.live_bytes, 0);
    }
    ges_catalog_release(catalog);
}

/// The arena asks its allocator only for whole chunks. Padding of every length moves their boundaries, so that each of
/// the compiler's own requests is at some point the one that fails.
static void fail_at_every_offset(const char *text, ges_status outcome) {
    for (size_t padding = 0; padding < 16384; padding += 104) {
        ges_buffer padded = GES_INIT(ges_buffer);
        compiling_repeat(&padded, "constant $padding be '", 1);
        compiling_repeat(&padded, "x", padding);
        compiling_repeat(&padded, "'\n", 1);
        compiling_repeat(&padded, text, 1);
        fail_each_allocation(padded.data, outcome);
        ges_buffer_release(&padded);
    }
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    fail_at_every_offset(
        "record :R as { _ a: :Number clamped between 0 and 9, b: :Text computed by 'n' + 1 + #t }\n"
        "predicate p(_ v as :Number) be v is between 1 and 2 or v is not empty\n"
        "function f(v) be asm { .register i; IteratorCreate i, v; Count f, i; JumpIfTrue f, end; LoadInteger f, 1, #m; "
        "end: }\n"
        "on A(x) matching #a without #b {\n"
        "  if let y be :R(1).a; y is p { emit after 1s B(y: y) with #c } else publish x\n"
        "  for a, b in [:zip x, x] and i from 1 to 3 random with i { :test.echo roll dice 2d6 }\n"
        "  let h be B(y); emit h(y: x[:filter a, b where a :choose 2 v where v weighted by w => w])\n"
        "  emit C(:Aim(bearing: 1, range: f(v: x)), x[:select a, b => a * b :sum], [k: hypot(1, 2)], :Range(1, 2))\n"
        "  emit D(:List[:select v in x => sqrt v], 1 when x[:has [a: [b: 1]]] otherwise :Message(E(1) with #e))\n"
        "}",
        GES_OK);
}

static void any_allocation_may_fail_while_reporting(void **state) {
    (void)state;
    fail_at_every_offset("fuction f\non A { emitt B; x[:fliter]; let 1 }\non B {", GES_ERROR_COMPILE);
    fail_at_every_offset(
        "record :R as { hp: :Txet }\non A(x, x) { g(); :R(hq: 1); :Aim(); :test.ecoh; x is q; for x in x {} }",
        GES_ERROR_COMPILE);
    fail_at_every_offset("on A { asm { Nopp } }", GES_ERROR_COMPILE);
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
    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES), 0);
    assert_int_equal(pthread_create(&thread, &attributes, run_job, &work), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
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
    static const char *const openers[] = {"if x ", "if x {} else ", "for i@ in x ", "random with 1 "};
    for (size_t i = 0; i < GES_COUNT_OF(openers); i++) {
        COMPILE(NULL, {"on A(x) { ", 1}, {openers[i], 32}, {"emit B }", 1});
        COMPILE(GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED, {"on A(x) { ", 1}, {openers[i], 33}, {"emit B }", 1});
    }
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
    COMPILE(exceeded, {"on A(x) {\n", 1}, {"let v@ be 1\n", 32768}, {"}", 1});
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
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_allocation_may_fail_while_reporting),
        cmocka_unit_test(expressions_nest_exactly_to_the_limit),
        cmocka_unit_test(statements_nest_exactly_to_the_limit),
        cmocka_unit_test(call_chains_need_no_stack),
        cmocka_unit_test(large_programs_compile_up_to_the_limits_of_the_format),
        cmocka_unit_test(errors_are_reported_up_to_their_limit),
cmocka_unit_test(a_vast_name_is_cut_short_in_diagnostics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
