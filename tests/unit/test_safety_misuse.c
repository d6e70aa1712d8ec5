// Every public function with each of its arguments spoilt in turn: from the engine, from each sort of callback, and
// after the host is gone. Each call gives an error or works, and leaks nothing.
#include <stdio.h>
#include <string.h>

#include "base/attributes.h"
#include "ges/analysis.h"
#include "ges/syntax.h"
#include "support/files.h"
#include "support/world.h"

typedef enum damage {
    ABSENT,   ///< A pointer is NULL.
    SHORT,    ///< A `struct_size` is too small.
    BAD_TEXT, ///< A text is not UTF-8.
    HUGE_NUMBER,
    NEGATIVE_NUMBER,
    DAMAGE_COUNT
} damage;

typedef enum place {
    IN_ENGINE,
    IN_EXTENSION,
    IN_HANDLER,
    IN_OBSERVER,
    AFTER_HOST,
    PLACE_COUNT
} place;

enum {
    MOST_ARGUMENTS = 7,
    NO_ARGUMENT = -1,
    EVERY_ARGUMENT = -2
};

static bool leave_orphan(void *user, const ges_timer_info *orphan, ges_message **successor) {
    (void)user, (void)orphan, (void)successor;
    return false;
}

static void ignore_timer(void *user, const ges_timer_info *timer) {
    (void)user;
    (void)timer;
}

/// A sound argument of every type. The value, message and signature lie in the host's pools.
typedef struct kit {
    world engine; ///< First, since the observer gets its address.
    ges_status (*subject)(struct kit *k);
    ges_status status;
    int position;
    damage damage;
    bool spoilt; ///< The damage applied to an argument.

    ges_heap *heap;
    ges_program *program;
    ges_instance *instance;
    ges_subscription *subscription;
    ges_signature *signature;
    ges_message *message;
    ges_value value;
    ges_random *random;
    ges_snapshot *snapshot;
    ges_call *call;
    ges_context *context;
    const ges_type *type;
    const ges_diagnostic *diagnostic;
    ges_buffer file;

    ges_allocator allocator;
    ges_catalog_definition catalog_definition;
    ges_compile_options compile_options;
    ges_external_codec codec;
    ges_fault fault;
    ges_handler handler;
    ges_host_config config;
    ges_random_config random_config;
    ges_read_options read_options;
    ges_source source;
    ges_type_definition type_definition;

    // Outputs.
    bool flag;
    int32_t int32;
    size_t size;
    uint64_t hash;
    int64_t integers[3];
    double reals[3];
    char bytes[1];
    ges_text text;
    ges_index_list list;
    ges_instruction instruction;
    ges_value borrowed;
    ges_buffer output;
    struct {
        ges_analysis *analysis;
        ges_catalog *catalog;
        ges_diagnostic *diagnostic;
        ges_heap *heap;
        ges_host *host;
        ges_instance *instance;
        ges_message *message;
        ges_program *program;
        ges_random *random;
        ges_signature *signature;
        ges_snapshot *snapshot;
        ges_subscription *subscription;
        ges_syntax_tree *syntax_tree;
        ges_type *type;
        ges_value value;
    } made;
} kit;

static bool spoils(kit *k, int position, damage kind) {
    bool applies = k->damage == kind && (k->position == position || k->position == EVERY_ARGUMENT);
    k->spoilt |= applies;
    return applies;
}

static void *sized(kit *k, int position, void *structure) {
    if (spoils(k, position, SHORT)) {
        *(uint32_t *)structure = sizeof(uint32_t);
    }
    return spoils(k, position, ABSENT) ? NULL : structure;
}

static const char *text_at(kit *k, int position, const char *text) {
    return spoils(k, position, ABSENT) ? NULL : spoils(k, position, BAD_TEXT) ? "\xFF(\xC3)" : text;
}

static int64_t number_at(kit *k, int position) {
    return spoils(k, position, HUGE_NUMBER) ? INT64_MAX - INT32_MAX - 1 : spoils(k, position, NEGATIVE_NUMBER) ? -1 : 1;
}

static ges_status ignore(void *user, ges_context *context, const ges_message *message) {
    (void)user;
    (void)context;
    (void)message;
    return GES_OK;
}

static ges_snapshot *give_up_snapshot(kit *k) {
    ges_snapshot *snapshot = k->snapshot;
    k->snapshot = NULL;
    return snapshot;
}

#define POINTER(position, pointer) (spoils(k, position, ABSENT) ? NULL : (pointer))
#define SIZED(position, structure) sized(k, position, structure)
#define BLANK(type) (&(type)GES_INIT(type))
#define TEXT(position, text) text_at(k, position, text)
#define VIEW(position) ((ges_text){TEXT(position, "a"), 1})
#define KEYS(position) POINTER(position, &VIEW(position))
#define LABELS(position) POINTER(position, &(const char *){TEXT(position, "value")})
#define NUMBER(position) number_at(k, position)

// The two expansions of the list: a function for each call, and a table of those.
#define STATUS(name, arguments)             \
    static ges_status call_##name(kit *k) { \
        (void)k;                            \
        return name arguments;              \
    }
#define OTHER(name, arguments)              \
    static ges_status call_##name(kit *k) { \
        (void)k;                            \
        (void)name arguments;               \
        return GES_OK;                      \
    }
#include "api_calls.def" // NOLINT(bugprone-suspicious-include)
#undef STATUS
#undef OTHER

static const struct api_call {
    const char *name;
    ges_status (*make)(kit *k);
    bool gives_status;
} CALLS[] = {
#define STATUS(name, arguments) {#name, call_##name, true},
#define OTHER(name, arguments) {#name, call_##name, false},
#include "api_calls.def" // NOLINT(bugprone-suspicious-include,readability-duplicate-include)
};

static void make_call(kit *k) {
    ges_status (*subject)(kit *) = k->subject;
    k->subject = NULL;
    k->status = subject != NULL ? subject(k) : k->status;
}

static ges_status call_in_extension(void *k, ges_call *call, const ges_value *arguments, size_t count) {
    (void)arguments;
    (void)count;
    ((kit *)k)->call = call;
    ((kit *)k)->context = ges_call_context(call);
    make_call(k);
    return GES_OK;
}

static bool find_extension(void *k, const ges_import *import, ges_extension *extension) {
    (void)import;
    extension->call = call_in_extension;
    extension->user = k;
    return true;
}

static ges_status call_in_handler(void *k, ges_context *context, const ges_message *message) {
    (void)message;
    ((kit *)k)->context = context;
    make_call(k);
    return GES_OK;
}

static void call_in_observer(void *k, const ges_message *message, bool accepted) {
    (void)accepted;
    if (strcmp(ges_message_name(message), "Nobody") == 0) {
        make_call(k);
    }
}

/// What every kit shares.
typedef struct common {
    ges_program *program;
    ges_diagnostic *diagnostic;
} common;

static void open_kit(kit *k, const common *shared) {
    *k = (kit){.program = shared->program, .diagnostic = shared->diagnostic, .int32 = 1};
    world_prepare(&k->engine);
    const ges_registry registry = {sizeof registry, k, .find_extension = find_extension};
    k->config = k->engine.config;
    k->engine.config.registry = &registry;
    k->engine.observer.message_emitted = call_in_observer;
    world_start(&k->engine, NULL);
    k->engine.config.registry = NULL;
    k->heap = ges_host_heap(k->engine.host);
    k->handler = (ges_handler){sizeof(ges_handler), .signature = "Native", .handle = call_in_handler, .user = k};
    assert_ok(ges_host_load(k->engine.host, k->program, 0, &k->instance, NULL));
    assert_ok(ges_host_subscribe(k->engine.host, &k->handler, &k->subscription));
    assert_ok(ges_value_parse(k->heap, "[a: ['b']]", 10, &k->value));
    assert_ok(ges_signature_parse(k->heap, "Go(value)", &k->signature));
    assert_ok(ges_message_create(k->heap, k->signature, &k->value, 1, &k->message));
    assert_ok(ges_host_snapshot(k->engine.host, &k->snapshot));

    k->allocator = k->engine.memory.allocator;
    k->random_config = (ges_random_config){sizeof(ges_random_config), .has_seed = true};
    assert_ok(ges_random_create(&k->random_config, &k->allocator, &k->random));
    k->type = ges_catalog_find_type(k->engine.catalog, "Unit");
    k->type_definition = *ges_type_describe(k->type);
    k->catalog_definition = *ges_catalog_describe(k->engine.catalog);
    k->compile_options = ges_default_compile_options();
    k->read_options = ges_default_read_options();
    k->codec = (ges_external_codec)GES_INIT(ges_external_codec);
    k->fault = (ges_fault){sizeof(ges_fault), .code = "a.b", .message = "a"};
    k->source = (ges_source){sizeof(ges_source), "a", {"", 0}};
    k->instruction.opcode = GES_OP_COUNT;
    k->file = k->output = (ges_buffer)GES_INIT(ges_buffer);
    assert_ok(ges_program_write(k->program, ges_buffer_write, &k->file));
}

static void close_kit(kit *k) {
    ges_analysis_release(k->made.analysis);
    ges_catalog_release(k->made.catalog);
    ges_diagnostic_release(k->made.diagnostic);
    ges_heap_release(k->made.heap);
    assert_ok(ges_host_destroy(k->made.host));
    ges_instance_release(k->made.instance);
    ges_message_release(k->made.message);
    ges_program_release(k->made.program);
    ges_random_release(k->made.random);
    ges_signature_release(k->made.signature);
    ges_subscription_release(k->made.subscription);
    ges_syntax_release(k->made.syntax_tree);
    ges_type_release(k->made.type);
    ges_value_release(k->made.value);
    ges_instance_release(k->instance);
    ges_subscription_release(k->subscription);
    ges_signature_release(k->signature);
    ges_message_release(k->message);
    ges_value_release(k->value);
    ges_random_release(k->random);
    ges_snapshot_release(k->snapshot);
    ges_snapshot_release(k->made.snapshot);
    ges_buffer_release(&k->file);
    ges_buffer_release(&k->output);
    world_close(&k->engine);
}

static void call_from(kit *k, place where) {
    static const char *const MESSAGES[] = {
        [IN_EXTENSION] = "Extension()", [IN_HANDLER] = "Native()", [IN_OBSERVER] = "Observer()"};
    if (where == AFTER_HOST) {
        assert_ok(ges_host_destroy(k->engine.host));
        k->engine.host = NULL;
        k->heap = NULL;
    }
    if (where == IN_ENGINE || where == AFTER_HOST) {
        make_call(k);
    } else {
        assert_true(world_send(&k->engine, MESSAGES[where]));
        (void)world_run(&k->engine);
    }
    assert_null(k->subject);
    if (where != AFTER_HOST) {
        assert_ok(ges_host_start(k->engine.host, NULL)); // The call may have been a reset.
        (void)world_run(&k->engine);
        k->engine.log.length = 0;
        assert_true(world_send(&k->engine, "Out(_)"));
        (void)world_run(&k->engine);
        assert_log(&k->engine, "1");
    }
}

/// Returns whether the damage applied to any argument.
static bool try_call(const common *shared, const struct api_call *call, place where, damage kind, int position) {
    kit k;
    open_kit(&k, shared);
    k.subject = call->make;
    k.damage = kind;
    k.position = position;
    call_from(&k, where);
    bool must_fail = k.spoilt && call->gives_status &&
                     (kind == SHORT || kind == BAD_TEXT || (kind == ABSENT && position == EVERY_ARGUMENT));
    if (must_fail && k.status == GES_OK) {
        fail_msg("%s accepts damage %d to argument %d in place %d.", call->name, kind, position, where);
    }
    close_kit(&k);
    return k.spoilt;
}

static void every_function_survives_every_misuse(void **state) {
    (void)state;
    common shared = {world_compile("on Extension { let a be :any.call() }\non Observer { emit Nobody }\n"
                                   "on Go(value) { emit Out(value) }"),
                     NULL};
    ges_program *none;
    assert_int_equal(ges_compile_string("a", "on", &none, &shared.diagnostic), GES_ERROR_COMPILE);
    for (const struct api_call *call = CALLS; call != CALLS + GES_COUNT_OF(CALLS); call++) {
        for (place where = 0; where < PLACE_COUNT; where++) {
            (void)try_call(&shared, call, where, ABSENT, NO_ARGUMENT);
        }
        for (damage kind = 0; kind < DAMAGE_COUNT; kind++) {
            bool applies = try_call(&shared, call, IN_EXTENSION, kind, EVERY_ARGUMENT);
            for (int position = 0; applies && position < MOST_ARGUMENTS; position++) {
                if (try_call(&shared, call, IN_ENGINE, kind, position)) {
                    (void)try_call(&shared, call, IN_EXTENSION, kind, position);
                }
            }
        }
    }
    ges_diagnostic_release(shared.diagnostic);
    ges_program_release(shared.program);
}

static void the_list_has_every_function(void **state) {
    (void)state;
    ges_buffer list = GES_INIT(ges_buffer);
    ges_buffer umbrella = GES_INIT(ges_buffer);
    ges_buffer headers = GES_INIT(ges_buffer);
    assert_true(read_whole_file(GES_SOURCE_DIR "/tests/unit/api_calls.def", &list));
    assert_true(read_whole_file(GES_SOURCE_DIR "/include/ges/ges.h", &umbrella));
    assert_true(read_whole_file(GES_SOURCE_DIR "/include/ges/compiler.h", &headers));
    assert_true(read_whole_file(GES_SOURCE_DIR "/include/ges/syntax.h", &headers));
    assert_true(read_whole_file(GES_SOURCE_DIR "/include/ges/analysis.h", &headers));
    for (const char *name = umbrella.data; (name = strstr(name, "#include \"ges/")) != NULL; name++) {
        char path[1024];
        name += strlen("#include \"");
        (void)snprintf(path, sizeof path, "%s/include/%.*s", GES_SOURCE_DIR, (int)strcspn(name, "\""), name);
        assert_true(read_whole_file(path, &headers));
    }
    size_t count = 0;
    for (const char *line = headers.data; (line = strstr(line + 1, "\nGES_API ")) != NULL; count++) {
        const char *end = strchr(line, '(');
        const char *start = end;
        while (start[-1] != ' ' && start[-1] != '*') {
            start--;
        }
        char name[100];
        (void)snprintf(name, sizeof name, "(%.*s,", (int)(end - start), start);
        if (strstr(list.data, name) == NULL) {
            fail_msg("api_calls.def lacks %s.", name + 1);
        }
    }
    assert_int_equal(count, GES_COUNT_OF(CALLS));
    ges_buffer_release(&list);
    ges_buffer_release(&umbrella);
    ges_buffer_release(&headers);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_function_survives_every_misuse),
                                       cmocka_unit_test(the_list_has_every_function)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
