// What the compiler rejects, and how it says so.
#include <stdio.h>
#include <string.h>

#include "base/attributes.h"
#include "support/check.h"
#include "support/compiling.h"

typedef struct mistake {
    const char *source;
    const char *report; ///< A part of the summary.
} mistake;

/// A line for each diagnostic: `code line:column [symbol] ~suggestion message`.
static void summarise(const ges_diagnostic *errors, char *out, size_t size) {
    size_t used = 0;
    for (const ges_diagnostic *error = errors; error != NULL && used < size; error = error->next) {
        assert_memory_equal(error->code, ges_phase_name(error->phase), strlen(ges_phase_name(error->phase)));
        assert_memory_equal(error->message, "Expected ", strlen("Expected "));
        assert_non_null(strstr(error->message, " but found "));
        used += (size_t)snprintf(out + used, size - used, "%s %u:%u [%s] ~%s %s\n", error->code,
                                 (unsigned)error->location->line, (unsigned)error->location->column,
                                 error->symbol != NULL ? error->symbol : "",
                                 error->suggestion != NULL ? error->suggestion : "", error->message);
    }
}

static ges_diagnostic *errors_of(const char *text) {
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    if (compiling_try(text, &program, &errors) != GES_ERROR_COMPILE) {
        fail_msg("%s\nwas accepted", text);
    }
    assert_null(program);
    return errors;
}

/// Each source has exactly one error, whose code starts with `code`.
static void reject_each(const char *before, const char *after, const char *code, const mistake *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char text[1024];
        char summary[2048] = "";
        snprintf(text, sizeof text, "%s%s%s", before, cases[i].source, after);
        ges_diagnostic *errors = errors_of(text);
        summarise(errors, summary, sizeof summary);
        if (errors->next != NULL || strncmp(summary, code, strlen(code)) != 0 ||
            strstr(summary, cases[i].report) == NULL) {
            fail_msg("%s\nshould report only: %s\nbut reports: %s", text, cases[i].report, summary);
        }
        ges_diagnostic_release(errors);
    }
}

static void reject_declarations(const mistake *cases, size_t count) {
    reject_each("", "", "", cases, count);
}

static void reject_syntax(const mistake *cases, size_t count) {
    reject_each("on Start(x) {\n", "\n}", GES_CODE_PARSE_SYNTAX, cases, count);
}

static void reject_statements(const mistake *cases, size_t count) {
    reject_each("on Start(x) {\n",
                "\n}\nconstant $limit be 1\nfunction double(value) be 2\npredicate alive(_ unit) be true\n"
                "record :Gauge as { _ now: :Number, maximum: :Number, half: :Number computed by 1 }",
                "", cases, count);
}

static void reject_assembly(const mistake *cases, size_t count) {
    reject_each("constant $c be 1 on Start(x) { let result be asm { .register t, u\n", "\n} }",
                GES_CODE_COMPILE_INVALID_ASSEMBLY, cases, count);
}

static void bad_tokens(void **state) {
    (void)state;
    static const mistake cases[] = {
        {"let a_01 be 1", "2:5 [] ~ Expected a lowercase name but found 'a_01': '_' may only"},
        {"let _a be 1", "a name starts with a letter"},
        {"emit Done_1", "a capital letter must follow"},
        {"emit Done with #a_1", "only letters and digits"},
        {"let `a be 1", "no closing backtick"},
        {"let `A` be 1", "one lowercase name"},
        {"emit Done with #Tag", "a lowercase letter must follow"},
        {"let a be 1__0", "between two digits"},
        {"let a be 5%x", "2:10 [] ~ Expected an expression but found '5%x'"},
        {"let a be 10 % 3", "'mod' and 'rem'"},
        {"let a be @", "no meaning"},
        {"let a be x == 1", "equality is '='"},
        {"let a be x != 1", "inequality is '<>'"},
        {"let a be x && x", "write 'and'"},
        {"let a be x || x", "write 'or'"},
        {"let a be x ** 2", "a power is '^'"},
        {"x += 1", "a binding never changes"},
        {"/* why */", "comments start with '//'"},
        {"let a be 'é' + “b”", "2:16 [] ~ Expected an expression but found the character U+201C"},
        {"let if be 1", "found the keyword 'if'"},
        {"let a 'be' 1", "Expected 'be' but found a text"},
        {"let a aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "aaa...'"},
    };
    reject_syntax(cases, GES_COUNT_OF(cases));
}

static void bad_syntax(void **state) {
    (void)state;
    static const mistake cases[] = {
        {"emitt Done", "~emit Expected a line break or ';'"},
        {"let a be x as :Number + 1", "2:23"},
        {"let a be x² ^ 2", "2:13"},
        {"let a be x has 1", "Expected 'value'"},
        {"let a be x as :number", "a type such as"},
        {"let a be x is :Numeric", "'is numeric'"},
        {"let exp be 1", "found the keyword 'exp'"},
        {"let a be x is between 1 2", "Expected 'and'"},
        {"let a be x is at least )", "an expression"},
        {"let a be is 3", "the name of a predicate"},
        {"let a be 1 when x, when x then 2 otherwise 3", "found the keyword 'when'"},
        {"let a be when x 1 otherwise 2", "Expected 'then'"},
        {"let a be x(1 2)", "',' or ')'"},
        {"let a be [1, 2\nlet b be 1", "3:1 [] ~ Expected ',' or ']'"},
        {"let a be [b: 1, 2]", "a lowercase name"},
        {"let a be (1 2)", "Expected ')'"},
        {"let a be x.Name", "name of a member"},
        {"let a be Done", "a message with parentheses"},
        {"let a be Done(1)", "only unlabelled arguments"},
        {"emit Done(if: 1)", "Expected a label"},
        {"let a be :abs 1", "':namespace.function'"},
        {"let a be :integer.floor 1", "reserved namespace"},
        {"let a be :Text 1", "constructor's arguments"},
        {"let a be :Dice[0]", "from 1 to 2147483647"},
        {"let a be :List[1]", "':select'"},
        {"let a be roll", "2:10"},
        {"let a be roll dice\n3", "2:19 [] ~ Expected dice"},
        {"let a be roll dice 3d0", "number of sides"},
        {"let a be x[:fliter v where v]", "~filter"},
        {"let a be x[:sort acending]", "~ascending"},
        {"let a be x[:take middle 1]", "or a pattern"},
        {"let a be x[:drop pair]", "'highest' or 'lowest'"},
        {"let a be x[:take first 0]", "a positive whole number"},
        {"let a be x[:choose 1 v where]", "an expression"},
        {"let a be x[:has three 6]", "Expected 'of'"},
        {"let a be x[:split ',']", "Expected 'on'"},
        {"let a be x[:fold acc, v => v]", "Expected 'be'"},
        {"let a be [:cartesian x]", "a second source"},
        {"for v in from 1 to 2 emit Done", "leave out the 'in'"},
        {"for v of x { emit Done\nemit Done }", "'in' or 'from'"},
        {"emit after ) Done", "line break"},
        {"emit after 1s + ) Done", "an expression"},
        {"asm { Nop; .register t }", "declarations come first"},
        {"let a be asm { let b }", "only its one result"},
        {"asm { 5 }", "an instruction or a label"},
    };
    reject_syntax(cases, GES_COUNT_OF(cases));
}

static void bad_declarations(void **state) {
    (void)state;
    static const mistake cases[] = {
        {"module Game", "parse.syntax 1:8"},
        {"module a.bC", "parse.syntax 1:10"},
        {"on A {}\nmodule a", "parse.syntax 2:1"},
        {"fuction f() be x[:split on ',']", "~function"},
        {"constant limit be 1", "'$limit'"},
        {"constant $a be -'x'", "a number after '-'"},
        {"constant $a be [1]", "Expected a number, a text"},
        {"constant $a be 'open", "no closing quote"},
        {"record :Text as {}", "a built-in type"},
        {"record :A as { B: :Text }", "a field's lowercase name"},
        {"record :A { }", "Expected 'as'"},
        {"function F() be 1", "a lowercase name"},
        {"function dot(a, b) be 1", "not built in"},
        {"record :Float as {}", "validate.invalidTypeConstructor 1:1 [Float]"},
        {"function f be 1", "the parameters"},
        {"function f() be", "found the end of the source"},
        {"on initialisation {}", "~initialization"},
        {"on A matching x {}", "a tag such as"},
        {"constant $a be 1 constant $a be 2", "validate.duplicateConstant 1:18 [a]"},
        {"record :A as {} record :A as {}", "validate.duplicateType 1:17 [A]"},
        {"record :Aim as {}", "an external type has already"},
        {"predicate p() be true predicate p() be true", "validate.duplicatePredicate 1:23 [p]"},
        {"function f(_ a) be 1 function f(_ b) be 1", "validate.duplicateFunction 1:22 [f]"},
        {"function f() be 1 predicate f(a) be true", "validate.predicateFunctionConflict 1:19 [f]"},
        {"function f(a, _ a) be 1", "validate.duplicateDefinitionParameter 1:15 [f]"},
        {"on A(a, a) {}", "validate.duplicateHandlerParameter 1:9 [A]"},
        {"function f_1() be 1", "validate.invalidIdentifierCase 1:1 [f_1]"},
        {"on A(a_1) {}", "validate.invalidIdentifierCase 1:6 [A]"},
        {"on undeliverable {}", "validate.invalidMessageCase 1:1 [undeliverable]"},
        {"on initialization(a) {}", "validate.invalidMessageCase"},
        {"on initialization matching #a {}", "validate.invalidMessageCase"},
        {"on A(a as :Record) {}", "validate.invalidTypeConstructor 1:6"},
        {"on A(a as :Quantity(km)) {}", "found 'km'"},
        {"record :A as { a: :Numbre }", "validate.invalidTypeConstructor 1:16 [Numbre] ~Number"},
        {"record :A as { a: :Text, a: :Text }", "validate.duplicateVariable 1:26 [a]"},
        {"record :A as { a: :Text computed by b, b: :Text computed by 1 }", "compile.unresolvedSymbol 1:37 [b]"},
        {"record :A as { a: :A }", "compile.cyclicCallGraph 1:16 [A]"},
        {"function f() be g() function g() be f()", "compile.cyclicCallGraph 1:37 [f]"},
        {"predicate p(a) be a.alive", "validate.invalidPredicate 1:19 [p]"},
        {"predicate p() be f() function f() be 1", "validate.invalidPredicate"},
        {"predicate p(a) be true predicate p(b) be true function f() be 1 is p", "several such predicates"},
        {"function f() be asm { LoadTrue f; emit Done }", "no send outside a handler"},
        {"function f(f) be asm { LoadTrue f }", "a new name for a register"},
        {"predicate p() be asm { LoadInteger p, 1 }", "a boolean or nothing in 'p'"},
    };
    reject_declarations(cases, GES_COUNT_OF(cases));
}

static void bad_meaning(void **state) {
    (void)state;
    static const mistake cases[] = {
        {"let x be 1", "validate.duplicateVariable 2:1 [x]"},
        {"if x { let x be 1 }", "validate.shadowedVariable 2:8 [x]"},
        {"let a be [1][:fold v be 0, v => v]", "validate.duplicateVariable 2:28 [v]"},
        {"let a be [1][:select x => x]", "validate.shadowedVariable"},
        {"let total be 1; emit Done(totla)", "validate.unresolvedVariable 2:27 [totla] ~total"},
        {"if x let a be 1\nemit Done(a)", "validate.unresolvedVariable 3:11 [a] ~"},
        {"let a be $limti", "compile.unresolvedSymbol 2:10 [limti] ~limit"},
        {"let a be double", "without its arguments"},
        {"let a be duoble(1)", "validate.missingCallable 2:10 [duoble] ~double"},
        {"let a be duoble(value: 1)", "compile.unresolvedSymbol 2:10 [duoble] ~double"},
        {"let a be double(1)", "such as 'double(value)', but found 'double(_)'"},
        {"let a be alive()", "validate.wrongPredicateArity"},
        {"let a be x is alvie", "validate.invalidPredicate 2:10 [alvie] ~alive"},
        {"let a be x is double", "found a function"},
        {"let a be is alive", "only other overloads"},
        {"emit Done(a: 1, a: 2)", "validate.duplicatePublishArgument 2:17 [Done]"},
        {"emit x(a: 1, a: 2)", "validate.duplicatePublishArgument 2:14 [x]"},
        {"let a be Done(b, b)", "validate.duplicateHandlerParameter 2:18 [Done]"},
        {"let a be [b_1: 1]", "validate.invalidIdentifierCase"},
        {"let a be x.b_1", "validate.invalidIdentifierCase"},
        {"let a be :test.ecoh(1)", "validate.unknownExtension 2:10 [test.ecoh] ~test.echo"},
        {"let a be :test.first(b: 1, a: 2)", "such as ':test.first(a,b)', but found ':test.first(b,a)'"},
        {"let a be :Guage(1)", "validate.invalidTypeConstructor 2:10 [Guage] ~Gauge"},
        {"let a be :Aimm()", "~Aim"},
        {"let a be :Gauge(maximun: 1)", "[Gauge] ~maximum"},
        {"let a be :Gauge(1, 2)", "found ':Gauge(_,_)'"},
        {"let a be :Gauge(now: 1)", "[Gauge]"},
        {"let a be :Gauge(half: 1)", "[Gauge]"},
        {"let a be :Gauge(maximum: 1, maximum: 2)", "found 'maximum' again"},
        {"let a be :Aim(range: 1)", "such as ':Aim(range,bearing)'"},
        {"let a be :Unit()", "a type with a constructor"},
        {"let a be :Vector(y: 1, x: 2)", "[vector]"},
        {"let a be :Point(1, y: 2)", "[point]"},
        {"let a be :Point(1, 2, 3, 4)", "[point]"},
        {"let a be :Range(to: 1)", "[range]"},
        {"let a be :Range(1, from: 2)", "[range]"},
        {"let a be :Number(1, 2, 3)", "[number]"},
        {"let a be :Quantity(km)(1)", "validate.invalidTypeConstructor 2:10 [quantity]"},
        {"let a be :Quantity(m)", "parse.syntax 2:10"},
        {"let a be :Message(value: x)", "no labels"},
        {"let a be :List()", "one value to convert"},
        {"let a be :Text()", ":Text(value) or :Text(utf8: bytes)"},
        {"let a be :Quantity(m)(1, 2)", "found ':Quantity(_,_)'"},
        {"let a be x is :Integer", "'is integer'"},
        {"let a be :Vector(x: 1, z: 2)", "without a gap"},
        {"let a be :Vector(a: 1)", "[vector]"},
        {"emit after :Number(1, 'm') Done", "a delay in seconds"},
        {"let a be x as :Record", "[record]"},
        {"let a be x as :Quantity(km)", "compile.unsupportedConstruct 2:10"},
        {"let a be hypot(1)", "compile.invalidArity 2:10 [] ~ Expected 2 or 3 arguments for 'hypot' but found 1"},
        {"let a be dot(1, 2, 3, 4, 5, 6, 7)", "compile.invalidArity"},
        {"let a be x[:take first 32768]", "compile.numericLimitExceeded"},
        {"let a be x[:choose 65537 weighted by v => v]", "compile.numericLimitExceeded"},
        {"let a be roll dice 1d40000", "compile.numericLimitExceeded"},
        {"random with x {}", "validate.invalidTypeConstructor 2:13 [Number]"},
        {"random with (x as :Number) + x {}", "[Number]"},
        {"random with 1.5 {}", "[Number]"},
        {"for i from 0.5 to 2 random with i {}", "[Number]"},
        {"emit after $limit Done", "validate.invalidTypeConstructor 2:12"},
        {"emit after (floor 1m) Done", "a delay in seconds"},
        {"emit after 1m + 2m Done", "a delay in seconds"},
        {"emit after :Gauge(1).now > 1 Done", "a delay in seconds"},
    };
    reject_statements(cases, GES_COUNT_OF(cases));
}

static void bad_assembly(void **state) {
    (void)state;
    static const mistake cases[] = {
        {"LoadIntegre result, 1", "2:1 [] ~LoadInteger"},
        {"StageTrue", "only the compiler may write"},
        {"Add result, 1", "Expected 3 operands for 'Add' but found 2"},
        {"Nop 1, 2, 3, 4, 5, 6, 7, 8", "fewer operands"},
        {"Move reslut, 1", "[reslut] ~result"},
        {"Move result, $c", "a register or a literal"},
        {"Move result, x + 1", "a register or a literal"},
        {"Move 1, 1", "a register to write"},
        {"Move x, 1", "read-only"},
        {"Move result, 1, #fast", "'#numeric'"},
        {"Jump nowhere", "a label of this block"},
        {"a: Nop; a: Nop", "a new name for a label"},
        {".register x", "a new name for a register"},
        {"LoadInteger result, 1.5", "an integer"},
        {"LoadFloat result, 'a'", "a number"},
        {"LoadPercentage result, infinity", "a finite ratio"},
        {"LoadInteger result, 1m, #s", "one unit"},
        {"RandomPushConstant 1m", "without a unit"},
        {"CastUnit result, x", "a unit such as"},
        {"CreateDice result, 1, 40000", "from -32768"},
        {"IndexAccess result, -1, x", "from 0 to 65535"},
        {"LoadText result, 1", "a text or a tag"},
        {"LoadTag result, 'A b'", "the name of a tag"},
        {"CastCustom result, x, 'a'", "the name of a type"},
        {"Cast result, x, :Aim", "a built-in type"},
        {"CreateSeries result, #primes", "'#fibonacci'"},
        {"HasPattern result, x, #flush, 2", "'#countAny'"},
        {"IteratorCreate t, [x, x], #sideways", "an iterator mode"},
        {"IteratorCreate t, [x], #union", "at least two sources"},
        {"IteratorCreate t, x; a: IteratorNext [u, u], t, a", "different registers"},
        {"IteratorCreate t, x; a: IteratorNext t, t, a", "'t'"},
        {"CreateList result", "a result and a list"},
        {"CreateList result, [[1]]", "a register or a literal"},
        {"CreateVector result, :Point(1, 2)", "':Vector(...)'"},
        {"ConstructData result, :Number(1)", "a data constructor"},
        {"Call result, x(a: 1)", "a function or predicate"},
        {"EmitMessage x", "a message"},
        {"EmitMessageValue Done()", "a register with a message"},
        {"EmitMessageWithTags Done(), #a", "a list of tags"},
        {"EmitAfter result, Done()", "that this send takes"},
        {"Nop", "at the block's end a result in 'result'"},
        {"Add result, t, 1", "2:1 [t] ~ Expected a value in 't' but found a path on which it is not set"},
        {"JumpIfTrue x, a; LoadTrue result; a:", "not set"},
        {"ListBuilderCreate result", "only a '.register'"},
        {"ListBuilderCreate t; LoadTrue result", "found an unfinished builder"},
        {"ListBuilderCreate t; MapBuilderFinish result, t", "this instruction's family"},
        {"IteratorCreate t, x; Move result, t", "found an open iterator"},
        {"IteratorCreate t, x; LoadTrue t", "closed or finished first"},
        {"IteratorClose x", "found an ordinary value"},
        {"JumpIfTrue x, a; ListBuilderCreate t; a: Nop", "the same iterator or builder"},
        {"RandomPop", "before each RandomPop"},
        {"RandomPush x; LoadTrue result", "a RandomPop for each"},
        {"a: RandomPush x; Jump a", "the same random scopes"},
    };
    reject_assembly(cases, GES_COUNT_OF(cases));
}

static void assert_codes(const ges_source *sources, size_t count, const char *expected) {
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    ges_compile_options options = ges_default_compile_options();
    options.portable_diagnostics = true;
    assert_int_equal(ges_compile(sources, count, &options, &program, &errors), GES_ERROR_COMPILE);
    char actual[1024] = "";
    for (const ges_diagnostic *error = errors; error != NULL; error = error->next) {
        size_t used = strlen(actual);
        snprintf(actual + used, sizeof actual - used, "%s:%u:%u %s; ", error->location->source_name,
                 (unsigned)error->location->line, (unsigned)error->location->column, strchr(error->code, '.') + 1);
    }
    assert_string_equal(actual, expected);
    ges_diagnostic_release(errors);
}

static ges_source named(const char *name, const char *text) {
    return (ges_source){sizeof(ges_source), name, ges_text_from(text)};
}

static void parsing_resumes_and_stops_after_the_first_bad_source(void **state) {
    (void)state;
    const ges_source sources[] = {
        named("a", "on A {\nlet 1; let 2\nif x y z {\nlet 3\n}\nlet 4 }\nconstant 5\non B {\nif x {"), named("b", "!")};
    assert_codes(sources, 2,
                 "a:2:5 syntax; a:2:12 syntax; a:3:8 syntax; a:6:5 syntax; a:7:10 syntax; a:9:7 syntax; a:9:7 syntax; "
                 "a:8:1 syntax; ");
}

static void validation_reports_everything_in_the_specified_order(void **state) {
    (void)state;
    const ges_source sources[] = {
        named("a", "module a\non A(x) { for x in [] {}; g() }\nfunction f() be h()\nfunction f() be 1\n"
                   "predicate p() be 1\nrecord :R as { a: :Q }"),
        named("b", "module b\non B { k() }\nconstant $c be 1\nconstant $c be 1")};
    assert_codes(
        sources, 2,
        "a:2:11 shadowedVariable; b:4:1 duplicateConstant; a:4:1 duplicateFunction; a:6:16 invalidTypeConstructor; "
        "a:5:18 invalidPredicate; a:3:17 missingCallable; a:2:27 missingCallable; b:2:8 missingCallable; ");
    const ges_source modules[] = {named("a", "module a"), named("b", ""), named("c", "module c")};
    assert_codes(modules, 3, "c:1:8 invalidIdentifierCase; ");
    ges_program *program;
    ges_diagnostic *error;
    assert_int_equal(ges_compile(modules, 3, NULL, &program, &error), GES_ERROR_COMPILE);
    assert_non_null(strstr(error->message, "one module for all sources of a program but found 'c' after 'a'"));
    ges_diagnostic_release(error);
}

static void lowering_stops_at_its_first_problem(void **state) {
    (void)state;
    const ges_source source = named(NULL, "on A { emit B($c, $d) }\non B { hypot() }");
    assert_codes(&source, 1, "<source>:1:15 unresolvedSymbol; ");
}

static void locations_ignore_the_kind_of_line_break_and_a_byte_order_mark(void **state) {
    (void)state;
    static const char *const texts[] = {"module m\non A {\n\t'é😀' + gone\n}",
                                        "\xEF\xBB\xBFmodule m\r\non A {\r\n\t'é😀' + gone\r\n}",
                                        "module m\ron A {\r\t'é😀' + gone\r}"};
    for (size_t i = 0; i < GES_COUNT_OF(texts); i++) {
        ges_diagnostic *error = errors_of(texts[i]);
        const ges_location *at = error->location;
        assert_int_equal(at->line, 3);
        assert_int_equal(at->column, 9);
        assert_int_equal(at->end_line, 3);
        assert_int_equal(at->end_column, 13);
        assert_string_equal(at->line_text.data, "\t'é😀' + gone");
        assert_string_equal(error->program_name, "m");
        ges_diagnostic_release(error);
    }
}

static void other_encodings_are_named(void **state) {
    (void)state;
    static const mistake cases[] = {
        {"\xFF\xFEo", "1:1 [] ~ Expected UTF-8 source but found UTF-16"},
        {"\xFE\xFF", "UTF-16"},
        {"on A {}\n// caf\xE9 noir", "2:7 [] ~ Expected UTF-8 source but found the invalid byte 0xE9"}};
    reject_declarations(cases, GES_COUNT_OF(cases));
    const ges_source unmarked = {sizeof unmarked, "a", {"o\0n\0", 4}};
    assert_codes(&unmarked, 1, "a:1:1 syntax; ");
}

static void without_a_catalog_any_extension_is_accepted(void **state) {
    (void)state;
    ges_program *program = NULL;
    assert_ok(ges_compile_string(NULL, "on A { :any.thing(1) }", &program, NULL));
    ges_program_release(program);
    assert_int_equal(ges_compile_string(NULL, "on A { :Aim() }", &program, NULL), GES_ERROR_COMPILE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_tokens),
        cmocka_unit_test(bad_syntax),
        cmocka_unit_test(bad_declarations),
        cmocka_unit_test(bad_meaning),
        cmocka_unit_test(bad_assembly),
        cmocka_unit_test(parsing_resumes_and_stops_after_the_first_bad_source),
        cmocka_unit_test(validation_reports_everything_in_the_specified_order),
        cmocka_unit_test(lowering_stops_at_its_first_problem),
        cmocka_unit_test(locations_ignore_the_kind_of_line_break_and_a_byte_order_mark),
        cmocka_unit_test(other_encodings_are_named),
        cmocka_unit_test(without_a_catalog_any_extension_is_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
