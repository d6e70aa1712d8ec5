// Documents: reading, errors, limits, layout and the round trip.
#include <fenv.h>
#include <stdio.h>

#include "ges/documents.h"
#include "support/seeded.h"
#include "support/small_stack.h"
#include "support/value_checks.h"
#include "support/world.h"

static const char SAMPLE[] = ":Schema(:Drive) // A comment.\n"
                             "name: 'Track ''A''', armed:\n"
                             "cost: [weight: 5500kg, 'a b': [0.1s, 21.4kN, 1.7%], c: [:]]\n"
                             "mount: :Vector(\n  x: 0.1m // Forward.\n  y: -0.8m\n)\n"
                             "hit: :Record('Hit', [rolls: :Dice[1\n6], steps: :List(:Range(0, 1, 0.3))])\n"
                             "signal: :Message(Done(1, value: 2km)\n  with #a\n  #b)\n"
                             "forms: [:Handler(Done(value, _)), :Series(fibonacci), :Nothing()]\n";

static ges_document read_with(ges_text text, const ges_document_options *options) {
    ges_document document = GES_INIT(ges_document);
    ges_diagnostic *error;
    if (ges_document_read(NULL, text.data, text.length, options, &document, &error) != GES_OK) {
        fail_msg("%s at %u:%u", error->code, (unsigned)error->location->line, (unsigned)error->location->column);
    }
    return document;
}

static void assert_reads(const char *text, const char *expected) {
    ges_document document = read_with(ges_text_from(text), NULL);
    assert_written(document.root, expected);
    ges_document_release(&document);
}

/// `expected` is the code without its prefix, or the limit's name, and then the place.
static void assert_refused(const char *text, const char *expected) {
    ges_document document = GES_INIT(ges_document);
    ges_diagnostic *error;
    char actual[100];
    ges_document_options options = ges_portable_document_options();
    ges_status status = ges_document_read(NULL, text, strlen(text), &options, &document, &error);
    assert_non_null(error);
    snprintf(actual, sizeof actual, "%s %u:%u",
             status == GES_ERROR_LIMIT ? error->symbol : error->code + strlen("document."),
             (unsigned)error->location->line, (unsigned)error->location->column);
    assert_string_equal(actual, expected);
    assert_int_equal(ges_value_kind(document.root), GES_KIND_NOTHING);
    ges_diagnostic_release(error);
}

static void assert_formats(const char *text, const ges_document_options *options, const char *expected) {
    ges_document document = read_with(ges_text_from(text), NULL);
    ges_buffer written = GES_INIT(ges_buffer);
    assert_ok(ges_document_write(&document, options, ges_buffer_write, &written));
    assert_string_equal(written.length > 0 ? written.data : "", expected);
    ges_buffer_release(&written);
    ges_document_release(&document);
}

static const char *repeat(ges_buffer *text, const char *part, size_t count) {
    for (; count > 0; count--) {
        assert_true(ges_buffer_write(text, part, strlen(part)));
    }
    return text->data;
}

static void separators_and_forms_read(void **state) {
    (void)state;
    assert_reads("// Nothing else.", "[:]");
    assert_reads("b:, a: [1\n2,\n], c: 90%// x\nd: [ : ]", "[a: [1, 2], b: true, c: 90%, d: [:]]");
    assert_reads("a: ['x'\n:Dice[1]]", "[a: [\"x\", :Dice[1]]]");
    assert_reads("a: :Range(from:\n1, to: 3,)", "[a: :Range(from: 1, to: 3, step: 1)]");
    assert_reads("a: :Message(\nGo(1, _: 2)\nwith #a\n#b,\n)", "[a: :Message(Go(1, 2) with #a, #b)]");
    assert_reads("a: :Text(4kJ/(kg\xC2\xB7K))", "[a: \"4000J/(kg\xC2\xB7K)\"]");
    assert_reads("a: :Bytes[1\n0xff], b: :Bytes(utf8: 'x')", "[a: :Bytes(\"01ff\"), b: :Bytes(\"78\")]");
    ges_document document = read_with(ges_text_from("// 1\n:Schema('a.gess') // 2\na: [ // 3\n'//']"), NULL);
    assert_written(document.schema_file, "a.gess");
    assert_int_equal(document.comment_count, 3);
    ges_document_release(&document);
}

static void the_first_error_has_its_code_and_place(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"a: 1\r\nb: 2\rc: x", "unquotedText 3:4"},
        {"\xEF\xBB\xBF'\xC3\xA4' 1", "missingColon 1:5"},
        {"a // b", "missingColon 1:7"},
        {"A: 1", "invalidKey 1:1"},
        {":Schema(:A)\n'b c': 1", "invalidKey 2:1"},
        {"b: 1, a: 1, 'a': 2, b: 2", "duplicateKey 1:13"},
        {"a: 1\na: [b: 1, b: [x]]", "duplicateKey 2:1"},
        {"a: :Range(to: 1, to: 2)", "duplicateKey 1:18"},
        {"a: -.5e+3\xC2\xB0x", "unknownUnit 1:4"},
        {"a: 1.2.3", "invalidLiteral 1:4"},
        {"a: 0x1g", "invalidLiteral 1:4"},
        {"a: NaN", "invalidLiteral 1:4"},
        {"a: [: Text('a')]", "invalidLiteral 1:5"},
        {"a: :Text", "invalidLiteral 1:4"},
        {"a: :Point(1m, 2)", "invalidLiteral 1:4"},
        {"a: :Message(Go)", "invalidLiteral 1:4"},
        {"a: :Message(Go() with)", "invalidLiteral 1:4"},
        {"a: :Message(Go() with 5)", "invalidLiteral 1:4"},
        {"a: :Message(:Message(Go()), #a)", "invalidLiteral 1:4"},
        {"a: :Text(:Range(1)), b: :Range(1)", "invalidLiteral 1:10"},
        {"a: :Range(1), b: :Boolean(x: 1)", "invalidLiteral 1:18"},
        {"a: :Range(1), a: 2", "duplicateKey 1:15"},
        {"a: :Vector(NaN)", "invalidLiteral 1:12"},
        {"a: :Bytes[256]", "invalidLiteral 1:4"},
        {"a: :Handler(Go(1))", "invalidLiteral 1:4"},
        {"a: :Hit(5)", "unknownType 1:4"},
        {"a: [1 2]", "unexpectedToken 1:7"},
        {"a: [1)", "unexpectedToken 1:6"},
        {":Schema(:A) b: 1", "unexpectedToken 1:13"},
        {"a: [[1], [:", "unclosedBracket 1:10"},
        {"a: :Handler(Go()", "unclosedBracket 1:12"},
        {":Schema(:A,", "unclosedBracket 1:8"},
        {"a: 'b''", "unclosedText 1:4"},
        {":Schema(:Vector)", "invalidSchemaHeader 1:9"},
        {":Schema()", "invalidSchemaHeader 1:9"},
        {":Schema(:A\nversion: 1)", "invalidSchemaHeader 2:1"},
        {":Store(@Unit)", "invalidSchemaHeader 1:1"},
        {"a: 1, :Schema(:A)", "misplacedSchemaHeader 1:7"},
        {"a: @Unit:3", "invalidHandle 1:4"},
        {"@Unit:3: 1", "invalidHandle 1:1"},
        {"module: 1\nmodule a.b {", "unexpectedModule 2:1"},
        {"a: 1\n// \xC3\xA4 \xE4", "invalidEncoding 2:6"},
        {"a: :List(:Range(1, 9999))\nb: :List(:Range(1, 2))", "MaxRangeItems 2:4"},
    };
    for (size_t index = 0; index < GES_COUNT_OF(CASES); index++) {
        assert_refused(CASES[index][0], CASES[index][1]);
    }
}

static void a_value_does_not_depend_on_how_its_file_was_saved(void **state) {
    (void)state;
    assert_reads("\xEF\xBB\xBF"
                 "a: 'x\r\ny'\r\nb: 1\r\n",
                 "[a: \"x\ny\", b: 1]");
    assert_reads("a: 'x\r\ny'", "[a: \"x\ny\"]");
    assert_formats("a: 'x\r\ny'\n", NULL, "a: \"x\r\ny\"\n");
    ges_document_options options = ges_default_document_options();
    options.keep_crlf = true;
    ges_document document = read_with(ges_text_from("a: 'x\r\ny'\r\n"), &options);
    assert_written(document.root, "[a: \"x\r\ny\"]");
    ges_document_release(&document);
}

static void *nest_to_the_limit(void *opening) {
    ges_buffer text = GES_INIT(ges_buffer);
    bool is_list = strcmp(opening, "[") == 0;
    repeat(&text, "a: ", 1);
    repeat(&text, opening, GES_DOCUMENT_MAX_DEPTH);
    repeat(&text, "1", 1);
    ges_document document = read_with(ges_text_from(repeat(&text, is_list ? "]" : "))", GES_DOCUMENT_MAX_DEPTH)), NULL);
    assert_ok(ges_document_write(&document, NULL, discard, NULL));
    ges_document_release(&document);
    ges_buffer_release(&text);
    return NULL;
}

static void limits_are_exact(void **state) {
    (void)state;
    run_on_small_stack(nest_to_the_limit, "[");
    run_on_small_stack(nest_to_the_limit, ":Message(Go(");
    ges_buffer text = GES_INIT(ges_buffer);
    repeat(&text, "a: ", 1);
    assert_refused(repeat(&text, "[", 100000), "MaxLiteralDepth 1:68");

    text.length = 0;
    repeat(&text, "a: [\n", 1);
    repeat(&text, "[]\n", GES_DOCUMENT_PORTABLE_ITEMS - 1);
    assert_refused(text.data, "unclosedBracket 1:4");
    assert_refused(repeat(&text, "[]]", 1), "MaxLiteralItems 65537:1");
    ges_document_options options = ges_portable_document_options();
    options.max_items++;
    ges_document document = read_with(ges_text_from(text.data), &options);
    options.max_items--;
    assert_int_equal(ges_document_write(&document, &options, refuse_output, NULL), GES_ERROR_LIMIT);
    ges_document_release(&document);

    text.length = 0;
    repeat(&text, "a: :Dice[", 1);
    repeat(&text, "1,", GES_DOCUMENT_PORTABLE_ITEMS + 1);
    repeat(&text, "]", 1);
    options.max_items += 2;
    assert_int_equal(ges_document_read(NULL, text.data, text.length, &options, &document, NULL), GES_ERROR_LIMIT);

    text.length = 0;
    repeat(&text,
           "\xEF\xBB\xBF"
           "a: '",
           1);
    repeat(&text, "\xC3\xA4", GES_DOCUMENT_PORTABLE_SCALARS - 5);
    document = read_with(ges_text_from(repeat(&text, "'", 1)), NULL);
    ges_document_release(&document);
    assert_refused(repeat(&text, " ", 1), "MaxLiteralInputScalars 1:1");

    text.length = 0;
    repeat(&text, "a: ", 1);
    repeat(&text, ":Text([", 30);
    repeat(&text, "'a'", 1);
    assert_refused(repeat(&text, "])", 30), "MaxConvertedItems 1:88");
    ges_buffer_release(&text);
}

static counting_allocator read_table(unsigned rows, ges_buffer *text) {
    text->length = 0;
    for (unsigned row = 0; row < rows; row++) {
        char line[128];
        snprintf(line, sizeof line, "item%u: [id: %u, name: 'Item %u', cost: 120, weight: 5.5kg, kind: #weapon]\r\n",
                 row, row, row);
        repeat(text, line, 1);
    }
    counting_allocator counter;
    counting_allocator_start(&counter, 0);
    ges_document_options options = ges_default_document_options();
    options.allocator = &counter.allocator;
    ges_heap *heap;
    ges_document document = GES_INIT(ges_document);
    assert_ok(ges_heap_create(&counter.allocator, &heap));
    assert_ok(ges_document_read(heap, text->data, text->length, &options, &document, NULL));
    assert_int_equal(ges_value_length(document.root), rows);
    ges_document_release(&document);
    ges_heap_release(heap);
    assert_int_equal(counter.live_bytes, 0);
    return counter;
}

static void a_large_table_costs_in_proportion_and_reaches_scripts(void **state) {
    (void)state;
    ges_buffer text = GES_INIT(ges_buffer);
    counting_allocator small = read_table(1000, &text);
    counting_allocator large = read_table(10000, &text);
    assert_true(large.allocations < small.allocations * 11);
    assert_true(large.peak_bytes < small.peak_bytes * 12);

    ges_document document = read_with(ges_text_from(text.data), NULL);
    ges_signature *load;
    assert_ok(ges_signature_parse(NULL, "Load(items)", &load));
    for (int hosts = 0; hosts < 2; hosts++) {
        world self;
        world_open(&self, "on Load(items) { emit Out(items.item9999.name, items.item7.weight * 2) }");
        assert_ok(ges_host_send(self.host, load, &document.root, 1, NULL));
        world_run(&self);
        assert_log(&self, "Item 9999,11kg");
        world_close(&self);
    }
    ges_signature_release(load);
    ges_document_release(&document);
    ges_buffer_release(&text);
}

static void the_layout_is_the_recommended_one(void **state) {
    (void)state;
    ges_document_options options = ges_default_document_options();
    assert_formats("", NULL, "");
    assert_formats(":Schema('a\"b')\n'':", NULL, ":Schema(\"a\"\"b\")\n\"\": true\n");
    assert_formats("a: [21400N, -0.25s, 5500kg, 550kg, 1500000J, 0.0005m, 0W, 2000m/s, 0.05m\xC2\xB2, 1e-300m]", NULL,
                   "a: [21.4kN, -250ms, 5.5t, 550kg, 1.5MJ, 0.5mm, 0W, 2000m/s, 500cm\xC2\xB2, 1e-300m]\n");
    options.prefixed_units = false;
    options.indentation = 1;
    options.line_width = 13;
    assert_formats(":Schema(:A)\nb: [1km, 22], c: [1km, 2], d: ['\n', []], e: :Record('B', [f: 1])", &options,
                   ":Schema(:A)\nb: [\n 1000m\n 22\n]\nc: [1000m, 2]\nd: [\n \"\n\"\n []\n]\n"
                   "e: :Record(\"B\", [\n f: 1\n])\n");
}

static void assert_unwritable(ges_value root, ges_value schema_file, ges_status expected) {
    ges_document document = {sizeof document, root, schema_file, 0};
    // The writer would fail with another status, had it been given anything.
    assert_int_equal(ges_document_write(&document, NULL, refuse_output, NULL), expected);
    ges_document_release(&document);
}

static void what_would_not_read_back_is_not_written(void **state) {
    (void)state;
    ges_text key = ges_text_from("a");
    assert_unwritable(literal(NULL, "[a: 1]"), ges_nothing(), GES_ERROR_WRITE);
    assert_unwritable(literal(NULL, "[1]"), ges_nothing(), GES_ERROR_ARGUMENT);
    assert_unwritable(literal(NULL, "[a: 1]"), literal(NULL, "''"), GES_ERROR_ARGUMENT);
    assert_unwritable(literal(NULL, ":Record('A', [:])"), literal(NULL, "'a.gess'"), GES_ERROR_ARGUMENT);
    assert_unwritable(literal(NULL, ":Record('A', ['b c': 1])"), ges_nothing(), GES_ERROR_ARGUMENT);
    assert_unwritable(literal(NULL, ":Record('List', [:])"), ges_nothing(), GES_ERROR_ARGUMENT);
    // One is too deep, and the other shares its parts to stand for 2^60 items.
    const ges_value lists[] = {nested(NULL, ges_integer(1), 100, 1), nested(NULL, ges_integer(1), 60, 2)};
    for (size_t index = 0; index < GES_COUNT_OF(lists); index++) {
        ges_value root;
        assert_ok(ges_make_map(NULL, &key, &lists[index], 1, &root));
        assert_unwritable(root, ges_nothing(), GES_ERROR_LIMIT);
        ges_value_release(lists[index]);
    }
}

static void misuse_is_refused(void **state) {
    (void)state;
    ges_document document = GES_INIT(ges_document);
    ges_document_options options = GES_INIT(ges_document_options);
    assert_int_equal(ges_document_read(NULL, "", 0, NULL, NULL, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_document_read(NULL, NULL, 1, NULL, &document, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_document_read(NULL, "", 0, &options, &document, NULL), GES_ERROR_ARGUMENT);
    assert_ok(ges_document_read(NULL, NULL, 0, NULL, &document, NULL));
    options.struct_size = sizeof(uint32_t);
    assert_int_equal(ges_document_write(&document, &options, discard, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_document_write(&document, NULL, NULL, NULL), GES_ERROR_ARGUMENT);
    ges_document_release(&document);
    ges_document_release(NULL);
}

static ges_text any_text(ges_generator *random) {
    static const char *const TEXTS[] = {"",   "a",    "b2", "true", "A b",  "'\"\"",
                                        "//", "\r\n", "\n", "\r",   "[1]:", "\xEF\xBB\xBF\xF0\x9F\x98\x80"};
    return ges_text_from(TEXTS[ges_generator_next(random) % GES_COUNT_OF(TEXTS)]);
}

static ges_value any_value(ges_generator *random, unsigned depth, uint64_t choice) {
    ges_unit unit = (ges_unit)(ges_generator_next(random) % 31);
    int64_t integer = (int64_t)ges_generator_next(random) / (INT64_C(1) << ges_generator_next(random) % 63);
    ges_text text = any_text(random);
    ges_value value;
    switch (choice % (depth < 4 ? 10 : 7)) {
    case 0: return ges_integer_in(integer, unit);
    case 1: return ges_number_in(any_finite(random), unit);
    case 2: return ges_number_in((double)integer / 1e9, unit);
    case 3: return ges_percentage((double)integer / 1e9);
    case 4: assert_ok(ges_make_text(NULL, text.data, text.length, &value)); return value;
    case 5: assert_ok(ges_make_point(NULL, any_finite(random), 0.5, (double)integer, unit, &value)); return value;
    case 6: return literal(NULL, EVERY_KIND);
    default: break;
    }
    ges_text keys[4];
    ges_value items[4];
    size_t count = ges_generator_next(random) % 5;
    for (size_t index = 0; index < count; index++) {
        keys[index] = any_text(random);
        items[index] = any_value(random, depth + 1, ges_generator_next(random));
    }
    assert_ok(choice % 10 == 7   ? ges_make_map(NULL, keys, items, count, &value)
              : choice % 10 == 8 ? ges_make_record(NULL, "Unit", keys, items, count, &value)
                                 : ges_make_list(NULL, items, count, &value));
    while (count > 0) {
        ges_value_release(items[--count]);
    }
    return value;
}

static void any_value_reads_back_from_any_layout(void **state) {
    (void)state;
    ges_generator random = seeded(1);
    for (uint64_t round = 0; round < setting("GES_DOCUMENTS", 300); round++) {
        ges_document document = {sizeof document, any_value(&random, 0, 7), ges_nothing(), 0};
        ges_document_options options = ges_default_document_options();
        options.indentation = round % 5;
        options.line_width = 1 + ges_generator_next(&random) % 120;
        ges_buffer text = GES_INIT(ges_buffer);
        assert_ok(ges_document_write(&document, &options, ges_buffer_write, &text));
        ges_document again = read_with((ges_text){text.data, text.length}, NULL);
        assert_true(are_equal(document.root, again.root));
        ges_document_release(&again);
        ges_document_release(&document);
        ges_buffer_release(&text);
    }
}

static void the_rounding_mode_changes_nothing(void **state) {
    (void)state;
    ges_document document = read_with(ges_text_from(SAMPLE), NULL);
    ges_buffer expected = GES_INIT(ges_buffer);
    assert_ok(ges_document_write(&document, NULL, ges_buffer_write, &expected));
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t index = 0; index < GES_COUNT_OF(modes); index++) {
        assert_int_equal(fesetround(modes[index]), 0);
        assert_formats(SAMPLE, NULL, expected.data);
    }
    ges_buffer_release(&expected);
    ges_document_release(&document);
}

static void fail_each_allocation_for(const char *text, ges_status expected) {
    counting_allocator counter;
    size_t attempt = 1; // The first is the heap's own.
    do {
        ges_heap *heap;
        ges_diagnostic *error;
        ges_document document = GES_INIT(ges_document);
        ges_document_options options = ges_default_document_options();
        counting_allocator_start(&counter, ++attempt);
        options.allocator = &counter.allocator;
        assert_ok(ges_heap_create(&counter.allocator, &heap));
        ges_status status = ges_document_read(heap, text, strlen(text), &options, &document, &error);
        if (status == GES_OK) {
            status = ges_document_write(&document, &options, discard, NULL);
        }
        // Pools try again, so a failure need not show.
        assert_int_equal(status, counter.failed && status != expected ? GES_ERROR_MEMORY : expected);
        ges_diagnostic_release(error);
        ges_document_release(&document);
        ges_heap_release(heap);
        assert_int_equal(counter.live_bytes, 0);
    } while (counter.failed);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    fail_each_allocation_for(SAMPLE, GES_OK);
    fail_each_allocation_for(":Schema('a')\r\n'b': 'c\r\nd'", GES_OK);
    fail_each_allocation_for("a: :Range(1), b: :Text('c'), d: ['e': 1, 'e': 2, f: [g]]", GES_ERROR_FORMAT);
    fail_each_allocation_for("a: '\xC3\xA4\xFF'", GES_ERROR_ENCODING);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(separators_and_forms_read),
                                       cmocka_unit_test(the_first_error_has_its_code_and_place),
                                       cmocka_unit_test(a_value_does_not_depend_on_how_its_file_was_saved),
                                       cmocka_unit_test(limits_are_exact),
                                       cmocka_unit_test(a_large_table_costs_in_proportion_and_reaches_scripts),
                                       cmocka_unit_test(the_layout_is_the_recommended_one),
                                       cmocka_unit_test(what_would_not_read_back_is_not_written),
                                       cmocka_unit_test(misuse_is_refused),
                                       cmocka_unit_test(any_value_reads_back_from_any_layout),
                                       cmocka_unit_test(the_rounding_mode_changes_nothing),
                                       cmocka_unit_test(any_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
