// Inputs for the fuzzers to start from.
#include <string.h>

#include "fuzz.h"
#include "support/script_generator.h"

enum {
    GENERATED_SCRIPTS = 12,
    GROWN_PROGRAMS = 24
};

static const char GEOMETRY[] =
    "function ask(_ a, _ b, _ c) be [:geometry.contains(a, c), :geometry.intersects(a, b), :geometry.bounds(a),\n"
    "  :geometry.union(a, b), :geometry.inset(a, by: c.x), :geometry.size(a), :geometry.center(a),\n"
    "  :geometry.centroid(a), :geometry.nearest(a, c), :geometry.area(a), :geometry.distance(a, c), a = b]\n"
    "on Go(_ a, _ b, _ c) { let all be [:Box(lower: a, upper: b), :Box(center: a, size: c), :Poly(points: a),\n"
    "  :Poly(points: [a, b, c]), :Disc(center: a, radius: b), :Disc(radius: c), a]\n"
    "  for f in all { emit Out(f, ask(f, all[4], c), ask(all[1], f, b)) } }\n"
    "on Start() { emit Go(:Point(0, 0), :Point(4, 0.5), :Point(1, 3))\n"
    "  emit Go(:Point(0m, 1m), 2m, :Point(1m, 3m)) }";

static ges_program *compile(ges_text script, uint32_t debug_info) {
    const ges_source source = {sizeof source, "seed.ges", script};
    ges_compile_options options = ges_default_compile_options();
    options.catalog = engine_catalog();
    options.debug_info = debug_info;
    ges_program *program;
    (void)ges_compile(&source, 1, &options, &program, NULL);
    return program;
}

static void give(ges_buffer *seed, const char *target, take_seed_fn take, void *user) {
    take(user, target, seed->data, seed->length);
    ges_buffer_release(seed);
}

void write_blank_program(ges_buffer *file) {
    ges_program *program =
        engine_program("record :Unit as { hp: :Number }\n"
                       "function leaf(_ a, _ b) be a + b\n"
                       "function middle(_ a) be leaf(a, :test.echo(a)) - a\n"
                       "on Go(_ a, _ b, _ c) { let d be middle(b)\nlet f be leaf(a, c)\nemit Out(a, b, c, d, f) }\n"
                       "on Show(_ a, _ b) { let c be b as :Unit\nemit Out(a)\nemit Out(c) }");
    assert_ok(ges_program_write(program, ges_buffer_write, file));
    ges_program_release(program);
}

static void make_value_seeds(ges_value value, take_seed_fn take, void *user) {
    ges_buffer seed = GES_INIT(ges_buffer);
    assert_ok(ges_value_write(value, ges_buffer_write, &seed));
    give(&seed, "parse", take, user);
    (void)ges_value_write_json(value, ges_buffer_write, &seed, NULL);
    give(&seed, "json", take, user);
    if (ges_value_message(value) != NULL) {
        (void)ges_message_write_json(ges_value_message(value), ges_buffer_write, &seed, NULL);
        give(&seed, "json", take, user);
    }
}

typedef struct taker {
    take_seed_fn take;
    void *user;
} taker;

static void take_message(void *user, const ges_message *message, bool accepted) {
    (void)accepted;
    const taker *self = user;
    make_value_seeds(ges_message_value(message), self->take, self->user);
    make_value_seeds(ges_message_argument(message, 0), self->take, self->user);
}

/// The messages that a script emits for `Start()` are seeds too.
static void make_output_seeds(const ges_program *program, take_seed_fn take, void *user) {
    taker self = {take, user};
    const ges_observer observer = {sizeof observer, &self, .message_emitted = take_message};
    ges_limits limits;
    ges_host_config config = engine_config(&limits);
    limits.max_processed_events_per_run = 1;
    config.observer = &observer;
    ges_host *host;
    ges_signature *start;
    assert_ok(ges_host_create(&config, &host));
    assert_ok(ges_signature_parse(NULL, "Start()", &start));
    if (ges_host_load(host, program, 0, NULL, NULL) == GES_OK && ges_host_start(host, NULL) == GES_OK) {
        assert_ok(ges_host_send(host, start, NULL, 0, NULL));
        assert_ok(ges_host_execute_frame(host, 300, NULL));
    }
    ges_signature_release(start);
    assert_ok(ges_host_destroy(host));
}

void make_seeds_from(ges_text script, take_seed_fn take, void *user) {
    take(user, "compiler", script.data, script.length);
    take(user, "format", script.data, script.length);
    ges_program *program = compile(script, script.length < 300 ? GES_DEBUG_ALL : GES_DEBUG_NONE);
    if (program != NULL) {
        ges_buffer file = GES_INIT(ges_buffer);
        assert_ok(ges_program_write(program, ges_buffer_write, &file));
        give(&file, "reader", take, user);
        make_output_seeds(program, take, user);
        ges_program_release(program);
    }
}

void make_seeds(take_seed_fn take, void *user) {
    static const char *const LITERALS[] = {":Unit(hp: 4, id: :Unit(hp: 2))",
                                           ":Squad(:Unit(hp: 1), rest: [1, 2])",
                                           "[:Bytes[0xa0, 7], :Bytes('a0 B7'), -0x1_f]",
                                           ":Text(utf8: :Bytes(utf8: #tag))",
                                           ":List(:Range(1, 9))",

                                           "[a: [1, 2.5e3m], 'b c': \"d\"\"\"]",
                                           ":Message(Done(value: 1) with #a)"};
    ges_buffer seed = GES_INIT(ges_buffer);
    for (uint64_t index = 0; index < GENERATED_SCRIPTS; index++) {
        generate_script(index, &seed);
        make_seeds_from((ges_text){seed.data, seed.length}, take, user);
        ges_buffer_release(&seed);
    }
    make_seeds_from(ges_text_from(GEOMETRY), take, user);
    for (uint64_t index = 0; index < GROWN_PROGRAMS; index++) {
        uint8_t file[4096];
        write_blank_program(&seed);
        size_t size = seed.length;
        memcpy(file, seed.data, size);
        for (uint64_t edits = 0; edits < index * 2; edits++) {
            size = mutate_program(file, size, sizeof file, index << 32 | edits, NULL);
        }
        take(user, "reader", file, size);
        ges_buffer_release(&seed);
    }
    size_t count;
    const ges_value *values = engine_values(&count);
    for (size_t index = 0; index < count; index++) {
        make_value_seeds(values[index], take, user);
    }
    for (size_t index = 0; index < GES_COUNT_OF(LITERALS); index++) {
        take(user, "parse", LITERALS[index], strlen(LITERALS[index]));
    }
    assert_ok(ges_catalog_write(engine_catalog(), ges_buffer_write, &seed));
    assert_true(ges_buffer_write(&seed, "extension nav.turn(from, _)\n", 28));
    give(&seed, "parse", take, user);
    static const char typed_catalog[] = "ges-catalog 2\ntype A\nfield b: List of Point same\nconstructor(b)\n"
                                        "extension c.d(e: Number meter, _): List of A\n"
                                        "event F(g: A, _) with #h, #i\ncommand J(k: Text)\n";
    take(user, "parse", typed_catalog, sizeof typed_catalog - 1);
    make_document_seeds(take, user);
    make_save_seeds(take, user);
    make_protocol_seeds(take, user);
}
