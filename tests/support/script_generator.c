#include "support/script_generator.h"

#include <stdio.h>
#include <string.h>

#include "base/attributes.h"
#include "base/generator.h"

enum {
    FUNCTIONS = 5,
    PREDICATES = 3,
    MOST_VARIABLES = 64
};

typedef struct writer {
    ges_generator random;
    ges_buffer *script;
    unsigned variables[MOST_VARIABLES]; ///< The numbers of those in scope.
    unsigned variable_count;
    unsigned next_variable;
    unsigned functions; ///< Those that may be called from here.
    unsigned predicates;
    bool has_record;
    unsigned map;
} writer;

// In a template, each of these letters after `$` stands for a random piece:
//   N a mostly numeric expression    B a condition    V any expression    L a list    v a variable    k an integer
//   f a function    p a predicate    + a new variable    - ends its scope    S a statement    a a literal
//   M a map    U a change to the map `$m`, the variable that `$=` has last marked    K a key    m that variable
//   R a loop that the plan types    T a formula in one    X a literal in one
// `@` names the variable that `+` will bring into scope next, and `%` the one after it.

// clang-format off
static const char *const LITERALS[] = {
    "0", "1", "2", "7", "(-3)", "1000003", "9223372036854775807", "(-9223372036854775807)", "4611686018427387904",
    "9007199254740991", "(-9007199254740992)", "0.5", "2.25", "(-1.5)", "infinity", "3m", "2.5m", "4s", "25%", "true", "false", "nothing", "'a'", "'true'", "'12'",
    "250ms", "1.5m/s", "4Hz", "9m^2", "6dB", "2kg", "1.5kWh", "'0.1mAh'", ":Vector(1m/s, 2m/s)",
    "''", "#guard", "#idle", ":Vector(1, 2, 3)", ":Vector(1m, 2m, 0.5m)", ":Point(4, 5, 6)", "[1, 2, 3]", "[]",
    "[hp: 3, id: 4]", "[armor: 1.5, hp: 9, id: 'x']", ":Dice[3, 1]", ":Bytes[7, 0xff]", "0x1f",
    "[[1, 2], [[3], [hp: 4]]]", "[bag: [log: [1], hp: 2], log: [[2], :Vector(1, 2)]]"};

static const char *const INTEGERS[] = {"0", "1", "2", "3", "5", "7", "8", "64", "1000003", "4503599627370497", "9007199254740993", "9223372036854775807"};

static const char *const NUMBERS[] = {
    "($N + $N)", "($N - $N)", "($N * $N)", "($v * $v)", "($N + $k)", "($N - $k)", "($k * $N)", "($N * $k)",
    "($N mod $k)", "($N div $k)", "($N mod $N)", "($N / $N)", "($N / 4)", "($N * 0.5)", "($k - $N)", "($N + 1m)",
    "($v * $k + $N)", "(($N + $v) mod $k)", "(floor($N))", "(abs($N))", "(-$N)", "(min of $N and $N)",
    "(max of $N and $N)", "(clamp $N between $N and $N)", "$v.hp", "($v.hp + $k)", "($v.id * $N)", "$v[1]", "$v[$N]",
    "$L[:count]", "$v[:count]", "($V as :Number)", "($N as :Quantity(m))", "($N when $B otherwise $N)",
    "($N when $B, $N when $B, otherwise $N)", "$f($N, $V)", "$f($v, $v)", "$f($k, $v)", "$L[:sum @ => $+$N$-]",
    "$L[:count @ where $+$B$-]", "$L[:fold @ be 0, % => $+$+$N$-$-]", "$L[:average]", "(random from 1 to 6)",
    "(random with 5 ($N + (random from 1 to 9)))", "dot($v, $v)", "(:test.echo($N))",
    "(1.5 - $N)", "(3 / $N)", "($N / $k)", "($N + 0.25)", "($v * 0.5 * $N)", "(sqrt($N))", "($N ^ 2)", "(1 / ($N * -0.5))",
    "($N rem $N)", "($N div $N)", "$v.x", "($v.mana default $N)", "($v default $k)", "($v / $N)", "($v - $v)",
    "($N * 2m)", "(0.5s * $N)", "($N / 4s)", "($v * 3m/s * 0.25s)", "(sqrt($v * 2m * 3m))", "(floor($v * 1.5m) / 2Hz)",
    "$v[#hp when $B otherwise 'id']", "$v[$v]", "($N as :Quantity(none))", "distance($v, $N, $k, $v)",
    "($N + $B)", "($B * $N)", "($B - $B)", "($N ^ $N)", "(($a when $B otherwise $k) as :Number)", "[2, $v, 5][$N mod 4]",
    "$L[:fold @ be $k, % => $+$+($N when $B otherwise $v)$-$-]"};

static const char *const CONDITIONS[] = {
    "($N < $N)", "($N > $k)", "($k <= $N)", "($N >= $N)", "($N = $k)", "($N <> $N)", "($V = $V)", "($v = #guard)",
    "($v <> 'a')", "($N < 2.25)", "($N = 0.5)", "($v.hp > $k)", "($B and $B)", "($B or $B)", "($B and $B and $B)",
    "($B and ($B or not $B) and ($v or $B) and $B)", "($B xor $B)", "($B -> $B)", "(not $B)", "($v and $B)", "($B or $v)", "(not $v)", "($V is $p)", "($v is not $p)",
    "($V has value)", "($v is :List)", "($N is between 1 and $N)", "$L[:any @ where $+$B$-]", "($v in $L)",
    "(($a when $B otherwise $a) = $a)", "(($k when $B otherwise nothing) <= $k)", "((#guard when $B otherwise #idle) <> #idle)",
    "(($a when $B otherwise $N) is :Number)", "(($a when $B otherwise [hp: $v]) is empty)", "($v is nothing or $B)",
    "($v.hp and $B)", "($v is empty)", "(($v in $L) or $B)"};

static const char *const LISTS[] = {
    "[$V, $V]", "[$N, $N, $N]", "[1, 2, 3, 4]", ":Range(1, 5)", "($v as :List)", "$L[:select @ => $+$V$-]",
    "$L[:filter @ where $+$B$-]", "$L[:fold @ be [], % => $+$+($v + $N)$-$-]", "([$V] + $N)", "([$N] | [$V])",
    "[$V, $V][:order by @ => $+$N$- descending]", "([$N, $N] * [$v])",
    "[:cartesian :Range(1, 2), [$V, $N] :select @, % => $+$+$N$-$-]", "[:lockstep 'aü', [$N, $V, 1] :select @, % => $+$+[@, $V]$-$-]",
    "[hp: $N, id: 2][:entries :select @, % => $+$+$V$-$-]"};

static const char *const VALUES[] = {
    "$N", "$N", "$B", "$L", "$a", "$a", "$v", "[hp: $N, id: $V]", "[id: $N, hp: $v, armor: 2]", "('t' + $N + $V)",
    "($v + $v)", "($V as :Text)", "($V as :Boolean)", "($V default $V)", ":Vector($N, $N, 1)",
    "$L[:fold @ be '', % => $+$+($v + $v)$-$-]", "($v * $V)", ":Point($v, $N)", "($v + $a)", "($a - $v)", "($a * $v)",
    "($B default $V)", "(($a when $B otherwise [id: $N]) default $V)", "($V + $B)",
    "($v is :Text)", "($v is nothing)", "($v = $a)", "(not $v)", "($v as :Map)", "($v as :Vector)",
    "($L as :Bytes)", ":Bytes(utf8: $V as :Text)", ":Text(utf8: $v)", "$v[:drop first 1]", "('aü' + $v)[$k]",
    "('aü' + $v)[:select @ => $+$V$-]", "(parse strict ($V as :Text))",
    "$L[:fold @ be :Bytes[], % => $+$+($v + :Bytes('a0b7'))$-$-]",
    ":Vector(x: $v, y: $N)", ":Point(x: $v)", "($v | [hp: $V])", "$M", "$M", "($v when $B otherwise $V)"};

static const char *const MAPS[] = {
    "[:]", "[hp: $N, log: [$v], bag: [log: [$k], name: 'n' + $k]]", "[$K, $K, 'log'][:map @ by @ => $+[$v]$-]",
    "[bag: [log: ['x' + $v], bag: [log: [$k + $v]]], log: 't' + $v]", "$L[:group by @ => $+$K$-]", "($v as :Map)",
    "[1, 2, 3][:fold @ be $M, % => $+$=$+$U$-$-]", "$L[:fold @ be $M, % => $+$=$+$U$-$-]",
    "[1, 2, 3][:fold @ be [hp: 1, log: [], bag: [log: [1]]], % => $+$=$+$U$-$-]",
    "[$M, $M][:select @ => $+$=$U$-][:last]", "($M | $M)", "($M - $K)", "($M & $M)"};

static const char *const KEYS[] = {"'log'", "#bag", "'hp'", "$v", "('k' + $k)", "''", "$N"};

static const char *const UPDATES[] = {
    "($m | [hp: $N])", "($m | [hp: $a])", "($m | [log: [1], id: $k, bag: [hp: 2]])", "([hp: 1] | $m)", "($m | [log: $m.log | [$v]])", "($m | [log: $m.log + $v, hp: $m.log[:count]])",
    "[log: $m.log + $k, bag: $m.bag, hp: $m.hp]", "[hp: $m.log + $k, log: $m.log, bag: $m.bag]",
    "($m | [bag: $m.bag | [log: $m.bag.log + $v]])", "($m | [bag: $m.bag | [hp: $m.bag.log + $v]])",
    "[bag: [log: $m.bag.log | [$v], name: $m.bag.name], log: $m.log]", "[log: $m.bag.log + $k, bag: $m.bag]",
    "($m | [bag: $m.bag | [bag: $m.bag.bag | [log: $m.bag.bag.log + $k]]])", "($m | [$K][:map @ by @ => $+$V$-])",
    "($m | [$K][:map @ by @ => $+($m[@] default []) | [$v]$-])", "($m | [$K][:map @ by $+$K => $m[@] + $k$-])",
    "($m | ['log' + ''][:map @ by @ => $+$m[@] + $v$-])", "($m | [$K][:map @ by @ => $+$m$-])", "($m - $K)",
    "($m - [$K, 'hp'])", "($m | [$K])", "($U when $B otherwise $m)", "($U when $B otherwise $U)", "($U | [id: $m])",
    "($m | [log: ($m.log + $k) when $B otherwise $m.log])", "($m | [log: $f($m.log, $v)])", "($U - $K)",
    "($m | [hp: $L[:fold @ be $m.log, % => $+$+(@ + $m.log[:count])$-$-]])", "($m | [hp: $m[:keys], id: $m[:first]])",
    "($m | [log: $m.log[:select @ => $+@ + $k$-]])", "put($m, $K, $m[$K] | [$v])", "put($m, 'log', $m['log'] + $k)", "put($m, $K, $m.log | [$k])",
    "filed($m, $K, $v)", "refiled($m, $K, $K)", "nested($m, $K, $K, $V)", "nested($m, #bag, 'log', $m.bag.log | [$k])",
    "($m | [bag: put($m.bag, 'log', $m.bag[$K] | [$v])])", "relogged($m, $m.log | [$v])", "[bag: relogged($m, $m.bag | [hp: $k])]",
    "($m | [log: $m.log | [$m.log[:count]]])", "($m | [log: ($m.log | [$v, $k])[:drop first 1]])", "($m | [log: $m.log - $v])",
    "($m | [log: $m.log[:take last 2], hp: $m.log[:drop last 1]])", "($m | [hp: ($m.log | [$k])[:take first 1]])",
    "($m | $m[:entries :map @ by @.key => $+[@.value, $m[@.key]]$-])", "($m | [hp: $m[:entries :select @ => $+$V$-]])",
    "($m | [log: [$m.log[1] + $k, $m.log[2] | [$v]]])", "[log: [$m.log[1] | [$k], $m.log[1], $m.log], bag: $m.bag]",
    "($m | [log: :Range(1, 2)[:fold @ be [$m.log, [$v]], % => $+$+[@[2] | [$v], @[1] + @[$k]]$-$-]])",
    "($m | [hp: $N, log: $m.log + $k, bag: $m.bag, a: $v, b: $k, c: $V] | [c: $v, b: $m.hp, a: $k, bag: $v, log: $m.log, hp: 1])",
    "($m | [log: :Range(1, 3)[:fold @ be [[$v], [$k]], % => [@[1] | [@[1][:count], @[2][1]], @[2] + @[1][% ] + @[2][1]]]])",
    "($m | [hp: $m[:entries :max @ => $+@.key[:count]$-]])"};

// The plan guesses types in these. `$X` is nearly always what it guesses, so that loops run on after a guard has failed.
static const char *const TYPED[] = {
    "($T + $T)", "($T - $T)", "($T * $T)", "($T / $T)", "($T mod $T)", "($T div $T)", "($T rem $T)", "($T + 10%)", "(-$T)",
    "($T / 4 + $T / 1s * 1s)", "(:Vector($T, $X) / 2).y", "([$X, $X][:filter @ where @ > 1][:last] + [[$X], [], $X][$v][:first])",
    "(([u: $T, w: $X] | [w: $T]).w + ([u: $X] | [u: $T, w: 2]).u)",
    "($v * 3 + ($T - 7) * ($v * 3))", "(floor($v) + ceil($v) - floor($v))", "($T mod 5)",
    "($T + ($T < $T))", "(($T = $T) * $T)", "(($T > 1) - ($T < 1))", "($T / ($T > 1))", "($T mod ($T has value))", "($T ^ $T)",
    "(min of $T and ($T > 1))", "(:Vector($T, 1) * ($T > 1)).y", "(1 when $T is :Number otherwise $T)", "($T as :Number)",
    "(2 when $T is integer or $T is :Quantity(m) otherwise 3)", "((:test.echo([[hp: $X], $a]) default [])[:sum @ => @.hp])",
    "[[1, 2], [3, $X], $X][:sum @ => @[1] * @[2] + (@[1] default 4) + @[$v] * @[$v]]", "(['ab', 'c' + $T][$T][1] = 'a')",
    "($T * ((100%) - ((25%) when $T > 1 otherwise :test.echo($a))))",
    "($T default 2)", "(1 when $T has value and not ($T is empty) or $T is nothing otherwise $T)",
    "((wrap degree ($T * 100)) as :Quantity(none))", "(cos(deg($T)) + ($T as :Percentage) * 2 + ($T as :Boolean))",
    "((:Vector($T, 1) as :Vector) + (:Point($T, 2) as :Vector) + (:Point(1, $T) as :Point).y * (:Vector($T, 2) * 2 as :Vector)).x",
    "[[1, 2], [3, 4]][:select @ => @ | [$T]][2][3]", "(random from 0.5 to $T)",
    "(abs($T))", "(round half even $T)", "(floor($T * 1.5m) / 2m)", "(sqrt($T))", "($T ^ 2)", "(sin($T))", "($X default $T)",
    "(min of $T and $T)", "(clamp $T between $T and $T)", "($T when $T < $T otherwise $T)", "[2, 3, 5][$T]", "$f($T, $T)",
    "($T when $T = $T or $v >= $T and $T <> $X otherwise $v)", "distance(:Vector($T, $T), :Vector(1, $T, $T) * $T)",
    "(:Point($T, 1) + normalize(:Vector($T, $T)) / $T).y", "(($T as :Quantity(s)) * 2m/s / 1m)",
    "[hp: 2, k1: $X, k2: 3]['k' + $T]", "([hp: [k1: 2], k2: [hp: $X]][$K][$K] default $T)", "[[1], [2, $X]][$T][$T]",
    "([log: [hp: 2]][$K].hp default 1)", "[k1: $X, k2: $X, k3: 1][:entries :sum @ => @.value * @.key[:count]]", "$R", "$R"};

static const char *const ROUNDS[] = {
    ":Range(1, 6)[:sum @ => $+$T$-]", ":Range(-2, 4)[:fold @ be $X, % => $+$+$T$-$-]", "[$X, $X, $X][:max @ => $+$T$-]",
    "[$X, $X, $X, $X][:filter @ where $+$T > $T$- :sum % => $+$T$-]", "[$X, $X, $X][:count @ where $+$T < $v$-]",
    ":Range(1, 7)[:fold @ be [u: 0, w: $X], % => $+$+(@ when $T < $T otherwise [u: @.w + % , w: @.u * % - $X])$-$-].w",
    ":Range(1, 7)[:fold @ be [u: 0, w: 2], % => $+$+(@ | [u: @.w + % ] when $T < $T otherwise @ | [w: @.u * % - $X, u: $T])$-$-]",
    ":Range(1, 6)[:fold @ be :Unit(hp: $X, id: 'a'), % => $+$+(((@ as :Map) | [hp: @.armor - % * $T]) as :Unit)$-$-]",
    "[[id: 1], [hp: $X], [k1: 1, hp: $X], $X, ['hp'][:map @ by @ => $X]][:sum @ => ((@ | [id: $X]) as :Unit).armor default 1]",
    ":Range(1, 5)[:fold @ be [$X], % => $+$+(@ | [@[:last] * % + @[:first]])$-$-]",
    ":Range(1, 5)[:fold @ be :Vector(1, $X), % => (@ + :Vector(% , @.x) * $X)].y",
    "[[u: $X, w: 1], [u: $X, w: $X], [w: 2], [u: $X, w: $X]][:fold @ be 1, % => (% .u + @ * % .w when % .u > $X otherwise % .w)]",
    "(:test.echo([2m, 0.5m, 1m, $a]))[:select @ => $+@ * (:test.echo(2Hz)) * $T$-]",
    "(:test.echo([1.5s, 2s, 4s]))[:fold @ be :Vector(:test.echo(1m), 2m), % => (@ + :Vector(% , % ) * (:test.echo(3m/s)) * $X)]",
    ":Range(0, 4)[:count @ where $+[1, 2, $X][@] > $T and $T < $T or [$X, 2][@ - 1] = 2 and not ($T > 1)$-]",
    ":Range($X, -4, -3)[:sum @ => $+$T$-]", ":List[:select @ from 9 to $X step -1 where @ > -3 => $+$T$-][:take first 9]",
    ":Range(9223372036854775800, 9223372036854775807, $k)[:count @ where $+$T > 1$-]", ":Range(-5, 6, $X)[:take first 9]",
    ":Range(1, 7, 2)[:count @ where $+[true, 2, $a][@] and not (@ in [$X, 3]) or $B and :Range(@, 1, -2)[:any % where $+$T > 1$-]$-]",
    ":Range(1, 6)[:sum @ => $+($X when @ = 3 otherwise @) * $T$-]"};

static const char *const LIKELY[] = {"1", "2", "3", "(-4)", "7", "0", "0.5", "2.25", "(-1.5)", "94906267", "4611686018427387904",
                                     "nothing", "(:test.echo($a))", "(:test.echo(2))"};

static const char *const RECORDS[] = {":Unit(hp: $N, id: $V)", "($v as :Unit)", "([hp: $N] as :Unit)", "((($v as :Map) | [hp: $N]) as :Unit)",
                                      "(parse ':Unit(hp: 4, id: :Unit(hp: 2))')",
                                      ":Unit_Bag(slots: $L, `in`: $V)", ":Unit_Bag(slots: [$v], names: $L).slots",
                                      "([names: $v] as :Unit_Bag)", "(($M | [hp: $N]) as :Unit)", "(($v | $M) as :Unit_Bag)",
                                      "(((:Unit(hp: $N, id: $V) as :Map) | [id: $v]) as :Unit)",
                                      "(($v when $B otherwise [hp: $N]) as :Unit)"};

static const char *const STATEMENTS[] = {
    "emit Out($R)\n", "emit Out($R, $R)\n", "let @ be $V$+\n", "let @ be $N$+\n", "emit Out($V)\n", "emit Out($N)\n", "emit Out($B) with #a\n",
    "emit Tagged_Out($v) with #a, (#b when $B otherwise #c)\n", "let `@` be $V$+\n",
    "emit Out($M)\n", "let @ be $M$+$=\nemit Out($U)\n", "let @ be $M$+$=\nemit Out($U, $m)\n", "emit Change($M, 2)\n",
    "publish Out($v)\n", "emit after 1s Out($N)\n", "if $B {\n$S} else {\n$S}\n", "if $B {\n$S}\n",
    "if let @ be $V$+ {\n$S}$-\n", "for @ in $v$+ {\n$S}$-\n", "for @ from 1 to 4$+ {\n$S}$-\n",
    "for @ from 7 to 2 step -2$+ {\n$S}$-\n",
    "for @, % in [[1, $V], [$N]]$+$+ {\n$S}$-$-\n", "random with 3 {\n$S}\n",
    "emit after 1s named #a Out($V)\n", "publish every 2s named ($v as :Text) Out($N)\n", "emit Out(cancel #a, cancel $v)\n",
    "if $B { emit Out(cancel named, cancel all) }\n"};

// clang-format on

static unsigned pick(writer *out, size_t count) {
    return (unsigned)ges_generator_integer(&out->random, 0, (int64_t)count - 1);
}

#define PICK(out, choices) ((choices)[pick((out), GES_COUNT_OF(choices))])

static void put_name(writer *out, char letter, unsigned number) {
    char name[16];
    (void)ges_buffer_write(out->script, name, (size_t)snprintf(name, sizeof name, "%c%u", letter, number));
}

static void expand(writer *out, const char *template, int depth);

static bool is_available(const writer *out, const char *template) {
    return (out->functions != 0 || strstr(template, "$f") == NULL) &&
           (out->predicates != 0 || strstr(template, "$p") == NULL);
}

static void put_expression(writer *out, char sort, int depth) {
    if (strchr("MUK", sort) != NULL) {
        const char *change;
        do {
            change = sort == 'K' ? PICK(out, KEYS) : sort == 'U' ? PICK(out, UPDATES) : PICK(out, MAPS);
        } while (!is_available(out, change) || (depth <= 0 && (strstr(change, "$M") || strstr(change, "$U"))));
        expand(out, change, depth - 1);
        return;
    }
    if (depth <= 0 || (sort != 'B' && sort != 'L' && pick(out, 5) == 0)) {
        expand(out, sort == 'B' ? "($v < $k)" : sort == 'L' ? "[2, $v]" : pick(out, 4) != 0 ? "$v" : "$k", 0);
        return;
    }
    const char *template;
    do {
        template = sort == 'N'                           ? PICK(out, NUMBERS)
                   : sort == 'B'                         ? PICK(out, CONDITIONS)
                   : sort == 'L'                         ? PICK(out, LISTS)
                   : out->has_record &&pick(out, 6) == 0 ? PICK(out, RECORDS)
                                                         : PICK(out, VALUES);
    } while (!is_available(out, template));
    expand(out, template, depth - 1);
}

static void put_typed(writer *out, int depth) {
    const char *template = depth > 0 ? PICK(out, TYPED) : pick(out, 4) == 0 ? "$X" : NULL;
    if (template != NULL && is_available(out, template)) {
        expand(out, template, depth - 1);
    } else {
        // The innermost variables are those of the loop.
        put_name(out, 'x', out->variables[out->variable_count - 1 - pick(out, out->variable_count > 1 ? 2 : 1)]);
    }
}

static void put_block(writer *out, int depth) {
    unsigned outer_count = out->variable_count;
    for (unsigned count = 1 + pick(out, 4); count > 0; count--) {
        expand(out, depth > 1 ? PICK(out, STATEMENTS) : "emit Out($V)\n", depth > 1 ? depth - 1 : 1);
    }
    out->variable_count = outer_count;
}

static void expand(writer *out, const char *template, int depth) {
    // Pieces between a variable's name and its scope may declare others, so the template's own are set aside first.
    unsigned declared = out->next_variable;
    unsigned first = declared;
    unsigned outer_map = out->map;
    out->next_variable += 2;
    for (const char *next = template; *next != '\0'; next++) {
        if (*next == '@' || (*next == '%' && next[1] == ' ')) {
            put_name(out, 'x', first + (*next == '%'));
        } else if (*next != '$') {
            (void)ges_buffer_write(out->script, next, 1);
        } else {
            switch (*++next) {
            case '+': out->variables[out->variable_count++] = declared++; break;
            case '-': out->variable_count--; break;
            case 'v': put_name(out, 'x', out->variables[pick(out, out->variable_count)]); break;
            case '=': out->map = out->variables[out->variable_count - 1]; break;
            case 'm': put_name(out, 'x', out->map); break;
            case 'f': put_name(out, 'f', pick(out, out->functions)); break;
            case 'p': put_name(out, 'p', pick(out, out->predicates)); break;
            case 'k': expand(out, PICK(out, INTEGERS), 0); break;
            case 'a': expand(out, PICK(out, LITERALS), 0); break;
            case 'X': expand(out, PICK(out, LIKELY), 0); break;
            case 'R': expand(out, PICK(out, ROUNDS), depth < 2 ? depth : 2); break;
            case 'T': put_typed(out, depth); break;
            case 'S': put_block(out, depth); break;
            default: put_expression(out, *next, depth < 3 ? depth : 3);
            }
        }
    }
    out->map = outer_map;
}

void generate_script(uint64_t seed, ges_buffer *script) {
    writer out = {.script = script};
    ges_generator_seed(&out.random, (int64_t)seed);
    expand(&out, "record :Unit as { hp: :Number, id: :Text, armor: :Number computed by hp * 2 + 1 }\n", 0);
    expand(&out,
           "record :Unit_Bag as { `in`: :Number default $k, slots: :List(:Number) exactly 3 default `in`,\n"
           "names: :List(:Text) max 2 default [$a] }\n"
           "function put(_ m, _ key, _ value) be m | [key][:map k by k => value]\n"
           "function filed(_ m, _ key, _ item) be put(m, key, (m[key] default []) | [item])\n"
           "function refiled(_ m, _ old, _ new) be put(m, new, m[old] | [old])\n"
           "function nested(_ m, _ a, _ b, _ value) be put(m, a, put(m[a] default [:], b, value))\n"
           "function relogged(_ m, _ log) be m | [log: log]\n"
           "on Tagged_Out(_ value) matching #b | #d, #a | #c { emit Out(value) }\n",
           0);
    for (; out.functions < FUNCTIONS; out.functions++) {
        out.has_record = out.functions > 0;
        if (out.functions < PREDICATES) {
            expand(&out, "predicate ", 0);
            put_name(&out, 'p', out.predicates);
            expand(&out, "(_ @) be $+$B$-\n", 2);
            out.predicates++;
        }
        expand(&out, "function ", 0);
        put_name(&out, 'f', out.functions);
        static const char *const FORMS[] = {"(_ @, _ % ) be $+$+$N$-$-\n", "(_ @ as :Number, _ % ) be $+$+$V$-$-\n",
                                            "(_ @, _ % as :Unit) be $+$+$N$-$-\n"};
        int depth = 1 + (int)pick(&out, 3); // Drawn first: C leaves the order of arguments open.
        expand(&out, PICK(&out, FORMS), depth);
    }
    expand(&out, "on Change(_ @, _ % ) { $+$=$+if % > 0 { emit Change($U, % - 1) } else { emit Out(@) }$-$- }\n", 2);
    // Integers come first, so that the other kinds meet steps that have settled on them.
    expand(&out, "on Start {\nemit Go(5, 3)\nemit Go(-8, [hp: 7, id: 2])\n", 0);
    for (int count = 0; count < 6; count++) {
        expand(&out, count % 2 == 0 ? "emit Go($a, $a)\n" : "emit Go($k, $a)\n", 0);
    }
    expand(&out, "}\non Go(_ @, _ % ) {\n$+$+$S$S$S}\n", 4);
}
