// The analysis' interface: its index of names, its bounds, and that it leaves the program alone.
// tests/e2e/test_analysis.py has the warnings.
#include <stdio.h>
#include <string.h>

#include "base/attributes.h"
#include "ges/analysis.h"
#include "support/check.h"
#include "support/compiling.h"
#include "support/counting_allocator.h"
#include "support/script_generator.h"

static const char CATALOG[] = "ges-catalog 2\n"
                              "type Unit\n"
                              "    field pos: Point meter\n"
                              "    field rival: Unit\n"
                              "extension world.near(at: Point meter): List of Unit\n"
                              "event Hit(unit: Unit) with #fire\n"
                              "command Say(text: Text)\n";

static const char SCRIPT[] =
    "\xEF\xBB\xBF"
    "constant $reach be 2m\r\n"
    "record :Wound as { size: :Number, twice: :Number computed by size * 2 }\r\n"
    "function gap(_ a, b) be distance(a.pos, b.pos) - $reach\r\n"
    "on Hit(unit) matching #fire {\r\n"
    "    let `near` be :world.near(at: unit.pos) // near\r\n"
    "    if 'é' <> ''; let foe be near[:first] { emit Hurt(wound: :Wound(size: gap(unit, b: foe))) }\r\n"
    "}\r\n"
    "on Hurt(wound) { emit Say(text: [word: 'ouch'].word + wound.twice) }\r\n";

static ges_analysis *analyze(const char *text, const char *catalog_text) {
    ges_compile_options settings = ges_default_compile_options();
    ges_catalog *catalog;
    assert_ok(ges_catalog_read(catalog_text, strlen(catalog_text), NULL, NULL, &catalog, NULL));
    settings.catalog = catalog;
    const ges_analysis_options options = {.struct_size = sizeof options, .index_names = true, .compile = &settings};
    const ges_source source = {sizeof source, "a.ges", ges_text_from(text)};
    ges_analysis *analysis;
    assert_ok(ges_analyze(&source, 1, &options, &analysis));
    ges_catalog_release(catalog);
    return analysis;
}

static ges_occurrence at_index(const ges_analysis *analysis, size_t index) {
    ges_occurrence found = GES_INIT(ges_occurrence);
    assert_ok(ges_analysis_occurrence(analysis, index, &found));
    return found;
}

static ges_occurrence find(const ges_analysis *analysis, uint32_t line, ges_name_kind kind, const char *name) {
    for (size_t i = 0;; i++) {
        ges_occurrence found = at_index(analysis, i);
        if (found.line == line && found.kind == kind && strcmp(found.name, name) == 0) {
            return found;
        }
    }
}

static void names_have_places_types_and_definitions(void **state) {
    (void)state;
    static const struct {
        uint32_t line, column;
        ges_name_kind kind;
        const char *name;
        const char *type;
        int32_t defining_source;
        uint32_t defining_line;
        size_t count;
    } cases[] = {{3, 51, GES_NAME_CONSTANT, "reach", "Number meter", 0, 1, 2},
                 {2, 35, GES_NAME_FIELD, "twice", "Number meter", 0, 2, 2},
                 {3, 36, GES_NAME_FIELD, "pos", "Point meter", -1, 3, 4},
                 {3, 16, GES_NAME_PARAMETER, "a", "Unit", 0, 3, 2},
                 {4, 4, GES_NAME_MESSAGE, "Hit", NULL, -1, 6, 2},
                 {4, 8, GES_NAME_LABEL, "unit", "Unit", -1, 6, 2},
                 {4, 24, GES_NAME_TAG, "fire", NULL, -1, 6, 2},
                 {5, 10, GES_NAME_VARIABLE, "near", "List of Unit", 0, 5, 2},
                 {5, 20, GES_NAME_EXTENSION, "world.near", "List of Unit", -1, 5, 2},
                 {5, 31, GES_NAME_LABEL, "at", "Point meter", -1, 5, 2},
                 {6, 23, GES_NAME_VARIABLE, "foe", "Unit", 0, 6, 2},
                 {6, 50, GES_NAME_MESSAGE, "Hurt", NULL, 0, 8, 2},
                 {6, 63, GES_NAME_TYPE, "Wound", "Wound", 0, 2, 2},
                 {6, 69, GES_NAME_FIELD, "size", "Number meter", 0, 2, 3},
                 {6, 75, GES_NAME_FUNCTION, "gap", "Number meter", 0, 3, 2},
                 {6, 85, GES_NAME_LABEL, "b", "Unit", 0, 3, 2},
                 {8, 34, GES_NAME_FIELD, "word", "Text", 0, 8, 2}};
    ges_analysis *analysis = analyze(SCRIPT, CATALOG);
    assert_null(ges_analysis_diagnostics(analysis));
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        ges_occurrence found = find(analysis, cases[i].line, cases[i].kind, cases[i].name);
        assert_int_equal(found.column, cases[i].column);
        assert_memory_equal(SCRIPT + 3 + found.offset, found.name, strlen(found.name));
        assert_string_equal(found.type != NULL ? found.type->text : "", cases[i].type != NULL ? cases[i].type : "");
        assert_int_equal(at_index(analysis, found.definition).source_id, cases[i].defining_source);
        assert_int_equal(at_index(analysis, found.definition).line, cases[i].defining_line);
        size_t count = 0;
        for (size_t next = found.symbol; next != GES_NO_OCCURRENCE; next = at_index(analysis, next).next) {
            count++;
        }
        assert_int_equal(count, cases[i].count);
    }
    const ges_inferred_type *unit = find(analysis, 3, GES_NAME_FIELD, "pos").owner;
    assert_int_equal(unit->field_count, 2);
    assert_string_equal(unit->field_names[1], "rival");
    assert_ptr_equal(unit->field_types[1], unit);
    assert_string_equal(unit->field_types[0]->field_names[2], "z");
    assert_string_equal(find(analysis, 6, GES_NAME_FUNCTION, "gap").signature, "gap(_,b)");
    assert_memory_equal(SCRIPT + 3 + find(analysis, 6, GES_NAME_VARIABLE, "foe").scope_end, "\r\n}", 3);
    ges_analysis_release(analysis);
}

static void broken_text_is_indexed_too(void **state) {
    (void)state;
    ges_analysis *analysis = analyze("on Hit(unit) {\n let foe be unit.rival\n emit Say(text: foe.)\n}", CATALOG);
    assert_null(ges_analysis_program(analysis));
    assert_string_equal(ges_analysis_diagnostics(analysis)->code, GES_CODE_PARSE_SYNTAX);
    assert_null(ges_analysis_diagnostics(analysis)->next);
    assert_string_equal(find(analysis, 3, GES_NAME_VARIABLE, "foe").type->text, "Unit");
    ges_analysis_release(analysis);

    char cut[sizeof SCRIPT];
    for (size_t at = 3; at < sizeof SCRIPT - 1; at++) {
        memcpy(cut, SCRIPT, sizeof cut);
        for (const char *damage = " (x"; damage != NULL; damage = *damage != '\0' ? damage + 1 : NULL) {
            cut[at] = *damage;
            ges_analysis_release(analyze(cut, CATALOG));
        }
    }
}

static void the_program_is_that_of_the_compiler(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        ges_buffer script = GES_INIT(ges_buffer);
        generate_script(seed, &script);
        const ges_source source = {sizeof source, "a.ges", {script.data, script.length}};
        const ges_source other = {sizeof other, "b.ges", ges_text_from(SCRIPT)};
        const ges_analysis_options options = {sizeof options, false, true, NULL, &other, 1};
        ges_program *program;
        ges_analysis *analysis;
        assert_ok(ges_compile(&source, 1, NULL, &program, NULL));
        assert_ok(ges_analyze(&source, 1, &options, &analysis));
        ges_buffer files[] = {GES_INIT(ges_buffer), GES_INIT(ges_buffer)};
        assert_ok(ges_program_write(program, ges_buffer_write, &files[0]));
        assert_ok(ges_program_write(ges_analysis_program(analysis), ges_buffer_write, &files[1]));
        assert_int_equal(files[0].length, files[1].length);
        assert_memory_equal(files[0].data, files[1].data, files[0].length);
        ges_buffer_release(&files[0]);
        ges_buffer_release(&files[1]);
        ges_buffer_release(&script);
        ges_program_release(program);
        ges_analysis_release(analysis);
    }
}

/// The piece is a format, which gets its own number and then twice the next.
static size_t peak_for(const char *head, const char *piece, const char *tail, size_t count) {
    ges_buffer script = GES_INIT(ges_buffer);
    compiling_repeat(&script, head, 1);
    for (size_t i = 0; i < count; i++) {
        char line[256];
        snprintf(line, sizeof line, piece, i, i + 1, i + 1);
        ges_buffer_write(&script, line, strlen(line));
    }
    compiling_repeat(&script, tail, 1);
    counting_allocator counter;
    counting_allocator_start(&counter, 0);
    ges_compile_options settings = ges_default_compile_options();
    settings.allocator = &counter.allocator;
    const ges_analysis_options options = {.struct_size = sizeof options, .index_names = true, .compile = &settings};
    const ges_source source = {sizeof source, "a.ges", {script.data, script.length}};
    ges_analysis *analysis;
    assert_ok(ges_analyze(&source, 1, &options, &analysis));
    ges_analysis_release(analysis);
    ges_buffer_release(&script);
    assert_int_equal(counter.live_bytes, 0);
    return counter.peak_bytes;
}

static void hostile_programs_cost_what_their_size_does(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"on Go { emit Out(f0(1)) }\n", "function f%zu(_ x) be [f%zu([a: x]), f%zu([b: x, c: x])]\n", ""},
        {"on Go { emit M0(1) }\n", "on M%zu(_ x) { emit M%zu([x]); emit M%zu([k: x]); emit M0(x) }\n", ""},
        {"", "on Go(x) { emit Go(x: [k%zu: x, k%zu: #t%zu]) }\n", ""},
        {"on Go { emit Out([\n", "[k%zu: [j%zu: 'v%zu']],\n", "1]) }"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        size_t small = peak_for(cases[i][0], cases[i][1], cases[i][2], 300);
        assert_in_range(peak_for(cases[i][0], cases[i][1], cases[i][2], 3000), small, 16 * small);
    }
}

/// Following them would make each use cost as much as the declaration is long.
static void huge_declarations_are_not_followed(void **state) {
    (void)state;
    static const struct {
        const char *head, *piece, *tail;
        size_t most;
    } cases[] = {{"record :R as {", "f@: :Text,", "health: :Text } on Main(args) { emit ConsoleOut(:R().helth) }", 255},
                 {"on Main(args) { emit ConsoleOut([", "a", ": 1, health: 1].helth) }", 256}};
    for (size_t i = 0; i < 2 * GES_COUNT_OF(cases); i++) {
        bool is_huge = i % 2 != 0;
        ges_buffer script = GES_INIT(ges_buffer);
        compiling_repeat(&script, cases[i / 2].head, 1);
        compiling_repeat(&script, cases[i / 2].piece, cases[i / 2].most + is_huge);
        compiling_repeat(&script, cases[i / 2].tail, 1);
        ges_analysis *analysis = analyze(script.data, "ges-catalog 2");
        const ges_diagnostic *warning = ges_analysis_diagnostics(analysis);
        assert_string_equal(warning != NULL ? warning->code : "", is_huge ? "" : GES_CODE_ANALYSIS_UNKNOWN_FIELD);
        ges_analysis_release(analysis);
        ges_buffer_release(&script);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_have_places_types_and_definitions),
                                       cmocka_unit_test(broken_text_is_indexed_too),
                                       cmocka_unit_test(the_program_is_that_of_the_compiler),
                                       cmocka_unit_test(hostile_programs_cost_what_their_size_does),
                                       cmocka_unit_test(huge_declarations_are_not_followed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
