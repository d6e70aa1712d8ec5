// What the validator refuses, what it lets through, and what it proves.
#include "support/sample_program.h"

static void check_body(ges_format_error error, size_t index, const ges_instruction *body, size_t count) {
    sample program;
    sample_start(&program, body, count);
    if (error == GES_FORMAT_OK) {
        ges_program_release(accepted(&program.image));
    } else {
        assert_refused(&program.image, error, GES_SECTION_CODE, (int64_t)(AT_BODY + index));
    }
}

#define ACCEPTS(...) check_body(GES_FORMAT_OK, 0, CODE(__VA_ARGS__))
/// The handler's body is refused at the instruction with this index.
#define REFUSES(error, index, ...) check_body(GES_FORMAT_##error, index, CODE(__VA_ARGS__))

/// The full sample, as `p`, is refused after a change.
#define REFUSES_AFTER(change, error, section, entry)                                  \
    do {                                                                              \
        sample p;                                                                     \
        sample_start_full(&p);                                                        \
        change;                                                                       \
        assert_refused(&p.image, GES_FORMAT_##error, GES_SECTION_##section, (entry)); \
    } while (0)

static ges_binding *copy_binding(sample *program, size_t index, uint16_t id) {
    ges_binding *copy = &program->bindings[program->image.binding_count++];
    *copy = program->bindings[index];
    copy->id = id;
    return copy;
}

static void checks_flags_and_reserved_words(void **state) {
    (void)state;
    REFUSES(INVALID_OPCODE, 0, {0x46, 0, 0, 0, 0, 0});
    REFUSES(INVALID_OPCODE, 0, {0xF8, 0, 0, 0, 0, 0});
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(NOT, GES_FLAG_NUMERIC, 1, 0, 0, 0));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(LOAD_INTEGER, 31, 1, 0, 0, 0));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(LOAD_PERCENTAGE, GES_UNIT_METER, 1, 0, 0, 0));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(CLAMP, GES_FLAG_NUMERIC, 1, 0, 0, 0x10000));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(ITERATOR_CREATE, 0xE0, 1, 0, 0, 0));
    REFUSES(INVALID_OPERAND, 0, OP(ITERATOR_CREATE, 1, 0, 1));
    REFUSES(INVALID_OPERAND, 0, OP(PARSE_LITERAL, 1, 0, 1));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(EMIT_INSTANT, GES_FLAG_INDIRECT, 1, 0, L_R0, 0));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(SPLIT_TEXT, 0, 1, 0, 0, 2));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(SPLIT_TEXT, 0, 1, 0, 1, 1));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(ADD, 0, 1, 0, 0, 1));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(MOVE, 0, 1, 0, 0, UINT64_C(1) << 48));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(ADD, GES_FLAG_PREDICATE, 1, 0, 0, 0));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(CARTESIAN, GES_FLAG_PREDICATE, 1, 0, 0, 0));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(EMIT_INSTANT, GES_FLAG_INDIRECT | GES_FLAG_PREDICATE, 1, 0, 0, 0));
    ACCEPTS(WIDE_OP(NOP, GES_UNIT_METER, 900, 900, 900, UINT64_MAX),
            WIDE_OP(EQUAL, GES_FLAG_PREDICATE, 1, 0, 0, UINT64_MAX), WIDE_OP(NEGATE, GES_FLAG_NUMERIC, 1, 0, 900, 0),
            WIDE_OP(CLAMP, GES_FLAG_NUMERIC, 1, 0, 0, 3),
            WIDE_OP(HAS_PATTERN, 0, 1, 0, 2, GES_PATTERN_STRAIGHT | 900 << 16));
}

static void checks_references(void **state) {
    (void)state;
    REFUSES(INVALID_STRING_INDEX, 0, OP(LOAD_TEXT, 1, SAMPLE_STRINGS, 0));
    REFUSES(INVALID_STRING_INDEX, 0, OP(CREATE_MAP, 1, L_FAR, 0));
    REFUSES(INVALID_LIST_INDEX, 0, OP(EMIT_MESSAGE, 0, 0, GES_NO_INDEX));
    REFUSES(INVALID_JUMP_ADDRESS, 0, OP(JUMP, 0, 0, AT_BODY + 2));
    REFUSES(INVALID_CALL_ADDRESS, 0, OP(CALL, 1, 0, AT_TWICE + 1));
    REFUSES(INVALID_CALL_ADDRESS, 0, OP(CALL, 1, 0, 900));
    REFUSES(INVALID_OPERAND, 0, OP(EMIT_MESSAGE, 1, 0, L_R0));
    REFUSES(INVALID_OPERAND, 0, OP(LOAD_TAG, 1, S_DONE, 0));
    REFUSES(INVALID_OPERAND, 0, OP(CAST_CUSTOM, 1, 0, S_VALUE));
    REFUSES(INVALID_OPERAND, 0, OP(CREATE_SERIES, 1, 0, 0));
    REFUSES(INVALID_OPERAND, 0, OP(CREATE_SERIES, 1, 0, 0x102));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(HAS_PATTERN, 0, 1, 0, 2, 0x104));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(TAKE_PATTERN, 0, 1, 0, 2, GES_PATTERN_STRAIGHT + 1));
    REFUSES(INVALID_OPERAND, 0, OP(CREATE_VECTOR, 1, -1, 0));
    REFUSES(INVALID_OPERAND, 0, OP(CREATE_POINT, 1, GES_SPATIAL_LABELLED_X + 1, 0));
    ACCEPTS(OP(CREATE_MAP, 1, L_PROSE, 0), OP(CREATE_MAP, 1, L_REPEATED, 0), OP(MEMBER_ACCESS, 1, S_PROSE, 0));
}

static void knows_each_type_number(void **state) {
    (void)state;
    for (uint16_t type = 0; type <= 0x211; type++) {
        bool known = (type <= 0x0B && type != 1) || type == 0x10 || type == 0x11 || (type >= 0x20 && type <= 0x27) ||
                     type == 0x30 || type == 0x31 || type == 0xFF;
        bool is_old = type >= 0x100 && type <= 0x110;
        check_body(known || is_old ? GES_FORMAT_OK : GES_FORMAT_INVALID_OPERAND, 0, CODE(OP(CAST, 1, 0, type)));
    }
}

static void checks_arguments_against_signatures(void **state) {
    (void)state;
    REFUSES(INVALID_OPERAND, 0, OP(EMIT_MESSAGE, 0, 0, L_R0_R1));
    REFUSES(INVALID_OPERAND, 0, OP(PUBLISH_INSTANT, 1, 0, L_EMPTY));
    REFUSES(INVALID_OPERAND, 0, OP(CALL_EXTERNAL, 1, 0, L_EMPTY));
    REFUSES(INVALID_OPERAND, 0, OP(LOAD_MESSAGE, 1, L_SHAPE, L_R0_R1));
    REFUSES(INVALID_OPERAND, 0, OP(LOAD_HANDLER, 1, 0, L_EMPTY));
    REFUSES(INVALID_OPERAND, 0, OP(LOAD_HANDLER, 1, 0, L_VALUE));
    REFUSES(INVALID_OPERAND, 0, OP(CREATE_EXTERNAL_TYPE, 1, 0, L_PROSE));
    REFUSES(INVALID_OPERAND, 0, OP(CREATE_EXTERNAL_TYPE, 1, 0, L_EMPTY));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(CONSTRUCT_DATA, 0, 1, S_VALUE, L_R0, L_BLANK));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(CONSTRUCT_DATA, 0, 1, S_RANGE, L_EMPTY, L_EMPTY));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(CONSTRUCT_DATA, 0, 1, S_RANGE, L_R0, L_BLANKS));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(CONSTRUCT_DATA, 0, 1, S_RANGE, L_R0_R1, L_REPEATED));
    ACCEPTS(OP(LOAD_MESSAGE, 1, L_SHAPE, L_R0), WIDE_OP(CONSTRUCT_DATA, 0, 1, S_RANGE, L_R0_R1, L_BLANKS));
}

static void checks_compound_iterators(void **state) {
    (void)state;
    const uint8_t lockstep = GES_ITERATOR_LOCKSTEP << GES_ITERATOR_MODE_SHIFT;
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(ITERATOR_CREATE, lockstep, 2, L_R0, 0, 0));
    REFUSES(INVALID_OPERAND, 0, OP(ITERATOR_NEXT, 2, 2, AT_BODY + 1));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(ITERATOR_NEXT, GES_FLAG_COMPONENTS, L_EMPTY, 2, AT_BODY + 1, 0));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(ITERATOR_NEXT, GES_FLAG_COMPONENTS, L_BLANKS, 2, AT_BODY + 1, 0));
    REFUSES(INVALID_OPERAND, 1, WIDE_OP(ITERATOR_NEXT, GES_FLAG_COMPONENTS, L_R0_R1, 2, AT_BODY + 1, 0),
            WIDE_OP(ITERATOR_NEXT, GES_FLAG_COMPONENTS, L_R0_R1, 1, AT_BODY + 1, 0));
    ACCEPTS(WIDE_OP(ITERATOR_CREATE, lockstep, 2, L_R0_R1, 0, 0), OP(LIST_BUILDER_CREATE, 1, 0, 0),
            WIDE_OP(ITERATOR_NEXT, GES_FLAG_COMPONENTS, L_R0_R1, 2, AT_BODY + 3, 0), OP(MOVE, 0, 1, 0));
}

static void checks_frames(void **state) {
    (void)state;
    REFUSES(INVALID_OPERAND, 0, OP(MOVE, 4, 0, 0));
    REFUSES(INVALID_OPERAND, 0, OP(BIND_HANDLER, 1, 0, L_FAR));
    REFUSES(INVALID_OPERAND, 0, WIDE_OP(DOT_3D, 0, 1, 0, 0, UINT64_C(4) << 48));
    REFUSES(INVALID_OPERAND, 1, OP(REGISTER_LOCALS, 0, -1, 0), OP(MOVE, 0, 3, 0));
    REFUSES(INVALID_OPERAND, 1, OP(RETURN_VOID, 0, 0, 0), OP(MOVE, 0, 4, 0));
    REFUSES(INVALID_RESOURCE_METADATA, 0, OP(REGISTER_LOCALS, 0, -5, 0));
    REFUSES(INVALID_RESOURCE_METADATA, 1, OP(REGISTER_LOCALS, 0, 32767, 0), OP(REGISTER_LOCALS, 0, 32767, 0));
    REFUSES(INVALID_RESOURCE_METADATA, 1, OP(REGISTER_LOCALS, 0, 1, 0), OP(JUMP_IF_TRUE, 0, 0, AT_BODY));
    REFUSES(INVALID_RESOURCE_METADATA, 0, OP(JUMP_IF_TRUE, 0, 0, AT_TWICE + 1));
    REFUSES_AFTER(p.code[AT_TWICE + 1].opcode = GES_OP_NOP, INVALID_RESOURCE_METADATA, CODE, AT_TWICE + 1);
    REFUSES_AFTER(p.image.instruction_count--, INVALID_RESOURCE_METADATA, CODE, AT_BODY + 1);
    // Without its binding, the first routine is code outside any, which has no registers.
    REFUSES_AFTER(p.bindings[B_TWICE].entry = AT_ITEM, INVALID_OPERAND, CODE, AT_TWICE + 1);
    ACCEPTS(OP(REGISTER_LOCALS, 0, 1, 0), OP(MOVE, 4, 0, 0), OP(REGISTER_LOCALS, 0, -1, 0),
            OP(JUMP_IF_TRUE, 0, 0, AT_BODY), OP(RETURN_VOID, 0, 0, 0), OP(MOVE, 0, 4, 0));
}

static void checks_staging(void **state) {
    (void)state;
#define STAGE OP(STAGE_TRUE, 0, 0, 0)
    REFUSES(INVALID_RESOURCE_METADATA, 0, OP(CALL, 1, 0, AT_TWICE));
    REFUSES(INVALID_RESOURCE_METADATA, 2, STAGE, STAGE, OP(CREATE_RECORD, 1, 0, 0));
    REFUSES(INVALID_RESOURCE_METADATA, 0, OP(CREATE_EXTERNAL_TYPE, 1, 0, L_VALUE));
    REFUSES(INVALID_RESOURCE_METADATA, 2, STAGE, STAGE, OP(CREATE_POINT, 1, 2, 0));
    REFUSES(INVALID_RESOURCE_METADATA, 1, STAGE);
    REFUSES(INVALID_RESOURCE_METADATA, 0, OP(JUMP, 0, 0, AT_BODY + 2), STAGE, STAGE, OP(CREATE_LIST, 1, 0, 0));
    ACCEPTS(STAGE, STAGE, OP(CREATE_MAP, 1, L_VALUE, 0), STAGE, OP(CREATE_EXTERNAL_TYPE, 1, 0, L_VALUE));
}

static void measures_routines_through_calls(void **state) {
    (void)state;
    // The handler calls a helper without a binding, which casts to the record. A dead call counts for nothing.
    sample source;
    sample_start(&source, CODE(STAGE, STAGE, OP(CALL, 1, 0, AT_BODY + 4), OP(RETURN_VOID, 0, 0, 0),
                               OP(REGISTER_LOCALS, 0, 3, 0), OP(CAST_CUSTOM, 1, 0, S_ITEM), OP(RETURN_VOID, 0, 0, 0),
                               OP(CALL, 1, 0, AT_BODY + 8), OP(REGISTER_LOCALS, 0, 900, 0)));
    ges_program *program = accepted(&source.image);
    assert_int_equal(program->routine_count, 6);
    const ges_routine *handler = &program->routines[3];
    const ges_routine *helper = &program->routines[4];
    assert_true(handler->start == AT_START && handler->end == AT_BODY + 4 && handler->binding == B_START);
    assert_true(handler->registers == 10 && handler->call_depth == 2);
    assert_true(helper->argument_count == 2 && helper->registers == 6 && helper->binding == -1);
    assert_true(program->frames[AT_BODY + 2].length == 4 && program->frames[AT_BODY + 2].staged == 2);
    assert_false(program->frames[AT_BODY + 7].reachable);
    ges_program_release(program);

    source.image.required_registers = source.bindings[B_START].required_registers = 9;
    assert_refused(&source.image, GES_FORMAT_INVALID_RESOURCE_METADATA, GES_SECTION_BINDINGS, B_START);
    source.image.required_registers = source.bindings[B_START].required_registers = 10;
    source.image.required_call_depth = source.bindings[B_START].required_call_depth = 1;
    assert_refused(&source.image, GES_FORMAT_INVALID_RESOURCE_METADATA, GES_SECTION_BINDINGS, B_START);
    REFUSES_AFTER(p.image.required_registers++, INVALID_RESOURCE_METADATA, METADATA, -1);
    REFUSES_AFTER(p.image.required_call_depth--, INVALID_RESOURCE_METADATA, METADATA, -1);

    sample_start(&source, CODE(OP(REGISTER_LOCALS, 0, 32767, 0), STAGE, OP(CALL, 1, 0, AT_TWICE)));
    source.code[AT_TWICE].x = 32767;
    assert_refused(&source.image, GES_FORMAT_INVALID_RESOURCE_METADATA, GES_SECTION_CODE, AT_START);
}

static void refuses_cycles_of_calls_and_casts(void **state) {
    (void)state;
    REFUSES(CYCLIC_CALL_GRAPH, 1, STAGE, OP(CALL, 1, 0, AT_START));
    // A cycle comes before a wrong argument count, a frame that is too small and a register outside it.
    REFUSES(CYCLIC_CALL_GRAPH, 0, OP(CALL, 1, 0, AT_START));
    REFUSES(CYCLIC_CALL_GRAPH, 2, OP(REGISTER_LOCALS, 0, -100, 0), STAGE, OP(CALL, 1, 0, AT_START));
    REFUSES(CYCLIC_CALL_GRAPH, 1, STAGE, OP(CALL, 900, 0, AT_START));
    sample program;
    sample_start(&program,
                 CODE(OP(RETURN_VOID, 0, 0, 0), OP(REGISTER_LOCALS, 0, 0, 0), OP(CAST_CUSTOM, 0, 0, SAMPLE_STRINGS)));
    program.strings[program.image.string_count++] = GES_LITERAL("Item");
    ges_program_release(accepted(&program.image));
    program.bindings[B_ITEM].entry = AT_BODY + 1;
    assert_refused(&program.image, GES_FORMAT_CYCLIC_CALL_GRAPH, GES_SECTION_CODE, AT_BODY + 2);
}

static void keeps_iterators_and_builders_in_their_roles(void **state) {
    (void)state;
#define ITERATE OP(ITERATOR_CREATE, 2, 0, 0)
#define BUILD OP(LIST_BUILDER_CREATE, 2, 0, 0)
#define SEND_R2 OP(EMIT_MESSAGE, 0, 0, L_VALUE)
    REFUSES(INVALID_OPERAND, 1, ITERATE, OP(MOVE, 1, 2, 0));
    REFUSES(INVALID_OPERAND, 1, ITERATE, OP(ADD, 2, 2, 2));
    REFUSES(INVALID_OPERAND, 1, ITERATE, OP(LIST_BUILDER_FINISH, 1, 2, 0));
    REFUSES(INVALID_OPERAND, 1, ITERATE, OP(EMIT_MESSAGE_VALUE_WITH_TAGS, 0, 0, L_VALUE));
    REFUSES(INVALID_OPERAND, 1, BUILD, OP(COUNT, 1, 2, 0));
    REFUSES(INVALID_OPERAND, 1, BUILD, OP(LIST_BUILDER_ADD, 0, 2, 2));
    REFUSES(INVALID_OPERAND, 2, BUILD, OP(LIST_BUILDER_FINISH, 1, 2, 0), SEND_R2);
    REFUSES(INVALID_OPERAND, 3, BUILD, OP(JUMP_IF_TRUE, 0, 0, AT_BODY + 3), OP(LOAD_TRUE, 2, 0, 0), SEND_R2);
    REFUSES(INVALID_OPERAND, 0, SEND_R2, BUILD, OP(JUMP_IF_TRUE, 0, 0, AT_BODY));
    REFUSES(INVALID_OPERAND, 3, BUILD, OP(JUMP_IF_TRUE, 0, 0, AT_BODY + 3), ITERATE, OP(ITERATOR_CLOSE, 0, 2, 0));
    ACCEPTS(ITERATE, OP(COUNT, 2, 2, 0), SEND_R2, ITERATE, OP(ITERATOR_CLOSE, 0, 2, 0), SEND_R2);
    ACCEPTS(BUILD, OP(REGISTER_LOCALS, 0, -2, 0), OP(REGISTER_LOCALS, 0, 2, 0), SEND_R2);
    ACCEPTS(OP(ITERATOR_CREATE_OR_JUMP, 2, 0, AT_BODY + 2), OP(RETURN_VOID, 0, 0, 0), SEND_R2);
    ACCEPTS(OP(RETURN_VOID, 0, 0, 0), BUILD, SEND_R2);

    uint8_t of_builders[UINT8_MAX];
    size_t count = 0;
    for (unsigned number = 0; number <= UINT8_MAX; number++) {
        if (ges_opcode_name(number) != NULL && strstr(ges_opcode_name(number), "Builder") != NULL) {
            of_builders[count++] = (uint8_t)number;
        }
    }
    assert_true(count >= 16);
    for (size_t pair = 0; pair < count * count; pair++) {
        uint8_t create = of_builders[pair / count];
        uint8_t use = of_builders[pair % count];
        if (strstr(ges_opcode_name(create), "Create") != NULL) {
            size_t family = strcspn(ges_opcode_name(create), "B");
            bool fits = strncmp(ges_opcode_name(use), ges_opcode_name(create), family) == 0 ||
                        strstr(ges_opcode_name(use), "Create") != NULL;
            check_body(fits ? GES_FORMAT_OK : GES_FORMAT_INVALID_OPERAND, 1,
                       CODE({create, 0, 2, 0, 0, 0}, {use, 0, 1, 2, 0, 0}));
        }
    }
}

static void checks_bindings(void **state) {
    (void)state;
    REFUSES_AFTER(p.image.module_name = SAMPLE_STRINGS, INVALID_STRING_INDEX, METADATA, -1);
    REFUSES_AFTER(p.image.module_name = S_PROSE, INVALID_PROGRAM, METADATA, -1);
    REFUSES_AFTER(p.bindings[B_DONE].kind = 0x22, INVALID_BINDING_KIND, BINDINGS, B_DONE);
    REFUSES_AFTER(p.bindings[B_DONE].name = SAMPLE_STRINGS, INVALID_STRING_INDEX, BINDINGS, B_DONE);
    REFUSES_AFTER(p.bindings[B_DONE].arguments = L_FAR, INVALID_STRING_INDEX, BINDINGS, B_DONE);
    REFUSES_AFTER(p.bindings[B_START].excluded_tags = SAMPLE_LISTS, INVALID_LIST_INDEX, BINDINGS, B_START);
    REFUSES_AFTER(p.bindings[B_START].required_tags = L_BLANK, INVALID_PROGRAM, BINDINGS, B_START);
    REFUSES_AFTER(p.bindings[B_DONE].arguments = L_REPEATED, INVALID_PROGRAM, BINDINGS, B_DONE);
    REFUSES_AFTER(p.bindings[B_DONE].name = S_VALUE, INVALID_PROGRAM, BINDINGS, B_DONE);
    REFUSES_AFTER(p.strings[S_EXTENSION] = GES_LITERAL("game."), INVALID_PROGRAM, BINDINGS, B_EXTENSION);
    REFUSES_AFTER(p.strings[S_START] = GES_LITERAL("initialization"), INVALID_PROGRAM, BINDINGS, B_START);
    REFUSES_AFTER(p.strings[S_START] = GES_LITERAL("undeliverable"), INVALID_PROGRAM, BINDINGS, B_START);
    REFUSES_AFTER(p.strings[S_DONE] = GES_LITERAL("undeliverable"), INVALID_PROGRAM, BINDINGS, B_DONE);
    REFUSES_AFTER(p.strings[S_VALUE] = GES_LITERAL("value_1"), INVALID_PROGRAM, BINDINGS, B_START);
    REFUSES_AFTER(p.bindings[B_START].kind = GES_BINDING_MESSAGE_NAME_HANDLER, INVALID_PROGRAM, BINDINGS, B_START);
    REFUSES_AFTER(p.bindings[B_ITEM].id = GES_NO_INDEX, INVALID_PROGRAM, BINDINGS, B_ITEM);
    REFUSES_AFTER(p.bindings[B_DONE].entry = AT_TWICE, INVALID_ENTRY_ADDRESS, BINDINGS, B_DONE);
    REFUSES_AFTER(p.bindings[B_ITEM].entry = GES_NO_INDEX, INVALID_ENTRY_ADDRESS, BINDINGS, B_ITEM);
    REFUSES_AFTER(p.code[AT_ITEM].x = UINT16_MAX, INVALID_ENTRY_ADDRESS, BINDINGS, B_ITEM);
    REFUSES_AFTER(copy_binding(&p, B_DONE, 0), DUPLICATE_BINDING_ID, BINDINGS, SAMPLE_BINDINGS);
    REFUSES_AFTER(copy_binding(&p, B_START, 0), DUPLICATE_BINDING_ID, BINDINGS, SAMPLE_BINDINGS);
    REFUSES_AFTER(copy_binding(&p, B_TWICE, 1), INVALID_PROGRAM, BINDINGS, SAMPLE_BINDINGS);
    REFUSES_AFTER(copy_binding(&p, B_ITEM, 1), INVALID_PROGRAM, BINDINGS, SAMPLE_BINDINGS);
    REFUSES_AFTER(copy_binding(&p, B_TWICE, 1)->name = S_READY, INVALID_PROGRAM, BINDINGS, SAMPLE_BINDINGS);
    REFUSES_AFTER(copy_binding(&p, B_TWICE, 1)->arguments = L_BLANKS, INVALID_RESOURCE_METADATA, BINDINGS,
                  SAMPLE_BINDINGS);

    sample program;
    sample_start_full(&program);
    program.strings[S_RANGE] = GES_LITERAL("undeliverable");
    copy_binding(&program, B_START, 0)->name = S_DONE;
    copy_binding(&program, B_TWICE, 1)->arguments = L_VALUE;
    ges_binding *fallback = copy_binding(&program, B_START, 0);
    fallback->kind = GES_BINDING_MESSAGE_NAME_HANDLER;
    fallback->name = S_RANGE;
    program.strings[S_VALUE] = GES_LITERAL("message");
    ges_program_release(accepted(&program.image));
}

static void give_alternatives(sample *program, size_t binding, const uint16_t *items, size_t count) {
    program->bindings[binding].has_tag_alternatives = true;
    program->bindings[binding].tag_alternatives = (uint16_t)program->image.list_count;
    program->lists[program->image.list_count++] = (ges_index_list){items, count};
}

static void checks_tag_alternatives(void **state) {
    (void)state;
    static const uint16_t sound[] = {2, S_VALUE, S_READY, 3, S_RANGE, S_TWICE, S_VALUE};
    static const uint16_t flawed[][3] = {{0, 1, S_VALUE},       {1, S_VALUE, 0},      {3, S_VALUE, S_READY},
                                         {2, S_VALUE, S_BLANK}, {2, S_VALUE, S_DONE}, {2, S_VALUE, S_VALUE_AGAIN},
                                         {2, S_VALUE, 500}};
    for (size_t index = 0; index < GES_COUNT_OF(flawed); index++) {
        REFUSES_AFTER(give_alternatives(&p, B_START, flawed[index], 3), INVALID_PROGRAM, BINDINGS, B_START);
    }
    REFUSES_AFTER(give_alternatives(&p, B_START, sound, 0), INVALID_PROGRAM, BINDINGS, B_START);
    REFUSES_AFTER(give_alternatives(&p, B_TWICE, sound, 3), INVALID_PROGRAM, BINDINGS, B_TWICE);
    REFUSES_AFTER((give_alternatives(&p, B_START, sound, 3), p.bindings[B_START].tag_alternatives = GES_NO_INDEX),
                  INVALID_PROGRAM, BINDINGS, B_START);
    REFUSES_AFTER((give_alternatives(&p, B_START, sound, 3), p.image.list_count--), INVALID_LIST_INDEX, BINDINGS,
                  B_START);

    sample program;
    sample_start_full(&program);
    give_alternatives(&program, B_START, sound, GES_COUNT_OF(sound));
    ges_program *read = accepted(&program.image);
    ges_binding binding = GES_INIT(ges_binding);
    assert_ok(ges_program_binding(read, B_START, &binding));
    assert_true(binding.has_tag_alternatives && binding.tag_alternatives == SAMPLE_LISTS);
    // A caller that was built with 0.1.0 has the shorter struct.
    binding = (ges_binding){.struct_size = offsetof(ges_binding, has_tag_alternatives), .tag_alternatives = 77};
    assert_ok(ges_program_binding(read, B_START, &binding));
    assert_true(binding.required_call_depth == 2 && binding.tag_alternatives == 77);
    ges_program_release(read);
}

static void checks_debug_sections(void **state) {
    (void)state;
    REFUSES_AFTER(p.symbols[1].kind = 3, INVALID_DEBUG_SYMBOL, DEBUG_SYMBOLS, 1);
    REFUSES_AFTER(p.symbols[1].name.length = 0, INVALID_DEBUG_SYMBOL, DEBUG_SYMBOLS, 1);
    REFUSES_AFTER(p.symbols[1].code_length = UINT32_MAX, INVALID_DEBUG_SYMBOL, DEBUG_SYMBOLS, 1);
    REFUSES_AFTER(p.symbols[2].register_index = 1, INVALID_DEBUG_SYMBOL, DEBUG_SYMBOLS, 2);
    REFUSES_AFTER(p.line_starts[0] = 1, INVALID_SOURCE_MAP, SOURCE_MAP, 0);
    REFUSES_AFTER(p.line_starts[2] = 19, INVALID_SOURCE_MAP, SOURCE_MAP, 0);
    REFUSES_AFTER(p.line_starts[3]++, INVALID_SOURCE_MAP, SOURCE_MAP, 0);
    REFUSES_AFTER(p.mapped[0].line_count = 0, INVALID_SOURCE_MAP, SOURCE_MAP, 0);
    REFUSES_AFTER(p.mappings[0].code_length = 2, INVALID_SOURCE_MAP, SOURCE_MAP, 1);
    REFUSES_AFTER(p.mappings[1].code_length = 4, INVALID_SOURCE_MAP, SOURCE_MAP, 1);
    REFUSES_AFTER(p.mappings[1].source_id = 1, INVALID_SOURCE_MAP, SOURCE_MAP, 1);
    REFUSES_AFTER(p.mappings[1].source_length = UINT32_MAX, INVALID_SOURCE_MAP, SOURCE_MAP, 1);
    REFUSES_AFTER(p.mappings[1].source_length = 2, INVALID_SOURCE_MAP, SOURCE_MAP, 1);
    REFUSES_AFTER(p.archived[0].name.length = 0, INVALID_SOURCE_ARCHIVE, SOURCE_ARCHIVE, 0);
    REFUSES_AFTER(p.archived[p.image.archived_source_count++] = p.archived[0], INVALID_SOURCE_ARCHIVE, SOURCE_ARCHIVE,
                  1);
    REFUSES_AFTER(p.image.archived_source_count = 0, SOURCE_METADATA_MISMATCH, SOURCE_ARCHIVE, -1);
    REFUSES_AFTER(p.archived[0].source_id = 1, SOURCE_METADATA_MISMATCH, SOURCE_ARCHIVE, 0);
    REFUSES_AFTER(p.archived[0].name.length--, SOURCE_METADATA_MISMATCH, SOURCE_ARCHIVE, 0);
    REFUSES_AFTER(p.mapped[0].sha256[31] ^= 1, SOURCE_METADATA_MISMATCH, SOURCE_ARCHIVE, 0);
    REFUSES_AFTER(p.line_starts[1]--, SOURCE_METADATA_MISMATCH, SOURCE_ARCHIVE, 0);
    REFUSES_AFTER(p.mapped[0].line_count--, SOURCE_METADATA_MISMATCH, SOURCE_ARCHIVE, 0);
    REFUSES_AFTER(p.image.compiler_id.length = 0, INVALID_PROGRAM, BUILD_METADATA, -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checks_flags_and_reserved_words),
        cmocka_unit_test(checks_references),
        cmocka_unit_test(knows_each_type_number),
        cmocka_unit_test(checks_arguments_against_signatures),
        cmocka_unit_test(checks_compound_iterators),
        cmocka_unit_test(checks_frames),
        cmocka_unit_test(checks_staging),
        cmocka_unit_test(measures_routines_through_calls),
        cmocka_unit_test(refuses_cycles_of_calls_and_casts),
        cmocka_unit_test(keeps_iterators_and_builders_in_their_roles),
        cmocka_unit_test(checks_bindings),
        cmocka_unit_test(checks_tag_alternatives),
        cmocka_unit_test(checks_debug_sections),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
