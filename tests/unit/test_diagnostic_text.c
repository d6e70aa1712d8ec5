// Diagnostics written for people and for tools.
#include "base/diagnostic.h"
#include "support/counting_allocator.h"
#include "support/sample_program.h"

#define FIRST_LINE(column) "game.ges(2," #column "): error parse.syntax: Expected a value.\n"

static void assert_written(const ges_diagnostic *diagnostic, uint32_t flags, const char *expected) {
    ges_buffer text = GES_INIT(ges_buffer);
    assert_ok(ges_diagnostic_write(diagnostic, flags, ges_buffer_write, &text));
    assert_string_equal(text.data, expected);
    ges_buffer_release(&text);
}

static ges_location place(const char *line_text, uint32_t column, uint32_t end_column) {
    ges_location location = ges_location_draft();
    location.source_name = "game.ges";
    location.line = location.end_line = 2;
    location.column = column;
    location.end_column = end_column;
    location.line_text = ges_text_from(line_text);
    return location;
}

static ges_diagnostic syntax_error(const ges_location *location) {
    ges_diagnostic diagnostic = ges_diagnostic_draft(GES_PHASE_PARSE, GES_CODE_PARSE_SYNTAX, "Expected a value.");
    diagnostic.location = location;
    return diagnostic;
}

static void assert_excerpt(ges_location location, const char *expected) {
    ges_diagnostic diagnostic = syntax_error(&location);
    assert_written(&diagnostic, 0, expected);
}

static void the_caret_lines_up(void **state) {
    (void)state;
    assert_excerpt(place("let a be end", 10, 13), FIRST_LINE(10) "    2 | let a be end\n      |          ^~~\n");
    assert_excerpt(place("\ta\tb", 4, 5), FIRST_LINE(4) "    2 |     a   b\n      |         ^\n");
    // Two wide characters, an accent that takes no room, and then a wide one under the marks.
    assert_excerpt(place("\xE6\x97\xA5\xE6\x9C\xAC"
                         "e\xCC\x81 \xF0\x9F\x98\x80",
                         6, 7),
                   FIRST_LINE(6) "    2 | \xE6\x97\xA5\xE6\x9C\xAC"
                                 "e\xCC\x81 \xF0\x9F\x98\x80\n      |       ^~\n");
    assert_excerpt(place("let", 4000000000, 0), FIRST_LINE(4000000000) "    2 | let\n      |    ^\n");
    assert_excerpt(place("", 1, 1), FIRST_LINE(1) "    2 | \n      | ^\n");
    assert_excerpt(place(NULL, 3, 4), FIRST_LINE(3));
    ges_location block = place("if a {", 4, 2);
    block.line = 123456;
    block.end_line = 123457;
    assert_excerpt(block,
                   "game.ges(123456,4): error parse.syntax: Expected a value.\n123456 | if a {\n       |    ^~~\n");
}

static void a_long_line_is_shown_around_the_error(void **state) {
    (void)state;
    char line[5001] = "";
    for (uint32_t column = 1; column <= 5000; column += column < 130 || column > 4870 ? 1 : 500) {
        memset(line, 'a', 5000);
        line[column - 1] = '#';
        ges_location location = place(line, column, 5001);
        ges_diagnostic diagnostic = syntax_error(&location);
        ges_buffer text = GES_INIT(ges_buffer);
        assert_ok(ges_diagnostic_write(&diagnostic, 0, ges_buffer_write, &text));
        const char *shown = strchr(text.data, '\n') + 1;
        const char *marks = strchr(shown, '\n') + 1;
        assert_in_range(marks - shown, 130, 136);
        assert_true(strlen(marks) <= (size_t)(marks - shown));
        assert_int_equal(strchr(shown, '#') - shown, strchr(marks, '^') - marks);
        assert_int_equal(strstr(shown, "| ...") != NULL, column > 61);
        assert_int_equal(strstr(shown, "...\n") != NULL, column < 4941);
        ges_buffer_release(&text);
    }
}

static void users_text_cannot_drive_the_terminal(void **state) {
    (void)state;
    ges_location location = place("\x1B[2J\xC2\x9B\xFF x", 8, 9);
    location.source_name = "a\nb";
    ges_diagnostic diagnostic = syntax_error(&location);
    diagnostic.message = "\xE2\x80\x8F\x7F\"\xFF";
    diagnostic.suggestion = "\a";
    assert_written(&diagnostic, 0,
                   "a\\u{A}b(2,8): error parse.syntax: \\u{200F}\\u{7F}\"\\xFF\n"
                   "    2 | \\u{1B}[2J\\u{9B}\\xFF x\n"
                   "      |                     ^\n"
                   "  help: did you mean '\\u{7}'?\n");
    diagnostic.location = NULL;
    assert_written(&diagnostic, GES_DIAGNOSTIC_JSON | GES_DIAGNOSTIC_COLOR,
                   "{\"severity\":\"error\",\"phase\":\"parse\",\"code\":\"parse.syntax\","
                   "\"message\":\"\\u200f\\u007f\\\"\\ufffd\",\"suggestion\":\"\\u0007\"}\n");
}

static void a_fault_shows_its_callers(void **state) {
    (void)state;
    ges_location outer = ges_location_draft();
    outer.routine = "Start";
    outer.address = 3;
    ges_location inner = place(NULL, 5, 9);
    inner.source_id = 0;
    inner.module_name = "rules";
    inner.routine = "score";
    inner.address = 12;
    inner.caller = &outer;
    ges_diagnostic fault = ges_diagnostic_draft(GES_PHASE_RUNTIME, "game.noUnit", "No such unit.");
    fault.location = &inner;
    fault.symbol = "score";
    fault.symbol_kind = GES_SYMBOL_FUNCTION;
    fault.program_name = "rules";
    fault.handler_name = "Start(value)";
    fault.details = "id 7";
    assert_written(&fault, 0,
                   "game.ges(2,5): error game.noUnit: No such unit.\n"
                   "  note: in score at game.ges(2,5)\n"
                   "  note: called from Start at address 3\n"
                   "  note: while handling Start(value) in module rules\n"
                   "  note: id 7\n");
    assert_written(
        &fault, GES_DIAGNOSTIC_JSON,
        "{\"severity\":\"error\",\"phase\":\"runtime\",\"code\":\"game.noUnit\",\"message\":\"No such unit.\","
        "\"symbol\":\"score\",\"symbolKind\":\"function\",\"programName\":\"rules\","
        "\"handlerName\":\"Start(value)\",\"details\":\"id 7\",\"location\":{\"sourceName\":\"game.ges\","
        "\"sourceId\":0,\"line\":2,\"column\":5,\"endLine\":2,\"endColumn\":9,\"moduleName\":\"rules\","
        "\"routine\":\"score\",\"address\":12},\"callers\":[{\"routine\":\"Start\",\"address\":3}]}\n");

    ges_location chain[100];
    for (size_t index = 0; index < GES_COUNT_OF(chain); index++) {
        chain[index] = ges_location_draft();
        chain[index].address = (int32_t)index;
        chain[index].caller = index + 1 < GES_COUNT_OF(chain) ? &chain[index + 1] : &outer;
    }
    fault.location = chain;
    ges_buffer text = GES_INIT(ges_buffer);
    assert_ok(ges_diagnostic_write(&fault, 0, ges_buffer_write, &text));
    assert_mentions(text.data,
                    "an unnamed routine at address 16\n  note: calls left out: 83\n  note: called from Start");
    ges_buffer_release(&text);
}

static void a_bad_file_shows_its_place(void **state) {
    (void)state;
    ges_location file = ges_location_draft();
    file.source_name = "game.gesb";
    ges_diagnostic bad = ges_diagnostic_draft(GES_PHASE_DECODE, "decode.invalidUtf8", "Bad text.");
    bad.byte_offset = 70;
    assert_written(&bad, 0, "error decode.invalidUtf8: Bad text.\n  note: at byte 70\n");
    bad.location = &file;
    bad.section_type = 2;
    bad.entry_index = 0;
    assert_written(&bad, 0,
                   "game.gesb: error decode.invalidUtf8: Bad text.\n  note: at byte 70, in section 0x0002, entry 0\n");
    assert_written(
        &bad, GES_DIAGNOSTIC_JSON,
        "{\"severity\":\"error\",\"phase\":\"decode\",\"code\":\"decode.invalidUtf8\",\"message\":\"Bad text.\","
        "\"byteOffset\":70,\"sectionType\":2,\"entryIndex\":0,\"location\":{\"sourceName\":\"game.gesb\"}}\n");
}

static void flags_choose_the_layout(void **state) {
    (void)state;
    ges_location location = place("a", 1, 2);
    ges_diagnostic second = syntax_error(NULL);
    ges_diagnostic first = syntax_error(&location);
    first.next = &second;
    assert_written(&first, GES_DIAGNOSTIC_BRIEF, FIRST_LINE(1) "error parse.syntax: Expected a value.\n");
    assert_written(&first, GES_DIAGNOSTIC_BRIEF | GES_DIAGNOSTIC_SINGLE, FIRST_LINE(1));
    assert_written(&first, GES_DIAGNOSTIC_COLOR | GES_DIAGNOSTIC_SINGLE,
                   "\x1B[1mgame.ges(2,1): \x1B[1;31merror parse.syntax\x1B[0m: Expected a value.\n"
                   "\x1B[36m    2 | \x1B[0ma\n\x1B[36m      | \x1B[0m\x1B[1;31m^\x1B[0m\n");
    assert_int_equal(ges_diagnostic_write(&first, 0, write_nowhere, NULL), GES_ERROR_WRITE);
    assert_int_equal(ges_diagnostic_write(&first, 16, write_nowhere, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_diagnostic_write(&first, 0, NULL, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_diagnostic_write(NULL, 0, write_nowhere, NULL), GES_ERROR_ARGUMENT);
}

static void a_kept_list_outlives_its_text_or_leaves_nothing(void **state) {
    (void)state;
    char line[] = "a\xFF";
    ges_location caller = ges_location_draft();
    ges_location location = place(line, 1, 2);
    caller.routine = "Start";
    location.caller = &caller;
    ges_diagnostic second = syntax_error(NULL);
    ges_diagnostic first = syntax_error(&location);
    first.next = &second;
    ges_diagnostic *kept = NULL;
    counting_allocator counter;
    for (size_t attempt = 1; attempt <= 2; attempt++) {
        counting_allocator_start(&counter, attempt);
        assert_int_equal(ges_diagnostic_keep(&first, &counter.allocator, &kept), GES_ERROR_MEMORY);
        assert_true(kept == NULL && counter.live_bytes == 0);
    }
    assert_int_equal(ges_diagnostic_keep(NULL, NULL, &kept), GES_ERROR_ARGUMENT);
    assert_ok(ges_diagnostic_keep(&first, NULL, &kept));
    line[0] = 'b';
    caller.routine = NULL;
    assert_string_equal(kept->location->line_text.data, "a?");
    assert_string_equal(kept->location->caller->routine, "Start");
    assert_written(kept, GES_DIAGNOSTIC_BRIEF, FIRST_LINE(1) "error parse.syntax: Expected a value.\n");
    ges_diagnostic_release(kept);
}

static void numbered_fields_have_names(void **state) {
    (void)state;
    assert_string_equal(ges_phase_name(GES_PHASE_RUNTIME), "runtime");
    assert_string_equal(ges_symbol_kind_name(GES_SYMBOL_GLOBAL_DEFINITION), "globalDefinition");
    assert_string_equal(ges_format_error_code(GES_FORMAT_INVALID_UTF8), "decode.invalidUtf8");
    for (ges_format_error error = -1; error <= GES_FORMAT_INVALID_PROGRAM + 1; error++) {
        assert_int_equal(ges_format_error_code(error) != NULL, error > 0 && error <= GES_FORMAT_INVALID_PROGRAM);
    }
    assert_null(ges_phase_name(0));
    assert_null(ges_symbol_kind_name(8));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_caret_lines_up),
        cmocka_unit_test(a_long_line_is_shown_around_the_error),
        cmocka_unit_test(users_text_cannot_drive_the_terminal),
        cmocka_unit_test(a_fault_shows_its_callers),
        cmocka_unit_test(a_bad_file_shows_its_place),
        cmocka_unit_test(flags_choose_the_layout),
        cmocka_unit_test(a_kept_list_outlives_its_text_or_leaves_nothing),
        cmocka_unit_test(numbered_fields_have_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
