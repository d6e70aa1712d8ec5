// Nothing depends on the thread's floating-point mode, and the engine's code always runs in the engine's.
#include "base/float_mode.h"
#include "ges/compiler.h"
#include "support/value_checks.h"

#if defined(GES_FLOAT_STANDARD) && (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__))

#ifdef __aarch64__
static const uint32_t MODES[] = {1U << 22, 2U << 22, 3U << 22, 1U << 24};
#else
// The bits that differ from the standard: three roundings, flush-to-zero, denormals-are-zero, and every trap.
static const uint32_t MODES[] = {0x2000, 0x4000, 0x6000, 0x8000, 0x40, 0x1F80};
#endif

static const char SCRIPT[] = "on initialization { emit after 1s Keep(1 / 3, 0.1 + 0.2) }\n"
                             "on Go(x) {\n"
                             "  let tiny be :Range(1, 1050)[:fold v be :game.same(x), i => v * 0.5]\n"
                             "  publish Seen(tiny, x / 10, exp(0 - 720 * x), x / 0, random from 0.1 to 7.3)\n"
                             "  emit Seen(:Thing(size: x / 3).size / 7)\n"
                             "  emit after 1s Keep(tiny, x / 3 * 3, :Thing(size: 1))\n"
                             "}\n";

typedef struct engine {
    uint32_t mode;
    uint32_t mischief; ///< What callbacks leave the thread in.
    unsigned calls;
    unsigned strays; ///< Times that the engine found another mode than its own.
    ges_type *type;
    ges_buffer transcript;
} engine;

static void set_mode(uint32_t mode) {
    uint32_t word = (ges_float_read() & GES_FLOAT_FLAGS) | (GES_FLOAT_STANDARD ^ mode);
    ges_float_write(word);
}

static void check_mode(engine *self) {
    uint32_t word = ges_float_read();
    self->strays += ((word & ~GES_FLOAT_FLAGS) ^ GES_FLOAT_STANDARD) != self->mode;
}

static void called(void *user) {
    engine *self = user;
    check_mode(self);
    self->calls++;
    set_mode(self->mischief);
}

static bool note(void *user, const void *bytes, size_t length) {
    check_mode(user);
    return ges_buffer_write(&((engine *)user)->transcript, bytes, length);
}

static void note_value(engine *self, ges_value value) {
    assert_ok(ges_value_write(value, note, self));
    assert_ok(ges_value_write_json(value, note, self, NULL));
    const uint64_t views[] = {ges_value_hash(value), ges_value_boolean(value), (uint64_t)ges_value_integer(value),
                              ges_binary64_bits(ges_value_number(value))};
    assert_true(note(self, views, sizeof views));
}

static ges_status handle(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    note_value(user, ges_message_value(message));
    called(user);
    return GES_OK;
}

static ges_status same(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    called(user);
    return ges_call_return(call, arguments[count - 1]);
}

static ges_status construct(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    called(user);
    return ges_call_return_external(call, ges_call_type(call),
                                    ges_binary64_bits(ges_value_number(arguments[count - 1])));
}

static ges_status get_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)field;
    called(user);
    return ges_call_return(call, ges_number(ges_binary64_from_bits(payload)));
}

static void release_payload(void *user, uint64_t payload) {
    (void)payload;
    check_mode(user);
}

static ges_status encode(void *user, ges_value value, ges_write_fn write, void *write_user) {
    called(user);
    uint64_t payload = ges_value_payload(value);
    return write(write_user, &payload, sizeof payload) ? GES_OK : GES_ERROR_WRITE;
}

static ges_status decode(void *user, ges_call *call, const char *type_name, const void *bytes, size_t size) {
    (void)type_name;
    called(user);
    uint64_t payload;
    memcpy(&payload, bytes, size);
    return ges_call_return_external(call, ((engine *)user)->type, payload);
}

static ges_status publish(void *user, const ges_message *message, bool *accepted) {
    called(user);
    *accepted = message != NULL;
    return GES_OK;
}

static void watch_emit(void *user, const ges_message *message, bool accepted) {
    (void)message;
    (void)accepted;
    called(user);
}

static void watch_dispatch(void *user, const ges_message *message, const char *signature_id) {
    (void)message;
    (void)signature_id;
    called(user);
}

static void watch_instruction(void *user, uint32_t address) {
    (void)address;
    called(user);
}

static int64_t tell_time(void *user) {
    check_mode(user);
    return 0;
}

static ges_catalog *make_catalog(engine *self) {
    static const ges_field size = {sizeof size, "size", "Number", GES_UNIT_NONE};
    static const ges_constructor constructor = {sizeof constructor, &size, 1, construct};
    ges_type_definition thing = {sizeof thing, "Thing",   &size,           1,   &constructor, 1,
                                 self,         get_field, release_payload, NULL};
    assert_ok(ges_type_create(&thing, NULL, &self->type));
    const ges_type *types[] = {self->type};
    ges_extension extension = {sizeof extension, "game.same(_)", same, self, NULL};
    ges_catalog_definition definition = {sizeof definition, types, 1, &extension, 1, false, NULL, 0};
    ges_catalog *catalog;
    assert_ok(ges_catalog_create(&definition, NULL, &catalog));
    return catalog;
}

static void play(engine *self, const ges_program *program, const ges_catalog *catalog, bool profiled) {
    ges_observer observer = {.struct_size = sizeof observer,
                             .user = self,
                             .message_emitted = watch_emit,
                             .dispatch_started = watch_dispatch};
    ges_sink sink = {sizeof sink, self, publish, NULL};
    ges_clock clock = {sizeof clock, self, tell_time, NULL};
    ges_profiler profiler = {.struct_size = sizeof profiler, .user = self, .instruction_starting = watch_instruction};
    ges_host_config config = {.struct_size = sizeof config,
                              .has_seed = true,
                              .catalog = catalog,
                              .observer = &observer,
                              .sink = &sink,
                              .clock = &clock,
                              .profiler = profiled ? &profiler : NULL};
    ges_external_codec codec = {sizeof codec, self, encode, decode};
    ges_host *host;
    ges_instance *instance;
    ges_signature *go;
    ges_value one = ges_integer(1);
    ges_run_result result = GES_INIT(ges_run_result);
    ges_buffer save = GES_INIT(ges_buffer);
    assert_ok(ges_host_create(&config, &host));
    assert_ok(ges_host_on(host, "Seen", handle, self));
    assert_ok(ges_host_on(host, "Keep", handle, self));
    assert_ok(ges_host_load(host, program, 0, &instance, NULL));
    assert_ok(ges_host_start(host, NULL));
    assert_ok(ges_instance_replace(instance, program, NULL));
    assert_ok(ges_signature_parse(NULL, "Go(x)", &go));
    assert_ok(ges_host_call(host, go, &one, 1, &result));
    assert_int_equal(result.state, GES_RUN_WAITING);
    assert_ok(ges_host_save(host, &codec, ges_buffer_write, &save, NULL));
    assert_ok(ges_host_restore(host, save.data, save.length, &codec, NULL));
    assert_ok(ges_host_save(host, &codec, note, self, NULL));
    ges_buffer_release(&save);
    ges_signature_release(go);
    ges_instance_release(instance);
    assert_ok(ges_host_destroy(host));
}

static void use_values(engine *self) {
    static const double REALS[] = {0x1p-1070, -0x1p-1070, -0.0, 0.1, -3, 0x1p62, -0x1p63, 0x1p63, 0x1.0000000000001p51};
    static const char JSON[] = "{\"version\":1,\"value\":{\"type\":\"Percentage\",\"value\":\"3e-320\"}}";
    ges_value made[5];
    ges_random *random;
    assert_ok(ges_random_create(&(ges_random_config){.struct_size = sizeof(ges_random_config), .has_seed = true}, NULL,
                                &random));
    for (size_t index = 0; index < GES_COUNT_OF(REALS); index++) {
        ges_value number = ges_number(REALS[index]);
        int32_t order;
        note_value(self, number);
        note_value(self, ges_percentage(REALS[index]));
        note_value(self, ges_number(ges_random_number(random, REALS[index], 7.3)));
        assert_true(ges_value_compare(number, ges_integer(0), &order) && note(self, &order, sizeof order));
        assert_ok(ges_make_vector(NULL, REALS[index], 0, 0, GES_UNIT_NONE, &made[0]));
        assert_ok(ges_make_float_range(NULL, REALS[index], 0.7, 0.1, &made[1]));
        assert_ok(ges_value_parse(NULL, "[0.3, 1.1%]", 11, &made[2]));
        assert_ok(ges_value_read_json(NULL, JSON, sizeof JSON - 1, &made[3], NULL));
        assert_ok(ges_value_operate(NULL, (ges_instruction){.opcode = GES_OP_DIVIDE},
                                    (ges_value[]){number, ges_integer(7)}, 2, &made[4]));
        for (size_t item = 0; item < GES_COUNT_OF(made); item++) {
            note_value(self, made[item]);
            ges_value_release(made[item]);
        }
    }
    note_value(self, ges_integer(INT64_MAX - 1));
    ges_random_release(random);
}

static ges_buffer transcript_in(uint32_t mode, uint32_t mischief) {
    engine self = {.mode = mode, .mischief = mischief, .transcript = GES_INIT(ges_buffer)};
    ges_catalog *catalog = make_catalog(&self);
    ges_compile_options options = ges_default_compile_options();
    options.catalog = catalog;
    ges_program *program;
    set_mode(mode);
    assert_ok(
        ges_compile(&(ges_source){sizeof(ges_source), "a.ges", ges_text_from(SCRIPT)}, 1, &options, &program, NULL));
    assert_ok(ges_program_write(program, note, &self));
    assert_ok(ges_program_dump(program, 0, note, &self));
    play(&self, program, catalog, false);
    play(&self, program, catalog, true);
    use_values(&self);
    set_mode(0);
    assert_true(self.calls > 1000);
    assert_int_equal(self.strays, 0);
    ges_program_release(program);
    ges_catalog_release(catalog);
    ges_type_release(self.type);
    return self.transcript;
}

static void assert_as_usual(const ges_buffer *usual, uint32_t mode, uint32_t mischief) {
    ges_buffer other = transcript_in(mode, mischief);
    assert_int_equal(other.length, usual->length);
    assert_memory_equal(other.data, usual->data, usual->length);
    ges_buffer_release(&other);
}

static void every_mode_gives_the_same(void **state) {
    (void)state;
    ges_buffer usual = transcript_in(0, 0);
    for (size_t index = 0; index < GES_COUNT_OF(MODES); index++) {
        assert_as_usual(&usual, MODES[index], MODES[index]);
        assert_as_usual(&usual, 0, MODES[index]);
        assert_as_usual(&usual, MODES[index], 0);
    }
    ges_buffer_release(&usual);
}

#else

static void every_mode_gives_the_same(void **state) {
    (void)state;
    skip();
}

#endif

static void the_engines_numbers_are_those_of_scripts(void **state) {
    (void)state;
    static const uint64_t FRACTIONS[] = {0, 1, 2, UINT64_C(1) << 20, UINT64_C(1) << 51, GES_BINARY64_FRACTION_MASK};
    for (uint64_t top = 0; top < 4096; top++) {
        for (size_t index = 0; index < GES_COUNT_OF(FRACTIONS); index++) {
            double real = ges_binary64_from_bits(top << GES_BINARY64_FRACTION_BITS | FRACTIONS[index]);
            const ges_value ours[] = {ges_of_number(real, GES_UNIT_NONE), ges_of_percentage(real)};
            const ges_value theirs[] = {ges_number(real), ges_percentage(real)};
            assert_memory_equal(ours, theirs, sizeof ours);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_mode_gives_the_same),
                                       cmocka_unit_test(the_engines_numbers_are_those_of_scripts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
