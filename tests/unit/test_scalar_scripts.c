// The scalar operations that need a host: random draws, external values, and `parse` with record constructors.
// Also checks that the compiler folds constants to what the same expression gives at run time.
#include <stdio.h>

#include "base/attributes.h"
#include "ges/compiler.h"
#include "support/counting_allocator.h"
#include "support/notation.h"
#include "support/seeded.h"

static const char declarations[] =
    "record :Hit as { _ amount: :Number clamped between 0 and 9, by: :Text, _ times: :Number }\n"
    "record :Probe as { _ id: :Number, sent: :Boolean computed by emit Seen(id) }\n"
    "record :Packed as { _ text: :Text, inner: :List computed by parse text }\n";

/// One script, and what running it gave.
typedef struct trial {
    const char *body; ///< The statements of `on Start(here)`. They emit `Seen(_)`.
    const char *seen; ///< Each argument and the name of each limit, followed by `;`.
    double draws[3];
} trial;

static ges_status get_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    return ges_call_return(call, ges_integer((int64_t)(payload + field)));
}

static ges_status see(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    ges_buffer literal = GES_INIT(ges_buffer);
    write_literal(ges_message_argument(message, 0), &literal);
    ges_buffer_write(user, literal.data, literal.length);
    ges_buffer_write(user, ";", 1);
    ges_buffer_release(&literal);
    return GES_OK;
}

static void note_limit(void *user, const ges_limit_event *event) {
    ges_buffer_write(user, event->name, strlen(event->name));
    ges_buffer_write(user, ";", 1);
}

static ges_program *compiled(const char *body) {
    char source[2048];
    ges_program *program;
    ges_diagnostic *errors;
    snprintf(source, sizeof source, "%son Start(here) {\n%s\n}", declarations, body);
    if (ges_compile_string("test.ges", source, &program, &errors) != GES_OK) {
        fail_msg("%s: %s", body, errors->message);
    }
    return program;
}

/// Sends `Start` with an external value, and pumps one instruction at a time so that every pause is taken.
static ges_status start_and_pump(ges_host *host) {
    static const ges_field fields[] = {{sizeof(ges_field), "x", "Number", GES_UNIT_METER},
                                       {sizeof(ges_field), "y", "Number", GES_UNIT_METER}};
    ges_type_definition definition = {
        .struct_size = sizeof definition, .name = "Place", .fields = fields, .field_count = 2, .get_field = get_field};
    ges_type *type;
    ges_signature *start;
    assert_ok(ges_type_create(&definition, NULL, &type));
    assert_ok(ges_signature_parse(NULL, "Start(here)", &start));
    ges_value here = ges_external(type, 3);
    ges_status status = ges_host_start(host, NULL);
    status = status != GES_OK ? status : ges_host_send(host, start, &here, 1, NULL);
    while (status == GES_OK && !ges_host_is_idle(host)) {
        status = ges_host_execute_frame(host, 1, NULL);
    }
    ges_host_destroy(host);
    ges_signature_release(start);
    ges_type_release(type);
    return status;
}

static ges_status run(const ges_program *program, const double draws[3], counting_allocator *counter,
                      ges_buffer *seen) {
    ges_limits limits = ges_default_limits();
    limits.max_dice_count = 3;
    limits.max_dice_sides = 20;
    limits.max_handler_work = 50000;
    ges_observer observer = {.struct_size = sizeof observer, .user = seen, .limit_reached = note_limit};
    ges_host_config config = ges_lockstep_config(1);
    config.random_sequence = draws;
    config.random_sequence_count = 3;
    config.allocator = &counter->allocator;
    config.limits = &limits;
    config.observer = &observer;
    seen->length = 0;
    ges_host *host = NULL;
    ges_status status = ges_host_create(&config, &host);
    status = status != GES_OK ? status : ges_host_load(host, program, 0, NULL, NULL);
    status = status != GES_OK ? status : ges_host_on(host, "Seen(_)", see, seen);
    if (status == GES_OK) {
        status = start_and_pump(host);
    } else {
        ges_host_destroy(host);
    }
    assert_int_equal(counter->live_bytes, 0);
    return status;
}

/// Runs each trial with every allocation failing in turn, and then with none.
static void check_trials(const trial *trials, size_t count) {
    ges_buffer seen = GES_INIT(ges_buffer);
    for (size_t index = 0; index < count; index++) {
        ges_program *program = compiled(trials[index].body);
        counting_allocator counter;
        ges_status status;
        size_t attempt = 1;
        do {
            counting_allocator_start(&counter, attempt++);
            status = run(program, trials[index].draws, &counter, &seen);
            assert_true(status == GES_OK || (status == GES_ERROR_MEMORY && counter.failed));
        } while (counter.failed);
        assert_string_equal(seen.length > 0 ? seen.data : "", trials[index].seen);
        ges_program_release(program);
    }
    ges_buffer_release(&seen);
}

static void test_random_draws(void **state) {
    (void)state;
    static const trial trials[] = {
        {"emit Seen([random from 6 to 1, random from 1m to 2m, random from 0.0 to 1.0])",
         "[4, 1.5m, 0.25];",
         {4, 1.5, 0.25}},
        {"emit Seen([random from 2m to 2m, random from 1 to 2m, random from 1 to infinity, random from 1 to 9])",
         "[2m, nothing, nothing, 7];",
         {7}},
        {"emit Seen([chance 100%, chance 0, chance 1m, chance infinity, chance 1, chance 0.5, chance 50.5])",
         "[true, false, nothing, nothing, false, true, true];",
         {0.01, 0.49, 0.5}},
        {"emit Seen(roll dice 3d6)", ":Dice[6, 2, 1];", {2, 6, 1}},
        {"emit Seen(roll dice 4d6)", "MaxDiceCount;:Dice[];", {0}},
        {"emit Seen(roll dice 1d21)", "MaxDiceSides;:Dice[];", {0}},
    };
    check_trials(trials, GES_COUNT_OF(trials));
}

static void test_external_values(void **state) {
    (void)state;
    static const trial trials[] = {
        {"emit Seen([here.y, here['x'], here.z, here[1]])", "[4m, 3m, nothing, nothing];", {0}},
        {"emit Seen([here as :Map, here as :Point])", "[[x: 3m, y: 4m], :Point(x: 3m, y: 4m, z: 0m)];", {0}},
        {"emit Seen([here is :Place, here is :Hit, here is :Map, here[1] is :Place])",
         "[true, false, true, false];",
         {0}},
    };
    check_trials(trials, GES_COUNT_OF(trials));
}

static void test_handlers_bind_their_arguments(void **state) {
    (void)state;
    static const trial trials[] = {
        {"let handlers be [:Handler(Hit(by, _)), :Handler(Hit(by)), parse ':Handler(Hit(by, by))', here]\n"
         "for handler in handlers emit Seen(handler(by: 'a', 2))",
         ":Message(Hit(by: \"a\", 2));nothing;nothing;nothing;",
         {0}},
    };
    check_trials(trials, GES_COUNT_OF(trials));
}

/// These casts reuse their operand's object, so nothing may take one object for one value.
static void test_recast_values_stay_distinct(void **state) {
    (void)state;
    static const trial trials[] = {
        {"let name be 'a' + here.x\n"
         "emit Seen([name, name as :Tag, [name] = [name as :Tag], [name, name as :Tag][:distinct][:count]])",
         "[\"a3m\", #a3m, false, 2];",
         {0}},
        {"let move be :Vector(here.x)\n"
         "emit Seen([move, (move as :Quantity(none)) as :Point, [move] = [move as :Point]])",
         "[:Vector(x: 3m, y: 0m, z: 0m), :Point(x: 3, y: 0, z: 0), false];",
         {0}},
    };
    check_trials(trials, GES_COUNT_OF(trials));
}

static void test_parse_runs_constructors(void **state) {
    (void)state;
    static const trial trials[] = {
        {"emit Seen(parse ':Hit(by: 7, 12, 2)')", ":Record(\"Hit\", [amount: 9, by: \"7\", times: 2]);", {0}},
        {"emit Seen((parse ':Hit()').times)", "nothing;", {0}},
        {"emit Seen((parse '[b: :Probe(1), a: :Probe(:Text(2)), b: :Probe(3)]').b.id)", "1;2;3;3;", {0}},
        {"emit Seen((parse '[:Probe(1), :Hit(1, 2, 3)]') is :Text)", "true;", {0}},
        {"emit Seen([parse ':Hit(by: 1, by: 2)', parse ':Hit(amount: 1)'][:all item where item is :Text])",
         "true;",
         {0}},
        {"emit Seen((parse ':Packed(\"[:Probe(5)]\")').inner[1].id)", "5;5;", {0}},
        {"emit Seen((parse '[:List(:Range(1, 10001)), 1]')[1][:count])", "10001;", {0}},
    };
    check_trials(trials, GES_COUNT_OF(trials));
}

/// Each of these reads a long text 100 times, and takes few steps and little memory.
static void test_long_texts_are_paid_for(void **state) {
    (void)state;
    static const char *const uses[] = {"text as :Number", "text as :Tag",         "parse text",           "text = copy",
                                       "[a: 1][text]",    "min of text and copy", ":Record(text, [a: 1])"};
    for (size_t index = 0; index < GES_COUNT_OF(uses); index++) {
        char body[512];
        snprintf(body, sizeof body,
                 "let text be :Range(1, 14)[:fold acc be 'a', item => acc + acc]\n"
                 "let copy be text + ''\n"
                 "emit Seen(:Range(1, 100)[:count item where (%s) has value])",
                 uses[index]);
        trial use = {body, "MaxHandlerWork;", {0}};
        check_trials(&use, 1);
    }
}

static void test_folding_agrees_with_execution(void **state) {
    (void)state;
    static const char *const constants[] = {"nothing",
                                            "true",
                                            "0",
                                            "-1",
                                            "7",
                                            "2.5",
                                            "-0.1",
                                            "50%",
                                            "3m",
                                            "0.5s",
                                            "-90°",
                                            "'12'",
                                            "#a",
                                            "infinity",
                                            "9223372036854775807",
                                            "9007199254740993",
                                            "-9223372036854775808"};
    static const char *const forms[] = {"%s + %s",
                                        "%s - %s",
                                        "%s * %s",
                                        "%s / %s",
                                        "%s div %s",
                                        "%s mod %s",
                                        "%s rem %s",
                                        "%s ^ %s",
                                        "%s = %s",
                                        "%s < %s",
                                        "%s and %s",
                                        "%s xor %s",
                                        "%s -> %s",
                                        "%s default %s",
                                        "max of %s and %s",
                                        "(floor %s) - (abs %s)",
                                        "(%s as :Text) + (%s as :Percentage)"};
    ges_generator generator = seeded(2);
    ges_buffer seen = GES_INIT(ges_buffer);
    const double draws[3] = {0};
    for (int round = 0; round < 1500; round++) {
        const char *form = forms[ges_generator_next(&generator) % GES_COUNT_OF(forms)];
        char operands[2][32];
        for (int side = 0; side < 2; side++) {
            snprintf(operands[side], sizeof operands[side], "(%s)",
                     constants[ges_generator_next(&generator) % GES_COUNT_OF(constants)]);
        }
        char folded[128];
        char executed[128];
        char body[512];
        snprintf(folded, sizeof folded, form, operands[0], operands[1]);
        snprintf(executed, sizeof executed, form, "(hidden[1])", "(hidden[2])");
        snprintf(body, sizeof body, "let hidden be [%s, %s, here]\nemit Seen([%s] = [%s])", operands[0], operands[1],
                 folded, executed);
        ges_program *program = compiled(body);
        counting_allocator counter;
        counting_allocator_start(&counter, 0);
        assert_ok(run(program, draws, &counter, &seen));
        if (seen.length == 0 || strcmp(seen.data, "true;") != 0) {
            fail_msg("%s folds to another value", folded);
        }
        ges_program_release(program);
    }
    ges_buffer_release(&seen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_draws),
        cmocka_unit_test(test_external_values),
        cmocka_unit_test(test_handlers_bind_their_arguments),
        cmocka_unit_test(test_recast_values_stay_distinct),
        cmocka_unit_test(test_parse_runs_constructors),
        cmocka_unit_test(test_long_texts_are_paid_for),
        cmocka_unit_test(test_folding_agrees_with_execution),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
