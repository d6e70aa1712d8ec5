// The GESA listing.
#include <stdio.h>

#include "support/sample_program.h"
#include "support/seeded.h"

#define RULE "// -------------------------------------------------------------------------------\n"
#define INDENT "\t\t\t\t\t"

static ges_buffer listing_of(const ges_image *image, uint32_t flags) {
    ges_program *program = accepted(image);
    ges_buffer listing = GES_INIT(ges_buffer);
    assert_ok(ges_program_dump(program, flags, ges_buffer_write, &listing));
    assert_int_equal(ges_program_dump(program, flags, write_nowhere, NULL), GES_ERROR_WRITE);
    ges_program_release(program);
    return listing;
}

static void assert_lists(const sample *program, uint32_t flags, const char *part) {
    ges_buffer listing = listing_of(&program->image, flags);
    assert_mentions(listing.data, part);
    ges_buffer_release(&listing);
}

static void check_body(const char *part, const ges_instruction *body, size_t count) {
    sample program;
    sample_start(&program, body, count);
    assert_lists(&program, 0, part);
}
#define SHOWS(part, ...) check_body(part "\n", CODE(__VA_ARGS__))

static void lays_out_every_segment(void **state) {
    (void)state;
    sample program;
    sample_start_full(&program);
    program.bindings[B_START].required_tags = L_REPEATED;
    program.bindings[B_START].excluded_tags = L_VALUE;
    program.bindings[B_UNIT].id = GES_NO_INDEX;
    assert_lists(&program, 0,
                 RULE "\n.gesb 1\n.module \"sample\"\n.program-version 18446744073709551615\n\n" RULE
                      ".region \"Source: game.ges\"\n\n.segment source \"game.ges\"\n\n"
                      "on Start(value) {\n\tlet a be '\xC3\xA9' + value\n}\n\n.region-end \"Source: game.ges\"\n" RULE
                      "\n" RULE ".region \"Text\"\n\n.segment text\n\nT_sample:\t\t\t.text \"sample\"\n");
    assert_lists(&program, 0, "\nT_3:\t\t\t\t.text \"_\"\n");
    assert_lists(&program, 0, "\nT_value_2:\t\t\t.text \"value\"\nT_say_hi:\t\t\t.text \"say \\\"hi\\\\\\\"\"\n");
    assert_lists(&program, 0, "\nU16_0:\t\t\t\t.u16 []\nU16_1:\t\t\t\t.u16 [2]\n");
    assert_lists(&program, 0,
                 "\nHandler_Start:\t\t.bind MessageHandler id=0 name=T_Start args=[T_value] entry=Start "
                 "requiredTags=[T_value, T_value_2] excludedTags=[T_value] // "
                 "\"Start(value) matching #value, #value without #value\"\n");
    assert_lists(&program, 0, "\nExtension_game_roll:\t.bind ExtensionCall id=0 name=T_game_roll args=[T_3] //");
    assert_lists(&program, 0, "\nExternalType_Unit:\t.bind ExternalType id=none name=T_Unit");

    sample_start_full(&program);
    assert_lists(&program, 0,
                 ".segment code\n\n// compiler-generated\nfunction_twice:\t\t // function twice(_)\n" INDENT
                 "RegisterLocals #0\n" INDENT "ReturnValue r0\n\nrecord_Item:\t\t // record Item(value)\n");
    assert_lists(&program, 0,
                 "\n\n.source-line \"game.ges\" 1 | on Start(value) {\nStart:\t\t\t\t // handler Start(value)\n" INDENT
                 "RegisterLocals #3\n\n.source-line \"game.ges\" 2 | \tlet a be '\xC3\xA9' + value\n" INDENT
                 "LoadText r2, T_say_hi // \"say \\\"hi\\\\\\\"\"\n// compiler-generated\n" INDENT
                 "Add r1(a), r2, r0(value)\n" INDENT "ReturnVoid\n\n.region-end \"Code\"\n" RULE);
    program.image.has_source_archive = false;
    program.bindings[B_START].kind = GES_BINDING_MESSAGE_NAME_HANDLER;
    program.strings[S_VALUE] = GES_LITERAL("message");
    assert_lists(&program, 0, ".source-line \"game.ges\" 1 |\nStart:\t\t\t\t // handler Start as message\n");
}

static void spells_each_kind_of_operand(void **state) {
    (void)state;
    SHOWS("LoadInteger r1, #-5, unit:meter", WIDE_OP(LOAD_INTEGER, GES_UNIT_METER, 1, 0, 0, (uint64_t)-5));
    SHOWS("LoadFloat r1, #1e-5", WIDE_OP(LOAD_FLOAT, 0, 1, 0, 0, ges_binary64_bits(1e-5)));
    SHOWS("CastUnit r1, r0, unit:none", OP(CAST_UNIT, 1, 0, 0));
    SHOWS("RegisterLocals #-1", OP(REGISTER_LOCALS, 0, -1, 0));
    SHOWS("IndexAccess r1, #65535, r0", OP(INDEX_ACCESS, 1, 65535, 0));
    SHOWS("CheckType r1, r0, Custom", OP(CHECK_TYPE, 1, 0, GES_TYPE_CUSTOM));
    SHOWS("CreateSeries r1, Factorial", OP(CREATE_SERIES, 1, 0, GES_SERIES_OPERAND_FACTORIAL));
    SHOWS("Cast r1, r0, DistinctBuilder", OP(CAST, 1, 0, GES_TYPE_DISTINCT_BUILDER));
    SHOWS("Not r1, r0 flags=NormalizeResultAsPredicate", WIDE_OP(NOT, GES_FLAG_PREDICATE, 1, 0, 0, 0));
    SHOWS("TakePattern r1, r0, FullHouse", WIDE_OP(TAKE_PATTERN, 0, 1, 0, 2, GES_PATTERN_FULL_HOUSE));
    SHOWS("HasPattern r1, r0, CountAny, #2", WIDE_OP(HAS_PATTERN, 0, 1, 0, 2, GES_PATTERN_COUNT_ANY));
    SHOWS("HasPattern r1, r0, CountFace, #2, r3", WIDE_OP(HAS_PATTERN, 0, 1, 0, 2, GES_PATTERN_COUNT_FACE | 3 << 16));
    SHOWS("SplitText r1, r2, r0, #1", WIDE_OP(SPLIT_TEXT, 0, 1, 2, 0, 1));
    SHOWS("Clamp r1, r0, r2, r3 mode=Numeric", WIDE_OP(CLAMP, GES_FLAG_NUMERIC, 1, 0, 2, 3));
    SHOWS("IteratorCreate r2, Sources_5 mode=Cartesian",
          WIDE_OP(ITERATOR_CREATE, GES_ITERATOR_CARTESIAN << GES_ITERATOR_MODE_SHIFT, 2, L_R0_R1, 0, 0));
    SHOWS("Start_7:\t\t\tIteratorNext Targets_5, r2, Start_7 output=Components",
          WIDE_OP(ITERATOR_NEXT, GES_FLAG_COMPONENTS, L_R0_R1, 2, AT_BODY, 0));
    SHOWS("EmitMessageWithTags Outbound_Done, Args_4, Tags_5 // \"Done(value)\"",
          OP(EMIT_MESSAGE_WITH_TAGS, 0, L_R0_R1, L_R0));
    SHOWS("EmitAfter r1, r0, Tags_4, r2 flags=WithTags, Indirect",
          WIDE_OP(EMIT_AFTER, GES_FLAG_WITH_TAGS | GES_FLAG_INDIRECT, 1, 0, 0, L_R0 | 2 << 16));
    SHOWS("PublishInstant r1, r0 flags=Indirect", WIDE_OP(PUBLISH_INSTANT, GES_FLAG_INDIRECT, 1, 0, 0, 0));
    SHOWS("LoadMessage r1, Shape_6, Args_4 // \"Done\", \"value\"", OP(LOAD_MESSAGE, 1, L_SHAPE, L_R0));
    SHOWS("CreateMap r1, Keys_0", OP(CREATE_MAP, 1, L_EMPTY, 0));
    SHOWS("CreateExternalType r1, ExternalType_Unit, Names_1 // \"Unit(value)\", \"value\"", OP(STAGE_TRUE, 0, 0, 0),
          OP(CREATE_EXTERNAL_TYPE, 1, 0, L_VALUE));
    SHOWS("Call r1, predicate_ready flags=NormalizeResultAsPredicate // predicate ready(value)",
          OP(STAGE_TRUE, 0, 0, 0), WIDE_OP(CALL, GES_FLAG_PREDICATE, 1, 0, AT_READY, 0));
    SHOWS("Call r1, Start_9", OP(CALL, 1, 0, AT_BODY + 2), OP(RETURN_VOID, 0, 0, 0), OP(REGISTER_LOCALS, 0, 0, 0));
}

static void a_lists_first_use_decides_its_form(void **state) {
    (void)state;
    SHOWS("Keys_1:\t\t\t\t.texts [T_value] // \"value\"", OP(CREATE_MAP, 1, L_VALUE, 0),
          OP(EMIT_MESSAGE, 0, 0, L_VALUE));
    SHOWS("Args_1:\t\t\t\t.registers [r2]", OP(EMIT_MESSAGE, 0, 0, L_VALUE), OP(CREATE_MAP, 1, L_VALUE, 0));
}

static void addresses_push_labels_onto_their_own_lines(void **state) {
    (void)state;
    sample program;
    sample_start(&program, CODE(OP(JUMP, 0, 0, AT_BODY + 1)));
    assert_lists(&program, GES_DUMP_ADDRESSES, "\n@0007\t\t\t\tJump Start_8\nStart_8:\n@0008\t\t\t\tReturnVoid\n");
}

static void a_jump_cannot_take_a_handlers_label(void **state) {
    (void)state;
    sample program;
    sample_start(&program, CODE(OP(NOP, 0, 0, 0)));
    const ges_instruction first[] = {OP(REGISTER_LOCALS, 0, 0, 0), OP(JUMP, 0, 0, 2), OP(RETURN_VOID, 0, 0, 0),
                                     OP(NOP, 0, 0, 0)};
    memcpy(program.code, first, sizeof first);
    program.bindings[1] = program.bindings[B_START];
    program.bindings[1].id = 1;
    program.bindings[1].entry = 0;
    program.image.binding_count = 2;
    assert_lists(&program, 0, "Jump Start_2_2\nStart_2_2:\t\t\tReturnVoid\n");
    assert_lists(&program, 0, "\nStart_2:\t\t\t // handler Start(value)\n");
}

/// Against the obvious search for a free suffix.
static void labels_take_the_first_free_suffix(void **state) {
    (void)state;
    static const char *const choices[] = {"a", "a", "a", "a_2", "a_3", "a_5", "a_2_2", "a_02", "a_1", "b"};
    ges_generator random = seeded(11);
    for (int round = 0; round < 300; round++) {
        sample program;
        sample_start(&program, NULL, 0);
        char labels[16][24];
        char expected[1024] = "";
        for (size_t count = 0; count < GES_COUNT_OF(labels); count++) {
            const char *text = choices[ges_generator_integer(&random, 0, GES_COUNT_OF(choices) - 1)];
            program.strings[program.image.string_count++] = ges_text_from(text);
            snprintf(labels[count], sizeof labels[count], "T_%s:", text);
            for (size_t other = 0, suffix = 2; other < count;) {
                if (strcmp(labels[other++], labels[count]) == 0) {
                    snprintf(labels[count], sizeof labels[count], "T_%s_%u:", text, (unsigned)(uint8_t)suffix++);
                    other = 0;
                }
            }
            size_t length = strlen(expected);
            snprintf(expected + length, sizeof expected - length, "%s%s.text \"%s\"\n", labels[count],
                     &INDENT[strlen(labels[count]) / 4], text);
        }
        assert_lists(&program, 0, expected);
    }
}

/// Against a look at every symbol.
static void the_narrowest_symbol_names_a_register(void **state) {
    (void)state;
    enum {
        LENGTH = 12
    };
    ges_generator random = seeded(12);
    ges_instruction body[LENGTH];
    for (size_t index = 0; index < LENGTH; index++) {
        body[index] = (ges_instruction)WIDE_OP(LOAD_INTEGER, 0, 1, 0, 0, index);
    }
    for (int round = 0; round < 300; round++) {
        sample program;
        sample_start(&program, body, LENGTH);
        program.image.has_debug_symbols = true;
        program.image.symbol_count = GES_COUNT_OF(program.symbols);
        for (size_t index = 0; index < program.image.symbol_count; index++) {
            int64_t start = ges_generator_integer(&random, 0, LENGTH - 1);
            program.symbols[index] =
                (ges_debug_symbol){.kind = GES_DEBUG_LOCAL,
                                   .name = {&"abcdefghijklmnop"[index], 1},
                                   .register_index = index % 5 != 0,
                                   .code_start = (uint32_t)(AT_BODY + start),
                                   .code_length = (uint32_t)ges_generator_integer(&random, 0, LENGTH - start)};
        }
        ges_buffer listing = listing_of(&program.image, 0);
        for (uint32_t address = AT_BODY; address < AT_BODY + LENGTH; address++) {
            char name[4] = "";
            uint32_t narrowest = UINT32_MAX;
            for (size_t index = 0; index < program.image.symbol_count; index++) {
                const ges_debug_symbol *symbol = &program.symbols[index];
                if (symbol->register_index == 1 && address - symbol->code_start < symbol->code_length &&
                    symbol->code_length < narrowest) {
                    narrowest = symbol->code_length;
                    snprintf(name, sizeof name, "(%c)", symbol->name.data[0]);
                }
            }
            char line[64];
            snprintf(line, sizeof line, "LoadInteger r1%s, #%u\n", name, (unsigned)(address - AT_BODY));
            assert_mentions(listing.data, line);
        }
        ges_buffer_release(&listing);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lays_out_every_segment),
        cmocka_unit_test(spells_each_kind_of_operand),
        cmocka_unit_test(a_lists_first_use_decides_its_form),
        cmocka_unit_test(addresses_push_labels_onto_their_own_lines),
        cmocka_unit_test(a_jump_cannot_take_a_handlers_label),
        cmocka_unit_test(labels_take_the_first_free_suffix),
        cmocka_unit_test(the_narrowest_symbol_names_a_register),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
