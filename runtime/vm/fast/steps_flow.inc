// Steps that move values, jump, iterate and decide. Part of ges_run_fast.
// clang-format off
STEP(NOP):
    GO_ON();
// GIVE comes here, after its store, with the object that was in the register.
release_replaced:
    if (GES_UNLIKELY(--replaced->references == 0)) {
    destroy_replaced:
        ges_object_destroy(HEAP, replaced);
    }
    GO_ON();
give_unless_failed:
    if (GES_UNLIKELY(ges_failed_or_overdrawn(HEAP))) {
        ges_store(HEAP, OUT, given);
        goto failed_or_overdrawn;
    }
    GIVE(given);
STEP(LOAD):
    GIVE(step->constant);
STEP(LOAD_COUNTED):
    GIVE_COPY(CONSTANT);
STEP(COPY):
    GIVE_COPY(LEFT);
STEP(MOVE):
    given = ges_copy_of(LEFT);
    *LEFT = GES_NOTHING;
    GIVE(given);
STEP(PASS):
    if (GES_UNLIKELY((LEFT->header | step->pass.ignored) != step->pass.header)) {
        goto perform;
    }
    if (step->out == step->left) {
        GO_ON();
    }
    GIVE_COPY(LEFT);
STEP(PASS_CUSTOM):
    if (LEFT->header != step->record_header && !ges_cache_custom_type(vm->env.heap, step, *LEFT)) {
        goto leave;
    }
    GIVE_COPY(LEFT);

STEP(JUMP):
    JUMP(0);
STEP(JUMP_IF_NOTHING):
    if (ges_is_nothing(*LEFT)) {
        JUMP(0);
    }
    GO_ON();
// This jump leads to a NEXT, and saves the dispatch by doing its work.
STEP(JUMP_TO_NEXT):
    TAKE_EDGE(0);
    ADVANCE();
STEP(NEXT):
    ADVANCE();
// The general path finds that no round is left, and reports the limit.
out_of_rounds:
    vm->env.loops_left = 0;
    goto perform_or_jump;
exhausted:
    ges_store(HEAP, REGISTER(step->out), GES_NOTHING);
    JUMP(0);
STEP(ITERATE):
    if (LEFT->header == GES_FORM_LIST) {
        GIVE_UNLESS_FAILED(ges_iterate_slots(HEAP, *LEFT, 0));
    }
    if (LEFT->header == GES_FORM_INTEGER_RANGE) {
        const ges_integer_range *range = LEFT->as.object;
        GIVE_UNLESS_FAILED(ges_iterate_integers(HEAP, range->from, range->step, range->length));
    }
    goto perform_or_jump;

STEP(TEST_TRUTH):
    if (GES_LIKELY(LEFT->header == GES_FORM_BOOLEAN)) {
        DECIDE(LEFT->as.integer != 0);
    }
    GO_ON();
STEP(TEST_LOGIC):
    if (GES_LIKELY(LEFT->header == GES_FORM_BOOLEAN && RIGHT->header == GES_FORM_BOOLEAN)) {
        DECIDE(((step->truth_table >> (LEFT->as.integer * 2 + RIGHT->as.integer)) & 1) != 0);
    }
    GO_ON();
// CONCLUDE leaves it to these to release an object, which keeps a call out of every test.
replace_by_outcome_0:
    ges_store(HEAP, OUT, ges_of_boolean(step->is_inverted));
    JUMP(0);
replace_by_outcome_1:
    ges_store(HEAP, OUT, ges_of_boolean(!step->is_inverted));
    JUMP(1);

#define TEST_STEP(name, operand, relation, otherwise)                                                                  \
    STEP(name):                                                                                                        \
        left = LEFT;                                                                                                   \
        right = (operand);                                                                                             \
        if (GES_LIKELY(ges_are_integers(left, right))) {                                                               \
            DECIDE(left->as.integer relation right->as.integer);                                                       \
        }                                                                                                              \
        goto otherwise

TEST_STEP(TEST_LESS, RIGHT, <, test_less);
TEST_STEP(TEST_LESS_K, CONSTANT, <, test_less);
TEST_STEP(TEST_GREATER, RIGHT, >, test_greater);
TEST_STEP(TEST_GREATER_K, CONSTANT, >, test_greater);
TEST_STEP(TEST_EQUAL, RIGHT, ==, test_equal);
TEST_STEP(TEST_EQUAL_K, CONSTANT, ==, test_equal);
test_greater: {
    const ges_value *other = left;
    left = right;
    right = other;
}
test_less:
    if (ges_are_like_numbers(left, right)) {
        DECIDE(ges_are_both_exact(left, right) ? left->as.integer < right->as.integer
                                               : ges_number_as_real(left) < ges_number_as_real(right));
    }
    GO_ON();
test_equal:
    if (ges_are_short_strings(left, right)) {
        DECIDE(ges_string_equal(ges_string_of(*left), ges_string_of(*right)));
    }
    if (ges_are_like_numbers(left, right)) {
        DECIDE(ges_numbers_equal(left, right));
    }
    GO_ON();
STEP(LOGIC):
    if (GES_LIKELY(LEFT->header == GES_FORM_BOOLEAN && RIGHT->header == GES_FORM_BOOLEAN)) {
        GIVE(ges_of_boolean((step->truth_table >> (LEFT->as.integer * 2 + RIGHT->as.integer)) & 1));
    }
    goto operate;
STEP(COMPARE):
    right = RIGHT;
    goto compare;
STEP(COMPARE_K):
    right = CONSTANT;
compare:
    left = LEFT;
    // Only for `=` and `<>` do less and greater give the same.
    if (((step->orders ^ step->orders >> 2) & 1) != 0) {
        if (ges_are_like_numbers(left, right)) {
            GIVE(ges_of_boolean((step->orders >> (ges_order_numbers(left, right) + 1)) & 1));
        }
    } else if (ges_are_like_numbers(left, right)) {
        GIVE(ges_of_boolean((step->orders >> ges_numbers_equal(left, right)) & 1));
    } else if (ges_are_short_strings(left, right)) {
        GIVE(ges_of_boolean((step->orders >> ges_string_equal(ges_string_of(*left), ges_string_of(*right))) & 1));
    }
    goto perform_binary;
