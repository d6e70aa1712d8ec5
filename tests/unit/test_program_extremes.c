// Files at the format's limits, read on a small stack. Each would take minutes if some step were quadratic.
#include <stdlib.h>

#include "support/sample_program.h"
#include "support/small_stack.h"

enum {
    MOST = UINT16_MAX,
    LONG_NAME = 1 << 21
};

/// Tables that are too large for the sample, and start out as its own.
typedef struct large {
    sample small;
    ges_text strings[MOST];
    ges_binding bindings[MOST];
    ges_instruction code[MOST];
    ges_debug_symbol symbols[MOST];
    uint16_t items[MOST];
    char name[LONG_NAME + 1];
    ges_image *image;
} large;

typedef struct reading {
    ges_buffer file;
    bool dumps;
    ges_status status;
    ges_format_error error;
    ges_buffer listing;
} reading;

static int start(void **state) {
    large *program = calloc(1, sizeof *program);
    if (program == NULL) {
        return -1;
    }
    sample_start(&program->small, NULL, 0);
    ges_image *image = program->image = &program->small.image;
    image->strings = memcpy(program->strings, image->strings, sizeof program->small.strings);
    image->bindings = memcpy(program->bindings, image->bindings, sizeof program->small.bindings);
    image->code = memcpy(program->code, image->code, sizeof program->small.code);
    image->symbols = program->symbols;
    image->required_registers = program->bindings[B_START].required_registers = MOST;
    image->required_call_depth = program->bindings[B_START].required_call_depth = MOST;
    image->instruction_count = AT_BODY;
    memset(program->name, 'a', sizeof program->name);
    *state = program;
    return 0;
}

static int finish(void **state) {
    free(*state);
    return 0;
}

static void add(large *program, size_t count, const ges_instruction *code, size_t length) {
    for (size_t index = 0; index < count * length; index++) {
        program->code[program->image->instruction_count++] = code[index % length];
    }
}

static void *read_file(void *argument) {
    reading *job = argument;
    ges_program *program = NULL;
    ges_diagnostic *error = NULL;
    job->status = ges_program_read(job->file.data, job->file.length, NULL, &program, &error);
    job->error = error != NULL ? error->format_error : GES_FORMAT_OK;
    if (job->status == GES_OK && job->dumps) {
        job->status = ges_program_dump(program, 0, ges_buffer_write, &job->listing);
    }
    ges_diagnostic_release(error);
    ges_program_release(program);
    return NULL;
}

/// Reads the program and, if `listed` is given, finds that in its dump.
static void assert_reads(const large *program, ges_format_error error, const char *listed) {
    reading job = {.file = encoded(program->image), .dumps = listed != NULL, .listing = GES_INIT(ges_buffer)};
    (void)run_on_small_stack(read_file, &job);
    assert_int_equal(job.error, error);
    assert_int_equal(job.status, error == GES_FORMAT_OK ? GES_OK : GES_ERROR_FORMAT);
    if (listed != NULL) {
        assert_mentions(job.listing.data, listed);
    }
    ges_buffer_release(&job.listing);
    ges_buffer_release(&job.file);
}

static void the_longest_chain_of_calls(void **state) {
    large *program = *state;
    while (program->image->instruction_count + 4 <= MOST) {
        uint16_t next = (uint16_t)(program->image->instruction_count + 2);
        add(program, 1, CODE(OP(CALL, 0, 0, next), OP(RETURN_VOID, 0, 0, 0), OP(REGISTER_LOCALS, 0, 1, 0)));
    }
    add(program, 1, CODE(OP(RETURN_VOID, 0, 0, 0)));
    assert_reads(program, GES_FORMAT_OK, "Call r0, Start_65532\n");
    program->code[65530].y = AT_BODY + 2;
    program->code[65532].opcode = GES_OP_RETURN_VOID;
    assert_reads(program, GES_FORMAT_CYCLIC_CALL_GRAPH, NULL);
}

static void one_long_list_and_name_shared_by_every_instruction(void **state) {
    large *program = *state;
    for (size_t index = 0; index < 30000; index++) {
        program->items[index] = (uint16_t)(index + 4);
    }
    program->small.lists[L_FAR] = (ges_index_list){program->items, 30000};
    program->name[0] = 'A';
    program->strings[S_ITEM] = program->strings[S_UNIT] = (ges_text){program->name, LONG_NAME};
    program->code[AT_START].x = 30003;
    add(program, 16000,
        CODE(OP(ITERATOR_CREATE, 1, 0, 0), WIDE_OP(ITERATOR_NEXT, GES_FLAG_COMPONENTS, L_FAR, 1, AT_BODY, 0),
             OP(BIND_HANDLER, 2, 0, L_FAR), OP(CAST_CUSTOM, 2, 0, S_UNIT)));
    add(program, 1, CODE(OP(RETURN_VOID, 0, 0, 0)));
    assert_reads(program, GES_FORMAT_OK, NULL);
}

static void long_signatures_and_names_shared_by_every_binding_and_symbol(void **state) {
    large *program = *state;
    ges_image *image = program->image;
    for (size_t index = 0; index < MOST; index++) {
        program->items[index] = S_BLANK;
    }
    program->small.lists[L_FAR] = (ges_index_list){program->items, MOST};
    program->name[LONG_NAME] = 'b';
    program->strings[S_TWICE] = (ges_text){program->name, LONG_NAME};
    image->has_debug_symbols = true;
    for (; image->binding_count < MOST; image->binding_count++) {
        ges_binding *binding = &program->bindings[image->binding_count];
        *binding = program->bindings[B_TWICE];
        binding->id = (uint16_t)image->binding_count;
        binding->arguments = L_FAR;
        program->symbols[image->symbol_count++] =
            (ges_debug_symbol){.kind = GES_DEBUG_LOCAL, .name = {program->name + binding->id % 2, LONG_NAME}};
    }
    add(program, 1, CODE(OP(RETURN_VOID, 0, 0, 0)));
    assert_reads(program, GES_FORMAT_INVALID_PROGRAM, NULL);
}

static void many_builders_are_checked_or_refused_in_bounded_time(void **state) {
    large *program = *state;
    program->code[AT_START].x = 30000;
    for (uint16_t index = 1; index <= 30000; index++) {
        add(program, 1, CODE(OP(LIST_BUILDER_CREATE, index, 0, 0), OP(LIST_BUILDER_FINISH, index, index, 0)));
    }
    add(program, 1, CODE(OP(RETURN_VOID, 0, 0, 0)));
    assert_reads(program, GES_FORMAT_OK, NULL);
    for (size_t index = 0; index < 30000; index++) {
        program->code[AT_BODY + 2 * index + 1].destination = 0;
    }
    assert_reads(program, GES_FORMAT_OK, NULL);
    // Once the registers are also read as values, each builder has to be followed to the end.
    for (uint16_t index = 0; index < 30000; index++) {
        program->items[index] = index;
    }
    program->small.lists[L_FAR] = (ges_index_list){program->items, 30000};
    program->code[AT_BODY] = (ges_instruction)OP(BIND_HANDLER, 0, 0, L_FAR);
    assert_reads(program, GES_FORMAT_READER_LIMIT_EXCEEDED, NULL);
}

static void a_dump_of_equal_strings_and_overlapping_symbols(void **state) {
    large *program = *state;
    ges_image *image = program->image;
    add(program, MOST - AT_BODY - 1, CODE(OP(LOAD_TRUE, 1, 0, 0)));
    add(program, 1, CODE(OP(RETURN_VOID, 0, 0, 0)));
    image->has_debug_symbols = true;
    while (image->string_count < MOST) {
        uint32_t length = (uint32_t)(MOST - image->string_count);
        program->strings[image->string_count++] = GES_LITERAL("x");
        program->symbols[image->symbol_count++] =
            (ges_debug_symbol){0, GES_DEBUG_LOCAL, GES_LITERAL("x"), 1, AT_BODY, length};
    }
    assert_reads(program, GES_FORMAT_OK, "\nT_x_65522:");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_longest_chain_of_calls, start, finish),
        cmocka_unit_test_setup_teardown(one_long_list_and_name_shared_by_every_instruction, start, finish),
        cmocka_unit_test_setup_teardown(long_signatures_and_names_shared_by_every_binding_and_symbol, start, finish),
        cmocka_unit_test_setup_teardown(many_builders_are_checked_or_refused_in_bounded_time, start, finish),
        cmocka_unit_test_setup_teardown(a_dump_of_equal_strings_and_overlapping_symbols, start, finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
