// The shape of compiled programs: instructions, registers, pools and the optional sections.
#include <stdio.h>
#include <string.h>

#include "base/attributes.h"
#include "support/check.h"
#include "support/compiling.h"

typedef struct shape {
    const char *source;
    const char *code;
} shape;

static ges_program_info describe(const ges_program *program) {
    ges_program_info info = GES_INIT(ges_program_info);
    assert_ok(ges_program_describe(program, &info));
    return info;
}

/// Compares the instructions between a handler's prologue and its return, each as `Opcode destination,x,y`.
static void lower_each(const shape *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char text[512];
        char actual[1024] = "";
        snprintf(text, sizeof text, "on Start(a, b) { %s }", cases[i].source);
        ges_program *program = compiling_program(text);
        for (size_t address = 1; address + 1 < describe(program).instruction_count; address++) {
            ges_instruction step;
            assert_ok(ges_program_instruction(program, address, &step));
            size_t used = strlen(actual);
            snprintf(actual + used, sizeof actual - used, "%s%s %d,%d,%d", used > 0 ? "; " : "",
                     ges_opcode_name(step.opcode), step.destination, step.x, step.y);
        }
        assert_string_equal(actual, cases[i].code);
        ges_program_release(program);
    }
}

static void constants_fold_only_when_exact(void **state) {
    (void)state;
    static const shape cases[] = {
        {"let c be (1 + 2) * 2 ^ 10", "LoadInteger 2,0,0"},
        {"let c be 'a' + 1 as :Tag is :Tag", "LoadTrue 2,0,0"},
        {"let c be 2 ^ -1", "LoadInteger 3,0,0; LoadInteger 4,0,0; Power 2,3,4"},
        {"let c be ln (1 + 1)", "LoadInteger 3,0,0; LogN 2,3,0"},
        {"let c be -5%", "LoadPercentage 3,0,0; Negate 2,3,0"},
    };
    lower_each(cases, GES_COUNT_OF(cases));
}

static void unused_work_goes_and_effects_stay(void **state) {
    (void)state;
    static const shape cases[] = {
        {"(a / 1) is integer; a * 2 < 3; let c be a", "Move 2,0,0"},
        {"a.hp", "MemberAccess 2,3,0"},
        {":test.count", "CallExternal 2,0,1"},
        {"if true { let c be a }", "Move 2,0,0"},
        {"asm { .register t; LoadTrue t; Jump end; end: }", "LoadTrue 2,0,0; Jump 0,0,3"},
    };
    lower_each(cases, GES_COUNT_OF(cases));
}

static void branches_and_registers(void **state) {
    (void)state;
    static const shape cases[] = {
        {"let c be a or b", "Or 2,0,0; JumpIfTrue 0,0,4; Or 2,0,1"},
        {"let c be a * 2 * b", "LoadInteger 3,0,0; Multiply 4,0,3; Multiply 2,4,1"},
        {"let c be a * b", "CheckType 3,0,32; JumpIfFalse 0,3,7; CheckType 3,1,32; JumpIfFalse 0,3,7; Cartesian "
                           "2,0,1; Jump 0,0,8; Multiply 2,0,1"},
        {"for v in a { if v { let c be v } }",
         "IteratorCreate 4,0,0; IteratorNext 2,4,6; JumpIfNotTrue 0,2,2; Move 3,2,0; Jump 0,0,2; IteratorClose 0,4,0"},
        {"let c be a[:fold sum be b, v => sum + v]",
         "Move 2,1,0; IteratorCreateOrJump 3,0,8; IteratorNext 4,3,6; Add 2,2,4; Jump 0,0,3; IteratorClose 0,3,0; Jump "
         "0,0,9; LoadNothing 2,0,0"},
    };
    lower_each(cases, GES_COUNT_OF(cases));
}

static void bindings_are_grouped_and_handlers_carry_their_needs(void **state) {
    (void)state;
    ges_program *program = compiling_program(
        "function leaf(_ v) be v + 1\npredicate p() be true\nrecord :R as {}\n"
        "on A { :Aim(range: 1, bearing: 2); :test.count; emit Aim(range: leaf(1), bearing: 2) }\non A as m {}");
    static const ges_binding_kind kinds[] = {GES_BINDING_MESSAGE_HANDLER, GES_BINDING_MESSAGE_NAME_HANDLER,
                                             GES_BINDING_RECORD,          GES_BINDING_PREDICATE,
                                             GES_BINDING_FUNCTION,        GES_BINDING_OUTBOUND_MESSAGE,
                                             GES_BINDING_EXTENSION_CALL,  GES_BINDING_EXTERNAL_TYPE};
    assert_int_equal(describe(program).binding_count, GES_COUNT_OF(kinds));
    for (size_t i = 0; i < GES_COUNT_OF(kinds); i++) {
        ges_binding binding = GES_INIT(ges_binding);
        assert_ok(ges_program_binding(program, i, &binding));
        assert_int_equal(binding.kind, kinds[i]);
        assert_int_equal(binding.id, i == 1);
        assert_int_equal(binding.required_call_depth, i == 0);
    }
    assert_int_equal(describe(program).required_registers, 2 + 3);
    ges_program_release(program);
}

static ges_program *compile_with(const char *name, const char *text, uint32_t debug_info) {
    const ges_source source = {sizeof source, name, ges_text_from(text)};
    ges_compile_options options = ges_default_compile_options();
    options.debug_info = debug_info;
    options.program_version = UINT64_MAX;
    ges_program *program = NULL;
    assert_ok(ges_compile(&source, 1, &options, &program, NULL));
    return program;
}

static void each_debug_section_is_optional(void **state) {
    (void)state;
    for (uint32_t flags = 0; flags <= GES_DEBUG_ALL; flags++) {
        ges_program *program = compile_with("a.ges", "on A(b) { let c be b }", flags);
        ges_program_info info = describe(program);
        assert_int_equal(info.symbol_count, (flags & GES_DEBUG_SYMBOLS) != 0 ? 2 : 0);
        assert_int_equal(info.has_source_map, (flags & GES_DEBUG_SOURCE_MAP) != 0);
        assert_int_equal(info.has_source_archive, (flags & GES_DEBUG_SOURCE_ARCHIVE) != 0);
        assert_true(info.program_version == UINT64_MAX);
        assert_non_null(info.compiler_id.data);
        ges_program_release(program);
    }
}

static void instructions_map_to_their_expressions(void **state) {
    (void)state;
    ges_program *program = compile_with("a.ges", "\xEF\xBB\xBFon A(b) {\r  let c be (b) + 12\r\n}", GES_DEBUG_ALL);
    static const uint32_t places[][3] = {{1, 1, 2}, {2, 18, 20}, {2, 12, 20}, {1, 1, 2}};
    for (size_t address = 0; address < GES_COUNT_OF(places); address++) {
        ges_location at = GES_INIT(ges_location);
        assert_ok(ges_program_locate(program, address, &at));
        assert_int_equal(at.line, places[address][0]);
        assert_int_equal(at.column, places[address][1]);
        assert_int_equal(at.end_column, places[address][2]);
    }
    ges_program_release(program);
}

static void a_program_without_a_module_is_named_by_its_code(void **state) {
    (void)state;
    ges_program *first = compile_with("a.ges", "on A { emit B }", GES_DEBUG_ALL);
    ges_program *same = compile_with("b.ges", "// Again.\r\non A {\r\nemit B\r\n}", GES_DEBUG_NONE);
    ges_program *other = compile_with("a.ges", "on A { emit C }", GES_DEBUG_ALL);
    assert_memory_equal(describe(first).content_hash, describe(same).content_hash, sizeof describe(first).content_hash);
    assert_string_not_equal(describe(first).module_name, describe(other).module_name);
    ges_program_release(first);
    ges_program_release(same);
    ges_program_release(other);
}

static void no_sources_give_the_empty_module(void **state) {
    (void)state;
    ges_program *program = NULL;
    assert_ok(ges_compile(NULL, 0, NULL, &program, NULL));
    assert_string_equal(describe(program).module_name, "EmptyModule");
    assert_int_equal(describe(program).instruction_count, 0);
    ges_program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_fold_only_when_exact),
        cmocka_unit_test(unused_work_goes_and_effects_stay),
        cmocka_unit_test(branches_and_registers),
        cmocka_unit_test(bindings_are_grouped_and_handlers_carry_their_needs),
        cmocka_unit_test(each_debug_section_is_optional),
        cmocka_unit_test(instructions_map_to_their_expressions),
        cmocka_unit_test(a_program_without_a_module_is_named_by_its_code),
        cmocka_unit_test(no_sources_give_the_empty_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
