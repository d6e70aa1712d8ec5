// Valid `.gesb` files that no compiler writes, and programs as deep as the format allows: read, loaded and run on a
// small stack. Each would take minutes, or gigabytes, if one long name or list were paid for once per use.
#include <stdlib.h>

#include "support/compiling.h"
#include "support/sample_program.h"
#include "support/small_stack.h"
#include "support/world.h"

enum {
    MOST = UINT16_MAX,
    LONG_NAME = 1 << 20
};

/// The sample without its imports, with tables of the largest size.
typedef struct crafted {
    sample small;
    ges_image *image;
    ges_binding bindings[MOST];
    ges_instruction code[MOST];
    uint16_t items[MOST];
    char name[LONG_NAME + 2];
    world engine;
} crafted;

static int start(void **state) {
    crafted *self = *state = calloc(1, sizeof *self);
    if (self == NULL) {
        return -1;
    }
    sample_start(&self->small, NULL, 0);
    ges_image *image = self->image = &self->small.image;
    image->bindings = memcpy(self->bindings, image->bindings, sizeof self->small.bindings);
    image->code = memcpy(self->code, image->code, sizeof self->small.code);
    image->binding_count = B_EXTENSION;
    image->instruction_count = AT_BODY;
    memset(self->name, 'a', sizeof self->name);
    self->name[0] = 'A';
    world_prepare(&self->engine);
    return 0;
}

static int finish(void **state) {
    world_close(&((crafted *)*state)->engine);
    free(*state);
    return 0;
}

static void add(crafted *self, size_t count, const ges_instruction *code, size_t length) {
    for (size_t index = 0; index < count * length; index++) {
        self->code[self->image->instruction_count++] = code[index % length];
    }
}

/// Makes L_FAR a list that has one item many times.
static void set_long_list(crafted *self, uint16_t item, size_t count) {
    for (size_t index = 0; index < count; index++) {
        self->items[index] = item;
    }
    self->small.lists[L_FAR] = (ges_index_list){self->items, count};
}

static void declare(crafted *self, uint16_t registers, uint16_t call_depth) {
    self->image->required_registers = self->bindings[B_START].required_registers = registers;
    self->image->required_call_depth = self->bindings[B_START].required_call_depth = call_depth;
    self->engine.limits.max_register_values = registers;
    self->engine.limits.max_call_depth = call_depth;
}

static ges_program *finish_program(crafted *self) {
    add(self, 1, CODE(OP(RETURN_VOID, 0, 0, 0)));
    return accepted(self->image);
}

/// Logs why the load fails, or else runs `Start(value)`. Then the host must serve an ordinary message.
static void *load_and_run(void *argument) {
    crafted *self = argument;
    world *engine = &self->engine;
    ges_program *program = finish_program(self);
    ges_diagnostic *error;
    world_start(engine, "on Ping { emit Out('pong') }");
    if (ges_host_load(engine->host, program, 0, NULL, &error) == GES_OK) {
        assert_true(world_send(engine, "Start(value)"));
        (void)world_run(engine);
    } else {
        world_note(engine, error->code);
        ges_diagnostic_release(error);
    }
    ges_program_release(program);
    assert_true(world_send(engine, "Ping()"));
    assert_int_equal(world_run(engine), GES_RUN_COMPLETED);
    return NULL;
}

static void assert_outcome(crafted *self, const char *log) {
    (void)run_on_small_stack(load_and_run, self);
    assert_log(&self->engine, log);
    assert_true(self->engine.memory.peak_bytes < (size_t)100 << 20);
}

static void one_long_type_name_in_every_instruction(void **state) {
    crafted *self = *state;
    self->small.strings[S_ITEM] = (ges_text){self->name, LONG_NAME};
    add(self, 60000, CODE(OP(CAST_CUSTOM, 1, 0, S_ITEM)));
    assert_outcome(self, GES_CODE_LINK_INVALID_PROGRAM " pong");
}

static void one_long_key_throughout_a_map(void **state) {
    crafted *self = *state;
    self->small.strings[S_PROSE] = (ges_text){self->name, LONG_NAME};
    set_long_list(self, S_PROSE, 60000);
    declare(self, 60004, 0);
    add(self, 60000, CODE(OP(STAGE_TRUE, 0, 0, 0)));
    add(self, 1, CODE(OP(CREATE_MAP, 1, L_FAR, 0)));
    assert_outcome(self, GES_CODE_LINK_INVALID_PROGRAM " pong");
}

static void add_handlers(crafted *self) {
    for (ges_image *image = self->image; image->binding_count < MOST; image->binding_count++) {
        self->bindings[image->binding_count] = self->bindings[B_START];
        self->bindings[image->binding_count].id = (uint16_t)image->binding_count;
    }
}

static void one_long_filter_on_every_handler(void **state) {
    crafted *self = *state;
    set_long_list(self, S_READY, MOST);
    self->bindings[B_START].excluded_tags = L_FAR;
    add_handlers(self);
    assert_outcome(self, GES_CODE_LINK_INVALID_PROGRAM " pong");
}

static void every_binding_is_the_same_handler(void **state) {
    crafted *self = *state;
    add_handlers(self);
    assert_outcome(self, "pong");
}

static void one_long_list_of_arguments_in_every_instruction(void **state) {
    crafted *self = *state;
    self->engine.limits.max_handler_work = 1000000;
    set_long_list(self, 0, MOST);
    add(self, 60000, CODE(OP(BIND_HANDLER, 1, 0, L_FAR)));
    assert_outcome(self, "^MaxHandlerWork pong");
}

static void a_cast_pays_for_a_records_long_labels(void **state) {
    crafted *self = *state;
    self->engine.limits.max_handler_work = 1000000;
    self->small.strings[S_RANGE] = (ges_text){self->name + 1, LONG_NAME};
    set_long_list(self, S_RANGE, 1);
    self->bindings[B_ITEM].arguments = L_FAR;
    add(self, 1,
        CODE(OP(STAGE_TRUE, 0, 0, 0), OP(CREATE_MAP, 1, L_FAR, 0), OP(CAST_CUSTOM, 2, 1, S_ITEM),
             OP(JUMP, 0, 0, AT_BODY + 2)));
    assert_outcome(self, "^MaxHandlerWork pong");
}

static void every_instruction_clears_a_wide_frame(void **state) {
    crafted *self = *state;
    declare(self, 1004, 0);
    add(self, 15000,
        CODE(OP(REGISTER_LOCALS, 0, 1000, 0), OP(MOVE, 1, 900, 0), OP(REGISTER_LOCALS, 0, -1000, 0),
             OP(JUMP_IF_FALSE, 0, 0, AT_BODY)));
    assert_outcome(self, "pong");
}

/// Each loop reaches back into the one before, so what is known of a register moves one loop in each pass.
static void loops_overlap_from_end_to_end(void **state) {
    crafted *self = *state;
    for (uint16_t address = AT_BODY; address < 60000; address += 2) {
        add(self, 1,
            CODE(OP(MOVE, 1, address == AT_BODY ? 2 : 0, 0),
                 OP(JUMP_IF_NOTHING, 0, 1, address == AT_BODY ? address + 2 : address - 2)));
    }
    assert_outcome(self, "pong");
}

static void the_longest_chain_of_calls_runs(void **state) {
    crafted *self = *state;
    declare(self, MOST, MOST);
    while (self->image->instruction_count + 5 <= MOST) {
        uint16_t next = (uint16_t)(self->image->instruction_count + 2);
        add(self, 1, CODE(OP(CALL, 0, 0, next), OP(RETURN_VOID, 0, 0, 0), OP(REGISTER_LOCALS, 0, 1, 0)));
    }
    add(self, 1, CODE(OP(PUBLISH_MESSAGE, 0, 0, L_R0)));
    assert_outcome(self, ">Done pong");
}

static bool take_all(void *total, const void *bytes, size_t length) {
    (void)bytes;
    *(uint64_t *)total += length;
    return true;
}

static void a_dump_has_an_end(void **state) {
    crafted *self = *state;
    self->small.strings[S_DONE] = (ges_text){self->name, LONG_NAME};
    add(self, 60000, CODE(OP(EMIT_MESSAGE, 0, 0, L_R0)));
    ges_program *program = finish_program(self);
    uint64_t total = 0;
    assert_int_equal(ges_program_dump(program, 0, take_all, &total), GES_ERROR_LIMIT);
    assert_in_range(total, GES_MAX_DUMP_BYTES / 2, GES_MAX_DUMP_BYTES);
    ges_program_release(program);
}

typedef struct script_run {
    world *engine;
    const char *source;
} script_run;

static void *compile_and_run(void *argument) {
    const script_run *run = argument;
    world_start(run->engine, run->source);
    assert_true(world_send(run->engine, "Start(value)"));
    (void)world_run(run->engine);
    return NULL;
}

static void assert_script_gives(crafted *self, ges_buffer *source, const char *log) {
    (void)run_on_small_stack(compile_and_run, &(script_run){&self->engine, source->data});
    assert_log(&self->engine, log);
    ges_buffer_release(source);
}

static void the_deepest_nesting_compiles_and_runs(void **state) {
    ges_buffer source = GES_INIT(ges_buffer);
    compiling_repeat(&source, "on Start(value) { let x be [value]\n", 1);
    compiling_repeat(&source, "for i@ in x {", 32);
    compiling_repeat(&source, "let y be ", 1);
    compiling_repeat(&source, "x[:sum v@ => ", 31);
    compiling_repeat(&source, "value", 1);
    compiling_repeat(&source, "]", 31);
    compiling_repeat(&source, "\nemit Out(y)", 1);
    compiling_repeat(&source, "}", 33);
    assert_script_gives(*state, &source, "1");
}

/// A literal at its depth limit, whose innermost constructor parses again until the calls are too deep.
static void parse_recurses_off_the_c_stack(void **state) {
    crafted *self = *state;
    self->engine.limits.max_call_depth = 300;
    self->engine.limits.max_register_values = MOST;
    ges_buffer source = GES_INIT(ges_buffer);
    compiling_repeat(&source, "function literal() be '", 1);
    compiling_repeat(&source, "[", 63);
    compiling_repeat(&source, ":Deep(n: 1)", 1);
    compiling_repeat(&source, "]", 63);
    compiling_repeat(&source, "'\nrecord :Deep as { n: :Number, more: :List computed by parse literal() }\n", 1);
    compiling_repeat(&source, "on Start(value) { emit Out(parse literal()) }", 1);
    assert_script_gives(self, &source, "!" GES_CODE_RUNTIME_CALL_STACK_OVERFLOW);
}

#define CRAFTED_TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void) {
    const struct CMUnitTest tests[] = {CRAFTED_TEST(one_long_type_name_in_every_instruction),
                                       CRAFTED_TEST(one_long_key_throughout_a_map),
                                       CRAFTED_TEST(one_long_filter_on_every_handler),
                                       CRAFTED_TEST(every_binding_is_the_same_handler),
                                       CRAFTED_TEST(one_long_list_of_arguments_in_every_instruction),
                                       CRAFTED_TEST(a_cast_pays_for_a_records_long_labels),
                                       CRAFTED_TEST(every_instruction_clears_a_wide_frame),
                                       CRAFTED_TEST(loops_overlap_from_end_to_end),
                                       CRAFTED_TEST(the_longest_chain_of_calls_runs),
                                       CRAFTED_TEST(a_dump_has_an_end),
                                       CRAFTED_TEST(the_deepest_nesting_compiles_and_runs),
                                       CRAFTED_TEST(parse_recurses_off_the_c_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
