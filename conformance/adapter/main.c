// The adapter of the conformance process protocol: one request on stdin, one response on stdout.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "environment.h"

static const char usage[] = "usage: ges-conformance-adapter [OPTION]... < request.json\n"
                            "  --protocol P    speak upstream's protocol 0.4 (the default) or 0.6\n"
                            "  --describe      say what this implementation supports\n"
                            "  --measure       time the cases and count their allocations\n"
                            "  --stepper       run on the plain stepper instead of the fast path\n"
                            "  --native DIR    run native code from DIR/all.so, or without it write the sources there\n"
                            "  --round-trip    write every compiled program as .gesb and read it back\n"
                            "  --frames N      run to completion in frames of N opcodes\n"
                            "  --save-restore  before each step, move to a fresh host through a save\n"
                            "  --counts        add executedOpcodes to each phase, which a runner refuses";

static const struct {
    const char *name;
    json_t *(*observe)(ges_case *test);
    const char *later_capability; ///< Set for a kind that only protocol 0.6 has.
} kinds[] = {
    {"compileError", ges_observe_compile_error, NULL},
    {"bytecodeSnapshot", ges_observe_snapshot, NULL},
    {"bytecode", ges_observe_opcodes, NULL},
    {"compileMetadata", ges_observe_metadata, NULL},
    {"scriptApi", ges_observe_script, NULL},
    {"loadError", ges_observe_load_error, NULL},
    {"externalTypeApi", ges_observe_external_types, NULL},
    {"valueApi", ges_observe_value, NULL},
    {"messageApi", ges_observe_message, NULL},
    {"programBinary", ges_observe_binary, NULL},
    {"documentApi", ges_observe_document, "document-api"},
};

typedef struct options {
    bool describe;
    bool measure;
    ges_case_variant variant;
} options;

static bool refuse(const char *reason) {
    fprintf(stderr, "ges-conformance-adapter: %s\n", reason);
    return false;
}

static bool read_options(int count, char **arguments, options *chosen) {
    const struct {
        const char *name;
        bool *value;
    } flags[] = {{"--describe", &chosen->describe},
                 {"--measure", &chosen->measure},
                 {"--stepper", &chosen->variant.stepper},
                 {"--round-trip", &chosen->variant.round_trip},
                 {"--save-restore", &chosen->variant.save_restore},
                 {"--counts", &chosen->variant.counts}};
    for (int i = 1; i < count; i++) {
        size_t flag = 0;
        while (flag < GES_COUNT_OF(flags) && strcmp(arguments[i], flags[flag].name) != 0) {
            flag++;
        }
        if (flag < GES_COUNT_OF(flags)) {
            *flags[flag].value = true;
            continue;
        }
        if (strcmp(arguments[i], "--protocol") == 0 && i + 1 < count) {
            chosen->variant.later = strcmp(arguments[++i], "0.6") == 0;
            if (!chosen->variant.later && strcmp(arguments[i], "0.4") != 0) {
                return refuse(usage);
            }
            continue;
        }
        if (strcmp(arguments[i], "--native") == 0 && i + 1 < count) {
            chosen->variant.native_folder = arguments[++i];
            continue;
        }
        char *end = NULL;
        if (strcmp(arguments[i], "--frames") == 0 && i + 1 < count) {
            chosen->variant.frame_budget = strtoll(arguments[++i], &end, 10);
        }
        if (end == NULL || *end != '\0' || chosen->variant.frame_budget < 1) {
            return refuse(usage);
        }
    }
    return true;
}

/// Copies JSON, turning each program version from a number into a string or back. One may need all 64 bits, and
/// Jansson's integers are signed. The key cannot be mistaken for part of a string, where its quotes would be escaped.
static void respell_versions(const char *json, size_t length, bool quoted, ges_buffer *copy) {
    static const char key[] = "\"programVersion\"";
    const char *rest = json;
    for (const char *found = strstr(rest, key); found != NULL; found = strstr(rest, key)) {
        const char *value = found + strlen(key);
        value += strspn(value, ": \t\r\n");
        const char *digits = value + (!quoted && *value == '"');
        size_t count = strspn(digits, "0123456789");
        ges_buffer_write(copy, rest, (size_t)(value - rest));
        rest = value;
        if (count > 0 && (quoted || (digits != value && digits[count] == '"'))) {
            ges_buffer_write(copy, "\"", quoted);
            ges_buffer_write(copy, digits, count);
            ges_buffer_write(copy, "\"", quoted);
            rest = digits + count + !quoted;
        }
    }
    ges_buffer_write(copy, rest, length - (size_t)(rest - json));
}

static json_t *read_request(void) {
    ges_buffer input = GES_INIT(ges_buffer);
    ges_buffer respelt = GES_INIT(ges_buffer);
    char chunk[16384];
    for (size_t size = 0; (size = fread(chunk, 1, sizeof chunk, stdin)) > 0;) {
        ges_buffer_write(&input, chunk, size);
    }
    json_t *request = NULL;
    json_error_t error = {.text = "there is no request on stdin"};
    if (input.length > 0 && !input.failed) {
        respell_versions(input.data, input.length, true, &respelt);
        request = json_loadb(respelt.data, respelt.length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
    }
    if (request == NULL) {
        refuse(error.text);
    }
    ges_buffer_release(&input);
    ges_buffer_release(&respelt);
    return request;
}

static bool write_response(const json_t *response) {
    char *text = json_dumps(response, JSON_COMPACT);
    ges_buffer respelt = GES_INIT(ges_buffer);
    if (text != NULL) {
        respell_versions(text, strlen(text), false, &respelt);
    }
    bool written = text != NULL && ges_buffer_write(&respelt, "\n", 1) &&
                   fwrite(respelt.data, 1, respelt.length, stdout) == respelt.length && fflush(stdout) == 0;
    ges_buffer_release(&respelt);
    free(text);
    return written || refuse("the response could not be written");
}

/// Whether a request has a `handles` block, a handle, or a map entry whose key is one.
static bool mentions_handles(json_t *form) {
    bool found = json_object_get(form, "handles") != NULL || ges_case_field_is(form, "type", ":Handle") ||
                 json_is_string(json_object_get(form, "handle"));
    for (size_t i = 0; !found && i < json_array_size(form); i++) {
        found = mentions_handles(json_array_get(form, i));
    }
    for (void *at = json_object_iter(form); !found && at != NULL; at = json_object_iter_next(form, at)) {
        // The keys of `stepActions` are the case's own words.
        found = strcmp(json_object_iter_key(at), "stepActions") != 0 && mentions_handles(json_object_iter_value(at));
    }
    return found;
}

static json_t *observe(ges_case *test, bool measure) {
    const char *kind = ges_case_field(test->request, "kind");
    // A performance case is a scenario, which may be run for its results alone.
    const char *wanted = strcmp(kind, "performance") == 0 ? "scriptApi" : kind;
    size_t index = 0;
    while (index < GES_COUNT_OF(kinds) && strcmp(kinds[index].name, wanted) != 0) {
        index++;
    }
    json_t *observation = NULL;
    if (index == GES_COUNT_OF(kinds)) {
        ges_case_fail(test, "unknown kind", kind);
    } else if (test->variant->later && mentions_handles((json_t *)test->request)) {
        ges_case_fail(test, "handles", "this implementation has none");
    } else if ((observation = measure ? ges_observe_measurement(test) : kinds[index].observe(test)) == NULL) {
        ges_case_fail(test, kind, "the observation could not be written down");
    }
    if (test->failure == NULL) {
        return observation;
    }
    json_decref(observation);
    return json_pack("{ss so}", "status", "error", "detail", test->failure);
}

static bool answer(const json_t *request, const options *chosen, json_t *response) {
    const json_t *cases = json_object_get(request, "cases");
    if (json_integer_value(json_object_get(request, "formatVersion")) != 1) {
        return refuse("the request's formatVersion is not 1");
    }
    if (!json_is_array(cases) || !json_is_string(json_object_get(request, "requestDigest"))) {
        return refuse("the request needs a requestDigest and an array of cases");
    }
    json_t *observations = json_object();
    json_object_set(response, "requestDigest", json_object_get(request, "requestDigest"));
    json_object_set_new(response, "observations", observations);
    ges_environment environment;
    bool answered = ges_environment_open(&environment, chosen->variant.later) == GES_OK ||
                    refuse("the environment could not be built");
    for (size_t i = 0; answered && i < json_array_size(cases); i++) {
        ges_case test = {json_array_get(cases, i), &chosen->variant, &environment, NULL, NULL};
        const char *id = ges_case_field(test.request, "id");
        answered = *id != '\0' && json_object_get(observations, id) == NULL
                       ? json_object_set_new(observations, id, observe(&test, chosen->measure)) == 0
                       : refuse("every case needs an id of its own");
    }
    ges_environment_close(&environment);
    return answered;
}

static bool describe(bool later, json_t *response) {
    json_t *names = json_array();
    for (size_t i = 0; i < GES_COUNT_OF(kinds); i++) {
        if (later || kinds[i].later_capability == NULL) {
            json_array_append_new(names, json_string(kinds[i].name));
        }
    }
    return json_object_set_new(response, "supportedKinds", names) == 0 &&
           json_object_set_new(response, "performanceProfiles", json_pack("[s]", GES_PERFORMANCE_PROFILE)) == 0;
}

int main(int count, char **arguments) {
    options chosen = {0};
    if (!read_options(count, arguments, &chosen)) {
        return 2;
    }
    json_t *request = read_request();
    json_t *response =
        json_pack("{si s{ss ss} s[ssssssssssss]}", "formatVersion", 1, "implementation", "id", "ges-c", "version",
                  ges_version(), "capabilities", "compiler", "program-binary", "host", "vm", "message-api", "value-api",
                  "external-types", "native-handlers", "publish-sink", "observer", "performance", "bytecode-snapshot");
    for (size_t i = 0; chosen.variant.later && i < GES_COUNT_OF(kinds); i++) {
        if (kinds[i].later_capability != NULL) {
            json_array_append_new(json_object_get(response, "capabilities"), json_string(kinds[i].later_capability));
        }
    }
    bool done = request != NULL &&
                (chosen.describe ? describe(chosen.variant.later, response) : answer(request, &chosen, response)) &&
                write_response(response);
    json_decref(request);
    json_decref(response);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
