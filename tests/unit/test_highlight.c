// The highlighter's spans, its line states and its ANSI output.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/display.h"
#include "base/utf8.h"
#include "ges/highlight.h"
#include "support/check.h"
#include "support/seeded.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct span_list {
    ges_highlight_span items[512];
    size_t count;
    size_t shift;
} span_list;

static bool collect(void *user, const ges_highlight_span *span) {
    span_list *list = user;
    assert_true(list->count < COUNT(list->items));
    list->items[list->count] = *span;
    list->items[list->count++].start += list->shift;
    return true;
}

static ges_highlight_state highlight(ges_syntax_language language, ges_text text, span_list *list) {
    ges_highlighter highlighter = ges_default_highlighter(language);
    ges_highlight_state end;
    list->count = list->shift = 0;
    assert_ok(ges_highlight(&highlighter, text, collect, list, &end));
    return end;
}

/// Compares with the text in which each span is `<Kind text>`. Plain spans, identifiers and symbols stay unmarked.
static void assert_marked(ges_syntax_language language, const char *text, const char *expected) {
    span_list list;
    highlight(language, ges_text_from(text), &list);
    char marked[2048] = "";
    for (size_t i = 0; i < list.count; i++) {
        const ges_highlight_span *span = &list.items[i];
        size_t used = strlen(marked);
        if (span->kind == GES_SYNTAX_PLAIN || span->kind == GES_SYNTAX_IDENTIFIER || span->kind == GES_SYNTAX_SYMBOL) {
            snprintf(marked + used, sizeof marked - used, "%.*s", (int)span->length, text + span->start);
        } else {
            snprintf(marked + used, sizeof marked - used, "<%s %.*s>", ges_syntax_kind_name(span->kind),
                     (int)span->length, text + span->start);
        }
    }
    assert_string_equal(marked, expected);
}

static void test_script_kinds(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", ""},
        {"module game.step // it's\n", "<Keyword module> <Module game.step> <Comment // it's>\n"},
        {"constant $hp be 1_000.5m", "<Keyword constant> <Constant $hp> <Keyword be> <Number 1_000.5m>"},
        {"function step(_ x as:Number)", "<Keyword function> <Function step>(_ x <Keyword as><Type :Number>)"},
        {"predicate\nalive", "<Keyword predicate>\nalive"},
        {"on Hit without #ally", "<Keyword on> <Message Hit> <Keyword without> <Tag #ally>"},
        {"true and not nothing", "<Keyword true> <Keyword and> <Keyword not> <Keyword nothing>"},
        {"f(to:step_1, step: x.from)", "<Function f>(to:step_1, step: x.from)"},
        {"value + count + a + dot", "value + count + a + dot"},
        {"x has value, dot(a, b)", "x <Keyword has value>, <Builtin dot>(a, b)"},
        {"xs[:take first 2 :fliter]", "xs[<Builtin :take first> <Number 2> :fliter]"},
        {":map.size of x", "<Function :map.size> <Keyword of> x"},
        {"25% 90° 2d6 2sin 2π √x²", "<Number 25%> <Number 90°> <Number 2d6> <Number 2><Builtin sin> "
                                    "<Number 2><Constant π> <Builtin √>x²"},
        {"'it''s' \"\\\" 1", "<String 'it><String ''><String s'> <String \"\\\"> <Number 1>"},
        {"'a\r\n// b' 'c", "<String 'a\r\n><String // b'> <String 'c>"},
        {"// a\xC2\x85\xE2\x80\xA8\v\f 1\r2", "<Comment // a\xC2\x85\xE2\x80\xA8\v\f 1>\r<Number 2>"},
        {"asm { .register r\ntop: Move r, Hit(to: 1); Nop }\nNop",
         "<Keyword asm> { <Keyword .register> r\n<Label top>: <Builtin Move> r, <Message Hit>(to: <Number 1>); "
         "<Builtin Nop> }\n<Message Nop>"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_marked(GES_LANGUAGE_GES, cases[i][0], cases[i][1]);
    }
}

static void test_listing_kinds(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"T_a: .text \"a\\\"\"", "<Label T_a>: <Keyword .text> <String \"a><String \\\"><String \">"},
        {"@0001\tAdd r1(sum), #-1e-5, unit:meter mode=Numeric",
         "<Number @0001>\t<Builtin Add> <Register r1>(sum), <Number #-1e-5>, <Type unit:meter> <Keyword mode>=<Type "
         "Numeric>"},
        {"H: .bind Record id=none entry=Start",
         "<Label H>: <Keyword .bind> <Type Record> <Keyword id>=<Keyword none> <Keyword entry>=<Label Start>"},
        {"Nop // \"a\nb\"\nNop", "<Builtin Nop> <Comment // \"a\n><Comment b\">\n<Builtin Nop>"},
        {".source-line \"a\" 3 | let x be 'open\nNop",
         "<Keyword .source-line> <String \"a\"> <Number 3> | <Keyword let> x <Keyword be> <String 'open>\n<Builtin "
         "Nop>"},
        {".segment source \"a\"\nHit '\n.region-end \"a\"'\n.region-end \"a\"\nHit",
         "<Keyword .segment source> <String \"a\">\n<Message Hit> <String '\n><String .region-end \"a\"'>\n"
         "<Keyword .region-end> <String \"a\">\n<Builtin Hit>"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_marked(GES_LANGUAGE_GESA, cases[i][0], cases[i][1]);
    }
}

static void test_offsets_are_bytes_and_scopes_run_inwards(void **state) {
    (void)state;
    span_list list;
    highlight(GES_LANGUAGE_GESA, ges_text_from(".segment source \"😀\"\nx+'é'''"), &list);
    assert_int_equal(list.count, 9);
    assert_int_equal(list.items[1].kind, GES_SYNTAX_PLAIN);
    assert_int_equal(list.items[4].kind, GES_SYNTAX_IDENTIFIER);
    assert_int_equal(list.items[5].kind, GES_SYNTAX_SYMBOL);
    const ges_highlight_span *escape = &list.items[7];
    assert_int_equal(escape->start, 28);
    assert_int_equal(escape->length, 2);
    const char *scopes[] = {"source.gesa", "meta.embedded.block.ges", "string.quoted.single.ges",
                            "constant.character.escape.ges"};
    assert_int_equal(escape->scope_count, COUNT(scopes));
    for (size_t i = 0; i < COUNT(scopes); i++) {
        assert_string_equal(escape->scopes[i], scopes[i]);
    }
    assert_null(ges_syntax_kind_name(-1));
    assert_null(ges_syntax_kind_name(GES_SYNTAX_REGISTER + 1));
}

static ges_status advance(const ges_highlighter *highlighter, const char *line, ges_highlight_state *state) {
    return ges_highlight_line(highlighter, ges_text_from(line), NULL, NULL, state);
}

static void test_states_converge_and_survive_errors(void **state) {
    (void)state;
    ges_highlighter script = ges_default_highlighter(GES_LANGUAGE_GES);
    ges_highlighter listing = ges_default_highlighter(GES_LANGUAGE_GESA);
    ges_highlight_state initial = ges_highlight_initial_state(GES_LANGUAGE_GES);
    ges_highlight_state now = initial;
    assert_ok(advance(&script, "let x be 'a\r\n", &now));
    assert_ok(advance(&script, NULL, &now));
    assert_false(ges_highlight_state_equal(now, initial));

    assert_int_equal(advance(&script, "'\n\n", &now), GES_ERROR_ARGUMENT);
    assert_int_equal(advance(&script, "'\rx", &now), GES_ERROR_ARGUMENT);
    assert_int_equal(advance(&listing, "'", &now), GES_ERROR_ARGUMENT);
    assert_int_equal(advance(&script, "'", NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(advance(&script, "'", &(ges_highlight_state){UINT64_MAX - 1}), GES_ERROR_ARGUMENT);
    assert_int_equal(advance(NULL, "'", &now), GES_ERROR_ARGUMENT);
    assert_int_equal(script.max_length, 262144);
    script.max_length = 2;
    assert_int_equal(advance(&script, "'ab", &now), GES_ERROR_LIMIT);
    assert_ok(advance(&script, "'a", &now));
    assert_true(ges_highlight_state_equal(now, initial));

    script.max_length = 0;
    assert_int_equal(advance(&script, "", &now), GES_ERROR_ARGUMENT);
    script = ges_default_highlighter(2);
    assert_int_equal(advance(&script, "", &now), GES_ERROR_ARGUMENT);
    ges_highlighter_init(&script, sizeof script.struct_size);
    assert_int_equal(advance(&script, "", &now), GES_ERROR_ARGUMENT);
}

static bool refuse_span(void *calls, const ges_highlight_span *span) {
    *(size_t *)calls += span->length;
    return false;
}

static bool refuse_bytes(void *calls, const void *bytes, size_t length) {
    (void)bytes;
    (void)length;
    ++*(size_t *)calls;
    return false;
}

static void test_a_callback_stops_the_work(void **state) {
    (void)state;
    ges_highlighter script = ges_default_highlighter(GES_LANGUAGE_GES);
    ges_text text = ges_text_from("1 2\n'3");
    size_t calls = 0;
    ges_highlight_state end = {0};
    assert_int_equal(ges_highlight(&script, text, refuse_span, &calls, &end), GES_ERROR_WRITE);
    assert_int_equal(end.bits, 0);
    assert_int_equal(ges_highlight_ansi(&script, text, NULL, refuse_bytes, &calls), GES_ERROR_WRITE);
    assert_int_equal(calls, 2);
    script.max_length = 1;
    assert_int_equal(ges_highlight_ansi(&script, text, NULL, refuse_bytes, &calls), GES_ERROR_LIMIT);
    assert_int_equal(ges_highlight_ansi(&script, text, NULL, NULL, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(calls, 2);
}

static void assert_painted(const char *text, const ges_ansi_style *style, ges_status status, const char *expected) {
    ges_highlighter script = ges_default_highlighter(GES_LANGUAGE_GES);
    ges_buffer out = GES_INIT(ges_buffer);
    assert_int_equal(ges_highlight_ansi(&script, ges_text_from(text), style, ges_buffer_write, &out), status);
    assert_string_equal(out.length > 0 ? out.data : "", expected);
    ges_buffer_release(&out);
}

static ges_ansi_color color_by_kind(void *colors, const ges_highlight_span *span) {
    return ((const ges_ansi_color *)colors)[span->kind == GES_SYNTAX_TAG];
}

static void test_ansi_colors(void **state) {
    (void)state;
    assert_painted("", NULL, GES_OK, "");
    assert_painted("['a''b'#c, 1", NULL, GES_OK, "[\x1B[32m'a''b'\x1B[36m#c\x1B[0m, \x1B[34m1\x1B[0m");
    ges_ansi_color colors[] = {39, GES_ANSI_NO_COLOR};
    ges_ansi_style style = {sizeof style, false, colors, color_by_kind};
    assert_painted("1 x#a", &style, GES_OK, "\x1B[39m1 x\x1B[0m#a");
    const ges_ansi_color others[] = {-1, 1, 29, 38, 40, 89, 98};
    for (size_t i = 0; i < COUNT(others); i++) {
        colors[1] = others[i];
        assert_painted("1 x#a", &style, GES_ERROR_ARGUMENT, "\x1B[39m1 x\x1B[0m");
    }
    style.struct_size--;
    assert_painted("1", &style, GES_ERROR_ARGUMENT, "");
}

static void test_ansi_spells_out_control_characters(void **state) {
    (void)state;
    const char *text = "x\x1B\a\x7F\xC2\x9B\xE2\x80\x8F\xFF\xC0\x80\xED\xA0\x80\té😀\r\nx\rx\xE2\x80";
    assert_painted(text, NULL, GES_OK,
                   "x\\u{1B}\\u{7}\\u{7F}\\u{9B}\\u{200F}\\xFF\\xC0\\x80\\xED\\xA0\\x80\té😀\r\nx\nx\\xE2\\x80");
    assert_painted(text, &(ges_ansi_style){.struct_size = sizeof(ges_ansi_style), .verbatim = true}, GES_OK, text);
}

static void test_ansi_checks_the_spans_first(void **state) {
    (void)state;
    ges_text text = ges_text_from("ab😀c");
    const size_t ranges[][2] = {{0, 1}, {1, 0}, {1, 2}, {5, 1}, {6, 2}, {8, 1}, {1, SIZE_MAX}, {2, 4}};
    ges_buffer out = GES_INIT(ges_buffer);
    for (size_t i = 0; i < COUNT(ranges); i++) {
        // As a later release's larger spans would be laid out.
        struct {
            ges_highlight_span span;
            size_t later;
        } spans[2] = {{{sizeof spans[0], GES_SYNTAX_TAG, 0, 1, 0, {NULL}}, 0},
                      {{sizeof spans[0], GES_SYNTAX_TAG, ranges[i][0], ranges[i][1], 0, {NULL}}, 0}};
        assert_int_equal(ges_write_ansi(text, &spans[0].span, 2, NULL, ges_buffer_write, &out),
                         i + 1 < COUNT(ranges) ? GES_ERROR_ARGUMENT : GES_OK);
    }
    assert_int_equal(ges_write_ansi(text, NULL, 1, NULL, ges_buffer_write, &out), GES_ERROR_ARGUMENT);
    assert_string_equal(out.data, "\x1B[36ma\x1B[0mb\x1B[36m😀\x1B[0mc");
    ges_buffer_release(&out);
}

// clang-format off
static const char *const fragments[] = {
    "\n", "\n", "\r", "\r\n", " ", " ", "\t", "'", "\"", "\\", "//", "// \"", "asm {", "}", ";", ":", ".", "#", "$", "(",
    "let ", "function", "is not", "round half", ":take", "x", "r1", "Add", "1", "d", "°", "π", "😀", "\xE2", "\x80",
    "\x1B", "\n.segment source \"a\"", "\n.region-end \"", "\n.source-line \"a\" 1 |", "unit:", "=", "@"};
// clang-format on

/// A random text in a block of its exact size, so that a sanitizer sees any read past its end.
static char *random_text(ges_generator *generator, size_t *length) {
    char text[512];
    *length = 0;
    for (uint64_t count = 1 + ges_generator_next(generator) % 20; count > 0; count--) {
        uint64_t choice = ges_generator_next(generator) % (COUNT(fragments) + 3);
        char any = (char)(ges_generator_next(generator) & 0xFF);
        ges_text piece = choice < COUNT(fragments) ? ges_text_from(fragments[choice]) : (ges_text){&any, 1};
        memcpy(text + *length, piece.data, piece.length);
        *length += piece.length;
    }
    char *exact = malloc(*length);
    assert_non_null(exact);
    return memcpy(exact, text, *length);
}

static void assert_lines_agree(ges_syntax_language language, ges_text text, const span_list *whole,
                               ges_highlight_state end) {
    ges_highlighter highlighter = ges_default_highlighter(language);
    ges_highlight_state now = ges_highlight_initial_state(language);
    span_list lines;
    lines.count = lines.shift = 0;
    for (size_t at = 1; at <= text.length; at++) {
        if (at == text.length || text.data[at - 1] == '\n' || (text.data[at - 1] == '\r' && text.data[at] != '\n')) {
            ges_text line = {text.data + lines.shift, at - lines.shift};
            assert_ok(ges_highlight_line(&highlighter, line, collect, &lines, &now));
            lines.shift = at;
        }
    }
    assert_true(ges_highlight_state_equal(now, end));
    assert_int_equal(lines.count, whole->count);
    size_t covered = 0;
    for (size_t i = 0; i < whole->count; i++) {
        const ges_highlight_span *span = &whole->items[i];
        assert_true(span->start == covered && span->length > 0);
        assert_true(lines.items[i].start == covered && lines.items[i].kind == span->kind);
        assert_memory_equal(lines.items[i].scopes, span->scopes, sizeof span->scopes);
        covered += span->length;
    }
    assert_int_equal(covered, text.length);
}

static void assert_painting_is_safe_or_exact(ges_text text, const span_list *spans) {
    ges_ansi_color none[2] = {GES_ANSI_NO_COLOR, GES_ANSI_NO_COLOR};
    ges_ansi_style style = {sizeof style, true, none, color_by_kind};
    ges_buffer out = GES_INIT(ges_buffer);
    assert_ok(ges_write_ansi(text, spans->items, spans->count, &style, ges_buffer_write, &out));
    assert_int_equal(out.length, text.length);
    assert_memory_equal(out.data, text.data, text.length);
    out.length = 0;
    style.verbatim = false;
    assert_ok(ges_write_ansi(text, spans->items, spans->count, &style, ges_buffer_write, &out));
    assert_true(ges_utf8_is_valid(out.data, out.length));
    for (size_t at = 0; at < out.length;) {
        uint32_t scalar = 0;
        at += ges_utf8_decode(out.data + at, out.length - at, &scalar);
        bool is_layout = scalar == '\t' || scalar == '\n' || (scalar == '\r' && out.data[at] == '\n');
        assert_true(is_layout || !ges_is_unsafe_to_display(scalar));
    }
    ges_buffer_release(&out);
}

static void test_any_text_is_tiled_alike_whole_and_by_lines(void **state) {
    (void)state;
    ges_generator generator = seeded(6);
    for (int round = 0; round < 6000; round++) {
        ges_text text;
        char *bytes = random_text(&generator, &text.length);
        text.data = bytes;
        span_list whole;
        ges_syntax_language language = round % 2;
        assert_lines_agree(language, text, &whole, highlight(language, text, &whole));
        assert_painting_is_safe_or_exact(text, &whole);
        free(bytes);
    }
}

static bool add_length(void *total, const ges_highlight_span *span) {
    *(size_t *)total += span->length;
    return true;
}

/// Nothing is timed, but a rule that looked ahead anew from every byte would keep this from ending.
static void test_long_runs_of_one_fragment(void **state) {
    (void)state;
    ges_buffer text = GES_INIT(ges_buffer);
    for (size_t i = 0; i < 2 * COUNT(fragments); i++) {
        ges_highlighter highlighter = ges_default_highlighter((ges_syntax_language)(i % 2));
        highlighter.max_length /= 2;
        for (text.length = 0; text.length < highlighter.max_length;) {
            assert_true(ges_buffer_write(&text, fragments[i / 2], strlen(fragments[i / 2])));
        }
        size_t total = 0;
        assert_ok(ges_highlight(&highlighter, (ges_text){text.data, highlighter.max_length}, add_length, &total, NULL));
        assert_int_equal(total, highlighter.max_length);
    }
    ges_buffer_release(&text);
}

static void test_ansi_escapes_what_diagnostics_escape(void **state) {
    (void)state;
    ges_buffer shown = GES_INIT(ges_buffer);
    for (uint32_t scalar = 0; scalar <= 0x10FFFF; scalar = scalar == 0xD7FF ? 0xE000 : scalar + 1) {
        char bytes[4];
        ges_text text = {bytes, ges_utf8_encode(scalar, bytes)};
        shown.length = 0;
        assert_ok(ges_write_ansi(text, NULL, 0, NULL, ges_buffer_write, &shown));
        bool kept = shown.length == text.length && memcmp(shown.data, bytes, text.length) == 0;
        assert_int_equal(kept, scalar == '\t' || scalar == '\n' || !ges_is_unsafe_to_display(scalar));
    }
    ges_buffer_release(&shown);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_script_kinds),
        cmocka_unit_test(test_listing_kinds),
        cmocka_unit_test(test_offsets_are_bytes_and_scopes_run_inwards),
        cmocka_unit_test(test_states_converge_and_survive_errors),
        cmocka_unit_test(test_a_callback_stops_the_work),
        cmocka_unit_test(test_ansi_colors),
        cmocka_unit_test(test_ansi_spells_out_control_characters),
        cmocka_unit_test(test_ansi_escapes_what_diagnostics_escape),
        cmocka_unit_test(test_ansi_checks_the_spans_first),
        cmocka_unit_test(test_any_text_is_tiled_alike_whole_and_by_lines),
        cmocka_unit_test(test_long_runs_of_one_fragment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
