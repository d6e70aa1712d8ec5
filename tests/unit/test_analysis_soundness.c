// No value that a script computes contradicts its inferred type. Each script has lines `emit Seen(line: N, value:
// ...)`, whose values are compared with the type that the index gives for the label.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/attributes.h"
#include "base/generator.h"
#include "ges/analysis.h"
#include "ges/ges.h"
#include "support/check.h"
#include "support/compiling.h"
#include "support/script_generator.h"

enum {
    MOST_LINES = 2000,
    LINES_PER_SCRIPT = 200
};

typedef struct witness {
    const char *script;
    const ges_inferred_type *types[MOST_LINES];
    size_t values;       ///< Seen in all scripts.
    size_t known_values; ///< Those of them that are not Nothing, and whose type is not `any`.
} witness;

static bool has_type(ges_value value, const ges_inferred_type *type);

static bool has_fields(ges_value value, const ges_inferred_type *type) {
    ges_text key;
    ges_value field;
    for (size_t i = 0; ges_value_key(value, i, &key) && ges_value_find(value, key, &field); i++) {
        size_t at = 0;
        while (at < type->field_count && (strlen(type->field_names[at]) != key.length ||
                                          memcmp(type->field_names[at], key.data, key.length) != 0)) {
            at++;
        }
        if (at < type->field_count ? !has_type(field, type->field_types[at]) : !type->has_other_fields) {
            return false;
        }
    }
    return true;
}

static bool has_type(ges_value value, const ges_inferred_type *type) {
    ges_kind kind = ges_value_kind(value);
    bool has_unit =
        kind == GES_KIND_INTEGER || kind == GES_KIND_FLOAT || kind == GES_KIND_VECTOR || kind == GES_KIND_POINT;
    if ((type->kinds >> kind & 1) == 0 || (has_unit && (type->units >> ges_value_unit(value) & 1) == 0) ||
        (kind == GES_KIND_RECORD && type->name != NULL && strcmp(type->name, ges_value_type_name(value)) != 0)) {
        return false;
    }
    ges_value item;
    for (size_t i = 0; kind == GES_KIND_LIST && ges_value_item(value, i, &item); i++) {
        if (!has_type(item, type->item)) {
            return false;
        }
    }
    if (kind == GES_KIND_TAG && type->text[0] == '#' && strstr(type->text, "Tag") == NULL) {
        char tag[64];
        snprintf(tag, sizeof tag, "#%.*s", (int)ges_value_text(value).length, ges_value_text(value).data);
        return strstr(type->text, tag) != NULL;
    }
    return (kind != GES_KIND_MAP && kind != GES_KIND_RECORD) || has_fields(value, type);
}

static void compare(void *user, const ges_message *message, bool accepted) {
    (void)accepted;
    witness *self = user;
    if (strcmp(ges_message_name(message), "Seen") != 0) {
        return;
    }
    int64_t line = ges_value_integer(ges_message_argument(message, 0));
    ges_value value = ges_message_argument(message, 1);
    const ges_inferred_type *type = self->types[line];
    self->values++;
    self->known_values += ges_value_kind(value) != GES_KIND_NOTHING && strcmp(type->text, "any") != 0;
    if (!has_type(value, type)) {
        const char *text = self->script;
        for (int64_t skipped = 1; skipped < line; skipped++) {
            text = strchr(text, '\n') + 1;
        }
        ges_buffer spelt = GES_INIT(ges_buffer);
        assert_ok(ges_value_write(value, ges_buffer_write, &spelt));
        fail_msg("%.*s\ngave %.200s, which is no %s", (int)strcspn(text, "\n"), text, spelt.data, type->text);
    }
}

static void run_and_compare(witness *self, const ges_buffer *script, const ges_catalog *catalog) {
    ges_compile_options settings = ges_default_compile_options();
    settings.catalog = catalog;
    const ges_analysis_options options = {.struct_size = sizeof options, .index_names = true, .compile = &settings};
    const ges_source source = {sizeof source, "a.ges", {script->data, script->length}};
    ges_analysis *analysis;
    assert_ok(ges_analyze(&source, 1, &options, &analysis));
    if (ges_analysis_program(analysis) == NULL) {
        const ges_diagnostic *error = ges_analysis_diagnostics(analysis);
        fail_msg("%s\n%.*s", error->message, (int)error->location->line_text.length, error->location->line_text.data);
    }
    self->script = script->data;
    ges_occurrence name = GES_INIT(ges_occurrence);
    for (size_t i = 0; ges_analysis_occurrence(analysis, i, &name) == GES_OK; i++) {
        if (name.kind == GES_NAME_LABEL && strcmp(name.signature, "Seen(line,value)") == 0) {
            assert_in_range(name.line, 1, MOST_LINES - 1);
            self->types[name.line] = name.type;
        }
    }
    const ges_observer observer = {sizeof observer, self, .message_emitted = compare};
    ges_host_config config = ges_lockstep_config(1);
    config.catalog = catalog;
    config.observer = &observer;
    ges_host *host;
    ges_signature *start;
    assert_ok(ges_host_create(&config, &host));
    assert_ok(ges_signature_parse(NULL, "Start()", &start));
    assert_ok(ges_host_load(host, ges_analysis_program(analysis), 0, NULL, NULL));
    assert_ok(ges_host_start(host, NULL));
    assert_ok(ges_host_send(host, start, NULL, 0, NULL));
    assert_ok(ges_host_execute_frame(host, 200000, NULL));
    assert_ok(ges_host_destroy(host));
    ges_signature_release(start);
    ges_analysis_release(analysis);
}

static void put(ges_buffer *script, const char *text) {
    assert_true(ges_buffer_write(script, text, strlen(text)));
}

static void begin_seen(ges_buffer *script, int line) {
    char text[48];
    snprintf(text, sizeof text, "emit Seen(line: %d, value: ", line);
    put(script, text);
}

/// A longer run sets GES_SEEDS to a multiple of the usual number.
static uint64_t seeds(uint64_t usual) {
    const char *factor = getenv("GES_SEEDS");
    return factor != NULL ? usual * strtoull(factor, NULL, 10) : usual;
}

static bool has_one_argument(const char *text) {
    int depth = 0;
    for (; *text != '\n' && depth >= 0 && (depth != 0 || *text != ','); text++) {
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
    }
    return depth < 0;
}

static void whole_programs_keep_their_types(void **state) {
    (void)state;
    static witness self;
    // The generator's scripts define `:Unit` themselves.
    ges_catalog *whole = compiling_catalog();
    ges_catalog_definition functions = *ges_catalog_describe(whole);
    functions.type_count = 0;
    ges_catalog *catalog;
    assert_ok(ges_catalog_create(&functions, NULL, &catalog));
    ges_catalog_release(whole);
    for (uint64_t seed = 0; seed < seeds(100); seed++) {
        ges_buffer generated = GES_INIT(ges_buffer);
        ges_buffer script = GES_INIT(ges_buffer);
        generate_script(seed, &generated);
        int line = 1;
        for (const char *text = generated.data; *text != '\0'; line++) {
            if (strncmp(text, "emit Out(", 9) == 0 && has_one_argument(text + 9)) {
                begin_seen(&script, line);
                text += 9;
            }
            size_t length = strcspn(text, "\n") + 1;
            assert_true(ges_buffer_write(&script, text, length));
            text += length;
        }
        run_and_compare(&self, &script, catalog);
        ges_buffer_release(&generated);
        ges_buffer_release(&script);
    }
    ges_catalog_release(catalog);
    assert_in_range(self.known_values, self.values / 4 + 1000, SIZE_MAX);
}

// clang-format off
static const char *const LEAVES[] = {
    "0", "1", "2", "0.5", "-3", "infinity", "2m", "0m", "4m^2", "3s", "90deg", "2m/s", "6dB", "50%", "0%", "1 = 1", "1 = 2",
    "nothing", "''", "'a'", "'2m'", "'hp'", "'x'", "'50%'", "#a", "#hp", ":Vector(1, 2)", ":Vector(0m, 2m)", ":Point(3m, 4m)",
    ":Point(1, 2)", "[]", "[1, 2, 2]", "[1m, 2m]", "[#a, 'hp']", "[[1, 'a'], [2m, #b]]", "[[hp: 1], [hp: 2s, id: #a]]", "[:]",
    "[hp: 3, id: 'a']", "[x: 1m, y: 2m]", ":Dice[2, 2]", "(from 1 to 3)", "(from 0.5 to 2)", "(series fibonacci)",
    ":Bytes[1, 2]", ":Unit_A(hp: 1m)", "Go(a: 1)", "Go(a)", ":Aim(range: 1, bearing: 2)"};

// `$` is any expression. `@` and `%` are new names, and `~` is one of those two.
static const char *const FORMS[] = {
    "$ + $", "$ - $", "$ * $", "$ / $", "$ div $", "$ mod $", "$ rem $", "$ ^ $", "$ ^ 2", "$ ^ 0", "$ ^ 1", "sqrt $", "-$",
    "abs $", "floor $", "round half up $", "ln $", "exp $", "sin $", "asin $", "rad $", "deg $", "wrap degree $",
    "min of $ and $", "max of $ and $ and $", "clamp $ between $ and $", "random from $ to $", "chance $", "atan2($, $)",
    "hypot($, $)", "distance($, $)", "distance squared($, $)", "distance($, $, $, $)", "normalize($)", "normalize($, $)",
    "dot($, $)", "cross($, $)", "angle between($, $)", "length squared($)", "$ | $", "$ & $", "$ zip $", "$ default $",
    "$ and $", "not $", "$ = $", "$ < $", "$ in $", "$ starts with $", "$ has value", "$ when $ otherwise $",
    "$ as :Number", "$ as :Percentage", "$ as :Quantity(m)", "$ as :Quantity(none)", "$ as :Text", "$ as :Tag",
    "$ as :Boolean", "$ as :Vector", "$ as :Point", "$ as :List", "$ as :Map", "$ as :Dice", "$ as :Range", "$ as :Bytes",
    "$ as :Message", "$ as :Unit_A", "$ as :Aim", ":Unit_A(hp: $, tags: $)", ":Vector($, $)", ":Point(y: $)", ":Number($, $)",
    ":Range($, $)", ":Text(utf8: $)", "from $ to $", "[$, $]", "[hp: $, x: $]", "$.hp", "$.x", "$.name", "$.tags", "$.range",
    "$[1]", "$[$]", "$[:count]", "$[:first]", "$[:last]", "$[:single]", "$[:sum]", "$[:average]", "$[:reverse]",
    "$[:sort ascending]", "$[:shuffle]", "$[:distinct]", "$[:take first 2]", "$[:drop last 1]", "$[:take highest 1]",
    "$[:draw 2]", "$[:choose 1 at random]", "$[:choose 2 at random]", "$[:keys]", "$[:values]", "$[:entries]", "$[:term $]",
    "$[:split on $]", "$[:take pair]", "$[:has pair]", "$[:has [hp: $]]", "$[:contains $]", "$[:cartesian $]",
    "$[:zip $]", "$[:union $]", "$[:intersect $]", "$[:difference $]", "$[:select @ => [@, $]]", "$[:select @, % => ~]",
    "$[:entries][:select @, % => ~]", "[:cartesian $, $ :select @, % => ~]", "[:zip $, $ :filter @, % where true]",
    "$[:filter @ where @ is :Unit_A]", "$[:sum @ => @ * $]", "$[:max @ => 1]", "$[:map @ by 'k' => @]", "$[:map @ by @]",
    "$[:group by @ => 'k']", "$[:order by @ => 1 ascending]", "$[:distinct by @ => @]", "$[:choose 1 weighted by @ => 1]",
    "$[:choose 2 weighted by @ => 1]", "$[:fold @ be $, % => @ + %]", "$[:fold @ be $, % => [@, %]]",
    "$[:filter @ where 1 = 2]", "$[:drop first 9][:sum]", "[2m][:drop first 1][:sum] * $", "[1, 2m, #a, [1s]][$]",
    "$[:reduce @, % => @ * %]", ":List[:select @ in $ => @]", ":List[:select @, % in $ => ~]", "twice($)", "parse $"};
// clang-format on

static void put_expression(ges_buffer *script, ges_generator *random, int depth) {
    put(script, "(");
    if (depth == 0) {
        put(script, LEAVES[ges_generator_integer(random, 0, GES_COUNT_OF(LEAVES) - 1)]);
    }
    for (const char *next = depth == 0 ? "" : FORMS[ges_generator_integer(random, 0, GES_COUNT_OF(FORMS) - 1)];
         *next != '\0'; next++) {
        if (*next == '$') {
            put_expression(script, random, (int)ges_generator_integer(random, 0, depth - 1));
        } else if (strchr("@%~", *next) != NULL) {
            bool is_first = *next == '@' || (*next == '~' && ges_generator_integer(random, 0, 1) == 0);
            put(script, (const char[]){is_first ? 'u' : 'v', (char)('0' + depth), '\0'});
        } else {
            put(script, (const char[]){*next, '\0'});
        }
    }
    put(script, ")");
}

static void every_operation_keeps_its_type(void **state) {
    (void)state;
    static witness self;
    ges_catalog *catalog = compiling_catalog();
    for (uint64_t seed = 0; seed < seeds(100); seed++) {
        ges_generator random;
        ges_generator_seed(&random, (int64_t)seed);
        ges_buffer script = GES_INIT(ges_buffer);
        put(&script, "record :Unit_A as { hp: :Number default 1s, tags: :List(:Tag) exactly 1 default #z, "
                     "x: :Number clamped between 0 and 9 default 3, name: :Text computed by hp }; "
                     "function twice(_ a) be a + a; on Start {\n");
        for (int line = 2; line < LINES_PER_SCRIPT; line++) {
            begin_seen(&script, line);
            put_expression(&script, &random, 1 + line % 3);
            put(&script, ")\n");
        }
        put(&script, "}\n");
        run_and_compare(&self, &script, catalog);
        ges_buffer_release(&script);
    }
    ges_catalog_release(catalog);
    assert_in_range(self.values, seeds(100) * (LINES_PER_SCRIPT - 2) * 9 / 10, SIZE_MAX);
    assert_in_range(self.known_values, self.values / 4, SIZE_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(whole_programs_keep_their_types),
                                       cmocka_unit_test(every_operation_keeps_its_type)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
