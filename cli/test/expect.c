// The functions of a test script: `:expect.*` and `:test.*`.
#include <stdlib.h>
#include <string.h>

#include "shared/report.h"
#include "shared/values.h"
#include "test/trial.h"

enum {
    /// How many messages a failure lists.
    MOST_LISTED = 5
};

/// Ends the test. Releases both texts. The note is optional.
static ges_status fail(ges_call *call, ges_buffer *expected, ges_buffer *actual, const char *note) {
    char *message = ges_cli_format("Expected %s, but %s.", expected->data, actual->data);
    const ges_fault fault = {
        .struct_size = sizeof fault, .code = GES_CLI_CODE_EXPECTATION, .message = message, .details = note};
    ges_status status = ges_call_fail_with(call, &fault);
    free(message);
    ges_buffer_release(expected);
    ges_buffer_release(actual);
    return status;
}

// Values

static ges_value operate(uint8_t opcode, ges_value left, ges_value right, size_t count) {
    const ges_value operands[] = {left, right};
    ges_value result = ges_nothing();
    ges_value_operate(NULL, (ges_instruction){.opcode = opcode}, operands, count, &result);
    return result;
}

static bool is_true(ges_value value) {
    return ges_value_kind(value) == GES_KIND_BOOLEAN && ges_value_boolean(value);
}

/// The language's `=`, except that `nothing` equals itself.
static bool are_equal(ges_value left, ges_value right) {
    bool identical = false;
    ges_value_equal(left, right, &identical);
    return identical || is_true(operate(GES_OP_EQUAL, left, right, 2));
}

static ges_status fail_on_value(ges_call *call, ges_value value, ges_value wanted, const ges_value *tolerance) {
    ges_buffer expected = GES_INIT(ges_buffer);
    ges_buffer actual = GES_INIT(ges_buffer);
    ges_cli_put_value(&expected, wanted, true);
    if (tolerance != NULL) {
        ges_cli_put(&expected, " to within ");
        ges_cli_put_value(&expected, *tolerance, true);
    }
    ges_cli_put(&actual, "got ");
    ges_cli_put_value(&actual, value, true);
    return fail(call, &expected, &actual, NULL);
}

static ges_status expect_that(ges_cli_trial *trial, ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    trial->expectations++;
    return is_true(arguments[0]) ? GES_OK : fail_on_value(call, arguments[0], ges_boolean(true), NULL);
}

static ges_status expect_equal(ges_cli_trial *trial, ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    trial->expectations++;
    return are_equal(arguments[0], arguments[1]) ? GES_OK : fail_on_value(call, arguments[0], arguments[1], NULL);
}

static ges_status expect_near(ges_cli_trial *trial, ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    trial->expectations++;
    ges_value difference = operate(GES_OP_SUBTRACT, arguments[0], arguments[1], 2);
    ges_value distance = operate(GES_OP_ABS, difference, ges_nothing(), 1);
    bool is_near = is_true(operate(GES_OP_LESS_OR_EQUAL, distance, arguments[2], 2));
    ges_value_release(difference);
    ges_value_release(distance);
    return is_near ? GES_OK : fail_on_value(call, arguments[0], arguments[1], &arguments[2]);
}

// Messages

/// The messages that a test asks about.
typedef struct pattern {
    const char *name;
    const ges_signature *signature; ///< NULL for any labels.
    const ges_message *message;     ///< Optional. A match has at least its tags.
    const ges_value *arguments;     ///< Any, if there are none.
    size_t count;
} pattern;

static ges_status read_pattern(ges_call *call, const ges_value *arguments, size_t count, pattern *wanted) {
    ges_value first = count > 0 ? arguments[0] : ges_nothing();
    const ges_message *message = ges_value_message(first);
    const ges_signature *signature = message != NULL ? ges_message_signature(message) : ges_value_signature(first);
    *wanted = (pattern){"", signature, message, ges_message_arguments(message), ges_message_count(message)};
    if (ges_value_kind(first) == GES_KIND_TEXT) {
        *wanted = (pattern){ges_value_text(first).data, NULL, NULL, arguments + 1, count - 1};
    } else if (signature != NULL && count == 1) {
        wanted->name = ges_signature_name(signature);
    } else {
        return ges_call_fail(call, GES_CLI_CODE_INVALID_TEST,
                             "Give a message as Hit(amount: 3), as Hit(amount) for any values, or as its name in "
                             "quotes and perhaps its values.");
    }
    return GES_OK;
}

static bool has_name(const ges_message *message, const pattern *wanted) {
    return message != NULL && strcmp(ges_message_name(message), wanted->name) == 0;
}

static bool matches(const ges_message *message, const pattern *wanted) {
    bool fits = has_name(message, wanted) && (wanted->count == 0 || wanted->count == ges_message_count(message)) &&
                (wanted->signature == NULL || ges_signature_matches(wanted->signature, message));
    for (size_t i = 0; fits && i < wanted->count; i++) {
        fits = are_equal(ges_message_argument(message, i), wanted->arguments[i]);
    }
    for (size_t i = 0; fits && i < ges_message_tag_count(wanted->message); i++) {
        fits = ges_message_has_tag(message, ges_message_tag(wanted->message, i));
    }
    return fits;
}

/// The place of the first match from `index` on, or the end of the record.
static size_t find(const ges_cli_trial *trial, const pattern *wanted, size_t index) {
    while (index < trial->sent_count && !matches(trial->sent[index], wanted)) {
        index++;
    }
    return index;
}

static void forget(ges_cli_trial *trial, size_t index) {
    ges_message_release(trial->sent[index]);
    trial->sent[index] = NULL;
    while (trial->first_sent < trial->sent_count && trial->sent[trial->first_sent] == NULL) {
        trial->first_sent++;
    }
}

static void put_pattern(ges_buffer *text, const pattern *wanted) {
    if (wanted->message != NULL) {
        ges_cli_put_message(text, wanted->message);
        return;
    }
    ges_cli_put(text, wanted->signature != NULL ? ges_signature_id(wanted->signature) : wanted->name);
    for (size_t i = 0; i < wanted->count; i++) {
        ges_cli_put(text, i == 0 ? "(" : ", ");
        ges_cli_put_value(text, wanted->arguments[i], true);
    }
    ges_cli_put(text, wanted->count > 0 ? ")" : "");
}

/// Lists what came instead: the messages of that name, or failing those the others.
static void put_record(ges_buffer *text, const ges_cli_trial *trial, const pattern *wanted) {
    const pattern namesake = {.name = wanted->name};
    bool has_namesake = find(trial, &namesake, trial->first_sent) < trial->sent_count;
    size_t count = 0;
    for (size_t i = trial->first_sent; i < trial->sent_count; i++) {
        if (trial->sent[i] != NULL && (!has_namesake || has_name(trial->sent[i], wanted)) && count++ < MOST_LISTED) {
            ges_cli_put(text, count > 1 ? ", " : has_namesake ? "got " : "got only ");
            ges_cli_put_message(text, trial->sent[i]);
        }
    }
    if (count > MOST_LISTED) {
        ges_cli_print(text, " and %zu more", count - MOST_LISTED);
    }
    ges_cli_put(text, count == 0 ? "no message came" : "");
}

/// Messages can be long, so this points out what keeps the first with the right labels from matching.
static void put_difference(ges_buffer *text, const ges_cli_trial *trial, const pattern *wanted) {
    const pattern alike = {.name = wanted->name, .signature = wanted->signature};
    size_t index = wanted->signature != NULL ? find(trial, &alike, trial->first_sent) : trial->sent_count;
    for (size_t i = 0; index < trial->sent_count && i < wanted->count; i++) {
        ges_value value = ges_message_argument(trial->sent[index], i);
        if (!are_equal(value, wanted->arguments[i])) {
            ges_cli_print(text, "%s'%s' is ", text->length > 0 ? "; " : "", ges_signature_label(wanted->signature, i));
            ges_cli_put_value(text, value, true);
            ges_cli_put(text, " instead of ");
            ges_cli_put_value(text, wanted->arguments[i], true);
        }
    }
}

static ges_status expect_sent(ges_cli_trial *trial, ges_call *call, const ges_value *arguments, size_t count) {
    trial->expectations++;
    pattern wanted;
    ges_status status = read_pattern(call, arguments, count, &wanted);
    if (status != GES_OK) {
        return status;
    }
    size_t index = find(trial, &wanted, trial->first_sent);
    if (index < trial->sent_count) {
        forget(trial, index);
        return GES_OK;
    }
    ges_buffer expected = GES_INIT(ges_buffer);
    ges_buffer actual = GES_INIT(ges_buffer);
    put_pattern(&expected, &wanted);
    put_record(&actual, trial, &wanted);
    ges_buffer note = GES_INIT(ges_buffer);
    put_difference(&note, trial, &wanted);
    status = fail(call, &expected, &actual, note.length > 0 ? note.data : NULL);
    ges_buffer_release(&note);
    return status;
}

static bool has_string(const ges_program *program, const char *wanted) {
    ges_text string;
    bool found = wanted == NULL || strcmp(wanted, "_") == 0;
    for (size_t i = 0; !found && ges_program_string(program, i, &string) == GES_OK; i++) {
        found = strcmp(string.data, wanted) == 0;
    }
    return found;
}

/// With a misspelt name or label, the absence of a message would prove nothing.
static ges_status check_spelling(const ges_cli_trial *trial, ges_call *call, const pattern *wanted) {
    for (size_t i = 0; i < trial->bench->program_count; i++) {
        const ges_program *program = trial->bench->programs[i];
        bool is_known = has_string(program, wanted->name);
        for (size_t label = 0; is_known && label < ges_signature_count(wanted->signature); label++) {
            is_known = has_string(program, ges_signature_label(wanted->signature, label));
        }
        if (is_known) {
            return GES_OK;
        }
    }
    return ges_cli_fail_call(call, GES_CLI_CODE_INVALID_TEST, "No program of the game can send %s.",
                             wanted->signature != NULL ? ges_signature_id(wanted->signature) : wanted->name);
}

static ges_status expect_not_sent(ges_cli_trial *trial, ges_call *call, const ges_value *arguments, size_t count) {
    trial->expectations++;
    pattern wanted;
    ges_status status = read_pattern(call, arguments, count, &wanted);
    if (status != GES_OK) {
        return status;
    }
    size_t index = find(trial, &wanted, trial->first_sent);
    if (index == trial->sent_count) {
        return check_spelling(trial, call, &wanted);
    }
    ges_buffer expected = GES_INIT(ges_buffer);
    ges_buffer actual = GES_INIT(ges_buffer);
    ges_cli_put(&expected, "no ");
    put_pattern(&expected, &wanted);
    ges_cli_put(&actual, "got ");
    ges_cli_put_message(&actual, trial->sent[index]);
    return fail(call, &expected, &actual, NULL);
}

static ges_status test_take(ges_cli_trial *trial, ges_call *call, const ges_value *arguments, size_t count) {
    pattern wanted;
    ges_status status = read_pattern(call, arguments, count, &wanted);
    if (status != GES_OK) {
        return status;
    }
    ges_value *found = ges_cli_zeroed(trial->sent_count - trial->first_sent, sizeof *found);
    size_t length = 0;
    for (size_t i = find(trial, &wanted, trial->first_sent); i < trial->sent_count; i = find(trial, &wanted, i + 1)) {
        found[length++] = ges_message_value(trial->sent[i]);
    }
    ges_value list = ges_nothing();
    status = length == 0 ? check_spelling(trial, call, &wanted) : GES_OK;
    status = status == GES_OK ? ges_make_list(ges_call_heap(call), found, length, &list) : status;
    status = status == GES_OK ? ges_call_return(call, list) : status;
    for (size_t i = find(trial, &wanted, trial->first_sent); i < trial->sent_count; i = find(trial, &wanted, i + 1)) {
        forget(trial, i);
    }
    ges_value_release(list);
    free(found);
    return status;
}

// Time

static ges_status test_wait(ges_cli_trial *trial, ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    const double longest = 1e18; // Microseconds, which is within the clock's range.
    double exact = ges_value_number(arguments[0]) * 1e6;
    if (ges_context_host(ges_call_context(call)) != trial->director) {
        return ges_call_fail(call, GES_CLI_CODE_INVALID_TEST, "Only a test's own handler can wait.");
    }
    if (!ges_value_is_numeric(arguments[0]) || ges_value_unit(arguments[0]) != GES_UNIT_SECOND || exact < 0 ||
        exact + (double)trial->now > longest) {
        return ges_call_fail(call, GES_CLI_CODE_INVALID_TEST,
                             "A wait takes a finite time of 0s or more, such as 1.5s.");
    }
    // A delay is rounded up too, so that waiting for as long reaches it.
    int64_t microseconds = (int64_t)exact;
    return ges_cli_let_time_pass(trial, microseconds + ((double)microseconds < exact)) ? GES_OK : GES_ERROR_STATE;
}

// Linking. Once the game has failed, the test's next call ends its handler.

#define GES_CLI_TEST_FUNCTION(function, signature)                                                            \
    static ges_status call_##function(void *user, ges_call *call, const ges_value *arguments, size_t count) { \
        ges_cli_trial *trial = user;                                                                          \
        return trial->problem == NULL ? function(trial, call, arguments, count) : GES_ERROR_STATE;            \
    }
#include "shared/test_functions.def"
#undef GES_CLI_TEST_FUNCTION

static const struct {
    const char *signature;
    ges_function_fn call;
} functions[] = {
#define GES_CLI_TEST_FUNCTION(function, signature) {signature, call_##function},
#include "shared/test_functions.def"
#undef GES_CLI_TEST_FUNCTION
};

bool ges_cli_find_test_function(void *trial, const ges_import *import, ges_extension *extension) {
    for (size_t i = 0; i < GES_CLI_COUNT(functions); i++) {
        size_t length = strlen(functions[i].signature);
        if (strncmp(import->id, functions[i].signature, length) == 0 &&
            (import->id[length] == '\0' || import->id[length] == '(')) {
            extension->call = functions[i].call;
            extension->user = trial;
            return true;
        }
    }
    return false;
}
