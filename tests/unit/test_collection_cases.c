// Every collection opcode on small operands. Each row runs whole, then out of memory at each object, out of work at
// each unit, and with each allocator call failing: it must stop with Nothing and leak nothing.
#include "base/names.h"
#include "support/operation_fixture.h"
#include "value/external.h"
#include "vm/parse.h"

typedef struct row {
    uint16_t word_a;
    int16_t amount;
    bool reported; ///< MaxRangeItems is reported.
    uint8_t width; ///< An iterator is read in this many components, and each row made a list.
    uint8_t mode;
    uint8_t opcode;
    const char *operands;
    const char *result;
    const char *stop; ///< The limit that ends the handler, in place of a result.
    int32_t loops;    ///< The three limits, or 0 for none.
    int32_t items;
    int32_t terms;
    double draws[5];
} row;

// Each ends with the opcode, so that the operands and the result can follow unnamed.
#define OP(name) .opcode = GES_OP_##name
#define MODE(name) .mode = GES_ITERATOR_##name, OP(ITERATOR_CREATE_OR_JUMP)
#define PATTERN(verb, kind) .word_a = GES_PATTERN_##kind, OP(verb##_PATTERN)
#define DECLINED "#declined"
#include "unit/collection_cases.h"

enum {
    MAX_OPERANDS = 5
};

static ges_type *entity_type;

static ges_status get_entity_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    call->result = ges_of_integer((int64_t)(payload + field), GES_UNIT_NONE);
    return GES_OK;
}

static int make_entity_type(void **state) {
    (void)state;
    static const ges_field fields[] = {{sizeof(ges_field), "mp", "Number", GES_UNIT_NONE},
                                       {sizeof(ges_field), "hp", "Number", GES_UNIT_NONE}};
    ges_type_definition definition = {.struct_size = sizeof definition,
                                      .name = "Entity",
                                      .fields = fields,
                                      .field_count = GES_COUNT_OF(fields),
                                      .get_field = get_entity_field};
    return (int)ges_type_create(&definition, NULL, &entity_type);
}

static int free_entity_type(void **state) {
    (void)state;
    ges_type_release(entity_type);
    return 0;
}

static ges_value literal(fixture *test, ges_text source) {
    source = ges_text_trim(source);
    if (ges_text_is(source, "entity")) {
        return ges_external(entity_type, 7);
    }
    bool iterated = strncmp(source.data, "each ", 5) == 0;
    ges_value inner = iterated ? literal(test, (ges_text){source.data + 5, source.length - 5})
                               : ges_of_string(test->env.heap, GES_FORM_TEXT, source);
    ges_value value = iterated ? fixture_run(test, GES_OP_ITERATOR_CREATE, 0, &inner, 1)
                               : ges_parse_begin(&test->env, NULL, inner, inner);
    assert_false(value.header == GES_FORM_TEXT && source.data[0] != '\'');
    ges_release(test->env.heap, inner);
    return value;
}

static size_t read_operands(fixture *test, const char *source, ges_value *operands) {
    size_t count = 0;
    for (size_t length; *source != '\0'; source += length + (source[length] == ';')) {
        length = strcspn(source, ";");
        operands[count++] = literal(test, (ges_text){source, length});
    }
    return count;
}

/// Takes over an iterator and gives its items, or lists of their components.
static ges_value drained(fixture *test, ges_value iterator, size_t width) {
    ges_heap *heap = test->env.heap;
    ges_list *list = ges_list_new(heap, 0);
    ges_value parts[3];
    while (list != NULL && !ges_failed(heap) &&
           (width == 0 ? ges_iterator_next(&test->env, iterator, parts)
                       : ges_iterator_next_components(&test->env, iterator, parts, width))) {
        (void)ges_list_push(heap, &list, width == 0 ? parts[0] : ges_list_from(heap, parts, width));
        for (size_t index = 0; index < width; index++) {
            ges_release(heap, parts[index]);
        }
    }
    ges_release(heap, iterator);
    if (ges_failed(heap)) {
        ges_release(heap, ges_of_list(list));
        return GES_NOTHING;
    }
    return ges_of_list(list);
}

static ges_value apply_operator(fixture *test, uint8_t opcode, const ges_value *operands) {
    ges_value result;
    bool applies =
        (opcode == GES_OP_ADD        ? ges_collection_add
         : opcode == GES_OP_SUBTRACT ? ges_collection_subtract
                                     : ges_collection_multiply)(&test->env, operands[0], operands[1], &result);
    return applies ? result : ges_of_string(test->env.heap, GES_FORM_TAG, GES_LITERAL("declined"));
}

static ges_value apply(fixture *test, const row *given, const ges_value *operands, size_t count) {
    uint8_t opcode = given->opcode;
    if (ges_family_of(opcode) == GES_FAMILY_ARITHMETIC) {
        return apply_operator(test, opcode, operands);
    }
    if (ges_opcode_info_of(opcode)->roles.of[GES_WORD_X] == GES_ROLE_BUILDER) {
        return fixture_build(test, builder_opcode(opcode, "Create"), opcode, operands[0], operands[1]);
    }
    ges_instruction instruction = {
        opcode, (uint8_t)(given->mode << GES_ITERATOR_MODE_SHIFT), 0, 0, (uint16_t)given->amount, given->word_a};
    ges_value result = ges_operation_of(opcode)(&test->env, &instruction, operands, count);
    return ges_is_iterator(result) ? drained(test, result, given->width) : result;
}

static void check_outcome(fixture *test, const row *given, ges_value result) {
    ges_heap *heap = test->env.heap;
    const char *stop = ges_failed(heap) ? heap->failure.limit_name : "no limit";
    const char *name = ges_opcode_name(given->opcode);
    if (strcmp(stop, given->stop != NULL ? given->stop : "no limit") != 0) {
        fail_msg("%s %s ended with %s", name, given->operands, stop);
    }
    assert_int_equal(test->reported != NULL, given->reported);
    if (given->stop == NULL) {
        ges_value expected = literal(test, (ges_text){given->result, strlen(given->result)});
        if (!ges_equal(heap, result, expected)) {
            fail_msg("%s %s gave %s", name, given->operands, ges_text_of(ges_to_text(heap, result)).data);
        }
        ges_release(heap, expected);
    }
}

typedef enum shortage {
    SHORT_OF_BYTES,
    SHORT_OF_WORK,
    SHORT_OF_BLOCKS
} shortage;

/// Runs a row with `supply` of something. Returns whether that was enough, in which case the outcome is checked.
static bool run_row(const row *given, shortage kind, int64_t supply) {
    fixture test;
    ges_heap *heap = fixture_open(&test, given->draws, GES_COUNT_OF(given->draws));
    ges_value operands[MAX_OPERANDS] = {{0, {0}}};
    size_t count = read_operands(&test, given->operands, operands);
    test.limits.max_loop_iterations = given->loops;
    test.limits.max_generated_collection_items = given->items;
    test.limits.max_range_items = given->terms;
    test.env.loops_left = given->loops > 0 ? given->loops : GES_UNLIMITED;
    ges_heap_meter(heap, true, kind == SHORT_OF_BYTES ? ges_heap_used(heap) + supply * 16 : GES_UNLIMITED,
                   kind == SHORT_OF_WORK ? supply : GES_UNLIMITED);
    if (kind == SHORT_OF_BLOCKS) {
        heap->carving = NULL;
        test.counter.fail_at = test.counter.allocations + (size_t)supply + 1;
    }

    ges_value result = apply(&test, given, operands, count);

    assert_true(!ges_failed(heap) || ges_is_nothing(result));
    bool enough = !ges_failed(heap) || (heap->failure.kind == GES_FAILURE_LIMIT && given->stop != NULL &&
                                        strcmp(heap->failure.limit_name, given->stop) == 0);
    bool short_of_it = heap->failure.kind == GES_FAILURE_MEMORY ||
                       (ges_failed(heap) && strcmp(heap->failure.limit_name,
                                                   kind == SHORT_OF_BYTES ? "MaxMemoryBytes" : "MaxHandlerWork") == 0);
    ges_heap_meter(heap, false, GES_UNLIMITED, GES_UNLIMITED);
    test.counter.fail_at = 0;
    test.limits = (ges_limits){.struct_size = sizeof test.limits};
    if (enough || !short_of_it) {
        check_outcome(&test, given, result);
    }
    ges_release(heap, result);
    for (size_t index = 0; index < count; index++) {
        ges_release(heap, operands[index]);
    }
    fixture_close(&test);
    return enough;
}

static void run_rows(const row *rows, size_t count) {
    for (size_t index = 0; index < count; index++) {
        for (int kind = SHORT_OF_BYTES; kind <= SHORT_OF_BLOCKS; kind++) {
            for (int64_t supply = 0; !run_row(&rows[index], (shortage)kind, supply);) {
                assert_in_range(++supply, 1, 1000);
            }
        }
    }
}

#define ROWS_TEST(rows)                     \
    static void test_##rows(void **state) { \
        (void)state;                        \
        run_rows(rows, GES_COUNT_OF(rows)); \
    }
ROWS_TEST(slices)
ROWS_TEST(elements)
ROWS_TEST(choices)
ROWS_TEST(memberships)
ROWS_TEST(operators)
ROWS_TEST(iterators)
ROWS_TEST(builders)
ROWS_TEST(patterns)
ROWS_TEST(splits)

/// Every opcode on every pair of kinds, internal ones included, keeps its operands intact and leaks nothing.
static void test_any_operands_are_harmless(void **state) {
    (void)state;
    static const char *const sources[] = {"nothing", "2",        "'ab'",        "[1, 'a']",     "[a: 1]",
                                          "entity",  "each [1]", ":Dice[2, 1]", ":Range(1, 2)", ":Vector(1, 2, 3)"};
    static const uint8_t builder_opcodes[] = {GES_OP_LIST_BUILDER_CREATE, GES_OP_MAP_BUILDER_CREATE,
                                              GES_OP_DISTINCT_BUILDER_CREATE, GES_OP_GROUP_BUILDER_CREATE,
                                              GES_OP_ORDER_BUILDER_CREATE};
    fixture test;
    ges_heap *heap = fixture_open(&test, NULL, 0);
    ges_value values[GES_COUNT_OF(sources) + GES_COUNT_OF(builder_opcodes)];
    size_t kinds = GES_COUNT_OF(values);
    for (size_t index = 0; index < kinds; index++) {
        values[index] = index < GES_COUNT_OF(sources)
                            ? literal(&test, (ges_text){sources[index], strlen(sources[index])})
                            : fixture_run(&test, builder_opcodes[index - GES_COUNT_OF(sources)], 0, NULL, 0);
    }
    for (unsigned code = 0; code < 8 << 8; code++) {
        ges_instruction instruction = {(uint8_t)code, (uint8_t)(code >> 8 << GES_ITERATOR_MODE_SHIFT), 0, 0, 1, 0};
        ges_operation operation =
            ges_family_of(instruction.opcode) >= GES_FAMILY_COLLECTION ? ges_operation_of(instruction.opcode) : NULL;
        for (size_t pair = 0; operation != NULL && pair < kinds * kinds; pair++) {
            ges_value operands[] = {values[pair / kinds], values[pair % kinds], values[pair / kinds]};
            ges_value result = operation(&test.env, &instruction, operands, 2);
            ges_release(heap, drained(&test, result, pair % 3));
            ges_heap_clear_failure(heap);
        }
    }
    for (size_t index = 0; index < kinds; index++) {
        ges_release(heap, values[index]);
    }
    fixture_close(&test);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_slices),    cmocka_unit_test(test_elements),
        cmocka_unit_test(test_choices),   cmocka_unit_test(test_memberships),
        cmocka_unit_test(test_operators), cmocka_unit_test(test_iterators),
        cmocka_unit_test(test_builders),  cmocka_unit_test(test_patterns),
        cmocka_unit_test(test_splits),    cmocka_unit_test(test_any_operands_are_harmless),
    };
    return cmocka_run_group_tests(tests, make_entity_type, free_entity_type);
}
