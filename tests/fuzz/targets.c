// The targets that read source, programs, literals, catalogs and JSON.
#include <string.h>

#include "base/hash.h"
#include "fuzz.h"
#include "ges/analysis.h"
#include "support/format_checks.h"
#include "support/heap_checker.h"
#include "support/syntax_checks.h"
#include "support/transcript.h"

static void assert_same_bytes(ges_buffer *first, ges_buffer *second) {
    assert_int_equal(first->length, second->length);
    assert_memory_equal(first->data, second->data, first->length);
    ges_buffer_release(first);
    ges_buffer_release(second);
}

static void analyze(const ges_source *sources, size_t count, const ges_compile_options *settings, bool compiles) {
    const ges_analysis_options options = {sizeof options, false, true, settings, sources, count - 1};
    ges_analysis *analysis;
    if (ges_analyze(sources, count, &options, &analysis) == GES_OK) {
        assert_int_equal(ges_analysis_program(analysis) != NULL, compiles);
        ges_analysis_release(analysis);
    }
}

void fuzz_compiler(const uint8_t *data, size_t size) {
    ges_source sources[3];
    size_t count = 0;
    for (size_t start = 0, end = 0; end <= size; end++) {
        if (end == size || (data[end] == '\f' && count + 1 < GES_COUNT_OF(sources))) {
            sources[count++] = (ges_source){sizeof(ges_source), "fuzz.ges", {(const char *)data + start, end - start}};
            start = end + 1;
        }
    }
    uint64_t seed = ges_hash_bytes(data, size);
    ges_compile_options options = ges_default_compile_options();
    options.catalog = engine_catalog();
    options.portable_diagnostics = seed % 4 == 0;
    options.debug_info = (uint32_t)(seed >> 32) & GES_DEBUG_ALL;
    ges_program *program;
    ges_diagnostic *errors;
    ges_status status = ges_compile(sources, count, &options, &program, &errors);
    analyze(sources, count, &options, status == GES_OK);
    if (status == GES_OK) {
        exercise_program(program, seed);
        ges_program_release(program);
    } else if (status != GES_ERROR_ENCODING) {
        assert_int_equal(status, GES_ERROR_COMPILE);
        if (strcmp(errors->code, GES_CODE_COMPILE_INVARIANT_VIOLATION) == 0) {
            fail_msg("The compiler broke its own rules: %s", errors->message);
        }
        finish_diagnostic(errors);
    } else {
        ges_diagnostic_release(errors);
    }
}

void fuzz_format(const uint8_t *data, size_t size) {
    const ges_text text = {(const char *)data, size};
    assert_lossless(text);
    assert_formats_faithfully(text, (uint32_t)(ges_hash_bytes(data, size) % 130), engine_catalog());
}

void fuzz_reader(const uint8_t *data, size_t size) {
    uint64_t seed = ges_hash_bytes(data, size);
    ges_read_options options = ges_default_read_options();
    options.retention = (ges_retention)((seed >> 32) % 3);
    ges_program *program;
    ges_diagnostic *error;
    ges_status status = ges_program_read(data, size, &options, &program, &error);
    if (status == GES_OK) {
        exercise_program(program, seed);
        ges_program_release(program);
    } else {
        assert_int_equal(status, GES_ERROR_FORMAT);
        finish_diagnostic(error);
    }
}

static void assert_equal_values(ges_value left, ges_value right) {
    bool equal;
    assert_ok(ges_value_equal(left, right, &equal));
    assert_true(equal);
    assert_int_equal(ges_value_hash(left), ges_value_hash(right));
}

/// Whatever the JSON writer accepts, the reader gives back.
static void check_json(ges_value value) {
    ges_buffer json = GES_INIT(ges_buffer);
    ges_status status = ges_value_write_json(value, ges_buffer_write, &json, NULL);
    if (status == GES_OK) {
        ges_value again;
        assert_ok(ges_value_read_json(NULL, json.data, json.length, &again, NULL));
        assert_equal_values(value, again);
        ges_value_release(again);
    } else {
        assert_int_equal(status, GES_ERROR_FORMAT);
    }
    ges_buffer_release(&json);
}

/// Takes over the value, and puts it through every public function that walks one.
static void check_value(ges_value value) {
    ges_limits limits;
    ges_host_config config = engine_config(&limits);
    ges_host *host;
    ges_value kept;
    assert_ok(ges_host_create(&config, &host));
    assert_ok(ges_value_keep(ges_host_heap(host), value, &kept));
    assert_ok(ges_host_destroy(host));
    assert_equal_values(value, kept);
    assert_ok(ges_value_write(kept, write_and_forget, NULL));
    check_json(kept);
    ges_value_release(kept);
    ges_value_release(value);
}

static void parse_in_script(ges_value text, int64_t budget) {
    static ges_program *program;
    if (program == NULL) {
        program = engine_program("record :Unit as { hp: :Number, id: :Text, armor: :Number computed by hp * 2 }\n"
                                 "record :Squad as { _ lead: :Unit, rest: :List }\n"
                                 "on Parse(text) { let value be parse text\n"
                                 "emit Out(value, parse (value as :Text), text as :Number) }");
    }
    ges_buffer log = GES_INIT(ges_buffer);
    ges_observer observer = transcript_observer(&log);
    ges_limits limits;
    ges_host_config config = engine_config(&limits);
    config.observer = &observer;
    ges_host *host;
    ges_signature *signature;
    assert_ok(ges_host_create(&config, &host));
    assert_ok(ges_host_load(host, program, 0, NULL, NULL));
    assert_ok(ges_host_start(host, NULL));
    assert_ok(ges_signature_parse(NULL, "Parse(text)", &signature));
    assert_ok(ges_host_send(host, signature, &text, 1, NULL));
    // Small budgets pause inside record constructors, and some of those handlers are never resumed.
    for (int frames = 0; frames < 8; frames++) {
        assert_ok(ges_host_execute_frame(host, budget, NULL));
        assert_heap_sound(host, ENGINE_HOLDS_NOTHING);
    }
    assert_ok(ges_host_destroy(host));
    ges_signature_release(signature);
    ges_buffer_release(&log);
}

static void read_catalog(const char *text, size_t size) {
    ges_catalog *catalog;
    ges_diagnostic *error;
    if (ges_catalog_read(text, size, "fuzz.catalog", NULL, &catalog, &error) != GES_OK) {
        if (error != NULL) {
            finish_diagnostic(error);
        }
        return;
    }
    ges_buffer first = GES_INIT(ges_buffer);
    ges_buffer second = GES_INIT(ges_buffer);
    assert_ok(ges_catalog_write(catalog, ges_buffer_write, &first));
    ges_catalog_release(catalog);
    assert_ok(ges_catalog_read(first.data, first.length, NULL, NULL, &catalog, NULL));
    assert_ok(ges_catalog_write(catalog, ges_buffer_write, &second));
    ges_catalog_release(catalog);
    assert_same_bytes(&first, &second);
}

void fuzz_parse(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    ges_value value;
    ges_status status = ges_value_parse(NULL, text, size, &value);
    if (status == GES_OK) {
        check_value(value);
    } else if (status != GES_ERROR_LIMIT) {
        assert_int_equal(status, GES_ERROR_ENCODING);
    }
    ges_status strict = ges_value_parse_literal(NULL, (ges_text){text, size}, true, &value, NULL, NULL);
    ges_value_release(value);
    assert_int_equal(strict == GES_ERROR_FORMAT ? GES_OK : strict, status);
    if (ges_make_text(NULL, text, size, &value) == GES_OK) {
        parse_in_script(value, size % 2 == 0 ? 1000 : 1 + (int64_t)(size % 16));
        ges_value_release(value);
    }
    read_catalog(text, size);
}

static void check_refusal(ges_status status, ges_diagnostic *error) {
    assert_int_equal(status, GES_ERROR_FORMAT);
    finish_diagnostic(error);
}

void fuzz_json(const uint8_t *data, size_t size) {
    ges_value value;
    ges_message *message;
    ges_diagnostic *error;
    ges_status status = ges_value_read_json(NULL, (const char *)data, size, &value, &error);
    if (status == GES_OK) {
        check_value(value);
    } else {
        check_refusal(status, error);
    }
    status = ges_message_read_json(NULL, (const char *)data, size, &message, &error);
    if (status != GES_OK) {
        check_refusal(status, error);
        return;
    }
    ges_buffer json = GES_INIT(ges_buffer);
    ges_message *again;
    assert_ok(ges_message_write_json(message, ges_buffer_write, &json, NULL));
    assert_ok(ges_message_read_json(NULL, json.data, json.length, &again, NULL));
    assert_equal_values(ges_message_value(message), ges_message_value(again));
    ges_message_release(again);
    ges_message_release(message);
    ges_buffer_release(&json);
}
