// What compiled code computes: each example is run, and its output compared as text.
#include <stdio.h>

#include "base/attributes.h"
#include "support/check.h"
#include "support/compiling.h"

typedef struct example {
    const char *source;
    const char *output;
} example;

static const char declarations[] = "constant $ten be 10; constant $down be -2.0; constant $word be 'hi'\n"
                                   "record :Gauge as { _ now: :Number clamped between 0 and top, top: :Number\n"
                                   "  share: :Percentage computed by now / top }\n"
                                   "predicate ready() be true\n"
                                   "predicate high(_ value) be value > 5\n"
                                   "function twice(_ value as :Number) be value * 2\n"
                                   "function pick(left) be 1\n"
                                   "function pick(right) be 2\n"
                                   "function same(_ value) be value\n";

static void run_each(const char *before, const char *after, const example *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char text[2048];
        snprintf(text, sizeof text, "%son initialization {\n%s%s%s\n}", declarations, before, cases[i].source, after);
        compiling_assert_output(text, cases[i].output);
    }
}

static void evaluate(const example *cases, size_t count) {
    run_each("let x be same(3); let xs be [3, 1, 2]; let rows be [[1, 2], [3, 4]]\nemit Out(", ")", cases, count);
}

static void execute(const example *cases, size_t count) {
    run_each("", "", cases, count);
}

static void operators_bind_as_specified(void **state) {
    (void)state;
    static const example cases[] = {
        {"1 + 2 * x, (1 + 2) * x, 2 ^ x ^ 2, -x ^ 2, 2 ^ -1", "7 9 512 -9 0.5"},
        {"x², x³, 2x, 1 / 2x, 2pi = tau, √ 9, ∛ 8, sqrt 16", "9 27 6 1.5 true 3 2 4"},
        {"7 div x, -7 mod x, -7 rem x, 6 ÷ x, 2 × x, 4 − x", "2 2 -1 2 6 1"},
        {"x < 4, x > 4, x ≤ 3, x >= 4, x ≠ 3, x = 3", "true false true false false true"},
        {"x = 3 and x = 4, x = 4 or x = 3, true xor x = 3, x = 4 -> false -> false, ¬ x",
         "false true false true false"},
        {"nothing and x = 4, nothing or x = 3, x = 3 -> nothing", "false true nothing"},
        {"x in xs, x ∉ xs, 1 in values of [a: 1], xs starts with [3], xs ends with [3]", "true false true true false"},
        {"x has value, empty xs, xs is empty, xs is not empty, nothing default x", "true false false true 3"},
        {"xs | [9], xs & [1, 9], ([1] zip [2])[1].right, xs * [0], same(2) * x",
         "[3, 1, 2, 9] [1] 2 [[3, 0], [1, 0], [2, 0]] 6"},
        {"x is at least 3, x is at most 2, x is less than 4, x is more than 4, x is 3 or less, x is x or more, x is 3",
         "true false true false true true true"},
        {"x is between 1 and 3, x is not between 1 and 2, x is between 4 and 5 and true", "true true false"},
        {"x is numeric, x is integer, x is fractional, x is :Number, x is :Text, x is nothing, 1m is :Quantity(m)",
         "true true false true false false true"},
        {"x as :Text is :Text, '5' as :Number, x as :Quantity(°), :Quantity(s)(x), x as nothing, parse '[1]'",
         "true 5 3° 3s nothing [1]"},
        {"1 when x = 1, or 2 when x = 3, otherwise 3", "2"},
        {"when x = 1 then 1, when false then 2 otherwise 3", "3"},
        {"$ten + 1, $down, $word, 1_000, 12.5%, -5%, 'it''s', \"a\"\"b\", #tag",
         "11 -2 hi 1000 12.5% -5% it's a\"b #tag"},
        {"-9223372036854775808, 9223372036854775807 + 1 > 0, -infinity, e < pi",
         "-9223372036854775808 true -Infinity true"},
    };
    evaluate(cases, GES_COUNT_OF(cases));
}

static void intrinsics_reach_their_opcodes(void **state) {
    (void)state;
    static const example cases[] = {
        {"abs -x, floor 2.5, ceil(2.5), truncate -2.5, round half even 2.5, round half up 2.5, round half down 2.5",
         "3 2 3 -2 2 3 2"},
        {"ln 1, exp 0, sin 0, cos 0, tan 0, asin 0, acos 1, atan 0, atan2(0, 1)", "0 1 0 1 0 0 0 0 0"},
        {"floor(2.5) ^ 2, floor 2.5 ^ 2, -floor (2.5)², [default: 1, exp: 2].exp", "4 6 -4 2"},
        {"deg 0, rad 0°, wrap degree 370°, chance 100%", "0° 0 10° true"},
        {"hypot(x, 4), hypot(x, 4, 12), distance(1, x), distance(0, 0, x, 4), distance squared(0, 0, 0, 1, 2, 2)",
         "5 13 2 5 9"},
        {"length squared(x), normalize(0, x).y, dot(1, 2, x, 4), cross(1, 0, 0, 1), angle between(1, 0, 2, 0)",
         "9 1 11 1 0"},
        {"clamp x between 0 and 2, (min of x), (max of 1 and x and 2), (min of 1 and 2)", "2 3 3 1"},
        {"random from 4 to 4, random 2 to 2, (random from $down to -1) is fractional, roll dice 2d1, roll dice 1 d "
         "1[1]",
         "4 2 true :Dice[1, 1] 1"},
        {"(random with 7 random 1 to 999) = (random with ((x as :Number) + 4) (random 1 to 999))", "true"},
        {"series fibonacci[:term 7], (series factorial)[:take first 4], (from 1 to 7 step x)[:count]",
         "13 [1, 1, 2, 6] 3"},
    };
    evaluate(cases, GES_COUNT_OF(cases));
}

static void constructors_and_calls(void **state) {
    (void)state;
    static const example cases[] = {
        {"[], [:], [a: x, flag:], [x, [x]], :Dice[1, 6], :Dice([2]), :Text(value: x)",
         "[] [:] [a: 3, flag: true] [3, [3]] :Dice[6, 1] :Dice[2] 3"},
        {":Vector(1, x).y, :Point(z: x).z, :Vector(y: 1m, z: 2m).x, :Vector([1, 2]).y, :Vector().x", "3 3 0m 2 0"},
        {":Range(1, x)[:count], :Range(step: 2, from: 1, to: 5)[2], :Number(x, 's'), :Nothing()", "3 3 3s nothing"},
        {":Series(fibonacci, offset: x)[:term 0], :Record('Hit', [n: x]).n, :Handler(Done(a, _, _ b)).signature",
         "2 3 Done(a,_,_)"},
        {":Message(Done(x) with #a, #b).tags, :Message(Done).name, Done(1, n: x).signature", "[#a, #b] Done Done(_,n)"},
        {":Gauge(top: 8, 99).now, :Gauge(2, top: 8).share, :Gauge().now, ([top: 4] as :Gauge).top, :Gauge() is :Gauge",
         "8 25% nothing 4 true"},
        {":Aim(range: 1, bearing: 2).range, :Aim(bearing: 1, range: x).range", "12 31"},
        {"twice('4'), pick(left: 0), pick(right: 0), x is high, 9 is high, is ready, is not ready, high(9)",
         "8 1 2 false true true false true"},
        {":test.echo x + 1, :test.echo(xs)[1], :test.echo -1, :test.count - 1, x is :test.echo, true is :test.echo",
         "4 3 -1 -1 nothing true"},
        {"(:test.first a: 1 b: 2), (:test.count of 1 and 2 and 3), :test.count, :test.count(a: 1)", "1 3 0 1"},
        {"xs[1], xs[x], xs[-1], [a: 1]['a'], [a: 1][#a], rows[2 :last]", "3 2 nothing 1 1 4"},
    };
    evaluate(cases, GES_COUNT_OF(cases));
}

static void selectors(void **state) {
    (void)state;
    static const example cases[] = {
        {"xs[:filter v where v > 1], xs[:select v ↦ v * 2], x[:select v => v]", "[3, 2] [6, 2, 4] nothing"},
        {"xs[:any v where v = 1], xs[:any v where v = 9], xs[:all v where v > 0], xs[:all v where v > 1]",
         "true false true false"},
        {"xs[:count], xs[:count v where v > 1], xs[:filter v where false :count], xs[:first], xs[:last], [7][:single]",
         "3 2 0 3 2 7"},
        {"xs[:first v where v < 3], xs[:last v where v > 1], xs[:single v where v = 1], xs[:single v where v > 1]",
         "1 2 1 nothing"},
        {"xs[:sum], [][:sum], [1m, 2m][:sum v => v * 2], [][:sum v => v + 1], xs[:average], [][:average], ['1'][:sum]",
         "6 0 6m 0 2 nothing nothing"},
        {"xs[:min v => v], xs[:lowest v => -v], xs[:max v => v mod 2], xs[:highest v => v], [][:min v => v]",
         "1 3 3 3 nothing"},
        {"xs[:fold a be 10, v => a + v], xs[:reduce a, v => a * 10 + v], [][:reduce a, v => a], x[:fold a be 1, v => "
         "a]",
         "16 312 nothing nothing"},
        {"xs[:fold a be 0, v => a when v = 1 otherwise v + a], xs[:foreach v => v]", "5 nothing"},
        {"xs[:sort ascending], xs[:sort descending], xs[:order by v => v mod 2 descending], xs[:reverse]",
         "[1, 2, 3] [3, 2, 1] [3, 1, 2] [2, 1, 3]"},
        {"xs[:order by v => :test.count ascending], :Dice[1][:order by v => v ascending], [1][:shuffle]",
         "[3, 1, 2] nothing [1]"},
        {"[1, 1][:distinct], xs[:distinct by v => v mod 2], xs[:group by v => v > 1], x[:group by v => v]",
         "[1] [3, 2] [false: [1], true: [3, 2]] nothing"},
        {"['a'][:map v by v], ['a'][:map v by v => 1], [a: 1][:keys], [a: 1][:values], [a: 1][:entries]",
         "[a: \"a\"] [a: 1] [\"a\"] [1] [[key: \"a\", value: 1]]"},
        {"xs[:take first 2], xs[:take lowest 1], xs[:drop last 2], xs[:drop highest 1], xs[:draw 1], xs[:draw 2]",
         "[3, 1] [1] [3] [1, 2] 3 [3, 1]"},
        {"xs[:choose 1], xs[:choose 2 v where v < 3], [4][:choose 1 at random], [4][:choose 2 at random]",
         "3 [1, 2] 4 [4]"},
        {"xs[:choose 1 weighted by v => v - 2], xs[:choose 2 v where v < 3 weighted by w => w - 1]", "3 [2]"},
        {"xs[:contains 1], xs[:contains any [9, 1]], xs[:contains all [9, 1]]", "true true false"},
        {"'a b'[:split on whitespace], 'a,b'[:split on ',' :count], 'a b'[:split on whitespace :last]",
         "[\"a\", \"b\"] 2 b"},
        {"[1, 1][:has pair], [1, 1][:has pair of 2], [1, 1, 1][:take three of a kind], xs[:has straight], xs[:has full "
         "house]",
         "true false [1, 1, 1] true false"},
        {"[[a: [b: 1], c: 2]][:has [a: [b: 1], c: 2]], [[a: 1]][:has [a: 2]], x[:has [a: 1]]", "true false false"},
        {":List[:select i from 1 to x where i > 1 => i], :List[:select v in xs => -v], :List[:select v in x => v]",
         "[2, 3] [-3, -1, -2] []"},
        {"[10, 20][:select a => [1, 2][:select b => a + b + 1]]", "[[12, 13], [22, 23]]"},
        {"[:cartesian [1, 2], [3]], [1, 2][:zip [3]], [:lockstep xs, xs :sum a, b => a * b], [:cartesian xs, "
         "xs][:count]",
         "[[1, 3], [2, 3]] [[1, 3]] 14 9"},
        {"[:union [1], [2], [3]], xs[:intersect [1]], [:difference :Dice[1, 2], 1], [:difference 5, 2], [:union xs, xs "
         ":sum]",
         "[1, 2, 3] [1] :Dice[2] nothing 12"},
        {"rows[:filter a, b where b = 4], rows[:filter a, b where a = 1 :select a, b, c => c], rows[:map a, b by 'k' "
         "=> b]",
         "[[3, 4]] [nothing] [k: 4]"},
        {"[[z: 1, a: 2], 5][:select v => v :select a, b => [a, b]], rows[:max a, b => b]",
         "[[2, 1], [5, nothing]] [3, 4]"},
        {"[a: 1, b: 2][:entries :filter k, v where v = 2 :select k, v => k], [a: 1][:entries :group by k, v => "
         "k][:keys]",
         "[\"b\"] [\"a\"]"},
    };
    evaluate(cases, GES_COUNT_OF(cases));
}

static void statements(void **state) {
    (void)state;
    static const example cases[] = {
        {"if 1 > 2 emit Out(1) else if nothing emit Out(2)\nelse { emit Out(3) }", "3"},
        {"if let a be 0; let b be a + 1; b > 0; { emit Out(a, b) }; if let c be [] emit Out(c) else { let c be 2; emit "
         "Out(c) }",
         "0 1 2"},
        {"for i from 1 to 2 and j from i to 2 emit Out(i * 10 + j)", "11 12 22"},
        {"let n be 5; for i from n to 1 step -2 emit Out(i); for i from 40000 to 40000 emit Out(i)", "5 3 1 40000"},
        {"for a, b in [[1, 2]] and k, v in [c: 3][:entries] and r in [:zip [4], [5]] emit Out(a, b, k, v, r)",
         "1 2 c 3 [4, 5]"},
        {"for v in (from 1 to 2) { if v = 1 { emit Out(v) } }; for v in nothing emit Out(v)", "1"},
        {"random with 5 { emit Out((random 1 to 999) = (random with 5 (random 1 to 999))) }", "true"},
        {"let h be Out(a, b); emit h(a: 1, b: 2); emit h(a: 1, c: 2); let m be Out(a: 3); emit m with #x; emit 4",
         "1 2 3"},
        {"emit Out(emit Ping, publish Ping() with #a, #b); publish Ping; publish same(1) with #a", "true true"},
        {"let m be Ping(a: 1); emit after 1s Ping; emit Out(publish after 1s m, emit after nothing m with #a)",
         "true false"},
        {":test.echo(emit Out(1)); 1 + 2; when true then emit Out(2) otherwise 0", "1 2"},
        {"let a be 1\nwhen a = 1 then emit Out(1) otherwise 0\nlet b be 2\nwhen a = 1\notherwise 3\nemit Out(b)",
         "1 2"},
        {"let a be [2, 1]\n  [:sort ascending]\n  [:first]\n  + 1\n[5]\nlet b be [n: a]\n  .n\nemit Out(b) // comment",
         "2"},
        {"let step be 5; let random be 1; let min be 2; let series be 3; let clamp be 4; let a be :test.echo step\n"
         "emit Out(a, clamp step between 0 and 1, (from step - 1 to 9)[1], random, min, series, clamp)",
         "5 1 4 1 2 3 4"},
        {"emit Out(when :test.count then 1 otherwise 2, :test.count starts with [0], (from 1 to :test.count step "
         "-1)[2])",
         "2 false 0"},
        {"asm { let a, b, c; Move a, -9223372036854775808; Move b, -2.5; Move c, -0% }; emit Out(a, b, c)",
         "-9223372036854775808 -2.5 0%"},
        {"emit Out((same([1]) as :List) * [2])", "[[1, 2]]"},
        {"let step be 1; let from be 2; let distance be 3; let roll be [4]; let chance be 5; let v_1 be 6\nemit "
         "Out(step, from, distance, roll[1], chance - 0, v_1)",
         "1 2 3 4 5 6"},
        {"let a be [3, 1][:select v => v * 2]; for i from 1 to 2 { let b be (1 + same(i)) * (2 + same(i)); emit "
         "Out(a[i] + b) }",
         "12 14"},
    };
    execute(cases, GES_COUNT_OF(cases));
}

static void inline_assembly(void **state) {
    (void)state;
    static const example cases[] = {
        {"asm { let a, b; .register t; LoadInteger t, 2; Add a, t, 1, #numeric; Move b, -7m }; emit Out(a, b)",
         "3 -7m"},
        {"let n be asm { .register c; LoadInteger n, 0\nagain: Add n, n, 1; Less c, n, 4; JumpIfTrue c, again }; emit "
         "Out(n)",
         "4"},
        {"asm { let a, b, c, d; LoadInteger a, 1, #s; LoadFloat b, 2.5m; LoadPercentage c, 5%; CastUnit d, 4, #degree "
         "}; emit Out(a, b, c, d)",
         "1s 2.5m 5% 4°"},
        {"asm { let a, b, c, d; LoadText a, 'x'; LoadTag b, #y; Cast c, 1, :Text; CheckCustomType d, a, :Gauge }; emit "
         "Out(a, b, c, d)",
         "x #y 1 false"},
        {"asm { let a, b, c; .register m; CreateMap m, [top: 4]; CastCustom m, m, 'Gauge'; MemberAccess a, 'top', m; "
         "CreateRecord m, :Gauge(1, top: 2); MemberAccess b, #share, m; CreateVector m, :Vector(5); IndexAccess c, 1, "
         "m }; emit Out(a, b, c)",
         "4 50% 5"},
        {"asm { let a, b, c; Call a, twice(-2); CallExternal b, :test.echo(a); CreateExternalType c, :Aim(range: 1, "
         "bearing: 2) }; emit Out(a, b, c.range)",
         "-4 -4 12"},
        {"asm { let a, b, c; .register s; CreateSeries s, #factorial; Term a, s, 4; SplitText b, 'x y'; SplitText c, "
         "'x,y', ',' }; emit Out(a, b, c)",
         "24 [\"x\", \"y\"] [\"x\", \"y\"]"},
        {"let xs be [1, 1]; asm { let a, b, c; HasPattern a, xs, #countAny, 2; TakePattern b, xs, 2, #countFace, 1; "
         "TakeWeighted c, xs, xs, 1 }; emit Out(a, b, c)",
         "true [1, 1] [1]"},
        {"let xs be [1, 2]; let sums be asm { .register i, a, b, out; ListBuilderCreate out; IteratorCreateOrJump i, "
         "[xs, xs], end, #lockstep\nnext: IteratorNext [a, b], i, done; Add a, a, b; ListBuilderAdd out, a; Jump "
         "next\ndone: IteratorClose i\nend: ListBuilderFinish sums, out }; emit Out(sums)",
         "[2, 4]"},
        {"asm { let n, xs; .register i, o; CreateRangeIteratorShort i, 1, 3, 1; Count n, i; OrderBuilderCreate o; "
         "OrderBuilderAdd o, 1, 1; OrderBuilderAdd o, 2, 2; OrderBuilderFinishDescending xs, o }; emit Out(n, xs)",
         "3 [2, 1]"},
        {"asm { .register h, m, ok; LoadHandler h, Out(a); BindHandler m, h(a: 1); EmitMessageValue m; LoadMessage m, "
         "Out(2); EmitInstant ok, m, [#t]; EmitMessageWithTags Out(ok), [#t]; emit Out(4); PublishAfter ok, 1s, "
         "Ping(); publish after 1s Ping }",
         "1 2 true 4"},
        {"let r be asm { RandomPushConstant 5; RandomTake r, 1, 999; RandomPop }; emit Out(r = (random with 5 (random "
         "1 to 999)))",
         "true"},
    };
    execute(cases, GES_COUNT_OF(cases));
}

static void assembly_as_a_whole_body(void **state) {
    (void)state;
    compiling_assert_output(
        "function square(_ x) be asm { Multiply square, x, x }\n"
        "predicate odd(_ x) be asm { Modulo odd, x, 2; Cast odd, odd, :Boolean }\n"
        "predicate both(_ x, flag as :Boolean) be asm {\n"
        "  Move both, flag; JumpIfFalse flag, end; Call both, odd(x); end: }\n"
        "record :Box as { _ side: :Number, area: :Number computed by asm { Call area, square(side) } }\n"
        "on initialization { emit Out(:Box(3).area, both(3, flag: true), both(3, flag: false)) }",
        "9 true false");
}

static void handlers_filter_by_tags_and_take_whole_messages(void **state) {
    (void)state;
    compiling_assert_output("on initialization { emit Hit('4') with #a, #b; emit Lost }\n"
                            "on Hit(_ n as :Number) matching #a matching #b, #a { emit Out(n + 1) }\n"
                            "on Hit as whole without #c { emit Out(whole.signature) }\n"
                            "on Hit(_ n) without #b { emit Out('never') }\n"
                            "on Out as ignored {}\n"
                            "on undeliverable as lost { emit Out(lost.name) }",
                            "5 Hit(_) Lost");
}

/// Passing an operand through a function hides it from the folder.
static void folding_agrees_with_running(void **state) {
    (void)state;
    static const char *const values[] = {"nothing", "true", "0",   "-7", "2.5",     "9007199254740993",
                                         "3m",      "50%",  "'2'", "#a", "infinity"};
    static const char *const operators[] = {"+", "-",  "*", "/",   "div", "mod", "rem", "^",
                                            "<", ">=", "=", "and", "or",  "xor", "->",  "default"};
    for (size_t op = 0; op < GES_COUNT_OF(operators); op++) {
        ges_buffer text = GES_INIT(ges_buffer);
        compiling_repeat(&text, "function same(_ v) be v\non initialization {\n", 1);
        for (size_t pair = 0; pair < GES_COUNT_OF(values) * GES_COUNT_OF(values); pair++) {
            const char *left = values[pair / GES_COUNT_OF(values)];
            const char *right = values[pair % GES_COUNT_OF(values)];
            char line[256];
            snprintf(line, sizeof line, "if [(%s) %s (%s)] <> [same(%s) %s (%s)] emit Out(%zu)\n", left, operators[op],
                     right, left, operators[op], right, pair);
            compiling_repeat(&text, line, 1);
        }
        compiling_repeat(&text, "emit Out('agreed') }", 1);
        compiling_assert_output(text.data, "agreed");
        ges_buffer_release(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_specified),
        cmocka_unit_test(intrinsics_reach_their_opcodes),
        cmocka_unit_test(constructors_and_calls),
        cmocka_unit_test(selectors),
        cmocka_unit_test(statements),
        cmocka_unit_test(inline_assembly),
        cmocka_unit_test(assembly_as_a_whole_body),
        cmocka_unit_test(handlers_filter_by_tags_and_take_whole_messages),
        cmocka_unit_test(folding_agrees_with_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
