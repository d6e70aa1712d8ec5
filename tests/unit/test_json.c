// The product JSON codec. To keep the cases readable, they write JSON's double quotes as single ones.
#include <math.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "support/seeded.h"
#include "support/value_checks.h"

#define DOCUMENT(value) "{'value':" value ",'version':1}"
#define MESSAGE(fields) DOCUMENT("{'type':'Message','value':{" fields "}}")

static void append(ges_buffer *buffer, const char *text, size_t times) {
    for (; times != 0; times--) {
        for (const char *next = text; *next != '\0'; next++) {
            assert_true(ges_buffer_write(buffer, *next == '\'' ? "\"" : next, 1));
        }
    }
}

static ges_buffer json(const char *text) {
    ges_buffer buffer = GES_INIT(ges_buffer);
    append(&buffer, text, 1);
    return buffer;
}

/// Reads and releases a document. NULL for `code` expects success. Returns the offset of the error.
static int64_t assert_read(ges_buffer text, const char *code, const char *words) {
    ges_value value;
    ges_diagnostic *error;
    assert_int_equal(ges_value_read_json(NULL, text.data, text.length, &value, &error),
                     code != NULL ? GES_ERROR_FORMAT : GES_OK);
    int64_t offset = -1;
    if (code != NULL) {
        assert_string_equal(error->code, code);
        assert_non_null(strstr(error->message, words));
        assert_true(ges_is_nothing(value));
        offset = error->byte_offset;
    }
    ges_diagnostic_release(error);
    ges_value_release(value);
    ges_buffer_release(&text);
    return offset;
}

static void assert_round_trip(ges_value value) {
    ges_buffer text = GES_INIT(ges_buffer);
    ges_value read;
    assert_ok(ges_value_write_json(value, ges_buffer_write, &text, NULL));
    assert_ok(ges_value_read_json(NULL, text.data, text.length, &read, NULL));
    assert_true(are_equal(value, read));
    ges_value_release(read);
    ges_buffer_release(&text);
}

static void assert_unwritable(ges_value value, const char *code) {
    ges_diagnostic *error;
    assert_int_equal(ges_value_write_json(value, discard, NULL, &error), GES_ERROR_FORMAT);
    assert_string_equal(error->code, code);
    ges_diagnostic_release(error);
    ges_value_release(value);
}

static void writing_is_canonical(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"2.5m", DOCUMENT("{'type':'Number','unit':'m','value':'2.5'}")},
        {"10%", DOCUMENT("{'type':'Percentage','value':'0.1'}")},
        {"'\"\\/\n'", DOCUMENT("{'type':'Text','value':'\\'\\\\/\\u000a'}")},
        {":Range(1, 5, 2)", DOCUMENT("{'from':'1','step':'2','to':'5','type':'Range'}")},
        {":Record('A', [b: true])",
         DOCUMENT("{'entries':[{'key':'b','value':{'type':'Boolean','value':true}}],'name':'A','type':'Record'}")},
        {":Message(A(nothing) with #b)",
         MESSAGE("'args':[{'name':'_','value':{'type':'Nothing'}}],'name':'A','tags':['b']")}};
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        ges_value value = literal(NULL, cases[index][0]);
        ges_buffer expected = json(cases[index][1]);
        ges_buffer written = GES_INIT(ges_buffer);
        assert_ok(ges_value_write_json(value, ges_buffer_write, &written, NULL));
        assert_string_equal(written.data, expected.data);
        assert_int_equal(ges_value_write_json(value, refuse_output, NULL, NULL), GES_ERROR_WRITE);
        ges_buffer_release(&written);
        ges_buffer_release(&expected);
        ges_value_release(value);
    }
    assert_unwritable(ges_percentage(INFINITY), GES_CODE_MESSAGE_INVALID_VALUE);
}

static void reading_accepts_any_equivalent_spelling(void **state) {
    (void)state;
    ges_buffer text =
        json(" {\r\n'version' : 1 ,\t'message': {'tags': ['#b', 'b'], 'n\\u0061me': 'A', 'args': [ {'value': "
             "{'value': 'x\\/\\t\\uD83D\\ude00\\u00E9y', 'type': 'Text'}, 'name': 'a'} ] } } ");
    ges_message *message;
    assert_ok(ges_message_read_json(NULL, text.data, text.length, &message, NULL));
    text.length = 0;
    assert_ok(ges_message_write_json(message, ges_buffer_write, &text, NULL));
    assert_non_null(strstr(text.data, "{\"message\":{\"args\":"));
    assert_made(ges_message_value(message), ":Message(A(a: \"x/\t\xF0\x9F\x98\x80\xC3\xA9y\") with #b)");
    assert_read(text, GES_CODE_MESSAGE_INVALID_VALUE, "lacks");
}

static void malformed_json_is_refused(void **state) {
    (void)state;
    static const char *const texts[] = {"",
                                        "{",
                                        "[1,]",
                                        "[,1]",
                                        "[1 2]",
                                        "{'a' 1}",
                                        "{'a':1,}",
                                        "{a:1}",
                                        "{'a':1 'b':2}",
                                        "{} {}",
                                        "tru",
                                        "-",
                                        "01",
                                        "1.0",
                                        "1e0",
                                        "'a",
                                        "'\n'",
                                        "'\\x'",
                                        "'\\u12G4'",
                                        "'\\ud800'",
                                        "'\\udc00\\udc00'",
                                        "'\\ud800\\u0041'",
                                        "/**/1",
                                        "{'a':1,'\\u0061':2}"};
    for (size_t index = 0; index < GES_COUNT_OF(texts); index++) {
        assert_read(json(texts[index]), GES_CODE_MESSAGE_INVALID_JSON, "");
    }
    assert_read(json("\xEF\xBB\xBF" DOCUMENT("{'type':'Nothing'}")), GES_CODE_MESSAGE_INVALID_JSON, "byte-order mark");
    assert_read(json("\xFF\xFE{"), GES_CODE_MESSAGE_INVALID_JSON, "UTF-16");
    assert_int_equal(assert_read(json("['\xE9']"), GES_CODE_MESSAGE_INVALID_JSON, "UTF-8"), 2);
}

static void invalid_values_are_refused(void **state) {
    (void)state;
    static const char *const texts[] = {
        "null",
        "{'version':'1','value':{'type':'Nothing'}}",
        "{'version':1,'value':{'type':'Nothing'},'x':-0}",
        DOCUMENT("[]"),
        DOCUMENT("{}"),
        DOCUMENT("{'type':'External'}"),
        DOCUMENT("{'type':'Nothing','value':null}"),
        DOCUMENT("{'type':'Text','other':''}"),
        DOCUMENT("{'type':'Boolean','value':'true'}"),
        DOCUMENT("{'type':'Number','unit':'','value':1}"),
        DOCUMENT("{'type':'Number','unit':'','value':'NaN'}"),
        DOCUMENT("{'type':'Number','unit':'m','value':'1m'}"),
        DOCUMENT("{'type':'Number','unit':'meter','value':'1'}"),
        DOCUMENT("{'type':'Percentage','value':'1e999'}"),
        DOCUMENT("{'type':'Tag','value':'#a'}"),
        DOCUMENT("{'type':'Point','unit':'','x':'1','y':'2'}"),
        DOCUMENT("{'type':'List','items':{}}"),
        DOCUMENT("{'type':'Dice','rolls':['2147483648']}"),
        DOCUMENT("{'type':'Dice','rolls':['1.5']}"),
        DOCUMENT("{'type':'Range','from':'0','to':'Infinity','step':'1'}"),
        DOCUMENT("{'type':'Series','kind':'factorial','offset':'-1'}"),
        DOCUMENT("{'type':'Record','name':'a','entries':[]}"),
        DOCUMENT("{'type':'Map','entries':[1]}"),
        DOCUMENT(
            "{'type':'Map','entries':[{'key':'a','value':{'type':'Nothing'}},{'key':'a','value':{'type':'Nothing'}}]}"),
        DOCUMENT("{'type':'Handler','name':'A','labels':['B']}"),
        DOCUMENT("{'type':'Handler','name':'','labels':[]}"),
        MESSAGE("'args':[],'name':'A'"),
        MESSAGE("'args':[],'name':'A','tags':['B']"),
        MESSAGE("'args':[],'name':'A','tags':[],'x':1"),
        MESSAGE("'args':[{'name':'a','value':{'type':'Nothing'}},{'name':'a','value':{'type':'Nothing'}}],'name':'A','"
                "tags':[]")};
    for (size_t index = 0; index < GES_COUNT_OF(texts); index++) {
        assert_read(json(texts[index]), GES_CODE_MESSAGE_INVALID_VALUE, "");
    }
    assert_int_equal(assert_read(json("{'version':2,'new':1}"), GES_CODE_MESSAGE_UNSUPPORTED_VERSION, "version 1"), 11);
    assert_read(json(DOCUMENT("{'type':'Series','kind':'primes','offset':'0'}")), GES_CODE_MESSAGE_UNSUPPORTED_SERIES,
                "");

    ges_value value;
    assert_int_equal(ges_value_read_json(NULL, NULL, 1, &value, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_message_read_json(NULL, "", 0, NULL, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_value_write_json(value, NULL, NULL, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_message_write_json(NULL, discard, NULL, NULL), GES_ERROR_ARGUMENT);
}

/// `start`, `opening` so many times, `middle`, `closing` as often, and `end`.
static ges_buffer repeated(const char *start, const char *opening, const char *middle, const char *closing,
                           const char *end, size_t times) {
    ges_buffer text = json(start);
    append(&text, opening, times);
    append(&text, middle, 1);
    append(&text, closing, times);
    append(&text, end, 1);
    return text;
}

static void reading_limits_are_exact(void **state) {
    (void)state;
    for (size_t excess = 0; excess < 2; excess++) {
        const char *data = excess != 0 ? GES_CODE_MESSAGE_RESOURCE_LIMIT : NULL;
        const char *syntax = excess != 0 ? GES_CODE_MESSAGE_RESOURCE_LIMIT : GES_CODE_MESSAGE_INVALID_VALUE;
        assert_read(
            repeated("{'version':1,'value':", "{'type':'List','items':[", "{'type':'Nothing'}", "]}", "}", 64 + excess),
            data, "64");
        assert_read(repeated("{'version':1,'value':{'type':'List','items':[", "{'type':'Nothing'},",
                             "{'type':'Nothing'}", "", "]}}", 65534 + excess),
                    data, "65,536");
        assert_read(repeated("", "[", "1", "]", "", 256 + excess), syntax, "");
        assert_read(repeated("[", "1,", "1", "", "]", 524286 + excess), syntax, "");
    }
}

static void writing_limits_are_exact(void **state) {
    (void)state;
    ges_value value = nested(NULL, ges_nothing(), 64, 1);
    assert_round_trip(value);
    assert_unwritable(nested(NULL, value, 1, 1), GES_CODE_MESSAGE_RESOURCE_LIMIT);
    value = nested(NULL, nested(NULL, ges_nothing(), 15, 2), 1, 1);
    assert_ok(ges_value_write_json(value, discard, NULL, NULL));
    assert_unwritable(nested(NULL, value, 1, 1), GES_CODE_MESSAGE_RESOURCE_LIMIT);
}

static void length_is_counted_in_utf16(void **state) {
    (void)state;
    // The emoji takes four bytes and two units.
    size_t longest = 4194304 - strlen(DOCUMENT("{'type':'Text','value':''}")) + 2;
    char *bytes = malloc(longest + 1);
    memset(bytes, 'a', longest + 1);
    (void)ges_utf8_encode(0x1F600, bytes);
    ges_value text;
    assert_ok(ges_make_text(NULL, bytes, longest, &text));
    assert_round_trip(text);
    ges_buffer written = GES_INIT(ges_buffer);
    assert_ok(ges_value_write_json(text, ges_buffer_write, &written, NULL));
    append(&written, " ", 1);
    assert_read(written, GES_CODE_MESSAGE_RESOURCE_LIMIT, "UTF-16");
    ges_value_release(text);
    assert_ok(ges_make_text(NULL, bytes, longest + 1, &text));
    assert_unwritable(text, GES_CODE_MESSAGE_RESOURCE_LIMIT);
    free(bytes);
}

static size_t below(ges_generator *generator, size_t bound) {
    return (size_t)(ges_generator_next(generator) % bound);
}

static ges_text any_text(ges_generator *generator, char bytes[32]) {
    ges_text text = {bytes, 0};
    for (size_t count = below(generator, 8); count != 0; count--) {
        uint32_t scalar = (uint32_t)below(generator, below(generator, 4) != 0 ? 0x80 : 0x110000);
        text.length += ges_utf8_encode(scalar >= 0xD800 && scalar < 0xE000 ? '"' : scalar, bytes + text.length);
    }
    return text;
}

static ges_value any_value(ges_generator *generator, ges_value samples, int depth) {
    ges_unit unit = (ges_unit)below(generator, GES_UNIT_COULOMB + 1);
    const double reals[] = {any_finite(generator), any_finite(generator), any_finite(generator)};
    int64_t integer = (int64_t)ges_generator_next(generator);
    char bytes[4][32];
    ges_text keys[4] = {any_text(generator, bytes[0])};
    ges_value parts[4];
    ges_value value;
    size_t kind = below(generator, depth == 0 ? 8 : 14);
    size_t count = kind >= 8 ? below(generator, 5) : 0;
    for (size_t index = 0; index < count; index++) {
        keys[index] = any_text(generator, bytes[index]);
        parts[index] = any_value(generator, samples, depth - 1);
    }
    switch (kind) {
    case 0: return ges_integer_in(integer, unit);
    case 1: return ges_number_in(reals[0], unit);
    case 2: return ges_percentage(reals[0]);
    case 3: return ges_retain_any(ges_list_of(samples)->items[below(generator, ges_list_of(samples)->count)]);
    case 4: assert_ok(ges_make_text(NULL, keys[0].data, keys[0].length, &value)); break;
    case 5: assert_ok(ges_make_vector(NULL, reals[0], (double)integer, reals[1], unit, &value)); break;
    case 6: assert_ok(ges_make_float_range(NULL, reals[0], (double)integer, reals[2], &value)); break;
    case 7: assert_ok(ges_make_integer_range(NULL, integer, integer / 3, integer / -99, &value)); break;
    case 8: assert_ok(ges_make_record(NULL, "Unit", keys, parts, count, &value)); break;
    case 9: assert_ok(ges_make_map(NULL, keys, parts, count, &value)); break;
    default: assert_ok(ges_make_list(NULL, parts, count, &value)); break;
    }
    for (size_t index = 0; index < count; index++) {
        ges_value_release(parts[index]);
    }
    return value;
}

static void random_values_come_back_from_json_and_from_text(void **state) {
    (void)state;
    ges_generator generator = seeded(4);
    ges_value samples = literal(NULL, EVERY_KIND);
    for (int round = 0; round < 2000; round++) {
        // Inside a list, so that text is quoted.
        ges_value value = nested(NULL, any_value(&generator, samples, 4), 1, 1);
        assert_round_trip(value);
        ges_buffer text = GES_INIT(ges_buffer);
        ges_value parsed;
        assert_ok(ges_value_write(value, ges_buffer_write, &text));
        assert_ok(ges_value_parse(NULL, text.data, text.length, &parsed));
        assert_true(are_equal(parsed, value));
        ges_buffer_release(&text);
        ges_value_release(parsed);
        ges_value_release(value);
    }
    ges_value_release(samples);
}

static ges_status read_document(ges_heap *heap, void *user) {
    const ges_buffer *text = user;
    ges_value value;
    ges_status status = ges_value_read_json(heap, text->data, text->length, &value, NULL);
    ges_value_release(value);
    return status;
}

static void reading_survives_damage_and_running_out(void **state) {
    (void)state;
    ges_value value = literal(NULL, EVERY_KIND);
    ges_buffer text = GES_INIT(ges_buffer);
    assert_ok(ges_value_write_json(value, ges_buffer_write, &text, NULL));
    exhaust_in_turn(read_document, &text);

    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    for (size_t index = 0; index < text.length; index++) {
        text.data[index] ^= 0x20;
        ges_status status = read_document(heap, &text);
        assert_true(status == GES_OK || status == GES_ERROR_FORMAT);
        text.data[index] ^= 0x20;
    }
    close_local(heap, &counter);
    ges_buffer_release(&text);
    ges_value_release(value);
}

static void an_error_names_its_key(void **state) {
    (void)state;
    static const char *const invalid[][2] = {
        {MESSAGE("'name':'A','args':[]"), "Key \"tags\": An object lacks"},
        {MESSAGE("'name':'A','args':[],'tag':[],'tags':[]"), "Key \"tag\": An object has an unknown"},
        {MESSAGE("'name':'A','args':{},'tags':[]"), "Key \"args\": Expected an array"},
        {MESSAGE("'name':'A','args':[],'tags':['a',1]"), "Key \"tags\": Expected a string"},
        {MESSAGE("'name':'A','tags':[],'args':[{'name':'hp','value':{'type':'Nothing'}},"
                 "{'name':' hp','value':{'type':'Nothing'}}]"),
         "Key \"hp\": A label appears twice"},
        {DOCUMENT("{'type':'Map','entries':[{'key':'a','value':{'type':'Nothing'}},"
                  "{'key':'a','value':{'type':'Nothing'}}]}"),
         "Key \"a\": A key appears twice"},
        {DOCUMENT("{'type':'Nothing','\\u001b[2J\\u0000\\u202e\\'':1}"), "Key \"\\u{1B}[2J\\u{0}\\u{202E}\\u{22}\""},
        {DOCUMENT("{'type':'Nothing','0123456789012345678901234567890123456789x':1}"), "789...\": An object"}};
    for (size_t index = 0; index < GES_COUNT_OF(invalid); index++) {
        assert_read(json(invalid[index][0]), GES_CODE_MESSAGE_INVALID_VALUE, invalid[index][1]);
    }
    assert_read(json(DOCUMENT("{'type':'Nothing','typ\\u0065':1}")), GES_CODE_MESSAGE_INVALID_JSON, "Key \"type\"");
    assert_read(json(DOCUMENT("{'x':1.5}")), GES_CODE_MESSAGE_INVALID_JSON, "Key \"x\": A bare JSON number");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_error_names_its_key),
                                       cmocka_unit_test(writing_is_canonical),
                                       cmocka_unit_test(reading_accepts_any_equivalent_spelling),
                                       cmocka_unit_test(malformed_json_is_refused),
                                       cmocka_unit_test(invalid_values_are_refused),
                                       cmocka_unit_test(reading_limits_are_exact),
                                       cmocka_unit_test(writing_limits_are_exact),
                                       cmocka_unit_test(length_is_counted_in_utf16),
                                       cmocka_unit_test(random_values_come_back_from_json_and_from_text),
                                       cmocka_unit_test(reading_survives_damage_and_running_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
