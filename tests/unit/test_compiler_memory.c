// Fails each of the compiler's requests for memory in turn. Most go to an arena and never reach the allocator, so the
// linker routes those through this file as well.
#include "base/arena.h"
#include "ges/analysis.h"
#include "support/check.h"
#include "support/compiling.h"
#include "support/counting_allocator.h"

static counting_allocator counter;

void *__real_ges_arena_array(ges_arena *arena, size_t count, size_t item_size);
void *__wrap_ges_arena_array(ges_arena *arena, size_t count, size_t item_size);

void *__wrap_ges_arena_array(ges_arena *arena, size_t count, size_t item_size) {
    if (arena->allocator.user == counter.allocator.user && ++counter.allocations == counter.fail_at) {
        counter.failed = arena->failed = true;
        return NULL;
    }
    return __real_ges_arena_array(arena, count, item_size);
}

static void fail_each_request_of_analysis(const ges_source *source) {
    static const char typed[] = "ges-catalog 2\ntype Aim\nfield range: Number same\nfield bearing: Number meter\n"
                                "constructor(range, bearing)\nextension test.echo(_: Aim): List of Aim\n"
                                "event A(x) with #a\ncommand B(y: Text)\n";
    counting_allocator_start(&counter, 0);
    ges_catalog *catalog;
    assert_ok(ges_catalog_read(typed, sizeof typed - 1, NULL, NULL, &catalog, NULL));
    size_t attempt = 0;
    do {
        counting_allocator_start(&counter, ++attempt);
        ges_compile_options settings = ges_default_compile_options();
        settings.allocator = &counter.allocator;
        settings.catalog = catalog;
        const ges_source other = {sizeof other, "b", ges_text_from("on C { emit A(x: 1) with #b }")};
        const ges_analysis_options options = {sizeof options, false, true, &settings, &other, 1};
        ges_analysis *analysis;
        ges_status status = ges_analyze(source, 1, &options, &analysis);
        assert_int_equal(status, counter.failed ? GES_ERROR_MEMORY : GES_OK);
        ges_analysis_release(analysis);
        assert_int_equal(counter.live_bytes, 0);
    } while (counter.failed);
    ges_catalog_release(catalog);
}

static void fail_each_request(const char *text, ges_status outcome) {
    const ges_source source = {sizeof source, "a", ges_text_from(text)};
    counting_allocator_start(&counter, 0);
    ges_catalog *catalog = compiling_catalog();
    size_t attempt = 0;
    do {
        counting_allocator_start(&counter, ++attempt);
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
    } while (counter.failed);
    assert_in_range(attempt, 100, SIZE_MAX);
    ges_catalog_release(catalog);
    fail_each_request_of_analysis(&source);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    fail_each_request(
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
    fail_each_request("fuction f\non A { emitt B; x[:fliter]; let 1 }\non B {", GES_ERROR_COMPILE);
    fail_each_request(
        "record :R as { hp: :Txet }\non A(x, x) { g(); :R(hq: 1); :Aim(); :test.ecoh; x is q; for x in x {} }",
        GES_ERROR_COMPILE);
    fail_each_request("on A { asm { Nopp } }", GES_ERROR_COMPILE);
    fail_each_request("on A { 'unclosed", GES_ERROR_COMPILE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_allocation_may_fail_while_reporting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
